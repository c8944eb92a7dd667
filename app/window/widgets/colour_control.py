"""A control for a whole colour, which is typed in hex or picked."""

import re
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget

from beastwright.app.window.widgets.basic import push_button, row, stack
from beastwright.app.window.widgets.gene_controls import COLOUR_GENES, colour_of
from beastwright.app.window.widgets.key_events import is_undo_or_redo
from beastwright.app.window.widgets.slider_row import row_title
from beastwright.core.colour import from_srgb, to_oklab, to_oklch

_HEX = re.compile(r"\s*#?([0-9a-f]{6}|[0-9a-f]{3})\s*", re.IGNORECASE)


class _HexField(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """A typed colour is stored at once, so Undo stays the window's."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and is_undo_or_redo(event):
            event.ignore()
            return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)  # after the click has placed the cursor


class ColourControl(QWidget):
    """Its signals carry the colour's three genes, by name."""

    tried = Signal(object)
    chosen = Signal(object)
    dropped = Signal()

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._title, self._colour = title, QColor()
        self.field = _HexField(self)
        self.field.setAccessibleName(f"{title} in hex")
        self.field.setToolTip("Type or paste an sRGB colour, such as #c8553d.")
        self.field.textEdited.connect(self._take_six_digits)
        self.field.returnPressed.connect(self._enter)
        self.field.editingFinished.connect(self._fill_field)
        self.pick = push_button("Pick…", "Choose from a palette, or from anywhere on the screen.", self._open_picker)
        stack(self, row(row_title("Hex"), self.field, self.pick), spacing=0).setContentsMargins(0, 0, 0, 0)

    def show_genes(self, genes: Mapping[str, float]) -> None:
        if (colour := QColor(colour_of(genes).name())) != self._colour:
            self._colour = colour
            if self._typed() != colour:  # or the cursor would jump
                self._fill_field()

    def _fill_field(self) -> None:
        self.field.setText(self._colour.name())

    def _typed(self) -> QColor | None:
        match = _HEX.fullmatch(self.field.text())
        return QColor(f"#{match[1]}") if match else None

    def _take_six_digits(self, text: str) -> None:
        """Three digits may be the start of six, so they wait for Enter."""
        if len(text.strip().removeprefix("#")) == 6:
            self._choose(self._typed())

    def _enter(self) -> None:
        self._choose(self._typed())
        self.field.clearFocus()

    def _choose(self, colour: QColor | None) -> None:
        if colour is not None and colour != self._colour:
            self.chosen.emit(_genes_of(colour))

    def _open_picker(self) -> None:
        before, dialog = self._colour, QColorDialog(self._colour, self)
        dialog.setWindowTitle(self._title)
        dialog.currentColorChanged.connect(self._try)

        def finish(accepted: int) -> None:
            if accepted and dialog.currentColor().rgb() != before.rgb():
                self.chosen.emit(_genes_of(dialog.currentColor()))
            else:
                self.dropped.emit()
            dialog.deleteLater()

        dialog.finished.connect(finish)
        corner = self.window().geometry().bottomLeft()
        top = max(corner.y() - dialog.sizeHint().height() - 40, self.screen().availableGeometry().top())
        dialog.move(corner.x(), top)  # mostly clear of the creature
        dialog.open()

    def _try(self, colour: QColor) -> None:
        self.tried.emit(_genes_of(colour))


def _genes_of(colour: QColor) -> dict[str, float]:
    srgb = np.array([colour.red(), colour.green(), colour.blue()]) / 255
    return dict(zip(COLOUR_GENES, to_oklch(to_oklab(from_srgb(srgb))), strict=True))
