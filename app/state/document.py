"""An open pool and what the artist is doing with it. It knows nothing of Qt.

Every action is one transaction, and the document only changes once that is on disk.
"""

import time
from collections.abc import Callable, Collection, Container, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from numpy.random import Generator

from beastwright.app.state.breeding_settings import SETTING, BreedingSettings
from beastwright.app.state.undo import ChangedSinceError, UndoAction, UndoCommand, nothing
from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, PoolError
from beastwright.core.genetics.breeding import interpolation
from beastwright.core.genetics.breeding.population import (
    generate,
)
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.change_digest import change_digest
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.history import TASTE_SINCE
from beastwright.core.pool.pool import Entry, Generation, Origin, PackedCreature, Pool

_ADDING = {"rolled": "Roll", "bred": "Breed", "added": "Add Creatures", "blended": "Blend", "designed": "Keep as Copy"}
_ADDING["rated"] = "Keep Winners"


@dataclass(frozen=True)
class PendingGeneration:
    """A generation that is yet to be made. Its creatures may be drawn on any thread."""

    creatures: Iterator[Creature]
    count: int
    origin: Origin
    parents: tuple[int, ...] = ()
    surprises: Container[str] = ()
    """Their names, once they have been drawn."""


class Document:
    def __init__(self, pool: Pool, rng: Generator) -> None:
        self.pool, self.rng = pool, rng
        self.reshaped: set[int] = set()
        """Creatures whose genomes or meshes have changed. Whoever keeps pictures of them empties this."""
        self._mesh: tuple[int, PackedBinding | None] | None = None
        self._shapes: dict[int, str] = {}
        self._done: list[UndoCommand] = []
        self._undone: list[UndoCommand] = []
        saved = pool.setting(SETTING)
        self.settings = BreedingSettings.from_document(saved, str(pool.path)) if saved else BreedingSettings()
        self._newest = pool.setting("newest") or 0
        self.reload()

    def reload(self) -> None:
        """Read the pool again. A generation that another program has added becomes the current one."""
        self.generations, self.meshed = self.pool.generation_ids(), self.pool.meshed()
        self._shapes |= self.pool.shapes(after=next(reversed(self._shapes), 0))
        newest = self.generations[-1] if self.generations else None
        if self.settings.generation not in self.generations or (newest or 0) > self._newest:
            self.settings = replace(self.settings, generation=newest)
        self._newest = newest or 0
        self.generation: Generation | None = (
            self.pool.generation(self.settings.generation) if self.settings.generation else None
        )
        locks = {part: donor for part, donor in self.settings.locks.items() if self.pool.state(donor) != "purged"}
        self.settings, self.stars = replace(self.settings, locks=locks), self.pool.marks.stars()
        self.has_trash = self.pool.has_trash()
        self.picks: list[Entry] = [entry for pick in self.settings.picks if (entry := self.pool.entry(pick))]

    def notice_other_programs(self) -> None:
        """They may have changed shapes and meshes, or put another file in the pool's place."""
        self._mesh, before, self._shapes = None, self._shapes, self.pool.shapes()
        self.pool.store.changes += 1
        self.reshaped |= {creature for creature, shape in before.items() if self._shapes.get(creature) != shape}
        self.reload()

    def mesh_of(self, creature_id: int) -> PackedBinding | None:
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

    def plan_roll(self, source: Generator | None = None) -> PendingGeneration:
        settings = self.settings
        rng = (source or self.rng).spawn(1)[0]
        return PendingGeneration(
            generate(rng, settings.count, ranges=settings.ranges, wildness=settings.wildness, taken=self.pool.names()),
            settings.count,
            "rolled",
        )

    def plan_breeding(self, source: Generator | None = None) -> PendingGeneration:
        settings, ids = self.settings, tuple(parent.id for parent in self.parents)
        breeding_run = settings.breeding_run(self.pool, ids, (source or self.rng).spawn(1)[0], self.pool.names())
        creatures = chain(map(self.pool.creature, settings.staying(ids)), iter(breeding_run))
        return PendingGeneration(creatures, settings.count, "bred", ids, breeding_run.surprises)

    def plan_blending(self) -> PendingGeneration:
        """A grid with the four parents at its corners."""
        ids = tuple(parent.id for parent in self.parents)
        creatures = interpolation.bilinear_grid(
            [self.pool.creature(i) for i in ids], self.rng.spawn(1)[0], self.pool.names()
        )
        return PendingGeneration(creatures, interpolation.SIDE**2, "blended", ids)

    def add(
        self,
        creatures: Sequence[Creature],
        origin: Origin = "added",
        parents: Sequence[int] = (),
        surprises: Container[str] = (),
    ) -> ChangeLog:
        """Keep a new generation and show it. Breeding uses the picks up; rolling leaves them."""
        return self._add(creatures, origin, parents, surprises=surprises)

    def keep_rated(self, creatures: Sequence[Creature], as_parents: bool) -> None:
        """Keep a crowd's winners as a generation. As parents, they take the place of the picks."""
        self._add(creatures, "rated", (), picking=as_parents)

    def keep_blend(self, ends: tuple[int, int], share: float) -> Entry:
        """Keep a creature from between two others, in a generation with one of them on each side."""
        first, second = map(self.pool.creature, ends)
        self._add(
            [first, interpolation.interpolate(first, second, share, self.rng, self.pool.names()), second],
            "blended",
            ends,
        )
        return self.members[1]

    def creature_with_mesh(self, creature_id: int) -> Creature:
        return replace(self.pool.creature(creature_id), bound=self.mesh_of(creature_id))

    def reshape(self, creature_id: int, label: str, edited: Creature) -> None:
        """Stores its genome, animation and bound mesh as one step of undo."""
        before = self.creature_with_mesh(creature_id)
        if edited.genome != before.genome:
            forward, backward = (self._reshaping(creature_id, creature) for creature in (edited, before))
            self._edit(label, {}, forward, backward, [creature_id], partial(self._shape, creature_id))

    def animate(self, creature_id: int, label: str, animation: Animation) -> None:
        before, keep = self.pool.creature(creature_id).animation, self.pool.animate
        if animation != before:
            forward, backward = (partial(keep, creature_id, each) for each in (animation, before))
            self._edit(label, {}, forward, backward, [creature_id], lambda: self.pool.creature(creature_id).animation)

    def set_mesh(self, creature_id: int, label: str, bound: PackedBinding | None) -> None:
        def change(after: PackedBinding | None) -> None:
            before, self._mesh = self.mesh_of(creature_id), None
            self.pool.set_mesh(creature_id, after, before)
            self.reshaped.add(creature_id)

        if bound != (before := self.mesh_of(creature_id)):
            footprint = partial(self.pool.meshes.digests, creature_id)
            self._edit(label, {}, partial(change, bound), partial(change, before), [creature_id], footprint)
            self._mesh = creature_id, bound

    def keep_as_copy(self, creature_id: int, reverted: Creature) -> Entry:
        """A reshaped creature becomes `reverted`, and stands beside a copy that has the edits.

        The copy has the same parents, stars, tags, note and bound mesh, and takes its place among the picks.
        """
        edited, log = self.creature_with_mesh(creature_id), ChangeLog()
        copy = replace(edited, name=self.pool.free_name(edited.name), id="", mark=self.pool.marks.of(creature_id))
        after: dict[str, Any] = {"generation": None, "picks": (), "favourites": ()}

        def begin() -> None:
            log.apply(creature_id, self._reshaping(creature_id, reverted), self._reshaping(creature_id, edited))
            after["generation"] = self.pool.add_generation([reverted, copy], "designed", log=log)
            new = self.pool.generation(after["generation"]).members[-1].id
            self.pool.parentage.link(
                new, {place: each.id for place, each in self.pool.parentage.of(creature_id).items()}
            )
            for name in ("picks", "favourites"):
                after[name] = tuple(new if each == creature_id else each for each in getattr(self.settings, name))

        self._logged(_ADDING["designed"], after, begin, log)
        return self.members[-1]

    def walk(self, steps: int) -> None:
        """Show an earlier or later generation. This is no edit, and works even where nothing can be saved."""
        if 0 <= (index := self.position - 1 + steps) < len(self.generations):
            self.settings = replace(self.settings, generation=self.generations[index])
            with suppress(PoolError):
                self._apply(UndoCommand("", UndoAction({}), UndoAction({})), UndoAction({}))
            self.reload()

    def toggle_pick(self, creature_id: int) -> None:
        picks = tuple(pick for pick in self.settings.picks if pick != creature_id)
        favourites = tuple(other for other in self.settings.favourites if other in picks)
        label, picks = ("Unpick", picks) if creature_id in self.settings.picks else ("Pick", (*picks, creature_id))
        self._edit(label, {"picks": picks, "favourites": favourites}, merges=creature_id)

    def toggle_favourite(self, creature_id: int) -> None:
        """A favourite is a parent too."""
        others = tuple(
            other for other in self.settings.favourites if other != creature_id and other in self.settings.picks
        )
        if self.is_favourite(creature_id) and creature_id in self.settings.picks:
            self._edit("Unfavourite", {"favourites": others})
        else:
            picks = tuple(dict.fromkeys((*self.settings.picks, creature_id)))
            self._edit("Favourite", {"favourites": (*others, creature_id), "picks": picks})

    def is_favourite(self, creature_id: int) -> bool:
        return creature_id in self.settings.favourites and any(parent.id == creature_id for parent in self.parents)

    def note_on(self, creature_id: int) -> str:
        """For its cell of the grid."""
        surprise = self.generation and creature_id in self.generation.surprises
        word = "parent" if self.pool.has_bred(creature_id) else "surprise" if surprise else ""
        stars = self.stars.get(creature_id, 0)
        return " ".join(filter(None, ("♥" * self.is_favourite(creature_id) or word, f"{stars}★" * bool(stars))))

    def mark(self, creature_ids: Sequence[int], label: str, change: Callable[[Mark], Mark]) -> None:
        def marks() -> dict[int, Mark]:
            return {each: self.pool.marks.of(each) for each in creature_ids}

        before = marks()
        if (after := {creature: change(mark) for creature, mark in before.items()}) != before:
            forward, backward = (partial(self.pool.marks.set, each) for each in (after, before))
            self._edit(label, {}, forward, backward, creature_ids, marks)

    def reset_taste(self) -> None:
        keep, before = partial(self.pool.set_setting, TASTE_SINCE), self.pool.setting(TASTE_SINCE)
        self._edit("Reset Taste", {}, partial(keep, time.time()), partial(keep, before))

    def restore(self, creature_ids: Sequence[int]) -> None:
        forward, backward = partial(self.pool.restore, creature_ids), partial(self.pool.delete, creature_ids)
        self._edit("Restore", {}, forward, backward, creature_ids)

    def merged(self, log: ChangeLog) -> None:
        """Makes what a merge has done one step of undo."""
        self._logged("Merge Pool", {"generation": log.generations[-1]} if log.generations else {}, nothing, log)

    def purged(self) -> None:
        """Call once the trash has been emptied. The steps that can no longer be undone or redone are dropped."""
        for edits in (self._done, self._undone):
            edits[:] = [edit for edit in edits if not self.pool.any_purged(edit.creatures)]
        self.notice_other_programs()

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
            undo = partial(self.pool.set_names, creature_id, entry.name, self.pool.former_names(creature_id))
            forward = partial(self.pool.rename, creature_id, name)
            self._edit("Rename", {}, forward, undo, [creature_id], lambda: self.pool.entry(creature_id))

    def delete(self, creature_ids: Sequence[int]) -> None:
        picks = tuple(pick for pick in self.settings.picks if pick not in creature_ids)
        forward, backward = partial(self.pool.delete, creature_ids), partial(self.pool.restore, creature_ids)
        self._edit("Delete", {"picks": picks}, forward, backward, creature_ids)

    def forget_edits(self) -> None:
        self._done.clear()

    def undo(self) -> None:
        self._travel("undo", self._done, self._undone)

    def redo(self) -> None:
        self._travel("redo", self._undone, self._done)

    def _travel(self, verb: str, source: list[UndoCommand], target: list[UndoCommand]) -> None:
        if not source:
            return
        edit = source[-1]
        try:
            self._apply(edit, edit.undo if verb == "undo" else edit.redo, verb)
        except ChangedSinceError:
            source.pop()
            self.notice_other_programs()
            raise
        target.append(source.pop())

    def _shape(self, creature_id: int) -> object:
        creature = self.pool.creature(creature_id)
        return creature.genome_digest, creature.animation, self.pool.meshes.digests(creature_id)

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
        surprises: Container[str] = (),
        picking: bool = False,
    ) -> ChangeLog:
        packed, log = list(map(PackedCreature.of, creatures)), ChangeLog()
        donors = list(self.settings.locks.values()) if origin == "bred" else []
        after: dict[str, Any] = {"generation": None, "picks": tuple(p for p in self.settings.picks if p not in parents)}

        def begin() -> None:
            after["generation"] = self.pool.add_generation(
                packed, origin, parents, surprises, donors, log, by_id=origin == "added"
            )
            if picking:
                after["picks"] = tuple(member.id for member in self.pool.generation(after["generation"]).members)

        self._logged(_ADDING[origin], after, begin, log)
        return log

    def _logged(self, label: str, after: dict[str, Any], begin: Callable[[], None], log: ChangeLog) -> None:
        """An edit that `begin` makes, and that is undone and redone by the `log` that it fills."""

        def then_refresh(change: Callable[[], None]) -> None:
            change()
            self._mesh = None
            self.reshaped |= log.creatures.difference(log.added)

        forward, backward = (partial(then_refresh, change) for change in (log.redo, log.undo))
        footprint = partial(change_digest, self.pool, log)
        before = {name: getattr(self.settings, name) for name in after}
        edit = UndoCommand(label, UndoAction(after, forward), UndoAction(before, backward), footprint=footprint)
        self._apply(edit, UndoAction(after, partial(then_refresh, begin)))
        edit.creatures = log.creatures
        self._undone.clear()
        self._done.append(edit)

    def _edit(
        self,
        label: str,
        after: dict[str, Any],
        forward: Callable[[], None] = nothing,
        backward: Callable[[], None] = nothing,
        creatures: Collection[int] = (),
        footprint: Callable[[], object] = nothing,
        merges: Hashable = None,
    ) -> None:
        before = {name: getattr(self.settings, name) for name in after}
        if before == after and forward is nothing:
            return
        edit = UndoCommand(
            label, UndoAction(after, forward), UndoAction(before, backward), merges, creatures, footprint
        )
        self._apply(edit, edit.redo)
        self._undone.clear()
        if merges is not None and self._done and self._done[-1].merges == merges:
            edit.undo = self._done.pop().undo
        if edit.undo.settings != after or forward is not nothing:
            self._done.append(edit)

    def _apply(self, edit: UndoCommand, step: UndoAction, verb: str | None = None) -> None:
        """With the `verb` undo or redo, it first checks that what the edit affects is as the edit left it."""
        with self.pool.transaction():
            if verb and (self.pool.any_purged(edit.creatures) or edit.footprint() != edit.expected):
                raise ChangedSinceError(verb, edit.label)
            step.change()
            settings, newest = replace(self.settings, **step.settings), max(self.pool.generation_ids(), default=0)
            self.pool.set_setting(SETTING, settings.to_document())
            self.pool.set_setting("newest", newest)
            expected = edit.footprint()
        self.settings, self._newest, edit.expected = settings, newest, expected
        self.reload()
