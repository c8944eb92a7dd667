"""The undoable edits of creatures that are already in the pool."""

from collections.abc import Callable, Mapping, Sequence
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
        self._history.edit("Restore", creature_ids, self._pool.additions.take_from_trash)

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
            generation, [copy] = self._add_copies({creature_id: edited}, log)
            settings = self._state.settings
            picks, favourites = (
                tuple(copy if each == creature_id else each for each in ids)
                for ids in (settings.picks, settings.favourites)
            )
            return {"generation": generation, "picks": picks, "favourites": favourites}

        self._history.add("Keep as Copy", log, begin)
        return self._state.members[-1]

    def duplicate(self, creature_ids: Sequence[int]) -> list[Entry]:
        """Starts a generation in which each creature stands beside its copy, and returns the copies."""
        sources, log = {each: self._pool.with_mesh(each) for each in creature_ids}, ChangeLog()
        self._history.add("Duplicate", log, lambda: {"generation": self._add_copies(sources, log)[0]})
        return list(self._state.members[1::2])

    def add_set(self, creature_id: int, members: Sequence[Creature | PackedCreature]) -> None:
        """Starts a generation of a creature's variants. It is their parent, and is unpicked as after breeding."""
        log = ChangeLog()

        def begin() -> dict[str, Any]:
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

    def _add_copies(self, sources: Mapping[int, Creature], log: ChangeLog) -> tuple[int, list[int]]:
        """Returns a new generation that has each stored creature and a copy of its source, and the copies' ids.

        A copy has the stored creature's parents, stars, tags and note.
        """
        pool, members, names = self._pool, list[Creature](), set[str]()

        def is_new(copy: Creature) -> bool:
            """An earlier copy that has been renamed would be taken for one that has its old name."""
            taken = folded(copy.name) in names or pool.find(copy.name)
            return not taken and pool.additions.twin(PackedCreature.of(copy)) is None

        for creature_id, source in sources.items():
            mark = pool.marks.of(creature_id)
            copy = next(
                filter(is_new, (replace(source, name=name, id="", mark=mark) for name in variants(source.name)))
            )
            names.add(folded(copy.name))
            members += [pool.creature(creature_id), copy]
        generation = pool.add_generation(members, "designed", log=log)
        copies = [entry.id for entry in pool.generation(generation).members[1::2]]
        for creature_id, copy_id in zip(sources, copies, strict=True):
            pool.parentage.link(copy_id, {place: each.id for place, each in pool.parentage.of(creature_id).items()})
        return generation, copies

    def _store(self, creature_id: int, creature: Creature) -> None:
        self._pool.documents.set_genome(creature_id, creature.genome)
        self._pool.documents.set_animation(creature_id, creature.animation)
        self._store_mesh(creature_id, creature.bound)

    def _store_mesh(self, creature_id: int, bound: PackedBinding | None) -> None:
        self._pool.documents.set_mesh(creature_id, bound, self._state.mesh_of(creature_id))
        self._state.note_reshaped([creature_id])
