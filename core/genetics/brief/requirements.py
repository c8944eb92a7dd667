"""The hard part of a brief: numbers of parts, bounds on genes, and colours.

They are judged on the genes that the dials leave, because the body is built from those.
"""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from numpy.random import Generator

from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.anatomy.parts.dial_genes import DIAL_GENES, NEUTRAL
from beastwright.core.colour import from_oklch
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.brief.bounds import Bound, is_inside, moved_inside
from beastwright.core.genetics.brief.counts import Count, layouts, obeys, recounted
from beastwright.core.genetics.brief.shades import Shade
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.schema import CREATURE, GENES

NEUTRAL_DIALS = {gene.key: NEUTRAL for gene in DIAL_GENES}

_GAINS = (1.0, 1.5, 2.2, 3.0)  # A dial may resist a correction, so each further one is stronger.
_EASING, _MOST_EASINGS = 0.68, 8  # A dial that defeats the brief keeps this fraction of its turn, until it does not.
_CONTRAST = 0.2  # A stated pattern differs from the main colour by this much lightness.


class _Attempt(NamedTuple):
    gain: float
    strict: Container[str]
    """The bounds and shades with these keys must be met after the dials."""
    rng: Generator

    def judging(self, key: str, part: Part, shown: Part) -> tuple[Part, float]:
        """Return the part that a key is judged on, and the gain of a correction."""
        return (shown, self.gain) if key in self.strict else (part, 1.0)


