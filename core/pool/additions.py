"""Adds creatures to a pool, and recognises those that it has already."""

import time
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, Self

from beastwright.core.creature import Creature
from beastwright.core.genetics.genome import Genome
from beastwright.core.marks import Mark, combined, folded
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.catalog import Catalog
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.documents import Documents, packed_features
from beastwright.core.pool.marks import Marks
from beastwright.core.pool.meshes import Meshes, digests_of
from beastwright.core.pool.parentage import Parentage
from beastwright.core.pool.store import Store, pack

Origin = Literal["rolled", "bred", "added", "blended", "designed", "rated"]
HIGHEST_PURGED = "highest_purged"
"""The setting that keeps the ids of purged creatures from being used again."""
_NEXT_ID = (
    "SELECT 1 + max(coalesce((SELECT max(id) FROM creatures), 0), "
    f"coalesce((SELECT CAST(value AS INTEGER) FROM settings WHERE key = '{HIGHEST_PURGED}'), 0))"
)


class PackedCreature(NamedTuple):
    """A creature made ready to store. Packing is the slow part, so it is done before the pool is locked."""

    name: str
    uid: str
    genes: str
    document: bytes
    features: bytes
    parents: tuple[str, ...]
    parent_genomes: tuple[str, ...]
    mark: Mark
    bound: PackedBinding | None

    @classmethod
    def of(cls, creature: Creature, original: Genome | None = None) -> Self:
        document = creature.to_document() | ({"original": original.genes()} if original else {})
        row = packed_features(creature.genome)
        identity = creature.name, str(document["id"]), creature.genome_digest
        parents = creature.parents, creature.parent_genomes
        return cls(*identity, pack(document), row, *parents, creature.mark, creature.bound)


