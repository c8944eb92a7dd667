"""A pool's tables, and the migrations that bring an older pool up to date. `docs/files.md` describes them."""

import json
import re
import sqlite3
import zlib
from functools import lru_cache

from beastwright.core.digests import birth_id, digest, genome_digest
from beastwright.core.files import MAX_JSON_BYTES
from beastwright.core.marks import folded

APPLICATION_ID = 0x42575250  # "BWRP"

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
    (
        "ALTER TABLE creatures ADD COLUMN uid TEXT NOT NULL DEFAULT ''",  # the id in its .creature file
        "ALTER TABLE creatures ADD COLUMN genes TEXT NOT NULL DEFAULT ''",  # the digest of its genome
        "UPDATE creatures SET uid = stored(document, 'uid'), genes = stored(document, 'genes')",
        "CREATE INDEX creatures_by_genes ON creatures (genes, name_key)",
        "CREATE INDEX creatures_by_uid ON creatures (uid)",
        """CREATE TABLE former_names (
            creature INTEGER NOT NULL REFERENCES creatures,
            name TEXT NOT NULL,
            name_key TEXT NOT NULL,
            renamed INTEGER NOT NULL,  -- 1 if the artist changed it, and 0 if the pool numbered it
            PRIMARY KEY (creature, name)
        ) WITHOUT ROWID""",
        "CREATE INDEX former_names_by_key ON former_names (name_key)",
        """INSERT INTO former_names SELECT id, first, folded(first), NOT is_numbered(name, first)
            FROM (SELECT id, name, stored(document, 'name') AS first FROM creatures) WHERE first NOT IN ('', name)""",
        """CREATE TABLE absent_parents (  -- those that a creature's file names and the pool does not have yet
            child INTEGER NOT NULL REFERENCES creatures,
            position INTEGER NOT NULL,
            name TEXT NOT NULL,
            genes TEXT NOT NULL,
            PRIMARY KEY (child, position)
        ) WITHOUT ROWID""",
        "CREATE INDEX absent_parents_by_genes ON absent_parents (genes)",
        "CREATE INDEX parentage_by_parent ON parentage (parent)",
        """CREATE TABLE former_versions (  -- the digest of each shape, animation and mesh that has been edited since
            creature INTEGER NOT NULL REFERENCES creatures,
            digest TEXT NOT NULL,
            PRIMARY KEY (creature, digest)
        ) WITHOUT ROWID""",
        "CREATE TABLE purged (uid TEXT PRIMARY KEY) WITHOUT ROWID",
        # A table of its own, because SQLite reads through a row's blob to reach a later column.
        """CREATE TABLE mesh_digests (
            creature INTEGER NOT NULL REFERENCES creatures,
            piece TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (creature, piece)
        ) WITHOUT ROWID""",
        "INSERT INTO mesh_digests SELECT creature, piece, digest(data) FROM meshes",
        # An undo could hide a creature that another program had worked on. Those can now be restored from the trash.
        """UPDATE creatures SET state = 'deleted' WHERE state = 'undone' AND (id IN (SELECT creature FROM meshes)
            OR id IN (SELECT creature FROM picks JOIN generations ON generations.id = generation WHERE NOT undone))""",
    ),
)
"""Entry n takes a pool from version n to n + 1. A released entry never changes."""
VERSION = len(MIGRATIONS)


def migrate(connection: sqlite3.Connection) -> None:
    """Call it within a transaction."""
    connection.create_function("stored", 2, lambda document, key: _stored(document).get(key, ""))
    connection.create_function("is_numbered", 2, _is_numbered)
    connection.create_function("folded", 1, folded)
    connection.create_function("digest", 1, digest)
    for migration in MIGRATIONS[connection.execute("PRAGMA user_version").fetchone()[0] :]:
        for statement in migration:
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")


@lru_cache(maxsize=1)
def _stored(packed: bytes) -> dict[str, str]:
    """A damaged document gives nothing. It is reported when it is read, so the migration can go on."""
    try:
        document = json.loads(zlib.decompressobj().decompress(packed, MAX_JSON_BYTES))
        name, genes = document["name"], genome_digest(document["genome"])
        first = genome_digest(document["original"]) if "original" in document else genes
    except (zlib.error, ValueError, TypeError, KeyError, AttributeError):
        return {}
    return {"name": name, "genes": genes, "uid": birth_id(name, first)}


def _is_numbered(name: str, first: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(first)}( \d+)+", name))
