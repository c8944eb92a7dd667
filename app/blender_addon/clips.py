"""Turns a GLB's animations into actions."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion

from .actions import add_curve, assign, new_action
from .creature_data import add_clip
from .glb import Array, Glb, to_blender
from .loops import repeat
from .mesh_objects import property_path

_FRAME_RATE = 30  # Beastwright keys its clips at this rate.


def adopt_frame_rate(scene: Any) -> None:
    """A scene that has no animation yet takes the clips' rate, so that their keys fall on whole frames."""
    if not bpy.data.actions:
        scene.render.fps, scene.render.fps_base = _FRAME_RATE, 1


def import_clips(glb: Glb, scene: Any, armature: Any, obstacles: Mapping[int, Any]) -> dict[str, Any]:
    """Return the armature's actions by name. The obstacles, which are listed by node, get actions of their own."""
    clips, rate, nodes = {}, scene.render.fps / scene.render.fps_base, glb.document["nodes"]
    for animation in glb.document.get("animations", ()):
        name, face_keyed = animation["name"], False
        action = clips[name] = _new_clip(armature, name)
        actions = [action]
        for channel in animation["channels"]:
            sampler, number, path = animation["samplers"][channel["sampler"]], *_target(channel)
            frames = (glb.accessor(sampler["input"])[:, 0].astype(float) * rate).round(3)
            values = glb.accessor(sampler["output"]).reshape(len(frames), -1).astype(float)
            if number in obstacles:
                moves = _new_clip(obstacles[number], name)
                _add_curves(moves, "location", frames, to_blender(values), "Location")
                assign(obstacles[number], moves)
                actions.append(moves)
            elif path != "weights":
                _add_bone_curves(action, nodes[number], path, frames, values)
            elif not face_keyed:  # Every level of detail has the same keys.
                face_keyed, morphs = True, glb.document["meshes"][nodes[number]["mesh"]]["extras"]["targetNames"]
                for morph, weights in zip(morphs, values.T, strict=True):
                    _add_curves(action, property_path(morph), frames, weights[:, None], "Face")
        for each in actions if name.endswith("_loop") else ():
            repeat(each)
        for event in animation.get("extras", {}).get("events", ()):
            marker = action.pose_markers.new(" ".join(filter(None, (event["name"], event["joint"]))))
            marker.frame = round(event["time"] * rate)
    return clips


def _target(channel: dict[str, Any]) -> tuple[int, str]:
    return channel["target"]["node"], channel["target"]["path"]


def _new_clip(owner: Any, name: str) -> Any:
    action = new_action(f"{owner.name}_{name}")
    add_clip(owner, name, action)
    return action


def _add_bone_curves(action: Any, node: dict[str, Any], path: str, frames: Array, values: Array) -> None:
    """glTF keys a joint in its parent's space, and Blender keys a bone in its own space at rest."""
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    if path == "rotation":
        undo_rest = np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]])
        channel, values = "rotation_quaternion", values[:, [3, 0, 1, 2]] @ undo_rest.T
    else:
        channel = "location"
        values = (values - node.get("translation", 0)) @ np.array(Quaternion((w, x, y, z)).to_matrix())
    _add_curves(action, f'pose.bones["{node["name"]}"].{channel}', frames, values, node["name"])


def _add_curves(action: Any, data_path: str, frames: Array, values: Array, group: str) -> None:
    for index, column in enumerate(values.T):
        keys = slice(None) if np.ptp(column) else [0, -1]
        add_curve(action, data_path, index, frames[keys], column[keys], group)
