"""Poses and keyed clips, as they are stored with a creature. They name controls, and fit any body that has them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from msgspec import Meta

from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.name_rules import clean_name
from beastwright.core.validation import OBJECT, Rule, number, whole_number

FRAME_RATE = 30
MAX_FRAMES = 60 * FRAME_RATE
MAX_ANIMATIONS = 200
MAX_VALUE = 1e6

Pose = Mapping[str, tuple[float, ...]]
"""A pose maps the names of controls that are not at rest to values. Offsets are fractions of the part's size."""

_Number = Annotated[float, Meta(ge=-MAX_VALUE, le=MAX_VALUE)]
_Size = Annotated[float, Meta(ge=0, le=MAX_VALUE)]
_CONTROL = f"one or three numbers up to {MAX_VALUE:,.0f}"
_SCALAR, _VECTOR = (Rule[tuple[float, ...]](t, _CONTROL) for t in (tuple[_Number], tuple[_Number, _Number, _Number]))
_BOXES = Rule[tuple[tuple[float, ...], ...]](
    tuple[tuple[_Number, _Number, _Number, _Size, _Size, _Size], ...], "a list of [X, Y, Z, WIDTH, HEIGHT, DEPTH]"
)
_FLAG, _FRAME, _DISTANCE = Rule[bool](bool, "true or false"), whole_number(MAX_FRAMES), number(-MAX_VALUE, MAX_VALUE)


@dataclass(frozen=True)
class Clip:
    keys: Mapping[int, Pose]
    """The keys are frame numbers."""
    frames: int = 2 * FRAME_RATE
    """No key lies beyond this length."""
    loop: bool = False
    travel: float = 0.0
    """Root motion moves the creature forward by this much, in the units of a pose's `root`."""
    altitude: float = 0.0
    """Root motion holds it this far above the floor, in the same units."""
    obstacles: tuple[tuple[float, ...], ...] = ()
    """Each box that it was simulated among has a centre and a size, in the same units."""
    sideways: bool = False
    """The travel is toward the creature's left."""


@dataclass(frozen=True)
class Animation:
    pose: Pose | None = None
    """This is the pose that the creature was left in."""
    poses: Mapping[str, Pose] = field(default_factory=dict)
    clips: Mapping[str, Clip] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.poses) + len(self.clips) > MAX_ANIMATIONS:
            raise BeastwrightError(f"That is over the limit of {MAX_ANIMATIONS} poses and clips. Delete some.")

    def __bool__(self) -> bool:
        return self.pose is not None or bool(self.poses or self.clips)

    def covers(self, other: "Animation") -> bool:
        """Return whether this has every pose and clip of the other, unchanged."""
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
    if clip.sideways:
        fields["sideways"] = True
    if clip.obstacles:
        fields["obstacles"] = clip.obstacles
    return fields | {"keys": {str(frame): clip.keys[frame] for frame in sorted(clip.keys)}}


def _named(value: Any, key: str) -> dict[str, Any]:
    named = {clean_name(name): item for name, item in OBJECT.read(value, f'"{key}"').items()}
    if len(named) < len(value):
        raise BeastwrightError(f'two of its "{key}" have names that differ only in spacing. Rename one.')
    return named


def _pose(value: Any, where: str) -> Pose:
    pose = {}
    for name, given in OBJECT.read(value, where).items():
        numbers = given if isinstance(given, list | tuple) else [given]
        rule = _SCALAR if len(numbers) == 1 else _VECTOR
        pose[clean_name(name)] = rule.read(numbers, f"{quoted(name)} in {where}")
    return pose


def _frame(value: Any, where: str) -> int:
    is_digits = isinstance(value, str) and value.isdecimal() and len(value) < 10  # JSON keys are always text.
    return int(_FRAME.read(int(value) if is_digits else value, where))


def _clip(value: Any, where: str) -> Clip:
    fields = OBJECT.read(value, where)
    keys = {
        _frame(frame, f"a key's frame in {where}"): _pose(pose, where)
        for frame, pose in OBJECT.read(fields.get("keys"), f'"keys" in {where}').items()
    }
    if not keys:
        raise BeastwrightError(f"{where} has no keys. Give it one, or remove it.")
    frames = max(_frame(fields.get("frames", 0), f'"frames" in {where}'), *keys, 1)
    loop, sideways = (_FLAG.read(fields.get(key, False), f'"{key}" in {where}') for key in ("loop", "sideways"))
    travel, altitude = (_DISTANCE.read(fields.get(key, 0), f'"{key}" in {where}') for key in ("travel", "altitude"))
    obstacles = _BOXES.read(fields.get("obstacles", ()), f'"obstacles" in {where}')
    return Clip(keys, frames, loop, travel, altitude, obstacles, sideways)
