"""Fits values (n, controls, 3) that were made for a straight path on a level floor to a curve and to uneven ground."""

from collections.abc import Callable

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, Places, length, places_of
from beastwright.rig.motion import knuckle_walking
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.travel_path import Footing, TravelPath
from beastwright.rig.quaternions import from_rotvec, rotate
from beastwright.rig.skeleton import WorldPose

_STEEPEST_BANK = 0.22
_CROUCH = 0.35  # relative to the height of the hills, so that a foot can reach into a hollow
_COILED = 0.8  # A body in waves covers this fraction of its length.
_COMPASS = np.array([1, -1, 1j, -1j])


def lean_into_curve(metrics: BodyMetrics, values: Floats, curvature: Floats | float, speed: float) -> None:
    """The body banks, the spine and tail lie along the path, and the head looks round it."""
    index, controls = metrics.rig.index, metrics.rig.controls
    bank = np.clip(0.6 * speed**2 * curvature / GRAVITY, -_STEEPEST_BANK, _STEEPEST_BANK)
    bank = bank * (not metrics.knuckles)  # its inner hand would go into the floor
    values[:, index["body_turn"]] -= np.multiply.outer(bank, metrics.way)
    if metrics.heading:
        return
    bent = [metrics.spine, *metrics.front_torsos, *metrics.rear_torsos, *metrics.tails]
    for bend_chain in [*bent, *(head.neck for head in metrics.heads)]:
        yaws = np.multiply.outer(curvature, bend_chain.spans[:, 2]) * (
            1.5 if bend_chain.role is ChainType.NECK else 0.7
        )
        axes = np.array([controls[turn].axes[:, 1] for turn in bend_chain.turns])
        values[:, bend_chain.turns] += axes * yaws[..., None]
    for head in metrics.rig.heads:
        values[:, head.look, 0] += metrics.rig.limits[1, head.look, 0] / 2.5 * np.tanh(1.5 * curvature * metrics.torso)


def follow_path(metrics: BodyMetrics, values: Floats, travel_path: TravelPath, distances: Floats) -> None:
    """Turn each span of the torsos as the path turns under it. The root has gone `distances` (n,)."""
    positions, facing = metrics.rig.skeleton.positions, travel_path.at(distances[:, None])[1]
    for chains in ([metrics.spine, *metrics.front_torsos], [*metrics.rear_torsos, *metrics.tails[:1]]):
        middles = [z for chain in chains for z in positions[chain.joints[:-1], 2] + chain.spans[:, 2] / 2]
        yaws = travel_path.at(np.add.outer(distances, middles))[1]
        _turn_spans(metrics, values, chains, np.diff(yaws, axis=1, prepend=facing), 1)


def stand_on(metrics: BodyMetrics, values: Floats, ground: Footing, places: Places, yaws: Floats) -> None:
    """The root stays level, at `places` and `yaws`. The feet go to the surface, and the body tilts to suit."""

    def heights(offsets: Places) -> Floats:
        return ground.at(places[:, None] + offsets * np.exp(1j * yaws)[:, None])

    index, pivot = metrics.rig.index, places_of(metrics.rig.pivot)
    if metrics.crawls:
        _sprawl_over(metrics, values, heights)
        return
    if (legs := metrics.legs) is None:
        _drape(metrics, values, heights)
        return
    if metrics.long_bodied:
        _drape(metrics, values, heights)
        _plant(metrics, legs, values, ground, places, yaws)
        return
    wrists = knuckle_walking.wrists_of(metrics, _from_root(metrics, values)) if metrics.knuckles else None
    around = np.concatenate([places_of(legs.ankles), pivot + metrics.stature / 2 * _COMPASS])
    level, ahead, left = _slope(around, pivot, heights)
    tilt = 0.9 if metrics.bridged else 0.4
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
    if wrists is not None:
        wrists[..., 1] += heights(places_of(wrists))
        knuckle_walking.move_wrists(metrics, values, _from_root(metrics, values), wrists)


def _from_root(metrics: BodyMetrics, values: Floats) -> WorldPose:
    """Solve the pose in the root's space."""
    values = values.copy()
    values[:, [metrics.rig.index["root"], metrics.rig.index["root_turn"]]] = 0
    return metrics.rig.world_pose(values)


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


def _sprawl_over(metrics: BodyMetrics, values: Floats, heights: Callable[[Places], Floats]) -> None:
    """Tilt a crawler to the ground under it, and raise or lower each tentacle to the ground under its grip."""
    positions, pivot = metrics.rig.skeleton.positions, places_of(metrics.rig.pivot)
    level, ahead, left = _slope(pivot + metrics.girth * _COMPASS, pivot, heights)
    values[:, metrics.rig.index["body"], 1] += level
    values[:, metrics.rig.index["body_turn"]] += np.column_stack([-np.arctan(ahead), 0 * ahead, np.arctan(left)])
    for name, grip in metrics.grips.items():
        tentacle = metrics.bend_chains[name]
        root, place = places_of(positions[tentacle.joints[[0, grip]]])
        tilted = level + ahead * (place - pivot).real + left * (place - pivot).imag
        rises = heights(np.array([place]))[:, 0] - tilted
        values[:, tentacle.end, 1] += rises * abs(places_of(tentacle.spans.sum(axis=0))) / (abs(place - root) + 1e-9)


def _slope(places: Places, pivot: Places, heights: Callable[[Places], Floats]) -> Floats:
    """Fit a plane to the ground at some places. Returns (3, n) its height at `pivot`, and its slopes ahead and left."""
    around = places - pivot
    plane: Floats = (
        np.linalg.pinv(np.column_stack([np.ones(len(around)), around.real, around.imag])) @ heights(places).T
    )
    return plane


def _drape(metrics: BodyMetrics, values: Floats, heights: Callable[[Places], Floats]) -> None:
    """Pitch each span of the torsos and the tail to the slope under it."""
    rig, ahead = metrics.rig, [metrics.spine, *metrics.front_torsos]
    behind = [*metrics.rear_torsos, *metrics.tails[:1]]
    rearward, forward = ([joint for chain in each for joint in chain.joints[1:]] for each in (behind, ahead))
    points = rig.skeleton.positions[[*rearward[::-1], 1, metrics.spine.joints[0], *forward]]
    points *= (1, 1, _COILED if metrics.slithers else 1)
    levels, pelvis = heights(places_of(points)), len(rearward)
    pitches = -np.diff(levels, axis=1) / length(np.diff(points, axis=0))
    values[:, rig.index["body_turn"], 0] += pitches[:, pelvis]
    values[:, rig.index["body"], 1] += levels[:, pelvis] - pitches[:, pelvis] * (rig.pivot - points[pelvis])[2]
    for chains, outward in ((ahead, pitches[:, pelvis:]), (behind, pitches[:, pelvis::-1])):
        _turn_spans(metrics, values, chains, np.diff(outward, axis=1), 0)


def _turn_spans(metrics: BodyMetrics, values: Floats, chains: list[BendChain], angles: Floats, axis: int) -> None:
    """Add angles (n, spans) about one of the creature's axes to the turns of chains that follow each other."""
    if turns := [turn for chain in chains for turn in chain.turns.tolist()]:
        values[:, turns] += np.array([metrics.rig.controls[turn].axes[:, axis] for turn in turns]) * angles[..., None]
