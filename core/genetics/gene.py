"""How genes and kinds of part are declared."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from beastwright.core.errors import GeneError, quoted

Value = float | int | str
"""A gene's value as files show it: a choice is its name, a count is an integer."""


@dataclass(frozen=True)
class Gene:
    """One heritable number."""

    key: str
    label: str
    help: str
    default: float
    usual: tuple[float, float]
    """The default range: what is rolled unless the artist says otherwise."""
    limits: tuple[float, float]
    """The hard limits. Every value between them grows a valid creature."""
    unit: str = ""
    """`×` for a factor, `m`, `rad`, or nothing for a plain amount."""
    step: float = 0.01
    """The smallest change worth making. A step of 1 makes the gene a whole number."""
    choices: tuple[str, ...] = ()
    """Names for the values 0, 1, 2... of a gene that picks among styles."""
    wraps: bool = False
    """The two limits are the same value, as with a hue."""
    novelty: float = 1.0
    """For a count at the bottom of its usual range: the share of the mutations that would raise it which do."""
    group: str = ""

    @cached_property
    def name(self) -> str:
        """The last word of the key, by which a part holds the value."""
        return self.key.rpartition(".")[2]

    @cached_property
    def whole(self) -> bool:
        return self.step == 1

    @property
    def by_ratio(self) -> bool:
        """Whether doubling it is as large a change as halving it."""
        return self.unit in ("×", "m")

    def share(self, value: float) -> float:
        """0 at the bottom of the usual range and 1 at its top. Sizes go by ratio."""
        low, high = self._span
        return math.log(value / low, high / low) if self.by_ratio else (value - low) / (high - low)

    def at_share(self, share: float) -> float:
        low, high = self._span
        return low * math.pow(high / low, share) if self.by_ratio else low + (high - low) * share

    @property
    def _span(self) -> tuple[float, float]:
        return self.usual if self.usual[0] < self.usual[1] else self.limits

    def shown(self, value: float) -> Value:
        if self.choices:
            return self.choices[int(value)]
        return int(value) if self.whole else float(value)

    def checked(self, value: object, key: str) -> float:
        """A value from outside as the number that it stands for. `key` names it in errors."""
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
    """A kind of part: its genes, and the kinds of part that it carries."""

    key: str
    label: str
    genes: tuple[Gene, ...] = ()
    parts: tuple["PartType", ...] = ()
    count: Gene | int = 1
    """How many of these a parent carries: a gene, or a fixed number."""
    linked: bool = False
    """Its genes only mean something together, so children take them all from one parent."""

    @cached_property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @cached_property
    def numbered(self) -> bool:
        """Whether there can be several, so that flat keys carry an index."""
        return (self.count if isinstance(self.count, int) else self.count.limits[1]) > 1

    @cached_property
    def placed(self) -> bool:
        """Whether these parts are ordered by a `place` gene, and not by their turn in the list."""
        return any(gene.name == "place" for gene in self.genes)

    def walk(self) -> Iterator["PartType"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def qualified(self, prefix: str = "", group: str = "") -> Self:
        """The same declaration with every key spelled out from the root, and every gene's group set."""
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
