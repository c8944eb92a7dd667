"""A large RGBA image that is kept as tiles in a scratch file, so that many need little memory."""

import os
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

PixelBox = tuple[int, int, int, int]
"""The left, top, right and bottom, as in Pillow."""


class _StoredTile(NamedTuple):
    box: PixelBox
    offsets: dict[int, int]
    """Each channel that is stored starts at this place in the file."""


class TiledImage:
    def __init__(self, scratch: BinaryIO, size: tuple[int, int], fill: tuple[int, int, int, int]) -> None:
        """Images may share the `scratch` file. Where there is no tile, the image has the colour `fill`."""
        self._scratch, self.size, self._fill = scratch, size, fill
        self._tiles: list[_StoredTile] = []

    def paste(self, tile: Image.Image, corner: tuple[int, int]) -> None:
        """The tile is RGBA, or is grey and gives only the alpha."""
        if not (box := tile.getbbox()):
            return
        bands, offsets = tile.crop(box).split(), {}
        for channel, band in enumerate(bands, 4 - len(bands)):
            offsets[channel] = self._scratch.seek(0, os.SEEK_END)
            self._scratch.write(band.tobytes())
        (x, y), (left, top, right, bottom) = corner, box
        self._tiles.append(_StoredTile((x + left, y + top, x + right, y + bottom), offsets))

    @property
    def box(self) -> PixelBox | None:
        """Return the box round all that is not transparent, or None if there is nothing."""
        if self._fill[3]:
            return 0, 0, *self.size
        if not self._tiles:
            return None
        lefts, tops, rights, bottoms = zip(*(tile.box for tile in self._tiles), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def channel(self, index: int, box: PixelBox) -> NDArray[np.uint8]:
        """The box must hold every tile."""
        x, y = box[:2]
        values = np.full((box[3] - y, box[2] - x), self._fill[index], np.uint8)
        for (left, top, right, bottom), offsets in self._tiles:
            if index in offsets:
                self._scratch.seek(offsets[index])
                area = values[top - y : bottom - y, left - x : right - x]
                area[:] = np.frombuffer(self._scratch.read(area.size), np.uint8).reshape(area.shape)
        return values
