"""Adjusts skin weights so that no edge is stretched far in a set of extreme poses."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.vectors import MIRROR, Floats, Ints, dot, length
from beastwright.rig.skin_weights import INFLUENCES, Weights, normalise

_ROUNDS, _RINGS = 40, 3
_MOMENTUM = 0.55


def limit_stretch(
    matrices: Floats, limit: float, points: Floats, edges: Ints, weights: Weights, twins: Ints | None
) -> Weights:
    """An edge may grow to `limit` times its length under any of the skin `matrices`.

    The weights move, round by round, the least that would shorten its worst edges. Given each joint's twin, the mesh
    must be symmetric, and only its left half is solved.
    """
    matrices, midline = matrices.astype(np.float32), 1e-7 * float(np.abs(points).max())
    if twins is not None:
        edges = edges[points[edges, 0].max(axis=1) > -midline]
    places = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
    sides = length(points[edges[:, 0]] - points[edges[:, 1]])
    sides = np.maximum(sides, 1e-4 * sides.max())
    lengths = _lengths(places, edges, weights, matrices)
    most = lengths.max(axis=1)
    stretched, close = most > limit * sides, most > 0.9 * limit * sides
    matrices = matrices[(lengths[close] > 0.999 * most[close, None]).any(axis=0)]  # Each is the worst for some edge.
    near = np.zeros(len(points), bool)
    for _ in range(_RINGS + 1):
        near[edges[stretched]] = True
        stretched = near[edges].any(axis=1)
    if not near.any():
        return weights
    vertices, pairs = np.unique(edges[stretched], return_inverse=True)
    joints, values, free = _with_nearby_bones(weights.taking(vertices), pairs)
    sides, free = sides[stretched], free & near[vertices, None]
    middle = np.flatnonzero(np.abs(points[vertices, 0]) < midline * (twins is not None))
    paired = joints[middle, :, None] == (joints if twins is None else twins[joints])[middle, None]
    free[middle] &= paired.any(axis=2)
    mirroring = (paired + np.eye(INFLUENCES) * (2 - paired.any(axis=2, keepdims=True))) / 2
    by_joint = matrices.transpose(1, 3, 2, 0).reshape(matrices.shape[1], 4, -1)
    moved = (places[vertices, None, None] @ by_joint[joints])[:, :, 0]
    by_pose = moved.reshape(len(vertices), INFLUENCES, 3, -1)
    velocity = np.zeros(values.shape)
    for rate in np.linspace(1.4, 0.4, _ROUNDS).tolist():  # Edges that cannot all be met settle as the steps shrink.
        posed = (values[:, None] @ moved).reshape(len(values), 3, -1)
        spans = posed.take(pairs[:, 0], axis=0) - posed.take(pairs[:, 1], axis=0)
        squared = np.einsum("eap,eap->ep", spans, spans)
        worst = squared.argmax(axis=1)
        longest = np.sqrt(squared[np.arange(len(worst)), worst])
        if not len(over := np.flatnonzero(longest > limit * sides)):
            break
        ends, directions = pairs[over], spans[over, :, worst[over]] / longest[over, None]
        slopes = dot(by_pose[ends, :, :, worst[over, None]], directions[:, None, None]) * np.array([[1], [-1]])
        ease = free[ends] * np.minimum(values[ends] + 0.01, 0.1)
        slopes -= (slopes * ease).sum(axis=2, keepdims=True) / (ease.sum(axis=2, keepdims=True) + 1e-12)
        needed = (longest[over] - 0.95 * limit * sides[over]) / ((slopes**2 * ease).sum(axis=(1, 2)) + 1e-20)
        steps = (-needed[:, None, None] * slopes * ease).clip(-0.05, 0.05).reshape(-1, INFLUENCES)
        uses = np.maximum(np.bincount(ends.ravel(), minlength=len(values)), 1)[:, None]
        changes = np.stack([np.bincount(ends.ravel(), step, len(values)) for step in steps.T], axis=1)
        changes[middle] = (changes[middle, None] @ mirroring)[:, 0]
        velocity = _MOMENTUM * rate * velocity + rate * changes / uses
        values = np.maximum(values + velocity, 0).astype(np.float32)
        values /= values.sum(axis=1, keepdims=True)
    limited = Weights(weights.joints.copy(), weights.values.copy())
    solved = normalise(joints, values.astype(float))
    limited.joints[vertices], limited.values[vertices] = solved.joints, solved.values
    if twins is not None:
        _mirror(limited, points, vertices[points[vertices, 0] > midline], twins)
    return limited


def _mirror(weights: Weights, points: Floats, lefts: Ints, twins: Ints) -> None:
    """Copy the weights of these vertices to their mirror images."""
    others = np.flatnonzero(points[:, 0] < 0)
    gaps, nearest = KDTree(points[others], balanced_tree=False, compact_nodes=False).query(points[lefts] * MIRROR)
    matched = np.asarray(gaps) < 1e-5 * np.abs(points).max()
    lefts, rights = lefts[matched], others[np.asarray(nearest)[matched]]
    weights.joints[rights], weights.values[rights] = twins[weights.joints[lefts]], weights.values[lefts]


def _with_nearby_bones(weights: Weights, edges: Ints) -> tuple[Ints, Floats, NDArray[np.bool_]]:
    """Fill each vertex's empty influences with its neighbours' bones, at no weight. Also return which are filled."""
    count, own = len(weights.joints), weights.table().toarray()
    links = sparse.csr_array((np.ones(edges.size), (edges.ravel(), edges[:, ::-1].ravel())), shape=(count, count))
    nearby = own
    for _ in range(_RINGS):
        nearby = (nearby + links @ nearby) / 5
    scores = nearby.round(6) + 10 * (own > 0)
    joints = np.argsort(-scores, axis=1)[:, :INFLUENCES]
    filled = np.take_along_axis(scores, joints, 1) > 0
    return joints, np.take_along_axis(own, joints, 1).astype(np.float32), filled


def _lengths(places: Floats, edges: Ints, weights: Weights, matrices: Floats) -> Floats:
    """Return the edges' lengths (e, poses)."""
    values, columns = (
        weights.values[..., None].astype(np.float32) * places[:, None],
        4 * weights.joints[..., None] + np.arange(4),
    )
    entries = values.ravel(), columns.ravel(), np.arange(0, values.size + 1, 4 * INFLUENCES)
    skin = sparse.csr_array(entries, shape=(len(places), 4 * matrices.shape[1]))
    spans = (skin[edges[:, 0]] - skin[edges[:, 1]]) @ matrices.transpose(1, 3, 2, 0).reshape(skin.shape[1], -1)
    return np.asarray(np.sqrt(np.square(spans).reshape(len(edges), 3, -1).sum(axis=1)))
