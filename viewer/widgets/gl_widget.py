"""The base of the widgets that show creatures."""

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication

from beastwright.core.vectors import Floats
from beastwright.viewer.render.renderer import Renderer

RADIANS_PER_PIXEL = 0.008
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

    def clicked(self, event: QMouseEvent) -> None:
        """A button has been let go without a drag."""

    def initializeGL(self) -> None:
        self.renderer = Renderer(self._resident_models)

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
