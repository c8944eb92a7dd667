"""The pool's SQLite file: opening and copying it safely, and its errors in plain words."""

import json
import logging
import os
import secrets
import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal
from weakref import WeakSet

from beastwright.core.errors import FileError, PoolError, quoted
from beastwright.core.files import explained, free_path, replacing
from beastwright.core.pool import journal, schema

Mode = Literal["create", "write", "read", "raw"]
"""`read` changes nothing, and sees an older pool as if it were upgraded. `raw` sees it as it is."""
BACKUP_SETTING = "backup"
_BUSY_SECONDS = 10
_STEPS_BETWEEN_CHECKS = 10_000
_MISTYPED = """SELECT printf('"%w"', tables.name),
        group_concat(printf('typeof("%w") != %Q', columns.name, lower(columns.type)), ' OR ')
    FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND columns.type IN ('INTEGER', 'REAL', 'TEXT') AND columns."notnull"
    GROUP BY tables.name"""
"""It lists each table, with the condition that a row has a value of the wrong type."""


class Connection(sqlite3.Connection):
    path: Path
    upgrade_note = ""

    def close(self) -> None:
        _CONNECTIONS.discard(self)
        super().close()


_CONNECTIONS = WeakSet[Connection]()


def connect(path: Path, mode: Mode, cancelled: Callable[[], bool] | None = None) -> Connection:
    """Opens a sound pool. Any other file is refused untouched. Checking and upgrading can be `cancelled`."""
    try:
        _prepare(path, mode == "create")
        with reported(path):
            connection = _open(path)
            try:
                connection.set_progress_handler(cancelled, _STEPS_BETWEEN_CHECKS)
                connection = _current(connection, path, mode)
                connection.set_progress_handler(None, 0)
                return connection
            except BaseException:
                connection.close()
                raise
    except FileError as error:
        raise PoolError(str(error)) from error


def is_open_here(path: Path) -> bool:
    """Tells whether a connection of this process has it open."""
    return path.resolve() in {connection.path for connection in list(_CONNECTIONS)}


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """A transaction that starts inside another is part of the outer one."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        connection.rollback()


@contextmanager
def copied(connection: sqlite3.Connection, path: Path, source_name: str | None = None) -> Iterator[Path]:
    """Yields a scratch file with the pool as of one moment, and then moves it to `path`.

    Its briefs get new tokens, so that it holds no link that works. With `source_name`, it is marked as that pool's
    backup. Its change counter is random, so that no other file's journal is taken for its own.
    """
    counter = secrets.randbelow(2**32)
    with replacing(path) as scratch:
        with reported(path):
            connection.execute("VACUUM INTO ?", [str(scratch.absolute())])
            with closing(sqlite3.connect(scratch, isolation_level=None)) as copy:
                copy.execute("PRAGMA secure_delete = ON")
                if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'briefs'").fetchone():
                    fresh = "lower(hex(randomblob(16)))"
                    copy.execute(f"UPDATE briefs SET token = {fresh}, secret = {fresh}, link = ''")
                if source_name:
                    mark = json.dumps({"of": source_name, "counter": counter})
                    copy.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [BACKUP_SETTING, mark])
        journal.set_change_counter(scratch, counter)
        yield scratch
        journal.set_foreign_journal_aside(path.resolve())


@contextmanager
def reported(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into a `PoolError` that names the file, the cause and the fix."""
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's message quotes a damaged schema.
        raise damaged(path) from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code & 0xFF == sqlite3.SQLITE_NOTADB:
            raise _not_a_pool(path) from error
        if code & 0xFF == sqlite3.SQLITE_CORRUPT:
            raise damaged(path) from error
        causes = {
            sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
            sqlite3.SQLITE_IOERR: "the disk did not read or write. Check that it is plugged in and has space",
            sqlite3.SQLITE_READONLY: "it or its folder is read-only. Make it writable, or copy it to a folder that is",
            sqlite3.SQLITE_READONLY_DBMOVED: "it was moved or replaced while it was open. Open it again",
            sqlite3.SQLITE_CANTOPEN: "it or its journal cannot be opened. Check whether its folder is read-only",
            sqlite3.SQLITE_INTERRUPT: "opening it was cancelled",
            sqlite3.SQLITE_BUSY: "another program is using it. Wait a moment and try again",
        }
        cause = causes.get(code) or causes.get(code & 0xFF) or f"SQLite reports {quoted(str(error), 200)}"
        raise PoolError(f"Cannot use {path}: {cause}.") from error


