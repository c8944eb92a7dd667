"""Imports a module off the UI thread, for those whose libraries take most of a second to load."""

import gc
import importlib
from collections.abc import Callable, Iterator
from threading import Event

from PySide6 import QtCore, QtGui, QtWidgets

from beastwright.app.window.services.background_job import JobRunner
from beastwright.app.window.services.stepped_work import SteppedWork

_CLASSES_AT_ONCE, _POLL_SECONDS = 60, 0.01
_loaded: set[str] = set()  # `sys.modules` also lists a module that is still loading
_qt_classes_made = Event()


def once_loaded(jobs: JobRunner, module: str, use: Callable[[], None]) -> None:
    if module in _loaded:
        use()
    else:
        job = jobs.run("Loading", _load(module), 0, lambda _: use())
        SteppedWork(job).run(_make_qt_classes())


def _make_qt_classes() -> Iterator[None]:
    """PySide makes each class on first use, and crashes if another thread uses it meanwhile. pyqtgraph uses all."""
    for module in (QtCore, QtGui, QtWidgets):
        for number, name in enumerate(dir(module)):
            getattr(module, name)
            if number % _CLASSES_AT_ONCE == 0:
                gc.freeze()  # These classes last, and would set off a full collection.
                yield
    _qt_classes_made.set()


def _load(module: str) -> Iterator[None]:
    while not _qt_classes_made.wait(_POLL_SECONDS):
        yield None
    gc.disable()  # A full collection, now or later, would stop the window to look through those libraries.
    try:
        importlib.import_module(module)
        gc.freeze()
    finally:
        gc.enable()
    _loaded.add(module)
