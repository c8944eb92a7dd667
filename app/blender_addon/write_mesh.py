"""Writes a polygon mesh to a GLB, with the record from which Beastwright recovers the polygons."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .glb import Array, Glb
from .mesh_arrays import MeshArrays, polygon_fields, starts_of

_STEPS = {"NORMAL": 2**9, "TANGENT": 2**2, "COLOR_0": 2**12}
_UV_STEPS = 2**17
"""Corners of a vertex share it if their values differ by less than one over so many."""


def add_polygons(glb: Glb, name: str, mesh: MeshArrays, triangles: Array, bones: Sequence[str] = ()) -> None:
    """`triangles` (t, 3) index the corners, in the order of the polygons. A material of -1 is none.

    The joints of the mesh's skin index the `bones`.
    """
    vertices, copies, sources = _split_at_seams(mesh)
    rows = np.concatenate([np.arange(len(mesh.positions)), copies])
    attributes = {key: glb.add_accessor(_valid(key, values[sources])) for key, values in mesh.attributes.items()}
    shared: dict[str, Any] = {"attributes": {"POSITION": glb.add_accessor(mesh.positions[rows]), **attributes}}
    for key in mesh.shape_keys:
        offsets = np.zeros(mesh.positions.shape, np.float32)
        offsets[key.vertices] = key.offsets
        moved = np.flatnonzero(offsets[rows].any(axis=1))
        target = {"POSITION": glb.add_sparse_accessor(len(rows), moved, offsets[rows[moved]])}
        shared.setdefault("targets", []).append(target)

    of_triangles = mesh.materials.repeat(mesh.sizes - 2)
    drawn = triangles[np.argsort(of_triangles, kind="stable")].ravel()
    places = np.zeros(len(mesh.corners), int)
    places[drawn[::-1]] = np.arange(len(drawn))[::-1]
    places = places[np.argsort(mesh.materials.repeat(mesh.sizes), kind="stable")]
    sizes, indices = mesh.sizes[np.argsort(mesh.materials, kind="stable")], vertices[drawn]
    used, counts = np.unique(of_triangles, return_counts=True)
    primitives = [
        shared | {"indices": glb.add_accessor(run)} | ({} if material < 0 else {"material": material})
        for material, run in zip(used.tolist(), np.split(indices, 3 * starts_of(counts)[1:]), strict=True)
    ]
    extras: dict[str, Any] = {"beastwright": polygon_fields(indices, sizes, places, copies, mesh.cage)}
    if mesh.shape_keys:
        extras["targetNames"] = [key.name for key in mesh.shape_keys]
    if mesh.skin and mesh.skin[1].any():
        joints, weights = (each[rows] for each in mesh.skin)
        named = np.unique(joints[weights > 0])
        extras["beastwright_groups"] = {
            "names": [bones[joint] for joint in named.tolist()],
            "groups": glb.add_accessor(np.where(weights > 0, named.searchsorted(joints), 0)),
            "weights": glb.add_accessor(weights),
        }
    glb.add_object({"name": name, "primitives": primitives, "extras": extras})


def _split_at_seams(mesh: MeshArrays) -> tuple[Array, Array, Array]:
    """Return each corner's vertex, the original of each vertex that is added, and a corner of every vertex."""
    corners, count = mesh.corners, len(mesh.positions)
    firsts = np.zeros(count, int)
    firsts[corners[::-1]] = np.arange(len(corners))[::-1]
    odd = np.zeros(len(corners), bool)
    for key, values in mesh.attributes.items():
        odd |= (np.abs(values - values[firsts[corners]]) * _STEPS.get(key, _UV_STEPS) > 1).any(axis=1)
    if not odd.any():
        return corners, np.zeros(0, int), firsts
    steps = [(values[odd] * _STEPS.get(key, _UV_STEPS)).round() for key, values in mesh.attributes.items()]
    _, sources, numbers = np.unique(np.column_stack([corners[odd], *steps]).astype(np.int64), True, True, axis=0)
    vertices, sources = corners.copy(), np.flatnonzero(odd)[sources]
    vertices[odd] = count + numbers.ravel()
    return vertices, corners[sources], np.concatenate([firsts, sources])


def _valid(key: str, values: Array) -> Array:
    """glTF wants unit vectors, which Blender does not give at a face that has no area."""
    if key in ("NORMAL", "TANGENT"):
        values[np.linalg.norm(values[:, :3], axis=1) < 0.5, :3] = 0, 1, 0
        values[:, :3] /= np.linalg.norm(values[:, :3], axis=1, keepdims=True)
    return values
