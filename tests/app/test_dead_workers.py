"""A worker process that dies is reported as that, with no guess at why."""

import os
import sys
from concurrent.futures import BrokenExecutor

import pytest
from PySide6.QtWidgets import QApplication

from beastwright.app.cli import main
from beastwright.app.system import user_paths
from beastwright.app.system.error_log import WORKER_ENDED
from beastwright.app.tasks.process_pool import run_isolated, start_workers
from beastwright.app.window.services.model_cache import ModelCache, ModelKey
from beastwright.app.window.services.task_scheduler import Priority, TaskScheduler
from beastwright.app.window.startup import report_unexpected_errors
from beastwright.core import BeastwrightError, load_archetype


def test_a_task_whose_process_dies_is_one_plain_error():
    with pytest.raises(BeastwrightError, match="ended before it had finished, and gave no reason"):
        list(run_isolated(os._exit, 1))


def test_a_command_whose_worker_dies_prints_one_line(monkeypatch, capsys):
    def die(_path):
        with start_workers(1) as workers:
            workers.submit(os._exit, 1).result()

    monkeypatch.setattr("beastwright.app.cli.stage.load_stage", die)
    assert main(["stage"]) == 1
    assert capsys.readouterr().err == f"beastwright: {WORKER_ENDED}\n"


@pytest.mark.parametrize(("error", "ending"), [(KeyError(), "errors.log."), (BrokenExecutor(), WORKER_ENDED)])
def test_the_window_promises_nothing_after_an_error(qapp, monkeypatch, error, ending):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_unexpected_errors()
    shown = []
    monkeypatch.setattr("PySide6.QtWidgets.QMessageBox.open", lambda box: shown.append(box.text()))
    sys.excepthook(type(error), error, None)
    assert len(shown) == 1 and shown[0].endswith(ending)
    user_paths.error_log().unlink(missing_ok=True)


def test_the_window_builds_again_what_a_dead_worker_interrupted(qtbot):
    wolf, key = load_archetype("wolf"), ModelKey(1, "proxy")
    scheduler = TaskScheduler(QApplication.instance(), start_workers(1), 1)
    models = ModelCache(scheduler, lambda *_: wolf)
    try:
        scheduler.submit(os._exit, 1)
        models.want(Priority.GRID, [key])
        qtbot.waitUntil(lambda: not models.waiting(Priority.GRID), timeout=60_000)
        assert models.get(key) is not None and not models.failed
        assert isinstance(scheduler.submit(os._exit, 1).exception(), BrokenExecutor)
        assert scheduler.submit(int, "3").result() == 3
    finally:
        scheduler.close()
        scheduler.deleteLater()
