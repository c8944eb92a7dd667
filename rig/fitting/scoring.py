"""Measures how well a posed creature explains a mesh, so that different part trees can be compared."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, dot, length, smoothstep
from beastwright.rig.fitting.limb_goals import Limb
from beastwright.rig.fitting.point_model import PointModel, Posed
from beastwright.rig.fitting.surface import features_of
from beastwright.rig.fitting.target import Target

_SAMPLES = 1200
_SPACING = 0.014  # Samples are about this far apart, so a smaller gap along the surface means nothing.
_BURIED = 0.5
_LEAST_GAP = 0.002
_NOTICED = 0.019  # A limb explains a sample if the gap there would be this much wider without it.
_USEFUL = 0.35  # It is of full use if it explains this fraction of the samples that its size would let it.
_IDLE_PRICES = {ChainType.LEG: 0.08, ChainType.ARM: 0.15, ChainType.WING: 0.2, ChainType.HEAD: 0.25}
_IDLE_PRICES |= {ChainType.APPENDAGE: 0.15}
_IDLE_PRICE = 0.04
_SMALL, _LARGE = 0.06, 0.25  # Extremities count as being at least and at most this prominent.
_RAISED = 0.02, 0.12  # A foot is on the floor below the first height, and clearly off it above the second.
_MISSED_PRICE, _RAISED_PRICE, _POSE_PRICE, _SHAPE_PRICE = 0.17, 0.12, 0.003, 0.004


class Score(NamedTuple):
    """The lower their sum, the better. A tenth is worth as much as a tenth of the gap."""

    gap: float
    """This is the logarithm of the mean distance between the two surfaces."""
    idle: float
    """Limbs explain nothing."""
    missed: float
    """Extremities are left unexplained."""
    raised: float
    """Feet are off the floor, or a biped's hands are on it."""
    pose: float
    shape: float


def score(
    target: Target, model: PointModel, posed: Posed, even: int, limbs: Sequence[Limb], *, pose: float, shape: float
) -> Score:
    """The first `even` points cover the model evenly. `pose` and `shape` say how unusual those are."""
    surface, points = target.surface, posed.points[: len(posed.normals)]
    features, owners = features_of(points, posed.normals), model.weights.argmax(axis=1)
    samples = surface.points[:_SAMPLES]
    nearest = np.asarray(KDTree(features, balanced_tree=False).query(surface.tree.data[:_SAMPLES])[1])
    uncovered = _gaps(points[nearest] - samples, surface.normals[:_SAMPLES])
    theirs = surface.tree.query(features[:even])[1]
    away, outward = points[:even] - surface.points[theirs], surface.normals[theirs]
    astray = _gaps(away, outward) * np.where(dot(away, outward) < 0, _BURIED, 1)
    idle, raised = 0.0, 0.0
    for limb in limbs:
        own = np.isin(owners, limb.bones)
        served = own[nearest]
        without = cdist(samples[served], points[~own], "sqeuclidean").min(axis=1, initial=1) ** 0.5
        use = (without > uncovered[served] + _NOTICED).sum() / len(samples) / (max(own[:even].sum(), 1) / even)
        tucked = limb.role is ChainType.LEG and not limb.stands
        idle += (_IDLE_PRICE if tucked else _IDLE_PRICES.get(limb.role, _IDLE_PRICE)) * max(1 - use / _USEFUL, 0)
        if limb.stands:
            lowest = points[owners == limb.joints[-2], 1].min(initial=points[limb.tip, 1])
            raised += _RAISED_PRICE * float(smoothstep(*_RAISED, lowest))
        elif limb.role is ChainType.ARM and sum(each.stands for each in limbs) <= 2:
            raised += _RAISED_PRICE * (1 - float(smoothstep(0, 2 * _RAISED[0], points[own, 1].min())))
    gap = math.log(uncovered.mean() + astray.mean() + _LEAST_GAP)
    return Score(gap, idle, _MISSED_PRICE * _missed(target, points), raised, _POSE_PRICE * pose, _SHAPE_PRICE * shape)


def _missed(target: Target, points: Floats) -> float:
    """Count the extremities whose tips are not reached. Small ones, such as toes, count for little."""
    sizes = np.minimum([each.prominence for each in target.extremities], _LARGE)
    gaps = np.array([length(points - each.tip).min() for each in target.extremities])
    return float((sizes / _LARGE) ** 1.5 @ smoothstep(0.2, 0.7, gaps / np.maximum(sizes, _SMALL)))


def _gaps(offsets: Floats, normals: Floats) -> Floats:
    return np.asarray(np.maximum(np.abs(dot(offsets, normals)), length(offsets) - _SPACING))
