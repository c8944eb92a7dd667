"""The three primitives that all anatomy is made of: swept tubes, ellipsoids and membranes."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from beastwright.core.anatomy.geometry.transform import MIRRORING, Transform
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, Floats, length


class Material(IntEnum):
    COAT = 0
    SHELL = 1
    """This is the coat, but always glossy."""
    MAIN = 2
    """This is the coat's main colour, with no shading or markings."""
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
    """Insect wings use this."""


class Detail(IntEnum):
    """The level of detail decides how many sides a tube is meshed with."""

    PLAIN = 0
    PROMINENT = 1
    BROAD = 2
    KEEN = 3
    """This is for small parts that are seen closely, such as eyes."""


class Meshing(IntEnum):
    """This says what an ornament becomes in the skin. The proxy has a closed shell for every ornament."""

    SHELL = 0
    BRANCH = 1
    """It grows from the end of its chain, as toes do."""
    TEMPLATE = 2
    """The head template or an eye socket has its own form of it, as for lids, teeth or a beak."""


class Fibre(IntEnum):
    """This says what an ornament stands for, where a realistic creature shows more than its shape."""

    NONE = 0
    HAIR = 1
    FEATHER = 2


class Lids(NamedTuple):
    upper: float
    """The upper lid is open by this many radians from the line of sight."""
    lower: float
    slant: float
    """The corner toward the side axis is raised by this many radians."""
    sunk: float
    """The eyeball's centre is this many of its radii under the skin."""


@dataclass(frozen=True, eq=False)
class SweptTube:
    """An elliptical section is swept through the points, and the ends are rounded.

    An ornament may be a batch of similar tubes, such as a row of teeth. Its points are then (k, n, 3), and the other
    arrays broadcast against them.
    """

    points: Floats  # (n, 3)
    radii: Floats
    """The two radii (n, 2) are along the side axis and perpendicular to it."""
    side_axis: Floats
    material: Material | tuple[Material, ...] = Material.COAT
    underside: Floats | None = None
    """The belly colour faces this way, as (3,) or (n, 3). A vector shorter than 1 makes it fainter."""
    extremity: Floats | float = 0.0
    """The accent colour and socks cover the highest of these values (n,) first. They run from 0 to 1."""
    tint: Material = Material.ACCENT
    tinting: Floats | float = 0.0
    """The colour is blended from `material` to `tint` by these fractions (n,)."""
    caps: float = 1.0
    """The ends bulge by this fraction of their radius."""
    squash: float = 1.0
    """A thick tube's ends bulge by this fraction in the distance field, which makes a disc of a short one."""
    cup: float = 0.0
    """This makes the section concave, as in an ear."""
    detail: Detail = Detail.PLAIN
    skin_normal: Floats | None = None
    """A tuft of fur is coloured and partly lit by this normal of the skin under it."""
    globe: Floats | None = None
    """An eye's rings are projected onto a sphere with this centre (3,), which passes through the first ring."""
    part: str | tuple[str, ...] = ""
    """This is the key of the part that shaped the tube, or a key for each point. If empty, the chain's is used."""
    weapon: bool = False
    """The creature can butt with it, as with a horn."""
    meshing: Meshing = Meshing.SHELL
    fibre: Fibre = Fibre.NONE
    lids: Lids | None = None
    """An eyeball has them, unless it is a compound eye."""

    def moved(self, by: Transform) -> Self:
        return replace(
            self,
            points=by.point(self.points),
            radii=by.scaled(self.radii),
            side_axis=by.hinge(self.side_axis),
            underside=None if self.underside is None else by.direction(self.underside),
            skin_normal=None if self.skin_normal is None else by.direction(self.skin_normal),
            globe=None if self.globe is None else by.point(self.globe),
            lids=self.lids._replace(slant=-self.lids.slant) if self.lids and by.handedness < 0 else self.lids,
        )

    def pair(self) -> tuple[Self, Self]:
        return self, self.moved(MIRRORING)

    def volume_and_moment(self) -> tuple[float, Floats]:
        """Return the volume between the ends, and its first moment (3,) about the origin."""
        starts, ends = self.points[..., :-1, :], self.points[..., 1:, :]
        areas = self.radii[..., 0] * self.radii[..., 1]
        means = areas if areas.shape[-1:] < (2,) else (areas[..., 1:] + areas[..., :-1]) / 2
        volumes = (length(ends - starts) * means).ravel()
        return math.pi * sum(volumes.tolist()), math.pi / 2 * volumes.dot((starts + ends).reshape(-1, 3))

    def heights(self) -> Floats:
        """Return the height of the bottom of each of the `balls`."""
        return self.points[..., 1] - np.maximum(self.radii[..., 0], self.radii[..., 1])

    def balls(self) -> Floats:
        """Return each point with its larger radius, as (p, 4)."""
        rows = np.empty((*self.points.shape[:-1], 4))
        rows[..., :3], rows[..., 3] = self.points, np.maximum(self.radii[..., 0], self.radii[..., 1])
        return rows.reshape(-1, 4)


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """An ellipsoid is blended into its chain's tube, usually as a muscle."""

    centre: Floats
    axis: Floats
    radii: Floats
    """The radii (3,) are along `axis`, from side to side, and perpendicular to both."""
    blend: float
    """This is the width of its fillet. Below 0, the ellipsoid is subtracted, as for an eye socket."""
    part: str = ""
    side_axis: Floats = field(default_factory=lambda: LEFT)

    def moved(self, by: Transform) -> "Ellipsoid":
        centre, axis, side_axis = by.point(self.centre), by.direction(self.axis), by.hinge(self.side_axis)
        return Ellipsoid(centre, axis, by.scaled(self.radii), self.blend * by.scale, self.part, side_axis)

    def lofted(self) -> SweptTube:
        """Return a tube of the same shape."""
        latitudes = np.linspace(-1.1, 1.1, 5)[:, None]
        points, radii = self.centre + self.axis * self.radii[0] * np.sin(latitudes), self.radii[1:] * np.cos(latitudes)
        return SweptTube(points, radii, self.side_axis, caps=0.3, detail=Detail.PROMINENT, part=self.part)

    def pair(self) -> tuple["Ellipsoid", "Ellipsoid"]:
        return self, self.moved(MIRRORING)


@dataclass(frozen=True, eq=False)
class Membrane:
    """A membrane is a sheet between ribs, whose roots lie along its leading edge."""

    ribs: Floats
    """The ribs (ribs, points, 3) are ordered from the flank outward."""
    scallop: float
    thickness: float
    material: Material = Material.MEMBRANE
    part: str = ""
    mirrored: bool = False

    def moved(self, by: Transform) -> "Membrane":
        ribs, thickness = by.point(self.ribs), self.thickness * by.scale
        return replace(self, ribs=ribs, thickness=thickness, mirrored=self.mirrored != (by.handedness < 0))


Ornament = SweptTube | Membrane
