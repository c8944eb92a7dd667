"""Keeps wrapped eyes round, so that their lids still shut."""

import numpy as np

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.retopology.cage_parts import CageParts
from beastwright.rig.retopology.quad_graph import QuadGraph, best_similarity
from beastwright.rig.retopology.sculpt import Samples

_SCALES = 0.5, 1.5


def eye_landmarks(graph: QuadGraph, points: Floats, parts: CageParts, samples: Samples) -> tuple[Ints, Floats] | None:
    return None


def with_round_eyes(graph: QuadGraph, rest: Floats, points: Floats, parts: CageParts) -> Floats:
    """Move each eyeball and its lids as one, to where the wrap has taken them."""
    points = points.copy()
    for eye in parts.eyes:
        whole = np.concatenate([eye.ball, eye.lids])
        guides = eye.lids if len(eye.lids) else eye.ball
        move = best_similarity(rest[guides], points[guides], _SCALES)
        points[whole] = rest[whole] @ move[:, :3].T + move[:, 3]
    return points
