"""Makes the GLB of a sculpt: one mesh in the creature's space, with its materials and the creature that it is for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from .creature_data import armature_of, document_of, name_of
from .errors import AddonError
from .glb import Array, Glb
from .mesh_arrays import MeshArrays, ShapeKey, starts_of
from .sculpt_objects import SculptPiece, at_rest, read_piece, sculpt_objects
from .stock_materials import export_materials
from .write_mesh import add_polygons

_GENERATOR, _SCULPT_KEY = "Beastwright add-on for Blender", "beastwright_sculpt"
_COLOUR_NODES = ("VERTEX_COLOR", "ATTRIBUTE")


class SculptFile(NamedTuple):
    content: bytes
    contents: str
    """This says how many objects and faces it has."""
    notes: list[str]


def build_sculpt(context: Any, creature: Any) -> SculptFile:
    """The scene is left as it was."""
    objects, armature = sculpt_objects(context, creature), armature_of(creature)
    sculpted = context.object if context.mode == "SCULPT" else None
    bones = [bone.name for bone in armature.data.bones if bone.use_deform] if armature else []
    glb = Glb({"asset": {"version": "2.0", "generator": _GENERATOR}})
    with in_object_mode(context):
        with at_rest(context, armature) as to_creature:
            read = [read_piece(context, each, to_creature or Matrix(), each == sculpted, bones) for each in objects]
        pieces = [_shown(piece) for piece in read if piece]
        if not pieces:
            raise AddonError(f"The sculpt of {name_of(creature)} has no faces.")
        numbers = _add_materials(context, glb, pieces)
    mesh, triangles = _joined(pieces, numbers)
    if not np.isfinite(mesh.positions).all():
        raise AddonError("The sculpt has a vertex whose position is not a number. Repair it, and send it again.")
    add_polygons(glb, name_of(creature), mesh, triangles, bones)
    if armature and (document := document_of(creature)):
        glb.document["extras"] = {_SCULPT_KEY: document}
    count = f" in {len(pieces)} objects" if len(pieces) > 1 else ""
    return SculptFile(
        glb.to_bytes(), f"{len(mesh.sizes):,} faces{count}", [note for each in pieces for note in each.notes]
    )


@contextmanager
def in_object_mode(context: Any) -> Iterator[None]:
    """Leaving another mode writes its edits to the mesh. The mode and the selection are put back afterwards."""
    objects = context.view_layer.objects
    active, selected = objects.active, objects.selected[:]
    mode = active.mode if active else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        for each in selected:
            each.select_set(True)
        objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def _has_node(material: Any, *kinds: str) -> bool:
    return bool(material and material.node_tree and any(node.type in kinds for node in material.node_tree.nodes))


def _shown(piece: SculptPiece) -> SculptPiece:
    """Keep textures only where there are UVs, and vertex colours only where they are not under a texture."""
    materials, attributes, notes = piece.materials, dict(piece.mesh.attributes), piece.notes
    if not piece.uv_layers and any(_has_node(each, "TEX_IMAGE") for each in materials):
        materials = [None if _has_node(each, "TEX_IMAGE") else each for each in materials]
        notes = [*notes, "A mesh has no UVs, so its textures were left out."]
    if "COLOR_0" in attributes:
        hidden = np.array([_has_node(each, "TEX_IMAGE") and not _has_node(each, *_COLOUR_NODES) for each in materials])
        colours, under = attributes.pop("COLOR_0"), hidden[piece.mesh.materials].repeat(piece.mesh.sizes)
        if not under.all():
            attributes["COLOR_0"] = np.where(under[:, None], np.float32(1), colours)
    return piece._replace(mesh=replace(piece.mesh, attributes=attributes), materials=materials, notes=notes)


def _add_materials(context: Any, glb: Glb, pieces: list[SculptPiece]) -> dict[Any, int]:
    """Return each material's number in the file."""
    used = (piece.materials[slot] for piece in pieces for slot in np.unique(piece.mesh.materials).tolist())
    originals = list(dict.fromkeys(filter(None, used)))
    if not originals:
        return {}
    copies = [each.copy() for each in originals]
    try:
        exported, numbers = export_materials(context, copies, max((piece.uv_layers for piece in pieces), key=len))
    finally:
        bpy.data.batch_remove(copies)
    glb.copy_materials(exported)
    for original, number in zip(originals, numbers, strict=True):
        glb.document["materials"][number]["name"] = re.sub(r"\.\d{3}$", "", original.name)
    return dict(zip(originals, numbers, strict=True))


def _joined(pieces: list[SculptPiece], numbers: dict[Any, int]) -> tuple[MeshArrays, Array]:
    """It is a cage if its largest piece is."""
    meshes = [piece.mesh for piece in pieces]
    vertices = starts_of(np.array([len(mesh.positions) for mesh in meshes]))
    corners = starts_of(np.array([len(mesh.corners) for mesh in meshes]))
    names = dict.fromkeys(name for mesh in meshes for name in mesh.attributes)
    mapped = [piece.mesh for piece in pieces if any(_has_node(each, "NORMAL_MAP") for each in piece.materials)]
    if not (mapped and all("TANGENT" in mesh.attributes for mesh in mapped)):
        names.pop("TANGENT", None)
    keys: dict[str, list[ShapeKey]] = {}
    for mesh, first in zip(meshes, vertices, strict=True):
        for key in mesh.shape_keys:
            keys.setdefault(key.name, []).append(replace(key, vertices=key.vertices + first))
    skins = [mesh.skin for mesh in meshes if mesh.skin]
    joined = MeshArrays(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.sizes for mesh in meshes]),
        np.concatenate([mesh.corners + first for mesh, first in zip(meshes, vertices, strict=True)]),
        np.concatenate(
            [np.array([numbers.get(m, -1) for m in each.materials])[each.mesh.materials] for each in pieces]
        ),
        {name: np.concatenate([_attribute(mesh, name) for mesh in meshes]) for name in names},
        tuple(_joined_key(name, parts) for name, parts in keys.items()),
        (np.concatenate([each[0] for each in skins]), np.concatenate([each[1] for each in skins])),
        cage=max(meshes, key=lambda mesh: len(mesh.sizes)).cage,
    )
    return joined, np.concatenate([piece.triangles + first for piece, first in zip(pieces, corners, strict=True)])


def _joined_key(name: str, parts: list[ShapeKey]) -> ShapeKey:
    vertices, offsets = [key.vertices for key in parts], [key.offsets for key in parts]
    return ShapeKey(name, np.concatenate(vertices), np.concatenate(offsets))


def _attribute(mesh: MeshArrays, name: str) -> Array:
    """A piece that lacks it is flat, is white, has all of its UVs at one point, or has any tangent."""
    if name in mesh.attributes:
        return mesh.attributes[name]
    if name == "NORMAL":
        starts, points = starts_of(mesh.sizes), mesh.positions[mesh.corners].astype(float)
        following = np.arange(1, len(points) + 1)
        following[starts + mesh.sizes - 1] = starts
        normals = np.add.reduceat(np.cross(points, points[following]), starts)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
        return np.asarray(normals.repeat(mesh.sizes, axis=0), np.float32)
    return np.ones((len(mesh.corners), 4 if name in ("COLOR_0", "TANGENT") else 2), np.float32)
