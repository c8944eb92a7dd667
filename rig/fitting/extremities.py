"""Finds what sticks out of a solid, such as legs, tails and ears, each with its centre line."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.fitting.surface import Solid

_NEIGHBOURS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])
_LEAST_PROMINENCE, _MOST = 0.035, 24
_CENTRALITY = 0.3  # The core is the deepest voxel, less this fraction of its distance from the centre of mass.


class Extremity(NamedTuple):
    path: Floats
    """The centre line (n, 3) runs from the core of the body to the tip."""
    prominence: float
    """This much of it sticks out beyond where it joins something longer."""

    @property
    def tip(self) -> Floats:
        tip: Floats = self.path[-1]
        return tip


def extremities_of(solid: Solid) -> list[Extremity]:
    """They are the persistent maxima of the distance from the core, measured inside the solid."""
    cells = np.argwhere(solid.filled)
    points = solid.corner + solid.step * cells
    depths = solid.step * np.asarray(distance_transform_edt(solid.filled))[solid.filled]
    core = int((depths - _CENTRALITY * length(points - points.mean(axis=0))).argmax())
    starts, ends, spans = _links(solid, cells, core)

    def graph(weights: Floats) -> csr_array:
        return csr_array((weights, (starts, ends)), shape=(len(cells), len(cells)))

    distances = dijkstra(graph(spans), directed=False, indices=[core])[0]
    centred = graph(spans / (depths[starts] + depths[ends]) ** 2)
    before = dijkstra(centred, directed=False, indices=[core], return_predecessors=True)[1][0]
    found = []
    for prominence, tip in _peaks(distances, starts, ends)[:_MOST]:
        path = [tip]
        while path[-1] != core:
            path.append(int(before[path[-1]]))
        found.append(Extremity(points[path[::-1]], prominence))
    return [extremity for extremity in found if len(extremity.path) > 1]


def _links(solid: Solid, cells: Ints, core: int) -> tuple[Ints, Ints, Floats]:
    """Link neighbouring voxels, and each loose piece to the nearest voxel of the core's."""
    numbers = np.full(solid.filled.size, -1, np.int32)
    places = np.flatnonzero(solid.filled)
    numbers[places] = np.arange(len(places))
    others = numbers[places[:, None] + _NEIGHBOURS @ np.array(solid.filled.strides)]
    starts, ways = np.nonzero(others >= 0)
    ends, spans = others[starts, ways], length(_NEIGHBOURS * 1.0)[ways]
    count, pieces = connected_components(csr_array((spans, (starts, ends)), shape=(len(cells),) * 2), directed=False)
    if count > 1:
        main, loose = np.flatnonzero(pieces == pieces[core]), np.flatnonzero(pieces != pieces[core])
        gaps, nearest = KDTree(cells[main]).query(cells[loose])
        order = np.argsort(gaps, kind="stable")
        bridges = order[np.unique(pieces[loose[order]], return_index=True)[1]]
        starts, ends = np.r_[starts, loose[bridges]], np.r_[ends, main[np.asarray(nearest)[bridges]]]
        spans = np.r_[spans, np.asarray(gaps)[bridges]]
    return starts, ends, spans * solid.step


def _peaks(heights: Floats, starts: Ints, ends: Ints) -> list[tuple[float, int]]:
    """Return the prominence and the node of each clear maximum of a function on a graph, most prominent first."""
    nodes = np.argsort(heights, kind="stable")
    ranks = np.argsort(nodes).astype(np.int32)
    low, high = np.minimum(ranks[starts], ranks[ends]), np.maximum(ranks[starts], ranks[ends])
    summits = np.arange(len(nodes), dtype=np.int32)
    np.maximum.at(summits, low, high)
    while (summits[summits] != summits).any():
        summits = summits[summits]
    passes = np.flatnonzero(summits[low] != summits[high])
    passes = passes[np.argsort(-low[passes], kind="stable")]
    passes = passes[np.sort(np.unique(summits[low[passes]] * np.int64(len(nodes)) + summits[high[passes]], True)[1])]
    joined: dict[int, int] = {}
    peaks = [(float(heights[nodes[-1]]), int(nodes[-1]))]
    for saddle, one, other in np.column_stack([low, summits[low], summits[high]])[passes].tolist():
        while one in joined:
            one = joined[one]
        while other in joined:
            other = joined[other]
        if one != other:
            lesser = min(one, other)
            joined[lesser] = max(one, other)
            peaks.append((float(heights[nodes[lesser]] - heights[nodes[saddle]]), int(nodes[lesser])))
    return sorted((peak for peak in peaks if peak[0] > _LEAST_PROMINENCE), reverse=True)
