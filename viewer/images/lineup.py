"""Draws a lineup: creatures at one true scale beside a person, with a height scale, names and sizes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from beastwright.core.vectors import Floats, smoothstep
from beastwright.viewer.images.human_figure import HUMAN_HEIGHT
from beastwright.viewer.images.lineup_layout import CAPTIONS, HEADER, MARGIN, RULER, LineupLayout, arranged
from beastwright.viewer.images.options import LineupOptions
from beastwright.viewer.images.picture_pose import drawn_points
from beastwright.viewer.images.print_page import (
    FAINT_RULE,
    FIGURE,
    INK,
    PALE_FIGURE,
    QUIET,
    PageArea,
    PrintPage,
    cutout,
    length_text,
)
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

_DOTS, _DPI = 36, 300
_VIEW = Camera(yaw=0.95, pitch=0.0)  # It is level and has no perspective, so heights can be read from the scale.
_BORDER = 0.02  # A creature's picture has this fraction of its size to spare all round.
_LEAST_STEP = 2.6  # between the lines of the height scale
_SMALL_FIGURE = 4.0  # A shorter figure is drawn in ink.
_KEY_WIDTH = 9.0


def lineup_png(models: Sequence[RenderModel], options: LineupOptions) -> bytes:
    bounds = [_seen_bounds(model) for model in models]
    sizes = [
        (float(np.ptp(box[:, 0])) * model.metres, float(box[1, 1]) * model.metres)
        for model, box in zip(models, bounds, strict=True)
    ]
    layout = arranged(sizes, options.group)
    area, whole = layout.area, layout.figure_shown >= HUMAN_HEIGHT
    width, height = area.right + RULER + MARGIN, area.bottom + CAPTIONS + MARGIN / 2
    page = PrintPage((round(width * _DOTS), round(height * _DOTS)), _DOTS)
    room = width - 2 * MARGIN - _KEY_WIDTH
    page.text(MARGIN, 2.6, options.title, 2.6, INK, room=room)
    page.text(MARGIN, 6.1, f"At true scale, beside a person of {HUMAN_HEIGHT} m", 0.95, room=room)
    _grounds(page, layout)
    pictures = []
    with headless_renderer() as renderer:
        for model, box, slot, caption in zip(models, bounds, layout.slots(), options.captions, strict=True):
            pictures.append(_creature(page, renderer, model, box, slot, layout.scale, options.lighting))
            _caption(page, model, slot, caption)
    if not whole:
        tallest = max(range(len(models)), key=lambda index: sizes[index][1])
        key = PageArea(width - MARGIN - _KEY_WIDTH, 1.8, _KEY_WIDTH, HEADER - 3)
        page.silhouettes(key, pictures[tallest], sizes[tallest][1])
    return page.png(_DPI)


def _seen_bounds(model: RenderModel) -> Floats:
    """Return the least and the greatest corner (2, 3) of a model, along the view's axes."""
    seen = drawn_points(model, model.rest) @ _VIEW.axes.T
    return np.array([seen.min(axis=0), seen.max(axis=0)], float)


def _grounds(page: PrintPage, layout: LineupLayout) -> None:
    """Draws each row's ground line and height scale, and the figure."""
    area, scale = layout.area, layout.scale
    decade = 10.0 ** math.floor(math.log10(_LEAST_STEP / scale))
    step = next(each * decade for each in (1, 2, 5, 10) if each * decade * scale >= _LEAST_STEP)
    reach = (area.height + CAPTIONS) / layout.rows - CAPTIONS
    colour = (
        PALE_FIGURE if layout.figure_shown < HUMAN_HEIGHT else INK if HUMAN_HEIGHT * scale < _SMALL_FIGURE else FIGURE
    )
    for ground in layout.grounds:
        has_figure = layout.figure_in_each_row or ground == layout.grounds[-1]
        left = area.x if has_figure else area.x + layout.figure_slot
        for line in range(1, math.floor(reach / scale / step + 1e-6) + 1):
            page.rule(left, area.right, ground - line * step * scale, FAINT_RULE)
            page.text(area.right + 0.6, ground - line * step * scale, length_text(line * step), 0.8, anchor="lm")
        page.rule(left, area.right, ground, QUIET, 0.09)
        page.text(area.right + 0.6, ground, "0", 0.8, anchor="lm")
        if has_figure:
            middle = area.x + layout.figure_slot / 2
            page.human(layout.figure_middle, ground, scale, layout.figure_shown, colour)
            page.text(middle, ground + 1.0, "Person", 1.05, anchor="ma")
            page.text(middle, ground + 2.45, f"{HUMAN_HEIGHT} m", 0.75, anchor="ma")


def _creature(
    page: PrintPage, renderer: "Renderer", model: RenderModel, box: Floats, slot: PageArea, scale: float, lighting: str
) -> Image.Image:
    """Draws a creature on the bottom of its slot, and returns its picture from the ground to its top."""
    unit, middle = model.metres * scale, box.mean(axis=0)
    width, height = (np.ptp(box, axis=0)[:2] + 2 * _BORDER) * unit
    size = page.pixels(PageArea(0, 0, width, height))
    camera = replace(_VIEW, target=tuple(middle @ _VIEW.axes)).flattened(size[1] / page.dots / unit)
    picture = cutout(renderer, size, model, camera, model.rest, lighting)
    top = slot.bottom - middle[1] * unit - size[1] / page.dots / 2
    _shadow(page, PageArea(slot.middle - 0.46 * width, slot.bottom, 0.92 * width, min(0.06 * width, 0.9)))
    page.paste(picture, slot.middle - size[0] / page.dots / 2, top)
    rows = (np.array([-box[1, 1], 0]) * unit + slot.bottom - top) * page.dots
    return picture.crop((0, math.floor(rows[0]), size[0], math.ceil(rows[1])))


def _shadow(page: PrintPage, area: PageArea) -> None:
    width, height = page.pixels(area)
    distance = np.hypot(np.linspace(-1, 1, width), np.linspace(0, 1, height)[:, None])
    page.stamp(Image.fromarray((70 * smoothstep(1, 0, distance)).astype(np.uint8)), area.x, area.y, INK)


def _caption(page: PrintPage, model: RenderModel, slot: PageArea, caption: str) -> None:
    _, tall, long = np.ptp(drawn_points(model, model.rest), axis=0) * model.metres
    room = slot.width - 0.5
    page.text(slot.middle, slot.bottom + 1.0, caption, 1.05, INK, "ma", room)
    page.text(
        slot.middle, slot.bottom + 2.45, f"{length_text(tall)} tall, {length_text(long)} long", 0.75, QUIET, "ma", room
    )
