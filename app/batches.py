"""Work on many creatures at once. The window and the command line both call these."""

from collections.abc import Generator, Iterable
from concurrent.futures import Executor
from pathlib import Path

from beastwright.app import memory
from beastwright.app.workers import in_order
from beastwright.core.creature import Creature, save_creature
from beastwright.rig.formats.destination import Destination
from beastwright.rig.formats.options import Exported, ExportOptions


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


def _export(creature: Creature, path: Path, options: ExportOptions) -> Exported:
    # Only the process that meshes pays for the import.
    from beastwright.rig.formats.export import write_export

    exported = write_export(creature, path, options)
    memory.release()
    return exported
