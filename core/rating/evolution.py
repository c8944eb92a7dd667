"""The genetic algorithm of a campaign, with roulette-wheel selection and elitism."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.random import Generator

from beastwright.core.anatomy.census import excess
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.genes.part import Part
from beastwright.core.genetics.breeding.crossover import crossover, fitted_to
from beastwright.core.genetics.breeding.defaults import STEPS
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.breeding.mutation import boosted, mutate
from beastwright.core.genetics.breeding.palettes import PALETTE_HELD, with_new_palette
from beastwright.core.genetics.breeding.population import generate
from beastwright.core.genetics.breeding.range_limits import vary, within_limits, within_ranges_unless_inherited
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.sampling.coat_sampler import CoatSampler
from beastwright.core.genetics.sampling.name_generator import NameGenerator
from beastwright.core.rating.settings import CampaignSettings
from beastwright.core.vectors import Floats

_ONE_ELITE_IN = 10  # One candidate in this many is carried over unchanged, so that the best is never lost.
_FITNESS_FLOOR = 0.05  # This is added to each fitness, so that the worst candidate can still be chosen.
_PRESSURE = 2
_COLOURS_IN_A_PALETTE = 3  # The palette mutates as a whole, about as often as one of its chief colours would.
_PALETTE_REACH = 0.7  # A crowd closes in on a colour, so its palettes are shifted more often than replaced.
_FEWEST_CHANGES = 1.5  # With a narrow mask, the rate rises so that about this many genes still change.
_FEW_GENES = 12  # A mask with at most this many genes starts spread over their whole ranges.
_SEARCH = 200  # This many bodies are sampled to find one that has the masked parts.
_TRIES = 6  # A child that differs from all the others gets this many attempts.


def selection_chances(fitness: Floats) -> Floats:
    """Return selection probabilities. Mean scores lie close together, so the lead over the worst is squared."""
    slices = (fitness - fitness.min() + _FITNESS_FLOOR) ** _PRESSURE
    chances: Floats = slices / slices.sum()
    return chances


def check_mask(mask: GeneMask, roots: Sequence[Part]) -> None:
    if roots and not any(any(mask.values(root)) for root in roots):
        raise BeastwrightError(f"These creatures have no {' or '.join(mask.keys)} to vary. Choose other genes.")


def check_seeds(settings: CampaignSettings, seeds: Sequence[Creature]) -> None:
    if len(seeds) > settings.count:
        raise BeastwrightError(
            f"{len(seeds):,} creatures do not fit in a generation of {settings.count}. Choose fewer."
        )
    check_mask(settings.mask, [seed.genome.root for seed in seeds])


def first_generation(
    settings: CampaignSettings, seeds: Sequence[Creature], rng: Generator, taken: Iterable[str]
) -> list[Creature]:
    """Return the seeds and their children, or new creatures. With a mask and no seeds, all share one body."""
    check_seeds(settings, seeds)
    mask, ranges = settings.mask, settings.ranges
    factory = _CandidateFactory(settings, rng, [*taken, *(seed.name for seed in seeds)], seeds)
    rolls = (c.genome.root for c in generate(rng, 10_000, ranges=ranges, wildness=settings.wildness))
    bases = [seed.genome.root for seed in seeds]
    if mask.keys and not seeds:
        suited = (root for _, root in zip(range(_SEARCH), rolls, strict=False) if any(mask.values(root)))
        bases = [next(suited, None) or next(rolls)]
        check_mask(mask, bases)
    for attempt in range(_TRIES * settings.count):
        if len(factory.creatures) == settings.count:
            break
        if not bases:
            factory.admit(root := next(rolls), root, ())
        elif not mask.keys:
            factory.breed([seeds[attempt % len(seeds)], seeds[int(rng.integers(len(seeds)))]])
        else:
            base = bases[attempt % len(bases)]
            few = len(mask.fractions(base)) <= _FEW_GENES
            changed = vary(base, 1, ranges, rng) if few else next(rolls)
            factory.admit(base, changed, [seeds[attempt % len(seeds)].name] if seeds else ())
    return factory.filled()


def next_generation(
    settings: CampaignSettings, candidates: Sequence[Creature], fitness: Floats, rng: Generator, taken: Iterable[str]
) -> list[Creature]:
    """The result begins with the elite, which are some of `candidates` themselves."""
    best = np.argsort(-fitness, kind="stable")[: max(settings.count // _ONE_ELITE_IN, 1)]
    factory = _CandidateFactory(settings, rng, taken, [candidates[place] for place in best])
    chances = selection_chances(fitness)
    for _ in range(_TRIES * settings.count):
        if len(factory.creatures) == settings.count:
            break
        factory.breed([candidates[place] for place in rng.choice(len(candidates), 2, p=chances)])
    return factory.filled()


class _CandidateFactory:
    """Collects a generation. It rejects duplicates, so that nobody is asked to rate the same creature twice."""

    def __init__(
        self, settings: CampaignSettings, rng: Generator, taken: Iterable[str], first: Sequence[Creature]
    ) -> None:
        self._settings, self._rng = settings, rng
        self._name_generator, self.creatures = NameGenerator(taken), list(first)

    def breed(self, parents: Sequence[Creature]) -> None:
        settings, (first, second) = self._settings, (parent.genome.root for parent in parents)
        chance, steps = settings.mutation / 100, STEPS["bold"]
        if chance:
            chance, steps = boosted(chance, steps, _FEWEST_CHANGES / (len(list(settings.mask.values(first))) or 1))
        child = mutate(crossover(first, second, self._rng), chance, settings.ranges, self._rng, steps, PALETTE_HELD)
        if self._rng.random() < chance * _COLOURS_IN_A_PALETTE:
            child = with_new_palette(child, _PALETTE_REACH * steps.reach, CoatSampler(self._rng), self._rng)
        child = within_ranges_unless_inherited(child, (first, second), settings.ranges, self._rng)
        self.admit(first, child, list(dict.fromkeys(parent.name for parent in parents)))

    def admit(self, base: Part, changed: Part, parents: Sequence[str]) -> None:
        ranges = self._settings.ranges
        mask = self._settings.mask
        if not (mask.has("torso.axis") and mask.has("leg.count")):  # The frame cannot change, so parts must suit it.
            changed = fitted_to(base, changed)
        root = mask.applied(base, within_limits(changed, ranges, self._rng), ranges)
        if not excess(root) and all(root != other.genome.root for other in self.creatures):
            self.creatures.append(Creature(self._name_generator.name(self._rng, parents), Genome(root), tuple(parents)))

    def filled(self) -> list[Creature]:
        """Return the generation. It is short if too few creatures differ, but always has at least two."""
        only = self.creatures[0]
        copy = Creature(self._name_generator.name(self._rng), only.genome, only.parents)
        return self.creatures if len(self.creatures) > 1 else [only, copy]
