"""How one litter is to be bred, and the making of each child's genome."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from numpy.random import Generator

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.analysis.feature_vector import parts_at
from beastwright.core.genetics.breeding.crossover import blend, crossover
from beastwright.core.genetics.breeding.locks import SIZE, Locks, free_genes, locked
from beastwright.core.genetics.breeding.mutation import STEPS, boosted, directed_mutation, mutate, within_joint_limit
from beastwright.core.genetics.genome import Part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.shuffle_bag import shuffle_bag
from beastwright.core.genetics.schema import CREATURE

FAVOUR = 3
"""A favourite has as many turns as so many other parents."""
_FEWEST_CHANGES = 4  # with most of a creature locked, the rate rises so that this many genes still change


class Child(NamedTuple):
    root: Part
    parents: tuple[int, ...]
    """Their places in `Breeder.parents`."""


@dataclass(frozen=True, eq=False)
class Breeder:
    parents: Sequence[Part]
    chance: float
    """That each gene mutates, from 0 to 1."""
    ranges: Ranges = field(default_factory=Ranges)
    steps: str = "bold"
    locks: Locks = field(default_factory=dict)
    favourites: Sequence[int] = ()

    def __post_init__(self) -> None:
        if not self.parents:
            raise BeastwrightError("There is nothing to breed from. Choose at least one parent.")
        if self.steps not in STEPS:
            raise BeastwrightError(f"There are no steps called {quoted(self.steps)}. Use one of {', '.join(STEPS)}.")

    def children(self, rng: Generator, share: float = 1.0, blending: float = 0.0) -> Iterator[Child]:
        """Without end, mutated at some `share` of the rate. Each is from a pair of the parents, or the only one.

        `blending` is the chance that one lies between its parents, and does not take each gene from one of them.
        """
        count = len(self.parents)
        deck = [*range(count), *(FAVOUR - 1) * list(self.favourites)]
        for first in shuffle_bag(deck, rng):
            pair, root = [first], self.parents[first]
            if count > 1:
                others = sorted((other for other in deck if other != first), key=lambda other: (other - first) % count)
                pair.append(others[int(rng.integers(1, len(others) + 1)) - 1])
                other = self.parents[pair[1]]
                root = (
                    _between(root, other, rng) if blending and rng.random() < blending else crossover(root, other, rng)
                )
            chance, steps = share * self.chance, STEPS[self.steps]
            if self.locks and chance:
                chance, steps = boosted(chance, steps, _FEWEST_CHANGES / (free_genes(root, self.locks) + 1))
            yield Child(self._lawful(mutate(root, chance, self.ranges, rng, steps), rng), tuple(pair))

    def can_change(self, root: Part, key: str) -> bool:
        """Whether a gene is free, and the creature has a part for it to act on."""
        path = key.split(".")[:-1]
        held = {".".join(path[:end]) for end in range(1, len(path) + 1)} | {".".join([*path, "*"]) if path else SIZE}
        return not held & self.locks.keys() and bool(parts_at(root, path[: -1 if key.endswith(".count") else None]))

    def aimed(self, root: Part, ways: Mapping[str, float], rng: Generator) -> Part:
        return self._lawful(directed_mutation(root, ways, self.ranges, rng, STEPS[self.steps]), rng)

    def _lawful(self, root: Part, rng: Generator) -> Part:
        return locked(within_joint_limit(root, self.ranges, rng), self.locks)


def _between(first: Part, second: Part, rng: Generator) -> Part:
    """Each part is nearer to one of them than to the other. A coat is still one's or the other's, and never mud."""
    shares = {kind.name: rng.uniform(0.2, 0.8) for kind in CREATURE.parts}
    return blend(first, second, shares).with_parts(coat=(first, second)[shares["coat"] > 0.5].many("coat"))
