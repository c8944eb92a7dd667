"""Brings the results of workers to the UI thread.

A future finishes on the executor's thread. A Qt signal sent from there crashes the process if its object is being
destroyed at that moment, so that thread only puts the future in a queue and writes to a socket.
"""

import atexit
import socket
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, TypeVar
from weakref import WeakMethod

from PySide6.QtCore import QCoreApplication, QObject, QSocketNotifier, Qt, Signal
from shiboken6 import isValid

T = TypeVar("T")
_Receiver = WeakMethod[Callable[[Future[Any]], None]]


def when_done(future: Future[T], receiver: Callable[[Future[T]], None]) -> None:
    """Calls a method of a Qt object from the event loop, never at once, and only if that object still exists."""
    future.add_done_callback(partial(_mailbox().post, WeakMethod(receiver)))


class _FutureDispatcher(QObject):
    _arrived = Signal(object, object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._letters: SimpleQueue[tuple[_Receiver, Future[Any]]] = SimpleQueue()
        self._bell, self._button = socket.socketpair()
        for end in (self._bell, self._button):
            end.setblocking(False)
            atexit.register(end.close)
        notifier = QSocketNotifier(self._bell.fileno(), QSocketNotifier.Type.Read, self)
        notifier.activated.connect(self._deliver)
        self._arrived.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)  # so one error loses no other

    def post(self, receiver: _Receiver, future: Future[Any]) -> None:
        self._letters.put((receiver, future))
        with suppress(BlockingIOError):  # it is ringing already
            self._button.send(b".")

    def _deliver(self) -> None:
        with suppress(BlockingIOError):
            self._bell.recv(4096)
        for _ in range(self._letters.qsize()):
            self._arrived.emit(*self._letters.get())

    def _hand_over(self, receiver: _Receiver, future: Future[Any]) -> None:
        method: Any = receiver()
        if method and isValid(method.__self__):
            method(future)


_mailbox = cache(_FutureDispatcher)
