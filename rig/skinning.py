"""Linear blend skinning on the CPU."""

import numpy as np

from beastwright.core.vectors import Floats, Ints

_BATCH = 768  # The matrices of this many vertices stay in the processor's cache.


def blend_matrices(skin_matrices: Floats, joints: Ints, weights: Floats) -> Floats:
    """Blend the joints' matrices (j, 3, 4) into one (3, 4) for each vertex. `joints` and `weights` are (v, 4)."""
    return (weights[:, None] @ skin_matrices.reshape(-1, 12).take(joints, axis=0)).reshape(-1, 3, 4)


def skin_points(points: Floats, skin_matrices: Floats, joints: Ints, weights: Floats) -> Floats:
    """Move points (v, 3) from the bind pose to the pose that `skin_matrices` describe."""
    posed = np.empty(points.shape, np.result_type(points, skin_matrices, weights))
    for start in range(0, len(points), _BATCH):
        rows = slice(start, start + _BATCH)
        blended = blend_matrices(skin_matrices, joints[rows], weights[rows])
        np.add(np.einsum("vij,vj->vi", blended[:, :, :3], points[rows]), blended[:, :, 3], out=posed[rows])
    return posed
