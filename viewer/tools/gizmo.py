"""The arrows and rings around a selected handle, and what dragging them does to its controls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, cross, length, perpendicular_to, unit
from beastwright.rig.controls.control import Control, ControlType
from beastwright.rig.controls.control_rig import ControlRig, Solution
from beastwright.rig.quaternions import from_rotvec, inverse, matrices, multiply, rotate
from beastwright.viewer.tools.rig_handles import RigHandle

AXIS_COLOURS = ("#f0524a", "#62c450", "#4a8df5")
_RING, _ARROW = 46.0, (22.0, 84.0)  # pixels
_END_ON = 0.22  # an arrow that looks shorter than this fraction of its length is hidden
_EDGE_ON = 0.35  # a ring that faces the viewer by less than this is dragged along its tangent
_NEAR = 7.0
_CIRCLE = np.linspace(-np.pi, np.pi, 49)
_AIMING_STEPS = 4


class GizmoAxis(NamedTuple):
    turns: bool
    axis: int


@dataclass(frozen=True, eq=False)
class Gizmo:
    rig: ControlRig
    rig_handle: RigHandle
    centre: Floats  # It is in pixels, as are the lines.
    lines: dict[GizmoAxis, Floats]
    seen: Floats  # (3, 3), from metres in the world to pixels right, down and toward the viewer, near the handle
    frames: Floats
    lever: Floats  # It points from a joint that only rotates to its handle.

    def axis_at(self, pixel: Floats) -> GizmoAxis | None:
        gaps = {
            gizmo_axis: _distance(line, pixel) - 2 * (not gizmo_axis.turns) for gizmo_axis, line in self.lines.items()
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return nearest if nearest and gaps[nearest] <= _NEAR else None


def build_gizmo(
    rig: ControlRig,
    rig_handle: RigHandle,
    values: Floats,
    solution: Solution,
    view: Floats,
    project: Callable[[Floats], Floats],
) -> Gizmo:
    """`view` has the camera's axes, and `project` takes points (n, 3) in metres to pixels."""
    place = pivot = solution.places[rig_handle.controls[0]]
    if rig_handle.move is None:
        pivot = solution.world_pose.positions[rig.controls[rig_handle.controls[0]].joint]
    step = 1e-3 * float(length(rig.skeleton.positions[1])) + 1e-9
    centre, beside = project(np.array([pivot, pivot + step * view[0]]))
    facing = view * ((1,), (-1,), (1,))
    lines = {}
    if rig_handle.move is not None:
        for axis, way in enumerate((facing @ matrices(solution.frames[rig_handle.move]))[:2].T):
            if length(way) > _END_ON:
                lines[GizmoAxis(False, axis)] = centre + np.outer(_ARROW, unit(way))
    if rig_handle.turn is not None:
        control = rig.controls[rig_handle.turn]
        axes, _ = _rotation_axes(control, values[rig_handle.turn], solution.frames[rig_handle.turn])
        for axis, way in enumerate(axes @ facing.T):
            if axis < control.kind.size:
                front = perpendicular_to(np.array([0.0, 0, 1]), way)
                angles = _CIRCLE[np.cos(_CIRCLE) * front[2] > -0.45, None]  # the far side is left out
                ring = front * np.cos(angles) + cross(way, front) * np.sin(angles)
                lines[GizmoAxis(True, axis)] = centre + _RING * ring[:, :2]
    seen = facing * length(beside - centre) / step
    return Gizmo(rig, rig_handle, centre, lines, seen, solution.frames, place - pivot)


