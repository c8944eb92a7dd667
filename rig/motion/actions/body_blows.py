"""Blows with the head, the tail or the whole body."""

import math

import numpy as np

from beastwright.core.vectors import LEFT, UP, Floats, smoothstep, unit
from beastwright.rig.motion.actions.character import is_arthropod, is_erect, is_sting, settling, vigour
from beastwright.rig.motion.actions.part_postures import (
    bristle,
    every_jaw,
    hold_head,
    hold_heads,
    hold_wings,
    reach_hands,
    swing_tails,
    turn_heads,
)
from beastwright.rig.motion.actions.torso_postures import (
    bow,
    crouch,
    curl,
    face_forward,
    flex,
    incline,
    lift_abdomen,
    rise,
)
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import flatten_ears, in_turn, lunge, open_jaws, pulse
from beastwright.rig.motion.leg_poses import leading_leg, step_and_return, swivel

IMPACT = 0.43
"""A blow lands at this fraction of its clip."""
_RELEASE = 0.3
_GAPE = (0.16, 0.35), (0.36, 1.1), (0.44, 1.05), (0.52, 0)


def blow(curves: ControlCurves) -> tuple[Floats, Floats]:
    """Return the strengths of the slow wind-up, and of the fast strike that overshoots and settles."""
    return curves.eased((0.24, 0.95), (_RELEASE, 1), (IMPACT, 0)), settling(curves, _RELEASE, IMPACT + 0.02, 0.6)


def close_in(curves: ControlCurves, winding: Floats, striking: Floats, distance: float = 1.0) -> None:
    """Draw back, and throw the weight forward on to a leading foot."""
    metrics = curves.metrics
    reach = distance * lunge(metrics) * (0.8 + 0.5 * metrics.motion_style.stride) * (0.4 if metrics.slithers else 1)
    curves.add("body", z=reach * (1.25 * striking - 0.7 * winding))
    if (legs := metrics.legs) and metrics.pairs < 3 and len(legs.names) > 1:
        step_and_return(curves, np.outer(leading_leg(legs), (0, 0, 2 * reach)), _RELEASE - 0.03, 0.68, 0.17)
    flatten_ears(curves, np.maximum(winding, striking))


def bite(curves: ControlCurves) -> None:
    metrics, (winding, striking) = curves.metrics, blow(curves)
    if metrics.slithers:
        face_forward(curves, striking)
        rise(curves, 0.6 * winding)
        flex(curves, -0.5 * winding)
        incline(curves, metrics.spine, striking, 0.55 * smoothstep(0, 0.5, metrics.spine.fractions[1:]))
    elif is_arthropod(metrics):  # It rears to bring its fangs down from above.
        bow(curves, 0.6 * striking)
        rise(curves, 0.5 * winding)
    else:
        crouch(curves, 0.55 * winding + 0.15 * striking)
        bow(curves, 0.4 * striking - 0.25 * winding)
    close_in(curves, winding, striking, 1.25)
    for head, own in in_turn(curves, 0.3):
        drawn, thrust = blow(own)
        hold_head(own, head, 0.8 * drawn, 1.35, -0.15)
        hold_head(own, head, thrust, 0.4 if is_erect(metrics) else 0.05, 0.12)
        own.add(head.controls.turn, z=0.3 * own.wave(6) * pulse(own, 0.48, 0.6, 0.8))  # It worries what it holds.
        open_jaws(own, head.jaws, own.eased(*_GAPE))
        if head.jaws:
            own.mark("strike", IMPACT + 0.05, head.controls.chain)
    open_jaws(curves, metrics.mouths, curves.eased(*_GAPE))
    for mouth in metrics.mouths[:1]:
        curves.mark("strike", IMPACT + 0.05, curves.rig.controls[mouth].chain)
    _counterbalance(curves, winding, striking)


def gore(curves: ControlCurves) -> None:
    """It charges with its horns level, and tosses them."""
    metrics, (winding, striking) = curves.metrics, blow(curves)
    lowered, tossed = curves.eased((0.22, 1), (0.46, 1), (0.58, 0)), settling(curves, 0.46, 0.58, 0.68)
    bow(curves, (1.1 if is_erect(metrics) else 0.6) * lowered - 0.15 * tossed)
    crouch(curves, 0.25 * winding)
    close_in(curves, winding, striking, 1.3)
    hold_heads(curves, lowered, -0.25, -1.3)
    hold_heads(curves, tossed, 0.9, 0.45)
    turn_heads(curves, 0.3 * tossed, 0.5 * tossed)
    _counterbalance(curves, winding, striking)
    curves.mark("strike", IMPACT + 0.04, next(head.controls.chain for head in metrics.heads if head.horned))


def sting(curves: ControlCurves) -> None:
    metrics, (winding, striking) = curves.metrics, blow(curves)
    bow(curves, striking - 0.3 * winding)
    hold_heads(curves, np.maximum(striking, 0), -0.1, -0.1)
    close_in(curves, winding, striking, 0.7)
    for tail in filter(is_sting, metrics.tails):
        curves.bend(tail, curves.vectors(-0.5 * winding))
        incline(curves, tail, striking, 1.25 + 2.5 * tail.fractions[1:] ** 0.8, math.pi, sharpest=1.0)
        curves.mark("strike", IMPACT, tail.name)
    reach_hands(curves, (np.maximum(winding, striking), (0.7, 0.1, 0.5)), grip=-winding)


