"""Sitting, lying down, sleeping and getting up."""

import math
from collections.abc import Callable

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, UP, Floats, length, smoothstep
from beastwright.rig.motion import floor_contact, tentacles
from beastwright.rig.motion.actions.character import is_arthropod, is_biped, is_erect, is_soft, is_sting, seconds_of
from beastwright.rig.motion.actions.part_postures import (
    every_jaw,
    hold_head,
    hold_heads,
    hold_wings,
    rank_in_fan,
    reach_hands,
    swing_tails,
)
from beastwright.rig.motion.actions.torso_postures import bow, curl, flex, incline, lift_abdomen, pitch_about, rise
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import hold_wings_clear
from beastwright.rig.motion.gestures import begin, finish, flatten_ears, open_jaws, pulse
from beastwright.rig.motion.leg_poses import outward, splay_knees, step
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.torso_pose import torso_pose

_DEPTHS = np.array([1, 0.95, 0.88, 0.78, 0.65, 0.45])
_FOOT_SHIFTS = np.array([(0, 0), (0.16, -0.12), (0.3, 0.05), (0.1, 0.3), (0.12, 0.62)])
"""A foot may lie this far (outward, forward) from its usual place, in lengths of the leg."""
_SHIFT_COST = 0.15  # A foot moves from its usual place only to let the body down by this much of the move.
_FAN = 0.5  # radians between necks that lie on the floor
_BREATH = 0.0065  # A sleeper's back rises by this much of its size.
_COIL = 5.0  # radians through which a serpent winds, at most
_STEEPEST_SEAT = 0.75  # This is the sine of the slope of a sitting back.
_STIFF_SEAT = 0.35  # radians. An arthropod sits no steeper, because its waist would seem broken.
_LOLL = 0.55, 0.6  # radians that a sleeper on its back tucks its chin in, and turns its head aside
_SEAT = 0.6  # An erect biped sits this far behind its feet, relative to the length of its legs.


def sit(metrics: BodyMetrics) -> ProceduralClip:
    curves = begin(metrics, seconds_of(metrics, 1.8), 24)
    down = curves.eased((0.08, 0), (0.68, 1), (0.78, 0.97), (0.9, 1))
    _move_into(curves, _deepest(metrics, _sitting), down, down, smoothstep(0.2, 0.8, curves.fractions))
    if is_biped(metrics):
        bow(curves, 0.7 * pulse(curves, 0, 0.32, 0.66))
    return finish(curves, "sit", liveliness=1 - down, limp=0.9 * down * bool(metrics.legs) * _tails_lie(metrics))


def sleep(metrics: BodyMetrics) -> ProceduralClip:
    curves = begin(metrics, seconds_of(metrics, 4.0), 8, loop=True)
    curves.values[:] = _deepest(metrics, _sleeping)
    floor_contact.clear_floor(curves, np.full(len(curves.fractions), 1.0 * _tails_lie(metrics)))
    breath = (1 + curves.wave(1, 0.25)) / 2
    curves.add("body", y=_BREATH * metrics.size * breath * (not metrics.slithers))
    curves.bend(metrics.spine, curves.vectors(-0.04 * breath * (metrics.legs is None)))
    tentacles.flare(curves, 0.08 * breath)
    swing_tails(curves, 0.05 * breath)
    hold_wings(curves, 0.03 * breath)
    for head in metrics.heads:
        curves.add(head.controls.turn, -0.06 * breath)
    return ProceduralClip(curves, "sleep")


def lie_down(metrics: BodyMetrics, asleep: ProceduralClip) -> ProceduralClip:
    """The feet step into place first. The hindquarters go down next, but a hoofed creature kneels."""
    curves = begin(metrics, seconds_of(metrics, 2.8), 28)
    _go_to_sleep(curves, asleep, 0.0)
    return finish(curves, "lie down", liveliness=smoothstep(0.6, 0.2, curves.fractions), trailing=False)


