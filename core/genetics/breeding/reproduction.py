"""Makes each child's genome from its parents. It keeps what they share, and varies what they differ in."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.feature_vector import DESCRIPTORS
from beastwright.core.genetics.breeding.crossover import crossover
from beastwright.core.genetics.breeding.defaults import STEPS, MutationStrength
from beastwright.core.genetics.breeding.directed_mutation import directed_mutation, directions
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.breeding.locks import Locks, free_genes, locked
from beastwright.core.genetics.breeding.mutation import boosted, mutate
from beastwright.core.genetics.breeding.palettes import PALETTE_HELD, with_new_palette
from beastwright.core.genetics.breeding.range_binding import bound_by
from beastwright.core.genetics.breeding.range_limits import within_limits
from beastwright.core.genetics.breeding.spread import BUILD, Spread, moved
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.dials import pushed
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.coat_sampler import CoatSampler
from beastwright.core.genetics.sampling.shuffle_bag import shuffle_bag
from beastwright.core.genetics.schema import CREATURE
from beastwright.core.vectors import Floats

FAVOUR = 3
"""A favourite is chosen this many times as often as another parent."""
_USUAL_CHANCE = 0.1  # The numbers below are for this chance of mutation.
_WIDEST = 2.0  # A higher chance widens the spread of the children up to this many times.
_BOLDEST = 3.0  # One child is at most this many times as bold as the average.
_ALIKE, _UNLIKE = 1.5, 4.5  # Parents that differ by less than the first would give a dull grid.
_REACHES = (0.6, 1.0)  # From alike parents to unlike ones, a mutation goes this fraction of its way,
_SHARED = (0.1, 0.7)  # and near a chance of 0, this fraction of the chance applies to their prominent genes.
_FEATURES_OF_ONE, _FEATURES_OF_ALIKE = 5.0, 4.0  # About this many visible features change.
_SURPRISING = 0.5  # A surprise is still like the picks, so its prominent genes have this fraction of its chance.
_FEWEST_CHANGES = 4  # When most genes are locked, the rate rises so that about this many still change.
_MOST_PALETTES = 0.9  # This is the chance of another palette when only the coat is free.
_NEW_PATTERN = 0.4  # Then this fraction of those comes with another pattern.
_WILDER = {"subtle": "bold", "bold": "wild", "wild": "wild"}

Slopes = Callable[[Part, Generator], Floats]
"""It guesses the slope of the artist's liking in each of a creature's features."""


class Child(NamedTuple):
    root: Part
    parents: tuple[int, ...]
    """These are indices into `Breeder.parents`."""


class _Rates(NamedTuple):
    chance: float
    """Each gene mutates with this chance."""
    steps: MutationStrength
    features: float
    """On average, this many visible features change as well."""
    prominent: float = 1.0
    """This multiplies the chance for the genes that show most: the build, counts, styles and the palette."""


def any_slopes(root: Part, rng: Generator) -> Floats:
    return rng.normal(size=len(DESCRIPTORS))


@dataclass(frozen=True, eq=False)
class Breeder:
    parents: Sequence[Part]
    chance: float
    """This is the probability that each gene of a single parent mutates. It also scales the spread of several."""
    ranges: Ranges = field(default_factory=Ranges)
    steps: str = "bold"
    locks: Locks = field(default_factory=dict)
    favourites: Sequence[int] = ()
    brief: Brief = field(default_factory=Brief)
    push: Mapping[str, float] = field(default_factory=dict)
    """Each child's dials are turned by these amounts, even if they are locked."""

    def __post_init__(self) -> None:
        if not self.parents:
            raise BeastwrightError("There is nothing to breed from. Choose at least one parent.")
        if self.steps not in STEPS:
            raise BeastwrightError(f"There are no steps called {quoted(self.steps)}. Use one of {', '.join(STEPS)}.")

    def children(self, rng: Generator, slopes: Slopes | None = None) -> Iterator[Child]:
        """Yield children endlessly, each from a pair of the parents or the only one. `slopes` directs some changes."""
        steps, amount = STEPS[self.steps], self.chance / _USUAL_CHANCE
        difference = self._spread.difference if len(self.parents) > 1 else 0
        reach, shared = (float(np.interp(difference, (_ALIKE, _UNLIKE), ends)) for ends in (_REACHES, _SHARED))
        shared += (1 - shared) * self.chance
        if len(self.parents) == 1:
            rates = _Rates(self.chance, steps, amount * _FEATURES_OF_ONE * bool(slopes), shared if slopes else 1)
        else:
            features = _FEATURES_OF_ALIKE * max(1 - (difference / _ALIKE) ** 2, 0)
            rates = _Rates(self.chance, steps._replace(reach=steps.reach * reach), amount * features, shared)
        return self._bred(rates, slopes or any_slopes, rng)

    def surprises(self, rng: Generator) -> Iterator[Child]:
        """Yield children endlessly with wilder steps, however well the parents agree."""
        return self._bred(_Rates(self.chance / 2, STEPS[_WILDER[self.steps]], 0, _SURPRISING), any_slopes, rng)

    def constrained(self, root: Part, rng: Generator) -> Part:
        """Make a creature obey the ranges, the brief and the locks, each of which outranks those before it."""
        root = self.brief.conformed(bound_by(root, self.ranges, rng), rng)
        return locked(within_limits(root, self.ranges, rng), self._pushed_locks)

    def _bred(self, rates: _Rates, slopes: Slopes, rng: Generator) -> Iterator[Child]:
        """Children of several parents are not equally bold: most refine the picks, and some go further."""
        amount, coats = self.chance / _USUAL_CHANCE, CoatSampler(rng)
        scale = min(math.sqrt(amount) * STEPS[self.steps].reach, _WIDEST)
        for pair in self._pairs(rng):
            root, own = self.parents[pair[0]], rates
            if len(pair) > 1:
                boldness = min(rng.exponential(), _BOLDEST) if rates.prominent < 1 else 1.0
                stride = (1 + boldness) / 2
                own = rates._replace(features=rates.features * stride, prominent=min(rates.prominent * boldness, 1))
                root = crossover(root, self.parents[pair[1]], rng, min(amount, 1))
                root = moved(root, self._spread.moves(scale * stride, rng), self.ranges) if amount else root
            if amount:
                root = self._mutated(root, own, slopes, coats, rng)
            yield Child(self.constrained(pushed(root, self.push), rng), pair)

    def _pairs(self, rng: Generator) -> Iterator[tuple[int, ...]]:
        bag = [*range(len(self.parents)), *(FAVOUR - 1) * list(self.favourites)]
        for first in shuffle_bag(bag, rng):
            others = [other for other in bag if other != first]
            yield (first, others[rng.integers(len(others))]) if others else (first,)

    def _mutated(self, root: Part, rates: _Rates, slopes: Slopes, coats: CoatSampler, rng: Generator) -> Part:
        chance, steps, features, prominent = rates
        palette_chance, only_coat = chance * steps.rate * prominent, False
        if self.locks:
            free = free_genes(root, self.locks)
            chance, steps = boosted(chance, steps, _FEWEST_CHANGES / (free + 1))
            only_coat = self._only_coat_is_free
            features *= not only_coat
        odds = dict.fromkeys(BUILD if chance == rates.chance else (), prominent) | PALETTE_HELD
        rarer = steps._replace(structural_rate=steps.structural_rate * prominent)
        root = mutate(root, chance, self.ranges, rng, rarer, odds)
        count = rng.poisson(features)
        aims = directions(root, slopes(root, rng) * self._free_features, count, rng) if count else {}
        shaping = {key: way for key, way in aims.items() if not key.startswith("coat.main.")}
        recoloured = len(shaping) < len(aims) or rng.random() < (_MOST_PALETTES if only_coat else palette_chance)
        if recoloured and "coat" not in self.locks:
            root = with_new_palette(root, steps.reach, coats, rng, only_coat and rng.random() < _NEW_PATTERN)
        return directed_mutation(root, shaping, self.ranges, rng, steps)

    @cached_property
    def _spread(self) -> Spread:
        return Spread.of([locked(parent, self.locks) for parent in self.parents])

    @cached_property
    def _pushed_locks(self) -> Locks:
        donors = {id(donor): pushed(donor, self.push) for donor in self.locks.values()}
        return {key: donors[id(donor)] for key, donor in self.locks.items()}

    @cached_property
    def _free_features(self) -> Floats:
        held = GeneMask(tuple(self.locks))
        return np.array([not (self.locks and held.has(descriptor.gene)) for descriptor in DESCRIPTORS], float)

    @cached_property
    def _only_coat_is_free(self) -> bool:
        held = {kind.key for kind in CREATURE.parts if any(each.many(kind.name) for each in self.parents)} - {"coat"}
        return "coat" not in self.locks and held - {"motion"} <= self.locks.keys()
