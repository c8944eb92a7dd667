"""Moves arms, wings, tails and tentacles out of the rest of the body."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, cross, length, unit
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.smoothing import covering, smoothed
from beastwright.rig.quaternions import inverse, rotate
from beastwright.rig.skeleton import WorldPose

_GRAZING, _FAR = 0.007, 0.018  # These are overlaps, against the body's size.
_SAFE_HEIGHT = 6.0  # A limb that is this many times its overlap above the floor cannot be moved into that.
_PARTING, _WIDEST_PARTING = 1.6, 0.45  # A limb moves this much more than its overlap, and by at most these radians.
_BIAS = 1.1  # A limb leaves the body outward, and a wing or a tail upward, even from the far side of an axis.


def part_limbs(curves: ControlCurves, world_pose: WorldPose, depths: Floats) -> bool:
    """Move each limb out of the flesh that it has entered. `depths` are those of the hull in the floor.

    Returns whether the result needs checking, because a limb moved far or is near the floor.
    """
    metrics, rig = curves.metrics, curves.rig
    overlaps = metrics.spheres.limb_overlaps(rig, metrics.ease).find(world_pose, _GRAZING * metrics.size)
    free = {name: each for name, each in overlaps.items() if name not in metrics.bearing}
    doubtful = False
    for name, (points, pushes) in free.items():
        overlap, above = float(length(pushes).max()), -float(depths[:, metrics.spheres.hull.carried_by(name)].max())
        doubtful |= overlap > _FAR * metrics.size or above < _SAFE_HEIGHT * overlap
        root = rig.skeleton.chains[name].start
        back, arms = (
            inverse(world_pose.rotations[:, rig.skeleton.parents[root]]),
            points - world_pose.positions[:, root],
        )
        sizes, side = covering(curves, length(pushes)), (metrics.arms.get(name) or metrics.bend_chains[name]).side
        bias = np.array([side, rig.members[name].role in (ChainType.WING, ChainType.TAIL), 0])
        ways = rotate(back, pushes) + _BIAS * length(pushes)[:, None] * bias
        if name in metrics.arms:
            curves[name][:] += _PARTING * sizes[:, None] * unit(smoothed(smoothed(ways, curves.loop), curves.loop))
            continue
        axes = smoothed(smoothed(cross(rotate(back, arms), ways), curves.loop), curves.loop)
        angles = np.minimum(covering(curves, _PARTING * length(pushes) / (length(arms) + 1e-9)), _WIDEST_PARTING)
        curves.swing(metrics.bend_chains[name], unit(axes) * angles[:, None])
    return doubtful
