"""Materials and their pictures. They are held as glTF describes them, whatever file they came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from beastwright.core.mesh_asset.texture_mapping import Texture

PBR = "pbrMetallicRoughness"
CLAY = (0.42, 0.39, 0.36)
"""A mesh with no colour gets this one."""
DIELECTRIC = 0.04
"""Most non-metals reflect this fraction of the light at normal incidence."""
SLOTS = {
    "colour": "baseColorTexture",
    "normal": "normalTexture",
    "roughness": "metallicRoughnessTexture",
    "emission": "emissiveTexture",
    "occlusion": "occlusionTexture",
}
"""These are a material's texture slots with their names in glTF. The most important come first."""


class TextureImage(NamedTuple):
    name: str
    data: bytes
    """These are the bytes of a PNG or JPEG file."""

    @property
    def kind(self) -> str:
        return "png" if self.data.startswith(b"\x89PNG") else "jpeg"

    @property
    def suffix(self) -> str:
        return ".png" if self.kind == "png" else ".jpg"


class SimpleMaterial(NamedTuple):
    """Every format can hold these properties of a material. A map is an index into `Materials.pictures`."""

    name: str
    colour: tuple[float, ...]
    """The colour is in linear RGBA."""
    roughness: float
    metal: float
    colour_map: int | None
    occlusion: float
    normal_scale: float
    emission: tuple[float, ...]
    """Emission is in linear RGB, and may be over 1."""
    emission_map: int | None
    reflectance: float
    """This is the reflectance of non-metal at normal incidence."""
    see_through: bool
    alpha_cutoff: float | None
    """A masked material is cut away below this alpha."""
    double_sided: bool


@dataclass(frozen=True, eq=False)
class Materials:
    each: tuple[Mapping[str, Any], ...] = ()
    textures: tuple[Mapping[str, Any], ...] = ()
    samplers: tuple[Mapping[str, Any], ...] = ()
    pictures: tuple[TextureImage, ...] = ()

    def plain(self, index: int | None) -> SimpleMaterial:
        """An index of None gives the default clay material."""
        material = matt("clay", CLAY) if index is None else self.each[index]
        surface, extensions = material.get(PBR, {}), material.get("extensions", {})
        pictures = {slot: texture.picture for slot, texture in self.textures_of(index).items()}
        red, green, blue, alpha = map(float, surface.get("baseColorFactor", (1, 1, 1, 1)))
        strength = float(extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1))
        glow_red, glow_green, glow_blue = (strength * float(each) for each in material.get("emissiveFactor", (0, 0, 0)))
        mode = material.get("alphaMode", "OPAQUE")
        return SimpleMaterial(
            name=str(material.get("name", f"material{index}")),
            colour=(red, green, blue, alpha),
            roughness=float(surface.get("roughnessFactor", 1)),
            metal=float(surface.get("metallicFactor", 1)),
            colour_map=pictures.get("colour"),
            occlusion=float(material.get("occlusionTexture", {}).get("strength", 1)),
            normal_scale=float(material.get("normalTexture", {}).get("scale", 1)),
            emission=(glow_red, glow_green, glow_blue),
            emission_map=pictures.get("emission"),
            reflectance=_reflectance(extensions),
            see_through=mode != "OPAQUE",
            alpha_cutoff=float(material.get("alphaCutoff", 0.5)) if mode == "MASK" else None,
            double_sided=bool(material.get("doubleSided")),
        )

    def textures_of(self, index: int | None) -> dict[str, Texture]:
        """Return the material's textures in the order of `SLOTS`."""
        if index is None:
            return {}
        fields, found = {**self.each[index], **self.each[index].get(PBR, {})}, {}
        for slot, key in SLOTS.items():
            if use := fields.get(key):
                texture = self.textures[use["index"]]
                sampler = dict(enumerate(self.samplers)).get(texture.get("sampler", -1), {})
                found[slot] = Texture.of(use, int(texture["source"]), sampler)
        return found


def _reflectance(extensions: Mapping[str, Any]) -> float:
    specular = extensions.get("KHR_materials_specular", {})
    ior = abs(float(extensions.get("KHR_materials_ior", {}).get("ior", 1.5)))
    tinted = ((ior - 1) / (ior + 1)) ** 2 * max(map(float, specular.get("specularColorFactor", (1,))))
    return max(min(tinted, 1) * float(specular.get("specularFactor", 1)), 0)


def matt(name: str, colour: tuple[float, ...] = (1, 1, 1), roughness: float = 0.7) -> dict[str, Any]:
    return {"name": name, PBR: {"baseColorFactor": [*colour, 1], "metallicFactor": 0, "roughnessFactor": roughness}}


def in_order(pictures: tuple[TextureImage, ...]) -> tuple[dict[str, int], ...]:
    """Make one texture for each picture, with the same index."""
    return tuple({"source": index} for index in range(len(pictures)))
