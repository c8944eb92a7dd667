"""Chains of one bone: jaws, ears, fins and lobes."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, noun_of
from beastwright.rig.controls.control import ControlRegistry, ControlType, between, both_ways
from beastwright.rig.controls.solve_state import SolveState
from beastwright.rig.quaternions import from_rotvec

_WIDEST_JAW = 1.05  # radians from shut
_FLAP_LIMITS = {
    ChainType.EAR: both_ways(1.2, 1.4, 1.2),
    ChainType.FIN: both_ways(1.1, 1.0, 1.3),
    ChainType.LOBE: both_ways(0.6, 0.8, 0.6),
}
HINGED = (ChainType.JAW, *_FLAP_LIMITS)


def jaw_limits(jaw: Chain) -> tuple[float, float]:
    """Return the radians from the bind pose at which it is shut, and at its widest."""
    return -jaw.gape, _WIDEST_JAW - jaw.gape


class HingeRig:
    def __init__(self, registry: ControlRegistry, chains: Sequence[Chain]) -> None:
        jaws, flaps = ([chain for chain in chains if (chain.role is ChainType.JAW) == way] for way in (True, False))
        self._jaw_joints, self._flap_joints = (
            np.array([registry.joints(c)[0] for c in each], int) for each in (jaws, flaps)
        )
        self._jaw_axes = registry.skeleton.bind[self._jaw_joints, :3, 0]
        self._jaws = [
            registry.turn(jaw, "", "Jaw", joint, between(*jaw_limits(jaw)), kind=ControlType.ANGLE)
            for jaw, joint in zip(jaws, self._jaw_joints.tolist(), strict=True)
        ]
        self._flaps = [
            registry.turn(chain, "turn", noun_of(chain.name).capitalize(), joint, _FLAP_LIMITS[chain.role])
            for chain, joint in zip(flaps, self._flap_joints.tolist(), strict=True)
        ]

    def solve(self, state: SolveState) -> None:
        if self._jaws:
            state.hinge(self._jaw_joints, from_rotvec(state.values[:, self._jaws, :1] * self._jaw_axes))
        if self._flaps:
            state.hinge(self._flap_joints, state.turns[:, self._flaps])
