"""The outliner, which shows a creature's tree of parts and finds a part as its name is typed."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from beastwright.app.window.widgets.basic import is_typing, is_undo_or_redo, row, stack
from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.genes.keys import is_within
from beastwright.core.genetics.editing import PartCursor

_KEY = Qt.ItemDataRole.UserRole
_LEAVING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class Outliner(QWidget):
    chosen = Signal(str)
    left = Signal()
    """The keyboard should go back to the viewport."""
    _picked = Signal(str)

    def __init__(self, beside_search: QWidget) -> None:
        super().__init__()
        self.items: dict[str, QTreeWidgetItem] = {}
        self._rows: list[tuple[str, str, str]] = []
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
        self._picked.connect(self.chosen, Qt.ConnectionType.QueuedConnection)  # Selecting may refill the tree.
        for widget in (self.search, self.tree):
            widget.installEventFilter(self)

    def show_cursor(self, selected: PartCursor) -> None:
        cursors = list(_listed(selected.lineage()[0], selected.key, census(selected.root)["head"] > 0))
        rows = [(cursor.key, cursor.title, _copies(cursor)) for cursor in cursors]
        with QSignalBlocker(self.tree):
            if rows != self._rows:
                self._rows = rows
                self._fill(cursors)
            if item := self.items.get(selected.key):
                self.tree.setCurrentItem(item)
                self.tree.scrollToItem(item)

    def _fill(self, cursors: list[PartCursor]) -> None:
        expanded = {"", *(key for key, item in self.items.items() if item.isExpanded())}
        self.tree.clear()
        self.items = {}
        for cursor, (key, title, copies) in zip(cursors, self._rows, strict=True):
            parent = self.items[cursor.parent.key] if cursor.parent else self.tree.invisibleRootItem()
            item = self.items[key] = QTreeWidgetItem(parent, [title, copies])
            item.setData(0, _KEY, key)
            item.setForeground(1, self.palette().placeholderText())
        for key in expanded & self.items.keys():
            self.items[key].setExpanded(True)
        self._filter()

    def _filter(self) -> None:
        """Each typed word starts a word of the part's name, or of the name of a part above it. One must be its own."""
        typed, titles = self.search.text().lower().split(), {key: title.lower() for key, title, _ in self._rows}

        def named(key: str, word: str) -> bool:
            return f" {word}" in f" {titles[key]}"

        def matches(key: str) -> bool:
            path = [outer for outer in titles if outer and is_within(key, outer)]
            own = any(named(key, word) for word in typed)
            return own and all(any(named(outer, word) for outer in path) for word in typed)

        self._matches = sorted(filter(matches, titles), key=lambda key: not named(key, typed[-1]))
        for key, item in self.items.items():
            on_the_way = any(is_within(match, key) for match in self._matches)
            item.setHidden(bool(typed) and not on_the_way)
            if on_the_way and any(is_within(match, key) and match != key for match in self._matches):
                item.setExpanded(True)
        if current := self.tree.currentItem():
            self.tree.scrollToItem(current)

    def _search(self) -> None:
        self._filter()
        if self._matches:
            self.chosen.emit(self._matches[0])

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._picked.emit(item.data(0, _KEY))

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
