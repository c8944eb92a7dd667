"""Writes a mesh's materials as UsdPreviewSurface."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pxr import Gf, Sdf, UsdGeom, UsdShade, Vt

from beastwright.core.mesh_asset.materials import SLOTS
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR, REPEAT, UvMapping
from beastwright.rig.exporters.flatten_materials import (
    baked_uvs,
    corner_colours,
    flat_colour,
    used_materials,
    varying_channels,
    vertex_rgba,
)
from beastwright.rig.exporters.output_paths import identifier

_TYPES = Sdf.ValueTypeNames
_WRAPS = {REPEAT: "repeat", CLAMP: "clamp", MIRROR: "mirror"}
_Mappings = dict[int | None, UvMapping]  # The keys are materials.


def bind_materials(
    stage: Any, root: Any, mesh: Any, asset: MeshAsset, pictures: list[str], defined: dict[int | None, Any]
) -> None:
    """`defined` holds the stage's materials by their indices, and gains those that this mesh is the first to use."""
    scope = UsdGeom.Scope.Define(stage, root.AppendChild("Materials")).GetPath()
    binding = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim())
    used, ranges, uv_primvars = used_materials(asset), asset.polygon_ranges(), _bake_uvs(mesh, asset)
    if asset.colours is not None:
        _bake_colours(mesh, asset)
    if any(asset.materials.plain(index).double_sided for index in used):
        mesh.CreateDoubleSidedAttr(True)
    for index in used:
        if index not in defined:
            name = identifier(asset.materials.plain(index).name)
            while stage.GetPrimAtPath(scope.AppendChild(name)):
                name += "_"
            defined[index] = _material(stage, scope.AppendChild(name), asset, index, pictures, uv_primvars)
        material = defined[index]
        if len(used) == 1:
            binding.Bind(material)
        else:
            faces = np.concatenate([np.arange(start, stop) for start, stop, own in ranges if own == index])
            subset = binding.CreateMaterialBindSubset(
                material.GetPath().name, Vt.IntArray.FromNumpy(faces.astype("i4"))
            )
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(material)


def _bake_uvs(mesh: Any, asset: MeshAsset) -> dict[str, _Mappings]:
    """Writes the UV sets with the texture transforms in them, because not every program reads UsdTransform2d.

    Each UV set takes the transform of the material's first texture on it. A texture with another gets its own primvar.
    """
    textures = {index: asset.textures(index) for index in used_materials(asset)}
    primvars: dict[str, _Mappings] = {}
    for number in range(len(asset.uvs)):
        primvars[f"st{number or ''}"] = {
            index: next((t.mapping for t in own.values() if t.mapping.uv_set == number), UvMapping(number))
            for index, own in textures.items()
        }
    for slot in SLOTS:
        wanted = {index: own[slot].mapping for index, own in textures.items() if slot in own}
        if any(all(known[index] != mapping for known in primvars.values()) for index, mapping in wanted.items()):
            primvars[f"st_{slot}"] = primvars["st"] | wanted
    for name, mappings in primvars.items():
        uvs, corners = baked_uvs(asset, mappings)
        primvar = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(name, _TYPES.TexCoord2fArray, UsdGeom.Tokens.faceVarying)
        primvar.Set(Vt.Vec2fArray.FromNumpy(uvs.astype("f4")))
        primvar.SetIndices(Vt.IntArray.FromNumpy(corners.astype("i4")))
    return primvars


def _bake_colours(mesh: Any, asset: MeshAsset) -> None:
    """Puts the base colour factors into the vertex colours, because UsdPreviewSurface cannot multiply."""
    corners, points = corner_colours(asset), vertex_rgba(asset)[: asset.own_count]
    vertices = asset.origins[asset.as_polygons.corners]
    points[vertices] = corners
    if np.allclose(points[vertices], corners):
        colours, interpolation = points, UsdGeom.Tokens.vertex
    else:
        colours, interpolation = corners, UsdGeom.Tokens.faceVarying
    mesh.CreateDisplayColorPrimvar(interpolation).Set(Vt.Vec3fArray.FromNumpy(colours[:, :3].astype("f4", order="C")))
    if any(asset.materials.plain(index).see_through for index in used_materials(asset)):
        mesh.CreateDisplayOpacityPrimvar(interpolation).Set(Vt.FloatArray.FromNumpy(colours[:, 3].astype("f4")))


