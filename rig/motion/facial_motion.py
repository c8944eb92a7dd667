"""Blinks, glances, breaths and the expression that goes with each clip."""

import math
import zlib
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.facial_features import EYES_TURN, MORPH_LABELS, TONGUE_TURN
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.controls.expressions import EXPRESSIONS
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.secondary_motion import jiggle

_Keys = tuple[tuple[float, float], ...]
"""Each is a fraction of the clip and a strength. One key holds throughout."""


class _Acting(NamedTuple):
    expressions: Mapping[str, _Keys] = {}
    blink: float | None = 0.55
    """It blinks at about this fraction of the clip."""
    glance: tuple[float, float] | None = None
    """Its eyes turn down and left by these many radians. Without them, they wander."""
    breath: float = 0.7
    breaths_a_second: float = 0.45


_MOODS = {name: expression.morphs for name, expression in EXPRESSIONS.items()} | {
    "intent": {"brow_down": 0.7, "squint": 0.3, "nostrils_flare": 0.3, "mandibles_open": 0.2, "frill_fold": 0.6},
    "panting": {"nostrils_flare": 0.9, "brow_down": 0.3, "frill_fold": 0.7},
    "dazed": {"blink_L": 0.55, "blink_R": 0.3, "brow_up": 0.8, "frown": 0.4, "tongue_out": 0.7, "frill_fold": 0.5},
    "dead": {**EXPRESSIONS["asleep"].morphs, "frown": 0.3, "tongue_out": 0.5, "mandibles_close": 1},
    "chewing": {"cheeks_puff": 0.6, "squint": 0.35, "smile": 0.3, "mandibles_close": 0.9},
    "screwed_up": {"blink_L": 1, "blink_R": 1, "brow_down": 0.5, "cheeks_puff": 0.5},
}
_WORDS = list(MORPH_LABELS)
_BLINKS = [_WORDS.index(word) for word in ("blink_L", "blink_R")]
_LIDS = [_WORDS.index(word) for word in ("eyes_wide", "squint")]
_BROWS = [_WORDS.index(word) for word in ("brow_up", "brow_down")]


def _held(start: float, full: float, fading: float, end: float, strength: float = 1.0) -> _Keys:
    return (start, 0), (full, strength), (fading, strength), (end, 0)


