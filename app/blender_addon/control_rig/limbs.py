"""Legs, arms and fingers, with IK, FK and a blend of the two.

A swing bone points from the limb's root at the goal and carries the pole, so the pole never lies on that line. Its
child turns about the line to face the pole, and carries the IK chain. The solver then only opens or closes the limb,
starting from the rotations of the IK shape controls. So there is no pole angle to fit, and IK can hold any FK pose.
"""

from collections.abc import Sequence
from itertools import pairwise

from mathutils import Matrix, Vector

from .builder import IK_SHAPES, DriverFormula, RigBuilder, while_used
from .description import ChainDescription, fk_control, ik_control
from .feet import add_curl, add_foot
from .fk_chains import CLEARANCE, add_bend, add_fk, add_space
from .shapes import ControlShape, aimed, moved

BLEND = "fk"
_POLE_DISTANCE, _POLE_SIZE, _GEAR_SIZE, _SMALLEST_GOAL = 0.35, 0.07, 0.045, 0.035  # of the limb's length
_CLEAR_BEND = 0.25  # radians
_STIFFNESS = 0.97
_FINGER_CURL, _FIST = 2.0, 2.5  # A finger bends by this many times the angle of its own control, and of its hand's.
_SPREAD = 1.5


def add_limb(rig: RigBuilder, limb: ChainDescription) -> None:
    joints, is_finger = limb.joints[: limb.ik_bones + 1], limb.type == "finger"
    size, rest = rig.length(joints), rig.rest[joints[0]]
    outward = Vector((1 if rest.translation.x >= 0 else -1, 0, 0)) * 1.2 * CLEARANCE * limb.radii[0]
    gear = ControlShape("gear", Matrix.Translation(rest.translation + outward), _GEAR_SIZE * size)
    settings = rig.control(limb.control("settings"), limb.parent, rest, limb, gear, turns="")
    blend = rig.setting(settings, BLEND, 1.0 if is_finger else 0.0, "At 0 the limb follows IK, and at 1 FK")

    fk = add_fk(rig, limb, limb.parent)
    goal, handles = add_foot(rig, limb, blend) if limb.type == "leg" else _add_hand(rig, limb, size)
    aim, poles = _add_aim(rig, limb, goal)
    shapes = _add_ik_chain(rig, limb, aim, goal)
    for joint, by_fk, by_ik in zip(limb.bones, fk, (*shapes, goal), strict=False):
        rig.copy(joint, by_fk, while_used())
        rig.copy(joint, by_ik, while_used("1 - fk", fk=blend))
        rig.keep_attached(joint, while_used())
    if is_finger:
        add_bend(rig, limb, limb.parent, limb.bones, _FINGER_CURL, turns="X")
    rig.hide_when(fk, DriverFormula("fk == 0", {"fk": blend}))
    rig.hide_when([*handles, *poles, *shapes], DriverFormula("fk == 1", {"fk": blend}))


def add_grip(rig: RigBuilder, arm: ChainDescription, fingers: Sequence[ChainDescription]) -> None:
    """Turning it about X closes all of the fingers, and about Z spreads them."""
    hand, middle = arm.bones[-1], sum((rig.rest[each.bones[0]].col[1].xyz for each in fingers), Vector())
    knuckles = sum((rig.at(each.bones[0]) for each in fingers), Vector()) / len(fingers)
    rest = aimed(knuckles, middle, sum((rig.rest[each.bones[0]].col[2].xyz for each in fingers), Vector()))
    arrow = ControlShape("arrow", aimed(knuckles, middle, -rest.col[2].xyz), 2 * CLEARANCE * arm.radii[-1])
    grip = rig.control(arm.control("grip"), hand, rest, arm, arrow, turns="XZ")
    outward = -1 if arm.side == "_R" else 1  # Mirrored values then spread both hands.
    for finger in fingers:
        aside = outward * _SPREAD * rig.rest[finger.bones[0]].col[0].xyz.dot(middle.normalized())
        for index, bone in enumerate(finger.bones):
            rig.turn_with(fk_control(bone), grip, (_FIST / max(len(finger.bones), 3), 0, 0 if index else aside))


