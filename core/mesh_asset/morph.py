"""A shape key, which glTF calls a morph target and USD a blend shape."""

from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, Ints


class Morph(NamedTuple):
    """It lists only the vertices that it changes. Its offsets are added to the mesh, times its weight."""

    name: str
    vertices: Ints
    """The indices (n,) ascend."""
    offsets: Floats
    """Each of those vertices has an offset (n, 3) of its position."""
    normal_offsets: Floats | None = None
    weight: float = 0.0
    """This is the default weight, which the mesh's own positions do not include."""

    def within(self, start: int, stop: int) -> "Morph":
        """Return the part that changes a range of the vertices, which are then numbered from `start`."""
        rows = slice(*self.vertices.searchsorted((start, stop)))
        normals = None if self.normal_offsets is None else self.normal_offsets[rows]
        return self._replace(vertices=self.vertices[rows] - start, offsets=self.offsets[rows], normal_offsets=normals)

    def taking(self, vertices: Ints, count: int) -> "Morph":
        """Return it for a mesh whose vertices are copies of these, out of the `count` that there are now."""
        rows = np.zeros(count, np.int32)
        rows[self.vertices] = np.arange(1, len(self.vertices) + 1)
        rows = rows.take(vertices)
        kept = np.flatnonzero(rows > 0)
        rows = rows.take(kept) - 1
        normals = None if self.normal_offsets is None else self.normal_offsets.take(rows, axis=0)
        return self._replace(vertices=kept, offsets=self.offsets.take(rows, axis=0), normal_offsets=normals)

    def inserted(self, other: "Morph", at: int, count: int) -> "Morph":
        """Return it for a mesh that has gained `count` vertices from this index on, which the other one moves."""
        row, normals = self.vertices.searchsorted(at), self.normal_offsets
        vertices = np.insert(self.vertices + count * (self.vertices >= at), row, at + other.vertices)
        normals = None if normals is None else np.insert(normals, row, np.zeros_like(other.offsets), axis=0)
        offsets = np.insert(self.offsets, row, other.offsets, axis=0)
        return self._replace(vertices=vertices, offsets=offsets, normal_offsets=normals)

    def turned(self, matrices: Floats, normals: Floats | None) -> "Morph":
        """Transform the offsets by one matrix (3, 3), or by one for each vertex of the mesh.

        `normals` are the mesh's, before the transform. They return to unit length, so their offsets shrink with them.
        """
        own = matrices if matrices.ndim == 2 else matrices[self.vertices]

        def turned(vectors: Floats) -> Floats:
            return np.asarray(np.einsum("...ij,...j->...i", own, vectors))

        if normals is None or self.normal_offsets is None:
            return self._replace(offsets=turned(self.offsets), normal_offsets=None)
        lengths = np.linalg.norm(turned(normals[self.vertices]), axis=1, keepdims=True)
        normal_offsets = turned(self.normal_offsets) / np.where(lengths > 0, lengths, np.inf)
        return self._replace(offsets=turned(self.offsets), normal_offsets=normal_offsets)
