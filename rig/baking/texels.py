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


class Texels:
    def __init__(self, mesh: Mesh, uvs: Floats, side: int) -> None:
        """Each corner of each triangle has its `uvs` (f, 3, 2)."""
        self._mesh, self.side = mesh, side
        corners = uvs * side - 0.5
        drawn = _drawn(corners, side)
        near = drawn >= 0
        self.pixels: Ints = np.arange(side**2, dtype=np.int32)[near.ravel()]
        """These are on an island or just outside it."""
        self.faces: Ints = drawn[near]
        self.sources: Ints = drawn
        """Each pixel of the picture (side, side) shows this one of the `pixels`: itself, or about the nearest."""
        self.sources[near] = np.arange(len(self.pixels), dtype=np.int32)
        nearest = distance_transform_edt(~near[::2, ::2], return_distances=False, return_indices=True)
        for strip in _strips(side):
            rows, columns = 2 * nearest[:, strip.start // 2 : strip.stop // 2]
            np.copyto(drawn[strip], drawn[rows, columns].repeat(2, axis=0).repeat(2, axis=1), where=~near[strip])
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
        """Return some of the `pixels` as weighted means of the mesh's vertices."""
        faces, pixels = self.faces[batch].astype(int), self.pixels[batch]
        rows, fractions = pixels // self.side, np.empty((len(faces), 3), np.float32)
        x, y = np.array([pixels - rows * self.side, rows], np.float32) - self._firsts.take(faces, axis=1)
        second, third = ((across * x + down * y).clip(-1, 2) for across, down in self.inverses.take(faces, axis=2))
        fractions[:, 0], fractions[:, 1], fractions[:, 2] = 1 - second - third, second, third
        entries = fractions.ravel(), self._mesh.faces.take(faces, axis=0).ravel(), 3 * np.arange(len(faces) + 1)
        return csr_array(entries, shape=(len(faces), len(self._mesh.positions)))

    def filled(self, values: NDArray[np.generic]) -> NDArray[np.generic]:
        """Spread a value for each of the `pixels` over the whole picture."""
        return spread(values, self.sources)


def spread(values: NDArray[np.generic], sources: Ints) -> NDArray[np.generic]:
    """Return the picture in which each pixel has the row of `values` that `sources` gives it."""
    whole = np.empty((*sources.shape, *values.shape[1:]), values.dtype)
    for strip in _strips(len(sources)):
        whole[strip] = values.take(sources[strip], axis=0)
    return whole


def _strips(side: int) -> Iterator[slice]:
    return (slice(start, start + _STRIP) for start in range(0, side, _STRIP))


def _drawn(corners: Floats, side: int) -> NDArray[np.int32]:
    """Return the triangle at each pixel, or -1. Those on the rims of islands are widened by the overlap."""
    which = Image.new("I", (side, side), -1)
    pen = ImageDraw.Draw(which)
    for index, triangle in enumerate(corners.round().astype(int).reshape(-1, 6)):
        pen.polygon(triangle.tolist(), fill=index)
    drawn = np.array(which)
    for _ in range(_OVERLAP):
        for before, after in ((drawn[:, :-1], drawn[:, 1:]), (drawn[:-1], drawn[1:])):
            for empty, beside in ((before, after), (after, before)):
                gaps = np.unravel_index(np.flatnonzero((empty < 0) & (beside >= 0)), empty.shape)
                empty[gaps] = beside[gaps]
    return drawn
