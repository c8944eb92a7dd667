"""Runs a long generator off the UI thread, with progress and cancelling."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QThread, Signal

_REPORT_SECONDS = 0.1


class Job(QThread):
    """Collects what `steps` yields, except None, which is only a chance to cancel. A `total` of 0 is unknown.

    When it has finished, `then` is called with the list on the UI thread.
    """

    advanced = Signal()
    ended = Signal()
    """On the UI thread, however it has ended."""

    def __init__(self, doing: str, steps: Iterator[Any], total: int, then: Callable[[list[Any]], None]) -> None:
        super().__init__()
        self.doing, self.total, self.then = doing, total, then
        self.results: list[Any] = []
        self.error: Exception | None = None
        self.cancelled = self.quiet = False
        self._steps = steps

    def cancel(self, quietly: bool = False) -> None:
        self.cancelled, self.quiet = True, quietly

    def run(self) -> None:
        reported = time.monotonic()
        try:
            for result in self._steps:
                if result is not None:
                    self.results.append(result)
                if self.cancelled:
                    break
                if result is not None and time.monotonic() > reported + _REPORT_SECONDS:
                    reported = time.monotonic()
                    self.advanced.emit()
        except Exception as error:  # handed to the UI thread, which reports it
            self.error = error
        finally:
            del self._steps  # lets a generator clean up now
