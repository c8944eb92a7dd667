"""A mesh at unit size, with the points on it from which its shape is judged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.mesh import points_in
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit

Mask = NDArray[np.bool_]
_BY_COUNT = 0.3  # This share of the points follows the faces' count, so that a vast floor does not take them all.


class AreaSamples(NamedTuple):
    points: Floats
    normals: Floats
    areas: Floats
    """Each point stands for this much of the surface."""
    faces: Ints

    def taking(self, rows: Mask | Ints | slice) -> "AreaSamples":
        return AreaSamples(self.points[rows], self.normals[rows], self.areas[rows], self.faces[rows])

    def evenly(self, count: int) -> "AreaSamples":
        """Return so many of the points, each for the same area."""
        totals = np.cumsum(self.areas)
        chosen = self.taking(totals.searchsorted((np.arange(count) + 0.5) / count * totals[-1]))
        return chosen._replace(areas=np.full(count, totals[-1] / count))

    @property
    def area(self) -> float:
        return float(self.areas.sum())

    @property
    def centre(self) -> Floats:
        return np.asarray(self.areas @ self.points / self.area)

    @property
    def outward(self) -> float:
        """Return -1 if the surface is inside out, and otherwise 1."""
        return -1.0 if self.areas @ dot(self.points - self.centre, self.normals) < 0 else 1.0

    @property
    def principal_axes(self) -> Floats:
        """Return the axes (3, 3), the thinnest first."""
        centred = self.points - self.centre
        return np.asarray(np.linalg.eigh(centred.T * self.areas @ centred)[1].T)

    @property
    def size(self) -> float:
        return float(np.ptp(self.principal_axes @ self.points.T, axis=1).max())


class UnitSurface(NamedTuple):
    positions: Floats
    faces: Ints
    crosses: Floats
    """Each face has its normal times twice its area."""
    areas: Floats

    @classmethod
    def of(cls, asset: MeshAsset, welded: bool = False) -> "UnitSurface":
        positions, faces = asset.positions, asset.faces
        if welded:
            firsts, points, _ = asset.welded()
            positions, faces = positions[firsts], points[faces]
        positions = (positions - asset.bounds.mean(axis=0)) / asset.size
        a, b, c = positions.astype(np.float32).take(faces.T, axis=0)
        crosses = cross(b - a, c - a)
        return cls(positions, faces, crosses, length(crosses).astype(float) / 2 + 1e-30)

    def samples(self, faces: Ints, count: int) -> AreaSamples:
        """Return points on these faces, which are the same every time."""
        areas, turns = self.areas[faces], np.arange(count) + 0.5
        chances = (1 - _BY_COUNT) * areas / areas.sum() + _BY_COUNT / len(faces)
        totals = np.cumsum(chances)
        rows = totals.searchsorted(turns / count * totals[-1])
        points = points_in(*self.positions.take(self.faces[faces[rows]].T, axis=0))
        normals = unit(self.crosses[faces[rows]].astype(float))
        return AreaSamples(points, normals, areas[rows] / (chances[rows] * count), faces[rows])
