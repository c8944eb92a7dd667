"""The coordinate frames of the skull and the muzzle, in which a head's features are placed."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lerp, section
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import IDENTITY, Transform
from beastwright.core.genes.part import Part
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, heading, length, unit

_RADIUS = 0.66  # This is a fraction of the torso's girth.
_MUZZLE_TRAVEL = 0.22  # A muzzle's height moves it by up to this fraction of the skull's depth.


@dataclass(frozen=True, eq=False)
class Skull:
    centre: Floats
    forward: Floats
    up: Floats
    width: float
    length: float
    depth: float

    @cached_property
    def _axes(self) -> Floats:
        return np.array([LEFT, self.up, self.forward])

    @property
    def radius(self) -> float:
        return math.cbrt(self.width * self.length * self.depth)

    def direction(self, out: float, up: float, forward: float) -> Floats:
        return unit(np.dot((out, up, forward), self._axes))

    def at(self, out: float, up: float, forward: float) -> Floats:
        """Return a point whose coordinates are fractions of the three radii."""
        point: Floats = self.centre + np.dot((out * self.width, up * self.depth, forward * self.length), self._axes)
        return point


@dataclass(frozen=True, eq=False)
class Muzzle:
    """A muzzle has a root and a tip (2, 3), with the radii there (2, 2). The jaw closes against it."""

    points: Floats
    radii: Floats

    @property
    def span(self) -> float:
        return float(length(self.points[1] - self.points[0]))

    def at(self, fraction: Floats | float) -> tuple[Floats, Floats]:
        fractions = np.asarray(fraction)[..., None]
        (root, tip), (first, last) = self.points, self.radii
        return root + (tip - root) * fractions, first + (last - first) * fractions


@dataclass(frozen=True, eq=False)
class Head:
    """A head is built on the midline, facing forward."""

    chains: tuple[Chain, ...]
    """The first chain is the head. The second, if it has one, is the jaw."""
    skull: Skull
    muzzle: Muzzle
    solids: SdfShapes
    placed: Transform = IDENTITY
    """This moves it to where it is on the body."""


def stand_in_head(girth: float) -> Head:
    """Return a plain head at the origin. Features are built on it, and then moved to a host that is not a head."""
    radius = girth * _RADIUS
    skull = Skull(np.zeros(3), FORWARD, UP, radius, radius, radius)
    points = np.outer((0.6, 1.4), FORWARD) * radius
    tube = SweptTube(np.outer((0, 0.5), FORWARD) * radius, np.full((2, 2), radius), LEFT)
    chain = Chain("head", ChainType.HEAD, None, 0, ("head",), tube.points, tube)
    return Head((chain,), skull, Muzzle(points, np.full((2, 2), 0.45 * radius)), SdfShapes.of(tube))


def skull_section(head: Part, girth: float) -> Floats:
    return section(head) * (girth * _RADIUS * head["size"])


def place_skull(head: Part, nape: Floats, girth: float, pitch: float) -> Skull:
    radius = girth * _RADIUS * head["size"]
    width, depth = skull_section(head, girth).tolist()
    forward, up = heading(pitch), heading(pitch + math.pi / 2)
    return Skull(nape + forward * 0.5 * radius + up * 0.22 * depth, forward, up, width, radius * head["length"], depth)


def place_muzzle(muzzle: Part, skull: Skull) -> Muzzle:
    span = 1.3 * skull.radius * muzzle["length"]
    root_radii = section(muzzle) * (0.52 * skull.width, 0.43 * skull.depth)
    root = skull.at(0, -0.3 + _MUZZLE_TRAVEL * muzzle["height"], 0.8 + 0.45 * min(muzzle["length"], 1))
    tip = root + (skull.forward - 0.1 * skull.up) * span
    tip_radii = np.maximum(root_radii * lerp(1.0, 0.12, muzzle["point"]), root_radii - 0.6 * span)
    return Muzzle(np.array([root, tip]), np.array([root_radii, tip_radii]))