def get_up(metrics: BodyMetrics, asleep: ProceduralClip) -> ProceduralClip:
    """It raises its head, pushes itself up, and stretches."""
    curves = begin(metrics, seconds_of(metrics, 2.6), 28)
    curves.fractions = curves.fractions[::-1]
    _go_to_sleep(curves, asleep, 0.22)
    curves.fractions = curves.fractions[::-1]
    stretch = pulse(curves, 0.62, 0.8, 1)
    flex(curves, -0.25 * stretch)
    hold_heads(curves, 0.5 * stretch, None, 0.3)
    hold_wings(curves, 0.5 * stretch)
    open_jaws(curves, every_jaw(curves), 0.3 * stretch)
    return finish(curves, "get up", liveliness=smoothstep(0.4, 0.8, curves.fractions), trailing=False)


def _go_to_sleep(curves: ControlCurves, asleep: ProceduralClip, start: float) -> None:
    metrics, own = curves.metrics, curves.during(start, 1)
    down, tipped = smoothstep(0.12, 0.7, own.fractions), pulse(own, 0.1, 0.4, 0.72)
    turned = smoothstep(0.5, 0.92, own.fractions) if reclines(metrics) else down
    _move_into(own, asleep.curves.values[0], down, turned, smoothstep(0.4, 0.97, own.fractions))
    if (legs := metrics.legs) and metrics.bridged:
        angle = min(0.28 * metrics.belly / (float(np.ptp(legs.hips[:, 2])) + 1e-9), 0.3)
        curves.add("body_turn", angle * tipped * (1 if metrics.hoofed else -1))
    elif reclines(metrics):
        bow(curves, 0.6 * pulse(own, 0, 0.36, 0.66))
    for tail in metrics.tails:  # It is carried round, and not dragged.
        curves.swing(tail, curves.vectors(0.12 * pulse(own, 0, 0.5, 1) ** 0.5))


def _move_into(curves: ControlCurves, pose: Floats, down: Floats, turned: Floats, rest: Floats) -> None:
    """Go to a pose (controls, 3). The body's height, its turn and the other parts each have their own timing."""
    metrics, index, gaps = curves.metrics, curves.rig.index, pose - curves.values
    weights = np.repeat(rest[:, None], len(pose), axis=1)
    weights[:, index["body"]] = down
    torsos = [turn for name in metrics.torsos for turn in metrics.bend_chains[name].turns.tolist()]
    tails = [turn for tail in metrics.tails for turn in tail.turns.tolist()]
    weights[:, [index["body_turn"], *torsos, *tails]] = turned[:, None]
    if legs := metrics.legs:
        weights[:, legs.goals] = 0
        order = (legs.pairs + (legs.sides > 0)) % 2 + 1.0 * legs.front_row * metrics.bridged
        step(curves, legs, gaps[0, legs.goals], 0.08 + 0.13 * order, 0.2)
    curves.values += weights[..., None] * gaps


def _deepest(metrics: BodyMetrics, pose: Callable[[ControlCurves, Floats], None]) -> Floats:
    """Return the values of a pose at the greatest depth that the legs can fold to, with each foot where that suits.

    Every depth and every place for the feet is tried in one solve.
    """
    legs, hull = metrics.legs, metrics.hull
    depths = np.repeat(_DEPTHS, len(_FOOT_SHIFTS)) if legs else _DEPTHS[:1]
    trials = ControlCurves(metrics, 1.0, len(depths), loop=True)
    pose(trials, depths)
    if not legs:
        return np.asarray(trials.values[0])
    out, ahead = np.tile(_FOOT_SHIFTS, (len(_DEPTHS), 1)).T[..., None, None]
    shifts = legs.lengths[:, None] * (out * outward(legs) + ahead * FORWARD)
    trials.values[:, legs.goals] += shifts
    splay_knees(trials, legs.ankles + trials.values[:, legs.goals] - torso_pose(trials, legs.sockets).positions)
    world_pose = trials.solve()
    sunk = floor_contact.depths_in_floor(metrics, world_pose)
    costs = 3 * np.column_stack([sunk[:, hull.of([name])].max(axis=1, initial=0) for name in legs.names])
    costs += 0.5 * length(world_pose.positions[:, legs.feet] - legs.ankles - trials.values[:, legs.goals])
    costs = (costs + _SHIFT_COST * length(shifts)).reshape(len(_DEPTHS), len(_FOOT_SHIFTS), -1)
    best = int(np.argmin(costs.min(axis=1).max(axis=1) - _DEPTHS * metrics.belly))
    values: Floats = trials.values[best * len(_FOOT_SHIFTS)].copy()
    for name, shift in zip(legs.names, costs[best].argmin(axis=0).tolist(), strict=True):
        own = metrics.rig.of_chains([name])
        values[own] = trials.values[best * len(_FOOT_SHIFTS) + shift, own]
    return values


