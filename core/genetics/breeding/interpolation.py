"""Interpolates between two or four creatures."""

from collections.abc import Iterable, Iterator, Sequence

from numpy.random import Generator

from beastwright.core.creature import Creature
from beastwright.core.genetics.breeding.crossover import morph
from beastwright.core.genetics.editing import validated
from beastwright.core.genetics.sampling.name_generator import NameGenerator

SIDE = 5


def interpolate(
    first: Creature, second: Creature, fraction: float, rng: Generator, taken: Iterable[str] = ()
) -> Creature:
    name = NameGenerator(taken).name(rng, (first.name, second.name))
    return Creature.child_of((first, second), name, validated(morph(first.genome.root, second.genome.root, fraction)))


def bilinear_grid(corners: Sequence[Creature], rng: Generator, taken: Iterable[str] = ()) -> Iterator[Creature]:
    """Yield a square grid row by row, with the four given creatures at its corners in the same order."""
    name_generator, roots = NameGenerator(taken), [corner.genome.root for corner in corners]
    for cell in range(SIDE * SIDE):
        down, across = (step / (SIDE - 1) for step in divmod(cell, SIDE))
        weights = [row * column for row in (1 - down, down) for column in (1 - across, across)]
        if 1 in weights:
            yield corners[weights.index(1)]
            continue
        root = morph(morph(roots[0], roots[1], across), morph(roots[2], roots[3], across), down)
        parents = [corner for corner, weight in zip(corners, weights, strict=True) if weight]
        yield Creature.child_of(parents, name_generator.name(rng, [parent.name for parent in parents]), validated(root))
