"""Says where the points of a posed model should go, so that it lies on a surface."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep, unit
from beastwright.rig.fitting.point_model import Posed
from beastwright.rig.fitting.surface import OuterSurface, features_of

_BURIED = 0.45  # A point that is inside the mesh has this weight, because a folded limb may rightly lie there.
_LEAST_GRIP = 0.02
_SINKHORN_ROUNDS, _BALANCE = 12, 0.9
_TRANSPORT_KNEE = 0.06


class Pulls(NamedTuple):
    """Each pull draws one point of a model toward a goal."""

    points: Ints
    goals: Floats
    normals: Floats
    weights: Floats
    grips: Floats
    """With 0 the point may slide in the plane of the normal, and with 1 it is drawn to the goal itself."""


def toward(points: Ints, goals: Floats, weights: Floats) -> Pulls:
    return Pulls(points, goals, np.zeros_like(goals), weights, np.ones(len(points)))


def joined(*pulls: Pulls) -> Pulls:
    return Pulls(*map(np.concatenate, zip(*pulls, strict=True)))


def nearest_pulls(posed: Posed, surface: OuterSurface, count: int, samples: int, knee: float) -> Pulls:
    """Pair the first `count` points with their nearest samples, and the first `samples` with their nearest points.

    A gap that is wider than `knee` costs in proportion to its width.
    """
    features = features_of(posed.points[:count], posed.normals[:count])
    theirs = np.r_[surface.tree.query(features)[1], : min(samples, len(surface.points))]
    ours = np.r_[:count, KDTree(features).query(surface.tree.data[:samples])[1]]
    goals, normals = surface.points[theirs], surface.normals[theirs]
    gaps, own = goals - posed.points[ours], posed.normals[ours]
    buried = dot(gaps[:count], normals[:count]) > 0
    normals = unit(normals + np.where(dot(own, normals)[:, None] > 0, own, -own))
    spacing = np.repeat([len(surface.points), count], [count, len(ours) - count]) ** -0.5
    grips = np.maximum(smoothstep(0.7, 2.5, length(gaps) / spacing), _LEAST_GRIP)
    sizes = dot(gaps, normals) ** 2 * (1 - grips) + dot(gaps, gaps) * grips
    shares = np.r_[np.where(buried, _BURIED, 1) / count, np.full(len(ours) - count, 1 / (len(ours) - count))]
    return Pulls(ours, goals, normals, shares / np.sqrt(1 + sizes / knee**2), grips)


def transport_pulls(posed: Posed, surface: OuterSurface, count: int, blur: float) -> Pulls:
    """Pull by optimal transport, in which two limbs cannot share one limb of the mesh, however near it is.

    Blurred transport shrinks a shape, so the transport of the model onto itself is taken away.
    """
    points = posed.points[:count]
    ours = features_of(points, blur / 0.06 * posed.normals[:count]).astype(np.float32)
    theirs = features_of(surface.points[:count], blur / 0.06 * surface.normals[:count]).astype(np.float32)
    moves = _transported(ours, theirs, blur) - _transported(ours, ours, blur)
    weights = 2 / count / np.sqrt(1 + dot(moves, moves) / _TRANSPORT_KNEE**2)
    return toward(np.arange(count), points + moves, weights)


def _transported(ours: Floats, theirs: Floats, blur: float) -> Floats:
    """The kernel has a heavy tail, so that one part moves far sooner than everything moves a little."""
    kernel = (ours * np.float32(-2 / (4 * blur**2))) @ theirs.T
    kernel += (1 + dot(ours, ours) / (4 * blur**2))[:, None]
    kernel += dot(theirs, theirs) / (4 * blur**2)
    kernel *= kernel
    kernel = 1 / (kernel * kernel)
    columns = np.ones(len(theirs), np.float32)
    for _ in range(_SINKHORN_ROUNDS):
        columns = ((kernel @ columns) ** -_BALANCE @ kernel) ** -_BALANCE
    moved: Floats = kernel @ (columns[:, None] * theirs[:, :3]) / (kernel @ columns)[:, None]
    return moved
