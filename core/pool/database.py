"""The pool's SQLite file: opening it safely, its schema, and its errors in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beastwright.core.errors import FileError, PoolError
from beastwright.core.files import explained

APPLICATION_ID = 0x42575250  # "BWRP"
_SQLITE_MAGIC = b"SQLite format 3\0"

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE creatures (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            name_key TEXT NOT NULL,  -- the name, case-folded
            document BLOB NOT NULL,  -- the .creature file that it arrived as, zlib-compressed
            created REAL NOT NULL,
            state TEXT NOT NULL DEFAULT 'kept' CHECK (state IN ('kept', 'deleted', 'undone'))
        )""",
        "CREATE UNIQUE INDEX kept_names ON creatures (name_key) WHERE state = 'kept'",
        """CREATE TABLE generations (
            id INTEGER PRIMARY KEY,
            origin TEXT NOT NULL,  -- rolled, bred or added
            created REAL NOT NULL,
            undone INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE members (
            generation INTEGER NOT NULL REFERENCES generations,
            position INTEGER NOT NULL,
            creature INTEGER NOT NULL REFERENCES creatures,
            PRIMARY KEY (generation, position)
        ) WITHOUT ROWID""",
        "CREATE INDEX members_by_creature ON members (creature)",
        """CREATE TABLE picks (  -- the parents that a generation was bred from
            generation INTEGER NOT NULL REFERENCES generations,
            position INTEGER NOT NULL,
            creature INTEGER NOT NULL REFERENCES creatures,
            PRIMARY KEY (generation, position)
        ) WITHOUT ROWID""",
        "CREATE INDEX picks_by_creature ON picks (creature)",
        """CREATE TABLE parentage (
            child INTEGER NOT NULL REFERENCES creatures,
            position INTEGER NOT NULL,
            parent INTEGER NOT NULL REFERENCES creatures,
            PRIMARY KEY (child, position)
        ) WITHOUT ROWID""",
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    ),
    (
        """CREATE TABLE meshes (
            creature INTEGER NOT NULL REFERENCES creatures,
            piece TEXT NOT NULL,  -- sculpt, binding or paint
            data BLOB NOT NULL,
            UNIQUE (creature, piece)
        )""",
    ),
    (
        """CREATE TABLE marks (
            creature INTEGER PRIMARY KEY REFERENCES creatures,
            stars INTEGER NOT NULL DEFAULT 0,
            rated REAL NOT NULL DEFAULT 0,  -- when the stars were given
            note TEXT NOT NULL DEFAULT ''
        )""",
        """CREATE TABLE tags (
            creature INTEGER NOT NULL REFERENCES creatures,
            tag_key TEXT NOT NULL,  -- the tag, case-folded
            tag TEXT NOT NULL,
            PRIMARY KEY (creature, tag_key)
        ) WITHOUT ROWID""",
        """CREATE TABLE portraits (  -- only a cache
            creature INTEGER PRIMARY KEY REFERENCES creatures,
            version INTEGER NOT NULL,
            data BLOB NOT NULL
        )""",
        "ALTER TABLE members ADD COLUMN surprise INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX listing ON creatures (state, id, name)",
    ),
    (
        """CREATE TABLE briefs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            text TEXT NOT NULL,
            text_key TEXT NOT NULL UNIQUE,  -- the text, case-folded and with single spaces
            terms TEXT NOT NULL,  -- JSON
            token TEXT NOT NULL,  -- in the link
            secret TEXT NOT NULL,  -- signs tickets
            link TEXT NOT NULL DEFAULT '',  -- where it was last served
            created REAL NOT NULL
        )""",
        """CREATE TABLE heats (  -- the generations of a brief
            brief INTEGER NOT NULL REFERENCES briefs ON DELETE CASCADE,
            number INTEGER NOT NULL,
            started REAL NOT NULL,
            hurried INTEGER NOT NULL DEFAULT 0,  -- it is to end without waiting for its minimums
            PRIMARY KEY (brief, number)
        ) WITHOUT ROWID""",
        """CREATE TABLE candidates (
            id INTEGER PRIMARY KEY,
            brief INTEGER NOT NULL REFERENCES briefs ON DELETE CASCADE,
            name TEXT NOT NULL,
            document BLOB NOT NULL  -- as in creatures
        )""",
        "CREATE INDEX candidates_by_brief ON candidates (brief, name)",
        """CREATE TABLE entrants (
            candidate INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
            number INTEGER NOT NULL,  -- of a heat that it is in
            PRIMARY KEY (candidate, number)
        ) WITHOUT ROWID""",
        """CREATE TABLE pictures (
            candidate INTEGER PRIMARY KEY REFERENCES candidates ON DELETE CASCADE,
            still BLOB NOT NULL,  -- WebP; empty if it could not be drawn
            film BLOB NOT NULL  -- WebP; emptied two heats after its last
        )""",
        """CREATE TABLE ratings (
            candidate INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
            ticket TEXT NOT NULL,
            number INTEGER NOT NULL,  -- of the heat
            score INTEGER NOT NULL CHECK (score BETWEEN 0 AND 5),
            rater TEXT NOT NULL,
            time REAL NOT NULL,
            PRIMARY KEY (candidate, ticket)
        ) WITHOUT ROWID""",
    ),
)
"""Entry n takes a pool from version n to n + 1. A released entry never changes."""


