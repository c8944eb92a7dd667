"""Estimates how far the picks differ in each gene, and moves a child by about as much.

This is the step of an estimation-of-distribution algorithm: what the picks share stays, and steps shrink as they agree.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import Self

import numpy as np
from numpy.random import Generator

from beastwright.core.genes.gene import ATTACHMENT, Gene, PartType, to_thousandths
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.feature_vector import WEIGHTS, feature_vector
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import CREATURE, GENES, LIMBS
from beastwright.core.vectors import Floats, length

_OWN = 0.62  # A step's deviation is this fraction of the picks' deviation in that gene.
_POOLED = 0.35  # Two or three picks may nearly agree by chance, so this fraction of their typical deviation is added.
_LARGEST = 0.2  # No deviation is more than this fraction of a default range.
_LARGEST_IN_COLOURS = {"lightness": 0.05, "chroma": 0.06, "hue": 0.025}  # More would break up a palette.
_FREEDOM, _LONGEST = 4, 3.0  # Steps have a t distribution, which is cut off at this many deviations.
_IN_BUILD = 0.58  # A step in the build shows far more than one in a detail, so it is this much shorter.
_SAME = 1e-4


def _is_proportion(gene: Gene) -> bool:
    return not (gene.whole or gene.name in ATTACHMENT or gene.usual[0] == gene.usual[1])


_PROPORTIONS = {
    kind.key: [gene for gene in kind.genes if _is_proportion(gene)]
    for kind in CREATURE.walk()
    if kind.name not in ("segment", "colour")
}
_BUILD_TYPES = ("torso", "body", "neck", "tail", *LIMBS)
BUILD = frozenset(key for key in GENES if key.partition(".")[0] in _BUILD_TYPES or key in ("head.size", "head.pitch"))
"""These genes make the outline of the body."""


@dataclass(frozen=True, eq=False)
class Spread:
    keys: list[str]
    """The picks differ in these genes. A key has no indices, and stands for the mean of the parts that have it."""
    deviations: Floats
    """Each is a fraction of the gene's default range."""
    difference: float
    """This is how far apart two picks look, on average. A difference of 1 is clearly visible."""

    @classmethod
    def of(cls, picks: Sequence[Part]) -> Self:
        genes, deviations = [], []
        grouped = [parts_by_type(pick) for pick in picks]
        for key, proportions in _PROPORTIONS.items():
            owners = [parts[key] for parts in grouped if parts[key]]
            for gene in proportions if len(owners) > 1 else ():
                if (deviation := _deviation(gene, owners)) > _SAME:
                    genes.append(gene)
                    deviations.append(deviation)
        pooled = float(np.median(deviations)) if deviations else 0.0
        largest = [_LARGEST_IN_COLOURS.get(gene.name, _LARGEST) for gene in genes]
        steps = np.minimum(np.hypot(_OWN * np.array(deviations), _POOLED * pooled), largest)
        steps *= [_IN_BUILD if gene.key in BUILD else 1 for gene in genes]
        looks = [feature_vector(pick) * WEIGHTS for pick in picks]
        gaps = [float(length(one - other)) for one, other in combinations(looks, 2)]
        return cls([gene.key for gene in genes], steps, fmean(gaps or [0]))

    def moves(self, scale: float, rng: Generator) -> dict[str, float]:
        """Draw a step for each gene. A few are long, so that a gene whose picks agree too soon can still get away."""
        steps = scale * self.deviations * rng.standard_t(_FREEDOM, len(self.keys)).clip(-_LONGEST, _LONGEST)
        return dict(zip(self.keys, steps.tolist(), strict=True))


def _deviation(gene: Gene, owners: Sequence[Sequence[Part]]) -> float:
    """Each pick has a list of the parts with this gene."""
    values = [gene.normalise(sum([part.values[gene.name] for part in parts]) / len(parts)) for parts in owners]
    if gene.wraps:
        values = [math.remainder(value - values[0], 1) for value in values]
    mean = sum(values) / len(values)
    return math.sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1))


def moved(root: Part, moves: Mapping[str, float], ranges: Ranges) -> Part:
    """Move each gene by a fraction of its default range, in every part that has it. None goes further out of range."""
    by_type, bounds = _genes_by_type(tuple(moves)), ranges.bounds

    def visit(kind: PartType, part: Part) -> Part:
        values, lists = part.values, dict(part.parts)
        if genes := by_type.get(kind.key):
            values = dict(values)
            for key, name, gene in genes:
                values[name] = _stepped(gene, values[name], moves[key], bounds.get(key, gene.usual))
        for name, items in part.parts.items():
            if (inner := kind.child_types[name]).key in by_type or inner.fleshy:
                lists[name] = tuple([visit(inner, item) for item in items])
        return Part(values, lists)

    return visit(CREATURE, root) if moves else root


@lru_cache(maxsize=8)
def _genes_by_type(keys: tuple[str, ...]) -> dict[str, list[tuple[str, str, Gene]]]:
    """Group genes, each with its key and name, by their type's key. A type that only carries those has no genes."""
    by_type: dict[str, list[tuple[str, str, Gene]]] = {
        key[:end]: [] for key in keys for end, letter in enumerate(key) if letter == "."
    }
    for key in keys:
        owner, _, name = key.rpartition(".")
        by_type.setdefault(owner, []).append((key, name, GENES[key]))
    return by_type


def _stepped(gene: Gene, value: float, step: float, bounds: Sequence[float]) -> float:
    (low, high), (start, end) = bounds, gene.usual
    new = value * math.pow(end / start, step) if gene.by_ratio else value + step * (end - start)
    new = to_thousandths(new % end if gene.wraps else new)
    return new if low <= new <= high else min(max(new, min(low, value)), max(high, value))
