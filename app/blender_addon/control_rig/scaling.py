"""Keeps poses, clips and the shapes of controls in proportion when an armature's scale is applied.

Blender scales the bones, but not the distances that poses and actions hold.
"""

from typing import Any

import bpy
from bpy.types import Action, Object, Scene

from ..actions import assign, curves_of
from ..creature_data import add_clip, clips_of
from .description import description_of, has_controls
from .posing import controls_of

_SIZE = "beastwright_size"
_UNCHANGED = 1e-4


def note_size(armature: Object) -> None:
    armature[_SIZE] = _size(armature)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def follow_applied_scale(_: Scene, depsgraph: Any) -> None:
    """Blender calls it after every change to the scene."""
    changed = (update.id.original for update in depsgraph.updates if isinstance(update.id, Object))
    for armature in [each for each in changed if has_controls(each) and _SIZE in each and not each.data.library]:
        if abs((factor := _size(armature) / armature[_SIZE]) - 1) > _UNCHANGED:
            note_size(armature)
            _rescale(armature, factor)


def _size(armature: Object) -> float:
    """It is the length of a hidden bone, which an artist has no reason to edit."""
    gauge = armature.data.bones.get(f"MCH-{description_of(armature).root}")
    return float(gauge.length if gauge else armature[_SIZE])


def _rescale(armature: Object, factor: float) -> None:
    for bone in armature.pose.bones:
        bone.location *= factor
    for control in controls_of(armature):
        control.custom_shape_translation *= factor
        control.custom_shape_scale_xyz *= factor
    shared = {action for other in bpy.data.objects if other != armature for action in _actions(other)}
    for action in _actions(armature):
        own = _own_copy(armature, action) if action in shared else action
        for curve in curves_of(own):
            if curve.data_path.startswith("pose.bones") and curve.data_path.endswith(".location"):
                for key in curve.keyframe_points:
                    for point in (key.co, key.handle_left, key.handle_right):
                        point.y *= factor
                curve.update()


def _players(owner: Object) -> list[Any]:
    """Return what plays actions on an object: its animation data, and its NLA strips."""
    animation = owner.animation_data
    return [animation, *(strip for track in animation.nla_tracks for strip in track.strips)] if animation else []


def _actions(owner: Object) -> set[Action]:
    return {*clips_of(owner).values(), *(player.action for player in _players(owner) if player.action)}


def _own_copy(armature: Object, action: Action) -> Action:
    """A duplicate of a creature shares its clips, and has to keep them at its own size."""
    copy, (animation, *strips) = action.copy(), _players(armature)
    copy.use_fake_user = True
    for name in [name for name, clip in clips_of(armature).items() if clip == action]:
        add_clip(armature, name, copy)
    if animation.action == action:
        assign(armature, copy)
    for strip in (strip for strip in strips if strip.action == action):
        strip.action = copy
    return copy
