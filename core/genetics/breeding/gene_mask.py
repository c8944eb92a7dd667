"""A subset of the genes. Locks hold such a subset still, and a brief lets only such a subset change."""

import difflib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Self

from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import CREATURE, GENES

SIZE, SHAPE = "size", "shape"
_COLOUR = CREATURE.child_types["torso"].child_types["colour"]
_INNER = (inner for kind in CREATURE.parts for inner in kind.parts if kind.key == "head" or inner.attachment)
PARTS = {kind.key: kind.label for kind in CREATURE.parts} | {SIZE: "Size"} | {k.key: k.label for k in _INNER}
"""This maps the keys of the parts that have a name of their own to their labels. Nested parts come last."""
_SHAPING = (SIZE, *(kind.key for kind in CREATURE.parts if kind.key not in ("coat", "motion")))
_KEYS = {*GENES, *(kind.key for kind in CREATURE.walk() if kind.key)}


def part_key(word: str) -> str:
    """Return the key for a word that the user typed, such as `leg` for `legs` and `head.horn` for `horns`."""
    plain = word.strip().lower()
    for key in PARTS:
        if {plain, plain.removesuffix("s"), plain.removesuffix("e")} & {key, key.rpartition(".")[2]}:
            return key
    raise GeneError(f"There is no part {quoted(word)}. Use one of {', '.join(k.rpartition('.')[2] for k in PARTS)}.")


@dataclass(frozen=True)
class GeneMask:
    keys: tuple[str, ...] = ()
    """An empty mask includes every gene. Otherwise each key is one of these, wherever the part is:

    - a gene's, such as `tail.length`
    - a type's, such as `tail`, for those parts and all that they carry
    - a type's followed by `.*`, for their number and their own genes
    """

    @classmethod
    def named(cls, words: Iterable[str]) -> Self:
        """Make a mask from words such as `motion`, `shape`, `legs` and `tail.length`."""
        keys: list[str] = []
        for word in filter(None, (word.strip().lower() for word in words)):
            try:
                keys += _SHAPING if word == SHAPE else [word if word in _KEYS else part_key(word)]
            except GeneError:
                near = difflib.get_close_matches(word[:200], sorted(_KEYS), n=1)
                hint = f"Did you mean {near[0]}?" if near else "Use shape, coat, motion, a part, or a gene's key."
                raise GeneError(f"There is no part or gene {quoted(word)}. {hint}") from None
        return cls(tuple(dict.fromkeys(keys)))

    def has(self, key: str) -> bool:
        """Return whether the mask includes a gene, or all of a type."""
        return not self.keys or not _covering_keys(key).isdisjoint(self.keys)

    def values(self, root: Part, masked: bool = True) -> Iterator[tuple[Gene, float]]:
        """Yield the genes inside the mask, or those outside it. Optional genes at their defaults are left out."""

        def values(kind: PartType, part: Part, whole: bool) -> Iterator[tuple[Gene, float]]:
            own = [(gene, part[gene.name]) for gene in kind.genes]
            own += [(k.count, len(part.many(k.name))) for k in kind.parts if isinstance(k.count, Gene)]
            for gene, value in own:
                if (not gene.optional or value != gene.default) and (whole or self.has(gene.key)) == masked:
                    yield gene, value
            for name, items in part.parts.items():
                inner = kind.child_types[name]
                for item in items:
                    yield from values(inner, item, whole or self.has(inner.key))

        return values(CREATURE, root, False)

    def fractions(self, root: Part) -> dict[str, float]:
        """Return each masked gene's normalised value, averaged over the parts that have it."""
        found = defaultdict[str, list[float]](list)
        for gene, value in self.values(root):
            fraction = gene.normalise(value)
            found[gene.key].append(abs(2 * fraction - 1) if gene.wraps else fraction)
        return {key: fmean(fractions) for key, fractions in found.items()}

    def copied(self, base: Part, donor: Part) -> Part:
        """Return `base` with exactly the donor's masked genes. An own colour goes with the part that has it."""
        return self._copied(CREATURE, base, donor)

    def applied(self, base: Part, changed: Part, ranges: Ranges) -> Part:
        """Return `base` with the masked genes of `changed`, rounded to their steps. Own colours count as the coat."""

        def rounded(kind: PartType, part: Part, old: Part | None, whole: bool) -> Part:
            values = {
                gene.name: _stepped(gene, part[gene.name], ranges) if whole or self.has(gene.key) else part[gene.name]
                for gene in kind.genes
            }
            lists = {}
            for name, items in part.parts.items():
                inner, olds = kind.child_types[name], old.many(name) if old else ()
                lists[name] = tuple(
                    rounded(inner, item, _matching(olds, index, len(items)), whole or self.has(inner.key))
                    for index, item in enumerate(items)
                )
            if not (self.has("coat") or _COLOUR.key in self.keys or f"{_COLOUR.key}.count" in self.keys):
                lists[_COLOUR.name] = old.many(_COLOUR.name) if old else ()
            return Part(values, lists)

        return rounded(CREATURE, self.copied(base, changed), base, False)

    def _copied(self, kind: PartType, old: Part, new: Part | None) -> Part:
        """`new` is None if the donor has no such part, and so none of the parts that it need not have."""
        lists = dict(old.parts)
        for inner in kind.types_on(old, new or old):
            olds, news = old.many(inner.name), new.many(inner.name) if new else ()
            counted = kind.count_of(inner)
            if self.has(inner.key) or (inner is _COLOUR and f"{kind.key}.*" in self.keys):
                if new or (isinstance(counted, Gene) and not counted.usual[0]):
                    lists[inner.name] = news
            elif inner.fleshy or any(key.startswith(f"{inner.key}.") for key in self.keys):
                count = len(news if new and self.has(f"{inner.key}.count") else olds)
                pairs = ((_matching(olds or news, i, count), _matching(news, i, count)) for i in range(count))
                lists[inner.name] = tuple(self._copied(inner, one, other) for one, other in pairs if one)
        taken = {gene.name: new[gene.name] for gene in kind.genes if self.has(gene.key)} if new else {}
        return Part({**old.values, **taken}, lists, old.key, old.tracking)


@lru_cache(maxsize=2**12)
def _covering_keys(key: str) -> frozenset[str]:
    """Return the keys of a mask that include this gene or type."""
    words = key.split(".")
    own_genes = [f"{key.rpartition('.')[0]}.*"] if key in GENES else []
    return frozenset((*own_genes, *(".".join(words[: end + 1]) for end in range(len(words)))))


def _matching(parts: tuple[Part, ...], index: int, count: int) -> Part | None:
    """Return the part that is as far along its list as `index` is along one of `count`."""
    return parts[index * len(parts) // count] if parts else None


def _stepped(gene: Gene, value: float, ranges: Ranges) -> float:
    """Rounding never takes a value out of its range, or an attachment off the midline."""
    if gene.whole or (gene.optional and not gene.needs and gene.key not in ranges.bounds):
        return value
    low, high = ranges.of(gene)
    low, high = (low, high) if low <= value <= high else gene.limits
    near = (round(way(value / gene.step) * gene.step, 6) for way in (round, math.floor, math.ceil))
    return next((each for each in near if low <= each <= high), value)
