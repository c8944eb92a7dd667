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

KITE_LEAN = 0.35
"""A kite's tip moves this far toward the next ring, or it would lie on the line between its neighbours."""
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
    later_rings: Ints
    """Each face is just before this ring, or closes it."""
    kite_tips: Ints
    """The rows (2, k) have the vertex of each kite that has three edges, and the one that it should lean toward."""


class _Piece(NamedTuple):
    """This is a run of rings or a cap, with its vertices, faces and rings numbered from its own first."""

    grid: QuadGrid
    quads: Ints
    uvs: Floats


def grid_quads(vertices: Corners) -> Corners:
    """Return the faces (rows, columns, 4, ...) of a grid of vertex numbers, or of values."""
    return np.stack([vertices[:-1, :-1], vertices[:-1, 1:], vertices[1:, 1:], vertices[1:, :-1]], axis=2)


def border(grid: Corners) -> Corners:
    return np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])


@cache
def border_places(rows: int, columns: int) -> Ints:
    """Return the rows and the columns (2, n) of the vertices round so many faces."""
    return border(np.indices((rows + 1, columns + 1)).transpose(1, 2, 0)).T.copy()


@cache
def rolls(count: int) -> Ints:
    """Row i has the places round a ring, starting from place i."""
    return np.add.outer(np.arange(count), np.arange(count)) % count


@cache
def circle(count: int) -> Floats:
    """Return evenly spaced complex numbers of size 1."""
    return np.exp(2j * np.pi * np.arange(count) / count)


def square_cap(sides: int) -> CapSize:
    """Return the squarest cap that has an edge on the midline."""
    columns = 2 * ((sides + 2) // 8) or 1
    return columns, sides // 2 - columns


@lru_cache(maxsize=64)
def tube_topology(counts: tuple[int, ...], first: CapSize | None, last: CapSize | None) -> TubeTopology:
    """Join rings with these even numbers of vertices. A ring may have up to twice as many as its neighbour."""
    starts = [0, *accumulate(counts)]
    quads, uvs, grids, tips, leanings = [], [], [], [], []
    faces = ring = 0

    def add_piece(piece: _Piece, numbers: Ints, first_ring: int) -> None:
        nonlocal faces
        vertices, own_faces, places, wraps = piece.grid
        grids.append(QuadGrid(numbers.take(vertices), faces + own_faces, _along(places, first_ring), wraps))
        quads.append(numbers.take(piece.quads))
        uvs.append(_along(piece.uvs, first_ring))
        faces += own_faces.size

    for count, run in groupby(counts):
        if ring:
            band, places, kites = _kite_band(counts[ring - 1], count)
            quads.append(starts[ring - 1] + band)
            uvs.append(_along(places, ring - 1))
            faces += len(band)
            own, toward = (ring, ring + 1) if count > counts[ring - 1] else (ring - 1, ring - 2)
            for kite in kites if 0 <= toward < len(counts) else ():
                ahead = round(kite / counts[own] * counts[toward]) % counts[toward]
                tips.append((starts[own] + kite, starts[toward] + ahead))
                leanings.append(KITE_LEAN * (toward - own))
        if (rings := len(list(run))) > 1:
            add_piece(_sleeve(count, rings), np.arange(starts[ring], starts[ring + rings]), ring)
        ring += rings

    total = starts[-1]
    for end, size, way in ((len(counts) - 1, last, 1), (0, first, -1)):
        if size:
            inside = range(total, total := total + (size[0] - 1) * (size[1] - 1))
            add_piece(_cap(size, way), np.array([*range(starts[end], starts[end + 1]), *inside]), end)
            grids.insert(len(grids) if way > 0 else 0, grids.pop())

    all_quads, all_uvs, kite_tips = np.concatenate(quads), np.concatenate(uvs), np.array(tips, int).reshape(-1, 2).T
    if tips:
        leaning = np.zeros(total)
        leaning[kite_tips[0]] = leanings
        all_uvs[..., 1] += leaning.take(all_quads)
    later_rings = np.ceil(all_uvs[..., 1] @ np.full(4, 0.25)).astype(int).clip(0, len(counts) - 1)
    return TubeTopology(all_quads, all_uvs, tuple(grids), later_rings, kite_tips)


def _along(uvs: Floats, rings: int) -> Floats:
    moved = uvs.copy()
    moved.reshape(-1)[1::2] += rings
    return moved


@lru_cache(maxsize=128)
def _sleeve(count: int, rings: int) -> _Piece:
    rows, columns = np.arange(rings)[:, None], np.arange(count + 1)
    return _piece(count * rows + columns % count, _pairs(columns / count - 0.5, rows), wraps=True)


@cache
def _cap(size: CapSize, way: int) -> _Piece:
    """It closes a last (1) or a first (-1) ring, whose vertices come before those inside."""
    (width, height), count = size, 2 * sum(size)
    cap = np.zeros((height + 1, width + 1), int)
    cap[*border_places(height, width)] = way * (np.arange(count) - width // 2) % count
    cap[1:-1, 1:-1] = count + np.arange((width - 1) * (height - 1)).reshape(height - 1, width - 1)
    across = way * ((2 * width + height - width // 2 - np.arange(width + 1)) / count - 0.5)
    return _piece(cap, _pairs(across, way * np.arange(height, -1, -1)[:, None]), wraps=False)


def _piece(vertices: Ints, places: Floats, wraps: bool) -> _Piece:
    quads = grid_quads(vertices)
    grid = QuadGrid(vertices, np.arange(quads.size // 4).reshape(quads.shape[:2]), places, wraps)
    return _Piece(grid, quads.reshape(-1, 4), grid_quads(places).reshape(-1, 4, 2))


def _pairs(across: Floats, along: Ints) -> Floats:
    return np.stack(np.broadcast_arrays(across, along), axis=-1)


@cache
def _kite_band(before: int, after: int) -> tuple[Ints, Floats, list[int]]:
    """Join two unequal rings. Each kite has one corner on the smaller ring and three on the larger.

    Returns the faces, their UVs, and the place of each kite's tip in its ring.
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
    later, columns = (1 - table[:, ::-1, 0], table[:, ::-1, 1]) if before > after else (table[..., 0], table[..., 1])
    sides = np.where(later, after, before)
    return before * later + columns % sides, np.stack([columns / sides - 0.5, 1.0 * later], axis=-1), tips


@lru_cache(maxsize=128)
def differences(count: int) -> Floats:
    """Return the matrix that does as `numpy.gradient` along a line of so many points."""
    return np.asarray(np.gradient(np.eye(count), axis=0))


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
    for _ in range(2 if max(counts) > 2 * min(counts) else 0):
        counts = list(accumulate(counts[::-1], lambda last, own: own if last <= 2 * own else 4 * -(-last // 8)))
    return counts
