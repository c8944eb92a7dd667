"""Which file a creature is written to."""

import re
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.files import Stems, explained, read_json
from beastwright.rig.formats.sources import read_creature

FAMILIES = {"obj": (".weights.json", ".obj", ".mtl", ".png", ".jpg"), "usd": (".usd", ".textures")}
"""The endings of the formats that are several files, which all start with one name and a dot. The first holds the
creature."""


def plain_word(text: str) -> str:
    """OBJ has no quoting, so names and file names inside one must do without spaces and comment marks."""
    return re.sub(r"[\s#\\@\[\]]", "_", text)


class Destination:
    """Chooses file names in one folder, so that no creature's file replaces anything but its own."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._stems = folder, Stems()

    def path(self, creature: Creature, extension: str, ending: str = "") -> Path:
        """`NAME.extension`, or `NAME-2.extension` and so on when that is someone else's."""
        name = (plain_word(creature.name).replace(".", "_") if extension in FAMILIES else creature.name) + ending
        with explained(self._folder, "write to"):
            stem = self._stems.claim(name, lambda stem: self.usable(stem, extension, creature))
        return self._folder / f"{stem}.{extension}"

    @cached_property
    def _families(self) -> set[tuple[str, str]]:
        """The start and the format of those that were here before."""
        names = [path.name.casefold() for path in self._folder.iterdir()] if self._folder.is_dir() else []
        return {(n.partition(".")[0], kind) for n in names for kind, ends in FAMILIES.items() if n.endswith(ends)}

    def usable(self, stem: str, extension: str, creature: Creature) -> bool:
        """Nothing has that name but an earlier export of this creature."""
        holder = self._folder / (stem + FAMILIES.get(extension, [f".{extension}"])[0])
        if not holder.exists():
            return extension not in FAMILIES or (stem.casefold().partition(".")[0], extension) not in self._families
        with suppress(BeastwrightError, AttributeError):
            owner = read_creature(holder)
            same = (owner.name, owner.genome) == (creature.name, creature.genome)
            return same and (extension != "obj" or self._untouched(stem, holder))
        return False

    def _untouched(self, stem: str, holder: Path) -> bool:
        """An artist may well save a sculpt or a painting over the OBJ's files, which have no genome to lose."""
        checksums = read_json(holder).get("checksums")
        named = {self._folder / Path(stem + end).name: crc for end, crc in (checksums or {}).items()}
        return all(not path.exists() or zlib.crc32(path.read_bytes()) == crc for path, crc in named.items())
