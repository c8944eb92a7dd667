"""Makes Blender's mesh objects, with their weights, shape keys and modifiers."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from .glb import Array, flipped, to_blender
from .mesh_arrays import MeshArrays, starts_of
from .stock_materials import ImportedMaterials

SUBDIVISION, MOST_VIEWPORT_LEVELS, _MOST_RENDER_LEVELS = "Subdivision", 1, 2
_VIEWPORT_FACES, _RENDER_FACES = 50_000, 250_000


def add_mesh_object(name: str, source: MeshArrays, materials: ImportedMaterials, collection: Any) -> Any:
    mesh = _mesh(name, source, materials)
    mesh_object = bpy.data.objects.new(name, mesh)
    collection.objects.link(mesh_object)
    if source.shape_keys:
        mesh_object.shape_key_add(name="Basis")
    for key in source.shape_keys:
        block, positions = mesh_object.shape_key_add(name=key.name, from_mix=False), source.positions.copy()
        positions[key.vertices] += key.offsets
        block.data.foreach_set("co", to_blender(positions).ravel())
        block.slider_min, block.slider_max, block.value = min(key.weight, 0), max(key.weight, 1), key.weight
    return mesh_object


def attach(mesh_object: Any, armature: Any, bones: Sequence[str], joints: Array, weights: Array) -> None:
    """Skin the mesh, and have a custom property of the armature drive each shape key."""
    for joint in np.unique(joints[weights > 0]).tolist():
        group, (vertices, slots) = mesh_object.vertex_groups.new(name=bones[joint]), np.nonzero(joints == joint)
        for vertex, weight in zip(vertices.tolist(), weights[vertices, slots].tolist(), strict=True):
            if weight:
                group.add((vertex,), weight, "ADD")
    mesh_object.parent = mesh_object.modifiers.new("Armature", "ARMATURE").object = armature
    keys = mesh_object.data.shape_keys
    for block in keys.key_blocks[1:] if keys else ():
        armature[block.name] = block.value
        armature.id_properties_ui(block.name).update(min=block.slider_min, max=block.slider_max, default=block.value)
        driver = block.driver_add("value").driver
        driver.type = "AVERAGE"  # It needs no script, so it works in a file that Blender does not trust.
        target = driver.variables.new().targets[0]
        target.id, target.data_path = armature, property_path(block.name)
    armature.update_tag()  # A driver is switched off for good if it is evaluated before its property is seen.


def subdivide(mesh_object: Any) -> None:
    """A mesh that is already dense gets fewer levels, so that any export renders at about level 2 or 3 of its cage."""

    def levels(most: int, faces: int) -> int:
        return sum(len(mesh_object.data.polygons) * 4**level <= faces for level in range(1, most + 1))

    modifier = mesh_object.modifiers.new(SUBDIVISION, "SUBSURF")
    modifier.levels = levels(MOST_VIEWPORT_LEVELS, _VIEWPORT_FACES)
    modifier.render_levels = levels(_MOST_RENDER_LEVELS, _RENDER_FACES)


def property_path(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'


def _mesh(name: str, source: MeshArrays, materials: ImportedMaterials) -> Any:
    mesh, attributes = bpy.data.meshes.new(name), source.attributes
    mesh.vertices.add(len(source.positions))
    mesh.vertices.foreach_set("co", to_blender(source.positions).ravel())
    mesh.loops.add(len(source.corners))
    mesh.loops.foreach_set("vertex_index", source.corners.astype(np.int32))
    mesh.polygons.add(len(source.sizes))
    mesh.polygons.foreach_set("loop_start", starts_of(source.sizes).astype(np.int32))
    if bpy.app.version < (4, 0):
        mesh.polygons.foreach_set("loop_total", source.sizes.astype(np.int32))
    used, slots = np.unique(source.materials, return_inverse=True)
    for number in used.tolist():
        mesh.materials.append(materials.each[number])
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    mesh.polygons.foreach_set("use_smooth", np.full(len(source.sizes), "NORMAL" in attributes or source.cage))
    for number, layer in enumerate(materials.uv_layers):
        if (uvs := attributes.get(f"TEXCOORD_{number}")) is not None:
            mesh.uv_layers.new(name=layer, do_init=False).data.foreach_set("uv", flipped(uvs).ravel())
    if "COLOR_0" in attributes:
        _add_colours(mesh, materials.colour_layer, source)
    custom_normals = "NORMAL" in attributes and not source.cage
    if custom_normals:  # As an attribute, they follow the corners if `validate` removes a face.
        mesh.attributes.new("normals", "FLOAT_VECTOR", "CORNER").data.foreach_set(
            "vector", to_blender(attributes["NORMAL"]).ravel()
        )
    mesh.update(calc_edges=True)
    mesh.validate()
    if custom_normals:
        normals = np.zeros((len(mesh.loops), 3), np.float32)
        mesh.attributes["normals"].data.foreach_get("vector", normals.ravel())
        mesh.attributes.remove(mesh.attributes["normals"])
        if bpy.app.version < (4, 1):
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set(normals)
    return mesh


def _add_colours(mesh: Any, name: str, source: MeshArrays) -> None:
    """Sculpt mode paints colours that belong to points, so they belong to corners only if they have to."""
    given = source.attributes["COLOR_0"]
    colours, of_points = np.ones((len(given), 4), np.float32), np.ones((len(source.positions), 4), np.float32)
    colours[:, : given.shape[1]] = given
    of_points[source.corners] = colours
    domain, colours = ("POINT", of_points) if (of_points[source.corners] == colours).all() else ("CORNER", colours)
    layer = mesh.color_attributes.new(name, "FLOAT_COLOR", domain)
    layer.data.foreach_set("color", colours.ravel())
    mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0
