"""Materials and their pictures. They are held as glTF describes them, whatever file they came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

PBR = "pbrMetallicRoughness"
CLAY = (0.42, 0.39, 0.36)
"""The colour of a mesh that has none."""
_UNDER_PBR = ("baseColorTexture", "metallicRoughnessTexture")


class Picture(NamedTuple):
    name: str
    data: bytes
    """A PNG or JPEG file."""

    @property
    def kind(self) -> str:
        return "png" if self.data.startswith(b"\x89PNG") else "jpeg"

    @property
    def suffix(self) -> str:
        return ".png" if self.kind == "png" else ".jpg"


class Plain(NamedTuple):
    """What every format can say of a material. A map is an index into `Materials.pictures`."""

    name: str
    colour: tuple[float, ...]
    """Linear RGBA."""
    roughness: float
    metal: float
    colour_map: int | None
    roughness_map: int | None
    """In its green, with metal in its blue."""
    occlusion_map: int | None
    occlusion: float
    normal_map: int | None
    see_through: bool


@dataclass(frozen=True, eq=False)
class Materials:
    each: tuple[Mapping[str, Any], ...] = ()
    textures: tuple[Mapping[str, Any], ...] = ()
    samplers: tuple[Mapping[str, Any], ...] = ()
    pictures: tuple[Picture, ...] = ()

    def plain(self, index: int | None) -> Plain:
        """With None, clay."""
        material = matt("clay", CLAY) if index is None else self.each[index]
        surface = material.get(PBR, {})

        def picture(slot: str) -> int | None:
            use = (surface if slot in _UNDER_PBR else material).get(slot)
            return None if use is None else int(self.textures[use["index"]]["source"])

        red, green, blue, alpha = map(float, surface.get("baseColorFactor", (1, 1, 1, 1)))
        return Plain(
            str(material.get("name", f"material{index}")),
            (red, green, blue, alpha),
            float(surface.get("roughnessFactor", 1)),
            float(surface.get("metallicFactor", 1)),
            picture("baseColorTexture"),
            picture("metallicRoughnessTexture"),
            picture("occlusionTexture"),
            float(material.get("occlusionTexture", {}).get("strength", 1)),
            picture("normalTexture"),
            material.get("alphaMode", "OPAQUE") != "OPAQUE",
        )


def matt(name: str, colour: tuple[float, ...] = (1, 1, 1), roughness: float = 0.7) -> dict[str, Any]:
    return {"name": name, PBR: {"baseColorFactor": [*colour, 1], "metallicFactor": 0, "roughnessFactor": roughness}}


def in_order(pictures: tuple[Picture, ...]) -> tuple[dict[str, int], ...]:
    """A texture for each picture, with the same number."""
    return tuple({"source": index} for index in range(len(pictures)))
