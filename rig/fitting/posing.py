"""Poses a candidate on the target and stretches its parts, from no knowledge of where they are."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import length
from beastwright.rig.fitting.candidate import BuiltCandidate, FitCandidate
from beastwright.rig.fitting.correspondences import joined, nearest_pulls, transport_pulls
from beastwright.rig.fitting.gauss_newton import Prior, step
from beastwright.rig.fitting.limb_goals import assigned, goal_pulls, limbs_of
from beastwright.rig.fitting.point_model import PointModel, State
from beastwright.rig.fitting.proxy_body import Changes, EllipsoidAnchors
from beastwright.rig.fitting.scoring import score
from beastwright.rig.fitting.stances import standing_legs
from beastwright.rig.fitting.stretching import BOUNDS, stretches
from beastwright.rig.fitting.target import Target

POINTS, SAMPLES = 300, 500
_ROUGH = ((0.1, 2e-4), (0.08, 1.2e-4), (0.07, 8e-5), (0.06, 6e-5))
_REACHING = ((0.06, 4e-5), (0.05, 3e-5), (0.045, 2e-5), (0.04, 2e-5), (0.035, 1.5e-5))
"""Each round of transport has a blur and a firmness of the prior."""
_SETTLING = ((0.03, 2e-5), (0.025, 1.4e-5), (0.02, 1e-5), (0.015, 7e-6), (0.012, 5e-6), (0.01, 4e-6), (0.01, 4e-6))
"""Each round of nearest points has a knee and a firmness."""
_CENTRAL, _TURNED = 0.05, 1.0
SYMMETRY = {True: 30.0, False: 0.3}
"""The two sides of a pose are held alike this firmly, on a symmetric mesh and on any other."""


class StretchedCandidate(BuiltCandidate):
    def __init__(self, target: Target, candidate: FitCandidate) -> None:
        super().__init__(candidate)
        self.target = target
        self._parts, changes, self._stiffness = stretches(self.proxy, self.kinematics)
        self._anchors, normals = self.proxy.surface(POINTS)
        self.dense = self.proxy.model(self.kinematics, changes, self._anchors, normals)
        limbs = limbs_of(self.proxy, self.dense, standing_legs(self.proxy.body, candidate.stance))
        self._scored = [limb for limb in limbs if candidate.stance != "folded" or limb.role is not ChainType.WING]
        self._chosen = np.r_[:POINTS, [limb.tip for limb in self._scored]].astype(int)
        self.model = self.dense.taking(self._chosen)
        self.limbs = [limb._replace(tip=POINTS + number) for number, limb in enumerate(self._scored)]
        zeros = np.zeros(len(self._stiffness))
        shape = Prior(zeros, self._stiffness, np.add.outer(BOUNDS, zeros))
        self._prior = self.prior(SYMMETRY[target.symmetric], shape)

    def reshaped(self, changes: Changes) -> PointModel:
        """Return the model with other ways of changing its proportions."""
        moves = EllipsoidAnchors(*(each[self._chosen] for each in self._anchors)).carrying(changes.ellipsoids)
        return replace(self.model, point_changes=moves, joint_changes=changes.joints)

    def resumed(self) -> State:
        return self.state(np.ravel([self.candidate.stretches.get(part, np.zeros(3)) for part in self._parts]))

    def start(self) -> State:
        """Return the stance, with the same centre and spread as the target."""
        state = State(self.stance, np.zeros(len(self._stiffness)), 1.0, np.zeros(3))
        ours, theirs = self.model.posed(state).points[:POINTS], self.target.surface.points[:POINTS]
        scale = float(length(theirs - theirs.mean(axis=0)).mean() / length(ours - ours.mean(axis=0)).mean())
        return state._replace(scale=scale, origin=theirs.mean(axis=0) - scale * ours.mean(axis=0))

    def transported(self, state: State, rounds: tuple[tuple[float, float], ...], goals: Mapping[str, int]) -> State:
        for blur, firmness in rounds:
            now = self.model.posed(state)
            pulls = transport_pulls(now, self.target.surface, POINTS, blur)
            pulls = joined(pulls, goal_pulls(self.limbs, goals, self.target.extremities, now, 1.0))
            state = step(self.model, state, now, pulls, self._prior, firmness)
        return state

    def settled(self, state: State, goals: Mapping[str, int]) -> State:
        for number, (knee, firmness) in enumerate(_SETTLING):
            now = self.model.posed(state)
            pulls = nearest_pulls(now, self.target.surface, POINTS, SAMPLES, knee)
            tips = goal_pulls(self.limbs, goals, self.target.extremities, now, float(number < 2))
            pulls = joined(pulls, tips._replace(weights=tips.weights * knee / _SETTLING[0][0] / 2))
            state = step(self.model, state, now, pulls, self._prior, firmness)
        return state

    def scored(self, state: State, goals: Mapping[str, int]) -> FitCandidate:
        strains = {"pose": self.strain(state), "shape": float(state.amounts @ self._stiffness @ state.amounts)}
        found = score(self.target, self.dense, self.dense.posed(state), POINTS, self._scored, **strains)
        amounts = dict(zip(self._parts, state.amounts.reshape(-1, 3), strict=True))
        return replace(self.placed(state), stretches=amounts, goals=dict(goals), score=found)


def posed(target: Target, candidate: FitCandidate) -> FitCandidate:
    """A candidate that has a pose goes on from it. Its heads keep their goals, and its other limbs are given theirs."""
    built = StretchedCandidate(target, candidate)
    heads = {limb.name for limb in built.limbs if limb.role is ChainType.HEAD}
    goals = {name: goal for name, goal in candidate.goals.items() if name in heads}
    state = built.resumed() if candidate.angles else built.transported(built.start(), _ROUGH, goals)
    free = {number: each for number, each in enumerate(target.extremities) if number not in goals.values()}
    goals |= assigned(built.limbs, free, built.model.posed(state))
    return built.scored(built.settled(built.transported(state, _REACHING, goals), goals), goals)


def other_heads(target: Target, candidate: FitCandidate) -> list[FitCandidate]:
    """Return the candidate with its one head drawn to what reaches furthest forward, and turned to each side."""
    if "head" not in candidate.stretches or candidate.genes.get("head.symmetry"):
        return []
    reaches = sorted(range(len(target.extremities)), key=lambda number: -target.extremities[number].tip[2])
    central = [n for n in reaches[:3] if not target.symmetric or abs(target.extremities[n].tip[0]) < _CENTRAL]
    found = [replace(candidate, angles={}, goals={"head": number}) for number in central[:2]]
    for yaw in () if target.symmetric else (-_TURNED, _TURNED):
        found.append(replace(candidate, angles=candidate.angles | {("head_turn", 1): yaw}, goals={}))
    return found
