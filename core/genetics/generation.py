"""Whole generations: rolled afresh, or bred from parents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.archetypes import archetype_names, load_archetype, palettes
from beastwright.core.genetics.genome import Genome, Part
from beastwright.core.genetics.mixing import blend, cross
from beastwright.core.genetics.names import Namer
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.variation import mutate, vary, within_joint_limit

MAX_COUNT = 100_000
DEFAULT_COUNT = 25
DEFAULT_MUTATION = 10.0
DEFAULT_WILDNESS = 0.3
_STYLE_DECK = 12  # leg styles are dealt from decks of this size, so that each grid has its share of each
# Chances for each unit of wildness: that a feature comes from the second archetype, or from a third.
_BORROWING = {"head": 1.7, "neck": 0.8, "tail": 1.5, "crest": 2.0, "arm": 1.2, "wing": 1.5}
_GIFT_CHANCE = 0.2

T = TypeVar("T")


def generate(
    rng: Generator,
    count: int = DEFAULT_COUNT,
    *,
    ranges: Ranges | None = None,
    archetype: str | None = None,
    wildness: float = DEFAULT_WILDNESS,
    taken: Iterable[str] = (),
) -> Iterator[Creature]:
    """Roll new creatures, one at a time, with names that are not among `taken`.

    Each is a blend of two archetypes (or just `archetype`) plus variation, held within the ranges.
    `wildness` runs from close to an archetype (0) to uniform within the ranges (1).
    """
    _check("count", count, 1, MAX_COUNT)
    _check("wildness", wildness, 0, 1)
    bounds = ranges or Ranges()
    naming, namer = rng.spawn(1)[0], Namer(taken)
    if archetype is None:
        starts = _blends(bounds, wildness, rng)
    else:
        starts = _dealt([load_archetype(archetype).genome.root], rng)
    coats = _dealt(palettes(), rng)
    new_coat_chance = wildness * (2.5 if archetype is None else 1)

    def roll() -> Creature:
        root = next(starts)
        if rng.random() < new_coat_chance:
            root = root.with_parts(coat=(Part(root.one("coat").values, next(coats).parts),))
        root = within_joint_limit(vary(root, wildness, bounds, rng), bounds, rng)
        return Creature(namer.name(naming), Genome(root))

    return (roll() for _ in range(count))


def breed(
    parents: Sequence[Creature],
    rng: Generator,
    count: int = DEFAULT_COUNT,
    *,
    mutation: float = DEFAULT_MUTATION,
    ranges: Ranges | None = None,
    taken: Iterable[str] = (),
) -> Iterator[Creature]:
    """Breed children, one at a time, each from a pair of the parents (or from the only one).

    `mutation` is the percent chance that each gene changes.
    """
    if not parents:
        raise BeastwrightError("There is nothing to breed from. Choose at least one parent.")
    _check("count", count, 1, MAX_COUNT)
    _check("mutation rate", mutation, 0, 100)
    bounds = ranges or Ranges()
    naming, namer = rng.spawn(1)[0], Namer([*taken, *(parent.name for parent in parents)])
    turns = _dealt(range(len(parents)), rng)

    def child() -> Creature:
        first = next(turns)
        pair = [parents[first]]
        root = pair[0].genome.root
        if len(parents) > 1:
            pair.append(parents[(first + int(rng.integers(1, len(parents)))) % len(parents)])
            root = cross(root, pair[1].genome.root, rng)
        root = within_joint_limit(mutate(root, mutation / 100, bounds, rng), bounds, rng)
        names = tuple(parent.name for parent in pair)
        return Creature(namer.name(naming, names), Genome(root), names)

    return (child() for _ in range(count))


def _check(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise BeastwrightError(f"The {what} {value:,} is beyond its limit. Use {low:,} to {high:,}.")


def _dealt(cards: Sequence[T], rng: Generator) -> Iterator[T]:
    """The cards for ever, reshuffled each time that they run out, so that all get their turn."""
    while True:
        yield from (cards[index] for index in rng.permutation(len(cards)))


def _styles(ranges: Ranges, rng: Generator) -> Iterator[int]:
    edges = np.cumsum(ranges.chances())[:-1]
    while True:
        draws = (rng.permutation(_STYLE_DECK) + rng.random()) / _STYLE_DECK
        yield from np.searchsorted(edges, draws, side="right").tolist()


def _usual_style(root: Part) -> int | None:
    styles = Counter(int(leg["style"]) for leg in root.many("leg"))
    return styles.most_common(1)[0][0] if styles else None


def _blends(ranges: Ranges, wildness: float, rng: Generator) -> Iterator[Part]:
    """Starting points. The leg style is drawn first, and then an archetype that it suits."""
    roots = [load_archetype(name).genome.root for name in archetype_names()]
    legless = [root for root in roots if not root.many("leg")]
    decks = {
        style: _dealt([root for root in roots if _usual_style(root) == style], rng)
        for style in range(len(ranges.chances()))
    }
    everyone, partners = _dealt(roots, rng), _dealt(roots, rng)
    for style in _styles(ranges, rng):
        turn = next(everyone)
        main = turn if turn in legless else next(decks[style])
        root = _hybrid(main, next(partners), wildness, rng)
        for name in ("wing", "crest"):
            if not root.many(name) and rng.random() < _GIFT_CHANCE * wildness:
                root = root.with_parts(**{name: next(r.many(name) for r in partners if r.many(name))})
        yield root.with_parts(leg=tuple(leg.with_values(style=style) for leg in root.many("leg")))


def _hybrid(main: Part, partner: Part, wildness: float, rng: Generator) -> Part:
    """`main`'s frame drawn a little toward `partner`'s, and some of the partner's features outright."""
    shares = dict.fromkeys(main.parts, rng.uniform(0, min(0.45, wildness)))
    shares["coat"] = 0.0
    for name, chance in _BORROWING.items():
        if partner.many(name) and rng.random() < chance * wildness:
            shares[name] = rng.uniform(0.65, 1)
    return blend(main, partner, shares)