_ATTACK = _Acting({"angry": _held(0, 0.25, 0.65, 1)}, 0.85, (0.08, 0), 0.9)
_FLINCH = {"hurt": _held(0, 0.1, 0.45, 0.95)}
_ALERT = {"alert": _held(0, 0.25, 0.7, 1)}
_RUN = _Acting({"panting": ((0, 1),)}, glance=(0.04, 0), breath=1, breaths_a_second=1.6)
_ACTING = {
    "trot_loop": _Acting({"panting": ((0, 0.4),)}, breath=0.85, breaths_a_second=1),
    "run_loop": _RUN,
    "run_start": _RUN._replace(expressions={"panting": ((0, 0), (0.6, 1))}),
    "run_stop": _RUN._replace(expressions={"panting": ((0.4, 1), (1, 0))}),
    "sneak_loop": _Acting({"intent": ((0, 1),)}, breath=0.4),
    "walk_back_loop": _Acting({"alert": ((0, 0.6),)}),
    "strafe_left_loop": _Acting({"intent": ((0, 0.6),)}, glance=(0, 0.3)),
    "strafe_right_loop": _Acting({"intent": ((0, 0.6),)}, glance=(0, -0.3)),
    "turn_left": _Acting(blink=0.2, glance=(0, 0.45)),
    "turn_right": _Acting(blink=0.2, glance=(0, -0.45)),
    "jump": _Acting({"intent": _held(0, 0.2, 0.3, 0.42), "alert": _held(0.3, 0.45, 0.62, 0.8)}, 0.78, (0.2, 0)),
    "fall_loop": _Acting({"afraid": ((0, 1),)}, glance=(0.3, 0), breaths_a_second=1.5),
    "land": _Acting({"afraid": ((0, 1), (0.3, 0)), "hurt": _held(0.1, 0.3, 0.4, 0.9, 0.5)}, 0.33, (0.25, 0)),
    "take_off": _Acting({"intent": _held(0, 0.25, 0.6, 1)}, glance=(-0.25, 0), breath=1),
    "fly_loop": _Acting(breath=1),
    "glide_loop": _Acting({"alert": ((0, 0.5),)}),
    "fly_land": _Acting(_ALERT, 0.7, (0.3, 0)),
    "look_around": _Acting({"alert": _held(0, 0.15, 0.85, 1)}),
    "threaten": _Acting({"angry": _held(0, 0.2, 0.8, 1)}, 0.9, (0.05, 0), 1, 1.1),
    "roar": _Acting({"alert": _held(0, 0.15, 0.2, 0.35), "angry": _held(0.15, 0.35, 0.78, 1)}, 0.9, (0.1, 0), 1),
    "attack": _ATTACK,
    "attack_2": _ATTACK._replace(blink=0.72),
    "attack_3": _ATTACK._replace(blink=0.55),
    "hit_front": _Acting(_FLINCH, 0.15, (0.15, 0)),
    "hit_left": _Acting(_FLINCH, 0.15, (0, 0.4)),
    "hit_right": _Acting(_FLINCH, 0.15, (0, -0.4)),
    "stunned_loop": _Acting({"dazed": ((0, 1),)}),
    "death": _Acting(
        {"hurt": _held(0, 0.07, 0.2, 0.35), "afraid": _held(0.2, 0.35, 0.5, 0.75), "dead": ((0.55, 0), (0.88, 1))},
        0.1, (-0.3, 0), 1, 0.9,
    ),
    "sit": _Acting({"happy": ((0.5, 0), (1, 0.25))}),
    "lie_down": _Acting({"asleep": ((0.2, 0), (0.55, 0.45), (0.7, 0.35), (0.95, 1))}, 0.35, (0.2, 0)),
    "sleep_loop": _Acting({"asleep": ((0, 1),)}, None, breath=0.9, breaths_a_second=0.25),
    "get_up": _Acting({"asleep": ((0, 1), (0.15, 0.4), (0.4, 0)), "alert": _held(0.3, 0.5, 0.7, 1, 0.6)}, 0.3),
    "eat_loop": _Acting({"chewing": ((0, 0.3), (0.25, 1), (0.5, 0.3), (0.75, 1), (1, 0.3))}, glance=(0.25, 0)),
    "shake": _Acting({"screwed_up": _held(0.05, 0.2, 0.65, 0.85)}, None),
}  # fmt: skip
_USUAL = _Acting()
_BLINK_GAP, _GLANCE_GAP = 2.6, 1.1  # These are seconds.
_SHUTTING, _OPENING = 0.07, 0.13  # These are seconds too. Neither takes more than the next fraction of a clip.
_MOST_OF_CLIP = 0.12
_SHORT_LOOP, _DIP = 0.9, 0.35  # In a loop of fewer seconds a full blink would be a tic, so the lids only dip.
_WANDER = 0.13, 0.36  # The eyes wander up and sideways by up to these many radians.
_DAZED_ROLL = 0.3
_TONGUE_DROOP = 0.55  # A tongue that is right out hangs by this many radians.
_HEAD_LAG = 0.07  # Each further head blinks later by this fraction of the time between blinks.


