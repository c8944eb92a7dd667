"""Normals, edges and quads of a triangle mesh. The window needs these before it has loaded scipy."""

import numpy as np

from beastwright.core.vectors import UP, Floats, Ints, cross, length, unit


def gather(indices: Ints, values: Floats, count: int) -> Floats:
    """Sum the rows of `values` (n, k) into `count` rows, by their indices."""
    return np.stack([np.bincount(indices, column, count) for column in values.T], axis=1)


def vertex_normals(positions: Floats, faces: Ints) -> Floats:
    """Return unit normals, weighted by the areas of the faces around each vertex."""
    a, b, c = positions.take(faces.T, axis=0)
    columns, corners = np.tile(cross(b - a, c - a).T, 3), faces.T.ravel()
    return unit(gather(corners, columns.T, len(positions)))


def safe_normals(normals: Floats) -> Floats:
    """Normalise the vectors. Those of zero length point up."""
    return np.where(length(normals)[:, None] > 1e-12, unit(normals), UP)


def quads_of(faces: Ints) -> Ints:
    """Undo `triangulated`."""
    return np.column_stack([faces[::2], faces[1::2, 2]])


def shared_edges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return the distinct undirected edges (e, 2), and the index among them of each given edge."""
    keys, which = np.unique(np.minimum(starts, ends).astype(int) << 32 | np.maximum(starts, ends), return_inverse=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), which
