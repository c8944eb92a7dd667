"""Builds models of the newest of a stream of genomes, as a drag produces them."""

import logging
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.app.window.services.task_scheduler import Priority, Task, TaskGroup, TaskResult, TaskScheduler
from beastwright.core.genetics.genome import Genome
from beastwright.rig.export_options import Geometry
from beastwright.viewer.scene.model import RenderModel

_MOST_DRAFTS_AT_ONCE = 3
_PAUSE_MS = 200  # Refining waits this long, because it keeps a worker from the next drag.


class PreviewBuilder(QObject):
    """The newest request wins, and an older shape never follows a newer one."""

    built = Signal(object)
    failed = Signal(str)
    streaming = Signal(bool)

    def __init__(self, scheduler: TaskScheduler) -> None:
        super().__init__(scheduler)
        self._scheduler = scheduler
        self._tasks = TaskGroup(self, scheduler, min(scheduler.worker_count, _MOST_DRAFTS_AT_ONCE))
        self._tasks.finished.connect(self._collect)
        self.rigged = False
        """Drafts need rigs if they are to be seen moving."""
        self._wanted: tuple[Genome, Geometry] | None = None
        self._before: Genome | None = None
        """A draft that differs from this in its coat alone is refined, because a plain one would not show its hide."""
        self._revision = self._drafted = self._refined = self._shown = 0
        self.settled, self._draft_seconds = False, 0.0
        self._spacing = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._spacing.timeout.connect(self._schedule)
        self._pause.timeout.connect(self._schedule)

    @property
    def done(self) -> bool:
        """The full surface of the newest genome has been built."""
        return self._refined == self._revision and not self._tasks.running

    def show(self, genome: Genome, geometry: Geometry, settled: bool) -> None:
        """Builds a draft, and then the full surface once the genome has `settled`."""
        if (genome, geometry) != self._wanted:
            self._wanted, self._revision = (genome, geometry), self._revision + 1
            self._pause.start()
        self.settled = settled
        self.streaming.emit(not settled)
        self._schedule()

    def start_from(self, genome: Genome, geometry: Geometry) -> None:
        """Notes that the full surface of this genome is already on show."""
        self.stop()
        self._wanted, self._refined, self._before = (genome, geometry), self._revision, genome

    def stop(self) -> None:
        self._wanted = None
        self._tasks.want([])
        self.streaming.emit(False)
        self._revision = self._drafted = self._shown = self._revision + 1

    def _schedule(self) -> None:
        idle, draft, tasks = not self._tasks.running, self._drafted < self._revision, []
        if draft:
            due = idle or not self._spacing.isActive()
        else:
            due = idle and self.settled and self._refined < self._revision and not self._pause.isActive()
        if self._wanted and due:
            start = partial(self._start, *self._wanted, self._revision, draft)
            tasks.append(Task((self._revision, draft), Priority.INTERACTIVE, start))
        self._tasks.want(tasks)

    def _start(self, genome: Genome, geometry: Geometry, revision: int, draft: bool) -> Future[RenderModel]:
        if draft:
            self._drafted = max(self._drafted, revision)
            # Drafts that start together would arrive together, and only one would be seen.
            self._spacing.start(round(800 * self._draft_seconds / self._tasks.limit))
        else:
            self._refined = max(self._refined, revision)
        recoated = (
            self._before is not None
            and genome.root.with_parts(coat=self._before.root.many("coat")) == self._before.root
        )
        self._before = genome
        return self._scheduler.submit(build_model_task, genome, geometry, draft, self.rigged, None, recoated)

    def _collect(self, result: TaskResult) -> None:
        revision, draft = result.key
        if draft:
            self._draft_seconds = min((self._draft_seconds + result.seconds) / 2, 0.3)
        self._schedule()
        if revision <= self._shown and revision != self._revision:
            return
        if result.error:
            logging.getLogger(__name__).error("Could not build a preview", exc_info=result.error)
            self.failed.emit("This shape was not built, so the viewport still shows the last one that was.")
        elif draft or revision == self._revision:
            self._shown = revision
            self.built.emit(result.value)
