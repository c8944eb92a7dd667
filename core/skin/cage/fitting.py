"""Moves a cage's vertices onto the distance fields of the thick chains, and evens out the junctions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.anatomy.geometry.sdf import SdfShapes, smooth_union
from beastwright.core.skin.cage.builder import CENTRE, FITTED, INFLATED, POSITION, RELAXED, SHARE
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit

_FAR = 1e3
_ROUNDS = 4
_FOLDED = -0.3  # An edge is folded if the normals of its faces have a lower cosine.
_KEPT_VOLUME = 0.8  # Round a fold, smoothing undoes this fraction of its inward movement.
_TWISTED = -0.25  # A face is twisted if the sine of the turn at a corner is lower.
_MOST_UNFOLDINGS, _LEEWAY = 12, 0.55
_SHRINKAGE = 0.7  # Subdivision moves a vertex about this fraction of the way to the mean of its faces.


class FieldTerm(NamedTuple):
    """One chain's shape, and the vertices that lie on it or on its fillet."""

    solids: SdfShapes
    blend: float
    vertices: Ints


class QuadOperators:
    """Averages over a quad mesh. Vertices on an open border lie on the midline, and stay there."""

    def __init__(self, quads: Ints, count: int) -> None:
        self.quads, corners = quads, quads.ravel()
        uses = np.maximum(np.bincount(corners, minlength=count), 1)
        starts = np.arange(0, corners.size + 1, 4)
        self._to_faces = csr_array((np.full(corners.size, 0.25), corners, starts), shape=(len(quads), count))
        self.to_vertices = csr_array((1 / uses[corners], corners, starts), shape=(len(quads), count)).T.tocsr()
        self._mean = self.to_vertices @ self._to_faces
        self.on_midline = np.bincount(corners, (quads[:, [1, 2, 3, 0]] - quads[:, [3, 0, 1, 2]]).ravel(), count) != 0
        self._free = np.ones((count, 3))
        self._free[self.on_midline, 0] = 0

    def spread(self, values: Floats) -> Floats:
        mean: Floats = self._mean @ values
        return mean

    def mean(self, vectors: Floats) -> Floats:
        return self.spread(vectors) * self._free

    def neighbours(self) -> Ints:
        """Return the face (f, 4) across the edge that leaves each corner. On the midline, it is the face itself."""
        starts, ends = self.quads.ravel(), self.quads[:, [1, 2, 3, 0]].ravel()
        keys = np.minimum(starts, ends) * len(self._free) + np.maximum(starts, ends)
        order, across = np.argsort(keys), np.arange(len(keys))
        pairs = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        across[order[pairs]], across[order[pairs + 1]] = order[pairs + 1], order[pairs]
        return across.reshape(-1, 4) // 4

    def face_normals(self, points: Floats) -> Floats:
        """Their lengths are twice the faces' areas."""
        a, b, c, d = points[self.quads.T]
        return cross(c - a, d - b)

    def normals(self, face_normals: Floats) -> Floats:
        return unit(self.to_vertices @ face_normals * self._free)


def fit(table: Floats, operators: QuadOperators, terms: Sequence[FieldTerm]) -> Floats:
    """Return positions on the surface. Junctions are smoothed first, and then slide as they are projected."""
    points = table[:, POSITION].copy()
    points[operators.on_midline, 0] = 0
    loose = table[:, RELAXED]
    reach = np.minimum(table[:, FITTED] + loose, 1) * table[:, INFLATED]
    loose = np.maximum(loose, np.minimum(1.3 * operators.spread(operators.spread(loose)), 0.7) * reach)[:, None]
    for _ in range(2):
        points += loose * (operators.mean(points) - points)
    for _ in range(_ROUNDS):
        faces = operators.face_normals(points)
        sizes = np.sqrt(operators.to_vertices @ length(faces) / 2)
        normals = unit(operators.mean(operators.normals(faces)))
        for _ in range(2):
            slide = operators.mean(points) - points
            points += loose * (slide - 0.85 * normals * dot(slide, normals)[:, None])
        here, ahead = _distances(np.stack([points, points + 0.2 * sizes[:, None] * normals]), terms)
        slopes = (ahead - here) / (0.2 * sizes + 1e-12)
        trust = np.clip(4 * slopes - 0.6, 0, 1) * table[:, FITTED]
        steps = np.clip(-here / np.maximum(slopes, 0.8), -sizes, sizes) * trust
        steps += loose[:, 0] * 0.6 * (operators.spread(steps) - steps)
        points += normals * steps[:, None]
    return points


