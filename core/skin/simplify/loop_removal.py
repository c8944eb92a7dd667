"""Simplifies a quad mesh by dissolving whole edge loops and dropping small shells, so that it stays all quads."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.skin.mesh import face_areas
from beastwright.core.skin.simplify.polygon_mesh import (
    HalfEdges,
    Mask,
    PolygonMesh,
    find_shells,
    largest_by,
    linked,
    mirror_vertices,
    weight_change,
)
from beastwright.core.vectors import Floats, Ints, dot, length

_FIRST_LIMIT, _STEPS = 0.04, 10  # The error that is allowed rises from this fraction of the tolerance, in these steps.
_BENDING = 0.25  # A change of all of a vertex's weight is an error of this fraction of the span between its neighbours.
_SHELL_WEIGHT = 3  # A shell saves far fewer triangles than a loop, so it goes later.
_SAME_UV = 1e-7


def remove_loops(mesh: PolygonMesh, budget: int, tolerance: float, drop_shells: bool = True) -> PolygonMesh:
    """Remove the least error first, and both sides alike, until the mesh has `budget` triangles or fewer.

    It stops short rather than exceed the `tolerance`, which is a fraction of the square root of the mesh's area.
    """
    mirrors = mirror_vertices(mesh.positions)
    shells, shell_errors = find_shells(mesh, mirrors)
    shell_errors = shell_errors * _SHELL_WEIGHT if drop_shells else np.full(len(shell_errors), np.inf)
    most = tolerance * np.sqrt(face_areas(mesh.positions, mesh.triangles).sum())
    carried = np.zeros(len(mesh.positions))  # Each vertex has the error of the loops that were dissolved beside it.
    for limit in most * np.append(np.geomspace(_FIRST_LIMIT, 1, _STEPS), (1, 1)):
        if mesh.triangle_count <= budget:
            break
        loops, shell_of_face = _EdgeLoops(mesh, mirrors, carried), shells[mesh.faces[:, 0]]
        savings = np.append(loops.sizes, 2 * np.bincount(shell_of_face, minlength=len(shell_errors)))
        errors = np.append(loops.errors, shell_errors)
        chosen = _cheapest(errors, limit, savings, mesh.triangle_count - budget, loops.beside)
        dissolved, dropped = np.split(chosen, [len(loops.errors)])
        mesh = loops.dissolve(dissolved, carried)
        mesh = mesh.keeping(~dropped[shells[mesh.faces[:, 0]]])
    return mesh


def _cheapest(errors: Floats, limit: float, savings: Ints, excess: int, beside: csr_array) -> Mask:
    """Choose among loops and then shells. The error of a loop holds only while the loops `beside` it stay."""
    chosen, blocked = np.zeros((2, len(errors)), bool)
    for each in np.argsort(errors, kind="stable")[: (errors <= limit).sum()].tolist():
        if excess > 0 and not blocked[each]:
            chosen[each], excess = True, excess - savings[each]
            if each < beside.shape[0]:
                blocked[beside.indices[beside.indptr[each] : beside.indptr[each + 1]]] = True
    return chosen


class _EdgeLoops:
    """A loop and its mirror image count as one. One that ends at a pole or follows a seam has an infinite error."""

    def __init__(self, mesh: PolygonMesh, mirrors: Ints, carried: Floats) -> None:
        self._mesh, self._edges = mesh, (edges := HalfEdges(mesh.faces))
        self._twins = twins = edges.twins()
        after, every = edges.next, np.arange(len(twins))
        regular = np.bincount(edges.starts)[edges.ends] == 4
        images = edges.find(mirrors[edges.ends], mirrors[edges.starts])
        onward, images = np.where(regular, after[twins[after]], every), np.where(images < 0, every, images)
        self._labels = labels = linked(len(every), np.tile(every, 3), np.concatenate([twins, onward, images]))
        self.sizes = np.bincount(labels)  # Each half-edge that goes takes one triangle with it.
        count, opposite = len(self.sizes), labels[after[after]]
        self.beside = csr_array((np.ones(len(labels), bool), (labels, opposite)), shape=(count, count))

        uvs = mesh.uvs.reshape(-1, 2)
        seams = np.abs(uvs - uvs[after[twins]]).max(axis=1) > _SAME_UV
        seams |= mesh.materials[every // 4] != mesh.materials[twins // 4]
        fixed = np.bincount(labels, ~regular | seams | (labels == opposite)) > 0
        self._free = free = np.flatnonzero(~fixed[labels])
        self._sides = edges.ends[after[free]], edges.starts[after[after[after[twins[free]]]]]
        self._errors = _error_without(mesh, edges.ends[free], *self._sides) + carried[edges.ends[free]] / 2
        self.errors = np.where(fixed, np.inf, largest_by(labels[free], self._errors, count))

    def dissolve(self, chosen: Mask, carried: Floats) -> PolygonMesh:
        """Leave out any loop that would flatten a tube, and add the errors of the others to `carried`."""
        while True:
            corners = self._merged_corners(chosen[self._labels])
            faces = self._edges.starts[corners]
            faulty = corners.ravel()[HalfEdges(faces).not_manifold()]
            if not len(faulty):
                break
            chosen[self._labels[self._edges.next[faulty]]] = False
        gone = chosen[self._labels[self._free]]
        np.maximum.at(carried, self._sides[0][gone], self._errors[gone])
        mesh = self._mesh
        return replace(
            mesh, faces=faces, uvs=mesh.uvs.reshape(-1, 2)[corners], materials=mesh.materials[corners[:, 0] // 4]
        )

    def _merged_corners(self, dissolved: Mask) -> Ints:
        """Return the old corners (f, 4) of each new quad."""
        after = self._edges.next
        gone = np.bincount(self._edges.starts[dissolved], minlength=len(self._mesh.positions)) > 0
        kept, following = np.flatnonzero(~gone[self._edges.starts]), after.copy()
        while len(crossing := kept[dissolved[following[kept]]]):
            following[crossing] = after[after[self._twins[following[crossing]]]]
        corners = np.column_stack([kept, second := following[kept], third := following[second], following[third]])
        # Each quad is here once for each corner. The diagonal from an old first or third corner is kept.
        return np.asarray(corners[(corners % 2 * len(after) + corners).argmin(axis=1) == 0])


def _error_without(mesh: PolygonMesh, vertices: Ints, lefts: Ints, rights: Ints) -> Floats:
    """Return how far each vertex is from the edge that would join its two neighbours, at rest and when bent."""
    offsets, spans = mesh.positions[vertices] - mesh.positions[lefts], mesh.positions[rights] - mesh.positions[lefts]
    along = (dot(offsets, spans) / (dot(spans, spans) + 1e-30)).clip(0, 1)[:, None]
    mixed = mesh.weights[lefts].multiply(1 - along) + mesh.weights[rights].multiply(along)
    bending = _BENDING * length(spans) * weight_change(csr_array(mixed - mesh.weights[vertices]))
    return np.asarray((length(offsets - along * spans) + bending) * mesh.importance[vertices])
