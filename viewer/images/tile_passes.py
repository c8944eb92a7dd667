"""Draws the passes of one cell of a picture, a tile at a time. Import it once there is an OpenGL context."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from beastwright.core.vectors import smoothstep
from beastwright.viewer.images.line_art import line_art, line_margin
from beastwright.viewer.images.tiled_image import PixelBox
from beastwright.viewer.render.data_passes import DataPasses
from beastwright.viewer.render.gl_objects import largest_framebuffer
from beastwright.viewer.render.options import Crop, DrawItem, RenderOptions, ViewRect
from beastwright.viewer.render.renderer import Renderer

TILE_SIDE = 768
_SCALE = 2  # A pixel has this many samples each way.
_FADE = 0.07  # A shadow fades out over this fraction of the cell's shorter side.
_INK_WIDTH, _FINEST_INK = 1 / 520, 1.3  # Lines are this fraction of the cell's shorter side, and at least this wide.


class TilePasses:
    """Each pass is a tile of the given box of the cell. RGBA has straight alpha, and a grey tile is only alpha."""

    def __init__(self, renderer: Renderer, data: DataPasses, cell: DrawItem, render_options: RenderOptions) -> None:
        self._renderer, self._data, self._cell = renderer, data, cell
        self._options = replace(render_options, smooth=False, cast_shadows=True, backdrop=False)
        self._size = cell.area.width, cell.area.height
        self._ink_width = max(_INK_WIDTH * min(self._size), _FINEST_INK)
        self._margin = line_margin(self._ink_width)

    def boxes(self) -> list[PixelBox]:
        (width, height), side = self._size, min(TILE_SIDE, largest_framebuffer() // _SCALE - 2 * self._margin)
        corners = ((x, y) for y in range(0, height, side) for x in range(0, width, side))
        return [(x, y, min(x + side, width), min(y + side, height)) for x, y in corners]

    def for_viewing(self, box: PixelBox, wanted: Collection[str] | None, fading: bool) -> dict[str, Image.Image]:
        """Return the beauty pass, and of the passes under it all or only those that are `wanted`."""
        options, hilly = self._options, self._cell.posed and self._cell.posed.hills is not None
        passes = {"Beauty": self._colours(box, replace(options, grounded=False))}
        if wanted is None or "Shadow" in wanted:
            passes["Shadow"] = self._shadow(box, fading)
        if (wanted is None or "Floor" in wanted) and (options.floor or hilly):
            passes["Floor"] = self._colours(box, replace(options, creature=False, shadow=False)).getchannel("A")
        if wanted is None or "Background" in wanted:
            backdrop = self._pixels(self._item(box, scale=1)._replace(model=None), replace(options, backdrop=True))
            passes["Background"] = Image.fromarray(backdrop).convert("RGBA")
        return passes

    def for_painting(
        self, box: PixelBox, names: Sequence[str]
    ) -> tuple[dict[str, Image.Image], dict[str, Image.Image]]:
        """Return the other passes, and the masks of the parts in sight. Parts with one of `names` share a mask."""
        margin, (left, top, right, bottom) = self._margin, box
        wide = self._item((left - margin, top - margin, right + margin, bottom + margin))
        parts, depths = self._data.parts_and_depths(wide)
        inner = 2 * (slice(_SCALE * margin, -_SCALE * margin),)
        if not (covered := parts > 0).any():
            return {}, {}
        camera = self._cell.camera
        pixel = 2 * camera.spread * camera.distance / self._size[1]
        ink = line_art(self._data.form(wide), covered, _SCALE, self._ink_width, pixel)
        depth = _resolved(np.dstack([*3 * [depths[inner]], covered[inner] * np.uint8(255)]))
        clay = RenderOptions(smooth=False, cast_shadows=True, backdrop=False, grounded=False, lighting="clay")
        passes = {
            "Line": ink.crop((margin, margin, ink.width - margin, ink.height - margin)),
            "Normals": _resolved(self._data.normals(self._item(box))),
            "Depth": depth,
            "Silhouette": depth.getchannel("A"),
            "Clay": self._colours(box, clay),
        }
        return passes, _masks(parts[inner], names)

    def _shadow(self, box: PixelBox, fading: bool) -> Image.Image:
        """A `fading` shadow ends before the cell's edges, which would show once it lay on another picture."""
        options = replace(self._options, creature=False, shadow=True, floor=False, relief=False)
        shadow = self._colours(box, options).getchannel("A")
        if not fading:
            return shadow
        places = np.arange(box[0], box[2]), np.arange(box[1], box[3])
        across, down = (
            smoothstep(0, _FADE * min(self._size), np.minimum(each, side - 1 - each))
            for each, side in zip(places, self._size, strict=True)
        )
        return Image.fromarray(np.round(np.asarray(shadow) * np.outer(down, across)).astype(np.uint8))

    def _item(self, box: PixelBox, scale: int = _SCALE) -> DrawItem:
        (left, top, right, bottom), (width, height) = box, self._size
        area, crop = ViewRect(0, 0, right - left, bottom - top), Crop(left, height - bottom, width, height)
        return self._cell._replace(area=area, crop=crop).enlarged(scale)

    def _colours(self, box: PixelBox, options: RenderOptions) -> Image.Image:
        return _resolved(self._pixels(self._item(box), replace(options, line_width=_SCALE * options.line_width)))

    def _pixels(self, item: DrawItem, options: RenderOptions) -> NDArray[np.uint8]:
        area, model, camera, posed, crop, _ = item
        return self._renderer.picture(area.width, area.height, model, camera, options, posed, crop)


def _masks(parts: NDArray[np.uint16], names: Sequence[str]) -> dict[str, Image.Image]:
    firsts = np.array([0, *(names.index(name) + 1 for name in names)], np.uint16)[parts]
    seen = np.flatnonzero(np.bincount(firsts.ravel())[1:]).tolist()
    return {names[index]: Image.fromarray((firsts == index + 1) * np.uint8(255)).reduce(_SCALE) for index in seen}


def _resolved(premultiplied: NDArray[np.uint8]) -> Image.Image:
    """Samples are averaged before the alpha is divided out, so that no edge takes any colour from the background."""
    height, width, _ = premultiplied.shape
    return Image.frombytes("RGBa", (width, height), premultiplied.tobytes()).reduce(_SCALE).convert("RGBA")
