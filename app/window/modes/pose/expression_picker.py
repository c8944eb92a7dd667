"""A button for each stock expression, above the controls of the face."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from beastwright.app.state.control_groups import ControlGroup
from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.widgets.basic import check_box, chip_button, mark_current
from beastwright.core.vectors import Floats
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.controls.expressions import EXPRESSIONS, with_expression

_COLUMNS = 4


class ExpressionPicker(QWidget):
    def __init__(self, controller: PoseController, rig: ControlRig, tab: ControlGroup, parent: QWidget) -> None:
        """If there are several heads, `tab` has an inner group for each."""
        super().__init__(parent)
        self._controller, self._rig, self._tab = controller, rig, tab
        grid = QGridLayout(self)
        grid.setSpacing(3)
        grid.setContentsMargins(0, 4, 0, 4)
        self.buttons = {
            name: chip_button(name.capitalize(), "Set the face, the jaw and the ears.", partial(self._pick, name))
            for name in EXPRESSIONS
        }
        for index, button in enumerate(self.buttons.values()):
            grid.addWidget(button, *divmod(index, _COLUMNS))
        self.one_head = check_box("Only the chosen head", "Leave the expressions of the other heads as they are.")
        grid.addWidget(self.one_head, grid.rowCount(), 0, 1, _COLUMNS)
        self.one_head.setVisible(bool(tab.inner))
        self.one_head.clicked.connect(controller.changed)

    def show_values(self, values: Floats) -> None:
        """The expression that the values have is marked."""
        for name, button in self.buttons.items():
            mark_current(button, np.allclose(self._with(values, name), values, atol=1e-4))

    def _with(self, values: Floats, name: str) -> Floats:
        head = self._rig.face.faces[self._tab.chosen].head if self.one_head.isChecked() else None
        return with_expression(self._rig, values, name, head)

    def _pick(self, name: str) -> None:
        if pose_session := self._controller.pose_session:
            self._controller.do(PoseSession.commit, "Set Expression", self._with(pose_session.stored, name))
