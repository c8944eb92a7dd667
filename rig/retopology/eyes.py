"""Gives each pair of eyes the place and size of the sculpt's, and keeps them round, so that their lids still shut."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.facial_features import eye_axes
from beastwright.core.skin.cage.builder import OWNER, SHARE
from beastwright.core.skin.cage.eye_sockets import centre_of, radius_of
from beastwright.core.skin.morphs.eyes import SeatedEye
from beastwright.core.vectors import Floats, Ints, dot, length, perpendicular_to, unit
from beastwright.rig.retopology.cage_parts import CageParts
from beastwright.rig.retopology.eye_search import SculptEye, find_eye
from beastwright.rig.retopology.lids import narrowed_lids, outer_loops
from beastwright.rig.retopology.quad_graph import QuadGraph, best_similarity, nearest_rotations
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.sculpt import Sculpt
from beastwright.rig.skinned_mesh import SkinnedMesh

_SCALES = 0.4, 2.5  # An eye stays within these multiples of its size.
_FOLLOWED = 0.7, 1.3  # The skin round it follows within these.
# These three are in the head's radii.
_CLEAR_OF_LIPS = 0.3  # No eye is so near to the lips, and so the nose is not taken for one.
_MODEST = 0.16  # An eyeball is no larger, unless the sculpt has a larger eye painted on it.
_SMALLEST = 0.08
_LOPSIDED = 1.25  # The eyes of a pair are equally far from the mouth, to within this factor.
_CLOSEST = 0.55  # They are at least this fraction as far apart as ours.
_OWN_SIDE = 0.8  # Each is at most this fraction as far from our eye on its side as from the other.
# These are in the eyeball's radii.
_PROUD = 0.15  # Its front stands so far out of the sculpt.
_FITTING = 0.12  # An eye that is on average so near to the sculpt is the sculpt's own already.
_SOCKET = 2.2  # The skin within this distance is laid on the sculpt afresh.
_CLEAR = 1.3  # It keeps this far from the centre.
_SETTLINGS = 6  # It is smoothed and laid on so many times.
_OWN_GAZE = 0.25  # An eye keeps this much of its gaze, and otherwise faces as the sculpt does there.
_ROUNDNESS = 0.6  # The lids of an eye with no paint are open by at most this fraction of their width.


class EyeSeat(NamedTuple):
    eye: SeatedEye
    spot: SculptEye
    vertices: Ints
    """These are the eyeball and the loops of the lids that lie on it."""
    places: Floats


def eye_seats(cage: SkinnedMesh, graph: QuadGraph, points: Floats, parts: CageParts, sculpt: Sculpt) -> list[EyeSeat]:
    """Return a seat for each eye of a head that has two. Where the sculpt has none, it is over the wrapped eye."""
    assert cage.cage
    table, normals, seats = cage.cage.quads.table, graph.normals(points), []
    owners, areas = table[:, OWNER].astype(int), graph.areas(points)
    for owner in sorted({int(owners[eye.ball[0]]) for eye in parts.eyes}):
        pair = [eye for eye in parts.eyes if owners[eye.ball[0]] == owner and len(eye.lids)]
        head = (owners == owner) & parts.skin & ~parts.mouth
        if len(pair) != 2 or not (head & parts.lips).any() or _fit_already(pair, graph, points, parts, sculpt):
            continue
        lips, radius = points[head & parts.lips], float(np.sqrt(areas[head].sum() / (4 * np.pi)))
        allowed = head & (table[:, SHARE] < 0.4) & (KDTree(lips).query(points)[0] > _CLEAR_OF_LIPS * radius)
        centres = [points[eye.ball].mean(axis=0) for eye in pair]
        views = [(each, _facing(each, points[head], (normals * areas[:, None])[head], radius)) for each in centres]
        first, second = (length(cage.mesh.positions - centre_of(eye.tube)) for eye in pair)
        sides = allowed & (first < _OWN_SIDE * second), allowed & (second < _OWN_SIDE * first)
        sought = [
            find_eye(sculpt, *view, radius, points[parts.skin], side[parts.skin])
            for view, side in zip(views, sides, strict=True)
        ]
        spots = [spot for spot in sought if spot]
        if not _are_a_pair(spots, lips.mean(axis=0), float(length(centres[0] - centres[1]))):
            spots = [_over(eye, points, way, radius, sculpt) for eye, (_, way) in zip(pair, views, strict=True)]
        own = _size_of(pair[0], points)
        seats += [
            _seat(cage, eye, graph, points, parts, spot)
            for eye, spot in zip(pair, _alike(spots, own, radius), strict=True)
        ]
    return seats


def _are_a_pair(spots: list[SculptEye], mouth: Floats, apart: float) -> bool:
    """The wrapped eyes are so far `apart`."""
    if len(spots) < 2:
        return False
    near, far = sorted(float(length(spot.point - mouth)) for spot in spots)
    return far < _LOPSIDED * near and bool(length(spots[0].point - spots[1].point) > _CLOSEST * apart)


def _fit_already(pair: list[SeatedEye], graph: QuadGraph, points: Floats, parts: CageParts, sculpt: Sculpt) -> bool:
    """A sculpt that was made from the creature's own skin has its lids."""
    lids = np.concatenate([eye.lids for eye in pair])
    lids, samples = lids[graph.exposed(points, parts.skin | parts.eyeballs)[lids]], sculpt.samples
    if not len(lids):
        return False
    nearest = KDTree(samples.points, balanced_tree=False).query(points[lids])[1]
    gaps = np.abs(dot(points[lids] - samples.points[nearest], samples.normals[nearest]))
    return bool(gaps.mean() < _FITTING * _size_of(pair[0], points))


