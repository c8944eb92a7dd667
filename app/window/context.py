"""What the window's parts share: the open document, the services that work on it, and its change signals."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from numpy.random import Generator
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from beastwright.app.state.document import Document
from beastwright.app.system.file_lock import PoolLock
from beastwright.app.tasks.process_pool import poll, run_isolated
from beastwright.app.window.services.background_job import Job, JobRunner, run_modally
from beastwright.app.window.services.generation_runner import GenerationRunner
from beastwright.app.window.services.model_cache import ModelCache, ModelKey
from beastwright.app.window.services.preview_builder import PreviewBuilder
from beastwright.app.window.services.task_scheduler import TaskScheduler
from beastwright.app.window.services.thumbnail_cache import ThumbnailCache
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, PoolError
from beastwright.core.genetics.genome import Genome
from beastwright.core.pool.database import writable
from beastwright.core.pool.pool import Pool
from beastwright.rig.export_options import Geometry

T = TypeVar("T")
PAGE = 25
_POLL_SECONDS = 0.05
_LARGE_BYTES = 8 * 2**20


class AppContext(QObject):
    changed = Signal()
    failed = Signal(str)
    announced = Signal(str)
    exported = Signal()
    reported = Signal(str, list)
    """It has a job's summary, with notes that the artist should read."""

    document: Document

    def __init__(self, workers: ProcessPoolExecutor, worker_count: int, rng: Generator) -> None:
        super().__init__()
        self.scheduler = TaskScheduler(self, workers, worker_count)
        self.models = ModelCache(self.scheduler, self.creature)
        self.models.error_raised.connect(self.failed)
        self.thumbnails = ThumbnailCache(self.models)
        self.paced = self.thumbnails.software
        """On a software driver, a dragged slider redraws only along with the viewport."""
        self.preview = PreviewBuilder(self.scheduler)
        self.preview.failed.connect(self.announced)
        self.jobs = JobRunner(self)
        self.jobs.failed.connect(self.failed)
        self.jobs.announced.connect(self.announced)
        self.generations = GenerationRunner(self.jobs, self.scheduler, lambda: self.document, self.run_edit)
        self.generations.expected.connect(self._prefetch)
        self.geometry: Geometry = "mesh"
        self.edits_stored = Event()
        """It is clear while an edit is on show that a worker is still working out."""
        self.edits_stored.set()
        self.rng = rng
        self._lock: PoolLock | None = None
        self._revision = 0

    def open_pool(self, path: Path, create: bool) -> None:
        """If it raises, the pool that was open stays open."""
        path = path.resolve()
        if self._lock and path == self.document.pool.path:
            return
        self.finish_edits()
        with ExitStack() as undo:
            if create and not path.exists():
                Pool(path, create=True).close()
            lock = PoolLock(path)  # before an older pool is upgraded under another window
            undo.callback(lock.release)
            pool = run_modally("Opening the pool…", lambda cancelled: Pool(path, create=create, cancelled=cancelled))
            undo.enter_context(pool)
            document = Document(pool, self.rng)
            undo.pop_all()
        self._stop_jobs()
        self._close_pool()
        self.document, self._lock, self._revision = document, lock, pool.store.revision()
        self.changed.emit()

    @property
    def open(self) -> bool:
        return self._lock is not None

    def begin(self) -> None:
        """Fills a newly shown pool if it is empty, and warns if it cannot be saved to."""
        path = self.document.pool.path
        if note := self.document.pool.store.upgrade_note:
            self.announced.emit(note)
        if not writable(path):
            self.failed.emit(
                f"{path} or its folder is read-only. You can look and export, but not pick or breed. "
                "Copy it to a folder that you can write to."
            )
        elif not self.document.generations:
            self.generations.roll(undoable=False)

    def finish_edits(self) -> None:
        """Waits until every edit on show has been stored, unless the artist cancels that."""

        def wait(cancelled: Callable[[], bool]) -> bool:
            while not cancelled():
                if self.edits_stored.wait(_POLL_SECONDS):
                    return True
            return False

        if not self.edits_stored.is_set():
            run_modally("Storing your last edits…", wait)

    def close(self) -> None:
        self._close_pool()
        self.scheduler.close()

    def run_edit(self, action: Callable[..., object], *arguments: Any, **options: Any) -> bool:
        """Runs an edit, and shows any error. Views refresh either way, so that a refused change springs back."""
        try:
            self._catch_up()
            action(*arguments, **options)
        except BeastwrightError as error:
            self.failed.emit(str(error))
            return False
        finally:
            for creature in self.document.take_reshaped():
                self.models.outdate(creature)
                self.thumbnails.outdate(creature)
            self.changed.emit()
        return True

    def notice_other_programs(self) -> None:
        """Shows what the command line has added since the last look."""
        with suppress(PoolError):  # the next action reports it
            if self.document.pool.store.revision() != self._revision:
                self.run_edit(lambda: None)

    def _catch_up(self) -> None:
        with suppress(PoolError):
            if (revision := self.document.pool.store.revision()) != self._revision:
                self._revision = revision
                self.document.notice_other_programs()

    @property
    def grown_geometry(self) -> Geometry:
        """It is for a creature that has no mesh of the artist's, or that is being reshaped."""
        return "skin" if self.geometry == "mesh" else self.geometry

    @property
    def shown_geometry(self) -> Geometry:
        return self.geometry if self.document.meshed else self.grown_geometry

    def key(self, creature: int, draft: bool = True, rigged: bool = False) -> ModelKey:
        """A bound mesh has no draft, so it has only one key."""
        if self.geometry == "mesh" and creature in self.document.meshed:
            return ModelKey(creature, "mesh", False)
        return ModelKey(creature, self.grown_geometry, draft, rigged)

    def set_geometry(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.changed.emit()

    def undo(self) -> None:
        if not (label := self.document.history.undo_label):
            self.announced.emit("There is nothing to undo. Undo goes back only to when this pool was opened.")
        elif not _dragging() and self.run_edit(self.document.history.undo):
            self.announced.emit(f"Undone: {label}")

    def redo(self) -> None:
        if not (label := self.document.history.redo_label):
            self.announced.emit("There is nothing to redo. Redo works after Undo, until your next change.")
        elif not _dragging() and self.run_edit(self.document.history.redo):
            self.announced.emit(f"Redone: {label}")

    def run_in_worker(self, title: str, size: int, task: Callable[[], T], on_done: Callable[[T], None]) -> Job:
        """Runs one task in a worker, on `size` bytes. A large one gets a process that cancelling can end."""
        steps = run_isolated(task) if size > _LARGE_BYTES else poll(self.scheduler.submit(task))
        return self.jobs.run(title, steps, 0, lambda results: on_done(results[0]))

    def creature(self, creature_id: int, with_mesh: bool) -> Creature:
        return (self.document.pool.with_mesh if with_mesh else self.document.pool.creature)(creature_id)

    def report(self, summary: str, notes: list[str]) -> None:
        self.announced.emit(summary)
        if notes:
            self.reported.emit(summary, notes)

    def _prefetch(self, genomes: list[Genome]) -> None:
        if self.open:  # A job's signal may still be queued when the window closes.
            self.models.prefetch(genomes[:PAGE], self.grown_geometry)

    def _stop_jobs(self) -> None:
        """A job stops only between its steps, so the wait for it is off the UI thread."""
        ends = {job: Event() for job in self.jobs.running}
        for job, ended in ends.items():
            job.cancel(quietly=True)
            job.finished.connect(ended.set, Qt.ConnectionType.DirectConnection)
            if job.isFinished():
                ended.set()
        if ends:
            run_modally("Stopping…", lambda _: [ended.wait() for ended in ends.values()])

    def _close_pool(self) -> None:
        self.jobs.cancel_all()
        self.generations.prefetcher.stop()
        self.preview.stop()
        self.models.forget()
        self.thumbnails.forget()
        if self._lock:
            self.document.pool.close()
            self._lock.release()
            self._lock = None


def _dragging() -> bool:
    """An edit that is being dragged is not in the history yet, so Undo would take back the one before it."""
    return bool(QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton)
