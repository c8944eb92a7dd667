"""Empties a pool's trash for good."""

import glob
import json
from collections.abc import Sequence
from contextlib import suppress

from beastwright.core.errors import PoolError
from beastwright.core.pool.additions import HIGHEST_PURGED
from beastwright.core.pool.pool import Pool
from beastwright.core.pool.store import AMONG

_ABOUT_A_CREATURE = ("meshes", "mesh_digests", "marks", "tags", "portraits")
_REFERENCES = {
    "creature": (*_ABOUT_A_CREATURE, "members", "picks", "former_names", "former_versions"),
    "child": ("parentage", "absent_parents"),
    "parent": ("parentage",),
    "id": ("creatures",),
}


def purge(pool: Pool, only: Sequence[int] | None = None) -> tuple[int, int]:
    """Erases the creatures in the trash, and those that Undo has hidden. Returns how many of each.

    With `only`, any others in the trash stay. A purged creature's children still have its name among their parents.
    """
    run = pool.store.run
    with pool.store.changing():
        trashed = {entry.id for entry in pool.catalog.trash()}
        if only is not None:
            trashed &= set(only)
        erased = [*trashed, *(hidden for (hidden,) in run("SELECT id FROM creatures WHERE state = 'undone'"))]
        if not erased:
            return 0, 0
        pool.store.set_setting(HIGHEST_PURGED, max(pool.store.setting(HIGHEST_PURGED) or 0, *erased))
        ids = json.dumps(erased)
        for (child,) in run(f"SELECT DISTINCT child FROM parentage WHERE parent {AMONG} AND NOT child {AMONG}", ids):
            current = pool.creature(child)
            pool.documents.amend(child, parents=current.parents, parent_genomes=current.parent_genomes)
        run(f"INSERT OR IGNORE INTO purged SELECT uid FROM creatures WHERE state = 'deleted' AND id {AMONG}", ids)
        for column, tables in _REFERENCES.items():
            for table in tables:
                run(f"DELETE FROM {table} WHERE {column} {AMONG}", ids)
        run("UPDATE generations SET undone = 1 WHERE id NOT IN (SELECT generation FROM members)")
    with suppress(PoolError):  # their data is overwritten already, and a full disk may have no room to compact
        pool.store.run("VACUUM")
    return len(trashed), len(erased) - len(trashed)


def summary(pool: Pool, trashed: int, undone: int) -> str:
    if not trashed + undone:
        return "The trash is empty."
    copies = sorted(path.name for path in pool.path.parent.glob(f"{glob.escape(pool.path.stem)} (format *"))
    holders = " and ".join(["Earlier backups", *copies])
    return f"Erased {trashed:,} from the trash, and {undone:,} that had been undone. {holders} may still hold them."
