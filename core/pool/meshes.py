"""The meshes that are bound to the creatures in a pool."""

from beastwright.core.digests import digest
from beastwright.core.errors import PoolError
from beastwright.core.mesh_asset.packed_binding import MOST_MESH_BYTES, PackedBinding, holds_retopology
from beastwright.core.pool.store import Store
from beastwright.core.scenery.stored_pieces import unbound_scenery


class Meshes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, creature_id: int) -> PackedBinding | None:
        pieces = dict(self._store.run("SELECT piece, data FROM meshes WHERE creature = ?", creature_id))
        return PackedBinding.from_pieces(pieces) if pieces else None

    def ids(self) -> set[int]:
        return {creature_id for (creature_id,) in self._store.run("SELECT DISTINCT creature FROM mesh_digests")}

    def is_retopologised(self, creature_id: int) -> bool:
        for (row_id,) in self._store.run(
            "SELECT rowid FROM meshes WHERE creature = ? AND piece = 'binding'", creature_id
        ):
            with self._store.blob("meshes", "data", row_id) as binding:
                return holds_retopology(binding)
        return False

    def unbound_scenery(self, creature_id: int) -> list[str]:
        rows = self._store.run("SELECT data FROM meshes WHERE creature = ? AND piece = 'binding'", creature_id)
        return [kind for (binding,) in rows for kind in unbound_scenery(binding)]

    def digests(self, creature_id: int) -> dict[str, str]:
        """The digests of its pieces tell whether two meshes are the same without reading them."""
        return dict(self._store.run("SELECT piece, digest FROM mesh_digests WHERE creature = ?", creature_id))

    def set(self, creature_id: int, bound: PackedBinding | None, before: PackedBinding | None = None) -> None:
        """Only the pieces that differ from `before` are written."""
        if bound and len(bound.asset) > MOST_MESH_BYTES:
            raise PoolError("This mesh and its textures are over a pool's limit of 900 MB. Use smaller textures.")
        run = self._store.run
        with self._store.transaction():
            if bound is None:
                for table in ("meshes", "mesh_digests"):
                    run(f"DELETE FROM {table} WHERE creature = ?", creature_id)
                return
            for piece, data in bound.pieces().items():
                if before is None or data != before.pieces()[piece]:
                    run("INSERT OR REPLACE INTO meshes VALUES (?, ?, ?)", creature_id, piece, data)
                    run("INSERT OR REPLACE INTO mesh_digests VALUES (?, ?, ?)", creature_id, piece, digest(data))


def digests_of(bound: PackedBinding | None) -> dict[str, str]:
    """Returns what `Meshes.digests` would give for a creature that had this mesh."""
    return {piece: digest(data) for piece, data in bound.pieces().items()} if bound else {}
