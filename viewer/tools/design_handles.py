"""Where a part's handles are, and what dragging one asks for. It knows nothing of Qt or of genes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, length, sample, shares_along, unit
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import Landmark
from beastwright.viewer.tools.align_models import alignment

_SHORTEST_PART = 84  # pixels; around a smaller part the handles stand back, so that they do not crowd it
_LEAST_REACH = 30  # pixels from the centre line to a handle at its side
_LEAST_DOUBLING = 60  # pixels of drag that double a thickness
_LEAST_GAP = 27  # pixels from one handle to another
_SHORTEST_RAIL = 150  # pixels; a shorter one is magnified, or a twitch would cross the gene's whole range
_SHARPEST_TURN = 0.45  # its cosine, from one stretch of a rail to the next
_RAIL_STEPS = 600
_RELUCTANCE = 0.1  # to leave for a distant stretch of a rail that curls back on itself


class DragKind(StrEnum):
    LENGTH = "length"
    THICKNESS = "thickness"
    BEND = "bend"
    SWING = "swing"
    SLIDE = "slide"


class HandleSpec(NamedTuple):
    """A handle that is on offer."""

    title: str
    along: float
    """From the part's root (0) to its tip (1)."""


@dataclass(frozen=True)
class PartRef:
    """What the handles are on: a part, or one segment of it."""

    part: str
    segment: tuple[int, int] | None = None
    """Its index, and how many the part has."""
    side: str = "_L"

    def landmark(self, landmarks: Sequence[Landmark]) -> Landmark | None:
        marks = {mark.part: mark for mark in reversed(landmarks) if mark.side in ("", self.side)}
        if self.segment is None:
            return marks.get(self.part)
        mark = marks.get(f"{self.part}.segment") or marks.get(self.part)
        if mark is None:
            return None
        index, count = self.segment  # a biped's leg has two segments to each bone
        ends = sample(np.array([index, index + 1]), np.linspace(0, count, len(mark.points)), mark.points)
        return replace(mark, points=ends)


@dataclass(frozen=True, eq=False)
class Handle:
    """In pixels."""

    pull: DragKind
    at: Floats
    root: Floats
    """The point of the part that it holds."""
    way: Floats
    """A unit vector along which it is pulled, more or less."""


@dataclass(frozen=True, eq=False)
class HandlePath:
    """Where a handle's point of the part goes as its gene runs from limit to limit."""

    values: Floats
    """(n,) rising."""
    points: Floats
    """(n, 3) in the space of `landmarks`."""
    start: float
    """The value that the gene has now."""
    landmarks: Sequence[Landmark]

    def on(self, landmarks: Sequence[Landmark]) -> "HandlePath":
        """In the space of another model of the creature."""
        scale, offset = alignment(self.landmarks, landmarks)
        return replace(self, points=self.points * scale + offset, landmarks=landmarks)


def point_along(mark: Landmark, along: float) -> Floats:
    if not np.ptp(mark.points, axis=0).any():
        return np.array(mark.points[0])
    return sample(along, shares_along(mark.points), mark.points)


