"""Edits the stars, tags and note of the creatures that a command would act on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from textwrap import fill

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import plain_tip, row, stack
from beastwright.core.marks import MOST_STARS, Mark, distinct, tags_in

_MOST_COMPARED = 200
_LINE_BREAK = " ¶ "  # the field has one line


class MarksBox(QWidget):
    """With several creatures it shows what they share, and an edit leaves their other tags alone."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context, self._shown = context, Mark()
        self._ids: Sequence[int] = ()
        self._adding = False
        self.stars = [QToolButton() for _ in range(MOST_STARS)]
        for count, star in enumerate(self.stars, 1):
            star.setObjectName("star")
            star.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            star.setToolTip(f"{count} of {MOST_STARS} stars (Ctrl+{count})")
            star.setAccessibleName(f"{count} of {MOST_STARS} stars")
            star.clicked.connect(partial(self._rate, count))
        self.tags, self.note = QLineEdit(placeholderText="Tags"), QLineEdit(placeholderText="Note")
        self.tags.setAccessibleName("Tags")
        self.tags.setToolTip("Put commas between tags.")
        self.note.setAccessibleName("Note")
        self.tags.editingFinished.connect(self._tag)
        self.note.editingFinished.connect(self._annotate)
        for field in (self.tags, self.note):
            field.returnPressed.connect(field.clearFocus)
        stack(self, row(row(*self.stars, spacing=0), self.tags, self.note), spacing=0).setContentsMargins(0, 0, 0, 0)

    def show_creatures(self, creature_ids: Sequence[int]) -> None:
        if creature_ids != self._ids:  # what is being typed belongs to the ones before
            self._tag()
            self._annotate()
        marks = [self._context.document.pool.marks.of(creature) for creature in creature_ids[:_MOST_COMPARED]] or [
            Mark()
        ]
        tags = tuple(tag for tag in marks[0].tags if all(tag in mark.tags for mark in marks))
        self._adding = len({mark.note for mark in marks}) > 1 or len(creature_ids) > _MOST_COMPARED
        note = "" if self._adding else marks[0].note
        if self.note.isModified():  # the field still has the note that the typing began with
            note = self._shown.note
        self._ids, self._shown = creature_ids, Mark(min(mark.stars for mark in marks), tags, note)
        self.note.setPlaceholderText("Add a note" if self._adding else "Note")
        self.setEnabled(bool(creature_ids))
        for count, star in enumerate(self.stars, 1):
            star.setText("★" if count <= self._shown.stars else "☆")
            star.setAccessibleDescription("Chosen" if count == self._shown.stars else "")
        for field, text in ((self.tags, ", ".join(tags)), (self.note, note.replace("\n", _LINE_BREAK))):
            if not field.isModified() and field.text() != text:
                field.setText(text)
                field.setCursorPosition(0)
        self.note.setToolTip(plain_tip(fill(note, replace_whitespace=False)) if note else "")

    def _change(self, label: str, change: Callable[[Mark], Mark]) -> None:
        if self._context.open:
            self._context.run_edit(self._context.document.editing.mark, self._ids, label, change)

    def _rate(self, count: int) -> None:
        stars = 0 if count == self._shown.stars else count
        self._change("Rate", lambda mark: replace(mark, stars=stars))

    def _tag(self) -> None:
        if self.tags.isModified():
            self.tags.setModified(False)
            typed, shared = tags_in(self.tags.text()), self._shown.tags
            self._change("Tag", lambda m: replace(m, tags=distinct([*typed, *(t for t in m.tags if t not in shared)])))

    def _annotate(self) -> None:
        if self.note.isModified():
            self.note.setModified(False)
            typed, shown = self.note.text().replace(_LINE_BREAK, "\n").strip(), self._shown.note.splitlines()

            def change(mark: Mark) -> Mark:
                """Lines that were not shown are kept. They are another creature's, or a program has added them."""
                unseen = [line for line in mark.note.splitlines() if line not in shown]
                return replace(mark, note="\n".join([*unseen, typed]).strip())

            self._change("Write Note", change)