def connect(path: Path, create: bool) -> sqlite3.Connection:
    """A connection to a sound, current pool. Any other file is refused untouched."""
    try:
        check_header(path, create)
    except FileError as error:
        raise PoolError(str(error)) from error
    with reported(path):
        connection = sqlite3.connect(path, isolation_level=None, timeout=2, check_same_thread=False)
    try:
        with reported(path):
            if _checked_version(connection, path) < len(MIGRATIONS):
                connection = _migrated(connection)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. One that starts inside another is part of the outer one."""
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
def reported(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into a `PoolError` that names the file, the cause and the fix."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise damaged(path) from error
        read_only = "it or its folder is read-only. Make it writable, or copy the pool to a folder that is"
        cause = {
            sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
            sqlite3.SQLITE_IOERR: "the disk is full, failing or unplugged. Check it and try again",
            sqlite3.SQLITE_READONLY: read_only,
            sqlite3.SQLITE_CANTOPEN: read_only,
            sqlite3.SQLITE_BUSY: "another program is writing to it. Wait a moment and try again",
        }.get(code, str(error))
        raise PoolError(f"Cannot save to {path}: {cause}. Everything saved before is safe.") from error


def damaged(path: Path) -> PoolError:
    return PoolError(f"The pool {path} is damaged, and has been left as it is. Restore it from a backup.")


def writable(path: Path) -> bool:
    """Saving needs the folder too, for the journal."""
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)


def _not_a_pool(path: Path) -> PoolError:
    return PoolError(f"{path} is not a Beastwright pool, and has been left as it is. Choose another file.")


def check_header(path: Path, create: bool) -> None:
    with explained(path, "open"):
        if create and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            return
        with path.open("rb") as file:
            start = file.read(len(_SQLITE_MAGIC))
    if start != _SQLITE_MAGIC and (start or not create):
        raise _not_a_pool(path)


def _checked_version(connection: sqlite3.Connection, path: Path) -> int:
    def ask(query: str) -> int:
        return int(connection.execute(query).fetchone()[0])

    if ask("PRAGMA application_id") != APPLICATION_ID and ask("SELECT count(*) FROM sqlite_master"):
        raise _not_a_pool(path)
    version = ask("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise PoolError(f"{path} was saved by a newer Beastwright (format {version}). Update to open it.")
    if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise damaged(path)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    return version


def _migrated(connection: sqlite3.Connection) -> sqlite3.Connection:
    """An older pool that cannot be written to is read through a copy in memory, which cannot be either."""
    try:
        _migrate(connection)
        return connection
    except sqlite3.OperationalError as error:
        read_only = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
        if not read_only or not connection.execute("PRAGMA user_version").fetchone()[0]:
            raise
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.backup(copy)
    connection.close()
    _migrate(copy)
    copy.execute("PRAGMA query_only = ON")
    return copy


def _migrate(connection: sqlite3.Connection) -> None:
    with transaction(connection):
        for migration in MIGRATIONS[connection.execute("PRAGMA user_version").fetchone()[0] :]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
