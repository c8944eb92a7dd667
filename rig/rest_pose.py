"""The rest pose, which is the bind pose with the mouth shut and the wings drawn in."""

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.vectors import Floats, cross, perpendicular_to
from beastwright.rig.quaternions import from_matrices, from_rotvec, multiply
from beastwright.rig.skeleton import Skeleton


def rest_rotations(body: Body, skeleton: Skeleton, fold: bool = False) -> Floats:
    """Return the rest pose as quaternions (j, 4) in the parents' spaces. With `fold`, every wing is folded."""
    axes = skeleton.bind[:, :3, :3].copy()
    for chain in body.chains:
        if (held := chain.folded if fold else chain.rest_axes) is not None:
            y, hinges = np.concatenate([held, held[-1:]]).swapaxes(0, 1)
            x = perpendicular_to(hinges, y)
            axes[skeleton.chains[chain.name]] = np.stack([x, y, cross(x, y)], axis=-1)
    rotations = from_matrices(axes[np.maximum(skeleton.parents, 0)].swapaxes(1, 2) @ axes)
    for jaw in body.having(ChainType.JAW):
        joint = skeleton.chains[jaw.name][0]
        rotations[joint] = multiply(rotations[joint], from_rotvec(np.array([-jaw.gape, 0, 0])))
    return rotations


def folded_wings(body: Body) -> list[str]:
    """Name the wings that rest fully folded. The control rig starts with these folded and the others spread."""
    return [wing.name for wing in body.having(ChainType.WING) if np.all(wing.rest_axes == wing.folded)]
