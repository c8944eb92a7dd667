"""Backs a pool up, without ever replacing someone's work."""

import json
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

from beastwright.core.errors import PoolError
from beastwright.core.files import explained
from beastwright.core.pool import database, journal

LOCK_SECONDS = 120
"""A window touches its pool's lock file more often than this. An older lock has been left behind."""


def lock_path(pool: Path) -> Path:
    return Path(f"{pool.resolve()}.lock")


def back_up(source: Path, path: Path) -> None:
    """Writes a whole copy as of one moment, even while the pool is in use.

    The only file that it replaces is an earlier backup of the same pool that has not been saved to since.
    """
    with closing(database.connect(source, "raw")) as pool, explained(path, "write"):
        _check_replaceable(pool, source, path)
        with database.copied(pool, path, source.resolve().name) as scratch:
            scratch.chmod(stat.S_IMODE(source.stat().st_mode) | stat.S_IWUSR)
            _check_replaceable(pool, source, path)  # a large pool takes a while to copy


def _check_replaceable(pool: sqlite3.Connection, source: Path, path: Path) -> None:
    def refuse(reason: str) -> PoolError:
        return PoolError(f"{path} {reason}, and has been left as it is. Choose another name for the backup.")

    if not path.exists():
        return
    if path.samefile(source):
        raise refuse("is the pool itself")
    lock = lock_path(path)
    if database.is_open_here(path) or (lock.exists() and time.time() - lock.stat().st_mtime < LOCK_SECONDS):
        raise refuse("is open")
    generations = "SELECT created FROM generations"
    with closing(database.connect(path, "raw")) as other, database.reported(path):
        row = other.execute("SELECT value FROM settings WHERE key = ?", [database.BACKUP_SETTING]).fetchone()
        theirs = set(other.execute(generations))
    with database.reported(source):
        mark, ours = json.loads(row[0]) if row else {}, set(pool.execute(generations))
    if mark and mark["counter"] != journal.change_counter(path):
        raise refuse("has been worked in since it was made as a backup")
    if mark.get("of") != source.resolve().name or not theirs <= ours:
        raise refuse(f"is not an earlier backup of {source}")
