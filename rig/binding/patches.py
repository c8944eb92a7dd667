"""Models the skin that a sculpt hid where its limbs touched, after the creature's own skin there.

Each hole is triangulated, and refined by splitting and flipping (Liepa). The patch is then drawn to the skin.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import face_areas, sampling_matrix
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats, Ints, length, unit
from beastwright.rig.binding.skin_matching import FACING, REACH, SCATTERED
from beastwright.rig.skin_weights import Weights, heat_solver, strongest
from beastwright.rig.skinned_mesh import SkinnedMesh

_EDGE = 0.008  # A patch's edges are this fraction of the creature's size, or as long as those of its rim.
_SPLITS, _FLIPS, _PULLS = 7, 6, (0.03, 0.1, 0.2, 0.3, 0.3, 0.3)


class Patches(NamedTuple):
    """The vertices on the rims come first, and then the `inner` ones."""

    rim: Ints
    """These vertices of the mesh are round the holes."""
    inner: Floats
    faces: Ints
    sources: Ints
    """Each inner vertex takes its colour and shape keys from this vertex of the mesh."""


def patch(
    guide: SkinnedMesh, loops: Sequence[list[int]], positions: Floats, weights: Weights
) -> tuple[Patches, Weights]:
    """Return the patches for these loops of a mesh's vertices in the bind pose, and the inner vertices' weights."""
    rim, size = np.array([vertex for loop in loops for vertex in loop], int), np.ptp(guide.mesh.positions, axis=0).max()
    points, faces, start = positions[rim] / size, np.zeros((0, 3), int), 0
    for loop in loops:
        faces, start = np.vstack([faces, start + np.array(list(_filled(positions[loop])))]), start + len(loop)
    if loops:
        points, faces = _refined(points, faces, max(_EDGE, float(np.median(length(np.diff(points, axis=0))))))
    if len(points) == len(rim):
        return Patches(rim, points[:0], faces, rim[:0]), weights.taking(rim[:0])
    inner, inner_weights = _drawn_to_skin(guide, float(size), points, faces, weights.taking(rim))
    sources = rim[KDTree(points[: len(rim)]).query(inner)[1]]
    return Patches(rim, (inner * size).astype(np.float32).astype(float), faces, sources), inner_weights


def _filled(loop: Floats) -> Iterator[tuple[int, int, int]]:
    """Cut off the corner with the shortest diagonal, again and again. A rim that lies on two limbs closes over each."""
    count, points = len(loop), loop.tolist()
    before, after = ([(corner + step) % count for corner in range(count)] for step in (-1, 1))

    def entry(corner: int) -> tuple[float, int, int, int]:
        return math.dist(points[before[corner]], points[after[corner]]), before[corner], corner, after[corner]

    heap = sorted(map(entry, range(count)))
    while count > 2:
        _, last, corner, following = heapq.heappop(heap)
        if (before[corner], after[corner]) == (last, following):
            yield last, corner, following
            after[last], before[following], before[corner], count = following, last, -1, count - 1
            heapq.heappush(heap, entry(last))
            heapq.heappush(heap, entry(following))


def _refined(points: Floats, faces: Ints, edge: float) -> tuple[Floats, Ints]:
    for _ in range(_SPLITS):
        large = face_areas(points, faces) > edge**2
        middles = len(points) + np.arange(large.sum())
        fans = [np.column_stack([faces[large][:, pair], middles]) for pair in ([0, 1], [1, 2], [2, 0])]
        points, faces = np.vstack([points, points[faces[large]].mean(axis=1)]), np.vstack([faces[~large], *fans])
        for _ in range(_FLIPS):
            faces = _flipped(points, faces)
    return points, faces


def _flipped(points: Floats, faces: Ints) -> Ints:
    """Flip the edges that most break Delaunay's rule, at most one for each face."""
    starts, ends, across = (faces[:, order].ravel() for order in ([0, 1, 2], [1, 2, 0], [2, 0, 1]))
    keys, count = starts * len(points) + ends, len(points)
    order = keys.argsort()
    twins = order[np.searchsorted(keys, ends * count + starts, sorter=order) % len(keys)]
    cosines = (unit(points[starts] - points[across]) * unit(points[ends] - points[across])).sum(axis=1)
    free = (keys[twins] == ends * count + starts) & ~np.isin(across * count + across[twins], keys)
    faults = np.where(free & (across != across[twins]), cosines + cosines[twins], 0)
    worst = faults.reshape(-1, 3).argmin(axis=1) + 3 * np.arange(len(faces))
    own = worst[(faults[worst] < -1e-6) & (worst[twins[worst] // 3] == twins[worst])]
    diagonals = np.sort([across[own], across[twins[own]]], axis=0).T @ (count, 1)
    _, which, uses = np.unique(diagonals, return_inverse=True, return_counts=True)
    own, faces = own[uses[which] == 2], faces.copy()
    faces[own // 3] = np.column_stack([across[own], starts[own], across[twins[own]]])
    return faces


def _drawn_to_skin(
    guide: SkinnedMesh, size: float, points: Floats, faces: Ints, rim: Weights
) -> tuple[Floats, Weights]:
    """The patch keeps as far from the skin as its rim is."""
    mesh, count, joints = guide.mesh, len(rim.joints), len(guide.skeleton.names)
    samples = sampling_matrix(mesh.positions, mesh.faces, SCATTERED)
    skin = samples @ mesh.positions / size
    tree = KDTree(np.hstack([skin, unit(samples @ mesh.normals) * FACING]))
    half = sparse.csr_array((np.ones(faces.size), (faces.ravel(), faces[:, [1, 2, 0]].ravel())), (len(points),) * 2)
    links = sparse.csr_array((half + half.T) / 2)
    stiffness = sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links)[count:, count:]
    from_rim, points = links[count:, :count], points.copy()
    clearance = points[:count] - skin[KDTree(skin).query(points[:count])[1]]
    clearance = heat_solver(stiffness, np.full(len(points) - count, _PULLS[0]))(from_rim @ clearance)
    for pull in _PULLS:
        keys = np.hstack([points[count:] - clearance, vertex_normals(points, faces)[count:] * FACING])
        gaps, found = map(np.asarray, tree.query(keys, eps=0.2))
        heat = pull * np.exp(-((gaps / REACH) ** 2))[:, None]
        solve = heat_solver(stiffness, heat[:, 0])
        points[count:] = solve(from_rim @ points[:count] + heat * (skin[found] + clearance))
    seeds = (from_rim @ rim.table(joints)).toarray() + heat * (samples[found] @ guide.weights.table(joints)).toarray()
    table = solve(seeds)
    return points[count:], strongest(*np.nonzero(table > 0), table[table > 0])
