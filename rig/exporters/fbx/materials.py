"""Writes Phong materials, with their pictures embedded."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from beastwright.core.files import Stems
from beastwright.core.mesh_asset.materials import SimpleMaterial, TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.fbx.geometry import UV_SET
from beastwright.rig.exporters.fbx.records import Long, Record, Value, fields, properties
from beastwright.rig.exporters.fbx.scene import FbxScene
from beastwright.rig.exporters.flatten_materials import flat_colour, used_materials, vertices_of
from beastwright.rig.exporters.flatten_pictures import FlatMap, FlatMaps, opacity_of, with_alpha
from beastwright.rig.exporters.output_paths import identifier
from beastwright.rig.importers.images import rgba_image, with_green_flipped

_INPUTS = {
    "colour": "DiffuseColor", "opacity": "TransparentColor", "roughness": "ShininessExponent",
    "metal": "ReflectionFactor", "normal": "NormalMap", "emission": "EmissiveColor",
}  # fmt: skip
_SPECULAR = 0.25  # Blender reads twice this as its usual reflectance.


class FbxMaterials:
    """Meshes share a material by its index, and materials share their pictures."""

    def __init__(self, scene: FbxScene, stem: str, options: ExportOptions) -> None:
        self._scene, self._folder, self._maps = scene, f"{stem}.fbm", FlatMaps()
        self._materials: dict[int | None, Long] = {}
        self._textures: dict[tuple[bytes, bool], Long] = {}
        self._names, self._stem = Stems(), identifier(stem)
        self._green_down = options.for_unreal
        # Maya takes a map of shininess for an exponent, and Unreal for metal. Such a picture is embedded unconnected.
        self._unconnected = ("roughness",) if options.for_maya or options.for_unreal else ()
        self._flipped, self._opened = cache(with_green_flipped), cache(rgba_image)

    def assign(self, asset: MeshAsset, model: Long) -> None:
        for index in used_materials(asset):
            if index not in self._materials:
                self._materials[index] = self._add(asset, index)
            self._scene.connect(self._materials[index], model)

    def _add(self, asset: MeshAsset, index: int | None) -> Long:
        material, maps = asset.materials.plain(index), {each.slot: each for each in self._maps.of(asset, index)}
        if "opacity" in maps:  # Unity and Unreal take the opacity from the alpha of the colour texture.
            both = maps["colour"]._replace(picture=with_alpha(maps["colour"].picture, maps["opacity"].picture))
            maps |= {"colour": both, "opacity": both}
        if self._green_down and "normal" in maps:
            maps["normal"] = maps["normal"]._replace(picture=self._flipped(maps["normal"].picture))
        if "roughness" in maps:  # Most programs read only the number.
            material = material._replace(roughness=material.roughness * self._typical_roughness(asset, index))
        rows = _numbers(material, flat_colour(asset, index).tolist(), maps)
        children = [*fields(Version=102, ShadingModel="Phong", MultiLayer=0), properties(*rows)]
        own = self._scene.add("Material", self._names.claim(identifier(material.name)), "", children)
        for slot, flat in maps.items():
            if (key := (flat.picture.data, flat.clamped)) not in self._textures:
                self._textures[key] = self._add_texture(flat.slot, flat.picture, flat.clamped)
            if slot not in self._unconnected:
                self._scene.connect(self._textures[key], own, _INPUTS[slot])
        return own

    def _typical_roughness(self, asset: MeshAsset, index: int | None) -> float:
        """Return the median of a material's map at its vertices. Other materials may share the picture."""
        texture = asset.textures(index)["roughness"]
        levels = np.asarray(self._opened(asset.materials.pictures[texture.picture]).getchannel("G"))
        uvs = texture.mapping.applied(asset.uvs[texture.mapping.uv_set][vertices_of(asset, index)])
        columns, rows = (uvs % 1 * np.subtract(levels.shape[::-1], 1)).round().astype(int).T
        return float(np.median(levels[rows, columns])) / 255

    def _add_texture(self, slot: str, picture: TextureImage, clamped: bool) -> Long:
        name = self._names.claim(f"{self._stem}_{slot}")
        path = f"{self._folder}/{name}{picture.suffix}"
        settings = properties(
            ("UVSet", "KString", "", "", UV_SET),
            ("UseMaterial", "bool", "", "", 1),
            *((f"WrapMode{axis}", "enum", "", "", int(clamped)) for axis in "UV"),
        )
        about = fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\x00\x01Texture")
        source = fields(Media=f"{name}\x00\x01Video", FileName=path, RelativeFilename=path)
        texture = self._scene.add("Texture", name, "", [*about, settings, *source])
        video: list[Record] = [*fields(Type="Clip"), properties(("Path", "KString", "XRefUrl", "", path))]
        video += fields(UseMipMap=0, Filename=path, RelativeFilename=path, Content=picture.data)
        self._scene.add("Video", name, "Clip", video, texture)
        return texture


def _numbers(material: SimpleMaterial, colour: list[float], maps: dict[str, FlatMap]) -> Iterator[tuple[Value, ...]]:
    """A map has its factor multiplied in, so its own factor is 1. Transparency is a colour times a factor."""
    opacity, brightest = (
        1.0 if "opacity" in maps else float(opacity_of(material, colour[3])),
        max(*material.emission, 1),
    )
    glow: list[float] = [each / brightest * (material.emission_map is None) for each in material.emission]
    colours: dict[str, list[float]] = {
        "DiffuseColor": [1.0] * 3 if "colour" in maps else colour[:3],
        "EmissiveColor": [1.0] * 3 if "emission" in maps else glow,
        "AmbientColor": [0.0] * 3,
        "SpecularColor": [1.0] * 3,
        "TransparentColor": [1 - opacity] * 3,
    }
    for name, (red, green, blue) in colours.items():
        yield name, "Color", "", "A", red, green, blue
    shininess = (10 * (1 - material.roughness)) ** 2  # the inverse of how Blender reads it
    amounts = {
        "DiffuseFactor": 1, "EmissiveFactor": brightest, "SpecularFactor": _SPECULAR, "Shininess": shininess,
        "ShininessExponent": shininess, "ReflectionFactor": material.metal,
        "TransparencyFactor": float(opacity < 1 or "opacity" in maps), "Opacity": opacity,
        "BumpFactor": material.normal_scale,
    }  # fmt: skip
    yield from ((name, "Number", "", "A", float(amount)) for name, amount in amounts.items())
