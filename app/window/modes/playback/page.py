"""The page that the playback, design and blend modes share, so that the camera and model carry over between them."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.playback.controller import PlaybackController
from beastwright.app.window.modes.playback.panel import PlaybackBar
from beastwright.viewer.widgets.design_viewport import DesignViewport


class PlaybackPage(QWidget):
    def __init__(self, context: AppContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.viewport = DesignViewport()
        self.controller = PlaybackController(context, self.viewport)
        self.bar = PlaybackBar(self.controller, actions, self.viewport)
        self._row, self._column = QHBoxLayout(self), QVBoxLayout()
        self._row.setSpacing(5)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.addLayout(self._column, 1)
        self._column.addWidget(self.viewport, 1)
        self.add_bar(self.bar)
        context.preview.streaming.connect(self.viewport.set_live)

    def add_panel(self, panel: QWidget) -> None:
        """The panel goes left of the viewport, and is hidden until its mode shows it."""
        self._row.insertWidget(0, panel)
        panel.hide()

    def add_bar(self, bar: QWidget) -> None:
        """The bar goes under the viewport, and is hidden until its mode shows it."""
        self._column.addWidget(bar)
        bar.hide()

    def animate(self, creature_id: int | None) -> None:
        """Let the model on show play this creature's clips, or with None keep it at rest."""
        self.controller.show_creature(creature_id)
        self.bar.setVisible(creature_id is not None)
