"""The base of the widgets that show creatures."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication

from beastwright.core.vectors import Floats
from beastwright.viewer.render.renderer import Renderer

RADIANS_PER_PIXEL = 0.008
ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
_NOTCHES: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
_KEY_PIXELS = 24  # An arrow key moves the camera as a drag of this length does.
_SETTLE_MS = 140


def pixel_of(event: QMouseEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])


class GLWidget(QOpenGLWidget):
    """It owns a renderer, tells a drag from a click, and knows when to draw in low quality."""

    renderer: Renderer

    def __init__(self, resident_models: int) -> None:
        super().__init__()
        self._resident_models = resident_models
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.update)
        self._anchor: QPointF | None = None
        self._dragging = False

    @property
    def draft_quality(self) -> bool:
        """The view is moving, on a driver too slow to draw it well at speed."""
        return self._settling.isActive() and self.renderer.software

    @property
    def pixels(self) -> QSize:
        """The framebuffer's size is rounded as Qt rounds it."""
        return self.size() * self.devicePixelRatioF()

    def moved(self) -> None:
        """Redraw now, and again in full quality once the movement stops."""
        self._settling.start()
        self.update()

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        """The mouse has moved with a button down."""

    def orbit(self, by: QPointF) -> None:
        """Turn the view as a drag of so many pixels does."""

    def pan(self, by: QPointF) -> None:
        """Slide the view by so many pixels."""

    def zoom(self, notches: float, toward: QPointF) -> None:
        """Close in on a pixel by so many notches of the wheel."""

    def clicked(self, event: QMouseEvent) -> None:
        """A button has been let go without a drag."""

    def initializeGL(self) -> None:
        self.renderer = Renderer(self._resident_models)

    def event(self, event: QEvent) -> bool:
        """Ctrl and an arrow orbit, or with Shift pan. Plus and minus zoom."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return super().event(event)
        if event.key() in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            move = self.pan if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else self.orbit
            move(ARROWS[event.key()] * _KEY_PIXELS)
        elif event.key() in _NOTCHES:
            self.zoom(_NOTCHES[event.key()], QPointF(self.width(), self.height()) / 2)
        else:
            return super().event(event)
        self.moved()
        return True

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._anchor, self._dragging = event.position(), False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._anchor = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is None:
            return
        by = event.position() - self._anchor
        if self._dragging or by.manhattanLength() >= QApplication.startDragDistance():
            self._anchor, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.dragged(by, event)
            self.moved()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._anchor = self._anchor, None
        self.unsetCursor()
        if pressed is not None and not self._dragging:
            self.clicked(event)
