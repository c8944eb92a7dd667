"""Moves each shell that misses the subdivided skin until it is seated.

Ornaments are placed on the distance field, which the skin only approximates, and which a head's template leaves.
"""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core import soa
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.triangles import compacted
from beastwright.core.vectors import Floats, Ints, dot, length, unit

# These are fractions of the creature's size.
_SUNK = 8e-4  # A loose shell is moved to this depth. One that has half of it is left where it is.
_NEAR = 1e-3  # One that is this near to the skin is seated there, whatever else it touches.
_THROUGH = 0.4  # A thin shell sinks by only this fraction of its thickness, or it might pass through an ear.
_ROOT = 4  # A shell starts with at least this many vertices at its root.


class _Solid:
    def __init__(self, points: Floats, operators: QuadOperators, halved: bool = False) -> None:
        """A `halved` solid is the left half of a symmetric one."""
        self._points, self._operators, self._halved = points, operators, halved
        self._tree = KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)

    def gaps(self, points: Floats) -> tuple[Floats, Floats]:
        """Return each point's height over the faces round its nearest vertex, and the direction into the solid."""
        flips = np.ones_like(points)
        flips[self._halved & (points[:, 0] < 0), 0] = -1
        nearest = np.asarray(self._tree.query(points * flips)[1])
        fans, offsets = self._operators.fans(nearest), points * flips - self._points[nearest]
        a, b, c, d = soa.corners(self._points, self._operators.quads[fans.ravel()])
        normals = soa.unit(soa.cross(c - a, d - b)).T.reshape(*fans.shape, 3)
        heights = dot(normals, offsets[:, None]).max(axis=1)
        # A point that is over a face goes straight down, and one that is beyond the faces goes to their vertex.
        beyond = length(offsets) > length((c - a).T).reshape(fans.shape).max(axis=1) / 2
        outside = beyond & (heights > 0)
        ways = np.where(outside[:, None], offsets, normals.sum(axis=1))
        return np.where(outside, length(offsets), heights), -unit(ways) * flips


def seated(positions: Floats, skin: Ints, operators: QuadOperators, shells: Ints, labels: Ints, halved: bool) -> Floats:
    """Return the positions with every shell sunk into the skin, or into a shell that is.

    `skin` lists the vertices that `operators` work on, and `shells` are the other faces. `labels` numbers each vertex's
    shell from 0, or is -1.
    """
    size, positions, members = soa.extent(positions), positions.copy(), np.flatnonzero(labels >= 0)
    solid = _Solid(positions.take(skin, axis=0), operators, halved)
    roots = members[np.unique(labels[members], return_index=True)[1], None] + np.arange(_ROOT)
    depths = np.minimum(_SUNK * size, _THROUGH * length(np.diff(positions[roots], axis=1)).min(axis=1))
    loose = solid.gaps(positions[roots.ravel()])[0].reshape(roots.shape).min(axis=1) > -_SUNK * size / 2
    while loose.any():
        vertices = members[loose[labels[members]]]
        gaps, ways = solid.gaps(positions[vertices])
        reach = _NEAR * size
        if gaps.min() > reach and not loose.all():
            used, quads = compacted(shells[~loose[labels[shells[:, 0]]]], len(positions))
            others, toward = _Solid(positions[used], QuadOperators(quads, len(used))).gaps(positions[vertices])
            nearer = others < gaps / 2
            gaps, ways = np.where(nearer, others, gaps), np.where(nearer[:, None], toward, ways)
        # The nearest go first, because the others may be growing from them.
        for label in np.unique(labels[vertices[~(gaps > max(2 * gaps.min(), reach))]]).tolist():
            mine, loose[label] = np.flatnonzero(labels[vertices] == label), False
            if (gap := float(gaps[mine].min())) > -depths[label] / 2:
                way = ways[mine[gaps[mine] < gap + 1e-7 * size]].mean(axis=0)
                if halved and abs(positions[vertices[mine], 0].mean()) < 1e-7 * size:  # One on the midline stays there.
                    way = unit(way * (0, 1, 1))
                positions[vertices[mine]] += way * (gap + depths[label])
    return positions
