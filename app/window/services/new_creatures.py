"""Draws a new generation's creatures and packs them for the pool, in the order that keeps the workers busy."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from beastwright.core.creature import Creature
from beastwright.core.genetics.genome import Genome
from beastwright.core.pool.additions import PackedCreature

FIRST_PAGE = 25


class NewCreature(NamedTuple):
    genome: Genome
    packed: PackedCreature


def new_creatures(
    creatures: Iterator[Creature], announce: Callable[[list[Genome]], None]
) -> Iterator[NewCreature | None]:
    """The steps of a job. The first page so far is announced after each creature, so that its draft starts at once."""
    first: list[Creature] = []
    for creature in islice(creatures, FIRST_PAGE):
        first.append(creature)
        yield None
        announce([each.genome for each in first])
    for creature in chain(first, creatures):
        yield NewCreature(creature.genome, PackedCreature.of(creature))
