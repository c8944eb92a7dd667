"""Keeps track of the window's background jobs, and reports how each one ends."""

from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QObject, Signal

from beastwright.app.window.services.background_job import Job
from beastwright.core.errors import BeastwrightError


class JobRunner(QObject):
    changed = Signal()
    failed = Signal(str)
    announced = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job] = []

    def cancel_all(self) -> None:
        for job in self.running:
            job.cancel()
            job.wait()
            job.deleteLater()
        self.running.clear()
        self.changed.emit()

    def run(self, doing: str, steps: Iterator[Any], total: int, then: Callable[[list[Any]], None]) -> Job:
        job = Job(doing, steps, total, then)
        job.setParent(self)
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
            self.announced.emit(f"{job.doing} was cancelled{done}.")
        else:
            job.then(job.results)
