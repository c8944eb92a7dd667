"""The axes and unit of an imported mesh."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.vectors import Floats, cross

AXES = ("+x", "-x", "+y", "-y", "+z", "-z")
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "dm": 0.1, "in": 0.0254, "ft": 0.3048}
"""Each unit's length is in metres."""


class Axes(NamedTuple):
    """These axes of the mesh point up and forward."""

    up: str = "+y"
    facing: str = "+z"

    @property
    def matrix(self) -> Floats:
        """Return the rotation (3, 3) from the mesh's axes to ours."""
        up, facing = (np.eye(3)["xyz".index(axis[1])] * float(axis[0] + "1") for axis in self)
        return np.array([cross(up, facing), up, facing])

    @property
    def oddness(self) -> float:
        """Return 0 for the commonest convention, and 1 for one that no program uses."""
        return {"+y": 0.0, "+z": 0.15}.get(self.up, 1.0)


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """The artist sets these for a mesh. Any that is None is guessed."""

    up: str | None = None
    facing: str | None = None
    unit: str | None = None
    size: float = 1.0
    """This multiplies the unit."""
    shift: tuple[float, float, float] = (0, 0, 0)
    """This is added to the automatic placement, in fractions of the creature's size."""

    def __post_init__(self) -> None:
        for value, choices in ((self.up, AXES), (self.facing, AXES), (self.unit, UNITS)):
            if value is not None and value not in choices:
                raise BeastwrightError(f"{quoted(value)} is not one of {', '.join(choices)}.")
        if self.up and self.facing and self.up[1] == self.facing[1]:
            raise BeastwrightError(f"A mesh cannot have {self.up} up and face {self.facing}. Use two different axes.")

    def to_fields(self) -> dict[str, Any]:
        return {"up": self.up, "facing": self.facing, "unit": self.unit, "size": self.size, "shift": self.shift}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "ImportOptions":
        up, facing, unit, size, shift = (fields[key] for key in ("up", "facing", "unit", "size", "shift"))
        return cls(up=up, facing=facing, unit=unit, size=size, shift=tuple(shift))

    def corrected(self, **changes: Any) -> "ImportOptions":
        """An axis that would clash with the one just chosen goes back to being guessed."""
        fields = vars(self) | changes
        if fields["up"] and fields["facing"] and fields["up"][1] == fields["facing"][1]:
            fields["facing" if "up" in changes else "up"] = None
        return ImportOptions(**fields)

    def candidates(self) -> list[Axes]:
        ups, facings = ([said] if said else AXES for said in (self.up, self.facing))
        return [Axes(up, facing) for up in ups for facing in facings if up[1] != facing[1]]
