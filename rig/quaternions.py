"""Unit quaternions (..., 4), as plain functions that broadcast.

A solve makes hundreds of calls on small arrays, where SciPy's `Rotation` costs several times as much.
"""

import numpy as np

from beastwright.core.vectors import Floats, cross, dot

IDENTITY: Floats = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE: Floats = np.array([-1.0, -1.0, -1.0, 1.0])
_TINY = 1e-30
_RETREAT = 0.6  # `limited` falls back to 0 over this many radians before a half turn.


def _tables() -> tuple[Floats, Floats]:
    """Return what each product of two components adds to a Hamilton product, and to a rotation matrix."""
    product = np.zeros((4, 4, 4))
    product[3], product[:, 3] = np.eye(4), np.eye(4)
    product[:3, :3, :3], product[:3, :3, 3] = cross(np.eye(3)[:, None], np.eye(3)), -np.eye(3)
    matrix = np.einsum("ajm,mbi,b->abij", product[:, :3], product[:, :, :3], _CONJUGATE)
    return product.reshape(16, 4), matrix.reshape(16, 9)


_PRODUCT, _MATRIX = _tables()
_BY_ROW, _BY_COLUMN = np.repeat(np.eye(4), 4, axis=1), np.tile(np.eye(4), 4)  # spread four numbers over sixteen
_FIRSTS, _SECONDS = (np.eye(4).take(each, axis=1) for each in np.triu_indices(4))  # pick the ten distinct pairs
_PAIR_MATRIX = np.array([_MATRIX[list({4 * a + b, 4 * b + a})].sum(axis=0) for a in range(4) for b in range(a, 4)])
_ONES, _THRICE, _ROW_SUMS = np.ones(3), np.tile(np.eye(3), 3), np.eye(3).repeat(3, axis=0)


def multiply(outer: Floats, inner: Floats) -> Floats:
    """Return the rotation that applies `inner` and then `outer`."""
    pairs = outer.reshape(-1, 4).dot(_BY_ROW).reshape(*outer.shape[:-1], 16)
    pairs = pairs * inner.reshape(-1, 4).dot(_BY_COLUMN).reshape(*inner.shape[:-1], 16)
    products: Floats = pairs.reshape(-1, 16).dot(_PRODUCT).reshape(*pairs.shape[:-1], 4)
    return products


def inverse(turns: Floats) -> Floats:
    return turns * _CONJUGATE


def matrices(turns: Floats) -> Floats:
    rows = turns.reshape(-1, 4)
    frames: Floats = (rows.dot(_FIRSTS) * rows.dot(_SECONDS)).dot(_PAIR_MATRIX)
    return frames.reshape(*turns.shape[:-1], 3, 3)


def from_matrices(frames: Floats) -> Floats:
    """Return the quaternions of rotation matrices (..., 3, 3), with w never negative."""
    pairs: Floats = (frames.reshape(-1, 9) @ _MATRIX.T).reshape(-1, 4, 4)
    pairs = (pairs + pairs.swapaxes(1, 2)) / 2 + np.eye(4)  # four times the quaternion's outer product
    rows: Floats = pairs[np.arange(len(pairs)), pairs.diagonal(0, 1, 2).argmax(axis=1)]
    rows *= np.copysign(dot(rows, rows) ** -0.5, rows[:, 3])[:, None]
    return rows.reshape(*frames.shape[:-2], 4)


def rotate(turns: Floats, vectors: Floats) -> Floats:
    rows = turns.reshape(-1, 4)
    frames = (rows.dot(_FIRSTS) * rows.dot(_SECONDS)).dot(_PAIR_MATRIX).reshape(*turns.shape[:-1], 9)
    terms = frames * vectors.reshape(-1, 3).dot(_THRICE).reshape(*vectors.shape[:-1], 9)
    turned: Floats = terms.reshape(-1, 9).dot(_ROW_SUMS).reshape(*terms.shape[:-1], 3)
    return turned


