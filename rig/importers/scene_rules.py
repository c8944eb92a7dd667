"""The parts of a scene that its mesh is read without."""

import re
from collections.abc import Sequence

LOWER_LODS, HIDDEN = "its lower levels of detail", "hidden objects"
OWN_RIG, OWN_CLIPS = "its own rig", "its own clips"
_LOD_NAME = re.compile(r"(.*?)(?:LOD|Lod|(?<![A-Za-z])lod)_?(\d{1,3})")


def lower_lods(names: Sequence[str]) -> list[bool]:
    """An object called `Wolf_LOD2` is a lower level of detail if there is a `Wolf_LOD0` or a `Wolf_LOD1`."""
    matches = [_LOD_NAME.fullmatch(name) for name in names]
    firsts: dict[str, int] = {}
    for stem, level in sorted((match[1], int(match[2])) for match in matches if match):
        firsts.setdefault(stem, level)
    return [bool(match and int(match[2]) > firsts[match[1]]) for match in matches]
