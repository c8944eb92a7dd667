"""The legs' controls in a form that can be blended and planted: each foot is placed by its toe, and not its ankle."""

import numpy as np

from beastwright.core.vectors import UP, Floats
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.quaternions import from_euler, from_rotvec, rotate

TOE, TURN, ROLL, CURL = slice(0, 3), slice(3, 6), 6, 7
"""A toe is measured from the root, but its height from where it rests. The curl includes what its height adds."""
HEIGHT, YAW, CHANNELS = 1, 4, 8
_EULER_ORDER = [1, 0, 2]


def read_feet(metrics: BodyMetrics, values: Floats) -> Floats:
    """Return the channels (..., legs, CHANNELS) of values (..., controls, 3)."""
    legs, feet = metrics.legs, metrics.rig.legs
    if not (legs and feet):
        return np.zeros((*values.shape[:-2], 0, CHANNELS))
    goals, turns = values[..., legs.goals, :], values[..., feet.turns, :]
    toes = goals + _toes_from_goals(metrics, turns)
    curls = values[..., feet.curls, :1] + feet.lifted(goals[..., 1])[..., None]
    return np.concatenate([toes, turns, values[..., feet.rolls, :1], curls], axis=-1)


def write_feet(metrics: BodyMetrics, values: Floats, channels: Floats) -> None:
    legs, feet = metrics.legs, metrics.rig.legs
    assert legs and feet
    goals = channels[..., TOE] - _toes_from_goals(metrics, channels[..., TURN])
    values[..., legs.goals, :], values[..., feet.turns, :] = goals, channels[..., TURN]
    values[..., feet.rolls, 0] = channels[..., ROLL]
    values[..., feet.curls, 0] = channels[..., CURL] - feet.lifted(goals[..., 1])


def rolled_ankles(metrics: BodyMetrics, values: Floats) -> Floats:
    """Return where the ankles (legs, 3) are asked to be, from the root, once the feet have rolled."""
    legs, feet = metrics.legs, metrics.rig.legs
    assert legs and feet
    rolls = values[feet.rolls, :1]
    pivots = np.where(rolls > 0, feet.soles.toe, feet.soles.heel)
    shifts = pivots - rotate(from_rotvec(feet.soles.axis * rolls), pivots)
    ankles: Floats = legs.ankles + values[legs.goals] + _turned(values[feet.turns], shifts)
    return ankles


def _toes_from_goals(metrics: BodyMetrics, turns: Floats) -> Floats:
    assert metrics.legs and metrics.rig.legs
    ankles, toes = metrics.legs.ankles, metrics.rig.legs.soles.toe
    offsets: Floats = ankles + _turned(turns, toes) - (ankles + toes) * UP
    return offsets


def _turned(turns: Floats, vectors: Floats) -> Floats:
    return rotate(from_euler(turns[..., _EULER_ORDER], np.eye(3)[_EULER_ORDER]), vectors)
