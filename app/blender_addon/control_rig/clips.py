"""Moves animation from the skeleton to the controls, and back."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from bpy.types import Action, Context, FCurve, Object, PoseBone
from mathutils import Matrix, Quaternion
from numpy.typing import ArrayLike

from ..actions import add_curve, assign, curves_of, new_action
from ..creature_data import add_clip, clips_of
from ..loops import repeat, repeats
from ..mesh_objects import property_path
from .builder import CHAIN, setting_path, without_meshes
from .description import ROOT, USE_CONTROLS, RigDescription
from .keys import EXACT, by_channel, channel_values, free_channels, rotation_channel, thinned
from .matching import PoseMatcher, Transforms
from .posing import controls_of, morphs_of, reset, settings_of

_SWITCH = setting_path(ROOT, USE_CONTROLS)
_TURN_TOLERANCE, _FACE_TOLERANCE = 6e-4, 2e-3  # of a rotation's components, and of a slider

Curves = Mapping[tuple[str, int], FCurve]
Frames = Sequence[float]


def mark_skeleton_clips(armature: Object) -> None:
    """Each imported clip turns the controls off while it plays."""
    for action in clips_of(armature).values():
        add_curve(action, _SWITCH, 0, [action.frame_range[0]], [0.0], ROOT)


def is_on_skeleton(action: Action) -> bool:
    return _switch_of(action) == 0


def play(context: Context, armature: Object, action: Action) -> None:
    """An action that does not key the switch is an artist's own, and is for the controls.

    A moved clip keys only the controls that it uses, so they are reset as it starts and as it is left.
    """
    before = armature.animation_data.action
    if before != action and any(each and _switch_of(each) for each in (before, action)):
        reset(armature)
    for joint in (bone for bone in armature.pose.bones if bone.bone.use_deform):
        joint.matrix_basis = Matrix()
    armature.pose.bones[ROOT][USE_CONTROLS] = 1.0
    assign(armature, action)
    scene, frames = context.scene, _frames(action)
    scene.use_preview_range = True
    scene.frame_preview_end, scene.frame_preview_start = math.ceil(frames[-1]), math.floor(frames[0])
    scene.frame_set(scene.frame_preview_start)


def clip_to_controls(armature: Object, clip: Action) -> Action:
    """Return a new action that keys the controls that leave their rest. Legs and arms follow IK."""
    matcher, frames, curves = PoseMatcher(armature), _frames(clip), by_channel(clip)
    joints = {joint: _sampled(armature.pose.bones[joint], curves, frames) for joint in matcher.joints}
    poses = [
        matcher.whole(matcher.composed({joint: each[index] for joint, each in joints.items()}))
        for index in range(len(frames))
    ]
    action, exact = _new_clip(armature, clip, "controls"), _placing_limbs(matcher.description)
    for control in (each for each in controls_of(armature) if each.name in poses[0]):
        tolerance = EXACT if control.bone[CHAIN] in exact and not control.name.startswith("IK-") else _TURN_TOLERANCE
        for channel in free_channels(control):
            rows = np.array(channel_values(control, channel, [pose[control.name] for pose in poses]))
            within = EXACT * control.bone.length if channel == "location" else tolerance
            if np.abs(rows - channel_values(control, channel, [Matrix()])).max() > within:
                _key(action, control.path_from_id(channel), frames, rows, control.name, within)
    for name in morphs_of(armature):
        if curve := curves.get((property_path(name), 0)):
            rows = np.array([[curve.evaluate(frame)] for frame in frames])
            if np.abs(rows - armature.id_properties_ui(name).as_dict()["default"]).max() > _FACE_TOLERANCE:
                _key(action, curve.data_path, frames, rows, "Face", _FACE_TOLERANCE)
    return _finished(action, clip, 1.0)


def bake_to_skeleton(context: Context, armature: Object) -> Action:
    """Return a new action that keys the joints as the armature's present action moves them."""
    matcher, source, scene = PoseMatcher(armature), armature.animation_data.action, context.scene
    frames, morphs, shown = _frames(source), morphs_of(armature), scene.frame_current
    poses: list[Transforms] = []
    weights = []
    with without_meshes(armature):
        for frame in frames:
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            motions = matcher.evaluated(armature)
            poses.append({joint: matcher.solved(joint, motions) for joint in matcher.joints})
            weights.append([armature[name] for name in morphs])
        scene.frame_set(shown)
    action = _new_clip(armature, source, "baked")
    for joint in matcher.joints:
        bone = armature.pose.bones[joint]
        for channel, within in (("location", EXACT * bone.bone.length), (rotation_channel(bone), EXACT)):
            rows = np.array(channel_values(bone, channel, [pose[joint] for pose in poses]))
            _key(action, bone.path_from_id(channel), frames, rows, joint, within)
    for name, values in zip(morphs, np.array(weights).T, strict=True):
        _key(action, property_path(name), frames, values[:, None], "Face", EXACT)
    if _switch_of(source):
        _key_unkeyed_changes(armature, source)
    return _finished(action, source, 0.0)


