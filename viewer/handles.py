"""Where a part's handles are, and what dragging one asks for. It knows nothing of Qt or of genes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from beastwright.core.vectors import Floats, length, sample, shares_along, unit
from beastwright.viewer.camera import Camera
from beastwright.viewer.model import Landmark
from beastwright.viewer.steady import alignment

_SHORTEST_PART = 84  # pixels; around a smaller part the handles stand back, so that they do not crowd it
_LEAST_REACH = 30  # pixels from the centre line to a handle at its side
_SHORTEST_RAIL = 150  # pixels; a shorter one is magnified, or a twitch would cross the gene's whole range
_RAIL_STEPS = 600
_RELUCTANCE = 0.1  # to leave for a distant stretch of a rail that curls back on itself


class Pull(StrEnum):
    LENGTH = "length"
    THICKNESS = "thickness"
    BEND = "bend"
    SLIDE = "slide"


_ALONG = {Pull.SLIDE: 0.0, Pull.THICKNESS: 0.4, Pull.BEND: 0.7, Pull.LENGTH: 1.0}


@dataclass(frozen=True)
class Spot:
    """What the handles are on: a part, or one segment of it."""

    part: str
    segment: tuple[int, int] | None = None
    """Its index, and how many the part has."""
    side: str = "_L"

    def landmark(self, landmarks: Sequence[Landmark]) -> Landmark | None:
        mark = next((mark for mark in landmarks if mark.part == self.part and mark.side in ("", self.side)), None)
        if mark is None or self.segment is None:
            return mark
        index, count = self.segment
        return replace(mark, points=mark.points[index : index + 2]) if len(mark.points) == count + 1 else None


@dataclass(frozen=True, eq=False)
class Handle:
    """In pixels."""

    pull: Pull
    at: Floats
    root: Floats
    """The point of the part that it holds."""
    way: Floats
    """A unit vector along which it is pulled, more or less."""


@dataclass(frozen=True, eq=False)
class Rail:
    """Where a handle's point of the part goes as its gene runs from limit to limit."""

    values: Floats
    """(n,) rising."""
    points: Floats
    """(n, 3) in the space of `landmarks`."""
    start: float
    """The value that the gene has now."""
    landmarks: Sequence[Landmark]

    def on(self, landmarks: Sequence[Landmark]) -> "Rail":
        """In the space of another model of the creature."""
        scale, offset = alignment(self.landmarks, landmarks)
        return replace(self, points=self.points * scale + offset, landmarks=landmarks)


def held_point(mark: Landmark, pull: Pull, further: float = 0.0) -> Floats:
    if not np.ptp(mark.points, axis=0).any():
        return np.array(mark.points[0])
    return sample(_ALONG[pull] + further, shares_along(mark.points), mark.points)


def place_handles(mark: Landmark, pulls: Collection[Pull], camera: Camera, size: tuple[int, int]) -> list[Handle]:
    crowding = max(_SHORTEST_PART - length(np.diff(camera.pixels(mark.points, size), axis=0)).sum(), 0)
    handles = []
    for pull in pulls:
        point = held_point(mark, pull)
        near = [held_point(mark, pull, -0.1), held_point(mark, pull, 0.1), point + camera.axes[0] * mark.radius]
        root, behind, ahead, edge = camera.pixels(np.array([point, *near]), size)
        along = unit(ahead - behind) if length(ahead - behind) > 0.1 else np.array([1.0, 0.0])
        across = np.array([along[1], -along[0]]) * (1 if along[0] + 0.3 * along[1] > 0 else -1)
        way, offset = {
            Pull.LENGTH: (along, along * (8 + crowding / 2)),
            Pull.SLIDE: (across, -along * crowding / 2),
            Pull.THICKNESS: (across, across * max(float(length(edge - root)), _LEAST_REACH)),
            Pull.BEND: (across, -across * _LEAST_REACH * (crowding > 0)),
        }[pull]
        handles.append(Handle(pull, root + offset, root, way))
    return handles


def stretch(handle: Handle, moved: Floats) -> float:
    """How many times further from the centre line the mouse is than when it took hold."""
    reach = float(length(handle.at - handle.root))
    return max(1 + float(moved @ handle.way) / reach, 0.01)


class Track:
    """A rail as it lies on the screen, passing through its handle."""

    def __init__(self, rail: Rail, handle: Handle, camera: Camera, size: tuple[int, int]) -> None:
        self._values = np.union1d(np.linspace(rail.values[0], rail.values[-1], _RAIL_STEPS), rail.start)
        self._index = int(np.searchsorted(self._values, rail.start))
        pixels = sample(self._values, rail.values, camera.pixels(rail.points, size))
        extent = float(np.ptp(pixels, axis=0).max())
        if extent < 2:  # seen end on
            pixels, extent = np.outer(np.linspace(0, 1, len(pixels)), handle.way), 1.0
        self.pixels = handle.at + (pixels - pixels[self._index]) * max(_SHORTEST_RAIL / extent, 1)
        steps = length(np.diff(self.pixels, axis=0)) + 1e-3
        self._run = np.concatenate([[0], np.cumsum(steps)])

    def follow(self, pixel: Floats) -> float:
        """The value that brings the handle nearest to `pixel`."""
        detour = _RELUCTANCE * np.abs(self._run - self._run[self._index])
        self._index = int((length(self.pixels - pixel) + detour).argmin())
        return float(self._values[self._index])
