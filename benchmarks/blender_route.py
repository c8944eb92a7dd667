"""Runs inside Blender: times voxel remesh, decimation and automatic weights on our proxies."""

import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np

VOXELS, THUMBNAIL_VOXELS, TRIANGLES = 300, 96, 20_000


def route(proxy, voxels):
    """For a thumbnail it stops at the remesh."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    skin = bpy.data.objects.new("skin", bpy.data.meshes.new("skin"))
    skin.data.from_pydata(proxy["positions"].tolist(), [], proxy["faces"].tolist())
    rig = bpy.data.objects.new("rig", bpy.data.armatures.new("rig"))
    for thing in (skin, rig):
        scene.collection.objects.link(thing)
    layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for head, tail in proxy["bones"].tolist():
        bone = rig.data.edit_bones.new("bone")
        bone.head, bone.tail = head, tail
    bpy.ops.object.mode_set(mode="OBJECT")

    start = time.perf_counter()
    layer.objects.active = skin
    skin.modifiers.new("remesh", "REMESH").voxel_size = np.ptp(proxy["positions"], axis=0).max() / voxels
    bpy.ops.object.modifier_apply(modifier="remesh")
    if voxels == THUMBNAIL_VOXELS:
        return time.perf_counter() - start
    skin.modifiers.new("decimate", "DECIMATE").ratio = TRIANGLES / (2 * len(skin.data.polygons))
    bpy.ops.object.modifier_apply(modifier="decimate")
    for thing in (skin, rig):
        thing.select_set(True)
    layer.objects.active = rig
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    return time.perf_counter() - start


folder, voxels = Path(sys.argv[-1]), THUMBNAIL_VOXELS if "thumbnail" in sys.argv else VOXELS
seconds = {path.stem: route(np.load(path), voxels) for path in sorted(folder.glob("*.npz"))}
(folder / "seconds.json").write_text(json.dumps({"version": bpy.app.version_string, "seconds": seconds}))
