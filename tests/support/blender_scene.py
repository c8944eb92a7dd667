"""Runs inside Blender: exports a posed scene as FBX, and saves where its vertices are at rest."""

import sys

import bpy
import numpy as np

[out] = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)

picture = bpy.data.images.new("hide", 4, 4)
picture.filepath_raw, picture.file_format = f"{out}.png", "PNG"
picture.save()
material = bpy.data.materials.new("Hide")
material.use_nodes = True
nodes, links = material.node_tree.nodes, material.node_tree.links
texture, mapping = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeMapping")
texture.image = bpy.data.images.load(f"{out}.png")
mapping.inputs["Scale"].default_value = (2, 4, 1)
links.new(mapping.outputs[0], texture.inputs[0])
links.new(texture.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])

bpy.ops.object.armature_add(location=(0, 0, 1))
armature = bpy.context.object
bpy.ops.object.mode_set(mode="EDIT")
neck = armature.data.edit_bones.new("Neck")
neck.head, neck.tail, neck.parent = (0, 0, 1), (0, 0, 2), armature.data.edit_bones[0]
bpy.ops.object.mode_set(mode="OBJECT")

bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1), rotation=(0, 0, 0.4))
head = bpy.context.object
head.parent = head.modifiers.new("skin", "ARMATURE").object = armature
head.data.materials.append(material)
head.vertex_groups.new(name="Neck").add(range(400), 1, "REPLACE")
head.shape_key_add(name="Basis")
head.shape_key_add(name="Big Smile").data[3].co.z += 0.5

bpy.ops.mesh.primitive_cone_add(vertices=5, location=(0, 0.5, 0))
horn = bpy.context.object
horn.parent, horn.parent_type, horn.parent_bone = armature, "BONE", "Neck"

bpy.context.view_layer.update()
rest = [thing.matrix_world @ vertex.co for thing in (head, horn) for vertex in thing.data.vertices]
np.save(f"{out}.npy", [(x, z, -y) for x, y, z in rest])
armature.pose.bones["Neck"].rotation_quaternion = (0.8, 0.6, 0, 0)
bpy.context.view_layer.update()
bpy.ops.export_scene.fbx(filepath=f"{out}.fbx", path_mode="COPY", embed_textures=True, axis_up="Z", axis_forward="Y")
