"""Wraps a posed cage onto a sculpt, from its whole limbs down to its single faces."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.mesh import triangulated
from beastwright.core.skin.simplify.polygon_mesh import mirror_vertices
from beastwright.core.vectors import MIRROR, Floats, Ints, cross, dot
from beastwright.rig.retopology.cage_parts import CageParts, parts_of
from beastwright.rig.retopology.eyes import EyeSeat, eye_landmark, eye_seats, with_eyes_seated, with_round_eyes
from beastwright.rig.retopology.misfits import left_out, misfits, pressed
from beastwright.rig.retopology.mouths import carried_inside, with_jaws_as_sculpted, with_teeth_hidden
from beastwright.rig.retopology.ornaments import likely_ornaments, matched_ornaments, ornament_groups
from beastwright.rig.retopology.quad_graph import QuadGraph, best_similarity
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.registration import Registration, RegistrationStep
from beastwright.rig.retopology.sculpt import Samples, Sculpt
from beastwright.rig.retopology.unreached import over_ridges
from beastwright.rig.skinned_mesh import SkinnedMesh

_ROUGH = (RegistrationStep(stiffness=0.2, reach=0.1, facing=0.04, sliding=1, rounds=3, every=12),)
_COARSE = (
    RegistrationStep(stiffness=0.12, reach=0.15, facing=0.04, sliding=1, rounds=3, every=12),
    RegistrationStep(stiffness=0.06, reach=0.1, facing=0.035, sliding=1, rounds=4, every=8),
    RegistrationStep(stiffness=0.03, reach=0.06, facing=0.025, sliding=1, rounds=5, every=6),
)
_MIDDLE = (RegistrationStep(stiffness=0.015, reach=0.035, facing=0.015, sliding=0.8, rounds=5, every=3),)
_FINE = (
    RegistrationStep(stiffness=0.015, reach=0.035, facing=0.01, sliding=0.5, rounds=4, every=3),
    RegistrationStep(stiffness=0.01, reach=0.025, facing=0.007, sliding=0.5, rounds=4, every=3),
    RegistrationStep(stiffness=0.007, reach=0.02, facing=0.005, sliding=0.4, rounds=4, every=2),
    RegistrationStep(stiffness=0.005, reach=0.012, facing=0.004, sliding=0.2, rounds=3, every=2),
)
_FLATTENED_FROM = 1  # Until this fine stage, skin that stands off the sculpt may yet find its place.
_EYE_RIGIDITY, _ORNAMENT_RIGIDITY = 8.0, 3.0
_JAWS_APART = 0.03  # In an open mouth, the other jaw counts as further off by this fraction of the size.
_IN_THE_WAY = 0.01  # This is a fraction of the skin's area.
_CRUSHED = 0.15  # This is a fraction of a shell's volume.
_SYMMETRIC = 0.002  # A symmetric sculpt is on average within this fraction of its size of its mirror image.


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
    hidden: Mask
    """The pose hides or squashes this skin, so the sculpt says little about its shape in other poses."""
    eyes: list[EyeSeat]


def wrap_cage(cage: SkinnedMesh, skin_matrices: Floats, sculpt: Sculpt) -> CageWrap:
    assert cage.cage
    quads, parts, samples = cage.cage.quads, parts_of(cage.cage), sculpt.samples
    skin_matrices, stitches = with_jaws_as_sculpted(cage, parts, skin_matrices, samples)
    graph, rest = QuadGraph(quads.quads, len(quads.table)), cage.weights.deform(cage.mesh.positions, skin_matrices)
    absent, face = left_out(graph, rest, parts.skin, samples, sculpt.size), graph.grown(parts.carried | parts.lips, 2)
    hidden = pressed(graph, cage.mesh.positions, cage.weights.blend(skin_matrices), parts.skin)
    hidden = graph.grown(hidden & ~face) & ~face
    registration = _registration(graph, rest, parts, stitches, absent, sculpt)
    groups = ornament_groups(quads.table, graph.pieces)
    rough, areas = registration.run(rest, samples, _ROUGH), graph.areas(rest)
    likely = likely_ornaments(registration, rough, parts, groups, samples)
    for _ in range(2):  # Large ornaments that fail have kept the skin from its place, so it is wrapped again.
        tried = likely
        shaped, points, eyes = _coarsely(cage, registration, rough, parts, tried, sculpt)
        covered = graph.grown(graph.exposed(points, parts.skin) & ~graph.exposed(points, ~parts.ornaments | tried))
        free = parts.skin & ~(graph.grown(parts.carried | parts.lips) | hidden | covered | absent)
        points, flattened, unmatched = _closely(shaped, points, free, samples)
        likely = matched_ornaments(shaped, points, parts, groups, tried, samples)
        if areas[tried & ~likely].sum() < _IN_THE_WAY * areas[parts.skin].sum():
            break
    points = over_ridges(shaped, points, parts.skin & ~(face | absent), parts.skin | likely, parts.flaps, samples)
    points = with_eyes_seated(graph, with_round_eyes(rest, points, parts), parts, eyes, sculpt)
    sides = 0 * rest[:, 0] if len(stitches) else _JAWS_APART * sculpt.size * _jaw_shares(cage)
    points = carried_inside(rest, points, parts.mouth, parts.skin & ~parts.carried & ~flattened, sides)
    points = _right_way_out(graph, rest, points, ~parts.skin)
    points = registration.symmetric(with_teeth_hidden(graph, points, parts, stitches, sculpt))
    kept = ~parts.ornaments | likely | absent[KDTree(rest[parts.skin]).query(rest)[1]]
    unmatched = absent | (unmatched & graph.exposed(points, parts.skin))
    return CageWrap(points, skin_matrices, kept, flattened, unmatched, hidden, eyes)


def _registration(
    graph: QuadGraph, rest: Floats, parts: CageParts, stitches: Ints, absent: Mask, sculpt: Sculpt
) -> Registration:
    """The `absent` skin stays where it is. Ornaments are only carried until they are made visible."""
    lidless, anchors = np.zeros(graph.count, bool), np.flatnonzero(absent)
    for eye in parts.eyes:
        lidless[eye.ball] = not len(eye.lids)
    rigidity = np.where(parts.ornaments, _ORNAMENT_RIGIDITY, 1)
    return Registration(
        graph,
        rest,
        sculpt.size,
        visible=graph.exposed(rest, ~parts.ornaments) & ~parts.ornaments,
        pulled=(parts.skin & ~parts.lids & ~absent) | parts.ornaments | lidless,
        rigidity=np.where(graph.grown(parts.lids) | lidless, _EYE_RIGIDITY, rigidity),
        links=np.vstack([stitches, _roots(graph, rest, parts)]),
        mirrors=_mirrors(rest, sculpt.samples, sculpt.size),
        pinned=((anchors, rest[anchors]),),
    )


def _coarsely(
    cage: SkinnedMesh, registration: Registration, points: Floats, parts: CageParts, tried: Mask, sculpt: Sculpt
) -> tuple[Registration, Floats, list[EyeSeat]]:
    """Run the elastic stages with some ornaments, and seat the eyes. Also return how to go on."""
    graph, rest, samples, solid = registration.graph, registration.rest, sculpt.samples, ~parts.ornaments | tried
    registration = replace(registration, visible=graph.exposed(rest, solid) & solid)
    points = registration.run(points, samples, _COARSE)
    if eyes := eye_seats(cage, graph, with_round_eyes(rest, points, parts), parts, sculpt):
        seated = (eye_landmark(eye, rest, points) for eye in eyes)
        registration = replace(registration, pinned=(*registration.pinned, *seated))
        points = registration.run(points, samples, _COARSE[1:])
    visible = registration.visible | (graph.exposed(points, solid) & (parts.skin | tried))
    registration = replace(registration, visible=visible, pulled=registration.pulled & ~parts.mouth)
    return registration, registration.run(points, samples, _MIDDLE), eyes


def _closely(registration: Registration, points: Floats, free: Mask, samples: Samples) -> tuple[Floats, Mask, Mask]:
    """Run the fine stages, and flatten the `free` skin that does not fit. Also return `flattened` and `unmatched`."""
    graph = registration.graph
    loose: Floats = np.zeros(graph.count)
    flattened: Mask = np.zeros(graph.count, bool)
    for number, stage in enumerate(_FINE):
        creases, crowded, small, unmatched = misfits(registration, points, free, samples)
        small &= number >= _FLATTENED_FROM
        points, flattened = graph.filled(points, creases | small), flattened | small
        loose = np.where(free, 0.5 * loose + 2 * graph.smoothed(1.0 * (creases | crowded | small), 2), 0).clip(0, 1)
        registration = replace(registration, visible=registration.visible | creases | small)
        points = registration.run(points, samples, [stage], loose)
    return points, flattened, unmatched


def _right_way_out(graph: QuadGraph, rest: Floats, points: Floats, shells: Mask) -> Floats:
    """Give its own shape back to each of the shells that has been crushed or turned inside out."""
    faces, points = triangulated(graph.quads), points.copy()
    before, after = (
        np.bincount(graph.pieces[faces[:, 0]], dot(a, cross(b, c))) for a, b, c in (rest[faces.T], points[faces.T])
    )
    for piece in np.unique(graph.pieces[shells & (after < _CRUSHED * before)[graph.pieces]]).tolist():
        own = graph.pieces == piece
        move = best_similarity(rest[own], points[own], (_CRUSHED, np.inf))
        points[own] = rest[own] @ move[:, :3].T + move[:, 3]
    return points


def _jaw_shares(cage: SkinnedMesh) -> Floats:
    jaws = [cage.skeleton.chains[jaw.name][0] for jaw in cage.body.having(ChainType.JAW)]
    return np.asarray((cage.weights.values * np.isin(cage.weights.joints, jaws)).sum(axis=1))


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
