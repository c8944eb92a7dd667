"""Finds the planes that a mesh could rest on, which are the broad sides of its convex hull."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from beastwright.core.orientation.surface import SurfaceSample
from beastwright.core.skin.mesh import face_areas
from beastwright.core.vectors import Floats, cross, length

_MOST, _LEAST_SHARE = 300, 0.004
_COPLANAR = math.cos(math.radians(2.5))
_SOLE_HEIGHT = 0.025  # This is against the sample's radius.
_SOLE_FACING = math.cos(math.radians(20))


class RestingPlanes(NamedTuple):
    """This has a row for each plane, the broadest first."""

    ups: Floats
    shares: Floats
    """Each is a fraction of the hull's area."""
    soles: Floats
    """This fraction of the mesh's own area lies flat on the plane."""
    overhangs: Floats
    """The mesh's middle is this far to one side of that area's, against the sample's radius."""


def resting_planes(sample: SurfaceSample) -> RestingPlanes:
    hull = ConvexHull(np.vstack([sample.corners, 1e-3 * np.eye(3), np.zeros(3)]), qhull_options="QJ")
    areas, ups = face_areas(hull.points, hull.simplices), -hull.equations[:, :3]
    largest = np.argsort(-areas, kind="stable")[:_MOST]
    shares = (ups[largest] @ ups.T > _COPLANAR) @ areas / areas.sum()
    kept: list[int] = []
    for index, facet in enumerate(largest):
        if (not kept or shares[index] > _LEAST_SHARE) and (ups[largest[kept]] @ ups[facet] < _COPLANAR).all():
            kept.append(index)
    kept.sort(key=lambda index: -shares[index])
    ups, depths = ups[largest[kept]], -hull.equations[largest[kept], 3]
    flat = (sample.points @ ups.T + depths < _SOLE_HEIGHT) & (np.abs(sample.normals @ ups.T) > _SOLE_FACING)
    middles = flat.T @ sample.points / np.maximum(flat.sum(axis=0), 1)[:, None]
    return RestingPlanes(ups, shares[kept], flat.mean(axis=0), length(cross(middles, ups)))
