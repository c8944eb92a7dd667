"""Tells whether anything that an import or a merge brought has been worked on since."""

import json

from beastwright.core.digests import digest
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.pool import Pool

_AMONG = "IN (SELECT value FROM json_each(?))"
_LIVE = "JOIN generations ON generations.id = generation AND NOT undone"
_OF_CHANGED = (
    f"SELECT id, name, state, document FROM creatures WHERE id {_AMONG}",
    f"SELECT creature, stars, note FROM marks WHERE (stars OR note != '') AND creature {_AMONG}",
    f"SELECT creature, tag FROM tags WHERE creature {_AMONG}",
    f"SELECT creature, piece, digest FROM mesh_digests WHERE creature {_AMONG}",
)
_OF_ADDED = (
    f"SELECT creature, generation FROM picks {_LIVE} WHERE creature {_AMONG}",
    f"SELECT creature, generation FROM members {_LIVE} WHERE creature {_AMONG}",
    f"SELECT parent, child FROM parentage JOIN creatures ON id = child WHERE state != 'undone' AND parent {_AMONG}",
)
_OF_BRIEFS = (
    f"SELECT id, text, terms FROM briefs WHERE id {_AMONG}",
    f"SELECT name, ticket, score FROM ratings JOIN candidates ON id = candidate WHERE brief {_AMONG}",
)


def change_digest(pool: Pool, log: ChangeLog) -> str:
    """Returns a digest of all that undoing `log` would overwrite or hide."""
    groups = (_OF_CHANGED, log.creatures), (_OF_ADDED, log.added), (_OF_BRIEFS, log.briefs)
    tables = (sorted(pool.store.run(query, json.dumps(list(ids)))) for queries, ids in groups for query in queries)
    return digest([digest(repr(row).encode()) for table in tables for row in table])
