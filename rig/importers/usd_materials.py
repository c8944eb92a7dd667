"""Reads the UsdPreviewSurface materials of a USD stage."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pxr import Sdf, UsdShade

from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR, REPEAT
from beastwright.rig.importers.material_builder import FileMaterial
from beastwright.rig.importers.texture_maps import MapFile, Tiling, mapping_from_below
from beastwright.rig.importers.usd_layers import Layers
from beastwright.rig.importers.usd_values import inherited_target, value

_SLOTS = {
    "colour": "diffuseColor", "opacity": "opacity", "roughness": "roughness", "metal": "metallic",
    "emission": "emissiveColor", "normal": "normal", "occlusion": "occlusion",
}  # fmt: skip
_UNUSED = {"clearcoat": "clear coat", "displacement": "displacement maps", "useSpecularWorkflow": "specular colours"}
_WRAPS = {"clamp": CLAMP, "black": CLAMP, "mirror": MIRROR}
_BANDS = "rgba"


def bound_material(prim: Any) -> Any:
    """Older programs bind a material without declaring the schema for that."""
    binding = UsdShade.MaterialBindingAPI(prim)
    found = (binding.ComputeBoundMaterial(purpose)[0] for purpose in (UsdShade.Tokens.preview, UsdShade.Tokens.full))
    return next(filter(None, found), None) or UsdShade.Material(inherited_target(prim, "material:binding"))


def colour_primvar(material: Any) -> str | None:
    """Returns the name of the primvar that gives a material its colour."""
    reader = _upstream(_preview_surface(material), "diffuseColor", "UsdPrimvarReader")
    return str(_value(reader, "varname", "")) if reader else None


class UsdSurfaces:
    def __init__(self, layers: Layers, dropped: list[str]) -> None:
        self._layers, self._dropped = layers, dropped

    def surface(self, material: Any, uv_sets: Sequence[str], double_sided: bool) -> FileMaterial:
        """Returns a material as it is on a mesh whose UV sets have these names."""
        prim = material.GetPrim()
        plain = FileMaterial(prim.GetMetadata("displayName") or prim.GetName(), double_sided=double_sided)
        if not (shader := _preview_surface(material)):
            if prim.GetAllChildren():
                self._dropped.append("shaders other than UsdPreviewSurface")
            return plain
        self._dropped += [what for name, what in _UNUSED.items() if _value(shader, name, 0) or _upstream(shader, name)]
        files = {slot: self._map_file(shader, name, uv_sets) for slot, name in _SLOTS.items()}
        colour = plain.colour if _upstream(shader, "diffuseColor") else (0.18, 0.18, 0.18)
        return plain._replace(
            colour=_numbers(shader, "diffuseColor", *colour),
            opacity=_numbers(shader, "opacity", 1)[0],
            roughness=_numbers(shader, "roughness", 0.5)[0],
            metal=_numbers(shader, "metallic", 0)[0],
            emission=_numbers(shader, "emissiveColor", 0, 0, 0),
            maps=tuple((slot, file) for slot, file in files.items() if file),
            ior=_numbers(shader, "ior", 1.5)[0],
            alpha_cutoff=_numbers(shader, "opacityThreshold", 0)[0],
        )

    def _map_file(self, shader: Any, name: str, uv_sets: Sequence[str]) -> MapFile | None:
        if not (texture := _upstream(shader, name, "UsdUVTexture")):
            other = _upstream(shader, name) and not _upstream(shader, name, "UsdPrimvarReader")
            if other:
                self._dropped.append("shader nodes other than UsdUVTexture")
            return None
        # Asking the stage for the value would make USD look for the file.
        specs = attribute.GetPropertyStack() if (attribute := _producer(texture, "file")) else ()
        spec = next((each for each in specs if isinstance(each.default, Sdf.AssetPath)), None)
        if spec is None or not spec.default.path:
            return None
        scale, bias = _numbers(texture, "scale", 1, 1, 1, 1), _numbers(texture, "bias", 0, 0, 0, 0)
        file = MapFile(self._layers.locations[spec.layer.identifier], spec.default.path, _tiling(texture, uv_sets))
        if name == "normal":
            strength = abs(scale[0]) / 2 if any(bias) else 1
            return file._replace(factor=(strength, strength, strength), inverted=scale[1] < 0)
        if (output := _producer(shader, name).GetBaseName()) not in tuple(_BANDS):
            return file._replace(factor=(scale[0], scale[1], scale[2]))
        amount = scale[_BANDS.index(output)]
        return file._replace(band=output.upper(), factor=(abs(amount), abs(amount), abs(amount)), inverted=amount < 0)


def _tiling(texture: Any, uv_sets: Sequence[str]) -> Tiling:
    moved = _upstream(texture, "st", "UsdTransform2d")
    reader = _upstream(moved, "in") if moved else _upstream(texture, "st")
    uv_set = uv_sets.index(name) if (name := _value(reader, "varname", "")) in uv_sets else 0
    offset, scale = _numbers(moved, "translation", 0, 0), _numbers(moved, "scale", 1, 1)
    across, down = (_WRAPS.get(_value(texture, name, ""), REPEAT) for name in ("wrapS", "wrapT"))
    return Tiling(
        mapping_from_below(offset, scale, math.radians(_numbers(moved, "rotation", 0)[0]), uv_set), (across, down)
    )


def _preview_surface(material: Any) -> Any:
    """MaterialX has the same shaders, with longer names."""
    for context in (UsdShade.Tokens.universalRenderContext, "mtlx"):
        if _is_a(shader := material.ComputeSurfaceSource(context)[0], "UsdPreviewSurface"):
            return shader
    return None


def _is_a(shader: Any, kind: str) -> bool:
    return bool(shader) and kind in str(value(shader.GetIdAttr()))


def _producer(shader: Any, name: str) -> Any:
    """Returns the attribute that gives an input its value: itself, a material's input, or another shader's output."""
    if not shader or not (socket := shader.GetInput(name)):
        return None
    return next(iter(socket.GetValueProducingAttributes()), None)


def _upstream(shader: Any, name: str, kind: str = "") -> Any:
    """Returns the shader that an input is connected to, if it is of this kind."""
    attribute = _producer(shader, name)
    if attribute and UsdShade.Output.IsOutput(attribute) and _is_a(found := UsdShade.Shader(attribute.GetPrim()), kind):
        return found
    return None


def _value(shader: Any, name: str, default: Any) -> Any:
    attribute = _producer(shader, name)
    found = value(attribute) if attribute and UsdShade.Input.IsInput(attribute) else None
    return default if found is None else found


def _numbers(shader: Any, name: str, *defaults: float) -> tuple[float, ...]:
    """A single number is repeated."""
    return tuple(np.resize(np.array(_value(shader, name, defaults), float), len(defaults)).tolist())
