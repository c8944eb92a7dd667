"""A slider with its title and a number field for each handle."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from beastwright.app.window.widgets.basic import label
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.app.window.widgets.sliders import Slider

_LONGEST_WAIT_MS = 150


def row_title(title: str) -> QLabel:
    """Every title has the same width, so that the controls beside them line up."""
    name = label(title, "quiet", wrap=True)
    name.setFixedWidth(name.fontMetrics().horizontalAdvance("Limb thickness") + 4)
    return name


class SliderRow(QWidget):
    """It has a label, a slider and a number field for each handle, and reports when a change is finished."""

    edited = Signal(list)
    unchanged = Signal()

    def __init__(
        self,
        title: str,
        tip: str,
        limits: tuple[float, float],
        step: float,
        handles: int = 1,
        suffix: str = "",
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.slider = Slider(*limits, step, handles)
        self.slider.setAccessibleName(title)
        decimals = len(f"{step:g}".partition(".")[2])
        self.fields = [NumberField(*limits, step, decimals, suffix) for _ in range(handles)]
        self.paced = False
        """While it is dragged, it waits for `catch_up` to redraw."""
        self._waiting = QTimer(self, singleShot=True, interval=_LONGEST_WAIT_MS)
        self._waiting.timeout.connect(self.catch_up)
        self._shown: list[float] = []
        self.setToolTip(tip)
        self.title = row_title(title)
        layout = QHBoxLayout(self)
        layout.setSpacing(4)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.title, *self.fields[:-1], self.slider, self.fields[-1]):
            layout.addWidget(widget)
        self.slider.moved.connect(self._follow_slider)
        self.slider.released.connect(self._report)
        for field, end in zip(self.fields, ("minimum", "maximum") if handles == 2 else ("",), strict=True):
            field.setAccessibleName(f"{title} {end}".strip())
            field.edited.connect(self._typed)

    def show_values(self, values: Sequence[float]) -> None:
        if self.slider.values != values:
            self.slider.update()
        self._shown, self.slider.values = list(values), list(values)
        self._fill_fields()

    def catch_up(self) -> None:
        self._waiting.stop()
        self.slider.update()
        self._fill_fields()

    def _fill_fields(self) -> None:
        for field, value in zip(self.fields, self.slider.values, strict=True):
            field.show_value(value)

    def _follow_slider(self) -> None:
        if not self.paced:
            self.catch_up()
        elif not self._waiting.isActive():
            self._waiting.start()

    def _typed(self, value: float) -> None:
        """A minimum typed above the maximum takes the maximum with it, and the other way about."""
        first, last = self.slider.values[0], self.slider.values[-1]
        values = [value, max(last, value)] if self.sender() is self.fields[0] else [min(first, value), value]
        self.slider.values = values[: len(self.fields)]
        self._report()

    def _report(self) -> None:
        self.catch_up()
        if self.slider.values != self._shown:
            self.edited.emit(list(self.slider.values))
        else:
            self.unchanged.emit()
