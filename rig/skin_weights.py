"""Skin weights: which joints move each vertex, and by how much."""

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.skinning import blend_matrices, skin_points

if TYPE_CHECKING:
    from scipy.sparse import csr_array

INFLUENCES = 4
FAINTEST = 0.002


@dataclass(frozen=True, eq=False)
class Weights:
    """Each vertex has four influences (v, 4), strongest first. They sum to 1, and an unused one is joint 0 at weight
    0."""

    joints: Ints
    values: Floats

    def blend(self, skin_matrices: Floats) -> Floats:
        return blend_matrices(skin_matrices, self.joints, self.values)

    def deform(self, points: Floats, skin_matrices: Floats) -> Floats:
        return skin_points(points, skin_matrices, self.joints, self.values)

    def taking(self, vertices: Ints) -> "Weights":
        return Weights(self.joints.take(vertices, axis=0), self.values.take(vertices, axis=0))

    def table(self, joints: int | None = None) -> "csr_array":
        from scipy.sparse import csr_array  # A draft needs no scipy.

        starts = np.arange(0, self.joints.size + 1, INFLUENCES, dtype=np.int32)
        entries = self.values.flatten(), self.joints.astype(np.int32).ravel(), starts
        table = csr_array(entries, shape=(len(self.joints), joints or int(self.joints.max()) + 1))
        table.eliminate_zeros()
        return table

    def mixed(self, origins: "csr_array") -> "Weights":
        """Return the weights of new vertices, each a mix of the present ones as given by a row of `origins`."""
        table = origins @ self.table()
        counts = np.diff(table.indptr)
        joints, values = np.zeros((len(counts), INFLUENCES), int), np.zeros((len(counts), INFLUENCES))
        joints[:, 0], values[:, 0] = table.indices.take(table.indptr[:-1], mode="clip"), 1
        several = counts > 1  # Many vertices follow one bone, and need no ranking.
        rows, entries = np.flatnonzero(several), np.flatnonzero(several.repeat(counts))
        vertices = np.arange(len(rows)).repeat(counts[rows])
        shared = strongest(vertices, table.indices.take(entries), table.data.take(entries))
        joints[rows], values[rows] = shared.joints, shared.values
        return Weights(joints, values)

    def renumbered(self, joints: Ints) -> "Weights":
        """Replace each joint by its entry in `joints`. Influences that become the same joint add up."""
        merged, values = joints[self.joints.T], self.values.T.astype(float, order="C")
        for first, later in combinations(range(INFLUENCES), 2):
            moved = values[later] * (merged[later] == merged[first])
            values[first] += moved
            values[later] -= moved
        return normalise(merged.T, values.T)


def strongest(vertices: Ints, bones: Ints, values: Floats) -> Weights:
    """Keep each vertex's top four weights. Subtracting the fifth from the others lets each fade out smoothly."""
    order, counts = np.argsort(vertices - 0.5 * np.clip(values, 0, 1)), np.bincount(vertices)
    ranks = np.arange(INFLUENCES + 1)[:, None]
    entries = order.take(np.cumsum(counts) - counts + ranks, mode="clip")
    table = values.take(entries) * (ranks < counts)
    table[0] = np.maximum(table[0], 2 * FAINTEST)
    kept = table[:INFLUENCES] - np.clip(table[INFLUENCES], FAINTEST, 0.99 * table[0])
    return _from_sorted(bones.take(entries[:INFLUENCES]), kept)


def normalise(joints: Ints, values: Floats) -> Weights:
    entries = np.argsort(-values, axis=1).T + values.shape[1] * np.arange(len(values))
    return _from_sorted(joints.take(entries), values.take(entries))


def _from_sorted(joints: Ints, values: Floats) -> Weights:
    """The arrays are (4, v), with the strongest influences in the first row."""
    used = values > 1e-4 * values[0]
    values = np.where(used, values, 0)
    return Weights((joints * used).T.astype(int, order="C"), np.ascontiguousarray((values / values.sum(axis=0)).T))
