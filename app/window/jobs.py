"""Runs a long generator off the UI thread, with progress and cancelling."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QThread, Signal

_REPORT_SECONDS = 0.1


class Job(QThread):
    """Collects what `steps` yields. When it has finished, `then` is called with the list on the UI thread."""

    advanced = Signal()

    def __init__(self, doing: str, steps: Iterator[Any], total: int, then: Callable[[list[Any]], None]) -> None:
        super().__init__()
        self.doing, self.total, self.then = doing, total, then
        self.results: list[Any] = []
        self.error: Exception | None = None
        self.cancelled = False
        self._steps = steps

    def cancel(self) -> None:
        self.cancelled = True

    def run(self) -> None:
        reported = time.monotonic()
        try:
            for result in self._steps:
                self.results.append(result)
                if self.cancelled:
                    break
                if time.monotonic() > reported + _REPORT_SECONDS:
                    reported = time.monotonic()
                    self.advanced.emit()
        except Exception as error:  # handed to the UI thread, which reports it
            self.error = error
        finally:
            del self._steps  # lets a generator clean up now
