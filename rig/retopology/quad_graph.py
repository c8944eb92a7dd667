"""The edges of a closed quad mesh, and the operations on them that wrapping needs."""

from functools import cached_property

import numpy as np
from scipy import sparse

from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.mesh import triangulated
from beastwright.core.skin.simplify.polygon_mesh import linked
from beastwright.core.triangles import shared_edges
from beastwright.core.vectors import Floats, Ints, dot, length, unit
from beastwright.rig.heat_diffusion import heat_solver
from beastwright.rig.retopology.rays import Mask, RayScene

_FOLDED = -0.5  # An edge is folded if the normals of its faces have a lower cosine.
_EXPOSED = 0.2
_EVENING_ROUNDS, _EVENNESS = 4, 0.6  # A quad draws its corners by this power of its area.


class QuadGraph:
    def __init__(self, quads: Ints, count: int) -> None:
        self.quads, self.count, self.operators = quads, count, QuadOperators(quads, count)
        self.edges = shared_edges(quads.ravel(), np.roll(quads, -1, axis=1).ravel())[0]
        self.differences = differences_of(self.edges, count)
        """This takes positions to the vectors along the edges."""
        ends = sparse.csr_array(abs(self.differences).T)
        self._valences = np.maximum(ends.sum(axis=1), 1)
        self.edge_mean = sparse.csr_array(sparse.diags_array(1 / self._valences) @ ends)
        """This averages values of the edges round each vertex."""

    @cached_property
    def pieces(self) -> Ints:
        return linked(self.count, *self.edges.T)

    def regions(self, chosen: Mask) -> Ints:
        """Label the connected regions of the chosen vertices. Each of the others has a label to itself."""
        return linked(self.count, *self.edges[chosen[self.edges].all(axis=1)].T)

    def grown(self, chosen: Mask, rings: int = 1) -> Mask:
        return self.smoothed(1.0 * chosen, rings) > 0

    def smoothed(self, values: Floats, rounds: int) -> Floats:
        for _ in range(rounds):
            values = self.operators.spread(values)
        return values

    def normals(self, points: Floats) -> Floats:
        return self.operators.normals(unit(self.operators.face_normals(points / np.abs(points).max())))

    def areas(self, points: Floats) -> Floats:
        return self.operators.at_vertices(length(self.operators.face_normals(points))) * self._valences / 8

    def spacings(self, points: Floats) -> Floats:
        """Return the mean length of the edges round each vertex."""
        return np.asarray(self.edge_mean @ length(self.differences @ points))

    def exposed(self, points: Floats, solid: Mask, least: float = _EXPOSED) -> Mask:
        """Return which vertices see over a fraction of the sky, past the faces of the `solid` ones."""
        scene = RayScene(points, triangulated(self.quads[solid[self.quads[:, 0]]]))
        return np.asarray(scene.exposure(points, self.normals(points)) > least)

    def folded(self, points: Floats) -> Mask:
        """Return which quads are turned back against a neighbour."""
        normals = unit(self.operators.face_normals(points / np.abs(points).max()))
        return np.asarray((dot(normals[self.operators.neighbours()], normals[:, None]) < _FOLDED).any(axis=1))

    def evened(self, points: Floats, loose: Floats) -> Floats:
        """Slide each vertex along the surface toward the larger of its quads, by its fraction in `loose`."""
        for _ in range(_EVENING_ROUNDS):
            sizes = length(self.operators.face_normals(points))[:, None] ** _EVENNESS + 1e-30
            centres = points.take(self.quads.T, axis=0).mean(axis=0)
            slides = self.operators.at_vertices(sizes * centres) / self.operators.at_vertices(sizes) - points
            normals = unit(self.smoothed(self.normals(points), 1))
            points = points + loose[:, None] * (slides - 0.9 * normals * dot(slides, normals)[:, None])
        return points

    def filled(self, values: Floats, unknown: Mask) -> Floats:
        """Interpolate values (v, k) smoothly over the `unknown` vertices. A piece with none known keeps its own."""
        unknown = unknown & (np.bincount(self.pieces, ~unknown) > 0)[self.pieces]
        rows, filled = np.flatnonzero(unknown), values.copy()
        if len(rows):
            laplacian = sparse.csr_array(self.differences.T @ self.differences)[rows]
            solve = heat_solver(laplacian[:, rows], np.zeros(len(rows)))
            filled[rows] = solve(-(laplacian @ np.where(unknown[:, None], 0, values)))
        return filled

    def similarities(self, rest: Floats, moved: Floats, rounds: int) -> tuple[Floats, Floats]:
        """Return the rotation (v, 3, 3) and scale (v,) that best take the skin round each vertex to its new shape.

        They are averaged over so many `rounds` of neighbours.
        """
        before, after = self.differences @ rest, self.differences @ moved
        products = self.edge_mean @ (unit(after)[:, :, None] * unit(before)[:, None]).reshape(-1, 9)
        products += 0.5 * (self.normals(moved)[:, :, None] * self.normals(rest)[:, None]).reshape(-1, 9)
        growth = np.log((self.spacings(moved) + 1e-30) / (self.spacings(rest) + 1e-30))
        mean = self.smoothed(np.column_stack([products, growth]), rounds)
        return nearest_rotations(mean[:, :9].reshape(-1, 3, 3)), np.exp(mean[:, 9])


def differences_of(pairs: Ints, count: int) -> sparse.csr_array:
    entries = np.tile([-1.0, 1.0], len(pairs)), pairs.ravel(), np.arange(0, pairs.size + 1, 2)
    return sparse.csr_array(entries, shape=(len(pairs), count), copy=True)


def nearest_rotations(matrices: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def turned(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...ij,...j->...i", matrices, vectors))


def best_similarity(before: Floats, after: Floats, scales: tuple[float, float]) -> Floats:
    """Return the matrix (3, 4) that best takes some points to others, with a scale in the given range."""
    old, new = before - before.mean(axis=0), after - after.mean(axis=0)
    rotation = nearest_rotations(new.T @ old)
    linear = rotation * np.clip(dot(old @ rotation.T, new).sum() / dot(old, old).sum(), *scales)
    return np.column_stack([linear, after.mean(axis=0) - linear @ before.mean(axis=0)])
