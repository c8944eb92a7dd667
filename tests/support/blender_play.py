"""Runs inside Blender: imports a GLB with one clip, and saves where its bones are at a frame."""

import sys

import bpy
import numpy as np

if "bool" not in vars(np):
    np.bool = bool  # Blender 3.4's importer predates its removal

glb, frame, out = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps = 30
bpy.ops.import_scene.gltf(filepath=glb)
bpy.context.scene.frame_set(int(frame))
bones = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE").pose.bones
np.savez(out, names=[bone.name for bone in bones], heads=[(b.head.x, b.head.z, -b.head.y) for b in bones])
