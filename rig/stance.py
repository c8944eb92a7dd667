"""The pose that a creature is shown in: mouth shut, tail at ease, and a legless body in coils."""

import numpy as np
from scipy.spatial.transform import Rotation

from beastwright.core.anatomy.body import Body, Role
from beastwright.core.vectors import Floats, length
from beastwright.rig.skeleton import Skeleton

_GLANCE = 0.22  # radians that the head turns toward the viewer
_TAIL_SWEEP = 0.7
_COIL_ANGLE = 1.45
_SPINE_SWAY = 0.45  # the spine has too few bones to coil as tightly as the tail
_COIL_LENGTH = 24  # in body radii


def resting_pose(body: Body, skeleton: Skeleton) -> Floats:
    """Parent-space quaternions (j, 4). Apart from the jaw all turns are level, so nothing leaves the floor."""
    yaws = np.zeros(len(skeleton.names))
    yaws[skeleton.chains["head"][0]] = _GLANCE
    if not body.having(Role.LEG):
        _coil(body, skeleton, yaws)
    elif "tail" in skeleton.chains:
        tail = skeleton.chains["tail"][:-1]
        yaws[tail] = -_TAIL_SWEEP / len(tail)
    turns = skeleton.bind[:, 1, :3] * yaws[:, None]  # the world's up, in each joint's space
    for jaw in body.having(Role.JAW):
        turns[skeleton.chains[jaw.name][0], 0] = -jaw.gape
    return (Rotation.from_quat(skeleton.rotations) * Rotation.from_rotvec(turns)).as_quat()


def _coil(body: Body, skeleton: Skeleton, yaws: Floats) -> None:
    """Lay a wave along the spine and tail, with the chest facing forward."""
    spine = body.having(Role.SPINE)[0]
    wavelength = _COIL_LENGTH * float(spine.flesh.radii[:, 0].mean())
    spans = length(np.diff(spine.joints, axis=0))

    def wave(behind_chest: Floats) -> Floats:
        swing: Floats = _COIL_ANGLE * np.sin(2 * np.pi * behind_chest / wavelength)
        return swing

    headings = _SPINE_SWAY * wave(spans.sum() - np.cumsum(spans))
    yaws[skeleton.chains["spine"][:-1]] = np.diff(headings, prepend=0)
    for tail in body.having(Role.TAIL):
        links = length(np.diff(tail.joints, axis=0))
        behind_hips = np.cumsum(links) - links / 2
        trailing = wave(spans[1:].sum() + behind_hips) * np.minimum(_SPINE_SWAY + 2 * behind_hips / wavelength, 1)
        yaws[skeleton.chains["tail"][:-1]] = np.clip(np.diff(trailing, prepend=headings[0]), -0.8, 0.8)
