"""A shade is the range of colours that a word such as `olive` or `dark green` stands for."""

import math
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

import numpy as np
from numpy.random import Generator

from beastwright.core.colour import from_oklch, from_srgb, linear_rgb, to_bytes, to_oklab, to_oklch, to_srgb
from beastwright.core.genes.builders import Span
from beastwright.core.genes.part import Part
from beastwright.core.genetics.brief.bounds import clamped
from beastwright.core.genetics.schema import GENES

_DARKEST, _LIGHTEST, _MOST_CHROMA = 0.14, 0.97, 0.24
_GREY = 0.015  # A colour with less chroma has no hue to speak of.
# A shade lies this far on each side of one colour.
_LIGHTNESS_SPREAD, _CHROMA_SPREAD, _HUE_SPREAD = 0.055, 0.2, 0.11
_MARGIN = 0.1  # A colour is drawn this fraction of each range inside its ends.


@dataclass(frozen=True)
class Shade:
    """Its ranges are in OKLCH."""

    lightness: Span = (0.0, 1.0)
    chroma: Span = (0.0, _MOST_CHROMA)
    hue: float = 0.0
    hue_spread: float = math.pi

    @classmethod
    def from_hex(cls, code: str) -> Self:
        digits = code.removeprefix("#")
        srgb = np.array(list(bytes.fromhex(digits if len(digits) == 6 else "".join(2 * each for each in digits))))
        lightness, chroma, hue = to_oklch(to_oklab(from_srgb(srgb / 255)))
        return cls.around(lightness, chroma, hue)

    @classmethod
    def around(cls, lightness: float, chroma: float, hue: float) -> Self:
        lightnesses = _held((lightness - _LIGHTNESS_SPREAD, lightness + _LIGHTNESS_SPREAD))
        if chroma < _GREY:
            return cls(lightnesses, (0, _GREY))
        chroma = min(chroma, _MOST_CHROMA)
        return cls(lightnesses, (chroma * (1 - _CHROMA_SPREAD), chroma * (1 + _CHROMA_SPREAD)), hue, _HUE_SPREAD)

    @property
    def has_hue(self) -> bool:
        return self.hue_spread < math.pi

    @property
    def middle(self) -> tuple[float, float, float]:
        return fmean(self.lightness), fmean(self.chroma) if self.has_hue else 0.0, self.hue

    @property
    def swatch(self) -> str:
        """Return the middle of the shade in hex."""
        return "#" + to_bytes(to_srgb(linear_rgb(from_oklch(*self.middle)))).tobytes().hex()

    def toned(self, lighter: float, brighter: float) -> Self:
        """Move the lightness a fraction of the way to white (above 0) or black, and multiply the chroma."""
        end, (weak, strong) = _LIGHTEST if lighter > 0 else _DARKEST, self.chroma
        dark, light = (each + (end - each) * min(abs(lighter), 0.8) for each in self.lightness)
        chroma = min(weak * brighter, 0.8 * _MOST_CHROMA), min(strong * brighter, _MOST_CHROMA)
        return replace(self, lightness=(dark, light), chroma=chroma)

    def tinged(self, other: "Shade") -> "Shade":
        """Mix in some of another shade, as `reddish brown` does."""
        return Shade.around(*to_oklch(0.6 * from_oklch(*self.middle) + 0.4 * from_oklch(*other.middle)))

    def family(self) -> dict[str, "Shade"]:
        """Return shades for the coat's other colours, with which this one still dominates as the main colour."""
        (dark, light), (weak, strong) = self.lightness, self.chroma
        near = replace(self, hue_spread=min(self.hue_spread + 0.2, math.pi))
        return {
            "belly": replace(near, lightness=_held((dark + 0.06, light * 1.4)), chroma=(0.3 * weak, 0.8 * strong)),
            "accent": replace(near, lightness=_held((dark * 0.62, light + 0.03)), chroma=(0.5 * weak, strong)),
            "membrane": replace(near, lightness=_held((dark, light + 0.1)), chroma=(weak, 1.15 * strong)),
            "marking": replace(near, lightness=_held((0.0, light + 0.1)), chroma=(0.4 * weak, strong)),
        }

    def holds(self, colour: Part) -> bool:
        return not self._outside(colour)

    def widened(self) -> "Shade":
        """Return the shade of every colour that could go by the same name."""
        if not self.has_hue:
            return Shade((self.lightness[0] - 0.1, self.lightness[1] + 0.1), (0, self.chroma[1] + 0.03))
        return Shade(chroma=(self.chroma[0] / 3, 1), hue=self.hue, hue_spread=self.hue_spread + 0.25)

    def corrected(self, colour: Part, shown: Part, gain: float, rng: Generator) -> Part:
        """Change a colour's genes so that it shows in this shade, or else return the same object.

        `shown` is what the dials make of it now. The change is multiplied by `gain`, for a dial that resists it.
        """
        genes = {}
        for name, (low, high) in self._outside(shown).items():
            change = low + (high - low) * rng.uniform(_MARGIN, 1 - _MARGIN) - shown[name]
            value = colour[name] + gain * (math.remainder(change, math.tau) if name == "hue" else change)
            genes[name] = clamped(GENES[f"coat.main.{name}"], value % math.tau if name == "hue" else value)
        return colour if genes.items() <= colour.values.items() else colour.with_values(**genes)

    def _outside(self, colour: Part) -> dict[str, Span]:
        spans = {"lightness": self.lightness, "chroma": self.chroma}
        outside = {name: (low, high) for name, (low, high) in spans.items() if not low <= colour[name] <= high}
        if abs(math.remainder(colour["hue"] - self.hue, math.tau)) > self.hue_spread:
            outside["hue"] = self.hue - self.hue_spread, self.hue + self.hue_spread
        return outside


def _held(lightnesses: Span) -> Span:
    """Keep a range of lightness off pure black and white, in which no form shows."""
    dark, light = lightnesses
    width = 1.5 * _LIGHTNESS_SPREAD
    return min(max(dark, _DARKEST), _LIGHTEST - width), max(min(light, _LIGHTEST), _DARKEST + width)
