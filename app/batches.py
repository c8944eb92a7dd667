"""Work on many creatures at once. The window and the command line both call these."""

from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from pathlib import Path

from beastwright.app import memory
from beastwright.app.workers import in_order, prepare_model
from beastwright.core.creature import Creature, save_creature
from beastwright.core.files import write_atomically
from beastwright.rig.formats.destination import Destination
from beastwright.rig.formats.options import Exported, ExportOptions
from beastwright.viewer.film_options import FilmOptions


def save_all(creatures: Iterable[Creature], folder: Path) -> Generator[Path, None, None]:
    destination = Destination(folder)
    for creature in creatures:
        path = destination.path(creature, "creature")
        save_creature(creature, path)
        yield path


def export_all(
    creatures: Iterable[Creature], folder: Path, options: ExportOptions, workers: Executor | None, ahead: int
) -> Generator[Exported, None, None]:
    destination = Destination(folder)
    tasks = ((creature, destination.path(creature, options.format), options) for creature in creatures)
    return in_order(_export, tasks, workers, ahead)


def film_all(
    creatures: Iterable[Creature], folder: Path, options: FilmOptions, workers: Executor | None, ahead: int
) -> Generator[Path, None, None]:
    """A film for each."""
    destination = Destination(folder)
    return in_order(_film, ((c, destination.path(c, options.format), options) for c in creatures), workers, ahead)


def _film(creature: Creature, path: Path, options: FilmOptions) -> Path:
    from beastwright.viewer.film import film

    write_atomically(path, film([creature], [prepare_model(creature.genome, options.geometry, False)], options))
    memory.release()
    return path


def _export(creature: Creature, path: Path, options: ExportOptions) -> Exported:
    # Only the process that meshes pays for the import.
    from beastwright.rig.formats.export import write_export

    exported = write_export(creature, path, options)
    memory.release()
    return exported
