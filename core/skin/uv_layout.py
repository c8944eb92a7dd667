"""Gives each tube's UV island its proportions, and packs the islands into a square."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from beastwright.core.vectors import Floats, Ints, cross, length

_CELLS = 1024  # The square is packed on a grid of this many cells a side.
_PADDING = 2  # Each island has this many cells to itself on every side.
_LONGEST = 0.6  # A longer island is cut across, into pieces of this fraction of the square's side.
_EVENNESS = 0.6  # From square texels (0) to texels of equal area, where a tube is thinner or thicker than its mean.


def lay_out(corners: Floats, places: Floats, islands: Ints, densities: Floats) -> Floats:
    """Return UVs (f, 4, 2) for the quads with these corners (f, 4, 3) and `places`, which are as in `TubeTopology`."""
    uvs = _unrolled(corners, places, islands) * densities[islands, None, None]
    islands = np.unique(islands, return_inverse=True)[1]
    low, sizes = _boxes(uvs, islands)
    longest = _LONGEST * np.sqrt(sizes.prod(axis=1).sum())
    cuts = np.ceil(sizes[:, 1] / longest - 0.2).clip(1)
    rows = np.floor(places[..., 1].mean(axis=1)).astype(int)
    bands = np.unique(islands * 4096 + rows + 64, return_inverse=True)[1]
    middles = (np.bincount(bands, uvs[..., 1].mean(axis=1)) / np.bincount(bands))[bands]
    pieces = ((middles - low[islands, 1]) / (sizes[islands, 1] + 1e-30) * cuts[islands]).astype(int)
    islands = np.unique(islands * 4096 + pieces, return_inverse=True)[1]
    low, sizes = _boxes(uvs, islands)
    scale, offsets, turned = _packed(sizes)
    uvs = (uvs - low[islands, None]) * scale
    across = np.stack([uvs[..., 1], sizes[islands, None, 0] * scale - uvs[..., 0]], axis=-1)
    uvs = (np.where(turned[islands, None, None], across, uvs) + offsets[islands, None] + _PADDING) / _CELLS
    return uvs * (1, -1) + (0, 1)


def _unrolled(corners: Floats, places: Floats, islands: Ints) -> Floats:
    """Each island is as wide as its mean circumference. Its rings stay straight, and are spaced as on the skin."""
    areas = length(cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])) / 2 + 1e-30
    first, second = places[:, 2] - places[:, 0], places[:, 3] - places[:, 1]
    flat = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2 + 1e-9
    diagonals = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
    across = length(diagonals[0] * second[:, 1:] - diagonals[1] * first[:, 1:]) / 2  # This is `flat` times dP/du.

    rings = np.floor(places[..., 1]).astype(int)
    count = int(islands.max()) + 1
    lowest, highest = np.full(count, 4096), np.full(count, -4096)
    np.minimum.at(lowest, islands, rings.min(axis=1))
    np.maximum.at(highest, islands, rings.max(axis=1))
    spans = np.maximum(highest - lowest + 2, 0)
    shifts = (np.cumsum(spans) - spans - lowest)[islands]
    bands, total = np.floor(places[..., 1].mean(axis=1)).astype(int) + shifts, int(spans.sum())
    band_areas, band_flat = np.bincount(bands, areas, total), np.bincount(bands, flat, total) + 1e-30
    round_about = np.bincount(bands, across, total) / band_flat
    band_islands = np.repeat(np.arange(count), spans)
    widths = np.bincount(band_islands, round_about * band_areas, count) / (np.bincount(islands, areas, count) + 1e-30)
    round_about = np.clip(round_about, 0.02 * widths[band_islands] + 1e-30, None)
    heights = band_areas / band_flat / round_about * (round_about / (widths[band_islands] + 1e-30)) ** _EVENNESS
    along = np.interp(places[..., 1] + shifts[:, None], np.arange(total + 1), np.append(0, heights.cumsum()))
    return np.stack([places[..., 0] * widths[islands, None], along], axis=-1)


def _boxes(uvs: Floats, islands: Ints) -> tuple[Floats, Floats]:
    """Return each island's lowest corner and its size."""
    low, high = (np.full((int(islands.max()) + 1, 2), far) for far in (np.inf, -np.inf))
    np.minimum.at(low, islands, uvs.min(axis=1))
    np.maximum.at(high, islands, uvs.max(axis=1))
    return low, np.maximum(high - low, 0)


def _packed(sizes: Floats) -> tuple[float, Floats, Ints]:
    """Return about the largest scale, in cells, at which the boxes fit, with their places and which are turned."""
    low, high = 0.0, _CELLS / float(np.sqrt(sizes.prod(axis=1).sum()))
    scale, best = 0.88 * high, None
    while best is None or high - low > 0.02 * high:
        if found := _skyline(np.ceil(sizes * scale).astype(int) + 2 * _PADDING):
            low, best = scale, (scale, *found)
        else:
            high = scale
        scale = (low + high) / 2 if best else 0.92 * scale
    return best


def _skyline(sizes: Ints) -> tuple[Floats, Ints] | None:
    """Drop each box, from the longest, where its top will be lowest and it leaves the least room under it."""
    skyline, places, turned = np.zeros(_CELLS, int), np.zeros((len(sizes), 2)), np.zeros(len(sizes), bool)
    for index in np.argsort(-(sizes.max(axis=1) + 0.3 * sizes.min(axis=1)), kind="stable").tolist():
        choices, under = [], np.concatenate([[0], skyline.cumsum()])
        for turn, (width, height) in enumerate((sizes[index].tolist(), sizes[index, ::-1].tolist())):
            if width <= _CELLS:
                floors = maximum_filter1d(skyline, width, origin=-(width // 2))[: _CELLS - width + 1]
                costs = 2.5 * floors - 1.5 * (under[width:] - under[:-width]) / width + 1e6 * (floors + height > _CELLS)
                x = int(costs.argmin())
                choices.append((float(costs[x]) + 0.3 * height, x, int(floors[x]), width, height, turn))
        cost, x, y, width, height, turn = min(choices, default=(1e6, 0, 0, 0, 0, 0))
        if cost >= 1e6:
            return None
        skyline[x : x + width], places[index], turned[index] = y + height, (x, y), turn
    return places, turned
