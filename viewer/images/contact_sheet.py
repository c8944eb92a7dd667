"""Draws a contact sheet: many creatures on one page, with their names."""

import io
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from PIL import Image

from beastwright.core.errors import BeastwrightError
from beastwright.viewer.images.text_rendering import render_text
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, RenderPose

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

Shots = Iterable[tuple[RenderModel | None, Camera, RenderPose | None]]
MOST_CREATURES = 400
CLOSE_UP = 9  # Up to this many creatures get large cells, which need the finished skin.

PAGE_COLOUR, _DARK_INK, _LIGHT_INK = (30, 32, 37), (28, 30, 36), (228, 230, 235)
_GAP = 6
_SMALL = 300  # A cell of up to this many pixels across has no cast shadows.


def check_count(count: int) -> None:
    if count > MOST_CREATURES:
        raise BeastwrightError(f"{count:,} creatures is over a sheet's limit of {MOST_CREATURES}. Make several sheets.")


def caption_ink(lighting: str) -> tuple[int, int, int]:
    return _LIGHT_INK if LIGHTINGS[lighting].dark else _DARK_INK


def sheet_png(
    names: Sequence[str], posed_models: Iterable[tuple[RenderModel, RenderPose]], lighting: str = DEFAULT_LIGHTING
) -> bytes:
    columns, png = math.ceil(math.sqrt(len(names))), io.BytesIO()
    shots = (
        (model, Camera().framing(posed.outline, 4 / 3, fill=0.8, lift=0.03), posed) for model, posed in posed_models
    )
    sheet(names, shots, columns, 720 if len(names) <= CLOSE_UP else 400, lighting=lighting).save(png, "PNG")
    return png.getvalue()


def sheet(
    names: Sequence[str],
    shots: Shots,
    columns: int,
    cell_width: int,
    wireframe: bool = False,
    lighting: str = DEFAULT_LIGHTING,
) -> Image.Image:
    with headless_renderer() as renderer:
        return Page(names, columns, columns * (cell_width + _GAP) + _GAP, lighting).drawn(
            renderer, shots, wireframe=wireframe
        )


class Page:
    """Lays out a captioned cell for each name. A cell with no name fills the page, and has lines on its floor."""

    def __init__(self, names: Sequence[str], columns: int, width: int, lighting: str) -> None:
        self._lighting, ink = lighting, caption_ink(lighting)
        self._columns, self._gap = columns, _GAP if any(names) else 0
        across = (width - self._gap) // columns - self._gap
        self._cell = across, across * 3 // 4
        self.size = width, math.ceil(len(names) / columns) * (self._cell[1] + self._gap) + self._gap
        self._text_size = size = max(self._cell[1] // 20, 10)
        self._captions = [render_text(name, size, ink, across - 2 * size) if name else None for name in names]

    def drawn(self, renderer: "Renderer", shots: Shots, fast: bool = False, wireframe: bool = False) -> Image.Image:
        (width, height), gap, page = self._cell, self._gap, Image.new("RGB", self.size, PAGE_COLOUR)
        render_options = RenderOptions(
            cast_shadows=width > _SMALL and not (fast and renderer.software),
            floor=not gap,
            wireframe=wireframe,
            lighting=self._lighting,
            supersampled=not fast,
        )
        for index, (caption, (model, camera, posed)) in enumerate(zip(self._captions, shots, strict=True)):
            cell = Image.fromarray(renderer.picture(width, height, model, camera, render_options, posed))
            if caption:
                corner = caption.corner(self._text_size, height - self._text_size, "lm")
                cell.paste(caption.picture, corner, caption.picture)
            row, column = divmod(index, self._columns)
            page.paste(cell, (gap + column * (width + gap), gap + row * (height + gap)))
        return page
