"""Where the torsos are in a clip under construction. This costs a small part of a whole solve."""

import numpy as np

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.quaternions import from_euler, multiply, rotate
from beastwright.rig.skeleton import WorldPose


def torso_pose(curves: ControlCurves, joints: Ints | None = None) -> WorldPose:
    """Pose these joints, or all, as if everything were fixed to the torsos. Of those, only the turns count."""
    rig, metrics, skeleton = curves.rig, curves.metrics, curves.rig.skeleton
    order = list(rig.controls[rig.index["body_turn"]].order)
    rotations = from_euler(curves["body_turn"][:, order], np.eye(3)[order])[:, None]
    places, origins = (rig.pivot + curves["body"])[:, None], rig.pivot[None]
    frames = np.zeros(len(skeleton.names), int)

    def carried(frame: Ints | int, points: Floats) -> Floats:
        posed: Floats = places[:, frame] + rotate(rotations[:, frame], points - origins[frame])
        return posed

    for name in metrics.torsos:
        torso, count = metrics.bend_chains[name], len(origins)
        parent = int(skeleton.parents[torso.joints[0]])
        while parent > 0 and not frames[parent]:
            parent = int(skeleton.parents[parent])
        starts, own = skeleton.positions[torso.joints[:-1]], np.arange(torso.joints[0], torso.joints[-1] + 1)
        turned = multiply(rotations[:, frames[parent], None], curves.shape(torso))
        steps = rotate(turned, torso.spans)
        moved = carried(frames[parent], starts[0])[:, None] + np.cumsum(steps, axis=1) - steps
        rotations, places = np.hstack([rotations, turned]), np.hstack([places, moved])
        origins, frames[own] = np.vstack([origins, starts]), count + np.searchsorted(torso.joints[1:-1], own, "right")
    for own_joints in skeleton.chains.values():
        if not frames[own_joints[-1]]:
            frames[own_joints.start : own_joints.stop] = frames[skeleton.parents[own_joints.start]]
    chosen = slice(None) if joints is None else joints
    return WorldPose(rotations[:, frames[chosen]], carried(frames[chosen], skeleton.positions[chosen]))
