"""Runs inside Blender: imports a GLB or an OBJ, and saves each mesh's size, armature and box in a frame of its clip."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

if "bool" not in vars(np):
    np.bool = bool  # Blender 3.4's importer predates its removal

path, out = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
(bpy.ops.wm.obj_import if path.endswith(".obj") else bpy.ops.import_scene.gltf)(filepath=path)
bpy.context.scene.frame_set(9)
seen = {}
for thing in bpy.context.scene.objects:
    if thing.type == "MESH" and thing.data.uv_layers:  # The importer may add a shape for the bones.
        posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        seen[thing.name] = {
            "triangles": sum(len(polygon.vertices) - 2 for polygon in posed.polygons),
            "armature": thing.modifiers[0].object.name if thing.modifiers else None,
            "posed_box": np.ptp([vertex.co for vertex in posed.vertices], axis=0).tolist(),
        }
Path(out).write_text(json.dumps(seen))
