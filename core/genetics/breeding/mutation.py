"""Random changes to a genome within the ranges: mutation, and the variation of a newly sampled creature."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import NamedTuple

from numpy.random import Generator

from beastwright.core.anatomy.census import MAX_DEPTH, excess
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.errors import GeneError
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import has_odd_frame, is_ordinary, oddities
from beastwright.core.genetics.branches import Branch, branches, unit_of, with_copies
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.breeding.palettes import with_hue_in_range
from beastwright.core.genetics.breeding.restructuring import restructured
from beastwright.core.genetics.breeding.structure_bounds import breaches, conformed, numbers
from beastwright.core.genetics.breeding.trimming import trimmed
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE, GENES, LEG_STYLE, LIMBS

MUTATION_STEPS = (0.12, 0.5)
"""A mutation moves a gene by between these fractions of its default range. Less would not be visible."""
_HUE_SPREAD = 0.3  # A change of hue is noticed much sooner than a change of size.
_OWN_HUE = GENES["torso.colour.hue"]
_DECIMALS = 3
_BATCH = 256
TAME = 0.3
"""Up to this wildness, a roll keeps to what suits its archetype."""
_RESTRUCTURING = 0.7  # Times the chance that a count mutates, this is the chance of one structural mutation.
_ENDS = ("head", "tail")  # More of these are made as copies, which fan out from one end of the torso.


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
class Variation(ABC):
    """Visits every gene and count of a genome. Subclasses say what becomes of each value."""

    ranges: Ranges
    rng: Generator
    held: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The counts and styles with these keys make the body plan, and are left alone."""

    @abstractmethod
    def value(self, gene: Gene, value: float) -> float: ...

    def genome(self, root: Part, held: frozenset[str] = frozenset()) -> Part:
        """Vary a whole genome. Only a range of the artist's or a structural mutation changes a strange plan."""
        fixed = {"body.end"}
        if root.many("body") or oddities(root):
            found = list(branches(root))
            odd = {branch.path[0][0] for branch in found if not is_ordinary(branch)}
            held |= {LEG_STYLE.key, *(f"{name}.count" for name in (ATTACHABLE if has_odd_frame(root) else odd))}
            held |= {"leg.count"} if root.many("body") else set()
            fixed |= {f"{branch.kind.name}.count" for branch in found if _escapes_count(branch)}
        held = held.difference(self.ranges.bounds).union(fixed)
        return replace(self, held=held).part(CREATURE, root)

    def part(self, kind: PartType, part: Part) -> Part:
        values = self._values(kind, part)
        lists = {
            inner.name: self._list(inner, kind.count_of(inner), part.many(inner.name)) for inner in kind.types_on(part)
        }
        return Part(values, lists)

    def _values(self, kind: PartType, part: Part) -> Mapping[str, float]:
        return {
            gene.name: self._varied(gene, part.values[gene.name], bool(gene.needs and part[gene.needs]))
            for gene in kind.genes
        }

    def _varied(self, gene: Gene, value: float, expressed: bool = False) -> float:
        if gene.key in self.held:
            return self._inside(gene, value) if gene is LEG_STYLE and self._closes_styles() else value
        dormant = gene.optional and not expressed and gene.key not in self.ranges.bounds
        return value if dormant else self.value(gene, value)

    def _closes_styles(self) -> bool:
        """Return whether a leg style that has no chance is replaced."""
        return True

    def _list(self, kind: PartType, counted: Gene | int, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        items = [self.part(kind, part) for part in parts]
        if counted is not kind.count:
            return tuple(items)
        if kind.key in _ENDS and f"{kind.key}.count" in self.ranges.bounds:
            return self._fanned(kind, items)
        count = counted if isinstance(counted, int) else int(self._varied(counted, len(items)))
        while len(items) > count:
            del items[self.rng.integers(len(items))]
        while len(items) < count:
            self._grow(kind, items)
        return tuple(items)

    def _fanned(self, kind: PartType, items: list[Part]) -> tuple[Part, ...]:
        """Vary the number of heads or tails, copies included."""
        before = sum(map(copy_count, items))
        count = int(self._varied(GENES[f"{kind.key}.count"], before))
        if count == before:
            return tuple(items)
        if not items:
            self._grow(kind, items)
        while items and sum(map(copy_count, items[:-1])) >= count:
            items.pop()
        return (*items[:-1], with_copies(items[-1], count - sum(map(copy_count, items[:-1])))) if items else ()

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
        items.insert(index, _Clamping(self.ranges, self.rng).part(kind, new))

    def _novelty(self) -> float:
        return 0.3

    def _span(self, gene: Gene, value: float) -> tuple[float, float]:
        """Return the bounds on what a gene with this value may become."""
        return self.ranges.of(gene)

    def _inside(self, gene: Gene, value: float) -> float:
        if gene is LEG_STYLE:
            return value if self.ranges.chances()[int(value)] else self._any(gene)
        low, high = self._span(gene, value)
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
        low, high = self._span(gene, value)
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
        return min(max(round(value, _DECIMALS), low), high)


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
        for inner in kind.types_on(part) if kind.parts or part.parts else ():
            counted, items = kind.count_of(inner), part.many(inner.name)
            if isinstance(counted, Gene) and (counted.key in self.ranges.bounds or self._is_drawn(counted)):
                lists[inner.name] = self._list(inner, counted, items)
            elif items:
                lists[inner.name] = tuple([self.part(inner, item) for item in items])
        return Part(values, lists) if lists or part.parts or values is not part.values else part

    def _values(self, kind: PartType, part: Part) -> Mapping[str, float]:
        changed = {
            gene.name: self._varied(gene, part.values[gene.name], bool(gene.needs and part[gene.needs]))
            for gene, draw in zip(kind.genes, self._draws, strict=False)
            if (self._is_drawn(gene) if gene.whole else draw < self.chance * self.odds.get(gene.key, 1))
        }
        return {**part.values, **changed} if changed else part.values

    def _is_drawn(self, gene: Gene) -> bool:
        return next(self._draws) < self._chance_of(gene)

    def _mutates(self, gene: Gene) -> bool:
        """A count that has a range is always visited, so that copies are counted, and has not been drawn yet."""
        return self._is_drawn(gene) if gene.name == "count" and gene.key in self.ranges.bounds else True


@dataclass(frozen=True)
class _Clamping(Variation):
    """Changes only the values that are out of range."""

    inherited: frozenset[tuple[str, float]] = frozenset()
    """These values, each with the key of its gene, may stay out of range."""

    def value(self, gene: Gene, value: float) -> float:
        return self._inside(gene, value)

    def _inside(self, gene: Gene, value: float) -> float:
        return value if (gene.key, value) in self.inherited else super()._inside(gene, value)


@dataclass(frozen=True)
class _Resampling(Variation):
    wildness: float
    strange: bool = False
    keep_plan: bool = False

    def _span(self, gene: Gene, value: float) -> tuple[float, float]:
        """An archetype's own proportions may lie outside a default range, as a crab's short torso does."""
        low, high = self.ranges.of(gene)
        own = self.keep_plan and gene.key not in self.ranges.bounds
        return (min(low, value), max(high, value)) if own else (low, high)

    def value(self, gene: Gene, value: float) -> float:
        bounded, colour = gene.key in self.ranges.bounds, gene.name in ("lightness", "chroma", "hue")
        # Colours keep to their palette, and a strange body plan has already spent the wildness.
        wildness = min(self.wildness, TAME) if not bounded and (colour or self.strange) else self.wildness
        asked_for = gene.whole and bounded  # The artist has set this count's range.
        if self.rng.random() < (2 * wildness if asked_for else boldness(wildness)):
            resisted = not asked_for and self.rng.random() >= 2 * gene.novelty  # This keeps ornaments rare.
            return self._inside(gene, value if gene.needs else gene.usual[0]) if resisted else self._any(gene)
        if gene.whole:
            return self._inside(gene, value)
        step = self.rng.normal(0, 0.015 + 0.2 * wildness)
        return self._nudged(gene, value, step / 2 if colour or gene.group == "Coat" else step)  # Coats vary less.

    def _novelty(self) -> float:
        return max(0.3, self.wildness)


def _escapes_count(branch: Branch) -> bool:
    """Return whether a part makes its type's total differ from what the root's list of that type says."""
    if branch.kind.key != branch.kind.name or not branch.kind.attachment:
        return False
    return len(branch.path) > 1 or (branch.kind.name not in _ENDS and copy_count(branch.part) != unit_of(branch.kind))


def widest_gap(taken: Sequence[float], low: float, high: float) -> float:
    """Return the position from `low` to `high` that is furthest from the ascending positions in `taken`."""
    gaps = [((end - start) / 2, (start + end) / 2) for start, end in pairwise(taken)]
    return max([(taken[0] - low, low), (high - taken[-1], high), *gaps])[1]


def boldness(wildness: float) -> float:
    """Return the chance that sampling ignores what suits the archetype. It is 0 up to the default wildness."""
    return max((wildness - TAME) / (1 - TAME), 0) ** 3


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


def in_range_if_new(before: Part, after: Part, ranges: Ranges, rng: Generator) -> Part:
    """Bring inside its range each value that a change has added."""
    if after is before:
        return after
    inherited = frozenset((gene.key, value) for gene, value in GeneMask().values(before))
    return _Clamping(ranges, rng, inherited).genome(after)


def boosted(chance: float, steps: MutationStrength, needed: float) -> tuple[float, MutationStrength]:
    """Raise the mutation chance toward `needed` when few genes are free. Parts are gained and lost no more often."""
    raised = max(chance, min(needed, 0.7))
    return raised, steps._replace(structural_rate=steps.structural_rate * chance / raised)


def vary(root: Part, wildness: float, ranges: Ranges, rng: Generator, keep_plan: bool = False) -> Part:
    """Vary every gene within the ranges: slightly at wildness 0, and anywhere in them at 1.

    With `keep_plan`, it gains or loses a limb or a tail only if the ranges ask for that.
    """
    held = frozenset((LEG_STYLE.key, *(f"{name}.count" for name in (*LIMBS, *_ENDS))) if keep_plan else ())
    root = with_hue_in_range(root, ranges, rng)
    varied = _Resampling(ranges, rng, wildness, bool(oddities(root)), keep_plan).genome(root, held)
    return within_ranges(varied, ranges, rng)


def within_ranges(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Bring the numbers of parts inside the ranges, copies and guests included."""
    return settled(root, _Clamping(ranges, rng))


def within_ranges_unless_inherited(root: Part, parents: Sequence[Part], ranges: Ranges, rng: Generator) -> Part:
    """Bring inside its range each number of parts that is not also a parent's."""
    if not (broken := breaches(root, ranges)):
        return root
    new = {key for key in broken if all(numbers(root, key) != numbers(parent, key) for parent in parents)}
    return settled(root, _keeping(root, replace(ranges, bounds={key: ranges.bounds[key] for key in new}), rng))


def _keeping(root: Part, ranges: Ranges, rng: Generator) -> _Clamping:
    """Return a variation that changes none of a genome's values, except those that the artist has bounded."""
    values = GeneMask().values(root)
    return _Clamping(ranges, rng, frozenset((g.key, value) for g, value in values if g.key not in ranges.bounds))


def settled(root: Part, variation: Variation) -> Part:
    """Apply a variation until the numbers of parts are inside its ranges."""
    for _ in range(MAX_DEPTH):  # Changing the number of a carrier changes the number of what it carries.
        if not breaches(root, variation.ranges):
            break
        root = variation.genome(conformed(root, variation.ranges))
    return root


def within_limits(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Trim copies and guests, and then lower the counts toward their minimums, until the genome is valid."""
    if not excess(root):
        return root
    root, fraction = trimmed(root, lambda branch: is_ordinary(branch) or _has_minimum(branch, ranges)), 1.0
    while problem := excess(root):
        if fraction == 0:
            raise GeneError(f"The ranges ask for too much, so lower some minimum counts: {problem}")
        fraction = fraction * 0.8 if fraction > 0.02 else 0
        counts = (gene for gene in GENES.values() if gene.name in ("count", "pairs", "somites"))
        spans = {gene.key: ranges.of(gene) for gene in counts if not gene.optional or gene.key in ranges.bounds}
        lowered = {key: (low, low + int((high - low) * fraction)) for key, (low, high) in spans.items()}
        narrow = replace(ranges, bounds={**ranges.bounds, **lowered})
        root = _Clamping(narrow, rng).genome(conformed(root, narrow))
    return root


def _has_minimum(branch: Branch, ranges: Ranges) -> bool:
    return branch.at_home and ranges.bounds.get(f"{branch.kind.key}.count", (0, 0))[0] > 0
