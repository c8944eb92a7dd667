"""Plans new generations, and adds them to the pool as undoable edits."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from numpy.random import Generator

from beastwright.app.state.breeding_settings import BreedingSettings
from beastwright.app.state.pool_history import PoolHistory
from beastwright.app.state.pool_state import PoolState
from beastwright.core.creature import Creature
from beastwright.core.pool.additions import Origin, PackedCreature
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.change_log import ChangeLog

_LABELS = {"rolled": "Roll", "bred": "Breed", "added": "Add Creatures", "blended": "Blend", "rated": "Keep Winners"}


@dataclass(frozen=True)
class PendingGeneration:
    """A generation that is yet to be made. Its creatures may be drawn on any thread."""

    creatures: Iterator[Creature]
    count: int
    origin: Origin
    parents: tuple[int, ...] = ()
    surprises: Container[str] = ()
    """It has their names once they have been drawn."""
    staying: int = 0
    """This many, at the start, are favourites that stay in the grid."""


class GenerationEdits:
    def __init__(self, state: PoolState, history: PoolHistory) -> None:
        self._state, self._history, self._pool = state, history, state.pool

    def plan_roll(self, source: Generator | None = None, extra: int = 0) -> PendingGeneration:
        """It has `extra` creatures more than the count, to choose among."""
        from beastwright.core.genetics.breeding.population import generate
        from beastwright.core.genetics.brief.brief import Brief

        settings, rng = self._with_extra(extra), self._spawn(source)

        def creatures() -> Iterator[Creature]:
            yield from generate(
                rng,
                settings.count,
                ranges=settings.ranges,
                archetype=settings.archetype,
                wildness=settings.wildness,
                taken=self._names(),
                brief=Brief.parse(settings.brief),
            )

        return PendingGeneration(creatures(), settings.count, "rolled")

    def plan_breeding(self, source: Generator | None = None, extra: int = 0) -> PendingGeneration:
        settings, ids = self._with_extra(extra), tuple(parent.id for parent in self._state.parents)
        run = settings.breeding_run(self._pool, ids, self._spawn(source), self._names())
        creatures = chain(map(self._pool.creature, settings.staying(ids)), run)
        return PendingGeneration(creatures, settings.count, "bred", ids, run.surprises, settings.count - run.count)

    def plan_blending(self) -> PendingGeneration:
        """The grid has the four parents at its corners."""
        from beastwright.core.genetics.breeding import interpolation

        ids = tuple(parent.id for parent in self._state.parents)
        creatures = interpolation.bilinear_grid(
            list(map(self._pool.creature, ids)), self._spawn(), self._pool.catalog.names()
        )
        return PendingGeneration(creatures, interpolation.SIDE**2, "blended", ids)

    def add(
        self,
        creatures: Sequence[Creature | PackedCreature],
        origin: Origin = "added",
        parents: Sequence[int] = (),
        surprises: Container[str] = (),
        as_picks: bool = False,
    ) -> ChangeLog:
        """Stores a new generation and shows it. Its parents are unpicked, and with `as_picks` it is picked itself.

        Packing takes a few milliseconds a creature, so a job that makes many packs them as it goes.
        """
        packed = [each if isinstance(each, PackedCreature) else PackedCreature.of(each) for each in creatures]
        log, settings = ChangeLog(), self._state.settings
        donors = list(settings.locks.values()) if origin == "bred" else []

        def begin() -> dict[str, Any]:
            self._state.check_present(parents)
            new = self._pool.add_generation(packed, origin, parents, surprises, donors, log, by_id=origin == "added")
            if as_picks:
                return {"generation": new, "picks": tuple(each.id for each in self._pool.generation(new).members)}
            picks = tuple(pick for pick in settings.picks if pick not in parents)
            return {"generation": new, "picks": picks} | ({"push": {}} if origin == "bred" else {})

        self._history.add(_LABELS[origin], log, begin)
        return log

    def keep_blend(self, ends: tuple[int, int], fraction: float) -> Entry:
        """Stores a creature from between two others, in a generation with one of them on each side."""
        from beastwright.core.genetics.breeding import interpolation

        first, second = map(self._pool.creature, ends)
        blend = interpolation.interpolate(first, second, fraction, self._state.rng, self._pool.catalog.names())
        self.add([first, blend, second], "blended", ends)
        return self._state.members[1]

    def merged(self, log: ChangeLog) -> None:
        """Makes what a merge has already done one step of undo."""
        settings = {"generation": log.generations[-1]} if log.generations else {}
        self._history.add("Merge Pool", log, lambda: settings)

    def _names(self) -> Iterator[str]:
        """They are read only when the first creature is drawn, because a large pool has many."""
        yield from self._pool.catalog.names()

    def _with_extra(self, extra: int) -> BreedingSettings:
        return replace(self._state.settings, count=self._state.settings.count + extra)

    def _spawn(self, source: Generator | None = None) -> Generator:
        return (source or self._state.rng).spawn(1)[0]
