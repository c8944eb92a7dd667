"""Finds the features of a sculpt that stand off the wrapped skin, and draws wings and ears over their ridges."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.skin.simplify.polygon_mesh import linked
from beastwright.core.skin.subdivision import subdivide
from beastwright.core.vectors import Floats, Ints, dot
from beastwright.rig.retopology.quad_graph import QuadGraph
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.registration import Registration, RegistrationStep
from beastwright.rig.retopology.sculpt import Samples

STANDING = 0.005
"""A feature starts this far off the skin, as a fraction of the sculpt's size."""
_TALL = 0.014  # It reaches this far.
_TALL_BY_WIDTH = 0.4  # If it is thick, it reaches this fraction of its width. Lower ones are left to the normal map.
_FEWEST_SAMPLES = 12
_RIDGE = 1.4, 0.04  # A ridge is this many times as long as it is high, and is no higher than this.
_ON_FLAP = 0.15  # This fraction of it is nearest to the wing or the ear.
_ATTEMPTS = 2
_OVER_RIDGES = (
    RegistrationStep(stiffness=0.008, reach=0.03, facing=0.007, sliding=1, rounds=3, every=2),
    RegistrationStep(stiffness=0.006, reach=0.02, facing=0.005, sliding=0.5, rounds=2, every=2),
)


class UnreachedPatch(NamedTuple):
    samples: Ints
    under: Ints
    """Each sample has this point of the skin nearest."""
    ridge: bool
    """It is long and low, and is the edge or the root of a wing or an ear."""


def unreached(
    samples: Samples, skin: Floats, normals: Floats, excused: Mask, flaps: Mask, size: float
) -> list[UnreachedPatch]:
    """`skin` has points of the wrapped skin. What is nearest to the `excused` ones is left out.

    The `flaps` are those of wings and ears.
    """
    gaps, nearest = map(np.asarray, KDTree(skin).query(samples.points, eps=0.1))
    heights = dot(samples.points - skin[nearest], normals[nearest])
    heights = np.where(heights > 0.5 * gaps, gaps, 0) * ~excused[nearest]
    standing = np.flatnonzero(heights > STANDING * size)
    pairs = KDTree(samples.points[standing]).query_pairs(2.5 * np.sqrt(samples.area), output_type="ndarray")
    labels = linked(len(standing), *pairs.T)
    tall = heights > np.clip(_TALL_BY_WIDTH * samples.widths, _TALL * size, 3 * _TALL * size)
    features = []
    for label in np.flatnonzero(np.bincount(labels) >= _FEWEST_SAMPLES):
        own = standing[labels == label]
        if tall[own].sum() > 2:
            low = heights[own].max() < min(np.ptp(samples.points[own], axis=0).max() / _RIDGE[0], _RIDGE[1] * size)
            features.append(UnreachedPatch(own, nearest[own], bool(low and flaps[nearest[own]].mean() > _ON_FLAP)))
    return features


def over_ridges(
    registration: Registration, points: Floats, free: Mask, solid: Mask, flaps: Mask, samples: Samples
) -> Floats:
    """Stretch the `free` skin over the ridges, and wrap it again there. Only the `solid` vertices hide others."""
    if not flaps.any():
        return points
    graph, size = registration.graph, registration.size
    step = subdivide(graph.quads, graph.count)
    finer = QuadGraph(step.quads, len(step.sources))
    for _ in range(_ATTEMPTS):
        visible, surface = solid & graph.exposed(points, solid), step.smooth @ points
        seen, movable = np.flatnonzero(step.linear @ visible > 0), np.flatnonzero(visible & free & flaps)
        excused, on_flaps = (step.linear @ free < 1)[seen], flaps[step.sources[seen]]
        features = unreached(samples, surface[seen], finer.normals(surface)[seen], excused, on_flaps, size)
        crests = [
            _crest(points, movable, samples.points[each.samples]) for each in features if each.ridge and len(movable)
        ]
        if not crests:
            break
        near = np.bincount(np.concatenate([vertices for vertices, _ in crests]), minlength=graph.count) > 0
        shares = (3 * graph.smoothed(1.0 * graph.grown(near, 2), 3)).clip(0, 1) * free
        shifts, known = np.zeros_like(points), near | ~graph.grown(near, 3) | ~free
        for vertices, places in crests:
            shifts[vertices] = places - points[vertices]
        drawn: Floats = points + graph.smoothed(graph.filled(shifts, ~known), 1)
        drawn = replace(registration, visible=visible).run(drawn, samples, _OVER_RIDGES, shares)
        points = points + shares[:, None] * (drawn - points)
    return points


def _crest(points: Floats, vertices: Ints, ridge: Floats) -> tuple[Ints, Floats]:
    """Return those of the vertices that are nearest to some points of a ridge, and the furthest of each one's."""
    gaps, nearest = map(np.asarray, KDTree(points[vertices]).query(ridge))
    order = np.argsort(-gaps, kind="stable")
    owners, first = np.unique(nearest[order], return_index=True)
    return vertices[owners], ridge[order[first]]
