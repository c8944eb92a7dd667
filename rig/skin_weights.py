"""Skin weights: which joints move each vertex, and by how much."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from beastwright.core.vectors import Floats, Ints, cross, dot, length
from beastwright.rig.skinning import blend_matrices, skin_points

INFLUENCES = 4
_FAINTEST = 0.002
_BONES_PER_SOLVE = 16


@dataclass(frozen=True, eq=False)
class Weights:
    """Each vertex has four influences (v, 4), strongest first. They sum to 1, and an unused one is joint 0 at weight
    0."""

    joints: Ints
    values: Floats

    def blend(self, skin_matrices: Floats) -> Floats:
        return blend_matrices(skin_matrices, self.joints, self.values)

    def deform(self, points: Floats, skin_matrices: Floats) -> Floats:
        return skin_points(points, skin_matrices, self.joints, self.values)

    def taking(self, vertices: Ints) -> "Weights":
        return Weights(self.joints[vertices], self.values[vertices])

    def table(self, joints: int | None = None) -> sparse.csr_array:
        entries = self.values.ravel(), self.joints.ravel(), np.arange(0, self.joints.size + 1, INFLUENCES)
        return sparse.csr_array(entries, shape=(len(self.joints), joints or int(self.joints.max()) + 1), copy=True)

    def mixed(self, origins: sparse.csr_array) -> "Weights":
        """Return the weights of new vertices, each a mix of the present ones as given by a row of `origins`."""
        table = sparse.coo_array(origins @ self.table())
        return strongest(table.coords[0], table.coords[1], table.data)

    def renumbered(self, joints: Ints) -> "Weights":
        """Replace each joint by its entry in `joints`. Influences that become the same joint add up."""
        merged = joints[self.joints]
        first = (merged[:, :, None] == merged[:, None]).argmax(axis=2)
        values = np.einsum("vi,vij->vj", self.values, first[:, :, None] == np.arange(INFLUENCES))
        return normalise(merged, values)


def heat_solver(stiffness: sparse.csr_array, heat: Floats) -> Callable[[Floats], Floats]:
    """Return a function that diffuses values (v, k), given as their seeds times `heat` (v,)."""
    system = sparse.csc_array(stiffness + sparse.diags_array(heat))
    return splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


def diffused(stiffness: sparse.csr_array, heat: Floats, seeds: sparse.csr_array) -> Weights:
    """Diffuse `seeds` (v, j) over the mesh, keeping to them as firmly as `heat` (v,) says."""
    solve = heat_solver(stiffness, heat)
    found = []
    bones, by_bone = np.unique(seeds.indices[seeds.data > 0]), sparse.csr_array(seeds.T)
    for start in range(0, len(bones), _BONES_PER_SOLVE):
        batch = bones[start : start + _BONES_PER_SOLVE]
        seeded = by_bone[batch].toarray()
        warmth: Floats = solve((heat * seeded).T).T
        column, vertex = np.nonzero((warmth > _FAINTEST) | (seeded > 0))
        found.append((vertex, batch[column], warmth[column, vertex]))
    return strongest(*(np.concatenate(parts) for parts in zip(*found, strict=True)))


def strongest(vertices: Ints, bones: Ints, values: Floats) -> Weights:
    """Keep each vertex's top four weights. Subtracting the fifth from the others lets each fade out smoothly."""
    order = np.argsort(vertices - 0.5 * np.clip(values, 0, 1))
    vertices, bones, values = vertices[order], bones[order], values[order]
    counts = np.bincount(vertices)
    ranks = np.arange(len(vertices)) - np.repeat(np.cumsum(counts) - counts, counts)
    top = ranks <= INFLUENCES
    joints, table = np.zeros((vertices[-1] + 1, INFLUENCES + 1), int), np.zeros((vertices[-1] + 1, INFLUENCES + 1))
    joints[vertices[top], ranks[top]], table[vertices[top], ranks[top]] = bones[top], values[top]
    table[:, 0] = np.maximum(table[:, 0], 2 * _FAINTEST)
    floor = np.clip(table[:, INFLUENCES:], _FAINTEST, 0.99 * table[:, :1])
    return normalise(joints[:, :INFLUENCES], np.maximum(table[:, :INFLUENCES] - floor, 0))


def normalise(joints: Ints, values: Floats) -> Weights:
    order = np.argsort(-values, axis=1)
    joints, values = np.take_along_axis(joints, order, 1), np.take_along_axis(values, order, 1)
    values = np.where(values > 1e-4 * values[:, :1], values, 0)
    return Weights(np.where(values > 0, joints, 0), values / values.sum(axis=1, keepdims=True))


def laplacian(positions: Floats, faces: Ints) -> tuple[sparse.csr_array, Floats]:
    """Return the cotangent stiffness matrix, clamped so that slivers cannot make a weight negative, and vertex
    areas."""
    count, corners = len(positions), positions[faces]
    opposite = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
    doubled = length(cross(opposite[:, 0], opposite[:, 1]))
    cotangents = -dot(opposite[:, [1, 2, 0]], opposite[:, [2, 0, 1]]) / (doubled[:, None] + 1e-30)
    ends = faces[:, [1, 2, 0]].ravel(), faces[:, [2, 0, 1]].ravel()
    half = sparse.csr_array((cotangents.ravel() / 2, ends), shape=(count, count))
    links = half + half.T
    links.data = np.clip(links.data, 1e-3, 1e3)
    areas = np.bincount(faces.ravel(), np.repeat(doubled / 6, 3), count).astype(float)
    return sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links), areas
