"""Edits of a rig's values (controls, 3). Each returns a new array."""

from collections.abc import Iterable, Mapping

import numpy as np

from beastwright.core.anatomy.body import ChainType, opposite
from beastwright.core.anatomy.facial_features import split_face_name
from beastwright.core.animation import MAX_VALUE
from beastwright.core.vectors import MIRROR, Floats
from beastwright.rig.controls.control import ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.quaternions import inverse, multiply, rotate, to_euler

_UNMOVED = 1e-5  # radians, about


def changed(rig: ControlRig, values: Floats, changes: Mapping[int, Floats], mirror: bool = False) -> Floats:
    """Set some controls, clamped to their limits. A control that snapping left beyond them may stay there."""
    result = values.copy()
    for control, value in changes.items():
        low, high = rig.limits[:, control] * (MAX_VALUE if rig.offsets[control] else 1)
        result[control] = np.clip(value, np.minimum(low, values[control]), np.maximum(high, values[control]))
    return mirrored(rig, result, changes) if mirror else result


def twin(rig: ControlRig, control: int) -> int:
    """Return the control on the other side. A central control, or one that the other side lacks, is its own twin."""
    name = rig.controls[control].name
    return rig.index.get("_".join(map(opposite, split_face_name(name) or [name])), control)


def mirrored(rig: ControlRig, values: Floats, controls: Iterable[int]) -> Floats:
    """Set the twins of `controls` to their mirror images."""
    result = values.copy()
    for control in controls:
        if (other := twin(rig, control)) != control:
            result[other] = _reflected(rig, values, control)
    return result


def flipped(rig: ControlRig, values: Floats) -> Floats:
    result = np.zeros_like(values)
    for control in np.flatnonzero(values.any(axis=1)).tolist():
        result[twin(rig, control)] = _reflected(rig, values, control)
    return result


def reset(rig: ControlRig, values: Floats, controls: Iterable[int], mirror: bool = False) -> Floats:
    """Return controls to the rest pose. Resetting a limb's goal also clears the preferred bends that snapping wrote."""
    chosen = {each for control in controls for each in (control, twin(rig, control) if mirror else control)}
    chosen |= {shape for limb in rig.limbs.values() if limb.goal in chosen for shape in limb.shapes}
    result = values.copy()
    result[list(chosen)] = rig.rest_values[list(chosen)]
    return result


def snapped(rig: ControlRig, values: Floats, chain: str, fk: bool) -> Floats:
    """Switch a limb wholly to FK or wholly to IK without moving a joint."""
    limb, result = rig.limbs[chain], values.copy()
    wanted, bones = rig.world_pose(values), np.array(limb.bones)
    result[limb.blend, 0] = fk
    if np.abs(multiply(inverse(rig.world_pose(result).rotations), wanted.rotations)[:, :3]).max() < _UNMOVED:
        return result
    if not fk:
        others = [i for i in rig.of_chains([chain]) if rig.controls[i].mode == "ik"]
        result[others] = 0
        start = rig.solve(result)
        gap = wanted.positions[limb.bones.stop] - start.places[limb.goal]
        result[limb.goal] = rotate(inverse(start.frames[limb.goal]), gap)
    is_leg = rig.members[chain].role is ChainType.LEG
    turns = multiply(inverse(wanted.rotations[rig.skeleton.parents[bones]]), wanted.rotations[bones])
    if not (fk and is_leg):
        turns = multiply(inverse(rig.flex(result, chain)), turns)
    for control, turn in zip(limb.fk if fk else limb.shapes, turns, strict=True):
        result[control] = _angles(rig, control, turn)
    if is_leg:
        foot = limb.bones.stop
        control = next(
            i
            for i in rig.of_chains([chain])
            if (each := rig.controls[i]).joint == foot and each.kind is ControlType.ROTATE and (each.mode == "fk") == fk
        )
        result[control] = 0
        unturned = rig.world_pose(result).rotations
        space = unturned[rig.controls[control].space]
        missing = multiply(wanted.rotations[foot], inverse(unturned[foot]))
        result[control] = _angles(rig, control, multiply(multiply(inverse(space), missing), space))
    return result


def _angles(rig: ControlRig, control: int, turn: Floats) -> Floats:
    order, angles = list(rig.controls[control].order), np.zeros(3)
    angles[order] = to_euler(turn, rig.controls[control].axes[order])
    return angles


def _reflected(rig: ControlRig, values: Floats, control: int) -> Floats:
    reflected: Floats = values[control] * MIRROR
    if rig.offsets[control]:
        reflected *= rig.limits[1, twin(rig, control)] / rig.limits[1, control]
        return reflected
    return -reflected
