"""Makes and reads actions, which have layers and slots from Blender 4.4 on."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

_SLOTTED = bpy.app.version >= (4, 4)
_LINEAR = 1  # This is its number among a key's kinds of interpolation.


def new_action(name: str) -> Any:
    """It is for an object, and is saved even while nothing plays it."""
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    if _SLOTTED:
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(action.slots.new("OBJECT", "Creature"))
    else:
        action.id_root = "OBJECT"
    return action


def add_curve(action: Any, data_path: str, index: int, frames: ArrayLike, values: ArrayLike, group: str = "") -> Any:
    """The keys are joined by straight lines."""
    owner = action.layers[0].strips[0].channelbags[0] if _SLOTTED else action
    curve, keys = owner.fcurves.new(data_path, index=index), np.column_stack([frames, values]).astype(np.float32)
    if group:
        curve.group = owner.groups.get(group) or owner.groups.new(group)
    curve.keyframe_points.add(len(keys))
    curve.keyframe_points.foreach_set("co", keys.ravel())
    curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * len(keys))
    curve.update()
    return curve


def curves_of(action: Any) -> list[Any]:
    if not _SLOTTED:
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def assign(owner: Any, action: Any) -> None:
    """Have an object play the action, or nothing if that is None."""
    animation = owner.animation_data_create()
    animation.action = action
    if _SLOTTED and action and animation.action_suitable_slots:
        animation.action_slot = animation.action_suitable_slots[0]
