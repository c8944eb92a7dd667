"""The skin round the root of a neck, head, tail or tentacle, which is dragged along when that turns."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, fractions_along, length, smoothstep, unit

_DRAGGING = (ChainType.NECK, ChainType.HEAD, ChainType.TAIL, ChainType.TENTACLE)
_WAYS = unit(np.array([way for way in product(range(-1, 2), repeat=3) if any(way)], float))
_ROOT = 0.55  # Only this much of a chain's length drags its carrier's skin.
_REACH = 2.2  # It drags skin that is within this many of its radii.
_MOST, _MOST_OF_CHEST = 0.45, 0.75  # Skin that touches it has this share of its movement, or this from a sunken head.
_LEAST = 0.1  # A smaller share is left out.


class Junction(NamedTuple):
    """Chains are numbered as in the body, and each point has a segment of both."""

    carrier: int
    child: int
    points: Floats
    bones: Ints
    child_bones: Ints
    shares: Floats
    """Each point follows the child by this much."""


def junction_points(body: Body, surfaces: Sequence[tuple[Floats, Ints]]) -> Iterator[Junction]:
    """`surfaces` has points (n, 3) on the skin of each chain, and the segments that they follow."""
    for child in (chain for chain in body.chains if chain.role in _DRAGGING and chain.parent):
        carrier, radius = body.parent_of(child), float(child.profile.radii.max())
        carriers, most = [carrier], _MOST
        if child.role is ChainType.HEAD and carrier.parent:  # A head on a short neck shares the skin of the chest.
            carriers.append(body.parent_of(carrier))
            if carrier.profile_length < carriers[1].profile.radii.max():
                radius, most = max(radius, float(carrier.profile.radii.max())), _MOST_OF_CHEST
        for each in carriers:
            points, bones = surfaces[body.index[each.name]]
            rows, child_bones, shares = _dragged(child, points, _REACH * radius, most)
            yield Junction(
                body.index[each.name], body.index[child.name], points[rows], bones[rows], child_bones, shares
            )


def _dragged(child: Chain, points: Floats, reach: float, most: float) -> tuple[Ints, Ints, Floats]:
    """Return the points that could be dragged furthest out each way, with their segments and shares."""
    along = fractions_along(child.profile.points)
    centres, radii = child.profile.points[along <= _ROOT], child.profile.radii[along <= _ROOT].mean(axis=1)
    gaps = (
        np.sqrt(np.maximum(np.add.outer((points**2).sum(1), (centres**2).sum(1)) - 2 * points @ centres.T, 0)) - radii
    )
    shares = most * smoothstep(reach, 0, gaps.min(axis=1))
    rows = np.flatnonzero(shares > _LEAST)
    bones = np.searchsorted(fractions_along(child.joints)[1:-1], along[gaps[rows].argmin(axis=1)])
    drags = shares[rows] * length(points[rows] - child.joints[bones])
    kept = np.unique((points[rows] @ _WAYS.T + drags[:, None]).argmax(axis=0)) if len(rows) else rows
    return rows[kept], bones[kept], shares[rows[kept]]
