"""Triangulates a hole in a mesh, and refines the triangles by splitting and flipping (Liepa)."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from beastwright.core.skin.mesh import face_areas
from beastwright.core.vectors import Floats, Ints, unit

_SPLITS, _FLIPS = 7, 6


def rims(positions: Floats, faces: Ints) -> Iterator[list[int]]:
    """Yield the loops of vertices round a set of faces, in the faces' own direction. Seams count as shut."""
    _, firsts, points = np.unique(positions[faces.ravel()], True, True, axis=0)
    corners = faces.ravel()[firsts][points].reshape(-1, 3)
    onward = defaultdict[int, list[int]](list)
    for start, end in zip(corners.ravel().tolist(), corners[:, [1, 2, 0]].ravel().tolist(), strict=True):
        if start in onward[end]:
            onward[end].remove(start)
        elif start != end:
            onward[start].append(end)
    for first in list(onward):
        path, places = [first], {first: 0}
        while onward[path[-1]]:
            if (vertex := onward[path[-1]].pop()) in places:
                yield path[places[vertex] :]
                while path[-1] != vertex:
                    del places[path.pop()]
            else:
                places[vertex] = len(path)
                path.append(vertex)


def filled(points: Floats, loops: Iterable[Sequence[int]]) -> Ints:
    """Return triangles (t, 3) that close each loop of points, and run the same way round."""
    faces = [[loop[corner] for corner in face] for loop in loops for face in _ears(points[list(loop)])]
    return np.array(faces, int).reshape(-1, 3)


def _ears(loop: Floats) -> Iterator[tuple[int, int, int]]:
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


def refined(points: Floats, faces: Ints, edge: float) -> tuple[Floats, Ints]:
    """Add points after the given ones, until no triangle is larger than a square with this edge."""
    for _ in range(_SPLITS):
        large = face_areas(points, faces) > edge**2
        if not large.any():
            break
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
