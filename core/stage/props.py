"""Works out which props are visible on a stage, with their shapes and transforms."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beastwright.core.stage.buildings import building
from beastwright.core.stage.height_map import HeightMap
from beastwright.core.stage.low_poly_shapes import Shape, faceted, welded
from beastwright.core.stage.roads import network_of
from beastwright.core.stage.stage import Prop, Stage, place_of
from beastwright.core.stage.trees_and_rocks import rock, tree
from beastwright.core.vectors import Floats, Places, points_of

_PATTERNS = {"tree": 8, "rock": 5, "building": 10}


class PropShapeKey(NamedTuple):
    """A key names one of the few shapes that all props are instances of."""

    kind: str
    number: int
    setting: str | int
    """This is a climate, or a building's era."""


class PropInstances(NamedTuple):
    points: Floats
    turns: Floats
    sizes: Floats


@lru_cache(maxsize=128)
def shape_for(pattern: PropShapeKey, dummy: bool = False) -> Shape:
    """The shape has a width of 1."""
    kind, number, setting = pattern
    rng, fraction = np.random.default_rng(number), (number + 0.5) / _PATTERNS[kind]
    if isinstance(setting, int):
        solids = building(rng, setting, fraction, dummy)
    else:
        solids = (tree if kind == "tree" else rock)(rng, setting, fraction, dummy)
    shape = faceted(f"{kind}_{setting}_{number + 1}", solids)
    return welded(shape) if dummy and kind != "building" else shape


def discs_of(props: Sequence[Prop]) -> tuple[Places, Floats]:
    """Return the centre and radius of the ground that each prop covers."""
    return np.array([place_of(prop) for prop in props], complex), np.array([prop.radius for prop in props], float)


def has_room(stage: Stage, places: Places, radii: Floats) -> np.ndarray:
    """Return which discs are on the terrain and off the roads."""
    inside = np.maximum(np.abs(places.real), np.abs(places.imag)) + radii <= stage.terrain.size / 2
    return np.asarray(inside & (network_of(stage.roads, stage.terrain.size).nearest(places).clearances >= radii))


def visible_props(stage: Stage) -> list[Prop]:
    """Return the visible props. One that is under a road is only hidden, and returns when the road moves."""
    clear = has_room(stage, *discs_of(stage.props))
    return [prop for prop, free in zip(stage.props, clear.tolist(), strict=True) if free and prop.built <= stage.era]


def instances_of(stage: Stage, land: HeightMap) -> dict[PropShapeKey, PropInstances]:
    """Group the visible props by shape, leaving out creatures."""
    groups = defaultdict(list)
    for prop in visible_props(stage):
        if not prop.creature:
            setting = stage.era if prop.kind == "building" else stage.terrain.climate
            groups[PropShapeKey(prop.kind, prop.seed % _PATTERNS[prop.kind], setting)].append(prop)
    copies = {}
    for pattern, props in sorted(groups.items()):
        places, radii = discs_of(props)
        yaws = np.array([p.turn for p in props])
        copies[pattern] = PropInstances(points_of(places, land.at(places)), yaws, 2 * radii)
    return copies
