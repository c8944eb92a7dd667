"""The genetic algorithm of a campaign, with roulette-wheel selection and elitism."""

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

_CHAMPIONS = 10  # One candidate in this many is carried over unchanged, so that the best is never lost.
_SLIVER = 0.05  # This is added to each fitness, so that the worst candidate can still be chosen.
_PRESSURE = 2
_FEWEST_CHANGES = 1.5  # With a narrow mask, the rate rises so that about this many genes still change.
_FEW_GENES = 12  # A mask with at most this many genes starts spread over their whole ranges.
_SEARCH = 200  # This many bodies are sampled to find one that has the masked parts.
_TRIES = 6  # A child that differs from all the others gets this many attempts.


def wheel(fitness: Floats) -> Floats:
    """Return selection probabilities. Mean scores lie close together, so the lead over the worst is squared."""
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
    """Return the seeds and their children, or new creatures. With a mask and no seeds, all share one body."""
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
    """The result begins with the elite, which are some of `candidates` themselves."""
    best = np.argsort(-fitness, kind="stable")[: max(terms.count // _CHAMPIONS, 1)]
    nursery, shares = _CandidateFactory(terms, rng, taken, [candidates[place] for place in best]), wheel(fitness)
    for _ in range(_TRIES * terms.count):
        if len(nursery.creatures) == terms.count:
            break
        nursery.breed([candidates[place] for place in rng.choice(len(candidates), 2, p=shares)])
    return nursery.filled()


class _CandidateFactory:
    """Collects a generation. It rejects duplicates, so that nobody is asked to rate the same creature twice."""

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
        """Return the generation. It is short if too few creatures differ, but always has at least two."""
        if len(self.creatures) > 1:
            return self.creatures
        only = self.creatures[0]
        return [only, Creature(self._name_generator.name(self._rng), only.genome, only.parents)]
