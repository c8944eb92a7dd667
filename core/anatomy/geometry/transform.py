"""A similarity transform, which moves, turns, mirrors and scales shapes."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from beastwright.core.vectors import MIRROR, Floats

_UNTURNED = np.eye(3)  # A transform that has this very array skips the multiplication.
_ORIGIN = np.zeros(3)


@dataclass(frozen=True, eq=False)
class Transform:
    axes: Floats = field(default_factory=lambda: _UNTURNED)
    """The orthonormal rows (3, 3) are where X, Y and Z go."""
    offset: Floats = field(default_factory=lambda: _ORIGIN)
    scale: float = 1.0

    @cached_property
    def handedness(self) -> float:
        """Return -1 if it mirrors, and otherwise 1."""
        (a, b, c), (d, e, f), (g, h, i) = self.axes.tolist()
        return math.copysign(1, g * (b * f - c * e) + h * (c * d - a * f) + i * (a * e - b * d))

    def point(self, points: Floats) -> Floats:
        moved: Floats = self.scaled(self.direction(points)) + self.offset
        return moved

    def direction(self, vectors: Floats) -> Floats:
        if self.axes is _UNTURNED:
            return vectors
        turned: Floats = vectors.dot(self.axes) if vectors.ndim < 3 else vectors @ self.axes
        return turned

    def hinge(self, axes: Floats) -> Floats:
        """Turn axes of rotation, which a mirror reverses."""
        return self.direction(axes) if self.handedness > 0 else -self.direction(axes)

    def scaled(self, lengths: Floats) -> Floats:
        return lengths if self.scale == 1 else lengths * self.scale

    def then(self, other: "Transform") -> "Transform":
        return Transform(other.direction(self.axes), other.point(self.offset), self.scale * other.scale)

    def inverse(self) -> "Transform":
        return Transform(self.axes.T, -self.offset @ self.axes.T / self.scale, 1 / self.scale)


IDENTITY = Transform()
MIRRORING = Transform(np.diag(MIRROR))


def translation(offset: Floats) -> Transform:
    return Transform(offset=offset)


def rotation(axis: Floats, angle: float, pivot: Floats | None = None) -> Transform:
    """Rotate about a unit axis through `pivot`, or through the origin."""
    (x, y, z), cos, sin = axis.tolist(), math.cos(angle), math.sin(angle)
    rest = 1 - cos
    axes = np.array(
        [
            [x * x * rest + cos, x * y * rest + z * sin, x * z * rest - y * sin],
            [x * y * rest - z * sin, y * y * rest + cos, y * z * rest + x * sin],
            [x * z * rest + y * sin, y * z * rest - x * sin, z * z * rest + cos],
        ]
    )
    return Transform(axes) if pivot is None else Transform(axes, pivot - pivot @ axes)
