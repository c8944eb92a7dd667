"""The background jobs that move creatures into and out of the open pool, and back it up."""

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

from beastwright.app.window.context import AppContext

_MOST_PROBLEMS_SHOWN = 5


def add_creature_files(context: AppContext, paths: Sequence[Path]) -> None:
    """Every file that can be read is added, and the others are named in one message."""

    pool, problems, notes = context.document.pool, list[str](), list[str]()

    def steps() -> Iterator[Creature | None]:
        for path in paths:
            try:
                source = read_source(path)
                creature = source.creature()
                if source.bound and not creature_import.exported_from(pool, source):
                    future = context.models.submit(creature_import.with_recovered_mesh, source)
                    yield from (None for _ in poll(future))
                    creature, note = future.result()
                    notes.extend(filter(None, [note]))
                yield creature
            except FileError as error:
                problems.append(str(error))

    def keep(creatures: list[Creature]) -> None:
        log = context.document.add(creatures)
        context.report(creature_import.summary(len(creatures), log), notes + log.notes)

    def then(creatures: list[Creature]) -> None:
        if creatures:
            context.attempt(keep, creatures)
        if problems:
            shown = problems[:_MOST_PROBLEMS_SHOWN]
            if more := len(problems) - len(shown):
                shown.append(f"And {more} more.")
            context.failed.emit("\n\n".join(shown))

    context.run("Reading", steps(), len(paths), then)

def export_creatures(
    context: AppContext,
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
            return (context.document.pool.whole if options.whole else context.document.pool.creature)(creature_id)
        creature = context.creature(creature_id, options.geometry == "mesh")
        pose = poses.get(creature_id) if frozen else None
        return creature if pose is None else replace(creature, animation=replace(creature.animation, pose=pose))

    def then(results: list[Exported | Path]) -> None:
        only = results[0]
        for done in results:
            if isinstance(done, Exported):
                notes.extend(f"{done.path.name}: {note}" for note in done.notes)
        if len(results) > 1:
            context.report(f"Exported {len(results)} creatures to {folder}", notes)
        elif isinstance(only, Exported):
            context.report(f"Exported {only.path} ({only.contents})", notes)
        else:
            context.report(f"Saved {only}", notes)

    creatures, notes = map(fetch, creature_ids), list[str]()
    destination = Destination(folder, notes.append, replace=replacing and isinstance(options, ExportOptions))
    workers = context.models.workers, context.models.count
    if isinstance(options, CreatureFileOptions):
        context.run("Saving", batch_export.save_all(creatures, destination), len(creature_ids), then)
    elif isinstance(options, PictureOptions):
        context.run(
            "Drawing", batch_export.draw_all(creatures, destination, options, *workers), len(creature_ids), then
        )
    else:
        steps = batch_export.export_all(creatures, destination, options, *workers, lenient=True)
        context.run("Exporting", steps, len(creature_ids), then)

def merge_pool(context: AppContext, path: Path) -> None:
    document, log = context.document, ChangeLog()

    def finish() -> None:
        if context.open and context.document is document:
            if log:
                context.attempt(document.merged, log)
            if log or not job.error:
                context.report(merging.summary(log, path.name), log.notes)

    job = context.run("Merging", merging.merge(document.pool, path, log), 0, lambda _: None)
    job.ended.connect(finish)  # also when it is cancelled or fails, so that what did arrive can be undone

def back_up_pool(context: AppContext, path: Path) -> None:
    steps = map(back_up, [context.document.pool.path], [path])
    context.run("Backing up", steps, 0, lambda _: context.announced.emit(f"Backed up to {path}"))

def empty_trash(context: AppContext, creature_ids: Sequence[int]) -> None:
    """Erases those of the trash that the artist has agreed to."""
    document = context.document

    def steps() -> Iterator[str]:
        with Pool(document.pool.path) as pool:  # a connection of its own, so that the window can still read
            yield trash.summary(pool, *trash.purge(pool, creature_ids))

    job = context.run("Emptying the trash", steps(), 0, lambda reports: context.announced.emit(reports[0]))
    job.ended.connect(lambda: context.attempt(document.purged))

