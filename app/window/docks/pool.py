"""The Pool panel, which searches and sorts every stored creature."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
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
        self._select_when_shown: set[int] = set()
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
        self.list.selection_changed.connect(self._deselect_gone)
        context.changed.connect(self.refresh)

    @property
    def in_trash(self) -> bool:
        """It tells of the creatures on show, which stay there until a search of a large pool is done."""
        return self._shown.trash

    @property
    def query(self) -> Query:
        text, order = self.search.text(), self.order.currentData()
        return Query(text, like=order) if isinstance(order, int) else Query(text, order, trash=order == _TRASH)

    def resume(self, query: Query, selected: Iterable[int]) -> None:
        """Searches again, and selects these creatures once they are listed."""
        with QSignalBlocker(self.order):
            if query.like is None:
                self.order.setCurrentIndex(max(self.order.findData(query.order), 0))
            elif entry := self._context.document.pool.entry(query.like):
                self.show_like(entry)
        self._select_when_shown = set(selected)
        self.search.setText(query.text)  # With its signals blocked, the field would not show its clear button.
        self.refresh()
        if not self._reader.busy:
            self._resume_selection()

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
        like = self.order.itemData(self.order.count() - 1)
        if isinstance(like, int) and not document.pool.entry(like):
            self._drop_likeness()
        query = self.query
        if self._listed == (state := (document.pool, document.revision, query)):
            self.list.viewport().update()
            return
        self._listed, self._wanted = state, query
        self._reader.read(document.pool.store, partial(search, document.pool, query))
        if self._reader.busy:
            self.list.placeholder = "Searching…"
            self._deselect_gone()

    def _deselect_gone(self) -> None:
        """The last result stays on show during a search, and may list creatures that have gone since."""
        if self._reader.busy and not self.in_trash and (ids := [entry.id for entry in self.list.selected()]):
            kept = {entry.id for entry in self._context.document.pool.catalog.among(ids)}
            if len(kept) < len(ids):
                self.list.select(kept)

    def _resume_selection(self) -> None:
        selected, self._select_when_shown = self._select_when_shown, set()
        if selected and not self.list.selected():
            self.list.resume_at(selected)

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
        self._resume_selection()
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
