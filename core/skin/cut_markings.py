"""Cuts markings into a skin, so that they are sharp in any tool that shows vertex colours, with no texture.

Triangles near a marking's outline are subdivided until they can follow it. The outline is then cut twice, with a very
small gap, and the colour changes between the two cuts.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import LIGHT, Mesh, shared_edges
from beastwright.core.skin.patterns import PATTERNS
from beastwright.core.vectors import Floats, Ints, length, unit

_CUT_GAP = 6e-4  # The two cuts are this fraction of the creature's size apart.
_SHORTEST = 3e-4  # A shorter edge is not split, because its pieces could round to one point.
_DIVISIONS = 3
_NEAR = 0.03  # A level this close to 0 may hide an outline inside its triangle.
_MOST_FACES = 45_000  # Subdivision stops at this many triangles.
# These tables split a face on its first one, two or three sides. 3, 4 and 5 are the new points on those sides.
_HALVES = np.array([[0, 3, 2], [3, 1, 2]])
_THIRDS = np.array([[[3, 1, 4], [0, 3, 4], [0, 4, 2]], [[3, 1, 4], [0, 3, 2], [3, 4, 2]]])
_QUARTERS = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]])
_FIRST_SPLIT_SIDE = np.array([0, 0, 1, 0, 2, 2, 1, 0])  # The index has a bit for each side that is split.


@dataclass
class _CutMesh:
    table: Floats
    """Each row (v, 8) has a position and then a row of `Markings.table`."""
    faces: Ints
    origins: sparse.csr_array
    """This gives each vertex as a weighted sum of the original vertices."""

    def sides(self) -> tuple[Ints, Ints]:
        return self.faces, self.faces[:, [1, 2, 0]]

    def spans(self, starts: Ints, ends: Ints, columns: slice = slice(0, 3)) -> Floats:
        values = self.table[:, columns]
        return length(values[starts] - values[ends])

    def between(self, edges: Ints, fractions: Floats) -> Floats:
        start, end = self.table[edges.T]
        mixed: Floats = start + (end - start) * fractions[:, None]
        return mixed

    def split(self, wanted: NDArray[np.bool_], which: Ints, edges: Ints, fractions: Floats) -> None:
        """Put a vertex on each edge. `wanted` (f, 3) marks the sides that are among them, and `which` says where."""
        count, added = len(self.table), len(edges)
        self.table = np.vstack([self.table, self.between(edges, fractions)])
        amounts = np.column_stack([1 - fractions, fractions]).ravel()
        mixes = sparse.csr_array((amounts, edges.ravel(), np.arange(0, 2 * added + 1, 2)), shape=(added, count))
        self.origins = sparse.csr_array(sparse.vstack([self.origins, mixes @ self.origins]))

        points = np.zeros_like(self.faces)
        points[wanted] = count + which
        touched = wanted.any(axis=1)
        wanted = wanted[touched]
        turned = (_FIRST_SPLIT_SIDE[wanted @ (1, 2, 4), None] + np.arange(3)) % 3
        six = np.hstack([np.take_along_axis(rows[touched], turned, 1) for rows in (self.faces, points)])
        one, two, three = (six[wanted.sum(axis=1) == splits] for splits in (1, 2, 3))
        other_diagonal = self.spans(two[:, 3], two[:, 2]) < self.spans(two[:, 0], two[:, 4])
        thirds = np.where(other_diagonal[:, None, None], two[:, _THIRDS[1]], two[:, _THIRDS[0]])
        pieces = self.faces[~touched], one[:, _HALVES], thirds, three[:, _QUARTERS]
        self.faces = np.concatenate([piece.reshape(-1, 3) for piece in pieces])


def cut_markings(mesh: Mesh, markings: Markings) -> tuple[Mesh, sparse.csr_array]:
    """Return the surface with the markings in its colours, and its vertices as weighted sums of the old ones."""
    size = float(np.ptp(mesh.positions, axis=0).max())
    table = np.hstack([mesh.positions, markings.table])
    surface = _CutMesh(table, mesh.faces, sparse.eye_array(len(table), format="csr"))
    for division in range(_DIVISIONS):
        if len(surface.faces) < _MOST_FACES:
            _divide(surface, markings, _SHORTEST * size, blind=not division)
    ink = _cut(surface, markings, size)

    origins = surface.origins
    sources = origins.indices[origins.indptr[:-1]]
    finish = origins @ mesh.finish
    colours = np.where(ink[:, None], markings.ink * finish[:, LIGHT, None], origins @ mesh.colours)
    cut = mesh.taking(sources, surface.faces)
    normals = origins @ mesh.normals
    normals = np.where(length(normals)[:, None] > 1e-3, unit(normals), cut.normals)
    return replace(cut, positions=surface.table[:, :3], normals=normals, colours=colours, finish=finish), origins


def _divide(surface: _CutMesh, markings: Markings, shortest: float, blind: bool) -> None:
    """Halve the edges that are too long for the pattern: unless `blind`, only near its outlines."""
    starts, ends = surface.sides()
    finest, patterned = PATTERNS[markings.pattern].finest, surface.table[:, 6] < 1
    wanted = (patterned[starts] | patterned[ends]) & (surface.spans(starts, ends, slice(3, 6)) > 1.4 * finest)
    wanted[wanted] = surface.spans(starts[wanted], ends[wanted]) > 8 * shortest
    if not blind:
        levels = markings.levels(surface.table[:, 3:])[surface.faces]
        near = (levels.min(axis=1) < _NEAR) & (levels.max(axis=1) > -_NEAR)
        corners = np.zeros(len(surface.table), bool)
        corners[surface.faces[near]] = True  # Marking vertices makes both faces of an edge agree.
        wanted &= corners[starts] & corners[ends]
    if wanted.any():
        edges, which = shared_edges(starts[wanted], ends[wanted])
        surface.split(wanted, which, edges, np.full(len(edges), 0.5))


def _cut(surface: _CutMesh, markings: Markings, size: float) -> NDArray[np.bool_]:
    """Make both cuts, and return which vertices are inside a marking."""
    levels = markings.levels(surface.table[:, 3:])
    ink = levels > 0
    for inner in (False, True):
        starts, ends = surface.sides()
        wanted = ink[starts] != ink[ends]
        wanted[wanted] = surface.spans(starts[wanted], ends[wanted]) > _SHORTEST * size
        edges, which = shared_edges(starts[wanted], ends[wanted])
        edges = np.where(ink[edges[:, :1]], edges[:, ::-1], edges)  # Each edge runs into the marking.
        if inner:
            fractions = np.minimum(_CUT_GAP * size / surface.spans(*edges.T), 0.5)
        else:
            fractions = _crossings(surface, markings, edges, levels[edges])
        surface.split(wanted, which, edges, fractions)
        ink = np.append(ink, np.full(len(edges), inner))
    return ink


def _crossings(surface: _CutMesh, markings: Markings, edges: Ints, levels: Floats) -> Floats:
    """Find where the level crosses 0 along each edge, by the method of false position."""
    fractions, rows = np.tile([0.0, 1.0], (len(edges), 1)), np.arange(len(edges))
    for _ in range(3):
        guess = fractions[:, 0] + (fractions[:, 1] - fractions[:, 0]) * levels[:, 0] / (levels[:, 0] - levels[:, 1])
        found = markings.levels(surface.between(edges, guess)[:, 3:])
        end = (found > 0).astype(int)
        fractions[rows, end], levels[rows, end] = guess, found
    inside: Floats = np.clip(guess, 0.06, 0.9)
    return inside
