"""The poses that strain a skin most, as skin matrices (poses, j, 3, 4). A symmetric body has each both ways."""

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType, opposite
from beastwright.core.vectors import Floats
from beastwright.rig.quaternions import from_rotvec, multiply, slerp
from beastwright.rig.rest_pose import rest_rotations
from beastwright.rig.skeleton import Skeleton

_POSES = 16  # Each is also tried mirrored.
_BENDS = np.repeat([1, 1, -1, 0], 4)  # In each pose, later joints bend with the first, against it, or not at all.
_TWISTS = {ChainType.LEG: 0.4, ChainType.ARM: 0.4}
# A chain's first joint swings and spreads, and its later ones bend, by up to these many radians.
_RANGES = {
    ChainType.SPINE: (0, 0, 0.15), ChainType.TORSO: (0.3, 0.2, 0.2), ChainType.NECK: (0.85, 0.6, 0.35),
    ChainType.HEAD: (0.85, 1.0, 0), ChainType.TAIL: (1.0, 0.9, 0.45), ChainType.LEG: (1.9, 0.7, 1.45),
    ChainType.ARM: (1.6, 1.1, 1.0), ChainType.WING: (0.8, 1.1, 0.8), ChainType.TRAILING: (0.4, 0.1, 0.1),
    ChainType.TENTACLE: (1.1, 0.6, 0.6), ChainType.APPENDAGE: (0.6, 0.5, 0.4), ChainType.FIN: (0.5, 0.5, 0),
    ChainType.FINGER: (1.1, 0.35, 0.6), ChainType.EAR: (1.4, 0.6, 0), ChainType.LOBE: (0.3, 0.3, 0),
}  # fmt: skip


def extreme_poses(body: Body, skeleton: Skeleton) -> Floats:
    """Swing every chain through its range. Twins swing together in some poses, and against each other in the rest."""
    turns, poses = np.zeros((2, _POSES, len(skeleton.names), 3)), np.arange(_POSES)
    numbers = {name: index for index, name in enumerate(chain.name for chain in body.chains if chain.side != "_R")}
    for chain in body.chains:
        if chain.role in _RANGES:
            (swing, spread, bend), joints, right = _RANGES[chain.role], skeleton.chains[chain.name], chain.side == "_R"
            number = numbers[opposite(chain.name) if right else chain.name]
            for mirrored in (0, 1):
                flipped = right != mirrored
                ways = (-1.0) ** (
                    poses + (number * (poses // 2 + 1)) // 2 + (poses >= 4) * (flipped and bool(chain.side))
                )
                across = (-1.0) ** (poses // 2 + number + (right if chain.side else mirrored))
                twists = _TWISTS.get(chain.role, 0) * across * (-1.0) ** (poses // 4)
                turns[mirrored, :, joints.start] = np.column_stack([swing * ways, twists, spread * across])
                later = np.arange(1, len(joints) - 1)
                zigzag = (
                    (-1.0) ** later * (1 + 0.5 * (later == len(later)))
                    if chain.role is ChainType.LEG
                    else np.ones(len(later))
                )
                turns[mirrored, :, joints.start + 1 : joints.stop - 1, 0] = bend * np.outer(ways * _BENDS, zigzag)
    rotations = multiply(skeleton.rotations, from_rotvec(turns.reshape(2 * _POSES, -1, 3)))
    if wings := [joint for chain in body.chains if chain.folded is not None for joint in skeleton.chains[chain.name]]:
        folded = skeleton.rotations.copy()
        folded[wings] = rest_rotations(body, skeleton, fold=True)[wings]
        rotations = np.concatenate(
            [rotations, folded[None], slerp(skeleton.rotations, folded, np.full(len(folded), 0.6))[None]]
        )
    return skeleton.skin_matrices(skeleton.forward_kinematics(rotations))
