"""The widget that shows a stage, with its camera, its playback and the current mouse tool."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent

from beastwright.core.stage.stage import ASPECT, LIMITS, View
from beastwright.core.vectors import Floats, Places, length, places_of, points_of, unit
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.stage.environment import camera_of
from beastwright.viewer.stage.quality import INTERACTIVE, SLOW_STILL, STILL
from beastwright.viewer.stage.scene import Scene
from beastwright.viewer.stage.stage_request import LazyStageRenderer, StageRequest
from beastwright.viewer.widgets.frame_widget import FrameWidget
from beastwright.viewer.widgets.gl_widget import RADIANS_PER_PIXEL, ZOOM_PER_NOTCH, pixel_of
from beastwright.viewer.widgets.overlays.base import Overlay

_FRAME_MS = 16
_OUTSIDE = QColor(16, 17, 20, 120)
_HEADROOM = 0.02  # the eye's least height over the ground, as a fraction of its distance
_LOOKING_DOWN = 0.25  # radians, beyond which the camera turns about the ground that it sees
_FRAMING_PITCHES = 0.3, 0.55, 0.8, 1.1
_LEFT, _MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


class MouseTool:
    """This base tool does nothing, so the mouse only moves the camera."""

    def grab(self, pixel: Floats, control: bool) -> bool:
        """Returns whether the tool takes this press. If so, it gets `drag` and `release`."""
        return False

    def drag(self, pixel: Floats) -> None: ...

    def release(self) -> None: ...

    def click(self, pixel: Floats) -> None: ...

    def paint(self, painter: QPainter, hovered: Floats | None) -> None: ...


class StageViewport(FrameWidget[StageRequest]):
    looked = Signal(object)  # The artist has moved the camera to this `View`.
    advanced = Signal()

    def __init__(self) -> None:
        stage_renderer = LazyStageRenderer()
        super().__init__(stage_renderer.release)
        self._stage_renderer = stage_renderer
        self.scene: Scene | None = None
        self.view, self.tool = View(), MouseTool()
        self.seconds, self.length = 0.0, 1.0
        self.dummies = self.roads_only = False
        self.hovered: Floats | None = None
        self.overlay = _StageOverlay(self)
        self._pressed: Floats | None = None  # The press is kept until the mouse has moved a few pixels.
        self._grabbed, self._started = False, 0.0
        self._ticker = QTimer(self, interval=_FRAME_MS)
        self._ticker.timeout.connect(self._tick)
        self.setMouseTracking(True)
        self.setAccessibleName("View of the stage")
        self.setMinimumSize(320, 180)

    @property
    def playing(self) -> bool:
        return self._ticker.isActive()

    @property
    def animating(self) -> bool:
        return self.playing

    @property
    def camera(self) -> Camera:
        return camera_of(self.view, self.scene.scenery.land.size if self.scene else 1, self.width() / self.height())

    def show_scene(self, scene: Scene | None, changing: bool) -> None:
        self.scene = scene
        if scene and self._depth_below_limit() > _HEADROOM * self.view.distance:
            self._look()
        self.overlay.update()
        self.moved() if changing else self.redraw()

    def play(self, playing: bool) -> None:
        self._started = time.monotonic() - self.seconds
        self._ticker.start() if playing else self._ticker.stop()
        self.redraw()

    def scrub(self, seconds: float) -> None:
        self.seconds = seconds
        self._ticker.stop()
        self.moved()

    def project(self, places: Places) -> Floats:
        """Returns the pixels (n, 2) of places on the ground. Those behind the camera are NaN."""
        assert self.scene
        camera, points = self.camera, points_of(places, self.scene.scenery.land.at(places))
        ahead = (camera.eye - points) @ camera.axes[2] > camera.distance / 60
        return np.where(ahead[:, None], camera.pixels(points, (self.width(), self.height())), np.nan)

    def ground_at(self, pixel: Floats) -> complex | None:
        point = self._hit(pixel)
        return None if point is None else complex(places_of(point))

    def overlook(self) -> None:
        if self.scene:
            self.close_in(0j, 0.56 * self.scene.scenery.land.size, [max(self.view.pitch, 0.75)])

    def close_in(self, place: complex, reach: float, pitches: Sequence[float] = _FRAMING_PITCHES) -> None:
        """Frames a place from the first pitch at which no prop is in the way, or else from the last."""
        if self.scene:
            y = float(self.scene.scenery.land.at(np.array(place)))
            for pitch in pitches:
                self._look(pitch=pitch, distance=1.5 * reach / self.view.spread, x=place.imag, y=y, z=place.real)
                if not self.scene.encloses(np.linspace(self.camera.eye, self.camera.target, 24)[:-3]):
                    break

    def frame_request(self, rough: bool) -> StageRequest | None:
        if not self.scene:
            return None
        quality = INTERACTIVE if rough else SLOW_STILL if self.software else STILL
        quality = replace(quality, dummies_under=math.inf) if self.dummies else quality
        size, seconds = (self.pixels.width(), self.pixels.height()), self.seconds if self.scene.actors else 0.0
        return StageRequest(self._stage_renderer, size, self.scene, self.roads_only, self.view, seconds, quality)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == _LEFT and not event.modifiers() & (_MODIFIER.ShiftModifier | _MODIFIER.AltModifier)
        control = bool(event.modifiers() & _MODIFIER.ControlModifier)
        if plain and self.scene and self.tool.grab(pixel_of(event), control):
            self._grabbed, self._pressed = True, pixel_of(event)
        elif not self._grabbed:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered = pixel_of(event)
        if not self._grabbed:
            super().mouseMoveEvent(event)
        elif self._pressed is None or length(self.hovered - self._pressed) > 4:
            self._pressed = None
            self.tool.drag(self.hovered)
        self.overlay.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._grabbed:
            super().mouseReleaseEvent(event)
        elif event.button() == _LEFT:
            self._grabbed = False
            self.tool.release()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.overlay.update()

    def clicked(self, event: QMouseEvent) -> None:
        if event.button() == _LEFT and self.scene:
            self.tool.click(pixel_of(event))

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.RightButton or event.modifiers() & _MODIFIER.ShiftModifier:
            self.pan(by)
        else:
            self.orbit(by)

    def pan(self, by: QPointF) -> None:
        camera = self.camera.panned(by.x() / self.height(), -by.y() / self.height())
        self._aim(np.array(camera.target), camera.distance)

    def orbit(self, by: QPointF) -> None:
        rate = 0.6 * RADIANS_PER_PIXEL
        yaw = math.remainder(self.view.yaw - by.x() * rate, math.tau)
        self._look(yaw=yaw, pitch=self.view.pitch + by.y() * rate)

    def zoom(self, notches: float, toward: QPointF) -> None:
        camera, pixel = self.camera, np.array([toward.x(), toward.y()])
        zoom = ZOOM_PER_NOTCH**notches
        distance = float(np.clip(camera.distance / zoom, *self._distances()))
        if (about := self._hit(pixel)) is None:
            about = camera.point_at(pixel, (self.width(), self.height()), np.array(camera.target))
        self._aim(about + (camera.target - about) * distance / camera.distance, distance)

    def _distances(self) -> tuple[float, float]:
        return LIMITS["view.distance"][0], 5 * (self.scene.scenery.land.size if self.scene else 1)

    def _hit(self, pixel: Floats) -> Floats | None:
        camera = self.camera
        way = unit(camera.point_at(pixel, (self.width(), self.height()), np.array(camera.target)) - camera.eye)
        return self.scene.scenery.land.hit(camera.eye, way) if self.scene else None

    def _aim(self, target: Floats, distance: float) -> None:
        if self.scene:
            land, back = self.scene.scenery.land, self.camera.axes[2]
            eye = target + distance * back
            if self.view.pitch > _LOOKING_DOWN and (seen := land.hit(eye, -back)) is not None:
                target, distance = seen, float(length(eye - seen))
            x, y, z = target.clip(-2 * land.size - 300, 2 * land.size + 300).tolist()
            self._look(x=x, y=y, z=z, distance=distance)

    def _look(self, **changes: float) -> None:
        """The camera rises over any ground that it would be inside."""
        view = self.view._replace(**changes)
        pitch, distance = np.clip(view.pitch, *LIMITS["view.pitch"]), np.clip(view.distance, *self._distances())
        self.view = view._replace(pitch=float(pitch), distance=float(distance))
        self.view = self.view._replace(y=view.y + max(self._depth_below_limit(), 0))
        self.looked.emit(self.view)
        self.overlay.update()
        self.moved()

    def _depth_below_limit(self) -> float:
        eye = self.camera.eye
        ground = float(self.scene.scenery.land.at(places_of(eye))) if self.scene else -math.inf
        return ground + _HEADROOM * self.view.distance - float(eye[1])

    def _tick(self) -> None:
        self.seconds = (time.monotonic() - self._started) % self.length
        if self.scene and self.scene.actors:
            self.redraw()
        self.advanced.emit()


class _StageOverlay(Overlay):
    """It dims what a render would leave out."""

    def __init__(self, view: StageViewport) -> None:
        super().__init__(view)
        self._view = view

    @property
    def marked(self) -> bool:
        """Its marks lie on the ground, so they move only with the camera."""
        return self._view.shown is not None and self._view.shown.view != self._view.view

    def paintEvent(self, event: QPaintEvent) -> None:
        whole, outside = QRectF(self.rect()), QPainterPath()
        gate = QRectF(0, 0, width := min(whole.width(), whole.height() * ASPECT), width / ASPECT)
        gate.moveCenter(whole.center())
        outside.addRect(whole)
        outside.addRect(gate)
        with QPainter(self) as painter:
            painter.fillPath(outside, _OUTSIDE)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._view.scene:
                self._view.tool.paint(painter, self._view.hovered)
