"""Measures how deeply points and spheres enter solids. Boxes rule out most of them first."""

from collections.abc import Sequence
from operator import lt
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.vectors import Floats

MIN_CLEARANCE = 0.015
_CLEARANCE = 0.4  # This fraction of a limb's radius must stay clear of other limbs.
BoxCorners = tuple[list[float], list[float]]
"""These are the low and high corners."""


class ClearSpheres(NamedTuple):
    """Holds spheres (n, 4), the corners (n, 3) of the box that each keeps clear, and the box round all of those."""

    spheres: Floats
    lows: Floats
    highs: Floats
    box: BoxCorners

    @staticmethod
    def of(spheres: Floats) -> "ClearSpheres":
        centres, reach = spheres[:, :3], spheres[:, 3:] + MIN_CLEARANCE
        lows, highs = centres - reach, centres + reach
        box = np.minimum.reduce(lows, initial=np.inf).tolist(), np.maximum.reduce(highs, initial=-np.inf).tolist()
        return ClearSpheres(spheres, lows, highs, box)


def greatest(depths: Floats) -> float:
    return float(np.maximum.reduce(depths, initial=0))


def corners_of(solids: SdfShapes) -> BoxCorners:
    low, high = solids.bounds
    return low.tolist(), high.tolist()


def boxes_meet(one: BoxCorners, other: BoxCorners) -> bool:
    return all(map(lt, one[0], other[1])) and all(map(lt, other[0], one[1]))


def depth_in(points: Floats, solids: SdfShapes, margin: float = 0.2 * MIN_CLEARANCE) -> float:
    return greatest(margin - solids.distance(points)) if len(points) else 0.0


def overlap(reaches: Sequence[ClearSpheres], solids: SdfShapes) -> float:
    (low, high), box = solids.bounds, corners_of(solids)
    near = [
        each.spheres.compress(np.logical_and.reduce((each.highs > low) & (each.lows < high), 1), 0)
        for each in reaches
        if boxes_meet(each.box, box)
    ]
    if not any(map(len, near)):
        return 0.0
    spheres = np.concatenate(near)
    return greatest(np.maximum(_CLEARANCE * spheres[:, 3], MIN_CLEARANCE) - solids.distance(spheres[:, :3]))