def from_rotvec(vectors: Floats) -> Floats:
    """Convert rotation vectors (..., 3), which are axes scaled by their angles."""
    rows = vectors.reshape(-1, 3)
    angles = np.sqrt((rows * rows).dot(_ONES) + _TINY)
    halves, turns = angles / 2, np.empty((len(rows), 4))
    np.multiply(rows.T, np.sin(halves) / angles, out=turns.T[:3])
    np.cos(halves, out=turns[:, 3])
    return turns.reshape(*vectors.shape[:-1], 4)


def to_rotvec(turns: Floats) -> Floats:
    """Return the rotation vectors of the shorter way round."""
    axes, cosines = turns[..., :3], turns[..., 3]
    sines = np.sqrt(dot(axes, axes) + _TINY)
    vectors: Floats = axes * np.copysign(2 * np.arctan2(sines, np.abs(cosines)) / sines, cosines)[..., None]
    return vectors


def from_euler(angles: Floats, axes: Floats) -> Floats:
    """Convert Euler angles (..., 3) about the rows of `axes` (..., 3, 3), outermost first."""
    each = from_rotvec(angles[..., None] * axes)
    return multiply(multiply(each[..., 0, :], each[..., 1, :]), each[..., 2, :])


def euler_terms(axes: Floats) -> Floats:
    """Return the quaternions (n, 8, 4) that `from_euler_terms` mixes, for Euler angles about `axes` (n, 3, 3)."""
    either = np.zeros((3, len(axes), 2, 4))
    either[:, :, 0], either[:, :, 1, :3] = IDENTITY, axes.swapaxes(0, 1)
    inner = multiply(either[1, :, :, None], either[2, :, None]).reshape(-1, 1, 4, 4)
    return multiply(either[0, :, :, None], inner).reshape(-1, 8, 4)


def from_euler_terms(angles: Floats, terms: Floats) -> Floats:
    """Convert angles (3, n, poses) to quaternions (n, poses, 4), as `from_euler` does but faster."""
    first, second, third = np.array([np.cos(angles / 2), np.sin(angles / 2)]).swapaxes(0, 1)
    shares = (first[:, None, None] * (second[:, None] * third)).reshape(8, *angles.shape[1:])
    turns: Floats = np.ascontiguousarray(shares.transpose(1, 2, 0)) @ terms
    return turns


def to_euler(turns: Floats, axes: Floats) -> Floats:
    """This is the inverse of `from_euler`."""
    seen = axes @ matrices(turns) @ axes.swapaxes(-1, -2)
    sines = -seen[..., 1, 2], seen[..., 0, 2], -seen[..., 0, 1]
    cosines = seen[..., 2, 2], np.hypot(seen[..., 0, 0], seen[..., 0, 1]), seen[..., 0, 0]
    angles: Floats = np.arctan2(np.stack(sines, -1), np.stack(cosines, -1)) * np.linalg.det(axes)[..., None]
    return angles


def slerp(start: Floats, end: Floats, fractions: Floats) -> Floats:
    """Interpolate from `start` to `end` by `fractions` (...)."""
    return multiply(from_rotvec(to_rotvec(multiply(end, inverse(start))) * fractions[..., None]), start)


def accumulate(turns: Floats) -> Floats:
    """Compose the rotations along chains (..., n, 4), so that each carries all that follow it."""
    gap = 1
    while gap < turns.shape[-2]:
        turns = np.concatenate([turns[..., :gap, :], multiply(turns[..., :-gap, :], turns[..., gap:, :])], axis=-2)
        gap *= 2
    return turns


def swing(start: Floats, end: Floats, limit: Floats | float | None = None) -> Floats:
    """Return the least rotation vectors that take the directions `start` to `end`, or as far as `limit` lets them."""
    axes = cross(start, end)
    sines = np.sqrt(dot(axes, axes) + _TINY)
    angles = np.arctan2(sines, dot(start, end))
    vectors: Floats = axes * ((angles if limit is None else limited(angles, limit)) / sines)[..., None]
    return vectors


def limited(angles: Floats, limit: Floats | float) -> Floats:
    """Clamp angles between 0 and pi to `limit`.

    Close to a half turn they fall back to 0. Otherwise a joint would jump from its limit on one side to its limit on
    the other, as its goal passed behind it.
    """
    held: Floats = np.minimum(angles, limit * np.minimum((np.pi - angles) / np.minimum(np.pi - limit, _RETREAT), 1))
    return held
