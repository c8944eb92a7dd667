"""Catmull-Clark subdivision of a closed quad mesh, as sparse matrices."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from beastwright.core.triangles import shared_edges
from beastwright.core.vectors import Floats, Ints


class Subdivision(NamedTuple):
    """The new vertices are the old ones, then one for each edge, then one for each face."""

    quads: Ints
    """Each old face becomes four in a row, one for each of its corners."""
    smooth: csr_array
    """This gives the new positions."""
    linear: csr_array
    """This gives values that should not spread, such as colours."""
    sources: Ints
    """Each new vertex has an old one beside it, for values that cannot be mixed."""


def subdivide(quads: Ints, count: int) -> Subdivision:
    edges, edge_of = shared_edges(quads.ravel(), np.roll(quads, -1, axis=1).ravel())
    faces, middles = _mean_of(quads, count), _mean_of(edges, count)
    beside = csr_array(
        (np.full(quads.size, 0.25), (edge_of, np.arange(quads.size) // 4)), shape=(len(edges), len(quads))
    )
    valences = np.bincount(quads.ravel(), minlength=count).astype(float)
    around = 4 * (faces.T @ faces + middles.T @ middles)
    corners = diags_array(valences**-2) @ around + diags_array(1 - 3 / valences)
    on_edges, centres = count + edge_of.reshape(-1, 4), count + len(edges) + np.arange(quads.size).reshape(-1, 4) // 4
    return Subdivision(
        np.stack([quads, on_edges, centres, np.roll(on_edges, 1, axis=1)], axis=-1).reshape(-1, 4),
        csr_array(vstack([corners, middles / 2 + beside @ faces, faces])),
        csr_array(vstack([eye_array(count), middles, faces])),
        np.concatenate([np.arange(count), edges[:, 0], quads[:, 0]]),
    )


def subdivide_corners(values: Floats) -> Floats:
    """Interpolate values (f, 4, k) that belong to faces' corners, such as UVs, to the faces that `subdivide` makes."""
    on_edges = (values + np.roll(values, -1, axis=1)) / 2
    centres = np.broadcast_to(values.mean(axis=1, keepdims=True), values.shape)
    return np.stack([values, on_edges, centres, np.roll(on_edges, 1, axis=1)], axis=2).reshape(-1, *values.shape[1:])


def _mean_of(groups: Ints, count: int) -> csr_array:
    size = groups.shape[1]
    entries = np.full(groups.size, 1 / size), groups.ravel(), np.arange(0, groups.size + 1, size)
    return csr_array(entries, shape=(len(groups), count))
