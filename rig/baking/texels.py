"""Finds the point of a mesh that each pixel of its textures shows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_array

from beastwright.core.skin.mesh import Mesh, triangulated
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.skinned_mesh import SkinnedMesh

_OVERLAP = 2  # An island's values are extrapolated for this many pixels past its edge, and then repeated.
_STRIP = 32  # A picture is worked through in strips of so many rows, which keeps temporary arrays small.


class TexelGrid:
    """Numbers the texels, which are the pixels on an island or just outside it, row by row.

    It holds little, and works out the numbers of a few rows when they are asked for.
    """

    def __init__(self, near: NDArray[np.bool_]) -> None:
        self.side, self._bits = len(near), np.packbits(near, axis=1)
        self._firsts = np.append(0, np.bitwise_count(self._bits).sum(axis=1, dtype=int).cumsum())
        self.count = int(self._firsts[-1])
        numbers = np.concatenate([self._numbers(strip)[1][::2, ::2].copy() for strip in _strips(self.side)])
        nearest = distance_transform_edt(~near[::2, ::2], return_distances=False, return_indices=True)
        self._nearest = np.concatenate([numbers[*nearest[:, strip]] for strip in _strips(len(numbers))])

    def rows_of(self, batch: slice) -> slice:
        start, stop, _ = batch.indices(self.count)
        return slice(int(self._firsts.searchsorted(start, "right")) - 1, int(self._firsts.searchsorted(stop)))

    def pixels(self, batch: slice = slice(None)) -> Ints:
        """Return the places of some texels in the flattened picture."""
        rows, (start, stop, _) = self.rows_of(batch), batch.indices(self.count)
        first = int(self._firsts[rows.start])
        return np.flatnonzero(self._near(rows))[start - first : stop - first] + int(rows.start) * self.side

    def sources(self, rows: slice) -> Ints:
        """Return the texel that each pixel of these rows shows: itself, or about the nearest."""
        near, numbers = self._numbers(rows)
        halves = np.arange(rows.start, rows.start + len(near)) // 2
        return np.where(near, numbers, self._nearest[halves].repeat(2, axis=1))

    def filled(self, values: NDArray[np.generic]) -> NDArray[np.generic]:
        """Spread a value for each texel over the whole picture."""
        whole = np.empty((self.side, self.side, *values.shape[1:]), values.dtype)
        for strip in _strips(self.side):
            whole[strip] = values.take(self.sources(strip), axis=0)
        return whole

    def image(self, channels: NDArray[np.uint8]) -> Image.Image:
        """Spread the texels' red, green and blue (3, n) over a picture, with no array as large as that."""
        image = Image.new("RGB", (self.side, self.side), None)
        for strip in _strips(self.side):
            sources = self.sources(strip).astype(int)
            bands = [Image.fromarray(channel.take(sources)) for channel in channels]
            image.paste(Image.merge("RGB", bands), (0, strip.start))
        return image

    def _near(self, rows: slice) -> NDArray[np.bool_]:
        return np.unpackbits(self._bits[rows], axis=1, count=self.side).view(bool)

    def _numbers(self, rows: slice) -> tuple[NDArray[np.bool_], Ints]:
        """Return which pixels of these rows are texels, and the numbers of those."""
        near = self._near(rows)
        numbers, first = np.zeros(near.shape, np.int32), self._firsts[rows.start]
        numbers[near] = np.arange(first, self._firsts[rows.start + len(near)], dtype=np.int32)
        return near, numbers


class Texels:
    def __init__(self, mesh: Mesh, uvs: Floats, side: int) -> None:
        """Each corner of each triangle has its `uvs` (f, 3, 2)."""
        self._mesh, self.side = mesh, side
        corners = uvs * side - 0.5
        drawn = _drawn(corners, side)
        near = drawn > 0
        self.faces: Ints = drawn[near] - 1
        """Each texel shows this triangle."""
        del drawn
        self.grid = TexelGrid(near)
        self._firsts, sides = corners[:, 0].T.astype(np.float32, order="C"), corners[:, 1:] - corners[:, :1]
        (ax, ay), (bx, by) = sides.transpose(1, 2, 0)
        doubled = ax * by - ay * bx
        self.inverses = (np.array([[by, -bx], [-ay, ax]]) * doubled / (doubled**2 + 1e-12)).astype(np.float32)
        """These (2, 2, f) take a step across and down a picture to one along a face's first and second sides."""

    @classmethod
    def of(cls, skin: SkinnedMesh, side: int) -> "Texels":
        assert skin.cage
        return cls(skin.mesh, triangulated(skin.cage.uvs(skin.level)), side)

    def points(self, batch: slice = slice(None)) -> csr_array:
        """Return some of the texels as weighted means of the mesh's vertices."""
        faces, pixels = self.faces[batch].astype(int), self.grid.pixels(batch)
        rows, fractions = pixels // self.side, np.empty((len(faces), 3), np.float32)
        x, y = np.array([pixels - rows * self.side, rows], np.float32) - self._firsts.take(faces, axis=1)
        second, third = ((across * x + down * y).clip(-1, 2) for across, down in self.inverses.take(faces, axis=2))
        fractions[:, 0], fractions[:, 1], fractions[:, 2] = 1 - second - third, second, third
        entries = fractions.ravel(), self._mesh.faces.take(faces, axis=0).ravel(), 3 * np.arange(len(faces) + 1)
        return csr_array(entries, shape=(len(faces), len(self._mesh.positions)))


def _strips(side: int) -> Iterator[slice]:
    return (slice(start, min(start + _STRIP, side)) for start in range(0, side, _STRIP))


def _drawn(corners: Floats, side: int) -> Ints:
    """Return the triangle at each pixel, counted from 1. Those on the rims of islands are widened by the overlap."""
    which = Image.new("I", (side, side))
    pen = ImageDraw.Draw(which)
    for number, triangle in enumerate(corners.round().astype(int).reshape(-1, 6), 1):
        pen.polygon(triangle.tolist(), fill=number)
    drawn = np.empty((side, side), np.min_scalar_type(len(corners)))
    for strip in _strips(side):
        drawn[strip] = np.asarray(which.crop((0, strip.start, side, strip.stop)))
    del which, pen
    for _ in range(_OVERLAP):
        for before, after in ((drawn[:, :-1], drawn[:, 1:]), (drawn[:-1], drawn[1:])):
            for empty, beside in ((before, after), (after, before)):
                gaps = np.unravel_index(np.flatnonzero((empty == 0) & (beside > 0)), empty.shape)
                empty[gaps] = beside[gaps]
    return drawn
