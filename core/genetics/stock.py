"""What fresh creatures start from. Everything is dealt from shuffled decks, so that each grid gets its share of all."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from beastwright.core.genetics.archetypes import archetype_names, load_archetype, palettes
from beastwright.core.genetics.catalogue import CREATURE
from beastwright.core.genetics.catalogue.coat import PATTERNS
from beastwright.core.genetics.genome import Part
from beastwright.core.genetics.mixing import blend
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.variation import fresh_part

_STYLE_DECK = 12
# Chances for each unit of wildness: that a feature comes from the second archetype, and of each gift and a new coat.
_BORROWING = {
    "head": 1.7,
    "neck": 0.8,
    "tail": 1.4,
    "crest": 2,
    "mane": 2,
    "shell": 1.2,
    "arm": 1,
    "wing": 1.5,
    "fin": 1,
}
_GIFT_CHANCES = (2.8, 1.0)
_HEAD_EMPHASIS = 1.06
_NEW_COAT = 3.0
_GIFTS = (
    *("head.horn", "head.horn", "head.horn", "head.tusk", "head.plume", "head.ear", "head.ear", "head.antenna"),
    *(
        "tail.tip",
        "tail.tip",
        "tail.tip",
        "crest",
        "crest",
        "crest",
        "mane",
        "mane",
        "shell",
        "wing",
        "wing",
        "tentacle",
    ),
)
_COATS = (*PATTERNS, "plain", "plain", "stripes")
_KINDS = {kind.key: kind for kind in CREATURE.walk()}

T = TypeVar("T")


def dealt(cards: Sequence[T], rng: Generator) -> Iterator[T]:
    """The cards for ever, reshuffled each time that they run out."""
    while True:
        yield from (cards[index] for index in rng.permutation(len(cards)))


class Stock:
    def __init__(self, ranges: Ranges, wildness: float, rng: Generator) -> None:
        self._ranges, self._wildness, self._rng = ranges, wildness, rng
        self._mains, self._partners = self._archetypes(), self._deal_roots()
        self._palettes, self._patterns, self._gifts = dealt(palettes(), rng), dealt(_COATS, rng), dealt(_GIFTS, rng)

    def next_archetype(self) -> Part:
        return next(self._mains)

    def chimera(self, main: Part) -> Part:
        """`main` drawn toward a second archetype, with some of that one's features outright and some new ones."""
        partner, rng = next(self._partners), self._rng
        shares = dict.fromkeys(main.parts, rng.uniform(0, min(0.45, self._wildness)))
        shares["coat"] = 0.0
        for name, chance in _BORROWING.items():
            if partner.many(name) and rng.random() < chance * self._wildness:
                shares[name] = rng.uniform(0.65, 1)
        root = blend(main, partner, shares)
        head = root.one("head")  # sized for the body that it is on, and a little large, as a sculptor would
        size = _HEAD_EMPHASIS * math.sqrt(head["size"] * main.one("head")["size"])
        root = root.with_parts(head=(head.with_values(size=size ** (0.7 if size < 1 else 1)),))
        for chance in _GIFT_CHANCES:
            if rng.random() < chance * self._wildness:
                root = self._given(root, next(self._gifts))
        return self.recoated(root, _NEW_COAT * self._wildness)

    def recoated(self, root: Part, chance: float) -> Part:
        """With this chance, in a new palette and pattern."""
        rng = self._rng
        if rng.random() >= chance:
            return root
        pattern = next(self._patterns)
        socks, mask = (rng.uniform(0.4, 0.9, 2) * (rng.random(2) < (0.55 if pattern == "plain" else 0.15))).tolist()
        laying = {"scale": rng.uniform(0.85, 1.3), "cover": rng.uniform(0.3, 0.75), "socks": socks, "mask": mask}
        coat = root.one("coat").with_values(pattern=PATTERNS.index(pattern), **laying)
        coat = coat.with_values(countershade=max(coat["countershade"], 0.4))
        return root.with_parts(coat=(coat.with_parts(**next(self._palettes).parts),))

    def _given(self, root: Part, key: str) -> Part:
        owner, _, name = key.rpartition(".")
        gift = {name: (fresh_part(_KINDS[key], self._ranges, self._rng),)}
        if not owner:
            return root.with_parts(**gift)
        return root.with_parts(**{owner: tuple(part.with_parts(**gift) for part in root.many(owner))})

    def _deal_roots(self, *styles: int) -> Iterator[Part]:
        roots = [load_archetype(name).genome.root for name in archetype_names()]
        yield from dealt([root for root in roots if not styles or _usual_style(root) in styles], self._rng)

    def _archetypes(self) -> Iterator[Part]:
        """The leg style is drawn first, and then an archetype that it suits. The legless take their own turns."""
        edges, everyone = np.cumsum(self._ranges.chances())[:-1], self._deal_roots()
        decks = [self._deal_roots(style) for style in range(len(edges) + 1)]
        while True:
            draws = (self._rng.permutation(_STYLE_DECK) + self._rng.random()) / _STYLE_DECK
            for style in np.searchsorted(edges, draws, side="right").tolist():
                turn = next(everyone)
                yield next(decks[style]) if turn.many("leg") else turn


def _usual_style(root: Part) -> int | None:
    styles = Counter(int(leg["style"]) for leg in root.many("leg"))
    return styles.most_common(1)[0][0] if styles else None
