"""A part of a genome, which holds gene values and child parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, NamedTuple


class Shift(NamedTuple):
    """A shift records how trait sliders have moved one gene."""

    start: float
    """This is the value before the first of those edits."""
    offset: float
    """They asked for this change, as a fraction of the default range. It may go past a limit."""
    end: float
    """This is the resulting value. The shift no longer applies once the gene has another."""


@dataclass(frozen=True, slots=True)
class Tracking:
    """Tracking lets edits to a part be reversed. It is neither stored nor inherited."""

    identity: str = ""
    shifts: Mapping[str, Shift] = field(default_factory=dict)
    """The keys are gene names."""
    spares: Mapping[str, tuple["Part", ...]] = field(default_factory=dict)
    """These parts were removed from the end of each list when its count was lowered."""


_UNTRACKED = Tracking()


@dataclass(slots=True, init=False)
class Part:
    """A part holds its gene values and its lists of child parts, both by short name.

    It never changes. Its fields are final rather than frozen, because breeding makes thousands for one grid.
    """

    values: Final[Mapping[str, float]]
    parts: Final[Mapping[str, tuple["Part", ...]]]
    """Empty lists are left out."""
    key: Final[str] = field(compare=False)
    """This is the prefix of its flat genes, such as `leg.0.foot`. Only `labelled` sets it."""
    tracking: Final[Tracking] = field(compare=False, repr=False)

    def __init__(
        self,
        values: Mapping[str, float],
        parts: Mapping[str, tuple["Part", ...]],
        key: str = "",
        tracking: Tracking = _UNTRACKED,
    ) -> None:
        if parts and not all(parts.values()):
            parts = {name: items for name, items in parts.items() if items}
        self.values = values
        self.parts = parts
        self.key = key  # type: ignore[misc]  # Mypy takes `field` for a default.
        self.tracking = tracking  # type: ignore[misc]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the arguments, which is several times quicker than pickling the slots."""
        tracking = () if self.tracking is _UNTRACKED else (self.tracking,)
        return Part, (self.values, self.parts, self.key, *tracking)

    @property
    def identity(self) -> str:
        return self.tracking.identity

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def one(self, name: str) -> "Part":
        return self.parts[name][0]

    def many(self, name: str) -> tuple["Part", ...]:
        return self.parts.get(name, ())

    def with_values(self, **values: float) -> "Part":
        return Part({**self.values, **values}, self.parts, self.key, self.tracking)

    def with_parts(self, **parts: tuple["Part", ...]) -> "Part":
        return Part(self.values, {**self.parts, **parts}, self.key, self.tracking)

    def with_tracking(self, **changes: Any) -> "Part":
        return Part(self.values, self.parts, self.key, replace(self.tracking, **changes))
