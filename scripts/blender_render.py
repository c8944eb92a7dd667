"""Renders GLB files with Cycles, from the cameras and under the lamps that a JSON file gives. Blender runs it."""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

vars(np).setdefault("bool", bool)  # Debian's glTF importer still uses this name.


def z_up(vector: list[float]) -> Vector:
    return Vector((vector[0], -vector[2], vector[1]))


def add(data: bpy.types.ID, toward: list[float]) -> bpy.types.Object:
    """The object's back faces `toward`."""
    placed = bpy.data.objects.new(data.name, data)
    bpy.context.scene.collection.objects.link(placed)
    placed.rotation_euler = z_up(toward).to_track_quat("Z", "Y").to_euler()
    return placed


for shot in json.loads(Path(sys.argv[-1]).read_text()):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=shot["glb"])
    scene = bpy.context.scene
    scene.camera = add(bpy.data.cameras.new("camera"), shot["back"])
    scene.camera.location, scene.camera.data.sensor_fit = z_up(shot["eye"]), "VERTICAL"
    scene.camera.data.angle_y, scene.camera.data.clip_start = 2 * math.atan(shot["spread"]), 0.01
    for direction, colour in shot["lamps"]:
        sun = add(bpy.data.lights.new("lamp", "SUN"), direction).data
        sun.color, sun.energy, sun.angle = [each / max(colour) for each in colour], math.pi * max(colour), 0.2
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = shot["sky"]
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 48, False
    scene.cycles.transparent_max_bounces, scene.view_settings.look = 64, "Medium High Contrast"
    scene.view_settings.exposure = -0.7
    scene.render.resolution_x, scene.render.resolution_y = shot["size"]
    scene.render.film_transparent, scene.render.filepath = True, shot["picture"]
    bpy.ops.render.render(write_still=True)
