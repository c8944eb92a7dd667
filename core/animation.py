"""Poses and keyed clips, as they are stored with a creature. They name controls, and fit any body that has them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.name_rules import clean_name

FRAME_RATE = 30
MAX_FRAMES = 60 * FRAME_RATE
MAX_ANIMATIONS = 200
MAX_VALUE = 1e6

Pose = Mapping[str, tuple[float, ...]]
"""The controls that are not at rest, by name. Offsets are in shares of the part's size."""


@dataclass(frozen=True)
class Clip:
    keys: Mapping[int, Pose]
    """By frame."""
    frames: int = 2 * FRAME_RATE
    """Its length. No key lies beyond this."""
    loop: bool = False
    travel: float = 0.0
    """How far root motion carries it forward, in the units of a pose's `root`."""
    altitude: float = 0.0
    """How far root motion holds it above the floor, in the same units."""
    obstacles: tuple[tuple[float, ...], ...] = ()
    """The centre and size of each box that it was simulated among, in the same units."""


@dataclass(frozen=True)
class Animation:
    pose: Pose | None = None
    """The one that it was left in."""
    poses: Mapping[str, Pose] = field(default_factory=dict)
    clips: Mapping[str, Clip] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.poses) + len(self.clips) > MAX_ANIMATIONS:
            raise BeastwrightError(f"That is over the limit of {MAX_ANIMATIONS} poses and clips. Delete some.")

    def __bool__(self) -> bool:
        return self.pose is not None or bool(self.poses or self.clips)

    def covers(self, other: "Animation") -> bool:
        """Whether it has every pose and clip of the other, unchanged."""
        named = ((self.poses, other.poses), (self.clips, other.clips))
        same = all(ours.get(name) == item for ours, theirs in named for name, item in theirs.items())
        return same and other.pose in (None, self.pose)

    def to_fields(self) -> dict[str, Any]:
        clips = {name: _clip_fields(clip) for name, clip in self.clips.items()}
        return {"pose": self.pose, "poses": self.poses, "clips": clips}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        poses, clips = (_named(fields.get(key) or {}, key) for key in ("poses", "clips"))
        return cls(
            None if fields.get("pose") is None else _pose(fields["pose"], '"pose"'),
            {name: _pose(pose, f"the pose {quoted(name)}") for name, pose in poses.items()},
            {name: _clip(clip, f"the clip {quoted(name)}") for name, clip in clips.items()},
        )


def _clip_fields(clip: Clip) -> dict[str, Any]:
    fields: dict[str, Any] = {"frames": clip.frames, "loop": clip.loop, "travel": clip.travel}
    if clip.altitude:
        fields["altitude"] = clip.altitude
    if clip.obstacles:
        fields["obstacles"] = clip.obstacles
    return fields | {"keys": {str(frame): clip.keys[frame] for frame in sorted(clip.keys)}}


def _object(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BeastwrightError(f"{what} must be an object in braces, not {quoted(value)}.")
    return value


def _named(value: Any, key: str) -> dict[str, Any]:
    named = {clean_name(name): item for name, item in _object(value, f'"{key}"').items()}
    if len(named) < len(value):
        raise BeastwrightError(f'two of its "{key}" have names that differ only in spacing. Rename one.')
    return named


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= MAX_VALUE


def _pose(value: Any, what: str) -> Pose:
    pose = {}
    for name, given in _object(value, what).items():
        numbers = given if isinstance(given, list | tuple) else [given]
        if len(numbers) not in (1, 3) or not all(map(_is_number, numbers)):
            raise BeastwrightError(
                f"{quoted(name)} in {what} must be one or three numbers up to {MAX_VALUE:,.0f}, not {quoted(given)}."
            )
        pose[clean_name(name)] = tuple(map(float, numbers))
    return pose


def _frame(value: Any, what: str) -> int:
    number = int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 10 else value
    if not _is_number(number) or number != math.floor(number) or not 0 <= number <= MAX_FRAMES:
        raise BeastwrightError(
            f"{what} must be a whole number from 0 to the limit of {MAX_FRAMES:,}, not {quoted(value)}."
        )
    return int(number)


def _clip(value: Any, what: str) -> Clip:
    fields = _object(value, what)
    keys = {
        _frame(frame, f"a key's frame in {what}"): _pose(pose, what)
        for frame, pose in _object(fields.get("keys"), f'"keys" in {what}').items()
    }
    if not keys:
        raise BeastwrightError(f"{what} has no keys. Give it one, or remove it.")
    if not isinstance(loop := fields.get("loop", False), bool):
        raise BeastwrightError(f'"loop" in {what} must be true or false, not {quoted(loop)}.')
    travel, altitude = (_number(fields.get(key, 0), f'"{key}" in {what}') for key in ("travel", "altitude"))
    frames = max(_frame(fields.get("frames", 0), f'"frames" in {what}'), *keys, 1)
    return Clip(keys, frames, loop, travel, altitude, _boxes(fields.get("obstacles", ()), f'"obstacles" in {what}'))


def _number(value: Any, what: str) -> float:
    if not _is_number(value):
        raise BeastwrightError(f"{what} must be a number, not {quoted(value)}.")
    return float(value)


def _boxes(value: Any, what: str) -> tuple[tuple[float, ...], ...]:
    def is_box(box: Any) -> bool:
        return isinstance(box, list | tuple) and len(box) == 6 and all(map(_is_number, box)) and min(box[3:]) >= 0

    if not isinstance(value, list | tuple) or not all(map(is_box, value)):
        raise BeastwrightError(f"{what} must be a list of [X, Y, Z, WIDTH, HEIGHT, DEPTH], not {quoted(value)}.")
    return tuple(tuple(map(float, box)) for box in value)
