"""Makes closed quad shells for what the skin cannot reach on a sculpt, such as horns, tusks and antlers.

Each is the surface of the voxels that the feature fills, which is then wrapped onto it as the skin is.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from beastwright.core.skin.simplify.polygon_mesh import linked
from beastwright.core.vectors import Floats, Ints, dot, unit
from beastwright.rig.retopology.quad_graph import QuadGraph
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.registration import Registration, RegistrationStep
from beastwright.rig.retopology.sculpt import Samples
from beastwright.rig.retopology.unreached import STANDING, unreached

_SHEET = 0.004  # A sheet is thinner than this fraction of the sculpt's size.
_SMALLEST_CELL, _CELLS = 0.007, 1500  # A voxel is this fraction of the size, or larger if it takes over so many faces.
_STAGES = (
    RegistrationStep(stiffness=0.01, reach=0.03, facing=0.006, sliding=0.5, rounds=3, every=1),
    RegistrationStep(stiffness=0.004, reach=0.02, facing=0.004, sliding=0.5, rounds=4, every=1),
)
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


class Shells(NamedTuple):
    points: Floats
    quads: Ints
    places: Floats
    """Each corner has a place (f, 4, 2) in its UV island, as `lay_out` takes them."""
    islands: Ints


def extra_shells(
    samples: Samples, skin: Floats, normals: Floats, excused: Mask, flaps: Mask, soles: Mask, size: float
) -> Shells | None:
    """`skin` has points of the wrapped skin. What is nearest to the `excused` ones, as in a mouth, gets no shell.

    Nor does a ridge on the `flaps`, or a sheet at the `soles`, which is a scrap of a floor or a base that was cut off.
    """
    features = [
        each.samples
        for each in unreached(samples, skin, normals, excused, flaps, size)
        if not each.ridge
        and not (soles[each.under].mean() > 0.5 and np.median(samples.widths[each.samples]) < _SHEET * size)
    ]
    if not features:
        return None
    chosen, spacing = np.concatenate(features), np.sqrt(samples.area)
    cell = max(_SMALLEST_CELL * size, 1.5 * spacing, float(np.sqrt(len(chosen) * samples.area / _CELLS)))
    margin = STANDING * size + cell
    mine = np.isfinite(KDTree(samples.points[chosen]).query(samples.points, distance_upper_bound=margin)[0])
    points, quads = _surface_of(*_voxels(samples, mine, cell), cell)
    graph = QuadGraph(quads, len(points))
    points = graph.smoothed(points, 2)
    everywhere, ones = np.ones(len(points), bool), np.ones(len(points))
    registration = Registration(graph, points, size, everywhere, everywhere, ones, np.zeros((0, 2), int))
    points = registration.run(points, samples.taking(mine), _STAGES, 0.3 * ones)
    gaps, nearest = map(np.asarray, KDTree(skin).query(points))
    low = (dot(points - skin[nearest], normals[nearest]) < 0.4 * STANDING * size) & (gaps < margin)
    points -= graph.smoothed(0.5 * cell * low[:, None] * normals[nearest], 1)  # Its root is sunk under the skin.
    return Shells(points, quads, *_box_mapped(graph, points))


def _voxels(samples: Samples, mine: Mask, cell: float) -> tuple[Mask, Ints]:
    """Return the voxels that hold these samples or lie behind them, and the index of the first in the world's grid."""
    cells = np.floor(samples.points[mine] / cell).astype(int)
    first = cells.min(axis=0) - 2
    filled = np.zeros(cells.max(axis=0) - first + 3, bool)
    filled[tuple((cells - first).T)] = True
    near = np.argwhere(ndimage.binary_dilation(filled, iterations=4)[1:-1, 1:-1, 1:-1]) + 1
    centres = (near + first + 0.5) * cell
    nearest = np.asarray(KDTree(samples.points, balanced_tree=False).query(centres, 3)[1])
    behind = dot(centres[:, None] - samples.points[nearest], samples.normals[nearest]) < 0
    filled[tuple(near[(behind & mine[nearest]).all(axis=1)].T)] = True
    filled = ndimage.binary_fill_holes(_well_composed(ndimage.binary_closing(filled) | filled))
    labels = ndimage.label(filled)[0]
    return filled & (np.bincount(labels.ravel()) > 2)[labels], first


def _well_composed(filled: Mask) -> Mask:
    """Fill voxels until no two, full or empty, meet at only an edge or a corner. The surface is then manifold."""
    corners = [tuple(slice(step, step - 1 or None) for step in steps) for steps in product((0, 1), repeat=3)]
    blocks = [filled[corner] for corner in corners]
    before = -1
    while before != (before := int(filled.sum())):
        for first, second in ((1, 2), (1, 4), (2, 4)):
            a, b, c, d = (blocks[index] for index in (0, first, first + second, second))
            crossed = (a == c) & (b == d) & (a != b)
            for block in (a, b, c, d):
                block |= crossed
        count = np.sum(blocks, axis=0, dtype=np.uint8)
        pinched = np.zeros(count.shape, bool)
        for one, other in zip(blocks[:4], blocks[:3:-1], strict=True):
            pinched |= (one == other) & (count == np.where(one, 2, 6))
        for block in blocks:
            block |= pinched
    return filled


def _surface_of(filled: Mask, first: Ints, cell: float) -> tuple[Floats, Ints]:
    faces, padded = [], np.pad(filled, 1).astype(np.int8)
    for axis in range(3):
        square, steps = np.zeros((4, 3), int), np.diff(padded, axis=axis)
        square[:, [(axis + 1) % 3, (axis + 2) % 3]], square[:, axis] = _SQUARE, 1
        faces += [np.argwhere(steps < 0)[:, None] + square, np.argwhere(steps > 0)[:, None] + square[::-1]]
    corners, quads = np.unique(np.concatenate(faces).reshape(-1, 3), axis=0, return_inverse=True)
    return (corners + first - 1) * cell, quads.reshape(-1, 4)


def _box_mapped(graph: QuadGraph, points: Floats) -> tuple[Floats, Ints]:
    """Each island is the neighbouring faces that face most along one axis, as seen along that axis."""
    smooth = graph.smoothed(points, 1) / np.ptp(points, axis=0).max()
    normals, beside = unit(graph.operators.face_normals(smooth)), graph.operators.neighbours()
    ways = np.vstack([np.eye(3), -np.eye(3)])
    facing = normals @ ways.T
    sides = (facing + 0.5 * facing[beside].sum(axis=1) - 9 * (facing < 0.3)).argmax(axis=1)
    faces, edges = np.nonzero(sides[beside] == sides[:, None])
    axes = np.eye(3)[(sides[:, None] + (1, 2)) % 3]
    axes[sides >= 3, 0] *= -1
    places = smooth[graph.quads] @ axes.swapaxes(1, 2)
    places = 0.9 * (places - places.min(axis=(0, 1)))  # `lay_out` spaces a whole number of rows evenly.
    return places, linked(len(sides), faces, beside[faces, edges])
