"""Converts glTF's retired specular-glossiness materials to metallic-roughness, which every program reads."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from beastwright.core.colour import from_srgb, to_srgb
from beastwright.core.mesh_asset.materials import DIELECTRIC, PBR, Materials, TextureImage
from beastwright.core.mesh_asset.texture_mapping import UvMapping, with_texture_numbers
from beastwright.core.vectors import Floats

SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_BRIGHTNESS = np.array([0.299, 0.587, 0.114])
_LINEAR = from_srgb(np.arange(256) / 255)
_LEAST_METAL = 32  # If no metalness exceeds this value out of 255, the diffuse picture is kept unchanged.
_ROWS_AT_ONCE = 128


def as_metallic_roughness(materials: Materials) -> Materials:
    older = [i for i, material in enumerate(materials.each) if SPECULAR_GLOSSINESS in material.get("extensions", {})]
    for index in older:
        materials = _converted(materials, index)
    return _without_unused_pictures(materials) if older else materials


def _converted(materials: Materials, index: int) -> Materials:
    material, textures, pictures = dict(materials.each[index]), list(materials.textures), list(materials.pictures)
    extensions = dict(material.pop("extensions"))
    given = extensions.pop(SPECULAR_GLOSSINESS)
    diffuse = np.array(given.get("diffuseFactor", (1, 1, 1, 1)), float).clip(0, 1)
    specular = np.array([*given.get("specularFactor", (1, 1, 1)), given.get("glossinessFactor", 1)], float).clip(0, 1)
    diffuse_use, specular_use = given.get("diffuseTexture"), given.get("specularGlossinessTexture")

    def picture_of(use: Mapping[str, Any]) -> TextureImage:
        return pictures[int(textures[use["index"]]["source"])]

    def added(like: Mapping[str, Any], ending: str, image: Image.Image) -> dict[str, Any]:
        image.save(png := io.BytesIO(), "PNG", compress_level=3)
        pictures.append(TextureImage(f"{picture_of(like).name}_{ending}", png.getvalue()))
        textures.append({**textures[like["index"]], "source": len(pictures) - 1})
        return {**like, "index": len(textures) - 1}

    surface = {"baseColorFactor": diffuse.tolist(), "metallicFactor": 0, "roughnessFactor": float(1 - specular[3])}
    if diffuse_use:
        surface["baseColorTexture"] = diffuse_use
    if specular_use:
        aligned = not diffuse_use or UvMapping.of(diffuse_use) == UvMapping.of(specular_use)
        diffuse_picture = picture_of(diffuse_use) if diffuse_use and aligned else None
        colour, finish = _pictures(diffuse_picture, diffuse, picture_of(specular_use), specular)
        surface |= {"metallicRoughnessTexture": added(specular_use, "roughness", finish), "roughnessFactor": 1}
        if aligned and np.asarray(finish)[..., 2].max() > _LEAST_METAL:
            surface["baseColorTexture"] = added(diffuse_use or specular_use, "colour", colour)
            surface |= {"baseColorFactor": [1, 1, 1, 1], "metallicFactor": 1}
    elif "specularFactor" in given:  # The default of white would turn every colour into a mirror.
        base, metal = _base_and_metal(diffuse[:3], specular[:3])
        if metal > 0 and not diffuse_use:
            surface |= {"baseColorFactor": [*base.tolist(), float(diffuse[3])], "metallicFactor": float(metal)}
        else:
            extensions["KHR_materials_specular"] = {"specularColorFactor": (specular[:3] / DIELECTRIC).tolist()}
    material[PBR] = surface
    if extensions:
        material["extensions"] = extensions
    each = (*materials.each[:index], material, *materials.each[index + 1 :])
    return Materials(each, tuple(textures), materials.samplers, tuple(pictures))


def _base_and_metal(diffuse: Floats, specular: Floats) -> tuple[Floats, Floats]:
    """Return the linear colour (..., 3) and metalness (...) that reflect as much light as these two colours."""
    scattered = diffuse * (1 - specular.max(axis=-1, keepdims=True)) / (1 - DIELECTRIC)
    dull, shiny = np.sqrt(scattered**2 @ _BRIGHTNESS), np.sqrt(specular**2 @ _BRIGHTNESS)
    linear_term, constant = dull + shiny - 2 * DIELECTRIC, DIELECTRIC - shiny
    root = (np.sqrt(np.maximum(linear_term**2 - 4 * DIELECTRIC * constant, 0)) - linear_term) / (2 * DIELECTRIC)
    metal = np.where(shiny > DIELECTRIC, root, 0).clip(0, 1)[..., None]
    as_dielectric = scattered / np.maximum(1 - metal, 1e-6)
    as_metal = (specular - DIELECTRIC * (1 - metal)) / np.maximum(metal, 1e-6)
    return (as_dielectric + (as_metal - as_dielectric) * metal**2).clip(0, 1), metal[..., 0]


def _pictures(
    diffuse: TextureImage | None, diffuse_factor: Floats, specular: TextureImage, specular_factor: Floats
) -> tuple[Image.Image, Image.Image]:
    """Return the base colour with alpha, and a picture with roughness in green and metalness in blue."""
    images = [
        Image.open(io.BytesIO(picture.data)).convert("RGBA") if picture else Image.new("RGBA", (1, 1), "white")
        for picture in (diffuse, specular)
    ]
    width, height = max((image.size for image in images), key=lambda size: size[0] * size[1])
    # Each band is resized alone, because Pillow would take glossiness for opacity and multiply the colours by it.
    dull, shiny = (np.dstack([np.asarray(band.resize((width, height))) for band in image.split()]) for image in images)
    colour, finish = np.empty((height, width, 4), np.uint8), np.full((height, width, 3), 255, np.uint8)
    for top in range(0, height, _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        base, metal = _base_and_metal(
            _LINEAR[dull[rows, :, :3]] * diffuse_factor[:3], _LINEAR[shiny[rows, :, :3]] * specular_factor[:3]
        )
        colour[rows] = np.dstack([255 * to_srgb(base), dull[rows, :, 3] * diffuse_factor[3]]).round()
        finish[rows, :, 1:] = np.dstack([255 - shiny[rows, :, 3] * specular_factor[3], 255 * metal]).round()
    return Image.fromarray(colour), Image.fromarray(finish)


def _without_unused_pictures(materials: Materials) -> Materials:
    numbers: dict[int, int] = {}
    each = tuple(with_texture_numbers(m, lambda old: numbers.setdefault(old, len(numbers))) for m in materials.each)
    used = [materials.textures[old] for old in numbers]
    sources = list(dict.fromkeys(texture["source"] for texture in used))
    textures = tuple({**texture, "source": sources.index(texture["source"])} for texture in used)
    return replace(materials, each=each, textures=textures, pictures=tuple(materials.pictures[i] for i in sources))
