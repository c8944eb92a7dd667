"""Finds how far a sculpt's mouths are open, and keeps their linings inside the wrapped heads."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Chain
from beastwright.core.skin.cage.builder import OTHER, SHARE
from beastwright.core.skin.cage.head import template_jaws
from beastwright.core.skin.mesh import triangulated
from beastwright.core.triangles import gather
from beastwright.core.vectors import Floats, Ints, dot, length, unit
from beastwright.rig.quaternions import from_rotvec, matrices
from beastwright.rig.retopology.cage_parts import CageParts
from beastwright.rig.retopology.quad_graph import QuadGraph, best_similarity, turned
from beastwright.rig.retopology.rays import Mask, RayScene
from beastwright.rig.retopology.sculpt import Samples, Sculpt
from beastwright.rig.skinned_mesh import SkinnedMesh

_GAPES = (0.0, 0.5, 1.0, 1.5)  # These fractions of the bind pose's gape are tried.
_CLEARLY = 0.92  # An open mouth is believed if its misfit is under this fraction of a shut one's.
_POINTS, _ROUNDS = 500, 8
_FACING = 0.25  # A difference of 1 between normals counts as this fraction of the head's radius.
_NEIGHBOURS = 32
_TUCKS, _TUCK = 4, 0.1  # A tooth goes this fraction of the way into the mouth, up to so many times.
_SHOWING = 0.3
_RIDGE = 0.05


def with_jaws_as_sculpted(
    cage: SkinnedMesh, parts: CageParts, skin_matrices: Floats, samples: Samples
) -> tuple[Floats, Ints]:
    """Return the skin matrices with each jaw as open as the sculpt's, and the pairs of vertices on shut lips."""
    assert cage.cage
    table, stitches = cage.cage.quads.table, [np.zeros((0, 2), int)]
    for jaw in template_jaws(cage.body):
        on_head = table[:, OTHER] == cage.body.index[jaw.name]
        upper, lower = (np.flatnonzero(parts.lips & on_head & ((table[:, SHARE] > 0.5) == way)) for way in (0, 1))
        tried = [_opened(cage, jaw, skin_matrices, gape) for gape in _GAPES]
        shut = cage.weights.deform(cage.mesh.positions, tried[0])
        lips = np.column_stack([upper, lower[KDTree(shut[lower]).query(shut[upper])[1]]])
        misfits, clear = zip(*(_misfit(cage, each, on_head & parts.skin, lips, samples) for each in tried), strict=True)
        best = int(np.argmin([_CLEARLY * misfits[0], *np.where(clear, misfits, np.inf)[1:]]))
        skin_matrices = tried[best]
        stitches += [] if best else [lips]
    return skin_matrices, np.vstack(stitches)


def _opened(cage: SkinnedMesh, jaw: Chain, skin_matrices: Floats, gape: float) -> Floats:
    """Turn the jaw and all that it carries."""
    skeleton, joint = cage.skeleton, cage.skeleton.chains[jaw.name][0]
    square = np.tile(np.eye(4), (len(skin_matrices), 1, 1))
    square[:, :3], turn = skin_matrices, np.eye(4)
    turn[:3, :3] = matrices(from_rotvec(skeleton.bind[joint, :3, 0] * jaw.gape * (gape - 1)))
    turn[:3, 3] = jaw.joints[0] - turn[:3, :3] @ jaw.joints[0]
    below = np.arange(len(square)) == joint
    for child in range(joint + 1, len(square)):
        below[child] = below[skeleton.parents[child]]
    square[below] = square[skeleton.parents[joint]] @ turn @ np.linalg.inv(square[joint]) @ square[below]
    return square[:, :3]


