"""Gives a realistic skin its colour, height and roughness at any point.

It is written once, in arithmetic and numpy's element-wise functions on one number for each point. The bake calls it
with arrays. The viewport calls it with symbols, which turns it into a shader, so it must never branch on a value.
Tiles are given by their `value`, because numpy works in double precision with the member of an enumeration.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.anatomy.appearance import Covering, roughness_of
from beastwright.core.anatomy.body import Body, Locomotion
from beastwright.core.colour import linear_rgb
from beastwright.core.hide import columns as c
from beastwright.core.hide.tiles import CELLS, GRAINS, Tile
from beastwright.core.vectors import smoothstep

Value = Any
"""This is an array with a number for each point, a single number, or a symbol."""
_BLUSH, _DIRT, _STAIN, _WORN = (1.25, 0.72, 0.7), (0.62, 0.52, 0.42), (0.52, 0.3, 0.1), (0.62, 0.56, 0.46)
_SCAR, _WARMTH = (0.5, 0.3, 0.26), (0.07, 0.0, -0.06)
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
    if hide.back is Covering.SCALES and body.locomotion is Locomotion.WALK:
        tiles[3] = Tile.ARMOUR
    if hide.body is Covering.SCALES and body.locomotion is not Locomotion.SWIM:
        tiles[4] = Tile.SCUTES
    scars, glow = (max(amount - _ABSENT, 0) / (1 - _ABSENT) for amount in (hide.scars, hide.glow))
    colour = linear_rgb(body.coat.eye[None])[0]
    values = [*tiles, hide.realism, 1.7 / scale, scars, glow, *(colour / (colour.max() + 1e-6)).tolist()]
    return Settings._make(map(float, values))


class _Noise(NamedTuple):
    """Each size has three smooth values and a grain."""

    broad: Sequence[Value]
    middling: Sequence[Value]
    fine: Sequence[Value]


class _Covering(NamedTuple):
    tile: Value
    height: Value
    tone: Value
    cell: Value
    """It is the same all over one scale, plate or feather."""
    roughness: Value

    @property
    def grainy(self) -> Value:
        return _flag(self.tile <= Tile.STONE.value)

    @property
    def fleshy(self) -> Value:
        return _flag((self.tile > Tile.STONE.value) * (self.tile <= Tile.WET.value))

    @property
    def living(self) -> Value:
        return _flag(self.tile < Tile.HORN.value)


def surface_at(point: Point, settings: Settings, tile: Lookup, volume: Lookup) -> Shading:
    """`tile` takes two coordinates and a `Tile`. `volume` takes three coordinates in the noise volume."""
    hide, realism, (x, y, z), grains = point.hide, settings.realism, point.hide[c.PLACE], settings.grains / GRAINS
    noise = _Noise(
        volume(0.9 * x, 0.9 * y, 0.9 * z),
        volume(3.7 * x + 0.3, 3.7 * y, 3.7 * z),
        volume(grains * (0.8 * x + 0.6 * y), grains * (0.8 * y - 0.6 * x), grains * z),
    )
    covering = _covering(point, settings, tile, noise)
    (crease, ribs), scar = _folds(hide, covering, noise), _scar(hide, settings, noise)
    height = covering.height * (1 - scar) + hide[c.SCALE] * (0.4 * ribs - 0.45 * crease - 0.25 * scar)
    cavity = (1 - 0.6 * crease) * (1 - 0.5 * hide[c.FURROW]) * (1 + 0.2 * ribs)

    ragged = 0.085 * covering.cell + 0.035 * noise.middling[2] + 0.012 * noise.fine[0]
    marked = smoothstep(-1, 1, (point.marking + realism * ragged) / _mix(0.012, 0.045, realism))
    coat = [_mix(plain, ink, marked) for plain, ink in zip(point.colour, point.ink, strict=True)]
    colour = []
    for plain, weathered, pink in zip(coat, _weathered(coat, hide, covering, noise), _SCAR, strict=True):
        detailed = _mix(weathered * cavity, (pink + plain) / 2, 0.8 * scar)
        colour.append(np.minimum(np.maximum(_mix(plain, detailed, realism), 0), 0.9))
    glow = realism * _glow(point, settings, covering, noise)
    return Shading(
        colour,
        realism * height,
        _mix(roughness_of(point.gloss), covering.roughness, realism),
        np.minimum(_mix(1, cavity * np.minimum(0.35 + 0.7 * covering.tone, 1), realism), 1),
        [glow * each for each in (settings.red, settings.green, settings.blue)],
    )


def _covering(point: Point, settings: Settings, tile: Lookup, noise: _Noise) -> _Covering:
    """Where rows cannot continue, grains take their place. Lips, noses and beaks have only faint ones."""
    hide, (_, middling, fine) = point.hide, noise
    which = tile_at(hide, settings, 0.05 * middling[0] + 0.05 * fine[0])
    warp = 0.012 * _flag(which < Tile.FIN.value)
    across, along = hide[c.ACROSS] / CELLS + warp * middling[1], hide[c.ALONG] / CELLS + warp * middling[2]
    rows = _Covering(which, *tile(across, along, which))
    regular = smoothstep(0.3, 0.9, hide[c.REGULAR] + 0.1 * fine[1] * rows.grainy + 0.7 * _flag(which == Tile.FUR.value))
    covered, grain = 1 - smoothstep(0.15, 0.7, hide[c.BARE]), smoothstep(0, 0.7, fine[3]) / settings.grains
    height = _mix((0.025 * rows.fleshy + 0.11 * rows.grainy) * grain, hide[c.SCALE] * rows.height, regular)
    tone = 1 + rows.grainy * (0.5 * smoothstep(0, 0.3, fine[3]) - 0.38) - 0.35 * _flag(which == Tile.CHITIN.value)
    tone = _mix(tone + 0.07 * fine[2], rows.tone, regular)
    roughness = rows.roughness * (1 - 0.3 * point.gloss * rows.living) + 0.03 * middling[1] * rows.living
    return _Covering(
        which,
        _mix(0.025 * grain, height, covered),
        _mix(0.9 + 0.08 * fine[2], tone, covered),
        _mix(0.4 * fine[0], rows.cell, regular),
        _mix(0.34, roughness, covered),
    )


def _folds(hide: Sequence[Value], covering: _Covering, noise: _Noise) -> tuple[Value, Value]:
    """Return the depth of a crease from 0 to 1, and the height of a rib from -1 to 1."""
    phase, soft = hide[c.FOLD_PHASE], covering.tile != Tile.CHITIN.value
    crease = 1 - np.abs(np.sin(np.pi * phase + 0.75 * noise.middling[0] + 0.5 * noise.broad[1]))
    depth = (
        hide[c.FOLDS] * smoothstep(-1.6, 0.6, noise.middling[2]) * (0.1 + 0.9 * covering.fleshy + 0.5 * covering.grainy)
    )
    return crease * crease * depth * soft, hide[c.RIBS] * np.sin(3.1 * phase - 0.2 * hide[c.ACROSS]) * soft


def _scar(hide: Sequence[Value], settings: Settings, noise: _Noise) -> Value:
    line = smoothstep(0.1, 0.02, np.abs(noise.broad[2] + 0.02 * noise.middling[1]) + 0.02 * noise.fine[0])
    wounded = smoothstep(1.3, 1.9, noise.broad[0] + 1.4 * settings.scars) * (settings.scars > 0)
    return line * wounded * (hide[c.OWN_TILE] < 0.5)


def _weathered(coat: Sequence[Value], hide: Sequence[Value], covering: _Covering, noise: _Noise) -> Iterator[Value]:
    """Vary the colour at three sizes. Bare skin blushes, feet are dirty, and horns and teeth are stained and worn."""
    (broad, middling, fine), which, living = noise, covering.tile, covering.living
    darkening = 0.16 + 0.35 * hide[c.WEB] + 0.3 * _flag(which == Tile.IRIS.value)
    shade = covering.tone * np.exp(living * (0.13 * broad[0] + 0.1 * middling[0]) - darkening)
    warmth = living * (broad[2] + 0.6 * middling[1] + 0.5 * covering.cell)
    blush = 0.4 * covering.fleshy * smoothstep(-0.6, 2.2, broad[1] + 0.5 * middling[2] + hide[c.FOLDS])
    dirt = 0.7 * living * smoothstep(0.09, 0.0, hide[c.PLACE][1] + 0.015 * middling[1])
    stain = (
        0.8
        * smoothstep(0.8, 0.05, hide[c.TIP] + 0.06 * fine[0])
        * (which >= Tile.HORN.value)
        * (which <= Tile.TOOTH.value)
    )
    worn = 0.45 * smoothstep(0.7, 1.05, hide[c.TIP] + 0.05 * fine[1]) * (which == Tile.HORN.value)
    grey = 0.25 * coat[0] + 0.65 * coat[1] + 0.1 * coat[2]
    for channel, plain in enumerate(coat):
        tint = _mix(1, _BLUSH[channel], blush) * _mix(1, _DIRT[channel], dirt) * _mix(1, _STAIN[channel], stain)
        yield _mix(_mix(plain, grey, 0.08) * shade * tint * (1 + _WARMTH[channel] * warmth), _WORN[channel], worn)


def _glow(point: Point, settings: Settings, covering: _Covering, noise: _Noise) -> Value:
    """Patches glow from the cracks between scales and plates, and elsewhere as dots. The eyes glow too."""
    hard = np.maximum(covering.grainy, covering.tile == Tile.CHITIN.value)
    across, along = (point.hide[axis] + 0.25 * noise.middling[axis] for axis in (c.ACROSS, c.ALONG))
    spots = np.maximum(np.sin(1.3 * across) * np.sin(1.3 * along), 0) * smoothstep(0.5, 1, point.hide[c.REGULAR])
    dots = smoothstep(0.86, 0.93, spots) + 0.1 * smoothstep(0.3, 1, spots)
    marks = _mix(0.9 * dots, smoothstep(0.75, 0.45, covering.tone), hard)
    patch = smoothstep(0.1, 1.1, noise.broad[1] + settings.glow) * (point.hide[c.OWN_TILE] < 0.5)
    return np.sqrt(settings.glow) * np.maximum(marks * patch, (covering.tile == Tile.IRIS.value) * point.colour[1])


def tile_at(hide: Sequence[Value], settings: Settings, wander: Value) -> Value:
    """The borders between regions wander, so that one covering breaks up into the next."""
    which = settings.body
    for region, own in (
        (c.BELLY, settings.belly),
        (c.BACK, settings.back),
        (c.LEGS, settings.legs),
        (c.FACE, settings.face),
    ):
        which = _mix(which, own, hide[region] + wander > 0.5)
    return _mix(
        _mix(which, np.floor(hide[c.OWN_TILE] + 0.5), hide[c.OWN_TILE] > 0.5), Tile.MEMBRANE.value, hide[c.WEB] > 0.5
    )


def _flag(condition: Value) -> Value:
    """Return 1 or 0 in single precision. A boolean array times a Python number would be in double."""
    return condition * np.float32(1)


def _mix(one: Value, other: Value, fraction: Value) -> Value:
    return one + (other - one) * fraction
