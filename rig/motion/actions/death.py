"""A death. The body recoils, sags, falls the way that its shape allows, and ends limp on the floor."""

import math
from enum import Enum, auto

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, LEFT, Floats, smoothstep, unit
from beastwright.rig.motion import floor_contact, tentacles
from beastwright.rig.motion.actions.character import is_arthropod, is_erect, seconds_of
from beastwright.rig.motion.actions.part_postures import (
    bristle,
    every_jaw,
    hold_heads,
    hold_wings,
    reach_hands,
    spread_wings_flat,
    turn_heads,
)
from beastwright.rig.motion.actions.resting import lay_heads
from beastwright.rig.motion.actions.torso_postures import bend_free_torsos, bow, crouch, curl, flex, incline
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import begin, finish, flatten_ears, open_jaws, pulse
from beastwright.rig.motion.leg_poses import hold_feet, outward
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.quaternions import rotate

_TOPPLES, _LANDS, _RESTS = 0.3, 0.6, 0.84  # fractions of the clip
_FLIP = 0.5  # It rises this far as it turns over, relative to the length of its legs.
_PITCHES = 0.3 * np.linspace(-1, 1, 15) * np.abs(np.linspace(-1, 1, 15))
_ROLLING = 0.4  # A round body stays as it fell, unless a radian of pitch lowers it by this many girths.
_TIPPED = 1.2  # radians that an upright body with no legs falls backward by
_FLAT_BACK = 1.9  # A back that stands less than this many girths above the spine can be lain on.


class Fall(Enum):
    ON_SIDE = auto()
    ON_BACK = auto()
    ON_BELLY = auto()
    BACKWARD = auto()


_HANDS = {
    Fall.ON_SIDE: ((0.55, -0.45, 0.45), (-0.1, 0.15, 0.9)),
    Fall.ON_BACK: ((-0.5, 0.2, 0.4), (-0.5, 0.2, 0.4)),
    Fall.ON_BELLY: ((0.65, -0.4, 0.6), (0.85, -0.4, 0.1)),
    Fall.BACKWARD: ((0.85, -0.15, 0.35), (0.85, -0.15, 0.35)),
}
"""The left hand and the right come to lie this far (outward, up, forward) from their shoulders."""


def fall_of(metrics: BodyMetrics) -> Fall:
    """Wings, tentacles and several heads keep a body from rolling. One with sprawling legs must go right over."""
    if metrics.upright and not metrics.legs:
        return Fall.BACKWARD
    if metrics.having(ChainType.WING, ChainType.TENTACLE) or metrics.heads[1:] or is_erect(metrics) or metrics.upright:
        return Fall.ON_BELLY
    if not (metrics.slithers or metrics.sprawl > 0.35 or is_arthropod(metrics)):
        return Fall.ON_SIDE
    if metrics.long_bodied:
        return Fall.ON_BELLY
    flat = metrics.hull.highest(metrics.torsos) - metrics.belly < (1 + _FLAT_BACK) * metrics.girth
    return Fall.ON_BACK if flat or (metrics.slithers and not metrics.front_torsos) else Fall.ON_BELLY


