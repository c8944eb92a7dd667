"""Adjusts skin weights so that no edge is stretched far in a set of extreme poses."""

import numpy as np
from scipy import sparse

from beastwright.core.anatomy.body import Body, ChainType, opposite
from beastwright.core.vectors import Floats, Ints, dot, length
from beastwright.rig.quaternions import from_rotvec, multiply, slerp
from beastwright.rig.rest_pose import rest_rotations
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import INFLUENCES, Weights, normalise

_LIMIT = 2.15  # An edge may grow to this many times its length.
_ROUNDS, _RINGS = 24, 2
_POSES = 6  # Each is also tried mirrored.
# A chain's first joint swings and spreads, and its later ones bend, by up to these many radians.
_RANGES = {
    ChainType.SPINE: (0, 0, 0.15), ChainType.TORSO: (0.3, 0.2, 0.2), ChainType.NECK: (0.6, 0.45, 0.2),
    ChainType.HEAD: (0.6, 0.9, 0), ChainType.TAIL: (0.8, 0.5, 0.3), ChainType.LEG: (1.25, 0.35, 0.9),
    ChainType.ARM: (1.1, 0.7, 0.9), ChainType.WING: (0.8, 1.1, 0.8), ChainType.TRAILING: (0.4, 0.1, 0.1),
    ChainType.TENTACLE: (1.1, 0.6, 0.6), ChainType.APPENDAGE: (0.6, 0.5, 0.4), ChainType.FIN: (0.5, 0.5, 0),
    ChainType.FINGER: (0.7, 0.2, 0.6), ChainType.EAR: (0.5, 0.4, 0), ChainType.LOBE: (0.3, 0.3, 0),
}  # fmt: skip


def limit_stretch(body: Body, skeleton: Skeleton, points: Floats, edges: Ints, weights: Weights) -> Weights:
    """Each vertex keeps its bones. Their weights move, round by round, the least that would shorten its worst edges."""
    matrices = _extreme_poses(body, skeleton).astype(np.float32)
    places = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
    sides = length(points[edges[:, 0]] - points[edges[:, 1]])
    sides = np.maximum(sides, 1e-4 * sides.max())
    stretched = length(np.subtract(*_posed(places, weights, matrices)[edges.T])).max(axis=1) > _LIMIT * sides
    near = np.zeros(len(points), bool)
    for _ in range(_RINGS + 1):
        near[edges[stretched]] = True
        stretched = near[edges].any(axis=1)
    if not near.any():
        return weights
    vertices, pairs = np.unique(edges[stretched], return_inverse=True)
    sides, values = sides[stretched], weights.values[vertices].astype(np.float32)
    free = (values > 0) & near[vertices, None]
    moved = np.einsum("pvkab,vb->vpka", matrices[:, weights.joints[vertices]], places[vertices], optimize=True)
    for _ in range(_ROUNDS):
        posed = (values[:, None, None] @ moved)[:, :, 0]
        spans = posed[pairs[:, 0]] - posed[pairs[:, 1]]
        squared = dot(spans, spans)
        worst = squared.argmax(axis=1)
        longest = np.sqrt(squared[np.arange(len(worst)), worst])
        if not len(over := np.flatnonzero(longest > _LIMIT * sides)):
            break
        ends, directions = pairs[over], spans[over, worst[over]] / longest[over, None]
        slopes = dot(moved[ends, worst[over, None]], directions[:, None, None]) * np.array([[1], [-1]])
        ease = free[ends] * np.minimum(values[ends] + 0.01, 0.1)
        slopes -= (slopes * ease).sum(axis=2, keepdims=True) / (ease.sum(axis=2, keepdims=True) + 1e-12)
        needed = (longest[over] - 0.95 * _LIMIT * sides[over]) / ((slopes**2 * ease).sum(axis=(1, 2)) + 1e-20)
        steps = (-needed[:, None, None] * slopes * ease).clip(-0.05, 0.05).reshape(-1, INFLUENCES)
        uses = np.maximum(np.bincount(ends.ravel(), minlength=len(values)), 1)[:, None]
        changes = np.stack([np.bincount(ends.ravel(), step, len(values)) for step in steps.T], axis=1)
        values = np.maximum(values + 1.3 * changes / uses, 0).astype(np.float32)
        values /= values.sum(axis=1, keepdims=True)
    table = weights.values.copy()
    table[vertices] = values
    return normalise(weights.joints, table)


def _posed(places: Floats, weights: Weights, matrices: Floats) -> Floats:
    """Return the points (v, poses, 3)."""
    values, columns = (
        weights.values[..., None].astype(np.float32) * places[:, None],
        4 * weights.joints[..., None] + np.arange(4),
    )
    entries = values.ravel(), columns.ravel(), np.arange(0, values.size + 1, 4 * INFLUENCES)
    skin = sparse.csr_array(entries, shape=(len(places), 4 * matrices.shape[1]))
    return np.asarray(skin @ matrices.transpose(1, 3, 0, 2).reshape(skin.shape[1], -1)).reshape(len(places), -1, 3)


def _extreme_poses(body: Body, skeleton: Skeleton) -> Floats:
    """Return skin matrices (poses, j, 3, 4). Twins swing together in some poses, and against each other in the rest."""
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
                turns[mirrored, :, joints.start] = np.column_stack([swing * ways, 0 * ways, spread * across])
                later = np.arange(1, len(joints) - 1)
                zigzag = (
                    (-1.0) ** later * (1 + 0.5 * (later == len(later)))
                    if chain.role is ChainType.LEG
                    else np.ones(len(later))
                )
                turns[mirrored, :, joints.start + 1 : joints.stop - 1, 0] = bend * np.outer(ways, zigzag)
    rotations = multiply(skeleton.rotations, from_rotvec(turns.reshape(2 * _POSES, -1, 3)))
    if wings := [joint for chain in body.chains if chain.folded is not None for joint in skeleton.chains[chain.name]]:
        folded = skeleton.rotations.copy()
        folded[wings] = rest_rotations(body, skeleton, fold=True)[wings]
        rotations = np.concatenate(
            [rotations, folded[None], slerp(skeleton.rotations, folded, np.full(len(folded), 0.6))[None]]
        )
    return skeleton.skin_matrices(skeleton.forward_kinematics(rotations))