@dataclass(frozen=True)
class Additions:
    store: Store
    catalog: Catalog
    documents: Documents
    marks: Marks
    meshes: Meshes
    parentage: Parentage

    def add_generation(
        self,
        creatures: Iterable[Creature | PackedCreature | int],
        origin: Origin = "added",
        parents: Sequence[int] = (),
        surprises: Container[str] = (),
        donors: Iterable[int] = (),
        log: ChangeLog | None = None,
        by_id: bool = False,
    ) -> int:
        """Stores creatures as a new generation, bred from those with the ids `parents`, and returns its id.

        A creature that the pool already has is not stored twice, but adds its mark and mesh to the pool's. Another of
        the same name is numbered. `surprises` has the names of those to mark. `donors` are the ids of others that
        they may name as parents, because they have locked parts from them. `by_id` is as for `twin`. A number is
        the id of a stored creature, which joins the generation as it is.
        """
        packed = [PackedCreature.of(each) if isinstance(each, Creature) else each for each in creatures]
        changes, now = ChangeLog(), time.time()
        with self.store.changing():
            generation = self.begin_generation(origin, now, parents, changes)
            by_name = {self.catalog.name(parent): parent for parent in (*donors, *parents)}
            members: dict[int, bool] = {}
            for index, creature in enumerate(packed):
                if isinstance(creature, int):
                    members[creature] = False
                    continue
                if (member := self.twin(creature, by_id)) is None:
                    # Each gets a creation time of its own, because a merge matches creatures by that.
                    member = self.insert(creature, now + index * 1e-6, changes)
                    known = {place: by_name[name] for place, name in enumerate(creature.parents) if name in by_name}
                    self.parentage.link(member, known)
                    if by_id:
                        self._note_other_version(member, creature, changes)
                else:
                    self._reuse(member, creature, changes)
                members[member] = creature.name in surprises
                with self.relinking(member, changes):
                    self.parentage.await_parents(member, creature.parents, creature.parent_genomes)
            for position, (member, surprise) in enumerate(members.items()):
                self.store.run("INSERT INTO members VALUES (?, ?, ?, ?)", generation, position, member, surprise)
                with self.relinking(member, changes):
                    self.parentage.find_parents(member, members)
                for child in self.parentage.awaiting(member):
                    with self.relinking(child, changes):
                        self.parentage.find_parents(child, ())
        if log is not None:
            log.extend(changes)
        return generation

    def begin_generation(self, origin: str, created: float, parents: Iterable[int], log: ChangeLog) -> int:
        """The caller holds a transaction, and then gives the generation its members."""
        query = "INSERT INTO generations (origin, created) VALUES (?, ?) RETURNING id"
        [(generation,)] = self.store.run(query, origin, created)
        for position, parent in enumerate(parents):
            self.store.run("INSERT INTO picks VALUES (?, ?, ?)", generation, position, parent)
        emptied = "NOT EXISTS (SELECT 1 FROM members WHERE generation = ?2)"  # by a purge
        hide = partial(self.store.run, f"UPDATE generations SET undone = ?1 OR {emptied} WHERE id = ?2")
        log.record(partial(hide, False, generation), partial(hide, True, generation))
        log.generations.append(generation)
        return int(generation)

    def insert(self, creature: PackedCreature, created: float, log: ChangeLog, state: str = "kept") -> int:
        """The caller holds a transaction, and puts the creature in a generation."""
        name = self.catalog.free_name(creature.name) if state == "kept" else creature.name
        columns = "id, name, name_key, document, created, state, uid, genes"
        query = f"INSERT INTO creatures ({columns}) VALUES (({_NEXT_ID}), ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        [(new,)] = self.store.run(
            query, name, folded(name), creature.document, created, state, creature.uid, creature.genes
        )
        if name != creature.name:
            self.catalog.remember_name(new, creature.name, renamed=False)
        self.documents.cache_features(new, creature.features)
        if creature.mark:
            self.marks.set({new: creature.mark})
        if creature.bound:
            self.meshes.set(new, creature.bound)
        log.record(partial(self.catalog.set_state, new, state), partial(self.catalog.set_state, new, "undone"), new)
        log.creatures.add(new)
        log.added.append(new)
        return int(new)

    def absorb(self, creature_id: int, other: PackedCreature, log: ChangeLog) -> None:
        """Gives a creature the stars, tags, note, animation and mesh of its twin, where it lacks them."""
        self.absorb_mark(creature_id, other.mark, log)
        ours, theirs = self.documents.stored(creature_id).animation, self.store.decoded(other.document).animation
        if not ours.covers(theirs) and theirs.covers(ours):
            amend = partial(self.documents.amend, creature_id)
            log.apply(creature_id, partial(amend, animation=theirs), partial(amend, animation=ours))
        if other.bound and not self.meshes.digests(creature_id):
            bind = partial(self.meshes.set, creature_id)
            log.apply(creature_id, partial(bind, other.bound), partial(bind, None))

    def absorb_mark(self, creature_id: int, other: Mark, log: ChangeLog) -> None:
        before = self.marks.of(creature_id)
        mark, conflicts = combined(before, other)
        log.notes += [f"{self.catalog.name(creature_id)}: {conflict}" for conflict in conflicts]
        self.set_mark(creature_id, mark, log)

    def set_mark(self, creature_id: int, mark: Mark, log: ChangeLog) -> None:
        """Undo and redo keep the time that the stars were given, which merging and learning go by."""
        before, rated = self.marks.of(creature_id), self.marks.rated(creature_id)
        if mark != before:
            store, now = partial(self.marks.restore, creature_id), rated if mark.stars == before.stars else time.time()
            log.apply(creature_id, partial(store, mark, now), partial(store, before, rated))

    def take_from_trash(self, creature_id: int, log: ChangeLog) -> None:
        """It is numbered if its name has been taken, and Undo gives it that name back."""
        names = self.catalog.name(creature_id), self.catalog.former_names(creature_id)

        def put_back() -> None:
            self.catalog.set_state(creature_id, "deleted")
            self.catalog.set_names(creature_id, *names)

        log.apply(creature_id, partial(self.catalog.set_state, creature_id, "kept"), put_back)

    @contextmanager
    def relinking(self, child: int, log: ChangeLog) -> Iterator[None]:
        """Records the changes that are made within it to a creature's linked and awaited parents."""
        run = self.store.run

        def read() -> list[list[Any]]:
            return [run(f"SELECT * FROM {table} WHERE child = ?", child) for table in ("parentage", "absent_parents")]

        def write(linked: list[Any], awaited: list[Any]) -> None:
            for table in ("parentage", "absent_parents"):
                run(f"DELETE FROM {table} WHERE child = ?", child)
            for row in linked:
                run("INSERT INTO parentage SELECT ?, ?, id FROM creatures WHERE id = ?", *row)  # It may be purged.
            for row in awaited:
                run("INSERT INTO absent_parents VALUES (?, ?, ?, ?)", *row)

        before = read()
        yield
        if (after := read()) != before:
            log.record(partial(write, *after), partial(write, *before), child)

    def adopt(self, creatures: Sequence[Creature]) -> list[int]:
        """Returns the creatures' ids. Those that the pool lacks are first added, as a generation."""
        packed = [PackedCreature.of(creature) for creature in creatures]
        with self.store.transaction():
            if lacking := [creature for creature in packed if self.twin(creature, by_id=True) is None]:
                self.add_generation(lacking)
            ids = [twin for creature in packed if (twin := self.twin(creature, by_id=True)) is not None]
            for creature_id, creature in zip(ids, packed, strict=True):
                self._reuse(creature_id, creature, ChangeLog())
        return ids

    def twin(self, creature: PackedCreature, by_id: bool = False) -> int | None:
        """Finds the creature that has the same genome, and has or once had the same name.

        With `by_id`, it may also have been renamed outside this pool, or be in the trash. Poses, clips or a mesh that
        would be lost make it another creature.
        """
        kept = "SELECT id FROM creatures WHERE state = 'kept' AND +genes = ?1 AND"
        trashed = "SELECT id FROM creatures WHERE +state = 'deleted' AND +genes = ?1 AND uid = ?3 AND ?4"
        ways = ["name_key = ?2", "id IN (SELECT creature FROM former_names WHERE name_key = ?2)", "uid = ?3 AND ?4"]
        query = " UNION ALL ".join([*(f"{kept} {way}" for way in ways), trashed])
        for (candidate,) in self.store.run(query, creature.genes, folded(creature.name), creature.uid, by_id):
            ours, theirs = self.documents.stored(candidate).animation, self.store.decoded(creature.document).animation
            lossless = ours.covers(theirs) or theirs.covers(ours)
            if lossless and (not creature.bound or self.meshes.digests(candidate) in ({}, digests_of(creature.bound))):
                return int(candidate)
        return None

    def _reuse(self, creature_id: int, twin: PackedCreature, log: ChangeLog) -> None:
        if self.catalog.state(creature_id) == "deleted":
            self.take_from_trash(creature_id, log)
            log.notes.append(f"{twin.name}: Taken out of the trash.")
        if (name := self.catalog.name(creature_id)) != twin.name:
            log.notes.append(f"{twin.name}: The pool has it already, as {name}.")
        self.absorb(creature_id, twin, log)

    def _note_other_version(self, creature_id: int, added: PackedCreature, log: ChangeLog) -> None:
        query = "SELECT name FROM creatures WHERE uid = ? AND +state = 'kept' AND id != ? LIMIT 1"
        for (other,) in self.store.run(query, added.uid, creature_id):
            name = self.catalog.name(creature_id)
            log.notes.append(
                f"{other}: The file has another version of its shape, poses or mesh. It is added as {name}."
            )