def death(metrics: BodyMetrics) -> ProceduralClip:
    curves, fall = begin(metrics, seconds_of(metrics, 2.2), 40), fall_of(metrics)
    fractions = curves.fractions
    falling = np.clip((fractions - _TOPPLES) / (_LANDS - _TOPPLES), 0, 1)
    fallen = smoothstep(0, 1, falling) if fall is Fall.ON_BACK else falling**2
    slack, limp = smoothstep(_TOPPLES - 0.08, _LANDS, fractions), smoothstep(_LANDS - 0.1, _RESTS, fractions)
    recoil, sag = pulse(curves, 0, 0.13, 0.34), smoothstep(0.12, 0.4, fractions) * (1 - fallen)
    bow(curves, 0.45 * sag - 0.35 * recoil)
    crouch(curves, 0.6 * sag)
    flex(curves, -0.35 * recoil)
    hold_heads(curves, recoil, 1.4, 0.8)
    for tentacle in metrics.having(ChainType.TENTACLE).values():
        tentacles.straighten(curves, tentacle, 0.75 * slack, tentacle.spans[0])
    _topple(curves, fall, fallen, slack)
    curves.add("body_turn", _resting_pitch(curves) * fallen * (not metrics.long_bodied))
    floor_contact.lower_to_floor(curves, fallen)
    rebound = 0.3 * metrics.girth * (1 - 0.7 * metrics.weight) * (0.5 + metrics.motion_style.bounce)
    curves.add("body", y=rebound * pulse(curves, _LANDS, _LANDS + 0.06, _LANDS + 0.14))
    if metrics.legs and fall is Fall.ON_BACK:  # A last kick throws it over its legs.
        curves.add("body", y=_FLIP * float(metrics.legs.lengths.mean()) * np.sin(np.pi * falling))
    if metrics.legs:
        _let_legs_go(curves, metrics.legs, fall, fallen**0.7 if fall is Fall.ON_BELLY else slack, limp)
    _let_heads_go(curves, fall, slack, limp)
    for side, hand in zip((1, -1), _HANDS[fall], strict=True):
        reach_hands(curves, (recoil, (0.6, 0.3, 0.4)), (slack, hand), side=side, grip=0.3 * limp - recoil)
    hold_wings(curves, 0.6 * recoil + 0.75 * slack)
    spread_wings_flat(curves, limp, 0.45)
    open_jaws(curves, every_jaw(curves), 0.8 * recoil + 0.45 * limp)
    bristle(curves, 0.6 * recoil)
    flatten_ears(curves, 0.6 * slack)
    curves.mark("body_fall", _LANDS, metrics.spine.name)
    return finish(curves, "death", liveliness=1 - slack, limp=limp, lifeless=slack)


def _topple(curves: ControlCurves, fall: Fall, fallen: Floats, slack: Floats) -> None:
    metrics, height = curves.metrics, float(curves.rig.pivot[1])
    if fall is Fall.BACKWARD:
        tipped = _TIPPED * fallen * (1.0 if metrics.drifts else smoothstep(0.5, 1.3, metrics.torso / metrics.girth))
        curves.add("body_turn", -tipped)
        for tentacle in metrics.having(ChainType.TENTACLE).values():  # Each stays on its own side of the body.
            shares = np.minimum(0.6 * np.arange(1, len(tentacle.spans) + 1), 1)
            curves.lead(tentacle, np.outer(0.8 * tipped, shares)[..., None] * LEFT)
        tentacles.flare(curves, 0.7 * slack * metrics.drifts)
        curves.add("body", z=-0.4 * height * fallen)
    elif fall is Fall.ON_SIDE:
        curves.add("body_turn", z=math.pi / 2 * fallen)
        curves.add("body", -0.55 * height * fallen)
        flex(curves, -0.2 * slack)
    else:
        if metrics.slithers:
            incline(curves, metrics.spine, slack, 0.0)
        else:
            curves.add("body_turn", (0.6 if metrics.upright else metrics.pitch * (not metrics.long_bodied)) * fallen)
            curves.add("body", z=0.5 * height * math.sin(max(metrics.pitch, 0)) * fallen)
        for torso in metrics.legless_front_torsos:
            incline(curves, torso, slack, 0.0)
        curves.add("body_turn", z=(math.pi if fall is Fall.ON_BACK else 0.12 * (not is_erect(metrics))) * fallen)
        curves.add("body", -2 * metrics.girth * fallen * (fall is Fall.ON_BACK))
    if fall is Fall.ON_SIDE:
        bend_free_torsos(curves, curves.vectors(0.5 * slack))
    for torso in metrics.rear_torsos if metrics.long_bodied and fall is not Fall.ON_SIDE else ():
        curl(
            curves,
            torso,
            min(0.2 * torso.length / metrics.girth, 2.2) * smoothstep(_LANDS - 0.05, _RESTS, curves.fractions),
        )
    for tail in metrics.tails if fall in (Fall.ON_BACK, Fall.ON_BELLY) else ():
        incline(curves, tail, slack, 0.0, math.pi)
        if fall is Fall.ON_BELLY and metrics.legs:
            curl(curves, tail, -0.8 * slack)


