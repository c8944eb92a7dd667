"""The scheduler's order, limits, cancelling and retries, on workers that finish when the test says so."""

from concurrent.futures import BrokenExecutor, Future

import pytest
from shiboken6 import delete

from beastwright.app.window.services.task_scheduler import Priority, TaskGroup, TaskScheduler


class ManualWorkers:
    def __init__(self, qapp):
        self.qapp, self.started, self.futures, self.results = qapp, [], {}, []
        self.scheduler = TaskScheduler(qapp, self, 1)

    def submit(self, _function, name):
        self.started.append(name)
        self.futures[name] = Future()
        self.futures[name].set_running_or_notify_cancel()
        return self.futures[name]

    def group(self, **options):
        group = TaskGroup(self.scheduler, self.scheduler, **options)
        group.finished.connect(self.results.append)
        return group

    def tasks(self, priority, names):
        return [self.scheduler.task(name, priority, str, name) for name in names]

    def finish(self, name, error=None):
        if error:
            self.futures[name].set_exception(error)
        else:
            self.futures[name].set_result(name.upper())
        self.qapp.processEvents()


@pytest.fixture
def manual(qapp):
    workers = ManualWorkers(qapp)
    yield workers
    delete(workers.scheduler)


def test_urgent_tasks_overtake_waiting_ones_and_unwanted_ones_never_start(manual):
    thumbnails, grid = manual.group(), manual.group()
    thumbnails.want(manual.tasks(Priority.THUMBNAIL, "xyz"))
    grid.want(manual.tasks(Priority.GRID, "abc"))
    thumbnails.want(manual.tasks(Priority.THUMBNAIL, "xz"))
    for name in "xabcz":
        manual.finish(name)
    assert manual.started == list("xabcz")
    assert [result.value for result in manual.results] == list("XABCZ")


def test_a_group_keeps_to_its_limit_and_hears_nothing_of_cancelled_tasks(manual):
    group = manual.group(limit=1)
    group.want(manual.tasks(Priority.INTERACTIVE, "abc"))
    assert manual.started == ["a"]
    group.cancel(lambda key: key in "ab")
    manual.finish("a")
    manual.finish("c")
    assert [result.key for result in manual.results] == ["c"] and not group.unfinished


def test_a_destroyed_group_frees_its_workers(manual):
    doomed, living = manual.group(), manual.group()
    doomed.want(manual.tasks(Priority.THUMBNAIL, "ab"))
    living.want(manual.tasks(Priority.THUMBNAIL, "c"))
    delete(doomed)
    manual.finish("a")
    assert manual.started == ["a", "c"] and not manual.results


def test_a_task_that_keeps_losing_its_worker_fails_after_three_tries(manual):
    manual.group().want(manual.tasks(Priority.GRID, "a"))
    for _ in range(3):
        assert not manual.results
        manual.finish("a", BrokenExecutor())
    [result] = manual.results
    assert manual.started == list("aaa") and isinstance(result.error, BrokenExecutor)
