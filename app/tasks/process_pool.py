"""Starts worker processes and maps work over them. Meshing on a thread would hold Python's global lock."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping, MutableSequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice
from multiprocessing.context import BaseContext
from typing import Any, TypeVar

from beastwright.app.system.error_log import WORKER_ENDED, capture_logging
from beastwright.app.tasks import interruption
from beastwright.core import malloc
from beastwright.core.errors import BeastwrightError

T = TypeVar("T")
_POLL_SECONDS = 0.05
_LIBRARIES = "beastwright.viewer.scene.build_model"
_PIPE_BYTES = 2**20
_YOUNG_OBJECTS = 10_000  # A draft makes fewer, so it is seldom stopped to collect garbage.
_MOST_PROCESSES = 61  # Windows waits on no more
_MOST_WORKERS = 6  # each takes up to 130 MB


def usual_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def warm_up() -> BaseContext:
    """On Linux, one process loads the libraries in the background, and every worker is a copy of it."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([_LIBRARIES, __name__, "beastwright.app.tasks.worker_tasks"])
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def start_workers(count: int) -> ProcessPoolExecutor:
    count = min(count, _MOST_PROCESSES)
    shared = dict(os.environ), interruption.interrupted_tickets()
    workers = ProcessPoolExecutor(count, warm_up(), initializer=_initialise_worker, initargs=shared)
    _widen_result_pipe(workers)
    for _ in range(count):
        workers.submit(int)
    return workers


def ordered_map(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], workers: Executor | None, ahead: int
) -> Generator[T, None, None]:
    """Yields `function(*task)` for each task, with at most `ahead` under way so that memory stays flat."""
    with closing(poll_map(function, tasks, workers, ahead)) as steps:
        yield from (result for result in steps if result is not None)


def poll_map(
    function: Callable[..., T], tasks: Iterable[tuple[Any, ...]], workers: Executor | None, ahead: int
) -> Generator[T | None, None, None]:
    """Works like `ordered_map`, and also yields None at intervals while it waits."""
    if workers is None:
        yield from (function(*task) for task in tasks)
        return
    futures = (workers.submit(function, *task) for task in tasks)
    pending: deque[Future[T]] = deque(islice(futures, ahead))
    try:
        while pending:
            yield from poll(pending.popleft())
            pending.extend(islice(futures, 1))
    finally:
        for future in pending:
            future.cancel()


def poll(future: Future[T]) -> Generator[T | None, None, None]:
    """Yields None at intervals, and finally the result."""
    try:
        while not wait([future], _POLL_SECONDS).done:
            yield None
        yield future.result()
    except BrokenExecutor as error:
        raise BeastwrightError(WORKER_ENDED) from error
    finally:
        future.cancel()


def run_isolated(function: Callable[..., T], *arguments: Any) -> Generator[T | None, None, None]:
    """Works like `poll` in a new process, which is ended if the caller gives up. Its memory goes with it."""
    with start_workers(1) as worker:
        process = worker.submit(os.getpid).result()
        future = worker.submit(function, *arguments)
        try:
            yield from poll(future)
        finally:
            if not future.done():
                os.kill(process, signal.SIGTERM)


def _widen_result_pipe(workers: Any) -> None:
    """The reader needs the global lock again after each pipeful, and the worker waits. A draft now fits in one."""
    if sys.platform == "linux":
        import fcntl

        with suppress(PermissionError):  # the system has a lower limit
            fcntl.fcntl(workers._result_queue._reader, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _initialise_worker(environment: Mapping[str, str], tickets: MutableSequence[int]) -> None:
    interruption.obey(tickets)
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    malloc.keep_heap_small(reused=malloc.DRAFT_BYTES)
    capture_logging()
    if hasattr(os, "nice"):
        os.nice(12)  # the window comes first
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(_YOUNG_OBJECTS)
    importlib.import_module(_LIBRARIES)
    gc.freeze()


def _exit_with_parent() -> None:
    """A killed window must not leave its workers behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
