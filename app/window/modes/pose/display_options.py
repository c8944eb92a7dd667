"""What the Pose view shows: groups of handles, the geometry, the bones and their weights."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from beastwright.app.window.widgets.basic import ComboBox, check_box, label, row, stack
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.viewer.render.options import ALL_JOINTS
from beastwright.viewer.widgets.pose_viewport import PoseViewport

_COLUMNS = 3
_COAT, _REGIONS, _WEIGHTS = range(3)


class DisplayOptions(QWidget):
    """The choices belong to the viewport, so they last from one creature to the next."""

    def __init__(self, view: PoseViewport, rig: ControlRig, actions: Mapping[str, QAction], parent: QWidget) -> None:
        super().__init__(parent)
        self._view, self._skeleton = view, actions["skeleton"]
        self.groups = {
            name: check_box(name, f"Show the handles for the {name.lower()}.")
            for name in dict.fromkeys(rig_handle.group for rig_handle in view.rig_handles)
        }
        self.every = check_box(
            "Fine handles", "Show the finer handles of every limb, and not only of the selected one."
        )
        self.geometry_box, self.bones = check_box("Geometry", "Show the skin."), check_box("Bones", "Show the bones.")
        self.surface, self.bone = ComboBox("Surface"), ComboBox("Bone")
        self.surface.addItems(["Coat", "Capture regions", "Weights of"])
        self.surface.setToolTip("Colour the skin by the bones that hold it.")
        self.bone.setToolTip(
            "Red is held wholly by this bone, blue barely, and grey not at all. A click on the skin picks one."
        )
        for joints in rig.skeleton.chains.values():
            for joint in joints[:-1]:
                self.bone.addItem(rig.skeleton.names[joint], joint)
        boxes = QWidget()
        grid = QGridLayout(boxes)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, box in enumerate((*self.groups.values(), self.every, self.geometry_box, self.bones)):
            grid.addWidget(box, *divmod(index, _COLUMNS))
        stack(self, label("Show", "heading"), boxes, row(self.surface, self.bone), spacing=6).setContentsMargins(
            0, 0, 0, 4
        )

        for name, box in self.groups.items():
            box.setChecked(name not in view.hidden)
        self.every.setChecked(view.every)
        self.geometry_box.setChecked(view.render_options.geometry)
        self.surface.setCurrentIndex({None: _COAT, ALL_JOINTS: _REGIONS}.get(view.render_options.weights, _WEIGHTS))
        for box in (*self.groups.values(), self.every):
            box.toggled.connect(self._show_groups)
        self.geometry_box.toggled.connect(self._show_geometry)
        self.bones.clicked.connect(self._skeleton.trigger)
        self._skeleton.changed.connect(self._follow_skeleton)
        self.surface.currentIndexChanged.connect(self._show_weights)
        self.bone.currentIndexChanged.connect(self._show_weights)
        view.bone_clicked.connect(self._pick_bone)
        self._follow_skeleton()
        self._show_weights()

    def _show_groups(self) -> None:
        hidden = {name for name, box in self.groups.items() if not box.isChecked()}
        self._view.show_groups(hidden | (self._view.hidden - self.groups.keys()), self.every.isChecked())

    def _show_geometry(self, shown: bool) -> None:
        self._change_look(geometry=shown)

    def _follow_skeleton(self) -> None:
        self.bones.setChecked(self._skeleton.isChecked())

    def _show_weights(self) -> None:
        self.bone.setEnabled(self.surface.currentIndex() == _WEIGHTS)
        self._change_look(weights=(None, ALL_JOINTS, self.bone.currentData())[self.surface.currentIndex()])

    def _pick_bone(self, joint: int) -> None:
        with QSignalBlocker(self.bone):
            self.bone.setCurrentIndex(self.bone.findData(joint))
        if self.surface.currentIndex() != _COAT:
            self.surface.setCurrentIndex(_WEIGHTS)
            self._show_weights()

    def _change_look(self, **changes: Any) -> None:
        self._view.set_render_options(replace(self._view.render_options, **changes))
