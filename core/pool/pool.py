"""A pool: every creature and generation of one line of work."""

import json
import time
from collections.abc import Container, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.errors import PoolError, quoted
from beastwright.core.files import MAX_JSON_BYTES
from beastwright.core.genetics import portrait
from beastwright.core.genetics.genome import Genome
from beastwright.core.naming import clean_name, variants
from beastwright.core.pool import database
from beastwright.core.pool.marks import Marks
from beastwright.core.pool.store import Store, folded, pack
from beastwright.core.sculpt.bound import Bound
from beastwright.core.vectors import Floats

Origin = Literal["rolled", "bred", "added", "blended", "designed", "rated"]
_REMEMBERED = 60
_MOST_MESH_BYTES = 900 * 2**20  # SQLite holds no value of 1,000,000,000 bytes
_MOST_ANIMATION_BYTES = MAX_JSON_BYTES // 4  # a .creature file is indented, which takes about three times the room


@dataclass(frozen=True, slots=True)
class Entry:
    """A creature's place in a pool. The id never changes and is never reused."""

    id: int
    name: str


@dataclass(frozen=True)
class Generation:
    id: int
    origin: Origin
    members: tuple[Entry, ...]
    parents: tuple[Entry, ...]
    surprises: frozenset[int] = frozenset()
    """The ids of the members that guidance put in to be different."""


