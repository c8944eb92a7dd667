"""The command palette, which finds any item of a window's menus by its words, and runs it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QHeaderView, QLineEdit, QMainWindow, QMenu, QTreeWidget, QTreeWidgetItem

from beastwright.app.window.widgets.basic import ElidedLabel, stack, style_as_panel

_SIZE = 560, 400
_LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class MenuItem(NamedTuple):
    action: QAction
    title: str
    menu: str

    def distance(self, words: Sequence[str]) -> tuple[bool, int] | None:
        """Return a key that sorts the likeliest items first, or None if one of the words is not in this one."""
        title = self.title.casefold()
        described = f"{title} {self.menu} {self.action.toolTip()}".casefold()
        places = title, described, f"{described} {self.action.data() or ''}".casefold()
        found = [all(word in place for word in words) for place in places]
        if not any(found):
            return None
        return not self.action.isEnabled(), found.index(True) + (not title.startswith(" ".join(words)))


def menu_items(window: QMainWindow) -> Iterator[MenuItem]:
    for menu in window.menuBar().findChildren(QMenu):
        for action in menu.actions():
            if action.text() and not action.menu():
                yield MenuItem(action, action.text(), menu.title().replace("&", ""))


class CommandPalette(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        style_as_panel(self)
        self.setWindowTitle("Find a Command")
        self._items, self._listed = list(menu_items(window)), list[MenuItem]()
        self.field, self._tip = QLineEdit(placeholderText="Type a command, and press Enter"), ElidedLabel("quiet")
        self.list = QTreeWidget(columnCount=3)
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.field.setAccessibleName("Command")
        self.list.setAccessibleName("Matching commands")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        stack(self, self.field, self.list, self._tip, spacing=6, growing=self.list)
        self.resize(QSize(*_SIZE).boundedTo(window.size()))
        self.field.textChanged.connect(self._list_matches)
        self.field.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self.list.currentItemChanged.connect(self._show_tip)
        self._list_matches()

    @property
    def chosen(self) -> QAction | None:
        row = self.list.currentIndex().row()
        return self._listed[row].action if row >= 0 and self._listed[row].action.isEnabled() else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _list_matches(self) -> None:
        words = self.field.text().casefold().split()
        ranked = sorted((key, index) for index, item in enumerate(self._items) if (key := item.distance(words)))
        self.list.clear()
        self._listed = [self._items[index] for _, index in ranked]
        for action, title, menu in self._listed:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            QTreeWidgetItem(self.list, [title, menu, keys]).setDisabled(not action.isEnabled())
        if (first := self.list.topLevelItem(0)) and not first.isDisabled():
            self.list.setCurrentItem(first)
        self._show_tip()

    def _show_tip(self) -> None:
        none = "These cannot be used here, or need a selection." if self._listed else "No command has those words."
        self._tip.setText(action.toolTip() if (action := self.chosen) else none)
        if self.field.hasFocus():  # A screen reader follows the field, and not the list.
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, action.text() if action else none))

    def _choose(self) -> None:
        if self.chosen:
            self.accept()


def run_from_palette(window: QMainWindow) -> None:
    palette = CommandPalette(window)
    action = palette.chosen if palette.exec() else None
    palette.deleteLater()
    if action:
        action.trigger()
