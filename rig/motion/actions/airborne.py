"""Jumping, falling and landing. The height is in the body's control, so the root stays on the floor."""

import math

import numpy as np

from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.motion import tentacles
from beastwright.rig.motion.actions.character import is_arthropod, is_biped, is_soft, seconds_of, vigour
from beastwright.rig.motion.actions.part_postures import (
    bristle,
    every_jaw,
    hold_heads,
    hold_wings,
    reach_hands,
    swing_tails,
)
from beastwright.rig.motion.actions.torso_postures import bow, crouch, face_forward, flex, lift_abdomen
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import begin, finish, flatten_ears, open_jaws, pulse
from beastwright.rig.motion.leg_poses import hold_feet, outward
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.torso_pose import torso_pose

_JUMP_HEIGHT, _JUMP_LENGTH, _FALL_HEIGHT = 0.8, 1.3, 0.8  # relative to its stature
_TAKE_OFF, _LANDING = 0.32, 0.72
_TOUCHDOWN = 0.25


def jump(metrics: BodyMetrics) -> ProceduralClip:
    """It is in the air for as long as gravity allows."""
    height = (
        _JUMP_HEIGHT
        * max(metrics.stature, 0.2 * metrics.size)
        * (0.7 + metrics.motion_style.bounce)
        * (1 - 0.25 * metrics.weight)
    )
    aloft = 2 * math.sqrt(2 * height / GRAVITY)
    curves = begin(metrics, min(max(aloft / (_LANDING - _TAKE_OFF), 1.1), 3.2), 30)
    legs = metrics.legs
    flown = np.clip((curves.fractions - _TAKE_OFF) / (_LANDING - _TAKE_OFF), 0, 1)
    airborne, risen = np.sin(np.pi * flown), 4 * height * flown * (1 - flown)
    gathered, absorbed = pulse(curves, 0, 0.2, _TAKE_OFF + 0.02), pulse(curves, _LANDING - 0.03, _LANDING + 0.09, 1)
    tipping = curves.eased((0.22, 0), (0.4, -1), (0.66, 0.7), (0.8, 0))
    crouch(curves, (1.1 * gathered + (0.7 + 0.4 * metrics.weight) * absorbed) * (1 + 0.5 * (legs is None)))
    bow(curves, (0.8 if is_biped(metrics) else 0.2) * (gathered + absorbed))
    curves.add("body", y=risen)
    carried = smoothstep(0, 1, flown)  # The root gathers speed once the feet are clear, so they do not skid.
    curves.add("root", z=_JUMP_LENGTH * metrics.stature * metrics.motion_style.stride_scale * carried)
    if is_soft(metrics):
        tentacles.flare(curves, -1.3 * np.sin(1.4 * np.pi * flown) * airborne)
    elif metrics.slithers:  # It leads with its head, and the rest follows over the arch.
        curves.bend(metrics.spine, curves.vectors(0.7 * airborne**2))
        curves.add("body_turn", 0.35 * tipping * airborne)
        face_forward(curves, 0.5 * airborne)
        for tail in metrics.tails:
            curves.bend(tail, curves.vectors(-min(1.2 * height / tail.length, 0.9) * airborne**2))
    else:
        curves.add(
            "body_turn", 0.42 * min(metrics.stature / _length(metrics), 1) * tipping * smoothstep(0, 0.5, airborne)
        )
        swing_tails(curves, 0.45 * airborne + 0.3 * tipping, lag=0.06)
    hold_heads(curves, 0.5 * airborne, None, 0.0)
    hold_wings(curves, smoothstep(0, 0.6, airborne), 0.3 * tipping)
    reach_hands(
        curves, (gathered, (0.35, -0.6, -0.6)), (airborne, (0.4, 0.55, 0.6)), (0.6 * absorbed, (0.5, -0.5, 0.5))
    )
    if legs:
        late = smoothstep(0.25, 0.75, flown)[:, None]
        front = (legs.pairs >= metrics.pairs / 2) * 1.0
        ahead = front * (0.3 + 0.25 * late) + (1 - front) * (0.85 * late - 0.65)
        down = front * (0.45 + 0.25 * late) + (1 - front) * (0.65 - 0.15 * late)
        curves.values[:, legs.goals, 1] = risen[:, None]
        _hang_legs(curves, legs, smoothstep(0, 1, airborne), down, ahead, 0.05)
    return finish(curves, "jump")


def _length(metrics: BodyMetrics) -> float:
    """Return the length of the torsos that stand on legs."""
    bearing = [name for name in metrics.torsos[1:] if name in metrics.bearing]
    return metrics.torso + sum(metrics.bend_chains[name].length for name in bearing)


