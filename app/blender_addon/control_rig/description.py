"""The description of a rig that an export carries, and the names of the bones that are built from it."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from bpy.types import Object
from mathutils import Quaternion, Vector

from ..errors import AddonError

VERSION = 1
ROOT, BODY = "CTRL-root", "CTRL-body"
USE_CONTROLS = "use_controls"
"""This property of the root control is 1 while the controls move the skeleton, and 0 while a clip does."""
_STORED = "beastwright_rig"
_POINTS = ("toe", "heel", "roll_axis", "look")


@dataclass(frozen=True)
class ChainDescription:
    """Points and directions are in the armature's space."""

    name: str
    side: str
    type: str
    parent: str
    joints: list[str]
    """The last is the tip, which moves no skin."""
    radii: list[float]
    ik_bones: int = 0
    """IK turns this many bones, and its goal holds the next joint."""
    twist: float = 0.0
    toe: Vector = field(default_factory=Vector)
    heel: Vector = field(default_factory=Vector)
    roll_axis: Vector = field(default_factory=Vector)
    curl: dict[str, float] = field(default_factory=dict)
    """These joints bend by so many radians as the foot lifts."""
    look: Vector | None = None
    fold: list[Quaternion] | None = None
    rests_folded: bool = False
    limits: list[float] = field(default_factory=list)
    """A jaw is shut at the first of these angles about its X axis, and widest at the second."""

    @property
    def bones(self) -> list[str]:
        return self.joints[:-1]

    @property
    def has_ik(self) -> bool:
        return self.ik_bones > 1

    @property
    def has_end(self) -> bool:
        """Return whether a foot or a hand follows the bones that IK turns."""
        return self.ik_bones < len(self.bones)

    def control(self, word: str = "") -> str:
        return f"CTRL-{self._with(word)}"

    def mechanism(self, word: str) -> str:
        return f"MCH-{self._with(word)}"

    def _with(self, word: str) -> str:
        return f"{self.name.removesuffix(self.side)}_{word}{self.side}" if word else self.name


@dataclass(frozen=True)
class FaceDescription:
    head: str
    """It is empty for a body with no head."""
    eyes: list[str]
    morphs: dict[str, str]
    """This gives each morph target's label."""


@dataclass(frozen=True)
class RigDescription:
    root: str
    pivot: Vector
    chains: dict[str, ChainDescription]
    """The spine is first, and parents come before their children."""
    faces: list[FaceDescription]

    @property
    def spine(self) -> ChainDescription:
        return next(iter(self.chains.values()))

    @property
    def limbs(self) -> list[ChainDescription]:
        return [chain for chain in self.chains.values() if chain.has_ik]

    def on(self, carrier: ChainDescription, kind: str) -> list[ChainDescription]:
        return [chain for chain in self.chains.values() if chain.type == kind and chain.parent in carrier.joints]

    def carrier(self, chain: ChainDescription) -> ChainDescription:
        return next(each for each in self.chains.values() if chain.parent in each.joints)


def fk_control(joint: str) -> str:
    return f"FK-{joint}"


def ik_control(joint: str) -> str:
    return f"IK-{joint}"


def parse(fields: dict[str, Any]) -> RigDescription:
    if fields["version"] > VERSION:
        raise AddonError("This creature's controls need a newer version of the Beastwright add-on.")
    chains = {chain["name"]: _chain(chain) for chain in fields["chains"]}
    faces = [FaceDescription(**face) for face in fields["faces"]]
    return RigDescription(fields["root"], _z_up(fields["pivot"]), chains, faces)


def store(armature: Object, fields: dict[str, Any]) -> None:
    armature.data[_STORED] = json.dumps(fields, separators=(",", ":"))


def has_controls(candidate: Object | None) -> bool:
    return candidate is not None and candidate.type == "ARMATURE" and _STORED in candidate.data


def description_of(armature: Object) -> RigDescription:
    return _parsed(armature.data[_STORED])


@lru_cache(maxsize=8)
def _parsed(text: str) -> RigDescription:
    return parse(json.loads(text))


def _chain(fields: dict[str, Any]) -> ChainDescription:
    converted = {key: _z_up(fields[key]) for key in _POINTS if key in fields}
    if "fold" in fields:
        converted["fold"] = [Quaternion((w, x, y, z)).normalized() for x, y, z, w in fields["fold"]]
    return ChainDescription(**fields | converted)


def _z_up(point: list[float]) -> Vector:
    return Vector((point[0], -point[2], point[1]))
