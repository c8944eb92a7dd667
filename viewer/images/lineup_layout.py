"""Arranges a lineup in rows at one scale. Lengths on the page are in hundredths of its usual width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from scipy.optimize import brentq

from beastwright.viewer.images.human_figure import HUMAN_HEIGHT, human_size
from beastwright.viewer.images.print_page import PageArea

MARGIN, HEADER, CAPTIONS, RULER = 3.5, 10.0, 5.0, 4.0
_WIDEST, _TALLEST, _NARROWEST = 100 - 2 * MARGIN - RULER, 62.0, 48.0  # These limit the rows together.
_LEAST_ROW, _TALLEST_ROW = 5.0, 40.0
_LEAST_SLOT, _GAP, _LEAST_FIGURE_SLOT, _MOST_FIGURE_SLOT = 9.0, 1.6, 5.0, 34.0
_TALL_PAGE_POWER = 1.5
_ROOMY_SLOT = 15.0  # The page grows to give this much to each creature of a long group.
_ALWAYS_ONE_ROW = 6  # creatures
_HEADROOM = 1.08
# The whole figure is shown if the rows are together this many metres high, or one is this long. Otherwise one leg is.
_WHOLE_IF_HIGHER, _WHOLE_IF_LONGER = 0.75, 2.6
_ONE_ROW_BONUS, _RAGGED_PENALTY = 1.9, 0.72  # They weigh the scale that an arrangement allows.


@dataclass(frozen=True)
class LineupLayout:
    sizes: Sequence[tuple[float, float]]
    """Each creature is seen this wide and this tall, in metres."""
    per_row: int
    scale: float
    """This is the length of a metre on the page."""

    @property
    def rows(self) -> int:
        return math.ceil(len(self.sizes) / self.per_row)

    @property
    def row_height(self) -> float:
        return max(_HEADROOM * max(tall for _, tall in self.sizes) * self.scale, _LEAST_ROW)

    @property
    def figure_in_each_row(self) -> bool:
        """Otherwise one figure stands on the lowest ground line, and rises beside the rows."""
        return HUMAN_HEIGHT * self.scale <= self.row_height

    @property
    def figure_shown(self) -> float:
        """Return the metres of the figure that are on the page."""
        high = self.rows * max(tall for _, tall in self.sizes)
        long = sum(wide for wide, _ in self.sizes[: self.per_row])
        if high >= _WHOLE_IF_HIGHER or long >= _WHOLE_IF_LONGER:
            return HUMAN_HEIGHT
        return human_size(min(self._stacked / self.scale, HUMAN_HEIGHT / 2))[1]

    @property
    def figure_slot(self) -> float:
        return min(max(self._figure_width, _LEAST_FIGURE_SLOT), _MOST_FIGURE_SLOT)

    @property
    def figure_middle(self) -> float:
        """A shoe that is wider than its slot runs off the left of the page."""
        return MARGIN + self.figure_slot - max(self.figure_slot, self._figure_width) / 2

    @property
    def extent(self) -> tuple[float, float]:
        """Return the width and the height of the figure and the rows, down to the lowest ground line."""
        return self.figure_slot + sum(self._columns), max(self._stacked, self.figure_shown * self.scale)

    @property
    def area(self) -> PageArea:
        width, height = self.extent
        return PageArea(MARGIN, HEADER, max(width, _NARROWEST), height)

    @property
    def grounds(self) -> list[float]:
        """Return the ground line of each row, from the top. The rows share any height that the figure adds."""
        step = (self.area.height + CAPTIONS) / self.rows
        return [self.area.bottom - step * (self.rows - 1 - row) for row in range(self.rows)]

    def slots(self) -> list[PageArea]:
        """Return the room of each creature, whose bottom is its ground line."""
        spare = (self.area.width - self.extent[0]) / self.per_row
        widths = [width + spare for width in self._columns]
        lefts = list(accumulate(widths, initial=MARGIN + self.figure_slot))
        places = [
            PageArea(left, ground - self.row_height, width, self.row_height)
            for ground in self.grounds
            for left, width in zip(lefts, widths, strict=False)
        ]
        return places[: len(self.sizes)]

    @property
    def _figure_width(self) -> float:
        return human_size(self.figure_shown)[0] * self.scale + _GAP

    @property
    def _columns(self) -> list[float]:
        widest = (max(wide for wide, _ in self.sizes[column :: self.per_row]) for column in range(self.per_row))
        return [max(wide * self.scale + _GAP, _LEAST_SLOT) for wide in widest]

    @property
    def _stacked(self) -> float:
        return self.rows * (self.row_height + CAPTIONS) - CAPTIONS


def arranged(sizes: Sequence[tuple[float, float]], group: int) -> LineupLayout:
    """Use one row unless many creatures would be much larger in more. No row splits a run of `group` creatures."""
    widest, count = max(_WIDEST, _ROOMY_SLOT * group), len(sizes)
    lengths = [count] if count <= _ALWAYS_ONE_ROW else range(group, count + 1, group)
    fitted = [_fitted(sizes, per_row, widest) for per_row in lengths]

    def merit(layout: LineupLayout) -> float:
        bonus = _ONE_ROW_BONUS if layout.rows == 1 else _RAGGED_PENALTY if len(sizes) % layout.per_row else 1.0
        return bonus * layout.scale / math.pow(max(layout.area.height / _TALLEST, 1), _TALL_PAGE_POWER)

    return max(filter(None, fitted), key=merit)


def _fitted(sizes: Sequence[tuple[float, float]], per_row: int, widest: float) -> LineupLayout | None:
    """Return the layout at the largest scale that fits, or None if the names alone are too wide for the page."""

    def overflow(scale: float) -> float:
        layout = LineupLayout(sizes, per_row, scale)
        width, height = layout.extent
        tallest = max(_TALLEST, layout.rows * (2 * _LEAST_ROW + CAPTIONS)) if layout.rows > 1 else _TALLEST_ROW
        return max(width / widest, height / tallest) - 1

    least, most = 1e-3, 1e4
    return None if overflow(least) > 0 else LineupLayout(sizes, per_row, float(brentq(overflow, least, most)))
