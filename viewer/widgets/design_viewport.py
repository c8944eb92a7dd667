"""The design viewport, in which a click selects a part, and a drag moves a handle or a part."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from beastwright.core.vectors import Floats, length
from beastwright.viewer.scene.model import Landmark
from beastwright.viewer.scene.picking import part_at
from beastwright.viewer.tools.design_handles import (
    DragKind,
    Handle,
    HandlePath,
    HandleSpec,
    PartRef,
    ScreenPath,
    place_handles,
    stretch,
)
from beastwright.viewer.widgets.gl_widget import pixel_of
from beastwright.viewer.widgets.overlays.design import RADIUS, DesignOverlay
from beastwright.viewer.widgets.viewport import FILL, Viewport

_DESIGN_FILL = 0.72  # This leaves space to pull a part outward.
_PANNING = Qt.KeyboardModifier.ShiftModifier
_COPYING = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier  # Some desktops keep Alt-drag.


class DesignViewport(Viewport):
    part_clicked = Signal(str)
    """A click beside the creature gives the empty key."""
    handle_path_wanted = Signal(object)
    """A handle is about to be dragged, and its path has not been set yet."""
    stretched = Signal(float)
    """The thickness handle has been dragged to this many times its distance."""
    handle_moved = Signal(object, float)
    """Any other handle has been dragged to this value on its path."""
    handle_released = Signal(object)
    part_grabbed = Signal(str, bool)
    """A drag has begun on a part, or with True on a copy of it. It turns the view unless `show_drop` is called."""
    part_moved = Signal(object)
    """It has the pixel that the part has been dragged to."""
    part_released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.handles: list[Handle] = []
        self.part_ref: PartRef | None = None
        self._specs: Mapping[DragKind, HandleSpec] = {}
        self._handle_paths: dict[DragKind, HandlePath] = {}
        self._overlay = DesignOverlay(self)
        self._active: DragKind | None = None
        self._dragged: Handle | None = None
        self._track: ScreenPath | None = None
        self._released = False  # The mouse was released before the handle's path had arrived.
        self._pressed: Floats = np.zeros(2)
        self._mouse: Floats = self._pressed
        self._may_grab = self._dropping = False

    @property
    def dragging(self) -> bool:
        return self._dragged is not None or self._dropping

    def offer(self, part_ref: PartRef | None, specs: Mapping[DragKind, HandleSpec]) -> None:
        """Put handles on a part."""
        self.part_ref, self._specs = part_ref, specs
        self._active = self._dragged = self._track = None
        self._handle_paths.clear()
        self.unsetCursor()
        if (fill := _DESIGN_FILL if part_ref else FILL) != self.fill:
            self.fill = fill
            self.refit()
        self.view_changed()

    def show_drop(self, pixel: Floats | None, hint: str, fits: bool) -> None:
        """Mark where a dragged part is, in place of the handles."""
        self._dropping = True
        self._overlay.show_drop(pixel, hint, fits)

    def end_drop(self) -> None:
        self._dropping, self._anchor = False, None
        self.unsetCursor()
        self._show_handles()

    def set_handle_path(self, drag_kind: DragKind, handle_path: HandlePath) -> None:
        self._handle_paths[drag_kind] = handle_path
        if self._dragged and self._dragged.drag_kind is drag_kind and not self._track:
            self._track = self._track_of(self._dragged)
            if (self._mouse != self._pressed).any():
                self._pull(self._dragged)
            if self._released:
                self._finish(self._dragged)
        self._show_handles()

    def view_changed(self) -> None:
        if self.part_ref and not self._dragged:
            side = "_L" if self.camera.axes[2, 0] >= 0 else "_R"
            if side != self.part_ref.side:
                self._handle_paths.clear()
            self.part_ref = replace(self.part_ref, side=side)
        self.handles = []
        if self.part_ref and self.model and not self.posed:
            self.handles = place_handles(self.part_ref, self.model.landmarks, self._specs, self.camera, self.view_size)
        self._show_handles()

    def _show_handles(self) -> None:
        if self._dropping:
            return
        active = next((handle for handle in self.handles if handle.drag_kind is self._active), None)
        shown, track = self.handles, self._track
        if active and self._dragged:
            active = replace(self._dragged, root=active.root, at=self._brought_to(self._dragged))
            shown = [active]
        elif active:
            track = self._track_of(active)
        mark = self._landmark() if self.part_ref and self.part_ref.segment else None
        bone = self.camera.pixels(mark.points, self.view_size) if mark else None
        hint = self._specs[active.drag_kind].title if active else ""
        self._overlay.show_handles(shown, active, hint, track.pixels if track else None, bone)

    def _landmark(self) -> Landmark | None:
        return self.part_ref.landmark(self.model.landmarks) if self.part_ref and self.model else None

    def _brought_to(self, dragged: Handle) -> Floats:
        if dragged.drag_kind is DragKind.THICKNESS:
            return dragged.at + dragged.way * float((self._mouse - self._pressed) @ dragged.way)
        return self._track.at if self._track else dragged.at

    def _track_of(self, handle: Handle) -> ScreenPath | None:
        handle_path = self._handle_paths.get(handle.drag_kind)
        return (
            ScreenPath(handle_path.on(self.model.landmarks), handle, self.camera, self.view_size)
            if handle_path and self.model
            else None
        )

    def _hover(self, pixel: Floats | None) -> Handle | None:
        near = [] if pixel is None else [(float(length(handle.at - pixel)), handle) for handle in self.handles]
        gap, handle = min(near, key=lambda pair: pair[0], default=(np.inf, None))
        handle = handle if gap <= RADIUS + 5 else None
        if (drag_kind := handle.drag_kind if handle else None) is not self._active:
            self._active = drag_kind
            self.setCursor(Qt.CursorShape.OpenHandCursor if handle else Qt.CursorShape.ArrowCursor)
            self._ask_for_handle_path()
            self._show_handles()
        return handle

    def _ask_for_handle_path(self) -> None:
        if self._active not in (None, DragKind.THICKNESS, *self._handle_paths):
            self.handle_path_wanted.emit(self._active)

    def _pull(self, handle: Handle) -> None:
        moved = self._mouse - self._pressed
        if handle.drag_kind is DragKind.THICKNESS:
            self.stretched.emit(stretch(handle, moved))
        elif self._track:
            self.handle_moved.emit(handle.drag_kind, self._track.follow(handle.at + moved))

    def _finish(self, handle: Handle) -> None:
        self._dragged = self._track = None
        self._hover(None)
        self.handle_released.emit(handle.drag_kind)

    def clicked(self, event: QMouseEvent) -> None:
        if self.part_ref and self.model and event.button() == Qt.MouseButton.LeftButton:
            self.part_clicked.emit(part_at(self.model, self.camera, self.view_size, pixel_of(event)) or "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            return
        if event.button() == Qt.MouseButton.LeftButton and (handle := self._hover(pixel_of(event))):
            self._dragged, self._pressed, self._mouse, self._released = handle, pixel_of(event), pixel_of(event), False
            self.hold_still()
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._ask_for_handle_path()
            self._track = self._track_of(handle)
        else:
            self._pressed, self._may_grab = pixel_of(event), event.button() == Qt.MouseButton.LeftButton
            super().mousePressEvent(event)

    def dragged(self, by: QPointF, event: QMouseEvent) -> None:
        grabbing, self._may_grab = self._may_grab and not event.modifiers() & _PANNING, False
        model = self.model if grabbing and self.part_ref and not self.posed else None
        if key := model and part_at(model, self.camera, self.view_size, self._pressed):
            self.part_grabbed.emit(key, bool(event.modifiers() & _COPYING))
        if self._dropping:
            self.part_moved.emit(pixel_of(event))
        else:
            super().dragged(by, event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first of the two clicks has already selected the part under the mouse."""
        if self._dragged or self._active:
            self.mousePressEvent(event)
        elif mark := self._landmark():
            self.close_in(mark.points, mark.radius)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dropping:
            self.part_moved.emit(pixel_of(event))
        elif not self._dragged:
            self._hover(None if event.buttons() else pixel_of(event))
            super().mouseMoveEvent(event)
        elif not self._released:
            self._mouse = pixel_of(event)
            self._pull(self._dragged)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dropping:
            if event.button() == Qt.MouseButton.LeftButton:
                self.part_released.emit()
        elif not self._dragged:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._released = True
            if self._track or self._dragged.drag_kind is DragKind.THICKNESS:
                self._finish(self._dragged)

    def zoom(self, notches: float, toward: QPointF) -> None:
        if not self.dragging:
            super().zoom(notches, toward)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._dragged:
            self._hover(None)
