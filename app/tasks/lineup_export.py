"""Builds the creatures of a lineup and saves its picture, for the window and the command line."""

from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from beastwright.app.tasks.process_pool import poll_map
from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.core import malloc
from beastwright.core.creature import Creature
from beastwright.core.files import write_atomically
from beastwright.rig.exporters.output_paths import Destination
from beastwright.viewer.images.options import LineupOptions

if TYPE_CHECKING:
    from beastwright.viewer.scene.model import RenderModel

_MOST_FINISHED = 9  # More creatures are each too small on the page to need the finished skin.


def save_lineup(
    creatures: Iterable[Creature],
    destination: Destination,
    options: LineupOptions,
    workers: Executor | None,
    ahead: int,
) -> Generator["RenderModel | Path | None", None, None]:
    """Yields each creature's model, and then the picture's path. It yields None at intervals while it waits."""
    draft, models = len(options.captions) > _MOST_FINISHED, []
    tasks = ((each.genome, options.geometry, draft, False, each.bound, True) for each in creatures)
    with closing(poll_map(build_model_task, tasks, workers, ahead)) as building:
        for model in building:
            if model:
                models.append(model)
            yield model
    with closing(poll_map(_draw, [(models, options)], workers, 1)) as drawing:
        for png in drawing:
            yield None
            if png:
                write_atomically(path := destination.path(options.title + options.ending, options.format), png)
                yield path


def _draw(models: Sequence["RenderModel"], options: LineupOptions) -> bytes:
    from beastwright.viewer.images.lineup import lineup_png

    png = lineup_png(models, options)
    malloc.release()
    return png
