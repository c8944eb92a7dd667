"""Moves the vertices of a subdivided skin onto the sculpt, along their normals."""

import numpy as np

from beastwright.core.skin.cage.unfolding import untangled
from beastwright.core.skin.mesh import triangulated
from beastwright.core.vectors import UP, Floats, Ints, unit
from beastwright.rig.retopology.quad_graph import QuadGraph, turned
from beastwright.rig.retopology.rays import Mask, RayScene
from beastwright.rig.retopology.sculpt import Sculpt

_REACH = 0.006  # The sculpt is sought within this fraction of its size.
_LEAST_SCALE = 0.5  # A pose that squashes the skin to less than this is undone only as if it were this.
_SMOOTHINGS = 4
_LEEWAY = 1.0  # To undo a fold, a vertex may move this many times the length of its edges.


def ray_limits(points: Floats, normals: Floats, faces: Ints, size: float) -> tuple[Floats, Floats]:
    """Return the `reach` and `room` of `Sculpt.project` for the vertices of a skin."""
    reach = np.full(len(points), _REACH * size)
    room = RayScene(points, faces).cast(points + 0.03 * reach[:, None] * normals, normals, 8 * reach).distances / 2
    return reach, room


def projected(graph: QuadGraph, points: Floats, free: Floats, sculpt: Sculpt) -> Floats:
    """Each vertex goes the fraction `free` of the way. One that would make a spike goes with its neighbours."""
    normals, spacings = unit(graph.smoothed(graph.normals(points), 1)), graph.spacings(points)
    reach, room = ray_limits(points, normals, triangulated(graph.quads), sculpt.size)
    found, _, heights = sculpt.project(points, normals, reach, room)
    found = found & (np.abs(heights) < 1.5 * spacings + 0.3 * reach)
    around = graph.smoothed(heights * found, 2) / np.maximum(graph.smoothed(1.0 * found, 2), 0.3)
    heights = around + found * np.clip(heights - around, -0.3 * spacings, 0.3 * spacings)
    return np.asarray(points + normals * (free * heights)[:, None])


def without_folds(graph: QuadGraph, points: Floats, movable: Mask) -> Floats:
    """Smooth the folded quads a little, and then search for places for the vertices of those that are left."""
    for _ in range(_SMOOTHINGS):
        folded = np.zeros(graph.count, bool)
        folded[graph.quads[graph.folded(points)]] = True
        if not (folded & movable).any():
            return points
        points = points + (folded & movable)[:, None] * (graph.smoothed(points, 1) - points)
    lift = UP * 2 * np.abs(points).max()  # Untangling would flatten it on the floor.
    return np.asarray(untangled(points + lift, graph.operators, _LEEWAY * graph.spacings(points) * movable) - lift)


def unposed(posed: Floats, near: Floats, blended: Floats) -> Floats:
    """Return the points of the bind pose that matrices (v, 3, 4) take to `posed`. They are `near` some known ones."""
    left, scales, right = np.linalg.svd(blended[..., :3])
    misses = posed - turned(blended[..., :3], near) - blended[..., 3]
    return near + turned(right.swapaxes(1, 2), turned(left.swapaxes(1, 2), misses) / np.maximum(scales, _LEAST_SCALE))
