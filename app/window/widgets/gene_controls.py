"""Controls for genes, made from their declarations."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QWidget

from beastwright.app.window.widgets.basic import ComboBox, check_box, row, stack
from beastwright.app.window.widgets.slider_row import SliderRow, row_title
from beastwright.core.colour import from_oklch, linear_rgb, to_srgb
from beastwright.core.genes.gene import Gene

COLOUR_GENES = ("lightness", "chroma", "hue")
_INACTIVE = "\nIt makes no difference to this creature as it is now."


def panel_scale(gene: Gene) -> float:
    """Returns the factor from the gene's unit to the unit that panels show."""
    return 180 / math.pi if gene.unit == "rad" else 1


def gene_row(gene: Gene, tip: str, handles: int) -> SliderRow:
    """The slider runs from one hard limit to the other."""
    low, high = (limit * panel_scale(gene) for limit in gene.limits)
    if gene.unit == "rad":
        return SliderRow(gene.label, tip, (round(low), round(high)), 1, handles, "°")
    widget = SliderRow(f"{gene.label} (m)" if gene.unit == "m" else gene.label, tip, (low, high), gene.step, handles)
    if 0 <= low < gene.usual[1] < 0.3 * high:  # or the usual range would be a blob at one end
        widget.slider.curve = 0.4
    elif gene.by_ratio:
        widget.slider.curve = 0.7
    return widget


def colour_of(genes: Mapping[str, float]) -> QColor:
    return QColor.fromRgbF(*to_srgb(linear_rgb(from_oklch(*(genes[name] for name in COLOUR_GENES)))).clip(0, 1))


def colour_run(gene: Gene, genes: Mapping[str, float]) -> list[QColor]:
    """Returns the colours that result as one of the three colour genes runs from limit to limit."""
    return [colour_of({**genes, gene.name: value}) for value in np.linspace(*gene.limits, 13)]


class GeneControl(QWidget):
    """It is a slider, or a list for a choice. Asymmetry, which is never rolled, has a box that switches it on."""

    tried = Signal(float)
    chosen = Signal(float)
    dropped = Signal()
    """A drag has ended where it began."""

    def __init__(self, gene: Gene, paced: bool, earlier: Callable[[], Sequence[float]], parent: QWidget) -> None:
        """`earlier` gives the values that it has had, oldest first. They may lie between the slider's steps."""
        super().__init__(parent)
        self.gene, self._earlier = gene, earlier
        self._dragged: float | None = None
        self.row: SliderRow | None = None
        self.choices: ComboBox | None = None
        self.switch: QCheckBox | None = None
        self.setToolTip(gene.help)
        layout = stack(self, spacing=2)
        layout.setContentsMargins(0, 0, 0, 0)
        if gene.choices:
            self.choices = ComboBox(gene.label)
            self.choices.addItems([choice.capitalize() for choice in gene.choices])
            self.choices.activated.connect(self._choose)
            layout.addWidget(row(row_title(gene.label), self.choices))
            return
        self.row = gene_row(gene, gene.help, 1)
        self.row.paced = paced
        if gene.usual == (gene.default, gene.default) and not gene.whole and not gene.optional:
            self.switch = check_box(gene.label, gene.help)
            self.switch.clicked.connect(self._switch)
            self.row.title.setText("Amount")
            layout.addWidget(self.switch)
        self.row.slider.usual = (gene.usual[0] * panel_scale(gene), gene.usual[1] * panel_scale(gene))
        self.row.slider.moved.connect(self._try)
        self.row.edited.connect(self._keep)
        self.row.unchanged.connect(self._drop)
        layout.addWidget(self.row)

    def show_value(self, value: float, part: Mapping[str, float] | None = None) -> None:
        """With the rest of its part, a colour's gene shows on its track what it would make of that colour."""
        if self.choices:
            self.choices.setCurrentIndex(int(value))
        if self.row is None:
            return
        if self.row.slider.held:
            self.row.catch_up()
            return
        if part and self.gene.name in COLOUR_GENES and set(COLOUR_GENES) <= part.keys():
            self.row.slider.colours = colour_run(self.gene, part)
            self.row.slider.update()
        self.row.show_values([value * panel_scale(self.gene)])
        if self.switch:
            self.switch.setChecked(value != self.gene.default)
            self.row.setVisible(value != self.gene.default)

    def show_inactive(self, inactive: bool) -> None:
        """Greys out the control if its gene makes no difference to this creature."""
        if inactive == self.isEnabled() and not (self.row and self.row.slider.held):
            self.setEnabled(not inactive)
            for widget in filter(None, (self, self.row, self.switch)):
                widget.setToolTip(self.gene.help + _INACTIVE * inactive)

    def _choose(self, index: int) -> None:
        self.chosen.emit(index)

    def _switch(self, on: bool) -> None:
        """It comes back on with the amount that it last had."""
        default = self.gene.default
        amounts = [(default + self.gene.limits[1]) / 2, *(value for value in self._earlier() if value != default)]
        self.chosen.emit(amounts[-1] if on else default)

    def _try(self) -> None:
        """A drag to within a pixel of an earlier value gives that value exactly."""
        if self.row:
            slider, scale = self.row.slider, panel_scale(self.gene)
            shown, x = slider.values[0], slider.point_of(slider.values[0]).x()
            near = (value for value in self._earlier() if abs(slider.point_of(value * scale).x() - x) <= 1)
            self._dragged = next(near, self._restored(shown, self.row.fields[0].singleStep()))
            self.tried.emit(self._dragged)

    def _keep(self, values: list[float]) -> None:
        if self.row:
            dragged, self._dragged = self._dragged, None
            typed = self._restored(values[0], 10 ** -self.row.fields[0].decimals())
            self.chosen.emit(typed if dragged is None else dragged)

    def _drop(self) -> None:
        self._dragged = None
        self.dropped.emit()

    def _restored(self, shown: float, step: float) -> float:
        """Returns the earlier value that rounds to the shown number, or else that number in the gene's unit."""
        scale = panel_scale(self.gene)
        return next(
            (value for value in self._earlier() if abs(value * scale - shown) <= step / 2 + 1e-9), shown / scale
        )
