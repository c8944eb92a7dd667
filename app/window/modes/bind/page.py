"""The parts of the Bind view, side by side."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.bind.controller import BindController
from beastwright.app.window.modes.bind.panel import BindPanel
from beastwright.viewer.widgets.weight_paint_viewport import WeightPaintViewport


class BindPage(QWidget):
    def __init__(self, context: AppContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.view = WeightPaintViewport()
        self.bind_controller = BindController(context, self.view)
        self.panel = BindPanel(self.bind_controller, actions)
        layout = QHBoxLayout(self)
        layout.setSpacing(5)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.panel)
        layout.addWidget(self.view, 1)
