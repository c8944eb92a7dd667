"""Reads the morph targets of a glTF scene's primitives as the shape keys of one mesh."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats
from beastwright.rig.importers.gltf_document import GltfDocument
from beastwright.rig.importers.limits import FURTHEST, check_size
from beastwright.rig.importers.text_lines import readable

_MOST_WEIGHT = 1e6
_Identity = tuple[str, int, float]
"""Targets are one shape key if they agree in name, in how many before them have that name, and in default weight."""


class MorphReader:
    def __init__(self, gltf: GltfDocument) -> None:
        self._gltf, self._count = gltf, 0
        self._parts: dict[_Identity, list[Morph]] = defaultdict(list)
        self.dropped: list[str] = []

    def add(self, node: Any, primitive: Any, span: range, linear: Floats, for_normals: Floats | None) -> None:
        """Reads the targets of a primitive whose vertices are `span` of the mesh's.

        The matrices (1 or v, 3, 3) take its offsets and its normals to world space. The second is None without normals.
        """
        mesh, seen = self._gltf.item("meshes", node["mesh"]), Counter[str]()
        names = _list(mesh.get("extras"), "targetNames") or _list(primitive.get("extras"), "targetNames")
        weights = _list(node, "weights") or _list(mesh, "weights")
        for number, target in enumerate(primitive.get("targets") or ()):
            name, weight = _name(names, number), _weight(weights, number)
            seen[name] += 1
            wanted = {"POSITION": linear} | ({} if for_normals is None else {"NORMAL": for_normals})
            read = {key: self._gltf.numbers(target[key]) for key in wanted if key in target}
            if any(rows.shape != (len(span), 3) for rows in read.values()):
                self.dropped.append("shape keys that do not match the vertices")
                continue
            world = {key: _finite((wanted[key] @ rows[..., None])[..., 0]) for key, rows in read.items()}
            offsets, normals = world.get("POSITION", np.zeros((len(span), 3))), world.get("NORMAL")
            moved = np.flatnonzero(np.hstack([offsets, *world.values()]).any(axis=1))
            self._count += len(moved)
            check_size(self._gltf.path, offsets=self._count)
            part = Morph(name, moved + span.start, offsets[moved], None if normals is None else normals[moved], weight)
            # Targets with no name have nothing in common with those of another mesh.
            self._parts[name or f"\0{node['mesh']}", seen[name], weight].append(part)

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


def _list(fields: Any, key: str) -> list[Any]:
    found = fields.get(key) if isinstance(fields, dict) else None
    return found if isinstance(found, list) else []


def _name(names: list[Any], number: int) -> str:
    name = names[number] if number < len(names) else None
    return readable(name).replace("\0", "") if isinstance(name, str) else ""


def _weight(weights: list[Any], number: int) -> float:
    weight = weights[number] if number < len(weights) else None
    return float(weight) if isinstance(weight, int | float) and abs(weight) < _MOST_WEIGHT else 0.0


def _finite(offsets: Floats) -> Floats:
    return np.where(np.abs(offsets) < FURTHEST, offsets, 0)


def _joined(parts: list[Morph]) -> Morph:
    normals = [np.zeros_like(part.offsets) if part.normal_offsets is None else part.normal_offsets for part in parts]
    return parts[0]._replace(
        vertices=np.concatenate([part.vertices for part in parts]),
        offsets=np.concatenate([part.offsets for part in parts]),
        normal_offsets=None if all(part.normal_offsets is None for part in parts) else np.concatenate(normals),
    )
