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
from .mesh_arrays import MeshArrays, ShapeKey
from .mesh_objects import SUBDIVISION, VIEWPORT_LEVELS

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")
_MOST_REEVALUATED = 200_000  # Modifiers that make more vertices than this take too long to run for each shape key.
_STILL = 1e-6  # A shape key moves a vertex if it moves it by more than this fraction of the object's size.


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
        raise AddonError("Select a part of the one creature that the sculpt belongs to.")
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


def read_piece(context: Any, original: Any, to_creature: Any, sculpting: bool) -> SculptPiece | None:
    """Return None if the object has no faces. While it is being sculpted, a Multires shows its sculpt level."""
    matrix = to_creature @ original.matrix_world
    with _working_copy(context, original) as copy:
        cage = _prepare_modifiers(copy, original, sculpting)
        resting = _rest_shape_keys(copy, original)
        evaluated = copy.evaluated_get(context.evaluated_depsgraph_get())
        mesh = evaluated.to_mesh()
        if not (mesh and len(mesh.polygons)):
            return None
        positions, notes, keys = _array(mesh.vertices, "co", 3), [], tuple[ShapeKey, ...]()
        piece = _piece(mesh, [slot.material and slot.material.original for slot in evaluated.material_slots], matrix)
        evaluated.to_mesh_clear()
        if resting and len(positions) > max(_MOST_REEVALUATED, len(copy.data.vertices)):
            notes.append(f"{original.name} is too dense to keep its shape keys.")
        elif resting:
            keys = tuple(_shape_keys(context, copy, resting, positions, matrix))
    return piece._replace(mesh=replace(piece.mesh, shape_keys=keys, cage=cage), notes=notes)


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
    if last and last.type == "SUBSURF" and last.name == SUBDIVISION and last.levels <= VIEWPORT_LEVELS:
        cage = bool(last.subdivision_type == "CATMULL_CLARK")
        copy.modifiers.remove(last)
        return cage
    return False


def _rest_shape_keys(copy: Any, original: Any) -> list[Any]:
    """Return the keys that stay keys, which are set to zero. One that the artist has turned up joins the shape."""
    keys = copy.data.shape_keys if copy.type == "MESH" else None
    if not keys:
        return []
    animation = original.data.shape_keys.animation_data
    driven = {curve.data_path for curve in animation.drivers} if animation else set()
    keys.animation_data_clear()
    resting = [key for key in keys.key_blocks[1:] if not key.value or key.path_from_id("value") in driven]
    for key in resting:
        key.slider_min, key.slider_max, key.value = 0, 1, 0
    return [] if copy.show_only_shape_key and copy.active_shape_key_index else resting


def _shape_keys(context: Any, copy: Any, keys: list[Any], rest: Array, matrix: Any) -> Iterator[ShapeKey]:
    copy.show_only_shape_key = False
    for key in keys:
        key.value = 1
        vertices = copy.evaluated_get(context.evaluated_depsgraph_get()).data.vertices
        if len(vertices) == len(rest):
            offsets = _array(vertices, "co", 3) - rest
            moved = np.flatnonzero(np.abs(offsets).max(axis=1) > _STILL * np.ptp(rest, axis=0).max())
            yield ShapeKey(key.name, moved, from_blender(offsets[moved] @ np.array(matrix.to_3x3()).T))
        key.value = 0


def _piece(mesh: Any, materials: list[Any], matrix: Any) -> SculptPiece:
    if matrix != Matrix():
        mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()
    sizes, corners = _array(mesh.polygons, "loop_total"), _array(mesh.loops, "vertex_index")
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    attributes = {f"TEXCOORD_{number}": flipped(_array(each.data, "uv", 2)) for number, each in enumerate(layers)}
    names = [layer.name for layer in layers]
    if bpy.app.version < (4, 1):
        mesh.calc_normals_split()
    normals = (mesh.loops, "normal") if bpy.app.version < (4, 1) else (mesh.corner_normals, "vector")
    if _array(mesh.polygons, "use_smooth", kind=bool).any():
        attributes["NORMAL"] = from_blender(_array(*normals, 3))
    if len(mesh.color_attributes):
        layer = mesh.color_attributes[max(mesh.color_attributes.render_color_index, 0)]
        colours = _array(layer.data, "color", 4).clip(0, 1)
        attributes["COLOR_0"] = colours[corners] if layer.domain == "POINT" else colours
    if names and sizes.max() <= 4 and "NORMAL" in attributes:  # Blender has tangents only for triangles and quads.
        mesh.calc_tangents(uvmap=names[0])
        signs = _array(mesh.loops, "bitangent_sign", kind=np.float32)
        attributes["TANGENT"] = np.column_stack([from_blender(_array(mesh.loops, "tangent", 3)), signs])
    mesh.calc_loop_triangles()
    materials = materials or [None]
    slots = _array(mesh.polygons, "material_index").clip(0, len(materials) - 1)
    polygons = MeshArrays(from_blender(_array(mesh.vertices, "co", 3)), sizes, corners, slots, attributes)
    return SculptPiece(polygons, _array(mesh.loop_triangles, "loops", 3, np.int32), materials, names, [])


def _array(items: Any, field: str, width: int = 1, kind: Any = None) -> Array:
    """Unless `kind` says otherwise, single numbers are integers and vectors are floats."""
    values = np.zeros(len(items) * width, kind or (np.int32 if width == 1 else np.float32))
    items.foreach_get(field, values)
    return values if width == 1 else values.reshape(-1, width)
