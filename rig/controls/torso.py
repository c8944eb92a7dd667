"""The controls of the root, the body and the spine."""

import math

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.vectors import Floats, fractions_along, smoothstep
from beastwright.rig.controls.control import FREE, TORSO, WORLD, ControlRegistry, ControlType, both_ways, chain_length
from beastwright.rig.controls.solve_state import SolveState
from beastwright.rig.controls.spline_ik import SplineChains, back_of
from beastwright.rig.quaternions import from_rotvec, multiply, rotate, to_rotvec


def pivot_of(body: Body) -> Floats:
    """Return the point of the bind pose about which the body turns."""
    hips = [leg.joints[0] * (0, 1, 1) for leg in body.having(ChainType.LEG)]
    return np.asarray(np.mean(hips or [body.having(ChainType.SPINE)[0].joints[3]], axis=0))


class TorsoRig:
    def __init__(self, registry: ControlRegistry) -> None:
        spine, legs = registry.body.having(ChainType.SPINE)[0], registry.body.having(ChainType.LEG)
        joints, size = registry.joints(spine), chain_length(spine)
        stride = float(np.mean([chain_length(leg) for leg in legs] or [size]))
        stature = float(np.mean([leg.joints[0, 1] for leg in legs] or [size / 2]))
        reaches, pelvis = both_ways(stride, stature, stride), joints[0]
        self._pelvis = spine.joints[0]
        self.pivot = pivot_of(registry.body)
        self._root = registry.add(
            None, "root", ControlType.TRANSLATE, "Root", 0, 3 * reaches, space=WORLD, handle="Root"
        )
        self._root_turn = registry.add(
            None, "root_turn", ControlType.ROTATE, "Root", 0, both_ways(2 * math.pi), space=WORLD, handle="Root"
        )
        self._body = registry.add(None, "body", ControlType.TRANSLATE, "Body", pelvis, reaches, space=0, handle="Body")
        self._body_turn = registry.add(
            None,
            "body_turn",
            ControlType.ROTATE,
            "Body",
            pelvis,
            both_ways(math.pi),
            space=0,
            handle="Body",
            stops=FREE,
        )
        self._body_handle = (spine.joints[2] + spine.joints[3]) / 2 - 0.45 * back_of(registry, spine, 3)
        base = {"handle": "Hips", "stand_off": back_of(registry, spine, 0)}
        self._hips = registry.add(
            spine, "", ControlType.TRANSLATE, "Hips", pelvis, both_ways(size / 2), name="hips", **base
        )
        self._hips_turn = registry.add(
            spine, "", ControlType.ROTATE, "Hips", pelvis, both_ways(0.8), name="hips_turn", **base
        )
        self._spine = SplineChains(registry, [spine])
        self._with_hips = smoothstep(0.85, 0, fractions_along(spine.joints)[:-1, None])

    def solve(self, state: SolveState) -> None:
        values, turns = state.values, state.turns
        root = state.rotations[:, 0] = turns[:, self._root_turn]
        state.positions[:, 0] = values[:, self._root]
        torso = state.rotations[:, TORSO] = multiply(root, turns[:, self._body_turn])
        pivot = state.positions[:, 0] + rotate(root, self.pivot + values[:, self._body])
        if state.with_handles:
            state.place(np.array([self._body]), (pivot + rotate(torso, self._body_handle - self.pivot))[:, None])

        shape, shift, held = self._spine.shaped(state), values[:, self._hips], None
        if shift.any() or values[:, self._hips_turn].any():  # the chest stays where it was
            held = rotate(shape, self._spine.batch.steps).sum(axis=-2) - shift[:, None]
            tilt = to_rotvec(turns[:, self._hips_turn])
            shape = multiply(from_rotvec(tilt[:, None, None] * self._with_hips), shape)
        pelvis = pivot + rotate(torso, self._pelvis - self.pivot + shift)
        self._spine.lay(state, torso[:, None], pelvis[:, None], shape, held)
