"""Saves, exports and draws many creatures at once, for the window and the command line."""

from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path

from beastwright.app.tasks.process_pool import ordered_map
from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.core import malloc
from beastwright.core.creature import Creature, save_creature
from beastwright.core.files import write_atomically
from beastwright.rig.animation.clip_library import clip_names
from beastwright.rig.export_options import Exported, ExportOptions
from beastwright.rig.exporters.included_work import export_path
from beastwright.rig.exporters.output_paths import Destination
from beastwright.rig.exporters.work_digests import work_in
from beastwright.rig.motion.clip_catalogue import CLIP_SETS, OWN_SET
from beastwright.viewer.images.options import FilmOptions, PictureOptions


def save_all(creatures: Iterable[Creature], destination: Destination) -> Generator[Path, None, None]:
    for creature in creatures:
        path = destination.path(creature.name, "creature", partial(work_in, creature))
        save_creature(creature, path)
        yield path


def export_all(
    creatures: Iterable[Creature],
    destination: Destination,
    options: ExportOptions,
    workers: Executor | None,
    ahead: int,
    lenient: bool = False,
) -> Generator[Exported, None, None]:
    """If `lenient`, a clip that a creature lacks is passed over, and is no error."""

    def task(creature: Creature) -> tuple[Creature, Path, ExportOptions, bool]:
        own = options
        if lenient and options.clips:
            names = {*clip_names(creature), *CLIP_SETS, OWN_SET}
            own = replace(options, clips=[name for name in options.clips if name in names])
        return creature, export_path(destination, creature, own), own, destination.replace

    return ordered_map(_export, map(task, creatures), workers, ahead)


def draw_all(
    creatures: Iterable[Creature],
    destination: Destination,
    options: PictureOptions,
    workers: Executor | None,
    ahead: int,
) -> Generator[Path, None, None]:
    tasks = ((each, destination.path(each.name + options.ending, options.format), options) for each in creatures)
    return ordered_map(draw, tasks, workers, ahead)


def draw(creature: Creature, path: Path, options: PictureOptions) -> Path:
    from beastwright.viewer.images.animated_image import film
    from beastwright.viewer.images.concept_sheet import concept_png

    model = build_model_task(creature.genome, options.geometry, False, bound=creature.bound)
    if isinstance(options, FilmOptions):
        write_atomically(path, film([creature], [model], options))
    else:
        write_atomically(path, concept_png(creature, model, options))
    malloc.release()
    return path


def _export(creature: Creature, path: Path, options: ExportOptions, named: bool) -> Exported:
    # Only the process that meshes pays for the import.
    from beastwright.rig.exporters.export import write_export

    exported = write_export(creature, path, options, named=named)
    malloc.release()
    return exported
