"""A dial's slider, with a notch at neutral and a button that returns to it."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beastwright.app.window.widgets.basic import reset_button, stack
from beastwright.app.window.widgets.gene_controls import GeneControl
from beastwright.app.window.widgets.sliders import Slider
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.genes.gene import Gene

_NOTCH = 6.5, 9.5  # It runs between these distances from the track, in pixels, and so clears the handle.


class DialControl(GeneControl):
    def __init__(self, gene: Gene, paced: bool, earlier: Callable[[], Sequence[float]], parent: QWidget) -> None:
        super().__init__(gene, paced, lambda: [gene.default, *earlier()], parent)
        assert self.row
        layout = self.row.layout()
        assert layout is not None
        slider = self.row.slider
        slider.usual, slider.origin, slider.curve = None, gene.default, 1.0
        stack(slider, _Notch(slider), spacing=0).setContentsMargins(0, 0, 0, 0)
        self.reset = reset_button(f"Reset {gene.label}", f"Back to {gene.default:g}", self._reset)
        layout.addWidget(self.reset)

    def show_value(self, value: float, part: Mapping[str, float] | None = None) -> None:
        super().show_value(value, part)
        self.reset.setEnabled(value != self.gene.default)

    def _reset(self) -> None:
        self.chosen.emit(self.gene.default)


class _Notch(QWidget):
    """It covers a slider, and marks its origin."""

    def __init__(self, slider: Slider) -> None:
        super().__init__(slider)
        self._slider = slider
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = self._slider.point_of(self._slider.origin)
        with QPainter(self) as painter:
            painter.setPen(QPen(QColor(COLOURS["quiet"]), 1))
            for way in (-1, 1):
                painter.drawLine(centre + QPointF(0, way * _NOTCH[0]), centre + QPointF(0, way * _NOTCH[1]))
