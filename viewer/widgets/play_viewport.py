"""The viewport of a creature that is being steered. It holds the keys that are down, and its camera follows."""

import cmath
import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from beastwright.core.vectors import Floats, Places, places_of, points_of
from beastwright.rig.play.character import Character
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.clip_playback import pose_travelling
from beastwright.viewer.widgets.gl_widget import ZOOM_PER_NOTCH, pixel_of
from beastwright.viewer.widgets.overlays.base import HALO, INK, Overlay, polyline
from beastwright.viewer.widgets.viewport import Viewport

_FROM_BEHIND = Camera(yaw=2.3, pitch=0.36, spread=math.tan(math.radians(17)))
_HALF_VIEW = 0.85  # The view reaches at least this many of the creature's lengths from it, across and up.
_HEADROOM, _AIM = 1.2, 0.75  # against its height, so that a jump stays in view
_SWINGING_SECONDS = 0.45  # The camera takes about this long to come round behind a turn.
_FURTHEST = 4.0  # A click on the sky leads this many of the creature's lengths away.
_MARKER = 0.06 * np.exp(1j * np.linspace(0, math.tau, 25))


class PlayViewport(Viewport):
    key_pressed = Signal(int)

    def __init__(self, keys: Collection[int]) -> None:
        """While it has the focus, `keys` go to it and not to the window's shortcuts."""
        super().__init__()
        self._keys = keys
        self.held: set[int] = set()
        self.pointer: Floats | None = None
        """This is the pixel under the mouse while its left button is down."""
        self.character: Character | None = None
        self._yaw = self._lag = 0.0  # The camera has yet to follow `_lag` of the creature's turning.
        self._overlay = _DestinationOverlay(self)

    def show_character(self, character: Character | None) -> None:
        self.character, self._yaw = character, character.course.yaw if character else 0.0
        self.show_frame(None, False)
        self.frame()

    def follow(self, seconds: float) -> None:
        """Show the character as it now is. It is drawn on the spot, so the camera turns against it to lag behind."""
        if self.model and (character := self.character):
            turned, self._yaw = character.course.yaw - self._yaw, character.course.yaw
            recovered = (self._lag + turned) * -math.expm1(-seconds / _SWINGING_SECONDS)
            self._lag += turned - recovered
            self.camera = self.camera.orbited(recovered - turned, 0)
            self.show_frame(pose_travelling(self.model, character.values, character.ground), playing=True)

    def frame(self, camera: Camera | None = None) -> None:
        heading = self.character.metrics.heading if self.character else 0.0
        self._lag = 0.0
        super().frame(_FROM_BEHIND.orbited(heading, 0))

    def _framing(self, outline: Floats) -> Camera:
        top = float(self.model.outline[:, 1].max()) if self.model else 0.0
        reach = max(_HALF_VIEW / min(self.width() / self.height(), 1), _HEADROOM * top)
        return replace(self.camera, distance=reach / self.camera.spread, target=(0.0, _AIM * top, 0.0))

    def view_changed(self) -> None:
        self._overlay.redraw()

    def ground_at(self, pixel: Floats) -> complex:
        """Return the place on the ground under a pixel, in the character's world."""
        assert self.model and self.character
        model, course, eye = self.model, self.character.course, self.camera.eye
        ray = self.camera.point_at(pixel, self.view_size, np.array(self.camera.target)) - eye
        furthest, height = (self.camera.distance + _FURTHEST) / self.camera.distance, 0.0
        for _ in range(3):
            along = min((height - eye[1]) / ray[1], furthest) if ray[1] < 0 < eye[1] - height else furthest
            own = complex(places_of(model.to_metres(eye + along * ray)))
            place = course.place + own * cmath.exp(1j * course.yaw)
            height = float(self.character.ground.at(np.array([place]))[0]) / model.metres
        return place

    def pixels_of(self, places: Places) -> Floats:
        assert self.model and self.character
        course = self.character.course
        points = points_of((places - course.place) * cmath.exp(-1j * course.yaw), self.character.ground.at(places))
        return self.camera.pixels(self.model.from_metres(points), self.view_size)

    def release_all(self) -> None:
        self.held.clear()
        self.pointer = None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._takes(event):
            event.accept()
            return True
        return super().event(event)

    def _takes(self, event: QKeyEvent) -> bool:
        plain = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier
        return event.key() in self._keys and not event.modifiers() & ~plain

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._takes(event):
            event.ignore()
        elif not event.isAutoRepeat():
            self.held.add(event.key())
            self.key_pressed.emit(event.key())

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.held.discard(event.key())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.release_all()
        super().focusOutEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pointer = pixel_of(event)
            self.lead_to_pointer()
        else:
            super().mousePressEvent(event)

    def lead_to_pointer(self) -> None:
        if self.character and self.model and self.pointer is not None:
            self.character.destination = self.ground_at(self.pointer)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.pointer is not None:
            self.pointer = pixel_of(event)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pointer = None
        else:
            super().mouseReleaseEvent(event)

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        self.orbit(by)

    def orbit(self, by: QPointF) -> None:
        super().orbit(by)
        self.camera = replace(self.camera, pitch=max(self.camera.pitch, 0.02))

    def zoom(self, notches: float, toward: QPointF) -> None:
        """It zooms about the creature, which stays in the middle."""
        self.camera, self.framed = self.camera.zoomed(ZOOM_PER_NOTCH**notches), False
        self.moved()

    def keep_in_view(self) -> None:
        """The camera follows the creature by moving the floor."""


class _DestinationOverlay(Overlay):
    def __init__(self, view: PlayViewport) -> None:
        super().__init__(view)
        self._view, self._ring = view, polyline(None)

    def redraw(self) -> None:
        model, character = self._view.model, self._view.character
        destination = character.destination if character else None
        ring = self._view.pixels_of(destination + model.metres * _MARKER) if model and destination is not None else None
        self._ring = polyline(None if ring is None else ring.clip(-self.width(), 2 * self.width()))
        self.repaint_around([] if ring is None else [self._ring.boundingRect()])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for pen in (QPen(HALO, 4), QPen(INK, 1.5)):
                painter.setPen(pen)
                painter.drawPolyline(self._ring)
