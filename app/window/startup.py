"""Opens the window on a pool."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from beastwright.app.system import user_paths
from beastwright.app.system.error_log import explain
from beastwright.app.window.context import AppContext
from beastwright.app.window.saved_settings import last_pool, recent_pools, saved_settings
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import message_box
from beastwright.core.errors import BeastwrightError

if TYPE_CHECKING:
    from beastwright.app.window.main_window import MainWindow


def report_unexpected_errors() -> None:
    """Show uncaught exceptions in a dialog, because the artist may have no console."""

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        text = explain(error)
        if not isinstance(QApplication.activeModalWidget(), QMessageBox):
            box = message_box(QApplication.activeWindow(), text)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()

    sys.excepthook = report


def open_window(
    pool: Path | None, workers: ProcessPoolExecutor, worker_count: int, seed: int | None = None
) -> "MainWindow | None":
    """Open `pool`, the last pool or the default one. Return None if that fails and the artist chooses no other."""
    settings = saved_settings()
    try:
        context = AppContext(workers, worker_count, np.random.default_rng(seed))
    except BeastwrightError as error:  # Someone who started it from the desktop has no console.
        print(f"beastwright: {error}", file=sys.stderr)
        message_box(None, str(error)).exec()
        raise SystemExit(1) from error
    path = pool or last_pool(settings)
    create = pool is not None or path == user_paths.default_pool().resolve() or not recent_pools(settings)
    choice: tuple[Path, bool] | None = path, create
    while choice:
        try:
            context.open_pool(*choice)
        except BeastwrightError as error:
            print(f"beastwright: {error}", file=sys.stderr)
            choice = _another_pool(str(error))
        else:
            context.generations.expect_first(2 * worker_count)
            return _show_window(context, settings)
    context.close()
    context.deleteLater()
    return None


def _show_window(context: AppContext, settings: QSettings) -> "MainWindow":
    """The imports are here so that the workers build the first creatures meanwhile."""
    from beastwright.app.window.commands import COMMANDS
    from beastwright.app.window.deferred_steps import deferred_steps
    from beastwright.app.window.last_view import restore_view
    from beastwright.app.window.main_window import MainWindow

    window = MainWindow(context, settings, COMMANDS)
    window.show()
    window.files.opened()
    restore_view(window.central_view, settings)
    window.idle.run_when_idle(deferred_steps(window), window.is_busy)
    return window


def _another_pool(problem: str) -> tuple[Path, bool] | None:
    """Ask for another pool, and return its path and whether to create it."""
    while True:
        box = message_box(None, problem)
        new = box.addButton("New Pool…", QMessageBox.ButtonRole.AcceptRole)
        other = box.addButton("Open Another…", QMessageBox.ButtonRole.AcceptRole)
        box.addButton("Quit", QMessageBox.ButtonRole.RejectRole)
        box.exec()
        if box.clickedButton() is new:
            if path := prompts.new_pool(None, user_paths.home()):
                return path, True
        elif box.clickedButton() is other:
            for path in prompts.files_to_open(None, "Open Pool", user_paths.home(), prompts.POOL_FILES):
                return path, False
        else:
            return None
