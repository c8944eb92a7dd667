"""The undoable edits of creatures that are already in the pool."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from beastwright.app.state.pool_history import PoolHistory
from beastwright.app.state.pool_state import PoolState
from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.marks import Mark, folded
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.name_rules import variants
from beastwright.core.pool.additions import PackedCreature
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.change_log import ChangeLog

Copy = tuple[int, PackedCreature]
"""The id of a stored creature, and a copy of it that is ready to store."""


class CreatureEdits:
    def __init__(self, state: PoolState, history: PoolHistory) -> None:
        self._state, self._history, self._pool = state, history, state.pool

    def rename(self, creature_id: int, name: str) -> None:
        entry = self._pool.entry(creature_id)
        if entry is None:
            raise BeastwrightError("That creature has been deleted. Undo brings it back.")
        if name != entry.name:
            catalog = self._pool.catalog
            backward = partial(catalog.set_names, name=entry.name, former=catalog.former_names(creature_id))
            self._edit("Rename", [creature_id], partial(catalog.rename, name=name), backward, self._pool.entry)

    def delete(self, creature_ids: Sequence[int]) -> None:
        picks = tuple(pick for pick in self._state.settings.picks if pick not in creature_ids)
        pool = self._pool
        self._edit(
            "Delete", creature_ids, lambda each: pool.delete([each]), lambda each: pool.restore([each]), picks=picks
        )

    def restore(self, creature_ids: Sequence[int]) -> None:
        if trashed := [each for each in creature_ids if self._pool.catalog.state(each) == "deleted"]:
            self._history.edit("Restore", trashed, self._pool.additions.take_from_trash)

    def mark(self, creature_ids: Sequence[int], label: str, change: Callable[[Mark], Mark]) -> None:
        before = {each: self._pool.marks.of(each) for each in creature_ids}
        if (after := {each: change(mark) for each, mark in before.items()}) != before:
            set_mark = self._pool.additions.set_mark
            self._history.edit(label, after, lambda each, log: set_mark(each, after[each], log), self._pool.marks.of)

    def set_animation(self, creature_id: int, label: str, animation: Animation) -> None:
        def current(each: int) -> Animation:
            return self._pool.creature(each).animation

        if animation != (before := current(creature_id)):
            forward, backward = (
                partial(self._pool.documents.set_animation, animation=each) for each in (animation, before)
            )
            self._edit(label, [creature_id], forward, backward, current)

    def set_mesh(self, creature_id: int, label: str, bound: PackedBinding | None) -> None:
        if bound != (before := self._state.mesh_of(creature_id)):
            forward, backward = (partial(self._store_mesh, bound=each) for each in (bound, before))
            self._edit(label, [creature_id], forward, backward, self._pool.meshes.digests)
            self._state.cache_mesh(creature_id, bound)

    def reshape(self, creature_id: int, label: str, edited: Creature) -> None:
        """Stores the genome, animation and bound mesh of `edited` as one step of undo."""
        before = self._state.creature_with_mesh(creature_id)
        if (edited, edited.bound) != (before, before.bound):
            forward, backward = (partial(self._store, creature=each) for each in (edited, before))
            self._edit(label, [creature_id], forward, backward, self._pool.documents.version)

    def keep_as_copy(self, creature_id: int, reverted: Creature) -> Entry:
        """An edited creature becomes `reverted`, and stands beside a copy that has the edits.

        The copy has the same parents, stars, tags, note and bound mesh, and takes its place among the picks.
        """
        edited, log = self._state.creature_with_mesh(creature_id), ChangeLog()

        def begin() -> dict[str, Any]:
            log.apply(creature_id, *(partial(self._store, creature_id, each) for each in (reverted, edited)))
            generation, [copy] = self._add_copies([self._copy(creature_id, edited, set())], log)
            settings = self._state.settings
            picks, favourites = (
                tuple(copy if each == creature_id else each for each in ids)
                for ids in (settings.picks, settings.favourites)
            )
            return {"generation": generation, "picks": picks, "favourites": favourites}

        self._history.add("Keep as Copy", log, begin)
        return self._state.members[-1]

    def copies(self, creature_ids: Iterable[int]) -> Iterator[Copy]:
        """This is the slow part of duplicating. It changes nothing, and may run on any thread."""
        names = set[str]()
        for creature_id in creature_ids:
            yield self._copy(creature_id, self._pool.with_mesh(creature_id), names)

    def duplicate(self, copies: Iterable[Copy]) -> list[Entry]:
        """Starts a generation in which each creature that is still there stands beside its copy. Returns the copies."""
        log = ChangeLog()
        if not (wanted := [(original, copy) for original, copy in copies if self._pool.entry(original)]):
            raise BeastwrightError("Nothing was copied, because those creatures have been deleted.")
        self._history.add("Duplicate", log, lambda: {"generation": self._add_copies(wanted, log)[0]})
        return list(self._state.members[1::2])

    def add_set(self, creature_id: int, members: Sequence[Creature | PackedCreature]) -> None:
        """Starts a generation of a creature's variants. It is their parent, and is unpicked as after breeding."""
        log = ChangeLog()

        def begin() -> dict[str, Any]:
            self._state.check_present([creature_id])
            generation = self._pool.add_generation(members, "designed", [creature_id], log=log)
            picks = tuple(pick for pick in self._state.settings.picks if pick != creature_id)
            return {"generation": generation, "picks": picks}

        self._history.add("Make a Set", log, begin)

    def _edit(
        self,
        label: str,
        creature_ids: Sequence[int],
        forward: Callable[[int], object],
        backward: Callable[[int], object],
        footprint: Callable[[int], object] = lambda _: None,
        **settings: Any,
    ) -> None:
        def change(each: int, log: ChangeLog) -> None:
            log.apply(each, partial(forward, each), partial(backward, each))

        self._history.edit(label, creature_ids, change, footprint, **settings)

    def _copy(self, creature_id: int, source: Creature, names: set[str]) -> Copy:
        """The copy has the stored creature's stars, tags and note. Its name is not among `names`, and joins them.

        It also avoids the old name of an earlier copy that has been renamed, or it would be taken for that one.
        """
        pool, mark = self._pool, self._pool.marks.of(creature_id)
        free = (name for name in variants(source.name) if folded(name) not in names and not pool.find(name))
        packed = (PackedCreature.of(replace(source, name=name, id="", mark=mark)) for name in free)
        copy = next(each for each in packed if pool.additions.twin(each) is None)
        names.add(folded(copy.name))
        return creature_id, copy

    def _add_copies(self, copies: Sequence[Copy], log: ChangeLog) -> tuple[int, list[int]]:
        """Returns a new generation that has each creature and its copy, with the same parents, and the copies' ids."""
        pool = self._pool
        generation = pool.add_generation([member for pair in copies for member in pair], "designed", log=log)
        ids = [entry.id for entry in pool.generation(generation).members[1::2]]
        for (original, _), copy_id in zip(copies, ids, strict=True):
            with pool.additions.relinking(copy_id, log):
                pool.parentage.link(copy_id, {place: each.id for place, each in pool.parentage.of(original).items()})
        return generation, ids

    def _store(self, creature_id: int, creature: Creature) -> None:
        self._pool.documents.set_genome(creature_id, creature.genome)
        self._pool.documents.set_animation(creature_id, creature.animation)
        self._store_mesh(creature_id, creature.bound)

    def _store_mesh(self, creature_id: int, bound: PackedBinding | None) -> None:
        self._pool.documents.set_mesh(creature_id, bound, self._state.mesh_of(creature_id))
        self._state.note_reshaped([creature_id])