def _key_unkeyed_changes(armature: Object, action: Action) -> None:
    """They are in what was baked, so the action keeps them when the controls are reset."""
    keyed, first = {curve.data_path for curve in curves_of(action)}, _frames(action)[:1]
    found = [
        (property_path(name), "Face", [armature[name]], [armature.id_properties_ui(name).as_dict()["default"]])
        for name in morphs_of(armature)
    ]
    for control in controls_of(armature):
        for channel in free_channels(control):
            [rest] = channel_values(control, channel, [Matrix()])
            found.append((control.path_from_id(channel), control.name, getattr(control, channel), rest))
        for name, default in settings_of(control).items():
            found.append((setting_path(control.name, name), control.name, [control[name]], [default]))
    for path, group, values, rest in found:
        if path not in keyed and not np.allclose(values, rest):
            _key(action, path, first, np.array([values]), group, EXACT)


def _switch_of(action: Action) -> float | None:
    switch = next((curve for curve in curves_of(action) if curve.data_path == _SWITCH), None)
    return None if switch is None else float(switch.evaluate(action.frame_range[0]))


def _placing_limbs(description: RigDescription) -> set[str]:
    """Name the chains that place an end of a leg or an arm. A straight limb's knee shows the least error in those."""
    chains = [description.spine]
    for chain in (limb for limb in description.limbs if limb.type != "finger"):
        while chain not in chains:
            chains.append(chain)
            chain = description.carrier(chain)
    return {chain.name for chain in chains}


def _frames(action: Action) -> Frames:
    """These are the action's ends, which need not be whole frames, and the whole frames between them."""
    first, last = (round(end, 3) for end in action.frame_range)
    return sorted({first, *range(math.ceil(first), math.floor(last) + 1), last})


def _new_clip(armature: Object, source: Action, ending: str) -> Action:
    """It has the source's markers, such as its footfalls."""
    action = new_action(f"{source.name}_{ending}")
    for marker in source.pose_markers:
        action.pose_markers.new(marker.name).frame = marker.frame
    add_clip(armature, action.name.removeprefix(f"{armature.name}_"), action)
    return action


def _finished(action: Action, source: Action, switch: float) -> Action:
    """The switch has a key at both ends, so that a still pose keeps its length."""
    frames = _frames(source)
    ends = sorted({frames[0], frames[-1]})
    add_curve(action, _SWITCH, 0, ends, [switch] * len(ends), ROOT)
    if repeats(source):
        repeat(action)
    return action


def _sampled(joint: PoseBone, curves: Curves, frames: Frames) -> list[Matrix]:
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


def _key(action: Action, path: str, frames: Frames, rows: ArrayLike, group: str, tolerance: float) -> None:
    """`rows` has a column for each curve. Keys are thinned to the tolerance."""
    for index, values in enumerate(np.transpose(rows)):
        times, kept = zip(*thinned(frames, values, tolerance), strict=True)
        add_curve(action, path, index, times, kept, group)
