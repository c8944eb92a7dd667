"""Empties a pool's trash for good."""

import json
from collections.abc import Sequence
from contextlib import suppress

from beastwright.core.errors import PoolError
from beastwright.core.pool.pool import HIGHEST_PURGED, Pool

_REFERENCES = {
    "creature": ("members", "picks", "meshes", "mesh_digests", "marks", "tags", "portraits", "former_names"),
    "child": ("parentage", "absent_parents"),
    "parent": ("parentage",),
    "id": ("creatures",),
}


def purge(pool: Pool, only: Sequence[int] | None = None) -> int:
    """Erases the creatures in the trash, and those that Undo has hidden. Returns how many were in the trash.

    With `only`, any others in the trash stay. A purged creature's children still have its name among their parents.
    """
    run = pool.store.run
    with pool.store.changing():
        trashed = {entry.id for entry in pool.trash()}
        if only is not None:
            trashed &= set(only)
        doomed = [*trashed, *(hidden for (hidden,) in run("SELECT id FROM creatures WHERE state = 'undone'"))]
        if not doomed:
            return 0
        pool.set_setting(HIGHEST_PURGED, max(pool.setting(HIGHEST_PURGED) or 0, *doomed))
        for column, tables in _REFERENCES.items():
            for table in tables:
                run(f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))", json.dumps(doomed))
        run("UPDATE generations SET undone = 1 WHERE id NOT IN (SELECT generation FROM members)")
    with suppress(PoolError):  # their data is overwritten already, and a full disk may have no room to compact
        pool.store.run("VACUUM")
    return len(trashed)