def whip_tail(curves: ControlCurves) -> None:
    """It swings its hindquarters round to its left, and the tail follows."""
    metrics, (winding, striking) = curves.metrics, blow(curves)
    tail = max((tail for tail in metrics.tails if not is_sting(tail)), key=lambda tail: tail.length)
    crouch(curves, 0.3 * winding + 0.25 * striking)
    flex(curves, yaw=0.6 * striking - 0.4 * winding)
    turn_heads(curves, 0.9 * striking - 0.4 * winding)
    swivel(curves, -1.15 * min(vigour(metrics), 1) * curves.eased((0.26, 0), (0.46, 1), (0.62, 1), (0.94, 0)))
    lifted = np.maximum(winding, 0) + 0.8 * pulse(curves, _RELEASE, IMPACT, 0.95)
    whipped = settling(curves, _RELEASE, IMPACT + 0.05, 0.6)
    for each in metrics.tails:
        if metrics.slithers:  # It has no hips to swing, and brings its tail over its back.
            curl(curves, each, 1.4 * winding + 3.4 * np.maximum(whipped, 0), unit(LEFT - 0.45 * UP))
        else:
            curves.bend(each, curves.vectors(0.75 * lifted))
            curl(curves, each, (1.3 * winding - 2.6 * whipped) / (1 + 0.5 * bool(metrics.tails[1:])))
    open_jaws(curves, every_jaw(curves), 0.4 * striking)
    hold_wings(curves, 0.4 * striking, 0.2 * striking)
    curves.mark("strike", IMPACT + 0.02, tail.name)


def slam(curves: ControlCurves) -> None:
    """It rears, and throws its weight down."""
    metrics, (winding, striking) = curves.metrics, blow(curves)
    bow(curves, striking * (1 if metrics.legs else 1.25))
    crouch(curves, 0.6 * striking)
    curves.add("body", z=lunge(metrics) * (0.8 * striking - 0.3 * winding))
    rise(curves, winding)
    hold_heads(curves, np.maximum(winding, 0), None, 0.1)
    hold_heads(curves, striking, -0.1, -0.2)
    open_jaws(curves, every_jaw(curves), 0.7 * winding + 0.3 * striking)
    reach_hands(curves, (winding, (0.3, 0.85, 0.1)), (striking, (0.25, -0.5, 0.75)), grip=winding + striking)
    hold_wings(curves, 0.7 * winding + 0.4 * striking)
    swing_tails(curves, 0.6 * striking, lag=0.06)
    lift_abdomen(curves, 0.4 * striking)
    bristle(curves, winding - 0.2 * striking)
    curves.mark("strike", IMPACT, metrics.spine.name)


def barge(curves: ControlCurves) -> None:
    """It turns a shoulder to the front, and drives it forward."""
    metrics, (winding, striking) = curves.metrics, blow(curves)
    crouch(curves, 0.6 * winding + 0.2 * striking)
    bow(curves, 0.4 * striking)
    flex(curves, 0, 0.5 * winding - 0.8 * striking, -0.3 * striking)
    curves.add("body_turn", y=(0.2 * winding - 0.3 * striking) * (not metrics.long_bodied))
    close_in(curves, winding, striking, 1.2 if is_arthropod(metrics) else 1.5)
    turn_heads(curves, -0.6 * striking)
    _counterbalance(curves, winding, striking)
    curves.mark("strike", IMPACT, metrics.spine.name)


def spin(curves: ControlCurves) -> None:
    """It winds up one way and whirls the other, so that whatever hangs from it flies out."""
    metrics, (winding, striking) = curves.metrics, blow(curves)
    flung = pulse(curves, 0.2, IMPACT + 0.05, 0.9)
    crouch(curves, 0.5 * winding)
    flex(curves, yaw=0.5 * striking - 0.5 * winding)
    curves.add("body", y=0.3 * metrics.stature * flung * (metrics.legs is None))
    swivel(curves, (0.8 if metrics.legs else 1.5) * (striking - 0.5 * winding))
    bristle(curves, 0.8 * flung, standing=False)
    reach_hands(curves, (flung, (0.95, 0.1, 0.1)))
    swing_tails(curves, 0.5 * flung, 0.8 * striking, 0.08)
    curves.mark("strike", IMPACT, metrics.spine.name)


def _counterbalance(curves: ControlCurves, winding: Floats, striking: Floats) -> None:
    swing_tails(curves, 0.7 * striking * bool(curves.metrics.legs) - 0.15 * winding, lag=0.06)
    lift_abdomen(curves, 0.4 * striking)
    hold_wings(curves, 0.5 * winding + 0.3 * striking, 0.2 * winding + 0.1 * striking)
    reach_hands(curves, (0.7 * winding, (0.45, -0.4, 0.3)), (0.7 * striking, (0.7, -0.4, 0.1)), grip=-striking)
