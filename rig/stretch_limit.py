"""Adjusts skin weights so that no edge is stretched far when the joints turn through their ranges."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.mesh import Mesh
from beastwright.core.triangles import compacted
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.influence_choice import Influences, Region, distinct_bones, strongest_bones
from beastwright.rig.joint_partings import JointRanges, Partings, SlackEdges
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_mirrors import first_of_pairs
from beastwright.rig.skin_weights import Weights, normalise

_Mask = NDArray[np.bool_]


class _Pass(NamedTuple):
    tolerated: float
    """The weights may change within so many `rings` of an edge that has more strain than this."""
    rings: int
    rounds: int
    choose: Callable[[Region, JointRanges], Influences]


# A later pass chooses the bones afresh, where the one before fell short. It is kept only where it does better.
_PASSES = (
    _Pass(1.05, 3, 25, partial(strongest_bones, rings=3)),
    _Pass(1.25, 4, 40, partial(distinct_bones, rings=6, power=2)),
    _Pass(1.6, 6, 80, partial(distinct_bones, rings=3, power=1)),
    _Pass(1.9, 6, 80, partial(strongest_bones, rings=3)),
)
_WORST = 12  # Passes are compared by the sum of this power of the strains.
_AIM = 0.92  # Strains are drawn down toward this.
_RATE, _MOMENTUM = 1.3, 0.9
_SHORTEST = 1e-3  # An edge has the slack of one that is at least this fraction of the creature's diagonal.
_TWINNED = 0.6  # An edge between twin limbs has this much of its slack, because they often pull it the same way.
_SOLE = 0.005  # A leg's skin keeps its weights up to this fraction above the floor, so that it cannot slide.


def limit_stretch(
    body: Body, skeleton: Skeleton, mesh: Mesh, mirrors: Ints, weights: Weights, growth: float
) -> Weights:
    """No side of the mesh's quads should gain much more than `growth` times its length.

    Of two vertices that are each other's `mirrors`, only the first is solved.
    """
    points, ranges = np.ascontiguousarray(mesh.positions.T), JointRanges(body, skeleton)
    size, legs = float(np.linalg.norm(np.ptp(points, axis=1))), [chain.role is ChainType.LEG for chain in body.chains]
    shortest, soles = _SHORTEST * size, np.array(legs).take(mesh.owners) & (points[1] < _SOLE * size)
    on_midline = mirrors == np.arange(len(mirrors))
    between_twins = on_midline.copy()
    between_twins[on_midline] = (skeleton.twins[central := weights.joints[on_midline]] != central).any(axis=1)
    sides = _sides_of_quads(mesh.faces, first_of_pairs(mirrors))

    def with_slack(ends: Ints) -> SlackEdges:
        first, second = (points.take(each, axis=1) for each in ends)
        gains = np.where(between_twins.take(ends).any(axis=0), _TWINNED * growth, growth)
        return SlackEdges(ends, (first + second) / 2, gains * np.maximum(soa.length(second - first), shortest))

    edges = with_slack(_ending_at(sides, weights.values[:, 0] < 1))
    strains, weights = ranges.strains(edges, weights), Weights(weights.joints.copy(), weights.values.copy())
    for later, (tolerated, rings, rounds, choose) in enumerate(_PASSES):
        if not (ends := edges.ends[:, strains > tolerated]).size:
            break
        free = np.zeros(len(mirrors), bool)
        for _ in range(rings + 1):
            free[ends] = True
            ends = _ending_at(sides, free)
        free &= ~soles
        edges, (vertices, pairs) = with_slack(ends), compacted(ends, len(mirrors))
        region = Region(
            weights.taking(vertices), free[vertices], pairs, points[:, vertices], on_midline[vertices], skeleton.twins
        )
        bones, values, filled = choose(region, ranges)
        images, middle = bones.copy(), np.flatnonzero(region.on_midline)
        if len(middle):  # On the midline, a bone and its twin share their weight evenly.
            images[:, middle] = skeleton.twins[bones[:, middle]]
        paired = (images[:, None, middle] == bones[:, middle]) & filled[:, middle]
        filled[:, middle] &= paired.any(axis=1)
        values[1:] *= filled[1:]
        partings = ranges.partings(edges._replace(ends=pairs), bones, images)
        values, strains = _relaxed(values, filled & free[vertices], partings, len(edges.slack), rounds)
        values[:, middle] += filled[:, middle] * (values[paired.argmax(axis=1), middle] - values[:, middle]) / 2
        solved = normalise(bones.T, values.T.astype(float))
        if later:
            before, after = (ranges.strains(edges._replace(ends=pairs), each) for each in (region.weights, solved))
            eased = _where_eased(pairs, before, after)
            strains = np.where(eased[pairs[0]], after, before)
            vertices, solved = vertices[eased], solved.taking(np.flatnonzero(eased))
        _put(weights, vertices, solved, mirrors, skeleton)
    return weights


def _sides_of_quads(faces: Ints, chosen: _Mask) -> Ints:
    """Return the edges (2, e) that join chosen vertices."""
    rows = 2 * np.flatnonzero(chosen.take(faces[::2, 0]) & chosen.take(faces[::2, 2]))
    (a, b, c), d = faces.take(rows, axis=0).T, faces[:, 2].take(rows + 1)
    starts, ends = sides = np.array([[a, b, c, d], [b, c, d, a]]).reshape(2, -1)
    # The face beyond an edge on the midline is not chosen, so that edge is kept whichever way it runs.
    on_rim = np.bincount(starts, ends, len(chosen)) != np.bincount(ends, starts, len(chosen))
    return sides.compress((starts < ends) | (on_rim.take(starts) & on_rim.take(ends)), axis=1)


def _ending_at(edges: Ints, chosen: _Mask) -> Ints:
    return edges.take(np.flatnonzero(chosen.take(edges[0]) | chosen.take(edges[1])), axis=1)


def _put(weights: Weights, vertices: Ints, new: Weights, mirrors: Ints, skeleton: Skeleton) -> None:
    """Give some vertices new weights, and their mirror images too."""
    weights.joints[vertices], weights.values[vertices] = new.joints, new.values
    if len(lefts := np.flatnonzero(mirrors[vertices] > vertices)):
        rights, new = mirrors[vertices[lefts]], new.taking(lefts)
        weights.joints[rights], weights.values[rights] = skeleton.twins[new.joints], new.values


def _where_eased(edges: Ints, before: Floats, after: Floats) -> _Mask:
    """Return which vertices are in a connected part of the edges (2, e) whose worst strains have fallen."""
    count = int(edges.max()) + 1
    parts = connected_components(csr_array((np.ones(edges.shape[1]), tuple(edges)), (count, count)), directed=False)[1]
    return np.asarray(np.bincount(parts[edges[0]], after**_WORST - before**_WORST) < 0)[parts]


def _relaxed(values: Floats, free: _Mask, partings: Partings, count: int, rounds: int) -> tuple[Floats, Floats]:
    """Lessen the squares of the excess strains of `count` edges, by gradient descent with momentum.

    Returns the weights (4, v) and the strains. Each weight's rate is the inverse of a bound on its stiffness.
    """
    (matrix, offsets, edges), back, moving = partings, partings.matrix.T, free[1:].astype(np.float32)
    sizes = csr_array((np.abs(matrix.data), matrix.indices, matrix.indptr), matrix.shape)  # `abs` would sort them.
    rates = _RATE * moving.ravel() / (sizes.T @ (sizes @ moving.ravel()) + 1e-9)
    ahead = others = values[1:].ravel()
    zeros, aims = np.zeros_like(ahead), np.full(count, _AIM, np.float32)  # `maximum` is slower against one number.
    for _ in range(rounds):
        parted = matrix @ ahead
        parted += offsets
        strains = np.sqrt(np.bincount(edges, parted * parted, count).astype(np.float32))
        if strains.max() < _PASSES[0].tolerated:
            others = ahead
            break
        parted *= (1 - aims / np.maximum(strains, aims)).take(edges)
        moved = np.maximum(ahead - rates * (back @ parted), zeros)
        others, ahead = moved, np.maximum(moved + _MOMENTUM * (moved - others), zeros)
    solved = others.reshape(len(moving), -1)
    return np.vstack([np.maximum(1 - solved.sum(axis=0), 0), solved]), strains
