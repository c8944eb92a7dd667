"""The outliner, which shows a creature's tree of parts and finds a part as its name is typed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from beastwright.app.window.widgets.basic import row, stack
from beastwright.app.window.widgets.key_events import is_typing, is_undo_or_redo
from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.genes.keys import is_within
from beastwright.core.genetics.part_cursor import PartCursor

_KEY = Qt.ItemDataRole.UserRole
_LEAVING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class _Row(NamedTuple):
    key: str
    holder: str | None
    title: str
    copies: str


class Outliner(QWidget):
    chosen = Signal(str)
    left = Signal()
    """The keyboard should go back to the viewport."""
    _picked = Signal(str)

    def __init__(self, beside_search: QWidget) -> None:
        super().__init__()
        self.items: dict[str, QTreeWidgetItem] = {}
        self._rows: list[_Row] = []
        self._creature, self._selected = -1, ""
        self._opened, self._closed = set[str](), set[str]()
        self._matches: list[str] = []
        self.search = QLineEdit(placeholderText="Find a part, such as front foot")
        self.search.setAccessibleName("Find a part")
        self.search.setToolTip("Up and Down go through the matches. Enter keeps the one that is selected.")
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Parts")
        self.tree.setRootIsDecorated(False)
        self.tree.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        layout = stack(self, row(beside_search, self.search, spacing=3), self.tree, spacing=4, growing=self.tree)
        layout.setContentsMargins(0, 0, 0, 0)
        self.search.textChanged.connect(self._search)
        self.tree.currentItemChanged.connect(self._choose)
        self.tree.itemClicked.connect(self._choose_again)
        self.tree.itemExpanded.connect(self._note_opened)
        self.tree.itemCollapsed.connect(self._note_opened)
        self._picked.connect(self.chosen, Qt.ConnectionType.QueuedConnection)  # Selecting may refill the tree.
        for widget in (self.search, self.tree):
            widget.installEventFilter(self)

    def show_cursor(self, selected: PartCursor, creature: int) -> None:
        if creature != self._creature:
            self._creature, self._opened, self._closed = creature, set(), set()
        rows, self._selected = _rows(selected), selected.key
        with QSignalBlocker(self.tree):
            if rows != self._rows:
                self._rows = rows
                self._fill()
            if item := self.items.get(selected.key):
                self.tree.setCurrentItem(item)
        self._filter()

    def _fill(self) -> None:
        self.tree.clear()
        self.items = {}
        for key, holder, title, copies in self._rows:
            parent = self.tree.invisibleRootItem() if holder is None else self.items[holder]
            item = self.items[key] = QTreeWidgetItem(parent, [title, copies])
            item.setData(0, _KEY, key)
            item.setForeground(1, self.palette().placeholderText())

    def _filter(self) -> None:
        """Each typed word starts a word of the part's name, or of the name of a part above it. One must be its own.

        A branch is open while it leads to a match or to the selection, or if the artist opened it.
        """
        typed, titles = self.search.text().lower().split(), {each.key: each.title.lower() for each in self._rows}
        above: dict[str, list[str]] = {}
        for key, holder, *_ in self._rows:
            above[key] = [] if holder is None else [*above[holder], holder]

        def named(key: str, word: str) -> bool:
            return f" {word}" in f" {titles[key]}"

        def matches(key: str) -> bool:
            own = any(named(key, word) for word in typed)
            return own and all(any(named(outer, word) for outer in (*above[key][1:], key)) for word in typed)

        self._matches = sorted(filter(matches, titles), key=lambda key: not named(key, typed[-1]))
        on_the_way = {outer for match in self._matches for outer in above[match]}
        extra_torsos = {key for key in titles if re.fullmatch(r"body\.\d+", key)} - self._closed
        expanded = {"", *self._opened, *extra_torsos, *on_the_way, *above.get(self._selected, ())}
        with QSignalBlocker(self.tree):
            for key, item in self.items.items():
                item.setHidden(bool(typed) and key not in on_the_way and key not in self._matches)
                item.setExpanded(key in expanded)
            if current := self.tree.currentItem():
                self.tree.scrollToItem(current)

    def _note_opened(self, item: QTreeWidgetItem) -> None:
        key = item.data(0, _KEY)
        self._opened, self._closed = self._opened - {key}, self._closed - {key}
        (self._opened if item.isExpanded() else self._closed).add(key)

    def _search(self) -> None:
        self._filter()
        if self._matches:
            self.chosen.emit(self._matches[0])

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            if not self.search.text():  # No branch closes, so that the row stays under the pointer.
                self._opened |= {key for key, each in self.items.items() if each.isExpanded()}
            self._picked.emit(item.data(0, _KEY))

    def _choose_again(self, item: QTreeWidgetItem) -> None:
        """A click on a part that was selected by being added makes it the artist's choice."""
        if item.data(0, _KEY) == self._selected:
            self._choose(item)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(is_typing(event))
            return is_typing(event) or is_undo_or_redo(event)
        if event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in _LEAVING:
            self.search.clear()
            self.left.emit()
        elif watched is self.tree and is_typing(event):
            self.search.setFocus()
            self.search.event(event)
        elif watched is self.search and event.key() in _STEPS and self._matches:
            item = self.tree.currentItem()
            current = item.data(0, _KEY) if item else ""
            index = self._matches.index(current) + _STEPS[event.key()] if current in self._matches else 0
            self.chosen.emit(self._matches[index % len(self._matches)])
        else:
            return False
        return True


def _rows(selected: PartCursor) -> list[_Row]:
    """List each part under the one that it is seen to grow on."""
    root, held = selected.lineage()[0], defaultdict[str | None, list[_Row]](list)
    for cursor in _listed(root, selected.key, census(root.part)["head"] > 0):
        holder = cursor.holder.key if cursor.holder else None
        held[holder].append(_Row(cursor.key, holder, cursor.title, _copies(cursor)))

    def under(holder: str | None) -> list[_Row]:
        return [each for first in held[holder] for each in (first, *under(first.key))]

    return under(None)


def _listed(cursor: PartCursor, selected: str, has_head: bool) -> Iterator[PartCursor]:
    """Yield the parts, but for a neck that no head uses, and segments that neither are nor carry the selection."""
    yield cursor
    for child in cursor.ranked_children():
        hidden = child.kind.name == "segment" or (child.key == "neck" and not has_head)
        if not hidden or is_within(selected, child.key):
            yield from _listed(child, selected, has_head)


def _copies(cursor: PartCursor) -> str:
    count = copy_count(cursor.part)
    if (somites := cursor.part.values.get("somites", 1)) > 1:
        return f"{somites:g} segments"
    return {"single": "", "mirror": "pair", "radial": f"ring of {count}", "fan": f"fan of {count}"}[
        symmetry_of(cursor.part)
    ]
