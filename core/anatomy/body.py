"""`Body` describes a creature's anatomy. Skins and rigs are derived from it alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from beastwright.core.anatomy.appearance import Coat, Hide, OwnColour
from beastwright.core.anatomy.face import Face
from beastwright.core.anatomy.geometry.primitives import Detail, Ellipsoid, Membrane, Ornament, SweptTube
from beastwright.core.anatomy.geometry.transform import MIRRORING, Transform
from beastwright.core.genes.keys import tree_order
from beastwright.core.records import replace
from beastwright.core.vectors import Floats, length

_EXPOSED = 0.25  # This fraction of a muscle's volume lies outside the chain's tube.


class ChainType(StrEnum):
    SPINE = "spine"
    """A body has exactly one, which is its first chain."""
    TORSO = "torso"
    """A further torso runs from its root on another, forward or backward."""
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
    FIN = "fin"
    TENTACLE = "tentacle"
    APPENDAGE = "appendage"
    """Any other chain that bends along its length, such as a trunk or an eye stalk."""
    LOBE = "lobe"
    """Any other single bone, such as a gas bladder's."""


class Locomotion(StrEnum):
    WALK = "walk"
    SLITHER = "slither"
    SWIM = "swim"
    CRAWL = "crawl"
    """It has no legs, and lies on tentacles or stands on its axis."""
    DRIFT = "drift"
    """It hangs from a gas bladder, and is bound just clear of the floor."""


@dataclass(frozen=True, eq=False)
class Chain:
    """A chain is a run of bones, with the tube around them and the ornaments attached to it."""

    name: str
    """It is unique in the body. It ends in `_L` or `_R` only if the chain has a twin on the other side."""
    role: ChainType
    parent: str | None
    parent_segment: int
    bones: tuple[str, ...]
    """Each segment has a name, which leaves out the side."""
    joints: Floats  # (segments + 1, 3)
    profile: SweptTube
    """Its side axis is also the axis that the joints bend about."""
    blend: float = 0.0
    """This is the width of the fillet to the parent. With 0, the chain has no distance field."""
    masses: tuple[Ellipsoid, ...] = ()
    ornaments: tuple[Ornament, ...] = ()
    style: str = ""
    """This is a leg's style, `pincer` for a finger that is a pincer's jaw, or `rear` for a torso that runs back."""
    gape: float = 0.0
    """A jaw is bound open by this many radians, so that it does not fuse to the skull."""
    rest_axes: Floats | None = None
    """A chain that is bound spread out has the direction and hinge (segments, 2, 3) of each segment at rest."""
    folded: Floats | None = None
    """A wing also has them for when it is folded against the body."""
    face: Face | None = None
    """A head has one."""

    @property
    def part(self) -> str:
        """Return the key of the genome's part that the chain was built from."""
        named = self.profile.part
        if isinstance(named, str):
            return named
        shortest = min(named, key=len)
        return shortest if all(key.startswith(shortest) for key in named) else shortest.rpartition(".")[0]

    @property
    def joint_names(self) -> list[str]:
        """Each joint is named after the bone that starts there, and the last is the chain's tip."""
        return [bone + self.side for bone in (*self.bones, self.name.removesuffix(self.side) + "_tip")]

    @property
    def tubes(self) -> list[SweptTube]:
        return [ornament for ornament in self.ornaments if isinstance(ornament, SweptTube)]

    @property
    def eyes(self) -> list[SweptTube]:
        return [tube for tube in self.tubes if tube.globe is not None]

    @property
    def membranes(self) -> list[Membrane]:
        return [ornament for ornament in self.ornaments if isinstance(ornament, Membrane)]

    @cached_property
    def balls(self) -> Floats:
        """Return spheres (p, 4) that cover the tube and the ornaments, each as a centre and a radius."""
        ribs = [membrane.ribs.reshape(-1, 3) for membrane in self.membranes]
        edges = [np.column_stack([points, np.zeros(len(points))]) for points in ribs]
        own = self.profile.balls()
        if self.role is ChainType.SPINE:  # A disc that lies on the floor must not seem to be under it.
            own *= (1, 1, 1, self.profile.squash)
        return np.concatenate([own, *(tube.balls() for tube in self.tubes), *edges]) if self.ornaments else own

    @property
    def profile_length(self) -> float:
        return float(length(self.profile.points[1:] - self.profile.points[:-1]).sum())

    def with_ornaments(self, *ornaments: Ornament) -> Self:
        return replace(self, ornaments=(*self.ornaments, *ornaments)) if ornaments else self

    @property
    def side(self) -> str:
        """Return `_L`, `_R`, or an empty string for a chain with no twin. That need not be on the midline."""
        return side_of(self.name)

    @property
    def runs_backward(self) -> bool:
        """Return whether the chain's root is its end that is nearer to the head."""
        return self.role is ChainType.TAIL or self.style == "rear"

    def moved(self, by: Transform) -> Self:
        return replace(
            self,
            joints=by.point(self.joints),
            profile=self.profile.moved(by),
            blend=self.blend * by.scale,
            masses=tuple([mass.moved(by) for mass in self.masses]),
            ornaments=tuple([ornament.moved(by) for ornament in self.ornaments]),
            rest_axes=_turned(self.rest_axes, by),
            folded=_turned(self.folded, by),
            face=self.face and replace(self.face, frame=self.face.frame.then(by)),
        )

    def mirrored(self) -> Self:
        parent = self.parent and opposite(self.parent)
        return replace(self.moved(MIRRORING), name=opposite(self.name), parent=parent)

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the low and high corners of an approximate bounding box, which includes the ornaments."""
        points, reach = self.balls[:, :3], self.balls[:, 3:]
        return (points - reach).min(axis=0), (points + reach).max(axis=0)

    def weight(self) -> tuple[float, Floats]:
        """Return the volume of the tube, muscles and ornaments, and their centre of mass."""
        points, radii = self.profile.points, self.profile.radii
        ends = (0, -1) if self.role in (ChainType.SPINE, ChainType.HEAD) else (-1,)  # Other roots are in their parents.
        caps = [2 / 3 * math.pi * math.prod(end) * min(end) for end in (radii[index].tolist() for index in ends)]
        lumps = caps + [_EXPOSED * 4 / 3 * math.pi * math.prod(mass.radii.tolist()) for mass in self.masses]
        centres = np.array([*(points[index] for index in ends), *(mass.centre for mass in self.masses)])
        volume, moment = sum(lumps), np.dot(lumps, centres)
        for tube, share in ((self.profile, 1.0), *((tube, _exposed_fraction(tube)) for tube in self.tubes)):
            own_volume, own_moment = tube.volume_and_moment()
            volume, moment = volume + share * own_volume, moment + share * own_moment
        return volume, moment / volume


def _turned(axes: Floats | None, by: Transform) -> Floats | None:
    """Turn the direction and the hinge (segments, 2, 3) of each segment."""
    if axes is None:
        return None
    return by.direction(axes) if by.handedness > 0 else by.direction(axes) * ((1,), (-1,))


def _exposed_fraction(ornament: SweptTube) -> float:
    """Return how much of an ornament's volume counts. A shell is mostly filled by the torso, and fur is half buried."""
    return 0.3 if ornament.detail is Detail.BROAD or ornament.skin_normal is not None else 0.8


