"""Chooses the files that an export is written to, and protects the files that it must not replace.

A file in a folder is replaced only if Beastwright wrote it, it has not changed since, and it holds nothing of the
artist's that the new one lacks.
"""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from anyascii import anyascii

from beastwright.core.creature import Creature, creature_document
from beastwright.core.errors import BeastwrightError, FileError
from beastwright.core.files import Stems, dump_json, explained, is_read_only, safe_stem, write_atomically
from beastwright.rig.export_options import FORMATS
from beastwright.rig.exporters.work_digests import described, work_in
from beastwright.rig.importers.embedded_creature import read_source
from beastwright.rig.importers.export_record import ExportRecord

Work = Callable[[], frozenset[str]]
"""It returns the work in the new file, and is called only if there is a file to replace."""


def plain_word(text: str) -> str:
    """OBJ has no quoting, so names and file names inside one must do without spaces and comment marks."""
    return re.sub(r"[\s#\\@\[\]]", "_", text)


def identifier(name: str) -> str:
    """Maya, and USD before release 24.03, take only Latin letters, digits and underscores in a name."""
    spelled = "_".join(re.findall(r"\w+", anyascii(name))) or "unnamed"
    return f"_{spelled}" if spelled[0].isdigit() else spelled


class Destination:
    """Chooses file names in one folder. `say` is told of each name that had to be numbered."""

    def __init__(
        self,
        folder: Path,
        say: Callable[[str], object] = lambda _: None,
        inputs: Iterable[str | Path] = (),
        replace: bool = False,
    ) -> None:
        """`inputs` are the files that are being read, which are never replaced.

        With `replace`, an unchanged export gives up its name even if it holds other work.
        """
        self.replace = replace
        self.folder, self._say, self._stems = folder, say, Stems()
        self._inputs = {os.path.realpath(path) for path in inputs}

    def path(self, name: str, extension: str, work: Work | None = None) -> Path:
        """Returns `NAME.extension`, or `NAME-2.extension` and so on. With no `work`, it names no existing file."""
        name = plain_word(name).replace(".", "_") if _endings(extension) else name
        conflicts, work = dict[str, str | None](), work and cache(work)

        def usable(stem: str) -> bool:
            conflicts[stem] = self._conflict(stem, extension, work)
            return conflicts[stem] is None

        with explained(self.folder, "write to"):
            stem = self._stems.claim(name, usable)
        if stem != (wanted := safe_stem(name)):
            conflict = conflicts.get(wanted) or f"Another creature has the name {wanted}"
            self._say(f"{conflict}, so this one is {stem}.{extension}.")
        return self.folder / f"{stem}.{extension}"

    @cached_property
    def _listing(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in sorted(self.folder.iterdir()) if self.folder.is_dir() else ():
            found[path.name.casefold().partition(".")[0]].append(path)
        return found

    def _conflict(self, stem: str, extension: str, work: Work | None) -> str | None:
        record_file, present = _record_file(self.folder / f"{stem}.{extension}"), self._present(stem, extension)
        if not present:
            return None
        if work is None or record_file not in present or not record_file.is_file():
            return f"{present[0].name} is there already"
        for path in present:
            if is_read_only(path) or os.path.realpath(path) in self._inputs:
                return f"{path.name} is {'read-only' if is_read_only(path) else 'being read'}"
        if (record := _intact_record(record_file)) is None:
            return f"{record_file.name} has been changed, or was not written by this release"
        for path in present:
            if path != record_file and not _is_unchanged(path, record_file, stem, record):
                return f"{path.name} has been changed or added"
        if self.replace or not (lost := record.work - work()):
            return None
        return f"{record_file.name} holds {described(lost)} that would be lost"

    def _present(self, stem: str, extension: str) -> list[Path]:
        if not _endings(extension):
            return [path for path in [self.folder / f"{stem}.{extension}"] if os.path.lexists(path)]
        present = []
        for path in self._listing.get(stem.casefold(), ()):
            if path.name.casefold().endswith(_endings(extension)):
                inside = sorted(each for each in path.rglob("[!.]*") if each.name != "Thumbs.db")
                present += inside if path.suffix == ".textures" and path.is_dir() else [path]
        return present


def check_named(path: Path, creature: Creature) -> None:
    """Refuses a file that the artist has named, if it has a kind of work that the new one would lack altogether.

    Writing a bake or a binding again over the one before is what a named file is for, so that is allowed.
    """
    try:
        source = read_source(_record_file(path))
        before = source.creature() if path.suffix.lower() == ".creature" else None
    except BeastwrightError:
        return
    lost = {"mesh"} if (source.bound or (before and before.bound)) and not creature.bound else set()
    if before:
        kinds = ("mark",) if before.genome == creature.genome else ("mark", "pose", "clip")
        lost |= {item for item in work_in(before) - work_in(creature) if item.startswith(kinds)}
    if lost:
        raise FileError(f"{path} holds {described(lost)} that would be lost. Choose another name, or add --replace.")


def write_files(path: Path, files: Mapping[str, bytes], work: frozenset[str] | None) -> None:
    """Writes an export's files, by their names beside `path`, and removes what is left of the export before.

    With no `work`, the artist has named `path`, so that is replaced whatever it holds. The others never are.
    """
    record_file, targets = _record_file(path), {path.parent / name: content for name, content in files.items()}
    with explained(path, "write"):
        record, intact = _record(record_file), _intact_record(record_file)
        replaceable = {path} if work is None else set()
        if intact and (work is None or intact.work <= work):
            replaceable.add(record_file)
        earlier = [record_file.parent / (path.stem + ending) for ending in record.checksums] if record else []
        earlier = [each for each in earlier if record and _is_unchanged(each, record_file, path.stem, record)]
        if work is None:
            targets[path] = targets.pop(path.parent / f"{path.stem}{path.suffix.lower()}")
        for target, content in targets.items():
            ours = target in replaceable or target in earlier
            if is_read_only(target):
                raise FileError(f"{target} is read-only, and has been left as it is. Choose another name.")
            if os.path.lexists(target) and not ours and target.read_bytes() != content:
                raise FileError(
                    f"Writing {path} would replace {target}, which may hold your work. Choose another name."
                )
        for target in sorted(targets, key=lambda target: target == record_file):
            write_atomically(target, targets[target])
        for stale in earlier:
            if stale not in targets and not is_read_only(stale):
                stale.unlink()
                with suppress(OSError):
                    if stale.parent != path.parent:
                        stale.parent.rmdir()


def _endings(extension: str) -> tuple[str, ...]:
    return FORMATS[extension].endings if extension in FORMATS else ()


def _record_file(path: Path) -> Path:
    file_format = FORMATS.get(path.suffix.lower().removeprefix("."))
    return path.with_name(path.stem + file_format.record_ending) if file_format and file_format.record_ending else path


def _record(record_file: Path) -> ExportRecord | None:
    with suppress(BeastwrightError):
        return read_source(record_file).record
    return None


def _intact_record(record_file: Path) -> ExportRecord | None:
    """Returns None unless the file is exactly as Beastwright wrote it."""
    with suppress(BeastwrightError):
        source = read_source(record_file)
        if record_file.suffix == ".creature":
            creature = Creature.from_document(source.document, str(record_file))
            return ExportRecord(work_in(creature)) if _is_canonical(record_file, source.document, creature) else None
        if source.record and source.record.seals(_checksummed(record_file)):
            return source.record
    return None


def _is_canonical(path: Path, document: dict[str, object], creature: Creature) -> bool:
    """A `.creature` file has no checksum. If it has only our keys, in our layout, then reading it misses nothing."""
    return document.keys() <= creature_document(creature).keys() and dump_json(document) == path.read_bytes()


def _checksummed(record_file: Path) -> bytes:
    if record_file.suffix != ".usd":
        return record_file.read_bytes()
    from beastwright.rig.importers.usd_metadata import layer_text

    return layer_text(record_file)


def _is_unchanged(path: Path, record_file: Path, stem: str, record: ExportRecord) -> bool:
    """A record can name any path, so only the export's own kinds of file count."""
    name = Path(os.path.relpath(path, record_file.parent))
    own = len(name.parts) == 1 or (len(name.parts) == 2 and name.parts[0] == f"{stem}.textures")
    if not (own and name.parts[0].startswith(f"{stem}.") and path.is_file()):
        return False
    return zlib.crc32(path.read_bytes()) == record.checksums.get(name.as_posix().removeprefix(stem))
