"""What differs between the armatures of Blender 3.4 and those of later versions."""

from collections.abc import Mapping, Sequence

import bpy
from bpy.types import Object, PoseBone, UILayout

Colour = tuple[float, float, float]

_HAS_COLLECTIONS = bpy.app.version >= (4, 0)
_HAS_WIRE_WIDTH = bpy.app.version >= (4, 2)
_POSE_BONES_HIDE = bpy.app.version >= (5, 0)
_LAYERS, _LAYER_NUMBERS = 32, "beastwright_layers"
_WIRE_WIDTH = 2.0
_SELECTED, _ACTIVE = (0.55, 1.0, 0.75), (1.0, 1.0, 1.0)


def make_collections(armature: Object, members: Mapping[str, Sequence[str]]) -> None:
    """Before Blender 4, each collection is a layer."""
    data = armature.data
    if _HAS_COLLECTIONS:
        for name, bones in members.items():
            collection = data.collections.new(name)
            for bone in bones:
                collection.assign(data.bones[bone])
        return
    data[_LAYER_NUMBERS] = {name: layer for layer, name in enumerate(members)}
    data.layers = [layer < len(members) for layer in range(_LAYERS)]
    for layer, bones in enumerate(members.values()):
        for bone in bones:
            data.bones[bone].layers = [each == layer for each in range(_LAYERS)]


def hide_collection(armature: Object, name: str) -> None:
    """A collection that the rig lacks is ignored."""
    data = armature.data
    if _HAS_COLLECTIONS:
        if name in data.collections_all:
            data.collections_all[name].is_visible = False
    elif name in data[_LAYER_NUMBERS]:
        data.layers[data[_LAYER_NUMBERS][name]] = False


def draw_collections(layout: UILayout, armature: Object) -> None:
    data = armature.data
    if _HAS_COLLECTIONS:
        for collection in data.collections_all:
            layout.prop(collection, "is_visible", text=collection.name, toggle=True)
    else:
        for name, layer in data[_LAYER_NUMBERS].items():
            layout.prop(data, "layers", index=layer, text=name, toggle=True)


def style_control(armature: Object, bone: PoseBone, group: str, colour: Colour) -> None:
    """Before Blender 4, a bone has the colours of its bone group."""
    if _HAS_COLLECTIONS:
        bone.bone.color.palette, colours = "CUSTOM", bone.bone.color.custom
    else:
        groups = armature.pose.bone_groups
        bone.bone_group = groups.get(group) or groups.new(name=group)
        bone.bone_group.color_set, colours = "CUSTOM", bone.bone_group.colors
    colours.normal, colours.select, colours.active = colour, _SELECTED, _ACTIVE
    if _HAS_WIRE_WIDTH:
        bone.custom_shape_wire_width = _WIRE_WIDTH


def hider(bone: PoseBone) -> bpy.types.bpy_struct:
    """Return what has the `hide` property that applies in Pose mode."""
    return bone if _POSE_BONES_HIDE else bone.bone
