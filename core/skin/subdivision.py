"""Catmull-Clark subdivision of a closed quad mesh, as sparse matrices."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.triangles import shared_edges, sorting_order
from beastwright.core.vectors import Floats, Ints

_FIRST_CORNER = np.array([[4, 0, 0, 0], [2, 2, 0, 0], [1, 1, 1, 1], [2, 0, 0, 2]]) / 4
_CORNER_SHARES = np.concatenate([np.roll(_FIRST_CORNER, corner, axis=1) for corner in range(4)])
"""Each corner (16, 4) of the four new faces is this mix of the old face's corners."""


class Subdivision(NamedTuple):
    """The new vertices are the old ones, then one for each edge, then one for each face."""

    quads: Ints
    """Each old face becomes four in a row, one for each of its corners."""
    smooth: csr_array
    """This gives the new positions."""
    linear: csr_array
    """This gives values that should not spread, such as colours."""
    sources: Ints
    """Each new vertex has an old one beside it, for values that cannot be mixed."""


def subdivide(quads: Ints, count: int) -> Subdivision:
    own, ahead, opposite, behind = (quads.take(np.arange(shift, shift + 4) % 4, axis=1).ravel() for shift in range(4))
    edges, edge_of = shared_edges(own, ahead)
    valences, old = np.bincount(own, minlength=count), np.arange(count)
    # A vertex's row has a first entry for itself, and two for each face round it. An edge's has three for each side.
    around, firsts = sorting_order(own), 2 * (valences.cumsum() - valences) + old
    columns, weights = np.empty(count + 2 * own.size, int), np.empty(count + 2 * own.size)
    columns[firsts], weights[firsts] = old, 1 - 1.75 / valences
    entries, shares = own[around] + 2 * np.arange(own.size) + 1, (1 / valences**2).repeat(valences)
    columns[entries], weights[entries] = ahead[around], 1.5 * shares
    columns[entries + 1], weights[entries + 1] = opposite[around], 0.25 * shares
    sides = np.column_stack([own, opposite, behind]).take(sorting_order(edge_of), axis=0)
    centres = np.full(len(quads), 4), own, np.full(own.size, 0.25)
    smooth = _stacked(
        (2 * valences + 1, columns, weights),
        (3 * np.bincount(edge_of), sides.ravel(), np.tile([3 / 8, 1 / 16, 1 / 16], own.size)),
        centres,
    )
    middles = np.full(len(edges), 2), edges.ravel(), np.full(edges.size, 0.5)
    linear = _stacked((np.ones(count, int), old, np.ones(count)), middles, centres)
    on_edges, finer = count + edge_of.reshape(-1, 4), np.empty((len(quads), 4, 4), int)
    finer[..., 0], finer[..., 1], finer[..., 3] = quads, on_edges, on_edges.take([3, 0, 1, 2], axis=1)
    finer[..., 2] = count + len(edges) + np.arange(len(quads))[:, None]
    return Subdivision(finer.reshape(-1, 4), smooth, linear, np.concatenate([old, edges[:, 0], quads[:, 0]]))


def subdivide_corners(values: Floats) -> Floats:
    """Interpolate values (f, 4, k) that belong to faces' corners, such as UVs, to the faces that `subdivide` makes."""
    shares = np.kron(_CORNER_SHARES.T, np.eye(values.shape[2]))
    return np.asarray(values.reshape(len(values), -1) @ shares).reshape(-1, *values.shape[1:])


def _stacked(*blocks: tuple[Ints, Ints, Floats]) -> csr_array:
    """Each block has the number of entries in each of its rows, their columns and their values.

    The first has a row for each column.
    """
    sizes, columns, values = zip(*blocks, strict=True)
    starts = np.concatenate([[0], *sizes]).cumsum(dtype=np.int32)
    entries = np.concatenate(values), np.concatenate(columns, dtype=np.int32), starts
    return csr_array(entries, shape=(len(starts) - 1, len(sizes[0])))
