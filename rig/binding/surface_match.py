"""Measures how closely a mesh lies on a creature's skin, and finds the rotation that lays it there."""

import math

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.mesh_asset.import_options import SQUARE_ROTATIONS
from beastwright.core.vectors import Floats, cross, length

_PROBES, _ROUGH_PROBES = slice(None, None, 25), slice(None, None, 190)
_ROUNDS = ((4, 6), (1, 12))  # Each keeps so many rotations for so many steps.


class SurfaceMatch:
    """Each transform here is a matrix (3, 4) that turns, scales evenly and moves the mesh."""

    def __init__(self, own: Floats, guide: Floats) -> None:
        """These are `DENSE_POINTS` points on the mesh, and as many on the skin."""
        self._own, self._guide = own, guide
        self._trees = KDTree(own, 32), KDTree(guide, 32)
        self.spacing = float(np.mean(self._trees[1].query(guide[_PROBES], [2])[0]))
        """Sampling alone leaves about this gap, in metres, between two copies of the skin."""

    def pairs(self, transform: Floats, probes: slice = _PROBES) -> tuple[Floats, Floats]:
        """Return points of the mesh, unmoved, and those of the skin that are near them: from each side in turn."""
        own, guide, linear, offset = self._own[probes], self._guide[probes], transform[:, :3], transform[:, 3]
        ahead = self._trees[1].query(own @ linear.T + offset, eps=0.2)[1]
        back = self._trees[0].query((guide - offset) @ linear / (linear[0] @ linear[0]), eps=0.2)[1]
        return np.vstack([own, self._own[back]]), np.vstack([self._guide[ahead], guide])

    def gaps(self, transform: Floats, probes: slice = _PROBES) -> Floats:
        """Return the mean distance in metres from the mesh to the skin, and from the skin to the mesh."""
        own, guide = self.pairs(transform, probes)
        gaps: Floats = length(own @ transform[:, :3].T + transform[:, 3] - guide).reshape(2, -1).mean(axis=1)
        return gaps

    def closest_rotation(self, guess: Floats) -> Floats:
        """Start from the principal axes and from `guess`, each turned every square way, and iterate closest points."""
        own_axes, guide_axes = _principal_axes(self._own), _principal_axes(self._guide)
        starts = np.vstack([guide_axes.T @ SQUARE_ROTATIONS @ own_axes, SQUARE_ROTATIONS @ guess])
        scale = math.sqrt(self._guide.var(axis=0).sum() / (self._own.var(axis=0).sum() or 1.0))
        own_middle, guide_middle = self._own.mean(axis=0), self._guide.mean(axis=0)
        transforms = [np.column_stack([linear, guide_middle - linear @ own_middle]) for linear in scale * starts]
        for (count, steps), probes in zip(_ROUNDS, (_ROUGH_PROBES, _PROBES), strict=True):
            transforms = sorted(transforms, key=lambda each: self.gaps(each, probes).sum())[:count]
            for _ in range(steps):
                transforms = [_carrying(*self.pairs(each, probes), scale) for each in transforms]
        rotation: Floats = transforms[0][:, :3] / scale
        return rotation


def _principal_axes(points: Floats) -> Floats:
    _, second, third = np.linalg.eigh(np.cov(points.T))[1].T
    return np.array([cross(second, third), second, third])


def _carrying(points: Floats, goals: Floats, scale: float) -> Floats:
    """Return the transform of this scale that takes the points nearest to their goals."""
    middle, goal_middle = points.mean(axis=0), goals.mean(axis=0)
    left, _, right = np.linalg.svd((goals - goal_middle).T @ (points - middle))
    linear = scale * (left * (1, 1, np.linalg.det(left @ right))) @ right
    return np.column_stack([linear, goal_middle - linear @ middle])
