"""The height of the ground, which is layered noise with the road beds cut into it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter

from beastwright.core.stage.roads import network_of
from beastwright.core.stage.stage import Road, Terrain
from beastwright.core.vectors import Floats, Places, places_of, smoothstep

CELLS = 128
"""The grid has this many cells along each side."""
_HILLS_ACROSS, _LAYERS, _ROUGHNESS = 2.1, 5, 0.4  # Each layer is twice as fine as the last, and 0.4 as high.
_LATTICE = 64
_RAY_STEPS = 600


def noise(places: Places, seed: int, layers: int, roughness: float = 0.5) -> Floats:
    """Return octaves of Perlin noise, within about ±1. The first octave has one bump per unit."""
    gradients = np.exp(2j * np.pi * np.random.default_rng(seed).random((_LATTICE, _LATTICE)))
    total = np.zeros(places.shape)
    for layer in range(layers):
        turned = (places + 17.3 + 9.1j) * 2**layer * np.exp(0.6j * layer)
        (rows, down), (columns, across) = np.divmod(turned.real, 1), np.divmod(turned.imag, 1)
        eases = [fraction**3 * (10 - 15 * fraction + 6 * fraction**2) for fraction in (down, across)]
        for i, j in np.ndindex(2, 2):
            gradient = gradients[(rows.astype(int) + i) % _LATTICE, (columns.astype(int) + j) % _LATTICE]
            weight = (eases[0] if i else 1 - eases[0]) * (eases[1] if j else 1 - eases[1])
            total += roughness**layer * weight * (gradient.real * (down - i) + gradient.imag * (across - j))
    return 1.4 * total


def grid_of(size: float) -> Places:
    """Return the corners of the cells, with rows along x."""
    steps = np.linspace(-size / 2, size / 2, CELLS + 1)
    return np.asarray(steps + 1j * steps[:, None])


def hills(terrain: Terrain, places: Places) -> Floats:
    """Return the heights without roads. They continue beyond the terrain's edge."""
    low, high = _extremes(terrain.seed)
    return (_unscaled(places / terrain.size, terrain.seed) - low) / (high - low) * terrain.height


def _unscaled(places: Places, seed: int) -> Floats:
    return noise(places * _HILLS_ACROSS, seed, _LAYERS, _ROUGHNESS)


@lru_cache(maxsize=8)
def _extremes(seed: int) -> tuple[float, float]:
    values = _unscaled(grid_of(1), seed)
    return float(values.min()), float(values.max())


@dataclass(frozen=True, eq=False)
class HeightMap:
    terrain: Terrain
    roads: tuple[Road, ...]
    heights: Floats
    """There is a height for each point of `grid_of`."""

    @property
    def size(self) -> float:
        return self.terrain.size

    def at(self, places: Places) -> Floats:
        """Return heights on the triangles that are drawn and exported.

        Outside the terrain, the edge's height is used.
        """
        u, v = (np.clip(part / self.size + 0.5, 0, 1 - 1e-9) * CELLS for part in (places.imag, places.real))
        i, j, heights = u.astype(int), v.astype(int), self.heights
        u, v = u - i, v - j
        corner = np.where(u > v, heights[i + 1, j], heights[i, j + 1])
        far, near = np.maximum(u, v), np.minimum(u, v)
        return np.asarray(heights[i, j] * (1 - far) + corner * (far - near) + heights[i + 1, j + 1] * near)

    def hit(self, start: Floats, direction: Floats) -> Floats | None:
        """Return where a ray first meets the ground, or None if it misses the terrain."""
        low, high = 0.0, float(np.linalg.norm(start)) + self.size
        for _ in range(2):
            runs = np.linspace(low, high, _RAY_STEPS)
            points = start + runs[:, None] * direction
            under = (points[:, 1] <= self.at(places_of(points))) & (np.abs(points[:, ::2]) <= self.size / 2).all(axis=1)
            if not under.any():
                return None
            first = int(under.argmax())
            low, high = runs[max(first - 1, 0)], runs[first]
        point: Floats = points[first]
        return point


@lru_cache(maxsize=2)
def height_map_of(terrain: Terrain, roads: tuple[Road, ...]) -> HeightMap:
    """A road's bed is level from side to side, and smoother along its length than the hills are."""
    grid, network, cell = grid_of(terrain.size), network_of(roads, terrain.size), terrain.size / CELLS
    heights = hills(terrain, grid)
    if network.lines:
        near = network.nearest(grid)
        widths, depths = np.array([(line.road.width, line.road.depth) for line in network.lines]).T[:, near.lines]
        beds = HeightMap(terrain, (), gaussian_filter(heights, 2, mode="nearest")).at(near.places) - depths
        shoulders = 0.7 * widths + 2 * cell + 2 * np.abs(depths)
        fractions = smoothstep(1, 0, (near.clearances - cell) / shoulders)
        heights = heights + gaussian_filter(fractions * (beds - heights), 0.8, mode="nearest")
    return HeightMap(terrain, roads, heights)
