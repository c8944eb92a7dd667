"""The viewport in which skin weights are painted."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen

from beastwright.core.vectors import Floats, Ints, length
from beastwright.viewer.scene.model import JOINTS, WEIGHTS, RenderModel
from beastwright.viewer.scene.picking import vertex_seen
from beastwright.viewer.widgets.gl_widget import pixel_of
from beastwright.viewer.widgets.overlays.base import HALO, INK, Overlay
from beastwright.viewer.widgets.viewport import Viewport

if TYPE_CHECKING:
    from beastwright.rig.skin_weights import Weights

_SPACING = 0.3  # Dabs are this fraction of the brush's radius apart.


class _BrushOverlay(Overlay):
    box = QRectF()

    def place(self, box: QRectF) -> None:
        if box != self.box:
            self.box = box
            self.repaint_around([box] if box.isValid() else [])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for pen in (QPen(HALO, 3.5), QPen(INK, 1.3)) if self.box.isValid() else ():
                painter.setPen(pen)
                painter.drawEllipse(self.box)


class WeightPaintViewport(Viewport):
    """While it has a brush, a drag that starts on the mesh paints, and one that starts beside it orbits."""

    dabbed = Signal(int, bool)
    """It carries a vertex, and whether Shift is down."""
    lifted = Signal()
    bone_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.radius: float | None = None
        """The brush's radius is in the model's space."""
        self.stroking = False
        self.ring = _BrushOverlay(self)
        self._last: Floats = np.zeros(2)
        self._seen: tuple[Floats, Floats] | None = None

    @property
    def animating(self) -> bool:
        return super().animating or self.stroking

    def swap(self, model: RenderModel | None) -> None:
        """Show another surface of the same creature, which stays where it is in the view."""
        if (before := self.model) and model:
            self.carry_camera(before, model)
            self.model, self.posed = model, None
        else:
            self.show_model(model)

    def reweigh(self, model: RenderModel, weights: "Weights", vertices: Ints | slice = slice(None)) -> None:
        fine, low_lod = model.surface, model.low_lod
        fine.vertices[vertices, JOINTS] = weights.joints[vertices]
        fine.vertices[vertices, WEIGHTS] = weights.values[vertices]
        if low_lod.sources is not None:
            low_lod.vertices[:, JOINTS.start :] = fine.vertices[low_lod.sources, JOINTS.start :]
        self._revision, self._seen = self._revision + 1, self._seen if self.stroking else None
        self.redraw()

    def view_changed(self) -> None:
        self._seen = None

    def set_radius(self, radius: float | None) -> None:
        self.radius = radius
        self._circle(np.array([self.ring.box.center().x(), self.ring.box.center().y()]) if self.underMouse() else None)

    def _vertex_at(self, pixel: Floats) -> int | None:
        if self.model is None:
            return None
        if self._seen is None:
            points = self.model.surface.skinned((self.posed or self.model.rest).skin_matrices)
            self._seen = self.camera.pixels(points, self.view_size), points @ self.camera.axes[2]
        return vertex_seen(*self._seen, self.model.surface.faces, pixel)

    def _pixel_radius(self) -> float:
        ends = self.camera.pixels(self.camera.target + self.camera.axes[:1] * [[0], [self.radius or 0]], self.view_size)
        return float(length(ends[1] - ends[0]))

    def _circle(self, pixel: Floats | None) -> None:
        reach = QPointF(1, 1) * self._pixel_radius()
        shown = pixel is not None and self.radius
        middle = QPointF() if pixel is None else QPointF(*pixel.tolist())
        self.ring.place(QRectF(middle - reach, middle + reach) if shown else QRectF())

    def _dab(self, pixel: Floats, event: QMouseEvent) -> None:
        self._last = pixel
        if (vertex := self._vertex_at(pixel)) is not None:
            self.dabbed.emit(vertex, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def clicked(self, event: QMouseEvent) -> None:
        """With the left button it only gets here when there is no brush, or with Ctrl."""
        if self.model and (vertex := self._vertex_at(pixel_of(event))) is not None:
            self.bone_clicked.emit(int(self.model.surface.vertices[vertex, JOINTS.start]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.stroking:
            return
        plain = not event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        painting = self.radius and plain and event.button() == Qt.MouseButton.LeftButton
        if painting and self._vertex_at(pixel_of(event)) is not None:
            self.stroking = True
            self._dab(pixel_of(event), event)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.radius:
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = pixel_of(event)
        self._circle(pixel if self.stroking or not event.buttons() else None)
        if not self.stroking:
            super().mouseMoveEvent(event)
        elif steps := min(int(length(pixel - self._last) / max(_SPACING * self._pixel_radius(), 2)), 8):
            for at in np.linspace(self._last, pixel, steps + 1)[1:]:
                self._dab(at, event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self.stroking:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.stroking, self._seen = False, None
            self.lifted.emit()
            self.redraw()

    def leaveEvent(self, event: QEvent) -> None:
        self._circle(None)
