"""Cuts a rectangle of faces out of a tube, and bridges its border to another tube."""

import math
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.cage.builder import (
    FITTED,
    INFLATED,
    OWNER,
    POSITION,
    RELAXED,
    CageBuilder,
    Patch,
    Rings,
    filled_cap,
    middle_of,
)
from beastwright.core.skin.cage.head_shape import RINGS
from beastwright.core.skin.cage.sweeps import DOME_LATITUDE
from beastwright.core.skin.cage.topology import QuadGrid, border_places, resampling, rolls, square_cap, stepped_counts
from beastwright.core.vectors import Floats, Ints, length

FORBIDDEN = 1e3
_WINDOW = 6  # A hole lies within this many faces of the one that is nearest to its middle.
_LONGEST_SIDE = 8
_FURTHEST = 2.0  # A hole's nearest face is within this many radii of the ball that it is for.
_ANYWHERE = 10  # A limb that finds no room there may be joined from this many times as far away.
_DENSITIES = {ChainType.HEAD: 2.0, ChainType.EAR: 1.4, ChainType.FINGER: 1.3, ChainType.TRAILING: 0.7}
_MIDLINE = 0.3  # A face beside the midline costs this much, so that twins leave some skin between them.
_NEIGHBOURING = 0.12  # A face beside one hole costs this much to use for another.


class Hole(NamedTuple):
    loop: Ints
    uvs: Floats
    """Each vertex of the loop has its place in the host's UV island."""
    island: int | None
    """A hole that lies across a seam has none."""


