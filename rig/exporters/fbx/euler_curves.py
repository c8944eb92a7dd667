"""Turns keyed rotations into Euler curves that do not jump. The order is FBX's XYZ: X is applied first."""

import numpy as np

from beastwright.core.vectors import Floats, dot
from beastwright.rig.quaternions import from_euler, matrices, slerp

_ZYX = np.eye(3)[::-1]
_GIMBAL = 1e-5  # At a smaller cosine of the Y angle, X and Z turn about the same axis.
_MOST_ERROR = np.radians(2)
_HALVINGS = 6


def euler_angles(rotations: Floats) -> Floats:
    """Return radians (..., 3), of which Y is within a quarter turn."""
    m = matrices(rotations.astype(float))
    cosines = np.hypot(m[..., 0, 0], m[..., 1, 0])
    locked = cosines < _GIMBAL
    x = np.where(locked, np.arctan2(-m[..., 1, 2], m[..., 1, 1]), np.arctan2(m[..., 2, 1], m[..., 2, 2]))
    z = np.where(locked, 0, np.arctan2(m[..., 1, 0], m[..., 0, 0]))
    return np.stack([x, np.arctan2(-m[..., 2, 0], cosines), z], axis=-1)


def continuous_angles(rotations: Floats) -> Floats:
    """Each rotation (keys, ..., 4) has two sets of angles. This takes the one nearer to the key before, unwrapped."""
    angles = euler_angles(rotations)
    others, before = np.pi + angles * (1, -1, 1), np.concatenate([np.zeros_like(angles[:1]), angles[:-1]])
    stay, cross_over = (np.abs((each - before + np.pi) % (2 * np.pi) - np.pi).sum(axis=-1) for each in (angles, others))
    chosen = np.where((np.cumsum(cross_over < stay, axis=0) % 2 == 1)[..., None], others, angles)
    return np.unwrap(np.concatenate([before[:1], chosen]), axis=0)[1:]


def straying(rotations: Floats, angles: Floats) -> np.typing.NDArray[np.bool_]:
    """Return where (keys - 1, ...) straight lines between the angles miss the shortest turn between the keys."""
    played = from_euler((angles[:-1] + angles[1:])[..., ::-1] / 2, _ZYX)
    meant = slerp(rotations[:-1], rotations[1:], np.array(0.5))
    return np.asarray(np.abs(dot(played, meant)) < np.cos(_MOST_ERROR / 2))


def with_subframes(rotations: Floats) -> tuple[Floats, Floats]:
    """Return times in frames, and angles, for one joint's rotations (frames, 4). Keys are added where it strays."""
    times = np.arange(float(len(rotations)))
    for _ in range(_HALVINGS):
        if not len(gaps := np.flatnonzero(straying(rotations, continuous_angles(rotations)))):
            break
        times = np.insert(times, gaps + 1, (times[gaps] + times[gaps + 1]) / 2)
        rotations = np.insert(rotations, gaps + 1, slerp(rotations[gaps], rotations[gaps + 1], np.array(0.5)), axis=0)
    return times, continuous_angles(rotations)
