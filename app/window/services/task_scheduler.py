"""Runs the window's tasks on the worker processes in order of priority, and delivers results on the UI thread."""

import math
import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from enum import IntEnum, auto
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from beastwright.app.tasks.interruption import interrupt, run_interruptibly
from beastwright.app.tasks.process_pool import start_workers
from beastwright.app.window.services.future_callbacks import when_done

T = TypeVar("T")
_MOST_TRIES = 3
_TICKETS = count(1)


class Priority(IntEnum):
    INTERACTIVE = auto()
    VIEWPORT = auto()
    GRID = auto()
    MOTION = auto()
    STAGE = auto()
    STAGE_DETAIL = auto()
    THUMBNAIL = auto()
    PREFETCH = auto()
    GRID_DETAIL = auto()

    def limit(self, workers: int) -> float:
        """A task waits while this many tasks of its priority or a higher one are running.

        A spare task keeps a worker busy while the window draws, but more urgent tasks then have to queue behind it.
        """
        match self:
            case Priority.INTERACTIVE:
                return math.inf
            case Priority.VIEWPORT | Priority.GRID | Priority.PREFETCH:  # A draft takes no longer than a frame.
                return 3 * workers
            case Priority.MOTION:
                return 2 * workers
            case Priority.STAGE:
                return workers + 1
        return workers


class Task(NamedTuple):
    key: Any
    priority: Priority
    start: Callable[[], Future[Any] | None]
    """This is called when a worker is free. It submits the work, or returns None to withdraw the task."""


class TaskResult(NamedTuple):
    key: Any
    value: Any
    error: BaseException | None
    seconds: float


class _RunningTask(NamedTuple):
    group: "TaskGroup"
    task: Task
    started: float
    tries: int


class TaskScheduler(QObject, Executor):
    """The UI thread schedules through a `TaskGroup`. A job's thread uses this as an executor, and waits for results."""

    def __init__(self, parent: QObject, workers: Executor, worker_count: int) -> None:
        super().__init__(parent)
        self._workers, self.worker_count = workers, worker_count
        self._submitting = threading.Lock()
        self._waiting: list[tuple[TaskGroup, Task]] = []
        self._running: dict[Future[Any], _RunningTask] = {}
        self._tickets = WeakKeyDictionary[Future[Any], int]()

    def submit(self, function: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        """Hands work straight to the workers. If one has died, which stops them all, they are restarted first."""
        with self._submitting:
            try:
                return self._workers.submit(function, *arguments, **options)
            except BrokenExecutor:
                self._workers = start_workers(self.worker_count)
                return self._workers.submit(function, *arguments, **options)

    def submit_interruptible(self, function: Callable[..., T], /, *arguments: Any) -> Future[T]:
        """It is for a task's pure computation, which is interrupted when its group no longer wants it."""
        future = self.submit(run_interruptibly, ticket := next(_TICKETS), function, *arguments)
        self._tickets[future] = ticket
        return future

    def task(self, key: Any, priority: Priority, function: Callable[..., Any], *arguments: Any) -> Task:
        """Returns a task for `TaskGroup.want`. Nothing starts yet."""
        return Task(key, priority, partial(self.submit, function, *arguments))

    def close(self) -> None:
        self._waiting = []
        for future in list(self._running):
            self._drop(future)
        self._workers.shutdown(cancel_futures=True)

    def _replace(self, group: "TaskGroup", tasks: Iterable[Task]) -> None:
        others = [entry for entry in self._waiting if entry[0] is not group]
        own = [(group, task) for task in tasks]
        self._waiting = sorted(others + own, key=lambda entry: entry[1].priority)
        for future, running in list(self._running.items()):
            if running.group is group and future in self._tickets and all(t.key != running.task.key for _, t in own):
                self._drop(future)
        self._dispatch()

    def _drop(self, future: Future[Any]) -> None:
        del self._running[future]
        if not future.cancel() and future in self._tickets:
            interrupt(self._tickets[future])

    def _dispatch(self) -> None:
        while entry := self._take_next():
            self._start(*entry, tries=1)

    def _take_next(self) -> tuple["TaskGroup", Task] | None:
        running = sorted(each.task.priority for each in self._running.values())
        levels = {task.priority for _, task in self._waiting}
        full = {level for level in levels if bisect_right(running, level) >= level.limit(self.worker_count)}
        for index, (group, task) in enumerate(self._waiting):
            if task.priority not in full and len(group.running) < group.limit:
                return self._waiting.pop(index)
        return None

    def _start(self, group: "TaskGroup", task: Task, tries: int) -> None:
        if isValid(group) and task.key not in group.running and (future := task.start()):
            self._running[future] = _RunningTask(group, task, time.perf_counter(), tries)
            when_done(future, self._collect)

    def _collect(self, future: Future[Any]) -> None:
        if running := self._running.pop(future, None):
            (group, task, started, tries), error = running, future.exception()
            if isinstance(error, BrokenExecutor) and tries < _MOST_TRIES:  # Every running task fails with one worker.
                self._start(group, task, tries + 1)
            elif isValid(group):
                self._waiting = [each for each in self._waiting if each[0] is not group or each[1].key != task.key]
                value = None if error else future.result()
                group.finished.emit(TaskResult(task.key, value, error, time.perf_counter() - started))
        self._dispatch()


class TaskGroup(QObject):
    """It holds one client's tasks, of which at most `limit` run at once. `finished` carries a `TaskResult`."""

    finished = Signal(object)

    def __init__(self, parent: QObject, scheduler: TaskScheduler, limit: float = math.inf) -> None:
        super().__init__(parent)
        self._scheduler, self.limit = scheduler, limit

    @property
    def running(self) -> list[Any]:
        return [each.task.key for each in self._scheduler._running.values() if each.group is self]

    @property
    def unfinished(self) -> list[Any]:
        return self.running + [task.key for group, task in self._scheduler._waiting if group is self]

    def want(self, tasks: Iterable[Task]) -> None:
        """Replaces the group's waiting tasks. A task with the key of a running one is not started.

        Running tasks go on, except for interruptible ones that are not among these.
        """
        self._scheduler._replace(self, tasks)

    def cancel(self, matches: Callable[[Any], bool] = lambda _key: True) -> None:
        """Drops the tasks whose keys match. No result is delivered for them, even if they are running."""
        scheduler = self._scheduler
        scheduler._waiting = [each for each in scheduler._waiting if each[0] is not self or not matches(each[1].key)]
        for future, running in list(scheduler._running.items()):
            if running.group is self and matches(running.task.key):
                scheduler._drop(future)
