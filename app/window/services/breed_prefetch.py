"""While the artist looks at the grid, works out the generation that they are likely to ask for next."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from beastwright.app.state.document import Document
from beastwright.app.state.generation_edits import PendingGeneration
from beastwright.app.window.services.background_job import Job
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError

_PAUSE_MS = 150


class BreedPrefetcher(QObject):
    """It uses a copy of the random generator, so a prediction changes no result, and a wrong one costs only time."""

    predicted = Signal(list)

    def __init__(self, parent: QObject, current: Callable[[], Document]) -> None:
        super().__init__(parent)
        self._current = current
        self._job: Job | None = None
        self._prediction: tuple[object, PendingGeneration] | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._prefetch)

    def schedule(self) -> None:
        if not self._pause.isActive():  # Refined models arrive faster than the pause, and would put it off.
            self._pause.start()

    def prefetched_or(self, pending: PendingGeneration) -> PendingGeneration:
        """Returns the same generation, which is already made or under way if it was prefetched."""
        prediction, job, self._prediction = self._prediction, self._job, None
        self._pause.stop()
        if prediction and job and prediction[0] == self._state() and prediction[1].origin == pending.origin:
            return replace(prediction[1], creatures=_results_of(job))
        if job:
            job.cancel()
        return pending

    def stop(self) -> None:
        self._pause.stop()
        if job := self._job:
            self._job = self._prediction = None
            job.cancel()
            job.wait()
            job.deleteLater()

    def _state(self) -> object:
        document = self._current()
        return document, document.revision, document.settings

    def _prefetch(self) -> None:
        """With picks it expects them to be bred, and after a roll another roll."""
        document = self._current()
        if (self._prediction and self._prediction[0] == self._state()) or (document.parents and not document.picks):
            return
        if self._job and self._job.isRunning():
            self._prediction = None
            self._job.cancel()
            self.schedule()
            return
        self.stop()
        try:
            pending = (document.adding.plan_breeding if document.picks else document.adding.plan_roll)(
                deepcopy(document.rng)
            )
        except BeastwrightError:
            return  # the artist is told if they ask for it
        self._prediction, self._job = (self._state(), pending), Job(self, pending.creatures)
        self._job.finished.connect(self._finish)
        self._job.start()

    def _finish(self) -> None:
        if self._job and self._prediction:
            self.predicted.emit([creature.genome for creature in self._job.results])


def _results_of(job: Job) -> Iterator[Creature]:
    job.wait()
    yield from job.results
    if job.error:
        raise job.error
