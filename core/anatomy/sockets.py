"""Where a part grows: one copy of it, the host that carries it, and the socket on that host's skin."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import curve_above_floor, spaced
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Ornament, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.geometry.transform import Transform, rotation, translation
from beastwright.core.anatomy.skull import Head
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    FORWARD,
    UP,
    Floats,
    cross,
    even_fractions,
    fractions_along,
    length,
    perpendicular_to,
    sample,
    smoothstep,
    tangents,
    unit,
)

_SMALLEST_SCALE = 0.62
_TORSOS = (ChainType.SPINE, ChainType.TORSO)


@dataclass(frozen=True, eq=False)
class Instance:
    """One copy of a part. The right twin of a copy on the left is not listed, because it is made by mirroring."""

    part: Part
    type_name: str
    stem: str
    """Its chains' names start with this."""
    side: str
    """This is `_L` if it has a twin."""
    host: str
    """This is the name of the chain that carries it."""
    identity: str
    usual: bool
    """It is attached where its type's own layout applies, and not at a socket."""
    around: float = 0.0
    """Below 0, it is the mirror image of a copy on the host's left."""
    centred: bool = False
    """It lies on the body's midline."""
    copies: int = 1
    """It shares its place with this many, itself and twins included."""
    rank: int = 1
    """The rearmost of its type on its host is 1."""
    ranks: int = 1

    @property
    def name(self) -> str:
        return self.stem + self.side


class ChainNames(NamedTuple):
    role: ChainType
    identity: str
    name: str
    """It leaves out the side."""
    bones: Sequence[tuple[str, str]]
    """These are the identities and names of its bones, from the root outward. A hand or a foot comes last."""


@dataclass(frozen=True, eq=False)
class Growth:
    """What one copy of a part adds to a body. Its chains have no side, and the first has no parent yet."""

    chains: Sequence[Chain] = ()
    ornaments: Sequence[Ornament] = ()
    """These and the masses go on the host."""
    masses: Sequence[Ellipsoid] = ()
    head: Head | None = None

    def moved(self, by: Transform) -> Self:
        return replace(
            self,
            chains=[chain.moved(by) for chain in self.chains],
            ornaments=[ornament.moved(by) for ornament in self.ornaments],
            masses=[mass.moved(by) for mass in self.masses],
            head=self.head and replace(self.head, placed=self.head.placed.then(by)),
        )


@dataclass(frozen=True, eq=False)
class Candidate:
    """A part is grown by a function of several adjustments. With 0 for each, it follows its genes exactly."""

    grow: Callable[..., Growth]
    adjustments: Sequence[tuple[float, float]] = ()
    """Each argument of `grow` has a minimum and a maximum."""
    attempts: int = 60
    crowded: float = 0.0
    """It may overlap its neighbours along this fraction of its first chain, as necks on one chest do."""
    last_resorts: Sequence[Sequence[float]] = ()
    """These arguments for `grow` are tried only if the best attempt is under the floor."""

    @cached_property
    def natural(self) -> Growth:
        return self.grow(*[0.0] * len(self.adjustments))


@dataclass(frozen=True, eq=False)
class Host:
    """A host is a placed chain that carries parts."""

    chain: Chain
    creature: Part
    """This is the genome's root, which has the genes of necks, manes and coats."""
    girth: float
    frame: TorsoFrame | None = None
    head: Head | None = None
    """A head has its own, and a torso that of the creature's head on the midline."""
    load: Sequence[Chain] = ()
    """The first torso's legs balance these chains. There are none if other torsos have legs too."""

    @property
    def torso(self) -> TorsoFrame:
        assert self.frame
        return self.frame

    @property
    def realism(self) -> float:
        return self.creature.one("coat")["realism"]

    @cached_property
    def solids(self) -> SdfShapes:
        return SdfShapes.of(self.chain.profile, self.chain.masses)

    def socket(self, place: float, around: float, lean: float = 0.0, twist: float = 0.0) -> "Socket":
        """Find the point of the skin that lies in one direction from a place on the host's axis."""
        centre, radius, (side, dorsal, along) = self.section(place)
        radial = dorsal * math.cos(around) + side * math.sin(around)
        tangent = side * math.cos(around) - dorsal * math.sin(around)
        tilt = -lean if self.chain.role is ChainType.TAIL else lean
        outward = radial * math.cos(tilt) + along * math.sin(tilt)
        hand = -1 if around < 0 else 1
        axes = rotation(outward, hand * twist).direction(np.array([hand * tangent, outward, cross(tangent, outward)]))
        joints = fractions_along(self.chain.joints)
        segment = int(np.searchsorted(joints[1:-1], 1 - place if self.chain.style == "rear" else place))
        return Socket(
            self, place, around, segment, centre, self.solids.anchor(centre, outward), axes, radius, hand * twist
        )

    def section(self, place: float) -> tuple[Floats, float, Floats]:
        """Return the centre and radius at a place, and rows for its left, its back and its way toward the head."""
        profile = self.chain.profile
        table = np.hstack([profile.points, tangents(profile.points), profile.radii])
        row = sample(1 - place if self.chain.style == "rear" else place, fractions_along(profile.points), table)
        along = unit(row[3:6]) * (-1 if self.chain.runs_backward else 1)
        side = perpendicular_to(profile.side_axis * (-1 if profile.side_axis[0] < -0.99 else 1), along)
        return row[:3], float(row[6:].mean()), np.array([side, cross(along, side), along])

    def attachment_at(self, point: Floats) -> tuple[float, float, float]:
        """Return the place, the angle round and the lean of the socket that is nearest to a point."""
        places = even_fractions(101)
        line = self.chain.profile.points
        nearest = float(places[length(sample(places, fractions_along(line), line) - point).argmin()])
        place = 1 - nearest if self.chain.style == "rear" else nearest
        centre, _, axes = self.section(place)
        left, back, ahead = (axes @ unit(point - centre)).tolist()
        lean = math.asin(max(min(ahead, 1), -1)) if place in (0, 1) else 0.0
        return place, math.atan2(left, back), -lean if self.chain.role is ChainType.TAIL else lean


