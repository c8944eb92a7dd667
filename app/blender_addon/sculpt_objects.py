"""Finds the objects that make up a creature's sculpt, and reads them as the artist sees them, in the bind pose."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from .creature_data import ROLE, creature_of, creatures_in, name_of
from .errors import AddonError
from .glb import Array, flipped, from_blender
from .mesh_arrays import MeshArrays, field_array
from .mesh_objects import MOST_VIEWPORT_LEVELS, SUBDIVISION
from .sculpt_keys import ShapeKeyReader

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")
_INFLUENCES = 4


class SculptPiece(NamedTuple):
    mesh: MeshArrays
    """Its polygons' materials index `materials`."""
    triangles: Array
    """They (t, 3) index the corners, and follow the order of the polygons."""
    materials: list[Any]
    uv_layers: list[str]
    notes: list[str]


def chosen_creature(context: Any) -> Any:
    """Return the creature that the selection belongs to, or else the scene's only one."""
    present = creatures_in(context.scene)
    if not present:
        raise AddonError("This scene has no creature. Use File > Import > Beastwright Creature first.")
    selected = {creature_of(each) for each in context.view_layer.objects.selected} - {None}
    candidates = list(selected) or present
    if len(candidates) > 1:
        raise AddonError("Select a part of the one creature that you mean.")
    return candidates[0]


def sculpt_objects(context: Any, creature: Any) -> list[Any]:
    """They are the creature's visible meshes, and any others that are selected. The skin comes first."""
    found = [
        each
        for each in context.view_layer.objects
        if each.type in _SURFACES and each.visible_get() and ROLE not in each
        if each.select_get() or creature_of(each) == creature
    ]
    if not found:
        raise AddonError(f"{name_of(creature)} has no visible mesh. Show its mesh, or select the sculpt.")
    return sorted(found, key=lambda each: (not each.vertex_groups, each.name.endswith("_fur"), each.name))


@contextmanager
def at_rest(context: Any, armature: Any) -> Iterator[Any]:
    """Put the armature, if there is one, in its bind pose. Yield the matrix from the world to the creature's space."""
    if armature is None:
        yield None
        return
    before, armature.data.pose_position = armature.data.pose_position, "REST"
    try:
        context.view_layer.update()
        yield armature.matrix_world.inverted_safe()
    finally:
        armature.data.pose_position = before


def read_piece(context: Any, original: Any, to_creature: Any, sculpting: bool, bones: list[str]) -> SculptPiece | None:
    """Return None if the object has no faces. While it is being sculpted, a Multires shows its sculpt level."""
    matrix = to_creature @ original.matrix_world
    with _working_copy(context, original) as copy:
        cage = _prepare_modifiers(copy, original, sculpting)
        reader = ShapeKeyReader(copy, original)
        evaluated = copy.evaluated_get(context.evaluated_depsgraph_get())
        mesh = evaluated.to_mesh()
        if not (mesh and len(mesh.polygons)):
            return None
        skin = _weights(mesh, original, bones)
        piece = _piece(mesh, [slot.material and slot.material.original for slot in evaluated.material_slots], matrix)
        evaluated.to_mesh_clear()
        keys = reader.read(context, matrix)
    notes = [f"{original.name} is too dense to keep its shape keys."] if keys is None else []
    return piece._replace(mesh=replace(piece.mesh, shape_keys=keys or (), skin=skin, cage=cage), notes=notes)


