"""The viewport of the Bind view, in which joints are also dragged."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from beastwright.core.anatomy.body import side_of
from beastwright.core.vectors import Floats, dot, length, unit
from beastwright.rig.binding.joint_handles import JointHandles
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import VIEWS
from beastwright.viewer.scene.clip_playback import in_model_space
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.tools.rig_handles import SIDE_COLOURS
from beastwright.viewer.widgets.gl_widget import pixel_of
from beastwright.viewer.widgets.overlays.joints import JointOverlay
from beastwright.viewer.widgets.weight_paint_viewport import WeightPaintViewport

_REACH, _TIE = 11, 2.5  # These are pixels. Of handles that are about as near the pointer, the one in front is taken.
_OPACITY = 0.5
_EDGE_ON = 0.35  # The midline's plane is seen edge on if the cosine of its normal to the line of sight is below this.


class _Drag(NamedTuple):
    joint: int
    pressed: Floats
    goal: Floats | None = None
    """It is in metres. There is none until the pointer has moved."""


class JointViewport(WeightPaintViewport):
    """While it has handles, the mesh is see-through. A drag on a handle moves it, and any other orbits."""

    joint_dropped = Signal(int, object)
    """It carries a joint, and its new position in metres."""

    def __init__(self) -> None:
        super().__init__()
        self.handles: JointHandles | None = None
        self.mirror = True
        self.joint_positions: Floats = np.zeros((0, 3))
        """These are in metres, and follow a drag."""
        self._overlay = JointOverlay(self)
        self._drag: _Drag | None = None
        self._hovered: int | None = None
        self._waiting = False

    def show_handles(self, handles: JointHandles | None) -> None:
        """The model has to be one whose mesh follows only the root. A drag goes on if the joints are the same."""
        before, self.handles, drag = self.handles, handles, self._drag
        if not (before and handles and before.skeleton.names == handles.skeleton.names):
            drag = self._hovered = None
        if drag and handles:
            goal = handles.pose.positions[drag.joint] if drag.goal is None else drag.goal
            self._show_joints(handles.dragged(drag.joint, goal, self.mirror), True)
        else:
            self._end_drag()

    def look_from(self, view: str) -> None:
        """Asking for the side or the front a second time shows the other side or the back."""
        yaw, pitch = VIEWS[view]
        again = not pitch and (self.camera.yaw, self.camera.pitch) == (yaw, pitch)
        self.hold_still()
        self.frame(replace(self.camera, yaw=yaw + math.pi * again, pitch=pitch))

    def set_mirror(self, mirror: bool) -> None:
        self.mirror = mirror

    def set_waiting(self, waiting: bool) -> None:
        """While it waits, no joint can be dragged, so the handles are hidden."""
        if self._waiting != waiting:
            self._waiting = waiting
            if self.handles:
                self._end_drag()

    def joint_pixels(self) -> Floats:
        """Return where each joint (j, 2) is in the view."""
        return self.camera.pixels(self._in_view(self.joint_positions), self.view_size)

    def to_draw(self, render_options: RenderOptions) -> tuple[RenderModel | None, RenderOptions]:
        see_through = replace(render_options, skeleton=True, geometry=True, see_through=_OPACITY)
        return self.model, see_through if self.handles else render_options

    def view_changed(self) -> None:
        super().view_changed()
        self._paint_handles()

    def _in_view(self, metres: Floats) -> Floats:
        return self.model.from_metres(metres) if self.model else metres

    def _paint_handles(self) -> None:
        if self._waiting or not (handles := self.handles):
            self._overlay.show_joints(np.zeros((0, 2)), (), (), "")
            return
        joints = handles.joints[np.argsort(self.joint_positions[handles.joints] @ self.camera.axes[2])].tolist()
        colours = [SIDE_COLOURS[side_of(handles.skeleton.names[joint])] for joint in joints]
        joint = self._drag.joint if self._drag else self._hovered
        active = [] if joint is None else [joint, handles.twin(joint)][: 1 + self.mirror]
        hint = "" if joint is None else handles.name(joint)
        self._overlay.show_joints(self.joint_pixels()[joints], colours, list(map(joints.index, active)), hint)

    def _joint_at(self, pixel: Floats) -> int | None:
        if not self.handles or self._waiting:
            return None
        joints = self.handles.joints
        gaps = length(self.joint_pixels()[joints] - pixel)
        near = joints[gaps < min(gaps.min() + _TIE, _REACH)]
        return int(near[(self.joint_positions[near] @ self.camera.axes[2]).argmax()]) if len(near) else None

    def _goal(self, handles: JointHandles, model: RenderModel, drag: _Drag, pixel: Floats) -> Floats:
        """A joint moves in the plane of the view. With `mirror`, one on the midline keeps to the midline's plane."""
        start = self._in_view(handles.pose.positions[drag.joint])
        pixel = pixel - drag.pressed + self.camera.pixels(start[None], self.view_size)[0]
        goal = self.camera.point_at(np.clip(pixel, 0, self.view_size), self.view_size, start)
        if self.mirror and handles.on_midline(drag.joint):
            normal, sight = handles.sideways(drag.joint), unit(goal - self.camera.eye)
            way = sight if abs(dot(sight, normal)) > _EDGE_ON else normal
            goal = goal - way * dot(goal - start, normal) / dot(way, normal)
        return model.to_metres(goal)

    def _show_joints(self, positions: Floats, live: bool) -> None:
        self.joint_positions = positions
        if (model := self.model) and self.handles:
            bones = in_model_space(self.handles.bone_matrices(positions), model.middle, model.metres)
            self.show_frame(replace(model.rest, skin_matrices=bones), live)

    def _end_drag(self) -> None:
        self._drag = None
        self._show_joints(self.handles.pose.positions if self.handles else np.zeros((0, 3)), False)
        self._paint_handles()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            return
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and (joint := self._joint_at(pixel_of(event))) is not None:
            self._drag = _Drag(joint, pixel_of(event))
            self.hold_still()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel, drag = pixel_of(event), self._drag
        if drag and self.handles and self.model:
            if drag.goal is not None or length(pixel - drag.pressed) >= QApplication.startDragDistance() / 3:
                goal = self._goal(self.handles, self.model, drag, pixel)
                self._drag = drag._replace(goal=goal)
                self._show_joints(self.handles.dragged(drag.joint, goal, self.mirror), True)
            return
        super().mouseMoveEvent(event)
        if (hovered := None if event.buttons() else self._joint_at(pixel)) != self._hovered:
            self._hovered = hovered
            self._paint_handles()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not (drag := self._drag):
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._drag = self._hovered = None
            self._show_joints(self.joint_positions, False)
            if drag.goal is not None:
                self.joint_dropped.emit(drag.joint, drag.goal)

    def event(self, event: QEvent) -> bool:
        """During a drag, Esc cancels it, and is not the window's shortcut."""
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._drag:
            if event.type() == QEvent.Type.KeyPress:
                self._end_drag()
            event.accept()
            return True
        return super().event(event)
