"""Gives a realistic skin its colour, height and roughness at any point.

It is written once, in arithmetic and numpy's element-wise functions on one number for each point. The bake calls it
with arrays. The viewport calls it with symbols, which turns it into a shader, so it must never branch on a value.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Covering
from beastwright.core.colour import linear_rgb
from beastwright.core.hide import columns as c
from beastwright.core.hide.tiles import CELLS, GRAINS, Tile
from beastwright.core.vectors import smoothstep

Value = Any
"""This is an array with a number for each point, a single number, or a symbol."""
_BLUSH, _DIRT, _STAIN, _WORN = (1.25, 0.72, 0.7), (0.62, 0.52, 0.42), (0.72, 0.52, 0.28), (0.62, 0.56, 0.46)
_SCAR = (0.5, 0.3, 0.26)
_ABSENT = 0.3  # Scars and glow start from this value of their genes.


class Settings(NamedTuple):
    """These are the same all over a creature. The first five are tiles."""

    body: Value
    face: Value
    legs: Value
    back: Value
    belly: Value
    realism: Value
    grains: Value
    """This many grains span the creature."""
    scars: Value
    glow: Value
    red: Value
    green: Value
    blue: Value
    """These three are the colour of the glow."""


class Point(NamedTuple):
    hide: Sequence[Value]
    """It has the values that `columns` names."""
    colour: Sequence[Value]
    """This is the coat's colour in linear RGB, with no markings and no light in it."""
    ink: Sequence[Value]
    marking: Value
    """It is above 0 inside a marking."""
    gloss: Value


class Shading(NamedTuple):
    colour: Sequence[Value]
    height: Value
    """It is a fraction of the creature's size."""
    roughness: Value
    occlusion: Value
    emission: Sequence[Value]


Lookup = Callable[[Value, Value, Value], Sequence[Value]]


def settings_of(body: Body, scale: float) -> Settings:
    """`scale` is the width of a scale on the torso, as a fraction of the creature's size."""
    hide = body.hide
    assert hide
    tiles = [Tile[covering.name] for covering in (hide.body, hide.face, hide.legs, hide.back, hide.body)]
    if hide.back is Covering.SCALES:
        tiles[3] = Tile.ARMOUR
    if hide.body is Covering.SCALES:
        tiles[4] = Tile.SCUTES
    scars, glow = (max(amount - _ABSENT, 0) / (1 - _ABSENT) for amount in (hide.scars, hide.glow))
    colour = linear_rgb(body.coat.eye[None])[0]
    values = [*map(float, tiles), hide.realism, 1.7 / scale, scars, glow, *(colour / (colour.max() + 1e-6)).tolist()]
    return Settings._make(values)


