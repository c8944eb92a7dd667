"""Places a part's design handles on the screen, and turns drags into values. It knows nothing of Qt or of genes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, fractions_along, length, sample, unit
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import Landmark
from beastwright.viewer.tools.align_models import alignment

_SHORTEST_PART = 84  # Around a part of fewer pixels, the handles are moved outward so that they do not hide it.
_LEAST_REACH = 30  # pixels from the centre line to a handle at its side
_LEAST_DOUBLING = 60  # pixels of drag that double a thickness
_LEAST_GAP = 27  # pixels from one handle to another
_SHORTEST_PATH = 150  # A path of fewer pixels is magnified, or a tiny drag would cross the gene's whole range.
_SHARPEST_TURN = 0.45  # the least cosine between one step of a path and the next
_PATH_STEPS = 600
_DETOUR_PENALTY = 0.1  # It stops the handle from jumping to a distant part of a path that curls back.


class DragKind(StrEnum):
    LENGTH = "length"
    THICKNESS = "thickness"
    BEND = "bend"
    SWING = "swing"
    SLIDE = "slide"


class HandleSpec(NamedTuple):
    title: str
    along: float  # It runs from the part's root (0) to its tip (1).


@dataclass(frozen=True)
class PartRef:
    part: str
    segment: tuple[int, int] | None = None  # These are the segment's index and the part's number of segments.
    side: str = "_L"
    carrier: str = "torso"  # The part slides along this one.

    def landmark(self, landmarks: Sequence[Landmark]) -> Landmark | None:
        """Returns the part on the wanted side, or on the other if it is only there."""
        marks = {mark.part: mark for mark in landmarks}
        marks |= {mark.part: mark for mark in reversed(landmarks) if mark.side in ("", self.side)}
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
    """All positions are in pixels."""

    drag_kind: DragKind
    at: Floats
    root: Floats  # The handle is attached to this point of the part.
    way: Floats  # This unit vector is roughly the direction of a drag.


@dataclass(frozen=True, eq=False)
class HandlePath:
    """It records where a handle's point of the part goes as its gene runs from limit to limit."""

    values: Floats  # (n,), rising
    points: Floats  # (n, 3), in the space of `landmarks`
    start: float  # The gene has this value now.
    landmarks: Sequence[Landmark]

    def on(self, landmarks: Sequence[Landmark]) -> "HandlePath":
        """Returns the path in the space of another model of the creature."""
        scale, offset = alignment(self.landmarks, landmarks)
        return replace(self, points=self.points * scale + offset, landmarks=landmarks)


def point_along(mark: Landmark, along: float) -> Floats:
    if not np.ptp(mark.points, axis=0).any():
        return np.array(mark.points[0])
    return sample(along, fractions_along(mark.points), mark.points)


def place_handles(
    part_ref: PartRef,
    landmarks: Sequence[Landmark],
    specs: Mapping[DragKind, HandleSpec],
    camera: Camera,
    size: tuple[int, int],
) -> list[Handle]:
    mark = part_ref.landmark(landmarks)
    if mark is None:
        return []
    carrier = PartRef(part_ref.carrier, side=part_ref.side).landmark(landmarks) or mark
    spine = _direction(*camera.pixels(carrier.points[[0, -1]], size))
    line = camera.pixels(mark.points, size)
    crowding = max(_SHORTEST_PART - length(np.diff(line, axis=0)).sum(), 0)
    handles: list[Handle] = []
    for drag_kind, spec in specs.items():
        point, before, after = (point_along(mark, spec.along + step) for step in (0, -0.1, 0.1))
        beside = point + camera.axes[0] * mark.radius
        root, behind, ahead, edge = camera.pixels(np.array([point, before, after, beside]), size)
        along = _direction(behind, ahead)
        across = np.array([along[1], -along[0]]) * (1 if along[0] + 0.3 * along[1] > 0 else -1)
        outward = _direction(*line[[0, -1]]) * (1 if spec.along else -1)
        way, aside, reach = {
            DragKind.LENGTH: (outward, outward, 8 + crowding / 2),
            DragKind.THICKNESS: (across, across, max(float(length(edge - root)), _LEAST_REACH)),
            DragKind.BEND: (across, -across, _LEAST_REACH if crowding else 0),
            DragKind.SWING: (across, -across, _LEAST_REACH if crowding else 0),
            DragKind.SLIDE: (spine, -along, crowding / 2),
        }[drag_kind]
        while any(length(root + aside * reach - other.at) < _LEAST_GAP for other in handles):
            reach += 3
        handles.append(Handle(drag_kind, root + aside * reach, root, way))
    return handles


def _direction(start: Floats, end: Floats) -> Floats:
    return unit(end - start) if length(end - start) > 0.1 else np.array([1.0, 0.0])


def stretch(handle: Handle, moved: Floats) -> float:
    """Returns how much a drag has scaled the distance from the centre line. A thin part is less sensitive."""
    reach = max(float(length(handle.at - handle.root)), _LEAST_DOUBLING)
    return max(1 + float(moved @ handle.way) / reach, 0.01)


class ScreenPath:
    """It is a `HandlePath` projected to the screen, and shifted to pass through its handle."""

    def __init__(self, path: HandlePath, handle: Handle, camera: Camera, size: tuple[int, int]) -> None:
        self._values = np.union1d(np.linspace(path.values[0], path.values[-1], _PATH_STEPS), path.start)
        self._index = int(np.searchsorted(self._values, path.start))
        pixels = sample(self._values, path.values, _without_reversals(camera.pixels(path.points, size), path, handle))
        extent = float(np.ptp(pixels, axis=0).max())
        if extent < 2:  # seen end on
            pixels, extent = np.outer(np.linspace(0, 1, len(pixels)), handle.way), 1.0
        self.pixels = handle.at + (pixels - pixels[self._index]) * max(_SHORTEST_PATH / extent, 1)
        steps = length(np.diff(self.pixels, axis=0)) + 1e-3
        self._run = np.concatenate([[0], np.cumsum(steps)])

    @property
    def at(self) -> Floats:
        return np.asarray(self.pixels[self._index])

    def follow(self, pixel: Floats) -> float:
        """Returns the value that brings the handle nearest to `pixel`."""
        detour = _DETOUR_PENALTY * np.abs(self._run - self._run[self._index])
        self._index = int((length(self.pixels - pixel) + detour).argmin())
        return float(self._values[self._index])


def _without_reversals(stops: Floats, path: HandlePath, handle: Handle) -> Floats:
    """Returns a path's pixels (n, 2), continued in a straight line wherever they double back.

    They double back where a limb changes pose to avoid another, and the mouse could not follow that.
    """
    here, steps = int(np.searchsorted(path.values, path.start)), np.diff(stops, axis=0)
    initial = unit(steps[max(here - 2, 0) : here + 2].sum(axis=0))
    if handle.drag_kind is DragKind.LENGTH and initial @ handle.way < _SHARPEST_TURN:
        initial = handle.way
    speeds = length(steps) / np.diff(path.values)
    for indices in (range(here, len(steps)), range(here - 1, -1, -1)):
        way = initial
        for index in indices:
            if unit(steps[index]) @ way >= _SHARPEST_TURN:
                way = unit(steps[index])
            else:
                steps[index] = way * length(steps[index]) * min(np.median(speeds) / (speeds[index] + 1e-9), 1)
    return np.vstack([np.zeros(2), steps.cumsum(axis=0)])
