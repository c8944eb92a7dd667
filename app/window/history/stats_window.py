"""The Insight window: drift over the generations, a map of the pool, and how its traits go together."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from beastwright.app.state.pool_stats import PoolStats, compute_stats
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.background_job import Job
from beastwright.app.window.services.stepped_work import SteppedWork
from beastwright.app.window.widgets.basic import ElidedLabel, stack
from beastwright.app.window.widgets.keyboard_pointer import POINTER_KEYS, KeyboardPointer
from beastwright.app.window.widgets.plots import new_plot, set_title
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.errors import CreatureGoneError
from beastwright.core.genetics.analysis.feature_vector import CHARTED, COLUMNS, DESCRIPTORS
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool
from beastwright.core.vectors import Floats

_LINES = ("#f5a93c", "#5aa9f0", "#6fcf97", "#eb6f92", "#b99aef")
_NEAR, _SMALLEST = 10, (820, 540)  # pixels
_MOST_IN_WIDE_LINES = 60  # More generations would blur in wide lines, which are also slow to paint.
_PLOTS = (
    ("", (0, 0, 1, 1)),
    ("Diversity within each generation", (1, 0, 1, 1)),
    ("The pool by likeness, with the generation on show ringed", (2, 0, 1, 1)),
    ("Traits that go together (orange) or apart (blue)", (0, 1, 2, 1)),
    ("", (2, 1, 1, 1)),
)
"""Each has its title, and its row, column and spans."""
_LABELS = [aspect.label for aspect in DESCRIPTORS[:CHARTED]]


class StatsWindow(QWidget):
    opened = Signal(int)

    def __init__(self, parent: QWidget, context: AppContext) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Insight")
        self.resize(parent.size() * 0.88)
        self._context = context
        self.insight: PoolStats | None = None
        self.pair = COLUMNS["leg.length"], COLUMNS["neck.length"]
        self.hovered: Entry | None = None
        self._job: Job | None = None
        self._computed: object = None
        self._charts, area = QWidget(), QScrollArea(widgetResizable=True)
        self._charts.setMinimumSize(*_SMALLEST)
        area.setObjectName("body")
        area.setWidget(self._charts)
        stack(self, area, spacing=0).setContentsMargins(0, 0, 0, 0)
        self._later = QTimer(self, singleShot=True, interval=300)
        self._later.timeout.connect(self._compute)
        self._built, self._drawing = False, SteppedWork(self)
        SteppedWork(self).run(self._add_plots())

    def _add_plots(self) -> Iterator[None]:
        """pyqtgraph is slow to make a plot and to fill one, so each has a turn of its own."""
        layout, self.caption = QGridLayout(self._charts), ElidedLabel("quiet")
        layout.addWidget(self.caption, 3, 0, 1, 2)
        for column in (0, 1):
            layout.setColumnStretch(column, 1)
        for line, stretch in enumerate((4, 4, 5)):
            layout.setRowStretch(line, stretch)
        plots = []
        for title, cell in _PLOTS:
            plots.append(new_plot(self._charts, title))
            for side in ("left", "bottom"):  # Each plot that is added has the others drawn again, and ticks are slow.
                plots[-1].getAxis(side).setTicks([])
            layout.addWidget(plots[-1], *cell)
            yield
        self.drift, self.diversity, self.map, self.matrix, self.scatter = plots
        self.diversity.setLabel("bottom", "Generation")
        self.map.setMouseEnabled(True, True)
        self._picture = QLabel(self.map)
        self._picture.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for plot in (self.map, self.matrix):
            point = partial(KeyboardPointer.start, plot)
            QShortcut(QKeySequence(POINTER_KEYS), plot, point, context=Qt.ShortcutContext.WidgetShortcut)
        self.matrix.scene().sigMouseMoved.connect(self._hover_matrix)
        self.map.scene().sigMouseMoved.connect(self._hover_map)
        self.map.scene().sigMouseClicked.connect(self._open_hovered)
        self._context.changed.connect(self._outdate)
        self._context.thumbnails.drawn.connect(self._show_picture)
        self._built = True
        self._compute()

    def showEvent(self, event: QShowEvent) -> None:
        self._compute()

    def _outdate(self) -> None:
        """The creature under the pointer may have gone, or be of another pool."""
        if isinstance(self._computed, tuple) and self._computed[0] is not self._context.document.pool:
            self._show([])
        self.hovered = None
        self._later.start()

    def _compute(self) -> None:
        if not (self._built and self.isVisible() and self._context.open):
            return
        document = self._context.document
        if self._computed != (state := (document.pool, document.revision, document.settings.generation)):
            self._context.jobs.abandon(self._job)
            self._computed = state
            self._job = self._context.jobs.run("Studying the pool", _study(document.pool, state[2]), 0, self._show)

    def _show(self, found: list[PoolStats]) -> None:
        self._drawing.run(self._draw(next(iter(found), None)))

    def _draw(self, stats: PoolStats | None) -> Iterator[None]:
        self.insight = self.hovered = None
        if stats is None:
            for plot in (self.drift, self.diversity, self.map, self.matrix, self.scatter):
                plot.clear()
        else:
            for show in (self._show_drift, self._show_diversity, self._show_map, self._show_matrix, self._show_pair):
                show(stats)
                yield
        self.insight = stats
        self._show_picture()

    def _show_drift(self, stats: PoolStats) -> None:
        self.drift.clear()
        moved = dict(zip(np.argsort(-np.abs(stats.drift[-1])).tolist(), _LINES, strict=False))
        key = ", ".join(f"<span style='color:{colour}'>{_LABELS[column]}</span>" for column, colour in moved.items())
        set_title(self.drift, f"Drift: {key}")
        width = 2 if len(stats.numbers) <= _MOST_IN_WIDE_LINES else 1
        for column, colour in moved.items():
            _plot_by_generation(self.drift, stats, stats.drift[:, column], colour, width)

    def _show_diversity(self, stats: PoolStats) -> None:
        self.diversity.clear()
        _plot_by_generation(self.diversity, stats, stats.diversity, COLOURS["text"], width=1)
        self.diversity.setYRange(0, float(stats.diversity.max()) + 0.1)

    def _show_matrix(self, stats: PoolStats) -> None:
        self.matrix.clear()
        shades = pg.ColorMap([0, 0.5, 1], [QColor(name) for name in (_LINES[1], COLOURS["field"], _LINES[0])])
        image = pg.ImageItem(stats.correlations, levels=(-1, 1), lut=shades.getLookupTable())
        image.setRect(QRectF(-0.5, -0.5, CHARTED, CHARTED))
        self.matrix.addItem(image)
        self.matrix.invertY()
        self.matrix.getAxis("left").setTicks([[(i, f"{label}  {i + 1}") for i, label in enumerate(_LABELS)]])
        self.matrix.getAxis("bottom").setTicks([[(i, str(i + 1)) for i in range(CHARTED)]])
        self.matrix.getAxis("left").setStyle(hideOverlappingLabels=False)

    def _show_map(self, stats: PoolStats) -> None:
        self.map.clear()
        members = set(self._context.document.members)
        ringed = stats.places[[entry in members for entry in stats.entries]]
        self.map.addItem(pg.ScatterPlotItem(pos=stats.places, size=8, pen=None, brush=_brushes(stats)))
        self.map.addItem(pg.ScatterPlotItem(pos=ringed, size=12, pen=COLOURS["text"], brush=None))
        for side, axis in zip(("bottom", "left"), stats.axes, strict=True):
            chief = DESCRIPTORS[int(axis.argmax())]
            self.map.setLabel(side, f"{chief.less}  ←  →  {chief.more}")
        self.map.autoRange()

    def _show_pair(self, stats: PoolStats) -> None:
        across, up = self.pair
        self.scatter.clear()
        places = stats.features[:, [across, up]]
        self.scatter.addItem(pg.ScatterPlotItem(pos=places, size=6, pen=None, brush=_brushes(stats)))
        title = f"{_LABELS[up]} against {_LABELS[across].lower()}: r = {stats.correlations[across, up]:.2f}"
        set_title(self.scatter, title)
        for side, column in (("bottom", across), ("left", up)):
            self.scatter.setLabel(side, f"{DESCRIPTORS[column].less}  ←  →  {DESCRIPTORS[column].more}")

    def _hover_matrix(self, point: QPointF) -> None:
        at = self.matrix.getViewBox().mapSceneToView(point)
        pair = round(at.x()), round(at.y())
        if self.insight and pair != self.pair and all(0 <= index < CHARTED for index in pair):
            self.pair = pair
            self._show_pair(self.insight)

    def _hover_map(self, point: QPointF) -> None:
        if stats := self.insight:
            box = self.map.getViewBox()
            at = box.mapSceneToView(point)
            gaps = np.hypot(*((stats.places - (at.x(), at.y())) / box.viewPixelSize()).T)
            self.hovered = stats.entries[int(gaps.argmin())] if gaps.min() < _NEAR else None
            self._picture.move(min(int(point.x()) + 14, self.map.width() - 100), max(int(point.y()) - 84, 0))
            self._show_picture()

    def _show_picture(self) -> None:
        entry, stats = self.hovered, self.insight
        picture = entry and self._context.thumbnails.get(self._context.key(entry.id), self.devicePixelRatioF())
        self._picture.setVisible(bool(picture))
        if picture:
            self._picture.setPixmap(picture)
            self._picture.adjustSize()
        shown = f"{len(stats.entries):,} of {stats.total:,} creatures" if stats else "No creatures"
        self.caption.setText(entry.name if entry else f"{shown}, in their own colours. A click on the map opens one.")

    def _open_hovered(self) -> None:
        if self.hovered:
            self.opened.emit(self.hovered.id)


def _study(pool: Pool, shown: int | None) -> Iterator[PoolStats | None]:
    with suppress(CreatureGoneError):  # The trash has been emptied meanwhile, and the pool will be studied again.
        yield from compute_stats(pool, shown)


def _plot_by_generation(plot: Any, stats: PoolStats, values: Floats, colour: str, width: int) -> None:
    dots = {"symbol": "o", "symbolSize": 5, "symbolPen": None} if len(stats.numbers) < 40 else {"symbol": None}
    plot.plot(stats.numbers, values, pen=pg.mkPen(colour, width=width), symbolBrush=colour, **dots)
    plot.getAxis("left").setStyle(maxTickLevel=1)
    plot.getAxis("left").setTicks(None)
    ticks = stats.numbers[:: len(stats.numbers) // 12 + 1]
    plot.getAxis("bottom").setTicks([[(number, str(number)) for number in ticks]])


def _brushes(stats: PoolStats) -> list[Any]:
    """There are few enough shades for the plot to keep a picture of each, and none too dark to see."""
    shades = [tuple(shade) for shade in (45 + 30 * (7 * stats.colours).round()).astype(int).tolist()]
    brushes = {shade: pg.mkBrush(*shade) for shade in set(shades)}
    return [brushes[shade] for shade in shades]