def _sitting(curves: ControlCurves, depth: Floats) -> None:
    metrics, legs, whole = curves.metrics, curves.metrics.legs, np.ones(len(depth))
    if legs and metrics.bridged and not metrics.long_bodied:
        front, hind = legs.front_row, legs.hind_row
        straight = np.sqrt(np.maximum((0.93 * legs.lengths) ** 2 - length((legs.ankles - legs.hips)[:, ::2]) ** 2, 0))
        lift = min(max(float((straight + legs.ankles[:, 1] - legs.hips[:, 1])[front].mean()), 0), 0.3 * metrics.stature)
        drop = depth * max(float(legs.hips[hind, 1].mean()) - 0.8 * metrics.girth, 0)
        drop = np.minimum(drop, 2 * metrics.belly)
        angles = np.arcsin(np.minimum((drop + lift) / (float(np.ptp(legs.hips[:, 2])) + 1e-9), _STEEPEST_SEAT))
        if is_arthropod(metrics):
            angles = np.minimum(angles, _STIFF_SEAT)
        pitch_about(curves, -angles, float(legs.hips[front, 2].mean()))
        curves.add("body", y=lift)
        lift_abdomen(curves, (0.5 if is_arthropod(metrics) else 0.9) * angles)
        floor_contact.lower_to_floor(curves, depth * is_arthropod(metrics))
        _place_feet(curves, 0.1 * hind, 0.22, hind * (1 - legs.spindly) * (1 - metrics.sprawl))
    elif legs and is_biped(metrics):
        curves.add("body_turn", -min(max(1.35 - metrics.pitch, 0), 0.55))
        curves.add("body", z=-(_SEAT if is_erect(metrics) else 0.25) * float(legs.lengths.mean()))
        floor_contact.lower_to_floor(curves, depth)
    elif metrics.slithers:
        rise(curves, 0.5 * whole)
        _coil(curves, front=False)
    else:
        rise(curves, 0.6 * whole * (metrics.swims or metrics.long_bodied))
        floor_contact.lower_to_floor(curves, depth * (0.7 if metrics.drifts else 1))
        _coil_tentacles(curves, 1.0)
        curves.bend(metrics.spine, curves.vectors(-0.25 * is_soft(metrics)))
    hold_heads(curves, 0.8, None if metrics.heads[1:] or is_arthropod(metrics) else 1.15, -0.1)
    reach_hands(curves, (whole * is_erect(metrics), (0.35, -0.45, 0.6)))
    for tail in metrics.tails if legs and _tails_lie(metrics) else ():
        incline(curves, tail, min(0.5 * tail.length / metrics.girth, 1), -0.2, math.pi)
        curl(curves, tail, -min(0.7 * tail.length / metrics.torso, 1.6))


