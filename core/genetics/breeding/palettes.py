"""Inherits, mutates and bounds a coat's colours as one palette. Colours that change one by one soon clash."""

import math
from collections.abc import Callable

from numpy.random import Generator

from beastwright.core.anatomy.parts.coat import COAT
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.coat_sampler import CoatSampler
from beastwright.core.genetics.sampling.feature_presets import recoloured
from beastwright.core.genetics.schema import CREATURE, GENES

PALETTE_HELD = {f"coat.{kind.key}.{gene.key}": 0.0 for kind in COAT.parts if kind.name != "eye" for gene in kind.genes}
"""With these odds, `mutate` leaves the palette to `with_new_palette`."""
_HUE, _CHROMA, _LIGHTNESS = (GENES[f"coat.main.{name}"] for name in ("hue", "chroma", "lightness"))
_CURATED = 0.75  # At bold steps, this fraction of mutations draws another palette, and the rest shift this one.
_ALIEN = 0.3  # This fraction of those palettes is unearthly.
_SHIFT = (0.09, 0.35, 0.5)  # A bold shift goes up to this far in lightness, in log chroma, and in radians of hue.
_GREY = 0.04  # A colour with less chroma than this shows little of its hue.
_PLAIN_HUE = (0.07, 0.12)  # A coat whose hue is asked for has this chroma, so that it is neither grey nor lurid.
_PLAIN_LIGHTNESS = (0.38, 0.8)
_ANALOGOUS = 1.2  # Colours within this many radians of the main one turn with it.
_DECIMALS = 3

Colour = tuple[float, float, float]
"""A colour has a lightness, a chroma and a hue."""


def with_new_palette(root: Part, reach: float, sampler: CoatSampler, rng: Generator, pattern: bool = False) -> Part:
    """Draw a curated palette, with a new `pattern` if asked, or shift the whole of this one. The covering stays."""
    if rng.random() < _CURATED * reach**1.5:
        drawn = sampler.recoated(root, 1, alien=rng.random() < _ALIEN).one("coat")
        root, reach = recoloured(root, drawn if pattern else root.one("coat").with_parts(**drawn.parts)), 0.15
    paler, brighter, turn = (reach * most * rng.choice((-1, 1)) * rng.uniform(0.3, 1) for most in _SHIFT)
    return _repainted(root, lambda _, it: (it[0] + paler, it[1] * math.exp(brighter), it[2] + turn))


def with_hue_in_range(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Turn the palette so that the main colour has a hue that the artist asked for, and enough chroma to show it."""
    if _HUE.key not in ranges.bounds:
        return root
    main, (low, high) = root.one("coat").one("main"), ranges.of(_HUE)
    inside, faint = low <= main["hue"] <= high, main["chroma"] < _PLAIN_HUE[0] and _CHROMA.key not in ranges.bounds
    hue = main["hue"] if inside else low + (high - low) * rng.uniform(0.1, 0.9)
    chroma = rng.uniform(*_PLAIN_HUE) if faint else min(main["chroma"], math.inf if inside else _PLAIN_HUE[1])
    darkest, palest = _LIGHTNESS.limits if _LIGHTNESS.key in ranges.bounds else _PLAIN_LIGHTNESS
    lightness = min(max(main["lightness"], darkest), palest)
    if inside and not faint and lightness == main["lightness"]:
        return root

    def turned(name: str, colour: Colour) -> Colour:
        offset = math.remainder(colour[2] - main["hue"], math.tau)
        if name == "main":
            return lightness, chroma, hue
        if name == "eye" or (colour[1] >= _GREY and abs(offset) > _ANALOGOUS):
            return colour
        if colour[1] < _GREY:
            return colour[0], _GREY, hue
        return colour[0], colour[1], hue + offset / 2

    return _repainted(root, turned)


def _repainted(root: Part, paint: Callable[[str, Colour], Colour]) -> Part:
    """Paint the coat's colours, and those that parts have of their own. Each ends inside its default range."""

    def visit(kind: PartType, part: Part) -> Part:
        if "hue" not in part.values:
            lists = {name: tuple(visit(kind.child_types[name], x) for x in items) for name, items in part.parts.items()}
            return Part(part.values, lists) if lists else part
        lightness, chroma, hue = paint(kind.name, (part["lightness"], part["chroma"], part["hue"]))
        values = {"lightness": lightness, "chroma": chroma, "hue": hue % math.tau}
        for name, value in values.items():
            low, high = kind.by_name[name].usual
            values[name] = round(float(min(max(value, low), high)), _DECIMALS)
        return part.with_values(**values)

    return visit(CREATURE, root)
