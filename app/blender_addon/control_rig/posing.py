"""Lists the controls and their settings, and resets them."""

from bpy.types import Object, PoseBone
from mathutils import Matrix

from .builder import CHAIN
from .description import description_of, fk_control
from .feet import CURL
from .limbs import BLEND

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


def reset(armature: Object) -> None:
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
        for name, default in settings_of(bone).items():
            bone[name] = default
    for name in morphs_of(armature):
        armature[name] = armature.id_properties_ui(name).as_dict()["default"]
    armature.update_tag()


def take_rest_stance(armature: Object) -> None:
    """Shut the mouths, and fold the wings that rest folded."""
    reset(armature)
    for chain in description_of(armature).chains.values():
        if chain.limits:
            armature.pose.bones[fk_control(chain.bones[0])].matrix_basis = Matrix.Rotation(chain.limits[0], 4, "X")
        if chain.rests_folded:
            armature.pose.bones[fk_control(chain.bones[0])]["fold"] = 1.0
