"""Spreads work that must be on the UI thread over turns of the event loop, so that input is handled between them."""

from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import QObject, QTimer

_TURN_MS, _IDLE_GAP_MS, _RETRY_MS = 1, 10, 200


class SteppedWork(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[int | None] = iter(())
        self.timeout.connect(self._step)

    def run(self, steps: Iterator[int | None]) -> None:
        """Takes one step a turn, in place of any that are left from before. A step may yield milliseconds to wait."""
        self._steps = steps
        self.start(_TURN_MS)

    def run_when_idle(self, steps: Iterable[Callable[[], object]], busy: Callable[[], bool]) -> None:
        """Calls each of the steps at a time when the window is not `busy`."""
        self.run(_when_idle(steps, busy))

    def _step(self) -> None:
        try:
            pause = next(self._steps)
        except StopIteration:
            self.stop()
            return
        if self.isActive():
            self.start(pause or _TURN_MS)  # It counts from here, so that this step is painted in a turn of its own.


def _when_idle(steps: Iterable[Callable[[], object]], busy: Callable[[], bool]) -> Iterator[int]:
    """After a busy spell it waits once more, so that the result reaches the screen first."""
    was_busy = True
    for step in steps:
        while (is_busy := busy()) or was_busy:
            was_busy = is_busy
            yield _RETRY_MS
        step()
        yield _IDLE_GAP_MS
