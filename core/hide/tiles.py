"""Generates the repeating pictures that coverings are made of. Their rows run along the body, toward the tail."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from beastwright.core.vectors import Floats, smoothstep

SIDE, VOLUME_SIDE = 256, 48
CELLS = 8
"""A tile is this many scales wide. Its heights are in the width of one scale."""
CUTOFF = 0.4
"""A card is cut away where its opacity is lower."""
GRAINS = 6
"""The noise volume is this many grains wide."""
TEXEL_STEP = 1 / 7000
"""A stored texel is a 16-bit multiple of this, and so is between -4.68 and 4.68."""
_ALONG, _ACROSS = (np.indices((SIDE, SIDE), np.float32) + 0.5) / SIDE
_Channels = tuple[Floats, Floats, Floats | float, Floats | float]


class Tile(IntEnum):
    """Those up to `STONE` turn into grains where their rows cannot continue."""

    SCALES = 0
    SCUTES = 1
    ARMOUR = 2
    STONE = 3
    SKIN = 4
    WET = 5
    FUR = 6
    FEATHERS = 7
    CHITIN = 8
    MEMBRANE = 9
    FIN = 10
    VANE = 11
    HORN = 12
    TOOTH = 13
    IRIS = 14
    FACETS = 15
    FUR_CARD = 16
    FEATHER_CARD = 17


def all_tiles() -> NDArray[np.float32]:
    """Draw them anew, for a caller that does not keep them."""
    return np.fromiter(map(_tile, Tile), np.dtype((np.float32, (SIDE, SIDE, 4))), len(Tile))


@cache
def stored_tiles() -> NDArray[np.int16]:
    """Return all of the tiles in half the memory, as multiples of `TEXEL_STEP`."""
    tiles = (np.rint(_tile(each) / TEXEL_STEP).astype(np.int16) for each in Tile)
    return np.fromiter(tiles, np.dtype((np.int16, (SIDE, SIDE, 4))), len(Tile))


def stored_tile(which: Tile) -> NDArray[np.float32]:
    return np.asarray(stored_tiles()[which] * np.float32(TEXEL_STEP))


def _tile(which: Tile) -> NDArray[np.float32]:
    """Return texels (SIDE, SIDE, 4) of height, tone, a number from -1 to 1 for each cell, and roughness.

    The tones have a mean of 1, so a covering keeps its coat's colour. A card has its opacity in place of a height.
    """
    height, tone, cell, roughness = _GENERATORS[which](np.random.default_rng(int(which)))
    weights = height if which >= Tile.FUR_CARD else None
    channels = np.broadcast_arrays(height, tone / np.average(tone, weights=weights), cell, roughness)
    return np.stack(channels, axis=-1, dtype=np.float32)


@cache
def noise_volume() -> NDArray[np.float32]:
    """Return a repeating cube of three smooth noises with a deviation of 1, and of grains that are 0 at their edges."""
    rng, steps = np.random.default_rng(3), (np.arange(VOLUME_SIDE, dtype=np.float32) + 0.5) / VOLUME_SIDE * GRAINS
    waves = np.fft.fftfreq(VOLUME_SIDE, 1 / VOLUME_SIDE) ** 2
    spectrum = 1 / (1 + (waves[:, None, None] + waves[:, None] + waves[: VOLUME_SIDE // 2 + 1]) / 14) ** 1.6
    spectrum[0, 0, 0] = 0
    noises = np.fft.irfftn(
        np.fft.rfftn(rng.normal(size=(3, *[VOLUME_SIDE] * 3)), axes=(1, 2, 3)) * spectrum, axes=(1, 2, 3)
    )
    seeds, first = rng.uniform(0.25, 0.75, (3, *[GRAINS] * 3)).astype(np.float32), np.floor(steps - 0.5).astype(int)
    nearest, second = np.full((2, *[VOLUME_SIDE] * 3), 9, np.float32)
    for corner in np.ndindex(2, 2, 2):
        cells = np.ix_(*(first + each for each in corner))
        own = seeds[:, *(each % GRAINS for each in cells)]
        squared = sum((own[axis] + (cells[axis] - np.ix_(steps, steps, steps)[axis])) ** 2 for axis in range(3))
        nearest, second = np.minimum(nearest, squared), np.minimum(second, np.maximum(nearest, squared))
    grains = np.minimum(2.2 * (np.sqrt(second) - np.sqrt(nearest)), 1)
    return np.stack([*(noises / noises.std()), grains], axis=-1, dtype=np.float32)


def _noise(rng: Generator, across: float, along: float) -> Floats:
    """Return noise with a deviation of 1, and up to about this many waves each way."""
    waves = np.fft.fftfreq(SIDE, 1 / SIDE)
    spectrum = np.exp(-((waves[:, None] / along) ** 2) - (waves[: SIDE // 2 + 1] / across) ** 2)
    spectrum[0, 0] = 0
    values = np.fft.irfft2(spectrum * np.exp(2j * np.pi * rng.random(spectrum.shape)))
    return np.asarray(values / values.std(), np.float32)


def _cells(rng: Generator, across: int, along: int, jitter: float, stagger: float = 0.5) -> tuple[Floats, ...]:
    """Return the distance to a cell's edge, a number for the cell, and the offsets across and along from its middle."""
    seeds = rng.uniform(-1, 1, (along, across, 3)).astype(np.float32) * np.array([jitter, jitter, 1], np.float32)
    x, y = _ACROSS[0] * across, _ALONG[:, 0] * along
    nearest, second = np.full((2, SIDE, SIDE), 9, np.float32)
    found = np.zeros((3, SIDE, SIDE), np.float32)
    for row in (np.floor(y - 0.5), np.floor(y - 0.5) + 1):
        shifted, rows = x - stagger * (np.arange(along, dtype=np.float32)[:, None] % 2), row.astype(int) % along
        for column in (np.floor(shifted) + step for step in (-1, 0, 1)):
            own = seeds[np.arange(along)[:, None], column.astype(int) % across]
            aside, back = (shifted - column - 0.5 - own[..., 0])[rows], (y - row - 0.5)[:, None] - own[rows, :, 1]
            squared = aside * aside + back * back
            np.copyto(found, (own[rows, :, 2], aside, back), where=squared < nearest)
            nearest, second = np.minimum(nearest, squared), np.minimum(second, np.maximum(nearest, squared))
    return np.sqrt(second) - np.sqrt(nearest), *found


