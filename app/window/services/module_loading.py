"""Imports a module off the UI thread, for those whose libraries take most of a second to load."""

import gc
import importlib
from collections.abc import Callable

from beastwright.app.window.services.background_job import JobRunner

_loaded: set[str] = set()  # `sys.modules` also lists a module that is still loading


def once_loaded(jobs: JobRunner, module: str, use: Callable[[], None]) -> None:
    if module in _loaded:
        use()
    else:
        jobs.run("Loading", map(_load, [module]), 0, lambda _: use())


def _load(module: str) -> None:
    importlib.import_module(module)
    gc.freeze()  # Otherwise each full collection stops the window to look through those libraries.
    _loaded.add(module)
