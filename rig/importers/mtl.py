"""Reads the materials of an OBJ."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageStat

from beastwright.core.errors import quoted
from beastwright.core.mesh_asset.materials import PBR, Materials, matt
from beastwright.core.mesh_asset.strip_paths import file_name, plain_name
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.images import as_png, rgba_image
from beastwright.rig.importers.mtl_maps import Map, Statement, Textures, aligned, parsed
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.text_lines import encoding_advice, readable, same_names, statements
from beastwright.rig.importers.udim import LAST_TILE

_SLOTS = {
    "colour": ("map_kd",),
    "opacity": ("map_d", "map_tr", "map_opacity"),
    "emission": ("map_ke", "map_emissive"),
    "normal": ("norm", "map_kn", "map_normal", "map_norm", "map_bump", "bump"),
    "roughness": ("map_pr", "map_ns"),
    "metal": ("map_pm", "map_refl"),
}
_OTHER_MAPS = ("bump", "disp", "decal", "refl")
_UNUSED_AMOUNTS = {"ps": "sheen", "pc": "clear coat", "aniso": "anisotropy"}
_USUAL_KS = 0.5
_USUAL_IORS = (1.45, 1.5)  # Blender's default and glTF's
_MOST_IOR = 10  # the limit of the MTL format
_MOST_EMISSION = 1e6
_MOST_PARTIAL = 0.1  # the fraction of a cut-out's pixels that its soft edges may take


class _Definition(NamedTuple):
    folder: Path
    fields: dict[str, str]  # The keys are keywords in lower case.


class MaterialReader:
    """Gathers what is wrong with the files in `notes`, and what they hold that glTF has no place for in `dropped`."""

    def __init__(self, project: Project, libraries: Sequence[str], coloured: bool) -> None:
        """On a mesh that is `coloured` by its vertices, materials are white."""
        self.notes: list[str] = []
        self.dropped: list[str] = []
        self.gave_colour = False  # It is set when any material takes its colour from `Kd`.
        self._project, self._coloured = project, coloured
        self._textures = Textures(project, self.notes)
        self._defined: dict[str, _Definition] = {}
        self._each: list[dict[str, Any]] = []
        for library in dict.fromkeys(libraries) if project.materials else ():
            files = _libraries(project, library)
            if not files:
                self.notes.append(project.note("material file", _before_comment(library)))
            for file in files:
                self._read_library(file)
        self._all_read = project.materials and not self.notes

    def add(self, name: str, centres: Floats) -> Ints:
        """Returns the material of each face that uses `name`, given the faces' centres (f, 2) in OBJ's UV space.

        A UDIM set gives one material for each tile. A name that no file defines gets a plain material.
        """
        folder, fields = self._definition(name)
        wanted = self._statements(fields)
        cells = np.floor(centres).clip(0, LAST_TILE).astype(int)
        _, firsts, tile_of_face = np.unique(cells @ (1, 10), return_index=True, return_inverse=True)
        tiles = [(u, v) for u, v in cells[firsts].tolist()]
        sets = {slot: self._textures.tile_names(folder, each.file, tiles) for slot, each in wanted.items()}
        if not any(sets.values()):
            tiles, tile_of_face = tiles[:1], np.zeros(len(centres), int)
        first = len(self._each)
        for u, v in tiles:
            files = {
                slot: each._replace(file=(sets[slot] or {}).get((u, v), each.file)) for slot, each in wanted.items()
            }
            maps = {slot: found for slot, each in files.items() if (found := self._textures.read(folder, each))}
            title = readable(plain_name(name))
            self._each.append(self._material(f"{title}.{1001 + u + 10 * v}" if len(tiles) > 1 else title, fields, maps))
        return first + tile_of_face

    def materials(self) -> Materials:
        return self._textures.materials(self._each)

    def _read_library(self, file: Path) -> None:
        fields: dict[str, str] = {}
        try:
            for _, key, rest in statements(file):
                if key.lower() == "newmtl":
                    self._defined[rest] = _Definition(file.parent, fields := {})
                    self._defined.setdefault(_before_comment(rest), self._defined[rest])
                else:
                    fields[key.lower()] = rest
            if advice := encoding_advice(file):
                self.notes.append(f"The material file {quoted(readable(file.name))} cannot be read.{advice}")
        except OSError:
            self.notes.append(self._project.note("material file", file.name))

    def _definition(self, name: str) -> _Definition:
        for spelling in (name, _before_comment(name)):
            for known in [spelling] if spelling in self._defined else same_names(spelling, self._defined):
                return self._defined[known]
        if self._all_read and name not in ("", "(null)", "None"):  # Blender's names for no material
            self.notes.append(f"The material {quoted(readable(plain_name(name)))} is not in any material file.")
        return _Definition(self._project.mesh.parent, {})

    def _statements(self, fields: dict[str, str]) -> dict[str, Statement]:
        known = {key for keys in _SLOTS.values() for key in keys}
        given = {
            key: statement
            for key, line in fields.items()
            if key.startswith("map_") or key in known or key in _OTHER_MAPS
            if (statement := parsed(_before_comment(line))).file
        }
        wanted = {slot: given[key] for slot, keys in _SLOTS.items() for key in reversed(keys) if key in given}
        used = {statement.file for statement in wanted.values()}
        for key, statement in given.items():
            # Exporters repeat the colour map as map_Ka, and one map under several names for its slot.
            if statement.file not in used or key not in {*known, "map_ka"}:
                self.dropped.append(f"{file_name(key)} {quoted(readable(file_name(statement.file)))}")
            elif statement.numbers("mm", 0, 1) != [0, 1] or any(statement.numbers("t", 0, 0)):
                self.dropped.append(f"the -mm or -t option of {file_name(key)}")
        return wanted

    def _numbers(self, fields: dict[str, str], key: str, default: float, most: float = 1.0) -> list[float]:
        """Returns three numbers. A single number is repeated."""
        words = fields.get(key, "").partition("#")[0].replace(",", ".").replace("-halo", "").split()
        try:
            values = [float(word) for word in words]
        except ValueError:
            values = []
            self.dropped.append(f"the value {quoted(readable(file_name(fields[key])))} of {key}")
        clamped = [min(max(value, 0), most) for value in values if math.isfinite(value)]
        return ((clamped or [default]) * 3)[:3]

    def _material(self, name: str, fields: dict[str, str], maps: dict[str, Map]) -> dict[str, Any]:
        def number(key: str, default: float, most: float = 1.0) -> float:
            return self._numbers(fields, key, default, most)[0]

        # Ns, and Ka as metal under illumination model 3, are read as Blender reads them.
        roughness = number("pr", 1 - math.sqrt(number("ns", 90, 1000) / 1000))
        colour = [1.0] * 3
        if not self._coloured and "colour" not in maps:
            colour = self._numbers(fields, "kd", 0.4)
            self.gave_colour |= "kd" in fields
        material = matt(name, tuple(colour), roughness)
        material[PBR]["metallicFactor"] = number("pm", number("ka", 0) if fields.get("illum") == "3" else 0)
        self._add_colour(material, self._opacity(fields), maps.get("colour"), maps.get("opacity"))
        self._add_roughness_metal(material, {slot: maps[slot] for slot in ("roughness", "metal") if slot in maps})
        self._add_emission(material, self._numbers(fields, "ke", 0, _MOST_EMISSION), maps.get("emission"))
        _add_reflectance(material, sum(self._numbers(fields, "ks", _USUAL_KS)) / 3, number("ni", 1, _MOST_IOR))
        if bumps := maps.get("normal"):
            self._add_normals(material, bumps)
        self.dropped += [what for key, what in _UNUSED_AMOUNTS.items() if number(key, 0)]
        if len(set(self._numbers(fields, "ks", 0))) > 1:
            self.dropped.append("the tint of highlights")
        if len(set(self._numbers(fields, "tf", 1))) > 1:
            self.dropped.append("the tint of transparency")
        return material

    def _add_emission(self, material: dict[str, Any], emission: list[float], glow: Map | None) -> None:
        """glTF's factor stops at 1, so the rest is a strength."""
        strength = max(*emission, 1)
        if glow:
            material["emissiveTexture"] = self._textures.use(glow.picture, glow.statement.tiling)
            material["emissiveFactor"] = [1, 1, 1]
        elif any(emission):
            material["emissiveFactor"] = [channel / strength for channel in emission]
        if strength > 1:
            material.setdefault("extensions", {})["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}

    def _opacity(self, fields: dict[str, str]) -> float:
        """Programs disagree on which end of `d` and `Tr` is solid, so either end is. Maya writes only `Tf`."""
        amounts = [self._numbers(fields, "d", 1)[0], 1 - self._numbers(fields, "tr", 0)[0]]
        if not fields.keys() & {"d", "tr"}:
            amounts = [sum(self._numbers(fields, "tf", 1)) / 3]
        return next((amount for amount in amounts if 0 < amount < 1), 1)

    def _add_colour(self, material: dict[str, Any], opacity: float, colour: Map | None, cutout: Map | None) -> None:
        """glTF keeps a map of opacity in the alpha of the colour map."""
        surface = material[PBR]
        surface["baseColorFactor"][3] = opacity
        if opacity < 1:
            material["alphaMode"] = "BLEND"
        if cutout is None:
            if colour:
                surface["baseColorTexture"] = self._textures.use(colour.picture, colour.statement.tiling)
            return
        shared = colour is not None and colour.picture == cutout.picture
        has_alpha = np.asarray(rgba_image(cutout.picture).getchannel("A")).min() < 255
        alpha = cutout.channel("m" if shared or has_alpha else "l")
        if shared and "imfchan" not in cutout.statement.options:
            picture, tiling = cutout.picture, (colour or cutout).statement.tiling
        else:
            base = rgba_image(colour.picture).convert("RGB") if colour else Image.new("RGB", (1, 1), "white")
            tilings = [(colour or cutout).statement.tiling, cutout.statement.tiling]
            (base, alpha), tiling = aligned([base, alpha], tilings)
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
        tilings = [each.statement.tiling for each in maps.values()]
        images, tiling = aligned([each.channel("l") for each in maps.values()], tilings)
        bands, white = dict(zip(maps, images, strict=True)), Image.new("L", images[0].size, 255)
        packed = Image.merge("RGB", [white, bands.get("roughness", white), bands.get("metal", white)])
        surface = material[PBR]
        surface |= {{"roughness": "roughnessFactor", "metal": "metallicFactor"}[slot]: 1 for slot in maps}
        picture = as_png(f"{material['name']}_roughness", packed)
        surface["metallicRoughnessTexture"] = self._textures.use(picture, tiling)

    def _add_normals(self, material: dict[str, Any], bumps: Map) -> None:
        """The same keywords are used for grey maps of height, which glTF has no place for."""
        red, _, blue, _ = ImageStat.Stat(rgba_image(bumps.picture)).mean
        if blue <= red + 40:
            self.dropped.append(f"the bump map {quoted(readable(file_name(bumps.statement.file)))}")
            return
        material["normalTexture"] = self._textures.use(bumps.picture, bumps.statement.tiling)
        if (strength := bumps.statement.numbers("bm", 1)[0]) != 1:
            material["normalTexture"]["scale"] = strength


def _add_reflectance(material: dict[str, Any], ks: float, ior: float) -> None:
    """`Ks` is read as Blender reads it. Only glTF's colour factor may be over 1."""
    if not math.isclose(ks, _USUAL_KS):
        factor = ks / _USUAL_KS
        specular = {"specularFactor": factor} if factor < 1 else {"specularColorFactor": [factor] * 3}
        material.setdefault("extensions", {})["KHR_materials_specular"] = specular
    if ior > 1 and ior not in _USUAL_IORS:
        material.setdefault("extensions", {})["KHR_materials_ior"] = {"ior": ior}


def _before_comment(text: str) -> str:
    """Keeps a `#` that is within a word, or that starts a number as in `Material #25`."""
    return re.split(r"\s#(?!\d)", text)[0].strip()


def _libraries(project: Project, line: str) -> list[Path]:
    """The line is one name with spaces in it, or several. A renamed pair of files still find each other."""
    for names in ([line], [line.partition("#")[0]], line.split(), [project.mesh.stem + ".mtl"]):
        if files := [file for name in names if (file := project.find(name))]:
            return files
    return []
