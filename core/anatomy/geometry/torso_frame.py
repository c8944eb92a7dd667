"""The cross-sections of a placed torso."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from beastwright.core.vectors import Floats, even_fractions, heading, sample


@dataclass(frozen=True, eq=False)
class CrossSection:
    centre: Floats
    width: float
    depth: float
    pitch: float
    segment: int

    @property
    def forward(self) -> Floats:
        return heading(self.pitch)

    @property
    def dorsal(self) -> Floats:
        return heading(self.pitch + math.pi / 2)

    def at(self, out: float, dorsal: float) -> Floats:
        """Return a point whose coordinates are fractions of the section's two radii."""
        (x, y, z), rise, pitch = self.centre.tolist(), dorsal * self.depth, self.pitch + math.pi / 2
        return np.array([x + out * self.width, y + rise * math.sin(pitch), z + rise * math.cos(pitch)])


@dataclass(frozen=True, eq=False)
class TorsoFrame:
    """The positioned torso gives the other parts their attachment points."""

    table: Floats
    """Each of the evenly spaced sections has a row of x, y, z, width, depth and pitch."""
    joint_fractions: Floats
    girth: float
    muscle: float
    span: float
    carried: float
    """Legs may attach to this fraction of the spine. Beyond it the torso rises, as a centaur's does."""
    leg_places: Floats
    """A torso that only another's legs hold up has one place, -1, which is far from any part."""
    fishness: float
    """This runs from 0 for a legless body that lies along the floor to 1 for a fish, which rests on its belly."""
    upright: bool = False
    """It stands on its axis."""
    backward: bool = False
    """Its bones run from its front to its rear."""
    realism: float = 0.0
    """The parts that it carries have this much of their natural detail."""

    @classmethod
    def straight(
        cls, middle: CrossSection, span: float, girth: float, legged: bool = True, realism: float = 0.0
    ) -> Self:
        """Return an even torso round one section. It stands in for a host that is not a torso."""
        centres = middle.centre + middle.forward * np.array([[-0.5], [0.5]]) * span
        table = np.column_stack([centres, np.tile([middle.width, middle.depth, middle.pitch], (2, 1))])
        return cls(table, np.array([0.0, 1.0]), girth, 0.5, span, 1.0, np.full(int(legged), -1.0), 0.0, realism=realism)

    @property
    def fractions(self) -> Floats:
        return even_fractions(len(self.table))

    @cached_property
    def _rows(self) -> tuple[list[list[float]], list[float]]:
        return self.table.tolist(), self.joint_fractions[1:-1].tolist()

    def station(self, fraction: float) -> CrossSection:
        rows, inner_joints = self._rows
        place = float(min(max(fraction, 0), 1)) * (len(rows) - 1)
        before = int(place)
        share, after = place - before, min(before + 1, len(rows) - 1)
        x, y, z, width, depth, pitch = [a + (b - a) * share for a, b in zip(rows[before], rows[after], strict=True)]
        segment = bisect_left(inner_joints, fraction)
        segment = len(inner_joints) - segment if self.backward else segment
        return CrossSection(np.array([x, y, z]), width, depth, pitch, segment)

    def sections(self, fractions: Floats) -> Floats:
        return sample(fractions, self.fractions, self.table)

    def fraction_above(self, z: float) -> float:
        """Return the fraction along the spine that lies above `z`."""
        return float(np.interp(z, np.maximum.accumulate(self.table[:, 2]), self.fractions))
