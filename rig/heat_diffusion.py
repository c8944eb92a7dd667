"""Diffuses values over a triangle mesh, as bone heat does."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from beastwright.core import soa
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.skin_weights import FAINTEST, Weights, strongest

LINK_LIMITS = 1e-3, 1e3  # An edge's weight is clamped to these, so that slivers cannot make it negative.
_BONES_PER_SOLVE = 16


def heat_solver(stiffness: sparse.csr_array, heat: Floats) -> Callable[[Floats], Floats]:
    """Return a function that diffuses values (v, k), given as their seeds times `heat` (v,)."""
    return factorised(sparse.csc_array(stiffness + sparse.diags_array(heat))).solve


def factorised(system: sparse.csc_array, ordered: bool = False) -> SuperLU:
    """Factorise a positive definite system. An `ordered` one is already numbered for little fill-in."""
    order: Literal["NATURAL", "MMD_AT_PLUS_A"] = "NATURAL" if ordered else "MMD_AT_PLUS_A"
    return splu(system, order, diag_pivot_thresh=0, relax=1, panel_size=1, options={"SymmetricMode": True})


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
    """Return the cotangent stiffness matrix, and the vertices' areas."""
    starts, ends, halves, areas = cotangents(positions, faces)
    half = sparse.csr_array((halves, (starts, ends)), shape=(len(positions), len(positions)))
    links = half + half.T
    links.data = np.clip(links.data, *LINK_LIMITS)
    return sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links), areas


def cotangents(positions: Floats, faces: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """Return the two ends of each triangle's sides, half the cotangent opposite each, and the vertices' areas."""
    a, b, c = soa.corners(positions, faces)
    u, v, w = c - b, a - c, b - a
    doubled = soa.length(soa.cross(u, v))
    halves = np.array([soa.dot(v, w), soa.dot(w, u), soa.dot(u, v)]) / (-2 * (doubled + 1e-30))
    areas = np.bincount(faces.ravel(), np.repeat(doubled / 6, 3), len(positions)).astype(float)
    return faces.T[[1, 2, 0]].ravel(), faces.T[[2, 0, 1]].ravel(), halves.ravel(), areas
