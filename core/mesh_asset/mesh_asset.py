"""A mesh with UVs and materials, which every importer returns and every exporter takes."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.materials import Materials
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.mesh_asset.texture_mapping import Texture
from beastwright.core.mesh_asset.vertex_groups import VertexGroups
from beastwright.core.triangles import safe_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints

_SAME_POINT = 1e-6  # This is a fraction of the mesh's size.


class Submesh(NamedTuple):
    """A submesh is a range of faces with one material."""

    start: int
    stop: int
    material: int | None


class Polygons(NamedTuple):
    """Polygon i owns the next `sizes[i] - 2` triangles of its mesh, which are all in one submesh."""

    sizes: Ints
    """Each polygon (p,) has three or more corners."""
    corners: Ints
    """The corners (c,) of each polygon in turn index the same vertices as the triangles do."""


class Welded(NamedTuple):
    """A welded mesh has one vertex for each distinct point, so its seams are closed."""

    firsts: Ints
    """Each welded point has the index of one original vertex."""
    points: Ints
    """Each original vertex has the index of its welded point."""
    faces: Ints
    """The faces index the welded points. Degenerate faces are left out."""


@dataclass(frozen=True, eq=False)
class MeshAsset:
    name: str
    positions: Floats
    """Positions (v, 3) are in the file's order, followed by the copies that seams need."""
    faces: Ints
    """The triangles (t, 3) are what is drawn, and what glTF holds."""
    submeshes: tuple[Submesh, ...]
    copies: Ints = field(default_factory=lambda: np.zeros(0, int))
    """Each of those copies has the index of its original."""
    normals: Floats | None = None
    """Without them it is shaded flat."""
    tangents: Floats | None = None
    uvs: tuple[Floats, ...] = ()
    """Each UV set is (v, 2), with its origin at the picture's top left."""
    colours: Floats | None = None
    """Colours are linear, and (v, 3) or (v, 4)."""
    materials: Materials = field(default_factory=Materials)
    notes: tuple[str, ...] = ()
    """These are warnings about the file that it was read from."""
    polygons: Polygons | None = None
    """These are the faces before triangulation. None means that they are triangles."""
    subdivision_surface: bool = False
    """The polygons are the cage of a Catmull-Clark surface."""
    morphs: tuple[Morph, ...] = ()
    """The shape keys have distinct names."""
    fur_guides: Ints | None = None
    """Each curve (g, points, 2) runs between these pairs of vertices, along the middle of a card."""
    sculpted_over: str = ""
    """A sculpt from Blender has the digest of the genome on whose bind pose it lies."""
    groups: VertexGroups | None = None
    """A sculpt from Blender has these if any of its vertices is weighted to a bone."""

    @property
    def own_count(self) -> int:
        return len(self.positions) - len(self.copies)

    @property
    def origins(self) -> Ints:
        """Return each vertex's index in the file."""
        return np.concatenate([np.arange(self.own_count), self.copies])

    @cached_property
    def as_polygons(self) -> Polygons:
        """Return the polygons, or the triangles as polygons if it has none."""
        return self.polygons or Polygons(np.full(len(self.faces), 3), self.faces.ravel())

    def polygon_ranges(self) -> list[Submesh]:
        """Return the submeshes as ranges of `as_polygons.sizes`."""
        triangles_before = np.append(0, np.cumsum(self.as_polygons.sizes - 2))
        return [
            Submesh(int(triangles_before.searchsorted(start)), int(triangles_before.searchsorted(stop)), material)
            for start, stop, material in self.submeshes
        ]

    def corner_ranges(self) -> list[Submesh]:
        """Return the submeshes as ranges of `as_polygons.corners`."""
        before = np.append(0, np.cumsum(self.as_polygons.sizes))
        return [Submesh(int(before[start]), int(before[stop]), each) for start, stop, each in self.polygon_ranges()]

    @cached_property
    def bounds(self) -> Floats:
        """Return the bounding box (2, 3) of the faces. Unused vertices are ignored."""
        used = self.positions[np.bincount(self.faces.ravel(), minlength=len(self.positions)) > 0]
        return np.array([used.min(axis=0), used.max(axis=0)])

    @property
    def size(self) -> float:
        return float(np.ptp(self.bounds, axis=0).max())

    def textures(self, material: int | None) -> dict[str, Texture]:
        """Return a material's textures by slot. One that names a missing UV set takes the first set."""
        found = self.materials.textures_of(material) if self.uvs else {}
        for slot, texture in found.items():
            if not 0 <= texture.mapping.uv_set < len(self.uvs):
                found[slot] = texture._replace(mapping=texture.mapping._replace(uv_set=0))
        return found

    def factor(self, material: int | None) -> tuple[float, ...]:
        """Return the linear RGBA that multiplies a material's colour texture and vertex colours."""
        if material is None and self.colours is not None:
            return (1.0, 1.0, 1.0, 1.0)
        return self.materials.plain(material).colour

    def welded(self) -> Welded:
        steps = np.clip((self.positions - self.bounds[0]) / (_SAME_POINT * self.size), -5e5, 15e5) + 5e5
        _, firsts, points = np.unique(steps.round().astype(np.int64) @ (1, 1 << 21, 1 << 42), True, True)
        faces = points[self.faces]
        return Welded(firsts, points, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])

    def smooth_normals(self) -> Floats:
        origins = self.origins
        return safe_normals(vertex_normals(self.positions / self.size, origins[self.faces])[origins])

    def with_vertices(self, rows: Ints, copies: Ints) -> "MeshAsset":
        """Return it with these vertices, of which the last are `copies`. The faces are not renumbered."""

        def taken(values: Floats | None) -> Floats | None:
            return None if values is None else values[rows]

        return replace(
            self,
            positions=self.positions[rows],
            copies=copies,
            normals=taken(self.normals),
            tangents=taken(self.tangents),
            uvs=tuple(uvs[rows] for uvs in self.uvs),
            colours=taken(self.colours),
            morphs=tuple(morph.taking(rows, len(self.positions)) for morph in self.morphs),
            groups=self.groups and self.groups.taking(rows),
        )

    def keeping(self, faces: NDArray[np.bool_]) -> tuple["MeshAsset", Ints]:
        """Return the mesh of these faces, which must be whole polygons, and the index here of each of its vertices.

        The vertices keep their order, and the materials their numbers.
        """
        used = np.flatnonzero(np.bincount(self.faces[faces].ravel(), minlength=len(self.positions)))
        origins = self.origins[used]
        firsts = np.full(self.own_count, -1)
        firsts[origins[::-1]] = used[::-1]  # A copy takes the place of an original that is left out.
        own, copies = firsts[firsts >= 0], used[firsts[origins] != used]
        rows, numbers = np.concatenate([own, copies]), np.zeros(len(self.positions), int)
        numbers[rows] = np.arange(len(rows))
        before, polygons = np.append(0, np.cumsum(faces)), self.polygons
        spans = (Submesh(int(before[start]), int(before[stop]), material) for start, stop, material in self.submeshes)
        if polygons:
            kept = faces[np.cumsum(polygons.sizes - 2) - 1]
            polygons = Polygons(polygons.sizes[kept], numbers[polygons.corners[kept.repeat(polygons.sizes)]])
        subset = replace(
            self.with_vertices(rows, numbers[firsts[self.origins[copies]]]),
            faces=numbers[self.faces[faces]],
            submeshes=tuple(span for span in spans if span.start < span.stop),
            polygons=polygons,
            fur_guides=None,
        )
        return subset, rows

    def moved(self, matrices: Floats) -> "MeshAsset":
        """Transform the mesh by one matrix (3, 4), or by one for each vertex. They must not mirror it."""

        def turned(vectors: Floats) -> Floats:
            return np.asarray(np.einsum("...ij,...j->...i", matrices[..., :3], vectors))

        tangents = self.tangents
        return replace(
            self,
            positions=turned(self.positions) + matrices[..., 3],
            normals=None if self.normals is None else safe_normals(turned(self.normals)),
            tangents=None if tangents is None else np.hstack([safe_normals(turned(tangents[:, :3])), tangents[:, 3:]]),
            morphs=tuple(morph.turned(matrices[..., :3], self.normals) for morph in self.morphs),
        )


def split_at_seams(count: int, vertices: Ints, variants: Ints) -> tuple[Ints, Ints, Ints]:
    """Gives each vertex one set of values, when the corners (c,) of its faces ask for several `variants` (c,).

    The first `count` keep their numbers. Returns each corner's vertex, `MeshAsset.copies`, and for every vertex a
    corner that has its values.
    """
    lowest = np.full(count, variants.max())
    np.minimum.at(lowest, vertices, variants)
    others = np.flatnonzero(variants != lowest[vertices])
    kinds = np.unique(variants[others], return_inverse=True)[1]
    _, firsts, pairs = np.unique(vertices[others].astype(np.int64) * len(others) + kinds, True, True)
    numbers, corners = vertices.copy(), np.zeros(count + len(firsts), int)
    numbers[others] = count + pairs
    corners[numbers[::-1]] = np.arange(len(numbers))[::-1]
    return numbers, vertices[others[firsts]], corners
