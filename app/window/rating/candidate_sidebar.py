"""Shows the selected candidate as raters saw it, and fitness by generation."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QHideEvent, QMovie, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from beastwright.app.window.widgets.basic import ElidedLabel, stack
from beastwright.app.window.widgets.plots import new_plot
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.rating.settings import BEST_SCORE

_PICTURE = QSize(352, 264)
_LEAST_CHART_HEIGHT = 150


class _Film(QWidget):
    """It scales each frame to the screen's pixels, and gives up height to the chart in a short window."""

    def __init__(self, movie: QMovie) -> None:
        super().__init__()
        self._movie = movie
        self.setMaximumSize(_PICTURE)
        movie.frameChanged.connect(self._show_frame)

    def _show_frame(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isEnabled() and not (frame := self._movie.currentPixmap()).isNull():
            box = QRect(QPoint(), frame.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
            box.moveCenter(self.rect().center())
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawPixmap(box, frame)


class CandidateSidebar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._buffer, self.movie = QBuffer(self), QMovie(self)
        self.caption, self._picture, self._data = ElidedLabel("title"), _Film(self.movie), b""
        colours = {"best": COLOURS["accent"], "mean": COLOURS["text"]}
        key = " and ".join(f"<span style='color:{colour}'>{name}</span>" for name, colour in colours.items())
        self.plot = new_plot(self, f"Fitness by generation: {key}")
        self.plot.setMinimumHeight(_LEAST_CHART_HEIGHT)
        self.plot.setYRange(0, BEST_SCORE)
        self.plot.showGrid(y=True, alpha=0.5)
        self.plot.getAxis("left").setTicks([[(score, str(score)) for score in range(BEST_SCORE + 1)]])
        self.best, self.mean = (
            self.plot.plot(pen=pg.mkPen(colour, width=2), symbol="o", symbolSize=6, symbolPen=None, symbolBrush=colour)
            for colour in colours.values()
        )
        column = stack(self, self.caption, self._picture, self.plot, spacing=8, growing=self.plot)
        column.setStretchFactor(self._picture, 1)
        column.setContentsMargins(0, 0, 0, 0)
        self.setFixedWidth(_PICTURE.width())

    def show_creature(self, name: str, webp: bytes) -> None:
        self.caption.setText(name)
        self._picture.setEnabled(bool(webp))
        if webp != self._data:
            self.movie.stop()
            self._buffer.close()
            self._buffer.setData(webp)
            self.movie.setDevice(self._buffer)
            self._data = webp
            if webp:
                self.movie.start()

    def show_fitness(self, rows: Sequence[tuple[int, float, float]]) -> None:
        numbers, means, bests = ([row[column] for row in rows] for column in range(3))
        self.mean.setData(numbers, means)
        self.best.setData(numbers, bests)
        last = max([*numbers, 5])
        self.plot.setXRange(1, int(last), padding=0.05)
        self.plot.getAxis("bottom").setTicks([[(n, str(n)) for n in range(1, int(last) + 1, int(last) // 11 + 1)]])

    def showEvent(self, event: QShowEvent) -> None:
        self.movie.setPaused(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.movie.setPaused(True)
