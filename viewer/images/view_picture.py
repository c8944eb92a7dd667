"""Writes a captured view as a PNG, or as a PSD with passes for painting over."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from beastwright.viewer.images.captured_view import CapturedView, SaveViewOptions
from beastwright.viewer.images.contact_sheet import PAGE_COLOUR
from beastwright.viewer.images.layered_picture import LayeredPicture
from beastwright.viewer.images.part_masks import mask_names
from beastwright.viewer.images.view_layout import cells_of
from beastwright.viewer.render.headless_context import headless_renderer

_DRAWING = 0.85  # Drawing is about this fraction of the work, and writing is the rest.


class _DrawnTile(NamedTuple):
    corner: tuple[int, int]
    passes: dict[str, Image.Image]
    creature: tuple[int, str]
    parts: list[str]
    masks: dict[str, Image.Image]
    """It has only the parts that are in the tile."""
    done: float


def write_view(path: Path, view: CapturedView, options: SaveViewOptions) -> Iterator[float]:
    """Yields the fraction that is done. The file is written in place, so `path` should be a scratch file."""
    shown = _shown_passes(options)
    if options.format == "png":
        picture = (
            Image.new("RGBA", options.size) if options.transparent else Image.new("RGB", options.size, PAGE_COLOUR)
        )
        for tile in _tiles(view, options, shown):
            picture.paste(_merged(tile.passes, shown), tile.corner)
            yield _DRAWING * tile.done
        picture.save(path, "PNG", compress_level=3)
        return
    with tempfile.TemporaryFile(dir=path.parent) as scratch:
        layered = LayeredPicture(scratch, options.size, PAGE_COLOUR, options.transparent)
        for tile in _tiles(view, options, shown):
            layered.paste(tile.passes, _merged(tile.passes, shown), tile.corner)
            layered.name_parts(tile.parts)
            layered.paste_masks(tile.creature, tile.masks, tile.corner)
            yield _DRAWING * tile.done
        with path.open("wb") as file:
            yield from (_DRAWING + (1 - _DRAWING) * done for done in layered.write(file, shown))


def _shown_passes(options: SaveViewOptions) -> list[str]:
    """Return the passes that make up the picture, from the bottom up."""
    return [
        *(() if options.transparent else ("Background", "Floor")),
        *(["Shadow"] if options.shadow else []),
        "Beauty",
        "Names",
    ]


def _tiles(view: CapturedView, options: SaveViewOptions, shown: Sequence[str]) -> Iterator[_DrawnTile]:
    layered = options.format == "psd"
    render_options = replace(view.render_options, line_width=max(options.size[1] / view.size[1], 1.0))
    with headless_renderer() as renderer:
        from beastwright.viewer.images.tile_passes import TilePasses  # OpenGL binds on import.
        from beastwright.viewer.render.data_passes import DataPasses

        data = DataPasses(renderer)
        for index, cell in enumerate(cells_of(view, options.size, options.transparent)):
            draw = TilePasses(renderer, data, cell.item, render_options)
            boxes, names = draw.boxes(), mask_names(cell.item.model) if layered and cell.item.model else []
            for number, box in enumerate(boxes, 1):
                passes = draw.for_viewing(box, None if layered else shown, fading=options.transparent)
                if cell.caption:
                    text, (x, y) = cell.caption
                    passes["Names"] = text.crop((box[0] - x, box[1] - y, box[2] - x, box[3] - y))
                more, masks = draw.for_painting(box, names) if names else ({}, {})
                corner = cell.corner[0] + box[0], cell.corner[1] + box[1]
                done = (index + number / len(boxes)) / len(view.creatures)
                yield _DrawnTile(corner, passes | more, (index, cell.name), names, masks, done)


def _merged(passes: Mapping[str, Image.Image], shown: Sequence[str]) -> Image.Image:
    merged = Image.new("RGBA", passes["Beauty"].size)
    for tile in (passes[name] for name in shown if name in passes):
        black = Image.new("L", tile.size)
        merged.alpha_composite(tile if tile.mode == "RGBA" else Image.merge("RGBA", (black, black, black, tile)))
    return merged
