"""The mesh that is being simplified, and the queries that both methods make of it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import face_areas, triangulated
from beastwright.core.vectors import Floats, Ints

Mask = NDArray[np.bool_]

_SAME_POINT = 1e-7  # This is a fraction of the mesh's size.
_SHELL_ERROR = 0.12  # Dropping a shell is an error of this fraction of the square root of its area.


@dataclass(frozen=True, eq=False)
class PolygonMesh:
    """It is closed, and is all quads or all triangles. Vertices keep their numbers, so some come to have no face."""

    positions: Floats
    faces: Ints
    uvs: Floats
    """Each corner of each face has its own (f, corners, 2)."""
    materials: Ints
    """Each face has one."""
    weights: csr_array
    """Simplification keeps the vertices at which these skin weights (v, joints) change."""
    importance: Floats
    """An error at a vertex is multiplied by this."""

    @property
    def all_quads(self) -> bool:
        return bool(self.faces.shape[1] == 4)

    @property
    def triangle_count(self) -> int:
        return int(self.faces.size - 2 * len(self.faces))

    @property
    def triangles(self) -> Ints:
        return triangulated(self.faces) if self.all_quads else self.faces

    def as_triangles(self, mirrors: Ints) -> Self:
        """A quad on the right is split along the same diagonal as its mirror image."""
        if not self.all_quads:
            return self
        images, diagonals = mirrors[self.faces], HalfEdges(self.faces[:, ::2])
        turned = (diagonals.find(images[:, 1], images[:, 3]) >= 0) & (self.positions[self.faces, 0].sum(axis=1) < 0)
        corners = np.arange(len(turned))[:, None], (np.arange(4) + turned[:, None]) % 4
        faces, uvs = triangulated(self.faces[corners]), triangulated(self.uvs[corners])
        return replace(self, faces=faces, uvs=uvs, materials=self.materials.repeat(2))

    def keeping(self, faces: Mask | Ints) -> Self:
        rows = np.arange(len(self.faces))[faces]
        return replace(self, faces=self.faces.take(rows, 0), uvs=self.uvs.take(rows, 0), materials=self.materials[rows])


class HalfEdges:
    """Half-edge `h` starts at corner `h` of the flattened faces."""

    def __init__(self, faces: Ints) -> None:
        self.next = np.roll(np.arange(faces.size).reshape(faces.shape), -1, axis=1).ravel()
        self.starts = faces.ravel().astype(np.int64)
        self.ends = self.starts[self.next]
        keys = self.starts << 32 | self.ends
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def find(self, starts: Ints, ends: Ints) -> Ints:
        """Return the half-edge from each start to its end, or -1."""
        keys = starts.astype(np.int64) << 32 | ends
        at = self._keys.searchsorted(keys).clip(0, len(self._keys) - 1)
        return np.where(self._keys[at] == keys, self._order[at], -1)

    def twins(self) -> Ints:
        return self.find(self.ends, self.starts)

    def not_manifold(self) -> Ints:
        """Return the half-edges that are repeated, or that end where they start."""
        repeats = np.flatnonzero(self._keys[1:] == self._keys[:-1])
        return np.concatenate(
            [self._order[repeats], self._order[repeats + 1], np.flatnonzero(self.starts == self.ends)]
        )


def linked(count: int, ones: Ints, others: Ints) -> Ints:
    """Label `count` things so that each of `ones` has the same label as its entry in `others`."""
    graph = coo_array((np.ones(len(ones), bool), (ones, others)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def largest_by(labels: Ints, values: Floats, count: int) -> Floats:
    largest = np.zeros(count)
    np.maximum.at(largest, labels, values)
    return largest


def mirror_vertices(positions: Floats) -> Ints:
    """Return each vertex's mirror image in x = 0, or -1."""
    reach = _SAME_POINT * float(np.ptp(positions, axis=0).max())
    gaps, found = KDTree(positions, balanced_tree=False).query(positions * (-1, 1, 1), distance_upper_bound=reach)
    mirrors = np.where(np.isfinite(gaps), found, -1)
    return np.where(mirrors[mirrors] == np.arange(len(mirrors)), mirrors, -1)


def find_shells(mesh: PolygonMesh, mirrors: Ints) -> tuple[Ints, Floats]:
    """Return each vertex's shell, and the error of dropping each shell. The largest is never dropped.

    A shell and its mirror image count as one.
    """
    count, triangles = len(mesh.positions), mesh.triangles
    pieces = linked(count, triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    areas = np.bincount(pieces[triangles[:, 0]], face_areas(mesh.positions, triangles), pieces.max() + 1)
    paired = np.flatnonzero(mirrors >= 0)
    shells = linked(len(areas), pieces[paired], pieces[mirrors[paired]])[pieces]
    errors = largest_by(shells, _SHELL_ERROR * np.sqrt(areas[pieces]) * mesh.importance, shells.max() + 1)
    errors[shells[areas[pieces].argmax()]] = np.inf
    return shells, errors


def weight_change(differences: csr_array) -> Floats:
    """Return, from 0 to 1, the share of the weight that moves to other joints in each row."""
    return np.asarray(abs(differences).sum(axis=1) / 2)
