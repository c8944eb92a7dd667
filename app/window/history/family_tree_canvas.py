"""Draws a family: a row for each generation. Only what is in view is drawn, so its size does not matter."""

import math

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.services.thumbnail_cache import SIZE
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.history import Family
from beastwright.viewer.widgets.gl_widget import ARROWS

_ACROSS, _DOWN = SIZE.width() + 10, SIZE.height() + 68  # from one tile to the next
_ZOOMS = 0.08, 2.2
_NAMED_FROM, _MOST_PICTURES = 0.6, 220


class TreeCanvas(QWidget):
    selected_changed = Signal()
    opened = Signal(int)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.family = Family([], {}, {})
        self.selected: Entry | None = None
        self.zoom, self.middle = 1.0, QPointF()
        self._ancestors: set[int] = set()
        self._pressed: QPointF | None = None
        self._dragged = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Family tree")
        context.thumbnails.drawn.connect(self.update)

    def show_family(self, family: Family) -> None:
        self.family = family
        self.select(self.selected.id if self.selected else None)

    def select(self, creature_id: int | None) -> None:
        cell = self.family.places.get(creature_id or 0)
        self.selected = self.family.rows[cell[0]].members[cell[1]] if cell else None
        self._ancestors, waiting = set(), [self.selected.id] if self.selected else []
        while waiting:
            if (creature := waiting.pop()) not in self._ancestors:
                self._ancestors.add(creature)
                waiting += self.family.parents.get(creature, ())
        self.setAccessibleDescription(self.selected.name if self.selected else "")
        self.update()
        self.selected_changed.emit()

    def show_selected(self) -> None:
        """Scrolls the selected creature low into the view, under its ancestors, or else shows the last row."""
        cell = self.family.places[self.selected.id] if self.selected else (len(self.family.rows) - 1, 0)
        size = self.rect().size().toSizeF() / self.zoom
        place = self._tile(*cell).center() if self.family.rows else QPointF()
        across = place.x() - min(max(place.x(), -0.4 * size.width()), 0.4 * size.width()) if self.selected else 0
        self.middle = QPointF(across, max(place.y() - 0.35 * size.height(), size.height() / 2 - 30))
        self.update()

    def point_of(self, creature_id: int) -> QPoint:
        return (
            (self._tile(*self.family.places[creature_id]).center() - self.middle) * self.zoom
        ).toPoint() + self.rect().center()

    def _tile(self, line: int, index: int) -> QRectF:
        return QRectF(
            QPointF((index - len(self.family.rows[line].members) / 2) * _ACROSS, line * _DOWN), SIZE.toSizeF()
        )

    def _world(self, point: QPointF) -> QPointF:
        return self.middle + (point - self.rect().center().toPointF()) / self.zoom

    def _within(self, box: QRectF) -> list[tuple[int, int]]:
        rows, cells = self.family.rows, []
        for line in range(max(math.floor(box.top() / _DOWN), 0), min(math.floor(box.bottom() / _DOWN) + 1, len(rows))):
            first, last = (math.floor(x / _ACROSS + len(rows[line].members) / 2) for x in (box.left(), box.right()))
            cells += [(line, index) for index in range(max(first, 0), min(last + 1, len(rows[line].members)))]
        return cells

    def paintEvent(self, event: QPaintEvent) -> None:
        view = QRectF(self._world(QPointF()), self._world(self.rect().bottomRight().toPointF()))
        cells = self._within(view.adjusted(0, 0, 0, _DOWN))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(COLOURS["field"]))
            if not self._context.open:
                return
            painter.save()
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(self.rect().center())
            painter.scale(self.zoom, self.zoom)
            painter.translate(-self.middle)
            self._paint_lines(painter, cells)
            for cell in cells:
                self._paint_tile(painter, *cell, len(cells) <= _MOST_PICTURES)
            painter.restore()
            every = math.ceil(22 / (_DOWN * self.zoom))
            for line in {line for line, _ in self._within(QRectF(0, view.top(), 0, view.height())) if not line % every}:
                row = self.family.rows[line]
                box = QRectF(6, (line * _DOWN - view.top()) * self.zoom - 20, 200, 18)
                painter.setPen(QColor(COLOURS["quiet"]))
                painter.drawText(box, f"{row.number}  {row.origin}")

    def _paint_lines(self, painter: QPainter, cells: list[tuple[int, int]]) -> None:
        """Every line of descent is faint, and those of the selected creature are lit."""
        few = len(cells) <= _MOST_PICTURES
        shown = [self.family.rows[line].members[index].id for line, index in cells] if few else []
        for children, colour, width in ((shown, COLOURS["hover"], 1), (self._ancestors, COLOURS["accent"], 1.6)):
            painter.setPen(QPen(QColor(colour), max(width, 0.8 / self.zoom)))
            for child in children:
                if (cell := self.family.places[child]) and cells and cell[0] >= cells[0][0]:
                    end = self._tile(*cell).center() - QPointF(0, SIZE.height() / 2)
                    for above in (self.family.places[parent] for parent in self.family.parents.get(child, ())):
                        if above[0] <= cells[-1][0]:
                            start = self._tile(*above).center() + QPointF(0, SIZE.height() / 2 + 18)
                            path, bow = QPainterPath(start), QPointF(0, 34)
                            path.cubicTo(start + bow, end - bow, end)
                            painter.drawPath(path)

    def _paint_tile(self, painter: QPainter, line: int, index: int, pictured: bool) -> None:
        entry, box, context = self.family.rows[line].members[index], self._tile(line, index), self._context
        if pictured and (picture := context.thumbnails.get(context.key(entry.id), self.devicePixelRatioF())):
            painter.drawPixmap(box, picture, QRectF(picture.rect()))
        else:
            painter.fillRect(box, QColor(COLOURS["faint" if entry.id in self._ancestors else "raised"]))
        if entry.id in self._ancestors:
            painter.setPen(QPen(QColor("white" if entry == self.selected else COLOURS["accent"]), 2.5))
            painter.drawRect(box)
        if self.zoom >= _NAMED_FROM:
            painter.setPen(QColor(COLOURS["text" if entry.id in self._ancestors else "quiet"]))
            name = self.fontMetrics().elidedText(entry.name, Qt.TextElideMode.ElideMiddle, SIZE.width())
            painter.drawText(QRectF(box.left(), box.bottom(), box.width(), 18), Qt.AlignmentFlag.AlignCenter, name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move the selection, Enter opens it, and plus and minus zoom."""
        rows, key = self.family.rows, event.key()
        if key in ARROWS and rows:
            line, index = self.family.places[self.selected.id] if self.selected else (len(rows) - 1, 0)
            members = rows[min(max(line + int(ARROWS[key].y()), 0), len(rows) - 1)].members
            self.select(members[min(max(index + int(ARROWS[key].x()), 0), len(members) - 1)].id)
            self.show_selected()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.selected:
            self.opened.emit(self.selected.id)
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self._zoom_by(-1 if key == Qt.Key.Key_Minus else 1)
        else:
            event.ignore()

    def _zoom_by(self, notches: float) -> None:
        self.zoom = min(max(self.zoom * 1.2**notches, _ZOOMS[0]), _ZOOMS[1])
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        under = self._world(event.position())
        self._zoom_by(event.angleDelta().y() / 120)
        self.middle += under - self._world(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            by = event.position() - self._pressed
            if self._dragged or by.manhattanLength() >= QApplication.startDragDistance():
                self._pressed, self._dragged = event.position(), True
                self.middle -= by / self.zoom
                self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at, self._pressed = self._world(event.position()), None
        if not self._dragged:
            under = [cell for cell in self._within(QRectF(at, at)) if at.y() < self._tile(*cell).bottom() + 18]
            self.select(self.family.rows[under[0][0]].members[under[0][1]].id if under else None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.selected:
            self.opened.emit(self.selected.id)
