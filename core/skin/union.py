"""Fuses overlapping closed meshes into one watertight surface."""

from collections.abc import Sequence

import manifold3d
import numpy as np
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import GLOSS, Mesh, component_labels, face_areas
from beastwright.core.vectors import cross, dot, length, unit

_SMALLEST_PIECE = 3e-3  # Pieces with less than this fraction of the surface area are dropped.
_NUDGE = 1e-4  # This is a fraction of the creature's size.


def fuse(thick: Mesh, lofts: Sequence[Mesh]) -> Mesh:
    """Return the union. Sealed cavities are filled, and small loose pieces are dropped."""
    pieces = [piece for loft in lofts for piece in _solid(loft, 1).decompose()]
    # Mirrored pieces that meet at x = 0 would cross edge on edge, and leave several vertices on one point.
    size = np.ptp(thick.positions, axis=0).max()
    nudges = _NUDGE * size * (np.outer(np.arange(len(pieces)) + 1, (0.755, 0, 0.57)) % 1)
    pieces = [piece.translate(tuple(nudge)) for piece, nudge in zip(pieces, nudges.tolist(), strict=True)]
    whole = _solid(thick, 0) + manifold3d.Manifold.batch_boolean(pieces, manifold3d.OpType.Add)
    return _without_fragments(_welded(whole.to_mesh(), thick))


def _without_fragments(mesh: Mesh) -> Mesh:
    shells = component_labels(mesh.faces, len(mesh.positions))[mesh.faces[:, 0]]
    a, b, c = mesh.positions[mesh.faces.T]
    areas = np.bincount(shells, face_areas(mesh.positions, mesh.faces))
    volumes = np.bincount(shells, dot(a, cross(b, c)))
    kept = (volumes > 0) & (areas > _SMALLEST_PIECE * areas.sum())
    used, faces = np.unique(mesh.faces[kept[shells]], return_inverse=True)
    return mesh.taking(used, faces)


def _solid(mesh: Mesh, rank: int) -> manifold3d.Manifold:
    ranks = rank * (2 - mesh.finish[:, GLOSS])
    table = np.column_stack([mesh.positions, mesh.normals, mesh.colours, mesh.owners, mesh.parts, mesh.finish, ranks])
    return manifold3d.Manifold(manifold3d.Mesh(table.astype(np.float32), mesh.faces.astype(np.uint32, order="C")))


def _welded(mesh: manifold3d.Mesh, thick: Mesh) -> Mesh:
    """Merge coincident vertices. On a seam the body's colour has priority, and then an eye's."""
    table = np.asarray(mesh.vert_properties, dtype=float)
    point = np.arange(len(table))
    point[np.asarray(mesh.merge_from_vert, dtype=int)] = mesh.merge_to_vert
    order = np.lexsort((table[:, -1], point))
    _, first, index = np.unique(point[order], return_index=True, return_inverse=True)
    renumbered = np.empty(len(table), dtype=int)
    renumbered[order] = index
    table = table[order[first]]
    normals = np.where(length(table[:, 3:6])[:, None] > 1e-6, unit(table[:, 3:6]), (0.0, 1.0, 0.0))
    faces = renumbered[np.asarray(mesh.tri_verts, dtype=int)]
    owners, parts = table[:, 9:11].round().astype(int).T
    # The union interpolates these numbers too, and half way between two chains' numbers is some third chain.
    seams = np.flatnonzero((np.bincount(index) > 1) & (table[:, -1] == 0))
    nearest = KDTree(thick.positions, balanced_tree=False).query(table[seams, :3])[1]
    owners[seams], parts[seams] = thick.owners[nearest], thick.parts[nearest]
    return Mesh(table[:, :3], faces, normals, np.clip(table[:, 6:9], 0, 1), owners, parts, table[:, 11:-1])
