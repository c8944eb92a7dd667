"""Samples a finished surface at any point, for a texture or a coarser mesh."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh, barycentric_matrix, safe_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints, cross, dot, unit

_FACING = 0.004  # In the search for a face, a matching normal is worth this fraction of the mesh's size.
_INK_EDGE = 0.012  # A marking's edge is blurred over this range of levels, which is about a pixel.
_INSIDE = np.array([[4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6


class SurfaceSampler:
    def __init__(self, mesh: Mesh, markings: Markings | None) -> None:
        self._mesh, self._markings = mesh, markings
        self._reach = _FACING * float(np.ptp(mesh.positions, axis=0).max())

    def looks(self, mesh: Mesh, faces: Ints, fractions: Floats) -> tuple[Floats, Floats, Floats]:
        """Return albedo, ambient light and gloss at barycentric points (n, 3) on faces of this or a coarser `mesh`."""
        origins = _mixing(mesh, faces, fractions)
        if mesh.faces is not self._mesh.faces:
            origins = self._nearest(origins @ mesh.positions, unit(origins @ mesh.normals))
        finish = origins @ self._mesh.finish
        return self._colours(origins, _INK_EDGE) / finish[:, LIGHT, None], finish[:, LIGHT], finish[:, GLOSS]

    def resampled(self, positions: Floats, faces: Ints) -> tuple[Mesh, sparse.csr_array]:
        """Return another mesh of the same surface, and its vertices as weighted sums of this one's."""
        normals = safe_normals(vertex_normals(positions / self._reach, faces))
        origins = self._nearest(positions, normals)
        mesh = self._mesh.taking(origins.indices[origins.indptr[:-1]], faces)
        fine = unit(origins @ self._mesh.normals)
        normals = np.where(dot(fine, normals)[:, None] > 0.5, unit(fine + normals), normals)
        return replace(mesh, positions=positions, normals=normals, colours=self._colours(origins, 0.15)), origins

    def _colours(self, origins: sparse.csr_array, softness: float) -> Floats:
        colours: Floats = origins @ self._mesh.colours
        if self._markings:
            ink = np.clip(self._markings.levels(origins @ self._markings.table) / softness + 0.5, 0, 1)[:, None]
            colours += ink * (self._markings.ink * (origins @ self._mesh.finish[:, LIGHT, None]) - colours)
        return colours

    @cached_property
    def _faces(self) -> tuple[KDTree, Floats]:
        """Return a tree of three points per face, and the matrices that give two barycentric coordinates."""
        corners = self._mesh.positions[self._mesh.faces]
        sides = corners[:, 1:] - corners[:, :1]
        normals = unit(cross(sides[:, 0], sides[:, 1]))
        keys = np.hstack([(_INSIDE @ corners).reshape(-1, 3), np.repeat(normals, 3, axis=0) * self._reach])
        return KDTree(keys), np.linalg.pinv(sides)

    def _nearest(self, points: Floats, normals: Floats) -> sparse.csr_array:
        mesh, (tree, inverses) = self._mesh, self._faces
        faces = np.asarray(tree.query(np.hstack([points, normals * self._reach]), eps=0.3)[1]) // len(_INSIDE)
        along = np.einsum("pi,pij->pj", points - mesh.positions[mesh.faces[faces, 0]], inverses[faces])
        return _mixing(mesh, faces, np.column_stack([1 - along.sum(axis=1), along]))


def _mixing(mesh: Mesh, faces: Ints, fractions: Floats) -> sparse.csr_array:
    """Return points on faces as weighted sums of vertices. A point outside its face moves to the edge."""
    return barycentric_matrix(mesh.faces[faces], np.maximum(fractions, 1e-9), len(mesh.positions))
