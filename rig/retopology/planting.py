"""Stands a wrapped skin on the floor, once it has been carried from the sculpt's pose to the bind pose."""

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.rig.planting import sole_drops
from beastwright.rig.retopology.projection import unposed
from beastwright.rig.retopology.wrapped_skin import WrappedShape
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh

_ROUNDS = 3


def planted(cage: SkinnedMesh, shape: WrappedShape, finer_weights: Weights) -> WrappedShape:
    """Stretch each leg until its sole is as high as the creature's. The skin matrices still lead to the sculpt."""
    weights, matrices = Weights(shape.joints, shape.amounts), shape.skin_matrices.copy()
    posed = finer_weights.deform(shape.finer, matrices)
    finer, drops = shape.finer, None
    for _ in range(_ROUNDS):
        drops = sole_drops(cage, finer[:, 1], finer_weights.joints[:, 0], drops)
        matrices[..., 3] = shape.skin_matrices[..., 3] + drops[:, None] * matrices[..., 1]
        finer = unposed(posed, shape.finer, finer_weights.blend(matrices))
    positions: Floats = unposed(
        weights.deform(shape.positions, shape.skin_matrices), shape.positions, weights.blend(matrices)
    )
    stood = shape._replace(positions=positions, finer=finer, skin_matrices=matrices)
    return above(stood, min(float(finer[:, 1].min()), 0))


def above(shape: WrappedShape, height: float) -> WrappedShape:
    """Lift the vertices that are under a height to it."""
    least = np.array([-np.inf, height, -np.inf])
    return shape._replace(positions=np.maximum(shape.positions, least), finer=np.maximum(shape.finer, least))
