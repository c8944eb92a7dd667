"""Switches limbs between IK and FK without moving them, in one pose or in an action."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

import bpy
from bpy.types import FCurve, Object, PoseBone, Scene
from mathutils import Matrix

from ..loops import repeats
from .builder import without_meshes
from .description import ChainDescription
from .feet import CURL
from .keys import by_channel, channel_values, free_channels, splice
from .limbs import BLEND
from .matching import Motions, PoseMatcher, Transforms

_BLEND = f'["{BLEND}"]'


def snap(armature: Object, limbs: Sequence[ChainDescription], to_fk: bool) -> None:
    """Switch limbs to IK or FK, and put those controls where the limbs are now."""
    bpy.context.view_layer.update()
    bones = armature.pose.bones
    for limb, transforms in zip(limbs, _matched(armature, PoseMatcher(armature), limbs, to_fk), strict=True):
        for name, transform in transforms.items():
            for channel in free_channels(control := bones[name]):
                setattr(control, channel, channel_values(control, channel, [transform], getattr(control, channel))[0])
        bones[limb.control("settings")][BLEND] = float(to_fk)
    armature.update_tag()


def snap_with_keys(scene: Scene, armature: Object, limbs: Sequence[ChainDescription], to_fk: bool) -> None:
    """Switch limbs from this frame on, until their next switch. The new controls take over the motion that follows."""
    bpy.context.view_layer.update()
    animation, bones, matcher = armature.animation_data_create(), armature.pose.bones, PoseMatcher(armature)
    poses, shown = [_matched(armature, matcher, limbs, to_fk)], scene.frame_current
    start = round(animation.nla_tweak_strip_time_to_scene(shown, invert=True))
    first, last = map(round, animation.action.frame_range) if animation.action else (start, start)
    cycle = (first, last) if animation.action and repeats(animation.action) and last > first else None
    start = first + (start - first) % (last - first) if cycle else start
    frames = range(start, max(start, last) + 1)
    with without_meshes(armature):
        for frame in frames[1:]:
            subframe, whole = math.modf(animation.nla_tweak_strip_time_to_scene(frame))
            scene.frame_set(int(whole), subframe=subframe)
            poses.append(_matched(armature, matcher, limbs, to_fk))
        scene.frame_set(shown)
    for number, limb in enumerate(limbs):
        [switch] = _curves(armature, bones[limb.control("settings")], _BLEND, start, cycle)
        span = _until_next_switch(switch, frames, to_fk)
        resume = len(span) < len(frames)
        splice(switch, span, [float(to_fk)] * len(span), resume, stepped=True)
        for name in poses[0][number]:
            control, transforms = bones[name], [pose[number][name] for pose in poses[: len(span)]]
            for channel in free_channels(control):
                columns = zip(*channel_values(control, channel, transforms, getattr(control, channel)), strict=True)
                for curve, values in zip(_curves(armature, control, channel, start, cycle), columns, strict=True):
                    splice(curve, span, values, resume)
    scene.frame_set(shown)


def _until_next_switch(switch: FCurve, frames: range, to_fk: bool) -> range:
    there = [switch.evaluate(frame) == to_fk for frame in frames]
    return frames[: len(list(takewhile(lambda each: each == there[0], there)))]


def _curves(armature: Object, bone: PoseBone, channel: str, frame: int, cycle: tuple[int, int] | None) -> list[FCurve]:
    """Return a channel's curves. One that is missing is made with its present value, and repeats over a `cycle`."""
    is_setting, animation = channel == _BLEND, armature.animation_data
    path = bone.path_from_id() + channel if is_setting else bone.path_from_id(channel)
    indices = range(1 if is_setting else len(getattr(bone, channel)))
    known = by_channel(animation.action) if animation.action else {}
    for index in (missing := [index for index in indices if (path, index) not in known]):
        for at in cycle or (frame,):
            bone.keyframe_insert(channel, index=-1 if is_setting else index, frame=at, group=bone.name)
    known = by_channel(animation.action) if missing else known
    for index in missing if cycle else ():
        known[path, index].modifiers.new("CYCLES")
    return [known[path, index] for index in indices]


def _matched(
    armature: Object, matcher: PoseMatcher, limbs: Sequence[ChainDescription], to_fk: bool
) -> list[Transforms]:
    motions = matcher.evaluated(armature)
    return [dict(_holding(armature, matcher, motions, limb, to_fk)) for limb in limbs]


def _holding(
    armature: Object, matcher: PoseMatcher, motions: Motions, limb: ChainDescription, to_fk: bool
) -> Iterator[tuple[str, Matrix]]:
    """Give each of a limb's FK or IK controls with the transform that holds its present pose."""
    bones = armature.pose.bones
    if to_fk:  # A finger's FK controls are also turned by its curl and its hand's grip, so they take the remainder.
        for name, transform in matcher.fk(limb, motions, motions[limb.parent]).items():
            yield name, bones[name].matrix_basis @ matcher.solved(name, motions).inverted() @ transform
    else:
        space, curl = motions[matcher.parents[limb.control()]], bones[limb.control("settings")].get(CURL, 0.0)
        yield from matcher.ik(limb, motions, space, curl).items()
        if limb.control("roll") in bones:
            yield limb.control("roll"), Matrix()
    for toes in matcher.description.on(limb, "toes"):
        yield from matcher.fk(toes, motions, motions[toes.parent]).items()
