"""The windows beside the main one. Each is loaded and built when it is first asked for."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.services.module_loading import once_loaded
from beastwright.core.extras import need_extra

if TYPE_CHECKING:
    from beastwright.app.window.history.family_tree_window import TreeWindow
    from beastwright.app.window.history.stats_window import StatsWindow
    from beastwright.app.window.rating.window import RatingWindow
    from beastwright.app.window.stage.window import StageWindow


class ToolWindows(QObject):
    opened = Signal(int)
    grid_wanted = Signal()

    def __init__(self, window: QWidget, context: AppContext, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._context, self._settings = window, context, settings
        self.tree: TreeWindow | None = None
        self.insight: StatsWindow | None = None
        self.crowd: RatingWindow | None = None
        self.stage: StageWindow | None = None

    def show_tree(self, creature: int | None) -> None:
        from beastwright.app.window.history.family_tree_window import TreeWindow

        if self.tree is None:
            self.tree = TreeWindow(self._window, self._context)
            self._take_undo_keys(self.tree)
            self.tree.opened.connect(self._open)
            self.tree.branched.connect(self.grid_wanted)
            self.tree.branched.connect(self.tree.hide)  # It would cover the grid.
        self.tree.reveal(creature)
        self.tree.activateWindow()

    def show_insight(self) -> None:
        self._once_loaded("history.stats_window", self._show_insight)

    def _show_insight(self) -> None:
        from beastwright.app.window.history.stats_window import StatsWindow

        if self.insight is None:
            self.insight = StatsWindow(self._window, self._context)
            self.insight.opened.connect(self._open)
        self.insight.show()
        self.insight.activateWindow()

    def show_crowd(self) -> None:
        if self._context.run_edit(need_extra, "crowd"):
            self._once_loaded("rating.window", self._show_crowd)

    def _show_crowd(self) -> None:
        from beastwright.app.window.rating.window import RatingWindow

        if self.crowd is None:
            self.crowd = RatingWindow(self._window, self._context)
            self._take_undo_keys(self.crowd)
            self.crowd.kept.connect(self.grid_wanted)
        self.crowd.show()
        self.crowd.activateWindow()
        if not self.crowd.briefs.count():
            self.crowd.ask_for_brief()

    def show_stage(self, path: Path | None, creature: int | None) -> None:
        """`creature` is the one that the next herd will be of."""

        def show() -> None:
            from beastwright.app.window.stage.commands import COMMANDS
            from beastwright.app.window.stage.window import StageWindow

            pool = self._context.document.pool
            self.stage = self.stage or StageWindow(self._window, self._context, self._settings, COMMANDS)
            self.stage.present(path, pool.creature(creature) if creature and pool.entry(creature) else None)

        self._once_loaded("stage.commands", show)

    def _take_undo_keys(self, window: QWidget) -> None:
        """The main window's shortcuts do not reach a window that edits the pool beside it."""
        context = self._context
        for keys, step in (("Ctrl+Z", context.undo), ("Ctrl+Shift+Z", context.redo), ("Ctrl+Y", context.redo)):
            QShortcut(QKeySequence(keys), window, step, autoRepeat=False)

    def _once_loaded(self, module: str, show: Callable[[], None]) -> None:
        once_loaded(self._context.jobs, f"{__package__}.{module}", show)

    def close(self) -> None:
        for window in (self.tree, self.insight, self.stage):
            if window:
                window.close()
        if self.crowd:
            self.crowd.shut_down()

    def _open(self, creature_id: int) -> None:
        if self._context.document.pool.entry(creature_id) and isinstance(source := self.sender(), QWidget):
            source.hide()
            self.opened.emit(creature_id)