def place_handles(
    spot: PartRef,
    landmarks: Sequence[Landmark],
    holds: Mapping[DragKind, HandleSpec],
    camera: Camera,
    size: tuple[int, int],
) -> list[Handle]:
    mark = spot.landmark(landmarks)
    if mark is None:
        return []
    carrier = PartRef("head" if spot.part.startswith("head.") else "torso").landmark(landmarks) or mark
    spine = _direction(*camera.pixels(carrier.points[[0, -1]], size))
    line = camera.pixels(mark.points, size)
    crowding = max(_SHORTEST_PART - length(np.diff(line, axis=0)).sum(), 0)
    handles: list[Handle] = []
    for pull, hold in holds.items():
        point, before, after = (point_along(mark, hold.along + step) for step in (0, -0.1, 0.1))
        beside = point + camera.axes[0] * mark.radius
        root, behind, ahead, edge = camera.pixels(np.array([point, before, after, beside]), size)
        along = _direction(behind, ahead)
        across = np.array([along[1], -along[0]]) * (1 if along[0] + 0.3 * along[1] > 0 else -1)
        outward = _direction(*line[[0, -1]]) * (1 if hold.along else -1)
        way, aside, reach = {
            DragKind.LENGTH: (outward, outward, 8 + crowding / 2),
            DragKind.THICKNESS: (across, across, max(float(length(edge - root)), _LEAST_REACH)),
            DragKind.BEND: (across, -across, _LEAST_REACH * (crowding > 0)),
            DragKind.SWING: (across, -across, _LEAST_REACH * (crowding > 0)),
            DragKind.SLIDE: (spine, -along, crowding / 2),
        }[pull]
        while any(length(root + aside * reach - other.at) < _LEAST_GAP for other in handles):
            reach += 3
        handles.append(Handle(pull, root + aside * reach, root, way))
    return handles


def _direction(start: Floats, end: Floats) -> Floats:
    return unit(end - start) if length(end - start) > 0.1 else np.array([1.0, 0.0])


def stretch(handle: Handle, moved: Floats) -> float:
    """How many times further from the centre line the mouse is than when it took hold. A thin part is geared down."""
    reach = max(float(length(handle.at - handle.root)), _LEAST_DOUBLING)
    return max(1 + float(moved @ handle.way) / reach, 0.01)


class ScreenPath:
    """A rail as it lies on the screen, passing through its handle."""

    def __init__(self, rail: HandlePath, handle: Handle, camera: Camera, size: tuple[int, int]) -> None:
        self._values = np.union1d(np.linspace(rail.values[0], rail.values[-1], _RAIL_STEPS), rail.start)
        self._index = int(np.searchsorted(self._values, rail.start))
        pixels = sample(self._values, rail.values, _eased(camera.pixels(rail.points, size), rail, handle))
        extent = float(np.ptp(pixels, axis=0).max())
        if extent < 2:  # seen end on
            pixels, extent = np.outer(np.linspace(0, 1, len(pixels)), handle.way), 1.0
        self.pixels = handle.at + (pixels - pixels[self._index]) * max(_SHORTEST_RAIL / extent, 1)
        steps = length(np.diff(self.pixels, axis=0)) + 1e-3
        self._run = np.concatenate([[0], np.cumsum(steps)])

    @property
    def at(self) -> Floats:
        """The pixel that the handle has been brought to."""
        return np.asarray(self.pixels[self._index])

    def follow(self, pixel: Floats) -> float:
        """The value that brings the handle nearest to `pixel`."""
        detour = _RELUCTANCE * np.abs(self._run - self._run[self._index])
        self._index = int((length(self.pixels - pixel) + detour).argmin())
        return float(self._values[self._index])


def _eased(stops: Floats, rail: HandlePath, handle: Handle) -> Floats:
    """A rail's pixels (n, 2), carried straight on wherever they double back.

    They do that where a limb takes another pose for want of room, and no hand could follow them.
    """
    here, steps = int(np.searchsorted(rail.values, rail.start)), np.diff(stops, axis=0)
    setting_out = unit(steps[max(here - 2, 0) : here + 2].sum(axis=0))
    if handle.pull is DragKind.LENGTH and setting_out @ handle.way < _SHARPEST_TURN:
        setting_out = handle.way
    paces = length(steps) / np.diff(rail.values)
    for indices in (range(here, len(steps)), range(here - 1, -1, -1)):
        way = setting_out
        for index in indices:
            if unit(steps[index]) @ way >= _SHARPEST_TURN:
                way = unit(steps[index])
            else:
                steps[index] = way * length(steps[index]) * min(np.median(paces) / (paces[index] + 1e-9), 1)
    return np.vstack([np.zeros(2), steps.cumsum(axis=0)])
