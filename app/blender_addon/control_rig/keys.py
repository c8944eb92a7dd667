"""Turns transforms into the values of channels, and writes those as few keys."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, PoseBone
from mathutils import Matrix
from numpy.typing import ArrayLike

from ..actions import curves_of

EXACT = 2e-5
"""A curve that is thinned to this tolerance keeps its values."""
_DIVISIBLE = ("CONSTANT", "LINEAR", "BEZIER")


def by_channel(action: Action) -> dict[tuple[str, int], FCurve]:
    return {(curve.data_path, curve.array_index): curve for curve in curves_of(action)}


def free_channels(control: PoseBone) -> Iterator[str]:
    if not all(control.lock_location):
        yield "location"
    if not all(control.lock_rotation):
        yield rotation_channel(control)


def rotation_channel(bone: PoseBone) -> str:
    named = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return named.get(bone.rotation_mode, "rotation_euler")


def channel_values(bone: PoseBone, channel: str, transforms: Sequence[Matrix], near: Any = None) -> list[Any]:
    """Each rotation is as near as it can be to the one before, and the first to `near`."""
    if channel == "location":
        return [each.translation for each in transforms]
    rotations = []
    for turn in (each.to_quaternion() for each in transforms):
        if bone.rotation_mode == "QUATERNION":
            near = -turn if near is not None and turn.dot(near) < 0 else turn
        elif bone.rotation_mode == "AXIS_ANGLE":
            near = (turn.angle, *turn.axis)
        else:
            near = turn.to_euler(bone.rotation_mode, *([] if near is None else [near]))
        rotations.append(near)
    return rotations


def thinned(frames: ArrayLike, values: ArrayLike, tolerance: float) -> list[tuple[float, float]]:
    """Return keys, with both ends among them, whose straight lines pass within the tolerance of every value."""
    times, row = np.asarray(frames, float), np.asarray(values, float)
    kept = sorted({0, len(row) - 1})
    while (misses := np.abs(np.interp(times, times[kept], row[kept]) - row)).max() > tolerance:
        kept = sorted([*kept, int(misses.argmax())])
    return [(times[index], row[index]) for index in kept]


def splice(curve: FCurve, frames: range, values: Sequence[float], resume: bool, stepped: bool = False) -> None:
    """Give a curve new values in these frames. It keeps its shape before them and, with `resume`, after them."""
    if all(abs(curve.evaluate(frame) - value) <= EXACT for frame, value in zip(frames, values, strict=True)):
        return
    points, loops = curve.keyframe_points, bool(curve.modifiers)
    keys = thinned(frames, values, EXACT)
    if not (resume or loops) and keys[1:] and abs(keys[-1][1] - keys[-2][1]) <= EXACT:
        keys.pop()
    for point in points:  # An automatic handle would turn toward the new keys.
        point.handle_left_type = point.handle_right_type = "FREE"
    if not (loops and frames[0] <= points[0].co.x):
        _pin(curve, frames[0] - 1).interpolation = "CONSTANT"
    if resume:
        _pin(curve, frames[-1] + 1)
    for index in reversed(range(len(points))):
        if frames[0] - 1 < points[index].co.x < frames[-1] + 1:
            points.remove(points[index], fast=True)
    for frame, value in keys:
        onward = "LINEAR" if frame < keys[-1][0] else "CONSTANT" if resume else "BEZIER"
        points.insert(frame, value, options={"FAST"}).interpolation = "CONSTANT" if stepped else onward
    curve.update()


def _pin(curve: FCurve, frame: int) -> Any:
    """Return the key at a frame. If there is none, add one that leaves the curve's whole frames as they are."""
    points = curve.keyframe_points
    earlier, later = [key for key in points if key.co.x <= frame], [key for key in points if key.co.x > frame]
    if earlier and earlier[-1].co.x == frame:
        return earlier[-1]
    kind, pinned = earlier[-1].interpolation if earlier and later else "CONSTANT", [frame]
    if earlier and not later:
        earlier[-1].interpolation = kind
    if kind not in _DIVISIBLE:
        kind, pinned = "LINEAR", list(range(int(earlier[-1].co.x), int(later[0].co.x) + 1))
    for at, value in [(each, curve.evaluate(each)) for each in pinned]:
        key = points.insert(at, value, options={"FAST"})  # Blender divides a Bezier span that has free handles.
        key.handle_left_type = key.handle_right_type = "FREE"
        if at <= frame or at < pinned[-1]:
            key.interpolation = kind
    return next(key for key in points if key.co.x == frame)
