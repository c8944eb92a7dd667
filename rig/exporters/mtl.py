"""Writes the MTL file of an OBJ, and its pictures. Colours in an MTL are linear, as Blender reads them."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from beastwright.core.colour import from_srgb, to_srgb
from beastwright.core.mesh_asset.materials import DIELECTRIC, SimpleMaterial, TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR, Texture
from beastwright.core.vectors import Floats
from beastwright.rig.exporters.flatten_materials import flat_colour, leaves_picture, main_mapping, mirror_tiles
from beastwright.rig.importers.images import as_png, rgba_image

_LEVELS = np.arange(256) / 255
_ENDINGS = {"map_Pr": ".roughness", "map_Pm": ".metal", "map_d": ".opacity"}


def mtl_files(materials: Sequence[tuple[str, MeshAsset, int | None]], stem: str) -> dict[str, bytes]:
    """Each material is given as its name, a mesh that uses it, and its index there.

    Most programs ignore a number that has a map, so a map's factor is multiplied into its picture.
    """
    files: dict[str, bytes] = {}
    lines = []
    made: dict[
        object, list[tuple[str, Texture, TextureImage]]
    ] = {}  # Materials that have the same maps share the work.
    for name, asset, index in materials:
        material, colour = asset.materials.plain(index), flat_colour(asset, index)
        mapping, tiles = main_mapping(asset, index), mirror_tiles(asset, index)
        textures = {slot: each for slot, each in asset.textures(index).items() if each.mapping == mapping}
        opacity = material.see_through, material.alpha_cutoff
        inputs = *textures.items(), *colour.tolist(), *opacity, material.roughness, material.metal, *material.emission
        if inputs not in made:
            made[inputs] = list(_maps(material, colour, textures, asset.materials.pictures))
        maps = made[inputs]
        lines += [f"newmtl {name}", *_numbers(material, colour, [key for key, _, _ in maps])]
        for key, texture, single in maps:
            picture = _tiled(single, tiles, texture.wrap)
            base = (f"{stem}.{texture.picture}" if texture.picture else stem) + _ENDINGS.get(key, "")
            file = base + picture.suffix
            if files.get(file, picture.data) != picture.data:
                file = f"{base}.{len(files)}{picture.suffix}"
            files[file] = picture.data
            words = [key]
            if is_clamped(asset, index, texture):
                words.append("-clamp on")
            if key == "map_Bump" and material.normal_scale != 1:
                words.append(f"-bm {material.normal_scale:.4f}")
            lines.append(" ".join([*words, file]))
    return files | {f"{stem}.mtl": "".join(f"{line}\n" for line in lines).encode()}


def is_clamped(asset: MeshAsset, material: int | None, texture: Texture) -> bool:
    """`-clamp on` applies to both directions at once, so it is written only for a texture that clamps in both."""
    return (
        texture.wrap == (CLAMP, CLAMP)
        and mirror_tiles(asset, material) == (1, 1)
        and leaves_picture(asset, material, texture.mapping)
    )


def _numbers(material: SimpleMaterial, colour: Floats, mapped: list[str]) -> Iterator[str]:
    specular = min(0.5 * material.reflectance / DIELECTRIC, 1)
    yield _line("Kd", [1, 1, 1] if "map_Kd" in mapped else colour[:3].tolist())
    yield _line("Ks", [specular] * 3)
    yield f"Ns {1000 * (1 - material.roughness) ** 2:.0f}"  # the inverse of how Blender reads it
    yield _line("d", [1 if "map_d" in mapped else float(_opacity(material, colour[3]))])
    yield "illum 2"
    if material.metal and "map_Pm" not in mapped:
        yield _line("Pm", [material.metal])
    if "map_Ke" in mapped:
        yield _line("Ke", [max(*material.emission, 1)] * 3)
    elif any(material.emission) and material.emission_map is None:
        yield _line("Ke", material.emission)


def _line(key: str, numbers: Sequence[float]) -> str:
    return " ".join([key, *(f"{number:.4f}" for number in numbers)])


def _opacity(material: SimpleMaterial, alpha: Floats) -> Floats:
    if material.alpha_cutoff is not None:
        return np.asarray(alpha >= material.alpha_cutoff, float)
    return alpha if material.see_through else np.ones_like(alpha)


def _maps(
    material: SimpleMaterial, colour: Floats, textures: dict[str, Texture], pictures: Sequence[TextureImage]
) -> Iterator[tuple[str, Texture, TextureImage]]:
    if texture := textures.get("colour"):
        yield "map_Kd", texture, _tinted(pictures[texture.picture], colour[:3])
        if material.see_through:
            alpha = _band(pictures[texture.picture], "A", _opacity(material, _LEVELS * colour[3]))
            # Blender reads the alpha of this map, and other programs read its grey.
            yield "map_d", texture, as_png("", Image.merge("RGBA", [alpha] * 4))
    if texture := textures.get("roughness"):
        yield "map_Pr", texture, as_png("", _band(pictures[texture.picture], "G", _LEVELS * material.roughness))
        if material.metal:
            yield "map_Pm", texture, as_png("", _band(pictures[texture.picture], "B", _LEVELS * material.metal))
    if texture := textures.get("normal"):
        yield "map_Bump", texture, pictures[texture.picture]
    if (texture := textures.get("emission")) and any(material.emission):
        tint = np.array(material.emission) / max(*material.emission, 1)
        yield "map_Ke", texture, _tinted(pictures[texture.picture], tint)


def _tinted(picture: TextureImage, tint: Floats) -> TextureImage:
    """The result has no alpha, because Blender would multiply that into the colours. `map_d` holds the alpha."""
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
