"""Charts in the theme's colours. pyqtgraph takes a while to load, so this is imported on use."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QSizePolicy, QWidget

from beastwright.app.window.widgets.theme import COLOURS


def new_plot(parent: QWidget, title: str = "") -> Any:
    pg.setConfigOption("antialias", True)
    plot = pg.PlotWidget(parent, background=COLOURS["field"], enableMenu=False)
    set_title(plot, title)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    for side in ("left", "bottom"):
        plot.getAxis(side).setPen(COLOURS["hover"])
        plot.getAxis(side).setTextPen(COLOURS["quiet"])
        plot.getAxis(side).enableAutoSIPrefix(False)
    return plot


def set_title(plot: Any, html: str) -> None:
    plot.setTitle(html, color=COLOURS["text"], size="10pt")
    plot.setAccessibleName(QTextDocumentFragment.fromHtml(html).toPlainText() or "Chart")
