"""What legs do when they are not walking."""

import numpy as np

from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.motion.physique import LegTable
from beastwright.rig.motion.score import Score
from beastwright.rig.quaternions import rotate
from beastwright.rig.skeleton import Posture


def tuck_feet(score: Score, legs: LegTable, posture: Posture, share: Floats | float, paddling: float = 0.0) -> None:
    """Draw the feet up and let them go with the hips of `posture`, with the hind ones trailing."""
    front = (legs.pairs == legs.pairs.max()) & (legs.pairs > 0)
    hanging: Floats = (legs.ankles - legs.hips) * np.where(legs.spindly[:, None], (0.7, 0.9, 0.7), (0.8, 0.55, 0.3))
    hanging[:, 2] += legs.lengths * np.where(front, 0.05, -0.45) * (1 - 0.6 * legs.spindly)
    strokes = np.stack([score.wave(1, 0.25 * legs.sides + 0.5 * legs.pairs + lag) for lag in (0, 0, 0.25)], axis=-1)
    hanging = hanging + paddling * legs.lengths[:, None] * strokes * (0, 0.6, 1.4)
    if score.physique.pairs > 1:
        hanging = rotate(posture.rotations[:, 1:2], hanging)
    goals = posture.positions[:, legs.sockets] - posture.positions[:, :1] + hanging - legs.ankles
    goals[..., 1] = np.maximum(goals[..., 1], 0)
    score.values[:, legs.goals] += np.reshape(share, (-1, 1, 1)) * goals


def step(score: Score, legs: LegTable, offsets: Floats, starts: Floats, lasting: float) -> None:
    """Move each foot by its offset (legs, 3) in one step, which begins at its share of the motion."""
    shares = np.clip(np.subtract.outer(score.shares, starts) / lasting, 0, 1)
    lifts = np.minimum(0.3 * np.hypot(offsets[:, 0], offsets[:, 2]), 0.12 * legs.lengths) * np.sin(np.pi * shares)
    score.values[:, legs.goals] += smoothstep(0, 1, shares)[..., None] * offsets
    score.values[:, legs.goals, 1] += lifts
