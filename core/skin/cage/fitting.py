"""Moves a cage's vertices onto the distance fields of the thick chains, and evens out the junctions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.geometry.sdf import SdfShapes, smooth_union
from beastwright.core.skin.cage.builder import CENTRE, FITTED, INFLATED, POSITION, RELAXED
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.vectors import Floats, Ints, dot, length, unit

_FAR = 1e3
_SHRINKAGE = 0.7  # Subdivision moves a vertex about this fraction of the way to the mean of its faces.


class FieldTerm(NamedTuple):
    """One chain's shape, and the vertices that lie on it or on its fillet."""

    solids: SdfShapes
    blend: float
    vertices: Ints


def fit(table: Floats, operators: QuadOperators, terms: Sequence[FieldTerm], rounds: int) -> Floats:
    """Return positions on the surface. Junctions slide as they are projected.

    A vertex that faces into another part, as in an armpit, has no surface ahead of it, and is only smoothed.
    """
    points = table[:, POSITION].copy(order="F")
    points[operators.on_midline, 0] = 0
    loose = table[:, RELAXED]
    reach = np.minimum(table[:, FITTED] + loose, 1) * table[:, INFLATED]
    loose = np.maximum(loose, np.minimum(1.3 * operators.spread(operators.spread(loose)), 0.7) * reach)[:, None]
    longest = 0.2 * length(points - table[:, CENTRE])
    for _ in range(2):
        points += loose * (operators.mean(points) - points)
    for _ in range(rounds):
        faces = operators.face_normals(points)
        sizes = np.sqrt(operators.at_vertices(length(faces)) / 2)
        normals = unit(operators.mean(operators.normals(faces)))
        for _ in range(2):
            slide = operators.mean(points) - points
            points += loose * (slide - 0.85 * normals * dot(slide, normals)[:, None])
        here, ahead = _distances(np.array([points.T, points.T + 0.2 * sizes * normals.T], np.float32), terms)
        slopes = (ahead - here) / (0.2 * sizes + 1e-12)
        trust = np.clip(4 * slopes - 0.6, 0, 1) * table[:, FITTED]
        steps = np.clip(-here / np.maximum(slopes, 0.8), -sizes, np.maximum(sizes, longest)) * trust
        steps += loose[:, 0] * 0.6 * (operators.spread(steps) - steps)
        points += normals * steps[:, None]
        buried = table[:, FITTED] - trust
        buried = np.maximum(buried, np.minimum(1.5 * operators.spread(buried), 0.6) * reach)[:, None]
        for _ in range(3):
            points += 1.5 * buried * (operators.mean(points) - points)
    return points


def _distances(points: Floats, terms: Sequence[FieldTerm]) -> Floats:
    """The points are (probes, 3, v)."""
    distances, columns = np.full(points.shape[::2], _FAR), np.ascontiguousarray(points.swapaxes(0, 1))
    for solids, blend, vertices in terms:
        own = solids.distance(columns.take(vertices, axis=2).reshape(3, -1).T).reshape(len(points), -1)
        for probe, melted in zip(distances, smooth_union(distances.take(vertices, axis=1), own, blend), strict=True):
            probe[vertices] = melted
    return distances


def inflated(points: Floats, operators: QuadOperators, table: Floats) -> Floats:
    """Return control points whose subdivision surface passes near these points."""
    normals = operators.normals(unit(operators.face_normals(points)))
    heights = _SHRINKAGE * table[:, INFLATED] * dot(points - operators.mean(points), normals)
    return points + normals * np.maximum(heights, 0.3 * heights)[:, None]
