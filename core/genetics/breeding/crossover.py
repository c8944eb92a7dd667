"""Crossover and blending of two genomes, whatever their body plans.

Parts are paired by their type and attachment, and segments by their fraction along the chain. Paired parts are mixed,
and a part that only one genome has is kept or dropped with all that it carries. If the two are built on different
frames, the result takes one of those, and the other genome is fitted to it first.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

from numpy.random import Generator

from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.genes.gene import Gene, PartType, to_thousandths
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import with_copies
from beastwright.core.genetics.breeding.frames import frame_of, on_one_frame
from beastwright.core.genetics.breeding.trimming import trimmed
from beastwright.core.genetics.schema import CREATURE, GENES, LEG_STYLE

LINKAGE = 0.85
"""This fraction of a body part's genes comes from that part's main parent."""
_VANISHING_WEIGHT = 0.32  # In a morph, an unpaired part disappears when its genome's weight falls to this.
# These switch at half way and never shrink.
_STRUCTURAL = ("leg", "arm", "finger", "segment", "shell", "head", "jaw", "eye", "body", "colour")
_COPIES_BETWEEN = 0.7  # This is the chance that a child's number of copies is drawn from one parent's to the other's.
_SWITCH_POINTS = {"head": 0.38, "tail": 0.56, "coat": 0.62}
_SMALLEST = 0.55  # A part shrinks to this fraction of its size before it disappears.
_ALIKE_HUES, _ALIKE_LIGHTNESS = 0.7, 0.25
_BLENDED = {key for key, gene in GENES.items() if not gene.whole and (not gene.optional or gene.needs)}
_BLENDED |= {"coat.realism", *CREATURE.by_name}


@dataclass(frozen=True)
class _Rule:
    values: Callable[[PartType, Part, Part], Mapping[str, float]]
    presence: Callable[[PartType, bool], float]
    """Given whether an unpaired part is the second genome's, this returns how much of it stays, from 0 to 1."""


def crossover(first: Part, second: Part, rng: Generator, blending: float = 0.0) -> Part:
    """Return a child with about half its genes from each parent.

    The body parts are divided evenly between the parents, and each takes most of its genes from one of them, so that
    the origin of a child's head or legs is recognisable. With a `blending` of 1, the sizes of each part lie up to half
    way toward the other parent's. With 0, every value is one parent's.
    """

    def fraction(after_second: bool) -> float | None:
        return abs(after_second - blending * (0.5 * rng.random())) if blending else None

    if frame_of(first) != frame_of(second):
        first, second = _on_one_frame(first, second, rng.random() < 0.5, rng.random() < 0.5)
    parts = {}
    lead = 0  # The second parent has given this many more genes than the first.
    kinds = CREATURE.types_on(first, second)
    for index in rng.permutation(len(kinds)):
        kind = kinds[index]
        ones, others = first.many(kind.name), second.many(kind.name)
        if not (ones or others):
            continue
        after_second = lead < 0 if lead and ones and others else rng.random() < 0.5
        rule = _crossing(LINKAGE if after_second else 1 - LINKAGE, rng, fraction(after_second))
        parts[kind.name] = _mix_list(kind, ones, others, rule)
        if kind.name == "coat":
            palette = _palette(ones[0], others[0], fraction(after_second) or float(after_second))
            parts["coat"] = (parts["coat"][0].with_parts(**palette),)
        lead += (1 if after_second else -1) * sum(map(_gene_count, parts[kind.name]))
    return Part(_crossing(0.5, rng, fraction(rng.random() < 0.5)).values(CREATURE, first, second), parts)


def _palette(one: Part, other: Part, fraction: float) -> dict[str, tuple[Part, ...]]:
    """Return the nearer coat's colours. They move toward the other's only if the two are alike, and so never muddy."""

    def alike(name: str) -> bool:
        this, that = one.one(name), other.one(name)
        turn = abs(math.remainder(this["hue"] - that["hue"], math.tau))
        return turn < _ALIKE_HUES and abs(this["lightness"] - that["lightness"]) < _ALIKE_LIGHTNESS

    colours = dict((other if fraction > 0.5 else one).parts)
    for name in filter(alike, colours) if 0 < fraction < 1 and alike("main") else ():
        genes = CREATURE.child_types["coat"].child_types[name].genes
        values = {g.name: _rounded_between(g, one.one(name)[g.name], other.one(name)[g.name], fraction) for g in genes}
        colours[name] = (Part(values, {}),)
    return colours


