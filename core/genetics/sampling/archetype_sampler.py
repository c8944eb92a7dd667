"""Chooses and mixes the archetypes of new creatures. Shuffle bags give each grid an even spread of them."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from numpy.random import Generator

from beastwright.core.anatomy.parts.hide import body_covering
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.breeding.crossover import blend
from beastwright.core.genetics.breeding.variation import boldness
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.archetypes import archetype_names, load_archetype
from beastwright.core.genetics.sampling.feature_presets import Feature, body_type, features, is_small
from beastwright.core.genetics.sampling.shuffle_bag import shuffle_bag

_STYLE_BAG = 12
# Times the wildness, these are the chances of a part from the second archetype, and of each added feature.
_BORROW_CHANCES = {"head": 1.9, "neck": 0.7, "tail": 1.2}
_FEATURE_CHANCES = (3.4, 2.2)
_SMALL_ADORNING = 0.6  # A small animal gets fewer features, which would hide its own.
_FEATURES_REMEMBERED = 36  # This many recent features are not used again, so a grid seldom shows one twice.
_ARCHETYPES_REMEMBERED, _MOST_DRAWS = 24, 4
_FACE_EMPHASIS = 1.12
_LONGEST_MUZZLE = 1.25  # This is the limit unless the body's own muzzle is longer.
_USUAL_HEAD = 0.26  # This is a head's size times its bulk, in torso lengths.
_HEAD_LENGTHS = (0.62, 0.82)  # These bound a head's size times its length, in torso lengths.
# Each body type has the types that it may be blended with, and the parts that it may take from them.
_COMPATIBLE = {
    "beast": ({"beast", "hulk", "low", "strider"}, ("head", "neck", "tail")),
    "hulk": ({"beast", "hulk", "low", "strider"}, ("head", "tail")),
    "low": ({"beast", "hulk", "low", "strider", "serpent", "squat"}, ("head", "neck")),
    "strider": ({"beast", "hulk", "low", "strider", "serpent"}, ("head", "neck")),
    "upright": ({"beast", "hulk", "low", "upright"}, ("head",)),
    "serpent": ({"beast", "hulk", "low", "strider"}, ("head",)),
    "squat": ({"low", "squat", "serpent"}, ("tail",)),
    "fish": ({"serpent"}, ()),
    "bug": ({"bug", "spider"}, ()),
    "spider": ({"bug", "spider"}, ()),
}


class ArchetypeSampler:
    def __init__(self, ranges: Ranges, rng: Generator) -> None:
        self._ranges, self._rng = ranges, rng
        self._mains, self._partners = self._archetypes(), self._shuffled_roots()
        self._shown: deque[Part] = deque(maxlen=_ARCHETYPES_REMEMBERED)
        self._recent_features: deque[Feature] = deque(maxlen=_FEATURES_REMEMBERED)

    def next_archetype(self) -> Part:
        return next(self._mains)

    def hybrid(self, main: Part, wildness: float) -> Part:
        """Blend `main` with a second archetype, take some whole parts from that one, and add some features."""
        rng, body_kind, bold = self._rng, body_type(main), self._rng.random() < boldness(wildness) ** 0.5
        compatible, borrowable = _COMPATIBLE[body_kind]
        others = (other for other in self._partners if other is not main)
        partner = next(other for other in others if bold or _suits(other, main, compatible))
        pull = rng.uniform(0.3, 1) * min(0.45, wildness) * (1 if borrowable else 0.5)
        fractions = dict.fromkeys(main.parts, pull)
        fractions["coat"] = 0.0
        for name, chance in _BORROW_CHANCES.items():
            stubby = name == "neck" and partner.one("neck")["length"] < 0.6 * main.one("neck")["length"]
            unlike = is_small(main) and body_covering(partner) is not body_covering(main)
            allowed = bold or (name in borrowable and not stubby and not unlike)
            if allowed and partner.many(name) and rng.random() < chance * wildness:
                fractions[name] = rng.uniform(0.75, 1)
        root = blend(main, partner, fractions)
        head, own = root.one("head"), main.one("head")
        if "head" in borrowable and is_small(main):
            root = root.with_parts(head=(head.with_values(size=own["size"] * _bulk(own) / _bulk(head)),))
        elif "head" in borrowable:
            root = root.with_parts(head=(_fitted(head, own, root.one("torso")["girth"]),))

        free = {"head", "tail"} if root.many("tail") else {"head"}
        if not main.many("wing") and not main.many("shell"):
            free.add("back")
        bald = not any(root.one("head").many(name) for name in ("horn", "plume", "tusk", "mandible"))
        adorning = wildness * (_SMALL_ADORNING if is_small(main) and borrowable else 1)
        for chance, sites in zip(_FEATURE_CHANCES, ({"head"} if bald else free, free), strict=True):
            if rng.random() < chance * adorning and (feature := self._feature(None if bold else main, sites)):
                root = feature.on(root, rng)
                free.remove(feature.site)
        return root

    def _feature(self, body: Part | None, sites: set[str]) -> Feature | None:
        """Choose a feature for one of these sites. It must suit the body, if one is given."""
        body_kind = body and body_type(body)
        suitable = [each for each in features() if each.site in sites and (body is None or each.fits(body))]
        choices = [each for each in suitable if each not in self._recent_features]
        if not choices and "head" in sites and body_kind not in ("bug", "spider"):
            # A repeat is better than no feature.
            choices = [each for each in self._recent_features if each in suitable and each.site == "head"][:1]
        if not choices:
            return None
        self._recent_features.append(choices[self._rng.integers(len(choices))])
        return self._recent_features[-1]

    def _shuffled_roots(self, *styles: int) -> Iterator[Part]:
        roots = _ordinary_archetypes()
        yield from shuffle_bag([root for root in roots if not styles or _usual_style(root) in styles], self._rng)

    def _archetypes(self) -> Iterator[Part]:
        """Draw a leg style and then an archetype that has it. Legless archetypes appear at their natural rate."""
        edges, everyone = np.cumsum(self._ranges.chances())[:-1], self._shuffled_roots()
        bags = [self._shuffled_roots(style) for style in range(len(edges) + 1)]
        while True:
            draws = (self._rng.permutation(_STYLE_BAG) + self._rng.random()) / _STYLE_BAG
            for style in np.searchsorted(edges, draws, side="right").tolist():
                turn = next(everyone)
                yield self._unseen(bags[style]) if turn.many("leg") else turn

    def _unseen(self, bag: Iterator[Part]) -> Part:
        """Draw an archetype that was not shown recently, if possible. Only a wingless beast varies enough to repeat."""
        for root in islice(bag, _MOST_DRAWS):
            body_kind = body_type(root)
            repeated = any(root is other or (_is_frog_like(root) and _is_frog_like(other)) for other in self._shown)
            if not repeated or (body_kind == "beast" and not root.many("wing")):
                break
        self._shown.append(root)
        return root


@cache
def _ordinary_archetypes() -> tuple[Part, ...]:
    """The strange ones are drawn as bold ideas."""
    roots = (load_archetype(name).genome.root for name in archetype_names())
    return tuple(root for root in roots if not oddities(root))


def _suits(partner: Part, main: Part, compatible: set[str]) -> bool:
    """Small and large animals do not mix, unless they are bugs or fish, which take no whole part."""
    alike = is_small(partner) == is_small(main) or not _COMPATIBLE[body_type(main)][1]
    return body_type(partner) in compatible and alike


def _is_frog_like(root: Part) -> bool:
    return body_type(root) == "squat" and not root.many("tail")


def _usual_style(root: Part) -> int | None:
    styles = Counter(int(leg["style"]) for leg in root.many("leg"))
    return styles.most_common(1)[0][0] if styles else None


def _fitted(head: Part, own: Part, girth: float) -> Part:
    """Fit a head's size and pitch to a body whose own head is `own`. It is enlarged a little, so that faces read."""
    muzzle, longest = head.one("muzzle"), max(own.one("muzzle")["length"], _LONGEST_MUZZLE)
    head = head.with_parts(muzzle=(muzzle.with_values(length=min(muzzle["length"], longest)),))
    size = _FACE_EMPHASIS * own["size"] * (_bulk(own) / _bulk(head)) ** 0.6
    size = math.sqrt(size * _USUAL_HEAD / girth / _bulk(head))
    shortest, longest = _HEAD_LENGTHS[0] / girth, max(_HEAD_LENGTHS[1] / girth, own["size"] * _length(own))
    size = min(max(size, shortest / _length(head)), longest / _length(head))
    eye = head.one("eye").with_values(size=_FACE_EMPHASIS * head.one("eye")["size"])
    return head.with_values(size=size, pitch=max(own["pitch"], head["pitch"])).with_parts(eye=(eye,))


def _length(head: Part) -> float:
    return 2.2 * head["length"] + 1.3 * head.one("muzzle")["length"]


def _bulk(head: Part) -> float:
    """Return the apparent size of a head whose size gene is 1."""
    return math.cbrt(head["width"] * head["breadth"] * (head["length"] + 0.5 * head.one("muzzle")["length"]))
