"""The genetic algorithm: a first generation, and each next one by roulette-wheel selection."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.random import Generator

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.breeding.crossover import crossover
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.breeding.mutation import STEPS, boosted, mutate, vary, within_joint_limit
from beastwright.core.genetics.breeding.population import generate
from beastwright.core.genetics.genome import MAX_JOINTS, Genome, Part, joint_count
from beastwright.core.genetics.sampling.name_generator import NameGenerator
from beastwright.core.rating.settings import CampaignSettings
from beastwright.core.vectors import Floats

_CHAMPIONS = 10  # one in so many goes on unchanged, so that the best is never lost
_SLIVER = 0.05  # of a point, so that the worst still has a place on the wheel
_PRESSURE = 2
_FEWEST_CHANGES = 1.5  # in a narrow scope, the rate rises so that this many genes still change
_FEW_GENES = 12  # a scope with no more is spread over its whole ranges at first
_SEARCH = 200  # rolls, for a body that has the parts in the scope
_TRIES = 6  # for a child that is unlike all the others


def wheel(fitness: Floats) -> Floats:
    """Each candidate's share of the wheel. Means bunch together, so it goes by the lead over the worst, squared."""
    slices = (fitness - fitness.min() + _SLIVER) ** _PRESSURE
    shares: Floats = slices / slices.sum()
    return shares


def check_scope(scope: GeneMask, roots: Sequence[Part]) -> None:
    if roots and not any(any(scope.values(root)) for root in roots):
        raise BeastwrightError(f"These creatures have no {' or '.join(scope.keys)} to vary. Choose other genes.")


def check_seeds(terms: CampaignSettings, seeds: Sequence[Creature]) -> None:
    if len(seeds) > terms.count:
        raise BeastwrightError(f"{len(seeds):,} creatures do not fit in a generation of {terms.count}. Choose fewer.")
    check_scope(terms.scope, [seed.genome.root for seed in seeds])


def first_generation(
    terms: CampaignSettings, seeds: Sequence[Creature], rng: Generator, taken: Iterable[str]
) -> list[Creature]:
    """The seeds and their children, or a fresh roll. With a narrow scope and no seeds, all share one rolled body."""
    check_seeds(terms, seeds)
    scope, ranges = terms.scope, terms.ranges
    nursery = _CandidateFactory(terms, rng, [*taken, *(seed.name for seed in seeds)], seeds)
    rolls = (c.genome.root for c in generate(rng, 10_000, ranges=ranges, wildness=terms.wildness))
    bases = [seed.genome.root for seed in seeds]
    if scope.keys and not seeds:
        suited = (root for _, root in zip(range(_SEARCH), rolls, strict=False) if any(scope.values(root)))
        bases = [next(suited, None) or next(rolls)]
        check_scope(scope, bases)
    for turn in range(_TRIES * terms.count):
        if len(nursery.creatures) == terms.count:
            break
        if not bases:
            nursery.admit(root := next(rolls), root, ())
        elif not scope.keys:
            nursery.breed([seeds[turn % len(seeds)], seeds[int(rng.integers(len(seeds)))]])
        else:
            base = bases[turn % len(bases)]
            few = len(scope.shares(base)) <= _FEW_GENES
            changed = vary(base, 1, ranges, rng) if few else next(rolls)
            nursery.admit(base, changed, [seeds[turn % len(seeds)].name] if seeds else ())
    return nursery.filled()


def next_generation(
    terms: CampaignSettings, candidates: Sequence[Creature], fitness: Floats, rng: Generator, taken: Iterable[str]
) -> list[Creature]:
    """It begins with the champions, who are some of `candidates` themselves."""
    best = np.argsort(-fitness, kind="stable")[: max(terms.count // _CHAMPIONS, 1)]
    nursery, shares = _CandidateFactory(terms, rng, taken, [candidates[place] for place in best]), wheel(fitness)
    for _ in range(_TRIES * terms.count):
        if len(nursery.creatures) == terms.count:
            break
        nursery.breed([candidates[place] for place in rng.choice(len(candidates), 2, p=shares)])
    return nursery.filled()


class _CandidateFactory:
    """A generation as it fills. It turns twins away, so that nobody is asked to rate the same creature twice."""

    def __init__(
        self, terms: CampaignSettings, rng: Generator, taken: Iterable[str], first: Sequence[Creature]
    ) -> None:
        self._terms, self._rng, self._name_generator, self.creatures = terms, rng, NameGenerator(taken), list(first)

    def breed(self, parents: Sequence[Creature]) -> None:
        terms, (first, second) = self._terms, (parent.genome.root for parent in parents)
        chance, steps = terms.mutation / 100, STEPS["bold"]
        if chance:
            chance, steps = boosted(chance, steps, _FEWEST_CHANGES / (len(list(terms.scope.values(first))) or 1))
        child = mutate(crossover(first, second, self._rng), chance, terms.ranges, self._rng, steps)
        self.admit(first, child, list(dict.fromkeys(parent.name for parent in parents)))

    def admit(self, base: Part, changed: Part, parents: Sequence[str]) -> None:
        ranges = self._terms.ranges
        root = self._terms.scope.applied(base, within_joint_limit(changed, ranges, self._rng), ranges)
        if joint_count(root) <= MAX_JOINTS and all(root != other.genome.root for other in self.creatures):
            self.creatures.append(Creature(self._name_generator.name(self._rng, parents), Genome(root), tuple(parents)))

    def filled(self) -> list[Creature]:
        """It is short if there are not enough different creatures, but always holds a pair."""
        if len(self.creatures) > 1:
            return self.creatures
        only = self.creatures[0]
        return [only, Creature(self._name_generator.name(self._rng), only.genome, only.parents)]
