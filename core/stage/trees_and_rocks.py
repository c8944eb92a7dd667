"""Builds trees and rocks, each with a width of 1 and standing on the origin."""

import numpy as np
from numpy.random import Generator

from beastwright.core.stage.low_poly_shapes import Facets, irregular_ball, lofted, rings_of
from beastwright.core.stage.palettes import PALETTES, linear
from beastwright.core.vectors import UP, Floats, points_of

_ROOT = -0.2 * UP  # Trunks start underground, so that no gap shows on a slope.
_CONIFERS = {"meadow": 0.35, "savanna": 0, "snow": 1}


def tree(rng: Generator, climate: str, fraction: float, dummy: bool) -> list[Facets]:
    """`fraction` selects one of the climate's trees, from 0 to 1."""
    palette = PALETTES[climate]
    bark, leaves = linear(palette.bark), linear(palette.leaves[rng.integers(len(palette.leaves))])
    if fraction < _CONIFERS[climate]:
        snow = linear(palette.dry) if climate == "snow" else None
        return _conifer(rng, bark, leaves * (0.42, 0.6, 0.85), snow, dummy)
    spreading = climate == "savanna"
    top = rng.uniform(0.62, 0.8) if spreading else rng.uniform(0.75, 1.05)
    squash = np.array([1, 0.3 if spreading else 0.9, 1])
    if dummy:
        return [_limb(_ROOT, top * UP, 0.04, bark, 3), irregular_ball(rng, top * UP, 0.48 * squash, leaves, 5, 3)]
    fork = top * 0.42 * UP + rng.normal(0, 0.025, 3)
    crown = irregular_ball(rng, (top + 0.17 * squash[1]) * UP, 0.3 * squash, leaves, 7, 4)
    solids = [_limb(_ROOT, fork, 0.055, bark), crown]
    for angle in np.arange(7) * 2.4 + rng.uniform(0, 6):
        radius = rng.uniform(0.17, 0.25)
        centre = points_of(np.exp(1j * angle) * (0.49 - radius), top + squash[1] * rng.uniform(-0.26, 0.16))
        solids.append(_limb(fork - 0.02 * UP, centre, 0.024, bark, 4))
        solids.append(irregular_ball(rng, centre, radius * squash, leaves * rng.uniform(0.8, 1.2), 6, 4))
    return solids


def rock(rng: Generator, climate: str, fraction: float, dummy: bool) -> list[Facets]:
    stone, tall = linear(PALETTES[climate].stone) * rng.uniform(0.8, 1.1), 0.25 + 0.35 * fraction**2
    solids = [irregular_ball(rng, 0.06 * UP, np.array([0.42, tall, 0.34]), stone, *((4, 2) if dummy else (6, 5)))]
    for angle in () if dummy else rng.uniform(0, 2 * np.pi, 3):
        centre = points_of(0.33 * np.exp(1j * angle))
        solids.append(irregular_ball(rng, centre, rng.uniform(0.07, 0.16, 3), stone, 5, 3))
    return solids


def _conifer(rng: Generator, bark: Floats, needles: Floats, snow: Floats | None, dummy: bool) -> list[Facets]:
    height, tiers = rng.uniform(1.6, 2.3), 1 if dummy else 6
    solids = [_limb(_ROOT, 0.6 * UP, 0.06, bark, 3 if dummy else 5)]
    tip = 1.3 * needles if snow is None else snow
    for fraction in np.arange(tiers) / tiers:
        base, radius = 0.25 + fraction * (height - 0.25), 0.46 * (1 - 0.9 * fraction)
        heights = np.array([base + 0.1, base, min(base + 2 * height / tiers, height)])
        rings = rings_of(np.array([0, radius, 0]), heights, 5 if dummy else 9)
        rings[1] += rng.normal(0, 0.06 * radius, rings[1].shape)
        solids.append(lofted(rings, np.array([0.5 * needles, needles, tip])))
    return solids


def _limb(start: Floats, end: Floats, radius: float, colour: Floats, sides: int = 6) -> Facets:
    return lofted(rings_of(np.array([radius, 0.6 * radius]), np.zeros(2), sides) + np.array([[start], [end]]), colour)
