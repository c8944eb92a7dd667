"""The choices that an export offers, and what it reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from beastwright.core.animation import MAX_VALUE
from beastwright.core.errors import BeastwrightError, quoted

Geometry = Literal["skin", "proxy"]
GEOMETRIES: tuple[Geometry, ...] = get_args(Geometry)
Format = Literal["glb", "gltf", "obj"]
FORMATS: tuple[Format, ...] = get_args(Format)
FEWEST_JOINTS = 16


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    format: Format = "glb"
    geometry: Geometry = "skin"
    texture: bool = False
    """Bake the colours to a picture, in place of vertex colours."""
    max_joints: int | None = None
    clips: Sequence[str] | None = field(default=None, hash=False)
    """The poses and clips to write, by name. None is all of them."""
    root_motion: bool = False
    """Generated clips carry the creature forward, and do not play on the spot."""
    controls: Mapping[str, Sequence[float]] = field(default_factory=dict, hash=False)
    """Values for some controls, which become a clip named `pose`."""

    def __post_init__(self) -> None:
        for what, value, choices in (
            ("format", self.format, FORMATS),
            ("geometry", self.geometry, GEOMETRIES),
        ):
            if value not in choices:
                raise BeastwrightError(f"There is no {what} {quoted(value)}. Use one of {', '.join(choices)}.")
        if self.max_joints is not None and self.max_joints < FEWEST_JOINTS:
            raise BeastwrightError(f"A rig cannot have as few as {self.max_joints} joints. Allow {FEWEST_JOINTS}.")
        if isinstance(self.clips, str):
            raise BeastwrightError(f"The clips must be a list of names, not the text {quoted(self.clips)}.")
        if self.format == "obj" and (self.controls or self.clips or self.root_motion):
            raise BeastwrightError("An OBJ cannot hold a pose or a clip. Export as glb or gltf.")
        for name, numbers in self.controls.items():
            if len(numbers) not in (1, 3) or not all(abs(number) <= MAX_VALUE for number in numbers):
                raise BeastwrightError(
                    f"The control {quoted(name)} needs one or three numbers, up to {MAX_VALUE:,.0f}."
                )


@dataclass(frozen=True)
class Exported:
    path: Path
    joints: int
    triangles: int
    clips: tuple[str, ...] = ()