@dataclass(frozen=True, eq=False)
class Requirements:
    counts: Mapping[str, Count] = field(default_factory=dict)
    """The keys are the names of types."""
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    """The keys are those of genes, without indices."""
    shades: Mapping[str, Shade] = field(default_factory=dict)
    """The keys are those of the coat's colours, or of types whose parts get a colour of their own."""
    stated: frozenset[str] = frozenset()
    """A dial is turned back if it keeps the bounds or shades with these keys from being met."""
    avoided: Sequence[Shade] = ()
    """The main colour is in none of these."""
    contrasting: bool = False
    """The marking must stand out from the main colour."""

    def conformed(self, root: Part, rng: Generator, thorough: bool = False) -> Part:
        """Return the same object if it obeys already.

        What is only implied may be met either before or after the dials. If `thorough`, it is tried for after them.
        """
        if not (self.counts or self.bounds or self.shades or self.avoided):
            return root
        for _ in range(_MOST_EASINGS):
            shown, firm = expressed(root), self._firm(root)
            strict = {*self.bounds, *self.shades} if thorough else firm
            for gain in _GAINS:
                wrong = self._miscounted(root)  # A part that only a dial adds may be too small to count.
                if wrong and (self._miscounted(shown) or not all(map(census(root).get, wrong))):
                    shown = expressed(root := self._with_counts(root, rng))
                attempt = _Attempt(gain, strict, rng)
                changed = self._repainted(self._corrected(CREATURE, root, shown, attempt), shown, gain, rng)
                if changed is root:
                    break
                shown = expressed(root := changed)
            if not (dial := self._defeating_dial(root, shown, firm)):
                break
            if (coat := root.one("coat"))["tinting"] and self._miscoloured(shown, firm):  # It keeps the dials' tints.
                root = root.with_parts(coat=(coat.with_values(tinting=0).with_parts(**shown.one("coat").parts),))
            else:
                root = root.with_values(**{dial: round(NEUTRAL + (root[dial] - NEUTRAL) * _EASING, 3)})
        return root

    def _firm(self, root: Part) -> frozenset[str]:
        """Wings are too large for a dial to take them out of the main colour's family."""
        winged = "coat.main" in self.stated and root.many("wing") and "wing" not in self.shades
        return self.stated | {"coat.membrane"} if winged else self.stated

    def _miscounted(self, root: Part) -> set[str]:
        counts = census(root) if self.counts else None
        return {name for name, count in self.counts.items() if counts and not obeys(root, name, count, counts)}

    def _miscoloured(self, shown: Part, firm: frozenset[str]) -> bool:
        parts = parts_by_type(shown)
        return not all(self._is_met(key, parts) for key in firm.intersection(self.shades))

    def _with_counts(self, root: Part, rng: Generator) -> Part:
        counts = census(root)
        for name in layouts():
            if name in self.counts and not obeys(root, name, self.counts[name], counts):
                root = recounted(root, name, self.counts[name], counts, rng)
                counts = census(root)
        return root

    def _defeating_dial(self, root: Part, shown: Part, firm: frozenset[str]) -> str | None:
        """Return the dial that does most to what is stated and not met, if there is one."""
        if shown is root:
            return None
        parts = parts_by_type(shown)
        missed = [key for key in sorted(firm) if not self._is_met(key, parts)]
        if not missed and not self._miscounted(shown):
            return None
        plain = root.with_values(**NEUTRAL_DIALS)
        before, wrong = self._values(missed, plain), self._miscounted(plain)

        def influence(dial: str) -> float:
            turned = expressed(plain.with_values(**{dial: root[dial]}))
            changes = (abs(one - other) for one, other in zip(before, self._values(missed, turned), strict=False))
            return len(self._miscounted(turned) - wrong) + sum(changes)

        most, dial = max((influence(dial), dial) for dial in NEUTRAL_DIALS)
        return dial if most else None

    def _is_met(self, key: str, parts: Mapping[str, list[Part]]) -> bool:
        if key in self.shades:
            return all(map(self.shades[key].holds, _colours(key, parts)))
        owner, _, name = key.rpartition(".")
        return all(is_inside(part[name], self.bounds[key]) for part in parts[owner])

    def _values(self, keys: Sequence[str], root: Part) -> list[float]:
        parts, values = parts_by_type(root), list[float]()
        for key in keys:
            owner, _, name = key.rpartition(".")
            if key in self.shades:
                colours = (from_oklch(each["lightness"], each["chroma"], each["hue"]) for each in _colours(key, parts))
                values += [value for colour in colours for value in colour.tolist()]
            else:
                values += [GENES[key].normalise(part[name]) for part in parts[owner]]
        return values

    @cached_property
    def _bounds_by_type(self) -> dict[str, dict[str, Bound]]:
        found: dict[str, dict[str, Bound]] = {}
        for key, bound in self.bounds.items():
            owner, _, name = key.rpartition(".")
            found.setdefault(owner, {})[name] = bound
        return found

    def _corrected(self, kind: PartType, part: Part, shown: Part, attempt: _Attempt) -> Part:
        """Correct a part and all that it carries. `shown` is the same part after the dials."""
        for name, bound in self._bounds_by_type.get(kind.key, {}).items():
            judged, gain = attempt.judging(kind.by_name[name].key, part, shown)
            if not (is_inside(shown[name], bound) or is_inside(judged[name], bound)):
                value = moved_inside(kind.by_name[name], part[name], judged[name], bound, gain, attempt.rng)
                part = part if value == part[name] else part.with_values(**{name: value})
        if kind.visible or kind is CREATURE:
            part = self._with_own_colour(kind, part, shown, attempt.gain, attempt.rng)
        elif (shade := self.shades.get(kind.key)) and not shade.holds(shown):
            part = shade.corrected(part, *attempt.judging(kind.key, part, shown), attempt.rng)
        for name, items in part.parts.items():
            if name not in ("segment", "colour"):
                pairs = zip(items, (*shown.many(name), *items[len(shown.many(name)) :]), strict=False)
                new = [self._corrected(kind.child_types[name], item, twin, attempt) for item, twin in pairs]
                if any(one is not other for one, other in zip(new, items, strict=True)):
                    part = part.with_parts(**{name: tuple(new)})
        return part

    def _with_own_colour(self, kind: PartType, part: Part, shown: Part, gain: float, rng: Generator) -> Part:
        own = next(iter(part.many("colour")), None)
        if shade := self.shades.get(kind.key):
            colour = own or default_part(kind.child_types["colour"])
            colour = shade.corrected(colour, next(iter(shown.many("colour")), colour), gain, rng).with_values(start=0)
            return part if colour == own else part.with_parts(colour=(colour,))
        covered = "coat.eye" if kind.key == "head.eye" else "coat.main"
        return part.with_parts(colour=()) if own and covered in self.shades else part

    def _repainted(self, root: Part, shown: Part, gain: float, rng: Generator) -> Part:
        """Move the main colour out of the shades that it must avoid, and make a stated pattern show."""
        coat, main, marking = root.one("coat"), shown.one("coat").one("main"), shown.one("coat").one("marking")
        if "coat.main" not in self.shades and any(shade.widened().holds(main) for shade in self.avoided):
            other = Shade.around(rng.uniform(0.45, 0.65), 0.09, rng.uniform(0, math.tau))
            return root.with_parts(coat=(coat.with_parts(main=(other.corrected(coat.one("main"), main, gain, rng),)),))
        if self.contrasting and abs(marking["lightness"] - main["lightness"]) < _CONTRAST:
            lightness = main["lightness"] + 1.3 * _CONTRAST * (-1 if main["lightness"] > 2 * _CONTRAST else 1)
            colour = Shade((lightness - 0.03, lightness + 0.03)).corrected(coat.one("marking"), marking, gain, rng)
            if colour is not coat.one("marking"):
                return root.with_parts(coat=(coat.with_parts(marking=(colour,)),))
        return root


def _colours(key: str, parts: Mapping[str, list[Part]]) -> list[Part]:
    return parts[key] if key.startswith("coat.") else [own for part in parts[key] for own in part.many("colour")]
