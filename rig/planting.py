"""Finds how far to stretch each leg of an unposed mesh, so that it stands on the floor."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.skinned_mesh import SkinnedMesh

_MOST = 0.25  # A foot is moved by at most this fraction of its hip's height.


def sole_drops(guide: SkinnedMesh, heights: Floats, joints: Ints, before: Floats | None = None) -> Floats:
    """Return how far each bone's skin (j,) has to come down for every sole to be as high as the guide's.

    Each vertex has its height and its strongest joint. `before` has the drops that the heights include already.
    """
    drops = np.zeros(len(guide.skeleton.names)) if before is None else before.copy()
    for leg in guide.body.having(ChainType.LEG):
        bones, most = guide.skeleton.chains[leg.name][:-1], _MOST * abs(float(leg.joints[0, 1]))
        foot, guides = (np.isin(each, bones[-2:]) for each in (joints, guide.weights.joints[:, 0]))
        if foot.any() and guides.any():
            height = heights[foot].min() - max(float(guide.mesh.positions[guides, 1].min()), 0)
            drops[bones] = np.clip(drops[bones[-1]] + height, -most, most) * np.linspace(0, 1, len(bones))
    return drops
