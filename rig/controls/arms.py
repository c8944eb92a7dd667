"""Arms and fingers. Their goals are carried by whatever the limb grows from."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.vectors import Floats, length, unit
from beastwright.rig.controls.control import NONE, ControlRegistry, ControlType, between, both_ways, padded
from beastwright.rig.controls.ik_fk import IkFkLimbs
from beastwright.rig.controls.solve_state import SolveState
from beastwright.rig.quaternions import accumulate, from_rotvec, rotate, swing
from beastwright.rig.solvers.ik import JointLimits

_ARM_LIMITS, _FINGER_LIMITS = JointLimits(cone=2.45, sharpest=2.7), JointLimits(cone=2.2, sharpest=2.2)
_WORKING_SPACE = np.array([0.45, 0.25, 0.6])  # a left arm goes furthest outward, up and forward
_FIST, _TIGHTEST_KNUCKLE, _PINCH = 2.7, 1.15, 0.3  # radians
_SPREAD = 0.8


class ArmRig:
    def __init__(self, registry: ControlRegistry, chains: Sequence[Chain]) -> None:
        self.limbs = IkFkLimbs(registry, chains, "Hand", _ARM_LIMITS)
        self._hands = self.limbs.batch.last + 1
        self._turns = [
            registry.turn(chain, "turn", "Hand", hand, both_ways(1.5, 1.7, 1.1))
            for chain, hand in zip(chains, self._hands.tolist(), strict=True)
        ]
        self._biases = np.array([_WORKING_SPACE * (np.sign(chain.joints[-2, 0].round(6)), 1, 1) for chain in chains])

    def flex(self, state: SolveState) -> None:
        """Nothing bends an arm but its own controls."""

    def solve(self, state: SolveState) -> None:
        limbs = self.limbs
        carried, shoulders = state.from_parents(limbs.batch.first)
        goals = shoulders + rotate(carried, limbs.batch.steps.sum(axis=1) + state.values[:, limbs.whole.goals])
        state.place(limbs.whole.goals, goals)
        solved = limbs.whole.solve(
            state, shoulders, limbs.preferred(state, carried), goals, rotate(carried, self._biases)
        )
        limbs.write(state, carried, shoulders, solved)
        state.hinge(self._hands, state.turns[:, self._turns])


class FingerRig:
    def __init__(self, registry: ControlRegistry, chains: Sequence[Chain]) -> None:
        hands: dict[str | None, tuple[int, int, Floats]] = {}
        for name in dict.fromkeys(chain.parent for chain in chains):
            arm = registry.body.chains[registry.body.index[name or ""]]
            hand, fingers = registry.joints(arm)[-2], [chain for chain in chains if chain.parent == name]
            curl = registry.add(arm, "curl", ControlType.AMOUNT, "Curl", hand, between(-1, 1))
            spread = (
                registry.add(arm, "spread", ControlType.AMOUNT, "Spread", hand, between(-1, 1)) if fingers[1:] else NONE
            )
            hands[name] = curl, spread, np.mean([unit(f.joints[1] - f.joints[0]) for f in fingers], axis=0)
        self.limbs = IkFkLimbs(registry, chains, "Tip", _FINGER_LIMITS)
        self._curls, self._spreads = np.array([hands[chain.parent][:2] for chain in chains]).T
        self._own_curls = [
            registry.add(c, "curl", ControlType.AMOUNT, "Curl", registry.joints(c)[0], between(-2, 2)) for c in chains
        ]
        steps = self.limbs.batch.steps
        self._spreading = np.zeros_like(steps)
        self._spreading[:, 0] = _SPREAD * swing(np.array([hands[chain.parent][2] for chain in chains]), steps[:, 0])
        self._closing, self._opening = (self.limbs.hinges * padded([_grip(c)[way] for c in chains]) for way in (0, 1))

    def flex(self, state: SolveState) -> Floats:
        curls, spreads = state.values[:, self._curls, None, :1], state.values[:, self._spreads, None, :1]
        curls = np.clip(curls + state.values[:, self._own_curls, None, :1], -1, 1)
        return from_rotvec(curls * np.where(curls > 0, self._closing, self._opening) + spreads * self._spreading)

    def solve(self, state: SolveState) -> None:
        limbs, flex = self.limbs, self.flex(state)
        carried, knuckles = state.from_parents(limbs.batch.first)
        solved, offsets = limbs.preferred(state, carried, flex), state.values[:, limbs.whole.goals]
        if state.with_handles or offsets.any() or limbs.shaped(state) or state.values[:, limbs.whole.poles].any():
            goals = knuckles + rotate(carried, rotate(accumulate(flex), limbs.batch.steps).sum(axis=-2) + offsets)
            state.place(limbs.whole.goals, goals)
            solved = limbs.whole.solve(state, knuckles, solved, goals)
        limbs.write(state, carried, knuckles, solved, flex)


def _grip(finger: Chain) -> tuple[Floats, Floats]:
    """Return radians (bones, 1) that each joint closes by for a fist, and opens by for a flat hand."""
    count, steps = len(finger.bones), np.diff(finger.joints, axis=0)
    if finger.style == "pincer":
        hinge = np.eye(count, 1)
        return _PINCH * hinge, 2 * _PINCH * hinge
    bends = np.append(0.35, 0.85 * length(swing(steps[:-1], steps[1:])))
    return np.full((count, 1), min(_FIST / count, _TIGHTEST_KNUCKLE)), bends[:, None]
