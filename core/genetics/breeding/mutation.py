"""Random changes to a genome within the ranges: mutation, and the variation of a newly sampled creature."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from numpy.random import Generator

from beastwright.core.anatomy.census import MAX_JOINTS, joint_count
from beastwright.core.errors import GeneError
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import CREATURE, GENES, LEG_STYLE

MUTATION_STEPS = (0.12, 0.5)
"""A mutation moves a gene by between these fractions of its default range. Less would not be visible."""
_HUE_SPREAD = 0.3  # A change of hue is noticed much sooner than a change of size.
_DECIMALS = 3
_TAME = 0.3


class MutationStrength(NamedTuple):
    reach: float
    rate: float
    structural_rate: float
    """This is a further factor on the rate for counts and styles."""


STEPS = {
    "subtle": MutationStrength(0.35, 1, 0.1),
    "bold": MutationStrength(1, 1, 1),
    "wild": MutationStrength(1.6, 2, 1.5),
}


@dataclass(frozen=True)
class _Variation(ABC):
    """Visits every gene and count of a genome. Subclasses say what becomes of each value."""

    ranges: Ranges
    rng: Generator

    @abstractmethod
    def value(self, gene: Gene, value: float) -> float: ...

    def part(self, kind: PartType, part: Part) -> Part:
        values = {gene.name: self._varied(gene, part.values[gene.name]) for gene in kind.genes}
        lists = {
            inner.name: self._list(inner, kind.count_of(inner), part.many(inner.name)) for inner in kind.types_on(part)
        }
        return Part(values, lists)

    def _varied(self, gene: Gene, value: float) -> float:
        return value if gene.optional and gene.key not in self.ranges.bounds else self.value(gene, value)

    def _list(self, kind: PartType, counted: Gene | int, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        items = [self.part(kind, part) for part in parts]
        if counted is not kind.count:
            return tuple(items)
        count = counted if isinstance(counted, int) else int(self._varied(counted, len(items)))
        while len(items) > count:
            del items[self.rng.integers(len(items))]
        while len(items) < count:
            self._grow(kind, items)
        return tuple(items)

    def _grow(self, kind: PartType, items: list[Part]) -> None:
        """Add a part. It is a copy of a sibling if there is one, so that new limbs suit the body."""
        index = int(self.rng.integers(len(items))) if items else 0
        if not items:
            new = _Resampling(self.ranges, self.rng, wildness=self._novelty()).part(kind, default_part(kind))
            if LEG_STYLE in kind.genes:
                new = new.with_values(style=self._any(LEG_STYLE))
        elif kind.placed:
            low, high = self.ranges.of(GENES[f"{kind.key}.place"])
            taken = sorted(min(max(item["place"], low), high) for item in items)
            place = widest_gap(taken, low, high)
            new = items[index].with_values(place=min(max(round(place, _DECIMALS), low), high))
        else:
            new = items[index]
        items.insert(index, _Resampling(self.ranges, self.rng, wildness=None).part(kind, new))

    def _novelty(self) -> float:
        return 0.3

    def _inside(self, gene: Gene, value: float) -> float:
        if gene is LEG_STYLE:
            return value if self.ranges.chances()[int(value)] else self._any(gene)
        low, high = self.ranges.of(gene)
        return min(max(value, low), high)

    def _any(self, gene: Gene) -> float:
        if gene is LEG_STYLE:
            return int(self.rng.choice(len(gene.choices), p=self.ranges.chances()))
        low, high = self.ranges.of(gene)
        if gene.whole:
            return int(self.rng.integers(int(low), int(high) + 1))
        return self._inside(gene, round(self.rng.uniform(low, high), _DECIMALS))

    def _nudged(self, gene: Gene, value: float, step: float) -> float:
        """Move `value` by a step that reflects off the ends of the range. Sizes move by a ratio."""
        low, high = self.ranges.of(gene)
        start, end = gene.usual if gene.usual[0] < gene.usual[1] else gene.limits
        if gene.wraps:
            value = (value + step * gene.limits[1] * _HUE_SPREAD) % gene.limits[1]
        else:
            value = self._inside(gene, value)
            if gene.by_ratio:
                value *= math.pow(end / start, step)
            else:
                value += step * (end - start)
            value = 2 * low - value if value < low else 2 * high - value if value > high else value
        return self._inside(gene, round(value, _DECIMALS))


@dataclass(frozen=True)
class _Mutation(_Variation):
    chance: float
    steps: MutationStrength

    def value(self, gene: Gene, value: float) -> float:
        bound = self.ranges.bounds.get(gene.key)
        if bound and bound[0] == bound[1]:
            return bound[0]
        if not bound and gene.usual[0] == gene.usual[1]:
            return value  # Such a gene is only edited directly, unless the artist widens its range.
        if self.rng.random() >= self.chance * (self.steps.structural_rate if gene.whole else 1):
            closed = gene is LEG_STYLE and max(self.ranges.chances()) == 1
            return self._inside(gene, value) if closed else value
        if gene.choices:
            return self._any(gene)
        direction = 1 if self.rng.random() < 0.5 else -1
        if gene.whole:
            resisted = value == gene.usual[0] and not bound and self.rng.random() >= gene.novelty
            return self._inside(gene, value if resisted else value + direction)
        return self._nudged(gene, value, direction * self.steps.reach * self.rng.uniform(*MUTATION_STEPS))


@dataclass(frozen=True)
class _DirectedMutation(_Variation):
    """Moves a few genes, each by the same step in every part that has it."""

    moves: Mapping[str, float]

    def part(self, kind: PartType, part: Part) -> Part:
        wanted = not kind.key or any(key.startswith(f"{kind.key}.") for key in self.moves)
        return super().part(kind, part) if wanted else part

    def value(self, gene: Gene, value: float) -> float:
        if (step := self.moves.get(gene.key)) is None:
            return value
        if gene.choices:
            return self._inside(gene, (value + 1 + int(abs(step) * 1000) % (len(gene.choices) - 1)) % len(gene.choices))
        return self._inside(gene, value + (1 if step > 0 else -1)) if gene.whole else self._nudged(gene, value, step)


@dataclass(frozen=True)
class _Resampling(_Variation):
    wildness: float | None
    """With None, only the values that are out of range change."""

    def value(self, gene: Gene, value: float) -> float:
        if self.wildness is None:
            return self._inside(gene, value)
        asked_for = gene.whole and gene.key in self.ranges.bounds  # The artist has set this count's range.
        if self.rng.random() < (2 * self.wildness if asked_for else boldness(self.wildness)):
            resisted = not asked_for and self.rng.random() >= 2 * gene.novelty  # This keeps ornaments rare.
            return self._inside(gene, gene.usual[0]) if resisted else self._any(gene)
        if gene.whole:
            return self._inside(gene, value)
        step = self.rng.normal(0, 0.015 + 0.2 * self.wildness)
        return self._nudged(gene, value, step / 2 if gene.group == "Coat" else step)  # Colours vary half as much.

    def _novelty(self) -> float:
        return max(0.3, self.wildness or 0)


def widest_gap(taken: Sequence[float], low: float, high: float) -> float:
    """Return the position from `low` to `high` that is furthest from the ascending positions in `taken`."""
    gaps = [((end - start) / 2, (start + end) / 2) for start, end in pairwise(taken)]
    return max([(taken[0] - low, low), (high - taken[-1], high), *gaps])[1]


def boldness(wildness: float) -> float:
    """Return the chance that sampling ignores what suits the archetype. It is 0 up to the default wildness."""
    return max((wildness - _TAME) / (1 - _TAME), 0) ** 3


def mutate(root: Part, chance: float, ranges: Ranges, rng: Generator, steps: MutationStrength = STEPS["bold"]) -> Part:
    """Change each gene and count with the given chance (0-1).

    A value that is passed on unchanged may lie outside the ranges, unless its range is closed. With
    a chance of 0 nothing changes at all.
    """
    return _Mutation(ranges, rng, chance * steps.rate, steps).part(CREATURE, root) if chance else root


def boosted(chance: float, steps: MutationStrength, needed: float) -> tuple[float, MutationStrength]:
    """Raise the mutation chance toward `needed` when few genes are free. Parts are gained and lost no more often."""
    raised = max(chance, min(needed, 0.7))
    return raised, steps._replace(structural_rate=steps.structural_rate * chance / raised)


def directed_mutation(
    root: Part, directions: Mapping[str, float], ranges: Ranges, rng: Generator, steps: MutationStrength
) -> Part:
    """Mutate just these genes, each up (1) or down (-1)."""
    moves = {
        key: direction * steps.reach * rng.uniform(*MUTATION_STEPS)
        for key, direction in directions.items()
        if not GENES[key].whole or rng.random() < steps.structural_rate
    }
    return _DirectedMutation(ranges, rng, moves).part(CREATURE, root)


def vary(root: Part, wildness: float, ranges: Ranges, rng: Generator) -> Part:
    """Vary every gene within the ranges: slightly at wildness 0, and anywhere in them at 1."""
    return _Resampling(ranges, rng, wildness).part(CREATURE, root)


def within_joint_limit(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Lower the counts toward their minimums until the skeleton fits the limit."""
    fraction = 1.0
    while joint_count(root) > MAX_JOINTS:
        if fraction == 0:
            raise GeneError(
                f"The ranges ask for more than the limit of {MAX_JOINTS:,} joints. Lower some minimum counts."
            )
        fraction = fraction * 0.8 if fraction > 0.02 else 0
        spans = {gene.key: ranges.of(gene) for gene in GENES.values() if gene.name == "count"}
        lowered = {key: (low, low + int((high - low) * fraction)) for key, (low, high) in spans.items()}
        root = _Resampling(replace(ranges, bounds={**ranges.bounds, **lowered}), rng, None).part(CREATURE, root)
    return root
