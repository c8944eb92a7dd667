"""Weights a draft's cage by the bone that is nearest to each ring."""

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.cage.builder import CENTRE, OTHER, OWNER, SHARE
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.vectors import Floats, Ints, smoothstep
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights, normalise

_RIGID = (ChainType.HEAD, ChainType.JAW, ChainType.TRAILING)


def ring_weights(skeleton: Skeleton, cage: Cage) -> Weights:
    """Weight each ring to its nearest bone, eased into the neighbouring bones. This is enough to pose a thumbnail."""
    body, table = cage.body, cage.quads.table
    firsts, rings = _runs(*table[:, CENTRE].T, table[:, OWNER], table[:, OTHER], table[:, SHARE])
    rows = table[firsts]
    owners, shares = rows[:, OWNER].astype(int), rows[:, SHARE]
    bones, fractions = _nearest(body, skeleton, owners, rows[:, CENTRE])
    parents, tips = skeleton.parents[bones], np.zeros(len(skeleton.names), bool)
    tips[[joints[-1] for joints in skeleton.chains.values()]] = True
    eased = np.array([0.5 * (chain.role not in _RIGID) for chain in body.chains])[owners]
    before = smoothstep(0.4, 0, fractions) * (parents > 0) * eased
    after = smoothstep(0.6, 1, fractions) * ~tips[bones + 1] * eased
    joints = np.array([bones, parents, bones + 1, other_bones(body, skeleton, rows, bones)])
    repeated = joints[:3] == joints[3]
    values = np.array([1 - before - after, before, after]) * (1 - shares) + repeated * shares
    weights = normalise(joints.T, np.vstack([values, shares * ~repeated.any(axis=0)]).T)
    return Weights(weights.joints.take(rings, axis=0), weights.values.take(rings, axis=0))


def other_bones(body: Body, skeleton: Skeleton, table: Floats, bones: Ints) -> Ints:
    """Return the bone of each vertex's second chain: a head's jaw, or the rib before a membrane."""
    others = bones.copy()
    shared = np.flatnonzero(table[:, OTHER] != table[:, OWNER])
    others[shared] = _nearest(body, skeleton, table[shared, OTHER].astype(int), table[shared, CENTRE])[0]
    return others


def nearest_bones(body: Body, skeleton: Skeleton, owners: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Return for each point the nearest bone of its own chain, and the fraction along it."""
    firsts, rings = _runs(*points.T, owners)
    bones, fractions = _nearest(body, skeleton, owners[firsts], points[firsts])
    return bones[rings], fractions[rings]


def _runs(*columns: Floats | Ints) -> tuple[Ints, Ints]:
    """Return the first row of each run of equal rows, as a ring's vertices are, and the run that each row is in."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(starts), starts.cumsum() - 1


def _nearest(body: Body, skeleton: Skeleton, owners: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Every point is paired with each bone of its chain, in one flat list."""
    ranges = [skeleton.chains[chain.name] for chain in body.chains]
    roots, counts = np.array([(joints.start, len(joints) - 1) for joints in ranges]).T[:, owners]
    starts = counts.cumsum() - counts
    bones = np.arange(counts.sum()) + (roots - starts).repeat(counts)
    heads, tails = (skeleton.positions.T.take(each, axis=1) for each in (bones, bones + 1))
    offsets, spans = points.T.repeat(counts, axis=1) - heads, tails - heads
    along = (soa.dot(offsets, spans) / soa.dot(spans, spans)).clip(0, 1)
    gaps = soa.length(offsets - along * spans)
    nearest = np.flatnonzero(gaps <= np.minimum.reduceat(gaps, starts).repeat(counts) * (1 + 1e-9))
    nearest = nearest[nearest.searchsorted(starts)]
    return bones[nearest], along[nearest]
