"""Unwraps a mesh into a square UV atlas."""

from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from beastwright.core.mesh_asset.mesh_asset import split_at_seams
from beastwright.core.skin.mesh import Mesh
from beastwright.core.vectors import Floats, Ints, cross, length

_GUTTER = 3  # pixels around each island
_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3)])
_LEAST_FACING = 0.3  # the cosine between a face and the direction that it is projected along
_LARGEST_ISLAND = 0.07  # It is relative to the root of the area. Long, bent islands would waste the picture.
_SMOOTHING_STEPS = 8


class Atlas(NamedTuple):
    side: int
    copies: Ints  # These vertices are repeated along seams, after the mesh's own.
    faces: Ints  # They are in the order of the mesh's faces.
    uvs: Floats  # The origin is the picture's top left.


def unwrap(mesh: Mesh, side: int) -> Atlas:
    """xatlas packs more tightly, but has no wheels for Python 3.14 or for ARM Linux."""
    variants, corner_uvs = (_by_xatlas if find_spec("xatlas") else _by_box_projection)(mesh, side)
    numbers, copies, corners = split_at_seams(len(mesh.positions), mesh.faces.ravel(), variants)
    return Atlas(side, copies, numbers.reshape(-1, 3), corner_uvs[corners].astype(float).clip(0, 1))


def _by_xatlas(mesh: Mesh, side: int) -> tuple[Ints, Floats]:
    """Returns, for each corner, a number that differs across a seam, and the UV."""
    import xatlas

    atlas, packing = xatlas.Atlas(), xatlas.PackOptions()
    packing.resolution, packing.padding = side, _GUTTER
    enlarged = mesh.positions * (1000 / np.ptp(mesh.positions, axis=0).max())  # xatlas skips very small faces
    atlas.add_mesh(enlarged.astype(np.float32), mesh.faces.astype(np.uint32))
    atlas.generate(pack_options=packing)
    _, faces, uvs = atlas[0]
    return faces.ravel().astype(int), uvs[faces.ravel()]


def _by_box_projection(mesh: Mesh, side: int) -> tuple[Ints, Floats]:
    """An island is a connected patch that faces one of the six directions, seen from that direction."""
    corners, neighbours = mesh.positions[mesh.faces], _face_neighbours(mesh.faces)
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    smooth, facing = normals, normals @ _DIRECTIONS.T >= _LEAST_FACING * length(normals)[:, None]
    for _ in range(_SMOOTHING_STEPS):  # so that a bumpy surface does not crumble into islands
        smooth = smooth + neighbours @ smooth
    directions = np.where(facing, smooth @ _DIRECTIONS.T, -np.inf).argmax(axis=1)
    first, second = neighbours.coords
    cells = np.floor(corners.mean(axis=1) / (_LARGEST_ISLAND * np.sqrt(length(normals).sum() / 2)))
    cells[np.arange(len(cells)), directions % 3] = 0
    joined = (directions[first] == directions[second]) & (cells[first] == cells[second]).all(axis=1)
    graph = sparse.coo_array((np.ones(joined.sum()), (first[joined], second[joined])), shape=neighbours.shape)
    count, islands = connected_components(graph, directed=False)

    across = _DIRECTIONS[(directions + 1) % 3]
    up = _DIRECTIONS[(directions + 2) % 3] * np.where(directions < 3, -1, 1)[:, None]
    flat = np.stack([np.einsum("fci,fi->fc", corners, axis) for axis in (across, up)], axis=-1).reshape(-1, 2)
    owners, low, high = np.repeat(islands, 3), np.full((count, 2), np.inf), np.full((count, 2), -np.inf)
    np.minimum.at(low, owners, flat)
    np.maximum.at(high, owners, flat)
    flat, sizes = flat - low[owners], high - low
    tall = sizes[:, 1] > sizes[:, 0]
    rotated = np.column_stack([flat[:, 1], sizes[owners, 0] - flat[:, 0]])
    flat, sizes = np.where(tall[owners, None], rotated, flat), np.where(tall[:, None], sizes[:, ::-1], sizes)
    scale = side / np.sqrt(sizes.prod(axis=1).sum())
    while (places := _pack_in_rows(sizes * scale + 2 * _GUTTER, side)) is None:
        scale *= 0.97
    return owners, (places[owners] + _GUTTER + flat * scale) / side


def _face_neighbours(faces: Ints) -> sparse.coo_array:
    """Returns a matrix (f, f) with 1 where two faces share an edge."""
    edges = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    order = np.lexsort(edges.T)
    shared = (edges[order[1:]] == edges[order[:-1]]).all(axis=1)
    first, second = order[1:][shared] // 3, order[:-1][shared] // 3
    pairs = np.concatenate([first, second]), np.concatenate([second, first])
    return sparse.coo_array((np.ones(len(pairs[0])), pairs), shape=(len(faces), len(faces)))


def _pack_in_rows(sizes: Floats, side: int) -> Floats | None:
    """Packs rectangles in rows, tallest first. Returns their top left corners, or None if they do not fit."""
    places, x, y, row_height = np.zeros_like(sizes), 0.0, 0.0, 0.0
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        width, height = sizes[index]
        if x + width > side:
            x, y, row_height = 0.0, y + row_height, 0.0
        places[index], x, row_height = (x, y), x + width, max(row_height, height)
        if width > side or y + height > side:
            return None
    return places
