"""The sculpts that Blender has sent: which creature each is for, and the answer that the add-on gets."""

import time
from contextlib import suppress
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.core.files import MAX_JSON_BYTES, explained, free_path, write_atomically
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool
from beastwright.rig.importers.gltf_format import SCULPT_KEY, read_glb_json

_ANSWER, _SET_ASIDE = ".txt", "not bound"
_ANSWER_SECONDS = 7 * 24 * 3600  # After this long, no Blender is waiting for an answer.


def waiting_sculpts(inbox: Path) -> list[Path]:
    """The oldest comes first."""
    sent = {}
    for path in inbox.glob("*.glb"):
        with suppress(OSError):  # Another window has just taken it.
            sent[path] = path.stat().st_mtime_ns
    return sorted(sent, key=lambda path: (sent[path], path.stem))


def sculpted_creature(sculpt: Path) -> Creature:
    """Return the creature as it was when it went to Blender."""
    with explained(sculpt, "read"), sculpt.open("rb") as file:
        document = read_glb_json(file, sculpt, 2 * MAX_JSON_BYTES)
    try:
        return Creature.from_document(document["extras"][SCULPT_KEY], sculpt.name)
    except (LookupError, TypeError) as error:
        raise FileError(f"{sculpt.name} does not say which creature it is for.") from error


def owners_in(pool: Pool, sculpted: Creature) -> list[Entry]:
    """Find the creature by its id. If an import has left several with that id, their shapes and names decide."""
    found = pool.catalog.where("state = 'kept' AND uid = ?", sculpted.id)
    found = [entry for entry in found if not is_reshaped(pool, entry, sculpted)] or found
    return [entry for entry in found if entry.name == sculpted.name] or found


def is_reshaped(pool: Pool, entry: Entry, sculpted: Creature) -> bool:
    return pool.creature(entry.id).genome_digest != sculpted.genome_digest


def mark_bound(sculpt: Path, answer: str) -> None:
    """The answer is written first, because the add-on reads it when the sculpt has gone."""
    with suppress(FileError):  # Without its answer, a sculpt must still not be bound twice.
        _write_answer(sculpt, answer)
    with explained(sculpt, "remove"):
        sculpt.unlink(missing_ok=True)


def set_aside(sculpt: Path) -> str:
    """Move a sculpt that is not to be bound to where it is kept, and return a sentence that says so."""
    kept = free_path(sculpt.parent / _SET_ASIDE / sculpt.name)
    answer = f"The sculpt was not bound. It is kept as {kept}"
    with explained(sculpt, "move"):
        kept.parent.mkdir(exist_ok=True)
        _write_answer(sculpt, answer)
        sculpt.rename(kept)
    return answer


def _write_answer(sculpt: Path, answer: str) -> None:
    for earlier in sculpt.parent.glob(f"*{_ANSWER}"):
        with suppress(OSError):
            if earlier.stat().st_mtime < time.time() - _ANSWER_SECONDS:
                earlier.unlink()
    write_atomically(sculpt.with_suffix(_ANSWER), answer.encode(errors="replace"))
