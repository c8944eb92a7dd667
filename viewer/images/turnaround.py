"""Lays out a concept sheet's orthographic views at one scale."""

import math
from typing import NamedTuple

from beastwright.viewer.images.print_page import PageArea
from beastwright.viewer.scene.camera import VIEWS

TURNAROUND_VIEWS = VIEWS | {"Back": (math.pi, 0.0)}
"""Each has a yaw and a pitch."""
_ARRANGEMENTS = (
    (("Side", "Front", "Back", "Top"),),
    (("Side", "Front", "Back"), ("Top",)),
    (("Side", "Front"), ("Top", "Back")),
)
_GAP, _CAPTION, _LEAST_PICTURE = 2.0, 2.4, 9.0  # in the page's units


class Turnaround(NamedTuple):
    scale: float
    """One unit of the model is this long on the page."""
    rows: list[dict[str, PageArea]]
    spare: PageArea | None
    """This is the room beside the top view, if it would hold another picture."""


def turnaround(area: PageArea, wide: float, tall: float, long: float) -> Turnaround:
    """Use the arrangement that shows the creature largest. Each view has room for a caption under it."""
    sizes = {"Side": (long, tall), "Front": (wide, tall), "Back": (wide, tall), "Top": (long, wide)}

    def height_of(row: tuple[str, ...]) -> float:
        return max(sizes[name][1] for name in row)

    def scale_of(rows: tuple[tuple[str, ...], ...]) -> float:
        across = (area.width - len(rows[0]) * _GAP) / sum(sizes[name][0] for name in rows[0])
        return min(across, (area.height - len(rows) * _CAPTION) / sum(map(height_of, rows)))

    rows = max(_ARRANGEMENTS, key=scale_of)
    scale = scale_of(rows)
    widths = [scale * sizes[name][0] for name in rows[0]]
    gap = (area.width - sum(widths)) / len(widths)
    spare = (area.height - sum(scale * height_of(row) + _CAPTION for row in rows)) / len(rows)
    placed, bottom = list[dict[str, PageArea]](), area.y - _CAPTION - spare / 2
    for row in rows:
        bottom += _CAPTION + spare + scale * height_of(row)
        placed.append({})
        for column, name in enumerate(row):
            height, left = scale * sizes[name][1], area.x + sum(widths[:column]) + (column + 0.5) * gap
            placed[-1][name] = PageArea(left, bottom - height, widths[column], height)
    top = placed[-1]["Top"]
    beside = PageArea(top.right + _GAP, top.y, area.right - top.right - _GAP, top.height)
    return Turnaround(scale, placed, beside if len(rows[-1]) == 1 and min(beside[2:]) > _LEAST_PICTURE else None)
