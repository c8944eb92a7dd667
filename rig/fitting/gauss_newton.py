"""One damped step that moves a model's points toward their goals."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.fitting.correspondences import Pulls
from beastwright.rig.fitting.point_model import PointModel, Posed, State

_LONGEST_STEP = 0.4  # in radians, or in the logarithm of a ratio
_DAMPING, _RELATIVE_DAMPING = 1.5, 0.003


class Prior(NamedTuple):
    """A prior is a quadratic cost on the angles and then the amounts, with bounds (2, a + k) on them."""

    means: Floats
    stiffness: Floats
    bounds: Floats


def step(model: PointModel, state: State, posed: Posed, pulls: Pulls, prior: Prior, firmness: float) -> State:
    """`firmness` weighs the prior against the pulls, whose weights add up to about 2."""
    points, roots, misses = _gathered(posed, pulls)
    slopes = model.jacobian(state, posed, points, roots)
    curvature, descent = (slopes.T @ slopes).astype(float), (misses.ravel().astype(np.float32) @ slopes).astype(float)
    now, count = np.r_[state.angles, state.amounts], len(prior.means)
    curvature[:count, :count] += firmness * prior.stiffness
    descent[:count] -= firmness * prior.stiffness @ (now - prior.means)
    damping = np.r_[_DAMPING * firmness * prior.stiffness.diagonal() ** 0.5, np.full(4, 1e-6)]
    curvature[np.diag_indices(count + 4)] += damping + _RELATIVE_DAMPING * curvature.diagonal()
    low, high = prior.bounds
    held = np.flatnonzero(((now <= low) & (descent[:count] < 0)) | ((now >= high) & (descent[:count] > 0)))
    curvature[held, held] += 1e3
    change = cho_solve(cho_factor(curvature, check_finite=False), descent, check_finite=False)
    change = change.clip(-_LONGEST_STEP, _LONGEST_STEP)
    angles, amounts = np.split(np.clip(now + change[:count], low, high), [len(state.angles)])
    return State(angles, amounts, state.scale * math.exp(change[count]), state.origin + change[count + 1 :])


def _gathered(posed: Posed, pulls: Pulls) -> tuple[Ints, Floats, Floats]:
    """Sum the pulls on each point into three weighted directions (m, 3, 3), and the miss (m, 3) along each."""
    points, rows = np.unique(pulls.points, return_inverse=True)
    planes = pulls.normals[:, :, None] * (pulls.normals * (pulls.weights * (1 - pulls.grips))[:, None])[:, None]
    planes += np.eye(3) * (pulls.weights * pulls.grips)[:, None, None]
    forces = np.einsum("nij,nj->ni", planes, pulls.goals - posed.points[pulls.points])
    entries = np.hstack([planes.reshape(-1, 9), forces])
    sums = np.bincount((12 * rows[:, None] + np.arange(12)).ravel(), entries.ravel()).reshape(-1, 12)
    lower = np.linalg.cholesky(sums[:, :9].reshape(-1, 3, 3) + 1e-12 * np.eye(3))
    misses = np.empty((len(points), 3))
    for axis in range(3):
        known = (lower[:, axis, :axis] * misses[:, :axis]).sum(axis=1)
        misses[:, axis] = (sums[:, 9 + axis] - known) / lower[:, axis, axis]
    return points, lower.swapaxes(1, 2), misses
