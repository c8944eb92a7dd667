"""A pool: every creature and generation of one line of work, in one SQLite file."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Self

from beastwright.core.creature import Creature
from beastwright.core.marks import folded
from beastwright.core.pool.additions import Additions, Origin
from beastwright.core.pool.catalog import Catalog, Entry
from beastwright.core.pool.documents import Documents
from beastwright.core.pool.marks import Marks
from beastwright.core.pool.meshes import Meshes
from beastwright.core.pool.parentage import Parentage
from beastwright.core.pool.store import Store


@dataclass(frozen=True)
class Generation:
    id: int
    origin: Origin
    members: tuple[Entry, ...]
    parents: tuple[Entry, ...]
    surprises: frozenset[int] = frozenset()
    """The ids of the members that guidance put in to be different."""


class Pool:
    """Each method that changes the pool is one transaction, on disk when it returns. Threads may share a pool."""

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        create: bool = False,
        read_only: bool = False,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        """An older pool is first copied and then upgraded. With `read_only`, the file is never changed."""
        self.path = Path(path)
        self.store = store = Store(self.path, "read" if read_only else "create" if create else "write", cancelled)
        self.catalog, self.marks, self.meshes = Catalog(store), Marks(store), Meshes(store)
        self.documents, self.parentage = Documents(store, self.meshes), Parentage(store)
        self.additions = Additions(store, self.catalog, self.documents, self.marks, self.meshes, self.parentage)
        self.add_generation = self.additions.add_generation
        self.find, self.rename = self.catalog.find, self.catalog.rename

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        """The changes within it are all saved, or none is."""
        return self.store.transaction()

    def entries(self, search: str = "") -> list[Entry]:
        """Lists the creatures whose names contain `search`, oldest first."""
        return self.catalog.listed("kept", folded(search))

    def entry(self, creature_id: int) -> Entry | None:
        """Returns None once the creature is deleted."""
        return next(iter(self.catalog.where("state = 'kept' AND id = ?", creature_id)), None)

    def creature(self, creature_id: int) -> Creature:
        """It has the names that it and its parents have now, and neither its mesh nor its mark."""
        creature = self.documents.stored(creature_id)
        parents = dict(enumerate(zip(creature.parents, creature.parent_genomes, strict=True)))
        parents |= {place: (parent.name, parent.genes) for place, parent in self.parentage.of(creature_id).items()}
        names, genomes = (tuple(parent[column] for parent in parents.values()) for column in range(2))
        return replace(creature, name=self.catalog.name(creature_id), parents=names, parent_genomes=genomes)

    def with_mesh(self, creature_id: int) -> Creature:
        return replace(self.creature(creature_id), bound=self.meshes.of(creature_id))

    def with_mesh_and_mark(self, creature_id: int) -> Creature:
        return replace(self.with_mesh(creature_id), mark=self.marks.of(creature_id))

    def generation_ids(self) -> list[int]:
        """The oldest comes first."""
        return [number for (number,) in self.store.run("SELECT id FROM generations WHERE NOT undone ORDER BY id")]

    def generation(self, generation_id: int) -> Generation:
        """The members and parents that have since been deleted are left out."""
        (origin,) = self.store.row("generations", "origin", generation_id)
        members, parents = (
            self.store.run(
                f"SELECT id, name FROM {table} JOIN creatures ON id = creature "
                "WHERE generation = ? AND state = 'kept' ORDER BY position",
                generation_id,
            )
            for table in ("members", "picks")
        )
        surprises = self.store.run("SELECT creature FROM members WHERE generation = ? AND surprise", generation_id)
        entries = (tuple(Entry(*row) for row in rows) for rows in (members, parents))
        return Generation(generation_id, origin, next(entries), next(entries), frozenset(i for (i,) in surprises))

    def delete(self, creature_ids: Iterable[int]) -> None:
        """Moves creatures to the trash, from which `restore` brings them back."""
        with self.store.changing():
            for creature_id in creature_ids:
                self.store.run("UPDATE creatures SET state = 'deleted' WHERE id = ?", creature_id)

    def restore(self, creature_ids: Iterable[int]) -> None:
        with self.store.changing():
            for creature_id in creature_ids:
                self.catalog.set_state(creature_id, "kept")
