"""Cuts a rectangle of faces out of a tube, and bridges its border to another tube."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from beastwright.core.skin.cage.builder import FITTED, OWNER, POSITION, RELAXED, CageBuilder, Patch
from beastwright.core.skin.cage.topology import Grid, border, resampling, stepped_counts
from beastwright.core.vectors import Floats, Ints, length

FORBIDDEN = 1e3
_WINDOW = 6  # A hole lies within this many faces of the one that is nearest to its middle.
_LONGEST_SIDE = 8
_MIDLINE = 0.3  # A face beside the midline costs this much, so that twins leave some skin between them.
_NEIGHBOURING = 0.12  # A face beside one hole costs this much to use for another.


class Hole(NamedTuple):
    loop: Ints
    uvs: Floats
    """Each vertex of the loop has its place in the host's UV island."""
    island: int | None
    """A hole that lies across a seam has none."""


def cut(patch: Patch, grid: Grid, rows: range, columns: range) -> Hole:
    """The columns may go beyond either end of a grid that wraps."""
    width = grid.faces.shape[1]
    faces = grid.faces[rows.start : rows.stop, np.arange(columns.start, columns.stop) % width]
    around = np.arange(columns.start - 1, columns.stop + 1)
    around = around % width if grid.wraps else around.clip(0, width - 1)
    patch.cost[grid.faces[max(rows.start - 1, 0) : rows.stop + 1, around]] += _NEIGHBOURING
    patch.kept[faces], patch.cost[faces] = False, FORBIDDEN
    corners, lines = np.arange(columns.start, columns.stop + 1), slice(rows.start, rows.stop + 1)
    laps = np.floor_divide(corners, width) if corners[0] < 0 or corners[-1] > width else 0 * corners
    uvs = grid.uvs[lines, corners - laps * width] + np.outer(laps, (1, 0))
    island = None if np.ptp(laps) else int(patch.islands[faces[0, 0]])
    loop = border(grid.vertices[lines, corners - laps * width])
    return Hole(loop, border(uvs - (laps[0], 0)), island)


def best_hole(
    builder: CageBuilder,
    patch: Patch,
    middle: Floats,
    worth: Callable[[Floats], Floats],
    on_midline: bool,
    least: int = 1,
) -> Hole | None:
    """Cut the free rectangle near a point whose faces' centres are worth most. Each side has `least` faces or more."""
    centres = builder.positions[patch.quads].sum(axis=1) / 4
    distances, cost = length(centres - middle), patch.cost
    if patch.on_midline and not on_midline:
        cost = cost + FORBIDDEN * (centres[:, 0] < 0)
        cost = cost + _MIDLINE * (np.abs(builder.positions[patch.quads, 0]).min(axis=1) < 1e-6 * np.abs(centres[:, 0]))
        distances = distances + FORBIDDEN * (centres[:, 0] < 0)
    nearest = sorted((float(distances[grid.faces].min()), index) for index, grid in enumerate(patch.grids))
    best: tuple[float, Grid, range, range] | None = None
    for distance, index in nearest[:3]:
        grid = patch.grids[index]
        if best and distance > 2 * nearest[0][0] + float(
            length(np.ptp(builder.positions[grid.vertices[:2, 0]], axis=0))
        ):
            break
        height, width = grid.faces.shape
        row, column = divmod(int(distances[grid.faces].argmin()), width)
        rows = np.arange(max(row - _WINDOW, 0), min(row + _WINDOW + 1, height))
        columns = np.arange(max(column - _WINDOW, 0), min(column + _WINDOW + 1, width))
        if grid.wraps:
            columns = column + np.arange(-_WINDOW, _WINDOW + 1)
        faces = grid.faces[rows[:, None], columns % width]
        widest = min(_LONGEST_SIDE, width // 2) if grid.wraps else _LONGEST_SIDE
        (tall, row_spans), (wide, column_spans) = (
            _intervals(len(each), least, most, on_midline) for each, most in ((rows, _LONGEST_SIDE), (columns, widest))
        )
        if not (len(tall) and len(wide)):
            continue
        scores = tall @ (worth(centres[faces.ravel()]).reshape(faces.shape) - cost[faces]) @ wide.T
        scores -= 0.02 * np.abs(tall.sum(axis=1)[:, None] - wide.sum(axis=1))
        if on_midline:
            xs = centres[faces, 0]
            scores -= FORBIDDEN * (np.abs(tall @ xs @ wide.T) > 1e-4 * (tall @ np.abs(xs) @ wide.T))
        i, j = divmod(int(scores.argmax()), len(wide))
        if scores[i, j] > (best[0] if best else -FORBIDDEN / 2):
            spans = row_spans[i] + rows[0], column_spans[j] + columns[0]
            best = float(scores[i, j]), grid, range(*spans[0]), range(*spans[1])
    return cut(patch, *best[1:]) if best else None


@cache
def _intervals(count: int, least: int, most: int, even: bool) -> tuple[Floats, Ints]:
    """Return every run of places as a row of ones and zeros, and as its start and stop."""
    sizes = [size for size in range(least, most + 1) if not (even and size % 2)]
    spans = np.array([(start, start + size) for size in sizes for start in range(count - size + 1)], int).reshape(-1, 2)
    places = np.arange(count)
    return ((places >= spans[:, :1]) & (places < spans[:, 1:])).astype(float), spans


def aligned(builder: CageBuilder, loop: Ints, ring: Floats, on_midline: bool) -> Ints:
    """Start a loop at the vertex that joins it to a ring of points with the least twist."""
    own, other = builder.positions[loop], resampling(len(ring), len(loop)) @ ring
    rolls = (np.arange(len(loop))[:, None] + np.arange(len(loop))) % len(loop)
    agreement = np.einsum("rpi,pi->r", own[rolls], other - other.mean(axis=0))
    if on_midline:
        agreement[np.argsort(np.abs(own[:, 0]))[2:]] = -np.inf
    chosen: Ints = loop[rolls[agreement.argmax()]]
    return chosen


def between(start: Floats, end: Floats, least: int) -> tuple[Floats, list[int]]:
    """Return the rows and sizes of rings that lead from one ring of rows to another. They belong to the second."""
    counts = stepped_counts(len(start), len(end), least)
    rings = [np.zeros((0, end.shape[1]))]
    for number, count in enumerate(counts, 1):
        first, last = (resampling(len(each), count) @ each for each in (start, end))
        ring = first + (last - first) * number / (len(counts) + 1)
        ring[:, OWNER:] = end[np.arange(count) * len(end) // count, OWNER:]
        ring[:, RELAXED], ring[:, FITTED] = 1, last[:, FITTED]
        rings.append(ring)
    return np.concatenate(rings), counts


def bridge(builder: CageBuilder, loop: Ints, first: Floats, most: int) -> tuple[Floats, list[int]]:
    """Return rings from a hole's loop to a limb's first ring, as many as keep the faces about square."""
    start = builder.table[loop]
    gaps = length(resampling(len(first), len(loop)) @ first[:, POSITION] - start[:, POSITION])
    side = length(start[1:, POSITION] - start[:-1, POSITION]).mean()
    builder.table[loop, RELAXED] = np.maximum(builder.table[loop, RELAXED], 0.7)
    return between(start, first, min(max(round(0.5 * (gaps.mean() + gaps.max()) / side) - 1, 1), most))
