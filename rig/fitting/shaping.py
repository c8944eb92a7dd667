"""Turns a candidate's stretches into genes, and fits its main genes with its ellipsoids."""

from dataclasses import replace

import numpy as np

from beastwright.rig.fitting.candidate import BuiltCandidate, FitCandidate
from beastwright.rig.fitting.carriage import with_carriage
from beastwright.rig.fitting.correspondences import joined, nearest_pulls, toward
from beastwright.rig.fitting.gauss_newton import step
from beastwright.rig.fitting.gene_slopes import GeneSlopes, gene_slopes, moved_genes, open_genes
from beastwright.rig.fitting.limb_goals import goal_pulls
from beastwright.rig.fitting.point_model import State
from beastwright.rig.fitting.posing import POINTS, SAMPLES, SYMMETRY, StretchedCandidate
from beastwright.rig.fitting.target import Target

_COPYING_ROUNDS, _COPYING_FIRMNESS, _COPYING_REACH = 5, 3e-6, 1.0
_CYCLES = ((0.5, 0.02, 0.5), (0.3, 0.012, 0.15), (0.0, 0.01, 0.0))
"""In each cycle the genes have a reach, the gaps a knee, and the joints a weight toward their stretched places."""
_LEAST_HOLD = 0.15  # The tips of the limbs are always drawn to their extremities with this weight.
_ROUNDS, _FIRMNESS = 5, 4e-6


def with_amounts(built: BuiltCandidate, slopes: GeneSlopes, state: State) -> FitCandidate:
    genes = moved_genes(built.candidate.genes, dict(zip(slopes.keys, state.amounts.tolist(), strict=True)))
    return replace(built.placed(state), genes=genes, stretches={})


def shaped(target: Target, candidate: FitCandidate) -> FitCandidate:
    candidate = with_carriage(candidate)
    built = StretchedCandidate(target, candidate)
    slopes = gene_slopes(candidate.genes, built.proxy, open_genes(candidate, fine=False))
    wanted = built.model.posed(built.resumed())
    zeros, symmetry = np.zeros(len(slopes.keys)), SYMMETRY[target.symmetric]
    model = built.reshaped(slopes.changes(built.proxy, built.kinematics))
    state, prior = built.state(zeros), built.prior(symmetry, slopes.prior(candidate, _COPYING_REACH))
    pulls = toward(np.arange(len(wanted.points)), wanted.points, np.full(len(wanted.points), 2 / len(wanted.points)))
    for _ in range(_COPYING_ROUNDS):
        state = step(model, state, model.posed(state), pulls, prior, _COPYING_FIRMNESS)
    for reach, knee, held in _CYCLES:
        built = StretchedCandidate(target, with_amounts(built, slopes, state))
        model = built.reshaped(slopes.changes(built.proxy, built.kinematics))
        state, prior = built.state(zeros), built.prior(symmetry, slopes.prior(built.candidate, reach))
        joints = np.arange(1, len(wanted.joints))
        holds = toward(
            len(model.points) + joints, wanted.joints[joints], np.full(len(joints), 0.3 * held / len(joints))
        )
        for _ in range(_ROUNDS):
            now = model.posed(state)
            tips = goal_pulls(built.limbs, candidate.goals, target.extremities, now, 0.0)
            tips = tips._replace(weights=tips.weights * max(held, _LEAST_HOLD))
            pulls = joined(nearest_pulls(now, target.surface, POINTS, SAMPLES, knee), tips, holds)
            state = step(model, state, now, pulls, prior, _FIRMNESS)
    found = built.scored(state._replace(amounts=built.resumed().amounts), candidate.goals)
    return replace(found, stretches={}, score=found.score._replace(shape=candidate.score.shape))