def surface_at(point: Point, settings: Settings, tile: Lookup, noise: Lookup) -> Shading:
    """`tile` takes two coordinates and a `Tile`. `noise` takes three coordinates in the noise volume."""
    hide, realism, (x, y, z) = point.hide, settings.realism, point.hide[c.PLACE]
    broad, middling = noise(0.9 * x, 0.9 * y, 0.9 * z), noise(3.7 * x + 0.3, 3.7 * y, 3.7 * z)
    grains = settings.grains / GRAINS
    fine = noise(grains * (0.8 * x + 0.6 * y), grains * (0.8 * y - 0.6 * x), grains * z)
    which = _tile_at(hide, settings, 0.05 * middling[0] + 0.05 * fine[0])
    warp = 0.012 * (which < Tile.VANE)
    height, tone, cell, roughness = tile(
        hide[c.ACROSS] / CELLS + warp * middling[1], hide[c.ALONG] / CELLS + warp * middling[2], which
    )

    grainy, flesh, plated = which <= Tile.STONE, which <= Tile.WET, which == Tile.CHITIN
    regular = np.maximum(smoothstep(0.3, 0.9, hide[c.REGULAR] + 0.1 * fine[1] * grainy), 0.6 * (which == Tile.FUR))
    covered = 1 - smoothstep(0.15, 0.7, hide[c.BARE])
    height = (
        hide[c.SCALE] * height * regular
        + (0.025 * flesh + 0.11 * grainy) * smoothstep(0, 0.7, fine[3]) * (1 - regular) / settings.grains
    )
    tone = _mix(1 + grainy * (0.5 * smoothstep(0, 0.3, fine[3]) - 0.38) - 0.35 * plated + 0.07 * fine[2], tone, regular)
    tone, cell = _mix(1 + 0.05 * fine[2], tone, covered), _mix(0.4 * fine[0], cell, regular)
    roughness = _mix(0.3, roughness * (1 - 0.3 * point.gloss * (which < Tile.HORN)) + 0.03 * middling[1], covered)

    crease = 1 - np.abs(np.sin(np.pi * hide[c.FOLD_PHASE] + 0.75 * middling[0] + 0.5 * broad[1]))
    crease = (
        crease
        * crease
        * hide[c.FOLDS]
        * smoothstep(-1.6, 0.6, middling[2])
        * (1 - plated)
        * _mix(0.15, 1 - 0.4 * grainy, flesh)
    )
    ribs = hide[c.RIBS] * np.sin(3.1 * hide[c.FOLD_PHASE] - 0.2 * hide[c.ACROSS]) * (1 - plated)
    scar = smoothstep(0.055, 0.015, np.abs(broad[2] + 0.02 * middling[1])) * smoothstep(
        1.3, 1.7, broad[0] + 1.6 * settings.scars
    )
    scar = scar * (settings.scars > 0) * (hide[c.OWN_TILE] < 0.5)
    height = height * covered * (1 - scar) + hide[c.SCALE] * (0.2 * ribs - 0.5 * crease - 0.15 * scar)

    edge = _mix(0.012, 0.045, realism)
    marked = smoothstep(
        -1, 1, (point.marking + realism * (0.085 * cell + 0.035 * middling[2] + 0.012 * fine[0])) / edge
    )
    living, cavity = which < Tile.HORN, (1 - 0.6 * crease) * (1 - 0.5 * hide[c.FURROW]) * (1 + 0.1 * ribs)
    shade = tone * cavity * np.exp(living * (0.13 * broad[0] + 0.1 * middling[0]) - 0.16 - 0.35 * hide[c.WEB])
    blush = flesh * (1 - grainy) * smoothstep(-0.6, 2.2, broad[1] + 0.5 * middling[2] + hide[c.FOLDS]) * 0.4
    dirt = living * smoothstep(0.09, 0.0, y + 0.015 * middling[1]) * 0.7
    root = smoothstep(0.75, 0.0, hide[c.TIP] + 0.06 * fine[0]) * (which >= Tile.HORN) * (which <= Tile.TOOTH)
    worn = smoothstep(0.7, 1.05, hide[c.TIP] + 0.05 * fine[1]) * (which == Tile.HORN) * 0.45
    coat, ink = (0.25 * red + 0.65 * green + 0.1 * blue for red, green, blue in (point.colour, point.ink))
    colour, grey = [], _mix(coat, ink, marked)
    for channel, warmth in enumerate((0.09, 0.0, -0.13)):
        plain = _mix(point.colour[channel], point.ink[channel], marked)
        tint = (
            _mix(1, _BLUSH[channel], blush) * _mix(1, _DIRT[channel], dirt) * _mix(1, _STAIN[channel] ** 2, 0.8 * root)
        )
        detailed = (
            _mix(plain, grey, 0.08) * shade * tint * (1 + warmth * living * (broad[2] + 0.6 * middling[1] + 0.5 * cell))
        )
        detailed = _mix(_mix(detailed, _WORN[channel], worn), 0.5 * _SCAR[channel] + 0.5 * plain, 0.8 * scar)
        colour.append(np.minimum(np.maximum(_mix(plain, detailed, realism), 0), 0.9))
    dots = (
        smoothstep(0.72, 0.95, middling[3])
        * smoothstep(-0.4, 0.5, broad[1] + settings.glow - 0.5)
        * (hide[c.OWN_TILE] < 0.5)
    )
    glow = realism * np.sqrt(settings.glow) * np.maximum(dots * covered, 0.5 * (which == Tile.IRIS) * point.colour[1])
    emission = [glow * each for each in (settings.red, settings.green, settings.blue)]
    occlusion = _mix(1, cavity * np.minimum(0.35 + 0.7 * tone, 1), realism)
    return Shading(
        colour, realism * height, _mix(0.82 - 0.6 * point.gloss, roughness, realism), np.minimum(occlusion, 1), emission
    )


def _tile_at(hide: Sequence[Value], settings: Settings, wander: Value) -> Value:
    """The borders between regions wander, so that one covering breaks up into the next."""
    which = settings.body
    for region, own in (
        (c.BELLY, settings.belly),
        (c.BACK, settings.back),
        (c.LEGS, settings.legs),
        (c.FACE, settings.face),
    ):
        which = _mix(which, own, hide[region] + wander > 0.5)
    return _mix(_mix(which, np.floor(hide[c.OWN_TILE] + 0.5), hide[c.OWN_TILE] > 0.5), Tile.MEMBRANE, hide[c.WEB] > 0.5)


def _mix(one: Value, other: Value, fraction: Value) -> Value:
    return one + (other - one) * fraction
