"""Vector maths on a structure of arrays, whose first axis is the coordinate: (3, ...).

On thousands of vectors numpy is several times faster in this layout than on rows of three.
"""

import numpy as np

from beastwright.core.vectors import Floats, Ints


def corners(points: Floats, faces: Ints) -> Floats:
    """Return the corners (k, 3, f) of faces (f, k), from points (v, 3)."""
    return points.T.take(faces.T, axis=1).swapaxes(0, 1)


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = np.einsum("i...,i...->...", a, b)
    return product


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """A zero vector stays zero."""
    return vectors / (length(vectors) + 1e-20)


def cross(a: Floats, b: Floats) -> Floats:
    (x, y, z), (u, v, w) = a, b
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def bounds(points: Floats) -> tuple[Floats, Floats]:
    """Return the low and high corners of the box round points (v, 3)."""
    columns = np.ascontiguousarray(points.T)
    return columns.min(axis=1), columns.max(axis=1)


def extent(points: Floats) -> float:
    """Return the longest side of that box."""
    low, high = bounds(points)
    return float((high - low).max())
