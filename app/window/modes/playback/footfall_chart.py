"""The footfall chart: a row for each foot, with a bar while it is down and the curve of its height while it is up."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from beastwright.app.state.playback import Playback
from beastwright.app.window.widgets.basic import stack
from beastwright.app.window.widgets.plots import new_plot
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.anatomy.body import side_of
from beastwright.rig.motion.leg_table import LegTable
from beastwright.viewer.tools.chain_titles import chain_title
from beastwright.viewer.tools.rig_handles import SIDE_COLOURS

_PLANTED = 1e-3  # A foot is planted below this fraction of the leg's length.
_ROW, _TALLEST, _WIDEST, _MARGIN = 15, 150, 340, 6  # These are in pixels.


class FootfallChart(QWidget):
    """It lies over a corner of the viewport, so that the view keeps its size as clips and creatures change."""

    scrubbed = Signal(float)
    """It carries a fraction of the clip's length."""

    def __init__(self, viewport: QWidget) -> None:
        super().__init__(viewport)
        self._viewport, self._height = viewport, _TALLEST
        self.setToolTip("A bar shows when a foot is down, and the curve how high it is. Drag to step through the clip.")
        self.plot = new_plot(self)
        self.plot.setTitle(None)
        self.plot.setAccessibleName("Footfalls")
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.viewport().installEventFilter(self)
        viewport.installEventFilter(self)
        self.plot.getAxis("left").setStyle(hideOverlappingLabels=False, tickLength=0)
        self.bars = pg.BarGraphItem(x0=[], x1=[], y0=[], height=0.26, pen=None)
        self.curves = {
            side: self.plot.plot(pen=pg.mkPen(SIDE_COLOURS[side]), connect="finite", antialias=True)
            for side in ("_L", "_R")
        }
        self.plot.addItem(self.bars)
        self.playhead = QWidget(self.plot)  # Moving a widget redraws only a sliver of the plot.
        self.playhead.setStyleSheet(f"background: {COLOURS['accent']}")
        self.playhead.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._seconds = 1.0
        stack(self, self.plot, spacing=0).setContentsMargins(0, 0, 0, 0)

    def show_legs(self, legs: LegTable, playback: Playback) -> None:
        """Front feet are at the top, and the left above the right."""
        rows = np.argsort(np.lexsort((legs.sides, legs.pairs)))
        self._seconds = playback.seconds
        heights = playback.foot_heights
        times = np.linspace(0, self._seconds, len(heights))
        changes = np.diff((heights < _PLANTED * legs.lengths).T.astype(int), prepend=0, append=0)
        (feet, starts), ends = np.nonzero(changes > 0), np.nonzero(changes < 0)[1]
        brushes = [pg.mkBrush(SIDE_COLOURS[side_of(legs.names[foot])]) for foot in feet]
        self.bars.setOpts(x0=times[starts], x1=times[ends - 1], y0=rows[feet] - 0.38, brushes=brushes)
        lines = rows - 0.25 + 0.72 * heights / max(float(heights.max()), 0.1 * float(legs.lengths.min()))
        for curve, side in zip(self.curves.values(), (1, -1), strict=True):
            mine = np.vstack([lines, np.full(len(rows), np.nan)])[:, legs.sides == side]
            curve.setData(np.tile(np.append(times, 0), mine.shape[1]), mine.T.ravel())
        titles = [chain_title(playback.rig, name) for name in legs.names]
        self.plot.getAxis("left").setTicks([list(zip(rows.tolist(), titles, strict=True))[:: 1 + (len(rows) > 10)]])
        self.plot.setRange(xRange=(0, self._seconds), yRange=(-0.55, len(rows) - 0.45), padding=0)
        self._height = min(_ROW * len(rows), _TALLEST) + 26
        self._place()

    def _place(self) -> None:
        room = self._viewport.size()
        width, height = min(_WIDEST, room.width() // 2), min(self._height, room.height() // 2)
        self.setGeometry(room.width() - width - _MARGIN, room.height() - height - _MARGIN, width, height)

    def show_playhead(self, fraction: float) -> None:
        box = self.plot.getViewBox().sceneBoundingRect()
        self.playhead.setGeometry(round(box.left() + min(fraction, 1) * (box.width() - 2)), 0, 2, round(box.bottom()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._viewport:
            if event.type() == QEvent.Type.Resize:
                self._place()
            return False
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            box = self.plot.getViewBox().sceneBoundingRect()
            self.scrubbed.emit((event.position().x() - box.left()) / box.width())
        return isinstance(event, QMouseEvent)
