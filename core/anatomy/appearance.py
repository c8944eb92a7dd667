"""The colours and the covering of a `Body`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats


@dataclass(frozen=True, eq=False)
class Coat:
    """The coat holds the colours, in OKLab, and the settings that distribute them over the skin."""

    main: Floats
    belly: Floats
    accent: Floats
    marking: Floats
    membrane: Floats
    eye: Floats
    countershade: float
    saddle: float
    points: float
    pattern: str
    grain: float
    """This is the size of the pattern, in metres."""
    cover: float
    socks: float
    mask: float
    gloss: float

    @property
    def roughness(self) -> float:
        return round(float(roughness_of(np.array(self.gloss))), 3)


def roughness_of(gloss: Floats) -> Floats:
    return 0.82 - 0.6 * gloss


class Covering(StrEnum):
    SKIN = "skin"
    FUR = "fur"
    SCALES = "scales"
    FEATHERS = "feathers"
    CHITIN = "chitin"
    WET = "wet"
    STONE = "stone"


@dataclass(frozen=True)
class Hide:
    """The hide is the detail that a realistic creature has over its coat. Its amounts are from 0 to 1."""

    realism: float
    body: Covering
    face: Covering
    legs: Covering
    back: Covering
    grain: float
    """Scales, plates and locks of fur are this many times their usual size."""
    pile: float
    """This is the length of fur and feathers."""
    shag: float
    definition: float
    fat: float
    sag: float
    scars: float
    glow: float


class OwnColour(NamedTuple):
    """A part's own colour replaces the coat's on that part, and on what belongs to it."""

    colour: Floats
    """It is in OKLab."""
    start: float
    """It starts at this extremity along a limb."""
    pattern: float
    """This much of the coat's pattern still shows."""
    part: str
