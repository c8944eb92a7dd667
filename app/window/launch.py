"""Starts the workers and the window."""

import builtins
import gc
import signal
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from beastwright.app.system import display_check
from beastwright.app.tasks.process_pool import start_workers, usual_workers, warm_up
from beastwright.core.errors import BeastwrightError


def launch(pool: Path | None, files: Sequence[Path] = ()) -> None:
    """If a pool or files are named, and that pool or else the last one is open already, its window takes them."""
    warm_up()  # The workers and the window load their libraries side by side.
    gc.disable()  # Starting makes little garbage, and looking for it would take a tenth of the time.
    display_check.check_libraries()
    _import_qt()
    from beastwright.app.window.application import create_application
    from beastwright.app.window.open_requests import OpenRequests, hand_over, one_start_at_a_time
    from beastwright.app.window.saved_settings import last_pool, saved_settings

    application = create_application()
    with ExitStack() as starting:
        if pool or files:
            starting.enter_context(one_start_at_a_time())
            if hand_over(pool or last_pool(saved_settings()), files):
                return
        from beastwright.viewer.render.render_thread import render_thread

        with suppress(BeastwrightError):  # Opening the window reports it.
            render_thread()  # It compiles shaders while the rest is imported.
            # This waits for that thread's imports. Two threads that import at once are slower than one after the other.
            import beastwright.viewer.render.renderer  # noqa: F401
        from beastwright.app.window import startup

        startup.report_unexpected_errors()
        with start_workers(usual_workers()) as workers:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Everything is already saved.
            if window := startup.open_window(pool, workers, usual_workers()):
                OpenRequests(window, files)
                starting.close()
                gc.freeze()  # Otherwise each full collection stops the window to look through its libraries.
                gc.enable()
                application.exec()


def _import_qt() -> None:
    """PySide would read the source of every later module, to look for a `__feature__` that we never use."""
    plain_import = builtins.__import__
    import PySide6.QtWidgets  # noqa: F401

    builtins.__import__ = plain_import
