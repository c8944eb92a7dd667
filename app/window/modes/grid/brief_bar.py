"""The field above the grid that holds the brief, and the chips that show how its words were understood."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QWidget

from beastwright.app.window.widgets.basic import label, plain_tip, stack, style_as_panel
from beastwright.app.window.widgets.chips import Chip, ChipRow

if TYPE_CHECKING:
    from beastwright.core.genetics.brief.brief import Brief, Reading

_EXAMPLE = "huge armoured swamp ambusher, six legs, no eyes"
_LONGEST = 600  # characters
_MOST_CHIPS = 24
_ENTER, _ESCAPE = (Qt.Key.Key_Return, Qt.Key.Key_Enter), Qt.Key.Key_Escape


class _BriefField(QLineEdit):
    """Enter and Esc are its own, and are not the window's shortcuts."""

    entered = Signal()
    escaped = Signal()

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.key() in (*_ENTER, _ESCAPE):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER:
            self.entered.emit()
        elif event.key() == _ESCAPE:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)


class BriefBar(QWidget):
    edited = Signal()
    """The artist has finished a change to the text."""
    entered = Signal()
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        style_as_panel(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.field, self._row, self._line = _BriefField(), ChipRow(), QHBoxLayout()
        self._unknown_hint = ""
        self._stored: object = None
        self.field.setAccessibleName("Brief")
        self.field.setPlaceholderText(f"Describe a creature and press Enter, as in: {_EXAMPLE}")
        self.field.setToolTip("Enter rolls creatures that obey the brief, or breeds the picks toward it (Ctrl+L)")
        self.field.setMaxLength(_LONGEST)
        self.field.setAcceptDrops(False)  # A dropped file is the window's.
        self.field.textChanged.connect(self._show_chips)
        self.field.editingFinished.connect(self._finish)
        self.field.entered.connect(self._enter)
        self.field.escaped.connect(self._leave)
        self._line.setSpacing(6)
        self._line.addWidget(label("Brief", "quiet"))
        self._line.addWidget(self.field, 1)
        column = stack(self, self._row, spacing=4)
        column.insertLayout(0, self._line)
        column.setContentsMargins(8, 4, 4, 4)

    @property
    def text(self) -> str:
        return self.field.text().strip()

    @property
    def chips(self) -> list[Chip]:
        return self._row.chips

    def add_accessory(self, widget: QWidget) -> None:
        """Put a widget at the right end of the field's row."""
        self._line.addWidget(widget)

    def set_unknown_hint(self, text: str) -> None:
        """Say what becomes of words that the vocabulary lacks. With a hint, their chips do not look like errors."""
        if text != self._unknown_hint:
            self._unknown_hint = text
            self._show_chips()

    def show_stored(self, owner: object, text: str) -> None:
        """What is being typed stays, unless the stored brief or its owner has changed."""
        if (owner, text) != self._stored:
            self._stored = owner, text
            if text != self.text:
                self.field.setMaxLength(max(_LONGEST, len(text)))
                self.field.setText(text)

    def start_typing(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def _finish(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            self.edited.emit()

    def _enter(self) -> None:
        self.field.setModified(False)
        self.left.emit()
        self.entered.emit()

    def _leave(self) -> None:
        self._finish()
        self.left.emit()

    def _rewrite(self, text: str) -> None:
        self.field.setText(text)
        self.edited.emit()

    def _correct(self, text: str) -> None:
        """The field takes the focus, so that Enter rolls for the corrected words."""
        self._rewrite(text)
        self.field.setFocus()

    def _show_chips(self) -> None:
        from beastwright.core.genetics.brief.brief import Brief

        brief = Brief.parse(self.field.text())
        firsts: dict[object, Reading] = {}
        for reading in brief.readings:
            firsts.setdefault(_look(reading), reading)
        self._row.show_chips([self._chip(brief, reading) for reading in list(firsts.values())[:_MOST_CHIPS]])

    def _chip(self, brief: "Brief", reading: "Reading") -> Chip:
        if reading.meaning:
            state = "overruled" if reading.overruled else "noted" if reading.note else "understood"
            chip = Chip(reading.meaning, state, reading.swatches, reading.note)
            lines = [f"“{reading.words}” means {reading.meaning}.", reading.note]
        else:
            offer = f"did you mean {reading.suggestion}?" if reading.suggestion else ""
            chip = Chip(reading.words, "free" if self._unknown_hint else "unknown", (), reading.note, offer)
            chip.accepted.connect(partial(self._correct, brief.text_with(reading, reading.suggestion)))
            unknown = reading.note if reading.note and not offer else f"“{reading.words}” is not in the vocabulary."
            lines = [unknown, self._unknown_hint or "It is left out."]
        chip.setToolTip(plain_tip("\n".join(filter(None, lines))))
        chip.removed.connect(partial(self._remove, brief, reading))
        return chip

    def _remove(self, brief: "Brief", reading: "Reading") -> None:
        """All the words that share its chip go, from the last, so that those before keep their meaning."""
        from beastwright.core.genetics.brief.brief import Brief

        for _ in range(sum(_look(each) == _look(reading) for each in brief.readings)):
            if same := [each for each in brief.readings if _look(each) == _look(reading)]:
                brief = Brief.parse(brief.text_without(same[-1]))
        self._rewrite(brief.text)


def _look(reading: "Reading") -> object:
    """Words that would get equal chips share one."""
    return reading.meaning or reading.words.casefold(), bool(reading.meaning), reading.overruled, reading.note