def cut(patch: Patch, grid: QuadGrid, rows: range, columns: range) -> Hole:
    """The columns may go beyond either end of a grid that wraps."""
    width, first, stop = grid.faces.shape[1], columns.start, columns.stop
    around = np.arange(first - 1, stop + 1)
    faces = grid.faces[rows.start : rows.stop].take(around[1:-1], axis=1, mode="wrap")
    beside = grid.faces[max(rows.start - 1, 0) : rows.stop + 1]
    patch.cost[beside.take(around, axis=1, mode="wrap" if grid.wraps else "clip")] += _NEIGHBOURING
    patch.kept[faces], patch.cost[faces] = False, FORBIDDEN
    lines, corners = border_places(len(rows), len(columns))
    lines, corners, island = lines + rows.start, corners + first, int(patch.islands[faces[0, 0]])
    if first >= 0 and stop <= width:
        return Hole(grid.vertices[lines, corners], grid.uvs[lines, corners], island)
    laps, corners = np.divmod(corners, width)
    uvs = grid.uvs[lines, corners]
    uvs[:, 0] += laps - laps[0]
    return Hole(grid.vertices[lines, corners], uvs, island if first // width == stop // width else None)


def best_hole(
    builder: CageBuilder,
    patch: Patch,
    middle: Floats,
    radius: float,
    worth: Callable[[Floats], Floats],
    on_midline: bool,
    least: int = 1,
) -> Hole | None:
    """Cut the free rectangle near a ball whose faces' centres are worth most. Each side has `least` faces or more."""
    centres, cost = builder.centres_of(patch), patch.cost
    distances = length(centres - middle)
    if patch.on_midline and not on_midline:
        cost = cost + FORBIDDEN * (centres[:, 0] < 0) + _MIDLINE * patch.beside_midline
    distances[cost >= FORBIDDEN] = np.inf
    nearest = sorted((float(distances.take(grid.faces).min()), index) for index, grid in enumerate(patch.grids))
    size = math.dist(*builder.positions[patch.quads[distances.argmin(), ::2]].tolist())
    choices = [
        _best_rectangle(
            patch.grids[index],
            distances,
            centres,
            lambda faces: worth(centres.T.take(faces, axis=1).T) - cost[faces],
            on_midline,
            least,
        )
        for distance, index in nearest[:3]
        if distance < min(nearest[0][0] + radius + 0.5 * size, _FURTHEST * radius + size)
    ]
    score, grid, rows, columns = max(
        choices, key=lambda choice: choice[0], default=(-FORBIDDEN, None, range(0), range(0))
    )
    return cut(patch, grid, rows, columns) if grid and score > -FORBIDDEN / 2 else None


def nearest_hole(builder: CageBuilder, patch: Patch, middle: Floats, radius: float, on_midline: bool) -> Hole | None:
    """Cut the nearest small rectangle that is free, for a limb that starts on a jaw, a lip or another limb's place."""

    def worth(faces: Floats) -> Floats:
        return np.asarray(-0.1 * length(faces - middle) / radius)

    search = partial(best_hole, builder, patch, middle, _ANYWHERE * radius, worth, on_midline)
    return search(least=2) or search(least=1)


def _best_rectangle(
    grid: QuadGrid, distances: Floats, centres: Floats, worth: Callable[[Ints], Floats], centred: bool, least: int
) -> tuple[float, QuadGrid | None, range, range]:
    """A `centred` rectangle is symmetric about the midline."""
    width = grid.faces.shape[1]
    row, column = divmod(int(distances[grid.faces].argmin()), width)
    top, left, right = max(row - _WINDOW, 0), column - _WINDOW, column + _WINDOW + 1
    left, right = (left, right) if grid.wraps else (max(left, 0), min(right, width))
    faces = grid.faces[top : row + _WINDOW + 1].take(np.arange(left, right), axis=1, mode="wrap")
    tall, row_spans = _intervals(len(faces), least, _LONGEST_SIDE, centred)
    wide, column_spans = _intervals(
        right - left, least, min(_LONGEST_SIDE, width // 2 if grid.wraps else width), centred
    )
    if not (len(tall) and len(wide)):
        return -FORBIDDEN, None, range(0), range(0)
    scores = tall @ worth(faces.ravel()).reshape(faces.shape) @ wide.T
    scores -= 0.02 * np.abs(row_spans[:, 2:] - column_spans[:, 2])
    if centred:
        xs = centres[faces, 0]
        scores -= FORBIDDEN * (np.abs(tall @ xs @ wide.T) > 1e-4 * (tall @ np.abs(xs) @ wide.T))
    i, j = divmod(int(scores.argmax()), len(wide))
    return float(scores[i, j]), grid, range(*row_spans[i, :2] + top), range(*column_spans[j, :2] + left)


@cache
def _intervals(count: int, least: int, most: int, even: bool) -> tuple[Floats, Ints]:
    """Return every run of places as a row of ones and zeros, and as its start, stop and size."""
    sizes = [size for size in range(least, most + 1) if not (even and size % 2)]
    spans = np.array([(start, start + size, size) for size in sizes for start in range(count - size + 1)], int).reshape(
        -1, 3
    )
    places = np.arange(count)
    return ((places >= spans[:, :1]) & (places < spans[:, 1:2])).astype(float), spans


def aligned(builder: CageBuilder, loop: Ints, ring: Floats, on_midline: bool) -> Ints:
    """Start a loop at the vertex that joins it to a ring of points with the least twist."""
    own, other = builder.positions[loop], resampling(len(ring), len(loop)) @ ring
    turned = rolls(len(loop))
    agreement = own.take(turned, axis=0).reshape(len(loop), -1) @ (other - middle_of(other)).ravel()
    if on_midline:
        agreement[np.abs(own[:, 0]).argsort()[2:]] = -np.inf
    chosen: Ints = loop[turned[agreement.argmax()]]
    return chosen


def between(start: Floats, end: Floats, least: int) -> Rings:
    """Return rings that lead from one ring of rows to another. They belong to the second."""
    counts = stepped_counts(len(start), len(end), least)
    rings = [np.zeros((0, end.shape[1]))]
    for number, count in enumerate(counts, 1):
        first, last = resampling(len(start), count) @ start, resampling(len(end), count) @ end
        ring = first + (last - first) * (number / (len(counts) + 1))
        ring[:, OWNER:] = end[:, OWNER:].take(np.arange(0, count * len(end), len(end)) // count, axis=0)
        ring[:, RELAXED], ring[:, FITTED] = 1, last[:, FITTED]
        rings.append(ring)
    return Rings(np.concatenate(rings), counts)


def add_branch(
    builder: CageBuilder, hole: Hole | None, rings: Rings, base: Floats | None, on_midline: bool, most: int = 4
) -> tuple[Patch, Ints]:
    """Join rings to a hole by at most so many more. With no hole, close them with a dome of height `base`."""
    loop, cap = None, None
    if hole:
        loop = aligned(builder, hole.loop, rings.first[:, POSITION], on_midline)
        start, first = builder.table.take(loop, axis=0), rings.first
        gaps = length(resampling(len(first), len(loop)) @ first[:, POSITION] - start[:, POSITION]).tolist()
        side = sum(length(start[1:, POSITION] - start[:-1, POSITION]).tolist()) / (len(loop) - 1)
        builder.table[loop, RELAXED] = np.maximum(start[:, RELAXED], 0.7 * start[:, INFLATED])
        wanted = round((sum(gaps) / len(gaps) + max(gaps)) / side / 2) - 1
        rings = between(start, first, min(max(wanted, 1), most)).then(rings)
    else:
        cap = square_cap(rings.counts[0])
        inside = filled_cap(rings.first[-np.arange(rings.counts[0])], cap, base, DOME_LATITUDE)
        rings = rings._replace(rows=np.concatenate([rings.rows, inside]))
    owners = rings.rows[:, OWNER].take([0, *accumulate(rings.counts[:-1])]).astype(int).tolist()
    if (tip := builder.body.chains[owners[-1]]).face:  # The rings before a head's template are in its neck's island.
        neck = builder.body.index[tip.parent or ""]
        owners[:-RINGS] = [neck if owner == owners[-1] else owner for owner in owners[:-RINGS]]
    roles = {owner: builder.body.chains[owner].role for owner in set(owners)}
    owners = [owners[0] if roles[owner] is ChainType.TRAILING else owner for owner in owners]
    islands = {owner: builder.add_island(_DENSITIES.get(roles[owner], 1.0)) for owner in dict.fromkeys(owners)}
    return builder.add_tube(
        loop, rings.rows, rings.counts, (cap, rings.cap), [islands[each] for each in owners], on_midline
    )
