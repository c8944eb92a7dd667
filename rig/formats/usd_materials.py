"""Writes a mesh's materials as UsdPreviewSurface."""

from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, UsdGeom, UsdShade, Vt

from beastwright.core.sculpt.materials import Plain
from beastwright.core.sculpt.sculpt import Sculpt

_TYPES = Sdf.ValueTypeNames


def bind_materials(stage: Any, root: Any, mesh: Any, sculpt: Sculpt, pictures: list[str]) -> None:
    looks = UsdGeom.Scope.Define(stage, root.AppendChild("Materials")).GetPath()
    binding = UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim())
    used = list(dict.fromkeys(patch.material for patch in sculpt.patches))
    for index in used:
        plain = sculpt.materials.plain(index)
        name = Tf.MakeValidIdentifier(plain.name)
        while stage.GetPrimAtPath(looks.AppendChild(name)):
            name += "_"
        material = _material(stage, looks.AppendChild(name), plain, pictures, sculpt.colours is not None)
        if len(used) == 1:
            binding.Bind(material)
        else:
            faces = np.concatenate([np.arange(start, stop) for start, stop, own in sculpt.patches if own == index])
            subset = binding.CreateMaterialBindSubset(name, Vt.IntArray.FromNumpy(faces.astype("i4")))
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(material)


def _material(stage: Any, path: Any, plain: Plain, pictures: list[str], coloured: bool) -> Any:
    def shader(name: str, kind: str, **inputs: tuple[Any, Any]) -> Any:
        node = UsdShade.Shader.Define(stage, path.AppendChild(name))
        node.CreateIdAttr(kind)
        for key, (value_type, value) in inputs.items():
            socket = node.CreateInput(key, value_type)
            socket.ConnectToSource(value) if isinstance(value, UsdShade.Output) else socket.Set(value)
        return node

    def primvar(name: str, kind: str, value_type: Any) -> Any:
        reader = shader(name, f"UsdPrimvarReader_{kind}", varname=(_TYPES.String, name))
        return reader.CreateOutput("result", value_type)

    def sampled(name: str, picture: int, channel: str, scale: tuple[float, ...], bias: tuple[float, ...] = ()) -> Any:
        texture = shader(
            name,
            "UsdUVTexture",
            file=(_TYPES.Asset, f"./{pictures[picture]}"),
            st=(_TYPES.Float2, primvar("st", "float2", _TYPES.Float2)),
            sourceColorSpace=(_TYPES.Token, "sRGB" if name == "colour" else "raw"),
            wrapS=(_TYPES.Token, "repeat"),
            wrapT=(_TYPES.Token, "repeat"),
            scale=(_TYPES.Float4, Gf.Vec4f(*scale)),
            bias=(_TYPES.Float4, Gf.Vec4f(*(bias or (0, 0, 0, 0)))),
        )
        return texture.CreateOutput(channel, _TYPES.Float3 if channel == "rgb" else _TYPES.Float)

    material = UsdShade.Material.Define(stage, path)
    colour = primvar("displayColor", "float3", _TYPES.Float3) if coloured else Gf.Vec3f(*plain.colour[:3])
    amounts: dict[str, Any] = {"roughness": plain.roughness, "metallic": plain.metal}
    amounts |= {"opacity": plain.colour[3]} if plain.see_through else {}
    normal = {}
    if plain.colour_map is not None:
        colour = sampled("colour", plain.colour_map, "rgb", plain.colour)
        amounts |= {"opacity": sampled("colour", plain.colour_map, "a", plain.colour)} if plain.see_through else {}
    if plain.roughness_map is not None:
        factors = 1, plain.roughness, plain.metal or 1, 1
        amounts["roughness"] = sampled("roughness", plain.roughness_map, "g", factors)
        amounts["metallic"] = plain.metal and sampled("roughness", plain.roughness_map, "b", factors)
    if plain.occlusion_map is not None:
        strength = plain.occlusion
        amounts["occlusion"] = sampled("occlusion", plain.occlusion_map, "r", (strength,) * 4, (1 - strength,) * 4)
    if plain.normal_map is not None:
        normal["normal"] = _TYPES.Normal3f, sampled("normal", plain.normal_map, "rgb", (2, 2, 2, 1), (-1, -1, -1, 0))
    floats = {name: (_TYPES.Float, amount) for name, amount in amounts.items()}
    surface = shader("surface", "UsdPreviewSurface", diffuseColor=(_TYPES.Color3f, colour), **floats, **normal)
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
    return material
