"""Painting, scattering and erasing props."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.stage.buildings import PLOT
from beastwright.core.stage.props import discs_of, has_room
from beastwright.core.stage.roads import flat, network_of
from beastwright.core.stage.stage import ERAS, MOST_CREATURES, MOST_PROPS, Prop, Stage
from beastwright.core.vectors import Floats, Places

USUAL_SIZES = {"tree": 6.0, "rock": 2.0, "building": PLOT}
_SPREADS = {"tree": 0.2, "rock": 0.45, "building": 0.04, "creature": 0.0}  # These are deviations of the log size.
_BUILT = (0.55, 0.25, 0.2)  # Each era builds on this fraction of the plots.
_PACKING = 0.5  # Randomly placed discs can cover about this fraction of the ground.
_TRIES = 12  # This many positions are tried for each wanted prop.
_KERB = 0.08  # A building stands back from its road by this fraction of its size.


class PropBrush(NamedTuple):
    kind: str = "tree"
    size: float = USUAL_SIZES["tree"]
    radius: float = 10.0
    density: float = 0.5
    """At a density of 1, props are as close as they fit."""
    turn: float = 0.0
    """Buildings are rotated by this angle from facing the nearest road."""
    creature: Creature | None = None

    def paints(self, prop: Prop) -> bool:
        """Return whether a prop is of the brush's kind. Each creature counts as a kind of its own."""
        return prop.kind == self.kind and (not prop.creature or prop.creature == self.creature)


def painted(stage: Stage, brush: PropBrush, centre: complex, rng: Generator) -> Stage:
    """Fill the brush's circle up to its density. An empty circle gets at least one, in the middle if it fits there."""
    places = discs_of([prop for prop in stage.props if brush.paints(prop)])[0]
    present, area = int((np.abs(places - centre) < brush.radius).sum()), math.pi * brush.radius**2
    wanted = min(max(_filling(brush, area), 1) - present, MOST_PROPS)
    positions = centre + brush.radius * np.sqrt(rng.random(count := max(wanted, 0) * _TRIES)) * _directions(rng, count)
    positions[:1] = centre
    return _with(stage, brush, positions, wanted, rng)


def scattered(stage: Stage, brush: PropBrush, rng: Generator) -> Stage:
    """Replace all props of the brush's kind with new ones over the whole terrain."""
    stage, size = reset(stage, brush), stage.terrain.size
    wanted = min(max(_filling(brush, size**2), 1), MOST_PROPS)
    return _with(stage, brush, rng.uniform(-size / 2, size / 2, (wanted * _TRIES, 2)) @ (1, 1j), wanted, rng)


def erased(stage: Stage, brush: PropBrush, centre: complex) -> Stage:
    """Remove the props of every kind under the brush."""
    places, radii = discs_of(stage.props)
    kept = (np.abs(places - centre) > np.maximum(brush.radius, radii)).tolist()
    return replace(stage, props=tuple(prop for prop, keep in zip(stage.props, kept, strict=True) if keep))


def reset(stage: Stage, brush: PropBrush) -> Stage:
    """Remove every prop of the brush's kind."""
    return replace(stage, props=tuple(prop for prop in stage.props if not brush.paints(prop)))


def _filling(brush: PropBrush, area: float) -> int:
    return round(brush.density**2 * _PACKING * area / (math.pi * brush.size**2 / 4))


def _directions(rng: Generator, count: int) -> Places:
    return np.asarray(np.exp(2j * np.pi * rng.random(count)))


def _with(stage: Stage, brush: PropBrush, positions: Places, wanted: int, rng: Generator) -> Stage:
    if wanted <= 0:
        return stage
    creature, most = brush.creature if brush.kind == "creature" else None, MOST_PROPS - len(stage.props)
    if brush.kind == "creature":
        if creature is None:
            raise BeastwrightError("There is no creature to paint. Choose one from the pool.")
        herded = sum(herd.count for herd in stage.herds)
        most = min(most, MOST_CREATURES - herded - sum(prop.kind == "creature" for prop in stage.props))
    if most <= 0:
        raise BeastwrightError(f"A stage holds {MOST_PROPS:,} props and {MOST_CREATURES} creatures. Erase some first.")
    sizes = (brush.size * np.exp(rng.normal(0, _SPREADS[brush.kind], len(positions)))).clip(0.02, 60).round(2)
    radii = sizes * Prop(brush.kind, 0, 0, 1, creature=creature).radius
    turns = np.angle(_directions(rng, len(positions)))
    if brush.kind == "building":
        positions, turns = _lining_roads(stage, positions, sizes)
        turns += brush.turn
    positions = positions.round(2)
    chosen = _apart(stage, positions, radii, min(wanted, most))
    eras = rng.choice(ERAS, len(chosen), p=_BUILT) if brush.kind == "building" else np.full(len(chosen), ERAS[0])
    eras[:1] = np.minimum(eras[:1], stage.era)
    columns = positions.imag[chosen], positions.real[chosen], sizes[chosen], turns[chosen].round(2)
    rows = zip(*(each.tolist() for each in (*columns, rng.integers(1000, size=len(chosen)), eras)), strict=True)
    return replace(stage, props=(*stage.props, *(Prop._make((brush.kind, *row, creature)) for row in rows)))


def _lining_roads(stage: Stage, positions: Places, sizes: Floats) -> tuple[Places, Floats]:
    """Buildings face the nearest road, and those that are close to one move up to its kerb."""
    near = network_of(stage.roads, stage.terrain.size).nearest(positions)
    turns, gaps = np.angle(near.places - positions), near.clearances - (0.5 + _KERB) * sizes
    return positions + np.where(gaps < 0.7 * sizes, gaps, 0) * np.exp(1j * turns), turns


def _apart(stage: Stage, positions: Places, radii: Floats, wanted: int) -> list[int]:
    """Choose the first discs that touch no road, no prop and no earlier choice."""
    free, tree, widest = has_room(stage, positions, radii), KDTree(flat(positions)), float(radii.max())

    def occupy(place: complex, radius: float) -> None:
        near = np.array(tree.query_ball_point((place.real, place.imag), radius + widest), int)
        free[near] &= np.abs(positions[near] - place) >= radii[near] + radius

    places, taken = discs_of(stage.props)
    reached = np.asarray(tree.query(flat(places))[0]) < taken + widest
    for place, radius in zip(places[reached].tolist(), taken[reached].tolist(), strict=True):
        occupy(place, radius)
    chosen: list[int] = []
    for index in np.flatnonzero(free).tolist():
        if free[index] and len(chosen) < wanted:
            chosen.append(index)
            occupy(positions[index], radii[index])
    return chosen
