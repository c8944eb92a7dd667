"""What fresh creatures start from. Everything is dealt from shuffled decks, so that each grid gets its share of all."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from beastwright.core.genetics.archetypes import archetype_names, load_archetype, palettes
from beastwright.core.genetics.catalogue.coat import PATTERNS
from beastwright.core.genetics.features import Feature, build_of, features
from beastwright.core.genetics.genome import Part
from beastwright.core.genetics.mixing import blend
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.variation import boldness

_STYLE_DECK = 12
# Chances for each unit of wildness: that a part comes from the second archetype, and of each feature and a new coat.
_BORROWING = {"head": 1.9, "neck": 0.7, "tail": 1.2}
_FEATURE_CHANCES = (3.4, 2.2)
_NEW_COAT = 3.4
_LEAST_HEAD = 0.95  # a first grid is judged by its faces
# For each build, the builds that it may be drawn toward, and the parts that it may take from them.
_KIN = {
    "beast": ({"beast", "low", "strider", "serpent"}, ("head", "neck", "tail")),
    "low": ({"beast", "low", "strider", "serpent", "squat"}, ("head", "neck")),
    "strider": ({"beast", "low", "strider", "serpent"}, ("head", "neck")),
    "upright": ({"beast", "low", "strider", "upright", "squat"}, ("head",)),
    "serpent": ({"beast", "low", "strider"}, ("head",)),
    "squat": ({"low", "squat", "serpent"}, ("tail",)),
    "fish": ({"low", "squat", "serpent"}, ()),
    "bug": ({"bug"}, ("head",)),
}
_COATS = (
    "plain",
    "plain",
    "plain",
    "plain",
    "stripes",
    "stripes",
    "spots",
    "spots",
    "rosettes",
    "patches",
    "blotches",
    "bands",
)

T = TypeVar("T")


def dealt(cards: Sequence[T], rng: Generator) -> Iterator[T]:
    """The cards for ever, reshuffled each time that they run out."""
    while True:
        yield from (cards[index] for index in rng.permutation(len(cards)))


class Stock:
    def __init__(self, ranges: Ranges, wildness: float, rng: Generator) -> None:
        self._ranges, self._wildness, self._rng = ranges, wildness, rng
        self._mains, self._partners = self._archetypes(), self._deal_roots()
        self._palettes, self._patterns = dealt(palettes(), rng), dealt(_COATS, rng)
        self._features: list[Feature] = []

    def next_archetype(self) -> Part:
        return next(self._mains)

    def chimera(self, main: Part) -> Part:
        """`main` drawn toward a second archetype, with some of that one's parts outright and some new features."""
        rng, build, bold = self._rng, build_of(main), self._rng.random() < boldness(self._wildness) ** 0.5
        kin, lent = _KIN[build]
        partner = next(other for other in self._partners if other is not main and (bold or build_of(other) in kin))
        shares = dict.fromkeys(main.parts, rng.uniform(0.3, 1) * min(0.45, self._wildness))
        shares["coat"] = 0.0
        for name, chance in _BORROWING.items():
            if (bold or name in lent) and partner.many(name) and rng.random() < chance * self._wildness:
                shares[name] = rng.uniform(0.75, 1)
        root = blend(main, partner, shares)
        size = main.one("head")["size"] * (_bulk(main) / _bulk(root)) ** 0.7  # to suit the body that it is on
        size, pitch = (
            max(size, math.sqrt(size * _LEAST_HEAD)),
            max(main.one("head")["pitch"], root.one("head")["pitch"]),
        )
        root = root.with_parts(head=(root.one("head").with_values(size=size, pitch=pitch),))

        taken = {"back"} if main.many("wing") or main.many("shell") else set()
        taken |= set() if root.many("tail") else {"tail"}
        for chance in _FEATURE_CHANCES:
            if rng.random() < chance * self._wildness and (feature := self._feature(None if bold else build, taken)):
                root = feature.on(root)
                taken.add(feature.site)
        return self.recoated(root, _NEW_COAT * self._wildness)

    def recoated(self, root: Part, chance: float) -> Part:
        """With this chance, in a new palette and pattern."""
        rng, build = self._rng, build_of(root)
        if rng.random() >= chance:
            return root
        pattern = next(self._patterns)
        if pattern in {"bug": ("rosettes", "patches"), "upright": ("bands", "patches"), "beast": ("bands",)}.get(
            build, ()
        ):
            pattern = "stripes"
        socks, mask = (rng.uniform(0.4, 0.7, 2) * (rng.random(2) < (0.35 if pattern == "plain" else 0))).tolist()
        laying = rng.uniform((0.85, 0.25, 0.48, 0.6, 0.25), (1.25, 0.6, 0.68, 1.0, 0.55)).tolist()
        values = dict(zip(("scale", "cover", "countershade", "saddle", "points"), laying, strict=True))
        coat = root.one("coat").with_values(pattern=PATTERNS.index(pattern), socks=socks, mask=mask, **values)
        return root.with_parts(coat=(coat.with_parts(**next(self._palettes).parts),))

    def _feature(self, build: str | None, taken: set[str]) -> Feature | None:
        """The first in the deck that suits. Those passed over stay on top for the next creature."""
        for _ in range(2):
            for feature in self._features:
                if feature.site not in taken and (build is None or build in feature.suits):
                    self._features.remove(feature)
                    return feature
            spent = [feature for feature in features() if feature not in self._features]
            self._features += [spent[index] for index in self._rng.permutation(len(spent))]
        return None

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


def _bulk(root: Part) -> float:
    """How large its head looks for its size gene."""
    head = root.one("head")
    return math.cbrt(head["width"] * head["breadth"] * (head["length"] + 0.5 * head.one("muzzle")["length"]))
