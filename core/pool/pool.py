"""A pool: every creature and generation of one line of work."""

import json
import time
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.digests import digest, genome_digest
from beastwright.core.errors import PoolError, quoted
from beastwright.core.files import MAX_JSON_BYTES
from beastwright.core.genetics.analysis import feature_vector
from beastwright.core.genetics.genome import Genome
from beastwright.core.marks import Mark, combined, folded
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.name_rules import clean_name, variants
from beastwright.core.pool import database
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.marks import Marks
from beastwright.core.pool.meshes import Meshes, digests_of
from beastwright.core.pool.parentage import Parentage
from beastwright.core.pool.store import Store, pack
from beastwright.core.vectors import Floats

Origin = Literal["rolled", "bred", "added", "blended", "designed", "rated"]
_REMEMBERED = 60
HIGHEST_PURGED = "highest_purged"
"""The setting that keeps the ids of purged creatures from being used again."""
_NEXT_ID = (
    "SELECT 1 + max(coalesce((SELECT max(id) FROM creatures), 0), "
    f"coalesce((SELECT CAST(value AS INTEGER) FROM settings WHERE key = '{HIGHEST_PURGED}'), 0))"
)
_MOST_ANIMATION_BYTES = MAX_JSON_BYTES - 2**20  # the rest is for the genome and the mark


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


class PackedCreature(NamedTuple):
    """A creature made ready to store. Packing is the slow part, so it is done before the pool is locked."""

    name: str
    uid: str
    genes: str
    document: bytes
    feature_vector: bytes
    parents: tuple[str, ...]
    parent_genomes: tuple[str, ...]
    mark: Mark
    bound: PackedBinding | None

    @classmethod
    def of(cls, creature: Creature, original: Genome | None = None) -> Self:
        document = creature.to_document() | ({"original": original.genes()} if original else {})
        row = _portrait_of(creature.genome)
        identity = creature.name, str(document["id"]), creature.genome_digest
        parents = creature.parents, creature.parent_genomes
        return cls(*identity, pack(document), row, *parents, creature.mark, creature.bound)


