"""Colourways: curated palettes that replace a creature's colours, and leave its covering and its pattern alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.anatomy.parts.coat import COAT
from beastwright.core.anatomy.parts.hide import has_long_fur
from beastwright.core.colour import from_oklch, from_srgb, to_oklab, to_oklch
from beastwright.core.files import read_json
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.sampling.feature_presets import recoloured
from beastwright.core.resources import asset_path
from beastwright.core.vectors import Floats, length

_SOFTNESS = {"soft": 1.0, "earthy": 0.0, "vivid": 0.0, "deep": -1.0}
_PROMINENCE = {"main": 0.85, "accent": 0.06, "marking": 0.05, "belly": 0.04}
_AXIS_WEIGHTS = np.array([0.6, 1.3, 1.3])  # Shading hides a change of lightness more than a change of hue.
_DISTINCT = 0.17  # Two coats that are this far apart gain nothing from being further.
_MISMATCH = 0.11  # A step from one mood to the next costs as much as this loss of distance.
_WRONG_COVERING = 0.8  # steps
_NEUTRAL_SIZE = 1.8  # metres


@dataclass(frozen=True, eq=False)
class Colourway:
    name: str
    mood: str
    """It is soft, earthy, vivid or deep."""
    colours: Mapping[str, Floats]
    """Each of the coat's colours is in OKLab."""

    def on(self, root: Part) -> Part:
        return with_colours(root, self.colours)


def coat_colours(root: Part) -> dict[str, Floats]:
    """Return each of the coat's colours in OKLab."""
    return {kind.name: from_oklch(**root.one("coat").one(kind.name).values) for kind in COAT.parts}


def with_colours(root: Part, colours: Mapping[str, Floats]) -> Part:
    """Set some of the coat's colours, from OKLab. Parts that have a colour of their own follow."""
    coat = root.one("coat")
    for name, colour in colours.items():
        lightness, chroma, hue = (round(value, 3) for value in to_oklch(colour))
        coat = coat.with_parts(**{name: (coat.one(name).with_values(lightness=lightness, chroma=chroma, hue=hue),)})
    return recoloured(root, coat)


def colourways_for(root: Part, count: int) -> list[Colourway]:
    """Choose colourways that suit a creature, and are far from its own colours and from each other.

    Asking for more keeps the first ones.
    """
    mismatches, chosen = _mismatches(root), list[Colourway]()
    room = {each: min(_distance(each.colours, coat_colours(root)), _DISTINCT) for each in all_colourways()}
    for _ in range(count):
        chosen.append(best := max(room, key=lambda each: room[each] - _MISMATCH * mismatches[each.mood]))
        room = {each: min(room[each], _distance(each.colours, best.colours)) for each in room if each is not best}
    return chosen


@cache
def all_colourways() -> tuple[Colourway, ...]:
    return tuple(
        Colourway(name, mood, {key: _from_hex(code) for key, code in colours.items()})
        for mood, palettes in read_json(asset_path("colourways.json")).items()
        for name, colours in palettes.items()
    )


def _from_hex(code: str) -> Floats:
    return to_oklab(from_srgb(np.array(list(bytes.fromhex(code.removeprefix("#")))) / 255))


def _distance(one: Mapping[str, Floats], other: Mapping[str, Floats]) -> float:
    return sum(share * float(length((one[name] - other[name]) * _AXIS_WEIGHTS)) for name, share in _PROMINENCE.items())


def _mismatches(root: Part) -> dict[str, float]:
    """Return how badly each mood suits a creature. Realistic fur looks dyed in vivid colours."""
    softness = _softness(root)
    mismatches = {mood: abs(each - softness) for mood, each in _SOFTNESS.items()}
    mismatches["vivid" if has_long_fur(expressed(root)) else "earthy"] += _WRONG_COVERING
    return mismatches


def _softness(root: Part) -> float:
    """Return from -1 for a menacing creature to 1 for a cute one. Size and fangs decide if the dials do not."""
    fangs = max((jaw["fangs"] for jaw in parts_by_type(expressed(root))["head.jaw"]), default=0.0)
    look = -0.4 * math.log(root["size"] / _NEUTRAL_SIZE) - 0.4 * fangs
    return float(np.clip(5 * (root["cuteness"] - root["menace"]) + np.clip(look, -1, 1), -1, 1))
