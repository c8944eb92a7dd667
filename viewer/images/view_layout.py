"""Places the creatures of a captured view in a picture of any size and shape."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from beastwright.core.vectors import Floats
from beastwright.viewer.images.captured_view import CapturedView
from beastwright.viewer.images.contact_sheet import caption_ink
from beastwright.viewer.images.text_rendering import render_text
from beastwright.viewer.render.options import DrawItem, ViewRect
from beastwright.viewer.scene.build_model import finished_in_place
from beastwright.viewer.scene.camera import Camera

_GAP, _TEXT = 0.012, 0.055  # These are fractions of a cell's shorter side.
_SMALLEST_TEXT, _ON_ANYTHING = 9, (128, 128, 128)
_CELL_FILL, _CELL_LIFT = 0.82, 0.035
_SIDE_ROOM = 1.1  # A narrow picture is this many times as wide as the creature.
_CONTACT_SIDE = 448  # The contact shadow is enlarged smoothly, or its texels would show.


class PictureCell(NamedTuple):
    name: str
    corner: tuple[int, int]
    """Its top left is at this pixel of the picture."""
    item: DrawItem
    caption: tuple[Image.Image, tuple[int, int]] | None
    """The name's picture has this corner in the cell."""


def cells_of(view: CapturedView, size: tuple[int, int], transparent: bool) -> Iterator[PictureCell]:
    """Each creature's finished model is built when its turn comes."""
    columns = view.columns or 1
    rows = math.ceil(len(view.creatures) / columns)
    gap = math.ceil(_GAP * min(size[0] / columns, size[1] / rows)) if view.columns else 0
    xs, ys = (
        np.linspace(gap, side, count + 1).astype(int).tolist()
        for side, count in zip(size, (columns, rows), strict=True)
    )
    for index, (name, model, posed) in enumerate(view.creatures):
        row, column = divmod(index, columns)
        width, height, camera = xs[column + 1] - xs[column] - gap, ys[row + 1] - ys[row] - gap, view.camera
        if model:
            model, posed = finished_in_place(model, posed or model.rest)
            contact = Image.fromarray(posed.contact).resize(2 * (_CONTACT_SIDE,), Image.Resampling.BICUBIC)
            posed = replace(posed, contact=np.asarray(contact))
            fit = _framed if view.columns else _widened
            camera = fit(view, posed.outline, width / height)
        caption, text_size = None, max(round(_TEXT * min(width, height)), _SMALLEST_TEXT)
        if view.columns and min(width, height) > 5 * text_size:
            ink = _ON_ANYTHING if transparent else caption_ink(view.render_options.lighting)
            text = render_text(name, text_size, ink, width - 2 * text_size)
            caption = text.picture, text.corner(text_size, height - text_size, "lm")
        item = DrawItem(ViewRect(0, 0, width, height), model, camera, posed)
        yield PictureCell(name, (xs[column], ys[row]), item, caption)


def _framed(view: CapturedView, outline: Floats, aspect: float) -> Camera:
    """As in the grid, a creature that is turned comes no closer than it is at first."""
    nearest = Camera().framing(outline, aspect, _CELL_FILL).distance
    return view.camera.framing(outline, aspect, _CELL_FILL, nearest, _CELL_LIFT)


def _widened(view: CapturedView, outline: Floats, aspect: float) -> Camera:
    """The picture shows the view from top to bottom, and more only if it would cut off more of the creature."""
    width, height = view.size
    reach = float(np.abs(view.camera.pixels(outline, view.size)[:, 0] - width / 2).max())
    needed = min(2 * _SIDE_ROOM * reach, width) / height
    return replace(view.camera, spread=view.camera.spread * max(needed / aspect, 1))