def _distances(points: Floats, terms: Sequence[FieldTerm]) -> Floats:
    distances = np.full(points.shape[:2], _FAR)
    for solids, blend, vertices in terms:
        own = solids.measure(points[:, vertices].reshape(-1, 3))[0].reshape(len(points), -1)
        distances[:, vertices] = smooth_union(distances[:, vertices], own, blend)
    return distances


def unfolded(table: Floats, operators: QuadOperators) -> Floats:
    """Smooth the skin round every folded or twisted face, more widely each time, until none is left.

    Only thick parts and junctions move, and only by a fraction of their radius.
    """
    quads, start = operators.quads, table[:, POSITION]
    thick = table[:, FITTED] + table[:, SHARE] + operators.spread(operators.spread(table[:, RELAXED]))
    movable = (table[:, INFLATED] > 0) & (thick > 0)
    points, leeway = start.copy(), _LEEWAY * operators.spread(length(start - table[:, CENTRE]))
    beside, suspects = operators.neighbours(), np.flatnonzero(movable[quads].any(axis=1))
    normals = np.zeros((len(quads), 3))
    changed = np.arange(len(quads))
    for attempt in range(_MOST_UNFOLDINGS):
        corners = points[quads[changed]]
        corners[..., 1] = np.maximum(corners[..., 1], 0)
        normals[changed] = unit(cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
        sides = unit(corners[:, [1, 2, 3, 0]] - corners)
        twisted = np.zeros(quads.shape, bool)
        twisted[changed] = dot(cross(sides[:, [3, 0, 1, 2]], sides), normals[changed, None]) < _TWISTED
        others = normals[beside[suspects]]
        others[..., 0] *= np.where(beside[suspects] == suspects[:, None], -1, 1)
        ends = movable[quads[suspects]]
        folded = (dot(others, normals[suspects, None]) < _FOLDED) & ends & ends[:, [1, 2, 3, 0]]
        faults = quads[suspects][folded | folded[:, [3, 0, 1, 2]] | (twisted[suspects] & ends)]
        if not len(faults):
            break
        weights = np.zeros(len(points))
        weights[faults] = 1
        for _ in range(1 + attempt // 4):
            weights = np.maximum(weights, np.minimum(2 * operators.spread(weights), 0.6))
        weights *= movable
        outward = operators.normals(normals)
        for _ in range(2 + attempt // 2):
            moves = operators.mean(points) - points
            shrinking = np.minimum(dot(moves, outward), 0) * (1 - weights**4) * _KEPT_VOLUME
            points += 1.6 * weights[:, None] * (moves - outward * shrinking[:, None])
        points = start + (points - start) * np.minimum(leeway / (length(points - start) + 1e-30), 1)[:, None]
        suspects = changed = np.flatnonzero((weights > 0)[quads].any(axis=1))
    return points


def inflated(points: Floats, operators: QuadOperators, table: Floats) -> Floats:
    """Return control points whose subdivision surface passes near these points."""
    normals = operators.normals(unit(operators.face_normals(points)))
    heights = _SHRINKAGE * table[:, INFLATED] * dot(points - operators.mean(points), normals)
    return points + normals * np.maximum(heights, 0.3 * heights)[:, None]
