"""What the actions share: their opening stance, their finish, and small gestures."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, length, smoothstep
from beastwright.rig.motion import floor_clearance, secondary_motion, undulation
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.procedural_clip import ProceduralClip


def begin(metrics: BodyMetrics, seconds: float, samples: int, loop: bool = False) -> ControlCurves:
    score = ControlCurves(metrics, round(seconds * FRAME_RATE) / FRAME_RATE, samples, loop)
    if metrics.legs:
        score.add("body", y=-dip(metrics, 0.015 + 0.18 * metrics.motion_style.crouch))
    elif not metrics.afloat:
        undulation.coil(score, 0.03 * score.wave())
    return score


def finish(score: ControlCurves, title: str, tail_cycles: int = 1) -> ProceduralClip:
    metrics, ending = score.metrics, 1.0 if score.loop else pulse(score, 0, 0.5, 1) ** 0.4
    if metrics.afloat:
        undulation.beat_tail(score, max(tail_cycles, 2), 0.35 * ending)
    lying = metrics.legs is None and not metrics.afloat
    secondary_motion.sway_tail(score, tail_cycles, 0.8 * ending * (0.15 if lying else 1))
    secondary_motion.follow_through(
        score, (ChainType.EAR, ChainType.WING, ChainType.TENTACLE, ChainType.FIN, *[ChainType.TAIL] * (not lying))
    )
    if lying:
        floor_clearance.lift_loose_parts(score, score.solve(), 0)
    else:
        floor_clearance.settle(score)
    return ProceduralClip(score, title, aloft=metrics.afloat)


def pulse(score: ControlCurves, start: float, peak: float, end: float) -> Floats:
    return smoothstep(start, peak, score.shares) * smoothstep(end, peak, score.shares)


def dip(metrics: BodyMetrics, share: float) -> float:
    """So much of its stature, if its belly has the room."""
    return min(share * metrics.stature, 2 * share * (metrics.belly + 0.3 * metrics.torso * metrics.afloat))


def lunge(metrics: BodyMetrics) -> float:
    return 0.26 * (min(metrics.stature, float(metrics.legs.lengths.min())) if metrics.legs else metrics.torso)


def gaze_at(score: ControlCurves, yaw: Floats, pitch: Floats) -> None:
    """Radians to the left and up."""
    gaze = score.rig.gaze
    turned = np.arctan2(gaze[1], gaze[2]) + pitch
    ways = score.vectors(np.sin(yaw) * np.cos(turned), np.sin(turned), np.cos(yaw) * np.cos(turned))
    score["look"][:] += float(length(gaze)) * ways - gaze


def open_jaw(score: ControlCurves, share: Floats) -> None:
    score.add(
        "jaw",
        (0.5 if score.metrics.hoofed else 0.85) * float(np.ptp(score.rig.limits[:, score.rig.index["jaw"], 0])) * share,
    )


def flatten_ears(score: ControlCurves, share: Floats) -> None:
    for ear in score.metrics.having(ChainType.EAR).values():
        score.swing(ear, score.vectors(-0.7 * share))
