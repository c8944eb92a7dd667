"""Finds places on the skin of the neck, torso and tail, for things to grow from."""

from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import turned
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.vectors import LEFT, Floats, cross, sample, shares_along, unit


@dataclass(frozen=True, eq=False)
class Anchors:
    """(k, 3) each, but for the last."""

    points: Floats
    outward: Floats
    headward: Floats
    thickness: Floats
    """(k,) the breadth of the flesh under each."""


def spots_on(chain: Chain, at: Floats, angles: Floats | float = 0.0, solids: SdfShapes | None = None) -> Anchors:
    """At shares of the way along the flesh, and angles round it from the back toward the left."""
    flesh = chain.flesh
    table = np.hstack([flesh.points, np.gradient(flesh.points, axis=0), flesh.radii])
    rows = sample(at, shares_along(flesh.points), table)
    headward = unit(rows[:, 3:6]) * (-1 if chain.role is ChainType.TAIL else 1)
    outward = turned(cross(headward, LEFT), LEFT, angles)
    points = (solids or SdfShapes.of(flesh, chain.masses)).surface(rows[:, :3], outward)
    return Anchors(points, outward, headward, rows[:, 7])
