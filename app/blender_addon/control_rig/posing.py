"""Changes to the current pose: snapping between IK and FK, and resetting the controls."""

from collections.abc import Iterator, Sequence

import bpy
from bpy.types import Object, PoseBone
from mathutils import Matrix

from .builder import CHAIN
from .description import ChainDescription
from .feet import CURL
from .limbs import BLEND
from .matching import Motions, PoseMatcher, Transforms

SETTING_LABELS = {
    "use_controls": "Use Controls",
    BLEND: "IK to FK",
    CURL: "Curl",
    "stretch": "Stretch",
    "hold": "Hold",
    "fold": "Fold",
}


def controls_of(armature: Object) -> list[PoseBone]:
    return [bone for bone in armature.pose.bones if CHAIN in bone.bone]


def settings_of(control: PoseBone) -> dict[str, float]:
    """Return the default of each of a control's settings."""
    return {name: control.id_properties_ui(name).as_dict()["default"] for name in SETTING_LABELS if name in control}


def morphs_of(armature: Object) -> list[str]:
    """Each is a property of the armature, which drives the shape keys of that name."""
    keys = (child.data.shape_keys for child in armature.children if child.type == "MESH")
    return list(dict.fromkeys(key.name for each in keys if each for key in each.key_blocks if key.name in armature))


def free_channels(control: PoseBone) -> Iterator[str]:
    if not all(control.lock_location):
        yield "location"
    if not all(control.lock_rotation):
        yield rotation_channel(control)


def rotation_channel(bone: PoseBone) -> str:
    named = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return named.get(bone.rotation_mode, "rotation_euler")


def reset(armature: Object) -> None:
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
        for name, default in settings_of(bone).items():
            bone[name] = default
    for name in morphs_of(armature):
        armature[name] = armature.id_properties_ui(name).as_dict()["default"]
    armature.update_tag()


def snap(armature: Object, limbs: Sequence[ChainDescription], to_fk: bool, key: bool = False) -> None:
    """Switch limbs to IK or FK, and put those controls where the limbs are now. With `key`, key what has changed."""
    bpy.context.view_layer.update()
    matcher, bones = PoseMatcher(armature), armature.pose.bones
    motions = matcher.evaluated(armature)
    transforms: Transforms = {}
    for limb in limbs:
        if to_fk:
            transforms |= _beneath_constraints(
                armature, matcher, motions, matcher.fk(limb, motions, motions[limb.parent])
            )
        else:
            space, curl = motions[matcher.parents[limb.control()]], bones[limb.control("settings")].get(CURL, 0.0)
            transforms |= matcher.ik(limb, motions, space, curl)
            if limb.control("roll") in bones:
                transforms[limb.control("roll")] = Matrix()
        for toes in matcher.description.on(limb, "toes"):
            transforms |= matcher.fk(toes, motions, motions[toes.parent])
    for name, transform in transforms.items():
        _set_transform(bones[name], transform)
        for channel in free_channels(bones[name]) if key else ():
            bones[name].keyframe_insert(channel, group=name)
    for limb in limbs:
        settings = bones[limb.control("settings")]
        settings[BLEND] = float(to_fk)
        if key:
            settings.keyframe_insert(f'["{BLEND}"]', group=settings.name)
    armature.update_tag()


def _beneath_constraints(armature: Object, matcher: PoseMatcher, motions: Motions, wanted: Transforms) -> Transforms:
    """A finger's FK controls are also turned by its curl and its hand's grip, so they only need the remainder."""
    bones = armature.pose.bones
    return {
        name: bones[name].matrix_basis @ matcher.solved(name, motions).inverted() @ transform
        for name, transform in wanted.items()
    }


def _set_transform(control: PoseBone, transform: Matrix) -> None:
    """Rotations stay near their present values, so that they interpolate the short way from earlier keys."""
    if not all(control.lock_location):
        control.location = transform.translation
    turn = transform.to_quaternion()
    if control.rotation_mode == "QUATERNION":
        control.rotation_quaternion = turn if turn.dot(control.rotation_quaternion) >= 0 else -turn
    elif control.rotation_mode == "AXIS_ANGLE":
        control.rotation_axis_angle = turn.angle, *turn.axis
    else:
        control.rotation_euler = turn.to_euler(control.rotation_mode, control.rotation_euler)