def _resting_pitch(curves: ControlCurves) -> float:
    """Return the further pitch at which the torsos of the last sample would lie lowest on the floor."""
    metrics, hull = curves.metrics, curves.metrics.hull
    trials = ControlCurves(metrics, 1.0, len(_PITCHES), loop=True)
    trials.values[:] = curves.values[-1]
    pitches = _PITCHES * (2.5 if metrics.drifts else 1)  # Its bladder may be far wider than its body.
    trials.add("body_turn", pitches)
    heights = hull.heights(torso_pose(trials))
    lowest = heights[:, hull.of([*metrics.torsos, *metrics.having(ChainType.LOBE)])].min(axis=1)
    rolled = _ROLLING * metrics.girth * np.abs(pitches)
    return float(pitches[np.argmin(heights[:, hull.of(metrics.torsos)].mean(axis=1) - lowest + rolled)])


def _let_legs_go(curves: ControlCurves, legs: LegTable, fall: Fall, slack: Floats, limp: Floats) -> None:
    metrics, sockets = curves.metrics, torso_pose(curves, legs.sockets)
    rotations, hips = sockets.rotations, sockets.positions
    reaches, lengths = legs.ankles - legs.hips, legs.lengths[:, None]
    ends = np.where(legs.pairs > 0, 1.0, -1.0) if metrics.bridged else -np.ones(len(legs.names))
    if fall is Fall.ON_BACK:  # The legs are drawn in over the belly, and twitch.
        twitch = 0.06 * (pulse(curves, _LANDS, 0.72, 0.92)[:, None] * curves.wave(5, 0.3 * legs.pairs))[..., None]
        drawn = lengths * (0.12 * outward(legs) + np.array([0, -0.55, 0]))
        places = hips + rotate(rotations, drawn * (1 + twitch))
    elif fall is Fall.ON_BELLY:
        sprawl = np.maximum(legs.spindly, max(metrics.sprawl, metrics.splayed))[:, None]
        ways = unit(outward(legs) * (0.35 + sprawl) + np.outer(ends, FORWARD) * (1 - sprawl))
        places = hips * (1, 0, 1) + lengths * ways * (0.96 - 0.25 * legs.spindly[:, None])
    else:
        apart = lengths * np.outer(0.22 * legs.sides + 0.1 * ends + 0.12, FORWARD)
        places = hips + rotate(rotations, 0.88 * reaches * (0, 1, 1) + apart)
        places[..., 1] *= (1 - limp)[:, None]
    hold_feet(curves, slack[:, None], places)
    if feet := curves.rig.legs:
        curves.values[:, feet.curls, 0] += slack[:, None] ** 2


def _let_heads_go(curves: ControlCurves, fall: Fall, slack: Floats, limp: Floats) -> None:
    """The heads land after the body."""
    if fall is Fall.ON_BELLY:
        lay_heads(curves, limp)
        turn_heads(curves, 0.6 * limp, 1.2 * limp)
    elif fall is Fall.ON_BACK:
        hold_heads(curves, slack, 0.1, 0.2)
    elif fall is Fall.ON_SIDE:
        hold_heads(curves, slack * (not curves.metrics.heads[1:]), 0.35, 0.25)
        for head in curves.metrics.heads:
            drop = min(0.9 * curves.metrics.girth / head.neck.length, 0.5) / len(curves.metrics.heads)
            curves.bend(head.neck, curves.vectors(y=0.5 * (slack - limp) - drop * limp))