def _sleeping(curves: ControlCurves, depth: Floats) -> None:
    metrics, legs, whole = curves.metrics, curves.metrics.legs, np.ones(len(depth))
    if legs and reclines(metrics):
        curves.add("body_turn", metrics.pitch - math.pi + 0.05)
        curves.add("body", z=-_SEAT * float(legs.lengths.mean()))
        floor_contact.lower_to_floor(curves, depth)
        reach_hands(curves, (whole, (0.45, -0.25, 0.75)), grip=0.3)
        for head in metrics.heads:
            curves.bend(head.neck, curves.vectors(0.5 * _LOLL[0]))
            curves.add(head.controls.turn, *_LOLL)
        return
    if metrics.slithers:
        incline(curves, metrics.spine, 1.0, 0.0)
        _coil(curves, front=True)
    elif metrics.upright:
        curves.bend(metrics.spine, curves.vectors(-min(0.65 * metrics.torso / metrics.girth, 1.1) * is_soft(metrics)))
    else:
        curves.add("body_turn", (metrics.pitch - 0.05) * (not metrics.long_bodied))
        flex(curves, yaw=(0.4 if is_biped(metrics) else 0.75) * (metrics.pairs < 3) * (1 - 0.5 * metrics.sprawl))
    for torso in metrics.legless_front_torsos:
        incline(curves, torso, 1.0, 0.0 if metrics.slithers else 0.35)
    lift_abdomen(curves, -0.1 * whole)
    floor_contact.lower_to_floor(curves, depth)
    if legs and (is_arthropod(metrics) or metrics.splayed):
        curves.values[:, legs.goals] += (
            legs.lengths[:, None] * outward(legs) * np.where(legs.spindly, -0.2, 0.2)[:, None]
        )
    elif legs:
        ahead = np.where(legs.fore * metrics.bridged, 0.6, 0.26)
        _place_feet(curves, 0.2 - 0.12 * legs.fore, ahead, (1 - metrics.sprawl) * (1 - metrics.squat * legs.hind_row))
    lay_heads(curves, 1.0)
    for head in metrics.heads if len(metrics.heads) == 1 and not is_arthropod(metrics) else ():
        curl(curves, head.neck, min(0.3 * head.neck.length / float(head.neck.radii.mean()), 1.1))
    for tail in metrics.tails if legs and _tails_lie(metrics) else ():
        incline(curves, tail, 1.0, 0.0, math.pi)
        curl(curves, tail, -min(1.6 * tail.length / metrics.torso, 2.6))
    _coil_tentacles(curves, 1.8)
    reach_hands(curves, (whole, (0.6, -0.4, 0.45)), grip=0.4)
    hold_wings(curves, -0.65)
    hold_wings_clear(curves, 0.8)
    flatten_ears(curves, 0.5 * whole)


def lay_heads(curves: ControlCurves, weight: Floats | float) -> None:
    """Lower each neck until its head lies on the floor. Several fan out, so that they lie side by side."""
    heads = curves.metrics.heads
    bearings = np.array([math.atan2(*head.neck.spans.sum(axis=0)[::2]) for head in heads])
    fanned = _FAN * (np.argsort(np.argsort(bearings)) - (len(heads) - 1) / 2)
    roots = torso_pose(curves, np.array([head.neck.joints[0] for head in heads], int)).positions[..., 1]
    for head, heights, bearing in zip(heads, roots.T, fanned.tolist(), strict=True):
        slopes = (heights - 0.8 * head.neck.radii[-1]) / head.neck.length
        pitches = -np.arcsin(np.clip(slopes, 0, 0.8)) - rank_in_fan(curves, head)
        hold_head(curves, head, weight, pitches, -0.1 - 0.6 * smoothstep(0.8, 2, slopes))
        if heads[1:] and abs(head.facing) < abs(bearing):
            curl(curves, head.neck, weight * 1.5 * (bearing - head.facing))


def _place_feet(curves: ControlCurves, out: Floats, ahead: Floats | float, weights: Floats) -> None:
    """Set the feet on the floor, this far outside and ahead of their hips in lengths of the leg."""
    legs = curves.metrics.legs
    assert legs
    places = torso_pose(curves, legs.sockets).positions
    places[..., 0] += legs.lengths * out * legs.sides
    places[..., 2] += legs.lengths * ahead
    curves.values[:, legs.goals] += weights[:, None] * (places - legs.ankles) * (1, 0, 1)


def _coil(curves: ControlCurves, front: bool) -> None:
    metrics = curves.metrics
    behind = [*metrics.rear_torsos, *metrics.tails]
    whole = metrics.torso + sum(each.length for each in (*metrics.rear_torsos, *metrics.tails[:1]))
    curvature = min(_COIL / whole, 0.3 / metrics.girth)
    curl(curves, metrics.spine, curvature * metrics.torso * front)
    for chain in behind:
        curl(curves, chain, -curvature * chain.length * (1 if front else 1.5))


def _coil_tentacles(curves: ControlCurves, angle: float) -> None:
    for tentacle in curves.metrics.having(ChainType.TENTACLE).values() if curves.metrics.crawls else ():
        curl(curves, tentacle, angle, UP)


def reclines(metrics: BodyMetrics) -> bool:
    """An erect biped sleeps on its back, unless something grows there."""
    in_the_way = metrics.having(ChainType.WING, ChainType.TORSO, ChainType.FIN, ChainType.TENTACLE, ChainType.TAIL)
    return is_erect(metrics) and not in_the_way


def _tails_lie(metrics: BodyMetrics) -> bool:
    return not any(is_sting(tail) for tail in metrics.tails)
