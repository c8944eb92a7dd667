"""The timeline's strip of frames: a playhead to scrub, and keys to drag."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractSlider, QApplication

from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.animation import Clip

_MARGIN, _KEY = 14, 7  # These are in pixels.
_LABEL_GAP = 42


class TimeSlider(QAbstractSlider):
    """Its `value` is the playhead's frame, which a screen reader reads and sets."""

    scrubbed = Signal(int)
    released = Signal()
    key_dragged = Signal(int, int, bool)
    """It carries the key's old frame, its new frame, and whether it was copied."""
    menu_wanted = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setOrientation(Qt.Orientation.Horizontal)
        self.valueChanged.connect(self._go)
        self.setAccessibleName("Timeline")
        self.clip: Clip | None = None
        self.frame, self.placeholder = 0, ""
        self._held: int | None = None
        self._target = 0
        self._pressed: QPointF | None = None
        self._dragging = False

    @property
    def frames(self) -> int:
        return (self.clip or Clip({})).frames

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 2 * self.fontMetrics().height() + 14)

    def show_clip(self, clip: Clip | None, frame: int) -> None:
        if clip is not self.clip or frame != self.frame:
            self.clip, self.frame = clip, frame
            with QSignalBlocker(self):
                self.setRange(0, clip.frames if clip else 0)
                self.setValue(frame)
            self.update()

    def key_point(self, frame: int) -> QPointF:
        return QPointF(_MARGIN + frame * (self.width() - 2 * _MARGIN) / self.frames, self.height() - _KEY - 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        top, accent = self.fontMetrics().height() + 2, QColor(COLOURS["accent"])
        lane = QRectF(0, top, self.width(), self.height() - top)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(COLOURS["field"]))
            painter.drawRoundedRect(lane, 5, 5)
            if self.clip is None:
                painter.setPen(QColor(COLOURS["quiet"]))
                painter.drawText(lane, Qt.AlignmentFlag.AlignCenter, self.placeholder)
                return
            apart = (self.width() - 2 * _MARGIN) / self.frames
            every = next((step for step in (1, 5, 10, 30, 60, 150, 300) if step * apart >= _LABEL_GAP), 600)
            playhead = self.key_point(self._target if self._held is not None else self.frame).x()
            for frame in range(0, self.frames + 1, 1 if apart >= 5 else every):
                x, labelled = self.key_point(frame).x(), frame % every == 0
                painter.setPen(QColor(COLOURS["faint" if labelled else "raised"]))
                painter.drawLine(QPointF(x, top), QPointF(x, top + (8 if labelled else 4)))
                if labelled and abs(x - playhead) > 24:
                    painter.setPen(QColor(COLOURS["quiet"]))
                    painter.drawText(QRectF(x - 20, 0, 40, top), Qt.AlignmentFlag.AlignCenter, str(frame))
            painter.setPen(QPen(accent, 2))
            painter.drawLine(QPointF(playhead, top), QPointF(playhead, self.height()))
            shown = self._target if self._held is not None else self.frame
            painter.drawText(QRectF(playhead - 20, 0, 40, top), Qt.AlignmentFlag.AlignCenter, str(shown))
            painter.setPen(QPen(QColor(COLOURS["field"]), 1.5))
            for frame in (*self.clip.keys, *([shown] if self._held is not None else [])):
                left_behind = frame == self._held and frame != shown
                painter.setBrush(accent if frame == shown else QColor(COLOURS["faint" if left_behind else "text"]))
                corners = (0, -_KEY), (_KEY, 0), (0, _KEY), (-_KEY, 0)
                painter.drawPolygon(QPolygonF([self.key_point(frame) + QPointF(*corner) for corner in corners]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.clip and event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._held, self._dragging = event.position(), self._key_at(event.position()), False
            self._target = self._frame_at(event.position()) if self._held is None else self._held
            self.scrubbed.emit(self._target)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            on_key = self._key_at(event.position()) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_key else Qt.CursorShape.ArrowCursor)
            return
        self._dragging |= abs(event.position().x() - self._pressed.x()) >= QApplication.startDragDistance() / 2
        if self._dragging and self._frame_at(event.position()) != self._target:
            self._target = self._frame_at(event.position())
            self.update()
            if self._held is None:
                self.scrubbed.emit(self._target)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and event.button() == Qt.MouseButton.LeftButton:
            held, self._held, self._pressed = self._held, None, None
            self.released.emit()
            if held is not None and held != self._target:
                self.key_dragged.emit(held, self._target, bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))
            self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.clip and self._pressed is None:
            if event.reason() != QContextMenuEvent.Reason.Keyboard:
                key = self._key_at(QPointF(event.pos()))
                self._go(self._frame_at(QPointF(event.pos())) if key is None else key)
            self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -self.frames, Qt.Key.Key_End: self.frames}
        if not self.clip or event.key() not in steps:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.frame in self.clip.keys:
            copying = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self._nudge_key(self.clip, 1 if steps[Qt.Key(event.key())] > 0 else -1, copying)
        else:
            self._go(self.frame + steps[Qt.Key(event.key())])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _nudge_key(self, clip: Clip, way: int, copying: bool) -> None:
        """The key goes to the next frame that has none, so that it replaces no other."""
        frames = range(self.frame, self.frames + 1 if way > 0 else -1, way)
        if (free := next((frame for frame in frames if frame not in clip.keys), None)) is not None:
            self.key_dragged.emit(self.frame, free, copying)
            self._go(free)

    def _go(self, frame: int) -> None:
        self.scrubbed.emit(frame)
        self.released.emit()

    def _frame_at(self, point: QPointF) -> int:
        return min(max(round((point.x() - _MARGIN) / (self.width() - 2 * _MARGIN) * self.frames), 0), self.frames)

    def _key_at(self, point: QPointF) -> int | None:
        gaps = {
            frame: (self.key_point(frame) - point).manhattanLength() for frame in (self.clip.keys if self.clip else ())
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return nearest if nearest is not None and gaps[nearest] <= _KEY + 4 else None
