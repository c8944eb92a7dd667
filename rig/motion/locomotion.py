"""Composes a loop of travel on legs, and fits the body to its feet and to the floor."""

import math
from collections.abc import Callable

import numpy as np

from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats
from beastwright.rig.motion import gait_clearance, knuckle_walking, secondary_motion
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.carriage import carry
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.footsteps import Steps, steady_steps
from beastwright.rig.motion.gaits import REACH, Gait, Stride, hand_stride, plan_stride
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.limb_parting import part_limbs
from beastwright.rig.motion.limb_uncrossing import FreeFeet
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_path import TravelPath
from beastwright.rig.motion.travel_postures import lean_into_way, splay_joints
from beastwright.rig.quaternions import from_rotvec, rotate
from beastwright.rig.skeleton import WorldPose

Timing = Callable[[Stride, float], float]
"""This maps a stride's ideal duration to its actual duration, in seconds."""
_SAMPLES = 16
_GAP = 0.012  # between the floor and whatever is not a foot, relative to the creature's size
_PASSES, _PARTING_PASSES = 4, 2
_PITCHES = np.append(0, np.linspace(-0.15, 0.15, 24))  # radians
_RISING = 0.16  # relative to its stature
_SHORTENING, _CALMING = 0.75, 0.6  # of a stride, and of the body's movement, that its legs turn out to be unfit for


def walk(metrics: BodyMetrics, legs: LegTable, gait: Gait, speed: float, timing: Timing) -> ProceduralClip:
    froude = metrics.froude(speed)
    stride = plan_stride(metrics, legs, gait, froude)
    for attempt in range(4):
        seconds = timing(stride, stride.length / speed)
        curves = ControlCurves(metrics, seconds, _samples(metrics, seconds), True)
        footfalls = Footfalls(metrics, legs, stride, froude, seconds)
        carry(curves, legs, stride, froude)
        lean_into_way(curves)
        curves.values += (_CALMING**attempt - 1) * (curves.values - metrics.neutral_values)
        steps = footfalls.steps(curves.fractions, TravelPath(heading=metrics.heading))
        footfalls.write(curves.values, steps)
        if _fit(curves, legs, footfalls, steps):
            break
        stride = stride._replace(length=_SHORTENING * stride.length)
    return ProceduralClip(curves, gait.name, footfalls.stride.length / seconds, footfalls)


def _samples(metrics: BodyMetrics, seconds: float) -> int:
    """Hands are planted in the curves, which then need a sample at every frame."""
    frames = max(round(seconds * FRAME_RATE), 1)
    return frames * math.ceil(_SAMPLES / frames) if metrics.knuckles else _SAMPLES


def _fit(curves: ControlCurves, legs: LegTable, footfalls: Footfalls, steps: Steps) -> bool:
    """Bring the body down until every planted foot can reach. Returns False if something would then drag."""
    metrics, gap = curves.metrics, _GAP * curves.metrics.size
    world_pose, solved = curves.solve(), curves.values.copy()
    drops = footfalls.overreach(steps, curves.values, _level_hips(curves, legs, world_pose), REACH).max(axis=0)
    if footfalls.stride.gait.springs:  # a runner that stands crouched rises, until it pushes off with straight legs
        spare = _RISING * metrics.stature * max(1 - metrics.motion_style.crouch, 0) * (1 - metrics.sprawl)
        rise = min(max(-float(drops.max()), 0), spare)
        curves.add("body", y=rise)
        drops += rise
    _lower(curves, legs, drops)
    hands = None
    if metrics.knuckles:
        hands = steady_steps(
            hand_stride(footfalls.stride), knuckle_walking.hand_places(metrics), curves.fractions, TravelPath()
        )
        knuckle_walking.stoop(curves, hands, _carried(curves, world_pose, solved))
    secondary_motion.steady_heads(curves, _carried(curves, world_pose, solved), 0.7)
    splay_joints(curves)
    secondary_motion.weave_heads(curves)
    secondary_motion.follow_through(curves)
    for number in range(_PASSES):
        world_pose = curves.solve()
        goals = curves.values[:, legs.goals]
        parted = number < _PARTING_PASSES and part_limbs(
            curves, world_pose, not number, FreeFeet(steps.aloft, gait=True)
        )
        footfalls.move_aside(steps, curves.values[:, legs.goals] - goals)
        conflict, moved = _clear_floor(curves, legs, footfalls, steps, world_pose)
        lifted = gait_clearance.lift_loose_parts(curves, world_pose, gap - min(moved, 0))
        if not (parted or lifted) and abs(moved) < 0.1 * gap:
            break
    if hands:
        knuckle_walking.plant_hands(curves, hands)
    return conflict < 0.3 * gap


