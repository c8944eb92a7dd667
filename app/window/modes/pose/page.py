"""The parts of the Pose view, side by side."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.modes.pose.panel import PosePanel
from beastwright.app.window.modes.pose.timeline import Timeline
from beastwright.viewer.widgets.pose_viewport import PoseViewport


class PosePage(QWidget):
    def __init__(self, context: AppContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.view = PoseViewport()
        self.pose_controller = PoseController(context, self.view)
        self.panel, self.timeline = PosePanel(self.pose_controller, actions), Timeline(self.pose_controller, actions)
        layout = QGridLayout(self)
        layout.setSpacing(5)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.panel, 0, 0, 2, 1)
        layout.addWidget(self.view, 0, 1)
        layout.addWidget(self.timeline, 1, 1)
        layout.setRowStretch(0, 1)
