"""Starts the workers, then the window."""

import signal
from pathlib import Path

from beastwright.app.workers import start_workers, usual_workers


def launch(pool: Path | None, stage: Path | None = None) -> None:
    with start_workers(usual_workers()) as workers:
        # Qt is imported only now, so that it and the workers load their libraries side by side.
        from beastwright.app.window import startup

        application = startup.create_application()
        startup.report_unexpected_errors()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # everything is already saved
        window = startup.open_window(pool, workers, usual_workers())
        if window:
            if stage:
                window.show_stage(stage)
            application.exec()
