"""Fewer triangles for the same shape."""

import fast_simplification
import numpy as np

from beastwright.core.vectors import Floats, Ints

_SIZE = 100  # the simplifier's thresholds are absolute


def decimate(positions: Floats, faces: Ints, budget: int) -> tuple[Floats, Ints]:
    scale = _SIZE / np.ptp(positions, axis=0).max()
    for haste in (5, 8, 12):
        if len(faces) > budget:
            positions, faces = fast_simplification.simplify(positions * scale, faces, target_count=budget, agg=haste)
            positions /= scale
    return positions, faces.astype(int)
