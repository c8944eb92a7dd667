"""Parses the texture statements of an MTL file, and converts them to glTF textures."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from beastwright.core.mesh_asset.materials import Materials, TextureImage
from beastwright.core.mesh_asset.texture_mapping import CLAMP
from beastwright.rig.importers.images import named_picture, rgba_image
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.udim import Tile, tile_names

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_WORDED = "blendu|blendv|cc|clamp|imfchan|type|texres|colorspace"
_OPTION = re.compile(
    rf"(?:^|\s)-(?:(o|s|t|mm|bm|boost)((?:\s+{_NUMBER}){{1,3}})|({_WORDED})\s+(\S+))(?=\s|$)", re.IGNORECASE
)
_LARGEST_TILED = 4096  # pixels


class Tiling(NamedTuple):
    """Takes a UV to a place in the picture. Both are from the top left, as in glTF."""

    offset: tuple[float, float] = (0, 0)
    scale: tuple[float, float] = (1, 1)
    clamped: bool = False


class Statement(NamedTuple):
    file: str
    options: dict[str, str]

    def numbers(self, option: str, *defaults: float) -> list[float]:
        given = [min(max(float(word), -1e6), 1e6) for word in self.options.get(option, "").replace(",", ".").split()]
        return [*given, *defaults[len(given) :]][: len(defaults)]

    @property
    def tiling(self) -> Tiling:
        (left, bottom), (across, up) = self.numbers("o", 0, 0), self.numbers("s", 1, 1)
        across, up = across or 1, up or 1
        return Tiling((left, 1 - up - bottom), (across, up), self.options.get("clamp") == "on")


class Map(NamedTuple):
    picture: TextureImage
    statement: Statement

    def channel(self, default: str) -> Image.Image:
        """Returns the channel that `-imfchan` names: r, g, b, m for alpha, or l for luminance."""
        band = {"r": "R", "g": "G", "b": "B", "m": "A"}.get(self.statement.options.get("imfchan", default))
        return rgba_image(self.picture).getchannel(band) if band else rgba_image(self.picture).convert("L")


def parsed(line: str) -> Statement:
    """Options may stand before or after the file's name."""
    options = {(found[1] or found[3]).lower(): (found[2] or found[4]).lower() for found in _OPTION.finditer(line)}
    return Statement(_OPTION.sub("", line).strip(), options)


class Textures:
    """Reads each picture once, and numbers those that materials use."""

    def __init__(self, project: Project, notes: list[str]) -> None:
        self._project, self._notes = project, notes
        self._read: dict[tuple[Path, str], TextureImage | None] = {}
        self._pictures: dict[TextureImage, int] = {}
        self._textures: dict[tuple[int, bool], int] = {}

    def tile_names(self, folder: Path, name: str, tiles: Sequence[Tile]) -> dict[Tile, str] | None:
        project = self._project
        return tile_names(name, tiles, lambda each: bool(project.find(each, folder) or project.refused(each)))

    def read(self, folder: Path, statement: Statement) -> Map | None:
        name = statement.file
        if (folder, name) not in self._read:
            self._read[folder, name] = named_picture(self._project, name, folder)
            if self._read[folder, name] is None:
                self._notes.append(self._project.note("texture", name))
        picture = self._read[folder, name]
        return Map(picture, statement) if picture else None

    def use(self, picture: TextureImage, tiling: Tiling) -> dict[str, Any]:
        source = self._pictures.setdefault(picture, len(self._pictures))
        use: dict[str, Any] = {"index": self._textures.setdefault((source, tiling.clamped), len(self._textures))}
        if (tiling.offset, tiling.scale) != ((0, 0), (1, 1)):
            use["extensions"] = {"KHR_texture_transform": {"offset": [*tiling.offset], "scale": [*tiling.scale]}}
        return use

    def materials(self, each: Sequence[dict[str, Any]]) -> Materials:
        textures = tuple(
            {"source": source, "sampler": 0} if clamped else {"source": source} for source, clamped in self._textures
        )
        clamp = {"wrapS": CLAMP, "wrapT": CLAMP}
        samplers = (clamp,) if any("sampler" in texture for texture in textures) else ()
        return Materials(tuple(each), textures, samplers, tuple(self._pictures))


def aligned(images: Sequence[Image.Image], tilings: Sequence[Tiling]) -> tuple[list[Image.Image], Tiling]:
    """Resamples images to one size and one tiling, so that they can be the channels of one picture."""
    tiling = tilings[0]
    if len(set(tilings)) > 1:
        images, tiling = list(map(_tiled, images, tilings)), Tiling()
    size = max(image.width for image in images), max(image.height for image in images)
    return [image.resize(size, Image.Resampling.BILINEAR) for image in images], tiling


def _tiled(image: Image.Image, tiling: Tiling) -> Image.Image:
    """Returns the image as it appears over the unit square of UV space."""
    pixels = np.asarray(image)
    for axis, size, offset, scale in zip((1, 0), image.size, tiling.offset, tiling.scale, strict=True):
        count = max(size, min(round(size * abs(scale)), _LARGEST_TILED))
        places = np.floor(((np.arange(count) + 0.5) / count * scale + offset) * size).astype(int)
        pixels = pixels.take(places.clip(0, size - 1) if tiling.clamped else places % size, axis)
    return Image.fromarray(pixels)
