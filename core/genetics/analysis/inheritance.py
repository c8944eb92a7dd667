"""Estimates from its genes which parent each part of a child came from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.schema import CREATURE


class Contribution(NamedTuple):
    part: str
    """This is the part's label."""
    parents: tuple[float, ...]
    """Each parent gave this fraction. Genes that they share are split in proportion, and any remainder is new."""


def contributions(child: Part, parents: Sequence[Part]) -> list[Contribution]:
    """Any parents after the first two have only given locked parts."""
    fractions = []
    for kind in CREATURE.types_on(child):
        own = child.many(kind.name)
        if own and (whole := [parent.many(kind.name) == own for parent in parents]).count(True) == 1:
            fractions.append(Contribution(kind.label, tuple(map(float, whole))))
        elif genes := list(_genes(kind, own)):
            theirs = [defaultdict[str, list[float]](list) for _ in parents]
            for values, parent in zip(theirs, parents, strict=True):
                for key, value in _genes(kind, parent.many(kind.name)):
                    values[key].append(value)
            sources = np.array([_sources(value, [values[key] for values in theirs]) for key, value in genes])
            votes = sources[sources.sum(axis=1) < 1.5].sum(axis=0) + 1e-12
            split = sources.any(axis=1).mean() * votes / votes.sum()
            fractions.append(Contribution(kind.label, tuple(split.round(6).tolist())))
    return fractions


def _sources(value: float, theirs: list[list[float]]) -> list[float]:
    """Return 1 for each parent that has the value. A value between the two parents' is split by distance."""
    same = [float(value in values) for values in theirs]
    if any(same) or len(theirs) < 2 or not all(theirs[:2]):
        return same
    spans = [(one, other) for one in theirs[0] for other in theirs[1] if min(one, other) < value < max(one, other)]
    for one, other in spans[:1]:
        same[:2] = (value - other) / (one - other), (one - value) / (one - other)
    return same


def _genes(kind: PartType, parts: Sequence[Part]) -> Iterator[tuple[str, float]]:
    """Yield keys without indices, because a limb may have had another index in the parent."""
    for part in parts:
        yield from (
            (gene.key, part[gene.name]) for gene in kind.genes if not gene.optional or part[gene.name] != gene.default
        )
        for inner in kind.types_on(part):
            yield from _genes(inner, part.many(inner.name))
