"""Turns a leg or an arm about the line from its root to its end, to take its knee or elbow out of other flesh."""

import numpy as np

from beastwright.core.vectors import UP, Floats, cross, dot, perpendicular_to, unit
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.limb_overlaps import Contacts
from beastwright.rig.motion.smoothing import covering, smoothed, widened
from beastwright.rig.quaternions import from_rotvec, rotate
from beastwright.rig.skeleton import WorldPose

_ANGLES = np.outer((1, -1), np.linspace(0, 0.48, 7))  # These radians are tried, each way.
_STOUTNESS, _WIDEST = (0.07, 0.095), (0.48, 0.02)  # A stout limb turns fewer radians, or it would stretch the skin.
_SWIVEL_COST = 0.007  # A radian of swivel is as bad as an overlap of this much of the body's size.
_KNEE_HEIGHT = 0.04  # of the body's size. A joint is not turned down to less than this above the floor.
_LOW_END, _LOW_DROP = 0.05, 0.006  # of the body's size. The joint above an end this low rises or drops this much.
_FLOOR_WEIGHT = 10.0  # relative to an overlap of the same depth


def swivel_limbs(curves: ControlCurves, world_pose: WorldPose, contacts: Contacts, limbs: dict[str, int]) -> Floats:
    """Each turns one way for the whole clip, as far as each sample needs. Returns the radians (samples, limbs).

    `limbs` gives the numbers of their chains.
    """
    rig, size, count = curves.rig, curves.metrics.size, len(curves.fractions)
    roots, ends = np.array([(rig.limbs[name].bones.start, rig.limbs[name].bones.stop) for name in limbs]).T
    origins = world_pose.positions[:, roots]
    axes = unit(world_pose.positions[:, ends] - origins)
    rows, own = np.nonzero(contacts.chains[:, None] == list(limbs.values()))
    samples = contacts.samples[rows]
    gains = _gains(contacts.points[rows] - origins[samples, own], axes[samples, own], contacts.normals[rows])
    slots = (samples * len(limbs) + own)[:, None] * _ANGLES.size + np.arange(_ANGLES.size)
    squares = np.maximum(contacts.depths[rows, None] - gains, 0) ** 2
    overlaps = np.sqrt(np.bincount(slots.ravel(), squares.ravel(), count * len(limbs) * _ANGLES.size))

    knees = world_pose.positions[:, np.minimum(roots[:, None] + np.arange(1, 4), ends[:, None])]
    drops = -_gains(knees - origins[:, :, None], axes[:, :, None], UP)
    sunk = np.maximum(drops - np.maximum(knees[..., 1:2] - _KNEE_HEIGHT * size, 0), 0).max(axis=2)
    low = world_pose.positions[:, ends, 1:2] < _LOW_END * size  # Tilting a shin would press its ankle into the floor.
    tilts = np.abs(drops[:, np.arange(len(limbs)), np.minimum(ends - roots - 2, 2)])
    sunk += low * np.maximum(tilts - _LOW_DROP * size, 0)
    sunk = widened(widened(sunk, curves.loop), curves.loop)  # Smoothing spreads a turn to the samples beside it.
    costs = (overlaps + _FLOOR_WEIGHT * sunk.ravel()).reshape(count, len(limbs), *_ANGLES.shape)
    costs += _SWIVEL_COST * size * np.abs(_ANGLES)
    ways = costs.min(axis=3).sum(axis=0).argmin(axis=1)
    needs = covering(curves, _ANGLES[0, costs[:, np.arange(len(limbs)), ways].argmin(axis=2)])
    needs = np.minimum(needs, np.interp([curves.metrics.stoutness[name] for name in limbs], _STOUTNESS, _WIDEST))
    eased = smoothed(needs, curves.loop)
    if not curves.loop:
        eased[[0, -1]] = needs[[0, -1]]
    eased *= np.sign(_ANGLES[ways, -1])
    turn_poles(curves, list(limbs), eased)
    return eased


def _gains(offsets: Floats, axes: Floats, normals: Floats) -> Floats:
    """Return how far (..., angles) points move along `normals`, as they turn about axes through the origin."""
    sideways = dot(cross(axes, offsets), normals)
    outward = dot(offsets, normals) - dot(offsets, axes) * dot(axes, normals)
    angles = _ANGLES.ravel()
    gains: Floats = sideways[..., None] * np.sin(angles) + outward[..., None] * (np.cos(angles) - 1)
    return gains


def turn_poles(curves: ControlCurves, limbs: list[str], angles: Floats) -> None:
    """Swivel limbs by these radians (samples, limbs).

    A pole rests half of its range from its limb's line, on the side of the joint that is furthest from that.
    """
    rig, places = curves.rig, curves.rig.skeleton.positions
    poles = np.array([rig.index[control_name(name, "twist")] for name in limbs])
    roots, ends = np.array([(rig.limbs[name].bones.start, rig.limbs[name].bones.stop) for name in limbs]).T
    axes, knees = unit(places[ends] - places[roots]), places[[rig.controls[pole].joint for pole in poles]]
    rests = perpendicular_to(knees - places[roots], axes) * rig.limits[1, poles, :1] / 2
    curves.values[:, poles] = rotate(from_rotvec(axes * angles[..., None]), rests + curves.values[:, poles]) - rests
