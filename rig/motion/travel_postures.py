"""The posture that shows which way a creature is going, when that is not its usual way."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, places_of, points_of, smoothstep
from beastwright.rig.motion.control_curves import ControlCurves

_LEGGED_BANK, _FLOATING_BANK, _SOFT_LEAN = 0.16, 0.4, 0.6  # radians
_SPLAYS = 0.24, 0.1  # of the range of the pole of a foreleg, and of a hind leg
_GLANCE = 0.55  # radians toward the side that it steps to


def lean_into_way(curves: ControlCurves) -> None:
    """Backing away, it draws its head in and lowers its tail. Going sideways, it banks and looks that way."""
    metrics = curves.metrics
    if metrics.heading == metrics.usual_heading:
        return
    side, backing = float(metrics.way[0]), float(metrics.way[2] < 0)
    tipping = cross(UP, metrics.way)
    if metrics.afloat:
        curves["body_turn"][:] += _FLOATING_BANK * (1 - 0.4 * backing) * tipping
    elif metrics.crawls and metrics.upright:
        curves.bend(metrics.spine, _SOFT_LEAN * tipping[None])
    elif metrics.legs and not metrics.long_bodied:
        curves["body_turn"][:] += _LEGGED_BANK * (1 - 0.6 * metrics.sprawl) * (1 - 0.4 * backing) * tipping
        curves["body"][:] += 0.05 * metrics.stature * metrics.way
    for head in metrics.heads:
        free = head.neck_freedom
        curves.swing(head.neck, free * curves.vectors(-0.4 * backing))
        curves.add(head.controls.turn, 0.3 * backing * free)
    look_aside(curves, np.full(len(curves.fractions), _GLANCE * side))
    for tail in metrics.tails if not metrics.slithers else ():
        curves.bend(tail, curves.vectors(-0.35 * backing * min(metrics.stature / tail.length, 1), 0.7 * side))
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(-0.5 * backing))


def splay_joints(curves: ControlCurves) -> None:
    """Turn the knees and elbows out as the body sinks, so that they pass beside it."""
    metrics, rig = curves.metrics, curves.rig
    if (legs := metrics.legs) and rig.legs and not metrics.knuckles:
        poles, sunk = rig.legs.limbs.whole.poles, smoothstep(0.06, 0.3, -curves["body"][:, 1] / metrics.stature)
        # A leg zigzags, so its pole may be at a joint that goes in as the elbow or the knee goes out.
        elbows = legs.sockets + 1 + legs.fore * (legs.feet - legs.sockets > 2)
        signs = (-1.0) ** (np.array([rig.controls[pole].joint for pole in poles]) - elbows)
        outward = (
            signs
            * np.where(legs.fore, *_SPLAYS)
            * rig.limits[1, poles, 0]
            * legs.sides
            * (1 - legs.spindly)
            * (1 - metrics.sprawl)
        )
        curves.values[:, poles, 0] = np.outer(sunk, outward)


def look_aside(curves: ControlCurves, yaws: Floats) -> None:
    """Look `yaws` (samples,) radians to the left."""
    for head in curves.metrics.heads:
        gaze = head.controls.gaze
        turned = points_of(places_of(gaze) * np.exp(1j * yaws), gaze[1])
        curves[head.controls.look][:] += turned - gaze
