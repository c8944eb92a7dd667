"""Making one genome from two, whatever their body plans.

Limbs are paired off by their place on the spine, and segments by their share of the way along the
chain. What is paired is mixed; what only one side has is kept or dropped whole.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from beastwright.core.genetics.gene import Gene, PartType
from beastwright.core.genetics.genome import Part
from beastwright.core.genetics.schema import CREATURE, LEG_STYLE

LINKAGE = 0.85
"""The share of a body part's genes that comes from the parent that the part takes after."""
_LINGERING = 0.32  # in a morph, the weight of its genome at which a part goes
_STRUCTURAL = ("leg", "arm", "finger", "segment", "shell")  # the rest of the body depends on these, or they must fit it
_TURNS = {"head": 0.38, "tail": 0.56, "coat": 0.62}
_FAINTEST = 0.55  # of its size, for a part that is about to go


@dataclass(frozen=True)
class _Rule:
    values: Callable[[PartType, Part, Part], dict[str, float]]
    presence: Callable[[PartType, bool], float]
    """Asked for each unpaired part, with whether it is the second genome's: how much of it stays, from 0 to 1."""


def crossover(first: Part, second: Part, rng: Generator) -> Part:
    """A child with about half its genes from each parent.

    Genes travel in groups, so that one can see whose head or legs a child has: the body parts are
    dealt evenly between the parents, and each takes most of its genes from its own.
    """
    parts = {}
    lead = 0  # genes that the second parent is ahead by
    for index in rng.permutation(len(CREATURE.parts)):
        kind = CREATURE.parts[index]
        ones, others = first.parts[kind.name], second.parts[kind.name]
        after_second = lead < 0 if lead and ones and others else rng.random() < 0.5
        parts[kind.name] = _mix_list(kind, ones, others, _crossing(LINKAGE if after_second else 1 - LINKAGE, rng))
        lead += (1 if after_second else -1) * sum(map(_gene_count, parts[kind.name]))
    return Part(_crossing(0.5, rng).values(CREATURE, first, second), parts)


def blend(first: Part, second: Part, shares: Mapping[str, float]) -> Part:
    """The genome part of the way from `first` to `second`, with a share for each body part by name.

    Past half way a part has the second's layout. The size goes with the torso.
    """
    parts = {
        kind.name: _mix_list(kind, first.parts[kind.name], second.parts[kind.name], _blending(shares[kind.name]))
        for kind in CREATURE.parts
    }
    return Part(_blending(shares["torso"]).values(CREATURE, first, second), parts)


def morph(first: Part, second: Part, share: float) -> Part:
    """The whole genome `share` of the way from `first` to `second`.

    So that the middle is a hybrid, styles change over at different points, and most parts that only
    one of them has shrink and linger past half way.
    """

    def presence(kind: PartType, its: bool) -> float:
        weight = share if its else 1 - share
        if kind.name in _STRUCTURAL:
            return float((share > 0.5) == its)
        return max((weight - _LINGERING) / (1 - _LINGERING), 0)

    return _mix_list(CREATURE, [first], [second], replace(_blending(share, _TURNS), presence=presence))[0]


def between_colours(first: Part, second: Part, share: float) -> Part:
    colour = next(kind for kind in CREATURE.walk() if kind.linked)
    return Part(_blending(share).values(colour, first, second), {})


def _blending(share: float, turns: Mapping[str, float] | None = None) -> _Rule:
    """`turns` has the shares at which the styles of some body parts change over, if not at half way."""

    def values(kind: PartType, one: Part, other: Part) -> dict[str, float]:
        shares = dict.fromkeys(one.values, share)
        if "hue" in shares:  # a grey has no hue to speak of, and so takes the other's
            vivid = share * (other["chroma"] + 1e-6)
            shares["hue"] = vivid / (vivid + (1 - share) * (one["chroma"] + 1e-6))
        turned = share > (turns or {}).get(kind.key.partition(".")[0], 0.5)
        return {
            gene.name: (other if turned else one)[gene.name]
            if gene.whole
            else _between(gene, one[gene.name], other[gene.name], shares[gene.name])
            for gene in kind.genes
        }

    return _Rule(values, lambda _, its: float((share > 0.5) == its))


def _crossing(chance_of_second: float, rng: Generator) -> _Rule:
    def draws() -> Iterator[bool]:
        while True:
            yield from (rng.random(64) < chance_of_second).tolist()  # far quicker than one at a time

    draw = draws().__next__

    def values(kind: PartType, one: Part, other: Part) -> dict[str, float]:
        if kind.linked:
            return dict((other if draw() else one).values)
        mixed = {gene.name: (other if draw() else one)[gene.name] for gene in kind.genes}
        if LEG_STYLE in kind.genes:  # every pair's from one parent, or an insect's legs would carry a bull's chest
            mixed["style"] = (other if chance_of_second > 0.5 else one)["style"]
        return mixed

    return _Rule(values, lambda _, its: float(draw() == its))


def _between(gene: Gene, one: float, other: float, share: float) -> float:
    if gene.wraps:
        turn = gene.limits[1]
        return (one + math.remainder(other - one, turn) * share) % turn
    if gene.by_ratio:
        return one * math.pow(other / one, share)
    return one + (other - one) * share


def _gene_count(part: Part) -> int:
    return len(part.values) + sum(_gene_count(item) for items in part.parts.values() for item in items)


def _mix_list(kind: PartType, ones: Sequence[Part], others: Sequence[Part], rule: _Rule) -> tuple[Part, ...]:
    mixed = []
    for one, other in _pair_off(kind, ones, others):
        if one and other:
            parts = {k.name: _mix_list(k, one.parts[k.name], other.parts[k.name], rule) for k in kind.parts}
            mixed.append(Part(rule.values(kind, one, other), parts))
        elif (kept := one or other) and (presence := rule.presence(kind, one is None)):
            mixed.append(_faded(kind, kept, presence))
    return tuple(mixed)


def _faded(kind: PartType, part: Part, presence: float) -> Part:
    if presence == 1:
        return part
    share = _FAINTEST + (1 - _FAINTEST) * presence
    sizes = [gene for gene in kind.genes if gene.name in ("width", "length", "breadth")]
    return part.with_values(**{gene.name: max(part[gene.name] * share, gene.limits[0]) for gene in sizes})


def _pair_off(kind: PartType, ones: Sequence[Part], others: Sequence[Part]) -> list[tuple[Part | None, Part | None]]:
    """Give every part of the shorter list the nearest partner that keeps both lists in order."""
    if len(ones) == len(others) and not kind.placed:
        return list(zip(ones, others, strict=True))
    if len(ones) < len(others):
        return [(one, other) for other, one in _pair_off(kind, others, ones)]
    longer, shorter = _positions(kind, ones), _positions(kind, others)
    partners: dict[int, Part] = {}
    start = 0
    for turn, (position, index) in enumerate(shorter):
        room = longer[start : len(longer) - len(shorter) + turn + 1]
        start += min((abs(candidate - position), step) for step, (candidate, _) in enumerate(room))[1] + 1
        partners[longer[start - 1][1]] = others[index]
    return [(one, partners.get(index)) for index, one in enumerate(ones)]


def position(kind: PartType, parts: Sequence[Part], index: int) -> float:
    """What one of a list is matched by: its place on the spine, or else its share of the way along the list."""
    return parts[index]["place"] if kind.placed else (index + 0.5) / len(parts)


def _positions(kind: PartType, parts: Sequence[Part]) -> list[tuple[float, int]]:
    return sorted((position(kind, parts, index), index) for index in range(len(parts)))
