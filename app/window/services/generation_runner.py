"""Rolls, breeds and blends generations in the background, and stores them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from beastwright.app.state.document import Document
from beastwright.app.state.generation_edits import PendingGeneration
from beastwright.app.window.services.background_job import Job, JobRunner
from beastwright.app.window.services.breed_prefetch import BreedPrefetcher
from beastwright.app.window.services.new_creatures import FIRST_PAGE, NewCreature, new_creatures
from beastwright.app.window.services.task_scheduler import TaskScheduler
from beastwright.core.errors import BeastwrightError

if TYPE_CHECKING:
    from beastwright.app.tasks.reference_ranking import Ranking

_RANKING = "Ranking"


class GenerationRunner(QObject):
    expected = Signal(list)
    """It has the genomes that are about to be shown, so that their models can be built ahead."""
    stored = Signal(object)
    """It has a new generation's genomes by their ids, just before it is shown."""

    def __init__(
        self, jobs: JobRunner, workers: TaskScheduler, document: Callable[[], Document], run_edit: Callable[..., bool]
    ) -> None:
        super().__init__(jobs)
        self.image_model: Path | None = None
        """The model in this folder ranks candidates, when there are pictures or words that only it can read."""
        self._workers = workers
        self._jobs, self._document, self._run_edit = jobs, document, run_edit
        self._job: Job | None = None
        self.prefetcher = BreedPrefetcher(self, document)
        self.prefetcher.predicted.connect(self.expected)

    @property
    def running(self) -> bool:
        return self._job in self._jobs.running

    @property
    def ranking(self) -> bool:
        return self.running and self._job is not None and self._job.title == _RANKING

    def expect_first(self, count: int) -> None:
        """Names the first few creatures, so that workers can start while the window is still being built."""
        document = self._document()
        with suppress(BeastwrightError):  # it is reported once there is a window
            self.expected.emit([document.pool.creature(entry.id).genome for entry in document.members[:count]])

    def roll(self, undoable: bool = True) -> None:
        if ranking := self._ranking():
            self._make_ranked(ranking, self._document().adding.plan_roll)
        else:
            self._make("Rolling", self._document().adding.plan_roll, undoable)

    def breed(self) -> None:
        document = self._document()
        if document.parents and (ranking := self._ranking()):
            self._make_ranked(ranking, document.adding.plan_breeding)
        elif document.parents:
            self._make("Breeding", document.adding.plan_breeding)
        elif document.members:
            self._jobs.announced.emit("Click at least one creature first, to pick it as a parent.")

    def blend_grid(self) -> None:
        self._make("Blending", self._document().adding.plan_blending)

    def _make(self, title: str, plan: Callable[[], PendingGeneration], undoable: bool = True) -> None:
        if self.running:
            return
        try:
            pending = plan()
        except BeastwrightError as error:
            self._jobs.failed.emit(str(error))
            return
        pending, creatures = self.prefetcher.take(pending) or (
            pending,
            new_creatures(pending.creatures, self.expected.emit),
        )
        self._job = self._jobs.run(title, creatures, pending.count, partial(self._store, pending, undoable))
        self._jobs.changed.emit()  # `running` has only now become true.

    def _ranking(self) -> "Ranking | None":
        if not self.image_model:
            return None
        from beastwright.app.tasks.reference_ranking import Ranking
        from beastwright.core.genetics.brief.brief import Brief

        settings = self._document().settings
        if settings.references or Brief.parse(settings.brief).unknown_words:
            return Ranking(
                self.image_model, settings.brief, settings.references, self._workers, self._workers.worker_count
            )
        return None

    def _make_ranked(self, ranking: "Ranking", plan: Callable[..., PendingGeneration]) -> None:
        from beastwright.app.tasks.reference_ranking import EXTRA_CANDIDATES, VARIATIONS, Scored, best

        if self.running:
            return
        try:
            pending = plan(extra=EXTRA_CANDIDATES)
        except BeastwrightError as error:
            self._jobs.failed.emit(str(error))
            return
        document, total = self._document(), pending.count - pending.staying
        staying, wanted = list(islice(pending.creatures, pending.staying)), total - EXTRA_CANDIDATES
        steps = ranking.scored(pending.creatures)
        if pending.origin == "rolled":
            rng, names, total = document.rng.spawn(1)[0], document.pool.catalog.names(), total + VARIATIONS
            steps = ranking.scored_and_varied(pending.creatures, rng, document.settings.ranges, names)

        def store(scored: list[Scored]) -> None:
            chosen = new_creatures(iter([*staying, *best(scored, wanted)]), self.expected.emit)
            self._job = self._jobs.run(_RANKING, chosen, 0, partial(self._store, pending, True))

        self._job = self._jobs.run(_RANKING, steps, total, store)
        self._jobs.changed.emit()

    def _store(self, pending: PendingGeneration, undoable: bool, creatures: list[NewCreature]) -> None:
        def add() -> None:
            document = self._document()
            document.adding.add([each.packed for each in creatures], pending.origin, pending.parents, pending.surprises)
            if not undoable:
                document.history.done.pop()
            if len(document.members) == len(creatures):  # Twins are stored as one.
                pairs = islice(zip(document.members, creatures, strict=True), FIRST_PAGE)
                self.stored.emit({entry.id: new.genome for entry, new in pairs})

        self._run_edit(add)
