"""The choices that an export offers, and what it reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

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

    def __post_init__(self) -> None:
        for what, value, choices in (
            ("format", self.format, FORMATS),
            ("geometry", self.geometry, GEOMETRIES),
        ):
            if value not in choices:
                raise BeastwrightError(f"There is no {what} {quoted(value)}. Use one of {', '.join(choices)}.")
        if self.max_joints is not None and self.max_joints < FEWEST_JOINTS:
            raise BeastwrightError(f"A rig cannot have as few as {self.max_joints} joints. Allow {FEWEST_JOINTS}.")


@dataclass(frozen=True)
class Exported:
    path: Path
    joints: int
    triangles: int
