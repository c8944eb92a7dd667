"""Reads a mesh of one of Beastwright's GLB files as the polygons that it was exported from."""

from typing import Any

import numpy as np

from .glb import Array, Glb
from .mesh_arrays import MeshArrays, ShapeKey, describes, origins_in, polygons_in, starts_of

_PER_CORNER = ("NORMAL", "COLOR_0", "TEXCOORD")


def read_polygons(glb: Glb, number: int) -> MeshArrays:
    """The copies that seams need are left over, with no polygon that uses them."""
    mesh = glb.document["meshes"][number]
    blocks = {each["attributes"]["POSITION"]: each for each in mesh["primitives"]}  # Primitives may share vertices.
    counts = np.array([glb.document["accessors"][block]["count"] for block in blocks])
    firsts = dict(zip(blocks, starts_of(counts), strict=True))
    columns = {
        name: np.concatenate([glb.accessor(each["attributes"][name]) for each in blocks.values()])
        for name in mesh["primitives"][0]["attributes"]
    }
    runs = [
        glb.accessor(each["indices"])[:, 0].astype(int) + firsts[each["attributes"]["POSITION"]]
        for each in mesh["primitives"]
    ]
    indices, fields = np.concatenate(runs), mesh.get("extras", {}).get("beastwright", {})
    fields = fields if describes(fields, indices) else {}
    keys = tuple(_shape_keys(glb, mesh, list(blocks.values())))
    sizes, places = polygons_in(fields, indices)
    origins = origins_in(fields, counts.sum()) if fields else _coinciding(columns, keys)
    materials = np.repeat([each["material"] for each in mesh["primitives"]], [len(run) // 3 for run in runs])
    vertices = indices[places]
    return MeshArrays(
        columns["POSITION"],
        sizes,
        origins[vertices],
        materials[starts_of(sizes - 2)],
        {name: rows[vertices] for name, rows in columns.items() if name.startswith(_PER_CORNER)},
        keys,
        (columns["JOINTS_0"], columns["WEIGHTS_0"]) if "JOINTS_0" in columns else None,
        bool(fields.get("cage")),
    )


def _shape_keys(glb: Glb, mesh: dict[str, Any], blocks: list[dict[str, Any]]) -> list[ShapeKey]:
    keys = []
    for target, name in enumerate(mesh.get("extras", {}).get("targetNames", ())):
        offsets = np.concatenate([glb.accessor(each["targets"][target]["POSITION"]) for each in blocks])
        moved = np.flatnonzero(offsets.any(axis=1))
        keys.append(ShapeKey(name, moved, offsets[moved], mesh["weights"][target]))
    return keys


def _coinciding(columns: dict[str, Array], keys: tuple[ShapeKey, ...]) -> Array:
    """A mesh that was bound from a glTF has no record of its seams, so vertices that always coincide are joined."""
    positions = columns["POSITION"]
    moves = np.zeros(positions.shape)
    for factor, key in enumerate(keys, 1):
        moves[key.vertices] += np.sqrt(factor) * key.offsets
    skin = [columns[name].round(3) for name in ("JOINTS_0", "WEIGHTS_0") if name in columns]
    _, firsts, points = np.unique(np.hstack([positions, moves, *skin]), True, True, axis=0)
    return np.asarray(firsts[points.ravel()])
