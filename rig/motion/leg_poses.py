"""Leg poses for actions and flight: tucking, reaching and single steps."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beastwright.core.vectors import LEFT, Floats, length, places_of, points_of, smoothstep, unit
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.quaternions import rotate
from beastwright.rig.skeleton import WorldPose

_HELD_CLEAR = 0.06  # A foot that is held up stays this far above the floor, relative to the length of its leg.
_EASING = 0.09  # A foot is at least this fraction as high as it is at the sample before or after.
_CURLING = 0.26  # A foot takes at least this many seconds to curl or to open.
_SPLAY = 0.13  # The pole of a folded leg moves out by this much of its length.
_KNEE_ROOM = 0.7  # lengths of a leg that its pole moves by, for each radian that the abdomen turns
_STRETCH = 0.985  # A planted leg straightens to this much of its length.


def tuck_feet(curves: ControlCurves, legs: LegTable, world_pose: WorldPose, paddling: float = 0.0) -> None:
    """Draw the feet up and let them go with the hips of `world_pose`, with the hind ones trailing."""
    front = legs.front_row & (legs.pairs > 0)
    hanging: Floats = (legs.ankles - legs.hips) * np.where(legs.spindly[:, None], (0.7, 0.9, 0.7), (0.8, 0.5, 0.3))
    hanging[:, 2] += legs.lengths * np.where(front, 0.05, -0.62) * (1 - 0.6 * legs.spindly)
    strokes = np.stack([curves.wave(1, 0.25 * legs.sides + 0.5 * legs.pairs + lag) for lag in (0, 0, 0.25)], axis=-1)
    hanging = hanging + paddling * legs.lengths[:, None] * strokes * (0, 0.6, 1.4)
    if curves.metrics.pairs > 1:
        hanging = rotate(world_pose.rotations[:, 1:2], hanging)
    goals = world_pose.positions[:, legs.sockets] - world_pose.positions[:, :1] + hanging - legs.ankles
    goals[..., 1] = np.maximum(goals[..., 1], 0)
    curves.values[:, legs.goals] += goals


def front_legs(legs: LegTable) -> NDArray[np.bool_]:
    """Return which legs leave the floor when it rears: the first row, or two rows of four or more."""
    return legs.pairs >= max(int(legs.pairs.max()) - (legs.pairs.max() > 2), 1)


def leading_leg(legs: LegTable) -> NDArray[np.bool_]:
    """Return a mask of one leg, which is the left of the first row."""
    leading: NDArray[np.bool_] = np.arange(len(legs.names)) == np.argmax(legs.pairs + 0.1 * legs.sides)
    return leading


def outward(legs: LegTable) -> Floats:
    """Return the level directions (legs, 3) in which the legs splay. For an erect pair, these are to the sides."""
    spread = (legs.ankles - legs.hips) * (1, 0, 1) * np.maximum(legs.spindly, not legs.paired)[:, None]
    return unit(spread + np.outer(0.05 * legs.lengths * legs.sides, LEFT))


def hold_feet(curves: ControlCurves, weights: Floats, places: Floats) -> None:
    """Move the ankles by `weights` (samples, legs) toward `places` (samples, legs, 3). They rise before they swing."""
    legs = curves.metrics.legs
    assert legs
    goals, weights = places - legs.ankles, np.clip(weights, 0, 1)[..., None]
    goals[..., 1] = np.maximum(goals[..., 1], 0)
    curves.values[:, legs.goals] += weights ** np.array([1.7, 1, 1.7]) * (goals - curves.values[:, legs.goals])


def reach_feet(curves: ControlCurves, weights: Floats, way: ArrayLike, pawing: Signal = 0.0) -> None:
    """Hold feet at (outward, up, forward) from their hips, in lengths of the leg. `way` may have a row a sample.

    `pawing` (samples,) raises those of one side and lowers those of the other.
    """
    legs = curves.metrics.legs
    assert legs
    ways = np.reshape(way, (-1, 1, 3)) * np.column_stack([legs.sides, *np.ones((2, len(legs.sides)))])
    ways = ways + np.outer(pawing, legs.sides)[..., None] * (0, 1, 0.4)
    places = torso_pose(curves, legs.sockets).positions + legs.lengths[:, None] * ways
    places[..., 1] = np.maximum(places[..., 1], legs.ankles[:, 1] + _HELD_CLEAR * legs.lengths)
    hold_feet(curves, weights, places)


def step(curves: ControlCurves, legs: LegTable, offsets: Floats, starts: Floats, lasting: float) -> None:
    """Move each foot by its offset (legs, 3) in one step, which begins at its fraction of the motion."""
    fractions = np.clip(np.subtract.outer(curves.fractions, starts) / lasting, 0, 1)
    lifts = np.minimum(0.4 * np.hypot(offsets[:, 0], offsets[:, 2]), 0.12 * legs.lengths) * np.sin(np.pi * fractions)
    curves.values[:, legs.goals] += smoothstep(0.12, 0.88, fractions)[..., None] * offsets
    curves.values[:, legs.goals, 1] += lifts


def step_and_return(curves: ControlCurves, offsets: Floats, out: float, back: float, lasting: float) -> None:
    """Step at one fraction of the clip, and step back at another."""
    legs = curves.metrics.legs
    assert legs
    step(curves, legs, offsets, np.full(len(offsets), out), lasting)
    step(curves, legs, -offsets, np.full(len(offsets), back), lasting)


def swivel(curves: ControlCurves, yaws: Floats) -> None:
    """Turn the body on the spot, about its forefeet. The other feet step round after it, in two groups."""
    metrics, legs = curves.metrics, curves.metrics.legs
    if metrics.slithers or metrics.long_bodied:
        return
    curves.add("body_turn", y=yaws)
    if not legs:
        return
    centre = places_of(legs.ankles[legs.front_row] if metrics.pairs == 2 else legs.ankles).mean()
    curves["body"][:] += points_of((places_of(curves.rig.pivot) - centre) * (np.exp(1j * yaws) - 1))
    widest = float(yaws[np.abs(yaws).argmax()])
    swung = np.clip(np.subtract.outer(yaws / widest, 0.3 * ((legs.pairs + (legs.sides > 0)) % 2)) / 0.7, 0, 1)
    turns = widest * smoothstep(0.15, 0.85, swung)
    moves = (places_of(legs.ankles) - centre) * (np.exp(1j * turns) - 1)
    curves.values[:, legs.goals] += points_of(moves, 0.12 * legs.lengths * np.sin(np.pi * swung))
    if feet := curves.rig.legs:
        curves.values[:, feet.turns, 1] += turns


def soften_steps(curves: ControlCurves) -> None:
    """Keep a fast foot from overshooting the floor between samples, and from snapping as it curls by itself."""
    if (legs := curves.metrics.legs) and (feet := curves.rig.legs) and not curves.loop:
        heights = curves.values[:, legs.goals, 1]
        curves.values[1:-1, legs.goals, 1] = np.maximum(heights[1:-1], _EASING * np.maximum(heights[:-2], heights[2:]))
        lifted = feet.lifted(curves.values[:, legs.goals, 1])
        curled = np.clip(lifted + curves.values[:, feet.curls, 0], 0, 1)
        changes = np.abs(np.subtract.outer(curves.fractions, curves.fractions)) * curves.seconds / _CURLING
        curves.values[:, feet.curls, 0] += (curled + changes[..., None]).min(axis=1) - curled


def keep_in_reach(curves: ControlCurves) -> None:
    """Draw the body toward any planted foot that its leg would not reach, and turn out the knees of folded legs."""
    if not (legs := curves.metrics.legs):
        return
    goals, longest = curves.values[:, legs.goals], np.maximum(_STRETCH * legs.lengths, length(legs.ankles - legs.hips))
    reaches = legs.ankles + goals - torso_pose(curves, legs.sockets).positions
    planted, samples = smoothstep(0.1, 0.01, goals[..., 1] / legs.lengths), np.arange(len(goals))
    splay_knees(curves, reaches)
    for _ in range(3):
        excess = np.maximum(length(reaches) - longest, 0) * planted
        if not excess.any():
            return
        shift = (excess[..., None] * unit(reaches))[samples, excess.argmax(axis=1)]
        curves["body"][:] += shift
        reaches -= shift[:, None]


def splay_knees(curves: ControlCurves, reaches: Floats) -> None:
    """Turn the knees and elbows of folded legs out past the flanks. `reaches` run from the hips to the ankles."""
    legs = curves.metrics.legs
    assert legs
    folded = smoothstep(0.88, 0.5, length(reaches) / length(legs.ankles - legs.hips))
    poles = np.array([curves.rig.index[control_name(name, "twist")] for name in legs.names])
    ways = np.where(legs.feet - legs.sockets == 2, 1, -legs.fore)  # In a longer foreleg the shoulder has to pass.
    metrics = curves.metrics
    for abdomen in (torso for torso in metrics.rear_torsos[:1] if torso.name not in metrics.bearing):
        last = legs.hind_row & (legs.spindly > 0)  # These stand close beside it, and lean out as it moves.
        moved = (
            length(curves.values[:, abdomen.turns[0]])
            + length(curves["body_turn"][:, 2:])
            + length(curves["body"][:, ::2]) / metrics.stature
        )
        curves.values[:, poles[last], 0] = _KNEE_ROOM * np.outer(
            np.minimum(moved, 0.8), (legs.lengths * legs.sides)[last]
        )
    splays, erect = _SPLAY * ways * legs.lengths * legs.sides * (1 - curves.metrics.sprawl), legs.spindly == 0
    curves.values[:, poles[erect], 0] = (folded * splays)[:, erect]
