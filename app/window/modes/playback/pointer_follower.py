"""Makes the creature in a viewport follow the pointer with its head and eyes."""

import math
import time

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QMouseEvent

from beastwright.core.vectors import Floats
from beastwright.rig.controls.looking import looking_at
from beastwright.viewer.widgets.gl_widget import pixel_of
from beastwright.viewer.widgets.viewport import Viewport

_LAG = 0.16  # The head is about this many seconds behind the eyes.
_NEARER = 0.65  # The pointer is taken to be this many of the creature's lengths in front of its middle.
_SETTLED = 0.004  # This is in the same lengths.
_LONGEST_STEP = 0.1  # A longer gap between frames counts as this many seconds.


class PointerFollower(QObject):
    moved = Signal()

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self._viewport, self._enabled = viewport, False
        self._pixel: Floats | None = None
        self._point: Floats = np.zeros(3)
        self._lagging = self._point
        self._strength = self._last = 0.0
        viewport.installEventFilter(self)

    @property
    def enabled(self) -> bool:
        return self._enabled

    def set_enabled(self, enabled: bool) -> None:
        self._enabled, self._pixel, self._strength = enabled, None, 0.0
        self.moved.emit()

    @property
    def turning(self) -> bool:
        """The head has not yet caught up with the pointer, or come back from it."""
        if self._pixel is None:
            return self._strength > _SETTLED
        return bool(max(1 - self._strength, *np.abs(self._point - self._lagging)) > _SETTLED)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._enabled and event.type() in (QEvent.Type.MouseMove, QEvent.Type.Leave):
            self._pixel = pixel_of(event) if isinstance(event, QMouseEvent) else None
            self.moved.emit()
        return False

    def applied(self, values: Floats) -> Floats:
        """Return the values (controls, 3) of the viewport's model, with its heads a step nearer to the pointer."""
        model, camera, before, self._last = self._viewport.model, self._viewport.camera, self._last, time.perf_counter()
        if not (self._enabled and model and model.rig):
            return values
        if self._pixel is not None:
            depth = model.outline.mean(axis=0) + _NEARER * camera.axes[2]
            self._point = camera.point_at(self._pixel, self._viewport.view_size, depth)
        step = 1 - math.exp(-min(self._last - before, _LONGEST_STEP) / _LAG)
        self._lagging = self._lagging + (self._point - self._lagging) * (step if self._strength > _SETTLED else 1)
        self._strength += ((self._pixel is not None) - self._strength) * step
        root, turn = model.rig.index["root"], model.rig.index["root_turn"]
        on_the_spot = values.copy()
        on_the_spot[root, ::2], on_the_spot[turn, 1] = 0, 0
        for_heads, for_eyes = model.to_metres(np.array([self._lagging, self._point]))
        return values + looking_at(model.rig, on_the_spot, for_heads, for_eyes, self._strength) - on_the_spot