class Drag:
    """It lasts from the press to the release. With no axis, the handle itself follows the mouse.

    A foot, or a handle on the creature's middle, keeps to whichever of its planes faces the viewer most. So a drag in
    a three-quarter view neither crosses the legs nor leans the body. Others, and any that is `free`, move in the
    plane of the view.
    """

    def __init__(
        self, gizmo: Gizmo, gizmo_axis: GizmoAxis | None, values: Floats, pixel: Floats, free: bool = False
    ) -> None:
        rig_handle = gizmo.rig_handle
        role = gizmo.rig.members[rig_handle.chain].role if rig_handle.chain else None
        self._planar = not free and (role is ChainType.LEG or not (rig_handle.side or role is ChainType.HEAD))
        self._rotates = gizmo_axis.turns if gizmo_axis else rig_handle.move is None
        self.control = rig_handle.controls[-1 if self._rotates else 0]
        self.gizmo_axis, self._gizmo, self._pressed = gizmo_axis, gizmo, pixel
        self._start: Floats = values[self.control].copy()
        self._value: Floats = self._start
        self._frame, self._last, self._angle = gizmo.frames[self.control], pixel, 0.0

    def to(self, pixel: Floats) -> Floats:
        moved = pixel - self._pressed
        if self._rotates:
            self._value = self._around(self.gizmo_axis.axis, pixel) if self.gizmo_axis else self._aimed(moved)
        else:
            ways = self._gizmo.seen @ matrices(self._frame)
            axes = np.arange(3)
            used = (
                axes == self.gizmo_axis.axis
                if self.gizmo_axis
                else (axes != np.abs(ways[2]).argmax()) | (not self._planar)
            )
            self._value = self._start + np.linalg.pinv(ways[:2] * used) @ moved
        return self._value

    def _around(self, axis: int, pixel: Floats) -> Floats:
        control, centre = self._gizmo.rig.controls[self.control], self._gizmo.centre
        way = unit(self._gizmo.seen @ _rotation_axes(control, self._start, self._frame)[0][axis])
        if abs(way[2]) < _EDGE_ON:
            self._angle = float((pixel - self._pressed) @ unit(np.array([-way[1], way[0]]))) / _RING
        else:
            before, now = (np.append(arm, -(arm @ way[:2]) / way[2]) for arm in (self._last - centre, pixel - centre))
            self._angle -= float(np.arctan2(cross(before, now) @ way, before @ now))
            self._last = pixel
        return np.asarray(self._start + np.eye(3)[axis] * self._angle)

    def _aimed(self, moved: Floats) -> Floats:
        """Bends the bone, without twisting it, until its handle is under the mouse."""
        control, seen = self._gizmo.rig.controls[self.control], self._gizmo.seen[:2]
        bone = rotate(inverse(_rotation_axes(control, self._start, self._frame)[1]), self._gizmo.lever)
        goal, value = seen @ self._gizmo.lever + moved, self._value
        low, high = np.minimum(control.limits[0], self._start), np.maximum(control.limits[1], self._start)
        free = np.array([1, 0, control.kind.size > 1]) * np.minimum(high - low, 2.5) / 2.5
        damping = np.eye(2) * (0.25 * length(seen[0]) * length(bone)) ** 2
        for _ in range(_AIMING_STEPS):
            axes, turn = _rotation_axes(control, value, self._frame)
            lever = rotate(turn, bone)
            rates = seen @ cross(axes, lever).T * free
            change = free * (rates.T @ np.linalg.solve(rates @ rates.T + damping, goal - seen @ lever))
            value = np.clip(value + change / max(float(length(change)) / 0.3, 1), low, high)
        return value


def _rotation_axes(control: Control, value: Floats, frame: Floats) -> tuple[Floats, Floats]:
    """Returns the world axis (3, 3) that each of a control's angles now rotates about, and the whole rotation."""
    axes, turn = np.zeros((3, 3)), frame
    for axis in control.order:
        axes[axis] = rotate(turn, control.axes[axis])
        if control.kind is not ControlType.BEND:
            turn = multiply(turn, from_rotvec(control.axes[axis] * value[axis]))
    return axes, turn


def _distance(line: Floats, pixel: Floats) -> float:
    steps, offsets = np.diff(line, axis=0), pixel - line[:-1]
    fractions = np.clip((offsets * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-9), 0, 1)
    return float(length(offsets - fractions[:, None] * steps).min())
