"""Works out values off the UI thread, one at a time, and passes over the requests that a newer one has overtaken."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from beastwright.app.window.services.background_job import Job, JobRunner, one_step

T = TypeVar("T")


class LatestJob:
    def __init__(self, jobs: JobRunner, title: str) -> None:
        self._jobs, self._title = jobs, title
        self._job: Job | None = None
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object]] | None = None

    @property
    def busy(self) -> bool:
        return self._job in self._jobs.running

    def run(self, task: Callable[[], T], on_done: Callable[[T], object]) -> None:
        """A task that is under way still delivers its result, and this one follows it."""
        self._waiting = task, on_done
        self._start_waiting()

    def cancel(self) -> None:
        """Nothing that has been asked for so far is delivered."""
        self._waiting = None
        self._jobs.abandon(self._job)

    def _start_waiting(self) -> None:
        if self._waiting and not self.busy:
            (task, on_done), self._waiting = self._waiting, None
            self._job = self._jobs.run(self._title, one_step(task), 0, partial(_deliver, on_done))
            self._job.ended.connect(self._start_waiting)


def _deliver(on_done: Callable[[T], object], results: list[T]) -> None:
    on_done(results[0])
