"""Samples the outside of a mesh, which may be open, inside out, or made of many shells that pass through each other."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import face_areas, points_in
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit

NORMAL_WEIGHT = 0.025
"""In a search for the nearest sample, a unit of difference between normals counts as this distance."""
_VOXELS, _MOST_VOXELS = 110, 220  # These go along the square root of the area, and at most along the longest side.
_MARGIN = 3
_PROBE = 1.8  # A sample looks for the outside this many voxels along its normal.
_SPLATS, _SAMPLES, _EVEN = 120_000, 5000, 1200


class Solid(NamedTuple):
    """A solid is a grid of filled voxels, with the position of the first voxel's centre."""

    filled: NDArray[np.bool_]
    corner: Floats
    step: float

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        return np.asarray(self.filled[*np.rint((points - self.corner) / self.step).astype(int).T])


@dataclass(frozen=True, eq=False)
class OuterSurface:
    """Its samples have outward normals, and an area of 1 in all. Any number of the first 1,200 cover it evenly."""

    points: Floats
    normals: Floats
    unit: float
    """This many of the mesh's units make one of the surface's."""

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(features_of(self.points, self.normals))

    def __reduce__(self) -> tuple[type["OuterSurface"], tuple[Floats, Floats, float]]:
        return OuterSurface, (self.points, self.normals, self.unit)


def features_of(points: Floats, normals: Floats) -> Floats:
    return np.hstack([points, NORMAL_WEIGHT * normals])


def outside_of(positions: Floats, faces: Ints) -> tuple[OuterSurface, Solid]:
    """Return the outer surface, and the solid that it encloses in the same units."""
    areas = face_areas(positions, faces)
    points, normals = _scattered(positions, faces, areas, _SPLATS)
    side = float(np.ptp(positions, axis=0).max())
    solid = _solid(points, max(min(math.sqrt(areas.sum()), 1.5 * side) / _VOXELS, side / _MOST_VOXELS))
    points, normals = _scattered(positions, faces, areas, 2 * _SAMPLES)
    before, behind = (~solid.holds(points + way * _PROBE * solid.step * normals) for way in (1, -1))
    inside_out = (behind & ~before).sum() > (before & ~behind).sum()
    normals[behind & (~before | inside_out)] *= -1
    outer = np.flatnonzero(before | behind)
    scale = math.sqrt(areas.sum() * len(outer) / len(points))
    outer = outer[np.argsort(np.arange(len(outer)) * 0.618034 % 1)[:_SAMPLES]]
    points, normals = points[outer] / scale, normals[outer]
    even = farthest_first(features_of(points, normals), _EVEN)
    order = np.r_[even, np.setdiff1d(np.arange(len(points)), even)]
    return OuterSurface(points[order], normals[order], scale), Solid(
        solid.filled, solid.corner / scale, solid.step / scale
    )


def farthest_first(points: Floats, count: int) -> Ints:
    """Choose points so that each is as far as possible from those before it. Thin limbs get more than their share."""
    columns = np.ascontiguousarray(np.vstack([points.T, dot(points, points), np.ones(len(points))]), np.float32)
    rows = np.column_stack([-2 * points, np.ones(len(points)), dot(points, points)]).astype(np.float32)
    chosen, gaps = [0], np.full(len(points), np.inf, np.float32)
    for _ in range(min(count, len(points)) - 1):
        chosen.append(int(np.minimum(gaps, rows[chosen[-1]] @ columns, out=gaps).argmax()))
    return np.array(chosen)


def _scattered(positions: Floats, faces: Ints, areas: Floats, count: int) -> tuple[Floats, Floats]:
    """Return points that are spread evenly by area, and the normals of their triangles."""
    turns = np.arange(count) + 0.5
    first, second, third = positions[faces[np.searchsorted(np.cumsum(areas), turns / count * areas.sum())].T]
    return points_in(first, second, third), unit(cross(second - first, third - first))


def _solid(points: Floats, step: float) -> Solid:
    """A voxel is inside if the surface lies in five of the six directions from it, which tolerates holes."""
    corner = points.min(axis=0) - _MARGIN * step
    cells = np.rint((points - corner) / step).astype(int)
    shell = np.zeros(cells.max(axis=0) + _MARGIN + 1, bool)
    shell[*cells.T] = True
    walls = np.zeros(shell.shape, np.int8)
    for axis in range(3):
        walls += np.maximum.accumulate(shell, axis)
        walls += np.flip(np.maximum.accumulate(np.flip(shell, axis), axis), axis)
    return Solid(walls >= 5, corner, step)


def lopsidedness(surface: OuterSurface) -> float:
    """Return how far the least symmetric parts are from their mirror images."""
    mirrored = surface.points[:_EVEN] * (-1, 1, 1)
    return float(np.quantile(length(mirrored - surface.points[KDTree(surface.points).query(mirrored)[1]]), 0.97))
