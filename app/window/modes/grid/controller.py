"""Fills the grid's cells as their models arrive."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from beastwright.app.window.context import AppContext
from beastwright.app.window.services.model_cache import ClipKey, ModelKey
from beastwright.app.window.services.task_scheduler import Priority
from beastwright.core.pool.catalog import Entry
from beastwright.viewer.widgets.cell_label import CellLabel
from beastwright.viewer.widgets.cell_pictures import Cell
from beastwright.viewer.widgets.grid import Grid

_FILL_INTERVAL_MS = 70


class GridController(QObject):
    filled = Signal()

    def __init__(self, context: AppContext, grid: Grid) -> None:
        super().__init__(grid)
        self._context, self._grid = context, grid
        self.shown: list[int] = []
        """It holds the id of the creature in each cell."""
        self._labels: dict[int, CellLabel] = {}
        self._clip: str | None = None
        self._playing = self._in_view = False
        self._throttle = QTimer(self, singleShot=True, interval=_FILL_INTERVAL_MS)
        self._throttle.timeout.connect(self._catch_up)
        context.jobs.changed.connect(self._want_detail)
        context.jobs.changed.connect(self._follow_work)
        context.generations.stored.connect(context.models.note_genomes)
        context.models.ready.connect(self._model_arrived)

    def order(self, entries: Sequence[Entry], clip: str | None, building: bool, in_view: bool, paused: bool) -> None:
        document, models = self._context.document, self._context.models
        numbers = {pick.id: number for number, pick in enumerate(document.picks, 1)}
        self._labels = {
            each.id: CellLabel(each.name, numbers.get(each.id, 0), document.badge(each.id)) for each in entries
        }
        self._clip, self._playing, self._in_view = clip, in_view and not paused, in_view
        self._want(Priority.GRID, map(self._context.key, self._labels), building)
        self._want_detail()
        models.want(Priority.MOTION, [ClipKey(creature, clip) for creature in self._labels] if clip and in_view else [])

    def _want(self, priority: Priority, keys: Iterable[ModelKey], building: bool) -> None:
        """The models that there are already are always kept."""
        models = self._context.models
        models.want(priority, [key for key in keys if building or models.get(key)])

    def _want_detail(self) -> None:
        """A grid that is about to be replaced is not refined, nor is one that walks with its low-detail models."""
        walking_roughly = self._clip and self._playing and self._grid.software
        building = self._in_view and not self._context.generations.running and not walking_roughly
        self._want(Priority.GRID_DETAIL, map(self._refined_key, self._labels), building)

    def _follow_work(self) -> None:
        generations = self._context.generations  # A ranking takes too long to show a coarse grid meanwhile.
        self._grid.set_busy(
            (generations.running and not generations.ranking) or self._context.models.waiting(Priority.GRID)
        )
        if self._in_view and not self._filling() and not self._context.jobs.running:
            self._context.generations.prefetcher.schedule()

    def _refined_key(self, creature: int) -> ModelKey:
        key = self._context.key(creature)
        return key._replace(refined=key.geometry == "skin")

    def show(self, arriving: bool) -> None:
        if arriving and not any(self._context.models.get(self._context.key(creature)) for creature in self._labels):
            self._grid.play(False)
            self._throttle.start()  # A frame of empty cells would delay the first model.
        else:
            self._fill()

    def _model_arrived(self) -> None:
        """While the grid fills, cells appear a few at a time: each frame takes time from the workers."""
        first = self.shown != list(self._labels) or not any(cell.model for cell in self._grid.cells)
        if first or not self._throttle.isActive() or not self._filling():
            self._fill()
            self._throttle.start()

    def _filling(self) -> bool:
        return any(map(self._context.models.waiting, (Priority.GRID, Priority.MOTION)))

    def _catch_up(self) -> None:
        shown = [cell.model for cell in self._grid.cells]
        self._fill()
        if shown != [cell.model for cell in self._grid.cells]:
            self._throttle.start()

    def _fill(self) -> None:
        models = self._context.models
        cells, ready = [], self._clip and not self._filling()  # All start together, once workers are free.
        for creature, label in self._labels.items():
            key, loop = self._context.key(creature), models.get(ClipKey(creature, self._clip or "")) if ready else None
            shown = CellLabel(label.name, label.pick, "was not built") if key in models.failed else label
            refined = models.get(self._refined_key(creature))
            cells.append(Cell(shown, refined or models.get(key), loop, provisional=not refined))
        self._grid.play(any(cell.loop for cell in cells) and self._playing)
        self.shown = list(self._labels)
        self._follow_work()
        self._grid.show_cells(cells, len(self._context.document.members))
        self.filled.emit()
