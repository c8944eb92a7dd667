"""The background jobs that move creatures into and out of the open pool, and back it up."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from beastwright.app.tasks import batch_export, creature_import, lineup_export
from beastwright.app.tasks.process_pool import poll
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.background_job import one_step
from beastwright.core.animation import Pose
from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.core.pool import merge as merging
from beastwright.core.pool import trash
from beastwright.core.pool.additions import PackedCreature
from beastwright.core.pool.backup import back_up
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.pool import Pool
from beastwright.rig.export_options import CreatureFileOptions, Exported, ExportOptions
from beastwright.rig.exporters.output_paths import Destination
from beastwright.rig.importers.embedded_creature import read_source
from beastwright.viewer.images.options import ConceptOptions, LineupOptions, PictureOptions

_MOST_PROBLEMS_SHOWN = 5


def add_creature_files(context: AppContext, paths: Sequence[Path]) -> None:
    """Every file that can be read is added, and the others are named in one message."""

    pool, problems, notes = context.document.pool, list[str](), list[str]()

    def steps() -> Iterator[PackedCreature | None]:
        for path in paths:
            try:
                source = read_source(path)
                creature = source.creature()
                if source.bound and not creature_import.exported_from(pool, source):
                    future = context.scheduler.submit(creature_import.with_recovered_mesh, source)
                    yield from (None for _ in poll(future))
                    creature, note = future.result()
                    notes.extend(filter(None, [note]))
                yield PackedCreature.of(creature)
            except FileError as error:
                problems.append(str(error))

    def keep(creatures: list[PackedCreature]) -> None:
        log = context.document.adding.add(creatures)
        context.report(creature_import.summary(len(creatures), log), notes + log.notes)

    def finish(creatures: list[PackedCreature]) -> None:
        if creatures:
            context.run_edit(keep, creatures)
        if problems:
            shown = problems[:_MOST_PROBLEMS_SHOWN]
            if more := len(problems) - len(shown):
                shown.append(f"And {more} more.")
            context.failed.emit("\n\n".join(shown))

    context.jobs.run("Reading", steps(), len(paths), finish)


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
            pool = context.document.pool
            return pool.with_mesh_and_mark(creature_id) if options.whole else pool.creature(creature_id)
        creature = context.creature(creature_id, options.geometry == "mesh")
        if isinstance(options, ConceptOptions):
            creature = replace(creature, mark=context.document.pool.marks.of(creature_id))
        pose = poses.get(creature_id) if frozen else None
        return creature if pose is None else replace(creature, animation=replace(creature.animation, pose=pose))

    def report(results: list[Exported | Path]) -> None:
        only = results[0]
        context.exported.emit()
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
    workers = context.scheduler, context.scheduler.worker_count
    steps: Iterator[Exported | Path]
    if isinstance(options, CreatureFileOptions):
        title, steps = "Saving", batch_export.save_all(creatures, destination)
    elif isinstance(options, PictureOptions):
        title, steps = "Drawing", batch_export.draw_all(creatures, destination, options, *workers)
    else:
        title, steps = "Exporting", batch_export.export_all(creatures, destination, options, *workers, lenient=True)
    context.jobs.run(title, steps, len(creature_ids), report)


def save_lineup(context: AppContext, creatures: Iterable[Creature], folder: Path, options: LineupOptions) -> None:
    workers = context.scheduler, context.scheduler.worker_count
    steps = lineup_export.save_lineup(creatures, Destination(folder), options, *workers)
    total = len(options.captions) + 1
    context.jobs.run("Drawing the lineup", steps, total, lambda done: context.announced.emit(f"Saved {done[-1]}"))


def merge_pool(context: AppContext, path: Path) -> None:
    document, log = context.document, ChangeLog()

    def finish() -> None:
        if context.open and context.document is document:
            if log:
                context.run_edit(document.adding.merged, log)
            if log or not job.error:
                context.report(merging.summary(log, path.name), log.notes)

    job = context.jobs.run("Merging", merging.merge(document.pool, path, log))
    job.ended.connect(finish)  # also when it is cancelled or fails, so that what did arrive can be undone


def back_up_pool(context: AppContext, path: Path) -> None:
    steps = one_step(back_up, context.document.pool.path, path)
    context.jobs.run("Backing up", steps, 0, lambda _: context.announced.emit(f"Backed up to {path}"))


def empty_trash(context: AppContext, creature_ids: Sequence[int]) -> None:
    """Erases those of the trash that the artist has agreed to."""
    document = context.document

    def steps() -> Iterator[str]:
        with Pool(document.pool.path) as pool:  # a connection of its own, so that the window can still read
            yield trash.summary(pool, *trash.purge(pool, creature_ids))

    job = context.jobs.run("Emptying the trash", steps(), 0, lambda reports: context.announced.emit(reports[0]))
    job.ended.connect(lambda: context.run_edit(document.history.drop_purged))
