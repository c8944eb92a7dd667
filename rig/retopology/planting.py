"""Stands a wrapped skin on the floor, once it has been carried from the sculpt's pose to the bind pose."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats
from beastwright.rig.retopology.projection import unposed
from beastwright.rig.retopology.wrapped_skin import WrappedShape
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh

_MOST = 0.25  # A foot is moved by at most this fraction of its hip's height.
_ROUNDS = 3


def planted(cage: SkinnedMesh, shape: WrappedShape, finer_weights: Weights) -> WrappedShape:
    """Stretch each leg until its sole is as high as the creature's. The skin matrices still lead to the sculpt."""
    weights, matrices = Weights(shape.joints, shape.amounts), shape.skin_matrices.copy()
    posed = finer_weights.deform(shape.finer, matrices)
    finer, drops = shape.finer, np.zeros(len(matrices))
    for _ in range(_ROUNDS):
        for leg in cage.body.having(ChainType.LEG):
            bones, most = cage.skeleton.chains[leg.name][:-1], _MOST * abs(float(leg.joints[0, 1]))
            foot, own = (np.isin(each.joints[:, 0], bones[-2:]) for each in (finer_weights, cage.weights))
            if foot.any() and own.any():
                height = finer[foot, 1].min() - max(float(cage.mesh.positions[own, 1].min()), 0)
                drops[bones] = np.clip(drops[bones[-1]] + height, -most, most) * np.linspace(0, 1, len(bones))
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
