"""Reads the materials of an OBJ."""

import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageStat

from beastwright.core.sculpt.materials import PBR, Materials, Picture, in_order, matt
from beastwright.core.sculpt.paths import file_stem, plain_name
from beastwright.rig.importing.pictures import as_png, opened, picture_of
from beastwright.rig.importing.project import Project, contents
from beastwright.rig.importing.text import statements

_OPTIONS = re.compile(r"(?:-(?:[ost]|mm)(?:\s+[-+.\d]+){1,3}\s+|-[a-z]{2,8}\s+\S+\s+)*")


def read_materials(
    project: Project, libraries: Sequence[str], names: Sequence[str], coloured: bool, notes: list[str]
) -> Materials:
    """One for each name, even if its file is missing. On a mesh that is `coloured` by its vertices, they are white."""
    described: dict[str, tuple[Path, dict[str, str]]] = {}
    for library in libraries if project.materials else ():
        files = _libraries(project, library)
        if not files:
            notes.append(project.note("material file", _before_comment(library)))
        for file in files:
            fields: dict[str, str] = {}
            for _, key, rest in statements(io.BytesIO(contents(file) or b"")):
                if key == "newmtl":
                    described[rest] = file.parent, (fields := {})
                    described.setdefault(_uncommented(rest), described[rest])
                else:
                    fields[key.lower()] = rest
    album = _Album(project, notes)
    found = (described.get(name) or described.get(_uncommented(name), (project.mesh.parent, {})) for name in names)
    each = tuple(_material(plain_name(name), *entry, coloured, album) for name, entry in zip(names, found, strict=True))
    return Materials(each, in_order(tuple(album.pictures)), (), tuple(album.pictures))


def _uncommented(text: str) -> str:
    return text.partition("#")[0].strip()


def _before_comment(text: str) -> str:
    """Keeps a `#` that is within a word."""
    return re.split(r"\s#", text)[0].strip()


def _libraries(project: Project, line: str) -> list[Path]:
    """The line is one name with spaces in it, or several. A renamed pair of files still find each other."""
    for names in ([line], [_uncommented(line)], line.split(), [project.mesh.stem + ".mtl"]):
        if files := [file for name in names if (file := project.find(name))]:
            return files
    return []


class _Album:
    """Reads each picture once."""

    def __init__(self, project: Project, notes: list[str]) -> None:
        self.pictures: list[Picture] = []
        self._read: dict[tuple[Path, str], Picture | None] = {}
        self._project, self._notes = project, notes

    def read(self, folder: Path, line: str | None) -> Picture | None:
        if not line:
            return None
        name = _OPTIONS.sub("", line, count=1)
        if (folder, name) not in self._read:
            data = self._project.read(name, folder) or self._project.read(_uncommented(name), folder)
            self._read[folder, name] = picture_of(file_stem(_before_comment(name)), data)
            if self._read[folder, name] is None:
                self._notes.append(self._project.note("texture", _before_comment(name)))
        return self._read[folder, name]

    def use(self, picture: Picture) -> dict[str, int]:
        if picture not in self.pictures:
            self.pictures.append(picture)
        return {"index": self.pictures.index(picture)}


def _material(name: str, folder: Path, fields: dict[str, str], coloured: bool, album: _Album) -> dict[str, Any]:
    def numbers(key: str, default: float, count: int = 1, most: float = 1.0) -> list[float]:
        try:
            values = [float(word) for word in _uncommented(fields.get(key, "")).split()]
        except ValueError:
            values = []
        held = [min(max(value, 0), most) for value in values if math.isfinite(value)]
        return ((held or [default]) * count)[:count]

    def picture(*keys: str) -> Picture | None:
        return album.read(folder, next((fields[key] for key in keys if key in fields), None))

    colour_map, glow_map = picture("map_kd"), picture("map_ke")
    roughness = numbers("pr", 1 - math.sqrt(numbers("ns", 90, most=1000)[0] / 1000))[0]  # as Blender reads Ns
    material = matt(name, (1, 1, 1) if coloured or colour_map else tuple(numbers("kd", 0.4, 3)), roughness)
    surface = material[PBR]
    surface["metallicFactor"] = numbers("pm", numbers("ka", 0)[0] * (fields.get("illum") == "3"))[0]  # Blender's way
    surface["baseColorFactor"][3] = numbers("d", 1)[0] or 1  # some programs write 0 for solid
    if surface["baseColorFactor"][3] < 1 or "map_d" in fields:
        material["alphaMode"] = "BLEND"
    if colour_map:
        surface["baseColorTexture"] = album.use(colour_map)
    if glow_map:
        material |= {"emissiveTexture": album.use(glow_map), "emissiveFactor": [1, 1, 1]}
    elif any(glow := numbers("ke", 0, 3)):
        material["emissiveFactor"] = glow
    if (bumps := picture("norm", "map_bump", "bump")) and _holds_normals(bumps):
        material["normalTexture"] = album.use(bumps)
    maps = {"roughnessFactor": picture("map_pr", "map_ns"), "metallicFactor": picture("map_pm", "map_refl")}
    if any(maps.values()):
        surface |= {factor: 1 for factor, given in maps.items() if given}
        surface["metallicRoughnessTexture"] = album.use(_packed(name, *maps.values()))
    return material


def _holds_normals(picture: Picture) -> bool:
    """The same keyword is used for grey maps of height, which glTF has no place for."""
    image = opened(picture.data)
    red, _, blue = ImageStat.Stat(image.convert("RGB")).mean if image else (0, 0, 0)
    return blue > red + 40


def _packed(name: str, roughness: Picture | None, metal: Picture | None) -> Picture:
    images = [opened(picture.data) if picture else None for picture in (None, roughness, metal)]
    size = max(image.size for image in images if image)
    bands = [image.convert("L").resize(size) if image else Image.new("L", size, 255) for image in images]
    return as_png(f"{name}_roughness", Image.merge("RGB", bands))
