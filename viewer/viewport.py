"""One creature, large, with a camera to orbit, pan and zoom."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from beastwright.viewer.camera import Camera
from beastwright.viewer.host import RADIANS_PER_PIXEL, Host
from beastwright.viewer.model import Model
from beastwright.viewer.renderer import Area, Look, Shot

_ZOOM_PER_NOTCH = 1.18


class Viewport(Host):
    stepped = Signal(int)
    """An arrow key asks for the previous (-1) or next (1) creature."""

    def __init__(self) -> None:
        super().__init__(resident_models=2)
        self.model: Model | None = None
        self.camera = Camera()
        self.look = Look(studio=True, floor=True)
        self._framed = True  # until the artist pans or zooms, new models and new sizes are framed

    def show_model(self, model: Model | None) -> None:
        if model is not self.model:
            self.model = model
            self._refit()

    def set_look(self, look: Look) -> None:
        self.look = look
        self.update()

    def frame(self, camera: Camera | None = None) -> None:
        """Show the whole creature, from the side that `camera` is on or from where the view is."""
        self.camera, self._framed = camera or self.camera, True
        self._refit()

    def _refit(self) -> None:
        if self.model and self._framed:
            self.camera = self.camera.framing(self.model.outline, self.width() / self.height(), fill=0.82)
        self.update()

    def resizeGL(self, width: int, height: int) -> None:
        self._refit()

    def paintGL(self) -> None:
        area = Area(0, 0, self.pixels.width(), self.pixels.height())
        look = replace(self.look, smooth=not self.hurried)
        self.renderer.draw(self.defaultFramebufferObject(), [Shot(area, self.model, self.camera)], look)

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.buttons() & Qt.MouseButton.LeftButton and not shifted:
            self.camera = self.camera.orbited(-by.x() * RADIANS_PER_PIXEL, by.y() * RADIANS_PER_PIXEL)
        else:
            self.camera, self._framed = (
                self.camera.panned(by.x() / self.height(), -by.y() / self.height()),
                False,
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        away = (event.position() - QPointF(self.width(), self.height()) / 2) / self.height()
        self.camera = self.camera.zoomed(_ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), away.x(), -away.y())
        self._framed = False
        self.moved()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self.frame()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(-1 if event.key() == Qt.Key.Key_Left else 1)
        else:
            event.ignore()
