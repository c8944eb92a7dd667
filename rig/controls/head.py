"""The heads, and where each looks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain
from beastwright.core.vectors import Floats, fractions_along, length, smoothstep, unit
from beastwright.rig.controls.control import (
    ControlRegistry,
    ControlType,
    between,
    both_ways,
    chain_length,
    control_name,
    padded,
)
from beastwright.rig.controls.solve_state import ChainBatch, SolveState
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, slerp, swing
from beastwright.rig.skeleton import Skeleton

_NECK_WEIGHT = 0.55  # of a look, which the last bone of the neck makes
_LEVELLING = 0.6  # the head undoes this much of the turn that moving it gives to the neck
_FURTHEST_LOOK, _HEAD_LOOK = 2.0, 1.3


class HeadControls(NamedTuple):
    """The numbers of one head's controls, and what the clips need to know of it."""

    chain: str
    neck: str
    joint: int
    move: int
    turn: int
    look: int
    hold: int
    gaze: Floats
    """This runs from the head to what it looks at, in the bind pose."""


class HeadRig:
    def __init__(self, registry: ControlRegistry, heads: Sequence[Chain]) -> None:
        necks = [registry.body.parent_of(head) for head in heads]
        self.heads = [_declare(registry, head, neck) for head, neck in zip(heads, necks, strict=True)]
        numbers = np.array([(each.joint, each.move, each.turn, each.look, each.hold) for each in self.heads])
        self._joints, self._moves, self._turns, self._looks, self._holds = numbers.T
        self._necks = ChainBatch(registry.skeleton, [registry.joints(neck)[:-1] for neck in necks])
        self._neck_weights = padded([_NECK_WEIGHT * fractions_along(neck.joints)[1:, None] for neck in necks])
        self._gazes = np.array([each.gaze for each in self.heads])
        self._sights = registry.skeleton.positions[self._joints] + self._gazes

    def solve(self, state: SolveState) -> None:
        state.hinge(self._joints, multiply(self._looking(state), state.turns[:, self._turns]))

    def _looking(self, state: SolveState) -> Floats:
        """Turn each neck part of the way to the point that is looked at, and return the head's turn for the rest."""
        carried, head = state.from_parents(self._joints)
        level = from_rotvec(-_LEVELLING * state.end_swings[:, self._necks.last])
        carried = multiply(carried, level)
        root, hold = state.rotations[:, :1], state.values[:, self._holds, :1]
        if not (state.with_handles or hold.any() or state.values[:, self._looks].any()):
            return level
        free, fixed = head + rotate(carried, self._gazes), state.positions[:, :1] + rotate(root, self._sights)
        frame = slerp(carried, root, hold[..., 0])
        point = free + (fixed - free) * hold + rotate(frame, state.values[:, self._looks])
        state.place(self._looks, point, frame)

        def toward(carried: Floats, head: Floats, limit: float) -> Floats:
            clarity = smoothstep(0, 0.4, length(point - head) / length(self._gazes))
            return swing(self._gazes, rotate(inverse(carried), point - head), limit) * clarity[..., None]

        necks = self._necks
        turns = from_rotvec(rotate(carried, toward(carried, head, _FURTHEST_LOOK))[:, :, None] * self._neck_weights)
        necks.write(state, state.positions[:, necks.first], multiply(turns, state.rotations[:, necks.bones]))
        before, (carried, head) = head, state.from_parents(self._joints)
        state.places[self._moves] += (head - before)[0]
        return multiply(level, from_rotvec(toward(multiply(carried, level), head, _HEAD_LOOK)))


def gaze_of(body: Body, skeleton: Skeleton, head: Chain) -> Floats:
    """Return the step from a head to what it looks at, in the bind pose."""
    forward = skeleton.bind[skeleton.chains[head.name][0], :3, 1]
    return _gaze_length(body, head) * unit(forward * (1, 0.5, 1) + (0, 0, 1e-6))


def _gaze_length(body: Body, head: Chain) -> float:
    return 1.6 * chain_length(head) + 0.15 * chain_length(body.chains[0])


def _declare(registry: ControlRegistry, head: Chain, neck: Chain) -> HeadControls:
    """The controls of `head_b_L` are `head_b_L`, `head_b_turn_L`, `look_b_L` and `look_b_hold_L`."""
    joint, size = registry.joints(head)[0], _gaze_length(registry.body, head)
    move = next(number for number, control in enumerate(registry.controls) if control.name == head.name)
    limits, look = both_ways(1.1, 1.2, 0.8), head.name.replace("head", "look")
    turn = registry.add(
        neck, "", ControlType.ROTATE, "Head", joint, limits, name=control_name(head.name, "turn"), space=joint - 2,
        handle="Head",
    )  # fmt: skip
    reach = both_ways(2.5 * size)
    looking = registry.add(head, "", ControlType.TRANSLATE, "Look at", joint, reach, name=look, handle="Look at")
    hold = registry.add(
        head, "", ControlType.AMOUNT, "Hold gaze", joint, between(0, 1), name=control_name(look, "hold")
    )
    gaze = gaze_of(registry.body, registry.skeleton, head)
    return HeadControls(head.name, neck.name, joint, move, turn, looking, hold, gaze)
