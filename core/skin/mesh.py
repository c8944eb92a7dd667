"""A coloured triangle mesh, and the few operations that the skin needs on one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from beastwright.core.vectors import Floats, Ints, cross, length, unit


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Floats
    """(v, 3) in metres."""
    faces: Ints
    """(f, 3), anticlockwise from outside."""
    normals: Floats
    colours: Floats
    """(v, 3) linear RGB."""
    owners: Ints
    """(v,) the index in `Body.chains` of the chain that each vertex belongs to."""


def join(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh that holds all of them, unconnected."""
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.colours for mesh in meshes]),
        np.concatenate([mesh.owners for mesh in meshes]),
    )


def gather(indices: Ints, values: Floats, count: int) -> Floats:
    """For each of `count` slots, the sum of the rows of `values` (n, k) whose index names it."""
    return np.stack([np.bincount(indices, column, count) for column in values.T], axis=1)


def face_areas(positions: Floats, faces: Ints) -> Floats:
    a, b, c = positions[faces.T]
    return length(cross(b - a, c - a)) / 2


def vertex_normals(positions: Floats, faces: Ints) -> Floats:
    """Unit normals, weighted by the area of the faces around each vertex."""
    a, b, c = positions[faces.T]
    return unit(gather(faces.ravel(), np.repeat(cross(b - a, c - a), 3, axis=0), len(positions)))


def neighbour_mean(values: Floats, faces: Ints) -> Floats:
    """For each vertex, the mean of `values` (v, k) over the vertices that it shares a face with."""
    corners = faces.ravel()
    around = gather(corners, np.repeat(values[faces].sum(axis=1), 3, axis=0), len(values))
    uses = np.maximum(np.bincount(corners, minlength=len(values)), 1)[:, None]
    mean: Floats = (around / uses - values) / 2
    return mean


def edge_uses(faces: Ints) -> tuple[Ints, Ints]:
    """Every edge (e, 2), and how many faces share it."""
    pairs = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
    keys, uses = np.unique(pairs[:, 0] << 32 | pairs[:, 1], return_counts=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), uses


def pieces_of(mesh: Mesh) -> Ints:
    """For each vertex, the number of the connected piece that it is in."""
    ends = mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel()
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(len(mesh.positions), len(mesh.positions)))
    return connected_components(graph, directed=False)[1]


def grid_faces(rows: int, columns: int, wrap: bool = False) -> Ints:
    """Triangles over vertices laid out row by row. With `wrap`, each row is a ring."""
    here = np.arange(rows - 1)[:, None] * columns + np.arange(columns - (not wrap))
    beside = here - here % columns + (here + 1) % columns
    corners = np.stack([here, beside, beside + columns, here, beside + columns, here + columns], axis=-1)
    return corners.reshape(-1, 3)
