"""Chips, which are small labels with a cross, and a row of them that wraps."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QToolButton, QWidget

from beastwright.app.window.widgets.basic import label, literal

_GAP, _SWATCH = 4, 12  # pixels
_LONGEST_TEXT = 48


class Chip(QFrame):
    removed = Signal()
    accepted = Signal()
    """Its offer was clicked."""

    def __init__(self, text: str, state: str, swatches: Sequence[str] = (), note: str = "", offer: str = "") -> None:
        """`state` selects a style in the theme. An offer is a button that takes the note's place."""
        super().__init__()
        self.setObjectName("word")
        self.setProperty("state", state)
        self.setAccessibleName(text)
        self.label = label(text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…", "meaning")
        self.cross, self.offer = _flat_button(f"Remove {text}"), _flat_button(offer)
        self.cross.setObjectName("cross")
        self.cross.setToolTip("Remove these words")
        self.cross.clicked.connect(self.removed)
        self.offer.setText(literal(offer))
        self.offer.clicked.connect(self.accepted)
        self.note, line = label(note, "quiet"), QHBoxLayout(self)
        line.setContentsMargins(7, 1, 1, 1)
        line.setSpacing(_GAP)
        for widget in (*map(_swatch, swatches), self.label, self.note, self.offer, self.cross):
            line.addWidget(widget)
        self.note.setVisible(bool(note) and not offer)
        self.offer.setVisible(bool(offer))


class ChipRow(QWidget):
    """It is as high as its chips need, and hidden without any."""

    def __init__(self) -> None:
        super().__init__()
        self.chips: list[Chip] = []
        self.hide()

    def show_chips(self, chips: Sequence[Chip]) -> None:
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self.chips = list(chips)
        for chip in self.chips:
            chip.setParent(self)
            chip.show()
        self.setVisible(bool(chips))
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        x, y, height = 0, 0, max((chip.sizeHint().height() for chip in self.chips), default=0)
        for chip in self.chips:
            width = min(chip.sizeHint().width(), self.width())
            if x and x + width > self.width():
                x, y = 0, y + height + _GAP
            chip.setGeometry(x, y, width, height)
            x += width + _GAP
        self.setFixedHeight(y + height)


def _flat_button(name: str) -> QToolButton:
    widget = QToolButton()
    widget.setAccessibleName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    return widget


def _swatch(colour: str) -> QLabel:
    widget = label(name="swatch")
    widget.setFixedSize(_SWATCH, _SWATCH)
    widget.setStyleSheet(f"background: {colour}")
    return widget
