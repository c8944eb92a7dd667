"""Turns heads and eyes toward a point."""

import numpy as np

from beastwright.core.anatomy.facial_features import EYES_TURN
from beastwright.core.vectors import Floats, length, unit
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.quaternions import from_rotvec, inverse, rotate, swing

_HEAD_SHARE, _FURTHEST = 0.75, 1.3  # A head makes this fraction of a turn, of at most these many radians.


def looking_at(rig: ControlRig, values: Floats, for_heads: Floats, for_eyes: Floats, strength: float) -> Floats:
    """Return `values` (controls, 3) with each head turned most of the way to one point, and its eyes to another.

    The points are in metres. At a `strength` of 0 nothing changes.
    """
    values, (pose, places, frames) = values.copy(), rig.solve(values)
    for head in rig.heads:
        gaze = places[head.look] - pose.positions[head.joint]
        turn = _HEAD_SHARE * strength * swing(gaze, for_heads - pose.positions[head.joint], _FURTHEST)
        values[head.look] += rotate(inverse(frames[head.look]), rotate(from_rotvec(turn), gaze) - gaze)
    pose = rig.world_pose(values)
    for face in rig.face.faces:
        if (eyes := face.controls.get(EYES_TURN)) is not None:
            joint = rig.controls[eyes].joint
            left, up, forward = face.axes @ unit(
                rotate(inverse(pose.rotations[joint]), for_eyes - pose.positions[joint])
            )
            angles = np.array([-np.arctan2(up, length(np.array([left, forward]))), np.arctan2(left, forward), 0])
            values[eyes] += strength * (np.clip(angles, *rig.limits[:, eyes]) - values[eyes])
    return values
