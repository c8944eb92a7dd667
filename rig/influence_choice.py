"""Chooses the four bones among which each vertex's weight may move, when stretch is being limited."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from beastwright.core.triangles import compacted
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.joint_partings import JointRanges
from beastwright.rig.skin_weights import INFLUENCES, Weights

_Mask = NDArray[np.bool_]
_MOBILITY = 2.0  # A bone that swings far has up to this much more claim to an influence, for each unit of its chord.
_CANDIDATES = 8
_FAINTEST = 0.005  # A bone is no candidate for a vertex that has none of it, if it has less weight round that vertex.


class Region(NamedTuple):
    """These are the vertices whose weights are being solved, and those that border them."""

    weights: Weights
    free: _Mask
    """A vertex that is not free keeps its own bones."""
    edges: Ints
    points: Floats
    """These are (3, v)."""
    on_midline: _Mask
    twins: Ints
    """Each bone of the skeleton has this mirror image."""


class Influences(NamedTuple):
    """Each array is (4, v). A bone that is new to a vertex has no weight."""

    bones: Ints
    values: Floats
    filled: _Mask


def strongest_bones(region: Region, ranges: JointRanges, rings: int) -> Influences:
    """Give each vertex the bones that are strongest at it, and within so many rings of it."""
    present, own, nearby = _weights_nearby(region, rings)
    rows = np.arange(len(own))
    scores, firsts = (nearby + own) * (1 + _MOBILITY * ranges.mobility[present]).astype(np.float32), rows * len(present)
    scores[rows, present.searchsorted(region.weights.joints[:, 0])] += 20
    scores[~region.free[:, None] & (own > 0)] += 10
    entries, filled = np.zeros((INFLUENCES, len(rows)), int), np.zeros((INFLUENCES, len(rows)), bool)
    for rank in range(INFLUENCES):
        entries[rank] = best = firsts + scores.argmax(axis=1)
        filled[rank] = scores.take(best) > 1e-6
        scores.put(best, 0)
    entries = np.where(filled, entries, entries[0])
    return Influences(present.take(entries - firsts), own.take(entries) * filled, filled)


def distinct_bones(region: Region, ranges: JointRanges, rings: int, power: float) -> Influences:
    """Start from more bones than fit, and merge the one that another can best stand in for until four are left.

    So a forearm gives way to its upper arm, and leaves an influence for the chest. On the midline, twins go together.
    A merge costs the bone's weight times this `power` of how far it would move the vertex.
    """
    present, own, nearby = _weights_nearby(region, rings)
    claims, rows = np.where(region.free[:, None], nearby, own), np.arange(len(own))[:, None]
    columns = np.argsort(-claims - (own > 0), axis=1, kind="stable")[:, :_CANDIDATES]
    bones, claims, values = present[columns], claims[rows, columns], own[rows, columns]
    kept, twinned = (values > 0) | (claims > _FAINTEST), region.twins[bones][..., None] == bones[:, None]
    together = (twinned & region.on_midline[:, None, None]) | np.eye(bones.shape[1], dtype=bool)
    gaps = np.where(together, np.inf, ranges.squared_gaps(region.points, bones) ** (power / 2))
    while len(crowded := np.flatnonzero(kept.sum(axis=1) > INFLUENCES)):
        left = np.where(kept[crowded, None], gaps[crowded], np.inf)
        cheapest = np.where(kept[crowded], (claims[crowded] + 1e-9) * left.min(axis=2), np.inf).argmin(axis=1)
        places, merged = np.nonzero(together[crowded, cheapest] & kept[crowded])
        vertices, heirs = crowded[places], left[places, merged].argmin(axis=1)
        for table in (claims, values):
            np.add.at(table, (vertices, heirs), table[vertices, merged])
        kept[vertices, merged] = False
    order = np.zeros((len(own), INFLUENCES), int)
    ranked = np.argsort(-(values + 1) * kept, axis=1, kind="stable")[:, :INFLUENCES]
    filled = np.arange(INFLUENCES) < kept.sum(axis=1, keepdims=True)
    order[:, : ranked.shape[1]] = ranked
    order = np.where(filled, order, order[:, :1])
    return Influences(bones[rows, order].T.copy(), (values[rows, order] * filled).T.copy(), filled.T.copy())


def _weights_nearby(region: Region, rings: int) -> tuple[Ints, Floats, Floats]:
    """Return the bones that the region has, each vertex's weights (v, bones), and those blurred over so many rings."""
    present, columns = compacted(region.weights.joints, int(region.weights.joints.max()) + 1)
    rows = np.arange(len(columns))
    nearby = own = Weights(columns, region.weights.values.astype(np.float32)).table().toarray()
    ends = np.concatenate([rows, *region.edges]), np.concatenate([rows, *region.edges[::-1]])
    links = coo_array((np.full(len(ends[0]), 0.2, np.float32), ends), shape=(len(rows), len(rows)))
    for _ in range(rings):
        nearby = links @ nearby
    return present, own, nearby
