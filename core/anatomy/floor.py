"""Measures how far a limb or a head reaches under the floor, as it is bound and as it rests."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP, polyline
from beastwright.core.vectors import Floats, length


def sinking_depth(chains: Sequence[Chain]) -> float:
    first = chains[0].profile
    allowed = min(FLOOR_GAP, first.points[0, 1] - 1.3 * first.radii.max())  # The limb's root may lie on the floor.
    lowest = [(chain.balls[:, 1] - chain.balls[:, 3]).min() for chain in chains]
    return float(
        allowed - min(*lowest, *(points[:, 1].min() for pose in rest_lines(chains) for points in pose), np.inf)
    )


def rest_lines(chains: Sequence[Chain]) -> list[list[Floats]]:
    """Return a limb's centre lines at rest, or nothing if it rests in its bind pose."""
    lines: list[Floats] = []
    for chain in chains:
        if chain.rest_axes is None:
            return []
        start = lines[0][chain.parent_segment + 1] if lines else chain.joints[0]
        joints = polyline(start, chain.rest_axes[:, 0] * length(np.diff(chain.joints, axis=0))[:, None])
        lines.append(resampling(len(joints), len(chain.profile.points)) @ joints)
    return [lines]


@cache
def resampling(rows: int, wanted: int) -> Floats:
    fractions: Floats = np.maximum(1 - np.abs(np.linspace(0, rows - 1, wanted)[:, None] - np.arange(rows)), 0)
    return fractions
