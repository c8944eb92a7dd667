"""Finds the pictures that a file's materials name, and makes glTF textures of them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL import Image, ImageChops

from beastwright.core.mesh_asset.materials import Materials, TextureImage
from beastwright.core.mesh_asset.strip_paths import file_stem
from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR, REPEAT, UvMapping
from beastwright.rig.importers.images import picture_of, rgba_image
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.text_lines import readable

_LARGEST_TILED = 4096  # pixels
_FURTHEST = 1e6  # in UV space


class PictureSource(Protocol):
    def names(self, name: str) -> bool:
        """Returns whether the name stands for a file, even one that may not be read."""

    def read(self, name: str) -> bytes | None: ...


class Folder(NamedTuple):
    """Names are relative to this folder of a project."""

    project: Project
    path: Path

    def names(self, name: str) -> bool:
        return bool(self.project.find(name, self.path) or self.project.refused(name))

    def read(self, name: str) -> bytes | None:
        return self.project.read(name, self.path)


class Tiling(NamedTuple):
    """Takes a UV to a place in the picture. Both are from the top left, as in glTF."""

    mapping: UvMapping = UvMapping()
    wrap: tuple[int, int] = (REPEAT, REPEAT)


def mapping_from_below(
    offset: Sequence[float], scale: Sequence[float], rotation: float = 0, uv_set: int = 0
) -> UvMapping:
    """Converts a transform of UVs that start at the bottom left. It scales, turns anticlockwise, and then shifts."""
    left, bottom, across, up, rotation = (
        min(max(each, -_FURTHEST), _FURTHEST) if math.isfinite(each) else 0 for each in (*offset, *scale, rotation)
    )
    across, up = across or 1, up or 1
    corner = left - up * math.sin(rotation), 1 - up * math.cos(rotation) - bottom
    return UvMapping(uv_set, corner, rotation, (across, up))


class MapFile(NamedTuple):
    """A material's use of a picture, which has not been read yet."""

    source: PictureSource
    name: str
    tiling: Tiling = Tiling()
    band: str | None = None
    """A map of one amount is in the band R, G, B, A or L, if the file says so."""
    factor: tuple[float, float, float] = (1, 1, 1)
    """This multiplies the picture. A map of one amount or of normals takes only the first."""
    inverted: bool = False
    """The amount is 1 less the picture's. In a normal map, green points down."""


class Map(NamedTuple):
    picture: TextureImage
    file: MapFile

    def channel(self, default: str) -> Image.Image:
        image, band = rgba_image(self.picture), self.file.band or default
        channel = image.convert("L") if band == "L" else image.getchannel(band)
        return ImageChops.invert(channel) if self.file.inverted else channel


class Textures:
    """Reads each picture once, and numbers those that materials use."""

    def __init__(self, project: Project, notes: list[str]) -> None:
        self._project, self._notes = project, notes
        self._read: dict[tuple[PictureSource, str], TextureImage | None] = {}
        self._pictures: dict[TextureImage, int] = {}
        self._textures: dict[tuple[int, tuple[int, int]], int] = {}

    def read(self, file: MapFile) -> Map | None:
        if (key := (file.source, file.name)) not in self._read:
            self._read[key] = picture_of(readable(file_stem(file.name)), file.source.read(file.name))
            if self._read[key] is None:
                self._notes.append(self._project.note("texture", file.name))
        picture = self._read[key]
        return Map(picture, file) if picture else None

    def use(self, picture: TextureImage, tiling: Tiling) -> dict[str, Any]:
        source, mapping = self._pictures.setdefault(picture, len(self._pictures)), tiling.mapping
        use: dict[str, Any] = {"index": self._textures.setdefault((source, tiling.wrap), len(self._textures))}
        if mapping.uv_set:
            use["texCoord"] = mapping.uv_set
        if mapping != UvMapping(mapping.uv_set):
            transform: dict[str, Any] = {"offset": [*mapping.offset], "scale": [*mapping.scale]}
            turn = {"rotation": mapping.rotation} if mapping.rotation else {}
            use["extensions"] = {"KHR_texture_transform": transform | turn}
        return use

    def materials(self, each: Sequence[dict[str, Any]]) -> Materials:
        wraps = list(dict.fromkeys(wrap for _, wrap in self._textures if wrap != Tiling().wrap))
        textures = tuple(
            {"source": source} | ({"sampler": wraps.index(wrap)} if wrap in wraps else {})
            for source, wrap in self._textures
        )
        samplers = tuple({"wrapS": across, "wrapT": down} for across, down in wraps)
        return Materials(tuple(each), textures, samplers, tuple(self._pictures))


def can_align(tilings: Sequence[Tiling]) -> bool:
    """Pictures that are turned differently, or that lie on different UV sets, cannot be resampled into one."""
    mappings = {tiling.mapping for tiling in tilings}
    return len(mappings) == 1 or (len({m.uv_set for m in mappings}) == 1 and not any(m.rotation for m in mappings))


def aligned(images: Sequence[Image.Image], tilings: Sequence[Tiling]) -> tuple[list[Image.Image], Tiling]:
    """Resamples images to one size and one tiling, so that they can be the channels of one picture."""
    tiling = tilings[0]
    if len(set(tilings)) > 1 and can_align(tilings) and not tiling.mapping.rotation:
        images, tiling = list(map(_tiled, images, tilings)), Tiling(UvMapping(tiling.mapping.uv_set))
    size = max(image.width for image in images), max(image.height for image in images)
    return [image.resize(size, Image.Resampling.BILINEAR) for image in images], tiling


def _tiled(image: Image.Image, tiling: Tiling) -> Image.Image:
    """Returns the image as it appears over the unit square of UV space."""
    pixels, mapping = np.asarray(image), tiling.mapping
    for axis, size, offset, scale, wrap in zip(
        (1, 0), image.size, mapping.offset, mapping.scale, tiling.wrap, strict=True
    ):
        count = max(size, min(round(size * abs(scale)), _LARGEST_TILED))
        places = np.floor(((np.arange(count) + 0.5) / count * scale + offset) * size).astype(int)
        if wrap == MIRROR:
            places = np.where(places // size % 2, -1 - places, places)
        pixels = pixels.take(places.clip(0, size - 1) if wrap == CLAMP else places % size, axis)
    return Image.fromarray(pixels)
