"""Fuses a mesh's overlapping closed pieces into one watertight surface."""

from dataclasses import replace

import manifold3d
import numpy as np
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import Mesh, component_labels
from beastwright.core.triangles import safe_normals
from beastwright.core.vectors import Floats, Ints, cross, dot

_NUDGE = 1e-4  # This is a fraction of the creature's size.


def fuse(mesh: Mesh) -> Mesh:
    """Return the largest piece of the union. Sealed cavities are filled."""
    whole = union(mesh)
    pieces, volumes = piece_volumes(whole)
    used, faces = np.unique(whole.faces[pieces[whole.faces[:, 0]] == volumes.argmax()], return_inverse=True)
    return whole.taking(used, faces)


def union(mesh: Mesh) -> Mesh:
    table = np.column_stack([mesh.positions, mesh.normals, mesh.colours]).astype(np.float32)
    pieces = manifold3d.Manifold(manifold3d.Mesh(table, mesh.faces.astype(np.uint32, order="C"))).decompose()
    # Mirrored pieces that meet at x = 0 would cross edge on edge, and leave several vertices on one point.
    nudges = _NUDGE * np.ptp(mesh.positions, axis=0).max() * (np.outer(np.arange(len(pieces)), (0.755, 0, 0.57)) % 1)
    pieces = [piece.translate(tuple(nudge)) for piece, nudge in zip(pieces, nudges.tolist(), strict=True)]
    fused = manifold3d.Manifold.batch_boolean(pieces, manifold3d.OpType.Add).to_mesh()
    point = np.arange(len(fused.vert_properties))
    point[np.asarray(fused.merge_from_vert, dtype=int)] = fused.merge_to_vert
    kept, numbers = np.unique(point, return_inverse=True)
    table = np.asarray(fused.vert_properties, dtype=float)[kept]
    nearest = mesh.taking(
        np.asarray(KDTree(mesh.positions).query(table[:, :3])[1]), numbers[np.asarray(fused.tri_verts)]
    )
    return replace(
        nearest, positions=table[:, :3], normals=safe_normals(table[:, 3:6]), colours=table[:, 6:].clip(0, 1)
    )


def piece_volumes(mesh: Mesh) -> tuple[Ints, Floats]:
    """Return each vertex's piece, and six times each piece's volume. A cavity's is below 0."""
    pieces, (a, b, c) = component_labels(mesh.faces, len(mesh.positions)), mesh.positions[mesh.faces.T]
    return pieces, np.bincount(pieces[mesh.faces[:, 0]], dot(a, cross(b, c)), pieces.max() + 1).astype(float)
