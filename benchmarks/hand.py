"""A simulated hand on the mouse."""

import math
import time

SECONDS = 3.0
MOUSE_MS = 8  # a common mouse reports 125 times a second


class Hand:
    """Sweeps the mouse to and fro, and counts the frames that show a shape or pose which no frame has shown before."""

    def __init__(self, window, viewport):
        from PySide6.QtCore import QEventLoop

        self.window, self.viewport, self.loop = window, viewport, QEventLoop()
        self.shapes, self._last = 0, (None, None)
        self.viewport.frameSwapped.connect(self._count)

    def _count(self):
        shown = self.viewport.shown.model, self.viewport.shown.posed
        self.shapes += shown != self._last
        self._last = shown

    def until(self, done, step=lambda: None):
        from PySide6.QtCore import Qt, QTimer

        timer = QTimer(self.window, interval=MOUSE_MS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: self.loop.quit() if done() else step())
        timer.start()
        self.loop.exec()
        timer.stop()

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def refined(self):
        self.until(lambda: self._last[0] and self._last[0].bones)

    def answer(self, change):
        """The seconds from a change until a frame shows it."""
        self.rest(0.5)
        before, began = self._last[0], time.perf_counter()
        change()
        self.until(lambda: self._last[0] is not before)
        return time.perf_counter() - began

    def drag(self, widget, start, reach):
        """New shapes a second, and the seconds from letting go until the full skin is on screen."""
        from PySide6.QtCore import QEvent, Qt
        from PySide6.QtGui import QMouseEvent
        from PySide6.QtWidgets import QApplication

        def send(kind, buttons=Qt.MouseButton.LeftButton):
            at = start + reach * math.asin(math.sin(4 * (time.perf_counter() - began))) * 2 / math.pi
            button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else Qt.MouseButton.LeftButton
            event = QMouseEvent(kind, at, widget.mapToGlobal(at), button, buttons, Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(widget, event)

        self.rest(1)
        self.shapes, began = 0, time.perf_counter()
        send(QEvent.Type.MouseButtonPress)
        self.until(lambda: time.perf_counter() > began + SECONDS, lambda: send(QEvent.Type.MouseMove))
        rate, released = self.shapes / (time.perf_counter() - began), time.perf_counter()
        send(QEvent.Type.MouseButtonRelease, Qt.MouseButton.NoButton)
        self.refined()
        return rate, time.perf_counter() - released