def _scales(rng: Generator) -> _Channels:
    edge, cell, _, back = _cells(rng, CELLS, CELLS + 2, 0.17)
    inside, grit = smoothstep(0, 0.2, edge), _noise(rng, 50, 50)
    height = 0.15 * smoothstep(-0.1, 0.55, edge) + inside * (0.07 * back + 0.015 * cell) + 0.002 * grit
    return height, (0.42 + 0.58 * inside) * (1 + 0.2 * cell + 0.22 * back + 0.03 * grit), cell, 0.78 - 0.36 * inside


def _scutes(rng: Generator) -> _Channels:
    rows = 4 * _ALONG + 0.03 * _noise(rng, 2, 3)
    back, grain = rows % 1, _noise(rng, 40, 4)
    inside, cell = smoothstep(0, 0.22, back) * smoothstep(1, 0.92, back), np.sin(np.floor(rows) % 4 * 2.4)
    return (
        inside * (0.12 + 0.22 * back) + 0.004 * grain,
        (0.4 + 0.6 * inside) * (1 + 0.04 * grain + 0.06 * cell),
        cell,
        0.75 - 0.33 * inside,
    )


def _armour(rng: Generator) -> _Channels:
    edge, cell, aside, back = _cells(rng, 4, 4, 0.13, stagger=0)
    inside, pits = smoothstep(0, 0.16, edge), _noise(rng, 30, 30)
    keel = np.maximum(1 - np.hypot(2.3 * aside, 1.8 * (back - 0.08)), 0) * (0.8 + 0.3 * cell)
    height = 0.22 * smoothstep(-0.05, 0.4, edge) + 0.6 * keel + 0.008 * pits
    return height, (0.35 + 0.65 * inside) * (1 + 0.16 * cell + 0.6 * keel + 0.05 * pits), cell, 0.8 - 0.32 * inside


def _stone(rng: Generator) -> _Channels:
    edge, cell, aside, back = _cells(rng, 3, 2, 0.33)
    grit, flakes = _noise(rng, 45, 35), _noise(rng, 14, 6)
    inside, chips = smoothstep(0, 0.14, edge + 0.018 * flakes), smoothstep(0, 0.12, _cells(rng, 9, 6, 0.4)[0])
    height = (
        inside * (0.42 + 0.3 * cell * aside + 0.25 * back + 0.12 * cell + 0.06 * chips) + 0.03 * flakes + 0.012 * grit
    )
    return (
        height,
        (0.3 + 0.7 * inside) * (0.85 + 0.15 * chips) * (1 + 0.18 * cell + 0.1 * grit + 0.07 * flakes),
        cell,
        0.88,
    )