def blend(first: Part, second: Part, fractions: Mapping[str, float]) -> Part:
    """Interpolate from `first` to `second`, with a fraction for each body part by name.

    Past half way, a part has the second genome's structure. The size uses the torso's fraction.
    """
    first, second = _on_one_frame(first, second, fractions["torso"] > 0.5)
    parts = {
        kind.name: _mix_list(
            kind, first.many(kind.name), second.many(kind.name), _blending(fractions.get(kind.name, fractions["torso"]))
        )
        for kind in CREATURE.types_on(first, second)
    }
    return Part(_blending(fractions["torso"]).values(CREATURE, first, second), parts)


def morph(first: Part, second: Part, fraction: float) -> Part:
    """Interpolate the whole genome from `first` to `second`.

    So that the middle is a hybrid, styles change over at different points, and most parts that only
    one of them has shrink and linger past half way.
    """

    def presence(kind: PartType, is_second: bool) -> float:
        weight = fraction if is_second else 1 - fraction
        if kind.name in _STRUCTURAL:
            return float((fraction > 0.5) == is_second)
        return max((weight - _VANISHING_WEIGHT) / (1 - _VANISHING_WEIGHT), 0)

    first, second = _on_one_frame(first, second, fraction > 0.5, abs(fraction - 0.5) < 0.15)
    rule = replace(_blending(fraction, _SWITCH_POINTS), presence=presence)
    return trimmed(_mix_list(CREATURE, [first], [second], rule)[0])


def fitted_to(frame: Part, other: Part) -> Part:
    """Return `other` as it would be on the frame of the first genome."""
    return _on_one_frame(frame, other, of_second=False)[1]


def _on_one_frame(first: Part, second: Part, of_second: bool, gain_head: bool = False) -> tuple[Part, Part]:
    if frame_of(first) == frame_of(second):
        return first, second
    (torso,) = _mix_list(CREATURE.child_types["torso"], first.many("torso"), second.many("torso"), _blending(0.5))
    if of_second:
        return on_one_frame(second, first, torso, gain_head)[::-1]
    return on_one_frame(first, second, torso, gain_head)


def interpolate_colour(first: Part, second: Part, fraction: float) -> Part:
    colour = CREATURE.child_types["coat"].child_types["main"]
    return Part(_blending(fraction).values(colour, first, second), {})


def _blending(fraction: float, switch_points: Mapping[str, float] | None = None) -> _Rule:
    """`switch_points` has the fractions at which some body parts change style. The others change at 0.5."""

    def values(kind: PartType, one: Part, other: Part) -> dict[str, float]:
        fractions, ones, others = dict.fromkeys(one.values, fraction), one.values, other.values
        if "hue" in fractions:  # A grey's hue is arbitrary, so hues are weighted by chroma.
            vivid = fraction * (other["chroma"] + 1e-6)
            fractions["hue"] = vivid / (vivid + (1 - fraction) * (one["chroma"] + 1e-6))
        switched = fraction > (switch_points or {}).get(kind.key.partition(".")[0], 0.5)
        mixed = {
            name: (others if switched else ones)[name]
            if gene.whole and name != "somites"
            else _between(gene, ones[name], others[name], fractions[name])
            for name, gene in kind.by_name.items()
        }
        if kind.is_usual(one) and kind.is_usual(other):
            return mixed
        copies = round(copy_count(one) + (copy_count(other) - copy_count(one)) * fraction)
        if symmetry_of(one) == symmetry_of(other) and kind.is_usual(one) == kind.is_usual(other):
            return mixed | {"repeat": round(one["repeat"] + (other["repeat"] - one["repeat"]) * fraction)}
        return mixed | _attachment(kind, one, other, switched, copies)

    return _Rule(values, lambda _, is_second: float((fraction > 0.5) == is_second))


def _crossing(chance_of_second: float, rng: Generator, fraction: float | None) -> _Rule:
    """With a `fraction`, sizes and amounts are interpolated, and only the other genes are drawn."""

    batches = ((rng.random(64) < chance_of_second).tolist() for _ in repeat(None))  # This is much faster than singly.
    draw = chain.from_iterable(batches).__next__

    def values(kind: PartType, one: Part, other: Part) -> Mapping[str, float]:
        if kind.linked or (fraction is not None and kind.name == "segment"):
            return (other if draw() else one).values
        mixed, others = dict(one.values), other.values
        for name, gene in kind.by_name.items():
            if (this := mixed[name]) == (that := others[name]):
                continue
            if fraction is not None and gene.key in _BLENDED:
                mixed[name] = _rounded_between(gene, this, that, fraction)
            elif draw():
                mixed[name] = that
        if kind.by_name.get("style") is LEG_STYLE:  # All leg styles come from one parent, so that they suit each other.
            mixed["style"] = (other if chance_of_second > 0.5 else one)["style"]
        if kind.is_usual(one) and kind.is_usual(other):
            return mixed
        of_second, (fewest, most) = draw(), sorted((copy_count(one), copy_count(other)))
        copies = int(rng.integers(fewest, most + 1)) if rng.random() < _COPIES_BETWEEN else fewest
        return mixed | _attachment(kind, one, other, of_second, copies)

    return _Rule(values, lambda _, is_second: float(draw() == is_second))


