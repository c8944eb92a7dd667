"""Poses for the tentacles that a body with no legs lies on or hangs above."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, length, unit
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, swing
from beastwright.rig.skeleton import WorldPose

_BASE_SHARES = np.array([0.5, 0.3, 0.2])  # of a swing, for the first joints
_DROOP = 0.85  # A limp chain hangs this many radians below the level, and bends by no more at one joint.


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
    world_pose = curves.solve()
    for tentacle in curves.metrics.having(ChainType.TENTACLE).values():
        lay(curves, tentacle, world_pose, tentacle.radii[None, 1:])


def lay(curves: ControlCurves, chain: BendChain, world_pose: WorldPose, lowest: Floats, limp: Signal = 0.0) -> None:
    """Keep the end of each span above its `lowest` (samples, spans) height. A `limp` chain also hangs down to that."""
    carried = world_pose.rotations[:, curves.rig.skeleton.parents[chain.joints[0]], None]
    rotations, sizes = multiply(carried, curves.shape(chain)), length(chain.spans)
    spans, heights = rotate(rotations, chain.spans), world_pose.positions[:, chain.joints[0], 1]
    pitches, counts = np.arcsin(np.clip(spans[..., 1] / sizes, -1, 1)), np.arange(1, len(sizes) + 1)
    falls = np.clip(pitches + _DROOP * np.minimum(0.6 * counts, 1), 0, _DROOP * counts)
    rises = sizes * np.sin(pitches - np.reshape(limp, (-1, 1)) * falls)
    for number, size in enumerate(sizes.tolist()):
        rises[:, number] = np.minimum(np.maximum(lowest[:, number] - heights, rises[:, number]), size)
        heights = heights + rises[:, number]
    onward = np.cumsum(spans, axis=1) - spans + 0.2 * chain.length * rotate(carried, outward(chain))
    away = unit(onward * (1, 0, 1))
    level = unit((spans + (1.5 * np.abs(rises - spans[..., 1]) + 1e-9)[..., None] * away) * (1, 0, 1))
    laid = level * np.sqrt(np.maximum(sizes**2 - rises**2, 0))[..., None] + rises[..., None] * UP
    curves.set_shape(chain, multiply(inverse(carried), multiply(from_rotvec(swing(spans, laid)), rotations)))
    low, high = curves.rig.stops[:, chain.turns]
    turns = curves.values[:, chain.turns]
    if ((turns < low) | (turns > high)).any():  # What one joint cannot bend by passes to the next.
        for number in range(len(sizes) - 1):
            turns[:, number + 1] += turns[:, number] - np.clip(turns[:, number], low[number], high[number])
        curves.values[:, chain.turns] = np.clip(turns, low, high)
