"""Estimates how far the joints can pull the ends of a skin's edges apart, without trying any pose.

Let a joint's share of a vertex be the weight of that joint and of all that it carries. A turn of the joint parts an
edge's ends by the difference in their shares, times the chord along which it would move them, however the other joints
are posed. An edge's strain is the root of the sum of the squares of those partings, against the edge's slack.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType, Locomotion
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import INFLUENCES, Weights

# The generated clips turn a chain's joints by up to about these many radians. The last number is for all later joints.
_RANGES = {
    ChainType.SPINE: (0, 0.2), ChainType.TORSO: (0.5,), ChainType.NECK: (1.0, 0.75), ChainType.HEAD: (1.3,),
    ChainType.TAIL: (1.2, 0.8), ChainType.LEG: (2.1, 1.6, 2.1), ChainType.ARM: (2.2, 1.75, 0.6),
    ChainType.WING: (1.6, 2.0), ChainType.TRAILING: (0.9, 0.1), ChainType.TENTACLE: (1.2,),
    ChainType.APPENDAGE: (0.8, 0.65), ChainType.FIN: (1.3,), ChainType.FINGER: (1.15,), ChainType.EAR: (1.6,),
    ChainType.LOBE: (1.0,),
    ChainType.JAW: (0,),  # The corners of a mouth are meant to stretch.
}  # fmt: skip
_UNDULATING = _RANGES | {ChainType.SPINE: (0, 0.85)}


class SlackEdges(NamedTuple):
    ends: Ints
    """These (2, e) number the vertices."""
    middles: Floats
    """These points are (3, e)."""
    slack: Floats
    """The ends may part by so many metres."""


class Partings(NamedTuple):
    """Each row says how far one joint parts one edge, against its slack. That is linear in the weights."""

    matrix: csr_array
    """It is applied to the weights (3, v) other than each vertex's first, which has what they leave."""
    offsets: Floats
    edges: Ints


class JointRanges:
    def __init__(self, body: Body, skeleton: Skeleton) -> None:
        angles, undulates = [0.0], body.locomotion in (Locomotion.SLITHER, Locomotion.SWIM)
        for chain in body.chains:
            ranges = (_UNDULATING if undulates else _RANGES)[chain.role]
            angles += [*(ranges[min(bone, len(ranges) - 1)] for bone in range(len(chain.bones))), 0]
        self._chords, self._pivots = 2 * np.sin(np.array(angles) / 2), np.ascontiguousarray(skeleton.positions.T)
        """A point at unit distance from each joint moves by up to its chord."""
        self._carriers = np.diag(self._chords > 0).astype(np.uint8)
        """Each joint's row marks itself and the joints above it, if they turn."""
        for joint, parent in enumerate(skeleton.parents[1:].tolist(), 1):
            self._carriers[joint] |= self._carriers[parent]
        self._sparse_carriers = csr_array(self._carriers, dtype=float)
        self.mobility: Floats = (self._carriers * self._chords).max(axis=1)
        """Each joint has the longest chord of those that move it."""

    def strains(self, edges: SlackEdges, weights: Weights) -> Floats:
        count = len(edges.slack)
        signs, ends = np.ones(2 * count), edges.ends.T.astype(np.int32, order="C").ravel()
        signs[1::2] = -1
        steps = csr_array((signs, ends, np.arange(0, len(ends) + 1, 2, dtype=np.int32)), (count, len(weights.joints)))
        shares = steps @ weights.table(len(self._chords)) @ self._sparse_carriers
        kept = np.flatnonzero(np.abs(shares.data) > 1e-4)
        rows = np.arange(count).repeat(np.diff(shares.indptr)).take(kept)
        partings = shares.data.take(kept) * self._travels(shares.indices.take(kept), edges, rows)
        return np.sqrt(np.bincount(rows, partings**2, count))

    def partings(self, edges: SlackEdges, bones: Ints, images: Ints) -> Partings:
        """The weight of each of the `bones` (4, v) goes half to it, and half to its entry in `images`."""
        halves, count = self._carriers.take(bones, axis=0) + self._carriers.take(images, axis=0), bones.shape[1]
        some, every = (each.take(edges.ends, axis=0) for each in (halves.max(axis=0) > 0, halves.min(axis=0) == 2))
        between = np.flatnonzero((some[0] | some[1]) & ~(every[0] & every[1]))
        rows = between // len(self._chords)
        joints = between - rows * len(self._chords)
        slots = count * np.arange(INFLUENCES)[:, None, None] + edges.ends.take(rows, axis=1)
        sizes = np.outer((0.5, -0.5), self._travels(joints, edges, rows)).astype(np.float32)
        shares = halves.take(slots * len(self._chords) + joints) * sizes
        entries, starts = (shares[1:] - shares[0]).T.ravel(), 2 * (INFLUENCES - 1) * np.arange(len(rows) + 1)
        kept = np.flatnonzero(entries != 0)
        columns = slots[:-1].T.astype(np.int32, order="C").take(kept)
        matrix = entries.take(kept), columns, kept.searchsorted(starts).astype(np.int32)
        return Partings(csr_array(matrix, (len(rows), bones.size - count)), shares[0].sum(axis=0), rows)

    def squared_gaps(self, points: Floats, bones: Ints) -> Floats:
        """Return the squares (v, k, k) of how far apart each two of its `bones` (v, k) can carry each point (3, v)."""
        joints = np.flatnonzero(np.ptp(self._carriers[np.unique(bones)], axis=0))
        travels = self._chords[joints] * soa.length(points[..., None] - self._pivots[:, None, joints])
        moves = self._carriers[:, joints][bones] * travels[:, None].astype(np.float32)
        products = moves @ moves.swapaxes(1, 2)
        squares = products.diagonal(axis1=1, axis2=2)
        return np.asarray(np.maximum(squares[..., None] + squares[:, None] - 2 * products, 1e-6 * squares.max()))

    def _travels(self, joints: Ints, edges: SlackEdges, rows: Ints) -> Floats:
        """Return how far each joint would move the middle of an edge that it carried, against the edge's slack."""
        levers = soa.length(edges.middles.take(rows, axis=1) - self._pivots.take(joints, axis=1))
        return np.asarray(self._chords.take(joints) * levers / edges.slack.take(rows))