def _weights(mesh: Any, original: Any, bones: list[str]) -> tuple[Array, Array]:
    """Return each vertex's strongest bones and their weights. An object that is parented to a bone follows that."""
    shape, numbers = (len(mesh.vertices), _INFLUENCES), {name: number for number, name in enumerate(bones)}
    joints, weights = np.zeros(shape, int), np.zeros(shape, np.float32)
    if original.parent_type == "BONE" and original.parent_bone in numbers:
        joints[:, 0], weights[:, 0] = numbers[original.parent_bone], 1
    elif named := {group.index: numbers[group.name] for group in original.vertex_groups if group.name in numbers}:
        entries = (
            (vertex, named[number], each.weight)
            for vertex, groups in enumerate(each.groups for each in mesh.vertices)
            for each in groups
            if (number := each.group) in named
        )
        found = np.fromiter(entries, [("vertex", int), ("joint", int), ("weight", np.float32)])
        found = found[np.lexsort((-found["weight"], found["vertex"]))]
        ranks = np.arange(len(found)) - found["vertex"].searchsorted(found["vertex"])
        found, ranks = found[ranks < _INFLUENCES], ranks[ranks < _INFLUENCES]
        joints[found["vertex"], ranks], weights[found["vertex"], ranks] = found["joint"], found["weight"]
    return joints, weights


@contextmanager
def _working_copy(context: Any, original: Any) -> Iterator[Any]:
    copy = original.copy()
    copy.data = data = original.data.copy()
    try:
        context.scene.collection.objects.link(copy)
        yield copy
    finally:
        keys = getattr(data, "shape_keys", None)
        bpy.data.batch_remove([copy, data, keys] if keys else [copy, data])
        context.view_layer.update()


def _prepare_modifiers(copy: Any, original: Any, sculpting: bool) -> bool:
    """Return whether the mesh is a cage. The importer's own subdivision is left out, or each trip would add a level."""
    for modifier in copy.modifiers[:]:
        if modifier.type == "ARMATURE" or not modifier.show_viewport:
            copy.modifiers.remove(modifier)
        elif modifier.type == "MULTIRES":  # Blender 3.4 has reset the level of the copy.
            own = original.modifiers[modifier.name]
            modifier.levels = own.sculpt_levels if sculpting else own.levels
    last = copy.modifiers[-1] if len(copy.modifiers) else None
    if last and last.type == "SUBSURF" and last.name == SUBDIVISION and last.levels <= MOST_VIEWPORT_LEVELS:
        cage = bool(last.subdivision_type == "CATMULL_CLARK")
        copy.modifiers.remove(last)
        return cage
    return False


def _piece(mesh: Any, materials: list[Any], matrix: Any) -> SculptPiece:
    if matrix != Matrix():
        mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()
    sizes, corners = field_array(mesh.polygons, "loop_total"), field_array(mesh.loops, "vertex_index")
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    attributes = {f"TEXCOORD_{number}": flipped(field_array(each.data, "uv", 2)) for number, each in enumerate(layers)}
    names = [layer.name for layer in layers]
    if bpy.app.version < (4, 1):
        mesh.calc_normals_split()
    normals = (mesh.loops, "normal") if bpy.app.version < (4, 1) else (mesh.corner_normals, "vector")
    if field_array(mesh.polygons, "use_smooth", kind=bool).any():
        attributes["NORMAL"] = from_blender(field_array(*normals, 3))
    if len(mesh.color_attributes):
        layer = mesh.color_attributes[max(mesh.color_attributes.render_color_index, 0)]
        colours = field_array(layer.data, "color", 4).clip(0, 1)
        attributes["COLOR_0"] = colours[corners] if layer.domain == "POINT" else colours
    if names and sizes.max() <= 4 and "NORMAL" in attributes:  # Blender has tangents only for triangles and quads.
        mesh.calc_tangents(uvmap=names[0])
        signs = field_array(mesh.loops, "bitangent_sign", kind=np.float32)
        attributes["TANGENT"] = np.column_stack([from_blender(field_array(mesh.loops, "tangent", 3)), signs])
    mesh.calc_loop_triangles()
    materials = materials or [None]
    slots = field_array(mesh.polygons, "material_index").clip(0, len(materials) - 1)
    polygons = MeshArrays(from_blender(field_array(mesh.vertices, "co", 3)), sizes, corners, slots, attributes)
    return SculptPiece(polygons, field_array(mesh.loop_triangles, "loops", 3, np.int32), materials, names, [])
