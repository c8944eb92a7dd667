"""Writes what ufbx finds in an FBX to standard output. It frees nothing, because the binding would crash."""

import gc
import os
import sys
from itertools import pairwise

import msgspec
import ufbx

KEPT = []


def kept(items):
    KEPT.append(list(items))
    return KEPT[-1]


def at_corners(attribute):
    values = memoryview(attribute.values).tobytes()
    step = 8 * attribute.value_reals
    return b"".join(values[step * index : step * (index + 1)] for index in attribute.indices)


def mesh_facts(mesh):
    layers = {"points": "position", "uvs": "uv", "normals": "normal", "tangents": "tangent", "bitangents": "bitangent"}
    return {key: at_corners(getattr(mesh, f"vertex_{name}")) for key, name in layers.items()} | {
        "name": mesh.name,
        "most_sides": mesh.max_face_triangles + 2,
        "smoothing": len(mesh.face_smoothing) == mesh.num_faces,
        "skinned": bool(len(mesh.skin_deformers)),
        "morphs": [channel.name for each in kept(mesh.blend_deformers) for channel in kept(each.channels)],
    }


gc.disable()
scene = ufbx.load_file(sys.argv[1])
about, settings = scene.metadata, scene.settings
joints = [node for node in kept(scene.nodes) if node.bone]
turns = [value for value in kept(scene.anim_values) if value.name == "R"]
KEPT += [curves := [curve for value in turns for curve in kept(value.curves)]]
facts = {
    "file": {
        "version": about.version,
        "text": about.ascii,
        "metres": settings.unit_meters,
        "axes": list(map(int, settings.axes)),
        "rate": settings.frames_per_second,
        "warnings": len(about.warnings),
    },
    "takes": [stack.name for stack in kept(scene.anim_stacks)],
    "roots": [joint.name for joint in joints if not joint.parent.bone],
    "joints_in_bind_pose": all(joint.bind_pose for joint in joints),
    "lod_groups": [
        [child.name for child in kept(node.children)]
        for each in kept(scene.lod_groups)
        for node in kept(each.instances)
    ],
    "largest_step": max((abs(b.value - a.value) for each in curves for a, b in pairwise(each.keyframes)), default=0),
    "meshes": [mesh_facts(mesh) for mesh in kept(scene.meshes)],
    "pictures": {each.name: each.content for each in kept(scene.textures)},
    "materials": [
        {
            "maps": {each.material_prop: each.texture.name for each in kept(material.textures)},
            "roughness": material.pbr.roughness.value_vec4.x,
            "transparency": material.fbx.transparency_color.value_vec4.x
            * material.fbx.transparency_factor.value_vec4.x,
        }
        for material in kept(scene.materials)
    ],
}
sys.stdout.buffer.write(msgspec.msgpack.encode(facts))
sys.stdout.buffer.flush()
os._exit(0)
