"""Roads as smooth, evenly sampled lines, and the distance from any point to them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial import KDTree

from beastwright.core.stage.stage import Road
from beastwright.core.vectors import Floats, Places

_SAMPLES_ACROSS = 256  # This many samples span the terrain.
_MOST_SAMPLES = 2000  # This is the limit for one road.
_CURVE_SAMPLES = 16  # The curve between two points is measured with this many samples.


class RoadLine(NamedTuple):
    """This is a road's centre line."""

    road: Road
    places: Places
    ring: bool

    @property
    def step(self) -> float:
        return float(np.abs(np.diff(self.places)).mean())

    @property
    def length(self) -> float:
        return self.step * (len(self.places) - 1)

    @property
    def ways(self) -> Places:
        """Return the unit tangents."""
        ways: Places = np.gradient(self.places)
        if self.ring:
            ways[0] = ways[-1] = ways[0] + ways[-1]
        return np.asarray(np.exp(1j * np.angle(ways)))


class NearestRoad(NamedTuple):
    clearances: Floats
    """These are distances from the edge of the nearest road, which are negative on it."""
    places: Places
    """These are the nearest points on its centre line."""
    lines: np.ndarray


def flat(places: Places) -> Floats:
    """Convert complex positions to the real array (..., 2) that SciPy needs."""
    return np.stack([places.real, places.imag], axis=-1)


def within(places: Places, reach: float) -> Places:
    """Clamp positions to a square about the origin."""
    return np.asarray(places.real.clip(-reach, reach) + 1j * places.imag.clip(-reach, reach))


def knots_of(road: Road, size: float) -> Places:
    return within(np.array(road.points) @ (1j, 1), size / 2)


@lru_cache(maxsize=512)
def line_of(road: Road, size: float) -> RoadLine | None:
    """Return a spline through the road's points, or None if fewer than two of them differ."""
    knots = knots_of(road, size)
    knots = knots[np.append(True, np.abs(np.diff(knots)) > 1e-3)]
    if len(knots) < 2:
        return None
    chords, ring = np.diff(knots), len(knots) > 3 and bool(knots[0] == knots[-1])
    ways, runs = chords / np.abs(chords), np.append(0, np.cumsum(np.abs(chords)))
    around = np.concatenate([ways[-1:], ways, ways[:1]] if ring else [ways[:1], ways, ways[-1:]])
    spans = np.pad(np.abs(chords), 1, "wrap" if ring else "edge")
    # The longer side sets the direction, so that a straight street stays straight.
    tangents = np.exp(1j * np.angle(around[:-1] * spans[:-1] + around[1:] * spans[1:]))
    fractions = np.linspace(0, len(chords), _CURVE_SAMPLES * len(chords) + 1)
    curve = CubicHermiteSpline(runs, flat(knots), flat(tangents))(np.interp(fractions, np.arange(len(knots)), runs))
    dense = within(curve @ (1, 1j), size / 2)
    along = np.append(0, np.cumsum(np.abs(np.diff(dense))))
    count = min(int(along[-1] / size * _SAMPLES_ACROSS) + 3, _MOST_SAMPLES)
    return RoadLine(road, np.interp(np.linspace(0, along[-1], count), along, dense), ring)


class RoadNetwork:
    def __init__(self, roads: Sequence[Road], size: float) -> None:
        self.lines = [line for road in roads if (line := line_of(road, size))]
        self._groups = []
        for width in {line.road.width for line in self.lines}:
            chosen = {index: line.places for index, line in enumerate(self.lines) if line.road.width == width}
            places, owners = np.concatenate(list(chosen.values())), np.repeat([*chosen], [*map(len, chosen.values())])
            self._groups.append((width, places, owners, KDTree(flat(places))))

    def nearest(self, places: Places) -> NearestRoad:
        found = NearestRoad(np.full(places.shape, np.inf), places.copy(), np.zeros(places.shape, int))
        for width, middles, owners, tree in self._groups:
            distances, samples = map(np.asarray, tree.query(flat(places)))
            nearer = distances - width / 2 < found.clearances
            for best, values in zip(found, (distances - width / 2, middles[samples], owners[samples]), strict=True):
                best[nearer] = values[nearer]
        return found


@lru_cache(maxsize=2)
def network_of(roads: tuple[Road, ...], size: float) -> RoadNetwork:
    return RoadNetwork(roads, size)
