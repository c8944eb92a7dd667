"""The three forms that all anatomy is made of: tubes, masses and membranes."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from beastwright.core.vectors import MIRROR, Floats, length

NO_OFFSET = np.zeros(3)


class Material(IntEnum):
    COAT = 0
    SHELL = 1
    """The coat, but always glossy."""
    MAIN = 2
    """The coat's main colour, with no shading or markings."""
    ACCENT = 3
    MARKING = 4
    MEMBRANE = 5
    BELLY = 6
    IRIS = 7
    HORN = 8
    DARK_HORN = 9
    TOOTH = 10
    DARK = 11
    PUPIL = 12
    TONGUE = 13
    GLASS = 14
    """An insect's wing."""


class Detail(IntEnum):
    """How many sides a tube deserves."""

    PLAIN = 0
    PROMINENT = 1
    BROAD = 2
    KEEN = 3
    """Small, but looked at closely, like an eye."""


@dataclass(frozen=True, eq=False)
class SweptTube:
    """An elliptical section swept through points, with rounded ends.

    An ornament may be a bunch of like tubes, such as a row of teeth. Its points are then (k, n, 3),
    and the other arrays broadcast against them.
    """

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
    """(n,) from 0 to 1: the accent colour and socks cover the highest values first."""
    tint: Material = Material.ACCENT
    tinting: Floats | float = 0.0
    """(n,) how far the colour goes from `material` to `tint`."""
    caps: float = 1.0
    """How far the ends bulge, against their radius."""
    cup: float = 0.0
    """Bends the section like a gutter, as in an ear."""
    detail: Detail = Detail.PLAIN
    nap: Floats | None = None
    """The normal of the skin that it lies on, which a lock of fur is coloured and partly lit by."""
    globe: Floats | None = None
    """(3,) the centre of a sphere through the first ring. An eye's rings are wrapped onto it."""
    part: str | tuple[str, ...] = ""
    """The key of the genome's part that shaped it, or one for each point. With none, its chain's."""

    def moved(self, scale: Floats, offset: Floats) -> Self:
        flip = np.sign(scale)
        return replace(
            self,
            points=self.points * scale + offset,
            radii=self.radii * scale[1],
            across=self.across * (flip * flip[0]),
            underside=None if self.underside is None else self.underside * flip,
            nap=None if self.nap is None else self.nap * flip,
            globe=None if self.globe is None else self.globe * scale + offset,
        )

    def pair(self) -> tuple[Self, Self]:
        return self, self.moved(MIRROR, NO_OFFSET)

    def shafts(self) -> Floats:
        """The middle of every step along it with the volume of that step, (s, 4)."""
        starts, ends = self.points[..., :-1, :], self.points[..., 1:, :]
        areas = np.broadcast_to(np.pi * self.radii.prod(axis=-1), self.points.shape[:-1])
        volumes = length(ends - starts) * (areas[..., 1:] + areas[..., :-1]) / 2
        return np.concatenate([(starts + ends) / 2, volumes[..., None]], axis=-1).reshape(-1, 4)

    def balls(self) -> Floats:
        """Every point with its larger radius, (p, 4)."""
        rows = np.empty((*self.points.shape[:-1], 4))
        rows[..., :3], rows[..., 3] = self.points, np.maximum(self.radii[..., 0], self.radii[..., 1])
        return rows.reshape(-1, 4)


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """An ellipsoid of muscle that melts into its chain's flesh."""

    centre: Floats
    axis: Floats
    radii: Floats
    """(3,): along `axis`, from side to side, and square to both."""
    blend: float
    """The width of its fillet. Below 0, the mass is carved out of the flesh, like an eye's socket."""
    part: str = ""

    def moved(self, scale: Floats, offset: Floats) -> "Ellipsoid":
        size = float(scale[1])
        centre, axis = self.centre * scale + offset, self.axis * np.sign(scale)
        return Ellipsoid(centre, axis, self.radii * size, self.blend * size, self.part)

    def pair(self) -> tuple["Ellipsoid", "Ellipsoid"]:
        return self, self.moved(MIRROR, NO_OFFSET)


@dataclass(frozen=True, eq=False)
class Membrane:
    """A sheet stretched between ribs, whose roots lie along its leading edge."""

    ribs: Floats
    """(ribs, points, 3), from the flank outward."""
    scallop: float
    thickness: float
    material: Material = Material.MEMBRANE
    rayed: bool = False
    """A fin, whose many ribs are only painted on."""
    part: str = ""
    mirrored: bool = False

    def moved(self, scale: Floats, offset: Floats) -> "Membrane":
        ribs, thickness = self.ribs * scale + offset, self.thickness * float(scale[1])
        return replace(self, ribs=ribs, thickness=thickness, mirrored=self.mirrored != (scale[0] < 0))


Ornament = SweptTube | Membrane
