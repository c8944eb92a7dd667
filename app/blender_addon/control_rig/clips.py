"""Moves animation from the skeleton to the controls, and back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Action, Context, FCurve, Object, PoseBone
from mathutils import Matrix, Quaternion
from numpy.typing import ArrayLike

from ..actions import add_curve, assign, curves_of, new_action
from ..creature_data import add_clip, clips_of
from ..mesh_objects import property_path
from . import versions
from .builder import SPLINE_FK, setting_path, without_meshes
from .description import ROOT, USE_CONTROLS
from .matching import PoseMatcher, Transforms
from .posing import controls_of, free_channels, morphs_of, rotation_channel, settings_of

_SWITCH = setting_path(ROOT, USE_CONTROLS)
_STILL = 2e-6  # A key that is this near to both of its neighbours is left out.

Curves = Mapping[tuple[str, int], FCurve]


def mark_skeleton_clips(armature: Object) -> None:
    """Each imported clip turns the controls off while it plays."""
    for action in clips_of(armature).values():
        add_curve(action, _SWITCH, 0, [action.frame_range[0]], [0.0], ROOT)


def is_on_skeleton(action: Action) -> bool:
    switch = next((curve for curve in curves_of(action) if curve.data_path == _SWITCH), None)
    return switch is not None and switch.evaluate(action.frame_range[0]) == 0


def play(context: Context, armature: Object, action: Action) -> None:
    """An action that does not key the switch is an artist's own, and is for the controls."""
    for joint in (bone for bone in armature.pose.bones if bone.bone.use_deform):
        joint.matrix_basis = Matrix()
    armature.pose.bones[ROOT][USE_CONTROLS] = 1.0
    assign(armature, action)
    scene, frames = context.scene, _frames(action)
    scene.use_preview_range = True
    scene.frame_preview_end, scene.frame_preview_start = frames[-1], frames[0]
    scene.frame_set(frames[0])


def clip_to_controls(armature: Object, clip: Action) -> Action:
    """Return a new action that keys every control. The limbs follow IK, and their FK controls hold the same poses."""
    matcher, frames, curves = PoseMatcher(armature), _frames(clip), _by_channel(clip)
    joints = {joint: _sampled(armature.pose.bones[joint], curves, frames) for joint in matcher.joints}
    poses = [
        matcher.whole(matcher.composed({joint: each[index] for joint, each in joints.items()}))
        for index in range(len(frames))
    ]
    action = _new_clip(armature, clip, "controls")
    for control in controls_of(armature):
        transforms = [pose[control.name] for pose in poses] if control.name in poses[0] else [Matrix()]
        _key_transforms(action, control, list(free_channels(control)), frames, transforms)
        for name, default in settings_of(control).items():
            if name != USE_CONTROLS:
                _key(action, setting_path(control.name, name), 0, frames, [default], control.name)
    for name in morphs_of(armature):
        if curve := curves.get((property_path(name), 0)):
            _key(action, curve.data_path, 0, frames, [curve.evaluate(frame) for frame in frames], "Face")
    _key_switch(action, frames, 1.0)
    versions.show_collection(armature, SPLINE_FK, True)
    return action


def bake_to_skeleton(context: Context, armature: Object) -> Action:
    """Return a new action that keys the joints as the armature's present action moves them."""
    matcher, source, scene = PoseMatcher(armature), armature.animation_data.action, context.scene
    frames, morphs, shown = _frames(source), morphs_of(armature), scene.frame_current
    poses: list[Transforms] = []
    weights = []
    with without_meshes(armature):
        for frame in frames:
            scene.frame_set(frame)
            motions = matcher.evaluated(armature)
            poses.append({joint: matcher.solved(joint, motions) for joint in matcher.joints})
            weights.append([armature[name] for name in morphs])
        scene.frame_set(shown)
    action = _new_clip(armature, source, "baked")
    for joint in matcher.joints:
        bone = armature.pose.bones[joint]
        _key_transforms(action, bone, ["location", rotation_channel(bone)], frames, [pose[joint] for pose in poses])
    for name, values in zip(morphs, zip(*weights, strict=True), strict=True):
        _key(action, property_path(name), 0, frames, values, "Face")
    _key_switch(action, frames, 0.0)
    return action


def _frames(action: Action) -> range:
    first, last = action.frame_range
    return range(math.floor(round(first, 3)), math.ceil(round(last, 3)) + 1)


def _by_channel(action: Action) -> Curves:
    return {(curve.data_path, curve.array_index): curve for curve in curves_of(action)}


def _new_clip(armature: Object, source: Action, ending: str) -> Action:
    """It has the source's markers, such as its footfalls."""
    action = new_action(f"{source.name}_{ending}")
    for marker in source.pose_markers:
        action.pose_markers.new(marker.name).frame = marker.frame
    add_clip(armature, action.name.removeprefix(f"{armature.name}_"), action)
    return action


def _key_switch(action: Action, frames: range, value: float) -> None:
    """The switch has a key at both ends, so that a still pose keeps its length."""
    ends = sorted({frames[0], frames[-1]})
    add_curve(action, _SWITCH, 0, ends, [value] * len(ends), ROOT)


def _sampled(joint: PoseBone, curves: Curves, frames: range) -> list[Matrix]:
    def channel(name: str, rest: Sequence[float]) -> Iterator[tuple[float, ...]]:
        found = [curves.get((joint.path_from_id(name), index)) for index in range(len(rest))]
        columns = (
            map(curve.evaluate, frames) if curve else [value] * len(frames)
            for curve, value in zip(found, rest, strict=True)
        )
        return zip(*columns, strict=True)

    locations, turns = channel("location", (0, 0, 0)), channel("rotation_quaternion", (1, 0, 0, 0))
    return [
        Matrix.LocRotScale(location, Quaternion(turn).normalized(), None)
        for location, turn in zip(locations, turns, strict=True)
    ]


def _key_transforms(
    action: Action, bone: PoseBone, channels: Sequence[str], frames: range, transforms: Sequence[Matrix]
) -> None:
    for channel in channels:
        rows = [each.translation for each in transforms] if channel == "location" else _rotations(bone, transforms)
        for index, values in enumerate(zip(*rows, strict=True)):
            _key(action, bone.path_from_id(channel), index, frames, values, bone.name)


def _rotations(bone: PoseBone, transforms: Sequence[Matrix]) -> list[Any]:
    """They are in the bone's rotation mode, and each is as near as it can be to the one before."""
    rotations: list[Any] = []
    for transform in transforms:
        turn = transform.to_quaternion()
        if bone.rotation_mode == "QUATERNION":
            rotations.append(-turn if rotations and turn.dot(rotations[-1]) < 0 else turn)
        elif bone.rotation_mode == "AXIS_ANGLE":
            rotations.append((turn.angle, *turn.axis))
        else:
            rotations.append(turn.to_euler(bone.rotation_mode, *rotations[-1:]))
    return rotations


def _key(action: Action, path: str, index: int, frames: range, values: ArrayLike, group: str) -> None:
    """A value that holds still is keyed only where it starts and stops doing so."""
    row = np.asarray(values)
    moving = np.abs(np.diff(row)) > _STILL
    kept = np.flatnonzero(np.append(True, moving) | np.append(moving, False))
    add_curve(action, path, index, frames[0] + kept, row[kept], group)