def _skin(rng: Generator) -> _Channels:
    lines, pores = smoothstep(0, 0.45, _cells(rng, 11, 22, 0.42)[0]), smoothstep(1, 2.4, _noise(rng, 55, 55))
    _, cell, aside, back = _cells(rng, 4, 4, 0.35)
    warts = smoothstep(0.13, 0.03, np.hypot(aside, back)) * (cell > 0.55)
    folds, blotches = np.abs(_noise(rng, 2.5, 7)) ** 0.6, _noise(rng, 9, 9)
    height = 0.03 * lines - 0.012 * pores + 0.09 * warts + 0.035 * folds
    tone = (0.84 + 0.16 * lines) * (1 - 0.14 * pores - 0.2 * warts + 0.05 * blotches) * (0.86 + 0.16 * folds)
    return height, tone, 0.3 * blotches, 0.62 - 0.1 * lines + 0.03 * blotches


def _wet(rng: Generator) -> _Channels:
    _, cell, aside, back = _cells(rng, 6, 6, 0.33)
    warts = smoothstep(0, 1, 1 - np.hypot(aside, back) / (0.26 + 0.2 * cell))
    beads, freckles = smoothstep(0, 0.7, _cells(rng, 22, 22, 0.4)[0]), _noise(rng, 18, 18)
    height = warts * (0.2 + 0.14 * cell) + 0.022 * beads + 0.03 * _noise(rng, 5, 5)
    return (
        height,
        1 + 0.35 * warts - 0.35 * smoothstep(0.9, 1.7, freckles) + 0.06 * beads,
        0.35 * freckles,
        0.24 + 0.14 * warts,
    )


def _fur(rng: Generator) -> _Channels:
    hairs, locks = _noise(rng, 75, 10), _noise(rng, 22, 5)
    return 0.006 * hairs + 0.012 * locks, np.exp(0.26 * hairs + 0.2 * locks), 0.35 * hairs + 0.35 * locks, 0.8


def _feathers(rng: Generator) -> _Channels:
    """Each row's round tips lie over the roots of the next."""
    rows, numbers = 6, rng.uniform(-1, 1, (6, 5))
    aside, back, cell = np.zeros((3, SIDE, SIDE))
    for earlier in (0, 1, 2):
        row = np.floor(rows * _ALONG) - earlier
        x, y = 5 * _ACROSS + 0.5 * (row % 2), (rows * _ALONG - row) / 2.2
        tip = y + 1.5 * (x % 1 - 0.5) ** 2
        own = numbers[row.astype(int) % rows, x.astype(int) % 5]
        aside, back, cell = np.where(tip < 1, [x % 1 - 0.5, tip, own], [aside, back, cell])
    barbs = np.sin(70 * (back - 0.9 * np.abs(aside)))
    return 0.3 * back + 0.008 * barbs, (0.25 + 0.9 * back) * (1 + 0.07 * barbs + 0.1 * cell), cell, 0.62


def _chitin(rng: Generator) -> _Channels:
    back = (_ALONG + 0.035 * np.cos(2 * np.pi * _ACROSS)) % 1
    plate, rim = smoothstep(0, 0.16, back) * smoothstep(1, 0.975, back), smoothstep(0.84, 0.94, back)
    pits, streaks = smoothstep(0.9, 2, _noise(rng, 36, 36)), _noise(rng, 16, 2.5)
    height = plate * (0.25 + 0.75 * np.sqrt(back) + 0.08 * rim) - 0.02 * pits + 0.014 * streaks
    tone = (0.2 + 0.8 * plate) * (0.72 + 0.35 * back + 0.4 * rim) * (1 - 0.25 * pits + 0.06 * streaks)
    return height, tone, 0.25 * streaks, 0.72 - 0.32 * plate + 0.2 * pits


def _membrane(rng: Generator) -> _Channels:
    """Large veins enclose a net of small ones, and the skin is darker near them."""
    wander = _noise(rng, 8, 8)
    edge = _cells(rng, 2, 4, 0.42)[0] + 0.012 * wander
    veins, twigs = smoothstep(0.05, 0, edge), smoothstep(0.1, 0, _cells(rng, 5, 12, 0.42)[0] + 0.02 * wander)
    tone = (1 - 0.45 * veins - 0.22 * twigs) * (0.75 + 0.25 * smoothstep(0, 0.5, edge))
    return 0.04 * veins + 0.012 * twigs + 0.004 * _noise(rng, 3, 30), tone, 0.0, 0.55


