"""While the artist looks at the grid, works out the generation that they are likely to ask for next."""

from collections.abc import Callable, Iterator
from copy import deepcopy

from PySide6.QtCore import QObject, QTimer, Signal

from beastwright.app.state.document import Document
from beastwright.app.state.generation_edits import PendingGeneration
from beastwright.app.window.services.background_job import Job
from beastwright.app.window.services.new_creatures import NewCreature, new_creatures
from beastwright.core.errors import BeastwrightError

_PAUSE_MS = 150


class BreedPrefetcher(QObject):
    """It uses a copy of the random generator, so a prediction changes no result, and a wrong one costs only time."""

    predicted = Signal(list)
    """It has the genomes of the first page, as far as they are known."""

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

    def take(self, pending: PendingGeneration) -> tuple[PendingGeneration, Iterator[NewCreature]] | None:
        """Returns the same generation and its creatures, if it is already made or under way."""
        prediction, job, self._prediction = self._prediction, self._job, None
        self._pause.stop()
        if prediction and job and prediction[0] == self._state() and prediction[1].origin == pending.origin:
            return prediction[1], _results_of(job)
        if job:
            job.cancel()
        return None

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
        self._prediction = self._state(), pending
        self._job = Job(self, new_creatures(pending.creatures, self.predicted.emit))
        self._job.start()


def _results_of(job: Job) -> Iterator[NewCreature]:
    job.wait()
    yield from job.results
    if job.error:
        raise job.error
