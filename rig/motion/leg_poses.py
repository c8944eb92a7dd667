"""Leg poses for actions and flight: tucking, rearing and single steps."""

import numpy as np

from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.quaternions import rotate
from beastwright.rig.skeleton import WorldPose


def tuck_feet(
    curves: ControlCurves, legs: LegTable, world_pose: WorldPose, fraction: Floats | float, paddling: float = 0.0
) -> None:
    """Draw the feet up and let them go with the hips of `world_pose`, with the hind ones trailing."""
    front = (legs.pairs == legs.pairs.max()) & (legs.pairs > 0)
    hanging: Floats = (legs.ankles - legs.hips) * np.where(legs.spindly[:, None], (0.7, 0.9, 0.7), (0.8, 0.5, 0.3))
    hanging[:, 2] += legs.lengths * np.where(front, 0.05, -0.62) * (1 - 0.6 * legs.spindly)
    strokes = np.stack([curves.wave(1, 0.25 * legs.sides + 0.5 * legs.pairs + lag) for lag in (0, 0, 0.25)], axis=-1)
    hanging = hanging + paddling * legs.lengths[:, None] * strokes * (0, 0.6, 1.4)
    if curves.metrics.pairs > 1:
        hanging = rotate(world_pose.rotations[:, 1:2], hanging)
    goals = world_pose.positions[:, legs.sockets] - world_pose.positions[:, :1] + hanging - legs.ankles
    goals[..., 1] = np.maximum(goals[..., 1], 0)
    curves.values[:, legs.goals] += np.reshape(fraction, (-1, 1, 1)) * goals


def rear(curves: ControlCurves, legs: LegTable, fraction: Floats, pawing: Floats) -> None:
    """Rise on the hind legs, with the first pair held out ahead. `pawing` (samples,) swings each of those in turn."""
    metrics, front = curves.metrics, legs.pairs == legs.pairs.max()
    behind = float(curves.rig.pivot[2] - legs.hips[:, 2].min())
    angles = fraction * (
        0.6 if metrics.pairs == 2 and metrics.sprawl < 0.5 else min(0.3 * metrics.stature / (behind + 1e-9), 0.35)
    )
    curves.add("body_turn", -angles)
    curves.add("body", 0, behind * np.sin(angles), behind * (np.cos(angles) - 1))
    hips = curves.solve().positions[:, legs.sockets[front]]
    ways = (
        np.where(legs.spindly[front, None], (0.35, 0.5, 0.55), (0.03, -0.42, 0.45))
        + np.outer(pawing, (0, 0.2, 0.12))[:, None] * legs.sides[front, None]
    )
    held = hips + legs.lengths[front, None] * ways * np.column_stack([legs.sides, *np.ones((2, len(front)))])[front]
    raised = smoothstep(0.05, 0.8, fraction)[:, None, None] * (held - legs.ankles[front])
    curves.values[:, legs.goals[front]] += np.maximum(raised, (-np.inf, 0, -np.inf))


def step(curves: ControlCurves, legs: LegTable, offsets: Floats, starts: Floats, lasting: float) -> None:
    """Move each foot by its offset (legs, 3) in one step, which begins at its fraction of the motion."""
    fractions = np.clip(np.subtract.outer(curves.fractions, starts) / lasting, 0, 1)
    lifts = np.minimum(0.3 * np.hypot(offsets[:, 0], offsets[:, 2]), 0.12 * legs.lengths) * np.sin(np.pi * fractions)
    curves.values[:, legs.goals] += smoothstep(0, 1, fractions)[..., None] * offsets
    curves.values[:, legs.goals, 1] += lifts