def _hang_legs(curves: ControlCurves, legs: LegTable, weight: Floats, down: Floats, ahead: Floats, out: float) -> None:
    """Hang the feet this far (samples, legs) below and ahead of the hips. Sprawling legs keep their spread."""
    sprawl = np.maximum(legs.spindly, curves.metrics.sprawl) * (len(legs.names) > 2)
    ways = outward(legs) * (out + (0.6 - 0.5 * out) * sprawl)[:, None] + np.zeros((len(weight), 1, 1))
    ways[..., 1] -= down * (1 - 0.2 * sprawl)
    ways[..., 2] += ahead * (1 - 0.75 * sprawl)
    hold_feet(curves, weight[:, None], torso_pose(curves, legs.sockets).positions + legs.lengths[:, None] * ways)


def _fall_height(metrics: BodyMetrics) -> float:
    return max(_FALL_HEIGHT * metrics.stature, 0.2 * metrics.size)


def fall(metrics: BodyMetrics) -> ProceduralClip:
    """It flails, and the air streams whatever is loose upward."""
    curves = begin(metrics, seconds_of(metrics, 1.0), 16, loop=True)
    held, flail = np.ones(len(curves.fractions)), vigour(metrics)
    tipped = -0.25 if is_biped(metrics) else 0.3 * min(metrics.stature / _length(metrics), 1)
    curves.add("body", y=_fall_height(metrics) * (1 + 0.03 * curves.wave()))
    curves.add("body_turn", tipped + 0.08 * curves.wave(1, 0.2), 0, 0.18 * curves.wave())
    flex(curves, -0.25, (0.5 if metrics.slithers else 0.15) * curves.wave(1, 0.3))
    hold_heads(curves, 0.7, None if metrics.heads[1:] else 1.2, -0.3)
    open_jaws(curves, every_jaw(curves), 0.5 * held)
    if legs := metrics.legs:
        lags = 0.25 * legs.sides + 0.37 * legs.pairs
        ends = (2.0 * (legs.pairs >= metrics.pairs / 2) - 1) * metrics.bridged
        down = 0.5 - 0.75 * legs.spindly + (0.12 + 0.15 * legs.spindly) * flail * curves.wave(1, lags)
        ahead = 0.5 * ends + 0.3 * is_biped(metrics) + 0.16 * flail * curves.wave(1, lags + 0.25)
        _hang_legs(curves, legs, held, down, ahead, 0.36)
    for side in (1, -1):
        high = 0.5 + 0.5 * curves.wave(1, 0.25 * side)
        reach_hands(curves, (high, (0.5, 0.8, 0.1)), (1 - high, (0.8, 0.35, 0.3)), side=side, grip=-0.5)
    swing_tails(curves, 1.15 * held, 0.4 * curves.wave(), 0.3)
    lift_abdomen(curves, (0.45 if is_arthropod(metrics) else 0.2) * held)
    hold_wings(curves, 0.5, 0.35 + 0.1 * curves.wave(2))
    bristle(curves, 1.1 + 0.15 * curves.wave(2), standing=False)
    return finish(curves, "fall", aloft=True)


def land(metrics: BodyMetrics, falling: ProceduralClip) -> ProceduralClip:
    """The heavier it is, the deeper it sinks, the longer it stays down and the less it rebounds."""
    weight = metrics.weight
    curves = begin(metrics, seconds_of(metrics, 1.0 + 0.35 * weight), 28)
    fractions, body = curves.fractions, curves.rig.index["body"]
    falls, gaps = np.minimum(fractions / _TOUCHDOWN, 1), falling.curves.values[0] - curves.values[0]
    above = 1 - falls * (0.6 + 0.4 * falls)
    loose = np.repeat(smoothstep(_TOUCHDOWN + 0.2, 0.05, fractions)[:, None], len(gaps), axis=1)
    loose[:, body] = above
    if legs := metrics.legs:  # The feet reach for the floor.
        loose[:, legs.goals] = (above**1.2)[:, None]
    curves.values += loose[..., None] * gaps
    deepest, rebound = _TOUCHDOWN + 0.13, -0.25 * metrics.motion_style.bounce * (1 - weight)
    stays = deepest + 0.04 + 0.18 * weight
    impact = curves.eased((_TOUCHDOWN - 0.05, 0), (deepest, 1), (stays, 0.9), (0.8 + 0.12 * weight, rebound), (1, 0))
    whiplash = pulse(curves, _TOUCHDOWN, deepest + 0.07, 0.85 + 0.1 * weight)
    crouch(curves, (0.6 + 0.5 * weight) * impact)
    bow(curves, (0.6 if is_biped(metrics) or metrics.slithers else 0.1) * impact)
    flex(curves, (0.3 if is_biped(metrics) else -0.15) * impact * (not metrics.slithers))
    hold_heads(curves, (0.45 + 0.4 * weight) * whiplash, -0.15, -0.5)
    reach_hands(curves, (np.maximum(impact, 0), (0.55, -0.7, 0.35)), grip=-impact)
    hold_wings(curves, 0.6 * whiplash, -0.4 * whiplash)
    swing_tails(curves, -0.35 * whiplash * bool(legs), lag=0.08)
    flatten_ears(curves, whiplash)
    return finish(curves, "land")
