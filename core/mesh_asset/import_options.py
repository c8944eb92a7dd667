"""Which way round an imported mesh is, and what the artist has said about it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.mesh_asset.scenery_choices import SceneryChoices
from beastwright.core.vectors import Floats, cross, perpendicular_to, unit

AXES = ("+x", "-x", "+y", "-y", "+z", "-z")
UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "dm": 0.1, "in": 0.0254, "ft": 0.3048}
"""Each unit's length is in metres."""

Triple = tuple[float, float, float]


def axis_vector(axis: str) -> Floats:
    vector: Floats = np.eye(3)["xyz".index(axis[1])] * float(axis[0] + "1")
    return vector


class Axes(NamedTuple):
    """These axes of the mesh point up and forward."""

    up: str = "+y"
    facing: str = "+z"

    @property
    def matrix(self) -> Floats:
        """Return the rotation (3, 3) from the mesh's axes to ours."""
        up, facing = map(axis_vector, self)
        return np.array([cross(up, facing), up, facing])


CONVENTIONS = Axes("+y", "+z"), Axes("+z", "-y")
"""These are glTF's and Blender's."""
SQUARE_AXES = tuple(Axes(up, facing) for up in AXES for facing in AXES if up[1] != facing[1])
SQUARE_ROTATIONS = np.array([axes.matrix for axes in SQUARE_AXES])


class Orientation(NamedTuple):
    """These perpendicular unit vectors, in the mesh's coordinates, point up and forward."""

    up: Triple = (0.0, 1.0, 0.0)
    facing: Triple = (0.0, 0.0, 1.0)

    @classmethod
    def of(cls, matrix: Floats) -> "Orientation":
        """`matrix` is a rotation (3, 3) from the mesh's axes to ours. Rounding keeps a square one exactly square."""
        _, up, facing = (matrix.round(12) + 0.0).tolist()
        return cls(tuple(up), tuple(facing))

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> "Orientation":
        """The fields are two vectors, or the names of two axes."""
        if isinstance(fields[0], str):
            return cls.of(Axes(*fields).matrix)
        up, facing = (tuple(map(float, vector)) for vector in fields)
        return cls((up[0], up[1], up[2]), (facing[0], facing[1], facing[2]))

    @property
    def matrix(self) -> Floats:
        """Return the rotation (3, 3) from the mesh's axes to ours."""
        up, facing = np.array(self)
        return np.array([cross(up, facing), up, facing])

    @property
    def axes(self) -> Axes:
        """Return the nearest axes."""
        return SQUARE_AXES[int((SQUARE_ROTATIONS * self.matrix).sum(axis=(1, 2)).argmax())]

    @property
    def square(self) -> bool:
        return bool(np.allclose(self.matrix, self.axes.matrix, atol=1e-6))

    def turned(self, turn: Triple) -> "Orientation":
        """Turn the animal to its left, then raise its nose, then lean it to its left, by these degrees."""
        matrix = self.matrix
        for degrees, (start, end) in zip(turn, ((2, 0), (2, 1), (1, 0)), strict=True):
            cos, sin, step = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), np.eye(3)
            step[[start, end, end, start], [start, end, start, end]] = cos, cos, sin, -sin
            matrix = step @ matrix
        return Orientation.of(matrix)

    def __str__(self) -> str:
        axes = self.axes
        (_, up, facing), (_, square_up, square_facing) = self.matrix, axes.matrix
        cosines = up @ square_up, facing @ perpendicular_to(square_facing, unit(up))
        angles = zip(("tilted", "turned"), np.degrees(np.arccos(np.clip(cosines, -1, 1))).round(), strict=True)
        return f"{axes.up} up, facing {axes.facing}" + "".join(f", {word} {by:.0f}°" for word, by in angles if by)


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """The artist sets these for a mesh. Any that is None is guessed."""

    up: str | None = None
    facing: str | None = None
    orientation: Orientation | None = None
    """This was found earlier, and is used in place of `up`, `facing` and any guess."""
    turn: Triple = (0, 0, 0)
    """This corrects the orientation, in the degrees that `Orientation.turned` takes."""
    unit: str | None = None
    size: float = 1.0
    """This multiplies the unit."""
    shift: Triple = (0, 0, 0)
    """This is added to the automatic placement, in fractions of the creature's size."""
    scenery: SceneryChoices = field(default_factory=SceneryChoices)
    pose: str | None = None
    """The mesh was sculpted in the creature's pose of this name. The empty name is the bind pose."""
    retopologise: bool = False
    """The creature's quad skin is wrapped onto the mesh, and replaces it."""

    def __post_init__(self) -> None:
        for value, choices in ((self.up, AXES), (self.facing, AXES), (self.unit, UNITS)):
            if value is not None and value not in choices:
                raise BeastwrightError(f"{quoted(value)} is not one of {', '.join(choices)}.")
        if self.up and self.facing and self.up[1] == self.facing[1]:
            raise BeastwrightError(f"A mesh cannot have {self.up} up and face {self.facing}. Use two different axes.")

    def to_fields(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _STORED} | {"scenery": self.scenery.to_fields()}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "ImportOptions":
        """A field that an earlier release did not store has its default."""
        stored = {key: read(fields[key]) for key, read in _STORED.items() if fields.get(key) is not None}
        return cls(**stored, scenery=SceneryChoices.from_fields(fields.get("scenery")))

    def corrected(self, **changes: Any) -> "ImportOptions":
        """Choosing an axis drops earlier turns, and an axis that would clash with it goes back to being guessed."""
        afresh: dict[str, Any] = {"orientation": None, "turn": (0, 0, 0)} if changes.keys() & {"up", "facing"} else {}
        fields = vars(self) | afresh | changes
        if fields["up"] and fields["facing"] and fields["up"][1] == fields["facing"][1]:
            fields["facing" if "up" in changes else "up"] = None
        return ImportOptions(**fields)

    def allows(self, orientation: Orientation) -> bool:
        """Return whether it has the axes that the artist chose."""
        pairs = zip((self.up, self.facing), orientation, strict=True)
        return all(np.allclose(vector, axis_vector(axis)) for axis, vector in pairs if axis)

    def turn_followed_by(self, turn: Triple) -> Triple:
        """Return the one turn, in whole degrees, that does the present one and then this."""
        both = Orientation().turned(self.turn).turned(turn)
        x, y, z = both.facing
        yaw, pitch = math.degrees(math.atan2(0.0 - x, z)), math.degrees(math.atan2(-y, math.hypot(x, z)))
        left, up, _ = Orientation().turned((yaw, pitch, 0)).matrix @ both.up
        return round(yaw), round(pitch), round(math.degrees(math.atan2(0.0 - left, up)))

    def with_orientation(self, orientation: Orientation) -> "ImportOptions":
        """Return options that give exactly this orientation."""
        return replace(self, up=None, facing=None, orientation=orientation, turn=(0, 0, 0))


_STORED: dict[str, Callable[[Any], Any]] = {
    "up": str,
    "facing": str,
    "orientation": Orientation.from_fields,
    "turn": tuple,
    "unit": str,
    "size": float,
    "shift": tuple,
    "pose": str,
    "retopologise": bool,
}
