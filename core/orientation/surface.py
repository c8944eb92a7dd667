"""Points that stand in for a mesh, so that the time to orient it does not depend on its size."""

from typing import NamedTuple

import numpy as np

from beastwright.core.orientation.depth_maps import POINTS
from beastwright.core.skin.mesh import sampling_matrix
from beastwright.core.vectors import Floats, Ints, cross, unit

_THINNING = 3
DENSE_POINTS = _THINNING * POINTS


class SurfaceSample(NamedTuple):
    """The points' mean is the origin, and their root mean square distance from it is 1."""

    points: Floats
    normals: Floats
    corners: Floats
    """These are the vertices of the triangles that the points lie on. They reach the tips of thin limbs."""
    axes: Floats
    """The rows of this rotation are the principal axes, the longest last."""
    detail: Floats
    """This is the triangles' mean position. It is toward the head if the head has more than its share of them."""
    dense: Floats
    """These `DENSE_POINTS` points are in the mesh's own coordinates."""


def sample_of(positions: Floats, faces: Ints) -> SurfaceSample:
    weights = sampling_matrix(positions, faces, DENSE_POINTS)
    dense, triangles = weights @ positions, weights.indices.reshape(-1, 3)[::_THINNING]
    points, (a, b, c) = dense[::_THINNING], positions[triangles.T].astype(float)
    middle = points.mean(axis=0)
    radius = float(np.sqrt(points.var(axis=0).sum())) or 1.0
    points, corners = (points - middle) / radius, (positions[np.unique(triangles)] - middle) / radius
    axes = np.linalg.eigh(points.T @ points)[1].T
    axes *= np.where(((points @ axes.T) ** 3).sum(axis=0) < 0, -1, 1)[:, None]  # The signs then follow the shape.
    axes[0] = cross(axes[1], axes[2])
    detail = (positions[faces[:: max(len(faces) // POINTS, 1)]].mean(axis=(0, 1)) - middle) / radius
    return SurfaceSample(points, unit(cross(b - a, c - a) / radius**2), corners, axes, detail, dense)
