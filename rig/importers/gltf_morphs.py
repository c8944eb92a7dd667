"""Reads the morph targets of a glTF scene's primitives as the shape keys of one mesh."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats
from beastwright.rig.importers.gltf_document import GltfDocument
from beastwright.rig.importers.shape_keys import MISMATCHED_KEYS, ShapeKeys, finite


class MorphReader:
    def __init__(self, gltf: GltfDocument) -> None:
        self._gltf, self._keys = gltf, ShapeKeys(gltf.path)
        self.dropped: list[str] = []

    def add(self, node: Any, primitive: Any, span: range, linear: Floats, for_normals: Floats | None) -> None:
        """Reads the targets of a primitive whose vertices are `span` of the mesh's.

        The matrices (1 or v, 3, 3) take its offsets and its normals to world space. The second is None without normals.
        """
        wanted = {"POSITION": linear} | ({} if for_normals is None else {"NORMAL": for_normals})
        self._keys.add(self._targets(node, primitive, span, wanted), node["mesh"])

    def morphs(self) -> tuple[Morph, ...]:
        return self._keys.morphs()

    def _targets(self, node: Any, primitive: Any, span: range, wanted: dict[str, Floats]) -> Iterator[Morph]:
        mesh = self._gltf.item("meshes", node["mesh"])
        names = _list(mesh.get("extras"), "targetNames") or _list(primitive.get("extras"), "targetNames")
        weights = _list(node, "weights") or _list(mesh, "weights")
        for number, target in enumerate(primitive.get("targets") or ()):
            read = {key: self._gltf.numbers(target[key]) for key in wanted if key in target}
            if any(rows.shape != (len(span), 3) for rows in read.values()):
                self.dropped.append(MISMATCHED_KEYS)
                continue
            world = {key: finite((wanted[key] @ rows[..., None])[..., 0]) for key, rows in read.items()}
            offsets, normals = world.get("POSITION", np.zeros((len(span), 3))), world.get("NORMAL")
            moved = np.flatnonzero(np.hstack([offsets, *world.values()]).any(axis=1))
            name, weight = _name(names, number), _weight(weights, number)
            yield Morph(name, moved + span.start, offsets[moved], None if normals is None else normals[moved], weight)


def _list(fields: Any, key: str) -> list[Any]:
    found = fields.get(key) if isinstance(fields, dict) else None
    return found if isinstance(found, list) else []


def _name(names: list[Any], number: int) -> str:
    name = names[number] if number < len(names) else None
    return name if isinstance(name, str) else ""


def _weight(weights: list[Any], number: int) -> float:
    weight = weights[number] if number < len(weights) else None
    return weight if isinstance(weight, int | float) else 0.0
