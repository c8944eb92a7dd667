"""Runs inside Blender: imports GLB, OBJ and STL files, and saves each one's mesh as JSON, in the file's axes."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

if "bool" not in vars(np):
    np.bool = bool  # Blender 3.4's importer predates its removal


def load(path):
    """Returns the function that takes a point back to the file's axes."""
    if path.endswith(".glb"):
        bpy.ops.import_scene.gltf(filepath=path, bone_heuristic="BLENDER")
        return lambda point: (point.x, point.z, -point.y)
    (bpy.ops.wm.obj_import if path.endswith(".obj") else bpy.ops.wm.stl_import)(filepath=path)
    return tuple


*paths, out = sys.argv[sys.argv.index("--") + 1 :]
seen = {}
for path in paths:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    back = load(path)
    mesh = next(thing.data for thing in bpy.context.scene.objects if thing.type == "MESH")
    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else ()
    seen[path] = {
        "points": [back(vertex.co) for vertex in mesh.vertices],
        "polygons": [list(polygon.vertices) for polygon in mesh.polygons],
        "uv_sets": len(mesh.uv_layers),
        "keys": {key.name: {"weight": key.value, "points": [back(each.co) for each in key.data]} for key in keys},
    }
Path(out).write_text(json.dumps(seen))
