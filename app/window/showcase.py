"""The middle of the window: a page of the generation, or one creature in close-up."""

import math

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget

from beastwright.app.window.models import Key, Urgency
from beastwright.app.window.studio import Studio
from beastwright.core.pool.pool import Entry
from beastwright.viewer.card import Card
from beastwright.viewer.grid import SIDE, Cell, Grid
from beastwright.viewer.viewport import Viewport

PAGE = SIDE * SIDE
_FILL_INTERVAL_MS = 110


class Showcase(QStackedWidget):
    changed = Signal()
    """The page, the current cell or the creature in close-up."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.grid, self.viewport = Grid(), Viewport()
        self.page = 0
        self.viewed: Entry | None = None
        self._generation: object = None
        self._cards: dict[int, Card] = {}
        self._shown: list[int] = []
        self.addWidget(self.grid)
        self.addWidget(self.viewport)
        self.grid.picked.connect(self._pick)
        self.grid.opened.connect(self._open)
        self.grid.current_changed.connect(self.changed)
        self.viewport.stepped.connect(self._step)
        studio.changed.connect(self._refresh)
        self._resting = QTimer(self, singleShot=True, interval=_FILL_INTERVAL_MS)
        self._resting.timeout.connect(self._catch_up)
        studio.models.ready.connect(self._model_arrived)

    @property
    def pages(self) -> int:
        return max(math.ceil(len(self._studio.document.members) / PAGE), 1)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self._studio.document.members[self.page * PAGE : (self.page + 1) * PAGE]

    @property
    def subject(self) -> Entry | None:
        """The creature in close-up, or in the grid's current cell."""
        current = self.grid.current
        return self.viewed or (self.entries[current] if current is not None and current < len(self.entries) else None)

    def turn_page(self, steps: int) -> None:
        self.page += steps
        self.viewed, self.grid.current = None, None
        self._refresh()

    def view(self, creature_id: int) -> None:
        self.viewport.frame(None if self.viewed else self.grid.camera)
        self.viewed = self._studio.document.pool.entry(creature_id)
        self._refresh()
        self.viewport.setFocus()

    def show_grid(self) -> None:
        self.viewed = None
        self._refresh()
        self.grid.setFocus()

    def frame(self) -> None:
        if self.viewed:
            self.viewport.frame()
        else:
            self.grid.reset_view()

    def _refresh(self) -> None:
        document, geometry = self._studio.document, self._studio.geometry
        arriving = self._generation != (document.pool, document.desk.generation)
        if arriving:
            self._generation = document.pool, document.desk.generation
            self.page, self.viewed, self.grid.current = 0, None, None
        self.page = min(max(self.page, 0), self.pages - 1)
        self.viewed = self.viewed and document.pool.entry(self.viewed.id)
        numbers = {pick.id: number for number, pick in enumerate(document.picks, 1)}
        self._cards = {
            entry.id: Card(entry.name, numbers.get(entry.id, 0), "parent" * document.pool.has_bred(entry.id))
            for entry in self.entries
        }
        close_up = [Key(self.viewed.id, geometry, draft) for draft in (True, False)] if self.viewed else []
        self._studio.models.want(Urgency.VIEWPORT, close_up)
        self._studio.models.want(Urgency.GRID, [Key(creature, geometry) for creature in self._cards])
        self.setCurrentWidget(self.viewport if self.viewed else self.grid)
        if arriving and not self._anything_built():
            self._resting.start()  # the first model is moments away, and a frame of empty cells would delay it
        else:
            self._show_models()
        self.changed.emit()

    def _anything_built(self) -> bool:
        return any(self._studio.models.get(Key(creature, self._studio.geometry)) for creature in self._cards)

    def _model_arrived(self) -> None:
        """While the grid fills, cells appear a few at a time: each frame takes time from the workers."""
        first = self._shown != list(self._cards) or not any(cell.model for cell in self.grid.cells)
        if first or not self._resting.isActive() or not self._studio.models.waiting(Urgency.GRID):
            self._show_models()
            self._resting.start()

    def _catch_up(self) -> None:
        shown = [cell.model for cell in self.grid.cells]
        self._show_models()
        if shown != [cell.model for cell in self.grid.cells]:
            self._resting.start()

    def _show_models(self) -> None:
        models, geometry = self._studio.models, self._studio.geometry
        cells = []
        for creature, card in self._cards.items():
            key = Key(creature, geometry)
            cells.append(
                Cell(
                    Card(card.name, card.pick, "cannot be built") if key in models.failed else card,
                    models.get(key),
                )
            )
        self._shown = list(self._cards)
        self.grid.show_cells(cells, len(self._studio.document.members))
        if self.viewed:
            before = self.viewport.model
            self.viewport.show_model(
                models.get(Key(self.viewed.id, geometry, False)) or models.get(Key(self.viewed.id, geometry))
            )
            if self.viewport.model is not before:
                self.changed.emit()

    def _pick(self, index: int) -> None:
        self._studio.attempt(self._studio.document.toggle_pick, self._shown[index])

    def _open(self, index: int) -> None:
        self.view(self._shown[index])

    def _step(self, step: int) -> None:
        members = self._studio.document.members
        if members:
            index = (members.index(self.viewed) + step) % len(members) if self.viewed in members else 0
            self.page, self.grid.current = divmod(index, PAGE)
            self.view(members[index].id)
