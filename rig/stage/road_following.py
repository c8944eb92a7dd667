"""Herds that walk along roads."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.stage.roads import RoadLine, RoadNetwork
from beastwright.core.stage.stage import Herd, place_of
from beastwright.core.vectors import Floats, Places
from beastwright.rig.stage.neighbours import NOTHING, Bodies, neighbours

_SLOWEST = 0.5  # of its pace, to fit a short road
_SPACINGS = (1.0, 1.15, 1.35, 1.7, 2.3)  # wider ones are tried until nobody touches on a bend


class Column(NamedTuple):
    places: Places
    """The places are (members, times), for as many members as fit."""
    yaws: Floats
    speed: float


class Traffic:
    """Gives each herd a stretch of its nearest road to itself. One that is alone on a ring goes round it."""

    def __init__(self, network: RoadNetwork, times: Floats, herds: Sequence[Herd]) -> None:
        self._network, self._times = network, times
        self._users = Counter(self._road_of(herd) for herd in herds if herd.action == "walk" and network.lines)
        self._taken: dict[int, list[tuple[float, float]]] = defaultdict(list)

    def shares(self, herd: Herd) -> bool:
        return self._users[self._road_of(herd)] > 1

    def march(self, herd: Herd, bodies: Bodies, speed: float) -> Column:
        index = self._road_of(herd)
        line, seconds = self._network.lines[index], float(np.ptp(self._times))
        sample = int(np.abs(line.places - place_of(herd)).argmin())
        sign = 1 if (np.exp(1j * herd.turn) / line.ways[sample]).real >= 0 else -1
        low, high = self._free_stretch(index, sample * line.step)
        circling = line.ring and not self.shares(herd)
        for spacing in _SPACINGS:
            backs, lanes = _ranks(herd, bodies, line.road.width, spacing)
            tails = np.maximum.accumulate(backs + bodies.lengths / 2)
            travel = (
                0 if circling else float(np.clip(high - low - tails[-1], *np.multiply((_SLOWEST, 1), speed * seconds)))
            )
            count, pace = int((tails + travel <= high - low).sum()), travel / seconds or speed
            needed = float(tails[max(count - 1, 0)]) + travel
            middle = sample * line.step + sign * (travel + pace * self._times[0] + backs[0] - needed / 2)
            middle = middle if circling else min(max(middle, low + needed / 2), high - needed / 2)
            fronts = middle + sign * (needed / 2 - travel + pace * (self._times - self._times[0]))
            along, reach = fronts - sign * backs[:, None], 0.35 * sign * bodies.lengths[:, None]
            rear, front = (_on(line, along + end, lanes[:, None]) for end in (-reach, reach))
            places, yaws = (rear + front) / 2, np.unwrap(np.angle(front - rear))
            if not _touching(bodies.first(count), places[:count], yaws[:count]):
                break
        self._taken[index].append((middle - needed / 2, middle + needed / 2))
        return Column(places[:count], yaws[:count], pace)

    def _road_of(self, herd: Herd) -> int:
        return int(self._network.nearest(np.array([place_of(herd)])).lines[0])

    def _free_stretch(self, index: int, near: float) -> tuple[float, float]:
        ends = [0.0, *(end for stretch in sorted(self._taken[index]) for end in stretch)]
        stretches = zip(ends[::2], [*ends[1::2], self._network.lines[index].length], strict=True)
        return max(stretches, key=lambda stretch: (stretch[0] <= near <= stretch[1], stretch[1] - stretch[0]))


def _ranks(herd: Herd, bodies: Bodies, width: float, spacing: float) -> tuple[Floats, Floats]:
    """Return how far each is behind the leader's nose, and to one side of the road's middle."""
    rng, lane = np.random.default_rng(herd.seed), 2.1 * float(bodies.radii.max())
    count = max(math.floor(width / lane), 1)
    filled, backs, lanes = np.zeros(count), [], []
    for number, (length, radius) in enumerate(zip(bodies.lengths.tolist(), bodies.radii.tolist(), strict=True)):
        chosen = int(filled.argmin()) if number else count // 2
        gap = length * rng.uniform(0.08, 0.15 + 0.5 * herd.variety) * (number > 0)
        backs.append(filled[chosen] + (gap + length / 2) * spacing)
        lanes.append((chosen + 0.5 + rng.uniform(-1, 1) * max(0.48 - radius * count / width, 0)) / count - 0.5)
        filled[chosen] = backs[-1] + length / 2 * spacing
        filled = filled.clip(0.6 * bodies.lengths[0])
    return np.array(backs), width * np.array(lanes)


def _on(line: RoadLine, along: Floats, aside: Floats) -> Places:
    runs, along = np.arange(len(line.places)) * line.step, along % line.length if line.ring else along
    return np.asarray(np.interp(along, runs, line.places) + 1j * aside * np.interp(along, runs, line.ways))


def _touching(bodies: Bodies, places: Places, yaws: Floats) -> bool:
    moments = (bodies.discs(places[:, step], yaws[:, step]) for step in range(0, places.shape[1], 3))
    return any(len(neighbours(discs, NOTHING, 0).gaps) for discs in moments)
