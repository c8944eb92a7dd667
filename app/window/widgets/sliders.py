"""A slider with one handle or two."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFocusEvent,
    QKeyEvent,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from beastwright.app.window.widgets.theme import COLOURS

_HANDLE = 5.5
_KEYS = {Qt.Key[f"Key_{name}"] for name in ("Left", "Right", "Up", "Down", "PageUp", "PageDown", "Home", "End")}


class Slider(QAbstractSlider):
    """Tab goes from handle to handle, and Qt's slider keys move the focused one.

    Its `value` is that handle's, in steps, and is what a screen reader reads and sets.
    """

    moved = Signal()
    released = Signal()

    def __init__(self, low: float, high: float, step: float, handles: int) -> None:
        super().__init__()
        self.setRange(math.floor(low / step), math.ceil(high / step))
        self.setPageStep(max((self.maximum() - self.minimum()) // 10, 1))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._focused = 0
        self._low, self._high, self._step = low, high, step
        self._held: list[int] = []
        self.values = [low] * handles
        self.curve = 1.0
        """Below 1, the low end gets more of the track."""
        self.colours: Sequence[QColor] = ()
        """If there are any, the track is a gradient through them."""
        self.usual: tuple[float, float] | None = None
        """This part of the track is lit, in place of the part up to the handle. Outside it the handle is lit."""
        self.origin = low
        """With one handle, the lit part of the track starts here."""
        self.tint = QColor(COLOURS["accent"])
        self.valueChanged.connect(self._follow_value)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def held(self) -> bool:
        return bool(self._held)

    @property
    def values(self) -> list[float]:
        return self._values

    @values.setter
    def values(self, values: list[float]) -> None:
        self._values = values
        self._publish_value()

    def next_handle(self, forward: bool) -> bool:
        """Give the keyboard to the next handle, and return whether there is one."""
        if not 0 <= (handle := self._focused + (1 if forward else -1)) < len(self.values):
            return False
        self._focus_handle(handle)
        return True

    def minimumSizeHint(self) -> QSize:
        return QSize(60, 22)

    def point_of(self, value: float) -> QPointF:
        fraction = math.pow(min(max(value - self._low, 0) / (self._high - self._low), 1), self.curve)
        return QPointF(_HANDLE + 1 + fraction * (self.width() - 2 * _HANDLE - 2), self.height() / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        start, end = self.values[0] if len(self.values) == 2 else self.origin, self.values[-1]
        if self.usual:
            start, end = (self._low, self._high) if self.colours else self.usual
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            whole = QLineF(self.point_of(self._low), self.point_of(self._high))
            track, lit = QBrush(QColor(COLOURS["hover"])), QBrush(self.tint.darker(135))
            if self.usual:
                lit = QBrush(QColor(COLOURS["quiet"]).darker(125))
            if self.colours:
                gradient = QLinearGradient(whole.p1(), whole.p2())
                for index, colour in enumerate(self.colours):
                    gradient.setColorAt(index / (len(self.colours) - 1), colour)
                track = lit = QBrush(gradient)
            painter.setPen(QPen(track, 3 if self.colours else 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(whole)
            painter.setPen(QPen(lit, 9 if self.colours else 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(self.point_of(start), self.point_of(end))
            closed = len(self.values) == 2 and self.values[0] == self.values[1]
            unusual = self.usual and not start - self._step / 2 <= self.values[0] <= end + self._step / 2
            painter.setPen(QPen(QColor(COLOURS["panel"]), 1.5))
            painter.setBrush(QColor(COLOURS["accent" if closed or unusual else "text"]))
            for value in self.values:
                painter.drawEllipse(self.point_of(value), _HANDLE, _HANDLE)
            if self.hasFocus():
                painter.setPen(QPen(QColor(COLOURS["accent"]), 2))
                painter.drawEllipse(self.point_of(self.values[self._focused]), _HANDLE, _HANDLE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            gaps = [abs(self.point_of(value).x() - event.position().x()) for value in self.values]
            self._held = [handle for handle, gap in enumerate(gaps) if gap == min(gaps)]
            if min(gaps) > _HANDLE:  # taking hold of a handle does not nudge it
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            return
        left, right = self.point_of(self._low).x(), self.point_of(self._high).x()
        fraction = math.pow(max(event.position().x() - left, 0) / (right - left), 1 / self.curve)
        self._move_to(round((self._low + fraction * (self._high - self._low)) / self._step))

    def _move_to(self, steps: int) -> None:
        value = min(max(round(steps * self._step, 6), self._low), self._high)
        if len(self._held) == 2:  # a closed range opens whichever way it is pulled
            if value == self.values[0]:
                return
            self._held = [int(value > self.values[0])]
        if len(self.values) == 2:
            value = min(value, self.values[1]) if self._held == [0] else max(value, self.values[0])
        if value != self.values[self._held[0]]:
            self.values[self._held[0]] = value
            self._publish_value()
            self.moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._release()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_slider_key(event):
            event.accept()
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _is_slider_key(event):
            event.ignore()
            return
        self._held = [self._focused]
        super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS and not event.isAutoRepeat():  # Holding a key down makes one edit, as a drag does.
            self._release()
        event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.installEventFilter(self)  # Overriding `event` would run Python for dozens of events of every new slider.
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self._focus_handle(len(self.values) - 1 if event.reason() == Qt.FocusReason.BacktabFocusReason else 0)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._release()
        super().focusOutEvent(event)

    def _focus_handle(self, handle: int) -> None:
        self._focused = handle
        if len(self.values) == 2:
            self.setAccessibleDescription(("Minimum", "Maximum")[handle])
        self._publish_value()
        self.update()

    def _publish_value(self) -> None:
        with QSignalBlocker(self):
            self.setValue(round(min(max(self.values[self._focused], self._low), self._high) / self._step))

    def _follow_value(self, steps: int) -> None:
        """A key has changed the value, or a screen reader has. The second holds no key, so its edit ends at once."""
        by_key, self._held = self.held, [self._focused]
        self._move_to(steps)
        self._publish_value()
        if not by_key:
            self._release()

    def _release(self) -> None:
        if self._held:
            self._held = []
            self.released.emit()


def _is_slider_key(event: QEvent) -> bool:
    return (
        isinstance(event, QKeyEvent)
        and event.key() in _KEYS
        and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    )
