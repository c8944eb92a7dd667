"""Flapping flight."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import LEFT, Floats, cross
from beastwright.rig.motion import floor_clearance, secondary_motion
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics, control_name
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.leg_poses import tuck_feet
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.undulation import beat_tail

_SAMPLES = 20
_CLIMB = 0.2  # radians above level that a flier holds its torso


def wing_span(metrics: BodyMetrics) -> float:
    return max(wing.length for wing in metrics.having(ChainType.WING).values())


def beat_seconds(metrics: BodyMetrics) -> float:
    """A wing swings as a pendulum of its length would."""
    return 2.6 * math.sqrt(wing_span(metrics) / GRAVITY) * (1.25 - 0.5 * metrics.motion_style.energy) + 0.1


def open_wings(score: ControlCurves, share: Floats | float) -> None:
    """From as they are to spread at 1, or to folded at -1."""
    for name in score.metrics.having(ChainType.WING):
        folds = score[control_name(name, "fold")][:, 0]
        folds -= share * np.where(np.less(share, 0), 1 - folds, folds)


def fly(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    score, span, motion_style = (
        ControlCurves(metrics, seconds, _SAMPLES, True),
        wing_span(metrics),
        metrics.motion_style,
    )
    open_wings(score, 1.0)
    for name, wing in metrics.having(ChainType.WING).items():
        along = metrics.rig.skeleton.bind[metrics.rig.skeleton.parents[wing.joints[0]], :3, 1]
        reach, lag = wing.spans.sum(axis=0), 0.14 * (int(name[4]) - 1)
        raised = math.atan2(float(reach @ cross(along, LEFT)), abs(reach[0]))
        beat = 0.22 + (0.55 + 0.3 * motion_style.stride) * score.wave(1, lag - 0.25)
        falling = score.wave(1, lag)
        score.swing(wing, np.outer(wing.side * (beat - raised), along) + np.outer(0.2 * falling, LEFT))
        if len(wing.turns) > 1:  # the hand trails behind the arm
            score.turn(wing.turns[1:], np.outer(0.55 * wing.side * falling, along)[:, None] / (len(wing.turns) - 1))
        score.add(control_name(name, "fold"), 0.22 * np.maximum(-falling, 0) ** 2)
    level = max(metrics.pitch - _CLIMB, 0) if metrics.legs else 0.0
    heave = (0.03 + 0.1 * motion_style.bounce) * min(span, 1.5 * metrics.torso)
    altitude = 0.5 * metrics.stature + 0.8 * span
    score.add("body", y=altitude + heave * score.wave(1, 0.3))
    score.add("body_turn", level + 0.05 * score.wave(1, 0.9))
    score.swing(metrics.strands["neck"], score.vectors(0.3 * (1 - level) - 0.25 * level))
    secondary_motion.stretch_neck(score, 0.6 * (1 - min(level, 1)), 0.25)
    if not metrics.legs:
        beat_tail(score, 1, 0.6)
    elif tail := metrics.strands.get("tail"):
        droop = math.atan2(-tail.spans[0, 1], -tail.spans[0, 2])
        score.swing(tail, score.vectors(0.8 * (droop - level)))
        secondary_motion.sway_tail(score, 1, 0.3)
    world_pose = score.solve()
    if metrics.legs:
        tuck_feet(score, metrics.legs, world_pose, 1.0)
    secondary_motion.steady_head(score, world_pose, 0.6)
    secondary_motion.follow_through(score, (ChainType.TAIL, ChainType.TENTACLE, ChainType.EAR, ChainType.FIN))
    floor_clearance.settle(score, 0.01 * metrics.size)
    score.lower(altitude)
    return ProceduralClip(score, "fly", 2.5 * span / seconds, aloft=True, altitude=altitude)
