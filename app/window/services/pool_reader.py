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

    def __init__(
        self,
        owner: QObject,
        jobs: JobRunner,
        title: str,
        on_done: Callable[[T], None],
        on_given_up: Callable[[], None],
    ) -> None:
        """A read is given up if it fails or the artist cancels it. It also ends when its `owner` is destroyed."""
        self._jobs, self._title, self._on_done, self._on_given_up = jobs, title, on_done, on_given_up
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
            self._job = job = self._jobs.run(self._title, _steps(store, task), 0, lambda found: self._on_done(found[0]))
            job.ended.connect(lambda: self._check(job))
        else:
            self._on_done(result)

    def _check(self, job: Job) -> None:
        if job is self._job and (job.cancelled or job.error):
            self._on_given_up()

    def _cancel(self) -> None:
        self._jobs.abandon(self._job)
        self._job = None


def _steps(store: Store, task: Callable[[], T]) -> Iterator[T]:
    job = cast(Job, QThread.currentThread())
    with suppress(ReadCancelled), store.cancellable(lambda: job.cancelled):
        yield task()
