"""Triangulates the polygons of a file, and groups them by material."""

from dataclasses import replace

import manifold3d
import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.vectors import Floats, Ints, cross, dot


def triangulated(positions: Floats, vertices: Ints, sizes: Ints) -> Ints:
    """Returns triangles (t, 3) of indices into `vertices`, which lists the corners of polygons of these `sizes`.

    The polygons keep their order, and one with n corners always gives n - 2 triangles.
    """
    starts, firsts = np.cumsum(sizes) - sizes, np.cumsum(sizes - 2) - (sizes - 2)
    triangles = np.zeros((int((sizes - 2).sum()), 3), int)
    for size in np.unique(sizes).tolist():
        which, steps = np.flatnonzero(sizes == size), np.arange(size - 2)
        cuts = np.tile(np.column_stack([0 * steps, steps + 1, steps + 2]), (len(which), 1, 1))
        if size > 3:
            corners = positions[vertices[starts[which, None] + np.arange(size)]]
            corners -= corners[:, :1]
            fans = cross(corners[:, 1:-1], corners[:, 2:])
            normals = fans.sum(axis=1)
            concave = np.flatnonzero((dot(fans, normals[:, None]) < 0).any(axis=1))
            if size == 4:
                cuts[concave] = (cuts[concave] + 1) % 4
            for polygon in concave.tolist() if size > 4 else ():
                cuts[polygon] = _clipped(corners[polygon], normals[polygon], cuts[polygon])
        triangles[firsts[which, None] + steps] = starts[which, None, None] + cuts
    return triangles


def polygons_of(sizes: Ints, corners: Ints) -> Polygons | None:
    """Returns None if they are all triangles."""
    return Polygons(sizes.astype(int), corners) if (sizes > 3).any() else None


def alike(rows: Floats) -> Ints:
    """Numbers the rows so that equal rows get the same number."""
    order = np.lexsort(rows.T)
    numbers = np.zeros(len(rows), int)
    numbers[order[1:]] = np.cumsum((rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    return numbers


def by_material(asset: MeshAsset, materials: Ints) -> MeshAsset:
    """Groups the faces into submeshes. `materials` has a number for each polygon, or -1 for none."""
    if polygons := asset.polygons:
        sizes = polygons.sizes[np.argsort(materials, kind="stable")]
        corners = polygons.corners[np.argsort(np.repeat(materials, polygons.sizes), kind="stable")]
        materials, polygons = np.repeat(materials, polygons.sizes - 2), Polygons(sizes, corners)
    order = np.argsort(materials, kind="stable")
    used, starts = np.unique(materials[order], return_index=True)
    spans = zip(starts.tolist(), [*starts[1:].tolist(), len(order)], used.tolist(), strict=True)
    submeshes = tuple(Submesh(start, stop, None if material < 0 else material) for start, stop, material in spans)
    return replace(asset, faces=asset.faces[order], submeshes=submeshes, polygons=polygons)


def _clipped(corners: Floats, normal: Floats, fan: Ints) -> Ints:
    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    cuts: Ints = manifold3d.triangulate([corners[:, plane].copy()])
    return cuts if len(cuts) == len(fan) else fan
