"""Makes glTF materials of those in OBJ, FBX and USD files."""

import math
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageStat

from beastwright.core.errors import quoted
from beastwright.core.mesh_asset.materials import CLAY, PBR, Materials, TextureImage, matt
from beastwright.core.mesh_asset.strip_paths import file_name, plain_name
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.images import as_png, rgba_image, with_green_flipped
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.text_lines import readable
from beastwright.rig.importers.texture_maps import Map, MapFile, Textures, Tiling, aligned, can_align
from beastwright.rig.importers.udim import LAST_TILE, tile_names

MOST_EMISSION = 1e6
MOST_IOR = 10  # the limit of the MTL format
_USUAL_IORS = (1.45, 1.5)  # Blender's default and glTF's
_MOST_PARTIAL = 0.1  # the fraction of a cut-out's pixels that its soft edges may take
_PACKED_BANDS = {"roughness": "G", "metal": "B"}


class FileMaterial(NamedTuple):
    """A material as its file gives it. A map that can be read takes the place of the value of the same name."""

    name: str
    colour: tuple[float, ...] = CLAY
    opacity: float = 1
    roughness: float = 0.7
    metal: float = 0
    emission: tuple[float, ...] = (0, 0, 0)
    maps: tuple[tuple[str, MapFile], ...] = ()
    """Each has its slot: colour, opacity, roughness, metal, emission, normal or occlusion."""
    specular: float = 1
    """This multiplies the usual strength of highlights."""
    ior: float = 1.5
    alpha_cutoff: float | None = None
    double_sided: bool = False


