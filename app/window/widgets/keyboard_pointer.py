"""A crosshair that the arrow keys move over a view, so that the keyboard can click and drag in it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

from beastwright.app.window.widgets.theme import COLOURS
from beastwright.viewer.widgets.gl_widget import ARROWS

POINTER_KEYS = "Ctrl+P"
_HINT = "The arrows move the pointer, finely with Shift. Enter clicks, Space holds and lets go, and Esc ends it."
_STEP, _FINE_STEP, _RADIUS = 12, 1, 13  # pixels
_BUTTON_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_Escape
_LEFT, _NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


class KeyboardPointer(QWidget):
    """The view gets ordinary mouse events from it. It ends when the view loses the keyboard."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._target = view.viewport() if isinstance(view, QAbstractScrollArea) else view
        self._held: Qt.KeyboardModifier | None = None
        """The button is down, and was pressed with these modifiers."""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(2 * _RADIUS + 1, 2 * _RADIUS + 1)
        view.setFocus()
        view.installEventFilter(self)
        self.show()
        self._go_to(view.rect().center())

    @classmethod
    def start(cls, view: QWidget) -> None:
        if not any(pointer.isVisible() for pointer in view.findChildren(cls)):
            cls(view)

    @property
    def point(self) -> QPoint:
        return self.geometry().center()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.isHidden():
            return False
        if event.type() == QEvent.Type.FocusOut:
            self._end()
        if not isinstance(event, QKeyEvent):
            return False
        moves = event.key() in ARROWS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if not moves and event.key() not in _BUTTON_KEYS:
            return False
        if event.type() == QEvent.Type.KeyPress and moves:
            step = _FINE_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _STEP
            self._go_to(self.point + ARROWS[event.key()].toPoint() * step)
        elif event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._use_button(event)
        event.accept()
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = QPointF(self.width(), self.height()) / 2
        colour = COLOURS["text" if self._held is None else "accent"]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for pen in (QPen(QColor(COLOURS["field"]), 4), QPen(QColor(colour), 2)):
                painter.setPen(pen)
                for way in ARROWS.values():
                    painter.drawLine(middle + way * 5, middle + way * (_RADIUS - 2))

    def _go_to(self, point: QPoint) -> None:
        box = self._target.rect()
        inside = QPoint(min(max(point.x(), 0), box.right()), min(max(point.y(), 0), box.bottom()))
        self.move(inside - QPoint(_RADIUS, _RADIUS))
        self._send(QEvent.Type.MouseMove, _NONE, self._held or Qt.KeyboardModifier.NoModifier)

    def _use_button(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._end()
            return
        was_held = self._held is not None
        if not was_held:
            self._held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            self._send(QEvent.Type.MouseButtonPress, _LEFT, self._held)
        if was_held or event.key() != Qt.Key.Key_Space:
            self._let_go()
        self.update()

    def _let_go(self) -> None:
        modifiers, self._held = self._held, None
        if modifiers is not None:
            self._send(QEvent.Type.MouseButtonRelease, _LEFT, modifiers)

    def _end(self) -> None:
        self.hide()
        self._let_go()
        QApplication.sendEvent(self._target, QEvent(QEvent.Type.Leave))
        self.deleteLater()

    def _send(self, kind: QEvent.Type, button: Qt.MouseButton, modifiers: Qt.KeyboardModifier) -> None:
        point, buttons = QPointF(self.point), _NONE if self._held is None else _LEFT
        on_screen = self._target.mapToGlobal(point)
        QApplication.sendEvent(self._target, QMouseEvent(kind, point, on_screen, button, buttons, modifiers))


def start_pointer(view: QWidget, announce: Callable[[str], object]) -> None:
    KeyboardPointer.start(view)
    announce(_HINT)
