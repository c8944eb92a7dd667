"""The connectivity of a tube of quad rings, with grids that close its ends.

A ring runs anticlockwise about the tube's direction, and starts at the seam. A grid's faces and its border are
anticlockwise as seen from outside.
"""

from functools import cache, lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from beastwright.core.skin.mesh import Corners
from beastwright.core.vectors import Floats, Ints

CapSize = tuple[int, int]
"""This is a cap's number of columns and of rows. The seam meets the middle of its first row."""


class QuadGrid(NamedTuple):
    """A grid is a regular patch of a tube, in which holes can be cut."""

    vertices: Ints  # (rows + 1, columns + 1)
    faces: Ints  # (rows, columns)
    uvs: Floats  # (rows + 1, columns + 1, 2)
    wraps: bool


class TubeTopology(NamedTuple):
    """The vertices are those of the rings, then those inside the last cap, then those inside the first."""

    quads: Ints
    uvs: Floats
    """Each corner (f, 4, 2) has a fraction of a turn from -0.5 to 0.5, and a ring number. Caps continue as flaps."""
    grids: tuple[QuadGrid, ...]
    """They are in order along the tube, caps included."""
    rings: Ints
    """Each vertex of a ring has that ring's number."""
    turns: Floats
    """It is this fraction of the way round."""
    kite_tips: Ints
    """Each row (k, 2) has the vertex of a kite that has three edges, and the ring that it should lean toward."""


def grid_quads(vertices: Corners) -> Corners:
    """Return the faces (rows, columns, 4, ...) of a grid of vertex numbers, or of values."""
    return np.stack([vertices[:-1, :-1], vertices[:-1, 1:], vertices[1:, 1:], vertices[1:, :-1]], axis=2)


def border(grid: Corners) -> Corners:
    return np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])


