"""The head and where it looks, and the single bones: jaw, ears and fins."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, fractions_along, length, smoothstep, unit
from beastwright.rig.controls.control import ControlRegistry, ControlType, between, both_ways, chain_length
from beastwright.rig.controls.solve_state import ChainBatch, SolveState
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, slerp, swing

_NECK_WEIGHT = 0.55  # of a look, which the last bone of the neck makes
_LEVELLING = 0.6  # the head undoes this much of the turn that moving it gives to the neck
_FURTHEST_LOOK, _HEAD_LOOK = 2.0, 1.3
_WIDEST_JAW = 1.05  # radians from shut
_FLAPS = {ChainType.EAR: ("Ear", both_ways(1.2, 1.4, 1.2)), ChainType.FIN: ("Fin", both_ways(1.1, 1.0, 1.3))}


class HeadRig:
    def __init__(self, registry: ControlRegistry) -> None:
        body = registry.body
        head, neck, jaw = (body.having(role)[0] for role in (ChainType.HEAD, ChainType.NECK, ChainType.JAW))
        joint, size = registry.joints(head)[0], 1.6 * chain_length(head) + 0.15 * chain_length(body.chains[0])
        self._head, self._jaw_joint = np.array([joint]), np.array([registry.joints(jaw)[0]])
        self._move = next(number for number, control in enumerate(registry.controls) if control.name == "head")
        self._neck = ChainBatch(registry.skeleton, [registry.joints(neck)[:-1]])
        self._neck_weights = _NECK_WEIGHT * fractions_along(neck.joints)[1:, None]
        self.gaze = size * unit(registry.axes(joint)[1] * (0, 0.5, 1) + (0, 0, 1e-6))
        self._sight = head.joints[0] + self.gaze
        self._turn = registry.add(
            neck,
            "",
            ControlType.ROTATE,
            "Head",
            joint,
            both_ways(1.1, 1.2, 0.8),
            name="head_turn",
            space=joint - 2,
            handle="Head",
        )
        self._look = registry.add(
            head, "", ControlType.TRANSLATE, "Look at", joint, both_ways(2.5 * size), name="look", handle="Look at"
        )
        self._hold = registry.add(head, "", ControlType.AMOUNT, "Hold gaze", joint, between(0, 1), name="look_hold")
        opening = between(-jaw.gape, _WIDEST_JAW - jaw.gape)
        self._jaw_axes = registry.axes(self._jaw_joint[0])
        self._jaw = registry.turn(jaw, "", "Jaw", self._jaw_joint[0], opening, kind=ControlType.ANGLE)
        flaps = [chain for chain in body.chains if chain.role in _FLAPS]
        self._flap_joints = np.array([registry.joints(chain)[0] for chain in flaps], int)
        self._flaps = [
            registry.turn(chain, "turn", _FLAPS[chain.role][0], bone, _FLAPS[chain.role][1])
            for chain, bone in zip(flaps, self._flap_joints.tolist(), strict=True)
        ]

    def solve(self, state: SolveState) -> None:
        state.hinge(self._head, multiply(self._looking(state), state.turns[:, [self._turn]]))
        state.hinge(self._jaw_joint, from_rotvec(state.values[:, [self._jaw], :1] * self._jaw_axes[0]))
        state.hinge(self._flap_joints, state.turns[:, self._flaps])

    def _looking(self, state: SolveState) -> Floats:
        """Turn the neck part of the way to the point that is looked at, and return the head's turn for the rest."""
        carried, head = state.seat(self._head)
        level = from_rotvec(-_LEVELLING * state.drawn[:, self._neck.last])
        carried = multiply(carried, level)
        root, hold = state.rotations[:, :1], state.values[:, [self._hold], :1]
        free, fixed = head + rotate(carried, self.gaze), state.positions[:, :1] + rotate(root, self._sight)
        frame = slerp(carried, root, hold[..., 0])
        point = free + (fixed - free) * hold + rotate(frame, state.values[:, [self._look]])
        state.place(np.array([self._look]), point, frame)

        def toward(carried: Floats, head: Floats, limit: float) -> Floats:
            clarity = smoothstep(0, 0.4, length(point - head) / length(self.gaze))
            return swing(self.gaze, rotate(inverse(carried), point - head), limit) * clarity[..., None]

        neck = self._neck
        turns = from_rotvec(rotate(carried, toward(carried, head, _FURTHEST_LOOK))[:, :, None] * self._neck_weights)
        neck.write(state, state.positions[:, neck.first], multiply(turns, state.rotations[:, neck.bones]))
        before, (carried, head) = head, state.seat(self._head)
        state.places[self._move] += (head - before)[0, 0]
        return multiply(level, from_rotvec(toward(multiply(carried, level), head, _HEAD_LOOK)))
