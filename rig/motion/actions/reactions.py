"""What a blow does to a creature that lives through it."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import LEFT, UP
from beastwright.rig.motion.actions.character import is_arthropod, is_biped, is_erect, seconds_of, settling
from beastwright.rig.motion.actions.part_postures import (
    bristle,
    every_jaw,
    hold_heads,
    hold_wings,
    reach_hands,
    spread_wings_flat,
    swing_tails,
    turn_heads,
)
from beastwright.rig.motion.actions.torso_postures import bow, crouch, face_forward, flex, lift_abdomen, rise
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.gestures import begin, finish, flatten_ears, lunge, open_jaws, pulse
from beastwright.rig.motion.leg_poses import hold_feet, outward, reach_feet, step_and_return
from beastwright.rig.motion.procedural_clip import ProceduralClip


def hit_front(metrics: BodyMetrics) -> ProceduralClip:
    """It is knocked back at once, with its head thrown up, and then cringes."""
    curves, shove = begin(metrics, seconds_of(metrics, 1.0), 24), _shove(metrics)
    jolt, driven = curves.eased((0.14, 1), (0.28, 0.8), (0.55, 0)), settling(curves, 0, 0.2, 0.5)
    cringe = pulse(curves, 0.25, 0.55, 1)
    if metrics.slithers:
        face_forward(curves, 0.6 * jolt)
    curves.add("body", z=-1.3 * shove * driven)
    crouch(curves, 0.3 * driven + 0.3 * cringe)
    bow(curves, 0.25 * cringe - 0.55 * jolt * (not metrics.slithers))
    flex(curves, 0.3 * cringe - (1.7 if metrics.slithers else 0.3) * jolt)
    if (legs := metrics.legs) and len(legs.names) > 1:
        bracing = legs.hind_row & (legs.sides >= 0)
        step_and_return(curves, np.outer(bracing, (0, 0, -1.7 * shove)), 0.02, 0.62, 0.2)
        if metrics.bridged:
            reach_feet(curves, np.outer(0.8 * jolt, legs.front_row), (0.2, -0.45 + 0.7 * metrics.sprawl, 0.6))
    hold_heads(curves, jolt, 2.3 if metrics.slithers else 1.9, 0.9 if metrics.slithers else 0.45)
    hold_heads(curves, 0.6 * cringe, None, -0.9)
    turn_heads(curves, 0.5 * cringe, 0.3 * jolt)
    open_jaws(curves, every_jaw(curves), 0.35 * jolt)
    reach_hands(curves, (jolt, (0.4, 0.1, 0.8)), (0.6 * cringe, (0.2, -0.1, 0.55)), grip=-jolt)
    hold_wings(curves, 0.3 * jolt, 0, 0.5 * jolt)
    swing_tails(curves, -0.5 * driven * bool(metrics.legs), lag=0.08)
    bristle(curves, 0.5 * jolt)
    flatten_ears(curves, driven)
    return finish(curves, "hit")


def hit_side(side: int, metrics: BodyMetrics) -> ProceduralClip:
    """A blow on its left (1) or right (-1) drives it the other way. It tips, and puts out a foot."""
    curves, shove = begin(metrics, seconds_of(metrics, 1.0), 24), _shove(metrics)
    jolt, driven = settling(curves, 0, 0.14, 0.36), settling(curves, 0, 0.2, 0.48)
    tall, supple = is_erect(metrics) or metrics.upright, 0.35 if is_arthropod(metrics) else 1.0
    curves.add("body", -1.2 * side * shove * driven)
    crouch(curves, 0.35 * driven)
    if not metrics.slithers:
        curves.add("body_turn", z=side * (0.25 if tall else 0.36 + 0.06 * is_arthropod(metrics)) * jolt)
    flex(
        curves,
        0,
        -side * (0.9 if metrics.slithers else 0.55) * supple * jolt,
        side * (0.2 if metrics.bridged or metrics.slithers else 0.45) * jolt,
    )
    if (legs := metrics.legs) and len(legs.names) > 1:
        far, near = legs.sides * side < 0, (legs.sides * side > 0) & (legs.pairs >= metrics.pairs // 2)
        step_and_return(curves, np.outer(far * (metrics.pairs < 3), (-1.7 * side * shove, 0, 0)), 0.02, 0.6, 0.2)
        flung = legs.lengths[:, None] * (0.3 + 0.2 * legs.spindly[:, None]) * (UP + 0.3 * outward(legs))
        hold_feet(
            curves,
            np.outer(jolt, near),
            np.tile(legs.ankles + flung, (len(jolt), 1, 1)) + curves["body"][:, None] * LEFT,
        )
    turn_heads(curves, -side * 0.9 * supple * jolt, side * 0.6 * jolt)
    open_jaws(curves, every_jaw(curves), 0.45 * jolt)
    reach_hands(curves, (jolt, (0.75, 0.35, 0.25)), side=side, grip=-jolt)
    reach_hands(curves, (0.7 * driven, (0.8, -0.4, 0.1)), side=-side)
    hold_wings(curves, 0.35 * jolt)
    swing_tails(curves, 0.2 * jolt, -side * 0.9 * driven, 0.1)
    bristle(curves, 0.4 * jolt)
    flatten_ears(curves, driven)
    return finish(curves, "hit")


def _shove(metrics: BodyMetrics) -> float:
    """A heavy body gives less ground."""
    return lunge(metrics) * (1.15 - 0.35 * metrics.weight) * (0.5 if metrics.slithers else 1)


def stunned(metrics: BodyMetrics) -> ProceduralClip:
    """It reels in a circle on slack, straddled legs, with its head lolling."""
    curves = begin(metrics, seconds_of(metrics, 2.4), 22, loop=True)
    held, reel = np.ones(len(curves.fractions)), 0.8 + 0.5 * metrics.motion_style.swagger
    aside, ahead, late = (reel * curves.wave(1, lag) for lag in (0, 0.25, 0.12))
    crouch(curves, 0.45 * held + 0.12 * curves.wave(2))
    if metrics.slithers:
        rise(curves, 0.6 * held)
    else:
        bow(curves, 0.2 * ahead - 0.1 * is_biped(metrics))
        curves.add("body", -0.5 * lunge(metrics) * aside, 0, 0.3 * lunge(metrics) * ahead)
        curves.add("body_turn", z=(0.2 + 0.1 * is_arthropod(metrics)) * aside)
    supple = 3.0 if metrics.slithers else 1.0
    flex(curves, 0.1 * (not metrics.slithers) + 0.12 * supple * ahead, -0.2 * late, 0.22 * supple * late)
    if legs := metrics.legs:
        curves.values[:, legs.goals] += 0.16 * legs.lengths[:, None] * outward(legs)
    hold_heads(
        curves, 1.0, (0.8 if is_erect(metrics) or metrics.slithers else 0.45) - 0.45 * ahead, -0.35 - 0.5 * ahead
    )
    turn_heads(curves, -0.7 * late, 1.05 * late)
    open_jaws(curves, every_jaw(curves), 0.55 * held)
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(z=-0.9 * ear.side))
    reach_hands(curves, (held, (0.45, -0.8, 0.3)))
    hold_wings(curves, 0.35)
    spread_wings_flat(curves, 0.7 * held, 0.0)
    lift_abdomen(curves, -0.2 * held)
    return finish(curves, "stunned", liveliness=0.3, limp=0.8 * held)
