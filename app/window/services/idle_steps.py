"""Does what the start has put off, one short step at a time, while the artist waits for nothing."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_GAP_MS, _RETRY_MS = 10, 200


class IdleSteps(QObject):
    def __init__(self, parent: QObject, busy: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._busy, self._was_busy = busy, True
        self._steps: deque[Callable[[], object]] = deque()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._step)

    @property
    def done(self) -> bool:
        return not self._steps

    def add(self, *steps: Callable[[], object]) -> None:
        """Each must be short, and only save time later: the artist may need its result before it has run."""
        self._steps.extend(steps)
        if not self._timer.isActive():
            self._timer.start(_RETRY_MS)

    def stop(self) -> None:
        self._steps.clear()

    def _step(self) -> None:
        """After a busy spell it waits once more, so that the result reaches the screen first."""
        was_busy, self._was_busy = self._was_busy, bool(self._steps) and self._busy()
        if was_busy or self._was_busy:
            self._timer.start(_RETRY_MS)
        elif self._steps:
            try:
                self._steps.popleft()()
            finally:
                self._timer.start(_GAP_MS)
