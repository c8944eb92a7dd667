"""Linear blend skinning on the CPU."""

import numpy as np

from beastwright.core.vectors import Floats, Ints


def blend_matrices(skin_matrices: Floats, joints: Ints, weights: Floats) -> Floats:
    """Blend the joints' matrices (j, 3, 4) into one (3, 4) for each vertex. `joints` and `weights` are (v, 4)."""
    return (weights[:, None] @ skin_matrices.reshape(-1, 12).take(joints, axis=0)).reshape(-1, 3, 4)


def skin_points(points: Floats, skin_matrices: Floats, joints: Ints, weights: Floats) -> Floats:
    """Move points (v, 3) from the bind pose to the pose that `skin_matrices` describe."""
    blended = blend_matrices(skin_matrices, joints, weights)
    posed: Floats = np.einsum("vij,vj->vi", blended[:, :, :3], points) + blended[:, :, 3]
    return posed
