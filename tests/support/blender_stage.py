"""Runs inside Blender: plays a stage's GLB, and saves how far creatures go and how high their planted feet are."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

if "bool" not in vars(np):
    np.bool = bool  # Blender 3.4's importer predates its removal

STILL = 0.001  # of its size, in a frame: a foot with a vertex that moves less is planted
path, out = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 30
bpy.ops.import_scene.gltf(filepath=path, import_shading="FLAT")  # the file's normals are slow to set, and not measured


def points_of(thing, mesh):
    points, matrix = np.empty(3 * len(mesh.vertices)), np.array(thing.matrix_world)
    mesh.vertices.foreach_get("co", points)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def feet_of(skin):
    legs, heights = defaultdict(list), points_of(skin, skin.data)[:, 2]
    for vertex in skin.data.vertices:
        bone = skin.vertex_groups[max(vertex.groups, key=lambda group: group.weight).group].name
        if leg := re.search(r"(leg\d+)_.*(_[LR])", bone):
            legs[leg.groups()].append(vertex.index)
    return [sorted(leg, key=heights.__getitem__)[: len(leg) // 4] for leg in legs.values()]


def posed(frame):
    scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    return [points_of(skin, skin.evaluated_get(graph).data) for skin in skins]


terrain = bpy.data.objects["terrain"]
ground = BVHTree.FromPolygons(points_of(terrain, terrain.data).tolist(), [p.vertices for p in terrain.data.polygons])
skins = [thing for thing in bpy.data.objects if thing.type == "MESH" and thing.modifiers]
sizes, feet = [np.ptp(points_of(skin, skin.data), axis=0).max() for skin in skins], [*map(feet_of, skins)]
last, gaps = int(max(action.frame_range[1] for action in bpy.data.actions)), [[] for _ in skins]
for frame in range(1, last, 11):
    for own, size, soles, before, after in zip(gaps, sizes, feet, posed(frame), posed(frame + 1), strict=True):
        for sole in soles:
            if np.linalg.norm(after[sole] - before[sole], axis=1).min() < STILL * size:
                heights = (z - ground.ray_cast((x, y, z + 1000), (0, 0, -1))[0].z for x, y, z in before[sole].tolist())
                own.append(min(heights) / size)
travel = [np.linalg.norm((end - start).mean(axis=0)) for start, end in zip(posed(0), posed(last), strict=True)]
creatures = {skin.name: {"gaps": own, "travel": way} for skin, own, way in zip(skins, gaps, travel, strict=True)}
Path(out).write_text(
    json.dumps({"frames": last, "objects": [o.name for o in bpy.data.objects], "creatures": creatures})
)
