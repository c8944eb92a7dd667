"""Delivers finished futures to the UI thread.

A future finishes on its executor's thread, and a signal sent from there crashes the process if its object is being
destroyed. So every future goes through the queued signal of one object that lives as long as the application.
"""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakMethod

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from shiboken6 import isValid

T = TypeVar("T")


def when_done(future: Future[T], receiver: Callable[[Future[T]], None]) -> None:
    """Calls a method of a Qt object from the event loop, never at once, and only if that object still exists."""
    future.add_done_callback(partial(_dispatcher().send, WeakMethod(receiver)))


class _FutureDispatcher(QObject):
    finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def send(self, receiver: WeakMethod[Any], future: Future[Any]) -> None:
        with suppress(RuntimeError):  # The application has ended, and this object with it.
            self.finished.emit(receiver, future)

    def _deliver(self, receiver: WeakMethod[Any], future: Future[Any]) -> None:
        if (method := receiver()) and isValid(method.__self__):
            method(future)


_dispatcher = cache(_FutureDispatcher)
