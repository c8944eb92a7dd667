"""Runs a long generator off the UI thread, with progress and cancelling."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from PySide6.QtCore import QThread, Signal
from PySide6.QtWidgets import QApplication, QProgressDialog

T = TypeVar("T")
_REPORT_SECONDS = 0.1
_UNSEEN_MILLISECONDS = 100


class Job(QThread):
    """Collects what `steps` yields, except None, which is only a chance to cancel. A `total` of 0 is unknown.

    When it has finished, `then` is called with the list on the UI thread.
    """

    advanced = Signal()
    ended = Signal()
    """It is emitted on the UI thread, however the job has ended."""

    def __init__(self, doing: str, steps: Iterator[Any], total: int, then: Callable[[list[Any]], None]) -> None:
        super().__init__()
        self.doing, self.total, self.then = doing, total, then
        self.results: list[Any] = []
        self.error: Exception | None = None
        self.cancelled = self.quiet = False
        self._steps = steps

    def cancel(self, quietly: bool = False) -> None:
        self.cancelled, self.quiet = True, quietly

    def run(self) -> None:
        reported = time.monotonic()
        try:
            for result in self._steps:
                if result is not None:
                    self.results.append(result)
                if self.cancelled:
                    break
                if result is not None and time.monotonic() > reported + _REPORT_SECONDS:
                    reported = time.monotonic()
                    self.advanced.emit()
        except Exception as error:  # handed to the UI thread, which reports it
            self.error = error
        finally:
            del self._steps  # lets a generator clean up now


def run_modally(doing: str, task: Callable[[Callable[[], bool]], T]) -> T:
    """Gives the result of work that nothing else can go on without. If it is slow, a dialog offers to cancel it.

    The task is given a function that says whether it has been cancelled.
    """
    job: Job = Job(doing, map(task, [lambda: job.cancelled]), 0, lambda _: None)
    job.start()
    if not job.wait(_UNSEEN_MILLISECONDS):
        dialog = QProgressDialog(doing, "Cancel", 0, 0, QApplication.activeWindow())
        dialog.setWindowTitle("Beastwright")
        job.finished.connect(dialog.accept)
        if not job.isFinished():
            dialog.exec()
        if dialog.wasCanceled():
            job.cancel()
        job.wait()
        dialog.deleteLater()
    job.deleteLater()
    if job.error:
        raise job.error
    result: T = job.results[0]
    return result
