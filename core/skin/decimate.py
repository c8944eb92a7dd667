"""Reduces the number of triangles in a mesh."""

import threading

import fast_simplification
import numpy as np

from beastwright.core.vectors import Floats, Ints

_SIZE = 100  # Meshes are scaled to this size, because the library's thresholds are absolute.
_LOCK = threading.Lock()  # fast_simplification keeps its mesh in globals.


def simplify(positions: Floats, faces: Ints, target_count: int, **options: float) -> tuple[Floats, Ints]:
    """Call fast_simplification, which is safe on any thread only through this function."""
    with _LOCK:
        positions, faces = fast_simplification.simplify(positions, faces, target_count=target_count, **options)
    return positions, faces


def decimate(positions: Floats, faces: Ints, budget: int) -> tuple[Floats, Ints]:
    scale = _SIZE / np.ptp(positions, axis=0).max()
    for aggressiveness in (5, 8, 12):
        if len(faces) > budget:
            positions, faces = simplify(positions * scale, faces, budget, agg=aggressiveness)
            positions /= scale
    return positions, faces.astype(int)
