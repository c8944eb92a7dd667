"""What the window shows of an open pool: the current generation, the picks and the breeding settings."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from numpy.random import Generator

from beastwright.app.state.breeding_settings import SETTING, BreedingSettings, chosen_in, without_creatures
from beastwright.core.creature import Creature
from beastwright.core.errors import CreatureGoneError, PoolError
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Generation, Pool

_NEWEST = "newest"  # the setting that holds the id of the last generation that the window has seen


class PoolState:
    def __init__(self, pool: Pool, rng: Generator) -> None:
        self.pool, self.rng = pool, rng
        self._reshaped: set[int] = set()
        self._mesh: tuple[int, PackedBinding | None] | None = None
        self._shapes: dict[int, str] = {}
        saved = pool.store.setting(SETTING)
        self.settings = BreedingSettings.from_document(saved, str(pool.path)) if saved else BreedingSettings()
        self._newest = pool.store.setting(_NEWEST) or 0
        self.reload()

    def reload(self) -> None:
        """A generation that another program has added becomes the current one."""
        self.generations, self.meshed = self.pool.generation_ids(), self.pool.meshes.ids()
        self._shapes |= self.pool.documents.shapes(after=next(reversed(self._shapes), 0))
        newest = self.generations[-1] if self.generations else None
        if self.settings.generation not in self.generations or (newest or 0) > self._newest:
            self.settings = replace(self.settings, generation=newest)
        self._newest = newest or 0
        self.generation: Generation | None = (
            self.pool.generation(self.settings.generation) if self.settings.generation else None
        )
        if purged := self.pool.catalog.purged(chosen_in(vars(self.settings))):
            self.settings = BreedingSettings(**without_creatures(vars(self.settings), purged))
        self.stars, self.has_trash = self.pool.marks.stars(), self.pool.catalog.has_trash()
        self.picks: list[Entry] = [entry for pick in self.settings.picks if (entry := self.pool.entry(pick))]

    def notice_other_programs(self) -> None:
        """Another program may have changed shapes and meshes, or put another file in the pool's place."""
        self._mesh, before, self._shapes = None, self._shapes, self.pool.documents.shapes()
        self.pool.store.changes += 1
        self._reshaped |= {creature for creature, shape in before.items() if self._shapes.get(creature) != shape}
        self.reload()

    def check_present(self, creature_ids: Collection[int]) -> None:
        """A job can end, or a click arrive, after its creature has gone. One in the trash can still take an edit."""
        for entry in self.pool.catalog.undone(creature_ids):
            raise CreatureGoneError(f"Undo has taken {entry.name} back, so nothing was changed. Redo returns it.")
        if self.pool.catalog.purged(creature_ids):
            raise CreatureGoneError("That creature has been erased from the trash, so nothing was changed.")

    def mesh_of(self, creature_id: int) -> PackedBinding | None:
        """The latest mesh is cached, because it may be large."""
        if creature_id not in self.meshed:
            return None
        if self._mesh is None or self._mesh[0] != creature_id:
            self._mesh = creature_id, self.pool.meshes.of(creature_id)
        return self._mesh[1]

    @property
    def revision(self) -> int:
        """It changes whenever a list of the pool's creatures may have."""
        return self.pool.store.changes

    @property
    def members(self) -> tuple[Entry, ...]:
        return self.generation.members if self.generation else ()

    @property
    def position(self) -> int:
        """The current generation is numbered from 1, and an empty pool gives 0."""
        return self.generations.index(self.generation.id) + 1 if self.generation else 0

    @property
    def parents(self) -> Sequence[Entry]:
        """The picks would breed now or, if there are none, the parents of this generation."""
        return self.picks or (self.generation.parents if self.generation else ())

    def is_favourite(self, creature_id: int) -> bool:
        return creature_id in self.settings.favourites and any(parent.id == creature_id for parent in self.parents)

    def creature_with_mesh(self, creature_id: int) -> Creature:
        return replace(self.pool.creature(creature_id), bound=self.mesh_of(creature_id))

    def badge(self, creature_id: int) -> str:
        """Returns the text that its cell of the grid shows beside its name."""
        words = []
        if self.is_favourite(creature_id):
            words.append("♥")
        elif self.pool.parentage.has_bred(creature_id):
            words.append("parent")
        elif self.generation and creature_id in self.generation.surprises:
            words.append("surprise")
        if stars := self.stars.get(creature_id):
            words.append(f"{stars}★")
        return " ".join(words)

    def note_reshaped(self, creature_ids: Collection[int]) -> None:
        self._mesh = None
        self._reshaped.update(creature_ids)

    def cache_mesh(self, creature_id: int, bound: PackedBinding | None) -> None:
        self._mesh = creature_id, bound

    def take_reshaped(self) -> set[int]:
        """Returns the ids of the creatures whose genomes or meshes have changed since the last call."""
        reshaped, self._reshaped = self._reshaped, set()
        return reshaped

    def commit(self, change: Callable[[], dict[str, Any]]) -> None:
        """Runs a change to the pool, which returns new values for some settings, as one transaction.

        The state changes only once that is on disk.
        """
        with self.pool.transaction():
            settings = replace(self.settings, **change())
            newest = max(self.pool.generation_ids(), default=0)
            self.pool.store.set_setting(SETTING, settings.to_document())
            self.pool.store.set_setting(_NEWEST, newest)
        self.settings, self._newest = settings, newest
        self.reload()

    def step_generation(self, steps: int) -> None:
        """Shows an earlier or later generation. It cannot be undone, and works even in a read-only pool."""
        if 0 <= (index := self.position - 1 + steps) < len(self.generations):
            self.settings = replace(self.settings, generation=self.generations[index])
            with suppress(PoolError):
                self.commit(dict)
            self.reload()
