"""Array types and small vector helpers.

Everything follows glTF: right-handed, +Y up, +Z forward, the creature's left at +X, metres,
radians and xyzw quaternions. The floor is y = 0.
"""

import math
from bisect import bisect_right
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Places = NDArray[np.complexfloating[Any, Any]]
"""A position on the ground is z + ix, so multiplying it by e^(i yaw) rotates it."""

LEFT: Floats = np.array([1.0, 0.0, 0.0])
UP: Floats = np.array([0.0, 1.0, 0.0])
FORWARD: Floats = np.array([0.0, 0.0, 1.0])
MIRROR: Floats = np.array([-1.0, 1.0, 1.0])


def dot(a: Floats, b: Floats) -> Floats:
    """Take dot products along the last axis."""
    product: Floats = np.vecdot(a, b) if a.size + b.size < _FEW else np.einsum("...i,...i->...", a, b)
    return product


def length(vectors: Floats) -> Floats:
    """Measure lengths along the last axis."""
    return np.sqrt(vectors.dot(vectors) if vectors.ndim == 1 else dot(vectors, vectors))


def average(values: Floats) -> float:
    """Return the mean of a few values (n,). This is several times quicker than `numpy.mean`."""
    return float(sum(values.tolist()) / len(values))


def unit(vectors: Floats) -> Floats:
    """Scale vectors to length 1. A zero vector stays zero."""
    if vectors.ndim == 1:
        return vectors / (math.hypot(*vectors.tolist()) + 1e-20)
    return vectors / (length(vectors)[..., None] + 1e-20)


def cross(a: Floats, b: Floats) -> Floats:
    """This is several times quicker than `numpy.cross` on small arrays."""
    if a.ndim == b.ndim == 1:
        (x, y, z), (u, v, w) = a.tolist(), b.tolist()
        return np.array([y * w - z * v, z * u - x * w, x * v - y * u])
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def perpendicular_to(hint: Floats, axis: Floats) -> Floats:
    """Return the unit vectors nearest to `hint` that are perpendicular to the unit vectors `axis`."""
    nudged = hint + _NUDGE
    if nudged.ndim == axis.ndim == 1:
        return unit(nudged - axis * nudged.dot(axis))
    return unit(nudged - axis * dot(nudged, axis)[..., None])


def heading(pitch: Floats | float) -> Floats:
    """Return unit vectors in the sagittal plane, `pitch` radians above forward."""
    if not isinstance(pitch, np.ndarray):
        return np.array([0, math.sin(pitch), math.cos(pitch)])
    sines = np.sin(pitch)
    directions = np.zeros((*pitch.shape, 3), sines.dtype)
    directions[..., 1], directions[..., 2] = sines, np.cos(pitch)
    return directions


def places_of(points: Floats) -> Places:
    return points[..., 2] + 1j * points[..., 0]


def points_of(places: Places, heights: Floats | float = 0.0) -> Floats:
    return np.stack(np.broadcast_arrays(places.imag, heights, places.real), axis=-1)


def smoothstep(low: float, high: float, value: Floats | float) -> Floats:
    """Ease from 0 at `low` to 1 at `high`."""
    fraction = np.minimum(np.maximum((value - low) / (high - low), 0.0), 1.0)
    eased: Floats = fraction * fraction * (3 - 2 * fraction)
    return eased


def ease(low: float, high: float, value: float) -> float:
    """Return the `smoothstep` of one number."""
    fraction = min(max((value - low) / (high - low), 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


def sample(at: Floats | float, fractions: Floats, values: Floats) -> Floats:
    """Interpolate the rows of `values` (n, k), which are known at the ascending `fractions` (n,)."""
    if isinstance(at, float) and fractions[0] <= at < fractions[-1]:
        after = bisect_right(fractions, at)
        start, end = fractions[after - 1 : after + 1].tolist()
        share = (at - start) / (end - start)
        return np.array([a + (b - a) * share for a, b in zip(*values[after - 1 : after + 1].tolist(), strict=True)])
    rows = np.empty((*np.shape(at), values.shape[1]))
    for column in range(values.shape[1]):
        rows[..., column] = np.interp(at, fractions, values[:, column])
    return rows


def fractions_along(points: Floats) -> Floats:
    """Return how far along a polyline (n, 3) each of its points is, from 0 to 1."""
    return joint_fractions(length(points[1:] - points[:-1]))


def joint_fractions(spans: Floats) -> Floats:
    """Return where the joints fall, from 0 to 1, between segments of the given lengths."""
    run = np.zeros(len(spans) + 1)
    np.add.accumulate(spans, out=run[1:])
    fractions: Floats = run / run[-1]
    return fractions


@lru_cache(maxsize=256)
def even_fractions(count: int) -> Floats:
    """Return `count` evenly spaced fractions from 0 to 1. The array is shared, and read-only."""
    fractions = np.linspace(0, 1, count)
    fractions.flags.writeable = False
    return fractions


def tangents(points: Floats) -> Floats:
    """Return `numpy.gradient` along the first axis, which is slow for a short line."""
    steps = points[1:] - points[:-1]
    return np.concatenate([steps[:1], (points[2:] - points[:-2]) / 2, steps[-1:]])


_FEW = 600  # With fewer numbers than this, the cost of a call outweighs the arithmetic.
_NEXT = np.array([1, 2, 0])
_LAST = np.array([2, 0, 1])
_NUDGE = np.array([1e-9, 2e-9, 3e-9])  # This gives an answer when the hint lies along the axis.
