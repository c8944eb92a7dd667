"""Worker processes that outlast a window, so that each test need not start its own and build the same grid again."""

import os
import pickle  # noqa: TID251 - as the workers themselves do; nothing is stored
from collections import OrderedDict
from concurrent.futures import BrokenExecutor, Executor, Future
from pathlib import Path

from beastwright.app.tasks.interruption import run_interruptibly
from beastwright.app.tasks.process_pool import start_workers
from beastwright.app.tasks.worker_tasks import bake_clip_task, build_model_task, find_inactive_genes, trace_handle_path
from tests.support import build_cache

REMEMBERED = 300
PURE_TASKS = build_model_task, bake_clip_task, find_inactive_genes, trace_handle_path


def _from_folder(folder, function, *arguments):
    """A window's own workers share its working folder. These outlive each test's, and bake small textures."""
    os.chdir(folder)
    os.environ[build_cache.SMALL_TEXTURES] = "1"
    build_cache.install()
    return function(*arguments)


class SharedWorkers(Executor):
    def __init__(self):
        self.real, self._results, self._futures = start_workers(2), OrderedDict(), []

    def submit(self, function, *arguments):
        task = arguments[1:] if function is run_interruptibly else (function, *arguments)
        key = build_cache.digest(*task) if task[0] in PURE_TASKS else None
        if key in self._results:
            self._results.move_to_end(key)
            (future := Future()).set_result(pickle.loads(self._results[key]))
            return future
        try:
            future = self.real.submit(_from_folder, Path.cwd(), function, *arguments)
        except BrokenExecutor:
            self.real = start_workers(2)
            raise
        self._futures = [other for other in self._futures if not other.done()] + [future]
        future.add_done_callback(lambda done: self._remember(key, done))
        return future

    def _remember(self, key, future):
        if key and not future.cancelled() and not future.exception():
            self._results[key] = pickle.dumps(future.result())
            if len(self._results) > REMEMBERED:
                self._results.popitem(last=False)

    def shutdown(self, cancel_futures):
        for future in [future for future in self._futures if not future.cancel()]:
            future.exception()
