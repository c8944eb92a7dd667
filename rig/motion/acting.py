"""What the actions share: their opening stance, their finish, and small gestures."""

import numpy as np

from beastwright.core.anatomy.body import Role
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, length, smoothstep
from beastwright.rig.motion import clearance, secondary, undulation
from beastwright.rig.motion.motion import Motion
from beastwright.rig.motion.physique import Physique
from beastwright.rig.motion.score import Score


def begin(physique: Physique, seconds: float, samples: int, loop: bool = False) -> Score:
    score = Score(physique, round(seconds * FRAME_RATE) / FRAME_RATE, samples, loop)
    if physique.legs:
        score.add("body", y=-dip(physique, 0.015 + 0.18 * physique.temperament.crouch))
    elif not physique.afloat:
        undulation.coil(score, 0.03 * score.wave())
    return score


def finish(score: Score, title: str, tail_cycles: int = 1) -> Motion:
    physique, ending = score.physique, 1.0 if score.loop else pulse(score, 0, 0.5, 1) ** 0.4
    if physique.afloat:
        undulation.beat_tail(score, max(tail_cycles, 2), 0.35 * ending)
    lying = physique.legs is None and not physique.afloat
    secondary.sway_tail(score, tail_cycles, 0.8 * ending * (0.15 if lying else 1))
    secondary.follow_through(score, (Role.EAR, Role.WING, Role.TENTACLE, Role.FIN, *[Role.TAIL] * (not lying)))
    if lying:
        clearance.lift_loose_parts(score, score.solve(), 0)
    else:
        clearance.settle(score)
    return Motion(score, title, aloft=physique.afloat)


def pulse(score: Score, start: float, peak: float, end: float) -> Floats:
    return smoothstep(start, peak, score.shares) * smoothstep(end, peak, score.shares)


def dip(physique: Physique, share: float) -> float:
    """So much of its stature, if its belly has the room."""
    return min(share * physique.stature, 2 * share * (physique.belly + 0.3 * physique.torso * physique.afloat))


def lunge(physique: Physique) -> float:
    return 0.26 * (min(physique.stature, float(physique.legs.lengths.min())) if physique.legs else physique.torso)


def gaze_at(score: Score, yaw: Floats, pitch: Floats) -> None:
    """Radians to the left and up."""
    gaze = score.rig.gaze
    turned = np.arctan2(gaze[1], gaze[2]) + pitch
    ways = score.vectors(np.sin(yaw) * np.cos(turned), np.sin(turned), np.cos(yaw) * np.cos(turned))
    score["look"][:] += float(length(gaze)) * ways - gaze


def open_jaw(score: Score, share: Floats) -> None:
    score.add(
        "jaw",
        (0.5 if score.physique.hoofed else 0.85)
        * float(np.ptp(score.rig.limits[:, score.rig.index["jaw"], 0]))
        * share,
    )


def flatten_ears(score: Score, share: Floats) -> None:
    for ear in score.physique.having(Role.EAR).values():
        score.swing(ear, score.vectors(-0.7 * share))