def animate_face(curves: ControlCurves, clip: str) -> None:
    """Set every face control. Breaths and glances are at rest at both ends, where other clips join this one."""
    acting, fractions = _ACTING.get(clip, _USUAL), curves.fractions
    moods = {name: _eased(keys, fractions) for name, keys in acting.expressions.items()}
    weights, absent = np.zeros((len(fractions), len(_WORDS))), np.zeros(len(fractions))
    for name, strength in moods.items():
        weights += np.outer(strength, _weights_of(name))
    breaths = max(round(acting.breaths_a_second * curves.seconds), 1)
    alive = 1 - moods.get("dead", absent)
    weights[:, _WORDS.index("breathe")] = acting.breath * np.sin(np.pi * breaths * fractions) ** 2 * alive**2
    weights[:, _WORDS.index("nostrils_flare")] += 0.25 * weights[:, _WORDS.index("breathe")]
    for rank, face in enumerate(curves.rig.face.faces):
        own = weights.copy()
        if acting.blink is not None:
            own[:, _BLINKS] += (1 - own[:, _BLINKS]) * _blinks(curves, acting.blink, rank)[:, None]
        own = own.clip(0, 1)
        open_ = 1 - own[:, _BLINKS].min(axis=1, keepdims=True)
        own[:, _LIDS] *= open_  # They move the lids too, and would part them or push one past the other.
        own[:, _BROWS] *= 0.3 + 0.7 * open_
        words = [word for word in face.controls if word in MORPH_LABELS]
        curves.values[:, [face.controls[word] for word in words], 0] = own[:, [_WORDS.index(word) for word in words]]
        if EYES_TURN in face.controls:
            glances = _glances(curves, acting, zlib.crc32(f"{clip} {rank}".encode()))
            if "dazed" in moods:
                glances = _DAZED_ROLL * np.column_stack([curves.wave(2), curves.wave(2, 0.25)])
            curves[face.controls[EYES_TURN]][:, :2] = glances * alive[:, None]
        if TONGUE_TURN in face.controls:
            curves[face.controls[TONGUE_TURN]][:, 0] = _TONGUE_DROOP * own[:, _WORDS.index("tongue_out")] ** 2
    jiggle(curves)


@cache
def _weights_of(mood: str) -> Floats:
    return np.array([_MOODS[mood].get(word, 0.0) for word in _WORDS])


def _eased(keys: _Keys, fractions: Floats) -> Floats:
    times, strengths = zip(*keys, strict=True)
    numbers = np.arange(len(keys))
    whole, part = np.divmod(np.interp(fractions, times, numbers), 1)
    return np.asarray(np.interp(whole + smoothstep(0, 1, part), numbers, strengths))


def _blinks(curves: ControlCurves, at: float, rank: int) -> Floats:
    """Each is shut on the samples on both sides of a whole frame, or on one sample that is very near to a frame."""
    count, frames = max(round(curves.seconds / _BLINK_GAP), 1), curves.fractions * curves.seconds * FRAME_RATE
    step, last, shut = float(frames[1]), curves.seconds * FRAME_RATE, np.zeros(len(frames))
    shutting, opening = (min(seconds * FRAME_RATE, _MOST_OF_CLIP * last) for seconds in (_SHUTTING, _OPENING))
    for number in range(count):
        wanted = last * (number + at + _HEAD_LAG * (rank % 3) * math.copysign(1, 0.5 - at)) / count
        costs = np.abs(frames - wanted) / step + 4 * np.abs(frames - frames.round())
        sample = float(frames[1 + costs[1:-1].argmin()])
        start, end = sample, sample
        if abs(sample - round(sample)) > 0.1 * step:
            start, end = step * math.floor(round(sample) / step), step * math.ceil(round(sample) / step)
        pulse = smoothstep(start - shutting, start, frames) * smoothstep(end + opening, end, frames)
        shut = np.maximum(shut, pulse)
    shut[[0] if curves.loop else [0, -1]] = 0
    return shut * _DIP if curves.loop and curves.seconds < _SHORT_LOOP else shut


def _glances(curves: ControlCurves, acting: _Acting, seed: int) -> Floats:
    """Return the eyes' pitch and yaw (samples, 2). They dart from one point to the next, and rest on each."""
    if acting.glance:
        return np.outer(_eased(_held(0, 0.15, 0.6, 0.95), curves.fractions), acting.glance)
    count, rng = max(round(curves.seconds / _GLANCE_GAP), 1), np.random.default_rng(seed)
    points = np.zeros((count + 2, 2))
    points[1:-1] = rng.uniform((-1, 0.5), 1, (count, 2)) * _WANDER * min(curves.seconds / _GLANCE_GAP, 1)
    points[:, 1] *= (-1) ** (np.arange(count + 2) + seed % 2)
    starts = (np.arange(count + 1) + rng.uniform(0.2, 0.5, count + 1)) / (count + 1)
    dart = min(_SHUTTING / curves.seconds, _MOST_OF_CLIP)
    return np.asarray(smoothstep(0, dart, curves.fractions[:, None] - starts) @ np.diff(points, axis=0))
