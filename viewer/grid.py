"""Up to 25 creatures in one OpenGL widget, all turning together."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from OpenGL import GL
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPixmap

from beastwright.viewer.camera import Camera
from beastwright.viewer.card import CAPTION, Card, paint_card
from beastwright.viewer.host import RADIANS_PER_PIXEL, Host
from beastwright.viewer.model import Model
from beastwright.viewer.renderer import Area, Look

SIDE = 5
_GAP = 6
_REFINING_SECONDS = 0.03  # of each frame, so that smoothing the picture never makes the window stick
_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


@dataclass(frozen=True)
class Cell:
    card: Card
    model: Model | None


@dataclass(frozen=True)
class _Drawn:
    """What one cell's pixels show."""

    cell: Cell
    camera: Camera
    smooth: bool
    overlay: QPixmap


class Grid(Host):
    """Keeps its pixels between frames, and redraws only the cells that have changed."""

    picked = Signal(int)
    opened = Signal(int)
    menu_wanted = Signal(int, QPoint)
    current_changed = Signal()

    def __init__(self) -> None:
        super().__init__(resident_models=2 * SIDE * SIDE)
        self.setUpdateBehavior(Host.UpdateBehavior.PartialUpdate)
        self.setMouseTracking(True)
        self.setMinimumSize(480, 360)
        self.camera = Camera()
        self.cells: Sequence[Cell] = ()
        self.current: int | None = None
        """The cell that keys act on."""
        self._side = SIDE
        self._hovered: int | None = None
        self._last_picked: int | None = None
        self._drawn: dict[int, _Drawn] = {}

    def show_cells(self, cells: Sequence[Cell], total: int) -> None:
        """`total` counts every page. A small generation gets larger cells."""
        side = min(max(math.ceil(math.sqrt(total)), 2), SIDE)
        if side != self._side or len(cells) != len(self.cells):
            self._drawn.clear()
        self.cells, self._side = cells, side
        if self.current is not None and self.current >= len(cells):
            self.current = None
        self.update()

    def set_current(self, index: int | None) -> None:
        self.current = index
        self.update()
        self.current_changed.emit()

    def reset_view(self) -> None:
        self.camera = Camera()
        self.moved()

    def cell_rect(self, index: int) -> QRectF:
        box, ratio = self._pixels(index), self.devicePixelRatioF()
        return QRectF(box.x() / ratio, box.y() / ratio, box.width() / ratio, box.height() / ratio)

    def cell_at(self, point: QPointF) -> int | None:
        return next((index for index in range(len(self.cells)) if self.cell_rect(index).contains(point)), None)

    def resizeGL(self, width: int, height: int) -> None:
        self._drawn.clear()
        self.moved()

    def paintGL(self) -> None:
        if not self._drawn:
            ground = self.palette().window().color()
            GL.glClearColor(ground.redF(), ground.greenF(), ground.blueF(), 1)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        deadline, fresh = time.perf_counter() + _REFINING_SECONDS, []
        for index, cell in enumerate(self.cells):
            card = replace(cell.card, hovered=index == self._hovered, current=index == self.current)
            cell, drawn = Cell(card, cell.model), self._drawn.get(index)
            smooth = not self.hurried and (time.perf_counter() < deadline or not self.renderer.software)
            if not drawn or (drawn.cell, drawn.camera) != (cell, self.camera) or smooth > drawn.smooth:
                self._draw(index, cell, smooth)
                fresh.append(index)
        with QPainter(self) as painter:
            for index in fresh:
                painter.drawPixmap(self.cell_rect(index).topLeft(), self._drawn[index].overlay)
        if not self.hurried and not all(drawn.smooth for drawn in self._drawn.values()):
            QTimer.singleShot(0, self, self.update)  # Qt drops an update asked for while painting

    def _draw(self, index: int, cell: Cell, smooth: bool) -> None:
        box, ratio, before = self._pixels(index), self.devicePixelRatioF(), self._drawn.get(index)
        area = Area(box.x(), round(self.height() * ratio) - box.y() - box.height(), box.width(), box.height())
        camera = self._framed(cell.model, box) if cell.model else self.camera
        self.renderer.draw(self.defaultFramebufferObject(), area, cell.model, camera, Look(smooth=smooth))
        if before and before.cell.card == cell.card:
            overlay = before.overlay
        else:
            overlay = paint_card(cell.card, box.size(), ratio, self.palette(), self.font())
        self._drawn[index] = _Drawn(cell, self.camera, smooth or not cell.model, overlay)

    def _framed(self, model: Model, box: QRect) -> Camera:
        """Above the caption, and never larger than from the first view, so that it holds its size as it turns."""
        caption = 0.6 * CAPTION * self.devicePixelRatioF() / box.height()
        aspect, fill = box.width() / (box.height() * (1 - caption)), 0.9 * (1 - caption)
        first = Camera().framing(model.outline, aspect, fill)
        return self.camera.framing(model.outline, aspect, fill, first.distance).panned(0, caption / 2)

    def _pixels(self, index: int) -> QRect:
        """In device pixels, so that every edge is sharp at any scale."""
        ratio = self.devicePixelRatioF()
        gap = round(_GAP * ratio)
        width, height = ((round(side * ratio) - gap) // self._side for side in (self.width(), self.height()))
        row, column = divmod(index, self._side)
        return QRect(gap + column * width, gap + row * height, width - gap, height - gap)

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        self.camera = self.camera.orbited(-by.x() * RADIANS_PER_PIXEL, by.y() * RADIANS_PER_PIXEL)

    def clicked(self, event: QMouseEvent) -> None:
        index = self.cell_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self._last_picked = index
            self.set_current(index)
            self.picked.emit(index)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_picked = None
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            super().mousePressEvent(event)
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.cell_at(event.position())
        if event.button() != Qt.MouseButton.LeftButton or index is None:
            self.mousePressEvent(event)
            return
        super().mouseDoubleClickEvent(event)
        if index == self._last_picked:
            self.picked.emit(index)  # takes back what the first of the two clicks did
        self.set_current(index)
        self.opened.emit(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(None if event.buttons() else self.cell_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.current if by_key else self.cell_at(QPointF(event.pos()))
        if index is not None:
            self.set_current(index)
            self.menu_wanted.emit(index, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if step and self.cells:
            index = 0 if self.current is None else self.current + step[0] + step[1] * self._side
            self.set_current(index if 0 <= index < len(self.cells) else self.current)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.opened.emit(self.current)
        else:
            event.ignore()

    def _hover(self, index: int | None) -> None:
        if index != self._hovered:
            self._hovered = index
            self.update()
