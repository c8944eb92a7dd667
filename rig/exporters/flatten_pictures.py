"""Makes one plain picture for each input of a material, for OBJ and FBX.

Most programs ignore a number that has a map, so a map's factor is multiplied into its picture.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from beastwright.core.colour import from_srgb, to_srgb
from beastwright.core.mesh_asset.materials import SimpleMaterial, TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR, Texture
from beastwright.core.vectors import Floats
from beastwright.rig.exporters.flatten_materials import flat_colour, leaves_picture, main_mapping, mirror_tiles
from beastwright.rig.importers.images import as_png, rgba_image

_LEVELS = np.arange(256) / 255


class FlatMap(NamedTuple):
    slot: str
    """It is colour, opacity, roughness, metal, normal or emission."""
    source: int
    """It was made from the mesh's picture with this index."""
    picture: TextureImage
    clamped: bool


class FlatMaps:
    """Materials that have the same maps share the work."""

    def __init__(self) -> None:
        self._made: dict[object, list[tuple[str, Texture, TextureImage]]] = {}

    def of(self, asset: MeshAsset, index: int | None) -> list[FlatMap]:
        """A map that has other UVs than the material's first is left out."""
        material, colour = asset.materials.plain(index), flat_colour(asset, index)
        mapping, tiles = main_mapping(asset, index), mirror_tiles(asset, index)
        textures = {slot: each for slot, each in asset.textures(index).items() if each.mapping == mapping}
        opacity = material.see_through, material.alpha_cutoff
        inputs = *textures.items(), *colour.tolist(), *opacity, material.roughness, material.metal, *material.emission
        if inputs not in self._made:
            self._made[inputs] = list(_maps(material, colour, textures, asset.materials.pictures))
        return [
            FlatMap(slot, texture.picture, _tiled(picture, tiles, texture.wrap), is_clamped(asset, index, texture))
            for slot, texture, picture in self._made[inputs]
        ]


def with_alpha(colour: TextureImage, opacity: TextureImage) -> TextureImage:
    image = rgba_image(colour)
    image.putalpha(rgba_image(opacity).getchannel("A"))
    return as_png("", image)


def is_clamped(asset: MeshAsset, material: int | None, texture: Texture) -> bool:
    """An OBJ clamps both directions at once, so only a texture that clamps in both counts."""
    return (
        texture.wrap == (CLAMP, CLAMP)
        and mirror_tiles(asset, material) == (1, 1)
        and leaves_picture(asset, material, texture.mapping)
    )


def opacity_of(material: SimpleMaterial, alpha: Floats | float) -> Floats:
    if material.alpha_cutoff is not None:
        return np.asarray(alpha >= material.alpha_cutoff, float)
    return np.asarray(alpha) if material.see_through else np.ones_like(alpha)


def _maps(
    material: SimpleMaterial, colour: Floats, textures: dict[str, Texture], pictures: Sequence[TextureImage]
) -> Iterator[tuple[str, Texture, TextureImage]]:
    if texture := textures.get("colour"):
        yield "colour", texture, _tinted(pictures[texture.picture], colour[:3])
        if material.see_through:
            alpha = _band(pictures[texture.picture], "A", opacity_of(material, _LEVELS * colour[3]))
            # Blender reads the alpha of this map, and other programs read its grey.
            yield "opacity", texture, as_png("", Image.merge("RGBA", [alpha] * 4))
    if texture := textures.get("roughness"):
        yield "roughness", texture, as_png("", _band(pictures[texture.picture], "G", _LEVELS * material.roughness))
        if material.metal:
            yield "metal", texture, as_png("", _band(pictures[texture.picture], "B", _LEVELS * material.metal))
    if texture := textures.get("normal"):
        yield "normal", texture, pictures[texture.picture]
    if (texture := textures.get("emission")) and any(material.emission):
        tint = np.array(material.emission) / max(*material.emission, 1)
        yield "emission", texture, _tinted(pictures[texture.picture], tint)


def _tinted(picture: TextureImage, tint: Floats) -> TextureImage:
    """The result has no alpha, because Blender would multiply that into the colours. The opacity map has that."""
    image = rgba_image(picture)
    if np.allclose(tint, 1, atol=1e-3) and image.getchannel("A").getextrema() == (255, 255):
        return picture
    levels = np.concatenate([to_srgb(from_srgb(_LEVELS) * factor) for factor in tint.clip(0, 1)])
    return as_png("", image.convert("RGB").point(_table(levels)))


def _tiled(picture: TextureImage, tiles: tuple[int, int], wrap: tuple[int, int]) -> TextureImage:
    if tiles == (1, 1):
        return picture
    texels = np.asarray(rgba_image(picture))
    for axis, count, mode in zip((1, 0), tiles, wrap, strict=True):
        if count > 1:
            texels = np.concatenate([texels, np.flip(texels, axis) if mode == MIRROR else texels], axis)
    return as_png("", Image.fromarray(texels))


def _band(picture: TextureImage, name: str, levels: Floats) -> Image.Image:
    return rgba_image(picture).getchannel(name).point(_table(levels))


def _table(levels: Floats) -> list[int]:
    return [round(255 * level) for level in levels.clip(0, 1).tolist()]
