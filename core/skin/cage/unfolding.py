"""Smooths away the folds that are left where limbs crowd each other or bend sharply."""

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.cage.builder import CENTRE, FITTED, INFLATED, OWNER, POSITION, RELAXED
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.vectors import Floats, cross, dot, length, unit

_FOLDED = -0.3  # An edge is folded if the normals of its faces have a lower cosine.
_TWISTED = -0.25  # A face is twisted if the sine of the turn at a corner is lower.
_ATTEMPTS = 15
_LEEWAY, _FINER_LEEWAY = 1.2, 0.5  # A vertex may move this many of its tube's radii.
_DIGITED = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_NEXT, _BEFORE = [1, 2, 3, 0], [3, 0, 1, 2]


def leeways(body: Body, table: Floats, operators: QuadOperators) -> tuple[Floats, Floats]:
    """Return how far each vertex may move in the cage, and in its first subdivision.

    Lips, lids, ears and membranes have sharp edges on purpose. In the cage, so has every thin tube.
    """
    roles = np.array([chain.role for chain in body.chains])[table[:, OWNER].astype(int)]
    radii, junction = operators.spread(length(table[:, POSITION] - table[:, CENTRE])), table[:, RELAXED]
    sharp = ((table[:, INFLATED] == 0) & ~np.isin(roles, _DIGITED)) | ((roles == ChainType.EAR) & (junction == 0))
    thick = (table[:, FITTED] + operators.spread(operators.spread(junction)) > 0) & (table[:, INFLATED] > 0)
    return _LEEWAY * radii * thick * ~sharp, _FINER_LEEWAY * radii * ~sharp


def unfolded(start: Floats, operators: QuadOperators, leeway: Floats) -> Floats:
    """Smooth the skin round every folded or twisted face, more widely each time, until none is left."""
    quads, points, movable, beside = operators.quads, start.copy(), leeway > 0, operators.neighbours()
    normals, changed = np.zeros((len(quads), 3)), np.arange(len(quads))
    for attempt in range(_ATTEMPTS):
        corners = points[quads[changed]]
        corners[..., 1] = np.maximum(corners[..., 1], 0)
        normals[changed] = unit(cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
        own, others, ends = normals[changed, None], normals[beside[changed]], movable[quads[changed]]
        others[..., 0] *= np.where(beside[changed] == changed[:, None], -1, 1)
        sides = unit(corners[:, _NEXT] - corners)
        twisted = (dot(cross(sides[:, _BEFORE], sides), own) < _TWISTED) & ends.all(axis=1, keepdims=True)
        folded = (dot(others, own) < _FOLDED) & (ends | ends[:, _NEXT])
        weights = np.zeros(len(points))
        weights[quads[changed][folded | folded[:, _BEFORE] | twisted]] = 1
        if not weights.any():
            break
        for _ in range(1 + attempt // 3):
            weights = np.maximum(weights, np.minimum(2 * operators.spread(weights), 0.6))
        near = np.flatnonzero(weights * movable)
        mean, rates = operators.mean_at(near), 1.9 * weights[near, None]
        for _ in range(2 + attempt // 2):
            points[near] += rates * (mean(points) - points[near])
        moves = points[near] - start[near]
        points[near] = start[near] + moves * np.minimum(leeway[near] / (length(moves) + 1e-30), 1)[:, None]
        changed = np.flatnonzero((weights > 0)[quads].any(axis=1))
    return points
