"""Diffuses values over a triangle mesh, as bone heat does."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from beastwright.core import soa
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.skin_weights import FAINTEST, Weights, strongest

_BONES_PER_SOLVE = 16


def heat_solver(stiffness: sparse.csr_array, heat: Floats) -> Callable[[Floats], Floats]:
    """Return a function that diffuses values (v, k), given as their seeds times `heat` (v,)."""
    system = sparse.csc_array(stiffness + sparse.diags_array(heat))
    return splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, panel_size=1, options={"SymmetricMode": True}).solve


def diffused(stiffness: sparse.csr_array, heat: Floats, seeds: sparse.csr_array) -> Weights:
    """Diffuse `seeds` (v, j) over the mesh, keeping to them as firmly as `heat` (v,) says."""
    solve = heat_solver(stiffness, heat)
    found = []
    bones, by_bone = np.unique(seeds.indices[seeds.data > 0]), sparse.csr_array(seeds.T)
    for start in range(0, len(bones), _BONES_PER_SOLVE):
        batch = bones[start : start + _BONES_PER_SOLVE]
        seeded = by_bone[batch].toarray()
        warmth: Floats = solve((heat * seeded).T).T
        column, vertex = np.nonzero((warmth > FAINTEST) | (seeded > 0))
        found.append((vertex, batch[column], warmth[column, vertex]))
    return strongest(*(np.concatenate(parts) for parts in zip(*found, strict=True)))


def laplacian(positions: Floats, faces: Ints) -> tuple[sparse.csr_array, Floats]:
    """Return the cotangent stiffness matrix, clamped so that slivers cannot make a weight negative, and vertex
    areas."""
    count, (a, b, c) = len(positions), soa.corners(positions, faces)
    u, v, w = c - b, a - c, b - a
    doubled = soa.length(soa.cross(u, v))
    cotangents = -np.array([soa.dot(v, w), soa.dot(w, u), soa.dot(u, v)]) / (doubled + 1e-30)
    ends = faces.T[[1, 2, 0]].ravel(), faces.T[[2, 0, 1]].ravel()
    half = sparse.csr_array((cotangents.ravel() / 2, ends), shape=(count, count))
    links = half + half.T
    links.data = np.clip(links.data, 1e-3, 1e3)
    areas = np.bincount(faces.ravel(), np.repeat(doubled / 6, 3), count).astype(float)
    return sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links), areas
