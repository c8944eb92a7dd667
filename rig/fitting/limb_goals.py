"""Decides which extremity of the mesh each limb lies in, and draws the limb along its centre line."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, Ints, fractions_along, length, sample
from beastwright.rig.fitting.correspondences import Pulls, joined, toward
from beastwright.rig.fitting.extremities import Extremity
from beastwright.rig.fitting.point_model import PointModel, Posed
from beastwright.rig.fitting.proxy_body import ProxyBody
from beastwright.rig.fitting.stretching import owner

_SUPPLE = (ChainType.TENTACLE, ChainType.APPENDAGE)
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.TAIL, ChainType.FIN, *_SUPPLE)
_UNASSIGNED = 0.3
_TIP_GAP, _ROOT_GAP, _STRETCH, _PROMINENCE, _RAISED, _WRONG_SIDE = 0.6, 1.0, 0.15, 0.8, 0.8, 2.0
"""These weigh the reasons for and against a limb's lying in an extremity."""
_CLEARLY_PROMINENT = 0.25
_TIP_WEIGHT, _JOINT_WEIGHT = 0.03, 0.012


class Limb(NamedTuple):
    """A limb is a chain that ends freely. A head counts as one, together with its neck."""

    name: str
    role: ChainType
    side: int
    joints: Ints
    """They run from its root to its tip."""
    bones: Ints
    """These include those of its fingers, ribs, jaw and ears."""
    tip: int
    """This point of the model is at its far end."""
    stands: bool
    """Its foot belongs on the floor."""


def limbs_of(proxy: ProxyBody, model: PointModel, standing: Sequence[str]) -> list[Limb]:
    body, ranges, owners = proxy.body, proxy.skeleton.chains, model.weights.argmax(axis=1)
    limbs = []
    for chain in (chain for chain in body.chains if chain.role in (*_LIMBS, ChainType.HEAD)):
        joints = np.array(ranges[chain.name])
        own = [joint for each in body.chains if owner(body, each) is chain for joint in ranges[each.name]]
        points = np.flatnonzero(np.isin(owners, own))
        if not len(points):
            continue
        way = chain.joints[-1] - chain.joints[0 if chain.role is ChainType.WING else -2]
        ends = (
            points if chain.role is ChainType.WING else points[owners[points] >= min(joints[-2], owners[points].max())]
        )
        tip = int(ends[(model.points[ends] @ way).argmax()])
        bones = np.flatnonzero(model.kinematics.ancestors[:, joints[0]])
        if chain.role is ChainType.HEAD:
            joints = np.r_[ranges[chain.parent or ""][:-1], joints]
        side, stands = {"_L": 1, "_R": -1, "": 0}[chain.side], chain.name in standing
        limbs.append(Limb(chain.name, chain.role, side, joints, bones, tip, stands))
    return limbs


def _unlikeliness(limb: Limb, extremity: Extremity, posed: Posed) -> float:
    root, tip = posed.joints[limb.joints[0]], posed.points[limb.tip]
    line, own = _line(root, extremity), np.vstack([posed.joints[limb.joints[:-1]], tip])
    stretch = math.log(length(np.diff(line, axis=0)).sum() / length(np.diff(own, axis=0)).sum())
    aside = float(extremity.tip[0] - posed.joints[1, 0])
    return float(
        _TIP_GAP * length(tip - extremity.tip)
        + _ROOT_GAP * length(extremity.path - root).min()
        + _STRETCH * abs(stretch)
        - _PROMINENCE * min(extremity.prominence, _CLEARLY_PROMINENT)
        + _RAISED * extremity.tip[1] * limb.stands
        + _WRONG_SIDE * max(-limb.side * aside, 0)
    )


def assigned(limbs: Sequence[Limb], extremities: Mapping[int, Extremity], posed: Posed) -> dict[str, int]:
    """Give each limb but the heads an extremity of its own, or none."""
    limbs = [limb for limb in limbs if limb.role is not ChainType.HEAD]
    costs = np.full((len(limbs), len(extremities) + len(limbs)), _UNASSIGNED)
    for row, limb in enumerate(limbs):
        costs[row, : len(extremities)] = [_unlikeliness(limb, each, posed) for each in extremities.values()]
    rows, columns = linear_sum_assignment(costs)
    numbers = list(extremities)
    return {
        limbs[row].name: numbers[column] for row, column in zip(rows, columns, strict=True) if column < len(extremities)
    }


def goal_pulls(
    limbs: Sequence[Limb], goals: Mapping[str, int], extremities: Sequence[Extremity], posed: Posed, joints: float
) -> Pulls:
    """Draw each limb's tip to its extremity's, and its joints to the centre line with the relative weight `joints`."""
    pulls = [toward(np.zeros(0, int), np.zeros((0, 3)), np.zeros(0))]
    for limb in (limb for limb in limbs if limb.name in goals):
        extremity = extremities[goals[limb.name]]
        pulls.append(toward(np.array([limb.tip]), extremity.tip[None], np.array([_TIP_WEIGHT])))
        if joints and limb.role not in (ChainType.WING, ChainType.FIN):
            own = np.vstack([posed.joints[limb.joints[:-1]], posed.points[limb.tip]])
            line, fractions = _line(own[0], extremity), fractions_along(own)[1:-1]
            weights = joints * _JOINT_WEIGHT * fractions * 4 / len(fractions)
            places = sample(fractions, fractions_along(line), line)
            pulls.append(toward(len(posed.normals) + limb.joints[1:-1], places, weights))
    return joined(*pulls)


def _line(root: Floats, extremity: Extremity) -> Floats:
    """Return the line from a limb's root that joins the extremity's centre line, smoothed of the voxels' steps."""
    path = extremity.path
    gaps = length(path - root)
    beyond = np.flatnonzero(gaps <= 1.5 * gaps.min())[-1]
    return np.vstack([root, path[: min(beyond, len(path) - 2) : -3][::-1]])
