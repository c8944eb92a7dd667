"""Helpers for tests of pools."""

from pathlib import Path

from beastwright.core.pool.changes import ChangeLog
from beastwright.core.pool.merge import merge


def merged(pool, path):
    log = ChangeLog()
    list(merge(pool, Path(path), log))
    return log


def everything(pool):
    """All that the artist can see of a pool."""
    creatures = {}
    for entry in (*pool.entries(), *pool.trash()):
        creature = pool.whole(entry.id)
        creatures[entry.id] = creature, creature.mark, creature.bound, pool.state(entry.id), pool.parent_ids(entry.id)
    generations = [pool.generation(number) for number in pool.generation_ids()]
    return creatures, generations, pool.store.run("SELECT text FROM briefs")
