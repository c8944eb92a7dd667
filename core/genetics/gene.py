"""The classes that declare genes and types of part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from beastwright.core.errors import GeneError, quoted

Value = float | int | str
"""In files, a choice is stored as its name and a count as an integer."""


@dataclass(frozen=True)
class Gene:
    key: str
    label: str
    help: str
    default: float
    usual: tuple[float, float]
    """Values are sampled from this range unless the artist sets another."""
    limits: tuple[float, float]
    """Every value within these hard limits builds a valid creature."""
    unit: str = ""
    """The unit is `×` for a factor, `m`, `rad`, or empty for a plain amount."""
    step: float = 0.01
    """This is the smallest useful change. A step of 1 makes the gene a whole number."""
    choices: tuple[str, ...] = ()
    """A gene that selects a style has these names for its values 0, 1, 2 and so on."""
    wraps: bool = False
    """The two limits are the same value, as with a hue."""
    novelty: float = 1.0
    """For a count at the bottom of its default range, this fraction of upward mutations takes effect."""
    group: str = ""

    @cached_property
    def name(self) -> str:
        """Return the last word of the key, under which a part holds the value."""
        return self.key.rpartition(".")[2]

    @cached_property
    def whole(self) -> bool:
        return self.step == 1

    @property
    def by_ratio(self) -> bool:
        """Return whether the gene is on a logarithmic scale."""
        return self.unit in ("×", "m")

    def normalise(self, value: float) -> float:
        """Map the default range onto 0 to 1. Sizes are mapped logarithmically."""
        low, high = self._span
        return math.log(value / low, high / low) if self.by_ratio else (value - low) / (high - low)

    def denormalise(self, fraction: float) -> float:
        low, high = self._span
        return low * math.pow(high / low, fraction) if self.by_ratio else low + (high - low) * fraction

    @property
    def _span(self) -> tuple[float, float]:
        return self.usual if self.usual[0] < self.usual[1] else self.limits

    def shown(self, value: float) -> Value:
        if self.choices:
            return self.choices[int(value)]
        return int(value) if self.whole else float(value)

    def checked(self, value: object, key: str) -> float:
        """Validate a value from a file or a caller, and return it as a number. `key` names it in errors."""
        if self.choices:
            choice = value.strip().lower() if isinstance(value, str) else None
            if choice not in self.choices:
                raise GeneError(f"{key} is {quoted(value)}; use one of {', '.join(self.choices)}.")
            return self.choices.index(choice)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise GeneError(f"{key} is {quoted(value)}; use a number.")
        low, high = self.limits
        if not low <= value <= high:
            raise GeneError(
                f"{key} is {quoted(value)}, beyond the limit for {self.label.lower()}; use {low:g} to {high:g}."
            )
        if self.whole and value != math.floor(value):
            raise GeneError(f"{key} is {value}; use a whole number.")
        return int(value) if self.whole else float(value)


@dataclass(frozen=True, eq=False)
class PartType:
    """A type of part declares its genes and the types of its child parts."""

    key: str
    label: str
    genes: tuple[Gene, ...] = ()
    parts: tuple["PartType", ...] = ()
    count: Gene | int = 1
    """The number of these on a parent is a gene or a constant."""
    linked: bool = False
    """Linked genes only make sense together, so a child takes them all from one parent."""

    @cached_property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @cached_property
    def numbered(self) -> bool:
        """Return whether there can be several, in which case flat keys have an index."""
        return (self.count if isinstance(self.count, int) else self.count.limits[1]) > 1

    @cached_property
    def placed(self) -> bool:
        """Return whether these parts are ordered by a `place` gene instead of by their index."""
        return any(gene.name == "place" for gene in self.genes)

    def walk(self) -> Iterator["PartType"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def qualified(self, prefix: str = "", group: str = "") -> Self:
        """Return a copy in which every key is a full path from the root, and every gene has its group."""
        key = prefix + self.key
        inner = f"{key}." if key else ""
        own_group = group or self.label

        def spelled(gene: Gene) -> Gene:
            return replace(gene, key=inner + gene.key, group=own_group)

        return replace(
            self,
            key=key,
            genes=tuple(map(spelled, self.genes)),
            parts=tuple(part.qualified(inner, own_group if key else "") for part in self.parts),
            count=self.count if isinstance(self.count, int) else spelled(self.count),
        )
