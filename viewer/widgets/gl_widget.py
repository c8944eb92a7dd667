"""The base of the widgets that show creatures."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHideEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from beastwright.core.vectors import Floats
from beastwright.viewer.render.render_thread import RenderClient
from beastwright.viewer.widgets.overlays.base import Overlay

RADIANS_PER_PIXEL, ZOOM_PER_NOTCH = 0.008, 1.18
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


def finish_drawing(window: QWidget) -> None:
    """Waits until each view in a window has its finished picture, so that the window can be grabbed."""
    for view in window.findChildren(GLWidget):
        if view.isVisible():
            view.finish()


class GLWidget(QWidget):
    """It paints pictures that the render thread draws, tells a drag from a click, and knows when to draw roughly."""

    frameSwapped = Signal()
    """A new picture has been painted."""
    _redraw_wanted = Signal()

    def __init__(self, release: Callable[[], None] = lambda: None) -> None:
        """`release` is the render client's."""
        super().__init__()
        self._client = RenderClient(self, release)
        self.software = self._client.software
        self._redraw_pending = self._unpainted = False
        self._redraw_wanted.connect(self._redraw, Qt.ConnectionType.QueuedConnection)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.redraw)
        self._anchor: QPointF | None = None
        self._dragging = False

    @property
    def animating(self) -> bool:
        """What it shows is changing from frame to frame, as while a clip plays."""
        return False

    @property
    def draft_quality(self) -> bool:
        """The camera or what it shows is moving, on a driver too slow to draw it well at speed."""
        return self.software and (self.animating or self._settling.isActive())

    @property
    def pixels(self) -> QSize:
        """The framebuffer's size is rounded as Qt rounds it."""
        return self.size() * self.devicePixelRatioF()

    def moved(self) -> None:
        """Redraw now, and again in full quality once the movement stops."""
        self._settling.start()
        self.redraw()

    def redraw(self) -> None:
        """Have whatever has changed drawn again. It is asked for once the current event has been handled."""
        if not self._redraw_pending:
            self._redraw_pending = True
            self._redraw_wanted.emit()

    def _redraw(self) -> None:
        self._redraw_pending = False
        if self.isVisible() and not self.size().isEmpty():
            self.request_pictures()

    def request_pictures(self) -> None:
        """Start the render job that is needed next, if any is."""
        raise NotImplementedError

    def finish(self) -> None:
        """Wait until the picture is up to date and of full quality, even if the view is moving."""
        raise NotImplementedError

    def paint(self, painter: QPainter, area: QRect) -> None:
        """Paint at least this area, from the pictures that there are."""
        raise NotImplementedError

    def resized(self) -> None:
        """The widget has a new size."""

    def grabFramebuffer(self) -> QImage:
        """Return the finished picture, without overlays."""
        self.finish()
        image = QImage(self.pixels, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(image) as painter:
            self.paint(painter, self.rect())
        return image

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

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, event.rect())
        self.redraw()
        if self._unpainted:
            self._unpainted = False
            self.frameSwapped.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for overlay in self.findChildren(Overlay):
            overlay.resize(event.size())
        if not event.size().isEmpty():
            self.resized()

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._client.release()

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