def damaged(path: Path) -> PoolError:
    return PoolError(f"The pool {path} is damaged, and has been left as it is. Restore it from a backup.")


def writable(path: Path) -> bool:
    """Saving needs the folder too, for the journal."""
    effective = os.access in os.supports_effective_ids
    return all(os.access(each, os.W_OK, effective_ids=effective) for each in (path, path.resolve().parent))


def _not_a_pool(path: Path) -> PoolError:
    return PoolError(f"{path} is not a Beastwright pool, and has been left as it is. Choose another file.")


def _prepare(path: Path, create: bool) -> None:
    with explained(path, "open"):
        if create and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        elif stat.S_ISDIR(path.stat().st_mode):
            raise PoolError(f"Cannot open {path}: it is a folder. Name a file.")
        if not is_open_here(path):
            journal.set_foreign_journal_aside(path.resolve())


def _open(path: Path) -> Connection:
    connection = sqlite3.connect(
        path.absolute(), _BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=Connection
    )
    connection.path = path.resolve()
    _CONNECTIONS.add(connection)
    return connection


def _ask(connection: sqlite3.Connection, query: str) -> Any:
    return connection.execute(query).fetchone()[0]


def _current(connection: Connection, path: Path, mode: Mode) -> Connection:
    version = _checked_version(connection, path, mode == "create")
    # The rollback journal stays, because a write-ahead log does not work on a network drive.
    for pragma in (
        "foreign_keys = ON",
        "synchronous = EXTRA",  # FULL does not sync the journal's deletion, so a power cut could undo a commit
        "fullfsync = ON",  # on macOS, a plain fsync leaves the data in the drive's cache
        "cache_spill = OFF",  # readers are then locked out only during the commit itself
        "secure_delete = ON",
    ):
        connection.execute(f"PRAGMA {pragma}")
    if mode == "raw":
        return connection
    if _has_mistyped_value(connection):
        raise damaged(path)
    if version < schema.VERSION and version and (mode == "read" or not writable(path)):
        connection = _upgraded_copy(connection)
        connection.execute("PRAGMA query_only = ON")
    elif version < schema.VERSION:
        if version:
            copy = free_path(path.with_stem(f"{path.stem} (format {version})"))
            with copied(connection, copy) as scratch:
                scratch.chmod(stat.S_IMODE(path.stat().st_mode))
        with transaction(connection):
            schema.migrate(connection)
        if version:
            connection.upgrade_note = f"{path.name} has been upgraded. For earlier releases, {copy.name} is as it was."
            logging.getLogger(__name__).warning(connection.upgrade_note)
    elif mode == "read":
        connection.execute("PRAGMA query_only = ON")
    return connection


def _checked_version(connection: sqlite3.Connection, path: Path, create: bool) -> int:
    """It is 0 for an empty file that may become a pool."""
    ours = _ask(connection, "PRAGMA application_id") == schema.APPLICATION_ID
    if not ours and (not create or path.stat().st_size):
        # Another program may have created the pool between those two looks.
        ours = create and _ask(connection, "PRAGMA application_id") == schema.APPLICATION_ID
        if not ours:
            raise _not_a_pool(path)
    version = int(_ask(connection, "PRAGMA user_version"))
    if version > schema.VERSION:
        raise PoolError(f"{path} was saved by a newer Beastwright (format {version}). Update to open it.")
    if _ask(connection, "PRAGMA quick_check(1)") != "ok":
        raise damaged(path)
    return version


def _has_mistyped_value(connection: sqlite3.Connection) -> bool:
    """SQLite lets another program store text in a column of numbers. Blobs are checked as each is read."""
    for table, condition in connection.execute(_MISTYPED).fetchall():
        if connection.execute(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1").fetchone():
            return True
    return False


def _upgraded_copy(connection: Connection) -> Connection:
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False, factory=Connection)  # a temporary file
    with closing(connection):
        connection.backup(copy)
    with transaction(copy):
        schema.migrate(copy)
    return copy
