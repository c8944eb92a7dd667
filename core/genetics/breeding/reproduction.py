"""Makes each child's genome from its parents by crossover, mutation and locks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from numpy.random import Generator

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.breeding.crossover import blend, crossover
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.breeding.locks import Locks, free_genes, locked
from beastwright.core.genetics.breeding.mutation import (
    STEPS,
    boosted,
    directed_mutation,
    mutate,
    within_limits,
    within_ranges_unless_inherited,
)
from beastwright.core.genetics.breeding.restructuring import is_structural
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.dials import pushed
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.shuffle_bag import shuffle_bag
from beastwright.core.genetics.schema import CREATURE, GENES

FAVOUR = 3
"""A favourite is chosen this many times as often as another parent."""
_FEWEST_CHANGES = 4  # When most genes are locked, the rate rises so that about this many still change.


class Child(NamedTuple):
    root: Part
    parents: tuple[int, ...]
    """These are indices into `Breeder.parents`."""


@dataclass(frozen=True, eq=False)
class Breeder:
    parents: Sequence[Part]
    chance: float
    """This is the probability that each gene mutates."""
    ranges: Ranges = field(default_factory=Ranges)
    steps: str = "bold"
    locks: Locks = field(default_factory=dict)
    favourites: Sequence[int] = ()
    brief: Brief = field(default_factory=Brief)
    push: Mapping[str, float] = field(default_factory=dict)
    """Each child's dials are turned by these amounts."""

    def __post_init__(self) -> None:
        if not self.parents:
            raise BeastwrightError("There is nothing to breed from. Choose at least one parent.")
        if self.steps not in STEPS:
            raise BeastwrightError(f"There are no steps called {quoted(self.steps)}. Use one of {', '.join(STEPS)}.")

    def children(self, rng: Generator, fraction: float = 1.0, blending: float = 0.0) -> Iterator[Child]:
        """Yield children endlessly, each from a pair of parents or the only one, at a fraction of the mutation rate.

        `blending` is the chance that a child is interpolated between its parents instead of crossed over.
        """
        count = len(self.parents)
        bag = [*range(count), *(FAVOUR - 1) * list(self.favourites)]
        for first in shuffle_bag(bag, rng):
            pair, root = [first], self.parents[first]
            if count > 1:
                others = sorted((other for other in bag if other != first), key=lambda other: (other - first) % count)
                pair.append(others[int(rng.integers(1, len(others) + 1)) - 1])
                other = self.parents[pair[1]]
                blended = blending and rng.random() < blending
                root = _between(root, other, rng) if blended else crossover(root, other, rng)
            chance, steps = fraction * self.chance, STEPS[self.steps]
            if self.locks and chance:
                chance, steps = boosted(chance, steps, _FEWEST_CHANGES / (free_genes(root, self.locks) + 1))
            root = mutate(root, chance, self.ranges, rng, steps)
            root = within_ranges_unless_inherited(root, [self.parents[index] for index in pair], self.ranges, rng)
            yield Child(self._constrained(pushed(root, self.push), rng), tuple(pair))

    def changeable(self, root: Part, keys: Iterable[str]) -> list[bool]:
        """Return whether each gene is unlocked, and the creature has a part for it to act on."""
        locked_genes, parts = GeneMask(tuple(self.locks)), parts_by_type(root)

        def can_change(key: str) -> bool:
            owner = key.removesuffix(".count").rpartition(".")[0]
            return is_structural(key) or (not GENES[key].optional and bool(parts[owner]))

        return [can_change(key) and not (self.locks and locked_genes.has(key)) for key in keys]

    def aimed(self, root: Part, directions: Mapping[str, float], rng: Generator) -> Part:
        changed = directed_mutation(root, directions, self.ranges, rng, STEPS[self.steps])
        return self._constrained(within_ranges_unless_inherited(changed, [root], self.ranges, rng), rng)

    def _constrained(self, root: Part, rng: Generator) -> Part:
        return locked(within_limits(self.brief.conformed(root, rng), self.ranges, rng), self.locks)


def _between(first: Part, second: Part, rng: Generator) -> Part:
    """Interpolate each part by a random fraction. The coat comes whole from one parent, as mixed colours are dull."""
    fractions = {kind.name: rng.uniform(0.2, 0.8) for kind in CREATURE.parts}
    return blend(first, second, fractions).with_parts(coat=(first, second)[fractions["coat"] > 0.5].many("coat"))
