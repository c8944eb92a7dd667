"""Stops a task that a worker has already begun, so that the worker is free within milliseconds.

The window writes the task's ticket to shared memory. A thread in the worker sees it, and interrupts the main thread.
"""

import _thread
import signal
import threading
import traceback
from collections.abc import Callable, MutableSequence
from functools import cache
from multiprocessing import sharedctypes
from types import FrameType
from typing import Any, TypeVar, cast

T = TypeVar("T")
_SLOTS = 1024  # Far fewer tasks than this are ever under way.
_POLL_SECONDS = 0.004

_tickets: MutableSequence[int]
"""In a worker, these are the `interrupted_tickets` of the process that started it."""


class TaskInterrupted(BaseException):
    """Like `KeyboardInterrupt`, it passes through code that handles errors."""


@cache
def interrupted_tickets() -> MutableSequence[int]:
    return cast(MutableSequence[int], sharedctypes.RawArray("q", _SLOTS))


def obey(tickets: MutableSequence[int]) -> None:
    """A worker calls this once, as it starts."""
    global _tickets
    _tickets = tickets


def interrupt(ticket: int) -> None:
    interrupted_tickets()[ticket % _SLOTS] = ticket


def run_interruptibly(ticket: int, function: Callable[..., T], *arguments: Any) -> T:
    """The ticket is above 0, and is used once. The function may end at any point, so it must only compute."""
    if _tickets[ticket % _SLOTS] == ticket:  # It was given up while it was queued.
        raise TaskInterrupted
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            if _tickets[ticket % _SLOTS] == ticket:
                _thread.interrupt_main()

    def stop(_signal: int, frame: FrameType | None) -> None:
        if _tickets[ticket % _SLOTS] == ticket and _can_stop(frame):
            raise TaskInterrupted

    watcher, before = threading.Thread(target=watch, daemon=True), signal.signal(signal.SIGINT, stop)
    watcher.start()
    try:
        return _call(function, arguments)
    finally:
        ended.set()
        watcher.join()
        signal.signal(signal.SIGINT, before)


def _call(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    return function(*arguments)


def _can_stop(frame: FrameType | None) -> bool:
    """Only the function itself is stopped, and never in an import, which could leave a library half loaded."""
    for outer, _ in traceback.walk_stack(frame):
        if outer.f_code is _call.__code__:
            return True
        if outer.f_code.co_name == "_find_and_load":
            return False
    return False
