"""Where a motion takes a creature: along a straight or curved path, over level or uneven ground."""

from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from beastwright.core.vectors import Floats, Places

_HILLS = np.array(
    [(1.0, 0.25, 0.5, 0.0), (1.7, -0.9, 0.3, 2.0), (2.6, 1.3, 0.13, 4.4)]
)  # frequency, yaw, height, phase
_SLOPE = 0.3  # the steepest, about


class Footing(Protocol):
    @property
    def height(self) -> float:
        """Return roughly how far the ground departs from level under one creature."""

    def at(self, places: Places) -> Floats: ...


@dataclass(frozen=True, eq=False)
class HeightField:
    """A sum of sines, which the floor's shader draws too."""

    waves: Floats
    """Each row (3, 4) holds the wave numbers along x and z, the phase and the height."""

    @classmethod
    def rough(cls, wavelength: float, height: float) -> Self:
        frequencies, yaws, heights, phases = _HILLS.T
        numbers = 2 * np.pi * frequencies / wavelength
        height = min(height, _SLOPE / float(numbers @ heights))
        return cls(np.column_stack([numbers * np.sin(yaws), numbers * np.cos(yaws), phases, height * heights]))

    @property
    def height(self) -> float:
        return float(self.waves[:, 3].sum())

    def at(self, places: Places) -> Floats:
        angles = np.multiply.outer(places.imag, self.waves[:, 0]) + np.multiply.outer(places.real, self.waves[:, 1])
        heights: Floats = np.sin(angles + self.waves[:, 2]) @ self.waves[:, 3]
        return heights


@dataclass(frozen=True)
class TravelPath:
    curvature: float = 0.0
    """The curvature is in radians to the left for each metre."""
    ground: HeightField | None = None
    start: float = 0.0
    """A clip begins this far along the path."""
    heading: float = 0.0
    """The creature travels this many radians to the left of where it faces."""

    def at(self, distances: Floats) -> tuple[Places, Floats]:
        """Return places along the path, and the yaw that the creature faces at each."""
        distances = distances + self.start
        yaws = self.curvature * distances
        places: Places = (
            np.exp(1j * (yaws / 2 + self.heading)).astype(complex) * distances * np.sinc(yaws / (2 * np.pi))
        )
        return places, yaws


@dataclass(frozen=True)
class SampledPath(TravelPath):
    """It passes `places` at the distances `runs`, facing `yaws`. Beyond its ends it goes straight on."""

    runs: Floats = field(kw_only=True)
    places: Places = field(kw_only=True)
    yaws: Floats = field(kw_only=True)

    def at(self, distances: Floats) -> tuple[Places, Floats]:
        yaws, beyond = np.interp(distances, self.runs, self.yaws), distances - distances.clip(*self.runs[[0, -1]])
        return np.interp(distances, self.runs, self.places) + beyond * np.exp(1j * yaws), yaws


STRAIGHT = TravelPath()
