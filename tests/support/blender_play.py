"""Runs inside Blender: imports a GLB, FBX or USD with one clip, and saves its bones and vertices at a frame."""

import sys

import bpy
import numpy as np

if "bool" not in vars(np):
    np.bool = bool  # Blender 3.4's importer predates its removal

path, frame, out = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps = 30
if path.endswith(".fbx"):
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
else:
    (bpy.ops.wm.usd_import if path.endswith(".usd") else bpy.ops.import_scene.gltf)(filepath=path)
bpy.context.scene.frame_set(int(frame))
armature = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
skin = next(thing for thing in bpy.data.objects if thing.type == "MESH" and thing.modifiers)


def y_up(thing, points):
    return np.array([(x, z, -y) for x, y, z in (thing.matrix_world @ point for point in points)])


posed = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
np.savez(
    out,
    names=[bone.name for bone in armature.pose.bones],
    sides=[len(polygon.vertices) for polygon in skin.data.polygons],
    pictures=[tuple(image.size) for image in bpy.data.images],
    heads=y_up(armature, (bone.head for bone in armature.pose.bones)),
    rest=y_up(skin, (vertex.co for vertex in skin.data.vertices)),
    posed=y_up(skin, (vertex.co for vertex in posed.vertices)),
)
