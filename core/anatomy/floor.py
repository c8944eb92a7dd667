"""Measures how far a limb or a head reaches under the floor, as it is bound and as it rests."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP, polyline
from beastwright.core.vectors import Floats, length


def sinking_depth(chains: Sequence[Chain], at_rest: Sequence[Floats] = ()) -> float:
    """`at_rest` has the limb's `rest_lines`."""
    first = chains[0].profile
    allowed = min(FLOOR_GAP, first.points[0, 1] - 1.3 * first.radii.max())  # The limb's root may lie on the floor.
    heights = [line[:, 1] for line in at_rest]
    for chain in chains:
        heights += [tube.heights().ravel() for tube in (chain.profile, *chain.tubes)]
        heights += [membrane.ribs[..., 1].ravel() for membrane in chain.membranes]
    return float(allowed - np.concatenate(heights).min())


def rest_lines(chains: Sequence[Chain]) -> list[Floats]:
    """Return a limb's centre lines at rest, or nothing if it rests in its bind pose."""
    lines: list[Floats] = []
    for chain in chains:
        if chain.rest_axes is None:
            return []
        start = lines[0][chain.parent_segment + 1] if lines else chain.joints[0]
        joints = polyline(start, chain.rest_axes[:, 0] * length(chain.joints[1:] - chain.joints[:-1])[:, None])
        lines.append(resampling(len(joints), len(chain.profile.points)).dot(joints))
    return lines


@cache
def resampling(rows: int, wanted: int) -> Floats:
    fractions: Floats = np.maximum(1 - np.abs(np.linspace(0, rows - 1, wanted)[:, None] - np.arange(rows)), 0)
    return fractions
