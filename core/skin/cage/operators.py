"""Averages and normals over a quad mesh."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.vectors import Floats, Ints, cross, unit


class QuadOperators:
    """Averages over a quad mesh. Vertices on an open border lie on the midline, and stay there."""

    def __init__(self, quads: Ints, count: int) -> None:
        self.quads, corners = quads, quads.ravel()
        uses = np.maximum(np.bincount(corners, minlength=count), 1)
        starts = np.arange(0, corners.size + 1, 4)
        to_faces = csr_array((np.full(corners.size, 0.25), corners, starts), shape=(len(quads), count))
        to_vertices = csr_array((1 / uses[corners], corners, starts), shape=(len(quads), count)).T.tocsr()
        self._to_vertices, self._mean = to_vertices, to_vertices @ to_faces
        self.on_midline = np.bincount(corners, (quads[:, [1, 2, 3, 0]] - quads[:, [3, 0, 1, 2]]).ravel(), count) != 0
        self._free: Floats = np.ones((count, 3))
        self._free[self.on_midline, 0] = 0

    def spread(self, values: Floats) -> Floats:
        mean: Floats = self._mean @ values
        return mean

    def at_vertices(self, face_values: Floats) -> Floats:
        return np.asarray(self._to_vertices @ face_values)

    def mean(self, vectors: Floats) -> Floats:
        return self.spread(vectors) * self._free

    def mean_at(self, vertices: Ints) -> Callable[[Floats], Floats]:
        """Return a function that gives `mean` for only these vertices."""
        rows, free = self._mean[vertices], self._free[vertices]
        return lambda vectors: rows @ vectors * free

    def neighbours(self) -> Ints:
        """Return the face (f, 4) across the edge that leaves each corner. On the midline, it is the face itself."""
        starts, ends = self.quads.ravel(), self.quads[:, [1, 2, 3, 0]].ravel()
        keys = np.minimum(starts, ends) * len(self._free) + np.maximum(starts, ends)
        order, across = np.argsort(keys), np.arange(len(keys))
        pairs = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        across[order[pairs]], across[order[pairs + 1]] = order[pairs + 1], order[pairs]
        return across.reshape(-1, 4) // 4

    def fans(self, vertices: Ints) -> Ints:
        """Return the faces (v, most) round each vertex. A shorter row repeats its last."""
        rows = self._to_vertices[vertices]
        counts = np.diff(rows.indptr)[:, None]
        return np.asarray(rows.indices[rows.indptr[:-1, None] + np.minimum(np.arange(counts.max()), counts - 1)])

    def face_normals(self, points: Floats) -> Floats:
        """Their lengths are twice the faces' areas."""
        a, b, c, d = points.take(self.quads.T, axis=0)
        return cross(c - a, d - b)

    def normals(self, face_normals: Floats) -> Floats:
        return unit(self.at_vertices(face_normals) * self._free)
