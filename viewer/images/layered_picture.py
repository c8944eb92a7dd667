"""Gathers the tiles of a picture's passes into the layers of a file for painting over."""

from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO

import numpy as np
from PIL import Image

from beastwright.viewer.images.part_masks import id_colour
from beastwright.viewer.images.psd import MULTIPLY, NORMAL, PsdLayer, write_psd
from beastwright.viewer.images.tiled_image import TiledImage

_CLEAR, _WHITE = (0, 0, 0, 0), (255, 255, 255)
_PART_MASKS, _PART_IDS = "Part masks", "Part IDs"
_FROM_THE_TOP = (
    "Names", "Line", _PART_MASKS, _PART_IDS, "Normals", "Depth", "Silhouette", "Clay", "Beauty", "Shadow", "Floor",
    "Background",
)  # fmt: skip
_MULTIPLIED = ("Line", "Shadow", "Floor")


class LayeredPicture:
    def __init__(self, scratch: BinaryIO, size: tuple[int, int], page: tuple[int, int, int], transparent: bool) -> None:
        """The colour of the `page` shows between cells."""
        self._scratch, self._size, self._transparent = scratch, size, transparent
        self._layers = {"Background": TiledImage(scratch, size, (*page, 255))}
        self._merged = TiledImage(scratch, size, (*_WHITE, 0) if transparent else (*page, 255))
        self._masks: dict[tuple[int, str], dict[str, TiledImage]] = {}
        self._colours: dict[str, tuple[int, int, int]] = {}

    def paste(self, passes: Mapping[str, Image.Image], merged: Image.Image, corner: tuple[int, int]) -> None:
        """A grey pass is the alpha of a black layer."""
        for name, tile in passes.items():
            self._layer(name).paste(tile, corner)
        on_white = Image.alpha_composite(Image.new("RGBA", merged.size, _WHITE), merged)
        on_white.putalpha(merged.getchannel("A"))
        self._merged.paste(on_white, corner)

    def name_parts(self, parts: Sequence[str]) -> None:
        """Parts of one name have one colour in every creature."""
        for part in parts:
            self._colours.setdefault(part, id_colour(len(self._colours)))

    def paste_masks(self, creature: tuple[int, str], masks: Mapping[str, Image.Image], corner: tuple[int, int]) -> None:
        """A creature is a number and a name. In the layer of IDs, a pixel goes wholly to the part with most of it."""
        if not masks:
            return
        size = next(iter(masks.values())).size
        ids, most = Image.new("RGBA", size), np.zeros(size[::-1], np.uint8)
        for part, mask in masks.items():
            colour = self._colours[part]
            empty = TiledImage(self._scratch, self._size, (*colour, 0))
            self._masks.setdefault(creature, {}).setdefault(part, empty).paste(mask, corner)
            share = np.asarray(mask)
            ids.paste((*colour, 255), mask=Image.fromarray(share > most))
            most = np.maximum(most, share)
        self._layer(_PART_IDS).paste(ids, corner)

    def write(self, file: BinaryIO, shown: Sequence[str]) -> Iterator[float]:
        """Only the layers that are `shown` are visible."""
        groups = [
            PsdLayer(name, [PsdLayer(part, mask) for part, mask in sorted(masks.items())])
            for (_, name), masks in self._masks.items()
        ]
        contents = {**self._layers, _PART_MASKS: groups[0].content if len(groups) == 1 else groups}
        layers = [
            PsdLayer(name, contents[name], name in shown, MULTIPLY if name in _MULTIPLIED else NORMAL)
            for name in _FROM_THE_TOP
            if name in contents
        ]
        return write_psd(file, layers, self._merged, self._transparent)

    def _layer(self, name: str) -> TiledImage:
        return self._layers.setdefault(name, TiledImage(self._scratch, self._size, _CLEAR))
