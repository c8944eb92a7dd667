"""Imports a creature from one of Beastwright's GLB files into a collection of its own."""

import struct
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from . import control_rig
from .armature import add_armature
from .clips import adopt_frame_rate, import_clips
from .creature_data import ROLE, mark_creature
from .errors import AddonError, DamagedFileError
from .glb import Glb
from .mesh_objects import add_mesh_object, attach, subdivide
from .read_mesh import read_polygons
from .shading import allow_for_fur, finish_material
from .stock_materials import ImportedMaterials, import_materials

_DATA = ("objects", "collections", "meshes", "curves", "armatures", "actions", "materials", "images", "node_groups")


class ImportedCreature(NamedTuple):
    collection: Any
    armature: Any
    """A static export has none."""
    meshes: list[Any]
    """These are the creature's own, at every level of detail, without scenery or obstacles."""
    clips: dict[str, Any]


def import_creature(context: Any, path: Path | str, controls: bool = True) -> ImportedCreature:
    """If it fails, it leaves nothing behind."""
    path = Path(path)
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        with _undone_on_error():
            return _import(context, _read(path), controls)
    except OSError as error:
        raise AddonError(f"Cannot read {path}: {error.strerror}.") from error
    except DamagedFileError as error:
        raise AddonError(f"{path.name} is damaged or is not a GLB file. Export it again from Beastwright.") from error
    except AddonError:
        raise
    except Exception as error:
        traceback.print_exc()
        reason = f"{type(error).__name__}: {error}".strip()
        raise AddonError(
            f"{path.name} could not be imported. It may be damaged, or changed by another program, "
            f"so export it again from Beastwright. The console has the details. {reason}"
        ) from error


def _read(path: Path) -> Glb:
    try:
        glb = Glb.read(path)
        asset = glb.document["asset"]
        ours = asset.get("generator") in ("Beastwright", "Beastwright, without source")
    except (LookupError, TypeError, ValueError, AttributeError, struct.error) as error:
        raise DamagedFileError from error
    if not (ours and ("extras" in asset or "extras" in glb.document)):  # A stage has neither.
        raise AddonError(f"{path.name} is not a creature as Beastwright exports one. Use File > Import > glTF 2.0.")
    return glb


@contextmanager
def _undone_on_error() -> Iterator[None]:
    def everything() -> set[Any]:
        return {each for kind in _DATA for each in getattr(bpy.data, kind)}

    before = everything()
    try:
        yield
    except Exception:
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for added in set(bpy.data.objects) - before:
            added.shape_key_clear()
        bpy.data.batch_remove(everything() - before)
        raise


def _import(context: Any, glb: Glb, controls: bool) -> ImportedCreature:
    document = glb.document
    nodes = {number: node for number, node in enumerate(document["nodes"]) if "mesh" in node}
    levels = [node for node in nodes.values() if "extras" not in node]
    name = levels[0]["name"].removesuffix("_LOD0" if len(levels) > 1 else "_mesh")
    materials, fur = _materials(glb, name)
    collection = _add_collection(name, context.scene.collection)
    armature = add_armature(context, glb, name, collection) if "skins" in document else None
    mark_creature(collection, armature, name, document.get("extras", {}).get("beastwright"))
    meshes, obstacles = [], {}
    for level, node in enumerate(levels):
        own = _add_collection(node["name"], collection) if len(levels) > 1 else collection
        meshes += (added := _add_level(glb, node, materials, fur, armature, own))
        if level:
            _set_aside(context, own, added, "level of detail")
    for number, node in nodes.items():
        if "extras" in node:
            is_scenery = node["extras"]["beastwright"] == "scenery"
            own = collection if is_scenery else _add_collection(node["name"], collection)
            [added_object] = _add_level(glb, node, materials, None, None, own)
            added_object.parent = armature
            if not is_scenery:
                obstacles[number] = added_object
                _set_aside(context, own, [added_object], "obstacles")
    if fur is not None:
        allow_for_fur(context.scene)
    if "animations" in document:
        adopt_frame_rate(context.scene)
    clips = import_clips(glb, context.scene, armature, obstacles)
    if armature and controls and (description := document["skins"][0].get("extras", {}).get("beastwright")):
        control_rig.build(armature, description)
    if not armature:
        meshes[0].select_set(True)
        context.view_layer.objects.active = meshes[0]
    return ImportedCreature(collection, armature, meshes, clips)


def _materials(glb: Glb, name: str) -> tuple[ImportedMaterials, int | None]:
    """Also return the number of the material of the fur cards. An artist's own materials are left as they are."""
    materials, document, fur = import_materials(glb), glb.document, None
    bounds = document["accessors"][document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]
    size = float(np.subtract(bounds["max"], bounds["min"]).max())
    names = [str(each.get("name")) for each in document["materials"]]
    for number, material in materials.each.items():
        owner, _, surface = names[number].rpartition("_")
        if owner == name or {f"{owner}_skin", f"{owner}_eyes"} <= set(names):  # A sculpt keeps them through a rename.
            finish_material(material, surface, size)
            fur = number if surface == "fur" else fur
    return materials, fur


def _add_level(
    glb: Glb, node: dict[str, Any], materials: ImportedMaterials, fur: int | None, armature: Any, collection: Any
) -> list[Any]:
    """Fur cards are an object of their own, which is not subdivided, and can be hidden while the skin is sculpted."""
    whole, added = read_polygons(glb, node["mesh"]), []
    is_fur = whole.materials == (-1 if fur is None else fur)
    fur_name = f"{node['name'].removesuffix('_mesh')}_fur"
    for name, polygons, cage in ((node["name"], ~is_fur, whole.cage), (fur_name, is_fur, False)):
        if polygons.any():
            source = replace(whole.keeping(polygons), cage=cage)
            added.append(mesh_object := add_mesh_object(name, source, materials, collection))
            if armature and source.skin:
                bones = [glb.document["nodes"][joint]["name"] for joint in glb.document["skins"][0]["joints"]]
                attach(mesh_object, armature, bones, *source.skin)
            if cage:
                subdivide(mesh_object)
    return added


def _add_collection(name: str, parent: Any) -> Any:
    collection = bpy.data.collections.new(name)
    parent.children.link(collection)
    return collection


def _set_aside(context: Any, collection: Any, members: list[Any], role: str) -> None:
    """Hide a collection inside a creature's, and keep its objects out of sculpts."""
    for member in members:
        member[ROLE] = role
    collection.hide_render = True
    for creature in context.view_layer.layer_collection.children:
        for layer in creature.children:
            if layer.collection == collection:
                layer.hide_viewport = True
