"""The settings of the weight brush."""

from dataclasses import dataclass
from enum import StrEnum


class Tool(StrEnum):
    ADD = "Add"
    SUBTRACT = "Subtract"
    SMOOTH = "Smooth"


@dataclass(frozen=True)
class Brush:
    tool: Tool = Tool.ADD
    joint: int = 1
    radius: float = 0.05
    """Against the mesh's size."""
    strength: float = 0.2
    mirrored: bool = True
