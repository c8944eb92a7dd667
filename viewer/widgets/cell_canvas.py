"""Lays out the grid's cells, keeps a picture of each, and has only those that change drawn again."""

import math
import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter

from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import ClipPlayer
from beastwright.viewer.scene.lighting import LIGHTINGS, Lighting
from beastwright.viewer.scene.model import RenderPose
from beastwright.viewer.widgets.cell_label import CellLabel, LabelPieces, paint_label
from beastwright.viewer.widgets.cell_pictures import STAGGER, Cell, CellPicture, CellsRequest, CellView
from beastwright.viewer.widgets.gl_widget import GLWidget

SIDE = 5
_GAP = 6
_TICK_MS = 16


class CellCanvas(GLWidget):
    """A software driver draws changed cells roughly, all at once, and then smoothly, one at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.camera = Camera()
        self.cells: Sequence[Cell] = ()
        self.side = SIDE
        """There are this many columns."""
        self.render_options = RenderOptions(cast_shadows=True)
        self._seconds, self._started = 0.0, 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self._busy = self._frame_due = self._refining = False
        self._pictures: dict[int, CellPicture] = {}
        self._labels: dict[int, tuple[CellLabel, Lighting, LabelPieces]] = {}
        self._label_style: object = None

    def label_of(self, index: int, label: CellLabel) -> CellLabel:
        """A subclass adds its marks to a cell's label."""
        return label

    def set_busy(self, busy: bool) -> None:
        """While new creatures are being made, a software driver does no smoothing, and leaves the cores to that."""
        if busy and self._refining:
            self._client.cancel()
        self._busy = busy
        self.redraw()

    def set_lighting(self, lighting: str) -> None:
        self.render_options = replace(self.render_options, lighting=lighting)
        self.redraw()

    @property
    def playing(self) -> bool:
        return self._ticker.isActive()

    @property
    def animating(self) -> bool:
        return self.playing

    @property
    def shown_cells(self) -> list[Cell]:
        """These have been drawn. They follow `cells` by the time that drawing takes."""
        return [picture.cell for _, picture in sorted(self._pictures.items())]

    @property
    def settled(self) -> bool:
        """Every cell shows its model at full quality."""
        return not (self._stale() or self._unfinished())

    def pose_of(self, index: int) -> RenderPose | None:
        """Return the frame of its clip that a cell shows now, if it has a clip."""
        cell = self.cells[index]
        if not (cell.model and cell.loop):
            return None
        return ClipPlayer(cell.model, cell.loop).at(self._seconds + STAGGER * index)

    def play(self, playing: bool) -> None:
        """Start or stop the cells' clips. A stopped cell keeps its pose."""
        if playing and not self.playing:
            self._started = time.perf_counter() - self._seconds
            self._ticker.start()
        elif self.playing and not playing:
            self._ticker.stop()
            self.redraw()

    def _tick(self) -> None:
        if not self.window().isMinimized():
            self._frame_due = True
            self.redraw()

    def show_cells(self, cells: Sequence[Cell], total: int) -> None:
        """`total` counts every page. A small generation gets larger cells."""
        side, before = min(max(math.ceil(math.sqrt(total)), 1), SIDE), self.cells
        if side != self.side or len(cells) != len(before):
            self._pictures = {index: each for index, each in self._pictures.items() if index < len(cells)}
            self.update()
        self.cells, self.side = cells, side
        if not self.isVisible():  # Pictures hold their models, and would be out of date when it is next shown.
            self._pictures = {i: each for i, each in self._pictures.items() if each.cell.model is cells[i].model}
        self.update_cells(
            [index for index, (old, new) in enumerate(zip(before, cells, strict=False)) if old.label != new.label]
        )
        self.redraw()

    def update_cells(self, indices: Collection[int | None]) -> None:
        """Paint these cells again, from the pictures that there are."""
        for index in indices:
            if index is not None:
                self.update(self.cell_rect(index).toAlignedRect())

    def cell_rect(self, index: int) -> QRectF:
        box, ratio = self._box(index), self.devicePixelRatioF()
        return QRectF(box.x() / ratio, box.y() / ratio, box.width() / ratio, box.height() / ratio)

    def cell_at(self, point: QPointF) -> int | None:
        return next((index for index in range(len(self.cells)) if self.cell_rect(index).contains(point)), None)

    def resized(self) -> None:
        if self._pictures:
            self.moved()

    def request_pictures(self) -> None:
        if self._client.busy and not self._refining:
            return
        if self._frame_due and self.playing:
            self._seconds, self._frame_due = time.perf_counter() - self._started, False
        stale = self._stale()
        if not self.software:
            self._start_smooth(sorted({*stale, *self._unfinished()}))
        elif stale:
            refined = not any(self.cells[index].provisional for index in stale)
            self._start(
                stale, smooth=False, low_lod=self.draft_quality or (refined and len(stale) > SIDE and not self._busy)
            )
        elif not (self._client.busy or self._busy or self.draft_quality):
            self._start_smooth(self._unfinished()[:1])

    def finish(self) -> None:
        while wanted := sorted({*self._stale(), *self._unfinished()}):
            self._client.cancel()
            self._start_smooth(wanted)
            self._client.wait()

    def _stale(self) -> list[int]:
        view, pictures = self._view(), self._pictures
        return [
            i
            for i, cell in enumerate(self.cells)
            if i not in pictures or pictures[i].is_stale(cell, view, self._seconds)
        ]

    def _unfinished(self) -> list[int]:
        return [
            index for index, picture in sorted(self._pictures.items()) if not picture.is_finished(self.cells[index])
        ]

    def _view(self) -> CellView:
        box = self._box(0)
        return CellView((box.width(), box.height()), self.devicePixelRatioF(), self.camera, self.render_options)

    def _start_smooth(self, indices: Sequence[int]) -> None:
        if indices:
            self._start(indices, smooth=True, low_lod=False)

    def _start(self, indices: Sequence[int], smooth: bool, low_lod: bool) -> None:
        """A software driver's copy of a mesh is in main memory and is quickly made, so it is kept only for movement."""
        cells = {index: self.cells[index] for index in indices}
        request = CellsRequest(cells, dict(self._pictures), self._view(), self._seconds, smooth, low_lod)
        keep = [cell.model for cell in self.cells if low_lod or not self.software]
        self._refining = smooth and self.software
        self._client.start(request.draw, self._show, keep, self._refining)

    def _show(self, pictures: dict[int, CellPicture]) -> None:
        self._pictures |= {index: picture for index, picture in pictures.items() if index < len(self.cells)}
        self._unpainted = True
        self.update() if len(pictures) == len(self.cells) else self.update_cells(pictures)
        if self.isVisible():
            self.request_pictures()  # The next are drawn while these are painted.

    def paint(self, painter: QPainter, area: QRect) -> None:
        """Until a new creature has been drawn, the old one keeps its name."""
        painter.fillRect(area, self.palette().window())
        style = self._box(0).size(), self.devicePixelRatioF(), self.palette(), self.font()
        if style != self._label_style:
            self._label_style, self._labels = style, {}
        for index, cell in enumerate(self.cells):
            if not (target := self.cell_rect(index)).intersects(area):
                continue
            picture, label = self._pictures.get(index), cell.label
            lighting = LIGHTINGS[(picture.view if picture else self).render_options.lighting]
            if picture:
                painter.drawImage(target, picture.image, picture.box)
                label = picture.cell.label if picture.cell.model and picture.cell.label.name != label.name else label
            else:
                painter.fillRect(target, QColor.fromRgbF(*lighting.backdrop_at(0.3)))
            label = self.label_of(index, label)
            if index not in self._labels or self._labels[index][:2] != (label, lighting):
                self._labels[index] = label, lighting, paint_label(label, *style, lighting)
            for place, piece in self._labels[index][2]:
                painter.drawImage(target.topLeft() + place, piece)

    def _box(self, index: int) -> QRect:
        """The result is in device pixels, so that every edge is sharp at any scale."""
        gap, whole = round(_GAP * self.devicePixelRatioF()), self.pixels
        width, height = (whole.width() - gap) // self.side, (whole.height() - gap) // self.side
        row, column = divmod(index, self.side)
        return QRect(gap + column * width, gap + row * height, max(width - gap, 1), max(height - gap, 1))
