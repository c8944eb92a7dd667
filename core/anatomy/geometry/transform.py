"""A similarity transform, which moves, turns, mirrors and scales shapes."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from beastwright.core.vectors import MIRROR, Floats, cross, dot


@dataclass(frozen=True, eq=False)
class Transform:
    axes: Floats = field(default_factory=lambda: np.eye(3))
    """The orthonormal rows (3, 3) are where X, Y and Z go."""
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    scale: float = 1.0

    @cached_property
    def handedness(self) -> float:
        """Return -1 if it mirrors, and otherwise 1."""
        return math.copysign(1, float(dot(cross(self.axes[0], self.axes[1]), self.axes[2])))

    def point(self, points: Floats) -> Floats:
        moved: Floats = points @ self.axes * self.scale + self.offset
        return moved

    def direction(self, vectors: Floats) -> Floats:
        turned: Floats = vectors @ self.axes
        return turned

    def hinge(self, axes: Floats) -> Floats:
        """Turn axes of rotation, which a mirror reverses."""
        return self.direction(axes) * self.handedness

    def then(self, other: "Transform") -> "Transform":
        return Transform(self.axes @ other.axes, other.point(self.offset), self.scale * other.scale)

    def inverse(self) -> "Transform":
        return Transform(self.axes.T, -self.offset @ self.axes.T / self.scale, 1 / self.scale)


IDENTITY = Transform()
MIRRORING = Transform(np.diag(MIRROR))


def translation(offset: Floats) -> Transform:
    return Transform(offset=offset)


def rotation(axis: Floats, angle: float, pivot: Floats | None = None) -> Transform:
    """Rotate about a unit axis through `pivot`, or through the origin."""
    eye = np.eye(3)
    axes = (
        eye * math.cos(angle) + cross(axis[None], eye) * math.sin(angle) + np.outer(axis, axis) * (1 - math.cos(angle))
    )
    return Transform(axes) if pivot is None else Transform(axes, pivot - pivot @ axes)
