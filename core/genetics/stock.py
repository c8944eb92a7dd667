"""What fresh creatures start from. Everything is dealt from shuffled decks, so that each grid gets its share of all."""

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from beastwright.core.genetics.archetypes import archetype_names, load_archetype, palettes
from beastwright.core.genetics.catalogue.coat import PATTERNS
from beastwright.core.genetics.features import Feature, build_of, features
from beastwright.core.genetics.genome import Part
from beastwright.core.genetics.mixing import between_colours, blend
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.variation import boldness

_STYLE_DECK = 12
# Chances for each unit of wildness: that a part comes from the second archetype, and of each feature and a new coat.
_BORROWING = {"head": 1.9, "neck": 0.7, "tail": 1.2}
_FEATURE_CHANCES = (3.4, 2.2)
_FEATURES_REMEMBERED = 30  # none of them is given again, so a grid seldom shows one twice
_ARCHETYPES_REMEMBERED, _PATIENCE = 24, 4
_NEW_COAT = 3.4
_FACE_EMPHASIS = 1.12
_USUAL_HEAD = 0.26  # its size times its bulk, against the torso's length
# For each build, the builds that it may be drawn toward, and the parts that it may take from them.
_KIN = {
    "beast": ({"beast", "low", "strider", "serpent"}, ("head", "neck", "tail")),
    "low": ({"beast", "low", "strider", "serpent", "squat"}, ("head", "neck")),
    "strider": ({"beast", "low", "strider", "serpent"}, ("head", "neck")),
    "upright": ({"beast", "low", "strider", "upright", "squat"}, ("head",)),
    "serpent": ({"beast", "low", "strider"}, ("head",)),
    "squat": ({"low", "squat", "serpent"}, ("tail",)),
    "fish": ({"low", "squat", "serpent"}, ()),
    "bug": ({"bug"}, ()),
}
_COATS = (*["plain"] * 5, "stripes", "stripes", "stripes", "spots", "spots", "rosettes", "patches", "bands", "blotches")
# The builds that a bold pattern suits. On the others it hides the form.
_CANVASES = {
    "rosettes": ("beast", "serpent"),
    "patches": ("beast", "serpent"),
    "bands": ("serpent", "low"),
    "blotches": ("serpent", "squat"),
}
_INK = (0.65, 0.9)  # how far a marking stands out from the coat, against its palette's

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
        self._shown: deque[Part] = deque(maxlen=_ARCHETYPES_REMEMBERED)
        self._spent: deque[Feature] = deque(maxlen=_FEATURES_REMEMBERED)

    def next_archetype(self) -> Part:
        return next(self._mains)

    def chimera(self, main: Part) -> Part:
        """`main` drawn toward a second archetype, with some of that one's parts outright and some new features."""
        rng, build, bold = self._rng, build_of(main), self._rng.random() < boldness(self._wildness) ** 0.5
        kin, lent = _KIN[build]
        partner = next(other for other in self._partners if other is not main and (bold or build_of(other) in kin))
        shares = dict.fromkeys(main.parts, rng.uniform(0.3, 1) * min(0.45, self._wildness) * (1 if lent else 0.5))
        shares["coat"] = 0.0
        for name, chance in _BORROWING.items():
            if (bold or name in lent) and partner.many(name) and rng.random() < chance * self._wildness:
                shares[name] = rng.uniform(0.75, 1)
        root = blend(main, partner, shares)
        root = root.with_parts(head=(_fitted(root.one("head"), main.one("head"), root.one("torso")["girth"]),))

        free = {"head", *["tail"] * bool(root.many("tail")), *["back"] * (not main.many("wing") + main.many("shell"))}
        bald = not any(root.one("head").many(name) for name in ("horn", "plume", "tusk", "mandible"))
        for chance, sites in zip(_FEATURE_CHANCES, ({"head"} if bald else free, free), strict=True):
            if rng.random() < chance * self._wildness and (feature := self._feature(None if bold else build, sites)):
                root = feature.on(root)
                free.remove(feature.site)
        return self.recoated(root, _NEW_COAT * self._wildness)

    def recoated(self, root: Part, chance: float) -> Part:
        """With this chance, in a new palette and pattern."""
        rng, build = self._rng, build_of(root)
        if rng.random() >= chance:
            return root
        pattern = next(self._patterns)
        if build not in _CANVASES.get(pattern, (build,)):
            pattern = "plain"
        laying = rng.uniform((0.8, 0.2, 0.5, 0.7, 0.25), (1.15, 0.55, 0.68, 1.0, 0.6)).tolist()
        values = dict(zip(("scale", "cover", "countershade", "saddle", "points"), laying, strict=True))
        socks = rng.uniform(0.4, 0.7) * (pattern == "plain" and build == "beast" and rng.random() < 0.3)
        colours = next(self._palettes).parts
        marking = between_colours(colours["main"][0], colours["marking"][0], rng.uniform(*_INK))
        if colours["accent"][0]["lightness"] > colours["main"][0]["lightness"]:
            values["points"] *= 0.5  # or it would seem to wear gloves
        (eye,), (membrane,) = colours["eye"], colours["membrane"]
        eyes = (eye, eye.with_values(hue=membrane["hue"], chroma=0.13), eye.with_values(lightness=0.42, chroma=0.08))
        colours = {**colours, "marking": (marking,), "eye": (eyes[rng.integers(len(eyes))],)}
        coat = root.one("coat").with_values(pattern=PATTERNS.index(pattern), socks=socks, mask=0, **values)
        return root.with_parts(coat=(coat.with_parts(**colours),))

    def _feature(self, build: str | None, sites: set[str]) -> Feature | None:
        """One that is for any of these sites, and suits the build if there is one."""
        choices = [
            feature
            for feature in features()
            if feature.site in sites and (build is None or build in feature.suits) and feature not in self._spent
        ]
        if not choices:
            return None
        self._spent.append(choices[self._rng.integers(len(choices))])
        return self._spent[-1]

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
                yield self._unseen(decks[style]) if turn.many("leg") else turn

    def _unseen(self, deck: Iterator[Part]) -> Part:
        """Only a beast is versatile enough to be shown twice in a grid, unless there is little else to deal."""
        for root in islice(deck, _PATIENCE):
            if build_of(root) == "beast" or not any(root is other for other in self._shown):
                break
        self._shown.append(root)
        return root


def _usual_style(root: Part) -> int | None:
    styles = Counter(int(leg["style"]) for leg in root.many("leg"))
    return styles.most_common(1)[0][0] if styles else None


def _fitted(head: Part, own: Part, girth: float) -> Part:
    """Sized and carried to suit a body whose own head is `own`, and a little large, because a grid is judged by its faces."""
    size = _FACE_EMPHASIS * own["size"] * (_bulk(own) / _bulk(head)) ** 0.6
    eye = head.one("eye").with_values(size=_FACE_EMPHASIS * head.one("eye")["size"])
    fitted = head.with_values(
        size=size**0.5 * (_USUAL_HEAD / girth / _bulk(head)) ** 0.5, pitch=max(own["pitch"], head["pitch"])
    )
    return fitted.with_parts(eye=(eye,))


def _bulk(head: Part) -> float:
    """How large it looks for its size gene."""
    return math.cbrt(head["width"] * head["breadth"] * (head["length"] + 0.5 * head.one("muzzle")["length"]))
