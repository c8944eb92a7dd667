"""Gives each tube's UV island its proportions, and packs the islands into a square."""

import numpy as np

from beastwright.core import soa
from beastwright.core.triangles import distinct
from beastwright.core.vectors import Floats, Ints

_CELLS = 1024  # The square is packed on a grid of this many cells a side.
_PADDING = 2  # Each island has this many cells to itself on every side.
_LONGEST = 0.6  # A longer island is cut across, into pieces of this fraction of the square's side.
_SMALL, _STRIP = 0.06, 0.09  # Islands under the first fraction of that side are packed in strips of about the second.
_EVENNESS = 0.6  # From square texels (0) to texels of equal area, where a tube is thinner or thicker than its mean.


def lay_out(corners: Floats, places: Floats, islands: Ints, densities: Floats) -> Floats:
    """Return UVs (f, 4, 2) for the quads with these corners (4, 3, f) and `places`, which are as in `TubeTopology`."""
    places = np.ascontiguousarray(places.T)
    uvs = _unrolled(corners, places, islands) * densities[islands]
    islands = distinct(islands)[1]
    low, sizes = _boxes(uvs, islands)
    longest = _LONGEST * np.sqrt(sizes.prod(axis=0).sum())
    cuts = np.ceil(sizes[1] / longest - 0.2).clip(1)
    bands = distinct(islands * 4096 + np.floor(places[1].mean(axis=0)).astype(int) + 64)[1]
    middles = (np.bincount(bands, uvs[1].mean(axis=0)) / np.bincount(bands))[bands]
    pieces = ((middles - low[1, islands]) / (sizes[1, islands] + 1e-30) * cuts[islands]).astype(int)
    islands = distinct(islands * 4096 + pieces)[1]
    low, sizes = _boxes(uvs, islands)
    scale, offsets, turned = _packed(sizes.T)
    uvs = (uvs - low.take(islands, axis=1)[:, None]) * scale
    uvs = np.where(turned[islands], np.array([uvs[1], sizes[0, islands] * scale - uvs[0]]), uvs)
    uvs = (uvs + (offsets.T + _PADDING).take(islands, axis=1)[:, None]) / _CELLS
    uvs[1] = 1 - uvs[1]
    return np.ascontiguousarray(uvs.T)


def _unrolled(corners: Floats, places: Floats, islands: Ints) -> Floats:
    """Each island is as wide as its mean circumference. Its rings stay straight, and are spaced as on the skin.

    The places and the result are (2, 4, f).
    """
    diagonals = corners[2] - corners[0], corners[3] - corners[1]
    areas = soa.length(soa.cross(*diagonals)) / 2 + 1e-30
    first, second = places[:, 2] - places[:, 0], places[:, 3] - places[:, 1]
    flat = np.abs(first[0] * second[1] - first[1] * second[0]) / 2 + 1e-9
    across = soa.length(diagonals[0] * second[1] - diagonals[1] * first[1]) / 2  # This is `flat` times dP/du.

    rings = np.floor(places[1]).astype(int)
    count = int(islands.max()) + 1
    lowest, highest = np.full(count, 4096), np.full(count, -4096)
    np.minimum.at(lowest, islands, rings.min(axis=0))
    np.maximum.at(highest, islands, rings.max(axis=0))
    spans = np.maximum(highest - lowest + 2, 0)
    shifts = (np.cumsum(spans) - spans - lowest)[islands]
    bands, total = np.floor(places[1].mean(axis=0)).astype(int) + shifts, int(spans.sum())
    band_areas, band_flat = np.bincount(bands, areas, total), np.bincount(bands, flat, total) + 1e-30
    round_about = np.bincount(bands, across, total) / band_flat
    band_islands = np.repeat(np.arange(count), spans)
    widths = np.bincount(band_islands, round_about * band_areas, count) / (np.bincount(islands, areas, count) + 1e-30)
    round_about = np.clip(round_about, 0.02 * widths[band_islands] + 1e-30, None)
    heights = band_areas / band_flat / round_about * (round_about / (widths[band_islands] + 1e-30)) ** _EVENNESS
    along = np.interp(places[1] + shifts, np.arange(total + 1), np.append(0, heights.cumsum()))
    return np.array([places[0] * widths[islands], along])


