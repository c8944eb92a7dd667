"""What follows from the body's movement: loose parts trail behind it, and the head keeps steady."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, cross, length, unit
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.skeleton import WorldPose

_LOOSENESS = {
    ChainType.TAIL: 1.0,
    ChainType.TENTACLE: 1.0,
    ChainType.EAR: 1.6,
    ChainType.WING: 0.45,
    ChainType.FIN: 0.5,
}
_FURTHEST_TRAIL = 0.55  # radians
_LAG = 0.75  # the delay at a chain's tip, against the time that a pendulum of its length takes to swing a radian


def follow_through(score: ControlCurves, roles: tuple[ChainType, ...] = tuple(_LOOSENESS)) -> None:
    """Each span points as its root did a moment ago, and is dragged back against the root's movement."""
    metrics, turned = score.metrics, score["body_turn"] + score["hips_turn"]
    for strand in metrics.having(*roles).values():
        root = metrics.rig.skeleton.positions[strand.joints[0]] - metrics.rig.pivot
        velocity = score.rate(score["body"] + cross(score["body_turn"], np.broadcast_to(root, turned.shape)))
        lag = min(_LAG * np.sqrt(max(strand.length, 0.3 * metrics.stature) / GRAVITY), 0.22 * score.seconds)
        delays = lag * (0.25 + 0.75 * strand.shares[1:])
        dragged = (
            cross(score.delayed(velocity, delays), unit(strand.spans)) * lag / max(strand.length, 0.5 * metrics.stature)
        )
        headings = _LOOSENESS[strand.role] * (dragged + 0.7 * (score.delayed(turned, delays) - turned[:, None]))
        score.lead(strand, _FURTHEST_TRAIL * np.tanh(headings / _FURTHEST_TRAIL))


def sway_tail(score: ControlCurves, cycles: int, strength: Floats | float = 1.0) -> None:
    """A wave that runs out along it. Tentacles writhe in the same time."""
    motion_style, strength = score.metrics.motion_style, np.reshape(strength, (-1, 1))
    for number, strand in enumerate(score.metrics.having(ChainType.TAIL, ChainType.TENTACLE).values()):
        shares = strand.shares[1:]
        if strand.role is ChainType.TAIL:
            angles = motion_style.tail_sway * strength * (0.15 + 0.8 * shares) * score.wave(cycles, 0.2 + 0.45 * shares)
            axes = np.array([score.rig.controls[turn].axes[2] for turn in strand.turns])
            score.values[:, strand.turns, 2] += np.diff(angles, axis=1, prepend=0) * np.where(axes[:1, 1] < 0, -1, 1)
        else:
            for axis in (0, 2):
                angles = 0.5 * strength * shares * score.wave(cycles, 0.7 * shares + 0.37 * number + 0.12 * axis)
                score.values[:, strand.turns, axis] += np.diff(angles, axis=1, prepend=0)


def stretch_neck(score: ControlCurves, share: Floats | float, rise: float) -> None:
    """Toward straight ahead, at `rise` radians above level."""
    neck = score.metrics.strands["neck"]
    thrust = neck.length * np.array([0, np.sin(rise), np.cos(rise)]) - neck.spans.sum(axis=0)
    score["head"][:] += np.reshape(share, (-1, 1)) * thrust


def steady_head(score: ControlCurves, world_pose: WorldPose, steadiness: float) -> None:
    """The neck takes up some of the body's jolts, and the gaze stays level. `world_pose` is the score's so far."""
    rig, neck = score.rig, score.metrics.strands["neck"]
    joint = rig.controls[rig.index["look"]].joint
    moved = world_pose.positions[:, joint] - rig.skeleton.positions[joint]
    jolts = steadiness * (moved - moved.mean(axis=0))
    jolts *= min(0.2 * neck.length / (float(length(jolts).max()) + 1e-12), 1)
    score["head"][:] -= jolts
    score["look_hold"][:, 0] = hold = 0.4 + 0.6 * steadiness
    score["look"][:] += hold * (moved - jolts)