@dataclass(frozen=True, eq=False)
class Socket:
    """A socket is a point on a host's skin. A part is built in one of three frames, and then moved there."""

    host: Host
    place: float
    around: float
    segment: int
    centre: Floats
    """This is on the host's axis."""
    origin: Floats
    axes: Floats
    """The rows run round the host, out of it, and along it toward the head."""
    radius: float
    """This is the host's."""
    twist: float

    @property
    def outward(self) -> Floats:
        direction: Floats = self.axes[1]
        return direction

    @property
    def scale(self) -> float:
        """Return the size of a part here against the same part on a torso. A thin host carries smaller parts."""
        if self.host.chain.role in _TORSOS:
            return 1.0
        return min(max(math.sqrt(self.radius / self.host.girth), _SMALLEST_SCALE), 1)

    def buried(self, depth: float) -> Floats:
        """Return a point this far under the skin, but not past the host's axis."""
        point: Floats = self.origin - self.outward * min(depth, float(length(self.origin - self.centre)))
        return point

    def surface_frame(self, depth: float = 0.0) -> Transform:
        """In this frame +Y leaves the skin and +Z runs toward the head. Its origin is `depth` under the skin."""
        return Transform(self.axes, self.buried(depth * self.scale), self.scale)

    def facing_frame(self, depth: float = 0.0) -> Transform:
        """In this frame +Z leaves the skin and +Y is as near to up as it can be, as on a face."""
        up = perpendicular_to(UP - 0.01 * math.copysign(1, self.outward[1]) * FORWARD, self.outward)
        up = rotation(self.outward, self.twist).direction(up)
        return Transform(
            np.array([cross(up, self.outward), up, self.outward]), self.buried(depth * self.scale), self.scale
        )

    def floor_frame(self, start: Floats, direction: Floats) -> tuple[Transform, float]:
        """Return a frame on the floor under `start`, whose +Z is under `direction`, and that direction's pitch."""
        level = direction + 0.02 * self.axes[2] * -math.copysign(1, direction[1])
        turn = rotation(UP, math.atan2(level[0], level[2]))
        return turn.then(translation(start * (1, 0, 1))), math.asin(max(min(float(direction[1]), 1), -1))

    def unrolled(self) -> tuple[Chain, Transform]:
        """Return the host turned so that this socket is on its back, and the transform that turns it back again."""
        back = Transform(self.host.socket(self.place, self.around).axes, self.centre)
        return self.host.chain.moved(back.inverse()), back


def from_stand_in(tubes: Sequence[SweptTube], socket: Socket) -> Growth:
    """Move tubes from a stand-in head to a socket, with the root of the first under the skin."""
    root = socket.surface_frame(1.2 * float(tubes[0].radii.reshape(-1, 2)[0].max()))
    return Growth(ornaments=tubes).moved(upending(*first_step(tubes[0])).then(root))


def from_stand_in_torso(grow: Callable[[TorsoFrame], Growth], socket: Socket) -> Growth:
    """Grow a limb on the left of a stand-in torso, and move it so that it stands out from a socket."""
    girth, realism = socket.host.girth, socket.host.realism
    grown = grow(TorsoFrame.straight(CrossSection(np.zeros(3), girth, girth, 0.0, 0), 1.0, girth, realism=realism))
    upright = upending(*first_step(grown.chains[0].profile))
    return grown.moved(upright.then(socket.surface_frame(0.25 * girth)))


def drooping_curve(socket: Socket, span: float, radii: Floats, droop: float, bends: Floats) -> tuple[Floats, Transform]:
    """Return a curve that leaves a socket, sags, and lies along the floor if it gets there, with its frame.

    It has a point for each radius, and is pitched up by each of the `bends`.
    """
    start = socket.buried(1.5 * float(radii[0]))
    frame, pitch = socket.floor_frame(start, socket.outward)
    fractions = even_fractions(len(radii))
    pitches = pitch + (-1.5 - pitch) * droop * smoothstep(-0.1, 0.5, fractions) + bends
    points = curve_above_floor(start * UP, pitches[1:], span / (len(radii) - 1), 0.96 * radii[1:])
    return points, frame


def from_front(
    instances: Sequence[Instance], gap: float, low: float = 0.0, start: float = 0.0
) -> list[tuple[Instance, float]]:
    """Return the copies from the front, each with a place on the torso that is at least `gap` from the others'."""
    order = spaced([instance.part for instance in instances], gap, low, start)
    return [(instances[index], place) for index, place in reversed(order)]


def upending(root: Floats, toward: Floats) -> Transform:
    """Return the transform that moves `root` to the origin, and rolls `toward` until it is over the midline."""
    return translation(-root).then(rotation(FORWARD, math.atan2(toward[0], toward[1])))


def first_step(tube: SweptTube) -> tuple[Floats, Floats]:
    points = tube.points.reshape(-1, 3)
    return points[0], points[1] - points[0]


def sided(chain: Chain, instance: Instance) -> Chain:
    return replace(chain, name=chain.name + instance.side)
