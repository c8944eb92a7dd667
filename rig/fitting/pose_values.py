"""Converts joint rotations into the values of a rig's controls."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.controls.control import NONE, ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, to_euler, to_rotvec
from beastwright.rig.skeleton import WorldPose

PELVIS = 1


def turn_controls(rig: ControlRig) -> Ints:
    """Return the FK control that turns each joint, or `NONE`. In a long chain several joints share one."""
    turns = np.full(len(rig.skeleton.names), NONE)
    for number, control in enumerate(rig.controls[: rig.face.controls.start]):
        if control.kind is ControlType.ROTATE and control.mode != "ik" and control.joint > PELVIS:
            turns[control.joint] = number
    turns[PELVIS] = rig.index["body_turn"]
    for joints in rig.skeleton.chains.values():
        own = np.array([joint for joint in joints[1:-1] if turns[joint] != NONE])
        for joint in joints[1:-1] if len(own) else ():
            turns[joint] = turns[own[np.abs(own - joint).argmin()]]
    return turns


def local_turns(rig: ControlRig, world_pose: WorldPose) -> Floats:
    """Return how far each joint has turned against its parent (j, 4). The pelvis turns against the world."""
    turns = multiply(inverse(world_pose.rotations[rig.skeleton.parents]), world_pose.rotations)
    turns[: PELVIS + 1] = world_pose.rotations[: PELVIS + 1]
    return turns


def values_of(rig: ControlRig, world_pose: WorldPose) -> Floats:
    """Return control values (controls, 3) that give this pose, with every limb in FK and the root at rest."""
    values, turns = rig.bind_values(), local_turns(rig, world_pose)
    sizes = length(to_rotvec(turns))
    values[[limb.blend for limb in rig.limbs.values()], 0] = 1
    for jaw in rig.jaws:
        values[jaw, 0] = to_rotvec(turns[rig.controls[jaw].joint]) @ rig.controls[jaw].axes[0]
    folds = {
        number: rig.skeleton.chains[control.chain]
        for number, control in enumerate(rig.controls)
        if control.kind is ControlType.AMOUNT and control.chain and rig.members[control.chain].role is ChainType.WING
    }
    if folds:
        values[list(folds), 0] = 1
        unfolded = length(to_rotvec(multiply(turns, inverse(local_turns(rig, rig.world_pose(values))))))
        for number, joints in folds.items():
            values[number, 0] = unfolded[joints].sum() < sizes[joints].sum()
    values = np.where(rig.offsets[:, None], 0, values + turn_angles(rig, turns, values))
    turned = rotate(world_pose.rotations[PELVIS], rig.skeleton.positions[PELVIS] - rig.pivot)
    values[rig.index["body"]] = world_pose.positions[PELVIS] - turned - rig.pivot
    for name in [name for name, limb in rig.limbs.items() if rig.members[name].role is ChainType.FINGER]:
        values[rig.limbs[name].blend, 0] = sizes[rig.skeleton.chains[name]].max() > 1e-6
    values[np.abs(values) < 1e-6] = 0
    return np.asarray(np.clip(values, *rig.stops))


def turn_angles(rig: ControlRig, turns: Floats, beyond: Floats) -> Floats:
    """Return the FK angles (controls, 3) that give the joints these local turns, on top of the values `beyond`."""
    controls = turn_controls(rig)
    joints = np.flatnonzero(controls != NONE)
    vectors, angles = rig.bind_values(), rig.bind_values()
    missing = multiply(turns, inverse(local_turns(rig, rig.world_pose(beyond))))
    np.add.at(vectors, controls[joints], to_rotvec(missing[joints]))
    used = np.unique(controls[joints])
    orders = np.array([rig.controls[number].order for number in used])
    axes = np.array([rig.controls[number].axes[order] for number, order in zip(used, orders, strict=True)])
    angles[used[:, None], orders] = to_euler(from_rotvec(vectors[used]), axes)
    return angles
