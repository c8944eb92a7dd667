"""Changes a child's genes and structure at random, within the ranges."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat

from numpy.random import Generator

from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.breeding.defaults import STEPS, MutationStrength
from beastwright.core.genetics.breeding.range_limits import in_range_if_new, settled
from beastwright.core.genetics.breeding.restructuring import restructured
from beastwright.core.genetics.breeding.variation import Variation
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import GENES, LEG_STYLE

MUTATION_STEPS = (0.12, 0.5)
"""A mutation moves a gene by between these fractions of its default range. Less would not be visible."""
_OWN_HUE = GENES["torso.colour.hue"]
_BATCH = 256
_RESTRUCTURING = 0.7  # Times the chance that a count mutates, this is the chance of one structural mutation.


@dataclass(frozen=True)
class _Mutation(Variation):
    chance: float
    steps: MutationStrength

    def _closes_styles(self) -> bool:
        return max(self.ranges.chances()) == 1

    def _mutates(self, gene: Gene) -> bool:
        return self.rng.random() < self._chance_of(gene)

    def _chance_of(self, gene: Gene) -> float:
        rate = self.steps.structural_rate * (gene.novelty if gene.choices else 1) if gene.whole else 1
        return self.chance * rate

    def value(self, gene: Gene, value: float) -> float:
        bound = self.ranges.bounds.get(gene.key)
        if bound and bound[0] == bound[1]:
            return bound[0]
        if not bound and gene is _OWN_HUE:
            return value  # If each part's hue drifted separately, the creature would lose its palette.
        if not bound and gene.usual[0] == gene.usual[1]:
            return value  # Such a gene is only edited directly, unless the artist widens its range.
        if not self._mutates(gene):
            closed = gene is LEG_STYLE and self._closes_styles()
            return self._inside(gene, value) if closed else value
        if gene.choices:
            return self._any(gene)
        direction = 1 if self.rng.random() < 0.5 else -1
        if gene.whole:
            resisted = value == gene.usual[0] and not bound and self.rng.random() >= gene.novelty
            return self._inside(gene, value if resisted else value + direction)
        return self._nudged(gene, value, direction * self.steps.reach * self.rng.uniform(*MUTATION_STEPS))


@dataclass(frozen=True)
class _WeightedMutation(_Mutation):
    """It draws in batches, and visits only the genes that are drawn, which is much quicker."""

    odds: Mapping[str, float]

    @cached_property
    def _draws(self) -> Iterator[float]:
        return chain.from_iterable(self.rng.random(_BATCH).tolist() for _ in repeat(None))

    def part(self, kind: PartType, part: Part) -> Part:
        values, lists = self._values(kind, part), {}
        if not (kind.parts or part.parts):
            return part if values is part.values else Part(values, part.parts)
        for inner in kind.types_on(part):
            counted, items = kind.count_of(inner), part.parts.get(inner.name, ())
            if isinstance(counted, Gene) and (counted.key in self.ranges.bounds or self._is_drawn(counted)):
                lists[inner.name] = self._list(inner, counted, items)
            elif items:
                lists[inner.name] = tuple([self.part(inner, item) for item in items])
        return Part(values, lists) if lists or part.parts or values is not part.values else part

    def _values(self, kind: PartType, part: Part) -> Mapping[str, float]:
        values, chance, odds = part.values, self.chance, self.odds
        for gene, draw in zip(kind.genes, self._draws, strict=False):
            if self._is_drawn(gene) if gene.whole else draw < chance * odds.get(gene.key, 1.0):
                varied = self._varied(gene, part[gene.name], bool(gene.needs and part[gene.needs]))
                values = {**values, gene.name: varied}
        return values

    def _is_drawn(self, gene: Gene) -> bool:
        return next(self._draws) < self._chance_of(gene)

    def _mutates(self, gene: Gene) -> bool:
        """A count that has a range is always visited, so that copies are counted, and has not been drawn yet."""
        return self._is_drawn(gene) if gene.name == "count" and gene.key in self.ranges.bounds else True


def mutate(
    root: Part,
    chance: float,
    ranges: Ranges,
    rng: Generator,
    steps: MutationStrength = STEPS["bold"],
    odds: Mapping[str, float] | None = None,
) -> Part:
    """Change each gene and count with the given chance (0-1), and less often the structure.

    A value that is passed on unchanged may lie outside the ranges, unless its range is closed. With
    a chance of 0 nothing changes at all. `odds` multiplies the chance for some sizes, amounts and colours.
    """
    if not chance:
        return root
    settings = ranges, rng, chance * steps.rate, steps
    root = (_Mutation(*settings) if odds is None else _WeightedMutation(*settings, odds)).genome(root)
    if rng.random() < _RESTRUCTURING * chance * steps.rate * steps.structural_rate:
        root = in_range_if_new(root, restructured(root, ranges, rng), ranges, rng)
    closed = {key: bound for key, bound in ranges.bounds.items() if bound[0] == bound[1]}
    return settled(root, _Mutation(replace(ranges, bounds=closed), rng, 0, steps)) if closed else root


def boosted(chance: float, steps: MutationStrength, needed: float) -> tuple[float, MutationStrength]:
    """Raise the mutation chance toward `needed` when few genes are free. Parts are gained and lost no more often."""
    raised = max(chance, min(needed, 0.7))
    return raised, steps._replace(structural_rate=steps.structural_rate * chance / raised)
