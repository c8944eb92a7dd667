"""The classes that declare genes and types of part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.part import Part

Value = float | int | str
"""In files, a choice is stored as its name and a count as an integer."""
ATTACHMENT = ("symmetry", "repeat", "place", "around", "lean", "twist", "stalk")
"""These genes say where a part sits on the part that carries it, and how many copies of it there are."""


def to_thousandths(value: float) -> float:
    """Round a bred value. This is several times quicker than `round` with a number of digits."""
    return round(value * 1000) / 1000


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
    """For a count at the bottom of its default range, this fraction of upward mutations takes effect.

    For a choice, this fraction of all mutations does.
    """
    group: str = ""
    optional: bool = False
    """Files leave it out at its default. Only edits, structural mutations and a range of the artist's change it."""
    needs: str = ""
    """An optional gene also mutates as others do, while the gene of this name on the same part is above 0."""

    @cached_property
    def name(self) -> str:
        """Return the last word of the key, under which a part holds the value."""
        return self.key.rpartition(".")[2]

    @cached_property
    def whole(self) -> bool:
        return self.step == 1

    @cached_property
    def by_ratio(self) -> bool:
        """Return whether the gene is on a logarithmic scale."""
        return self.unit in ("×", "m")

    def normalise(self, value: float) -> float:
        """Map the default range onto 0 to 1. Sizes are mapped logarithmically."""
        low, high = self.span
        return math.log(value / low, high / low) if self.by_ratio else (value - low) / (high - low)

    def denormalise(self, fraction: float) -> float:
        low, high = self.span
        return low * math.pow(high / low, fraction) if self.by_ratio else low + (high - low) * fraction

    @cached_property
    def span(self) -> tuple[float, float]:
        """Return the default range, or the limits if that is a single value."""
        return self.usual if self.usual[0] < self.usual[1] else self.limits

    def shown(self, value: float) -> Value:
        if self.choices:
            return self.choices[int(value)]
        return int(value) if self.whole else float(value)

    def chosen(self, part: Part) -> str:
        """Return the name of a part's value for this choice gene."""
        return self.choices[int(part[self.name])]

    def checked(self, value: object, key: str) -> float:
        """Validate a value from a file or a caller, and return it as a number. `key` names it in errors."""
        if self.choices:
            choice = value.strip().lower() if isinstance(value, str) else None
            if choice not in self.choices:
                raise GeneError(f"{key} is {quoted(value)}; use one of {', '.join(self.choices)}.")
            return self.choices.index(choice)
        if isinstance(value, bool) or not isinstance(value, (int, float)):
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
    """These types belong here: their counts are genes of this part, which ranges bound."""
    count: Gene | int = 1
    """The number of these on a parent is a gene or a constant."""
    linked: bool = False
    """Linked genes only make sense together, so a child takes them all from one parent."""
    fleshy: bool = False
    """A fleshy part may carry any type that has attachment genes."""
    visible: bool = True
    """A visible part has skin of its own, and so may have a colour of its own."""
    bare_first: bool = False
    """The first of several has no index in flat keys: `head.size`, then `head.1.size`."""
    guests: dict[str, "PartType"] = field(default_factory=dict, repr=False)
    """These types, by name, belong elsewhere but may be carried here. The schema fills this in."""

    @cached_property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @cached_property
    def by_name(self) -> dict[str, Gene]:
        return {gene.name: gene for gene in self.genes}

    @cached_property
    def placed(self) -> bool:
        """Return whether these parts are ordered by a `place` gene instead of by their index."""
        return "place" in self.by_name and not self.by_name["place"].optional

    @cached_property
    def attachment(self) -> tuple[Gene, ...]:
        """Return the attachment genes. A type without them only grows where it belongs."""
        return tuple(gene for gene in self.genes if gene.name in ATTACHMENT)

    def is_usual(self, part: Part) -> bool:
        """Return whether the part is attached as this type is on an ordinary animal."""
        return self._usual_attachment.items() <= part.values.items()

    @cached_property
    def _usual_attachment(self) -> dict[str, float]:
        return {gene.name: gene.default for gene in self.attachment if gene.optional and gene.name != "repeat"}

    def chosen(self, part: Part, gene: str = "style") -> str:
        return self.by_name[gene].chosen(part)

    def key_step(self, index: int) -> str:
        """Return the step of a flat key that names one of these parts, such as `leg.0` or `head`."""
        return f"{self.name}.{index}" if self._several and (index or not self.bare_first) else self.name

    @cached_property
    def _several(self) -> bool:
        return (self.count if isinstance(self.count, int) else self.count.limits[1]) > 1

    @cached_property
    def child_types(self) -> dict[str, "PartType"]:
        """Return every type that this one may have under it, by name."""
        return {kind.name: kind for kind in self.parts} | self.guests

    def types_on(self, *parts: Part) -> tuple["PartType", ...]:
        """Return the types that belong here, followed by the guests that any of these parts carries."""
        if not self.guests:
            return self.parts
        names = {name for part in parts for name in part.parts if name in self.guests}
        return (*self.parts, *(kind for name, kind in self.guests.items() if name in names)) if names else self.parts

    def count_of(self, inner: "PartType") -> Gene | int:
        """Return what counts the parts of one type under this one. A guest's count is 0 unless it is given."""
        return inner.guest_count if inner.name in self.guests else inner.count

    @cached_property
    def guest_count(self) -> Gene:
        assert isinstance(self.count, Gene)
        return replace(self.count, default=0, usual=(0, 0), optional=True)

    def walk(self) -> Iterator["PartType"]:
        """Yield each type once, where it belongs."""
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
            guests={},
        )
