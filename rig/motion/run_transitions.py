"""The clips that lead from standing to running and back."""

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import UP, Floats, Places, cross, length, places_of, smoothstep
from beastwright.rig.motion import knuckle_walking, undulation
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.footsteps import RootMotion, Steps, unsteady_steps
from beastwright.rig.motion.gaits import hand_stride
from beastwright.rig.motion.gestures import dip, pulse
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.transitions import blank_like, lower_to_reach, overlay, splay_and_clear_floor, stance

_RAMP, _SHORTEST_RAMP = 1.7, 0.75  # The change of speed takes so many strides, or so many seconds.
_WIND_UP, _SETTLING = 0.45, 0.6  # strides at rest, before a start and after a stop


def run_start(metrics: BodyMetrics, run: ProceduralClip) -> ProceduralClip:
    """It gathers itself back and down, and then drives forward with its head low."""
    curves, strides, motion = _change_speed(metrics, run, starting=True)
    accents = blank_like(curves)
    winding, driving = pulse(accents, 0, 0.2, 0.42), pulse(accents, 0.18, 0.42, 0.85)
    accents["body"][:] += np.outer(metrics.stature * (0.08 * driving - 0.12 * winding), metrics.way)
    _pitch(accents, 0.6 * winding + driving * (1 if metrics.pairs < 2 else -0.3), 0.2 * winding + 0.1 * driving)
    for head in metrics.heads:
        accents.swing(head.neck, accents.vectors(0.3 * winding * head.neck_freedom))
    for tail in metrics.tails if metrics.legs else ():
        accents.swing(tail, accents.vectors(0.3 * winding))
    overlay(curves, accents)
    return _finish_change(curves, run, strides, motion, "run start")


def run_stop(metrics: BodyMetrics, run: ProceduralClip) -> ProceduralClip:
    """It sits back against its speed with its head up, and then rocks forward and settles."""
    curves, strides, motion = _change_speed(metrics, run, starting=False)
    accents = blank_like(curves)
    braking, rocking = pulse(accents, 0.05, 0.45, 0.78), pulse(accents, 0.55, 0.78, 1)
    braking *= 0.3 + 0.7 * metrics.lankiness
    accents["body"][:] += np.outer(metrics.stature * (0.06 * rocking - 0.14 * braking), metrics.way)
    _pitch(accents, 0.3 * rocking - 1.2 * braking, (0.14 + 0.06 * metrics.weight) * braking + 0.05 * rocking)
    for head in metrics.heads:
        free = head.neck_freedom
        accents.swing(head.neck, accents.vectors(free * (0.25 * rocking - 0.2 * braking)))
    for tail in metrics.tails if metrics.legs else ():
        free = min(metrics.stature / tail.length, 0.5 * tail.length / metrics.girth, 1)
        accents.bend(tail, accents.vectors(0.9 * free * pulse(accents, 0.15, 0.55, 0.95)))
    for name, (_, _, arm) in metrics.arms.items():
        if name not in metrics.touching_limbs:
            accents[name][:] += np.outer(braking, float(length(arm)) * np.array([0, 0.3, 0.25]))
    overlay(curves, accents)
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
    if metrics.slithers:  # It stands in the same curves as the run begins in.
        cycles = cycles * max(round(float(np.ptp(cycles))), 1) / np.ptp(cycles)
        curves.values[:] = metrics.neutral_values
        undulation.coil(curves, cycles)
    curves.values += pace(strides)[:, None, None] * (run.in_place(cycles * run.seconds) - curves.values)
    return curves, strides, RootMotion(at, pace, starting, not starting)


def _pitch(curves: ControlCurves, leans: Floats, crouches: Floats) -> None:
    """Tip the body along its way by fractions of what it can, and lower it by fractions of its stature."""
    metrics = curves.metrics
    if metrics.slithers:
        curves.bend(metrics.spine, curves.vectors(0.7 * max(metrics.pitch, 0.2) * np.minimum(leans, 0.6)))
        return
    if metrics.crawls:  # It lies on the floor, and can only bow.
        curves.bend(metrics.spine, np.outer(0.4 * leans * metrics.upright, cross(UP, metrics.way)))
        return
    most = 0.45 if metrics.drifts else 0.25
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
        _meet(curves, footfalls, steps, run.first_pose, motion.starts_at_rest)
        lower_to_reach(curves, footfalls, steps)
    splay_and_clear_floor(curves)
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
