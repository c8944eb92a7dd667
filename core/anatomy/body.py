"""`Body`, the one description of a creature's anatomy. Surfaces and rigs derive from it alone."""

from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Self

import numpy as np

from beastwright.core.vectors import LEFT, MIRROR, Floats, length

_NO_OFFSET = np.zeros(3)
_SHOWING = 0.25  # the share of a muscle mass that stands out of the flesh


class Role(StrEnum):
    """What a chain is for."""

    SPINE = "spine"
    NECK = "neck"
    HEAD = "head"
    JAW = "jaw"
    EAR = "ear"
    TAIL = "tail"
    LEG = "leg"
    ARM = "arm"
    FINGER = "finger"
    WING = "wing"
    TRAILING = "trailing"


class Material(IntEnum):
    COAT = 0
    HORN = 1
    TOOTH = 2
    IRIS = 3
    DARK = 4
    TONGUE = 5
    ACCENT = 6


@dataclass(frozen=True, eq=False)
class Tube:
    """An elliptical section swept through points, with rounded ends."""

    points: Floats
    """(n, 3)"""
    radii: Floats
    """(n, 2): along `across`, and square to it."""
    across: Floats
    material: Material | tuple[Material, ...] = Material.COAT
    """One for the whole tube, or one for each point."""
    underside: Floats | None = None
    """(3,) or (n, 3): where the belly colour faces. Shorter than 1, it is fainter."""
    extremity: Floats | float = 0.0
    """(n,) from 0 to 1: the accent colour covers the highest values first."""
    caps: float = 1.0
    """How far the ends bulge, against their radius."""
    cup: float = 0.0
    """Bends the section like a gutter, as in an ear."""
    prominent: bool = False
    """Draws the eye, and so deserves more sides than its size would get it."""

    def moved(self, scale: Floats, offset: Floats) -> Self:
        flip = np.sign(scale)
        return replace(
            self,
            points=self.points * scale + offset,
            radii=self.radii * scale[1],
            across=self.across * flip * flip[0],
            underside=None if self.underside is None else self.underside * flip,
        )

    def pair(self) -> tuple[Self, Self]:
        return self, self.moved(MIRROR, _NO_OFFSET)


@dataclass(frozen=True, eq=False)
class Mass:
    """An ellipsoid of muscle that melts into its chain's flesh."""

    centre: Floats
    axis: Floats
    radii: Floats
    """(3,): along `axis`, from side to side, and square to both."""
    blend: float

    def moved(self, scale: Floats, offset: Floats) -> "Mass":
        size = float(scale[1])
        return Mass(self.centre * scale + offset, self.axis * np.sign(scale), self.radii * size, self.blend * size)

    def pair(self) -> tuple["Mass", "Mass"]:
        return self, self.moved(MIRROR, _NO_OFFSET)


@dataclass(frozen=True, eq=False)
class Membrane:
    """A sheet stretched between ribs, whose roots lie along its leading edge."""

    ribs: Floats
    """(ribs, points, 3), from the flank outward."""
    scallop: float
    thickness: float

    def moved(self, scale: Floats, offset: Floats) -> "Membrane":
        return Membrane(self.ribs * scale + offset, self.scallop, self.thickness * float(scale[1]))


@dataclass(frozen=True, eq=False)
class Chain:
    """A run of segments, with the flesh around it and whatever grows on it."""

    name: str
    """Unique in the body. Paired chains end in `_L` or `_R`."""
    role: Role
    parent: str | None
    parent_segment: int
    bones: tuple[str, ...]
    """A name for each segment, without the side."""
    joints: Floats
    """(segments + 1, 3)"""
    flesh: Tube
    """Its `across` is also the axis that the joints bend about."""
    blend: float = 0.0
    """The width of the fillet to the parent's flesh. With none, the chain is too thin to melt in."""
    masses: tuple[Mass, ...] = ()
    ornaments: tuple[Tube, ...] = ()
    membrane: Membrane | None = None
    style: str = ""
    """A leg's style."""
    gape: float = 0.0
    """Radians that a jaw is bound open by, so that it does not fuse to the skull."""

    @property
    def side(self) -> str:
        """`_L`, `_R`, or nothing for a chain in the middle."""
        return self.name[-2:] if self.name.endswith(("_L", "_R")) else ""

    def moved(self, scale: Floats, offset: Floats) -> Self:
        """Scaled evenly about the origin, then shifted. A negative x in `scale` mirrors."""
        return replace(
            self,
            joints=self.joints * scale + offset,
            flesh=self.flesh.moved(scale, offset),
            blend=self.blend * float(scale[1]),
            masses=tuple(mass.moved(scale, offset) for mass in self.masses),
            ornaments=tuple(tube.moved(scale, offset) for tube in self.ornaments),
            membrane=self.membrane and self.membrane.moved(scale, offset),
        )

    def mirrored(self) -> Self:
        return replace(
            self.moved(MIRROR, _NO_OFFSET),
            name=opposite(self.name),
            parent=self.parent and opposite(self.parent),
        )

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of a box around the flesh and ornaments, to within the flesh's thickness."""
        tubes = (self.flesh, *self.ornaments)
        points = np.concatenate([tube.points for tube in tubes])
        reach = np.concatenate([tube.radii for tube in tubes]).max(axis=1, keepdims=True)
        return (points - reach).min(axis=0), (points + reach).max(axis=0)

    def weight(self) -> tuple[float, Floats]:
        """The flesh's volume and its centre."""
        points, areas = self.flesh.points, np.pi * self.flesh.radii.prod(axis=1)
        shafts = length(np.diff(points, axis=0)) * (areas[1:] + areas[:-1]) / 2
        ends = areas[[0, -1]] * self.flesh.radii[[0, -1]].min(axis=1) * 2 / 3
        ends[0] *= self.role in (Role.SPINE, Role.HEAD)  # any other root lies inside its parent
        muscles = [_SHOWING * 4 / 3 * np.pi * mass.radii.prod() for mass in self.masses]
        volumes = np.concatenate([shafts, ends, muscles])
        centres = np.vstack([(points[1:] + points[:-1]) / 2, points[[0, -1]], *(mass.centre for mass in self.masses)])
        return float(volumes.sum()), volumes @ centres / volumes.sum()


@dataclass(frozen=True, eq=False)
class Coat:
    """The colours, in OKLab, and how they are laid on."""

    main: Floats
    belly: Floats
    accent: Floats
    membrane: Floats
    eye: Floats
    countershade: float
    saddle: float
    points: float


@dataclass(frozen=True, eq=False)
class Body:
    """A creature in its bind pose, in metres, on the floor with its pelvis over the origin."""

    chains: tuple[Chain, ...]
    """Both sides, parents before children."""
    coat: Coat

    @cached_property
    def index(self) -> dict[str, int]:
        return {chain.name: i for i, chain in enumerate(self.chains)}

    def having(self, role: Role) -> list[Chain]:
        return [chain for chain in self.chains if chain.role is role]


def opposite(name: str) -> str:
    """The name of the twin on the other side; a name in the middle is its own."""
    return name[:-1] + {"L": "R", "R": "L"}[name[-1]] if name.endswith(("_L", "_R")) else name


def numbered(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{i + 1}" for i in range(count))


def middle_tube(points: Floats, radii: Floats, underside: Floats, extremity: Floats | float = 0.0) -> Tube:
    """The flesh of a chain that lies in the middle plane."""
    return Tube(points, radii, LEFT, underside=underside, extremity=extremity)
