"""Wraps a posed cage onto a sculpt, from its whole limbs down to its single faces."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.mesh import triangulated
from beastwright.core.skin.simplify.polygon_mesh import largest_by, mirror_vertices
from beastwright.core.vectors import MIRROR, Floats, Ints, dot, length
from beastwright.rig.retopology.cage_parts import CageParts, parts_of
from beastwright.rig.retopology.eyes import eye_landmarks, with_round_eyes
from beastwright.rig.retopology.misfits import ON_IT, misfits
from beastwright.rig.retopology.mouths import carried_inside, with_jaws_as_sculpted
from beastwright.rig.retopology.quad_graph import QuadGraph
from beastwright.rig.retopology.rays import Mask, RayScene
from beastwright.rig.retopology.registration import Registration, Stage
from beastwright.rig.retopology.sculpt import Samples, Sculpt
from beastwright.rig.skinned_mesh import SkinnedMesh

_COARSE = (
    Stage(stiffness=0.12, reach=0.15, facing=0.04, sliding=1, rounds=4, every=12),
    Stage(stiffness=0.06, reach=0.1, facing=0.035, sliding=1, rounds=4, every=8),
    Stage(stiffness=0.03, reach=0.06, facing=0.025, sliding=1, rounds=5, every=6),
)
_MIDDLE = (Stage(stiffness=0.015, reach=0.035, facing=0.015, sliding=0.8, rounds=5, every=3),)
_FINE = (
    Stage(stiffness=0.015, reach=0.035, facing=0.01, sliding=0.5, rounds=4, every=3),
    Stage(stiffness=0.01, reach=0.025, facing=0.007, sliding=0.5, rounds=4, every=3),
    Stage(stiffness=0.007, reach=0.02, facing=0.005, sliding=0.4, rounds=4, every=2),
    Stage(stiffness=0.005, reach=0.012, facing=0.004, sliding=0.2, rounds=3, every=2),
)
_FLATTENED_FROM = 1  # Until this fine stage, skin that stands off the sculpt may yet find its place.
_IN_THE_OPEN = 0.6  # Skin in the open sees this fraction of the sky.
_EYE_RIGIDITY = 8.0
_JAWS_APART = 0.03  # In an open mouth, the other jaw counts as further off by this fraction of the size.
_SYMMETRIC = 0.002  # A symmetric sculpt is on average within this fraction of its size of its mirror image.
_LIKELY, _MATCHED = 0.5, 0.8  # An ornament is tried, and then kept, if these fractions of it are on the sculpt.


class CageWrap(NamedTuple):
    points: Floats
    """These are the cage's vertices, in the sculpt's pose."""
    skin_matrices: Floats
    """This is that pose, with its jaws."""
    kept: Mask
    """Ornaments that the sculpt lacks are not kept."""
    flattened: Mask
    """The sculpt lacks this skin, such as an ear, which now lies flat on the sculpt."""
    unmatched: Mask
    """The sculpt lacks this skin too, but there is so much of it that it keeps its shape."""


def wrap_cage(cage: SkinnedMesh, skin_matrices: Floats, sculpt: Sculpt) -> CageWrap:
    assert cage.cage
    samples, size = sculpt.samples, sculpt.size
    quads, parts = cage.cage.quads, parts_of(cage.cage.quads)
    skin_matrices, stitches = with_jaws_as_sculpted(cage, parts, skin_matrices, samples)
    graph, rest = QuadGraph(quads.quads, len(quads.table)), cage.weights.deform(cage.mesh.positions, skin_matrices)
    exposed = _exposed(graph, rest, ~parts.ornaments)
    registration = Registration(
        graph,
        rest,
        size,
        visible=exposed & ~parts.ornaments,
        pulled=1.0 * (parts.skin & ~parts.lids),
        rigidity=np.where(graph.grown(parts.lids), _EYE_RIGIDITY, 1),
        links=np.vstack([stitches, _roots(graph, rest, parts)]),
        mirrors=_mirrors(rest, samples, size),
    )
    # Skin that only the pose hides, as a sitting thigh hides the belly, keeps its shape for other poses.
    pressed = graph.grown(
        ~exposed & _exposed(graph, cage.mesh.positions, ~parts.ornaments, _IN_THE_OPEN) & ~parts.carried
    )
    free = parts.skin & ~graph.grown(parts.carried | parts.lips) & ~pressed
    points, flattened = registration.run(rest, samples, _COARSE), np.zeros(graph.count, bool)
    pinned = eye_landmarks(cage.cage, graph, with_round_eyes(rest, points, parts), parts, sculpt)
    registration = replace(registration, pinned=pinned)
    points = registration.run(points, samples, _COARSE[1:] if pinned else ())
    exposed = _exposed(graph, points, ~parts.ornaments)
    tried = _likely_ornaments(registration, points, parts, exposed, samples)
    registration = replace(
        registration,
        visible=np.where(parts.skin, exposed | registration.visible, exposed & (tried | ~parts.ornaments)),
        pulled=1.0 * (~parts.carried & (tried | parts.skin)),
    )
    points, loose = registration.run(points, samples, _MIDDLE), np.zeros(graph.count)
    for number, stage in enumerate(_FINE):
        creases, crowded, small, unmatched = misfits(registration, points, free, samples)
        small &= number >= _FLATTENED_FROM
        points, flattened = graph.filled(points, creases | small), flattened | small
        loose = free * np.minimum(0.5 * loose + 2 * graph.smoothed(1.0 * (creases | crowded | small), 2), 1)
        registration = replace(registration, visible=registration.visible | creases | small)
        points = registration.run(points, samples, [stage], loose)
    points = with_round_eyes(rest, points, parts)
    outer = parts.skin & ~parts.carried & ~flattened
    sides = 0 * rest[:, 0] if len(stitches) else _JAWS_APART * size * _jaw_shares(cage)
    points = registration.symmetric(carried_inside(rest, points, parts.mouth, outer, sides))
    kept = ~parts.ornaments | (tried & _lies_on(registration, points, parts, samples))
    return CageWrap(points, skin_matrices, kept, flattened, unmatched)


def _jaw_shares(cage: SkinnedMesh) -> Floats:
    jaws = [cage.skeleton.chains[jaw.name][0] for jaw in cage.body.having(ChainType.JAW)]
    return np.asarray((cage.weights.values * np.isin(cage.weights.joints, jaws)).sum(axis=1))


def _exposed(graph: QuadGraph, points: Floats, solid: Mask, least: float = 0.2) -> Mask:
    """Return which vertices are not hidden by the faces of the `solid` ones."""
    scene = RayScene(points, triangulated(graph.quads[solid[graph.quads[:, 0]]]))
    return np.asarray(scene.exposure(points, graph.normals(points)) > least)


def _roots(graph: QuadGraph, rest: Floats, parts: CageParts) -> Ints:
    """Link each shell to the skin, by the four of its vertices that are nearest to it."""
    shells, skin = np.flatnonzero(~parts.skin), np.flatnonzero(parts.skin)
    gaps, nearest = map(np.asarray, KDTree(rest[skin]).query(rest[shells]))
    order = np.lexsort((gaps, graph.pieces[shells]))
    pieces = graph.pieces[shells[order]]
    chosen = order[np.arange(len(order)) - pieces.searchsorted(pieces) < 4]
    return np.column_stack([shells[chosen], skin[nearest[chosen]]])


def _mirrors(rest: Floats, samples: Samples, size: float) -> Ints | None:
    images = samples.points[::20] * MIRROR
    nearest = KDTree(samples.points, balanced_tree=False).query(images, eps=0.2)[1]
    gaps = np.abs(dot(samples.points[nearest] - images, samples.normals[nearest]))
    return mirror_vertices(rest) if gaps.mean() < _SYMMETRIC * size else None


def _likely_ornaments(
    registration: Registration, points: Floats, parts: CageParts, exposed: Mask, samples: Samples
) -> Mask:
    """Return the ornaments that are near to something on the sculpt which stands off the skin."""
    graph, surface, size = registration.graph, registration.surface(points), registration.size
    skin, normals = np.flatnonzero(registration.visible), graph.normals(points)
    nearest = skin[KDTree(surface[skin]).query(samples.points, eps=0.3)[1]]
    standing = samples.points[dot(samples.points - surface[nearest], normals[nearest]) > ON_IT * size]
    shown = np.flatnonzero(parts.ornaments & exposed)
    if not len(standing) or not len(shown):
        return np.zeros(graph.count, bool)
    heights = largest_by(graph.pieces[shown], KDTree(surface[skin]).query(surface[shown])[0], graph.count)
    near = KDTree(standing).query(surface[shown])[0] < np.maximum(0.3 * heights[graph.pieces[shown]], 2 * ON_IT * size)
    return _pieces_with(graph, shown, near, _LIKELY)


def _lies_on(registration: Registration, points: Floats, parts: CageParts, samples: Samples) -> Mask:
    """Return the ornaments that still stand out of the skin, and lie on the sculpt where they do."""
    graph, stage = registration.graph, _FINE[-1]
    matches, nearest = registration.match(points, samples, registration.tree_of(samples, stage), stage)
    shown = np.flatnonzero(parts.ornaments & registration.visible & _exposed(graph, points, parts.skin))
    gaps = length(matches.offsets[shown]) / (ON_IT * registration.size + np.sqrt(samples.area))
    heights = np.abs(dot(matches.offsets, samples.normals[nearest])[shown]) / (ON_IT * registration.size)
    above = KDTree(points[parts.skin]).query(points[shown])[1]
    rises = dot(points[shown] - points[parts.skin][above], graph.normals(points)[above]) / (ON_IT * registration.size)
    return _pieces_with(graph, shown, (gaps < 1) & (heights < 1), _MATCHED) & _pieces_with(graph, shown, rises > 1, 0.1)


def _pieces_with(graph: QuadGraph, vertices: Ints, good: Mask, fraction: float) -> Mask:
    """Return the whole pieces in which over a fraction of these vertices are good."""
    goods, counts = (np.bincount(graph.pieces[vertices], each, graph.count) for each in (good, None))
    return np.asarray(goods > fraction * counts)[graph.pieces]
