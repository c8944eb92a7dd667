"""Finds where a posed mesh joins parts that only touch, such as a tail that lies against a leg."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.mesh import component_labels, face_areas
from beastwright.core.triangles import shared_edges
from beastwright.core.vectors import Floats, Ints, length, smoothstep
from beastwright.rig.binding.skin_matching import SkinMatches
from beastwright.rig.skinned_mesh import SkinnedMesh

APART = 0.06  # Neighbours only touch if the bind pose parts them by this fraction of the creature's size.
_LONGER = 1.5  # On a coarse mesh, it must also part them by this many times the length of their edge.
_LEAST_PATCH = 0.15  # of its piece's area
_ROUNDS = 3
_SPREAD, _LOWER_LIMB = 0.08, (0.35, 0.7)  # of the size, and from so far along a limb to so far


def spreading(guide: SkinnedMesh, places: Floats, weights: sparse.csr_array) -> Floats:
    """Return shifts (v, 3) that take the lower parts of legs and arms away from each other, as clips will.

    They show contacts that last into the bind pose, as between two forelegs. `places` are in that pose, and lengths
    are in metres.
    """
    shifts, size = np.zeros_like(places), np.ptp(guide.mesh.positions, axis=0).max()
    ranks, by_joint = Counter[str](), sparse.csc_array(weights)
    for limb in (chain for chain in guide.body.chains if chain.role in (ChainType.LEG, ChainType.ARM)):
        joints, way = (
            guide.skeleton.chains[limb.name],
            (np.sign(limb.joints[-1, 0].round(6)), 0, ranks[limb.side] % 2 - 0.5),
        )
        shares = by_joint[:, joints.start : joints.stop].sum(axis=1)
        own = np.flatnonzero(shares)
        along = length(places[own] - limb.joints[0]) / length(limb.joints[-1] - limb.joints[0])
        shifts[own] += np.outer(shares[own] * smoothstep(*_LOWER_LIMB, along), way) * _SPREAD * size
        ranks[limb.side] += 1
    return shifts


def without_contacts(guide: SkinnedMesh, matches: SkinMatches, points: Floats, faces: Ints) -> tuple[SkinMatches, Ints]:
    """Return the matches with stray ones replaced by their neighbours', and the faces that join no two limbs.

    A patch that would be cut off on all sides has been matched to the wrong limb. Ears and jaws are never cut free.
    The matches come back with the limbs spread.
    """
    size, attached = np.ptp(guide.mesh.positions, axis=0).max(), np.zeros(len(guide.skeleton.names))
    for chain in (chain for chain in guide.body.chains if chain.role in (ChainType.EAR, ChainType.JAW)):
        attached[guide.skeleton.chains[chain.name]] = 1
    matches = matches._replace(bound=matches.bound + spreading(guide, matches.bound * size, matches.weights) / size)
    edges, of_corners = shared_edges(faces.ravel(), faces[:, [1, 2, 0]].ravel())
    spans, count = length(points[edges[:, 0]] - points[edges[:, 1]]), len(points)
    areas = np.bincount(faces.ravel(), np.repeat(face_areas(points, faces), 3), count)
    pieces, graph = component_labels(faces, count), _graph(edges, spans + 1e-9, count)
    for _ in range(_ROUNDS):
        parted = _parted(matches, edges, spans, attached)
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
    return matches, faces[~_parted(matches, edges, spans, attached)[of_corners].reshape(-1, 3).any(axis=1)]


def _parted(matches: SkinMatches, edges: Ints, spans: Floats, attached: Floats) -> NDArray[np.bool_]:
    bound, posed = (length(each[edges[:, 0]] - each[edges[:, 1]]) for each in (matches.bound, matches.posed))
    free = (matches.weights @ attached < 0.3)[edges].all(axis=1)
    return np.asarray(free & (bound - posed > np.maximum(APART, _LONGER * spans)))


def _graph(edges: Ints, lengths: Floats | float, count: int) -> sparse.csr_array:
    return sparse.csr_array((np.broadcast_to(lengths, len(edges)), tuple(edges.T)), shape=(count, count))
