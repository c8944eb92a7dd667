"""A camera that orbits a point."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from beastwright.core.vectors import Floats

_LONG_LENS = math.tan(math.radians(11))  # as on a concept sheet
VIEWS = {"Side": (math.pi / 2, 0.0), "Front": (0.0, 0.0), "Top": (math.pi / 2, math.pi / 2)}
"""Each has a yaw and a pitch."""
NEAREST, _FURTHEST = 0.55, 15.0  # a model is 1 long, so the camera stays outside it


@dataclass(frozen=True)
class Camera:
    """At a yaw of 0 it looks at the creature's face; the default is a three-quarter view of its left."""

    yaw: float = 0.95
    pitch: float = 0.24
    distance: float = 3.0
    target: tuple[float, float, float] = (0.0, 0.3, 0.0)
    flat: bool = False
    """A flat camera has no perspective: everything is as large as it would be at the target."""
    spread: float = _LONG_LENS
    """This is half the height of the view, divided by the distance."""
    depths: tuple[float, float] | None = None
    """These are the near and far planes, for a scene of more than one creature."""

    @property
    def eye(self) -> Floats:
        return np.asarray(self.target + self.distance * self.axes[2])

    @property
    def axes(self) -> Floats:
        """The rows point right, up and toward the viewer."""
        return _axes(self.yaw, self.pitch)

    @lru_cache(maxsize=32)  # noqa: B019 - a camera is a small value
    def matrix(self, aspect: float) -> Floats:
        """Return the matrix from world space to clip space."""
        near, far = self.depths or (max(self.distance - 4, self.distance / 20), self.distance + 6)
        lens = np.diag([1 / (self.spread * aspect), 1 / self.spread, (far + near) / (near - far), 0])
        lens[2, 3], lens[3, 2] = 2 * far * near / (near - far), -1
        if self.flat:
            lens = np.diag([lens[0, 0] / self.distance, lens[1, 1] / self.distance, -0.25, 1])
            lens[2, 3] = -0.25 * self.distance
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = self.axes, -self.axes @ self.target
        view[2, 3] -= self.distance
        return lens @ view

    def pixels(self, points: Floats, size: tuple[int, int]) -> Floats:
        """Return where points (n, 3) fall (n, 2) in a view of `size`, from its top left."""
        seen = (points - self.target) @ self.axes.T
        scale = size[1] / (2 * self.spread * np.maximum(self.distance - seen[:, 2:], 1e-3))
        pixels: Floats = np.array(size) / 2 + seen[:, :2] * scale * (1, -1)
        return pixels

    def point_at(self, pixel: Floats, size: tuple[int, int], as_far_as: Floats) -> Floats:
        """Return the point under a pixel that is as deep in the view as another."""
        depth = float((as_far_as - self.target) @ self.axes[2])
        across = (pixel - np.array(size) / 2) * (1, -1) * 2 * self.spread * (self.distance - depth) / size[1]
        point: Floats = self.target + np.append(across, depth) @ self.axes
        return point

    def carried(self, scale: float, offset: Floats) -> "Camera":
        """Return the camera that sees the same picture once the world has been scaled and then shifted."""
        x, y, z = (np.array(self.target) * scale + offset).tolist()
        return replace(self, distance=self.distance * scale, target=(x, y, z))

    def flattened(self, height: float) -> "Camera":
        """Return an orthographic camera that sees `height` from bottom to top."""
        return replace(self, distance=height / (2 * self.spread), flat=True)

    def orbited(self, yaw: float, pitch: float) -> "Camera":
        return replace(self, yaw=self.yaw + yaw, pitch=min(max(self.pitch + pitch, -1.2), 1.5))

    def turned_about_origin(self, yaw: float) -> "Camera":
        """Return the camera that sees the world as if it stood on a turntable."""
        (x, y, z), cos, sin = self.target, math.cos(yaw), math.sin(yaw)
        return replace(self, yaw=self.yaw + yaw, target=(x * cos + z * sin, y, z * cos - x * sin))

    def panned(self, right: float, up: float) -> "Camera":
        """Move the picture by fractions of the view's height."""
        x, y, z = self.target - (right * self.axes[0] + up * self.axes[1]) * (2 * self.spread * self.distance)
        return replace(self, target=(x, y, z))

    def zoomed(self, factor: float, right: float = 0.0, up: float = 0.0) -> "Camera":
        """Magnify about a point, given from the middle of the view in fractions of its height."""
        distance = min(max(self.distance / factor, NEAREST), _FURTHEST)
        return replace(self.panned(-right, -up), distance=distance).panned(right, up)

    def framing(
        self, points: Floats, aspect: float, fill: float = 0.88, at_least: float = 0.0, lift: float = 0.0
    ) -> "Camera":
        """Return the closest camera on the same side that shows all of `points`, but no closer than `at_least`.

        `lift` raises the points by a fraction of the view's height.
        """
        rise = self.spread * fill
        run = rise * aspect
        sides = np.array([[1, 0, run], [-1, 0, run], [0, 1, rise], [0, -1, rise], [0, 0, 1], [0, 0, -1]]) @ self.axes
        right, left, top, bottom, near, far = (sides @ points.T).max(axis=1).tolist()
        depth = (near - far) / 2
        distance = max(max((right + left) / run, (top + bottom) / rise) / 2 - depth, at_least)
        x, y, z = (
            np.array([(right - left) / 2, (top - bottom) / 2 - 2 * self.spread * distance * lift, depth]) @ self.axes
        )
        return Camera(self.yaw, self.pitch, distance, (x, y, z), spread=self.spread)


@lru_cache(maxsize=4)
def _axes(yaw: float, pitch: float) -> Floats:
    cos, sin, level, rise = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    return np.array([[cos, 0, -sin], [-rise * sin, level, -rise * cos], [level * sin, rise, level * cos]])
