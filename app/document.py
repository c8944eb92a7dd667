"""An open pool and what the artist is doing with it. It knows nothing of Qt.

Every action is one transaction, and the document only changes once that is on disk.
"""

import time
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from numpy.random import Generator

from beastwright.app.desk import Desk
from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, PoolError
from beastwright.core.genetics import blending
from beastwright.core.genetics.generation import (
    generate,
)
from beastwright.core.pool.history import TASTE_SINCE
from beastwright.core.pool.marks import Mark
from beastwright.core.pool.pool import Entry, Generation, Origin, Pool
from beastwright.core.sculpt.bound import Bound

_ADDING = {"rolled": "Roll", "bred": "Breed", "added": "Add Creatures", "blended": "Blend", "designed": "Keep as Copy"}
_ADDING["rated"] = "Keep Winners"


@dataclass(frozen=True)
class Brood:
    """A generation that is yet to be made. Its creatures may be drawn on any thread."""

    creatures: Iterator[Creature]
    count: int
    origin: Origin
    parents: tuple[int, ...] = ()
    surprises: Container[str] = ()
    """Their names, once they have been drawn."""


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class _Step:
    """One direction of an edit: a change to the pool, and new values for some of the desk."""

    desk: dict[str, Any]
    change: Callable[[], None] = _nothing


@dataclass(frozen=True)
class _Edit:
    label: str
    redo: _Step
    undo: _Step
    merges: Hashable = None
    """Edits in a row that share this are undone as one."""


