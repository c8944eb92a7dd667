"""A task that nobody wants any more is stopped in its worker."""

import importlib
import signal
import sys
import timeit
from concurrent.futures import Executor, Future
from functools import partial

import pytest
from shiboken6 import delete

from beastwright.app.tasks import interruption
from beastwright.app.tasks.process_pool import start_workers
from beastwright.app.window.services.model_cache import ModelCache, ModelKey
from beastwright.app.window.services.task_scheduler import Priority, Task, TaskGroup, TaskScheduler
from beastwright.core import load_archetype

_TICKET = 10**12


@pytest.mark.slow
def test_an_unwanted_task_gives_up_its_worker_and_a_wanted_one_does_not(qtbot, qapp, tmp_path):
    scheduler, results, begun = TaskScheduler(qapp, start_workers(1), 1), [], tmp_path / "begun"
    group = TaskGroup(scheduler, scheduler)
    group.finished.connect(results.append)

    def task(key, *call):
        return Task(key, Priority.GRID_DETAIL, partial(scheduler.submit_interruptible, *call))

    try:
        group.want([task("endless", timeit.timeit, "while True: pass", f"open({str(begun)!r}, 'w').close()")])
        qtbot.waitUntil(begun.exists, timeout=60_000)
        for _ in range(2):
            group.want([task("sum", sum, range(10**6))])
        qtbot.waitUntil(lambda: bool(results), timeout=60_000)
        assert [(result.key, result.value) for result in results] == [("sum", 499999500000)]
    finally:
        scheduler.close()
        delete(scheduler)


def test_an_import_is_finished_before_the_task_stops(tmp_path, monkeypatch):
    (tmp_path / "library.py").write_text(
        "import signal\n"
        "from beastwright.app.tasks.interruption import interrupt\n"
        f"interrupt({_TICKET})\n"
        "signal.raise_signal(signal.SIGINT)\n"
        "LOADED = True\n"
    )
    monkeypatch.syspath_prepend(tmp_path)

    def work():
        importlib.import_module("library")
        signal.raise_signal(signal.SIGINT)

    handler = signal.getsignal(signal.SIGINT)
    interruption.obey(interruption.interrupted_tickets())
    with pytest.raises(interruption.TaskInterrupted):
        interruption.run_interruptibly(_TICKET, work)
    assert sys.modules.pop("library").LOADED and signal.getsignal(signal.SIGINT) is handler


def test_a_task_that_is_given_up_while_it_is_queued_never_begins():
    begun = []
    interruption.obey(interruption.interrupted_tickets())
    interruption.interrupt(_TICKET + 1)
    with pytest.raises(interruption.TaskInterrupted):
        interruption.run_interruptibly(_TICKET + 1, begun.append, True)
    assert not begun


class HeldWorkers(Executor):
    """Every task begins, and none ends. `stopped` lists the genomes of those that have been interrupted."""

    def __init__(self):
        self.tasks = []

    def submit(self, _run, ticket, _build, genome, *_):
        self.tasks.append((ticket, genome))
        (future := Future()).set_running_or_notify_cancel()
        return future

    @property
    def stopped(self):
        return [genome for ticket, genome in self.tasks if ticket in interruption.interrupted_tickets()]


def test_the_drafts_of_a_wrong_prediction_are_stopped_and_those_of_a_right_one_are_not_built_twice(qapp):
    wolf, bear, spider = (load_archetype(name).genome for name in ("wolf", "bear", "spider"))
    scheduler = TaskScheduler(qapp, workers := HeldWorkers(), 2)
    models = ModelCache(scheduler, None)
    try:
        models.prefetch([wolf, bear], "skin")
        models.prefetch([bear], "skin")
        models.prefetch([bear, spider], "skin")
        models.note_genomes({1: bear, 2: spider})
        for _ in range(2):
            models.want(Priority.GRID, [ModelKey(1, "skin"), ModelKey(2, "skin")])
        assert [genome for _, genome in workers.tasks] == [wolf, bear, spider]
        assert workers.stopped == [wolf]
    finally:
        delete(scheduler)
