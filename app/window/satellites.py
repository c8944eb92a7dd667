"""The windows beside the main one. Each is loaded and built when it is first asked for."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from beastwright.app.window.history.tree import TreeWindow
from beastwright.app.window.studio import Studio
from beastwright.core.extras import need_extra

if TYPE_CHECKING:
    from beastwright.app.window.crowd.window import CrowdWindow
    from beastwright.app.window.history.insight import InsightWindow


class Satellites(QObject):
    opened = Signal(int)
    grid_wanted = Signal()

    def __init__(self, window: QWidget, studio: Studio) -> None:
        super().__init__(window)
        self._window, self._studio = window, studio
        self.tree: TreeWindow | None = None
        self.insight: InsightWindow | None = None
        self.crowd: CrowdWindow | None = None

    def show_tree(self, creature: int | None) -> None:
        if self.tree is None:
            self.tree = TreeWindow(self._window, self._studio)
            self.tree.opened.connect(self._open)
            self.tree.branched.connect(self.grid_wanted)
            self.tree.branched.connect(self.tree.hide)  # it would cover the grid
        self.tree.reveal(creature)
        self.tree.activateWindow()

    def show_insight(self) -> None:
        from beastwright.app.window.history.insight import InsightWindow

        if self.insight is None:
            self.insight = InsightWindow(self._window, self._studio)
            self.insight.opened.connect(self._open)
        self.insight.show()
        self.insight.activateWindow()

    def show_crowd(self) -> None:
        if not self._studio.attempt(need_extra, "crowd"):
            return
        from beastwright.app.window.crowd.window import CrowdWindow

        if self.crowd is None:
            self.crowd = CrowdWindow(self._window, self._studio)
            self.crowd.kept.connect(self.grid_wanted)
        self.crowd.show()
        self.crowd.activateWindow()
        if not self.crowd.briefs.count():
            self.crowd.ask_for_brief()

    def close(self) -> None:
        for window in (self.tree, self.insight):
            if window:
                window.close()
        if self.crowd:
            self.crowd.shut_down()

    def _open(self, creature_id: int) -> None:
        if self._studio.document.pool.entry(creature_id) and isinstance(source := self.sender(), QWidget):
            source.hide()
            self.opened.emit(creature_id)
