"""Runs inside Blender: imports a GLB, turns its bones, and saves what Blender made of it."""

import sys

import bpy
import numpy as np

if "bool" not in vars(np):
    np.bool = bool  # Blender 3.4's importer predates its removal

glb, turns_file, out = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=glb, bone_heuristic="BLENDER")
armature = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
skin = next(thing for thing in armature.children if thing.type == "MESH")


def y_up(points):
    return np.array([(x, z, -y) for x, y, z in points])


def vertices():
    bpy.context.view_layer.update()
    return y_up(vertex.co for vertex in skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)


turns, rest = np.load(turns_file), vertices()
names = [str(name) for name in turns["names"]]
for name, (x, y, z, w) in zip(names, turns["quaternions"], strict=True):
    armature.pose.bones[name].rotation_quaternion = (w, x, y, z)
bones = [armature.data.bones[name] for name in names]
np.savez(
    out,
    rest=rest,
    posed=vertices(),
    directions=y_up((bone.tail_local - bone.head_local).normalized() for bone in bones),
    colour_layers=len(skin.data.color_attributes),
)
