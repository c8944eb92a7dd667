"""Tells whether anything that an import or a merge brought has been worked on since."""

import json
import zlib
from collections import defaultdict
from contextlib import suppress

from beastwright.core.digests import digest
from beastwright.core.files import MAX_JSON_BYTES
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.pool import Pool
from beastwright.core.pool.store import AMONG

_LIVE = "JOIN generations ON generations.id = generation AND NOT undone"
_OF_CHANGED = (
    f"SELECT id, name, state FROM creatures WHERE id {AMONG}",
    f"SELECT creature, stars, note FROM marks WHERE (stars OR note != '') AND creature {AMONG}",
    f"SELECT creature, tag FROM tags WHERE creature {AMONG}",
    f"SELECT creature, piece, digest FROM mesh_digests WHERE creature {AMONG}",
)
_OF_ADDED = (
    f"SELECT creature, generation FROM picks {_LIVE} WHERE creature {AMONG}",
    f"SELECT creature, generation FROM members {_LIVE} WHERE creature {AMONG}",
    f"SELECT parent, child FROM parentage JOIN creatures ON id = child WHERE state != 'undone' AND parent {AMONG} "
    f"AND NOT child {AMONG}",
)
_OF_BRIEFS = (
    f"SELECT 'briefs', id, text, terms FROM briefs WHERE id {AMONG}",
    f"SELECT 'briefs', name, ticket, score FROM ratings JOIN candidates ON id = candidate WHERE brief {AMONG}",
)


def change_digests(pool: Pool, log: ChangeLog) -> dict[int | str, str]:
    """Returns digests of all that undoing `log` would overwrite or hide: one for each creature, and one for briefs."""
    found = defaultdict[int | str, list[str]](list)
    for queries, ids in ((_OF_CHANGED, log.creatures), (_OF_ADDED, log.added), (_OF_BRIEFS, log.briefs)):
        for number, query in enumerate(queries):
            for owner, *row in sorted(pool.store.run(query, json.dumps(list(ids)))):
                found[owner].append(digest(repr((number, row)).encode()))
    documents = f"SELECT id, document FROM creatures WHERE id {AMONG}"
    for owner, packed in pool.store.run_in_pages(documents, list(log.creatures)):
        found[owner].append(digest(_own_work(packed)))
    return {owner: digest(rows) for owner, rows in found.items()}


def _own_work(packed: bytes) -> bytes:
    """Returns a document's text from its genome on. The parents come before that, and a purge rewrites their names."""
    with suppress(zlib.error):  # The damage is reported when the creature is read.
        text = zlib.decompressobj().decompress(packed, MAX_JSON_BYTES)
        return text[text.find(b',"genome":') + 1 :]
    return packed
