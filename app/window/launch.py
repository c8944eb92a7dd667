"""Starts the workers and the window."""

import gc
import signal
from pathlib import Path

from beastwright.app.system import display_check
from beastwright.app.tasks.process_pool import start_workers, usual_workers, warm_up


def launch(pool: Path | None, stage: Path | None = None) -> None:
    warm_up()
    display_check.check_libraries()
    # Qt is imported only now, so that it and the workers load their libraries side by side.
    from beastwright.app.window.application import create_application

    application = create_application()
    from beastwright.app.window import startup

    gc.freeze()  # Otherwise each full collection stops the window for 50 ms to look through its libraries.
    startup.report_unexpected_errors()
    with start_workers(usual_workers()) as workers:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Everything is already saved.
        if window := startup.open_window(pool, workers, usual_workers()):
            if stage:
                window.show_stage(stage)
            application.exec()
