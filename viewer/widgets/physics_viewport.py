"""The viewport of a simulation. The creature can be pulled about, and its physics rig shown."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from beastwright.core.vectors import Floats, length
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene import primitives
from beastwright.viewer.scene.bounds import outline_of
from beastwright.viewer.scene.clip_playback import posed_by
from beastwright.viewer.scene.model import JOINTS, RenderModel, VertexData
from beastwright.viewer.scene.picking import vertex_at
from beastwright.viewer.widgets.gl_widget import pixel_of
from beastwright.viewer.widgets.overlays.base import HALO, INK, Overlay, polyline
from beastwright.viewer.widgets.viewport import Viewport

if TYPE_CHECKING:
    from beastwright.rig.physics.interactive import SceneLayout, Snapshot

AIDS = {
    "Shapes": "The capsules that collide. Grey studs only keep the skin out of the floor.",
    "Limits": "How far each joint may swing, both ways.",
    "Effort": "How hard each motor works, from green to red.",
    "Centre of mass": "Where its weight is, and the point of the floor beneath.",
}
_LEGENDS = {"Limits": "Red fans bend, and blue ones swing", "Effort": "Green dots are at ease, and red ones strain"}
_FILL, _FOLLOWING = 0.66, 0.12  # In each frame the camera closes the second fraction of its gap to the creature.
_POKE, _POKE_FRAMES = 0.3, 4  # A poke's length is a fraction of the creature's size.
_STONE, _STUD = np.array([0.3, 0.29, 0.27]), np.array([0.35, 0.35, 0.38])
_CAPSULES = np.array([(0.9, 0.4, 0.06), (0.1, 0.35, 0.8)])
_FANS = QColor(215, 60, 60, 110), QColor(50, 100, 225, 80)
_CENTRE = QColor(255, 220, 40)
_LEVEL = np.array([1.0, 0.0, 1.0])


class PhysicsViewport(Viewport):
    grabbed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fill = _FILL
        self.aids: set[str] = set()
        self.snapshot: Snapshot | None = None
        self.held: tuple[int, Floats] | None = None
        """The mouse holds this joint, at this point of its skin in the bind pose."""
        self._reach: Floats = np.zeros(3)  # The held point is pulled to here, in the model's space.
        self._poke_ends: int | None = None
        self._pressed: Floats = np.zeros(2)
        self._layout: SceneLayout | None = None
        self._with_capsules: RenderModel | None = None
        self._boxes: VertexData | None = None
        self._origin: Floats = np.zeros(3)  # The model is drawn about this point of the floor.
        self._lag: Floats = np.zeros(3)
        self._overlay = _PhysicsOverlay(self)

    def show_run(self, model: RenderModel | None, layout: "SceneLayout | None") -> None:
        self.show_model(model)
        self._layout, self._with_capsules, self._boxes = layout, None, None
        if model and layout:
            colours = np.where(
                np.ptp(layout.capsules, axis=1).any(axis=1)[:, None], _CAPSULES[layout.joints % 2], _STUD
            )
            ends, radii = model.from_metres(layout.capsules), layout.radii / model.metres
            self._with_capsules = replace(model, bones=primitives.capsules(ends, radii, colours, layout.joints))
            self._boxes = primitives.boxes(layout.boxes / model.metres, _STONE) if len(layout.boxes) else None

    def start_at(self, snapshot: "Snapshot") -> None:
        self._lag, self.held = np.zeros(3), None
        self.show_snapshot(snapshot, playing=False)
        if self.model and self.posed:
            corners = [self._boxes.vertices[:, :3] - self._shift(self.model)] if self._boxes else []
            self._sweep = outline_of(np.vstack([self.posed.outline, self.model.outline, *corners]))
            self.refit()

    def show_snapshot(self, snapshot: "Snapshot | None", playing: bool) -> None:
        model, self.snapshot = self.model, snapshot
        if not (model and snapshot and len(snapshot.skin_matrices) == model.joints):
            self.show_frame(None, False)
            return
        if self._poke_ends is not None and snapshot.frame >= self._poke_ends:
            self.held = self._poke_ends = None
        gap = (snapshot.centre - snapshot.root - model.middle) * _LEVEL - self._lag
        if playing and not self.held:
            self._lag = self._lag + _FOLLOWING * gap * max(1 - 0.2 * model.metres / (float(length(gap)) + 1e-9), 0)
        self._origin, skin_matrices = snapshot.root * _LEVEL + self._lag, snapshot.skin_matrices.copy()
        skin_matrices[..., 3] -= self._origin
        shift = self._shift(model)
        props = (self._boxes, np.column_stack([np.eye(3), -shift])[None].astype(np.float32)) if self._boxes else None
        self.show_frame(
            replace(posed_by(model, skin_matrices), travel=(shift[0], shift[2], 1, 0), props=props), playing
        )

    def goal(self) -> Floats:
        """Return the point that the mouse pulls toward, in metres."""
        assert self.model
        return (self._reach + self._shift(self.model)) * self.model.metres

    def project(self, points: Floats) -> Floats:
        assert self.model
        placed = points.reshape(-1, 3) / self.model.metres - self._shift(self.model)
        return self.camera.pixels(placed, self.view_size).reshape(*points.shape[:-1], 2)

    def keep_in_view(self) -> None:
        """The camera follows the creature by moving the floor."""

    def view_changed(self) -> None:
        self._overlay.update()

    def to_draw(self, render_options: RenderOptions) -> tuple[RenderModel | None, RenderOptions]:
        if "Shapes" in self.aids and self._with_capsules:
            return self._with_capsules, replace(render_options, skeleton=True)
        return self.model, render_options

    def _shift(self, model: RenderModel) -> Floats:
        return (self._origin + model.middle) / model.metres

    def mousePressEvent(self, event: QMouseEvent) -> None:
        model, plain = self.model, event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and model and self.posed:
            surface = model.low_lod if model.bones else model.surface
            points, self._pressed = surface.skinned(self.posed.skin_matrices), pixel_of(event)
            if (vertex := vertex_at(points, surface.faces, self.camera, self.view_size, self._pressed)) is not None:
                row = surface.vertices[vertex].astype(float)
                self.held = int(row[JOINTS.start]), model.to_metres(row[:3])
                self._reach, self._poke_ends = points[vertex], None
                self.grabbed.emit()
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.held and self._poke_ends is None:
            self._reach = self.camera.point_at(pixel_of(event).clip(0, self.view_size), self.view_size, self._reach)
            self._overlay.update()
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click is a poke, away from the viewer."""
        if self.held and self.snapshot and length(pixel_of(event) - self._pressed) < 4:
            self._reach, self._poke_ends = self._reach - _POKE * self.camera.axes[2], self.snapshot.frame + _POKE_FRAMES
        else:
            self.held = None
            self._overlay.update()
        super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class _PhysicsOverlay(Overlay):
    def __init__(self, view: PhysicsViewport) -> None:
        super().__init__(view)
        self._view = view

    @property
    def marked(self) -> bool:
        return bool(self._view.aids - {"Shapes"} or self._view.held)

    def paintEvent(self, event: QPaintEvent) -> None:
        view, snapshot = self._view, self._view.snapshot
        if not (snapshot and view.posed and (view.aids or view.held)):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            pivots = view.project(snapshot.pivots)
            for pivot, fans in zip(pivots, view.project(snapshot.fans), strict=True) if "Limits" in view.aids else ():
                for fan, colour in zip(fans, _FANS, strict=True):
                    painter.setBrush(colour)
                    painter.drawPolygon(polyline(np.vstack([pivot, fan])))
            painter.setPen(QPen(HALO, 1))
            for pivot, effort in zip(pivots, snapshot.efforts.clip(0, 1), strict=True) if "Effort" in view.aids else ():
                painter.setBrush(QColor.fromHsvF((1 - effort) / 3, 0.9, 0.9))
                painter.drawEllipse(QPointF(*pivot), 2 + 3 * effort, 2 + 3 * effort)
            if legend := [text for aid, text in _LEGENDS.items() if aid in view.aids]:
                self.paint_hint(painter, "     ".join(legend), np.array([self.width() / 2, self.height() + 10]))
                painter.setPen(Qt.PenStyle.NoPen)
            if "Centre of mass" in view.aids:
                self._paint_tether(painter, np.array([snapshot.centre * _LEVEL, snapshot.centre]), _CENTRE, 7)
            if view.held:
                joint, point = view.held
                held = snapshot.skin_matrices[joint] @ np.append(point, 1)
                self._paint_tether(painter, np.array([held, view.goal()]), HALO, 5)

    def _paint_tether(self, painter: QPainter, ends: Floats, colour: QColor, radius: float) -> None:
        start, end = polyline(self._view.project(ends)).toList()
        for pen in (QPen(HALO, 3.5), QPen(INK, 1.5)):
            painter.setPen(pen)
            painter.drawLine(start, end)
        painter.setBrush(colour)
        painter.drawEllipse(start, 3, 3)
        painter.drawEllipse(end, radius, radius)