def _misfit(cage: SkinnedMesh, skin_matrices: Floats, head: Mask, lips: Ints, samples: Samples) -> tuple[float, bool]:
    """Return the distance both ways between a head and the sculpt, once the head is moved onto it.

    Also return whether the sculpt leaves most of the gap between the pairs of `lips` (l, 2) empty.
    """
    blended = cage.weights.blend(skin_matrices)
    posed = turned(blended[..., :3], cage.mesh.positions) + blended[..., 3]
    points, normals = posed[head], unit(turned(blended[head, :, :3], cage.mesh.normals[head]))
    seen = RayScene(posed, cage.mesh.faces[head[cage.mesh.faces].any(axis=1)]).exposure(points, normals) > 0.2
    step, middle = int(seen.sum()) // _POINTS + 1, points.mean(axis=0)
    points, normals, radius = points[seen][::step], normals[seen][::step], float(length(points - middle).max())
    near = np.flatnonzero(length(samples.points - middle) < 1.6 * radius)
    if len(near) < _NEIGHBOURS:
        return np.inf, False
    tree = KDTree(np.hstack([samples.points[near], _FACING * radius * samples.normals[near]]))
    others = KDTree(posed[~head & (np.arange(len(head)) % 2 == 0)]).query(samples.points[near], eps=1)[0]
    own = tree.data[KDTree(points).query(samples.points[near], eps=1)[0] < others + 0.05 * radius]
    own = own[:: len(own) // _POINTS + 1]
    move: Floats = np.eye(4)[:3]
    if not len(own):
        return np.inf, False
    for _ in range(_ROUNDS):
        keys = np.hstack([points @ move[:, :3].T + move[:, 3], _FACING * radius * unit(normals @ move[:, :3].T)])
        (out, nearest), (back, owners) = tree.query(keys, eps=0.3), KDTree(keys).query(own, eps=0.3)
        ends = np.vstack([tree.data[nearest, :3], own[:, :3]])
        move = best_similarity(np.vstack([points, points[owners]]), ends, (0.75, 1.35))
    between = posed[lips].mean(axis=1) @ move[:, :3].T + move[:, 3]
    found = near[KDTree(samples.points[near]).query(between)[1]]
    empty = dot(between - samples.points[found], samples.normals[found]) > 0
    return float(np.mean(out) + np.mean(back)), bool(empty.mean() > 0.5)


def carried_inside(rest: Floats, moved: Floats, inner: Mask, outer: Mask, sides: Floats) -> Floats:
    """Move each `inner` vertex by the affine map that best fits the `outer` ones near it, by moving least squares.

    A difference in `sides` (v,) counts as a distance, so that each jaw carries its own teeth.
    """
    if not inner.any():
        return moved
    keys, known = np.column_stack([rest, sides]), np.flatnonzero(outer)
    gaps, nearest = map(np.asarray, KDTree(keys[known]).query(keys[inner], _NEIGHBOURS))
    gaps /= gaps[:, -1:]
    weights = ((1.001 - gaps) / (gaps + 0.02)) ** 2
    weights = (weights / weights.sum(axis=1, keepdims=True))[..., None]
    spokes, shifts = rest[known[nearest]] - rest[inner, None], (moved - rest)[known[nearest]]
    centres, means = (weights * spokes).sum(axis=1), (weights * shifts).sum(axis=1)
    spokes -= centres[:, None]
    spreads = (weights * spokes).swapaxes(1, 2) @ spokes
    spreads += _RIDGE * np.trace(spreads, axis1=1, axis2=2)[:, None, None] * np.eye(3)
    slopes = np.linalg.solve(spreads, (weights * spokes).swapaxes(1, 2) @ shifts)
    carried = moved.copy()
    carried[inner] = rest[inner] + means - np.einsum("vi,vij->vj", centres, slopes)
    return carried


def with_teeth_hidden(graph: QuadGraph, points: Floats, parts: CageParts, lips: Ints, sculpt: Sculpt) -> Floats:
    """Draw in the teeth and tongues that show through the shut `lips` (l, 2), unless the sculpt bares its own."""
    inner = np.flatnonzero(parts.mouth & ~parts.skin)
    if not len(lips) or not len(inner):
        return points
    lining, points = points[parts.mouth & parts.skin], points.copy()
    scene = RayScene(points, triangulated(graph.quads[parts.skin[graph.quads[:, 0]]]))
    normals, pieces = graph.normals(points)[inner], np.unique(graph.pieces[inner], return_inverse=True)[1]
    centres = gather(pieces, points[inner], pieces.max() + 1) / np.bincount(pieces)[:, None]
    on_lips = np.flatnonzero(parts.lips)
    shut = np.isin(on_lips[KDTree(points[on_lips]).query(centres)[1]], lips)
    around = lining[KDTree(lining).query(centres, max(len(lining) // 3, 2))[1]].mean(axis=1)
    for attempt in range(_TUCKS):
        showing = shut[pieces] & (scene.exposure(points[inner], normals) > _SHOWING)
        if not showing.any() or (not attempt and sculpt.hides(points[inner[showing]], normals[showing]).mean() > 0.5):
            break
        moving = (np.bincount(pieces, showing) > 0)[pieces]
        points[inner[moving]] += _TUCK * (around[pieces[moving]] - points[inner[moving]])
    return points
