"""Gathers the shape keys of a scene's objects as those of one mesh."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats
from beastwright.rig.importers.limits import FURTHEST, check_size
from beastwright.rig.importers.text_lines import readable

MISMATCHED_KEYS = "shape keys that do not match the vertices"
IN_BETWEENS = "the in-between shapes of shape keys"
_MOST_WEIGHT = 1e6
_Identity = tuple[str, int, float]
"""Parts are one shape key if they agree in name, in how many before them have that name, and in default weight."""


class ShapeKeys:
    def __init__(self, path: Path) -> None:
        self._path, self._count = path, 0
        self._parts: dict[_Identity, list[Morph]] = defaultdict(list)

    def add(self, parts: Iterable[Morph], owner: int) -> None:
        """Takes the keys of one object, whose vertices come after those of the objects before it.

        Keys with no name have nothing in common with those of another `owner`.
        """
        seen = Counter[str]()
        for part in parts:
            name, weight = readable(part.name).replace("\0", ""), part.weight if abs(part.weight) < _MOST_WEIGHT else 0
            seen[name] += 1
            self._count += len(part.vertices)
            check_size(self._path, offsets=self._count)
            self._parts[name or f"\0{owner}", seen[name], weight].append(part._replace(name=name, weight=float(weight)))

    def morphs(self) -> tuple[Morph, ...]:
        """A shape key with no name, or with that of an earlier one, is numbered."""
        morphs = [_joined(parts) for parts in self._parts.values()]
        taken, given, numbers = {morph.name for morph in morphs}, {""}, Counter[str]()
        for index, morph in enumerate(morphs):
            name = morph.name
            while name in given or (name != morph.name and name in taken):
                numbers[morph.name] += 1
                name = f"{morph.name} {numbers[morph.name] + 1}" if morph.name else f"Key {numbers[morph.name]}"
            given.add(name)
            morphs[index] = morph._replace(name=name)
        return tuple(morphs)


def finite(offsets: Floats) -> Floats:
    return np.where(np.abs(offsets) < FURTHEST, offsets, 0)


def _joined(parts: list[Morph]) -> Morph:
    normals = [np.zeros_like(part.offsets) if part.normal_offsets is None else part.normal_offsets for part in parts]
    return parts[0]._replace(
        vertices=np.concatenate([part.vertices for part in parts]),
        offsets=np.concatenate([part.offsets for part in parts]),
        normal_offsets=None if all(part.normal_offsets is None for part in parts) else np.concatenate(normals),
    )
