"""Travel over the floor with no legs and no backbone to wave: on tentacles, or else in hops."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, length, places_of, smoothstep, unit
from beastwright.rig.motion import floor_contact, secondary_motion
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_postures import lean_into_way
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, swing
from beastwright.rig.skeleton import WorldPose

_SAMPLES = 32
_DUTY = 0.6
_PULL = 0.24  # A grip is held for this much travel, relative to the distance from the tentacle's root.
_HUMPS = np.linspace(0, 1.7, 35)  # radians of slope
_CARRIED, _LIFT = 0.05, 0.07  # These heights of the body and of a reaching tentacle are relative to the same distance.
_HOP_LENGTH, _HOP_HEIGHT, _HOP_STANCE = 0.9, 0.3, 0.45  # relative to its stature, and as a fraction of a hop
_LOOSE = (ChainType.EAR, ChainType.WING, ChainType.FIN, ChainType.TAIL, *secondary_motion.ORNAMENTS)


def stride_length(metrics: BodyMetrics) -> float:
    stride_scale = metrics.motion_style.stride_scale
    if metrics.grips:
        return stride_scale * _PULL * _shortest_reach(metrics) / _DUTY
    return stride_scale * _HOP_LENGTH * metrics.stature


def crawl(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    curves = ControlCurves(metrics, seconds, _SAMPLES, True)
    lean_into_way(curves)
    if metrics.grips:
        _pull(curves)
    else:
        _hop(curves)
    floor_contact.clear_floor(curves)
    return ProceduralClip(curves, "crawl" if metrics.grips else "hop", stride_length(metrics) / seconds)


def _shortest_reach(metrics: BodyMetrics) -> float:
    return min(
        float(length(metrics.bend_chains[name].spans[:grip].sum(axis=0))) for name, grip in metrics.grips.items()
    )


def _pull(curves: ControlCurves) -> None:
    """The tentacles take turns in a star pattern. Those ahead pull, and those behind push."""
    metrics, motion_style, reach = curves.metrics, curves.metrics.motion_style, _shortest_reach(curves.metrics)
    height = _CARRIED * (1.4 - 0.8 * motion_style.crouch) + 0.03 * motion_style.bounce * (1 + curves.wave(2))
    curves.add("body", y=reach * height)
    curves.add("body_turn", y=0.12 * motion_style.swagger * curves.wave() * metrics.upright)
    if metrics.upright:  # the top lags behind each pull
        curves.bend(metrics.spine, np.outer(0.06 * curves.wave(2, 0.2) - 0.12, cross(UP, metrics.way)))
    secondary_motion.sway_tail(curves, 1, 0.6)
    secondary_motion.follow_through(curves, _LOOSE)
    floor_contact.clear_floor(curves)
    world_pose, count = curves.solve(), len(metrics.grips)
    tentacles = [metrics.bend_chains[name] for name in metrics.grips]
    order = np.argsort(np.argsort([np.angle(places_of(tentacle.spans.sum(axis=0))) for tentacle in tentacles]))
    tips = []
    for tentacle, turn in zip(tentacles, order.tolist(), strict=True):
        phases = (curves.fractions - turn * max((count - 1) // 2, 1) / count) % 1
        tips.append(_reach_and_grip(curves, world_pose, tentacle, phases))
    world_pose = curves.solve()
    for tentacle, tip in zip(tentacles, tips, strict=True):  # The joints of a long chain share turns, and so miss.
        carried = world_pose.rotations[:, curves.rig.skeleton.parents[tentacle.joints[0]]]
        curves[tentacle.end][:] += rotate(inverse(carried), tip - world_pose.positions[:, tentacle.joints[-1]])


def _reach_and_grip(curves: ControlCurves, world_pose: WorldPose, tentacle: BendChain, phases: Floats) -> Floats:
    """The part before the grip shortens by rising in a hump, and the rest keeps still. Returns the tip's goal."""
    metrics, skeleton, grip = curves.metrics, curves.rig.skeleton, curves.metrics.grips[tentacle.name]
    near, far = tentacle.spans[:grip], tentacle.spans[grip:]
    away, reach = unit(near.sum(axis=0) * (1, 0, 1)), float(length(near.sum(axis=0)))
    hinge, contact = cross(away, UP), _DUTY * stride_length(metrics)
    swung = np.maximum(phases - _DUTY, 0) / (1 - _DUTY)
    ahead = stride_length(metrics) * (_DUTY / 2 - phases + smoothstep(0.1, 0.9, swung))
    lifts = np.sin(np.pi * swung) * (0.6 + 0.8 * metrics.motion_style.energy)
    drawn_in = 0.62 * contact * abs(float(away @ metrics.way)) + 0.05 * reach
    goals = skeleton.positions[tentacle.joints[grip]] - drawn_in * away + np.outer(ahead, metrics.way)
    goals[:, 1] = 1.1 * tentacle.radii[grip] + _LIFT * reach * lifts
    chords = goals - world_pose.positions[:, tentacle.joints[0]]

    middles = (tentacle.fractions[1 : grip + 1] + tentacle.fractions[:grip]) / 2 / tentacle.fractions[grip]
    slopes = np.outer(np.sin(math.tau * (0.1 + 0.8 * middles)), hinge)
    sizes = length(rotate(from_rotvec(_HUMPS[:, None, None] * slopes), near).sum(axis=1))
    shortening = slice(sizes.argmax(), None)
    humps = from_rotvec(np.interp(-length(chords), -sizes[shortening], _HUMPS[shortening])[:, None, None] * slopes)
    yaws = from_rotvec(np.outer(np.angle(places_of(chords) / places_of(away)), UP))[:, None]
    humps = multiply(yaws, humps)
    humps = multiply(from_rotvec(swing(rotate(humps, near).sum(axis=1), chords))[:, None], humps)
    curls = from_rotvec(0.5 * lifts[:, None, None] ** 2 * np.outer(np.linspace(0.4, 1, len(far)), hinge))
    carried = world_pose.rotations[:, skeleton.parents[tentacle.joints[0]], None]
    curves.set_shape(tentacle, multiply(inverse(carried), np.concatenate([humps, curls], axis=1)))
    tips: Floats = goals + rotate(curls, far).sum(axis=1)
    return tips


def _hop(curves: ControlCurves) -> None:
    """The body stays behind while it is on the floor, and catches up with the root in the air."""
    metrics, motion_style = curves.metrics, curves.metrics.motion_style
    flown = np.maximum(curves.fractions - _HOP_STANCE, 0) / (1 - _HOP_STANCE)
    ahead = stride_length(metrics) * (_HOP_STANCE / 2 - curves.fractions + smoothstep(0, 1, flown))
    curves["body"][:] += np.outer(ahead, metrics.way)
    curves.add("body", y=_HOP_HEIGHT * metrics.stature * (0.5 + motion_style.bounce) * np.sin(np.pi * flown))
    bow = 0.3 * motion_style.crouch + (0.15 + 0.3 * motion_style.swagger) * curves.wave(1, 0.05)
    curves.bend(metrics.spine, np.outer(bow, cross(UP, metrics.way)))
    secondary_motion.sway_tail(curves, 1, 0.6)
    secondary_motion.follow_through(curves)
