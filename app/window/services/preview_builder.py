"""Keeps the workers building the newest of a stream of genomes, as a drag makes them."""

import logging
import time
from concurrent.futures import Future
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from beastwright.app.tasks.process_pool import build_model_task
from beastwright.app.window.services.future_callbacks import when_done
from beastwright.app.window.services.model_cache import ModelCache
from beastwright.core.genetics.genome import Genome
from beastwright.rig.exporters.options import Geometry
from beastwright.viewer.scene.model import RenderModel

_MOST_DRAFTS = 3  # under way at once
_PAUSE_MS = 200  # before refining, which keeps a worker from the next drag


class _Build(NamedTuple):
    turn: int
    draft: bool
    started: float


class PreviewBuilder(QObject):
    """The newest request wins, and an older shape never follows a newer one."""

    built = Signal(object)
    failed = Signal(str)
    streaming = Signal(bool)

    def __init__(self, models: ModelCache, worker_count: int) -> None:
        super().__init__(models)
        self._models, self._room = models, min(worker_count, _MOST_DRAFTS)
        self.rigged = False
        """Whether drafts need rigs, to be seen moving."""
        self._wanted: tuple[Genome, Geometry] | None = None
        self._turn = self._drafted = self._refined = self._shown = 0
        self._building: dict[Future[RenderModel], _Build] = {}
        self.settled, self._seconds = False, 0.0
        self._spacing = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._spacing.timeout.connect(self._start_more)
        self._pause.timeout.connect(self._start_more)

    @property
    def done(self) -> bool:
        """The full surface of the newest genome has been built."""
        return self._refined == self._turn and not self._building

    def show(self, genome: Genome, geometry: Geometry, settled: bool) -> None:
        """A draft, and once the genome has `settled` the full surface."""
        if (genome, geometry) != self._wanted:
            self._wanted, self._turn = (genome, geometry), self._turn + 1
            self._pause.start()
        self.settled = settled
        self.streaming.emit(not settled)
        self._start_more()

    def start_from(self, genome: Genome, geometry: Geometry) -> None:
        """The full surface of this genome is already on show."""
        self.stop()
        self._wanted, self._refined = (genome, geometry), self._turn

    def stop(self) -> None:
        self._wanted = None
        self.streaming.emit(False)
        self._turn = self._drafted = self._shown = self._turn + 1

    def _start_more(self) -> None:
        if self._wanted is None or len(self._building) >= self._room:
            return
        if self._drafted < self._turn:
            if not (self._building and self._spacing.isActive()):
                self._drafted = self._turn
                self._start(*self._wanted, draft=True)
                # Drafts that set out together would arrive together, and only one would be seen.
                self._spacing.start(round(800 * self._seconds / self._room))
        elif self.settled and self._refined < self._turn and not self._building and not self._pause.isActive():
            self._refined = self._turn
            self._start(*self._wanted, draft=False)

    def _start(self, genome: Genome, geometry: Geometry, draft: bool) -> None:
        future = self._models.submit(build_model_task, genome, geometry, draft, self.rigged)
        self._building[future] = _Build(self._turn, draft, time.perf_counter())
        when_done(future, self._collect)

    def _collect(self, future: Future[RenderModel]) -> None:
        build = self._building.pop(future)
        if build.draft:
            self._seconds = min((self._seconds + time.perf_counter() - build.started) / 2, 0.3)
        self._start_more()
        if future.cancelled() or not (build.turn > self._shown or build.turn == self._turn):
            return
        if error := future.exception():
            logging.getLogger(__name__).error("Could not build a preview", exc_info=error)
            self.failed.emit("This shape was not built, so the viewport still shows the last one that was.")
        elif build.draft or build.turn == self._turn:
            self._shown = build.turn
            self.built.emit(future.result())
