"""A creature's poses and clips, solved at every frame for export."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.build import build_body
from beastwright.core.animation import Animation, Clip
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.naming import variants
from beastwright.rig.controls.rig import Rig
from beastwright.rig.formats.options import ExportOptions
from beastwright.rig.poses import Track, from_settings
from beastwright.rig.skeleton import Posture, build_skeleton

CURRENT = "pose"
_LOOP = "_loop"
_FRAMES_AT_ONCE = 64


class Take(NamedTuple):
    name: str
    posture: Posture
    """With a first axis of frames, from time 0."""


def exported_clips(animation: Animation, posed: bool = False) -> dict[str, Clip]:
    """By their names in an export. A pose is a clip that holds still. With `posed`, `CURRENT` is left free."""
    current = {} if animation.pose is None or posed else {CURRENT: Clip({0: animation.pose}, 1)}
    named: dict[str, Clip] = dict(current)
    for name, clip in (*animation.clips.items(), *((n, Clip({0: pose}, 1)) for n, pose in animation.poses.items())):
        stem = name.removesuffix(_LOOP) if clip.loop else name + "_once" * name.endswith(_LOOP)
        free = (each + _LOOP * clip.loop for each in variants(stem))
        named[next(each for each in free if each not in named and each != CURRENT)] = clip
    return named


def _chosen_clips(animation: Animation, names: Sequence[str] | None, posed: bool = False) -> dict[str, Clip]:
    """All of them without `names`. A loop answers to its name with or without the ending."""
    clips = exported_clips(animation, posed)
    if names is None:
        return clips
    chosen = {}
    for name in names:
        if (found := next((each for each in (name, name + _LOOP) if each in clips), None)) is not None:
            chosen[found] = clips[found]
        elif not (posed and name == CURRENT):
            choices = f"Use one of {', '.join(clips)}." if clips else "It has none."
            raise BeastwrightError(f"there is no clip {quoted(name)}. {choices}")
    return chosen


def _bake(rig: Rig, name: str, clip: Clip) -> Take:
    """A few frames at a time, so that memory does not grow with the solver's working arrays."""
    track, times = Track(rig, clip), np.arange(clip.frames + 1.0)
    parts = [
        rig.posture(track.at(times[start : start + _FRAMES_AT_ONCE])) for start in range(0, len(times), _FRAMES_AT_ONCE)
    ]
    return Take(name, Posture(*map(np.concatenate, zip(*parts, strict=True))))


def checked_options(creature: Creature, options: ExportOptions) -> list[str]:
    """Raises as an export would. Returns a line for each control that has been set beyond its limits."""
    body = build_body(creature.genome)
    planned_takes(creature, options, body)
    rig = Rig(body, build_skeleton(body))
    values, lines = from_settings(rig, options.controls), []
    for name, numbers in options.controls.items():
        if not np.allclose(held := values[rig.index[name], : len(numbers)], numbers):
            limit = ",".join(f"{number:.3g}" for number in held) + f" {rig.controls[rig.index[name]].kind.unit}"
            lines.append(f"{creature.name}: {name} stops at its limit, {limit.strip()}.")
    return lines


def planned_takes(creature: Creature, options: ExportOptions, body: Body) -> Iterator[Take]:
    """A wrong name in the options is refused at once, and each take is solved when it is asked for."""
    try:
        clips = _chosen_clips(creature.animation, options.clips, bool(options.controls))
        if not clips and not options.controls:
            return iter(())
        rig = Rig(body, build_skeleton(body))
        posed = [from_settings(rig, options.controls)] if options.controls else []
    except BeastwrightError as error:
        raise BeastwrightError(f"Cannot export {creature.name}: {error}") from error
    held = (Take(CURRENT, rig.posture(np.array([values, values]))) for values in posed)
    return chain(held, (_bake(rig, name, clip) for name, clip in clips.items()))
