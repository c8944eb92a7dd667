"""Spreads work that must be on the UI thread over turns of the event loop, so that input is handled between them."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer


class SteppedWork(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=1)
        self._steps: Iterator[None] = iter(())
        self.timeout.connect(self._step)

    def run(self, steps: Iterator[None]) -> None:
        """Takes one step a turn, in place of any that are left from before."""
        self._steps = steps
        self.start()

    def _step(self) -> None:
        try:
            next(self._steps)
        except StopIteration:
            self.stop()
        if self.isActive():
            self.start()  # The interval counts from here, so that this step is painted in a turn of its own.
