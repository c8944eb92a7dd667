"""Draws the grid's cells on the render thread."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QImage

from beastwright.viewer.render.options import DrawItem, RenderOptions, ViewRect
from beastwright.viewer.render.render_thread import image_of
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import BakedClip, ClipPlayer
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.cell_label import CAPTION, CellLabel

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

STAGGER = 0.37  # Cells are this many seconds apart, so that they do not walk in step.


@dataclass(frozen=True)
class Cell:
    label: CellLabel
    model: RenderModel | None
    loop: BakedClip | None = None
    provisional: bool = False
    """A finer model is on its way, so this one casts no shadow."""


class CellView(NamedTuple):
    """This is the same for every cell."""

    size: tuple[int, int]
    """It is in device pixels."""
    ratio: float
    camera: Camera
    render_options: RenderOptions


class CellFraming(NamedTuple):
    camera: Camera
    nearest: float = 0.0
    """The camera comes no closer than in its first view, so that a creature does not swell as it turns."""
    player: ClipPlayer | None = None


class CellPicture(NamedTuple):
    cell: Cell
    view: CellView
    seconds: float
    smooth: bool
    framing: CellFraming
    image: QImage
    box: QRect
    """The cell is in this part of the image."""

    def is_stale(self, cell: Cell, view: CellView, seconds: float) -> bool:
        """A finer model of the same creature is no reason to draw a rough picture over a smooth one."""
        same_creature = self.cell.label.name == cell.label.name and bool(self.cell.model) == bool(cell.model)
        moved = self.view != view or self.cell.loop is not cell.loop or (cell.loop and self.seconds != seconds)
        return bool(moved or not (same_creature or self.cell.model is cell.model))

    def is_finished(self, cell: Cell) -> bool:
        return self.smooth and self.cell.model is cell.model


class CellsRequest(NamedTuple):
    cells: Mapping[int, Cell]
    before: Mapping[int, CellPicture]
    view: CellView
    seconds: float
    smooth: bool
    low_lod: bool

    def draw(self, renderer: "Renderer") -> dict[int, CellPicture]:
        """The cells are drawn side by side in one image."""
        (width, height), columns = self.view.size, math.ceil(math.sqrt(len(self.cells)))
        size = columns * width, math.ceil(len(self.cells) / columns) * height
        framings, items = {index: self._framing(index) for index in self.cells}, []
        for place, (index, (camera, _, player)) in enumerate(framings.items()):
            area = ViewRect(place % columns * width, place // columns * height, width, height)
            posed = player.at(self.seconds + STAGGER * index) if player else None
            items.append(
                DrawItem(area, self.cells[index].model, camera, posed, shadowed=not self.cells[index].provisional)
            )
        options = replace(self.view.render_options, smooth=self.smooth, cast_shadows=self.smooth, low_lod=self.low_lod)
        if self.low_lod and any(framing.player for framing in framings.values()):
            image = image_of(renderer.draw_animated(size, items, options, (self.view, list(framings.values()))))
        else:
            image = image_of(renderer.draw(size, items, options))
        pictures = {}
        for (index, cell), ((x, y, _, _), *_) in zip(self.cells.items(), items, strict=True):
            box, smooth = QRect(x, size[1] - y - height, width, height), self.smooth or not cell.model
            pictures[index] = CellPicture(cell, self.view, self.seconds, smooth, framings[index], image, box)
        return pictures

    def _framing(self, index: int) -> CellFraming:
        cell, before, ((width, height), ratio, camera, _) = self.cells[index], self.before.get(index), self.view
        if not cell.model:
            return CellFraming(camera)
        same = before if before and (before.cell.model, before.cell.loop) == (cell.model, cell.loop) else None
        if same and same.view == self.view:
            return same.framing
        player = same.framing.player if same else ClipPlayer(cell.model, cell.loop) if cell.loop else None
        caption, outline = min(0.7 * CAPTION * ratio / height, 0.5), (player or cell.model).outline
        aspect, fill = width / (height * (1 - caption)), 0.9 * (1 - caption)
        fitted = same and same.view.size == self.view.size
        nearest = same.framing.nearest if same and fitted else Camera().framing(outline, aspect, fill).distance
        return CellFraming(camera.framing(outline, aspect, fill, nearest, lift=caption / 2), nearest, player)
