"""A subset of the genes, for breeding that leaves all the others unchanged."""

import difflib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.breeding.locks import SIZE, lock_key
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import CREATURE, GENES

SHAPE = "shape"
_SHAPING = (SIZE, *(kind.key for kind in CREATURE.parts if kind.key not in ("coat", "motion")))
_KEYS = {*GENES, *(kind.key for kind in CREATURE.walk() if kind.key)}


@dataclass(frozen=True)
class GeneMask:
    keys: tuple[str, ...] = ()
    """These are keys of part types or of single genes. An empty mask includes every gene."""

    @classmethod
    def named(cls, words: Iterable[str]) -> Self:
        """Make a mask from words such as `motion`, `shape`, `legs` and `tail.length`."""
        keys: list[str] = []
        for word in filter(None, (word.strip().lower() for word in words)):
            try:
                keys += _SHAPING if word == SHAPE else [word if word in _KEYS else lock_key(word)]
            except GeneError:
                near = difflib.get_close_matches(word[:200], sorted(_KEYS), n=1)
                hint = f"Did you mean {near[0]}?" if near else "Use shape, coat, motion, a part, or a gene's key."
                raise GeneError(f"There is no part or gene {quoted(word)}. {hint}") from None
        return cls(tuple(dict.fromkeys(keys)))

    def has(self, key: str) -> bool:
        return not self.keys or any(f"{key}.".startswith(f"{mine}.") for mine in self.keys)

    def values(self, root: Part) -> Iterator[tuple[Gene, float]]:
        return (pair for pair in _values(CREATURE, root) if self.has(pair[0].key))

    def shares(self, root: Part) -> dict[str, float]:
        """Return each masked gene's normalised value, averaged over the parts that have it."""
        found = defaultdict[str, list[float]](list)
        for gene, value in self.values(root):
            fraction = gene.normalise(value)
            found[gene.key].append(abs(2 * fraction - 1) if gene.wraps else fraction)
        return {key: fmean(fractions) for key, fractions in found.items()}

    def applied(self, base: Part, changed: Part, ranges: Ranges) -> Part:
        """Return `base` with the masked genes taken from `changed` and rounded to their steps."""

        def part(kind: PartType, old: Part, new: Part) -> Part:
            values = {
                gene.name: _stepped(gene, new[gene.name], ranges) if self.has(gene.key) else old[gene.name]
                for gene in kind.genes
            }
            return Part(values, {inner.name: parts(inner, old, new) for inner in kind.parts})

        def parts(kind: PartType, old: Part, new: Part) -> tuple[Part, ...]:
            olds, news = old.many(kind.name), new.many(kind.name)
            count = len(news if self.has(f"{kind.key}.count") else olds)
            olds, news = olds or news, news or olds
            return tuple(part(kind, olds[i * len(olds) // count], news[i * len(news) // count]) for i in range(count))

        return part(CREATURE, base, changed)


def _values(kind: PartType, part: Part) -> Iterator[tuple[Gene, float]]:
    yield from ((gene, part[gene.name]) for gene in kind.genes)
    for inner in kind.parts:
        if isinstance(inner.count, Gene):
            yield inner.count, len(part.many(inner.name))
        for item in part.many(inner.name):
            yield from _values(inner, item)


def _stepped(gene: Gene, value: float, ranges: Ranges) -> float:
    """Rounding never takes a value out of its range."""
    if gene.whole:
        return value
    low, high = ranges.of(gene)
    low, high = (low, high) if low <= value <= high else gene.limits
    near = (round(way(value / gene.step) * gene.step, 6) for way in (round, math.floor, math.ceil))
    return next((each for each in near if low <= each <= high), value)
