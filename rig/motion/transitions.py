"""The clips that lead from standing to running and back, and that turn on the spot."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import UP, Floats, Places, cross, length, places_of, smoothstep
from beastwright.rig.motion import floor_clearance, knuckle_walking, secondary_motion, tentacles, undulation
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.footsteps import RootMotion, Steps, unsteady_steps
from beastwright.rig.motion.gaits import chosen_gait, hand_stride, plan_stride
from beastwright.rig.motion.gestures import begin, dip, pulse
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.postures import turn_heads
from beastwright.rig.motion.procedural_clip import ProceduralClip

_QUARTER_TURN = math.pi / 2
_RAMP, _SHORTEST_RAMP = 1.7, 0.75  # The change of speed takes so many strides, or so many seconds.
_WIND_UP, _SETTLING = 0.45, 0.6  # strides at rest, before a start and after a stop
_TURNING_FROUDE = 0.1
_TURN_LEAD = 0.35  # strides for which the feet step before the root turns, and after
_TURN_EASE = 0.25  # of a turn, at each end
_LONGEST_TURN, _FEWEST_STEP_FRAMES = 2.2, 7  # seconds, unless a stride would then have fewer frames than this


def stance(metrics: BodyMetrics, frames: int) -> ControlCurves:
    """Return the opening stance of the actions, with a sample at each frame."""
    curves = begin(metrics, frames / FRAME_RATE, frames)
    curves.values[:] = curves.values[0]
    return curves


def run_start(metrics: BodyMetrics, run: ProceduralClip) -> ProceduralClip:
    """It gathers itself back and down, and then drives forward with its head low."""
    curves, strides, motion = _change_speed(metrics, run, starting=True)
    winding, driving = pulse(curves, 0, 0.2, 0.42), pulse(curves, 0.18, 0.42, 0.85)
    curves["body"][:] += np.outer(metrics.stature * (0.08 * driving - 0.12 * winding), metrics.way)
    _pitch(curves, 0.6 * winding + driving * (1 if metrics.pairs < 2 else -0.3), 0.2 * winding + 0.1 * driving)
    for head in metrics.heads:
        curves.swing(head.neck, curves.vectors(0.3 * winding * min(0.7 * head.neck.length / metrics.girth, 1)))
    return _finish_change(curves, run, strides, motion, "run start")


def run_stop(metrics: BodyMetrics, run: ProceduralClip) -> ProceduralClip:
    """It sits back against its speed with its head up, and then rocks forward and settles."""
    curves, strides, motion = _change_speed(metrics, run, starting=False)
    braking, rocking = pulse(curves, 0.05, 0.45, 0.78), pulse(curves, 0.55, 0.78, 1)
    curves["body"][:] += np.outer(metrics.stature * (0.06 * rocking - 0.14 * braking), metrics.way)
    _pitch(curves, 0.3 * rocking - 1.2 * braking, (0.14 + 0.06 * metrics.weight) * braking + 0.05 * rocking)
    for head in metrics.heads:
        free = min(0.7 * head.neck.length / metrics.girth, 1)
        curves.swing(head.neck, curves.vectors(free * (0.25 * rocking - 0.2 * braking)))
    for tail in metrics.tails if metrics.legs else ():
        curves.bend(tail, curves.vectors(0.9 * min(metrics.stature / tail.length, 1) * pulse(curves, 0.15, 0.55, 0.95)))
    for name, (_, _, arm) in metrics.arms.items():
        if name not in metrics.touching_limbs:
            curves[name][:] += np.outer(braking, float(length(arm)) * np.array([0, 0.3, 0.25]))
    return _finish_change(curves, run, strides, motion, "run stop")


def _change_speed(
    metrics: BodyMetrics, run: ProceduralClip, starting: bool
) -> tuple[ControlCurves, Floats, RootMotion]:
    """Blend the stance with the run by the pace. Times are in strides from the moment at which the run is joined."""
    ramp, sign = max(_RAMP, _SHORTEST_RAMP / run.seconds) if metrics.legs else 2.0, -1 if starting else 1
    clock = run.seconds if metrics.legs else min(run.seconds, 0.7 * metrics.tempo)
    curves = stance(metrics, round((ramp + (_WIND_UP if starting else _SETTLING)) * clock * FRAME_RATE))
    strides = (curves.fractions - starting) * curves.seconds / clock

    def pace(times: Floats) -> Floats:
        return smoothstep(ramp, 0, sign * times)

    def at(times: Floats) -> tuple[Places, Floats]:
        slowed = np.clip(sign * times / ramp, 0, 1)
        gone = sign * (np.minimum(sign * times, 0) + ramp * (slowed - slowed**3 + slowed**4 / 2))
        return gone * run.speed * clock * places_of(metrics.way), 0 * times

    gone = (at(strides)[0] / places_of(metrics.way)).real
    # With no legs to keep a rhythm, the wave or the pull goes by the distance.
    cycles = strides if metrics.legs else gone / (run.speed * run.seconds)
    curves.values += pace(strides)[:, None, None] * (run.in_place(cycles * run.seconds) - curves.values)
    return curves, strides, RootMotion(at, pace, starting, not starting)


def _pitch(curves: ControlCurves, leans: Floats, crouches: Floats) -> None:
    """Tip the body along its way by fractions of what it can, and lower it by fractions of its stature."""
    metrics = curves.metrics
    if metrics.slithers:
        curves.bend(metrics.spine, curves.vectors(0.7 * max(metrics.pitch, 0.2) * np.minimum(leans, 0.6)))
        return
    most = 0.25 * (1 + metrics.afloat)
    if metrics.legs and (metrics.pairs > 1 or metrics.sidesteps):
        most = min(0.2, 0.25 * metrics.belly / (float(np.ptp(metrics.legs.ankles @ metrics.way)) + 1e-9))
    curves["body_turn"][:] += np.outer(most * leans, cross(UP, metrics.way))
    curves.add("body", y=-dip(metrics, 1.0) * crouches)


def _finish_change(
    curves: ControlCurves, run: ProceduralClip, strides: Floats, motion: RootMotion, title: str
) -> ProceduralClip:
    metrics, gone = curves.metrics, (motion.at(strides)[0] / places_of(curves.metrics.way)).real
    if (legs := metrics.legs) and (footfalls := run.footfalls):
        steps = unsteady_steps(footfalls.stride, places_of(legs.ankles), footfalls.middles, strides, motion)
        footfalls.write(curves.values, steps)
        _meet(curves, footfalls, steps, run.in_place(np.zeros(1))[0], motion.starts_at_rest)
        _keep_in_reach(curves, footfalls, steps)
    _settle(curves)
    if metrics.knuckles and run.footfalls:
        places = knuckle_walking.hand_places(metrics)
        steps = unsteady_steps(hand_stride(run.footfalls.stride), places, places, strides, motion)
        knuckle_walking.plant_hands(curves, steps, smoothstep(0.05, 0.75, motion.pace(strides)))
    curves["root"][:, 2] = gone - gone[0]
    return ProceduralClip(curves, title, aloft=metrics.afloat)


def _meet(curves: ControlCurves, footfalls: Footfalls, steps: Steps, pose: Floats, at_end: bool) -> None:
    """Give the feet a pose at one end of the clip. Each makes up what it lacks while it is in the air."""
    progress = (steps.laps + steps.swung) * (1 if at_end else -1)
    end = -1 if at_end else 0
    lifted = np.ceil(progress[end]) - 1
    weights = smoothstep(0, 1, (progress - lifted) / (progress[end] - lifted))
    curves.values[:, footfalls.controls] += weights[:, None, :, None] * (pose - curves.values[end])[footfalls.controls]


def _keep_in_reach(curves: ControlCurves, footfalls: Footfalls, steps: Steps) -> None:
    """Lower the body wherever a planted foot would be out of reach."""
    assert curves.metrics.legs
    hips = curves.solve().positions[:, curves.metrics.legs.sockets]
    drops = np.maximum(footfalls.overreach(steps, curves.values, hips, 0.99).max(axis=1), 0)
    apart = np.subtract.outer(curves.fractions, curves.fractions)
    eased = (drops * np.exp(-((apart / 0.12) ** 2))).max(axis=1)
    curves.add("body", y=-eased * smoothstep(0, 0.08, np.minimum(curves.fractions, 1 - curves.fractions)))


def _settle(curves: ControlCurves) -> None:
    metrics = curves.metrics
    if metrics.slithers:
        undulation.rest_on_floor(curves)
        return
    if metrics.crawls or metrics.drifts:
        tentacles.lay_on_floor(curves)
    floor_clearance.settle(curves, 0.004 * metrics.size * bool(metrics.legs))


def turn(metrics: BodyMetrics, side: int) -> ProceduralClip:
    """Turn a quarter to the left (1) or the right (-1). The head leads, the body curves after it, and the tail lags."""
    curves, yaws = _step_round(metrics, metrics.legs, side) if metrics.legs else _wheel_round(metrics, side)
    leading, curving = side * pulse(curves, 0, 0.25, 0.95), side * pulse(curves, 0.03, 0.42, 1)
    turn_heads(curves, 0.85 * leading)
    for torso in metrics.front_torsos:
        if torso.name not in metrics.bearing:
            curves.bend(torso, curves.vectors(y=0.45 * leading / len(metrics.front_torsos)))
    for tail in metrics.tails:
        curves.bend(tail, curves.vectors(y=-0.8 * side * pulse(curves, 0.05, 0.55, 1)))
    if metrics.afloat:
        curves.add("body_turn", z=-0.35 * curving)
    for tentacle in metrics.having(ChainType.TENTACLE).values():
        curves.bend(tentacle, curves.vectors(y=-0.7 * curving))
    curves.add("body_turn", y=yaws)  # so that the loose parts lag behind the turn
    secondary_motion.follow_through(curves, secondary_motion.LOOSE_ON_FLOOR)
    curves.add("body_turn", y=-yaws)
    _settle(curves)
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
    seconds = min(0.55 * metrics.tempo * span, _LONGEST_TURN * metrics.tempo)
    curves = stance(metrics, round(max(seconds * FRAME_RATE, _FEWEST_STEP_FRAMES * span)))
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
    curves.add("body", -0.04 * metrics.stature * lifted, -dip(metrics, 0.05) * np.abs(curving))
    if metrics.pairs == 1 or metrics.upright:
        curves.bend(metrics.spine, curves.vectors(y=0.45 * curving))
    elif not metrics.long_bodied:
        bend = 0.5 * min(metrics.stature / metrics.torso, 1) * (1 - 0.6 * legs.spindly.mean()) * curving
        curves.bend(metrics.spine, curves.vectors(y=bend))
        curves.add("body_turn", y=-0.4 * bend, z=-0.1 * bend)
    if len(legs.names) == 1:  # it hops round
        curves.add("body", y=curves.values[:, legs.goals[0], 1])
    _keep_in_reach(curves, footfalls, steps)
    return curves, at(strides)[1]


def _wheel_round(metrics: BodyMetrics, side: int) -> tuple[ControlCurves, Floats]:
    curves = stance(metrics, round(1.4 * metrics.tempo * FRAME_RATE))
    turned, curving = _turned(1.2 * curves.fractions - 0.1), pulse(curves, 0, 0.42, 1)
    if metrics.slithers:
        curves.values[:] = metrics.ease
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
