"""Shortens the line along which a figure is cut from uneven ground, by a minimum cut of the faces near it.

A fringe or a notch has a long outline for its area, so it goes to the side that surrounds it.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow
from scipy.spatial import KDTree

from beastwright.core.scenery.surface import Mask, UnitSurface
from beastwright.core.triangles import shared_edges
from beastwright.core.vectors import Floats, Ints, length, smoothstep

_BAND, _TENSION = 0.04, 0.006  # of the figure's size
# These say how many times a face's area counts against moving it to the other side.
_LEVEL, _STEEP = 0.15, 6.0  # A level face of the figure counts the first, and an upright one also the second.
_DOUBTFUL, _RAISED = 0.01, (0.018, 0.012)  # Ground counts the first at the greater of these heights, and 1 at the less.
_PINNED = 100.0  # The edge of the band stays as it is.
_CAPACITY = 2**30  # The solver takes integers, which add up to less than this.


def without_fringes(surface: UnitSurface, free: Mask, over: Mask, rises: Floats, up: Floats, size: float) -> Mask:
    """Return `over` with some of the `free` faces changed. `rises` are the faces' heights over the ground."""
    count = len(surface.positions)
    upper, lower = (np.bincount(surface.faces[free & side].ravel(), minlength=count) > 0 for side in (over, ~over))
    if not (upper & lower).any():
        return over
    gaps, line = np.full(count, np.inf), KDTree(surface.positions[upper & lower])
    gaps[upper | lower] = line.query(surface.positions[upper | lower], distance_upper_bound=_BAND * size)[0]
    near = np.flatnonzero(free & np.isfinite(gaps)[surface.faces].any(axis=1))
    pairs, lengths = _neighbours(surface.positions, surface.faces[near])
    own, source, sink = np.arange(len(near)), len(near), len(near) + 1
    ties = np.where(over[near, None], np.c_[np.full_like(own, source), own], np.c_[own, np.full_like(own, sink)])
    cosines = surface.crosses[near] @ up / (2 * surface.areas[near])
    of_ground = np.maximum(smoothstep(*_RAISED, rises[near] / size), _DOUBTFUL)
    certainties = np.where(over[near], _LEVEL + _STEEP * (1 - cosines.clip(0)) ** 2, of_ground)
    certainties[np.isinf(gaps[surface.faces[near]]).any(axis=1)] = _PINNED
    costs = np.r_[np.tile(_TENSION * size * lengths, 2), surface.areas[near] * certainties]
    capacities = np.ceil(costs / costs.sum() * _CAPACITY).astype(np.int32)
    graph = sparse.csr_array((capacities, tuple(np.vstack([pairs, pairs[:, ::-1], ties]).T)), (sink + 1,) * 2)
    spare = graph - maximum_flow(graph, source, sink).flow > 0
    over = over.copy()
    over[near] = np.isin(own, breadth_first_order(spare, source, return_predecessors=False))
    return over


def _neighbours(positions: Floats, faces: Ints) -> tuple[Ints, Floats]:
    """Return the pairs of faces (n, 2) that share an edge, and its length."""
    edges, of_corners = shared_edges(faces.ravel(), faces[:, [1, 2, 0]].ravel())
    order = of_corners.argsort(kind="stable")
    firsts = np.flatnonzero(np.diff(of_corners[order]) == 0)
    starts, ends = positions[edges[of_corners[order[firsts]]].T]
    return np.column_stack([order[firsts], order[firsts + 1]]) // 3, length(starts - ends)
