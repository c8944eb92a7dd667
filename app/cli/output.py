"""Progress bars, messages and worker processes for the commands."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.rig.export_options import Exported
from beastwright.rig.exporters.output_paths import Destination

NO_DISPLAY_FOLDER = Path("beastwright-out")
T = TypeVar("T")
tqdm.monitor_interval = 0  # no watchdog thread: every step here is slow enough to refresh the bar itself


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def say_contents(done: Exported) -> None:
    for line in (done.contents, *done.notes):
        say(f"{done.path.name}: {line}")


def progress(items: Iterable[T], total: int, doing: str, unit: str = "creatures") -> Iterable[T]:
    return tqdm(items, doing, total, leave=False, delay=0.5, unit=f" {unit}", disable=None)


def save_all(creatures: Iterable[Creature], count: int, folder: Path) -> None:
    from beastwright.app.tasks import batch_export

    for path in progress(batch_export.save_all(creatures, Destination(folder, say)), count, "Writing"):
        tqdm.write(str(path))


def ending_of(path: Path, what: str, *endings: str) -> str:
    """Return the path's suffix without its dot, or raise if it is not one of `endings`."""
    if (ending := path.suffix.lower().removeprefix(".")) not in endings:
        raise FileError(f"{path} does not end in .{' or .'.join(endings)}, as {what} has to. Change the name.")
    return ending


@contextmanager
def some_workers(jobs: int | None, tasks: int) -> Iterator[tuple[Executor | None, int]]:
    count = min(jobs or usual_workers(), tasks)
    if count < 2:
        yield None, 1
        return
    with start_workers(count) as workers:
        yield workers, 3 * count
