"""Poses for the tentacles that a body with no legs lies on or hangs above."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, length, unit
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, swing

_BASE_SHARES = np.array([0.5, 0.3, 0.2])  # of a swing, for the first joints


def outward(tentacle: BendChain) -> Floats:
    """Return the level direction in which a tentacle leaves the body."""
    return unit(tentacle.spans[: len(tentacle.spans) // 2 + 1].sum(axis=0) * (1, 0, 1) + (0, 0, -1e-6))


def flare(curves: ControlCurves, angles: Signal) -> None:
    """Arch every tentacle outward and up, by these radians (samples,) at its tip."""
    for tentacle in curves.metrics.having(ChainType.TENTACLE).values():
        curves.bend(tentacle, np.outer(angles, cross(outward(tentacle), UP)))


def straighten(curves: ControlCurves, tentacle: BendChain, fraction: Signal, way: Floats) -> None:
    """Uncurl a tentacle and point it one way, by a `fraction` (samples,)."""
    spans = tentacle.spans
    turns, shares = np.vstack([np.zeros(3), swing(spans[1:], spans[:-1])]), _BASE_SHARES[: len(spans)]
    turns[: len(shares)] += np.outer(shares / shares.sum(), swing(spans[0], way))
    curves.turn(tentacle.turns, np.reshape(fraction, (-1, 1, 1)) * turns)


def lay_on_floor(curves: ControlCurves) -> None:
    """Bend each tentacle where it meets the floor, so that the rest lies along it and slides outward."""
    skeleton, world_pose = curves.rig.skeleton, curves.solve()
    for tentacle in curves.metrics.having(ChainType.TENTACLE).values():
        carried = world_pose.rotations[:, skeleton.parents[tentacle.joints[0]], None]
        rotations = multiply(carried, curves.shape(tentacle))
        spans, heights = rotate(rotations, tentacle.spans), world_pose.positions[:, tentacle.joints[0], 1]
        laid, away = spans.copy(), rotate(carried[:, 0], outward(tentacle))
        for number, size in enumerate(length(tentacle.spans).tolist()):
            span = spans[:, number]
            rises = np.clip(tentacle.radii[number + 1] - heights, span[:, 1], size)
            level = unit((span + (1.5 * (rises - span[:, 1]) + 1e-9)[:, None] * away) * (1, 0, 1))
            laid[:, number] = level * np.sqrt(np.maximum(size**2 - rises**2, 0))[:, None] + np.outer(rises, UP)
            heights = heights + rises
        curves.set_shape(tentacle, multiply(inverse(carried), multiply(from_rotvec(swing(spans, laid)), rotations)))
