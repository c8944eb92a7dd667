"""Decides which of a creature's horns, claws, tufts and feathers the sculpt has too. Those of one part go together."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.skin.cage.builder import MATERIAL, PART
from beastwright.core.skin.simplify.polygon_mesh import largest_by
from beastwright.core.vectors import Floats, Ints, dot, length
from beastwright.rig.retopology.cage_parts import CageParts
from beastwright.rig.retopology.misfits import ON_IT
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.registration import Registration
from beastwright.rig.retopology.sculpt import Samples

_NEAR, _NEAR_BY_HEIGHT = 0.012, 0.18  # A likely match is within this much of the size, plus this of its own height.
_THICKER = 2.5  # It is at most this many times as thick, plus that first distance.
_LIKELY, _MATCHED = 0.6, 0.75  # An ornament is tried, and then kept, if these fractions of it are on the sculpt.
_DRIFT = 0.3  # A vertex of one that fits has moved against the skin by under this fraction of its height.
_STANDING = 0.1  # This fraction of one that is kept still stands out of the skin.


def ornament_groups(table: Floats, pieces: Ints) -> Ints:
    """Label each vertex by the part and the material of its piece."""
    firsts = np.unique(pieces, return_index=True)[1]
    return np.unique(table[firsts][:, [PART, MATERIAL]], axis=0, return_inverse=True)[1].ravel()[pieces]


def likely_ornaments(
    registration: Registration, points: Floats, parts: CageParts, groups: Ints, samples: Samples
) -> Mask:
    """Return the ornaments that are near to something about as thin on the sculpt."""
    graph, size = registration.graph, registration.size
    shown, near = np.flatnonzero(parts.ornaments & graph.exposed(points, parts.skin)), np.zeros(graph.count, bool)
    gaps = np.asarray(KDTree(points[parts.skin]).query(points[shown])[0])
    heights = largest_by(graph.pieces[shown], gaps, graph.count)
    reaches = _NEAR * size + _NEAR_BY_HEIGHT * heights[graph.pieces]
    for group in np.unique(groups[shown]).tolist():
        own = shown[groups[shown] == group]
        thin = samples.widths < _THICKER * np.median(registration.widths[own]) + _NEAR * size
        near[own] = KDTree(samples.points[thin], balanced_tree=False).query(points[own], eps=0.2)[0] < reaches[own]
    return parts.ornaments & _groups_with(groups, shown, near[shown], _LIKELY)


def matched_ornaments(
    registration: Registration, points: Floats, parts: CageParts, groups: Ints, tried: Mask, samples: Samples
) -> Mask:
    """Return those of the `tried` ornaments that still stand out of the skin, and lie on the sculpt where they do."""
    graph, surface, slack = registration.graph, registration.surface(points), ON_IT * registration.size
    shown = np.flatnonzero(tried & graph.exposed(points, parts.skin | tried))
    gaps = KDTree(samples.points, balanced_tree=False).query(surface[shown])[0]
    under = np.flatnonzero(parts.skin)[KDTree(surface[parts.skin]).query(surface[shown])[1]]
    rises = dot(surface[shown] - surface[under], graph.normals(points)[under])
    lying = _groups_with(groups, shown, gaps < 0.5 * slack + np.sqrt(samples.area), _MATCHED)
    lying &= _undistorted(registration, points, parts, groups)
    return tried & lying & _groups_with(groups, shown, rises > slack, _STANDING)


def _undistorted(registration: Registration, points: Floats, parts: CageParts, groups: Ints) -> Mask:
    """Return the groups that still stand off the skin much as they did."""
    rest, shells, skin = registration.rest, np.flatnonzero(parts.ornaments), np.flatnonzero(parts.skin)
    heights, roots = KDTree(rest[skin]).query(rest[shells])
    shifts = points - rest
    drifts = length(shifts[shells] - shifts[skin[roots]])
    return _groups_with(groups, shells, drifts < _DRIFT * heights + _NEAR * registration.size, _MATCHED)


def _groups_with(groups: Ints, vertices: Ints, good: Mask, fraction: float) -> Mask:
    """Return the whole groups in which over a fraction of these vertices are good."""
    goods, counts = (np.bincount(groups[vertices], each, len(groups)) for each in (good, None))
    return np.asarray(goods > fraction * counts)[groups]