def _size_of(eye: SeatedEye, points: Floats) -> float:
    return float(np.ptp(points[eye.ball], axis=0).max() / 2)


def _facing(centre: Floats, points: Floats, normals: Floats, radius: float) -> Floats:
    """Return the way that the points of a head face round an eye."""
    return unit(np.exp(-((length(points - centre) / (0.6 * radius)) ** 2)) @ normals)


def _over(eye: SeatedEye, points: Floats, way: Floats, radius: float, sculpt: Sculpt) -> SculptEye:
    """Return the place on the sculpt that is nearest to a wrapped eye, and faces its `way`."""
    samples, size = sculpt.samples, _size_of(eye, points)
    front = points[eye.ball].mean(axis=0) + 0.5 * size * way
    point = samples.points[(length(samples.points - front) - 0.3 * radius * (samples.normals @ way)).argmin()]
    nearness = np.exp(-((length(samples.points - point) / (1.5 * _MODEST * radius)) ** 2))
    return SculptEye(point, unit(nearness * (samples.normals @ way > 0) @ samples.normals + way), size)


def _alike(spots: list[SculptEye], own: float, radius: float) -> list[SculptEye]:
    """Give both eyes one size, roundness and colour. The radii are those of the wrapped eyeball and of the head."""
    painted = [spot for spot in spots if spot.iris is not None]
    if not painted:
        return [spot._replace(radius=min(own, _MODEST * radius)) for spot in spots]
    size = max(float(np.mean([spot.radius for spot in painted])), _SMALLEST * radius)
    return [spot._replace(radius=size, roundness=painted[0].roundness, iris=painted[0].iris) for spot in spots]


def _seat(
    cage: SkinnedMesh, eye: SeatedEye, graph: QuadGraph, points: Floats, parts: CageParts, spot: SculptEye
) -> EyeSeat:
    bind, centre, (side, _, gaze) = cage.mesh.positions, centre_of(eye.tube), eye_axes(eye.tube)
    wrapped = best_similarity(bind[eye.ball], points[eye.ball], (1, 1))[:, :3]
    facing = unit(spot.normal + _OWN_GAZE * wrapped @ gaze)
    across = perpendicular_to(wrapped @ side, facing)
    turn = nearest_rotations(np.outer(facing, gaze) + np.outer(across, side))
    inner = ~outer_loops(graph, parts)[eye.lids]
    shape = np.vstack([bind[eye.ball], narrowed_lids(cage, eye, parts.rims, spot.roundness or _ROUNDNESS)[inner]])
    radius = spot.radius
    middle = spot.point - radius * (facing - _PROUD * spot.normal)
    places = middle + radius / radius_of(eye.tube) * (shape - centre) @ turn.T
    return EyeSeat(eye, spot, np.concatenate([eye.ball, eye.lids[inner]]), places)


def eye_landmark(seat: EyeSeat, rest: Floats, points: Floats) -> tuple[Ints, Floats]:
    """Return an eyeball and its places while the skin is elastic.

    It keeps its way and most of its size until the end, because the whole face would follow it.
    """
    ball, spot = seat.eye.ball, seat.spot
    move, radius = best_similarity(rest[ball], points[ball], _SCALES), _size_of(seat.eye, points)
    scale = float(np.clip(spot.radius / radius, *_FOLLOWED))
    spokes = (rest[ball] - rest[ball].mean(axis=0)) @ move[:, :3].T
    return ball, spot.point + scale * (spokes - 0.6 * radius * spot.normal)


def with_eyes_seated(
    graph: QuadGraph, points: Floats, parts: CageParts, seats: list[EyeSeat], sculpt: Sculpt
) -> Floats:
    """Put each eye in its seat, and spread the skin round it evenly over the sculpt."""
    points, outer = points.copy(), outer_loops(graph, parts)
    for eye, spot, vertices, places in seats:
        radius, own = spot.radius, np.isin(np.arange(graph.count), eye.lids)
        near = graph.grown(own, 2) | (graph.grown(own, 4) & (length(points - spot.point) < _SOCKET * radius))
        socket = (own & outer) | (near & parts.skin & ~parts.carried & ~parts.lips)
        points[vertices] = places
        points = graph.filled(points, socket)
        centre, around = places[: len(eye.ball)].mean(axis=0), length(sculpt.samples.points - spot.point)
        samples = sculpt.samples.taking(around <= around.min() + 2 * length(points[socket] - spot.point).max())
        tree = KDTree(samples.points)
        for _ in range(_SETTLINGS):
            moved = graph.smoothed(points, 1)[socket]
            nearest = tree.query(moved)[1]
            normals = samples.normals[nearest]
            moved += normals * dot(samples.points[nearest] - moved, normals).clip(-radius, radius)[:, None]
            points[socket] = centre + unit(moved - centre) * length(moved - centre).clip(_CLEAR * radius)[:, None]
    return points


def old_eyes(points: Floats, seats: list[EyeSeat]) -> Mask:
    """Return the points that lie on the eyes of the sculpt, with a margin."""
    covered = np.zeros(len(points), bool)
    for _, spot, _, _ in seats:
        covered |= length(points - spot.point) < 1.5 * spot.radius
    return covered


def with_round_eyes(rest: Floats, points: Floats, parts: CageParts) -> Floats:
    """Move each eyeball and its lids as one, to where the wrap has taken them."""
    points = points.copy()
    for eye in parts.eyes:
        whole = np.concatenate([eye.ball, eye.lids])
        guides = eye.lids if len(eye.lids) else eye.ball
        move = best_similarity(rest[guides], points[guides], _SCALES)
        points[whole] = rest[whole] @ move[:, :3].T + move[:, 3]
    return points