class Pool:
    """Each method that changes the pool is one transaction, on disk by the time that it returns.

    Names are unique in a pool, ignoring case. A pool may be shared between threads.
    """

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
        self.store = Store(self.path, "read" if read_only else "create" if create else "write", cancelled)
        self.marks, self.meshes, self.parentage = Marks(self.store), Meshes(self.store), Parentage(self.store)
        self._run = self.store.run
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

    def has_trash(self) -> bool:
        """Whether there is anything to purge. That includes the creatures that Undo has hidden."""
        return bool(self._run("SELECT 1 FROM creatures WHERE state IN ('deleted', 'undone') LIMIT 1"))

    def shapes(self, after: int = 0) -> dict[int, str]:
        """For each id above `after`, in order, a text that changes whenever the creature's genome or mesh does."""
        meshes = "SELECT group_concat(digest) FROM mesh_digests WHERE creature = id"
        query = f"SELECT id, genes || coalesce(({meshes}), '') FROM creatures WHERE id > ? ORDER BY id"
        return dict(self._run(query, after))

    def version(self, creature_id: int) -> str:
        """A digest of its genome, animation and mesh."""
        creature = self._stored(creature_id)
        return digest([creature.genome_digest, creature.animation.to_fields(), self.meshes.digests(creature_id)])

    def former_versions(self, creature_id: int) -> set[str]:
        return {each for (each,) in self._run("SELECT digest FROM former_versions WHERE creature = ?", creature_id)}

    def remember_versions(self, creature_id: int, versions: Iterable[str]) -> None:
        for version in versions:
            self._run("INSERT OR IGNORE INTO former_versions VALUES (?, ?)", creature_id, version)

    def portraits(self, creature_ids: Sequence[int]) -> Floats:
        """(n, aspects). Those that an earlier release did not draw are drawn now."""
        query = "SELECT creature, data FROM json_each(?) JOIN portraits ON creature = value WHERE version = ?"
        found = dict(self._run(query, json.dumps(list(creature_ids)), feature_vector.VERSION))
        lacking = {i: _portrait_of(self.creature(i).genome) for i in creature_ids if i not in found}
        if lacking:
            found |= lacking
            with suppress(PoolError), self.transaction():  # it may be read-only
                for creature_id, row in lacking.items():
                    self._keep_portrait(creature_id, row)
        return np.frombuffer(b"".join(map(found.__getitem__, creature_ids)), "<f4").reshape(
            -1, len(feature_vector.ASPECTS)
        )

    def find(self, name: str) -> Entry | None:
        rows = self._run("SELECT id, name FROM creatures WHERE state = 'kept' AND name_key = ?", folded(name))
        return Entry(*rows[0]) if rows else None

    def entry(self, creature_id: int) -> Entry | None:
        """None once the creature is deleted."""
        rows = self._run("SELECT id, name FROM creatures WHERE state = 'kept' AND id = ?", creature_id)
        return Entry(*rows[0]) if rows else None

    def creature(self, creature_id: int) -> Creature:
        """With the names that it and its parents have now."""
        name, uid, packed = self._row("creatures", "name, uid, document", creature_id)
        creature = self.decoded(packed)
        parents = dict(enumerate(zip(creature.parents, creature.parent_genomes, strict=True)))
        parents |= {
            position: (parent.name, parent.genes) for position, parent in self.parentage.of(creature_id).items()
        }
        names, genomes = (tuple(parent[column] for parent in parents.values()) for column in range(2))
        return replace(creature, name=name, id=uid, parents=names, parent_genomes=genomes)

    def decoded(self, packed: bytes) -> Creature:
        known = self._unpacked.get(packed)
        return known or self._remember(packed, Creature.from_document(self.store.unpack(packed), str(self.path)))

    def with_mesh(self, creature_id: int) -> Creature:
        """The creature with its bound mesh, which may be large."""
        return replace(self.creature(creature_id), bound=self.meshes.of(creature_id))

    def whole(self, creature_id: int) -> Creature:
        """The creature with its bound mesh, stars, tags and note."""
        return replace(self.with_mesh(creature_id), mark=self.marks.of(creature_id))

    def meshed(self) -> set[int]:
        """The ids of the creatures that have bound meshes."""
        return {creature_id for (creature_id,) in self._run("SELECT DISTINCT creature FROM mesh_digests")}

    def set_mesh(self, creature_id: int, bound: PackedBinding | None, before: PackedBinding | None = None) -> None:
        """Only the pieces that differ from `before` are written."""
        with self.transaction():
            self.remember_versions(creature_id, [self.version(creature_id)])
            self.meshes.set(creature_id, bound, before)

    def original(self, creature_id: int) -> Genome | None:
        """The genome that a reshaped creature arrived with, or None if it still has it."""
        document = self.store.unpack(self._row("creatures", "document", creature_id)[0])
        if "original" not in document:
            return None
        return Creature.from_document({**document, "genome": document["original"]}, str(self.path)).genome

    def parent_names(self, creature_id: int) -> list[str]:
        """Of those that the pool has."""
        return [parent.name for parent in self.parentage.of(creature_id).values()]

    def parent_ids(self, creature_id: int) -> list[int]:
        return [parent.id for parent in self.parentage.of(creature_id).values()]

    def state(self, creature_id: int) -> str:
        """`kept`, `deleted`, `undone`, or `purged`."""
        rows = self._run("SELECT state FROM creatures WHERE id = ?", creature_id)
        return str(rows[0][0]) if rows else "purged"

    def any_purged(self, creature_ids: Iterable[int]) -> bool:
        query = "SELECT 1 FROM json_each(?) WHERE value NOT IN (SELECT id FROM creatures) LIMIT 1"
        return bool(self._run(query, json.dumps(list(creature_ids))))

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
        creatures: Iterable[Creature | PackedCreature],
        origin: Origin = "added",
        parents: Sequence[int] = (),
        surprises: Container[str] = (),
        donors: Iterable[int] = (),
        log: ChangeLog | None = None,
        by_id: bool = False,
    ) -> int:
        """Keep creatures as a new generation, bred from the creatures with the ids `parents`. Returns its id.

        A creature that the pool already has is not stored twice, but adds its mark and mesh to the pool's. Another of
        the same name is numbered. `surprises` has the names of those to mark. `donors` are the ids of others that
        they may name as parents, because they have locked parts from them. `by_id` is as for `twin`.
        """
        packed = [each if isinstance(each, PackedCreature) else PackedCreature.of(each) for each in creatures]
        changes, now = ChangeLog(), time.time()
        with self.store.changing():
            generation = self.begin_generation(origin, now, parents, changes)
            by_name = {self._row("creatures", "name", parent)[0]: parent for parent in (*donors, *parents)}
            members: dict[int, bool] = {}
            for index, creature in enumerate(packed):
                if (member := self.twin(creature, by_id)) is None:
                    member = self.insert(creature, now + index * 1e-6, changes)  # a merge tells them apart by this
                    known = {place: by_name[name] for place, name in enumerate(creature.parents) if name in by_name}
                    self.parentage.link(member, known)
                    if by_id:
                        self._note_other_version(member, creature, changes)
                else:
                    self._reuse(member, creature, changes)
                members[member] = creature.name in surprises
                self.parentage.await_parents(member, creature.parents, creature.parent_genomes)
            for position, (member, surprise) in enumerate(members.items()):
                self._run("INSERT INTO members VALUES (?, ?, ?, ?)", generation, position, member, surprise)
                self.parentage.find_parents(member, members)
                self.parentage.link_children(member)
        if log is not None:
            log.extend(changes)
        return generation

    def begin_generation(self, origin: str, created: float, parents: Iterable[int], log: ChangeLog) -> int:
        """Within a transaction that then gives it members."""
        query = "INSERT INTO generations (origin, created) VALUES (?, ?) RETURNING id"
        [(generation,)] = self._run(query, origin, created)
        for position, parent in enumerate(parents):
            self._run("INSERT INTO picks VALUES (?, ?, ?)", generation, position, parent)
        hide = partial(self._run, "UPDATE generations SET undone = ? WHERE id = ?")
        log.record(partial(hide, False, generation), partial(hide, True, generation))
        log.generations.append(generation)
        return int(generation)

    def insert(self, creature: PackedCreature, created: float, log: ChangeLog, state: str = "kept") -> int:
        """Within a transaction that then puts it in a generation."""
        name = self.free_name(creature.name) if state == "kept" else creature.name
        columns = "id, name, name_key, document, created, state, uid, genes"
        query = f"INSERT INTO creatures ({columns}) VALUES (({_NEXT_ID}), ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        [(new,)] = self._run(query, name, folded(name), creature.document, created, state, creature.uid, creature.genes)
        if name != creature.name:
            self.remember_name(new, creature.name, renamed=False)
        self._keep_portrait(new, creature.feature_vector)
        if creature.mark:
            self.marks.set({new: creature.mark})
        if creature.bound:
            self.meshes.set(new, creature.bound)
        log.record(partial(self.set_state, new, state), partial(self.set_state, new, "undone"))
        log.creatures.add(new)
        log.added.append(new)
        return int(new)

    def absorb(self, creature_id: int, other: PackedCreature, log: ChangeLog) -> None:
        """Gives a creature the stars, tags, note, animation and mesh of its twin, where it lacks them."""
        self.absorb_mark(creature_id, other.mark, log)
        ours, theirs = self._stored(creature_id).animation, self.decoded(other.document).animation
        if not ours.covers(theirs) and theirs.covers(ours):
            amend = partial(self._amend, creature_id)
            log.apply(creature_id, partial(amend, animation=theirs), partial(amend, animation=ours))
        if other.bound and not self.meshes.digests(creature_id):
            bind = partial(self.meshes.set, creature_id)
            log.apply(creature_id, partial(bind, other.bound), partial(bind, None))

    def absorb_mark(self, creature_id: int, other: Mark, log: ChangeLog) -> None:
        before = self.marks.of(creature_id)
        mark, conflicts = combined(before, other)
        log.notes += [f"{self._row('creatures', 'name', creature_id)[0]}: {conflict}" for conflict in conflicts]
        if mark != before:
            rated = self.marks.rated(creature_id)
            undo = partial(self.marks.restore, creature_id, before, rated)
            log.apply(creature_id, partial(self.marks.set, {creature_id: mark}), undo)

    def adopt(self, creatures: Sequence[Creature]) -> list[int]:
        """The creatures' ids. Those that the pool lacks are first added, as a generation."""
        packed = [PackedCreature.of(creature) for creature in creatures]
        with self.transaction():
            if strangers := [creature for creature in packed if self.twin(creature, by_id=True) is None]:
                self.add_generation(strangers)
            ids = [twin for creature in packed if (twin := self.twin(creature, by_id=True)) is not None]
            for creature_id, creature in zip(ids, packed, strict=True):
                self._reuse(creature_id, creature, ChangeLog())
        return ids

    def twin(self, creature: PackedCreature, by_id: bool = False) -> int | None:
        """The id of the creature that has the same genome, and has or once had the same name.

        With `by_id`, it may also have been renamed outside this pool, or be in the trash. Poses, clips or a mesh that
        would be lost make it another creature.
        """
        kept = "SELECT id FROM creatures WHERE state = 'kept' AND +genes = ?1 AND"
        trashed = "SELECT id FROM creatures WHERE +state = 'deleted' AND +genes = ?1 AND uid = ?3 AND ?4"
        ways = ["name_key = ?2", "id IN (SELECT creature FROM former_names WHERE name_key = ?2)", "uid = ?3 AND ?4"]
        query = " UNION ALL ".join([*(f"{kept} {way}" for way in ways), trashed])
        for (candidate,) in self._run(query, creature.genes, folded(creature.name), creature.uid, by_id):
            ours, theirs = self._stored(candidate).animation, self.decoded(creature.document).animation
            animated = ours.covers(theirs) or theirs.covers(ours)
            if animated and (not creature.bound or self.meshes.digests(candidate) in ({}, digests_of(creature.bound))):
                return int(candidate)
        return None

    def rename(self, creature_id: int, name: str) -> None:
        name = clean_name(name)
        with self.store.changing():
            holder = self.find(name)
            if holder and holder.id != creature_id:
                raise PoolError(f"This pool already has a creature called {quoted(holder.name)}. Choose another name.")
            before = self._row("creatures", "name", creature_id)[0]
            if name != before:
                self.remember_name(creature_id, before, renamed=True)
            self._run("UPDATE creatures SET name = ?, name_key = ? WHERE id = ?", name, folded(name), creature_id)

    def former_names(self, creature_id: int) -> dict[str, bool]:
        """Whether each was changed by the artist. The others were taken, so the pool numbered them."""
        rows = self._run("SELECT name, renamed FROM former_names WHERE creature = ?", creature_id)
        return {name: bool(renamed) for name, renamed in rows}

    def remember_name(self, creature_id: int, name: str, renamed: bool) -> None:
        query = "INSERT INTO former_names VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET renamed = renamed OR ?4"
        self._run(query, creature_id, name, folded(name), renamed)

    def set_names(self, creature_id: int, name: str, former: Mapping[str, bool]) -> None:
        """Replaces its name and its former names. The name is numbered if another creature has it."""
        with self.store.changing():
            self._run("DELETE FROM former_names WHERE creature = ?", creature_id)
            for each, renamed in former.items():
                self.remember_name(creature_id, each, renamed)
            self._set_row(creature_id, name, self.state(creature_id))

    def reshape(self, creature_id: int, genome: Genome) -> None:
        """Give a creature another genome. Its children keep theirs, and `original` remembers its first."""
        with self.store.changing():
            self.remember_versions(creature_id, [self.version(creature_id)])
            creature = self._stored(creature_id)
            original = self.original(creature_id) or creature.genome
            self._rewrite(
                creature_id, replace(creature, genome=genome), None if genome == original else original.genes()
            )
            self._run("UPDATE creatures SET genes = ? WHERE id = ?", genome_digest(genome.genes()), creature_id)
            self._keep_portrait(creature_id, _portrait_of(genome))

    def animate(self, creature_id: int, animation: Animation) -> None:
        """Replace a creature's poses and clips."""
        if len(json.dumps(animation.to_fields(), separators=(",", ":"))) > _MOST_ANIMATION_BYTES:
            raise PoolError("This creature's poses and clips would be too large for a file. Delete some keys or clips.")
        with self.transaction():
            self.remember_versions(creature_id, [self.version(creature_id)])
            self._amend(creature_id, animation=animation)

    def store_parent_names(self, creature_id: int) -> None:
        """Writes the names that its parents have now into its document, where they outlast the parents."""
        creature = self.creature(creature_id)
        self._amend(creature_id, parents=creature.parents, parent_genomes=creature.parent_genomes)

    def delete(self, creature_ids: Iterable[int]) -> None:
        """Hide creatures. They stay in the file, and `restore` brings them back."""
        with self.store.changing():
            for creature_id in creature_ids:
                self._run("UPDATE creatures SET state = 'deleted' WHERE id = ?", creature_id)

    def restore(self, creature_ids: Iterable[int]) -> None:
        with self.store.changing():
            for creature_id in creature_ids:
                self.set_state(creature_id, "kept")

    def set_state(self, creature_id: int, state: str) -> None:
        with self.store.changing():
            self._set_row(creature_id, self._row("creatures", "name", creature_id)[0], state)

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

    def _reuse(self, creature_id: int, twin: PackedCreature, log: ChangeLog) -> None:
        if self.state(creature_id) == "deleted":
            log.apply(creature_id, partial(self.restore, [creature_id]), partial(self.delete, [creature_id]))
            log.notes.append(f"{twin.name}: Taken out of the trash.")
        if (name := self._row("creatures", "name", creature_id)[0]) != twin.name:
            log.notes.append(f"{twin.name}: The pool has it already, as {name}.")
        self.absorb(creature_id, twin, log)

    def _note_other_version(self, creature_id: int, added: PackedCreature, log: ChangeLog) -> None:
        query = "SELECT name FROM creatures WHERE uid = ? AND +state = 'kept' AND id != ? LIMIT 1"
        for (other,) in self._run(query, added.uid, creature_id):
            name = self._row("creatures", "name", creature_id)[0]
            log.notes.append(
                f"{other}: The file has another version of its shape, poses or mesh. It is added as {name}."
            )

    def _stored(self, creature_id: int) -> Creature:
        """As its document has it, with the names of that time."""
        uid, packed = self._row("creatures", "uid, document", creature_id)
        return replace(self.decoded(packed), id=uid)

    def _amend(self, creature_id: int, **fields: Any) -> None:
        original = self.store.unpack(self._row("creatures", "document", creature_id)[0]).get("original")
        self._rewrite(creature_id, replace(self._stored(creature_id), **fields), original)

    def _rewrite(self, creature_id: int, creature: Creature, original: Any) -> None:
        packed = pack(creature.to_document() | ({"original": original} if original else {}))
        self._remember(packed, creature)
        self._run("UPDATE creatures SET document = ? WHERE id = ?", packed, creature_id)

    def _set_row(self, creature_id: int, name: str, state: str) -> None:
        free = self.free_name(name, creature_id) if state == "kept" else name
        if free != name:
            self.remember_name(creature_id, name, renamed=False)
        query = "UPDATE creatures SET state = ?, name = ?, name_key = ? WHERE id = ?"
        self._run(query, state, free, folded(free), creature_id)

    def _keep_portrait(self, creature_id: int, row: bytes) -> None:
        self._run("INSERT OR REPLACE INTO portraits VALUES (?, ?, ?)", creature_id, feature_vector.VERSION, row)

    def _remember(self, packed: bytes, creature: Creature) -> Creature:
        """Checking every gene is most of the cost of reading a creature, so keep the latest few."""
        with self.store.lock:
            self._unpacked[packed] = creature
            if len(self._unpacked) > _REMEMBERED:
                del self._unpacked[next(iter(self._unpacked))]
        return creature

    def free_name(self, name: str, owner: int | None = None) -> str:
        return next(each for each in variants(name) if (holder := self.find(each)) is None or holder.id == owner)

    def _row(self, table: str, columns: str, row_id: int) -> Any:
        rows = self._run(f"SELECT {columns} FROM {table} WHERE id = ?", row_id)
        if not rows:
            raise PoolError(f"{self.path} has no number {row_id} among its {table}. Use an id that it lists.")
        return rows[0]


def _portrait_of(genome: Genome) -> bytes:
    return feature_vector.feature_vector(genome.root).astype("<f4").tobytes()
