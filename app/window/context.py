"""What the window's parts share: the document, the models, the running jobs, and news of changes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from numpy.random import Generator
from PySide6.QtCore import QObject, Signal

from beastwright.app.state.document import Document, PendingGeneration
from beastwright.app.tasks import batch_export, creature_import
from beastwright.app.tasks.process_pool import poll, run_isolated
from beastwright.app.window.services.background_job import Job, run_modally
from beastwright.app.window.services.breed_prefetch import BreedPrefetcher
from beastwright.app.window.services.model_cache import ModelCache, ModelKey
from beastwright.app.window.services.pool_lock import PoolLock
from beastwright.app.window.services.preview_builder import PreviewBuilder
from beastwright.app.window.services.thumbnail_cache import ThumbnailCache
from beastwright.core.animation import Pose
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, FileError, PoolError
from beastwright.core.genetics.genome import Genome
from beastwright.core.pool import merge as merging
from beastwright.core.pool import trash
from beastwright.core.pool.backup import back_up
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.database import writable
from beastwright.core.pool.pool import Pool
from beastwright.rig.exporters.options import CreatureFileOptions, Exported, ExportOptions, Geometry
from beastwright.rig.exporters.output_paths import Destination
from beastwright.rig.importers.embedded_creature import read_source
from beastwright.viewer.images.options import ConceptOptions, PictureOptions

T = TypeVar("T")
PAGE = 25
_MOST_PROBLEMS_SHOWN = 5
_LARGE_BYTES = 8 * 2**20


class AppContext(QObject):
    changed = Signal()
    jobs_changed = Signal()
    failed = Signal(str)
    announced = Signal(str)
    reported = Signal(str, list)
    """A job's summary, with notes that the artist should read."""

    document: Document

    def __init__(self, workers: ProcessPoolExecutor, worker_count: int, rng: Generator) -> None:
        super().__init__()
        self.models = ModelCache(workers, worker_count, self._creature)
        self.models.setParent(self)
        self.models.trouble.connect(self.failed)
        self.thumbnails = ThumbnailCache(self.models)
        self.paced = self.thumbnails.software
        """Sliders redraw only along with the viewport: a software driver redraws the whole window for any change."""
        self.preview = PreviewBuilder(self.models, worker_count)
        self.preview.failed.connect(self.announced)
        self.prefetcher = BreedPrefetcher(self, lambda: self.document)
        self.prefetcher.foreseen.connect(self._anticipate)
        self.geometry: Geometry = "mesh"
        self.jobs: list[Job] = []
        self.rng = rng
        self._lock: PoolLock | None = None
        self._brooding: Job | None = None
        self._revision = 0

    def open_pool(self, path: Path, create: bool) -> None:
        """Raises if it cannot, and then the pool that was open stays open."""
        path = path.resolve()
        if self._lock and path == self.document.pool.path:
            return
        with ExitStack() as undo:
            if create and not path.exists():
                Pool(path, create=True).close()
            lock = PoolLock(self, path)  # before an older pool is upgraded under another window
            undo.callback(lock.release)
            pool = run_modally("Opening the pool…", lambda cancelled: Pool(path, create=create, cancelled=cancelled))
            undo.enter_context(pool)
            document = Document(pool, self.rng)
            undo.pop_all()
        self._close_pool()
        self.document, self._lock, self._revision = document, lock, pool.revision()
        self.changed.emit()

    @property
    def open(self) -> bool:
        return self._lock is not None

    def get_ready(self) -> None:
        """Has the workers start on the first few creatures while the window is still being built."""
        document, count = self.document, 2 * self.models.count
        with suppress(BeastwrightError):  # it is reported once there is a window
            if document.generations:
                creatures = (document.pool.creature(entry.id) for entry in document.members)
                self._anticipate([creature.genome for creature in islice(creatures, count)])
            else:
                self._anticipate(
                    [each.genome for each in islice(document.plan_roll(deepcopy(self.rng)).creatures, count)]
                )

    def begin(self) -> None:
        """With a pool newly on show: fill it if it is empty, and warn if it cannot be saved to."""
        path = self.document.pool.path
        if note := self.document.pool.store.upgrade_note:
            self.announced.emit(note)
        if not writable(path):
            self.failed.emit(
                f"{path} or its folder is read-only. You can look and export, but not pick or breed. "
                "Copy it to a folder that you can write to."
            )
        elif not self.document.generations:
            self._hatch("Rolling", self.document.plan_roll, for_good=True)

    def close(self) -> None:
        self._close_pool()
        self.models.close()

    def attempt(self, action: Callable[..., object], *arguments: Any, **options: Any) -> bool:
        """Do something to the document. Views refresh either way, so that a refused change springs back."""
        try:
            self._catch_up()
            action(*arguments, **options)
        except BeastwrightError as error:
            self.failed.emit(str(error))
            return False
        finally:
            while self.document.reshaped:
                creature = self.document.reshaped.pop()
                self.models.outdate(creature)
                self.thumbnails.outdate(creature)
            self.changed.emit()
        return True

    def notice_other_programs(self) -> None:
        """Show what the command line has added since the last look."""
        with suppress(PoolError):  # the next action reports it
            if self.document.pool.revision() != self._revision:
                self.attempt(lambda: None)

    def _catch_up(self) -> None:
        with suppress(PoolError):
            if (revision := self.document.pool.revision()) != self._revision:
                self._revision = revision
                self.document.notice_other_programs()

    @property
    def grown_geometry(self) -> Geometry:
        """For a creature that has no mesh of the artist's, or that is being reshaped."""
        return "skin" if self.geometry == "mesh" else self.geometry

    @property
    def shown_geometry(self) -> Geometry:
        return self.geometry if self.document.meshed else self.grown_geometry

    def key(self, creature: int, draft: bool = True, rigged: bool = False) -> ModelKey:
        """Of the model to show. A bound mesh has only the one."""
        if self.geometry == "mesh" and creature in self.document.meshed:
            return ModelKey(creature, "mesh", False)
        return ModelKey(creature, self.grown_geometry, draft, rigged)

    def set_geometry(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.changed.emit()

    def undo(self) -> None:
        if (label := self.document.undo_label) and self.attempt(self.document.undo):
            self.announced.emit(f"Undone: {label}")

    def redo(self) -> None:
        if (label := self.document.redo_label) and self.attempt(self.document.redo):
            self.announced.emit(f"Redone: {label}")

    def roll(self) -> None:
        self._hatch("Rolling", self.document.plan_roll)

    def breed(self) -> None:
        if self.document.parents:
            self._hatch("Breeding", self.document.plan_breeding)
        elif self.document.members:
            self.announced.emit("Click at least one creature first, to pick it as a parent.")

    def blend_grid(self) -> None:
        self._hatch("Blending", self.document.plan_blending)

    def add_files(self, paths: Sequence[Path]) -> None:
        """Every file that can be read is added, and the others are named in one message."""

        pool, problems, notes = self.document.pool, list[str](), list[str]()

        def steps() -> Iterator[Creature | None]:
            for path in paths:
                try:
                    source = read_source(path)
                    creature = source.creature()
                    if source.bound and not creature_import.exported_from(pool, source):
                        future = self.models.submit(creature_import.with_recovered_mesh, source)
                        yield from (None for _ in poll(future))
                        creature, note = future.result()
                        notes.extend(filter(None, [note]))
                    yield creature
                except FileError as error:
                    problems.append(str(error))

        def keep(creatures: list[Creature]) -> None:
            log = self.document.add(creatures)
            self._report(creature_import.summary(len(creatures), log), notes + log.notes)

        def then(creatures: list[Creature]) -> None:
            if creatures:
                self.attempt(keep, creatures)
            if problems:
                more = len(problems) - _MOST_PROBLEMS_SHOWN
                self.failed.emit("\n\n".join(problems[:_MOST_PROBLEMS_SHOWN] + [f"And {more} more."] * (more > 0)))

        self.run("Reading", steps(), len(paths), then)

    def export(
        self,
        creature_ids: Sequence[int],
        folder: Path,
        options: ExportOptions | PictureOptions | CreatureFileOptions,
        poses: Mapping[int, Pose],
        replacing: bool = False,
    ) -> None:
        """`poses` are those on show, for a static mesh or a concept sheet."""
        frozen = isinstance(options, ConceptOptions) or (isinstance(options, ExportOptions) and options.static)

        def fetch(creature_id: int) -> Creature:
            if isinstance(options, CreatureFileOptions):
                return (self.document.pool.whole if options.whole else self.document.pool.creature)(creature_id)
            creature = self._creature(creature_id, options.geometry == "mesh")
            pose = poses.get(creature_id) if frozen else None
            return creature if pose is None else replace(creature, animation=replace(creature.animation, pose=pose))

        def then(results: list[Exported | Path]) -> None:
            only = results[0]
            for done in results:
                if isinstance(done, Exported):
                    notes.extend(f"{done.path.name}: {note}" for note in done.notes)
            if len(results) > 1:
                self._report(f"Exported {len(results)} creatures to {folder}", notes)
            elif isinstance(only, Exported):
                self._report(f"Exported {only.path} ({only.contents})", notes)
            else:
                self._report(f"Saved {only}", notes)

        creatures, notes = map(fetch, creature_ids), list[str]()
        destination = Destination(folder, notes.append, replace=replacing and isinstance(options, ExportOptions))
        workers = self.models.workers, self.models.count
        if isinstance(options, CreatureFileOptions):
            self.run("Saving", batch_export.save_all(creatures, destination), len(creature_ids), then)
        elif isinstance(options, PictureOptions):
            self.run(
                "Drawing", batch_export.draw_all(creatures, destination, options, *workers), len(creature_ids), then
            )
        else:
            steps = batch_export.export_all(creatures, destination, options, *workers, lenient=True)
            self.run("Exporting", steps, len(creature_ids), then)

    def merge(self, path: Path) -> None:
        document, log = self.document, ChangeLog()

        def finish() -> None:
            if self.open and self.document is document:
                if log:
                    self.attempt(document.merged, log)
                if log or not job.error:
                    self._report(merging.summary(log, path.name), log.notes)

        job = self.run("Merging", merging.merge(document.pool, path, log), 0, lambda _: None)
        job.ended.connect(finish)  # also when it is cancelled or fails, so that what did arrive can be undone

    def back_up(self, path: Path) -> None:
        steps = map(back_up, [self.document.pool.path], [path])
        self.run("Backing up", steps, 0, lambda _: self.announced.emit(f"Backed up to {path}"))

    def purge(self, creature_ids: Sequence[int]) -> None:
        """Erases those of the trash that the artist has agreed to."""
        document = self.document

        def steps() -> Iterator[str]:
            with Pool(document.pool.path) as pool:  # a connection of its own, so that the window can still read
                yield trash.summary(pool, *trash.purge(pool, creature_ids))

        job = self.run("Emptying the trash", steps(), 0, lambda reports: self.announced.emit(reports[0]))
        job.ended.connect(lambda: self.attempt(document.purged))

    def run_apart(self, doing: str, size: int, then: Callable[[T], None], task: Callable[..., T], *given: Any) -> Job:
        """One task for a worker, on `size` bytes. A large one gets a process that cancelling can end."""
        steps = run_isolated(task, *given) if size > _LARGE_BYTES else poll(self.models.submit(task, *given))
        return self.run(doing, steps, 0, lambda results: then(results[0]))

    def _creature(self, creature_id: int, with_mesh: bool) -> Creature:
        return (self.document.pool.with_mesh if with_mesh else self.document.pool.creature)(creature_id)

    def _report(self, summary: str, notes: list[str]) -> None:
        self.announced.emit(summary)
        if notes:
            self.reported.emit(summary, notes)

    def _hatch(self, doing: str, plan: Callable[[], PendingGeneration], for_good: bool = False) -> None:
        if self._brooding in self.jobs:
            return
        try:
            pending = self.prefetcher.instead_of(plan())
        except BeastwrightError as error:
            self.failed.emit(str(error))
            return

        def keep(creatures: list[Creature]) -> None:
            self.document.add(creatures, pending.origin, pending.parents, pending.surprises)
            if for_good:
                self.document.forget_edits()

        def then(creatures: list[Creature]) -> None:
            self._anticipate([creature.genome for creature in creatures])  # saving them takes a moment
            self.attempt(keep, creatures)

        self._brooding = self.run(doing, pending.creatures, pending.count, then)

    def _anticipate(self, genomes: list[Genome]) -> None:
        self.models.anticipate(genomes[:PAGE], self.grown_geometry)

    def run(self, doing: str, steps: Iterator[Any], total: int, then: Callable[[list[Any]], None]) -> Job:
        job = Job(doing, steps, total, then)
        job.setParent(self)
        job.advanced.connect(self.jobs_changed)
        job.finished.connect(self._reap)
        self.jobs.append(job)
        job.start()
        self.jobs_changed.emit()
        return job

    def _reap(self) -> None:
        job = self.sender()
        if not isinstance(job, Job) or job not in self.jobs:
            return
        job.wait()
        job.deleteLater()
        self.jobs.remove(job)
        self.jobs_changed.emit()
        job.ended.emit()
        if job.quiet:
            return
        if isinstance(job.error, BeastwrightError):
            self.failed.emit(str(job.error))
        elif job.error:
            raise job.error
        elif job.cancelled:
            done = f" after {len(job.results)} of {job.total}" * bool(job.total)
            self.announced.emit(f"{job.doing} was cancelled{done}.")
        else:
            job.then(job.results)

    def _close_pool(self) -> None:
        for job in self.jobs:
            job.cancel()
            job.wait()
            job.deleteLater()
        self.jobs.clear()
        self.jobs_changed.emit()
        self.prefetcher.stop()
        self.preview.stop()
        self.models.forget()
        self.thumbnails.forget()
        if self._lock:
            self.document.pool.close()
            self._lock.release()
            self._lock = None
