"""Runs long generators off the UI thread, with progress and cancelling, and reports how each one ends."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal
from PySide6.QtWidgets import QApplication, QProgressDialog

from beastwright.core.errors import BeastwrightError

T = TypeVar("T")
_REPORT_SECONDS = 0.1
_UNSEEN_MILLISECONDS = 40
_BEAT_MS, _PAUSE_SECONDS = 8, 0.003
_HELD_SECONDS = 0.018, 0.2  # A job pauses between these. A UI thread that is held longer may be waiting for it.


class Job(QThread):
    """Collects what `steps` yields, except None, which is only a chance to cancel. A `total` of 0 is unknown."""

    advanced = Signal()
    ended = Signal()
    """It is emitted on the UI thread, however the job has ended."""

    def __init__(self, parent: QObject | None, steps: Iterator[Any], title: str = "", total: int = 0) -> None:
        super().__init__(parent)
        self.title, self.total = title, total
        self.on_done: Callable[[list[Any]], None] | None = None
        self.results: list[Any] = []
        self.error: Exception | None = None
        self.cancelled = self.quiet = False
        self._steps, self._last_beat = steps, time.monotonic()
        heartbeat = QTimer(self, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        heartbeat.timeout.connect(self._beat)
        self.finished.connect(heartbeat.stop)
        heartbeat.start()

    def cancel(self, quietly: bool = False) -> None:
        self.cancelled, self.quiet = True, quietly

    def run(self) -> None:
        reported = time.monotonic()
        try:
            for result in self._steps:
                if result is not None:
                    self.results.append(result)
                self._give_way()
                if self.cancelled:
                    break
                if result is not None and time.monotonic() > reported + _REPORT_SECONDS:
                    reported = time.monotonic()
                    self.advanced.emit()
        except Exception as error:  # handed to the UI thread, which reports it
            self.error = error
        finally:
            del self._steps  # lets a generator clean up now

    def _beat(self) -> None:
        self._last_beat = time.monotonic()

    def _give_way(self) -> None:
        """Waits out a long turn of the event loop, which would otherwise queue for Python's lock at every Qt call."""
        least, most = _HELD_SECONDS
        while least < time.monotonic() - self._last_beat < most and not self.cancelled:
            time.sleep(_PAUSE_SECONDS)


class JobRunner(QObject):
    changed = Signal()
    failed = Signal(str)
    announced = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job] = []

    def abandon(self, job: Job | None) -> None:
        """Cancels a job if it is running, and tells the artist nothing."""
        if job and job in self.running:
            job.cancel(quietly=True)

    def cancel_all(self) -> None:
        for job in self.running:
            job.cancel()
            job.wait()
            job.deleteLater()
        self.running.clear()
        self.changed.emit()

    def run(
        self, title: str, steps: Iterator[Any], total: int = 0, on_done: Callable[[list[Any]], None] | None = None
    ) -> Job:
        """Unless the job fails or is cancelled, `on_done` is called with its results on the UI thread."""
        job = Job(self, steps, title, total)
        job.on_done = on_done
        job.advanced.connect(self.changed)
        job.finished.connect(self._reap)
        self.running.append(job)
        job.start()
        self.changed.emit()
        return job

    def _reap(self) -> None:
        job = self.sender()
        if not isinstance(job, Job) or job not in self.running:
            return
        job.wait()
        job.deleteLater()
        self.running.remove(job)
        self.changed.emit()
        job.ended.emit()
        if job.quiet:
            return
        if isinstance(job.error, BeastwrightError):
            self.failed.emit(str(job.error))
        elif job.error:
            raise job.error
        elif job.cancelled:
            done = f" after {len(job.results)} of {job.total}" if job.total else ""
            self.announced.emit(f"{job.title} was cancelled{done}.")
        elif job.on_done:
            job.on_done(job.results)


def one_step(function: Callable[..., T], *arguments: Any) -> Iterator[T]:
    """Returns the steps of a job that is a single call."""
    yield function(*arguments)


def run_modally(title: str, task: Callable[[Callable[[], bool]], T]) -> T:
    """Gives the result of work that nothing else can go on without. If it is slow, a dialog offers to cancel it.

    The task is given a function that says whether it has been cancelled.
    """
    job: Job = Job(None, one_step(task, lambda: job.cancelled))
    job.start()
    if not job.wait(_UNSEEN_MILLISECONDS):
        dialog = QProgressDialog(title, "Cancel", 0, 0, QApplication.activeWindow())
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
