"""A field for a number, which leaves the window its shortcuts."""

import re

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox

from beastwright.app.window.widgets.key_events import is_undo_or_redo


class NumberField(QDoubleSpinBox):
    """Reports only what the artist enters, and leaves the wheel to scroll the panel."""

    edited = Signal(float)

    def __init__(self, low: float, high: float, step: float, decimals: int, suffix: str = "") -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high, singleStep=step, suffix=suffix)
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("100 %") + 14)
        self.valueChanged.connect(self.edited)
        self.lineEdit().textEdited.connect(self._watch_keys)

    def show_value(self, value: float) -> None:
        if round(value, self.decimals()) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """A number beyond the limits may be typed, and becomes the nearest limit."""
        if self._number_in(text) is not None:
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    def valueFromText(self, text: str) -> float:
        number = self._number_in(text)
        return (
            self.value() if number is None else min(max(round(number, self.decimals()), self.minimum()), self.maximum())
        )

    def _number_in(self, text: str) -> float | None:
        digits = text.removesuffix(self.suffix()).strip().replace(",", ".")
        return float(digits) if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", digits) else None

    def _watch_keys(self) -> None:
        """It waits until the field is used. Overriding `event` would run Python for dozens of events of every field."""
        self.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Letters, Space and Undo are no use in a number, so they stay the window's shortcuts. Enter is its own."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()
                return True
            plain = not event.modifiers() and (event.text().isalpha() or event.text() == " ")
            if plain or is_undo_or_redo(event):
                event.ignore()
                return True
        return False

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._watch_keys()
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # after the click has placed the cursor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()