class Pool:
    """Each method that changes the pool is one transaction, on disk by the time that it returns.

    Names are unique in a pool, ignoring case. A pool may be shared between threads.
    """

    def __init__(self, path: str | PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path)
        self.store = Store(self.path, create)
        self.marks, self._run = Marks(self.store), self.store.run
        self._unpacked: dict[bytes, Creature] = {}

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Make several changes into one: all are saved, or none."""
        return self.store.transaction()

    def entries(self, search: str = "") -> list[Entry]:
        """The creatures whose names contain `search`, oldest first."""
        query = "SELECT id, name FROM creatures WHERE state = 'kept' AND (?1 = '' OR instr(name_key, ?1)) ORDER BY id"
        return [Entry(*row) for row in self._run(query, folded(search))]

    def names(self) -> list[str]:
        """Those that are taken."""
        return [name for (name,) in self._run("SELECT name FROM creatures WHERE state = 'kept'")]

    def trash(self) -> list[Entry]:
        return [Entry(*row) for row in self._run("SELECT id, name FROM creatures WHERE state = 'deleted' ORDER BY id")]

    def portraits(self, creature_ids: Sequence[int]) -> Floats:
        """(n, aspects). Those that an earlier release did not draw are drawn now."""
        query = "SELECT creature, data FROM json_each(?) JOIN portraits ON creature = value WHERE version = ?"
        found = dict(self._run(query, json.dumps(list(creature_ids)), portrait.VERSION))
        lacking = {i: portrait.portrait(self.creature(i).genome.root) for i in creature_ids if i not in found}
        if lacking:
            found |= {creature_id: row.astype("<f4").tobytes() for creature_id, row in lacking.items()}
            with suppress(PoolError), self.transaction():  # it may be read-only
                for creature_id, row in lacking.items():
                    self._keep_portrait(creature_id, row)
        return np.frombuffer(b"".join(map(found.__getitem__, creature_ids)), "<f4").reshape(-1, len(portrait.ASPECTS))

    def find(self, name: str) -> Entry | None:
        rows = self._run("SELECT id, name FROM creatures WHERE state = 'kept' AND name_key = ?", folded(name))
        return Entry(*rows[0]) if rows else None

    def entry(self, creature_id: int) -> Entry | None:
        """None once the creature is deleted."""
        rows = self._run("SELECT id, name FROM creatures WHERE state = 'kept' AND id = ?", creature_id)
        return Entry(*rows[0]) if rows else None

    def creature(self, creature_id: int) -> Creature:
        """With the names that it and its parents have now."""
        name, packed = self._row("creatures", "name, document", creature_id)
        creature = self.decoded(packed)
        return replace(creature, name=name, parents=tuple(self.parent_names(creature_id)) or creature.parents)

    def decoded(self, packed: bytes) -> Creature:
        known = self._unpacked.get(packed)
        return known or self._remember(packed, Creature.from_document(self.store.unpack(packed), str(self.path)))

    def with_mesh(self, creature_id: int) -> Creature:
        """The creature with its bound mesh, which may be large."""
        pieces = dict(self._run("SELECT piece, data FROM meshes WHERE creature = ?", creature_id))
        bound = Bound(*(pieces.get(piece, b"") for piece in Bound._fields)) if pieces else None
        return replace(self.creature(creature_id), bound=bound)

    def meshed(self) -> set[int]:
        """The ids of the creatures that have bound meshes."""
        return {creature_id for (creature_id,) in self._run("SELECT DISTINCT creature FROM meshes")}

    def set_mesh(self, creature_id: int, bound: Bound | None, before: Bound | None = None) -> None:
        """Only the pieces that differ from `before` are written."""
        if bound and len(bound.sculpt) > _MOST_MESH_BYTES:
            raise PoolError("This mesh and its textures are over a pool's limit of 900 MB. Use smaller textures.")
        with self.transaction():
            if bound is None:
                self._run("DELETE FROM meshes WHERE creature = ?", creature_id)
            for piece, data in bound._asdict().items() if bound else ():
                if before is None or data != getattr(before, piece):
                    self._run("INSERT OR REPLACE INTO meshes VALUES (?, ?, ?)", creature_id, piece, data)

    def original(self, creature_id: int) -> Genome | None:
        """The genome that a reshaped creature arrived with, or None if it still has it."""
        document = self.store.unpack(self._row("creatures", "document", creature_id)[0])
        if "original" not in document:
            return None
        return Creature.from_document({**document, "genome": document["original"]}, str(self.path)).genome

    def parent_names(self, creature_id: int) -> list[str]:
        """Of a creature that was bred in this pool."""
        query = "SELECT name FROM parentage JOIN creatures ON id = parent WHERE child = ? ORDER BY position"
        return [name for (name,) in self._run(query, creature_id)]

    def parent_ids(self, creature_id: int) -> list[int]:
        return [i for (i,) in self._run("SELECT parent FROM parentage WHERE child = ? ORDER BY position", creature_id)]

    def has_bred(self, creature_id: int) -> bool:
        query = "SELECT 1 FROM picks JOIN generations ON id = generation WHERE creature = ? AND NOT undone LIMIT 1"
        return bool(self._run(query, creature_id))

    def generation_ids(self) -> list[int]:
        """Oldest first."""
        return [number for (number,) in self._run("SELECT id FROM generations WHERE NOT undone ORDER BY id")]

    def generation(self, generation_id: int) -> Generation:
        """Without the members and parents that have since been deleted."""
        (origin,) = self._row("generations", "origin", generation_id)
        members, parents = (
            self._run(
                f"SELECT id, name FROM {table} JOIN creatures ON id = creature "
                "WHERE generation = ? AND state = 'kept' ORDER BY position",
                generation_id,
            )
            for table in ("members", "picks")
        )
        surprises = self._run("SELECT creature FROM members WHERE generation = ? AND surprise", generation_id)
        entries = (tuple(Entry(*row) for row in rows) for rows in (members, parents))
        return Generation(generation_id, origin, next(entries), next(entries), frozenset(i for (i,) in surprises))

    def add_generation(
        self,
        creatures: Iterable[Creature],
        origin: Origin = "added",
        parents: Sequence[int] = (),
        copy_of: int | None = None,
        surprises: Container[str] = (),
        donors: Iterable[int] = (),
    ) -> int:
        """Keep creatures as a new generation, bred from the creatures with the ids `parents`. Returns its id.

        A creature that the pool already has is not stored twice; another of the same name is numbered.
        Copies of the creature with the id `copy_of` share its parents. `surprises` has the names of those to mark.
        `donors` are the ids of others that they may name as parents, because they have locked parts from them.
        """
        with self.store.changing():
            [(generation,)] = self._run(
                "INSERT INTO generations (origin, created) VALUES (?, ?) RETURNING id", origin, time.time()
            )
            shared = self.parent_ids(copy_of) if copy_of else []
            by_name = {self._row("creatures", "name", parent)[0]: parent for parent in (*shared, *donors, *parents)}
            for position, parent in enumerate(parents):
                self._run("INSERT INTO picks VALUES (?, ?, ?)", generation, position, parent)
            members = {self._keep(creature, by_name): creature.name in surprises for creature in creatures}
            for position, member in enumerate(members.items()):
                self._run("INSERT INTO members VALUES (?, ?, ?, ?)", generation, position, *member)
        return int(generation)

    def insert(self, creature: Creature, parents: Sequence[int], original: Genome | None, created: float) -> int:
        """Within a transaction that then puts it in a generation."""
        name, creature = self._free_name(creature.name), replace(creature, bound=None)
        packed = pack(creature.to_document() | ({"original": original.genes()} if original else {}))
        self._remember(packed, creature)
        query = "INSERT INTO creatures (name, name_key, document, created) VALUES (?, ?, ?, ?) RETURNING id"
        [(child,)] = self._run(query, name, folded(name), packed, created)
        for position, parent in enumerate(parents):
            self._run("INSERT INTO parentage VALUES (?, ?, ?)", child, position, parent)
        self._keep_portrait(child, portrait.portrait(creature.genome.root))
        return int(child)

    def adopt(self, creatures: Sequence[Creature]) -> list[int]:
        """The creatures' ids. Those that the pool lacks are first added, as a generation."""
        with self.transaction():
            strangers = [creature for creature in creatures if self.twin(creature) is None]
            if strangers:
                self.add_generation(strangers)
            return [self._keep(creature, {}) for creature in creatures]

    def rename(self, creature_id: int, name: str) -> None:
        name = clean_name(name)
        with self.store.changing():
            holder = self.find(name)
            if holder and holder.id != creature_id:
                raise PoolError(f"This pool already has a creature called {quoted(holder.name)}. Choose another name.")
            self._row("creatures", "id", creature_id)
            self._run("UPDATE creatures SET name = ?, name_key = ? WHERE id = ?", name, folded(name), creature_id)

    def reshape(self, creature_id: int, genome: Genome) -> None:
        """Give a creature another genome. Its children keep theirs, and `original` remembers its first."""
        with self.store.changing():
            creature = self.creature(creature_id)
            original = self.original(creature_id) or creature.genome
            self._rewrite(
                creature_id, replace(creature, genome=genome), None if genome == original else original.genes()
            )
            self._keep_portrait(creature_id, portrait.portrait(genome.root))

    def animate(self, creature_id: int, animation: Animation) -> None:
        """Replace a creature's poses and clips."""
        if len(json.dumps(animation.to_fields())) > _MOST_ANIMATION_BYTES:
            raise PoolError("This creature's poses and clips would be too large for a file. Delete some keys or clips.")
        with self.transaction():
            original = self.store.unpack(self._row("creatures", "document", creature_id)[0]).get("original")
            self._rewrite(creature_id, replace(self.creature(creature_id), animation=animation), original)

    def delete(self, creature_ids: Iterable[int]) -> None:
        """Hide creatures. They stay in the file, and `restore` brings them back."""
        with self.store.changing():
            for creature_id in creature_ids:
                self._run("UPDATE creatures SET state = 'deleted' WHERE id = ?", creature_id)

    def restore(self, creature_ids: Iterable[int]) -> None:
        with self.store.changing():
            for creature_id in creature_ids:
                if not self.entry(creature_id):
                    name = self._free_name(self._row("creatures", "name", creature_id)[0])
                    query = "UPDATE creatures SET state = 'kept', name = ?, name_key = ? WHERE id = ?"
                    self._run(query, name, folded(name), creature_id)

    def set_undone(self, generation_id: int, undone: bool) -> None:
        """Hide a generation, and the creatures that are in no other, or bring them back."""
        with self.store.changing():
            self._run("UPDATE generations SET undone = ? WHERE id = ?", undone, generation_id)
            mine = "id IN (SELECT creature FROM members WHERE generation = ?)"
            if undone:
                shown = "SELECT 1 FROM members JOIN generations g ON g.id = generation AND NOT undone"
                alone = f"NOT EXISTS ({shown} WHERE creature = creatures.id)"
                query = f"UPDATE creatures SET state = 'undone' WHERE state = 'kept' AND {mine} AND {alone}"
                self._run(query, generation_id)
            else:
                rows = self._run(f"SELECT id FROM creatures WHERE state = 'undone' AND {mine}", generation_id)
                self.restore(creature_id for (creature_id,) in rows)

    def setting(self, key: str) -> Any:
        """A JSON value kept with the pool, or None."""
        rows = self._run("SELECT value FROM settings WHERE key = ?", key)
        try:
            return json.loads(rows[0][0]) if rows else None
        except ValueError as error:
            raise database.damaged(self.path) from error

    def set_setting(self, key: str, value: Any) -> None:
        self._run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def revision(self) -> int:
        """A number that changes whenever another program has saved to the pool."""
        return int(self._run("PRAGMA data_version")[0][0])

    def _rewrite(self, creature_id: int, creature: Creature, original: Any) -> None:
        packed = pack(creature.to_document() | ({"original": original} if original else {}))
        self._remember(packed, creature)
        self._run("UPDATE creatures SET document = ? WHERE id = ?", packed, creature_id)

    def twin(self, creature: Creature) -> int | None:
        """The id of the same genome under the same name, or under that name with a number.

        Poses and clips that the pool's creature does not have make it another creature, so that they are not lost.
        """
        for name in variants(creature.name):
            namesake = self.find(name)
            if namesake is None:
                break
            kept = self.creature(namesake.id)
            if kept.genome == creature.genome and (not creature.animation or kept.animation == creature.animation):
                return namesake.id
        return None

    def _keep(self, creature: Creature, parents: dict[str, int]) -> int:
        if (twin := self.twin(creature)) is not None:
            return twin
        known = all(parent in parents for parent in creature.parents)
        return self.insert(creature, [parents[name] for name in creature.parents if known], None, time.time())

    def _keep_portrait(self, creature_id: int, row: Floats) -> None:
        data = row.astype("<f4").tobytes()
        self._run("INSERT OR REPLACE INTO portraits VALUES (?, ?, ?)", creature_id, portrait.VERSION, data)

    def _remember(self, packed: bytes, creature: Creature) -> Creature:
        """Checking every gene is most of the cost of reading a creature, so keep the latest few."""
        with self.store.lock:
            self._unpacked[packed] = creature
            if len(self._unpacked) > _REMEMBERED:
                del self._unpacked[next(iter(self._unpacked))]
        return creature

    def _free_name(self, name: str) -> str:
        return next(candidate for candidate in variants(name) if not self.find(candidate))

    def _row(self, table: str, columns: str, row_id: int) -> Any:
        rows = self._run(f"SELECT {columns} FROM {table} WHERE id = ?", row_id)
        if not rows:
            raise PoolError(f"{self.path} has no number {row_id} among its {table}. Use an id that it lists.")
        return rows[0]
