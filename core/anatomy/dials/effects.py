"""The ways in which a dial changes one gene. A strength runs from 0 at neutral to 1 at an end of the dial.

Each keeps a gene within its limits, and keeps its values in order, so that the gene's own slider still works.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from beastwright.core.anatomy.parts.head.mouth import BEAKED
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part

_FADING_POWER, _FADING_LOSS = 4.0, 0.8


class Effect(Protocol):
    def __call__(self, gene: Gene, part: Part, strength: float) -> float: ...


@dataclass(frozen=True)
class Times:
    """Multiplies a gene, by less as it nears a limit."""

    factor: float

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        value, limit = part[gene.name], gene.limits[self.factor > 1]
        if not (value and limit):
            return value * math.pow(self.factor, strength)
        return value * math.exp(_eased(strength * math.log(self.factor), math.log(limit / value)))


@dataclass(frozen=True)
class Plus:
    """Adds to a gene, and adds less as it nears a limit."""

    amount: float

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        value = part[gene.name]
        if gene.whole:
            return value + round(strength * self.amount)
        return value + _eased(strength * self.amount, gene.limits[self.amount > 0] - value)


@dataclass(frozen=True)
class Toward:
    """Moves a gene a share of the way to a target. A size moves by ratio, and a hue the short way round."""

    target: float
    share: float = 0.7

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        value, share = part[gene.name], strength * self.share
        if gene.wraps:
            return (value + share * math.remainder(self.target - value, math.tau)) % math.tau
        if gene.by_ratio:
            return value * math.pow(self.target / value, share)
        moved = value + share * (self.target - value)
        return round(moved) if gene.whole else moved


class Up(Toward):
    """Raises a gene toward a target, and leaves one that is above it."""

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        return max(super().__call__(gene, part, strength), part[gene.name])


class Down(Toward):
    """Lowers a gene toward a target, and leaves one that is below it."""

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        return min(super().__call__(gene, part, strength), part[gene.name])


@dataclass(frozen=True)
class Fade:
    """Takes an amount such as claws to nothing, unless it is near its greatest."""

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        return math.pow(part[gene.name], 1 + _FADING_POWER * strength) * (1 - _FADING_LOSS * strength)


@dataclass(frozen=True)
class Above:
    """Has its effect only from the value at which a gene starts to show, so that a muzzle never becomes a beak."""

    threshold: float
    effect: Effect

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        return self.effect(gene, part, strength) if part[gene.name] >= self.threshold else part[gene.name]


@dataclass(frozen=True)
class ByMuzzle:
    """Has one effect on a muzzle of flesh, and another on a beak, which must stay long enough to leave the skull."""

    flesh: Effect
    beak: Effect

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        return (self.beak if part["beak"] >= BEAKED else self.flesh)(gene, part, strength)


@dataclass(frozen=True)
class IfDull:
    """Has its effect on a colour below a chroma, and none from twice that, so that a green creature stays green."""

    chroma: float
    effect: Effect

    def __call__(self, gene: Gene, part: Part, strength: float) -> float:
        return self.effect(gene, part, strength * min(max(2 - part["chroma"] / self.chroma, 0), 1))


class Ornament(NamedTuple):
    """A part with no joints, which grows on a carrier that has none of its type."""

    key: str
    """This is the key of its carrier's type, followed by the name of its own."""
    start: float
    """It appears at this strength, as short as it can be, and grows from there."""
    genes: Mapping[str, float]


@dataclass(frozen=True)
class DialEnd:
    """All that a dial does on one side of neutral."""

    effects: Mapping[str, Mapping[str, Effect]]
    """The keys are those of part types, and then the names of their genes."""
    size: float = 1.0
    """The creature's size in metres is multiplied by this."""
    ornaments: tuple[Ornament, ...] = ()
    legless: Mapping[str, Mapping[str, Effect]] = field(default_factory=dict)
    """On a creature with no legs, these take the place of the effects on the same genes."""

    @cached_property
    def without_legs(self) -> "DialEnd":
        merged = {key: {**self.effects.get(key, {}), **effects} for key, effects in self.legless.items()}
        return replace(self, effects={**self.effects, **merged})


def thickness(effect: Effect) -> dict[str, Effect]:
    return {"width": effect, "breadth": effect}


def coat_colours(**effects: Effect) -> dict[str, dict[str, Effect]]:
    """The same effects for the main colour and for any part's own."""
    return {"coat.main": effects, "torso.colour": effects}


def _eased(change: float, room: float) -> float:
    return room * math.tanh(change / room) if room else 0.0