class Document:
    def __init__(self, pool: Pool, rng: Generator) -> None:
        self.pool, self.rng = pool, rng
        self.reshaped: set[int] = set()
        """Creatures whose genomes or meshes have changed. Whoever keeps pictures of them empties this."""
        self._mesh: tuple[int, Bound | None] | None = None
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []
        saved = pool.setting("desk")
        self.desk = Desk.from_document(saved, str(pool.path)) if saved else Desk()
        self._newest = pool.setting("newest") or 0
        self.reload()

    def reload(self) -> None:
        """Read the pool again. A generation that another program has added becomes the current one."""
        self.generations, self.meshed = self.pool.generation_ids(), self.pool.meshed()
        newest = self.generations[-1] if self.generations else None
        if self.desk.generation not in self.generations or (newest or 0) > self._newest:
            self.desk = replace(self.desk, generation=newest)
        self._newest = newest or 0
        self.generation: Generation | None = (
            self.pool.generation(self.desk.generation) if self.desk.generation else None
        )
        self.picks: list[Entry] = [entry for pick in self.desk.picks if (entry := self.pool.entry(pick))]

    def notice_other_programs(self) -> None:
        """They may have bound meshes, too."""
        self._mesh = None
        self.pool.store.changes += 1
        self.reshaped |= self.meshed | self.pool.meshed()
        self.reload()

    def mesh_of(self, creature_id: int) -> Bound | None:
        """The latest is remembered, because it may be large."""
        if creature_id not in self.meshed:
            return None
        if self._mesh is None or self._mesh[0] != creature_id:
            self._mesh = creature_id, self.pool.with_mesh(creature_id).bound
        return self._mesh[1]

    @property
    def revision(self) -> int:
        """Changes whenever a list of the pool's creatures may have."""
        return self.pool.store.changes

    @property
    def members(self) -> tuple[Entry, ...]:
        return self.generation.members if self.generation else ()

    @property
    def position(self) -> int:
        """Of the current generation among all, from 1; 0 in an empty pool."""
        return self.generations.index(self.generation.id) + 1 if self.generation else 0

    @property
    def parents(self) -> Sequence[Entry]:
        """Who would breed now: the picks or, with none, the parents of this generation again."""
        return self.picks or (self.generation.parents if self.generation else ())

    @property
    def undo_label(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    def plan_roll(self, source: Generator | None = None) -> Brood:
        desk = self.desk
        rng = (source or self.rng).spawn(1)[0]
        return Brood(
            generate(rng, desk.count, ranges=desk.ranges, wildness=desk.wildness, taken=self.pool.names()),
            desk.count,
            "rolled",
        )

    def plan_breeding(self, source: Generator | None = None) -> Brood:
        desk, ids = self.desk, tuple(parent.id for parent in self.parents)
        litter = desk.litter(self.pool, ids, (source or self.rng).spawn(1)[0], self.pool.names())
        creatures = chain(map(self.pool.creature, desk.staying(ids)), iter(litter))
        return Brood(creatures, desk.count, "bred", ids, litter.surprises)

    def plan_blending(self) -> Brood:
        """A grid with the four parents at its corners."""
        ids = tuple(parent.id for parent in self.parents)
        creatures = blending.spanning([self.pool.creature(i) for i in ids], self.rng.spawn(1)[0], self.pool.names())
        return Brood(creatures, blending.SIDE**2, "blended", ids)

    def add(
        self,
        creatures: Sequence[Creature],
        origin: Origin = "added",
        parents: Sequence[int] = (),
        surprises: Container[str] = (),
    ) -> None:
        """Keep a new generation and show it. Breeding uses the picks up; rolling leaves them."""
        self._add(creatures, origin, parents, surprises=surprises)

    def keep_rated(self, creatures: Sequence[Creature], as_parents: bool) -> None:
        """Keep a crowd's winners as a generation. As parents, they take the place of the picks."""
        self._add(creatures, "rated", (), picking=as_parents)

    def keep_blend(self, ends: tuple[int, int], share: float) -> Entry:
        """Keep a creature from between two others, in a generation with one of them on each side."""
        first, second = map(self.pool.creature, ends)
        self._add([first, blending.between(first, second, share, self.rng, self.pool.names()), second], "blended", ends)
        return self.members[1]

    def creature_with_mesh(self, creature_id: int) -> Creature:
        return replace(self.pool.creature(creature_id), bound=self.mesh_of(creature_id))

    def reshape(self, creature_id: int, label: str, edited: Creature) -> None:
        """Stores its genome, animation and bound mesh as one step of undo."""
        before = self.creature_with_mesh(creature_id)
        if edited.genome != before.genome:
            self._edit(label, {}, self._reshaping(creature_id, edited), self._reshaping(creature_id, before))

    def animate(self, creature_id: int, label: str, animation: Animation) -> None:
        before, keep = self.pool.creature(creature_id).animation, self.pool.animate
        if animation != before:
            self._edit(label, {}, lambda: keep(creature_id, animation), lambda: keep(creature_id, before))

    def set_mesh(self, creature_id: int, label: str, bound: Bound | None) -> None:
        def change(after: Bound | None) -> None:
            before, self._mesh = self.mesh_of(creature_id), None
            self.pool.set_mesh(creature_id, after, before)
            self.reshaped.add(creature_id)

        if bound != (before := self.mesh_of(creature_id)):
            self._edit(label, {}, partial(change, bound), partial(change, before))
            self._mesh = creature_id, bound

    def keep_as_copy(self, creature_id: int, reverted: Creature) -> Entry:
        """A reshaped creature becomes `reverted`, and stands beside a copy that has the edits.

        The copy has the same stars, tags and note, and takes its place among the picks.
        """
        edited = self.creature_with_mesh(creature_id)
        first = replace(reverted, bound=edited.bound)
        reverting, restoring = (self._reshaping(creature_id, creature) for creature in (first, edited))
        self._add([first, edited], "designed", (), reverting, restoring, copy_of=creature_id)
        return self.members[-1]

    def walk(self, steps: int) -> None:
        """Show an earlier or later generation. This is no edit, and works even where nothing can be saved."""
        if 0 <= (index := self.position - 1 + steps) < len(self.generations):
            self.desk = replace(self.desk, generation=self.generations[index])
            with suppress(PoolError):
                self._apply(_Step({}))
            self.reload()

    def toggle_pick(self, creature_id: int) -> None:
        picks = tuple(pick for pick in self.desk.picks if pick != creature_id)
        favourites = tuple(other for other in self.desk.favourites if other in picks)
        label, picks = ("Unpick", picks) if creature_id in self.desk.picks else ("Pick", (*picks, creature_id))
        self._edit(label, {"picks": picks, "favourites": favourites}, merges=creature_id)

    def toggle_favourite(self, creature_id: int) -> None:
        """A favourite is a parent too."""
        others = tuple(other for other in self.desk.favourites if other != creature_id and other in self.desk.picks)
        if self.is_favourite(creature_id) and creature_id in self.desk.picks:
            self._edit("Unfavourite", {"favourites": others})
        else:
            picks = tuple(dict.fromkeys((*self.desk.picks, creature_id)))
            self._edit("Favourite", {"favourites": (*others, creature_id), "picks": picks})

    def is_favourite(self, creature_id: int) -> bool:
        return creature_id in self.desk.favourites and any(parent.id == creature_id for parent in self.parents)

    def note_on(self, creature_id: int) -> str:
        """For its cell of the grid."""
        surprise = self.generation and creature_id in self.generation.surprises
        word = "parent" if self.pool.has_bred(creature_id) else "surprise" if surprise else ""
        stars = self.pool.marks.of(creature_id).stars
        return " ".join(filter(None, ("♥" * self.is_favourite(creature_id) or word, f"{stars}★" * bool(stars))))

    def mark(self, creature_ids: Sequence[int], label: str, change: Callable[[Mark], Mark]) -> None:
        before = {creature: self.pool.marks.of(creature) for creature in creature_ids}
        if (after := {creature: change(mark) for creature, mark in before.items()}) != before:
            self._edit(label, {}, partial(self.pool.marks.set, after), partial(self.pool.marks.set, before))

    def reset_taste(self) -> None:
        keep, before = partial(self.pool.set_setting, TASTE_SINCE), self.pool.setting(TASTE_SINCE)
        self._edit("Reset Taste", {}, partial(keep, time.time()), partial(keep, before))

    def restore(self, creature_ids: Sequence[int]) -> None:
        self._edit("Restore", {}, partial(self.pool.restore, creature_ids), partial(self.pool.delete, creature_ids))

    def merged(self, generation_ids: Sequence[int]) -> None:
        """Those that a merge has added, which one undo then takes back."""

        def hide(undone: bool) -> None:
            for generation in generation_ids:
                self.pool.set_undone(generation, undone)

        self._edit("Merge Pool", {"generation": generation_ids[-1]}, partial(hide, False), partial(hide, True))

    def set_picks(self, creature_ids: Sequence[int]) -> None:
        self._edit("Pick" if creature_ids else "Clear Parents", {"picks": tuple(dict.fromkeys(creature_ids))})

    def adjust(self, label: str, merges: Hashable = None, **choices: Any) -> None:
        """Change some of the desk."""
        self._edit(label, choices, merges=merges)

    def rename(self, creature_id: int, name: str) -> None:
        entry = self.pool.entry(creature_id)
        if entry is None:
            raise BeastwrightError("That creature has been deleted. Undo brings it back.")
        if name != entry.name:
            rename = self.pool.rename
            self._edit("Rename", {}, lambda: rename(creature_id, name), lambda: rename(creature_id, entry.name))

    def delete(self, creature_ids: Sequence[int]) -> None:
        picks = tuple(pick for pick in self.desk.picks if pick not in creature_ids)
        pool = self.pool
        self._edit("Delete", {"picks": picks}, lambda: pool.delete(creature_ids), lambda: pool.restore(creature_ids))

    def forget_edits(self) -> None:
        self._done.clear()

    def undo(self) -> None:
        if self._done:
            self._apply(self._done[-1].undo)
            self._undone.append(self._done.pop())

    def redo(self) -> None:
        if self._undone:
            self._apply(self._undone[-1].redo)
            self._done.append(self._undone.pop())

    def _reshaping(self, creature_id: int, creature: Creature) -> Callable[[], None]:
        def change() -> None:
            self.pool.reshape(creature_id, creature.genome)
            self.pool.animate(creature_id, creature.animation)
            before, self._mesh = self.mesh_of(creature_id), None
            self.pool.set_mesh(creature_id, creature.bound, before)
            self.reshaped.add(creature_id)

        return change

    def _add(
        self,
        creatures: Sequence[Creature],
        origin: Origin,
        parents: Sequence[int],
        first: Callable[[], None] = _nothing,
        take_back_first: Callable[[], None] = _nothing,
        copy_of: int | None = None,
        surprises: Container[str] = (),
        picking: bool = False,
    ) -> None:
        made: list[int] = []
        unsaved = list(creatures)
        donors = list(self.desk.locks.values()) if origin == "bred" else []

        def backward() -> None:
            self.pool.set_undone(made[0], True)
            take_back_first()

        def forward() -> None:
            first()
            if made:
                self.pool.set_undone(made[0], False)
            else:
                made.append(self.pool.add_generation(unsaved, origin, parents, copy_of, surprises, donors))
                after["generation"] = made[0]
                if picking:
                    after["picks"] = tuple(member.id for member in self.pool.generation(made[0]).members)
                if copy_of:
                    after.update(self._hand_on(copy_of, self.pool.generation(made[0]).members[-1].id))

        left = tuple(pick for pick in self.desk.picks if pick not in parents)
        after: dict[str, Any] = {"generation": None, "picks": left, "favourites": self.desk.favourites}
        self._edit(_ADDING[origin], after, forward, backward)
        unsaved.clear()  # or the undo history would hold every genome that the pool does

    def _hand_on(self, original: int, copy: int) -> dict[str, tuple[int, ...]]:
        self.pool.marks.set({copy: self.pool.marks.of(original)})
        chosen = {"picks": self.desk.picks, "favourites": self.desk.favourites}
        return {name: tuple(dict.fromkeys(copy if i == original else i for i in ids)) for name, ids in chosen.items()}

    def _edit(
        self,
        label: str,
        after: dict[str, Any],
        forward: Callable[[], None] = _nothing,
        backward: Callable[[], None] = _nothing,
        merges: Hashable = None,
    ) -> None:
        before = {name: getattr(self.desk, name) for name in after}
        if before == after and forward is _nothing:
            return
        self._apply(_Step(after, forward))
        self._undone.clear()
        if merges is not None and self._done and self._done[-1].merges == merges:
            before = self._done.pop().undo.desk
        if before != after or forward is not _nothing:
            self._done.append(_Edit(label, _Step(after, forward), _Step(before, backward), merges))

    def _apply(self, step: _Step) -> None:
        with self.pool.transaction():
            step.change()
            desk, newest = replace(self.desk, **step.desk), max(self.pool.generation_ids(), default=0)
            self.pool.set_setting("desk", desk.to_document())
            self.pool.set_setting("newest", newest)
        self.desk, self._newest = desk, newest
        self.reload()
