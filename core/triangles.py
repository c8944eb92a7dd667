"""Normals, edges and quads of a triangle mesh. The window needs these before it has loaded scipy."""

import numpy as np

from beastwright.core import soa
from beastwright.core.vectors import UP, Floats, Ints


def gather(indices: Ints, values: Floats, count: int) -> Floats:
    """Sum the rows of `values` (n, k) into `count` rows, by their indices."""
    return np.stack([np.bincount(indices, column, count) for column in values.T], axis=1)


def vertex_normals(positions: Floats, faces: Ints) -> Floats:
    """Return unit normals, weighted by the areas of the faces around each vertex."""
    corners = np.ascontiguousarray(faces.T)
    a, b, c = soa.corners(positions, corners.T)
    sums = np.zeros((3, len(positions)))
    for total, axis in zip(sums, soa.cross(b - a, c - a), strict=True):
        for corner in corners:
            total += np.bincount(corner, axis, len(positions))
    return np.ascontiguousarray(soa.unit(sums).T)


def quad_normals(positions: Floats, quads: Ints) -> Floats:
    """Return the `vertex_normals` of the quads' triangles. The two of each quad share most of the work."""
    corners, columns = np.ascontiguousarray(quads.T), np.ascontiguousarray(positions.T)
    a, b, c, d = (columns.take(corner, axis=1) for corner in corners)
    for far in (b, c, d):
        far -= a
    sums = np.zeros(columns.shape)
    for total, first, second in zip(sums, soa.cross(b, c), soa.cross(c, d), strict=True):
        for corner, axis in zip(corners, (both := first + second, first, both, second), strict=True):
            total += np.bincount(corner, axis, len(total))
    return soa.unit(sums).T


def safe_normals(normals: Floats) -> Floats:
    """Normalise the vectors. Those of zero length point up."""
    columns = np.ascontiguousarray(normals.T)
    sizes = soa.length(columns)
    scaled = (columns / (sizes + 1e-20)).T.astype(float, order="C")
    scaled[~(sizes > 1e-12)] = UP
    return scaled


def quads_of(faces: Ints) -> Ints:
    """Undo `triangulated`."""
    return faces.reshape(-1, 6).take([0, 1, 2, 5], axis=1)


def shared_edges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return the distinct undirected edges (e, 2), and the index among them of each given edge."""
    keys = np.minimum(starts, ends).astype(int) * (count := int(max(starts.max(initial=0), ends.max(initial=0))) + 1)
    keys += np.maximum(starts, ends)
    firsts, which = distinct(keys)
    return np.column_stack(np.divmod(keys[firsts], count)), which


def sorting_order(keys: Ints) -> Ints:
    """Sort whole numbers from 0 up, stably. Sorting each with its index in its low bits is quicker than `argsort`."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed: Ints = keys.astype(np.int64, copy=False) << bits | np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Return the first place of each distinct key, in ascending order of keys, and the rank of every key."""
    order, starts, ranks = sorting_order(keys), np.ones(len(keys), bool), np.empty(len(keys), int)
    ordered = keys[order]
    starts[1:] = ordered[1:] != ordered[:-1]
    ranks[order] = starts.cumsum() - 1
    return order[starts], ranks


def compacted(faces: Ints, count: int) -> tuple[Ints, Ints]:
    """Return those of `count` vertices that are used, and the faces with those renumbered."""
    used = np.zeros(count, bool)
    used[faces] = True
    return np.flatnonzero(used), (used.cumsum() - 1).take(faces)
