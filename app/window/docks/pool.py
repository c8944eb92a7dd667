"""The Pool panel, which searches and sorts every stored creature."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.services.pool_reader import PoolReader
from beastwright.app.window.widgets.basic import ComboBox, row, stack
from beastwright.app.window.widgets.creature_list import CreatureList
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.search import MOST_LETTERS, ORDERS, Query, search

_SEARCH_TIP = "Words of a name, tag or note; #tag; 4 stars; or anatomy, such as: winged, six legs, no tail"
_TRASH = "trash"


class PoolPanel(QWidget):
    def __init__(self, context: AppContext, *below: QWidget, tile_width: int = 102, kind: str = "") -> None:
        """With nothing `below` it, it is only for choosing from, and offers no trash."""
        super().__init__()
        self._context = context
        self._listed: object = None
        self._reader = PoolReader(self, context.jobs, "Searching the pool", self._show, self._show_nothing)
        self._shown, self._wanted, self._enter_when_shown = Query(), Query(), False
        self.search = QLineEdit(clearButtonEnabled=True, maxLength=MOST_LETTERS)
        self.search.setAccessibleName("Search the pool")
        self.search.setToolTip(_SEARCH_TIP)
        self.order = ComboBox("Order", {order: order.title() for order in ((*ORDERS, _TRASH) if below else ORDERS)})
        self.order.setFixedWidth(self.fontMetrics().horizontalAdvance("Smallest") + 44)
        self.list = CreatureList(context, tile_width, kind=kind)
        stack(self, row(self.search, self.order), self.list, *below, spacing=6, growing=self.list)
        self.search.textChanged.connect(self.refresh)
        self.order.currentIndexChanged.connect(self.refresh)
        self.search.returnPressed.connect(self._enter_list)
        context.changed.connect(self.refresh)

    @property
    def in_trash(self) -> bool:
        """It tells of the creatures on show, which stay there until a search of a large pool is done."""
        return self._shown.trash

    def show_like(self, entry: Entry) -> None:
        self._drop_likeness()
        self.order.addItem("Similar", entry.id)
        self.order.setCurrentIndex(self.order.count() - 1)

    def refresh(self) -> None:
        document = self._context.document
        if isinstance(self._listed, tuple) and self._listed[0] is not document.pool:
            self._listed = None
            self.list.show_entries([])
            self._drop_likeness()
        text, order = self.search.text(), self.order.currentData()
        query = Query(text, like=order) if isinstance(order, int) else Query(text, order, trash=order == _TRASH)
        if self._listed == (state := (document.pool, document.revision, query)):
            self.list.viewport().update()
            return
        self._listed, self._wanted = state, query
        self._reader.read(document.pool.store, partial(search, document.pool, query))
        if self._reader.busy:
            self.list.placeholder = "Searching…"

    def _show(self, entries: list[Entry]) -> None:
        before, query = self._shown, self._wanted
        self._shown, text = query, query.text
        if reordered := replace(before, text=text) != query:
            self.list.clearSelection()
        empty = "The trash is empty." if query.trash else "Everything that you roll or breed is kept here."
        self.list.placeholder = f"Nothing matches. Try: {_SEARCH_TIP[0].lower()}{_SEARCH_TIP[1:]}." if text else empty
        self.list.show_entries(entries)
        if not text:
            self.search.setPlaceholderText(f"Search {len(entries):,}: name, #tag, six legs")
        if reordered:
            self.list.scrollToTop()
            self.list.selection_changed.emit()  # The trash has other commands.
        if self._enter_when_shown and self.search.hasFocus():
            self._enter_list()
        self._enter_when_shown = False

    def _show_nothing(self) -> None:
        """What was listed before would be taken for the result."""
        self._enter_when_shown = False
        self.list.placeholder = "The search was stopped. Change it to search again."
        self.list.show_entries([])

    def _drop_likeness(self) -> None:
        if isinstance(self.order.itemData(last := self.order.count() - 1), int):
            if self.order.currentIndex() == last:
                self.order.setCurrentIndex(0)
            self.order.removeItem(last)

    def _enter_list(self) -> None:
        self._enter_when_shown = self._reader.busy
        if not self._enter_when_shown:
            self.list.setFocus()
            self.list.setCurrentIndex(self.list.model().index(0, 0))
