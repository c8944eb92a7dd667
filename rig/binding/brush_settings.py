"""The settings of the weight brush."""

from dataclasses import dataclass
from enum import StrEnum


class BrushTool(StrEnum):
    ADD = "Add"
    SUBTRACT = "Subtract"
    SMOOTH = "Smooth"


@dataclass(frozen=True)
class WeightBrush:
    tool: BrushTool = BrushTool.ADD
    joint: int = 1
    radius: float = 0.05
    """The radius is a fraction of the mesh's size."""
    strength: float = 0.2
    mirrored: bool = True