def add_twist(rig: RigBuilder, twist: ChainDescription) -> None:
    """The joint takes a part of the hand's roll about the forearm."""
    hand = rig.description.carrier(twist).bones[-1]
    spaces = {"target_space": "LOCAL_OWNER_ORIENT", "mix_mode_rot": "REPLACE"}
    rig.turn_with(twist.bones[0], hand, (0, twist.twist, 0), while_used(), **spaces)


def _add_hand(rig: RigBuilder, limb: ChainDescription, size: float) -> tuple[str, list[str]]:
    """Return the IK goal, and the controls that move it."""
    rest, control = rig.rest[limb.joints[limb.ik_bones]], limb.control()
    tip = "At 0 the goal moves with the limb's parent, and at 1 it stays with the root"
    space = add_space(rig, limb.mechanism("space"), limb.parent, control, tip)
    box = ControlShape("box", rest, max(CLEARANCE * limb.radii[-1], _SMALLEST_GOAL * size))
    rig.control(control, space, rest, limb, box, moves=True, turns="XYZ" if limb.has_end else "")
    return control, [control]


def _add_aim(rig: RigBuilder, limb: ChainDescription, goal: str) -> tuple[str, list[str]]:
    """Return the bone that carries the IK chain, and the pole with its line."""
    joints = limb.joints[: limb.ik_bones + 1]
    size, start, line = rig.length(joints), rig.at(joints[0]), rig.at(joints[-1]) - rig.at(joints[0])
    bent = max(joints[1:-1], key=lambda joint: (rig.at(joint) - start).cross(line).length)
    knee = rig.at(bent) - start
    frame = aimed(start, line, knee - knee.project(line) + 1e-4 * size * rig.rest[joints[0]].col[2].xyz)
    swing = rig.mechanism(limb.mechanism("swing"), limb.parent, frame, line.length)
    rig.constrain(swing, "DAMPED_TRACK", subtarget=goal)
    place = Matrix.Translation(start + knee + _POLE_DISTANCE * size * frame.col[2].xyz)
    diamond = ControlShape("diamond", place, _POLE_SIZE * size)
    pole = rig.control(limb.control("pole"), swing, place, limb, diamond, moves=True, turns="")
    aim = rig.mechanism(limb.mechanism("aim"), swing, frame)
    rig.constrain(aim, "LOCKED_TRACK", subtarget=pole, lock_axis="LOCK_Y", track_axis="TRACK_Z")
    return aim, [pole, rig.line(f"VIS-{limb.name}", bent, pole, limb)]


def _add_ik_chain(rig: RigBuilder, limb: ChainDescription, parent: str, goal: str) -> list[str]:
    joints, controls = limb.joints[: limb.ik_bones + 1], []
    for (joint, end), radius in zip(pairwise(joints), limb.radii, strict=False):
        rest, length = rig.rest[joint], rig.length((joint, end))
        frame = ControlShape("frame", moved(rest, rig.at(joint).lerp(rig.at(end), 0.5)), CLEARANCE * radius)
        parent = rig.control(ik_control(joint), parent, rest, limb, frame, collection=IK_SHAPES, length=length)
        controls.append(parent)
    rig.constrain(parent, "IK", subtarget=goal, chain_count=len(controls), use_stretch=False)
    curled = add_curl(rig, limb) if limb.curl else None
    for joint in _stiff(rig, joints):
        rig.assign(ik_control(joint), **{f"ik_stiffness_{axis}": _STIFFNESS for axis in "xyz"})
        if curled and joint in limb.curl:
            loosened = DriverFormula(f"{_STIFFNESS} * (1 - {curled.text})", curled.paths)
            rig.drive(ik_control(joint), "ik_stiffness_x", loosened)
    return controls


def _stiff(rig: RigBuilder, joints: Sequence[str]) -> list[str]:
    """The solver folds each joint away from the line to the goal. Return the joints that this would bend backward."""
    points, stiff = [rig.at(joint) for joint in joints], []
    for index, joint in enumerate(joints[1:-1], 1):
        before, after = points[index] - points[index - 1], points[index + 1] - points[index]
        folding = (points[index] - points[0]).cross(points[-1] - points[index])
        if before.angle(after) < _CLEAR_BEND or before.cross(after).dot(folding) < 0:
            stiff.append(joint)
    return stiff if len(stiff) < len(joints) - 2 else []