def _clear_floor(
    curves: ControlCurves, legs: LegTable, footfalls: Footfalls, steps: Steps, world_pose: WorldPose
) -> tuple[float, float]:
    """Raise and pitch the body to clear the floor and give folded legs room to lift, while every leg still reaches.

    Returns by how much those cannot both be had, and the most that any part of the body has risen or sunk.
    """
    metrics, pivot = curves.metrics, curves.rig.pivot[2]
    gap = min(_GAP * metrics.size, 0.6 * _GAP * metrics.size + 0.3 * metrics.belly)
    depths, places = gait_clearance.body_depths(curves, world_pose, gap)
    cramped = footfalls.cramped(curves.values, world_pose)
    needs = np.concatenate([depths.max(axis=0), np.where(cramped > 0.03 * gap, 1.2 * cramped, -np.inf)])
    ahead = np.concatenate([places, legs.hips[:, 2]]) - pivot
    slacks = -footfalls.overreach(steps, curves.values, world_pose.positions[:, legs.sockets], 0.995).max(axis=0)
    pitches = (_PITCHES if metrics.bridged else _PITCHES[:1])[:, None]
    least, most = (needs + pitches * ahead).max(axis=1), (slacks + pitches * (legs.hips[:, 2] - pivot)).min(axis=1)
    best = np.argmin(np.maximum(least - most, 0) + 0.02 * metrics.stature * np.abs(pitches[:, 0]))
    rise, pitch = min(max(float(least[best]), 0), float(most[best])), float(pitches[best, 0])
    curves.add("body", y=rise)
    curves.add("body_turn", pitch)
    return float(least[best] - most[best]), max((rise - pitch * ahead).tolist(), key=abs)


def _carried(curves: ControlCurves, world_pose: WorldPose, solved: Floats) -> WorldPose:
    """Move the joints of a pose as the body has been raised and pitched since the values `solved`."""
    body, turn = curves.rig.index["body"], curves.rig.index["body_turn"]
    pitched = from_rotvec(curves.values[:, turn, None] - solved[:, turn, None])
    offsets = rotate(pitched, world_pose.positions - curves.rig.pivot - solved[:, body, None])
    return world_pose._replace(positions=curves.rig.pivot + curves.values[:, body, None] + offsets)


def _level_hips(curves: ControlCurves, legs: LegTable, world_pose: WorldPose) -> Floats:
    """Move the body so that bending the spine lifts no hip and drops none. Returns the hips (samples, legs, 3)."""
    hips, ahead = world_pose.positions[:, legs.sockets], legs.hips[:, 2] - curves.rig.pivot[2]
    if curves.metrics.bridged:
        ways = np.array([np.ones_like(ahead), -ahead])
        meant = legs.hips[:, 1] + np.column_stack([curves["body"][:, 1], curves["body_turn"][:, 0]]) @ ways
        rises, pitches = (changes := (meant - hips[..., 1]) @ np.linalg.pinv(ways)).T
        curves.add("body", y=rises)
        curves.add("body_turn", pitches)
        hips[..., 1] += changes @ ways
    return hips


def _lower(curves: ControlCurves, legs: LegTable, drops: Floats) -> None:
    """Lower the body by at least `drops` at each hip, pitching it if one end needs more than the other."""
    drops, ahead = np.maximum(drops, 0), legs.hips[:, 2] - curves.rig.pivot[2]
    pitch = 0.0
    if curves.metrics.bridged:
        pitch = min(max(0.7 * float(drops @ ahead / (ahead @ ahead + 1e-12)), -0.1), 0.1)
    curves.add("body_turn", pitch)
    curves.add("body", y=-max(float((drops - pitch * ahead).max()), 0))
