"""Fits values (n, controls, 3) that were made for a straight path on a level floor to a curve and to uneven ground."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, Places, length, places_of
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.travel_path import Footing
from beastwright.rig.quaternions import from_rotvec, rotate

_STEEPEST_BANK = 0.22
_CROUCH = 0.35  # against the height of the hills, so that a foot can reach into a hollow


def lean_into_curve(metrics: BodyMetrics, values: Floats, curvature: Floats | float, speed: float) -> None:
    """The body banks, the spine and tail lie along the path, and the head looks round it."""
    index, controls = metrics.rig.index, metrics.rig.controls
    values[:, index["body_turn"], 2] -= np.clip(0.6 * speed**2 * curvature / GRAVITY, -_STEEPEST_BANK, _STEEPEST_BANK)
    bent = [metrics.spine, *metrics.front_torsos, *metrics.rear_torsos, *metrics.tails]
    for bend_chain in [*bent, *(head.neck for head in metrics.heads)]:
        yaws = np.multiply.outer(curvature, bend_chain.spans[:, 2]) * (
            1.5 if bend_chain.role is ChainType.NECK else 0.7
        )
        axes = np.array([controls[turn].axes[:, 1] for turn in bend_chain.turns])
        values[:, bend_chain.turns] += axes * yaws[..., None]
    for head in metrics.rig.heads:
        values[:, head.look, 0] += metrics.rig.limits[1, head.look, 0] / 2.5 * np.tanh(1.5 * curvature * metrics.torso)


def stand_on(metrics: BodyMetrics, values: Floats, ground: Footing, places: Places, yaws: Floats) -> None:
    """The root stays level, at `places` and `yaws`. The feet go to the surface, and the body tilts to suit."""

    def heights(offsets: Places) -> Floats:
        return ground.at(places[:, None] + offsets * np.exp(1j * yaws)[:, None])

    index, pivot = metrics.rig.index, places_of(metrics.rig.pivot)
    if metrics.legs is None:
        _drape(metrics, values, heights(places_of(_backbone(metrics))))
        return
    legs, wide = metrics.legs, metrics.stature / 2
    around = np.concatenate([places_of(legs.ankles), pivot + wide * np.array([1, -1, 1j, -1j])]) - pivot
    level, ahead, left = (
        np.linalg.pinv(np.column_stack([np.ones(len(around)), around.real, around.imag])) @ heights(around + pivot).T
    )
    tilt = 0.4 if metrics.pairs == 1 else 0.9
    rise = level - min(_CROUCH * ground.height, 0.3 * metrics.belly)
    values[:, index["body"], 1] += rise
    values[:, index["body_turn"]] += np.column_stack(
        [-tilt * np.arctan(ahead), 0 * ahead, 0.6 * tilt * np.arctan(left)]
    )
    for head in metrics.rig.heads:
        forward = metrics.rig.skeleton.positions[head.joint, 2] - pivot.real
        values[:, head.look, 1] += values[:, head.hold, 0] * (rise + 1.3 * tilt * ahead * forward)
    for tail in metrics.tails:
        values[:, tail.turns[0], 0] += min(ground.height / tail.length, 0.25)
    _plant(metrics, legs, values, ground, places, yaws)


def _plant(metrics: BodyMetrics, legs: LegTable, values: Floats, ground: Footing, places: Places, yaws: Floats) -> None:
    """Each foot lies along the slope between its heel and its toe."""
    feet = metrics.rig.legs
    assert feet
    goals, heading = values[:, legs.goals], np.exp(1j * yaws)[:, None]
    ankles = places[:, None] + places_of(legs.ankles + goals) * heading
    facing = heading * np.exp(1j * values[:, feet.turns, 1])
    toes = places_of(rotate(from_rotvec(values[:, feet.turns]), feet.soles.toe)) * heading
    span = length(feet.soles.toe * (1, 0, 1))
    under, ahead, beside = (ground.at(ankles + way) for way in (0, span * facing, 1j * span * facing))
    flat = 1 - legs.spindly
    pitches, rolls = -flat * np.arctan((ahead - under) / span), flat * np.arctan((beside - under) / span)
    values[:, feet.turns, 0] += pitches
    values[:, feet.turns, 2] += rolls
    lifted = goals[..., 1] + np.where(flat, under, ground.at(ankles + toes))
    lifted += legs.ankles[:, 1] * (1 / np.cos(np.hypot(pitches, rolls)) - 1)
    values[:, feet.curls, 0] += feet.lifted(goals[..., 1]) - feet.lifted(lifted)
    values[:, legs.goals, 1] = lifted


def _backbone(metrics: BodyMetrics) -> Floats:
    """Return points from the tip of the tail to the chest, as far back as they lie when the body is in waves."""
    tail = next(iter(metrics.tails), None)
    spine = metrics.spine
    positions = metrics.rig.skeleton.positions
    joints = [*(tail.joints[:0:-1] if tail else ()), 1, *spine.joints]
    points: Floats = positions[joints] * (1, 1, 1 if metrics.afloat else 0.8)
    return points


def _drape(metrics: BodyMetrics, values: Floats, heights: Floats) -> None:
    """Pitch each span of a legless body to the slope under it."""
    rig, points, tail = metrics.rig, _backbone(metrics), next(iter(metrics.tails), None)
    pelvis = len(tail.turns) if tail else 0
    pitches = -np.diff(heights, axis=1) / length(np.diff(points, axis=0))
    values[:, rig.index["body_turn"], 0] += pitches[:, pelvis]
    values[:, rig.index["body"], 1] += heights[:, pelvis] - pitches[:, pelvis] * (rig.pivot - points[pelvis])[2]
    values[:, metrics.spine.turns, 0] += np.diff(pitches[:, pelvis:], axis=1)
    if tail:
        values[:, tail.turns, 0] += np.diff(pitches[:, pelvis::-1], axis=1)
