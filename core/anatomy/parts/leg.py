"""The genes of a leg, and the place and height at which a pair of legs holds the torso."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from beastwright.core.anatomy.geometry.curves import above_threshold, lerp, mean_length
from beastwright.core.anatomy.geometry.torso_frame import CrossSection
from beastwright.core.anatomy.parts.foot import FOOT
from beastwright.core.anatomy.parts.torso import Support
from beastwright.core.genes.builders import ASYMMETRY, amount, attachment, choice, count, place, segments, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import (
    Floats,
)

LEG_STYLES = ("biped", "digitigrade", "arachnid")

LEG_TYPE = PartType(
    "leg",
    "Legs",
    (
        choice("style", "Style", "How the leg is built.", LEG_STYLES, default=1),
        place(0.05, (0, 1)),
        *sizes("the girth", (0.4, 1.7), (0.35, 1.9), (0.4, 1.7)),
        amount("crouch", "Crouch", "From a straight pillar (0) to a deep zigzag.", 0.5),
        amount("sprawl", "Sprawl", "From under the body (0) to out at the sides.", 0.1),
        amount("taper", "Taper", "From as thick at the ankle as at the knee (0) to slender.", 0.55),
        amount("squat", "Squat", "From standing (under 0.3) to a hind leg folded like a frog's.", 0.0),
        ASYMMETRY,
        *attachment("mirror", 1.57),
    ),
    (segments("Leg segment", 4), FOOT),
    count("Leg pairs", "Pairs of legs.", 2, (0, 4), (0, 8)),
    fleshy=True,
)
_SQUATTING = 0.3
_SQUAT_DROP = 0.58  # A squatting hip loses this fraction of its height.
_ARACHNID_FAN = 0.95  # The first and last pairs swing toward the ends by this many radians.


@dataclass(frozen=True)
class LegSlot:
    """A slot says where one pair of legs stands among the others."""

    number: int
    """The rear pair is number 1."""
    pairs: int
    place: float
    clearance: float
    """This is the distance along the spine to the nearest other pair."""
    behind_arms: bool
    """If arms reach out ahead of it, an arachnid leg swings further back."""
    around: float = math.pi / 2
    """The socket is this many radians from the back."""
    fanning: float = 1.0
    """Arachnid legs in a long row swing toward its ends by only this fraction."""

    def socket(self, station: CrossSection, out: float, up: float) -> Floats:
        """`out` and `up` are fractions of the section's radii, for a leg at the side."""
        return station.at(out * max(math.sin(self.around), 0.3), up + 0.7 * math.cos(self.around))

    @property
    def fan(self) -> float:
        """Return the angle in radians by which an arachnid leg swings forward."""
        return _ARACHNID_FAN * self.fanning * (0.76 * self.rank - 0.2 if self.behind_arms else self.rank)

    @property
    def rank(self) -> float:
        """The result runs from -1 for the rear pair to 1 for the front pair."""
        return 0.0 if self.pairs == 1 else 2 * (self.number - 1) / (self.pairs - 1) - 1


def style_of(leg: Part) -> str:
    return LEG_TYPE.chosen(leg)


def supports(legs: Sequence[Part]) -> list[Support]:
    """The legs are ordered from the rear. Only an arachnid's abdomen may extend far behind its last pair."""
    asked: list[Support] = []
    for leg in legs:
        spindly = style_of(leg) == "arachnid"
        last_of_several = len(legs) > 1 and not asked
        place = leg["place"] * (0.35 if last_of_several and not spindly else 1)
        height = hip_height(leg) * (1 if asked else 1 - _SQUAT_DROP * squat_of(leg))
        asked.append(Support(place, height, 0.16 if spindly else 0.42))
    return asked


def hip_height(leg: Part) -> float:
    """Return the height at which this pair would hold the middle of the torso."""
    span = leg["length"] * mean_length(leg.many("segment"))
    if style_of(leg) == "arachnid":
        return 0.45 * span
    return span * lerp(1.08, 0.84, leg["crouch"]) * lerp(1, 0.6, leg["sprawl"] ** 2)


def squat_of(leg: Part) -> float:
    """Squatting only affects the rear pair."""
    return 0.0 if style_of(leg) == "arachnid" else above_threshold(_SQUATTING, leg["squat"])