def _material(
    stage: Any, path: Any, asset: MeshAsset, index: int | None, pictures: list[str], uv_primvars: dict[str, _Mappings]
) -> Any:
    plain, textures, tint = asset.materials.plain(index), asset.textures(index), flat_colour(asset, index).tolist()

    def shader(name: str, kind: str, **inputs: tuple[Any, Any]) -> Any:
        node = UsdShade.Shader.Define(stage, path.AppendChild(name))
        node.CreateIdAttr(kind)
        for key, (value_type, value) in inputs.items():
            socket = node.CreateInput(key, value_type)
            if isinstance(value, UsdShade.Output):
                socket.ConnectToSource(value)
            else:
                socket.Set(value)
        return node

    def primvar(name: str, kind: str, value_type: Any) -> Any:
        reader = shader(name, f"UsdPrimvarReader_{kind}", varname=(_TYPES.String, name))
        return reader.CreateOutput("result", value_type)

    def sampled(slot: str, channel: str, scale: Sequence[float], bias: Sequence[float] = (0, 0, 0, 0)) -> Any:
        texture = textures[slot]
        uvs = next(name for name, mappings in uv_primvars.items() if mappings[index] == texture.mapping)
        node = shader(
            slot,
            "UsdUVTexture",
            file=(_TYPES.Asset, f"./{pictures[texture.picture]}"),
            st=(_TYPES.Float2, primvar(uvs, "float2", _TYPES.Float2)),
            sourceColorSpace=(_TYPES.Token, "sRGB" if slot in ("colour", "emission") else "raw"),
            wrapS=(_TYPES.Token, _WRAPS[texture.wrap[0]]),
            wrapT=(_TYPES.Token, _WRAPS[texture.wrap[1]]),
            scale=(_TYPES.Float4, Gf.Vec4f(*scale)),
            bias=(_TYPES.Float4, Gf.Vec4f(*bias)),
        )
        return node.CreateOutput(channel, _TYPES.Float3 if channel == "rgb" else _TYPES.Float)

    material = UsdShade.Material.Define(stage, path)
    colours = {"diffuseColor": Gf.Vec3f(*tint[:3])}
    amplitude = math.sqrt(min(plain.reflectance, 0.99))
    amounts = {"roughness": plain.roughness, "metallic": plain.metal, "ior": (1 + amplitude) / (1 - amplitude)}
    if "colour" in textures:
        colours["diffuseColor"] = sampled("colour", "rgb", tint)
    elif asset.colours is not None:
        colours["diffuseColor"] = primvar("displayColor", "float3", _TYPES.Float3)
    if plain.see_through:
        if "colour" in textures:
            amounts["opacity"] = sampled("colour", "a", tint)
        elif varying_channels(asset, index)[1]:
            amounts["opacity"] = primvar("displayOpacity", "float", _TYPES.Float)
        else:
            amounts["opacity"] = tint[3]
    if plain.alpha_cutoff is not None:
        amounts["opacityThreshold"] = plain.alpha_cutoff
    if "roughness" in textures:
        factors = 1, plain.roughness, plain.metal or 1, 1
        amounts["roughness"] = sampled("roughness", "g", factors)
        if plain.metal:
            amounts["metallic"] = sampled("roughness", "b", factors)
    if "occlusion" in textures:
        amounts["occlusion"] = sampled("occlusion", "r", (plain.occlusion,) * 4, (1 - plain.occlusion,) * 4)
    if "emission" in textures:
        colours["emissiveColor"] = sampled("emission", "rgb", (*plain.emission, 1))
    elif any(plain.emission):
        colours["emissiveColor"] = Gf.Vec3f(*plain.emission)
    inputs = {name: (_TYPES.Color3f, colour) for name, colour in colours.items()}
    inputs |= {name: (_TYPES.Float, amount) for name, amount in amounts.items()}
    if "normal" in textures:
        depth = plain.normal_scale
        scale, bias = (2 * depth, 2 * depth, 2, 1), (-depth, -depth, -1, 0)
        inputs["normal"] = _TYPES.Normal3f, sampled("normal", "rgb", scale, bias)
    surface = shader("surface", "UsdPreviewSurface", **inputs)
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
    return material
