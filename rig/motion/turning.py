"""Quarter turns on the spot. The root carries the yaw."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, Places, places_of, smoothstep
from beastwright.rig.motion import secondary_motion, tentacles, undulation
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import hold_wings_clear
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.footsteps import RootMotion, unsteady_steps
from beastwright.rig.motion.gaits import chosen_gait, plan_stride
from beastwright.rig.motion.gestures import dip, pulse
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.transitions import lower_to_reach, splay_and_clear_floor, stance
from beastwright.rig.motion.travel_postures import look_aside

_QUARTER_TURN = math.pi / 2
_TURNING_FROUDE = 0.1
_TURN_LEAD = 0.35  # strides for which the feet step before the root turns, and after
_TURN_EASE = 0.25  # of a turn, at each end
_STRIDE_SECONDS = 0.48  # at an average tempo
_LONGEST_TURN, _FEWEST_STEP_FRAMES = 1.6, 7  # seconds, unless a stride would then have fewer frames than this


def turn(metrics: BodyMetrics, side: int) -> ProceduralClip:
    """Turn a quarter to the left (1) or the right (-1). The head leads, the body curves after it, and the tail lags."""
    curves, yaws = _step_round(metrics, metrics.legs, side) if metrics.legs else _wheel_round(metrics, side)
    leading, curving = side * pulse(curves, 0, 0.25, 0.95), side * pulse(curves, 0.03, 0.42, 1)
    look_aside(curves, 0.85 * leading)
    for torso in metrics.legless_front_torsos:
        curves.bend(torso, curves.vectors(y=0.45 * leading / len(metrics.front_torsos)))
    for tail in metrics.tails:
        curves.bend(tail, curves.vectors(y=-0.8 * side * pulse(curves, 0.05, 0.55, 1)))
        curves.swing(tail, curves.vectors(0.25 * bool(metrics.legs) * np.sqrt(np.abs(curving))))
    hold_wings_clear(curves, 1.2 * np.abs(curving))
    if metrics.afloat:
        curves.add("body_turn", z=-0.35 * curving)
    for tentacle in metrics.having(ChainType.TENTACLE).values():
        curves.bend(tentacle, curves.vectors(y=-0.7 * curving))
    curves.add("body_turn", y=yaws)  # so that the loose parts lag behind the turn
    secondary_motion.follow_through(curves, secondary_motion.LOOSE_ON_FLOOR)
    curves.add("body_turn", y=-yaws)
    splay_and_clear_floor(curves)
    curves["root_turn"][:, 1] = yaws
    return ProceduralClip(curves, "turn left" if side > 0 else "turn right", aloft=metrics.afloat)


def _turned(fractions: Floats) -> Floats:
    """Rise from 0 to 1 at an even rate, with eased ends."""
    fractions, ease = fractions.clip(0, 1), _TURN_EASE
    slowed = np.maximum(ease - fractions, 0) ** 2 - np.maximum(fractions - 1 + ease, 0) ** 2
    turned: Floats = (fractions - ease / 2 + slowed / (2 * ease)) / (1 - ease)
    return turned


def _step_round(metrics: BodyMetrics, legs: LegTable, side: int) -> tuple[ControlCurves, Floats]:
    """It takes as many strides as the foot that has furthest to go needs. Returns the curves and the root's yaws."""
    ahead, aside = (metrics.varied(heading) for heading in (0, side * _QUARTER_TURN))
    gait = chosen_gait(aside, _TURNING_FROUDE)._replace(duty=(0.58, 0.58))
    gait = gait._replace(ahead=0.5) if 1 < metrics.pairs < 5 else gait
    forward, stride = (plan_stride(each, legs, gait, _TURNING_FROUDE) for each in (ahead, aside))
    out, _, along = np.abs(legs.ankles).max(axis=0)
    count = max(_QUARTER_TURN * max(along / stride.length, out / forward.length) / (1 - _TURN_EASE), 1.4)
    span = count + 2 * _TURN_LEAD
    seconds = min(_STRIDE_SECONDS * metrics.tempo * span, _LONGEST_TURN * metrics.tempo)
    curves = stance(metrics, round(max(seconds * FRAME_RATE, (_FEWEST_STEP_FRAMES - 2 * metrics.long_bodied) * span)))
    strides = span * curves.fractions - _TURN_LEAD
    first = stride.phases[np.lexsort((legs.pairs, side * legs.sides))[-1]]  # the inner forefoot steps first
    stride = stride._replace(phases=(stride.phases - first - stride.duty - _TURN_LEAD + 0.15) % 1)

    def pace(times: Floats) -> Floats:
        return smoothstep(-0.3, 0.5, np.minimum(times, count - times))

    def at(times: Floats) -> tuple[Places, Floats]:
        return np.zeros(times.shape, complex), side * _QUARTER_TURN * _turned(times / count)

    footfalls = Footfalls(aside, legs, stride, _TURNING_FROUDE, curves.seconds / span)
    steps = unsteady_steps(stride, places_of(legs.ankles), footfalls.middles, strides, RootMotion(at, pace, True, True))
    footfalls.write(curves.values, steps._replace(pace=0 * steps.pace))
    curving = side * pulse(curves, 0.03, 0.42, 1)
    lifted = (np.sin(np.pi * steps.swung) * steps.vigour * legs.sides).mean(axis=1)
    curves.add("body", -0.04 * metrics.stature * lifted, dip(metrics, 0.2) * (metrics.squat - 0.25) * np.abs(curving))
    if metrics.pairs == 1 or metrics.upright:
        curves.bend(metrics.spine, curves.vectors(y=0.45 * curving))
    elif not metrics.long_bodied:
        bend = 0.5 * min(metrics.stature / metrics.torso, 1) * (1 - 0.6 * legs.spindly.mean()) * curving
        curves.bend(metrics.spine, curves.vectors(y=bend))
        curves.add("body_turn", y=-0.4 * bend, z=-0.1 * bend)
    if len(legs.names) == 1:  # it hops round
        curves.add("body", y=curves.values[:, legs.goals[0], 1])
    lower_to_reach(curves, footfalls, steps)
    return curves, at(strides)[1]


def _wheel_round(metrics: BodyMetrics, side: int) -> tuple[ControlCurves, Floats]:
    curves = stance(metrics, round(1.4 * metrics.tempo * FRAME_RATE))
    turned, curving = _turned(1.2 * curves.fractions - 0.1), pulse(curves, 0, 0.42, 1)
    if metrics.slithers:
        curves.values[:] = metrics.neutral_values
        undulation.coil(curves, turned)
    elif metrics.swims:
        undulation.beat_tail(curves, 2, 0.6 * curving)
    elif metrics.grips:
        tentacles.flare(curves, 0.25 * curving * (1 + curves.wave(3)))
    elif metrics.crawls:
        turned = smoothstep(0.3, 0.7, curves.fractions)
        curves.add("body", y=metrics.stature * turned * (1 - turned))
    curves.bend(metrics.spine, curves.vectors(y=0.7 * side * curving))
    curves.add("body_turn", y=-0.2 * side * curving * (not metrics.upright))
    return curves, side * _QUARTER_TURN * turned
