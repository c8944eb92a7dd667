"""Closes the holes that are left where feet are cut from a base: the soles, and their prints in the base."""

from collections import defaultdict
from dataclasses import replace

import manifold3d
import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.scenery.plan_view import plan_axes, signed_area
from beastwright.core.vectors import Floats, Ints


def capped(asset: MeshAsset, own: Ints, others: Ints, up: Floats) -> tuple[MeshAsset, Ints]:
    """Return the mesh with its holes closed, and the vertex of `asset` that each of its vertices comes from.

    `own` are its faces and `others` those that it was cut from, both in welded points. The caps have vertices of their
    own, with a flat normal and one texel, because the UVs round a hole may lie in several islands.
    """
    loops = _loops(own, others)
    if not loops:
        return asset, np.arange(len(asset.positions))
    rim, axes = asset.faces.ravel()[np.concatenate(loops)], plan_axes(up)
    outlines = np.split(asset.positions[rim] @ axes.T / asset.size, np.cumsum([len(loop) for loop in loops[:-1]]))
    side = 1 if sum(map(signed_area, outlines)) > 0 else -1
    count = len(asset.positions)
    faces = count + manifold3d.triangulate([outline * (1, side) for outline in outlines]).astype(int)
    rows = np.concatenate([np.arange(count), rim])
    closed = asset.with_vertices(rows, asset.origins[rows][asset.own_count :])
    if closed.normals is not None:
        closed.normals[count:] = side * up
    if closed.tangents is not None:
        closed.tangents[count:, :3] = axes[0]
    for uvs in closed.uvs:
        uvs[count:] = uvs[rim[0]]
    return _with_faces(closed, faces, beside=loops[0][0] // 3), rows


def _loops(own: Ints, others: Ints) -> list[list[int]]:
    """Return the corners of `own` round each hole, in the order that a face across the hole has."""
    count = int(max(own.max(), others.max())) + 1
    shared = (np.bincount(own.ravel(), minlength=count) > 0) & (np.bincount(others.ravel(), minlength=count) > 0)

    def edges(faces: Ints) -> dict[tuple[int, int], int]:
        starts, ends = faces.ravel(), faces[:, (1, 2, 0)].ravel()
        corners = np.flatnonzero(shared[starts] & shared[ends] & (starts != ends))
        return dict(
            zip(zip(starts[corners].tolist(), ends[corners].tolist(), strict=True), corners.tolist(), strict=True)
        )

    across, arriving = edges(others), defaultdict[int, list[tuple[int, int]]](list)
    for (start, end), corner in edges(own).items():
        if (end, start) in across:
            arriving[end].append((start, corner))
    loops = []
    for point in list(arriving):
        loop = []
        while arriving[point]:
            point, corner = arriving[point].pop()
            loop.append(corner)
        if len(loop) >= 3:
            loops.append(loop)
    return loops


def _with_faces(asset: MeshAsset, faces: Ints, beside: int) -> MeshAsset:
    """Add triangles at the end of the submesh that holds the face `beside`."""
    index = next(index for index, submesh in enumerate(asset.submeshes) if beside < submesh.stop)
    submeshes = tuple(
        Submesh(start + len(faces) * (own > index), stop + len(faces) * (own >= index), material)
        for own, (start, stop, material) in enumerate(asset.submeshes)
    )
    polygons = asset.polygons and Polygons(
        np.insert(asset.polygons.sizes, asset.polygon_ranges()[index].stop, np.full(len(faces), 3)),
        np.insert(asset.polygons.corners, asset.corner_ranges()[index].stop, faces.ravel()),
    )
    faces = np.insert(asset.faces, asset.submeshes[index].stop, faces, axis=0)
    return replace(asset, faces=faces, submeshes=submeshes, polygons=polygons)
