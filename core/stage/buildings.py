"""Builds block buildings of three eras. Each is modelled in metres on a plot that is `PLOT` wide, and faces +z."""

import numpy as np
from numpy.random import Generator

from beastwright.core.stage.low_poly_shapes import Facets, lofted, rings_of
from beastwright.core.stage.palettes import linear
from beastwright.core.vectors import UP, Floats, length

PLOT = 14.0
_STOREY, _FOUNDATION, _BAY = 3.0, 5.0, 2.3
_WALLS = {
    1950: ("#9c5b45", "#b9a382", "#875040", "#c7bba0"),
    2000: ("#b3b0a8", "#8f9599", "#c4b7a2", "#9c8f85"),
    2050: ("#d5dade", "#b9c4cc", "#dcd8cf", "#59636e"),
}
_GLASS = {1950: "#2c333d", 2000: "#3b5466", 2050: "#3f7f96"}
_TILES, _CONCRETE, _GARDEN = ("#6e3b2f", "#4b4d55"), "#77777a", "#56773c"
_WINDOWS = {1950: (0.42, 0.5), 2000: (0.8, 0.5), 2050: (0.92, 0.8)}  # These are fractions of a bay and a storey.


def building(rng: Generator, era: int, fraction: float, dummy: bool) -> list[Facets]:
    """`fraction` sets the height, from 0 to 1. A plot that is tall in one era is tall in all."""
    wall, width = linear(_WALLS[era][rng.integers(4)]), rng.uniform(8.6, 10.6)
    depth = np.sqrt((0.93 * PLOT) ** 2 - width**2)
    plan = rings_of(np.array([0.5**0.5]), np.zeros(1), 4)[0] * (width, 0, depth)
    if era == 2050 and rng.random() < 0.7:
        plan = rings_of(np.array([0.46 * PLOT]), np.zeros(1), int(rng.choice([6, 8])))[0]
    if era == 1950:
        tiers = [(1.0, 1.0, 2 + int(2.5 * fraction))]
    elif era == 2000:
        tiers = [(1.0, 1.0, 3 + int(8 * fraction**1.5))]
        if fraction > 0.5:
            tiers.append((0.72, 0.72, 2))
    else:
        storeys = 3 + int(8 * fraction**1.3)
        tiers = [(1.0, 0.93, storeys), (0.8, 0.7, storeys - 1), (0.58, 0.36, storeys - 1)]
    roof = linear(_GARDEN if era == 2050 else _CONCRETE)
    solids, level = [_stacked(plan, (1, 1), (-_FOUNDATION, 0), 0.8 * wall)], 0.0
    for low, high, storeys in tiers:
        top = level + storeys * _STOREY
        walls = _stacked(plan, (low, high), (level, top + 0.5), wall)
        solids += [walls, _stacked(plan, (high, 0), (top + 0.5,) * 2, roof)]
        solids += [] if dummy else [_windows(plan * low + level * UP, plan * high + top * UP, storeys, era)]
        level = top + 0.5
    if era == 1950:
        eaves = plan * 1.07 + level * UP
        ridge = plan * (rng.choice([0.5, 1.0]), 0, 0) + (level + 0.36 * depth) * UP
        solids.append(lofted(np.array([plan + level * UP, eaves, ridge]), linear(_TILES[rng.integers(2)])))
    if not dummy:  # This adds a chimney, a plant room or a mast.
        scale, rise = {1950: (0.09, 4), 2000: (0.3, 2), 2050: (0.035, 9)}[era]
        extra = _stacked(plan, (scale, scale, 0), (level, level + rise, level + rise), 0.8 * wall)
        solids.append(extra + np.eye(6)[0] * 0.16 * width * (era < 2050))
    return [solid / (PLOT, PLOT, PLOT, 1, 1, 1) for solid in solids]


def _stacked(plan: Floats, scales: tuple[float, ...], heights: tuple[float, ...], colour: Floats) -> Facets:
    return lofted(np.multiply.outer(scales, plan) + np.outer(heights, UP)[:, None], colour)


def _windows(bottom: Floats, top: Floats, storeys: int, era: int) -> Facets:
    """Build panes just outside the walls between two outlines."""
    (wide, tall), panes = _WINDOWS[era], []
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) / 2
    for side in range(len(bottom)):
        wall = np.array([ring[[side - 1, side]] for ring in (bottom, top)]) * (1.012, 1, 1.012)
        bays = 1 if era == 2050 else max(round(float(length(wall[0, 1] - wall[0, 0])) / _BAY), 1)
        middles = np.stack(np.meshgrid(np.arange(bays) + 0.5, np.arange(storeys) + 0.55), axis=-1).reshape(-1, 1, 2)
        u, v = ((middles + corners * (wide, tall)) / (bays, storeys)).reshape(-1, 2).T[..., None]
        points = (1 - v) * ((1 - u) * wall[0, 0] + u * wall[0, 1]) + v * ((1 - u) * wall[1, 0] + u * wall[1, 1])
        glint = 0.75 + 0.6 * (np.arange(len(points)) // 6 * 0.618 + side * 0.3) ** 2 % 0.6
        panes.append(np.hstack([points, np.outer(glint, linear(_GLASS[era]))]))
    return np.concatenate(panes).reshape(-1, 3, 6)
