"""The makers of the clips that travel on the ground, in the air and in water."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.rig.motion import crawling, drifting, flight, flight_transitions, run_transitions, turning, undulation
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.clip_catalogue import FLY, GLIDE, RUN, SWIM, WALK
from beastwright.rig.motion.gaits import Stride, chosen_gait, gaits_of
from beastwright.rig.motion.locomotion import walk
from beastwright.rig.motion.procedural_clip import ClipMaker, ProceduralClip

TROT, SNEAK = "trot_loop", "sneak_loop"
_HEADINGS = {"walk_back_loop": math.pi, "strafe_left_loop": math.pi / 2, "strafe_right_loop": -math.pi / 2}
_FROUDES = {WALK: 0.2, SNEAK: 0.05, **dict.fromkeys(_HEADINGS, 0.09)}  # at average energy
# A tiny creature is slowed until its legs can be followed at 30 frames a second.
_FEWEST_FRAMES = {WALK: 20, TROT: 13, RUN: 10, SNEAK: 32, **dict.fromkeys(_HEADINGS, 20)}
_PLANTED_FRAMES = 2.3
_FASTEST_TURN = math.radians(42)  # A walk is slowed if a joint turns further in one frame.
_SLOWINGS = 1.25, 1.5, 1.8, 2.2  # It may take so many times as long.


def usual_froude(metrics: BodyMetrics, name: str) -> float:
    """Giants do not gallop, and neither sprawlers nor bipeds run as fast as a quadruped does."""
    energy = 0.6 + 0.8 * metrics.motion_style.energy
    if name in _FROUDES:
        return _FROUDES[name] * energy
    if name == TROT:
        return min(0.8 * energy, 0.42 * usual_froude(metrics, RUN))
    top = 3.6 if metrics.pairs == 2 and metrics.sprawl < 0.5 else 1.8
    return max(top * energy / max(metrics.stature / 2, 1) ** 1.5, 0.6)


def travel(
    metrics: BodyMetrics, speed: float, gait: str | None, timing: Callable[[Stride | None, float], float]
) -> ProceduralClip:
    if metrics.legs:
        chosen = gaits_of(metrics)[gait] if gait else chosen_gait(metrics, metrics.froude(speed))
        return walk(metrics, metrics.legs, chosen, speed, timing)
    if metrics.crawls:
        return crawling.crawl(metrics, timing(None, crawling.stride_length(metrics) / speed))
    if metrics.drifts:
        return drifting.drift(metrics, speed, timing(None, drifting.pulse_seconds(metrics, speed)))
    go = undulation.swim if metrics.swims else undulation.slither
    return go(metrics, timing(None, undulation.stroke_length(metrics, metrics.swims) / speed))


def _travel_clip(name: str, metrics: BodyMetrics, fewest: int = 0) -> ProceduralClip:
    def timing(stride: Stride | None, seconds: float) -> float:
        return _whole_frames(
            seconds, max(fewest, _FEWEST_FRAMES[name], math.ceil(_PLANTED_FRAMES / stride.duty) if stride else 0)
        )

    gait = list(gaits_of(metrics))[:2][-1] if name == TROT and metrics.legs else None
    return travel(_manner(metrics, name), metrics.speed(usual_froude(metrics, name)), gait, timing)


def _walk_clip(metrics: BodyMetrics) -> ProceduralClip:
    """A leg that is nearly straight or fully folded can move fast for a small move of its foot, and an ear can flap."""
    usual = _travel_clip(WALK, metrics)
    if not metrics.legs or _fastest_turn(usual) < _FASTEST_TURN:
        return usual
    slower = (_travel_clip(WALK, metrics, round(usual.frames * factor)) for factor in _SLOWINGS)
    return next((clip for clip in slower if _fastest_turn(clip) < _FASTEST_TURN), usual)


def _fastest_turn(clip: ProceduralClip) -> float:
    """Return the most radians by which a joint turns against its parent from one frame to the next."""
    rig = clip.curves.rig
    rotations = rig.skeleton.local(rig.world_pose(clip.in_place(np.linspace(0, clip.seconds, clip.frames + 1))))[0]
    return 2 * math.acos(min(np.abs(np.vecdot(rotations[1:], rotations[:-1])).min(), 1))


def _manner(metrics: BodyMetrics, name: str) -> BodyMetrics:
    """A trot is tall and jaunty, and a sneak is low and smooth."""
    style = metrics.motion_style
    if name == TROT:
        return metrics.varied(crouch=0.3 * style.crouch - 0.1, energy=style.energy + 0.5, bounce=style.bounce + 0.15)
    if name == SNEAK:
        crouch = 0.8 + 0.8 * metrics.lankiness
        return metrics.varied(crouch=crouch, bounce=0.2 * style.bounce, tail_sway=0.4 * style.tail_sway)
    return metrics.varied(_HEADINGS.get(name))


def _fly_clip(metrics: BodyMetrics) -> ProceduralClip:
    return flight.fly(metrics, _whole_frames(flight.beat_seconds(metrics), 8))


def _glide_clip(metrics: BodyMetrics) -> ProceduralClip:
    return flight.glide(metrics, _whole_frames(2.4 * metrics.tempo, 45))


def _swim_clip(metrics: BodyMetrics) -> ProceduralClip:
    if metrics.crawls or metrics.drifts:
        return drifting.swim(metrics, _whole_frames(1.8 * metrics.tempo, 16))
    seconds = undulation.stroke_length(metrics, True) / metrics.speed(0.5 + metrics.motion_style.energy)
    return undulation.swim(metrics, _whole_frames(seconds, 16))


def _whole_frames(seconds: float, fewest: int) -> float:
    return min(max(round(seconds * FRAME_RATE), fewest), 4 * FRAME_RATE) / FRAME_RATE


MAKERS: dict[str, ClipMaker] = {
    **{name: partial(_travel_clip, name) for name in _FEWEST_FRAMES if name != WALK},
    WALK: _walk_clip,
    "turn_left": partial(turning.turn, side=1),
    "turn_right": partial(turning.turn, side=-1),
    "run_start": run_transitions.run_start,
    "run_stop": run_transitions.run_stop,
    "take_off": flight_transitions.take_off,
    FLY: _fly_clip,
    GLIDE: _glide_clip,
    "fly_land": flight_transitions.fly_land,
    SWIM: _swim_clip,
}
