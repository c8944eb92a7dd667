"""Says where points are against a closed quad surface: roughly how far from it, and exactly on which side."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core import soa
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.mesh import triangulated
from beastwright.core.vectors import Floats, cross, dot, length, unit

# These barycentric coordinates are spread over a triangle, and keep clear of its sides.
_SAMPLES = np.array([(a, b, 4 - a - b) for a in range(5) for b in range(5 - a)]) / 5.5 + 0.5 / 5.5


class ClosedSurface:
    def __init__(self, points: Floats, operators: QuadOperators, halved: bool = False) -> None:
        """A `halved` surface is the left half of a symmetric one."""
        self._points, self._operators, self._halved = points, operators, halved
        self._tree = KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
        corners = points.T[1:].take(operators.corners, axis=1)
        self._lows, self._highs = corners.min(axis=1), corners.max(axis=1)
        """These are the bounds (2, f) of the faces in y and z."""

    def gaps(self, points: Floats) -> tuple[Floats, Floats]:
        """Return each point's height over the faces round its nearest vertex, and the direction into the solid."""
        flips = self._flips(points)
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

    def encloses(self, points: Floats) -> NDArray[np.bool_]:
        """Return whether a ray from each point toward +x leaves through more triangles than it enters by."""
        points = points * self._flips(points)
        order = points[:, 1].argsort()
        starts, stops = (points[order, 1].searchsorted(bounds[0]) for bounds in (self._lows, self._highs))
        counts = stops - starts
        faces = np.arange(len(counts)).repeat(counts)
        rays = order.take(np.arange(len(faces)) + (stops - counts.cumsum()).take(faces))
        depths = points[:, 2].take(rays)
        near = (self._lows[1].take(faces) <= depths) & (depths <= self._highs[1].take(faces))
        rays = rays[near].repeat(2)
        a, b, c = soa.corners(self._points, triangulated(self._operators.quads[faces[near]])) - points[rays].T
        areas = np.array([first[1] * second[2] - first[2] * second[1] for first, second in ((b, c), (c, a), (a, b))])
        facing = (areas > 0).all(axis=0).astype(int) - (areas < 0).all(axis=0)
        ahead = facing * soa.dot(areas, np.array([a[0], b[0], c[0]])) > 0
        return np.bincount(rays, facing * ahead, len(points)) > 0

    def entry(self, points: Floats, depth: float) -> Floats:
        """Return a short move that takes one of these points to `depth` beneath a triangle."""
        flips = self._flips(points)
        fans = self._operators.fans(np.asarray(self._tree.query(points * flips)[1]))
        corners = self._points[triangulated(self._operators.quads[fans.ravel()])]
        a, b, c = corners.swapaxes(0, 1)
        places = _SAMPLES @ corners - depth * unit(cross(b - a, c - a))[:, None]
        moves = (places.reshape(len(points), -1, 3) * flips[:, None] - points[:, None]).reshape(-1, 3)
        return np.asarray(moves[length(moves).argmin()])

    def _flips(self, points: Floats) -> Floats:
        """Return the factors that take points to the half that is stored."""
        flips = np.ones_like(points)
        flips[self._halved & (points[:, 0] < 0), 0] = -1
        return flips
