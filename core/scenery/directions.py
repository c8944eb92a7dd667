"""Lists the directions that could be up, if a mesh stands on a base."""

import numpy as np
from scipy.spatial import ConvexHull

from beastwright.core.scenery.surface import AreaSamples
from beastwright.core.vectors import Floats, cross, length, unit

_POINTS, _SEEDS = 2500, 250
_NEAR, _PARALLEL = np.cos(np.radians([10, 1]))
_SAME = np.cos(np.radians(2))
_HULL_SIDES, _PLANES = 4, 3
_LEAST_PLANE = 0.01  # of the surface


def likely_ups(samples: AreaSamples) -> list[Floats]:
    """A base has flat faces, or is a broad side of the convex hull, or is most of the mesh and thin."""
    even = samples.evenly(_POINTS)
    found = [side * normal for normal in plane_normals(even) for side in (1, -1)]
    rough = [*_hull_sides(even.points), even.principal_axes[0], -even.principal_axes[0]]
    for way in rough:
        if all(way @ other < _SAME for other in found):
            found.append(way)
    return found


def plane_normals(even: AreaSamples, least: float = _LEAST_PLANE) -> list[Floats]:
    """Return the axes that most of the surface is exactly square to. The points must stand for equal areas."""
    normals, found = even.normals, list[Floats]()
    seeds = normals[:: max(len(normals) // _SEEDS, 1)]
    cosines = seeds @ normals.T
    counts = (np.abs(cosines) > _PARALLEL).sum(axis=1)
    while len(found) < _PLANES and counts.max() >= least * len(normals):
        best = cosines[counts.argmax()]
        found.append(unit(np.median((normals * np.sign(best)[:, None])[np.abs(best) > _PARALLEL], axis=0)))
        counts[np.abs(seeds @ found[-1]) > _NEAR] = 0
    return found


def _hull_sides(points: Floats) -> list[Floats]:
    hull = ConvexHull(points, qhull_options="QJ")
    a, b, c = points[hull.simplices.T]
    areas, inward, found = length(cross(b - a, c - a)), -hull.equations[:, :3], []
    seeds = inward[np.argsort(-areas)[:_SEEDS]]
    for _ in range(_HULL_SIDES):
        near = (seeds @ inward.T > _NEAR) * areas
        best = near[near.sum(axis=1).argmax()]
        if best.any():
            found.append(unit(best @ inward))
            areas = areas * (best == 0)
    return found