def square_cap(sides: int) -> CapSize:
    """Return the squarest cap that has an edge on the midline."""
    columns = 2 * ((sides + 2) // 8) or 1
    return columns, sides // 2 - columns


@lru_cache(maxsize=1024)
def tube_topology(counts: tuple[int, ...], first: CapSize | None, last: CapSize | None) -> TubeTopology:
    """Join rings with these even numbers of vertices. A ring may have up to twice as many as its neighbour."""
    starts = np.cumsum([0, *counts])
    quads, uvs, grids, tips = [], [], [], [np.zeros((0, 2), int)]
    faces = ring = 0

    def add_grid(vertices: Ints, places: Floats, wraps: bool) -> None:
        nonlocal faces
        shape = len(vertices) - 1, vertices.shape[1] - 1
        grids.append(QuadGrid(vertices, faces + np.arange(shape[0] * shape[1]).reshape(shape), places, wraps))
        quads.append(grid_quads(vertices).reshape(-1, 4))
        uvs.append(grid_quads(places).reshape(-1, 4, 2))
        faces += len(quads[-1])

    for count, run in groupby(counts):
        if ring:
            later, columns, tip = _kite_band(counts[ring - 1], count)
            sides = np.where(later, count, counts[ring - 1])
            quads.append(starts[ring - 1 + later] + columns % sides)
            uvs.append(np.stack([columns / sides - 0.5, ring - 1.0 + later], axis=-1))
            widening = count > counts[ring - 1]
            tips.append(np.column_stack([starts[ring - 1 + widening] + tip, 0 * tip + ring - 2 + 3 * widening]))
            faces += len(columns)
        rows, columns = np.arange(ring, ring + len(list(run)))[:, None], np.arange(count + 1)
        if len(rows) > 1:
            add_grid(starts[rows] + columns % count, _pairs(columns / count - 0.5, rows), wraps=True)
        ring += len(rows)

    total = int(starts[-1])
    for end, size, way in ((-1, last, 1), (0, first, -1)):
        if size:
            (width, height), count = size, counts[end]
            cap = np.zeros((height + 1, width + 1), int)
            places = border(np.arange(cap.size).reshape(cap.shape))
            cap.flat[places] = starts[:-1][end] + way * (np.arange(count) - width // 2) % count
            cap[1:-1, 1:-1] = total + np.arange((width - 1) * (height - 1)).reshape(height - 1, width - 1)
            total += (width - 1) * (height - 1)
            across = way * ((2 * width + height - width // 2 - np.arange(width + 1)) / count - 0.5)
            along = (len(counts) - 1) * (way > 0) + way * np.arange(height, -1, -1)[:, None]
            add_grid(cap, _pairs(across, along), wraps=False)
            grids.insert(len(grids) if end else 0, grids.pop())

    rings = np.repeat(np.arange(len(counts)), counts)
    turns = (np.arange(len(rings)) - starts[rings]) / np.array(counts)[rings]
    all_quads, all_uvs, kite_tips = np.concatenate(quads), np.concatenate(uvs), np.concatenate(tips)
    kite_tips = kite_tips[(kite_tips[:, 1] >= 0) & (kite_tips[:, 1] < len(counts))]
    leaning = np.zeros(total)
    leaning[kite_tips[:, 0]] = 0.35 * (kite_tips[:, 1] - rings[kite_tips[:, 0]])
    all_uvs[..., 1] += leaning[all_quads]
    return TubeTopology(all_quads, all_uvs, tuple(grids), rings, turns, kite_tips)


def _pairs(across: Floats, along: Ints) -> Floats:
    return np.stack(np.broadcast_arrays(across, along), axis=-1)


@cache
def _kite_band(before: int, after: int) -> tuple[Ints, Ints, Ints]:
    """Join two unequal rings. Each kite has one corner on the smaller ring and three on the larger.

    Returns whether each corner is on the later ring, its place in its ring, and the place of each kite's tip.
    """
    fewer, kites = min(before, after), abs(after - before) // 2
    half = [round(fewer * (index + 0.5) / kites) for index in range(kites // 2)]
    places = {*half, *(fewer - place for place in half), *[fewer // 2] * (kites % 2)}
    corners, tips, fine = [], [], 0
    for coarse in range(fewer):
        if coarse in places:
            corners.append([(0, coarse), (1, fine + 2), (1, fine + 1), (1, fine)])
            tips.append(fine + 1)
            fine += 2
        corners.append([(0, coarse), (0, coarse + 1), (1, fine + 1), (1, fine)])
        fine += 1
    table = np.array(corners)
    if before > after:
        return 1 - table[:, ::-1, 0], table[:, ::-1, 1], np.array(tips)
    return table[..., 0], table[..., 1], np.array(tips)


@cache
def resampling(before: int, after: int) -> Floats:
    """Return the matrix (after, before) that spaces another number of points round a ring."""
    gaps = (np.arange(after)[:, None] * before / after - np.arange(before) + before / 2) % before - before / 2
    return np.asarray(np.maximum(1 - np.abs(gaps), 0))


@cache
def cap_filling(size: CapSize) -> tuple[Floats, Floats]:
    """Return the matrix that fills a cap from its ring as a Coons patch, and each new point's squared radius."""
    width, height = size
    count = 2 * (width + height)
    grid = np.zeros((height + 1, width + 1, count))
    places = border(np.arange((height + 1) * (width + 1)).reshape(height + 1, -1))
    grid.reshape(-1, count)[places, (np.arange(count) - width // 2) % count] = 1
    up, across = np.linspace(0, 1, height + 1)[:, None, None], np.linspace(0, 1, width + 1)[:, None]
    rest = grid - grid[:1] * (1 - up) - grid[-1:] * up
    matrix = (grid - rest + rest[:, :1] * (1 - across) + rest[:, -1:] * across)[1:-1, 1:-1].reshape(-1, count)
    return matrix, np.abs(matrix @ np.exp(2j * np.pi * np.arange(count) / count)) ** 2


def stepped_counts(before: int, after: int, least: int) -> list[int]:
    """Return the sizes of at least `least` rings between two others, each at most twice as large as its neighbour."""
    fewer, more = sorted((before, after))
    steps = [fewer * 2**power for power in range(1, 5) if fewer * 2**power < more]
    steps = steps if before < after else steps[::-1]
    lead = [before] if least > len(steps) + 1 else []
    return [*lead, *steps, *[after] * least][: max(least, len(steps))]


def gradual(counts: list[int]) -> list[int]:
    """Enlarge rings until none has less than half as many sides as a neighbour."""
    for _ in range(2):
        counts = list(accumulate(counts[::-1], lambda last, own: own if last <= 2 * own else 4 * -(-last // 8)))
    return counts
