"""Generates the procedural clips of one creature."""

import math
from collections.abc import Callable
from functools import partial

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.motion import actions, crawling, drifting, flight, undulation
from beastwright.rig.motion.attack import attack
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.gaits import Stride, chosen_gait, gaits_of
from beastwright.rig.motion.head_avoidance import HeadAvoidance
from beastwright.rig.motion.locomotion import walk
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_path import HeightField

IDLE, WALK, RUN = "idle_loop", "walk_loop", "run_loop"
FROUDE_RANGE = (0.03, 6.0)
_FEWEST_FRAMES = {WALK: 20, RUN: 10}  # a tiny creature is slowed until its legs can be followed at 30 frames a second
_PLANTED_FRAMES = 2.3
_ACTIONS = {
    "look_around": actions.look_around,
    "attack": attack,
    "roar": actions.roar,
    "jump": actions.jump,
    "lie_down": actions.lie_down,
}
FLY, SWIM = "fly_loop", "swim_loop"
EVERY_CREATURES = (IDLE, WALK, RUN, *_ACTIONS)
"""The clips that any body has."""


class ClipGenerator:
    def __init__(self, body: Body, rig: ControlRig) -> None:
        self.rig, self.metrics = rig, BodyMetrics(body, rig)
        metrics, self._avoidance = self.metrics, HeadAvoidance(body, rig) if len(rig.heads) > 1 else None
        self._makers: dict[str, Callable[[BodyMetrics], ProceduralClip]] = {
            IDLE: actions.idle,
            WALK: partial(_travel_clip, WALK),
            RUN: partial(_travel_clip, RUN),
            **_ACTIONS,
        }
        if metrics.having(ChainType.WING):
            self._makers[FLY] = _fly_clip
        long_tailed = any(tail.length > metrics.torso for tail in metrics.tails)
        paddled = metrics.sprawl > 0.5 and long_tailed and not metrics.legs.spindly.any() if metrics.legs else True
        if paddled or metrics.having(ChainType.FIN):
            self._makers[SWIM] = _swim_clip

    @property
    def clips(self) -> list[str]:
        return list(self._makers)

    @property
    def gaits(self) -> list[str]:
        return list(gaits_of(self.metrics))

    def clip(self, name: str) -> ProceduralClip:
        """A clip lasts a whole number of frames."""
        return self._heads_apart(self._makers[name](self.metrics))

    def usual_froude(self, name: str) -> float:
        return _usual_froude(self.metrics, name)

    def travel(self, speed: float, gait: str | None = None) -> ProceduralClip:
        """Generate travel at exactly this speed, in the gait that suits it unless one is named."""
        return self._heads_apart(_travel(self.metrics, speed, gait, lambda _, seconds: seconds))

    def rough_ground(self) -> HeightField:
        """Return hills that are as hard for this creature as they would be for any other."""
        metrics = self.metrics
        clear = min(metrics.stature, 2.5 * metrics.belly + 0.3 * metrics.stature) if metrics.legs else metrics.girth * 4
        return HeightField.rough(max(5 * metrics.stature, 3 * metrics.torso), 0.2 * clear)

    def _heads_apart(self, motion: ProceduralClip) -> ProceduralClip:
        if self._avoidance:
            self._avoidance.apply(motion.curves)
        return motion


def clip_title(name: str) -> str:
    return name.removesuffix("_loop").replace("_", " ").capitalize()


def _usual_froude(metrics: BodyMetrics, name: str) -> float:
    """Giants do not gallop, and neither sprawlers nor bipeds run as fast as a quadruped does."""
    energy = 0.6 + 0.8 * metrics.motion_style.energy
    if name == WALK:
        return 0.2 * energy
    top = 3.6 if metrics.pairs == 2 and metrics.sprawl < 0.5 else 1.8
    return max(top * energy / max(metrics.stature / 2, 1) ** 1.5, 0.6)


def _travel(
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
    return go(metrics, timing(None, go(metrics, 1.0).speed / speed))


def _travel_clip(name: str, metrics: BodyMetrics) -> ProceduralClip:
    def timing(stride: Stride | None, seconds: float) -> float:
        return _whole_frames(
            seconds, max(_FEWEST_FRAMES[name], math.ceil(_PLANTED_FRAMES / stride.duty) if stride else 0)
        )

    return _travel(metrics, metrics.speed(_usual_froude(metrics, name)), None, timing)


def _fly_clip(metrics: BodyMetrics) -> ProceduralClip:
    return flight.fly(metrics, _whole_frames(flight.beat_seconds(metrics), 8))


def _swim_clip(metrics: BodyMetrics) -> ProceduralClip:
    if metrics.crawls or metrics.drifts:
        return drifting.swim(metrics, _whole_frames(1.8 * metrics.tempo, 16))
    seconds = 0.65 * undulation.wave_length(metrics, True) / metrics.speed(0.5 + metrics.motion_style.energy)
    return undulation.swim(metrics, _whole_frames(seconds, 16))


def _whole_frames(seconds: float, fewest: int) -> float:
    return min(max(round(seconds * FRAME_RATE), fewest), 4 * FRAME_RATE) / FRAME_RATE
