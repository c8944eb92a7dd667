"""Operations on rotations (3, 3), whose rows are an animal's left, up and forward in a mesh's coordinates."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from beastwright.core.mesh_asset.import_options import SQUARE_ROTATIONS
from beastwright.core.vectors import Floats, cross, perpendicular_to

SNAP = 4
"""A rotation within this many degrees of square is taken to be square."""


def degrees_between(rotations: Floats, rotation: Floats) -> Floats:
    return degrees_of(((rotations * rotation).sum(axis=(-1, -2)) - 1) / 2)


def squared(rotation: Floats, degrees: float = SNAP) -> Floats:
    """Return the square rotation that is within so many degrees, or else the same one."""
    apart = degrees_between(SQUARE_ROTATIONS, rotation)
    return SQUARE_ROTATIONS[apart.argmin()] if apart.min() < degrees else rotation


def degrees_of(cosines: Floats) -> Floats:
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def with_row(rotation: Floats, row: int, direction: Floats) -> Floats:
    """Return a near rotation that has exactly this row."""
    following = perpendicular_to(rotation[(row + 1) % 3], direction)
    return np.roll([direction, following, cross(direction, following)], row, axis=0)


def sharing_row(row: int, direction: Floats, axes: Floats, count: int) -> Floats:
    """Return evenly spaced rotations that share a row. They start from a principal axis."""
    start = perpendicular_to(axes[1] if abs(axes[2] @ direction) > math.sqrt(0.5) else axes[2], direction)
    first = np.roll([direction, start, cross(direction, start)], row, axis=0)
    return Rotation.from_rotvec(np.outer(np.arange(count) * math.tau / count, np.eye(3)[row])).as_matrix() @ first
