"""A contact sheet: many creatures on one page, with their names."""

import io
import math
from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw, ImageFont

from beastwright.core.errors import BeastwrightError
from beastwright.viewer.camera import Camera
from beastwright.viewer.headless import headless_renderer
from beastwright.viewer.model import Model
from beastwright.viewer.posed import Posed

MOST_CREATURES = 400
CLOSE_UP = 9
"""Up to this many get large cells, which need the finished skin."""

_PAGE, _INK = (30, 32, 37), (28, 30, 36)
_GAP = 6


def check_count(count: int) -> None:
    if count > MOST_CREATURES:
        raise BeastwrightError(f"{count:,} creatures is over a sheet's limit of {MOST_CREATURES}. Make several sheets.")


def sheet_png(names: Sequence[str], models: Iterable[Model]) -> bytes:
    size = (720, 540) if len(names) <= CLOSE_UP else (400, 300)
    shots = ((model, Camera().framing(model.outline, 4 / 3, fill=0.8, lift=0.03), None) for model in models)
    png = io.BytesIO()
    sheet(names, shots, math.ceil(math.sqrt(len(names))), size).save(png, "PNG")
    return png.getvalue()


def sheet(
    names: Sequence[str], shots: Iterable[tuple[Model, Camera, Posed | None]], columns: int, size: tuple[int, int]
) -> Image.Image:
    """A captioned cell of this size for each shot."""
    width, height = size
    rows, caption = math.ceil(len(names) / columns), height // 10
    page = Image.new("RGB", (columns * (width + _GAP) + _GAP, rows * (height + _GAP) + _GAP), _PAGE)
    font = _font(caption // 2)
    with headless_renderer() as renderer:
        from beastwright.viewer.renderer import Look  # OpenGL binds to its platform on import, so after the context

        for index, (name, (model, camera, posed)) in enumerate(zip(names, shots, strict=True)):
            cell = Image.fromarray(renderer.picture(width, height, model, camera, Look(studio=True), posed))
            ImageDraw.Draw(cell).text((caption // 2, height - caption // 2), name, _INK, font, anchor="lm")
            page.paste(cell, (_GAP + index % columns * (width + _GAP), _GAP + index // columns * (height + _GAP)))
    return page


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """A system font if there is one, because Pillow's own only has Latin letters."""
    for name in ("DejaVuSans.ttf", "Arial Unicode.ttf", "segoeui.ttf"):
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
