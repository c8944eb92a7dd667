"""The pose viewport, with a posed skin, handles to select, and a gizmo to drag."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from beastwright.core.vectors import Floats, length
from beastwright.rig.controls.control import ControlType
from beastwright.rig.controls.control_rig import ControlRig, Solution
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.scene.model import JOINTS, RenderModel
from beastwright.viewer.scene.picking import vertex_at
from beastwright.viewer.tools.gizmo import Drag, GizmoAxis, build_gizmo
from beastwright.viewer.tools.rig_handles import RigHandle, handle_title, rig_handles_of, visible_handles
from beastwright.viewer.widgets.gl_widget import pixel_of
from beastwright.viewer.widgets.overlays.pose import HandleMarker, PoseOverlay
from beastwright.viewer.widgets.viewport import Viewport

_POSE_FILL = 0.8  # This leaves space for a limb to reach out.
_SLACK = 4  # A click this many pixels from a handle still hits it.
_JITTER = 3  # A click may slip this many pixels.
_ROOM_ROUND_CHAIN = 0.05  # This is against its length.


class PoseViewport(Viewport):
    selected_changed = Signal()
    bone_clicked = Signal(int)
    control_dragged = Signal(int, object)
    """A drag has given this control this value."""
    drag_finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.fill = _POSE_FILL
        self.rig_handles: list[RigHandle] = []
        self.selected: RigHandle | None = None
        self.overlay = PoseOverlay(self)
        self._values: Floats = np.zeros((0, 3))
        self._solution: Solution | None = None
        self.hidden: set[str] = set()
        self.every = self._bare = False
        self._drag: Drag | None = None
        self._pressed: Floats | None = None

    def show_rigged(self, model: RenderModel | None, values: Floats | None = None) -> None:
        """The model must have a rig. The selection stays if this rig has the same handle."""
        before, self.model, self._drag = self.model, model, None if model is None else self._drag
        self.rig_handles = rig_handles_of(model.rig) if model and model.rig else []
        if model and (chosen := self.selected):
            same = (each for each in self.rig_handles if (each.chain, each.label) == (chosen.chain, chosen.label))
            self.selected = next(same, None)
        self.posed = self._solution = None
        if values is not None:
            self.show_values(values)
        if before and model:
            self.carry_camera(before, model)
            self.view_changed()
        else:
            self.refit()

    def show_values(self, values: Floats, bare: bool = False) -> None:
        """With `bare` there are no handles, as while a clip plays."""
        if self.model and self.model.rig:
            if not (self._solution and np.array_equal(values, self._values)):
                self._values, self._solution = values.copy(), self.model.rig.solve(values)
                self.posed = pose_model(self.model, self._solution.world_pose)
            self._bare = bare
            self.view_changed()
            self.redraw()

    def show_groups(self, hidden: set[str], every: bool) -> None:
        self.hidden, self.every = hidden, every
        self.view_changed()

    def select(self, rig_handle: RigHandle | None) -> None:
        if rig_handle != self.selected:
            self.selected = rig_handle
            self.view_changed()
            self.selected_changed.emit()

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def outline_of(self, model: RenderModel) -> Floats:
        if not (model.rig and self._solution):
            return model.outline
        looks = self._solution.places[[head.look for head in model.rig.heads]]
        return np.vstack([super().outline_of(model), model.from_metres(looks)])

    def keep_in_view(self) -> None:
        """The camera stays where it is, so that the next handle is where the artist saw it."""

    def close_in_on(self, chain: str) -> None:
        """Frame one short chain, such as a head, with room round it."""
        if self.model and self.model.rig and self._solution:
            joints = self._solution.world_pose.positions[self.model.rig.skeleton.chains[chain]]
            points = self.model.from_metres(joints)
            self.close_in(points, _ROOM_ROUND_CHAIN * float(np.ptp(points, axis=0).max()))

    def drop_drag(self) -> None:
        self._drag = None

    def project(self, points: Floats) -> Floats:
        """Project points from metres to pixels."""
        assert self.model
        return self.camera.pixels(self.model.from_metres(points), self.view_size)

    def view_changed(self) -> None:
        overlay, rig, solution = self.overlay, self.model and self.model.rig, self._solution
        overlay.marks, overlay.gizmo, overlay.bones = [], None, None
        if rig and solution and not self._bare:
            self._lay_out(rig, solution)
        overlay.redraw()

    def _lay_out(self, rig: ControlRig, solution: Solution) -> None:
        overlay = self.overlay
        shown = visible_handles(rig, self.rig_handles, self._values, self.selected, self.hidden, self.every)
        if self._drag:
            shown = [rig_handle for rig_handle in shown if self.selected and rig_handle.chain == self.selected.chain]
        controls = [rig_handle.controls[0] for rig_handle in shown]
        joints = self.project(solution.world_pose.positions)
        far = "_R" if self.camera.axes[2] @ rig.skeleton.skin_matrices(solution.world_pose)[0, :, 0] > 0 else "_L"
        for rig_handle, control, at in zip(shown, controls, self.project(solution.places[controls]), strict=True):
            declared = rig.controls[control]
            pole = declared.kind is ControlType.POLE
            overlay.marks.append(HandleMarker(rig_handle, at, joints[declared.joint], pole, rig_handle.side == far))
        overlay.marks.sort(key=lambda mark: (not mark.far, mark.rig_handle.fine))
        if self.selected and self.selected in shown:
            overlay.gizmo = build_gizmo(rig, self.selected, self._values, solution, self.camera.axes, self.project)
            overlay.bones = joints[rig.skeleton.chains[self.selected.chain]] if self.selected.chain else None

    def _hover(self, pixel: Floats | None) -> RigHandle | GizmoAxis | None:
        overlay = self.overlay
        lit: RigHandle | GizmoAxis | None = None
        if pixel is not None:
            gaps = [(float(length(mark.at - pixel)), mark) for mark in overlay.marks]
            near = [
                (gap + 2 * mark.far - 2 * (mark.rig_handle == self.selected), mark)
                for gap, mark in gaps
                if gap <= mark.radius + _SLACK
            ]
            if near:
                lit = min(near, key=lambda pair: pair[0])[1].rig_handle
            elif overlay.gizmo:
                lit = overlay.gizmo.axis_at(pixel)
        if lit != overlay.lit:
            rig = self.model and self.model.rig
            overlay.lit, overlay.hint = lit, handle_title(rig, lit) if rig and isinstance(lit, RigHandle) else ""
            self.setCursor(Qt.CursorShape.OpenHandCursor if lit else Qt.CursorShape.ArrowCursor)
            overlay.redraw()
        return lit

    def _joint_at(self, pixel: Floats) -> int | None:
        if not (self.model and self.posed):
            return None
        surface = self.model.low_lod if self.model.bones else self.model.surface
        vertex = vertex_at(surface.skinned(self.posed.skin_matrices), surface.faces, self.camera, self.view_size, pixel)
        return None if vertex is None else int(surface.vertices[vertex, JOINTS.start])

    def _handle_for(self, joint: int, pixel: Floats) -> RigHandle | None:
        """Return the nearest of the main handles on the joint's chain."""
        assert self.model and self.model.rig and self._solution
        rig, places = self.model.rig, self.project(self._solution.places)
        chain = next(name for name, joints in rig.skeleton.chains.items() if joint in joints)
        chain = next((head.neck for head in rig.heads if head.chain == chain), chain)
        offered = visible_handles(rig, self.rig_handles, self._values, None, self.hidden, every=True)
        mine = [rig_handle for rig_handle in offered if rig_handle.chain == chain]
        poles = {rig_handle for rig_handle in mine if rig.controls[rig_handle.controls[0]].kind is ControlType.POLE}
        return min(mine, key=lambda k: (k.fine, k in poles, length(places[k.controls[0]] - pixel)), default=None)

    def clicked(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            joint = self._joint_at(pixel_of(event))
            if joint is not None:
                self.bone_clicked.emit(joint)
            if self.render_options.weights is None:
                self.select(None if joint is None else self._handle_for(joint, pixel_of(event)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            return
        lit = self._hover(pixel_of(event)) if event.button() == Qt.MouseButton.LeftButton else None
        if isinstance(lit, RigHandle):
            self.select(lit)
        if lit and self.overlay.gizmo:
            self._pressed, self.overlay.hint = pixel_of(event), ""
            gizmo_axis = lit if isinstance(lit, GizmoAxis) else None
            free = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._drag = Drag(self.overlay.gizmo, gizmo_axis, self._values, self._pressed, bool(free))
            self.hold_still()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            self._hover(None if event.buttons() else pixel_of(event))
            super().mouseMoveEvent(event)
        elif self._pressed is None or length(pixel_of(event) - self._pressed) > _JITTER:
            self._pressed = None
            self.control_dragged.emit(self._drag.control, self._drag.to(pixel_of(event)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._drag:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._drag = None
            if self._pressed is None:
                self.drag_finished.emit()
            self._hover(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A double click on the skin closes in on the bone there."""
        if self._drag or self.overlay.lit:
            self.mousePressEvent(event)
        elif self.model and self._solution and (joint := self._joint_at(pixel_of(event))) is not None:
            self.close_in(self.model.from_metres(self._solution.world_pose.positions[joint : joint + 2]), 0.03)
        else:
            super().mouseDoubleClickEvent(event)

    def zoom(self, notches: float, toward: QPointF) -> None:
        if not self._drag:
            super().zoom(notches, toward)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._drag:
            self._hover(None)
