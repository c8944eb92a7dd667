"""Colourways: curated palettes that replace a creature's colours, and leave its covering and its pattern alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.anatomy.parts.coat import COAT
from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.anatomy.parts.hide import has_long_fur
from beastwright.core.colour import from_oklch, from_srgb, to_oklab, to_oklch
from beastwright.core.files import read_json
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.dials import with_dial
from beastwright.core.genetics.sampling.feature_presets import recoloured
from beastwright.core.resources import asset_path
from beastwright.core.vectors import Floats, length

_SOFTNESS = {"soft": 1.0, "earthy": 0.0, "vivid": 0.0, "deep": -1.0}
_PROMINENCE = {"main": 0.85, "accent": 0.06, "marking": 0.05, "belly": 0.04}
_AXIS_WEIGHTS = np.array([0.6, 1.3, 1.3])  # Shading hides a change of lightness more than a change of hue.
_DISTINCT = 0.17  # Two coats that are this far apart gain nothing from being further.
_MISMATCH = 0.11  # A step from one mood to the next costs as much as this loss of distance.
_WRONG_COVERING = 0.8  # steps
_SPOILT, _TRIED = 0.075, 8  # Of this many colourways, the best that the dials move by less than that is taken.
_CORRECTIONS = 3
_MOST_CORRECTION, _GENE_LIMITS = np.array([0.32, 0.1, 0.0]), np.array([1.0, 0.3, math.tau])  # in OKLCH
_NEUTRAL_SIZE = 1.8  # metres


@dataclass(frozen=True, eq=False)
class Colourway:
    name: str
    mood: str
    """It is soft, earthy, vivid or deep."""
    colours: Mapping[str, Floats]
    """Each of the coat's colours is in OKLab."""

    def on(self, root: Part) -> Part:
        return with_shown_colours(root, self.colours)


def shown_colours(root: Part) -> dict[str, Floats]:
    """Return each of the coat's colours in OKLab, as the dials leave them on the adult."""
    coat = expressed(with_dial(root, "age", NEUTRAL)).one("coat")
    return {kind.name: from_oklch(**coat.one(kind.name).values) for kind in COAT.parts}


def with_shown_colours(root: Part, colours: Mapping[str, Floats]) -> Part:
    """Give the coat some colours, in OKLab. Parts that have a colour of their own follow.

    Dials darken and fade a coat, so the genes are set beyond the colours, for the creature to come out near them.
    """

    def coat_with(genes: Floats) -> Part:
        coat = root.one("coat")
        for name, (lightness, chroma, hue) in zip(colours, genes.round(3).tolist(), strict=True):
            colour = coat.one(name).with_values(lightness=lightness, chroma=chroma, hue=hue)
            coat = coat.with_parts(**{name: (colour,)})
        return coat

    genes = wanted = np.array([to_oklch(colour) for colour in colours.values()])
    for _ in range(_CORRECTIONS):
        shown = shown_colours(root.with_parts(coat=(coat_with(genes),)))
        genes = genes + wanted - [to_oklch(shown[name]) for name in colours]
        genes = np.clip(genes, wanted - _MOST_CORRECTION, wanted + _MOST_CORRECTION).clip(0, _GENE_LIMITS)
    return recoloured(root, coat_with(genes))


def colourways_for(root: Part, count: int) -> list[Colourway]:
    """Choose colourways that suit a creature, and are far from its own colours and from each other.

    One that its dials would spoil, as menace does white, is passed over. Asking for more keeps the first ones.
    """
    mismatches, own, chosen = _mismatches(root), shown_colours(root), list[Colourway]()
    room = {each: min(_distance(each.colours, own), _DISTINCT) for each in all_colourways()}

    @cache
    def holds(colourway: Colourway) -> bool:
        return _distance(shown_colours(colourway.on(root)), colourway.colours) < _SPOILT

    for _ in range(count):
        ranked = sorted(room, key=lambda each: _MISMATCH * mismatches[each.mood] - room[each])
        chosen.append(best := next(filter(holds, ranked[:_TRIED]), ranked[0]))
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
