"""Finds each limb a way to be held that keeps it off the floor, and out of the body and the other limbs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from beastwright.core.anatomy.body import Chain, Role
from beastwright.core.anatomy.shaping import FLOOR_GAP
from beastwright.core.anatomy.solids import Solids
from beastwright.core.vectors import Floats, length

_BEADS_PER_STEP = 3
_ELBOW_ROOM = 0.35  # the share of a limb's own radius that must stay clear of other flesh


@dataclass(frozen=True, eq=False)
class Limb:
    """A left limb, which can be grown in several ways."""

    grow: Callable[[Any], list[Chain]]
    ways: Sequence[Any]
    """The most natural first."""

    @cached_property
    def natural(self) -> list[Chain]:
        return self.grow(self.ways[0])


def above_floor(chains: Sequence[Chain]) -> bool:
    return _sinking(chains) <= 0


class Room:
    """The space round a body, as limbs are fitted into it one by one."""

    def __init__(self, middle: Sequence[Chain]) -> None:
        self._body = Solids.of_all([chain.flesh for chain in middle])
        self._taken = np.array([[0, -1e3, 0, 0.0]])

    def fit(self, limb: Limb) -> list[Chain]:
        """The first way that is clear, or else the one that comes nearest."""
        tried = []
        for number, way in enumerate(limb.ways):
            chains = limb.grow(way) if number else limb.natural
            beads, intrusion = self._intrusion(chains)
            tried.append((intrusion, number, chains, beads))
            if intrusion <= 0:
                break
        _, _, chains, beads = min(tried, key=lambda entry: entry[:2])
        self._taken = np.concatenate([self._taken, beads])
        return chains

    def _intrusion(self, chains: Sequence[Chain]) -> tuple[Floats, float]:
        """The limb's beads that are out in the open, and how deep the worst of them is in anything."""
        first, own = chains[0], _beads(chains[0])
        beads = np.concatenate([own, *map(_beads, chains[1:]), *(_sheet(chain) for chain in chains)])
        gaps = self._body.measure(beads[:, :3])[0]
        open_air = np.ones(len(beads), bool)
        open_air[: len(own)] = np.maximum.accumulate(gaps[: len(own)] > 0.5 * own[:, 3])
        open_air &= length(beads[:, :3] - own[0, :3]) > 1.5 * own[0, 3]
        beads, gaps = beads[open_air], gaps[open_air]
        gaps = np.minimum(gaps, (cdist(beads[:, :3], self._taken[:, :3]) - self._taken[:, 3]).min(axis=1))
        gaps = np.minimum(gaps, beads[:, 0] - 0.5 * beads[:, 3])  # its twin is across the middle plane
        depth = float((_ELBOW_ROOM * beads[:, 3] - gaps).max(initial=0))
        return beads, depth + (0 if first.role is Role.LEG else 3 * max(_sinking(chains), 0))


def _sinking(chains: Sequence[Chain]) -> float:
    first = chains[0].flesh
    allowed = min(FLOOR_GAP, first.points[0, 1] - 1.3 * first.radii.max())  # its root may lie on the floor
    return float(allowed - min((chain.balls[:, 1] - chain.balls[:, 3]).min() for chain in chains))


def _beads(chain: Chain) -> Floats:
    """Spheres (n, 4) strung closely along the flesh."""
    rows = np.column_stack([chain.flesh.points, chain.flesh.radii.mean(axis=1)])
    return _between(len(rows)) @ rows


def _sheet(chain: Chain) -> Floats:
    """Points over the outer part of a wing's membrane, as beads of no size."""
    sheets = [m.ribs[1:, 2::2] for m in chain.membranes if not m.rayed]
    points = np.concatenate([np.zeros((0, 3)), *(((s[1:] + s[:-1]) / 2).reshape(-1, 3) for s in sheets)])
    return np.column_stack([points, np.zeros(len(points))])


@cache
def _between(rows: int) -> Floats:
    steps = _BEADS_PER_STEP if rows < 14 else 2
    at = np.arange((rows - 1) * steps + 1) / steps
    shares: Floats = np.maximum(1 - np.abs(at[:, None] - np.arange(rows)), 0)
    return shares
