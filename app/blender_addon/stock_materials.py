"""Converts materials to and from glTF with Blender's own add-on, on a mesh that has one triangle for each."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import addon_utils
import bpy
import numpy as np

from .glb import Glb

_JPEG = b"\xff\xd8"
_TRIANGLE = np.eye(3)
_SPECULAR, _USUAL_SPECULAR = "KHR_materials_specular", 0.5
_BAKES_SPECULAR = bpy.app.version < (4, 0)
"""Its converter spends seconds on baking a texture for a plain specular factor, so the factor is carried by hand."""


class ImportedMaterials(NamedTuple):
    each: dict[int, Any]
    """Blender's materials are listed by their numbers in the file."""
    uv_layers: list[str]
    colour_layer: str
    """The materials refer to a mesh's UV maps and colours by these names."""


def import_materials(source: Glb) -> ImportedMaterials:
    """This leaves nothing selected."""
    swatches = Glb({"asset": {"version": "2.0"}})
    swatches.copy_materials(source)
    users = {each["material"]: each["attributes"] for mesh in source.document["meshes"] for each in mesh["primitives"]}
    positions, uvs = swatches.add_accessor(_TRIANGLE), swatches.add_accessor(_TRIANGLE[:, :2])
    colours = swatches.add_accessor(np.ones((3, 4)))
    stand_ins = {"POSITION": positions, "COLOR_0": colours} | {f"TEXCOORD_{number}": uvs for number in range(8)}
    primitives = [
        {"attributes": {name: stand_ins[name] for name in attributes if name in stand_ins}, "material": material}
        for material, attributes in users.items()
    ]
    swatches.add_object({"name": "swatches", "primitives": primitives})
    factors = {number: _take_factor(swatches, number) for number in users} if _BAKES_SPECULAR else {}
    before, images, render = set(bpy.data.objects), set(bpy.data.images), bpy.context.scene.render
    engine = render.engine
    with _scratch_glb() as path:
        path.write_bytes(swatches.to_bytes())
        bpy.ops.import_scene.gltf(filepath=str(path))
    render.engine = engine  # The importer turns Workbench into Eevee.
    for image in set(bpy.data.images) - images:
        _name_file(image)
    [mesh] = (each.data for each in set(bpy.data.objects) - before)
    each = {number: mesh.materials[face.material_index] for number, face in zip(users, mesh.polygons, strict=True)}
    imported = ImportedMaterials(each, mesh.uv_layers.keys(), next(iter(mesh.color_attributes.keys()), ""))
    bpy.data.meshes.remove(mesh)
    bpy.context.view_layer.update()
    for number, factor in factors.items():
        if specular := _plain_specular(each[number]):
            specular.default_value *= factor
    return imported


def export_materials(context: Any, materials: Sequence[Any], uv_layers: Sequence[str]) -> tuple[Glb, list[int]]:
    """Return a file that holds the materials, and each one's number in it. This changes them, and the selection."""
    factors = {}
    for material in materials if _BAKES_SPECULAR else ():
        if (specular := _plain_specular(material)) and specular.default_value < _USUAL_SPECULAR:
            factors[material.name], specular.default_value = specular.default_value / _USUAL_SPECULAR, _USUAL_SPECULAR
    mesh = bpy.data.meshes.new("swatches")
    try:
        mesh.from_pydata(np.tile(_TRIANGLE, (len(materials), 1)).tolist(), [], _triangles(len(materials)))
        for face, material in zip(mesh.polygons, materials, strict=True):
            mesh.materials.append(material)
            face.material_index = face.index
        for name in uv_layers:
            mesh.uv_layers.new(name=name)
        swatches = bpy.data.objects.new("swatches", mesh)
        context.scene.collection.objects.link(swatches)
        context.view_layer.update()
        for each in context.view_layer.objects.selected[:]:
            each.select_set(False)
        swatches.select_set(True)
        with _scratch_glb() as path:
            bpy.ops.export_scene.gltf(
                filepath=str(path), export_format="GLB", use_selection=True, use_active_scene=True,
                export_animations=False, export_current_frame=True,
            )  # fmt: skip
            exported = Glb.read(path)
    finally:
        bpy.data.meshes.remove(mesh)
        context.view_layer.update()
    for fields in exported.document["materials"]:
        if (factor := factors.get(fields["name"])) is not None:
            fields.setdefault("extensions", {})[_SPECULAR] = {"specularFactor": factor}
            exported.document["extensionsUsed"] = sorted({*exported.document.get("extensionsUsed", ()), _SPECULAR})
    names = [each["name"] for each in exported.document["materials"]]
    return exported, [names.index(material.name) for material in materials]


def enable_stock_addon(module: str) -> None:
    if not addon_utils.check(module)[1]:
        addon_utils.enable(module, default_set=True)
    vars(np).setdefault("bool", bool)  # Blender 3.4 uses this name, which Debian's numpy lacks.


def _name_file(image: Any) -> None:
    """The FBX exporter tells packed images apart by their paths, which the importer leaves empty."""
    for packed in image.packed_files:
        ending = ".jpg" if packed.packed_file.data.startswith(_JPEG) else ".png"
        image.filepath_raw = packed.filepath = f"//textures/{bpy.path.clean_name(image.name)}{ending}"


def _take_factor(glb: Glb, material: int) -> float:
    extensions = glb.document["materials"][material].get("extensions", {})
    plain = extensions.get(_SPECULAR, {}).keys() == {"specularFactor"}
    return float(extensions.pop(_SPECULAR)["specularFactor"]) if plain else 1.0


def _plain_specular(material: Any) -> Any:
    """Return the shader's input, unless it has none or a texture feeds it."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    inputs = (node.inputs["Specular"] for node in nodes if node.type == "BSDF_PRINCIPLED")
    return next((each for each in inputs if not each.links), None)


def _triangles(count: int) -> list[range]:
    return [range(first, first + 3) for first in range(0, 3 * count, 3)]


@contextmanager
def _scratch_glb() -> Iterator[Path]:
    """Make Blender's glTF add-on usable, and yield a scratch file for it."""
    enable_stock_addon("io_scene_gltf2")
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "swatches.glb"
