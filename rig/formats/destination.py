"""Which file a creature is written to."""

import re
from collections.abc import Sequence
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.core.files import Stems, explained
from beastwright.rig.formats.sources import read_creature

_OBJ_SUFFIXES = (".weights.json", ".mtl", ".png", ".obj")  # the first holds the creature


def plain_word(text: str) -> str:
    """OBJ has no quoting, so names and file names inside one must do without spaces and comment marks."""
    return re.sub(r"[\s#\\]", "_", text)


class Destination:
    """Chooses file names in one folder, so that no creature's file replaces anything but its own."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._stems = folder, Stems()

    def path(self, creature: Creature, extension: str) -> Path:
        """`NAME.extension`, or `NAME-2.extension` and so on when that is someone else's."""
        name, suffixes = creature.name, [f".{extension}"]
        if extension == "obj":
            name, suffixes = plain_word(name), list(_OBJ_SUFFIXES)
        with explained(self._folder, "write to"):
            stem = self._stems.claim(name, lambda stem: self._usable(stem, suffixes, creature))
        return self._folder / f"{stem}.{extension}"

    def _usable(self, stem: str, suffixes: Sequence[str], creature: Creature) -> bool:
        paths = [self._folder / (stem + suffix) for suffix in suffixes]
        if not any(path.exists() for path in paths):
            return True
        try:
            owner = read_creature(paths[0])
        except FileError:
            return False
        return (owner.name, owner.genome) == (creature.name, creature.genome)
