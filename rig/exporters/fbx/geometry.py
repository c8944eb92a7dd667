"""Writes a mesh's polygons, the layers of values at their corners, and its blend shapes."""

from collections.abc import Iterator

import numpy as np

from beastwright.core.colour import to_srgb
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import UvMapping
from beastwright.core.vectors import Floats, Ints, cross
from beastwright.rig.exporters.fbx.records import Long, Record, Value, doubles, fields, integers, properties
from beastwright.rig.exporters.fbx.scene import CENTIMETRES, FbxScene
from beastwright.rig.exporters.flatten_materials import baked_uvs, corner_colours, main_mapping, used_materials

UV_SET = "map1"
PERCENT = 100.0
_BY_CORNER, _BY_POLYGON = "ByPolygonVertex", "ByPolygon"


def add_geometry(scene: FbxScene, name: str, asset: MeshAsset, model: Long) -> Long:
    """Vertices that were split at seams are welded again. Materials are numbered as `used_materials` lists them."""
    sizes, corners = asset.as_polygons
    numbers, lasts = asset.origins[corners], np.cumsum(sizes) - 1
    numbers[lasts] = ~numbers[lasts]
    elements = list(_layer_elements(asset))
    layers = (
        Record(
            "Layer",
            (number,),
            [*fields(Version=100), *(_listed(each) for each in elements if each.values[0] == number)],
        )
        for number in range(max(len(asset.uvs), 1))
    )
    shape = fields(
        GeometryVersion=124,
        Vertices=doubles(CENTIMETRES * asset.positions[: asset.own_count]),
        PolygonVertexIndex=integers(numbers),
    )
    return scene.add("Geometry", name, "Mesh", [*shape, *elements, *layers], model)


def add_blend_shapes(scene: FbxScene, name: str, asset: MeshAsset, geometry: Long) -> list[Long]:
    """Return a channel for each morph target."""
    if not asset.morphs:
        return []
    deformer, channels = scene.add("Deformer", f"{name}_shapes", "BlendShape", fields(Version=100), geometry), []
    for morph in (each.within(0, asset.own_count) for each in asset.morphs):
        weight = PERCENT * morph.weight
        settings = fields(Version=100, DeformPercent=weight, FullWeights=doubles([PERCENT]))
        settings.append(properties(("DeformPercent", "Number", "", "A", weight)))
        channels.append(scene.add("Deformer", morph.name, "BlendShapeChannel", settings, deformer))
        vertices, offsets = (morph.vertices, morph.offsets) if len(morph.vertices) else ([0], np.zeros((1, 3)))
        moves = fields(
            Version=100,
            Indexes=integers(vertices),
            Vertices=doubles(CENTIMETRES * offsets),
            Normals=doubles(0 * offsets),
        )
        scene.add("Geometry", morph.name, "Shape", moves, channels[-1])
    return channels


def _layer_elements(asset: MeshAsset) -> Iterator[Record]:
    (sizes, corners), materials = asset.as_polygons, used_materials(asset)
    if asset.normals is not None:
        yield _element("Normal", _BY_CORNER, Normals=doubles(asset.normals[corners]))
    if asset.normals is not None and asset.tangents is not None:
        tangents, signs = asset.tangents[:, :3], asset.tangents[:, 3:]
        yield _element(
            "Binormal", _BY_CORNER, UV_SET, Binormals=doubles((signs * cross(asset.normals, tangents))[corners])
        )
        yield _element("Tangent", _BY_CORNER, UV_SET, Tangents=doubles(tangents[corners]))
    yield _element("Smoothing", _BY_POLYGON, Smoothing=integers(np.full(len(sizes), asset.normals is not None)))
    if asset.colours is not None:
        colours = corner_colours(asset)
        colours[:, :3] = to_srgb(colours[:, :3])
        yield _element("Color", _BY_CORNER, "colour", Colors=doubles(colours), ColorIndex=integers(range(len(colours))))
    for number in range(len(asset.uvs)):
        uvs, indices = _uvs(asset, number)
        yield _element("UV", _BY_CORNER, f"map{number + 1}", number, UV=doubles(uvs), UVIndex=integers(indices))
    ranges = asset.polygon_ranges()
    by_polygon = np.repeat([materials.index(each.material) for each in ranges], [b - a for a, b, _ in ranges])
    yield _element("Material", _BY_POLYGON, Materials=integers(by_polygon))


def _uvs(asset: MeshAsset, number: int) -> tuple[Floats, Ints]:
    """The first set is that of each material's colour texture, with the texture's transform in it."""
    mappings = {each: UvMapping(number) if number else main_mapping(asset, each) for each in used_materials(asset)}
    return baked_uvs(asset, mappings, tiled=not number)


def _element(kind: str, mapping: str, name: str = "", number: int = 0, **arrays: Value) -> Record:
    reference = "IndexToDirect" if kind in ("Color", "UV", "Material") else "Direct"
    version = 102 if kind == "Smoothing" else 101
    about = fields(Version=version, Name=name, MappingInformationType=mapping, ReferenceInformationType=reference)
    return Record(f"LayerElement{kind}", (number,), [*about, *fields(**arrays)])


def _listed(element: Record) -> Record:
    return Record("LayerElement", (), fields(Type=element.name, TypedIndex=element.values[0]))
