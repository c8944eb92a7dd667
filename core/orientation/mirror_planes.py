"""Finds the planes in which a mesh most nearly mirrors itself."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.orientation.surface import SurfaceSample
from beastwright.core.vectors import Floats, dot, unit

_STARTS = 48
_ROUNDS = ((14, 5, 25), (6, 8, 7))  # Each keeps so many planes, for so many steps, on every nth point.
_REACH = 0.12  # Points further than this from their mirror image count less, as a turned head's are.
_EXACT = 0.012
_DISTINCT = math.cos(math.radians(10))


class MirrorPlane(NamedTuple):
    normal: Floats
    miss: float
    """This is the mean distance from the mirror image to the surface, against the sample's radius."""

    @property
    def exact(self) -> bool:
        return self.miss < _EXACT


def mirror_planes(sample: SurfaceSample) -> list[MirrorPlane]:
    """Return a few distinct planes, the best first."""
    mirror = _Mirror(sample)
    normals = np.vstack([np.eye(3), _hemisphere(_STARTS)]) @ sample.axes
    offsets: Floats = np.zeros(len(normals))
    for count, steps, every in _ROUNDS:
        kept = mirror.best(normals, offsets, every)[0][:count]
        normals, offsets = normals[kept], offsets[kept]
        for _ in range(steps):
            normals, offsets = mirror.improved(normals, offsets, every)
    kept, misses = mirror.best(normals, offsets, 3)
    return [MirrorPlane(normals[index], float(misses[index])) for index in kept]


def _hemisphere(count: int) -> Floats:
    heights, around = (np.arange(count) + 0.5) / count, np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([heights, *(np.sqrt(1 - heights**2) * wave(around) for wave in (np.cos, np.sin))])


class _Mirror:
    def __init__(self, sample: SurfaceSample) -> None:
        self._sample, self._tree = sample, KDTree(sample.points)
        self._spacing = 2 * float(np.mean(self._tree.query(sample.points[::10], [2])[0]))

    def _matches(self, normals: Floats, offsets: Floats, every: int) -> tuple[Floats, Floats, Floats, Floats]:
        """For each plane and point, return its height over the plane, and how its image misses the surface.

        The miss is given as the surface's normal there, the signed distance along that, and the whole distance.
        """
        points = self._sample.points[::every]
        heights = normals @ points.T - offsets[:, None]
        images = points - 2 * heights[..., None] * normals[:, None]
        distances, nearest = self._tree.query(images, eps=0.3)
        facing = self._sample.normals[nearest]
        gaps = dot(images - self._sample.points[nearest], facing)
        return heights, facing, gaps, np.maximum(np.abs(gaps), np.asarray(distances) - self._spacing)

    def best(self, normals: Floats, offsets: Floats, every: int) -> tuple[list[int], Floats]:
        """Return the numbers of the distinct planes in order of merit, and every plane's miss."""
        misses = np.minimum(self._matches(normals, offsets, every)[3], 2 * _REACH).mean(axis=1)
        kept: list[int] = []
        for index in np.argsort(misses).tolist():
            if (np.abs(normals[kept] @ normals[index]) < _DISTINCT).all():
                kept.append(index)
        return kept, misses

    def improved(self, normals: Floats, offsets: Floats, every: int) -> tuple[Floats, Floats]:
        """Take one step of point-to-plane iterated closest points."""
        heights, facing, gaps, distances = self._matches(normals, offsets, every)
        along = dot(facing, normals[:, None])[..., None]
        by_normal = -2 * (heights[..., None] * facing + along * self._sample.points[::every])
        by_normal -= dot(by_normal, normals[:, None])[..., None] * normals[:, None]
        jacobian = np.concatenate([by_normal, 2 * along], axis=-1)
        reach = np.clip(3 * np.median(distances, axis=1, keepdims=True), _EXACT, 2 * _REACH)
        weighted = (jacobian / (1 + (distances / reach) ** 2)[..., None]).swapaxes(1, 2)
        steps = np.linalg.solve(weighted @ jacobian + np.eye(4), -weighted @ gaps[..., None])[..., 0]
        return unit(normals + steps[:, :3]), offsets + steps[:, 3]
