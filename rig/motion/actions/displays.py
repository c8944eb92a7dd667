"""Displays. A threat is made low and forward, and a roar as tall as the body can be."""

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.rig.motion.actions.character import (
    is_arthropod,
    is_biped,
    is_erect,
    is_soft,
    seconds_of,
    settling,
    vigour,
)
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
from beastwright.rig.motion.actions.torso_postures import bow, crouch, flex, lift_abdomen, rise
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import begin, finish, flatten_ears, in_turn, lunge, open_jaws, pulse
from beastwright.rig.motion.leg_poses import front_legs, leading_leg, reach_feet, step_and_return
from beastwright.rig.motion.procedural_clip import ProceduralClip


def threaten(metrics: BodyMetrics) -> ProceduralClip:
    """It holds its ground with its weapons on show, sways, and feints once."""
    curves, legs = begin(metrics, seconds_of(metrics, 2.6), 32), metrics.legs
    held, feint = settling(curves, 0, 0.14, 0.84), pulse(curves, 0.5, 0.58, 0.72)
    sway = held * curves.wave(2) * (0.5 + metrics.motion_style.swagger)
    if metrics.slithers:  # It draws back into an S, and rattles its tail.
        rise(curves, 0.7 * held)
        flex(curves, 0.5 * feint - 0.55 * held, 0, 0.25 * sway)
        hold_heads(curves, held, 0.8 - 0.5 * feint, -0.2)
    else:
        bow(curves, ((0.55 if metrics.bridged else 0.35) * held + 0.2 * feint) * vigour(metrics))
        crouch(curves, (0.55 if is_biped(metrics) else 0.25) * held)
        flex(curves, 0.25 * held, 0.15 * sway)
        curves.add("body", 0.15 * lunge(metrics) * sway, 0, lunge(metrics) * (0.5 * feint - 0.2 * held))
        hold_heads(curves, held, 0.6 if is_erect(metrics) else 0.1, 0.05)
    turn_heads(curves, -0.25 * sway)
    open_jaws(curves, every_jaw(curves), held * (0.5 + 0.04 * curves.wave(7)) + 0.25 * feint)
    if legs and is_arthropod(metrics) and not metrics.arms:
        reach_feet(curves, np.outer(held, legs.front_row), (0.45, 0.4, 0.6), 0.12 * curves.wave(3))
    elif legs and metrics.hoofed:  # It paws the ground.
        pawing = pulse(curves, 0.14, 0.28, 0.42) + pulse(curves, 0.58, 0.72, 0.86)
        reach_feet(curves, np.outer(pawing, leading_leg(legs)), (0.05, -0.45, 0.25))
    elif legs and metrics.pairs < 3:
        wide = np.outer(0.14 * legs.lengths * legs.sides * legs.front_row, (1, 0, 1))
        step_and_return(curves, wide, 0.03, 0.82, 0.1)
    reach_hands(
        curves,
        (held - 0.6 * feint, (0.55, 0.05 + 0.35 * is_arthropod(metrics), 0.45)),
        (0.6 * feint, (0.25, 0.3, 0.85)),
        grip=-held,
    )
    lift_abdomen(curves, 0.75 * held)
    lashing = (0.25 + 0.6 * metrics.motion_style.tail_sway) * held * curves.wave(6 if metrics.slithers else 3)
    swing_tails(curves, (0.6 if is_biped(metrics) else 1.0) * held, lashing * (0.4 if metrics.slithers else 1), 0.08)
    hold_wings(curves, 0.55 * held, -0.1 * held, 0.3 * held)
    bristle(curves, 0.6 * held + 0.1 * sway)
    flatten_ears(curves, held)
    return finish(curves, "threaten")


def roar(metrics: BodyMetrics) -> ProceduralClip:
    curves = begin(metrics, seconds_of(metrics, 2.6), 36)
    breath, roaring = _roaring(curves)
    tremble, voice = roaring * curves.wave(9), metrics.heads[0].controls.chain if metrics.heads else metrics.spine.name
    curves.mark("roar", float(curves.fractions[(roaring > 0.5).argmax()]), voice)
    crouch(curves, 0.45 * breath)
    if metrics.legs and is_arthropod(metrics):  # It has no voice. It rears, waves its legs and rattles its abdomen.
        rise(curves, roaring)
        legs = metrics.legs
        foremost = legs.front_row
        reach_feet(curves, np.outer(roaring, foremost), (0.3, 0.8, 0.25), 0.12 * curves.wave(4))
        reach_feet(curves, np.outer(roaring, front_legs(legs) & ~foremost), (0.7, 0.5, 0.1), -0.12 * curves.wave(4))
        lift_abdomen(curves, 0.07 * tremble)
    elif metrics.bridged:
        bow(curves, 0.35 * breath - 0.12 * roaring)
        crouch(curves, 0.2 * roaring)
        flex(curves, 0.2 * breath - 0.45 * roaring)
    else:
        bow(curves, 0.5 * breath)
        rise(curves, roaring * min(vigour(metrics), 1))
    for head, own in in_turn(curves, 0.2):
        own_breath, own_roar = _roaring(own)
        hold_head(own, head, own_breath, None, -0.8)
        if not is_arthropod(metrics):
            hold_head(own, head, own_roar, None if metrics.heads[1:] else 1.35, 0.85 * vigour(metrics))
        open_jaws(own, head.jaws, own_roar * (1.05 + 0.05 * own.wave(9)))
    turn_heads(curves, curves.eased((0.3, 0), (0.45, 0.3), (0.72, -0.25), (0.95, 0)), 0.05 * tremble)
    open_jaws(curves, metrics.mouths, roaring)
    reach_hands(curves, (breath, (0.25, -0.5, 0.45)), (roaring, (0.65, 0.55, 0.2)), grip=0.8 * breath - roaring)
    hold_wings(curves, roaring - 0.3 * breath, 0.15 * roaring + 0.03 * tremble)
    swing_tails(curves, 0.5 * roaring * bool(metrics.legs) - 0.2 * breath, lag=0.05)
    bristle(curves, roaring * (1.3 if is_soft(metrics) else 1) + 0.06 * tremble - 0.25 * breath)
    flatten_ears(curves, roaring)
    return finish(curves, "roar", 3)


def _roaring(curves: ControlCurves) -> tuple[Floats, Floats]:
    """Return the strengths of the breath before a roar, and of the roar."""
    return pulse(curves, 0, 0.16, 0.3), settling(curves, 0.17, 0.3, 0.76)
