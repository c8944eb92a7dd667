"""Casts rays at a triangle mesh, with Embree."""

from importlib import import_module
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import BeastwrightError
from beastwright.core.vectors import UP, Floats, Ints, cross, perpendicular_to

Mask = NDArray[np.bool_]

_SKY_RAYS = 8
_GOLDEN_ANGLE = 2.39996
_LIFT = 2e-4  # A ray leaves a surface from this fraction of the mesh's size above it.


class Hits(NamedTuple):
    faces: Ints
    """A ray that hits nothing has -1."""
    fractions: Floats
    """These are the barycentric coordinates (n, 3) in each face."""
    distances: Floats
    """A ray that hits nothing has its whole reach."""


class RayScene:
    def __init__(self, positions: Floats, faces: Ints) -> None:
        try:
            scenes, meshes = (import_module(f"embreex.{name}") for name in ("rtcore_scene", "mesh_construction"))
        except ImportError as error:
            raise BeastwrightError(
                "Retopologising needs the embreex package, which is not built for Windows or Linux on ARM. "
                "Elsewhere, run: pip install embreex"
            ) from error
        used = positions[np.bincount(faces.ravel(), minlength=len(positions)) > 0]
        self._origin, self._size = used.mean(axis=0), float(np.ptp(used, axis=0).max())
        self._scene = scenes.EmbreeScene(robust=True)
        meshes.TriangleMesh(self._scene, self._scaled(positions), np.ascontiguousarray(faces, np.int32))

    def cast(self, origins: Floats, directions: Floats, reach: Floats) -> Hits:
        """Return the first hit of each ray within its `reach` (n,). The directions have unit length."""
        limits = (reach / self._size).astype(np.float32)
        found = self._scene.run(
            self._scaled(origins), np.ascontiguousarray(directions, np.float32), dists=limits, output=True
        )
        fractions = np.column_stack([1 - found["u"] - found["v"], found["u"], found["v"]])
        return Hits(found["primID"], fractions, found["tfar"] * np.float32(self._size))

    def exposure(self, points: Floats, normals: Floats) -> Floats:
        """Return the fraction of the sky that each point of the surface sees, on the side of its normal."""
        across = perpendicular_to(UP, normals)
        along, origins = cross(normals, across), self._scaled(points + _LIFT * self._size * normals)
        seen = np.zeros(len(points))
        for ray in range(_SKY_RAYS):
            sine, turn = np.sqrt(ray / _SKY_RAYS), ray * _GOLDEN_ANGLE
            directions = np.sqrt(1 - sine**2) * normals + sine * (np.cos(turn) * across + np.sin(turn) * along)
            seen += self._scene.run(origins, directions.astype(np.float32, order="C"), query="OCCLUDED") < 0
        return seen / _SKY_RAYS

    def widths(self, points: Floats, normals: Floats) -> Floats:
        """Return how thick the mesh is behind each point of its surface, or 0 where it is open."""
        hits = self.cast(points - _LIFT * self._size * normals, -normals, np.full(len(points), self._size))
        return np.asarray(hits.distances * (hits.faces >= 0))

    def _scaled(self, points: Floats) -> Floats:
        return np.ascontiguousarray((points - self._origin) / self._size, np.float32)