def _attachment(kind: PartType, one: Part, other: Part, of_second: bool, copies: int) -> dict[str, float]:
    """Return one parent's attachment genes, all together. A number of copies between theirs gives a smaller fan."""
    fewer, more = sorted((one, other), key=copy_count)
    model = with_copies(more, copies) if copy_count(fewer) < copies < copy_count(more) else other if of_second else one
    return {gene.name: model[gene.name] for gene in kind.attachment}


def _between(gene: Gene, one: float, other: float, fraction: float) -> float:
    if gene.whole:
        return round(one + (other - one) * fraction)
    if gene.wraps:
        turn = gene.limits[1]
        return (one + math.remainder(other - one, turn) * fraction) % turn
    value = one * math.pow(other / one, fraction) if gene.by_ratio else one + (other - one) * fraction
    low, high = gene.limits
    return low if value < low else high if value > high else value


def _rounded_between(gene: Gene, one: float, other: float, fraction: float) -> float:
    value = to_thousandths(_between(gene, one, other, fraction))
    return value if gene.wraps or one <= value <= other or other <= value <= one else one


def _gene_count(part: Part) -> int:
    count = len(part.values)
    for items in part.parts.values():
        count += sum(map(_gene_count, items))
    return count


def _mix_list(kind: PartType, ones: Sequence[Part], others: Sequence[Part], rule: _Rule) -> tuple[Part, ...]:
    mixed = []
    for one, other in _pair_off(kind, ones, others):
        if one and other and not (one.parts or other.parts):
            mixed.append(Part(rule.values(kind, one, other), {}))
        elif one and other:
            these, those = one.parts, other.parts
            parts = {
                name: _mix_list(inner, these.get(name, ()), those.get(name, ()), rule)
                for inner in kind.types_on(one, other)
                if (name := inner.name) in these or name in those
            }
            mixed.append(Part(rule.values(kind, one, other), parts))
        elif (kept := one or other) and (presence := rule.presence(kind, one is None)):
            mixed.append(_faded(kind, kept, presence))
    return tuple(mixed)


def _faded(kind: PartType, part: Part, presence: float) -> Part:
    if presence == 1:
        return part
    fraction = _SMALLEST + (1 - _SMALLEST) * presence
    sizes = [gene for gene in kind.genes if gene.name in ("width", "length", "breadth")]
    return part.with_values(**{gene.name: max(part[gene.name] * fraction, gene.limits[0]) for gene in sizes})


def _pair_off(kind: PartType, ones: Sequence[Part], others: Sequence[Part]) -> list[tuple[Part | None, Part | None]]:
    """Match each part of the shorter list to the nearest partner that keeps both lists in order."""
    if len(ones) == len(others) and (len(ones) < 2 or not kind.attachment):
        return list(zip(ones, others, strict=True))
    if len(ones) < len(others):
        return [(one, other) for other, one in _pair_off(kind, others, ones)]
    if not others:
        return [(one, None) for one in ones]
    longer, shorter = _positions(kind, ones), _positions(kind, others)
    partners: dict[int, Part] = {}
    start = 0
    for turn, (position, index) in enumerate(shorter):
        window = longer[start : len(longer) - len(shorter) + turn + 1]
        start += min((abs(candidate - position), step) for step, (candidate, _) in enumerate(window))[1] + 1
        partners[longer[start - 1][1]] = others[index]
    return [(one, partners.get(index)) for index, one in enumerate(ones)]


def position(kind: PartType, parts: Sequence[Part], index: int) -> float:
    """Return a part's position on the spine or, if it has none, its fraction along the list."""
    return parts[index]["place"] if kind.placed else (index + 0.5) / len(parts)


def _positions(kind: PartType, parts: Sequence[Part]) -> list[tuple[float, int]]:
    """Parts that can be attached are ordered along their carrier, and then round it."""
    if kind.attachment:
        return sorted((part["place"] + 0.05 * abs(part["around"]), index) for index, part in enumerate(parts))
    return [(position(kind, parts, index), index) for index in range(len(parts))]
