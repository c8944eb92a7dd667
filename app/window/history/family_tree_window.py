"""The Family Tree window."""

from functools import partial
from itertools import accumulate

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.history.family_tree_canvas import TreeCanvas
from beastwright.app.window.services.pool_reader import PoolReader
from beastwright.app.window.widgets.basic import ElidedLabel, check_box, label, push_button, spread, stack
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.genetics.analysis.inheritance import Contribution, contributions
from beastwright.core.pool import history
from beastwright.core.pool.pool import Pool

_SOURCES = "#5aa9f0", "#eb6f92", "#6fcf97", "#f5a93c", "#b99aef", "#e6e06a"
_NEW = COLOURS["quiet"]
_LINE = 21


class _InheritanceChart(QWidget):
    """It draws a bar for each part, in the colours of the parents that it came from."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.contributions: list[Contribution] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.contributions:
            return
        keys = [*zip(self.names, _SOURCES, strict=False), ("New, by mutation or design", _NEW)]
        with QPainter(self) as painter:
            painter.setPen(QColor(COLOURS["text"]))
            for line, (name, colour) in enumerate(keys):
                painter.fillRect(QRectF(0, line * _LINE + 4, 11, 11), QColor(colour))
                painter.drawText(QRectF(18, line * _LINE, self.width(), _LINE), Qt.TextFlag.TextSingleLine, name)
            painter.setPen(QColor(COLOURS["quiet"]))
            for line, (part, parents) in enumerate(self.contributions, len(keys)):
                painter.drawText(QRectF(0, line * _LINE + 8, 72, _LINE), part)
                bar = QRectF(76, line * _LINE + 11, self.width() - 76, 11)
                painter.fillRect(bar, QColor(_NEW))
                for before, fraction, colour in zip(accumulate(parents, initial=0.0), parents, _SOURCES, strict=False):
                    painter.fillRect(
                        QRectF(76 + before * bar.width(), bar.y(), fraction * bar.width(), 11), QColor(colour)
                    )


class TreeWindow(QWidget):
    opened = Signal(int)
    branched = Signal()

    def __init__(self, parent: QWidget, context: AppContext) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Family Tree")
        self.resize(parent.size() * 0.88)
        self._context = context
        self._drawn: tuple[Pool, int, bool, int | None] | None = None
        self._reader = PoolReader(self, context.jobs, "Drawing the family tree", self._show_family, self._give_up)
        self._revealed: int | None = None
        self._scroll_when_drawn = False
        self.canvas, self.descent, self._name = TreeCanvas(context), _InheritanceChart(), ElidedLabel("title")
        self.descent.setAccessibleName("Which parent each part came from")
        self.everyone = check_box("Show those passed over", "And not only parents, the starred and the latest.")
        self.branch = push_button(
            "Branch from here", "Breed a new generation from this one alone, with no locks.", self._branch
        )
        self.pick = push_button("Add as parent", "Pick it, beside the parents that are picked.", self._pick)
        self.visit = push_button("Its generation", "Show the grid that it was born in.", self._visit)
        hint = label("Drag to move, and scroll to zoom. A double click opens a creature.", "quiet", wrap=True)
        side = QWidget()
        side.setObjectName("panel")
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 34))
        items = self._name, self.branch, spread(self.pick, self.visit), self.descent, self.everyone, hint
        stack(side, *items, spacing=8, growing=self.descent)
        layout = QHBoxLayout(self)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(side)
        self.everyone.toggled.connect(self._rearrange)
        self.canvas.selected_changed.connect(self._describe)
        self.canvas.opened.connect(self.opened)
        context.changed.connect(self._refresh)

    def reveal(self, creature_id: int | None) -> None:
        self.show()
        self.canvas.setFocus()
        self.canvas.select(creature_id)
        self.canvas.show_selected()
        if self._reader.busy:
            self._revealed, self._scroll_when_drawn = creature_id, True

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _rearrange(self) -> None:
        self._scroll_when_drawn = True
        self._refresh()

    def _refresh(self) -> None:
        document = self._context.document
        state = document.pool, document.revision, self.everyone.isChecked(), document.settings.generation
        if self.isVisible() and state != self._drawn:
            if self._drawn and self._drawn[0] is not document.pool:
                self.canvas.show_family(history.Family([], {}, {}))
            self._drawn = state
            self._reader.read(document.pool.store, partial(history.family, document.pool, state[2], state[3]))

    def _show_family(self, family: history.Family) -> None:
        grown = len(family.rows) != len(self.canvas.family.rows)
        self.canvas.show_family(family)
        if self._revealed:
            self.canvas.select(self._revealed)
        if self._scroll_when_drawn or (grown and self.canvas.selected is None):
            self.canvas.show_selected()
        self._revealed, self._scroll_when_drawn = None, False

    def _give_up(self) -> None:
        self._drawn, self._revealed = None, None
        self.hide()

    def _describe(self) -> None:
        entry, pool = self.canvas.selected, self._context.document.pool
        self._name.setText(entry.name if entry else "Click a creature")
        for button in (self.branch, self.pick, self.visit):
            button.setEnabled(entry is not None)
        parents = [pool.creature(parent) for parent in pool.parentage.ids(entry.id)][: len(_SOURCES)] if entry else []
        roots = [parent.genome.root for parent in parents]
        self.descent.names = [f"From {parent.name}" for parent in parents]
        self.descent.contributions = (
            contributions(pool.creature(entry.id).genome.root, roots) if entry and parents else []
        )
        self.descent.update()

    def _branch(self) -> None:
        document = self._context.document
        if (entry := self.canvas.selected) and self._context.run_edit(
            document.history.set, "Branch", picks=(entry.id,), favourites=(), locks={}
        ):
            self._context.generations.breed()
            self.branched.emit()

    def _pick(self) -> None:
        if entry := self.canvas.selected:
            self._context.run_edit(
                self._context.document.picking.set_picks, [*self._context.document.settings.picks, entry.id]
            )

    def _visit(self) -> None:
        document = self._context.document
        if entry := self.canvas.selected:
            row = self.canvas.family.rows[self.canvas.family.places[entry.id][0]]
            self._context.run_edit(document.step_generation, row.number - document.position)
            self.branched.emit()
