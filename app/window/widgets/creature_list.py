"""A list of creatures as thumbnails with names."""

from collections.abc import Sequence, Set
from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from beastwright.app.window.context import AppContext
from beastwright.app.window.services.thumbnail_cache import SIZE
from beastwright.app.window.widgets.basic import plain_tip
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.pool.catalog import Entry
from beastwright.viewer.widgets.cell_label import MARK_ON_DARK

Index = QModelIndex | QPersistentModelIndex
_MARGIN = 3


def _cross(tile: QRect) -> QRect:
    return QRect(tile.right() - _MARGIN - 13, tile.top() + _MARGIN, 14, 14)


class _CreatureListModel(QStringListModel):
    """Qt asks for the number of rows at every row that it lays out, so its own model of blank rows counts them."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self._context = context

    def set_entries(self, entries: Sequence[Entry]) -> None:
        self.setStringList([])
        self.entries = entries
        self.insertRows(0, len(entries))

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            parents = self._context.document.pool.parentage.names(entry.id)
            mark = self._context.document.pool.marks.of(entry.id)
            lines = (
                entry.name,
                "Bred from " + " and ".join(parents) if parents else "",
                ", ".join(mark.tags),
                mark.note[:200],
            )
            return plain_tip("\n".join(filter(None, lines)))
        return entry.name if role == Qt.ItemDataRole.DisplayRole else None


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, view: "CreatureList", context: AppContext) -> None:
        super().__init__(view)
        self._view, self._context = view, context

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, context = self._view.entries[index.row()], self._context
        tile = QRectF(option.rect).adjusted(_MARGIN, _MARGIN, -_MARGIN, 0)
        box = QRectF(tile.x(), tile.y(), tile.width(), tile.width() * SIZE.height() / SIZE.width())
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        outline = QPainterPath()
        outline.addRoundedRect(box, 5, 5)
        painter.fillPath(outline, QColor(COLOURS["raised"]))
        if picture := context.thumbnails.get(context.key(entry.id), self._view.picture_ratio, self._view.kind):
            painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
            painter.drawPixmap(box, picture, QRectF(picture.rect()))
            painter.setClipping(False)
        if entry.id in context.document.settings.picks:
            painter.strokePath(outline, QPen(QColor(COLOURS["accent"]), 3))
            if self._view.unpicks:
                painter.setPen(QColor(COLOURS["window"]))
                painter.fillRect(_cross(option.rect), QColor(COLOURS["accent"]))
                painter.drawText(_cross(option.rect), Qt.AlignmentFlag.AlignCenter, "×")
        stars = context.document.stars.get(entry.id, 0)
        heart = "♥" if context.document.is_favourite(entry.id) else ""
        if badge := f"{heart}{stars}★" if stars else heart:
            painter.setPen(MARK_ON_DARK)
            painter.drawText(box.adjusted(4, 1, 0, 0), badge)
        if selected:
            painter.strokePath(outline, QPen(QColor("white"), 2))
        painter.setPen(QColor(COLOURS["text" if selected else "quiet"]))
        name = option.fontMetrics.elidedText(entry.name, Qt.TextElideMode.ElideMiddle, int(tile.width()))
        painter.drawText(tile.adjusted(0, box.height(), 0, 0), Qt.AlignmentFlag.AlignCenter, name)
        painter.restore()


class CreatureList(QListView):
    opened = Signal(int)
    selection_changed = Signal()

    def __init__(self, context: AppContext, tile_width: int, unpicks: bool = False, kind: str = "") -> None:
        """With `unpicks`, each pick has a cross that unpicks it. With a `kind`, tiles close in on that part."""
        super().__init__()
        self.unpicks, self.kind, self._context = unpicks, kind, context
        self.placeholder = ""
        self.setAccessibleName("Parents" if unpicks else "Creatures")
        self._tile_width, self._model = tile_width, _CreatureListModel(context)
        self._model.setParent(self)
        self.setModel(self._model)
        self.setItemDelegate(_TileDelegate(self, context))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.doubleClicked.connect(self._open)
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        context.thumbnails.drawn.connect(self.viewport().update)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._model.entries

    @property
    def picture_ratio(self) -> float:
        """Wide tiles get finer pictures."""
        return self.devicePixelRatioF() * max((self._tile_width - 2 * _MARGIN) / SIZE.width(), 1)

    def selected(self) -> list[Entry]:
        """Asking for the indices would make an object for each of thousands."""
        selection = self.selectionModel().selection()
        runs = sorted((run.top(), run.bottom() + 1) for run in map(selection.at, range(selection.size())))
        return [entry for start, stop in runs for entry in self.entries[start:stop]]

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """The selection stays on the same creatures."""
        if entries != self.entries:
            selected = {entry.id for entry in self.selected()}
            self._model.set_entries(entries)
            self.select(selected)
        self.viewport().update()

    def select(self, creature_ids: Set[int]) -> None:
        """Selects those of them that are listed, and no others."""
        selection, row = QItemSelection(), 0
        for wanted, run in groupby(self.entries if creature_ids else (), lambda entry: entry.id in creature_ids):
            start, row = row, row + len(list(run))
            if wanted:
                selection.select(self._model.index(start), self._model.index(row - 1))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def resume_at(self, creature_ids: Set[int]) -> None:
        """Selects them, scrolls to the first, and has the arrow keys go on from there."""
        self.select(creature_ids)
        if (selection := self.selectionModel().selection()).size():
            first = self._model.index(selection.at(0).top())
            self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(first)

    def tile_height(self, width: int) -> int:
        return (width - 2 * _MARGIN) * SIZE.height() // SIZE.width() + self.fontMetrics().height() + 3 * _MARGIN

    def resizeEvent(self, event: QResizeEvent) -> None:
        available = self.viewport().width() - 2
        width = available // max(round(available / self._tile_width), 1)
        self.setGridSize(QSize(width, self.tile_height(width)))
        super().resizeEvent(event)
        self.verticalScrollBar().setSingleStep(24)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.entries:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(COLOURS["quiet"]))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(16, 0, -16, 0), flags, self.placeholder)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, document = event.position().toPoint(), self._context.document
        index = self.indexAt(point)
        if self.unpicks and document.picks and index.isValid() and _cross(self.visualRect(index)).contains(point):
            self._context.run_edit(document.picking.toggle_pick, self.entries[index.row()].id)
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _open(self, index: QModelIndex) -> None:
        self.opened.emit(self.entries[index.row()].id)