def _fin(rng: Generator) -> _Channels:
    """Each row has a ray along it."""
    rays, flecks = np.abs(np.sin(CELLS * np.pi * _ALONG + 0.06 * _noise(rng, 2, 2))), _noise(rng, 5, 40)
    return 0.004 * flecks - 0.09 * np.sqrt(rays), (1.25 - 0.7 * np.sqrt(rays)) * np.exp(0.1 * flecks), 0.0, 0.45


def _vane(rng: Generator) -> _Channels:
    aside = np.abs(np.arange(SIDE) - SIDE // 2)
    barbs = _noise(rng, 0.5, 26)[:, 0][(np.arange(SIDE)[:, None] - aside) % SIDE]
    shaft = smoothstep(0.03, 0.0, np.minimum(_ACROSS, 1 - _ACROSS))
    return 0.025 * barbs + 0.1 * shaft, np.exp(0.2 * barbs + 0.3 * shaft), 0.0, 0.72


def _horn(rng: Generator) -> _Channels:
    rings, fibres = _noise(rng, 0.8, 11), _noise(rng, 40, 2)
    return 0.035 * rings + 0.012 * fibres, np.exp(0.13 * rings + 0.09 * fibres), 0.0, 0.48 - 0.04 * rings


def _tooth(rng: Generator) -> _Channels:
    fibres = _noise(rng, 24, 1.5)
    return 0.008 * fibres, np.exp(0.06 * fibres), 0.0, 0.3


def _iris(rng: Generator) -> _Channels:
    fibres = _noise(rng, 22, 5)
    return 0 * fibres, np.exp(0.36 * fibres), 0.0, 0.1


def _facets(rng: Generator) -> _Channels:
    edge, cell, _, _ = _cells(rng, CELLS, CELLS + 2, 0.0)
    return 0.02 * smoothstep(0, 0.6, edge), (0.45 + 0.55 * smoothstep(0, 0.3, edge)) * (1 + 0.1 * cell), 0.0, 0.2


def _fur_card(rng: Generator) -> _Channels:
    """Two locks lie side by side. The hairs of each lean together toward their tips."""
    opacity, tone, x = np.zeros((SIDE, SIDE), np.float32), np.ones((SIDE, SIDE), np.float32), 2 * _ACROSS[:1]
    for lock, root, end, shade, sway in rng.uniform((0, -1, 0.55, -1, -1), (2, 1, 0.99, 1, 1), (44, 5)).tolist():
        t = _ALONG[:, :1] / end
        line = int(lock) + 0.5 + 0.43 * root * (1 - 0.5 * t**1.5) + 0.16 * sway * t**2
        width = 0.02 * np.sqrt(np.clip(1 - t, 0, 1)) * smoothstep(0.25 * abs(shade) - 0.02, 0.3, t)
        hair = np.clip((width - np.abs(x - line)) * SIDE / 2 + 0.5, 0, 1) * (width > 0)
        opacity, tone = np.maximum(opacity, hair), tone + (np.exp(0.3 * shade) - tone) * hair
    return opacity, tone * (0.72 + 0.65 * _ALONG), 0.0, 0.7


def _feather_card(rng: Generator) -> _Channels:
    aside = np.abs(2 * _ACROSS % 1 - 0.5)
    barbs = _noise(rng, 0.5, 45)[:, 0][((_ALONG - 0.6 * aside + 0.4 * (_ACROSS > 0.5)) * SIDE).astype(int) % SIDE]
    outline = 0.45 * np.sqrt(np.clip(1 - np.abs(2 * _ALONG - 0.97) ** 3 / 0.95, 0, 1)) + 0.012 * barbs
    opacity = smoothstep(0, 0.02, outline - aside) * (outline > 0.06)
    tone = np.exp(0.07 * barbs) * (0.5 + 0.7 * _ALONG) * (1 - 0.3 * smoothstep(0.025, 0.005, aside) + 0.5 * aside)
    return opacity, tone, 0.0, 0.55


_GENERATORS: dict[Tile, Callable[[Generator], _Channels]] = {
    Tile.SCALES: _scales, Tile.SCUTES: _scutes, Tile.ARMOUR: _armour, Tile.STONE: _stone, Tile.SKIN: _skin,
    Tile.WET: _wet, Tile.FUR: _fur, Tile.FEATHERS: _feathers, Tile.CHITIN: _chitin, Tile.MEMBRANE: _membrane,
    Tile.FIN: _fin, Tile.VANE: _vane, Tile.HORN: _horn, Tile.TOOTH: _tooth, Tile.IRIS: _iris,
    Tile.FACETS: _facets, Tile.FUR_CARD: _fur_card, Tile.FEATHER_CARD: _feather_card,
}  # fmt: skip