class MaterialBuilder:
    """Gathers what is wrong with the files in `notes`, and what they hold that glTF has no place for in `dropped`."""

    def __init__(self, project: Project) -> None:
        self.notes: list[str] = []
        self.dropped: list[str] = []
        self.has_colour_map: list[bool] = []
        self._project, self._textures = project, Textures(project, self.notes)
        self._each: list[dict[str, Any]] = []

    def add(self, surface: FileMaterial, centres: Floats) -> Ints:
        """Returns the material of each face that has this surface, given their centres (f, 2) in UV space, with V up.

        A UDIM set gives one material for each tile.
        """
        wanted = dict(surface.maps) if self._project.materials else {}
        cells = np.floor(centres).clip(0, LAST_TILE).astype(int)
        _, firsts, tile_of_face = np.unique(cells @ (1, 10), return_index=True, return_inverse=True)
        tiles = [(u, v) for u, v in cells[firsts].tolist()]
        sets = {slot: tile_names(each.name, tiles, each.source.names) for slot, each in wanted.items()}
        if not any(sets.values()):
            tiles, tile_of_face = tiles[:1], np.zeros(len(centres), int)
        first, title = len(self._each), readable(plain_name(surface.name))
        for u, v in tiles:
            files = {
                slot: _of_tile(each, names[u, v]) if (names := sets[slot]) else each for slot, each in wanted.items()
            }
            maps = {slot: found for slot, each in files.items() if (found := self._textures.read(each))}
            self._each.append(
                self._material(f"{title}.{1001 + u + 10 * v}" if len(tiles) > 1 else title, surface, maps)
            )
            self.has_colour_map.append("colour" in maps)
        return first + tile_of_face

    def materials(self) -> Materials:
        return self._textures.materials(self._each)

    def _material(self, name: str, surface: FileMaterial, maps: dict[str, Map]) -> dict[str, Any]:
        def factors(slot: str, *plain: float, most: float = 1) -> list[float]:
            return [_within(each, most) for each in (maps[slot].file.factor if slot in maps else plain)]

        material = matt(name, tuple(factors("colour", *surface.colour)), factors("roughness", surface.roughness)[0])
        material[PBR]["metallicFactor"] = factors("metal", surface.metal)[0]
        self._add_colour(material, factors("opacity", surface.opacity)[0], maps.get("colour"), maps.get("opacity"))
        self._add_roughness_metal(material, {slot: maps[slot] for slot in _PACKED_BANDS if slot in maps})
        self._add_emission(material, factors("emission", *surface.emission, most=MOST_EMISSION), maps.get("emission"))
        _add_reflectance(material, _within(surface.specular, MOST_IOR), _within(surface.ior, MOST_IOR))
        if bumps := maps.get("normal"):
            self._add_normals(material, bumps)
        if shade := maps.get("occlusion"):
            self._add_occlusion(material, shade)
        if surface.alpha_cutoff:
            material |= {"alphaMode": "MASK", "alphaCutoff": _within(surface.alpha_cutoff, 1)}
        return material | ({"doubleSided": True} if surface.double_sided else {})

    def _add_emission(self, material: dict[str, Any], emission: list[float], glow: Map | None) -> None:
        """glTF's factor stops at 1, so the rest is a strength."""
        strength = max(*emission, 1)
        if glow:
            material["emissiveTexture"] = self._textures.use(glow.picture, glow.file.tiling)
        if any(emission):
            material["emissiveFactor"] = [channel / strength for channel in emission]
        if strength > 1:
            material.setdefault("extensions", {})["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}

    def _add_colour(self, material: dict[str, Any], opacity: float, colour: Map | None, cutout: Map | None) -> None:
        """glTF keeps a map of opacity in the alpha of the colour map."""
        surface = material[PBR]
        surface["baseColorFactor"][3] = opacity
        if opacity < 1:
            material["alphaMode"] = "BLEND"
        if cutout is None:
            if colour:
                surface["baseColorTexture"] = self._textures.use(colour.picture, colour.file.tiling)
            return
        shared = colour is not None and colour.picture == cutout.picture
        has_alpha = np.asarray(rgba_image(cutout.picture).getchannel("A")).min() < 255
        alpha = cutout.channel("A" if shared or has_alpha else "L")
        if shared and cutout.file.band in (None, "A") and not cutout.file.inverted:
            picture, tiling = cutout.picture, (colour or cutout).file.tiling
        else:
            base = rgba_image(colour.picture).convert("RGB") if colour else Image.new("RGB", (1, 1), "white")
            (base, alpha), tiling = self._aligned([base, alpha], [(colour or cutout).file.tiling, cutout.file.tiling])
            picture = as_png(f"{material['name']}_colour", Image.merge("RGBA", (*base.split(), alpha)))
        surface["baseColorTexture"] = self._textures.use(picture, tiling)
        counts = np.array(alpha.histogram())
        clear, partial = counts[:16].sum(), counts[16:240].sum()
        if clear and partial <= _MOST_PARTIAL * counts.sum():
            material.setdefault("alphaMode", "MASK")
        elif partial:
            material["alphaMode"] = "BLEND"

    def _add_roughness_metal(self, material: dict[str, Any], maps: dict[str, Map]) -> None:
        """glTF keeps roughness in the green of one picture, and metal in its blue."""
        if not maps:
            return
        picture, tiling = _already_packed(maps) or (None, Tiling())
        if picture is None or ("metal" not in maps and material[PBR]["metallicFactor"]):
            tilings = [each.file.tiling for each in maps.values()]
            images, tiling = self._aligned([each.channel("L") for each in maps.values()], tilings)
            bands, white = dict(zip(maps, images, strict=True)), Image.new("L", images[0].size, 255)
            packed = Image.merge("RGB", [white, bands.get("roughness", white), bands.get("metal", white)])
            picture = as_png(f"{material['name']}_roughness", packed)
        material[PBR]["metallicRoughnessTexture"] = self._textures.use(picture, tiling)

    def _add_normals(self, material: dict[str, Any], bumps: Map) -> None:
        """The same inputs are used for grey maps of height, which glTF has no place for."""
        red, _, blue, _ = ImageStat.Stat(rgba_image(bumps.picture)).mean
        if blue <= red + 40:
            self.dropped.append(f"the bump map {quoted(readable(file_name(bumps.file.name)))}")
            return
        picture = with_green_flipped(bumps.picture) if bumps.file.inverted else bumps.picture
        material["normalTexture"] = self._textures.use(picture, bumps.file.tiling)
        if math.isfinite(strength := bumps.file.factor[0]) and strength != 1:
            material["normalTexture"]["scale"] = strength

    def _add_occlusion(self, material: dict[str, Any], shade: Map) -> None:
        """glTF reads occlusion from the red."""
        in_red = shade.file.band in (None, "R") and not shade.file.inverted
        picture = shade.picture if in_red else as_png(f"{material['name']}_occlusion", shade.channel("L"))
        material["occlusionTexture"] = self._textures.use(picture, shade.file.tiling)
        if (strength := _within(shade.file.factor[0], 1)) != 1:
            material["occlusionTexture"]["strength"] = strength

    def _aligned(self, images: list[Image.Image], tilings: list[Tiling]) -> tuple[list[Image.Image], Tiling]:
        if not can_align(tilings):
            self.dropped.append("the separate placement of an opacity or metal map")
        return aligned(images, tilings)


def _of_tile(file: MapFile, name: str) -> MapFile:
    """A tile's UVs are outside the unit square, so its picture has to repeat."""
    return file._replace(name=name, tiling=Tiling(file.tiling.mapping))


def _already_packed(maps: dict[str, Map]) -> tuple[TextureImage, Tiling] | None:
    uses = {(each.picture, each.file.tiling) for each in maps.values()}
    in_place = all(each.file.band == _PACKED_BANDS[slot] and not each.file.inverted for slot, each in maps.items())
    return uses.pop() if in_place and len(uses) == 1 and "roughness" in maps else None


def _add_reflectance(material: dict[str, Any], factor: float, ior: float) -> None:
    """Only glTF's colour factor may be over 1."""
    if not math.isclose(factor, 1):
        specular = {"specularFactor": factor} if factor < 1 else {"specularColorFactor": [factor] * 3}
        material.setdefault("extensions", {})["KHR_materials_specular"] = specular
    if ior > 1 and round(ior, 4) not in _USUAL_IORS:
        material.setdefault("extensions", {})["KHR_materials_ior"] = {"ior": ior}


def _within(amount: float, most: float) -> float:
    return min(max(amount, 0), most) if math.isfinite(amount) else 0
