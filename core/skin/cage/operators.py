"""Averages and normals over a quad mesh. A draft needs these, so they use no scipy."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from beastwright.core import soa
from beastwright.core.triangles import sorting_order
from beastwright.core.vectors import Floats, Ints

_REGULAR = 4  # Nearly every vertex has this many faces round it.


class QuadOperators:
    """Averages over a quad mesh. Vertices on an open border lie on the midline, and stay there.

    Values (v, k) are quickest in column-major order, which is also the order of the results.
    """

    def __init__(self, quads: Ints, count: int) -> None:
        self.quads, self.corners, uses = quads, np.ascontiguousarray(quads.T), quads.ravel()
        self._valences = np.bincount(uses, minlength=count)
        self._firsts, self._faces = self._valences.cumsum() - self._valences, sorting_order(uses) >> 2
        self._shares, self._poles = 1 / np.maximum(self._valences, 1), np.flatnonzero(self._valences > _REGULAR)
        self._fans = self._padded_fans(slice(None), np.arange(_REGULAR))
        self._pole_fans = self._padded_fans(self._poles, np.arange(_REGULAR, self._valences.max(initial=0)))

    def _padded_fans(self, vertices: Ints | slice, ranks: Ints) -> Ints:
        """Return the faces (ranks, v) round vertices. Where there is none, the number is one past the last face."""
        faces = self._faces.take(self._firsts[vertices] + ranks[:, None], mode="clip")
        return np.where(ranks[:, None] < self._valences[vertices], faces, len(self.quads))

    @cached_property
    def on_midline(self) -> Ints:
        steps = self.corners[[1, 2, 3, 0]] - self.corners[[3, 0, 1, 2]]
        return np.asarray(np.bincount(self.corners.ravel(), steps.ravel(), len(self._valences)) != 0)

    @cached_property
    def _off_midline(self) -> Floats:
        return 1.0 - self.on_midline

    def spread(self, values: Floats) -> Floats:
        """Return the mean of the centres of the faces round each vertex."""
        return self.at_vertices(0.25 * np.add.reduce(values.T.take(self.corners, axis=-1), axis=-2).T)

    def at_vertices(self, face_values: Floats) -> Floats:
        padded = np.zeros((*face_values.shape[1:], len(self.quads) + 1))
        padded[..., :-1] = face_values.T
        sums: Floats = np.add.reduce(padded.take(self._fans, axis=-1), axis=-2)
        sums[..., self._poles] += np.add.reduce(padded.take(self._pole_fans, axis=-1), axis=-2)
        sums *= self._shares
        return sums.T

    def mean(self, vectors: Floats) -> Floats:
        means = self.spread(vectors)
        means[:, 0] *= self._off_midline
        return means

    def mean_at(self, vertices: Ints) -> Callable[[Floats], Floats]:
        """Return a function that gives `mean` for only these vertices."""
        fans, valences = self.fans(vertices).T, self._valences[vertices]
        shares = np.tile((np.arange(len(fans))[:, None] < valences) / (4 * valences), (3, 4, 1))
        shares[0] *= self._off_midline[vertices]
        around = self.corners.take(fans, axis=1).reshape(shares.shape[1:])
        return lambda vectors: np.einsum("ikv,ikv->iv", vectors.T.take(around, axis=1), shares).T

    def neighbours(self) -> Ints:
        """Return the face (f, 4) across the edge that leaves each corner. On the midline, it is the face itself."""
        return self._neighbours.T

    @cached_property
    def _neighbours(self) -> Ints:
        starts, ends = self.corners.ravel(), self.corners[[1, 2, 3, 0]].ravel()
        keys = np.minimum(starts, ends).astype(int) * len(self._valences) + np.maximum(starts, ends)
        order, faces = sorting_order(keys), np.tile(np.arange(len(self.quads)), 4)
        keys, across = keys[order], faces.copy()
        pairs = np.flatnonzero(keys[1:] == keys[:-1])
        one, other = order[pairs], order[pairs + 1]
        across[one], across[other] = faces[other], faces[one]
        return across.reshape(4, -1)

    def fans(self, vertices: Ints) -> Ints:
        """Return the faces (v, most) round each vertex. A shorter row repeats its last."""
        counts = self._valences[vertices, None]
        return np.asarray(self._faces[self._firsts[vertices, None] + np.minimum(np.arange(counts.max()), counts - 1)])

    def face_normals(self, points: Floats) -> Floats:
        """Their lengths are twice the faces' areas."""
        a, b, c, d = soa.corners(points, self.corners.T)
        return soa.cross(c - a, d - b).T

    def normals(self, face_normals: Floats) -> Floats:
        sums = self.at_vertices(face_normals).T
        sums[0] *= self._off_midline
        return soa.unit(sums).T
