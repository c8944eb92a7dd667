"""The widgets of the control panel, made from a rig's own declarations. Each is built when it is first seen."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from beastwright.app.state.control_groups import ControlGroup
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.widgets.basic import (
    ElidedLabel,
    chip_button,
    label,
    mark_current,
    push_button,
    reset_button,
    restyle,
    row,
    stack,
)
from beastwright.app.window.widgets.slider_row import SliderRow
from beastwright.core.vectors import Floats
from beastwright.rig.controls.control import Control, ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.viewer.tools.gizmo import AXIS_COLOURS

_FURTHEST_TYPED = 1000  # A typed value can be this many times a slider's range.
_TIPS = {
    "IK to FK": "At 0 the limb follows its goal, and at 1 the turns of its joints.",
    "Heel roll": "Lifts the heel over the toe, or the toe over the heel.",
    "Hold gaze": "At 1 the point that it looks at stays where it is while the body moves.",
    "Twist": "The knee or elbow points at this.",
}


class ControlRow(QWidget):
    """The row has a slider and a number for each of a control's axes, and a button that resets it."""

    def __init__(self, controller: PoseController, rig: ControlRig, number: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self.number, self.control = controller, number, rig.controls[number]
        self._scale = 180 / math.pi if self.control.kind.unit == "rad" else 1
        self._value, self._rest_value = np.full(3, np.nan), rig.rest_values[number]
        on_face = number in rig.face.controls
        self._widest = (
            max((rig.controls[each].label for each in rig.face.controls), key=len) if on_face else "Hold gaze"
        )
        self.rows = [self._row(axis, title) for axis, title in enumerate(_axis_titles(self.control))]
        resets = f"Reset {self.control.label.lower()}"
        self.reset = reset_button(resets, resets, self._reset)
        self.heading: QLabel = self.rows[0].title
        if len(self.rows) == 1:
            lines = [row(self.rows[0], self.reset, spacing=0)]
        else:
            self.heading = label(_heading(self.control))
            lines = [row(self.heading, ElidedLabel(), self.reset), *self.rows]
        self.heading.setObjectName("control")
        self.snaps: list[QPushButton] = []
        if self.control.kind is ControlType.BLEND:
            for side in ("IK", "FK"):
                snap = partial(controller.snap, self.control.chain, side == "FK")
                self.snaps.append(push_button(f"Snap to {side}", f"Switch to {side} without moving the limb.", snap))
            lines.append(row(*self.snaps, spacing=3))
        stack(self, *lines, spacing=1).setContentsMargins(0, 2, 0, 2)

    def show_value(self, value: Floats) -> None:
        if not np.array_equal(value, self._value):
            self._value = value.copy()
            self.reset.setEnabled(not np.allclose(value, self._rest_value, atol=1e-6))
            for line, number in zip(self.rows, value.tolist(), strict=False):
                if line.slider.held:
                    line.catch_up()
                else:
                    line.show_values([number * self._scale])

    def _row(self, axis: int, title: str) -> SliderRow:
        control = self.control
        low, high = (control.limits[:, axis] * self._scale).tolist()
        step = {"m": 10.0 ** math.floor(math.log10(control.limits[1].max() / 100 + 1e-9)), "rad": 1}.get(
            control.kind.unit, 0.01
        )
        tip = _TIPS.get(control.label, "In metres." if control.kind.unit == "m" else "")
        suffix = "°" if control.kind.unit == "rad" else ""
        line = SliderRow(title, tip, (low, high), max(step, 1e-4), suffix=suffix, parent=self)
        line.slider.origin, line.paced = 0, self._controller.paced
        line.title.setFixedWidth(line.fontMetrics().horizontalAdvance(self._widest) + 14)
        line.fields[0].setFixedWidth(line.fontMetrics().horizontalAdvance("-0.0000") + 8)
        for widget in (line.slider, line.fields[0]):
            widget.setAccessibleName(title if control.kind.size == 1 else f"{_heading(control)} {title}")
        if control.kind.size > 1:
            line.slider.tint = QColor(AXIS_COLOURS[axis])
        if control.kind.unit == "m":
            line.fields[0].setRange(_FURTHEST_TYPED * low, _FURTHEST_TYPED * high)
        line.slider.moved.connect(partial(self._try, axis))
        line.edited.connect(partial(self._keep, axis))
        line.unchanged.connect(self._controller.keep)
        return line

    def _try(self, axis: int) -> None:
        if self._controller.pose_session:
            value = self._controller.pose_session.stored[self.number].copy()
            value[axis] = self.rows[axis].slider.values[0] / self._scale
            self._controller.try_value(self.number, value)
            self._controller.select_control(self.number)

    def _keep(self, axis: int, _: list[float]) -> None:
        self._try(axis)
        self._value = np.full(3, np.nan)  # A value that is refused then springs back.
        self._controller.keep()

    def _reset(self) -> None:
        self._controller.reset([self.number])


class ControlGroupView(QWidget):
    def __init__(self, controller: PoseController, rig: ControlRig, group: ControlGroup, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._rig, self.group = controller, rig, group
        self.control_rows: dict[int, ControlRow] = {}
        self.chips: list[QPushButton] = []
        self.inner: ControlGroupView | None = None
        self._column = stack(self, spacing=2)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._chooser = QWidget(self)
        self._column.addWidget(self._chooser)
        grid = QGridLayout(self._chooser)
        grid.setSpacing(3)
        grid.setContentsMargins(0, 8 if group.controls else 0, 0, 2)
        for index, (inner, cell) in enumerate(zip(group.inner, _chip_cells(group.inner), strict=True)):
            chip = chip_button(inner.title, inner.tip, partial(self._pick, index))
            chip.setAccessibleName(inner.tip or inner.title)
            chip.setProperty("side", inner.side)
            grid.addWidget(chip, *cell)
            self.chips.append(chip)

    def show_values(self, values: Floats, selected: list[int]) -> None:
        """A limb's IK controls show unless it is wholly in FK, and the other way about."""
        for order, number in enumerate(self.group.controls):
            used = self._in_use(number, values)
            if used and number not in self.control_rows:
                self.control_rows[number] = ControlRow(self._controller, self._rig, number, self)
                place = sum(other in self.control_rows for other in self.group.controls[:order])
                self._column.insertWidget(place, self.control_rows[number])
            if control_row := self.control_rows.get(number):
                control_row.setVisible(used)
                control_row.show_value(values[number])
                restyle(control_row.heading, "current", number in selected)
        offered = [
            any(self._in_use(number, values) for number in inner.controls) or bool(inner.inner)
            for inner in self.group.inner
        ]
        self._chooser.setVisible(any(offered))
        for index, chip in enumerate(self.chips):
            chip.setVisible(offered[index])
            mark_current(chip, index == self.group.chosen)
        if self.group.inner and (not self.inner or self.inner.group is not self.group.inner[self.group.chosen]):
            if self.inner:
                self.inner.hide()
                self.inner.deleteLater()
            self.inner = ControlGroupView(self._controller, self._rig, self.group.inner[self.group.chosen], self)
            self._column.addWidget(self.inner)
        if self.inner:
            self.inner.show_values(values, selected)
            self.inner.show()

    def row_of(self, control: int) -> ControlRow | None:
        return self.control_rows.get(control) or (self.inner.row_of(control) if self.inner else None)

    def _in_use(self, number: int, values: Floats) -> bool:
        control = self._rig.controls[number]
        return not control.mode or bool(values[self._rig.limbs[control.chain].blend, 0] != (control.mode == "ik"))

    def _pick(self, index: int) -> None:
        """Choosing a part also selects its handle."""
        self.group.chosen = index
        if pose_session := self._controller.pose_session:
            controls = [
                number for number in self.group.inner[index].every_control() if self._rig.controls[number].handle
            ]
            self._controller.select_control(next((n for n in controls if self._in_use(n, pose_session.values)), -1))
            self._controller.changed.emit()


def _chip_cells(groups: Sequence[ControlGroup]) -> Iterator[tuple[int, int, int, int]]:
    """Yield each chip's row, column and spans. A left and its right stay side by side."""
    widest = max((len(group.title) for group in groups), default=0)
    numbered = all(group.title[0].isdecimal() for group in groups)
    columns = 8 if numbered else 2 if widest > 10 else 5 if len(groups) == 5 else 4
    cell = 0
    for group, following in zip_longest(groups, groups[1:]):
        span = 1 + bool(len(groups) > columns and following and following.side and not group.side and cell % 2 == 0)
        yield cell // columns, cell % columns, 1, span
        cell += span


def _heading(control: Control) -> str:
    if control.kind in (ControlType.ROTATE, ControlType.TRANSLATE, ControlType.TARGET) and control.mode != "fk":
        return f"{control.label}: {'turn' if control.kind is ControlType.ROTATE else 'move'}"
    return f"{control.label}: pole" if control.kind is ControlType.POLE else control.label


def _axis_titles(control: Control) -> tuple[str, ...]:
    if control.kind.size == 1:
        return (control.label,)
    if control.kind.unit == "m":
        return "Left", "Up", "Forward"
    if control.kind is ControlType.BEND:
        return "Curl", "Twist", "Sway"
    return ("Pitch", "Yaw", "Roll") if control.bone_axes is None else ("Bend", "Twist", "Side")