@dataclass(frozen=True)
class MotionStyle:
    """These settings change how a creature moves. Each is from 0 to 1."""

    bounce: float
    swagger: float
    stride: float
    crouch: float
    tail_sway: float
    energy: float
    sideways: bool = False
    """It travels toward its left, as a crab does."""

    @property
    def stride_scale(self) -> float:
        """Return the length of a stride or a stroke, relative to an average creature's."""
        return 0.7 + 0.6 * self.stride


@dataclass(frozen=True, eq=False)
class Body:
    """A body is in its bind pose and in metres. It stands on the floor with its pelvis over the origin."""

    chains: tuple[Chain, ...]
    """Both sides are included, and parents come before their children."""
    coat: Coat
    motion_style: MotionStyle
    symmetric: bool = True
    """The chains of the two sides are mirror images."""
    locomotion: Locomotion = Locomotion.WALK
    upright: bool = False
    """The spine is vertical."""
    own_colours: Mapping[str, OwnColour] = field(default_factory=dict)
    """The keys are those of `parts`."""
    hide: Hide | None = None
    """A stylised creature has none."""

    @cached_property
    def parts(self) -> dict[str, int]:
        """Number the genome's visible parts in the order of their keys."""
        named = [form.part for chain in self.chains for form in (chain.profile, *chain.ornaments, *chain.masses)]
        keys = {key for entry in named for key in ((entry,) if isinstance(entry, str) else entry) if key}
        keys.update(chain.part for chain in self.chains)
        return {key: number for number, key in enumerate(sorted(keys, key=tree_order))}

    def part_numbers(self, named: str | tuple[str, ...], chain: Chain) -> int | list[int]:
        """Return the numbers for the `part` attribute of one of a chain's shapes."""
        return self.parts[named or chain.part] if isinstance(named, str) else [self.parts[key] for key in named]

    @cached_property
    def index(self) -> dict[str, int]:
        return {chain.name: i for i, chain in enumerate(self.chains)}

    def parent_of(self, chain: Chain) -> Chain:
        """Any chain but the spine has one."""
        return self.chains[self.index[chain.parent or ""]]

    def having(self, role: ChainType) -> list[Chain]:
        return [chain for chain in self.chains if chain.role is role]

    def on(self, carrier: Chain, role: ChainType) -> list[Chain]:
        return [chain for chain in self.chains if chain.role is role and chain.parent == carrier.name]


def side_of(name: str) -> str:
    return name[-2:] if name.endswith(("_L", "_R")) else ""


def noun_of(name: str) -> str:
    """Return the word that a chain's name starts with: `stalk` for `stalk2_L`."""
    return name.partition("_")[0].rstrip("0123456789")


def opposite(name: str) -> str:
    """Return the name for the other side. A name with no side is returned unchanged."""
    return name[:-1] + {"L": "R", "R": "L"}[name[-1]] if name.endswith(("_L", "_R")) else name


@lru_cache(maxsize=1024)
def numbered(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{i + 1}" for i in range(count))
