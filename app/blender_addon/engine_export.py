"""Runs Blender's own glTF or FBX exporter on one creature, with the settings that a game engine needs."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from .actions import assign
from .control_rig.clips import is_on_skeleton
from .control_rig.description import has_controls
from .creature_data import armature_of, clips_of, name_of
from .errors import AddonError
from .inbox import write_whole
from .mesh_objects import SUBDIVISION
from .sculpt import in_object_mode
from .sculpt_objects import sculpt_objects
from .stock_materials import enable_stock_addon


def export_for_engine(context: Any, creature: Any, path: Path, all_clips: bool) -> int:
    """The path's ending chooses the format. Return the number of clips. The scene is left as it was."""
    armature, meshes = armature_of(creature), sculpt_objects(context, creature)
    if not (armature and armature.visible_get()):
        raise AddonError(f"{name_of(creature)} has no visible armature. Show it, or import an export that has a rig.")
    clips = _chosen_clips(armature, all_clips)
    with in_object_mode(context), ExitStack() as restore, tempfile.TemporaryDirectory() as folder:
        for each in context.view_layer.objects:
            restore.callback(each.select_set, each.select_get())
            each.select_set(each == armature or each in meshes)
        for modifier in filter(None, (each.modifiers.get(SUBDIVISION) for each in meshes)):
            _override(restore, modifier, show_viewport=False, show_render=False)  # Applying it drops the shape keys.
        _keep_pose(restore, context.scene, armature)
        _lay_out(restore, armature, clips)
        scratch = Path(folder) / path.name
        (_write_fbx if path.suffix.lower() == ".fbx" else _write_glb)(str(scratch), bool(clips))
        write_whole(path, scratch.read_bytes())
    return len(clips)


def _chosen_clips(armature: Any, all_clips: bool) -> dict[str, Any]:
    clips, active = clips_of(armature), armature.animation_data_create().action
    if all_clips:
        return {name: each for name, each in clips.items() if is_on_skeleton(each) or not has_controls(armature)}
    return {next((name for name, each in clips.items() if each == active), active.name): active} if active else {}


def _override(restore: ExitStack, owner: Any, **values: Any) -> None:
    for name, value in values.items():
        restore.callback(setattr, owner, name, getattr(owner, name))
        setattr(owner, name, value)


def _keep_pose(restore: ExitStack, scene: Any, armature: Any) -> None:
    """Playing a clip changes the bones, the face and the rig's settings."""
    restore.callback(scene.frame_set, scene.frame_current)
    for bone in armature.pose.bones:
        restore.callback(setattr, bone, "matrix_basis", bone.matrix_basis.copy())
    for owner in (armature, *armature.pose.bones):
        for name, value in owner.items():
            if isinstance(value, float):
                restore.callback(owner.__setitem__, name, value)


def _lay_out(restore: ExitStack, armature: Any, clips: dict[str, Any]) -> None:
    """Both exporters write a clip for each NLA strip that is not muted."""
    animation = armature.animation_data
    restore.callback(assign, armature, animation.action)
    _override(restore, animation, use_tweak_mode=False, use_nla=True)
    assign(armature, None)
    for track in animation.nla_tracks:
        for muted in (track, *track.strips):
            _override(restore, muted, mute=True)
    for name, action in clips.items():
        restore.callback(animation.nla_tracks.remove, track := animation.nla_tracks.new())
        track.name = track.strips.new(name, round(action.frame_range[0]), action).name = name


def _write_glb(path: str, animated: bool) -> None:
    enable_stock_addon("io_scene_gltf2")
    newer = {"export_merge_animation": "NLA_TRACK"} if bpy.app.version >= (4, 4) else {}
    bpy.ops.export_scene.gltf(
        filepath=path, export_format="GLB", use_selection=True, use_active_scene=True, export_def_bones=True,
        export_animations=animated, export_force_sampling=True, export_frame_range=False,
        export_anim_single_armature=False, **newer,
    )  # fmt: skip


def _write_fbx(path: str, animated: bool) -> None:
    enable_stock_addon("io_scene_fbx")
    bpy.ops.export_scene.fbx(
        filepath=path, use_selection=True, use_armature_deform_only=True, add_leaf_bones=False,
        mesh_smooth_type="FACE", path_mode="COPY", embed_textures=True, bake_anim=animated,
        bake_anim_use_nla_strips=True, bake_anim_use_all_actions=False, bake_anim_simplify_factor=0,
    )  # fmt: skip
