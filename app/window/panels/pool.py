"""The Pool panel: every creature kept, newest first."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from beastwright.app.window.panels.creature_list import CreatureList
from beastwright.app.window.studio import Studio
from beastwright.app.window.widgets import button, row, stack


class PoolPanel(QWidget):
    def __init__(self, studio: Studio, actions: Sequence[QAction], tile_width: int = 102, kind: str = "") -> None:
        super().__init__()
        self._studio = studio
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setAccessibleName("Search the pool")
        self.list = CreatureList(studio, tile_width, kind=kind)
        buttons = [button(action) for action in actions]
        for widget in buttons:
            widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        stack(self, self.search, self.list, row(*buttons), spacing=6, growing=self.list)
        self.search.textChanged.connect(self.refresh)
        self.search.returnPressed.connect(self._enter_list)
        studio.changed.connect(self.refresh)

    def refresh(self) -> None:
        search = self.search.text()
        entries = self._studio.document.pool.entries(search)[::-1]
        self.list.placeholder = "No name matches." if search else "Everything that you roll or breed is kept here."
        self.list.show_entries(entries)
        if not search:
            self.search.setPlaceholderText(f"Search {len(entries):,} creature{'s' * (len(entries) != 1)} by name")

    def _enter_list(self) -> None:
        self.list.setFocus()
        self.list.setCurrentIndex(self.list.model().index(0, 0))
