"""A task that nobody wants any more is stopped in its worker."""

import importlib
import signal
import sys
import timeit
from functools import partial

import pytest
from shiboken6 import delete

from beastwright.app.tasks import interruption
from beastwright.app.tasks.process_pool import start_workers
from beastwright.app.window.services.task_scheduler import Priority, Task, TaskGroup, TaskScheduler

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
