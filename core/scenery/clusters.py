"""Groups the points or the faces that are joined."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from beastwright.core.scenery.surface import Mask, UnitSurface
from beastwright.core.skin.mesh import component_labels
from beastwright.core.vectors import Floats, Ints

_CELLS_A_GAP = 1.8
_TWIN = 1e-3  # of an area
_MOST_CELLS = 2**20  # along an axis


def shells_of(surface: UnitSurface, faces: Mask) -> Ints:
    """Label these faces with their connected piece, from 0. Every other face has -1."""
    chosen, labels = surface.faces[faces], np.full(len(faces), -1)
    own = component_labels(chosen, len(surface.positions))[chosen[:, 0]]
    labels[faces] = (np.cumsum(np.bincount(own) > 0) - 1)[own]
    return labels


def clusters_of(points: Floats, gap: float, shells: Ints | None = None) -> Ints:
    """Label the points. Those within about `gap` of each other have one label, as do those of one shell."""
    cells = np.minimum((points - points.min(axis=0)) * (_CELLS_A_GAP / gap), _MOST_CELLS - 1).astype(np.int64)
    _, firsts, own = np.unique(cells @ _MOST_CELLS ** np.arange(points.shape[1], dtype=np.int64), True, True)
    pairs, count = KDTree(points[firsts]).query_pairs(gap, output_type="ndarray"), len(firsts)
    if shells is not None:
        pairs, count = np.vstack([pairs, np.column_stack([own, count + shells])]), count + int(shells.max()) + 1
    graph = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    labels: Ints = connected_components(graph, directed=False)[1][own]
    return labels


def twins(areas: Floats, counts: Ints) -> Mask:
    """Return the pieces that have exactly one other of the same area and number of faces."""
    order, found = np.lexsort((areas, counts)), np.zeros(len(areas), bool)
    alike = np.pad((np.diff(counts[order]) == 0) & (np.diff(areas[order]) < _TWIN * areas[order][1:]), 1)
    pairs = np.flatnonzero(alike[1:-1] & ~alike[:-2] & ~alike[2:])
    found[order[pairs]] = found[order[pairs + 1]] = True
    return found
