"""An object of an FBX or USD scene, whose normals, UVs and colours belong to the corners of its polygons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.material_builder import FileMaterial
from beastwright.rig.importers.shape_keys import finite

MOST_UV_SETS = 8


@dataclass(frozen=True, eq=False)
class SceneMesh:
    positions: Floats
    sizes: Ints
    """Each polygon (p,) has so many corners."""
    corners: Ints
    """The corners (c,) of each polygon in turn index the positions."""
    surfaces: Sequence[FileMaterial | None]
    slots: Ints
    """Each polygon (p,) indexes the surfaces."""
    normals: Floats | None = None
    uvs: tuple[Floats, ...] = ()
    """Each set (c, 2) has its origin at the bottom left."""
    colours: Floats | None = None
    """They are linear RGBA (c, 4)."""
    morphs: tuple[Morph, ...] = ()
    subdivision_surface: bool = False

    @property
    def triangle_count(self) -> int:
        return int((self.sizes - 2).clip(0).sum())

    def keeping(self, polygons: NDArray[np.bool_]) -> Self:
        if polygons.all():
            return self
        kept = self._taking(np.flatnonzero(np.repeat(polygons, self.sizes)))
        return replace(kept, sizes=self.sizes[polygons], slots=self.slots[polygons])

    def reversed(self) -> Self:
        """Turns every polygon over."""
        return self._taking(self._backwards())

    def placed(self, matrices: Floats) -> Self:
        """Returns one mesh with a copy for each matrix (n, 4, 4). A mirrored copy still faces outward."""
        linear, count, own = matrices[:, :3, :3], len(matrices), len(self.positions)
        determinants, starts = np.linalg.det(linear), own * np.arange(count)[:, None]
        order = np.where(determinants[:, None] < 0, self._backwards(), np.arange(len(self.corners)))
        cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
        for_normals = cofactors * (np.sign(determinants) / np.cbrt(determinants) ** 2)[:, None, None]

        def turned(vectors: Floats, by: Floats) -> Floats:
            return finite(vectors @ by.swapaxes(1, 2)).reshape(-1, 3)

        def placed_morph(morph: Morph) -> Morph:
            normals = None if morph.normal_offsets is None else turned(morph.normal_offsets, for_normals)
            offsets = turned(morph.offsets, linear)
            return morph._replace(vertices=(morph.vertices + starts).ravel(), offsets=offsets, normal_offsets=normals)

        copies = self._taking(order.ravel())
        return replace(
            copies,
            positions=(self.positions @ linear.swapaxes(1, 2) + matrices[:, None, :3, 3]).reshape(-1, 3),
            sizes=np.tile(self.sizes, count),
            corners=(copies.corners.reshape(count, -1) + starts).ravel(),
            slots=np.tile(self.slots, count),
            normals=None if copies.normals is None else turned(copies.normals.reshape(count, -1, 3), for_normals),
            morphs=tuple(map(placed_morph, self.morphs)),
        )

    def _backwards(self) -> Ints:
        """Each polygon keeps its first corner, and so the diagonal along which it is cut."""
        starts, sizes = np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes), np.repeat(self.sizes, self.sizes)
        return np.asarray(starts + (starts - np.arange(len(self.corners))) % sizes)

    def _taking(self, corners: Ints) -> Self:
        normals, colours = (None if each is None else each.take(corners, 0) for each in (self.normals, self.colours))
        uvs = tuple(each.take(corners, 0) for each in self.uvs)
        return replace(self, corners=self.corners[corners], normals=normals, uvs=uvs, colours=colours)


def sparse_morph(
    name: str, weight: float, vertices: Ints, offsets: Floats, normals: Floats, count: int
) -> Morph | None:
    """Returns None if the shape key does not fit a mesh of `count` vertices. It may have no `normals`."""
    if len(vertices) != len(offsets) or ((vertices < 0) | (vertices >= count)).any():
        return None
    turns = len(normals) == len(offsets) and bool(normals.any())
    moved = np.flatnonzero(np.hstack([offsets, normals] if turns else [offsets]).any(axis=1))
    vertices, firsts = np.unique(vertices[moved], return_index=True)
    return Morph(name, vertices, offsets[moved[firsts]], normals[moved[firsts]] if turns else None, weight)
