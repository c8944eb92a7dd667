"""The proportions of each style of wing, and the planes that it lies in when spread and when folded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.geometry.curves import (
    lerp,
    rotate_toward,
)
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.records import replace
from beastwright.core.vectors import (
    LEFT,
    Floats,
    cross,
    ease,
    perpendicular_to,
    unit,
)


@dataclass(frozen=True)
class WingStyle:
    """Angles are in the wing's plane, in radians from straight out toward the head."""

    stretches: tuple[float, float, float]
    """The upper arm, forearm and hand take these fractions of the length."""
    spread: tuple[float, float, float]
    """These are their angles in the bind pose."""
    eased: tuple[float, float, float]
    folded: tuple[float, float, float]
    """These angles are in the folded plane, measured from straight back."""
    rib_angles: tuple[float, float, float, float]
    """These are for the first and last strut behind the arm, then the first and last rib from the wrist."""
    eased_ribs: tuple[float, float, float, float]
    folded_ribs: tuple[float, float, float, float]
    rib_lengths: tuple[float, float, float, float]
    rib_curve: float
    bone: float
    """This scales the thickness of the main chain."""


STYLES = {
    "membrane": WingStyle(
        (0.38, 0.5, 0.12), (-0.2, 0.8, 0.35), (-0.42, 0.7, -0.1), (0.2, 2.3, 0.25),
        (-1.55, -1.3, -1.1, 0.05), (-1.7, -1.58, -1.48, -0.72), (-0.55, -0.45, -0.42, -0.18),
        (0.48, 0.75, 0.92, 1.18), 0.5, 1.0,
    ),
    "feathered": WingStyle(
        (0.3, 0.45, 0.25), (-0.15, 0.55, 0.05), (-0.25, 0.5, -0.3), (0.25, 1.75, 0.1),
        (-1.55, -1.3, -1.05, -0.15), (-1.65, -1.45, -1.25, -0.6), (-0.5, -0.42, -0.36, -0.16),
        (0.52, 0.58, 0.66, 0.8), 0.0, 1.15,
    ),
    "insect": WingStyle(
        (0.55, 0.55, 0.42), (0.18, 0.0, -0.42), (-0.35, -0.53, -0.95), (0.3, 0.12, -0.3),
        (-1.3, -1.15, -1.05, -1.3), (-1.83, -1.68, -1.58, -1.83), (-1.18, -1.03, -0.93, -1.18),
        (0.42, 0.56, 0.52, 0.13), 0.3, 0.3,
    ),
}  # fmt: skip
SHUT = replace(
    STYLES["feathered"],
    folded=(0.35, 2.95, 0.25),
    rib_angles=(-1.2, -1.05, -0.95, -0.55),
    folded_ribs=(0.16, 0.1, 0.0, -0.06),
    rib_lengths=(0.5, 0.62, 0.78, 0.92),
)


@dataclass(frozen=True, eq=False)
class WingPlane:
    outward: Floats
    headward: Floats

    @property
    def normal(self) -> Floats:
        return cross(self.headward, self.outward)

    def toward(self, angles: Floats | float) -> Floats:
        return rotate_toward(self.outward, self.headward, angles)

    def axes_at(self, angles: Floats) -> Floats:
        """Return the direction and hinge (segments, 2, 3) of segments at these angles."""
        return np.stack([self.toward(angles), np.tile(self.normal, (len(angles), 1))], axis=1)


def spread_plane_of(lift: float, number: int, station: CrossSection, adjust: Sequence[float]) -> WingPlane:
    upright = ease(0.3, 0.95, station.pitch)
    lift *= 0.55 ** (number - 1)
    dihedral = min(lerp(lift + 0.05, 0.02 + 0.35 * (number - 1), upright) + adjust[0], 1.3)
    outward = rotate_toward(LEFT, station.dorsal, dihedral)
    pitch = lerp(station.pitch, 1.3, 0.3)
    plane = WingPlane(outward, perpendicular_to(np.array([0, math.sin(pitch), math.cos(pitch)]), outward))
    angle = lerp(-0.2, 0.7 * lift + 0.12, upright) - 0.3 * (number - 1) + adjust[1]
    return WingPlane(*plane.toward(np.array([angle, angle + math.pi / 2])))


def folded_plane_of(kind: str, trunk: TorsoFrame, station: CrossSection, place: float, out: float) -> WingPlane:
    """A shut wing lies down the flank, an open one stands beside it, and an insect's wings lie over the back."""
    run = trunk.station(place - 0.6).centre - station.at(0, 0.1) - 0.05 * station.forward
    backward = unit(unit(run) + LEFT * (out - 0.08))
    if kind == "shut":
        return WingPlane(backward, perpendicular_to(0.3 * LEFT - station.dorsal, backward))
    if kind == "insect":
        backward = unit(backward + 0.3 * station.dorsal + 0.35 * LEFT)
        return WingPlane(backward, perpendicular_to(LEFT - 0.25 * station.dorsal, backward))
    backward = unit(backward + 0.16 * LEFT)
    return WingPlane(backward, perpendicular_to(station.dorsal - 0.1 * LEFT, backward))
