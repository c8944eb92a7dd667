"""Reads a list or a tree from the pool without holding up the window, however large the pool is."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QObject, QThread

from beastwright.app.window.services.background_job import Job, JobRunner
from beastwright.core.pool.store import ReadCancelled, Store

T = TypeVar("T")


class PoolReader(Generic[T]):
    """A read that fits in one page of rows is made at once. A longer one becomes a job, which the next read ends."""

    def __init__(self, owner: QObject, jobs: JobRunner, title: str, on_done: Callable[[T], None]) -> None:
        """A read also ends when its `owner` is destroyed."""
        self._jobs, self._title, self._on_done = jobs, title, on_done
        self._job: Job | None = None
        owner.destroyed.connect(lambda: self._cancel())  # With a parameter, PySide would wrap the dying object again.

    @property
    def busy(self) -> bool:
        return self._job in self._jobs.running

    def read(self, store: Store, task: Callable[[], T]) -> None:
        self._cancel()
        try:
            with store.cancellable(lambda: True):
                result = task()
        except ReadCancelled:
            self._job = self._jobs.run(self._title, _steps(store, task), 0, lambda found: self._on_done(found[0]))
        else:
            self._on_done(result)

    def _cancel(self) -> None:
        if self._job and self.busy:
            self._job.cancel(quietly=True)
        self._job = None


def _steps(store: Store, task: Callable[[], T]) -> Iterator[T]:
    job = cast(Job, QThread.currentThread())
    with suppress(ReadCancelled), store.cancellable(lambda: job.cancelled):
        yield task()
