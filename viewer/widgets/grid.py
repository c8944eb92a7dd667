"""Up to 25 creatures in one widget, all turning together."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent

from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.widgets.cell_canvas import CellCanvas
from beastwright.viewer.widgets.cell_label import CellLabel
from beastwright.viewer.widgets.cell_pictures import Cell
from beastwright.viewer.widgets.gl_widget import ARROWS, RADIANS_PER_PIXEL


class Grid(CellCanvas):
    picked = Signal(int)
    opened = Signal(int)
    menu_wanted = Signal(QPoint)
    current_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumSize(320, 200)
        self.setAccessibleName("Grid of creatures")
        self.current: int | None = None
        """The keyboard acts on this cell."""
        self._hovered: int | None = None
        self._last_picked: int | None = None

    def label_of(self, index: int, label: CellLabel) -> CellLabel:
        return replace(label, hovered=index == self._hovered, current=index == self.current)

    def show_cells(self, cells: Sequence[Cell], total: int) -> None:
        super().show_cells(cells, total)
        if self.current is not None and self.current >= len(cells):
            self.current = None

    def set_current(self, index: int | None) -> None:
        self.update_cells([self.current, index])
        self.current = index
        label = self.cells[index].label if index is not None and index < len(self.cells) else None
        self.setAccessibleDescription((f"{label.name}, a parent" if label.pick else label.name) if label else "")
        self.current_changed.emit()

    def reset_view(self) -> None:
        self.camera = Camera()
        self.moved()

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        self.orbit(by)

    def orbit(self, by: QPointF) -> None:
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
            self.picked.emit(index)  # This undoes the first of the two clicks.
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
            self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and self.cells:
            step = ARROWS[event.key()].toPoint()
            index = 0 if self.current is None else self.current + step.x() + step.y() * self.side
            self.set_current(index if 0 <= index < len(self.cells) else self.current)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.opened.emit(self.current)
        else:
            event.ignore()

    def _hover(self, index: int | None) -> None:
        if index != self._hovered:
            self.update_cells([self._hovered, index])
            self._hovered = index
