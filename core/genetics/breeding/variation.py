"""Visits every gene and count of a genome, to clamp it to its range or to sample it again."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from numpy.random import Generator

from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.gene import Gene, PartType, to_thousandths
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import has_odd_frame, is_ordinary, oddities
from beastwright.core.genetics.branches import Branch, branches, unit_of, with_copies
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE, GENES, LEG_STYLE

_HUE_SPREAD = 0.3  # A change of hue is noticed much sooner than a change of size.
_DECIMALS = 3
TAME = 0.3
"""Up to this wildness, a roll keeps to what suits its archetype."""
ENDS = ("head", "tail")  # More of these are made as copies, which fan out from one end of the torso.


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
        if not (kind.parts or part.parts):
            return Part(values, part.parts)
        lists = {
            inner.name: self._list(inner, kind.count_of(inner), part.many(inner.name)) for inner in kind.types_on(part)
        }
        return Part(values, lists)

    def _values(self, kind: PartType, part: Part) -> Mapping[str, float]:
        values = part.values
        return {
            name: self._varied(gene, values[name], bool(values[gene.needs]) if gene.needs else False)
            for name, gene in kind.by_name.items()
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
        if kind.key in ENDS and f"{kind.key}.count" in self.ranges.bounds:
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
            new = Resampling(self.ranges, self.rng, wildness=self._novelty()).part(kind, default_part(kind))
            if kind.by_name.get("style") is LEG_STYLE:
                new = new.with_values(style=self._any(LEG_STYLE))
        elif kind.placed:
            low, high = self.ranges.of(GENES[f"{kind.key}.place"])
            taken = sorted(min(max(item["place"], low), high) for item in items)
            place = widest_gap(taken, low, high)
            new = items[index].with_values(place=min(max(round(place, _DECIMALS), low), high))
        else:
            new = items[index]
        items.insert(index, Clamping(self.ranges, self.rng).part(kind, new))

    def _novelty(self) -> float:
        return 0.3

    def _span(self, gene: Gene, value: float) -> tuple[float, float]:
        """Return the bounds on what a gene with this value may become."""
        return self.ranges.of(gene)

    def _inside(self, gene: Gene, value: float) -> float:
        if gene is LEG_STYLE:
            return value if self.ranges.chances()[int(value)] else self._any(gene)
        low, high = self._span(gene, value)
        return low if value < low else high if value > high else value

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
        start, end = gene.span
        if gene.wraps:
            value = (value + step * gene.limits[1] * _HUE_SPREAD) % gene.limits[1]
        else:
            value = value if low <= value <= high else self._inside(gene, value)
            if gene.by_ratio:
                value *= math.pow(end / start, step)
            else:
                value += step * (end - start)
            value = 2 * low - value if value < low else 2 * high - value if value > high else value
        value = to_thousandths(value)
        return low if value < low else high if value > high else value


@dataclass(frozen=True)
class Clamping(Variation):
    """Changes only the values that are out of range."""

    inherited: frozenset[tuple[str, float]] = frozenset()
    """These values, each with the key of its gene, may stay out of range."""

    def value(self, gene: Gene, value: float) -> float:
        return self._inside(gene, value)

    def _inside(self, gene: Gene, value: float) -> float:
        return value if (gene.key, value) in self.inherited else super()._inside(gene, value)


@dataclass(frozen=True)
class Resampling(Variation):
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
        if self.rng.random() < (2 * wildness if asked_for else wildness > TAME and boldness(wildness)):
            resisted = not asked_for and self.rng.random() >= 2 * gene.novelty  # This keeps ornaments rare.
            return self._inside(gene, value if gene.needs else gene.usual[0]) if resisted else self._any(gene)
        if gene.whole:
            return self._inside(gene, value)
        step = self.rng.standard_normal() * (0.015 + 0.2 * wildness)
        return self._nudged(gene, value, step / 2 if colour or gene.group == "Coat" else step)  # Coats vary less.

    def _novelty(self) -> float:
        return max(0.3, self.wildness)


def _escapes_count(branch: Branch) -> bool:
    """Return whether a part makes its type's total differ from what the root's list of that type says."""
    if branch.kind.key != branch.kind.name or not branch.kind.attachment:
        return False
    return len(branch.path) > 1 or (branch.kind.name not in ENDS and copy_count(branch.part) != unit_of(branch.kind))


def widest_gap(taken: Sequence[float], low: float, high: float) -> float:
    """Return the position from `low` to `high` that is furthest from the ascending positions in `taken`."""
    gaps = [((end - start) / 2, (start + end) / 2) for start, end in pairwise(taken)]
    return max([(taken[0] - low, low), (high - taken[-1], high), *gaps])[1]


def boldness(wildness: float) -> float:
    """Return the chance that sampling ignores what suits the archetype. It is 0 up to the default wildness."""
    return max((wildness - TAME) / (1 - TAME), 0) ** 3
