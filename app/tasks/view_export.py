"""Saves a captured view, for the window and the command line."""

import os
import signal
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from beastwright.app.tasks.process_pool import poll, start_workers
from beastwright.core.files import replacing
from beastwright.viewer.images.captured_view import CapturedView, SaveViewOptions

STEPS = 100
_writing: list[Iterator[float]] = []  # in the process that draws


def save_view(
    path: Path, view: CapturedView, options: SaveViewOptions, isolated: bool
) -> Generator[bool | None, None, None]:
    """Yields True for each of `STEPS`, and None whenever it may be cancelled, which leaves `path` as it was.

    If `isolated`, it draws in a new process, which cancelling ends.
    """
    done = 0
    with replacing(path) as scratch:
        scratch.touch()  # A folder that cannot be written to is reported before anything is drawn.
        with closing((_write_isolated if isolated else _write)(scratch, view, options)) as fractions:
            for fraction in fractions:
                due = done if fraction is None else min(int(STEPS * fraction), STEPS - 1)
                yield from [True] * (due - done)
                yield None
                done = due
        yield from [True] * (STEPS - done)


def _write(path: Path, view: CapturedView, options: SaveViewOptions) -> Generator[float, None, None]:
    from beastwright.viewer.images.view_picture import write_view  # The window never loads the meshing libraries.

    yield from write_view(path, view, options)


def _write_isolated(path: Path, view: CapturedView, options: SaveViewOptions) -> Generator[float | None, None, None]:
    with start_workers(1) as worker:
        process = worker.submit(os.getpid).result()
        future = worker.submit(_begin, path, view, options)
        try:
            while True:
                yield from poll(future)
                if future.result() is None:
                    return
                future = worker.submit(_advance)
        finally:
            if not future.done():
                os.kill(process, signal.SIGTERM)


def _begin(path: Path, view: CapturedView, options: SaveViewOptions) -> float | None:
    _writing.append(_write(path, view, options))
    return _advance()


def _advance() -> float | None:
    return next(_writing[0], None)
