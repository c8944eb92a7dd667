"""A pool that is created for a server, and removed again if the server does not start."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beastwright.core.errors import PoolError
from beastwright.core.files import explained
from beastwright.core.pool.pool import Pool

_SQLITE_FILES = ("", "-journal", "-wal", "-shm")


@contextmanager
def provisional_pool(path: Path) -> Iterator[Pool]:
    """Opens or creates a pool. One that it created is removed, with its new folders, if it is left with no work."""
    with explained(path, "open"):
        target = path.resolve()
        existed = target.exists()
        was_blank = not existed or (target.is_file() and target.stat().st_size == 0)
        new_folders = [folder for folder in target.parents if not folder.exists()]
    has_work = False
    try:
        with Pool(path, create=True) as pool:
            has_work = True  # until it is known to have none
            try:
                yield pool
            finally:
                with suppress(PoolError):
                    has_work = bool(pool.store.run("SELECT 1 FROM briefs UNION ALL SELECT 1 FROM creatures LIMIT 1"))
    finally:
        if was_blank and not has_work:
            with suppress(OSError):
                for ending in _SQLITE_FILES:
                    Path(f"{target}{ending}").unlink(missing_ok=True)
                if existed:
                    target.touch()
                for folder in new_folders:
                    folder.rmdir()
