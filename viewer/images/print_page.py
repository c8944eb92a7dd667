"""A page to draw a concept sheet or a lineup on: text, rules, swatches, and creatures cut out of their backdrop."""

import io
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from beastwright.viewer.images.human_figure import HUMAN_HEIGHT, human_mask, human_size
from beastwright.viewer.images.text_rendering import render_paragraphs, render_text
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel, RenderPose

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

Rgb = tuple[int, ...]
PAPER, PANEL, INK, QUIET = (238, 236, 231), (224, 222, 217), (34, 36, 42), (104, 108, 118)
RULE, FAINT_RULE, FIGURE, PALE_FIGURE = (186, 186, 188), (217, 215, 212), (168, 172, 181), (203, 204, 207)


class PageArea(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> float:
        return self.x + self.width / 2

    def inset(self, top: float = 0.0, bottom: float = 0.0) -> "PageArea":
        return PageArea(self.x, self.y + top, self.width, self.height - top - bottom)

    def columns(self, count: int, gap: float) -> list["PageArea"]:
        step = (self.width + gap) / count
        return [PageArea(self.x + index * step, self.y, step - gap, self.height) for index in range(count)]


class PrintPage:
    """Coordinates are from the top left, in units of `dots` pixels."""

    def __init__(self, size: tuple[int, int], dots: float, transparent: bool = False) -> None:
        self._image = Image.new("RGBA", size, (*PAPER, 0 if transparent else 255))
        self.dots, self.transparent = dots, transparent
        self.width, self.height = size[0] / dots, size[1] / dots
        self._pen = ImageDraw.Draw(self._image)

    def text(
        self, x: float, y: float, words: str, size: float, colour: Rgb = QUIET, anchor: str = "la", room: float = 92
    ) -> None:
        line = render_text(words, round(size * self.dots), colour, room * self.dots)
        self._image.alpha_composite(line.picture, line.corner(x * self.dots, y * self.dots, anchor))

    def paragraphs(self, area: PageArea, words: str, size: float, colour: Rgb = INK) -> float:
        """Returns the height that the text takes, which is never more than the area's."""
        picture = render_paragraphs(words, round(size * self.dots), colour, *self.pixels(area))
        self.paste(picture, area.x, area.y)
        return picture.height / self.dots

    def rule(self, left: float, right: float, y: float, colour: Rgb = RULE, weight: float = 0.06) -> None:
        self._pen.line([end * self.dots for end in (left, y, right, y)], colour, max(round(weight * self.dots), 1))

    def swatch(self, area: PageArea, colour: Rgb, outline: Rgb | None = None) -> None:
        box = [edge * self.dots for edge in (area.x, area.y, area.right, area.bottom)]
        self._pen.rectangle(box, colour, outline)

    def paste(self, picture: Image.Image, x: float, y: float) -> None:
        self._image.alpha_composite(picture, (round(x * self.dots), round(y * self.dots)))

    def stamp(self, mask: Image.Image, x: float, y: float, colour: Rgb) -> None:
        picture = Image.new("RGBA", mask.size, colour)
        picture.putalpha(mask)
        self.paste(picture, x, y)

    def human(self, middle: float, ground: float, scale: float, shown: float, colour: Rgb = FIGURE) -> None:
        """Draws a person at `scale` units to the metre, who is cut off above `shown` metres."""
        mask = human_mask(scale * self.dots, shown)
        self.stamp(mask, middle - mask.width / self.dots / 2, ground - mask.height / self.dots, colour)

    def silhouettes(self, area: PageArea, creature: Image.Image, tall: float, shown: float = HUMAN_HEIGHT) -> None:
        """Draws a person beside the outline of a creature that is `tall` metres high, as large as they fit."""
        long, gap = tall * creature.width / creature.height, 0.03 * area.width
        across, up = human_size(shown)
        scale = min(area.height / max(tall, up), (area.width - gap) / (long + across))
        left = area.middle - (scale * (long + across) + gap) / 2
        place = PageArea(left + scale * across + gap, area.bottom - scale * tall, scale * long, scale * tall)
        self.rule(area.x, area.right, area.bottom)
        self.human(left + scale * across / 2, area.bottom, scale, shown)
        self.stamp(creature.getchannel("A").resize(self.pixels(place)), place.x, place.y, INK)

    def pixels(self, area: PageArea) -> tuple[int, int]:
        return max(round(area.width * self.dots), 1), max(round(area.height * self.dots), 1)

    def png(self, dpi: int) -> bytes:
        content, image = io.BytesIO(), self._image if self.transparent else self._image.convert("RGB")
        image.save(content, "PNG", dpi=(dpi, dpi), compress_level=3)
        return content.getvalue()


def cutout(
    renderer: "Renderer",
    size: tuple[int, int],
    model: RenderModel,
    camera: Camera,
    posed: RenderPose,
    lighting: str,
    grounded: bool = False,
) -> Image.Image:
    """Returns an RGBA picture of a creature, which has its shadow on the floor if it is `grounded`."""
    render_options = RenderOptions(cast_shadows=True, backdrop=False, grounded=grounded, lighting=lighting)
    pixels = renderer.picture(*size, model, camera, render_options, posed)
    return Image.frombytes("RGBa", size, np.ascontiguousarray(pixels).tobytes()).convert("RGBA")


def length_text(metres: float) -> str:
    return f"{round(metres, 2 if metres < 2 else 1):g} m" if metres >= 0.995 else f"{100 * metres:.2g} cm"