def _boxes(uvs: Floats, islands: Ints) -> tuple[Floats, Floats]:
    """Return the islands' lowest corners and their sizes, each as (2, islands)."""
    low, high = (np.full((2, int(islands.max()) + 1), far) for far in (np.inf, -np.inf))
    for axis, values in enumerate(uvs):
        np.minimum.at(low[axis], islands, values.min(axis=0))
        np.maximum.at(high[axis], islands, values.max(axis=0))
    return low, np.maximum(high - low, 0)


def _packed(sizes: Floats) -> tuple[float, Floats, Ints]:
    """Return about the largest scale, in cells, at which the boxes fit, with their places and which are turned."""
    low, high = 0.0, _CELLS / float(np.sqrt(sizes.prod(axis=1).sum()))
    scale, best = 0.88 * high, None
    while best is None or high - low > 0.02 * high:
        if found := _placed(np.ceil(sizes * scale).astype(int) + 2 * _PADDING):
            low, best = scale, (scale, *found)
        else:
            high = scale
        scale = (low + high) / 2 if best else 0.92 * scale
    return best


def _placed(sizes: Ints) -> tuple[Floats, Ints] | None:
    """Small boxes of similar heights stand side by side in strips, each of which is packed as one box."""
    standing = (sizes.max(axis=1) < _SMALL * _CELLS) & (sizes[:, 0] > sizes[:, 1])
    sizes = np.where(standing[:, None], sizes[:, ::-1], sizes)
    strips: list[list[int]] = []
    which, shifts, open_strip = np.zeros(len(sizes), int), np.zeros(len(sizes), int), -1
    order = np.argsort(-sizes[:, 1], kind="stable")
    for index, (width, height) in zip(order.tolist(), sizes[order].tolist(), strict=True):
        small = max(width, height) < _SMALL * _CELLS
        run, tallest = strips[open_strip] if open_strip >= 0 else (_CELLS, 0)
        if small and run + width <= _STRIP * _CELLS and height >= 0.8 * tallest:
            which[index], shifts[index], strips[open_strip][0] = open_strip, run, run + width
        else:
            which[index], open_strip = len(strips), len(strips) if small else open_strip
            strips.append([width, height])
    if not (found := _skyline(np.array(strips))):
        return None
    places, turned = found[0][which], found[1][which]
    places[np.arange(len(sizes)), turned.astype(int)] += shifts
    return places, turned ^ standing


def _skyline(sizes: Ints) -> tuple[Floats, Ints] | None:
    """Drop each box, from the longest, where its top will be lowest and it leaves the least room under it."""
    skyline, under = np.zeros(_CELLS, np.int16), np.zeros(_CELLS + 1, int)
    places, turned = np.zeros((len(sizes), 2)), np.zeros(len(sizes), bool)
    order = np.argsort(-(sizes.max(axis=1) + 0.3 * sizes.min(axis=1)), kind="stable")
    for index, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if max(size) > _CELLS:
            return None
        choices, floors, span = [], skyline, 1
        np.add.accumulate(skyline, dtype=int, out=under[1:])
        for width, height, turn in sorted([(*size, False), (*size[::-1], True)]):
            while span < width:  # Each floor is the highest of the next `span` cells.
                step = min(span, width - span)
                floors, span = np.maximum(floors[:-step], floors[step:]), span + step
            costs = 2.5 * floors - 1.5 / width * (under[width:] - under[:-width])
            if floors[x := int(costs.argmin())] > _CELLS - height:
                costs[floors > _CELLS - height] = np.inf
                x = int(costs.argmin())
            choices.append((float(costs[x]) + 0.3 * height, x, int(floors[x]), width, height, turn))
        cost, x, y, width, height, turn = min(choices)
        if cost == np.inf:
            return None
        skyline[x : x + width], places[index], turned[index] = y + height, (x, y), turn
    return places, turned
