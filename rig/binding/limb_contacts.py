"""Finds where a posed mesh joins parts that only touch, such as a tail that lies against a leg."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from beastwright.core.skin.mesh import component_labels, face_areas
from beastwright.core.triangles import shared_edges
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.binding.skin_matching import SkinMatches

APART = 0.06  # Neighbours only touch if the bind pose parts them by this fraction of the creature's size.
_LONGER = 1.5  # On a coarse mesh, it must also part them by this many times the length of their edge.
_LEAST_PATCH = 0.15  # of its piece's area
_ROUNDS = 3


def without_contacts(matches: SkinMatches, points: Floats, faces: Ints) -> tuple[SkinMatches, Ints]:
    """Return the matches with stray ones replaced by their neighbours', and the faces that join no two limbs.

    A patch that would be cut off on all sides has been matched to the wrong limb.
    """
    edges, of_corners = shared_edges(faces.ravel(), faces[:, [1, 2, 0]].ravel())
    spans, count = length(points[edges[:, 0]] - points[edges[:, 1]]), len(points)
    areas = np.bincount(faces.ravel(), np.repeat(face_areas(points, faces), 3), count)
    pieces, graph = component_labels(faces, count), _graph(edges, spans + 1e-9, count)
    for _ in range(_ROUNDS):
        parted = _parted(matches, edges, spans)
        joined = ~parted[of_corners].reshape(-1, 3).any(axis=1)
        patches = connected_components(_graph(edges[of_corners[np.repeat(joined, 3)]], 1.0, count), False)[1]
        sizes, largest = np.bincount(patches, areas)[patches], np.zeros(pieces.max() + 1)
        np.maximum.at(largest, pieces, sizes)
        stray = sizes < np.minimum(_LEAST_PATCH * np.bincount(pieces, areas), largest)[pieces]
        if not stray.any():
            break
        found = dijkstra(graph, False, np.flatnonzero(~stray), return_predecessors=True, min_only=True)
        matches = matches.taking(found[2])._replace(exact=matches.exact & ~stray)
        matches = matches._replace(gaps=matches.gaps + found[0])
    return matches, faces[~_parted(matches, edges, spans)[of_corners].reshape(-1, 3).any(axis=1)]


def _parted(matches: SkinMatches, edges: Ints, spans: Floats) -> NDArray[np.bool_]:
    bound, posed = (length(each[edges[:, 0]] - each[edges[:, 1]]) for each in (matches.bound, matches.posed))
    return np.asarray(bound - posed > np.maximum(APART, _LONGER * spans))


def _graph(edges: Ints, lengths: Floats | float, count: int) -> sparse.csr_array:
    return sparse.csr_array((np.broadcast_to(lengths, len(edges)), tuple(edges.T)), shape=(count, count))
