"""A camera that orbits a point."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beastwright.core.vectors import Floats

_HALF_HEIGHT = math.tan(math.radians(11))  # a long lens, as on a concept sheet
_NEAREST, _FURTHEST = 0.08, 25.0


@dataclass(frozen=True)
class Camera:
    """At a yaw of 0 it looks at the creature's face; the default is a three-quarter view of its left."""

    yaw: float = 0.95
    pitch: float = 0.24
    distance: float = 3.0
    target: tuple[float, float, float] = (0.0, 0.3, 0.0)

    @cached_property
    def axes(self) -> Floats:
        """Rows: right, up, and toward the viewer."""
        cos, sin, level, rise = (
            math.cos(self.yaw),
            math.sin(self.yaw),
            math.cos(self.pitch),
            math.sin(self.pitch),
        )
        return np.array([[cos, 0, -sin], [-rise * sin, level, -rise * cos], [level * sin, rise, level * cos]])

    def matrix(self, aspect: float) -> Floats:
        """From the world to clip space."""
        near, far = max(self.distance - 4, self.distance / 20), self.distance + 6
        view = np.column_stack([self.axes, -self.axes @ self.target - (0, 0, self.distance)])
        depth = view[2] * (far + near) / (near - far) + (0, 0, 0, 2 * far * near / (near - far))
        return np.vstack([view[0] / (_HALF_HEIGHT * aspect), view[1] / _HALF_HEIGHT, depth, -view[2]])

    def orbited(self, yaw: float, pitch: float) -> "Camera":
        return replace(self, yaw=self.yaw + yaw, pitch=min(max(self.pitch + pitch, -1.2), 1.5))

    def panned(self, right: float, up: float) -> "Camera":
        """Move the picture by shares of the view's height."""
        x, y, z = self.target - (right * self.axes[0] + up * self.axes[1]) * (2 * _HALF_HEIGHT * self.distance)
        return replace(self, target=(x, y, z))

    def zoomed(self, factor: float, right: float = 0.0, up: float = 0.0) -> "Camera":
        """Magnify about a point, given from the middle of the view in shares of its height."""
        distance = min(max(self.distance / factor, _NEAREST), _FURTHEST)
        return replace(self.panned(-right, -up), distance=distance).panned(right, up)

    def framing(self, points: Floats, aspect: float, fill: float = 0.88, at_least: float = 0.0) -> "Camera":
        """From the same side, as close as still shows all of `points`, but no closer than `at_least`."""
        seen = points @ self.axes.T
        slopes = np.array([aspect, 1.0]) * (_HALF_HEIGHT * fill)
        slack = seen[:, 2:] * slopes
        high, low = (seen[:, :2] + slack).max(axis=0), (seen[:, :2] - slack).min(axis=0)
        depth = float(seen[:, 2].max() + seen[:, 2].min()) / 2
        x, y, z = np.append((high + low) / 2, depth) @ self.axes
        distance = float(((high - low) / (2 * slopes)).max()) - depth
        return replace(self, target=(x, y, z), distance=max(distance, at_least))
