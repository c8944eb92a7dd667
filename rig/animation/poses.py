"""Converts between a rig's control values and stored poses and clips, which do not depend on one body."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from beastwright.core.animation import FRAME_RATE, Clip, Pose
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.vectors import FORWARD, LEFT, Floats
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.controls.editing import changed

_SERIES = re.compile(r"(\w+?)(\d{1,3})of(\d{1,3})(_[LR]|)")  # such as tail_point2of5


def to_pose(rig: ControlRig, values: Floats) -> Pose:
    fractions = (values / _sizes(rig)).round(7) + 0.0
    return {
        rig.controls[control].name: tuple(fractions[control, : rig.controls[control].kind.size].tolist())
        for control in np.flatnonzero(fractions.any(axis=1)).tolist()
    }


def from_pose(rig: ControlRig, pose: Pose) -> Floats:
    """Controls that this body lacks are skipped. Those along a chain go to the nearest control that it has."""
    return np.asarray(np.clip(unlimited_values(rig, pose), *rig.stops))


def unlimited_values(rig: ControlRig, pose: Pose) -> Floats:
    """Convert as `from_pose` does, without clamping to the controls' limits."""
    fractions = rig.bind_values()
    for name, numbers in pose.items():
        if (control := rig.index.get(name, None)) is not None or (control := _nearest_in_series(rig, name)) is not None:
            fractions[control, : len(numbers)] += numbers
    return fractions * _sizes(rig)


def from_settings(rig: ControlRig, settings: Mapping[str, Sequence[float]]) -> Floats:
    """Return the bind pose with some controls set by name, in metres and radians."""
    changes = {}
    for name, numbers in settings.items():
        if name not in rig.index:
            near = " or ".join(get_close_matches(name, rig.index, 2))
            advice = f"Did you mean {near}? " if near else ""
            raise BeastwrightError(f"there is no control {quoted(name)}. {advice}'info --json' lists the controls.")
        size = rig.controls[rig.index[name]].kind.size
        if len(numbers) < size or any(numbers[size:]):
            raise BeastwrightError(f"{name} takes {'one number' if size == 1 else 'three numbers, as X,Y,Z'}.")
        changes[rig.index[name]] = np.array([*numbers, 0.0, 0.0][:3])
    return changed(rig, rig.bind_values(), changes)


def root_units(rig: ControlRig) -> Floats:
    """Return the metres (3,) that a stored 1 means along each axis, for `root` and for a clip's root motion and
    obstacles."""
    return np.asarray(rig.limits[1, rig.index["root"]])


class ClipSampler:
    """Samples a clip on one rig. Values follow monotone cubics between keys, so a planted foot never overshoots."""

    def __init__(self, rig: ControlRig, clip: Clip) -> None:
        frames = sorted(clip.keys)
        if clip.loop and frames[-1] - frames[0] == clip.frames:
            frames.pop()  # the end of a loop is its start
        times, keys = np.array(frames, float), np.array([from_pose(rig, clip.keys[frame]) for frame in frames])
        if clip.loop:
            laps, rows = np.divmod(np.arange(-2, len(frames) + 2), len(frames))
            times, keys = times[rows] + laps * clip.frames, keys[rows]
        else:
            times, keys = np.r_[times[0] - 1, times, times[-1] + 1], keys[np.r_[0, : len(frames), -1]]
        gaps = np.diff(times)[:, None, None]
        rates = np.diff(keys, axis=0) / gaps
        before, after = 2 * gaps[1:] + gaps[:-1], gaps[1:] + 2 * gaps[:-1]
        rising = rates[1:] * rates[:-1]
        self._slopes = np.zeros_like(keys)
        np.divide(
            (before + after) * rising, before * rates[1:] + after * rates[:-1], self._slopes[1:-1], where=rising > 0
        )
        self._times, self._keys, self._root = times, keys, rig.index["root"]
        units = root_units(rig)
        self.speed = clip.travel * float(units[2]) * FRAME_RATE / clip.frames
        self.way = LEFT if clip.sideways else FORWARD
        self.altitude = clip.altitude * float(units[1])
        self.boxes = np.reshape(clip.obstacles, (-1, 6)) * np.tile(units, 2)
        """Each row (n, 6) is an obstacle's centre and size, in metres."""

    def root_motion(self, frames: Floats) -> Floats:
        return np.asarray(np.outer(frames / FRAME_RATE, self.speed * self.way) + np.array([0, self.altitude, 0]))

    def travelling(self, frames: Floats) -> Floats:
        values = self.at(frames)
        values[:, self._root] += self.root_motion(frames)
        return values

    def at(self, frames: Floats | float) -> Floats:
        frames = np.clip(frames, self._times[0], self._times[-1])
        key = np.minimum(np.searchsorted(self._times, frames, side="right"), len(self._times) - 1) - 1
        gap = (self._times[key + 1] - self._times[key])[..., None, None]
        fraction = (frames - self._times[key])[..., None, None] / gap
        eased = (self._keys[key + 1] - self._keys[key]) * fraction**2 * (3 - 2 * fraction)
        carried = (
            gap * fraction * (1 - fraction) * (self._slopes[key] * (1 - fraction) - self._slopes[key + 1] * fraction)
        )
        values: Floats = self._keys[key] + eased + carried
        return values


def _sizes(rig: ControlRig) -> Floats:
    return np.where(rig.offsets[:, None], rig.limits[1], 1)


def _nearest_in_series(rig: ControlRig, name: str) -> int | None:
    if match := _SERIES.fullmatch(name):
        stem, number, count, side = match.groups()
        fraction = min(max((int(number) - 1) / max(int(count) - 1, 1), 0), 1)
        for own in range(1, 65):
            if f"{stem}1of{own}{side}" in rig.index:
                return rig.index.get(f"{stem}{round(fraction * (own - 1)) + 1}of{own}{side}")
    return None
