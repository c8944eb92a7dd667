"""What follows from the body's movement: loose parts trail behind it, and the head keeps steady."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, cross, length, points_of, unit
from beastwright.rig.motion.body_metrics import GRAVITY, HeadMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.skeleton import WorldPose

_LOOSENESS = {
    ChainType.TAIL: 1.0,
    ChainType.TENTACLE: 1.0,
    ChainType.EAR: 1.6,
    ChainType.WING: 0.45,
    ChainType.FIN: 0.5,
    ChainType.APPENDAGE: 1.2,
    ChainType.LOBE: 0.5,
    ChainType.TORSO: 0.3,
}
ORNAMENTS = (ChainType.APPENDAGE, ChainType.LOBE)
"""Trunks, stalks, sacs and bladders trail in every clip."""
GOLDEN = 0.382
"""However many parts lag each other by this fraction of a cycle, no two are in step."""
_SWAYING = {ChainType.TENTACLE: 0.5, ChainType.APPENDAGE: 0.3}  # radians at the tip
_TAIL_LAG = 0.07  # of a cycle, between tails. With much more, those in a fan would cross.
_FURTHEST_TRAIL = 0.55  # radians
_LAG = 0.75  # the delay at a chain's tip, against the time that a pendulum of its length takes to swing a radian


def follow_through(curves: ControlCurves, roles: tuple[ChainType, ...] = tuple(_LOOSENESS)) -> None:
    """Each span points as its root did a moment ago, and is dragged back against the root's movement."""
    metrics, turned = curves.metrics, curves["body_turn"] + curves["hips_turn"]
    for bend_chain in metrics.having(*roles).values():
        root = metrics.rig.skeleton.positions[bend_chain.joints[0]] - metrics.rig.pivot
        velocity = curves.rate(curves["body"] + cross(curves["body_turn"], np.broadcast_to(root, turned.shape)))
        lag = min(_LAG * np.sqrt(max(bend_chain.length, 0.3 * metrics.stature) / GRAVITY), 0.22 * curves.seconds)
        delays = lag * (0.25 + 0.75 * bend_chain.fractions[1:])
        dragged = (
            cross(curves.delayed(velocity, delays), unit(bend_chain.spans))
            * lag
            / max(bend_chain.length, 0.5 * metrics.stature)
        )
        headings = _LOOSENESS[bend_chain.role] * (dragged + 0.7 * (curves.delayed(turned, delays) - turned[:, None]))
        curves.lead(bend_chain, _FURTHEST_TRAIL * np.tanh(headings / _FURTHEST_TRAIL))


def sway_tail(curves: ControlCurves, cycles: int, strength: Floats | float = 1.0) -> None:
    """Run a wave along the tail. Tentacles, trunks and stalks move with the same period."""
    motion_style, strength = curves.metrics.motion_style, np.reshape(strength, (-1, 1))
    for number, bend_chain in enumerate(curves.metrics.having(ChainType.TAIL, *_SWAYING).values()):
        fractions = bend_chain.fractions[1:]
        if bend_chain.role is ChainType.TAIL:
            angles = (
                motion_style.tail_sway
                * strength
                * (0.15 + 0.8 * fractions)
                * curves.wave(cycles, 0.2 + 0.45 * fractions + _TAIL_LAG * (bend_chain.rank - 1))
            )
            axes = np.array([curves.rig.controls[turn].axes[2] for turn in bend_chain.turns])
            curves.values[:, bend_chain.turns, 2] += np.diff(angles, axis=1, prepend=0) * np.where(
                axes[:1, 1] < 0, -1, 1
            )
        else:
            for axis in (0, 2):
                waves = curves.wave(cycles, 0.7 * fractions + 0.37 * number + 0.12 * axis)
                angles = _SWAYING[bend_chain.role] * strength * fractions * waves
                curves.values[:, bend_chain.turns, axis] += np.diff(angles, axis=1, prepend=0)


def weave_heads(curves: ControlCurves) -> None:
    """Each of several heads rises, falls and sways in its own time, once in a loop."""
    heads = curves.metrics.heads
    for number, head in enumerate(heads if len(heads) > 1 else ()):
        sway, rise = curves.wave(1, GOLDEN * number), curves.wave(1, GOLDEN * number + 0.25)
        curves[head.controls.move][:] += head.neck.length * points_of(
            0.03j * sway * np.exp(1j * head.facing), 0.05 * rise
        )


def stretch_neck(curves: ControlCurves, head: HeadMetrics, fraction: Floats | float, rise: float) -> None:
    """Straighten a neck the way that its head faces, at `rise` radians above the horizontal."""
    way = points_of(np.array(np.cos(rise) * np.exp(1j * head.facing)), np.sin(rise))
    thrust = head.neck.length * way - head.neck.spans.sum(axis=0)
    curves[head.controls.move][:] += np.reshape(fraction, (-1, 1)) * thrust


def steady_heads(curves: ControlCurves, world_pose: WorldPose, steadiness: float) -> None:
    """Each neck absorbs some of the body's jolts, and its gaze stays level. `world_pose` is that of the curves so
    far."""
    for controls, neck, *_ in curves.metrics.heads:
        moved = world_pose.positions[:, controls.joint] - curves.rig.skeleton.positions[controls.joint]
        jolts = steadiness * (moved - moved.mean(axis=0))
        jolts *= min(0.2 * neck.length / (float(length(jolts).max()) + 1e-12), 1)
        curves[controls.move][:] -= jolts
        curves[controls.hold][:, 0] = hold = 0.4 + 0.6 * steadiness
        curves[controls.look][:] += hold * (moved - jolts)
