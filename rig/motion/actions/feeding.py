"""Eating from the floor."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, Floats, smoothstep
from beastwright.rig.motion import floor_contact, tentacles
from beastwright.rig.motion.actions.character import is_arthropod, is_biped, seconds_of
from beastwright.rig.motion.actions.part_postures import every_jaw, hold_heads, reach_hands, swing_tails, turn_heads
from beastwright.rig.motion.actions.torso_postures import across, bend_free_torsos, bow, incline, lift_abdomen
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import begin, finish, open_jaws, pulse
from beastwright.rig.motion.leg_poses import keep_in_reach, outward, reach_feet
from beastwright.rig.motion.procedural_clip import ProceduralClip

_STOOPS = np.linspace(0, 1, 16)
_GAPE = 0.25


def eat(metrics: BodyMetrics) -> ProceduralClip:
    """It takes two bites, tugs, and chews with its head a little higher."""
    curves = begin(metrics, seconds_of(metrics, 2.4), 20, loop=True)
    lifted = pulse(curves, 0.45, 0.7, 1)
    deepest = _stoop_needed(metrics)
    _straddle(curves, np.full(len(lifted), deepest))
    _stoop(curves, deepest * (1 - 0.16 * lifted))
    turn_heads(curves, 0.25 * curves.wave(3) * pulse(curves, 0.25, 0.5, 0.75))
    open_jaws(curves, every_jaw(curves), _GAPE * (1 + curves.wave(5)))
    if (legs := metrics.legs) and is_arthropod(metrics) and not metrics.arms:  # Its forelegs push the food in.
        raking = np.array([0.1, -0.1, 0.42]) + np.outer(curves.wave(2), (0, 0.02, 0.1))
        reach_feet(curves, np.outer(np.ones(len(lifted)), legs.front_row), raking)
    if not metrics.heads:  # It sweeps its food inward.
        tentacles.flare(curves, 0.4 + 0.4 * curves.wave(2))
    return finish(curves, "eat", 2)


def _stoop_needed(metrics: BodyMetrics) -> float:
    """Try every depth at once, and return the least that brings a mouth to the floor."""
    trials, hull = begin(metrics, 1.0, len(_STOOPS), loop=True), metrics.hull
    _straddle(trials, _STOOPS)
    _stoop(trials, _STOOPS)
    keep_in_reach(trials)
    jaws = [name for name, member in metrics.rig.members.items() if member.role is ChainType.JAW]
    mouths = jaws or [head.controls.chain for head in metrics.heads] or metrics.torsos
    heights = hull.heights(trials.solve(), hull.of(mouths)).min(axis=1)
    if metrics.slithers and heights[0] < 0.02 * metrics.size:
        return 1.0
    if heights.min() > 0:  # Something else meets the floor first.
        return float(_STOOPS[heights.argmin()])
    heights = np.minimum.accumulate(heights)
    return float(np.interp(0.0, -heights + 1e-9 * _STOOPS, _STOOPS))


def _straddle(curves: ControlCurves, depth: Floats) -> None:
    """The lower it has to go, the wider it sets its forefeet, as a giraffe does."""
    metrics = curves.metrics
    if (legs := metrics.legs) and metrics.belly > metrics.girth:
        wide = smoothstep(0.45, 1, depth)[:, None, None]
        ways = (0.1 + 0.25 * wide) * outward(legs) + 0.5 * wide * FORWARD * metrics.bridged
        curves.values[:, legs.goals] += (legs.front_row * legs.lengths)[:, None] * ways


def _stoop(curves: ControlCurves, depth: Floats) -> None:
    """The neck goes down first, then the front of the body, and last the whole of it."""
    metrics, legs = curves.metrics, curves.metrics.legs
    neck, front, whole = np.minimum(depth / 0.4, 1), smoothstep(0.1, 0.8, depth), smoothstep(0.4, 1, depth)
    if metrics.slithers:  # It arches over its food.
        incline(curves, metrics.spine, front, 0.45 * np.sin(np.pi * metrics.spine.fractions[1:]) * (1 - whole[:, None]))
    elif is_biped(metrics):
        curves.add("body_turn", (metrics.pitch + 0.3) * front)
        curves.add("body", z=-0.25 * metrics.torso * front)
        curves.bend(metrics.spine, curves.vectors(0.3 * front))
    else:
        bow(curves, front * (1 + 0.7 * whole) * bool(metrics.heads or legs))
    curves.add("body_turn", whole * (0.7 * bool(metrics.upright and legs) + max(metrics.pitch, 0) * metrics.bridged))
    bend_free_torsos(curves, curves.vectors(1.7 * front))
    lift_abdomen(curves, 0.2 * front)
    floor_contact.lower_to_floor(curves, whole * (0.9 if legs and metrics.heads else 1))
    hold_heads(curves, neck, -1.0, -1.0)
    for head in metrics.heads:  # A short neck strains.
        curves.bend(head.neck, np.outer(0.55 * whole, across(head.facing)))
    reach_hands(curves, (front, (0.45, -0.4, 0.45)))
    swing_tails(curves, -0.5 * front * is_biped(metrics))
