"""Control definitions, and the registry in which the rig's components declare them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, side_of
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.skeleton import Skeleton

NONE = -1
"""Pads tables of controls and of joints. As a control it is always at rest, and as a joint it is never read."""
WORLD, TORSO = -2, -3
"""Frames that carry controls and are not joints."""
FREE = np.outer((-np.inf, np.inf), np.ones(3))
_ALONG_BONE = 0.7  # where the handle of a bone that only turns is
_UPRIGHT_ORDER, _BONE_ORDER = (1, 0, 2), (0, 2, 1)  # gimbal lock lies where a turn is least likely to go


class ControlType(StrEnum):
    TARGET = "target"
    POLE = "pole"
    TRANSLATE = "move"
    ROTATE = "turn"
    SHAPE = "shape"
    BEND = "bend"
    ANGLE = "angle"
    AMOUNT = "amount"
    BLEND = "blend"

    @property
    def unit(self) -> str:
        if self in (ControlType.TARGET, ControlType.POLE, ControlType.TRANSLATE):
            return "m"
        return "" if self in (ControlType.AMOUNT, ControlType.BLEND) else "rad"

    @property
    def size(self) -> int:
        """Return how many of the value's three numbers are used."""
        return 1 if self in (ControlType.ANGLE, ControlType.AMOUNT, ControlType.BLEND) else 3


@dataclass(frozen=True, eq=False)
class Control:
    """A control's value is three numbers, which are 0 in the bind pose."""

    name: str
    kind: ControlType
    label: str
    chain: str
    """The chain is empty for the root, the body and the faces."""
    joint: int
    space: int
    """The control's axes rotate with this joint or frame."""
    limits: Floats
    """(2, 3). An offset may go beyond them: they are the lengths that a stored pose measures it in."""
    handle: str = ""
    """A move and a turn with the same title on one chain share a handle."""
    fine: bool = False
    mode: str = ""
    """The mode is `ik` or `fk` if only that side of the chain's blend uses the control."""
    bone_axes: Floats | None = None
    """(3, 3) rows in the bind pose. Without them its axes are the creature's."""
    stand_off: Floats = field(default_factory=lambda: np.zeros(3))
    """The handle's offset from the joint, in the bind pose."""
    stops: Floats | None = None
    """Wider limits for a control that snapping writes, which has to hold whatever pose the limb is in."""

    @property
    def axes(self) -> Floats:
        return np.eye(3) if self.bone_axes is None else self.bone_axes

    @property
    def order(self) -> tuple[int, int, int]:
        """Return the order of the Euler angles, outermost first."""
        return _UPRIGHT_ORDER if self.bone_axes is None else _BONE_ORDER


def both_ways(*sizes: float) -> Floats:
    """Return limits as wide on each side. One size serves for all three axes."""
    x, y, z = sizes * (3 // len(sizes))
    return np.array([(-x, -y, -z), (x, y, z)], float)


def between(low: float, high: float) -> Floats:
    return np.array([[low, 0, 0], [high, 0, 0]])


def table(rows: Sequence[Sequence[int]]) -> Ints:
    """Return rows of indices, padded with `NONE`."""
    width = max(map(len, rows), default=0)
    return np.array([[*row, *[NONE] * (width - len(row))] for row in rows], int).reshape(len(rows), width)


def padded(rows: Sequence[Floats]) -> Floats:
    """Return arrays of different sizes as one, filled out with zeros."""
    whole = np.zeros((len(rows), *map(max, zip(*(row.shape for row in rows), strict=True))))
    for slot, row in zip(whole, rows, strict=True):
        slot[tuple(map(slice, row.shape))] = row
    return whole


class ControlRegistry:
    def __init__(self, body: Body, skeleton: Skeleton) -> None:
        self.body, self.skeleton = body, skeleton
        self.controls: list[Control] = []

    def add(
        self, chain: Chain | None, word: str, kind: ControlType, label: str, joint: int, limits: Floats, **rest: Any
    ) -> int:
        """Its name is the chain's with `word` before the side, unless one is given. The chain's parent carries it."""
        if chain:
            rest.setdefault("name", control_name(chain.name, word))
            rest.setdefault("space", TORSO if chain.role is ChainType.SPINE else self.parent(self.joints(chain)[0]))
        fields = {"name": word, "chain": chain.name if chain else "", **rest}
        self.controls.append(Control(kind=kind, label=label, joint=joint, limits=limits, **fields))
        return len(self.controls) - 1

    def turn(self, chain: Chain, word: str, label: str, joint: int, limits: Floats, **rest: Any) -> int:
        """Add a control that rotates one bone about its own axes."""
        space = self.parent(joint) or TORSO
        fields = {"kind": ControlType.ROTATE, "bone_axes": self.axes(joint), "space": space, "handle": label, **rest}
        fields.setdefault("stand_off", _ALONG_BONE * self.skeleton.offsets[joint + 1])
        return self.add(chain, word, label=label, joint=joint, limits=limits, **fields)

    def joints(self, chain: Chain) -> range:
        return self.skeleton.chains[chain.name]

    def parent(self, joint: int) -> int:
        return int(self.skeleton.parents[joint])

    def axes(self, joint: int) -> Floats:
        return self.skeleton.bind[joint, :3, :3].T


def chain_length(chain: Chain) -> float:
    return float(length(np.diff(chain.joints, axis=0)).sum())


def control_name(chain: str, word: str) -> str:
    """Return a chain's name with a word before its side."""
    side = side_of(chain)
    return f"{chain.removesuffix(side)}_{word}{side}" if word else chain
