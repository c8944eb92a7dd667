"""A coloured triangle mesh, and the operations that the skin needs on one.

A draft needs no scipy, which is slow to load, so the functions that use it import it.
"""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from beastwright.core import soa
from beastwright.core.triangles import gather
from beastwright.core.vectors import Floats, Ints, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Corners = TypeVar("Corners", Ints, Floats)

_TOUCHING, _PARTING = 3e-7, 1e-5  # As fractions of its size, these are float32 precision and a gap that survives it.
_OBLIQUE = unit(np.array([0.57, 0.64, 0.51]))  # Few vertices that are apart are level along this.

PATTERN_STRENGTH, EXTREMITY, GLOSS, LIGHT = range(4)
"""The columns are the pattern's strength (below 0 for no markings at all), extremity, gloss and ambient light."""


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Floats
    """Positions (v, 3) are in metres."""
    faces: Ints
    """Faces (f, 3) are anticlockwise as seen from outside."""
    normals: Floats
    colours: Floats
    """Colours (v, 3) are in linear RGB."""
    owners: Ints
    """Each vertex has the index of its chain in `Body.chains`."""
    parts: Ints
    """Each vertex has the number in `Body.parts` of the part that shaped it."""
    finish: Floats
    """These values (v, 4) have the columns that are named above."""

    def taking(self, vertices: Ints, faces: Ints) -> "Mesh":
        """Return a mesh with new faces over copies of some of the vertices."""
        return replace(self, faces=faces, **{name: getattr(self, name).take(vertices, axis=0) for name in _PER_VERTEX})


_PER_VERTEX = [field.name for field in fields(Mesh) if field.name != "faces"]


def triangulated(quads: Corners) -> Corners:
    """Split quads (f, 4, ...) into two triangles each, which stay in order."""
    return quads.take([0, 1, 2, 0, 2, 3], axis=1).reshape(-1, 3, *quads.shape[2:])


def face_areas(positions: Floats, faces: Ints) -> Floats:
    a, b, c = soa.corners(positions, faces)
    return soa.length(soa.cross(b - a, c - a)) / 2


def barycentric_matrix(corners: Ints, fractions: Floats, count: int) -> "csr_array":
    """Return the matrix that makes each new point a weighted mean of some `corners` (n, k) among `count` vertices."""
    from scipy.sparse import csr_array

    entries = (fractions / fractions.sum(axis=1, keepdims=True)).ravel(), corners.ravel()
    return csr_array((*entries, np.arange(0, fractions.size + 1, fractions.shape[1])), shape=(len(fractions), count))


def triangle_coordinates(count: int) -> tuple[Floats, Floats]:
    """Return a low-discrepancy sequence in a triangle: how far from its first corner, and along the far side."""
    turns = np.arange(count) + 0.5
    return np.sqrt(turns * 0.7548777 % 1), turns * 0.5698403 % 1


def points_in(a: Floats, b: Floats, c: Floats) -> Floats:
    """Return one point in each triangle, given their corners (n, 3). Points in the same triangle cover it evenly."""
    across, along = (each[:, None] for each in triangle_coordinates(len(a)))
    return a + across * (b - a + along * (c - b))


def sampling_matrix(positions: Floats, faces: Ints, count: int) -> "csr_array":
    """Return a matrix of weights for points that cover a surface evenly, and are the same every time."""
    areas, turns = np.cumsum(face_areas(positions, faces)), np.arange(count) + 0.5
    across, along = triangle_coordinates(count)
    fractions = np.column_stack([1 - across, across * (1 - along), across * along])
    return barycentric_matrix(faces[np.searchsorted(areas, turns / count * areas[-1])], fractions, len(positions))


def sample_surface(positions: Floats, faces: Ints, count: int) -> Floats:
    points: Floats = sampling_matrix(positions, faces, count) @ positions
    return points


def neighbour_mean(values: Floats, faces: Ints) -> Floats:
    """Average `values` (v, k) over each vertex's neighbours."""
    corners = faces.T.ravel()
    around = gather(corners, np.tile(soa.corners(values, faces).sum(axis=0), 3).T, len(values))
    uses = np.maximum(np.bincount(corners, minlength=len(values)), 1)[:, None]
    mean: Floats = (around / uses - values) / 2
    return mean


def separate_vertices(mesh: Mesh) -> Mesh:
    """Separate coincident vertices. Importers would weld them, and then report the mesh as not manifold."""
    from scipy.spatial import KDTree

    size = soa.extent(mesh.positions)
    heights, positions = mesh.positions @ _OBLIQUE, mesh.positions.copy()
    order = heights.argsort()
    level = np.flatnonzero(np.diff(heights[order]) <= _TOUCHING * size)
    suspects = order[np.union1d(level, level + 1)]
    close = np.unique(suspects[KDTree(positions[suspects]).query_pairs(_TOUCHING * size, output_type="ndarray")])
    if len(close):
        moved = np.zeros(len(positions), bool)
        moved[close] = True
        around = mesh.faces[moved.take(mesh.faces.T).any(axis=0)]
        toward = unit(neighbour_mean(positions, around)[close] - positions[close])
        positions[close] += toward * (_PARTING * size * (1 + close * 0.618 % 1))[:, None]
    return replace(mesh, positions=positions)


def component_labels(faces: Ints, count: int) -> Ints:
    """Label each of `count` vertices with its connected component."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    # Each face is one more node, which is linked to its corners. The rows are then in order without sorting.
    starts = np.append(np.zeros(count, np.int32), np.arange(0, faces.size + 1, faces.shape[1], dtype=np.int32))
    links = np.ones(faces.size), faces.astype(np.int32).ravel(), starts
    graph = csr_array(links, shape=(count + len(faces), count + len(faces)))
    return connected_components(graph, directed=False)[1][:count]


def grid_faces(rows: int, columns: int, wrap: bool = False) -> Ints:
    """Triangulate vertices that are laid out row by row. With `wrap`, each row is a ring."""
    here = np.arange(rows - 1)[:, None] * columns + np.arange(columns - (not wrap))
    beside = here - here % columns + (here + 1) % columns
    corners = np.stack([here, beside, beside + columns, here, beside + columns, here + columns], axis=-1)
    return corners.reshape(-1, 3)
