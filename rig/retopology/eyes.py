"""Finds a sculpt's eyes, so that ours take their place, and keeps wrapped eyes round, so that their lids still shut.

An eye is sought in a picture of that side of the head, as a spot that differs from all round it in colour or relief.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from beastwright.core.colour import to_oklab
from beastwright.core.skin.cage.builder import OWNER, SHARE
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.morphs.eyes import SeatedEye
from beastwright.core.vectors import UP, Floats, Ints, cross, length, perpendicular_to, unit
from beastwright.rig.retopology.cage_parts import CageParts
from beastwright.rig.retopology.quad_graph import QuadGraph, best_similarity, nearest_rotations
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.sculpt import Sculpt

_SCALES = 0.4, 2.5  # An eye stays within these multiples of its size.
_PIXELS = 128
_RADII = (2.5, 3.5, 5, 7, 10)  # Spots of these radii in pixels are sought.
_SEARCHED = 0.9  # The picture reaches this many of the head's radii from the creature's own eye.
_WANDER = 0.7  # A spot that is this many of the head's radii from it counts for about a third as much.
_RELIEF = 0.9  # A difference of 1 between normals counts as this difference in OKLab.
_FAINTEST = 0.05
_CLEAR_OF_LIPS = (
    0.3  # No eye is within this many of the head's radii of the lips, and so the nose is not taken for one.
)
_LOPSIDED = 1.25  # The eyes of a pair are equally far from the mouth, to within this factor.
_PROUD = 0.1  # The front of an eyeball stands this many of its radii out of the sculpt.


class _Spot(NamedTuple):
    point: Floats
    normal: Floats
    radius: float


def eye_landmarks(
    cage: Cage, graph: QuadGraph, points: Floats, parts: CageParts, sculpt: Sculpt
) -> list[tuple[Ints, Floats]]:
    """Return the vertices of each eye that the sculpt has too, and their places there. Only pairs are sought."""
    table, normals, pinned = cage.quads.table, graph.normals(points), []
    owners = table[:, OWNER].astype(int)
    for owner in sorted({int(owners[eye.ball[0]]) for eye in parts.eyes}):
        pair = [eye for eye in parts.eyes if owners[eye.ball[0]] == owner and len(eye.lids)]
        head = (owners == owner) & parts.skin & ~parts.mouth
        if len(pair) != 2 or not (head & parts.lips).any():
            continue
        areas, lips = graph.areas(points), points[head & parts.lips]
        radius = float(np.sqrt(areas[head].sum() / (4 * np.pi)))
        allowed = head & (table[:, SHARE] < 0.4) & (KDTree(lips).query(points)[0] > _CLEAR_OF_LIPS * radius)
        sides = [_facing(eye, points, normals * areas[:, None], head, radius) for eye in pair]
        spots = [
            _find(sculpt, points[eye.ball].mean(axis=0), side, radius, points[parts.skin], allowed[parts.skin])
            for eye, side in zip(pair, sides, strict=True)
        ]
        found = [spot for spot in spots if spot]
        reaches = [float(length(spot.point - lips.mean(axis=0))) for spot in found]
        if len(found) == 2 and max(reaches) < _LOPSIDED * min(reaches):
            size = float(np.mean([spot.radius for spot in found]))
            pinned += [
                _seated(eye, graph, points, parts.rims, spot._replace(radius=size))
                for eye, spot in zip(pair, found, strict=True)
            ]
    return pinned


def _facing(eye: SeatedEye, points: Floats, normals: Floats, head: Mask, radius: float) -> Floats:
    """Return the way that the head faces round an eye."""
    nearness = np.exp(-((length(points[head] - points[eye.ball].mean(axis=0)) / (0.6 * radius)) ** 2))
    return unit(nearness @ normals[head])


def _find(sculpt: Sculpt, centre: Floats, way: Floats, radius: float, skin: Floats, allowed: Mask) -> _Spot | None:
    """A spot counts only if the nearest point of the `skin` is `allowed` to be an eye."""
    steps, up = np.linspace(-_SEARCHED, _SEARCHED, _PIXELS), perpendicular_to(UP, way)
    offsets = (steps[:, None, None] * up + steps[:, None] * cross(up, way)).reshape(-1, 3)
    starts, ways, depths = centre + radius * offsets, np.tile(way, (len(offsets), 1)), np.full(len(offsets), radius)
    found, places, heights = sculpt.project(starts, ways, depths, depths)
    points, normals, colours = starts + heights[:, None] * way, np.zeros_like(starts), np.zeros_like(starts)
    normals[found] = sculpt.facing(places, sculpt.materials.normals(places), ways[found])
    colours[found] = to_oklab(sculpt.materials.colours(places)[:, :3])
    gaps, nearest = KDTree(skin).query(points, eps=0.5)
    likely = found * allowed[nearest] * (gaps < 0.3 * radius) * (normals @ way > 0.1)
    likely = _picture(likely * np.exp(-((length(points - centre) / (_WANDER * radius)) ** 2)))[..., 0]
    tints, slopes, covered = map(_picture, (colours, normals, 1.0 * found))
    scores = np.array([likely * _spottiness(tints, slopes, covered, size) for size in _RADII])
    if scores.max() < _FAINTEST:
        return None
    scores *= np.power(_RADII, 0.25)[:, None, None]  # A whole eye is preferred to its pupil.
    size, row, column = map(int, np.unravel_index(scores.argmax(), scores.shape))
    normal = _blurred(slopes, 1.5 * _RADII[size])[row, column]
    return _Spot(points[row * _PIXELS + column], unit(normal), _RADII[size] * radius * float(steps[1] - steps[0]))


def _spottiness(colours: Floats, normals: Floats, covered: Floats, radius: float) -> Floats:
    """Return by how much each pixel stands out from the most similar of the places round it."""

    def mean(values: Floats, width: float) -> Floats:
        return _blurred(values * covered, width) / (_blurred(covered, width) + 1e-6)

    detail = _RELIEF * length(normals - mean(normals, 0.6 * radius))[..., None]
    plain = mean(colours, 1.5 * radius)
    busy = mean(np.dstack([detail, length(colours - plain)]), 0.6 * radius)
    smooth, contrasts = mean(colours, 0.45 * radius), []
    for turn in np.arange(8) * np.pi / 4:
        shift = round(2.2 * radius * np.cos(turn)), round(2.2 * radius * np.sin(turn)), 0
        other_colour, other_busy = (ndimage.shift(each, shift, order=0, mode="nearest") for each in (smooth, busy))
        contrasts.append(length(smooth - other_colour) + (busy - other_busy).sum(axis=2))
    return np.asarray(np.sort(contrasts, axis=0)[:3].mean(axis=0))


def _picture(values: Floats) -> Floats:
    return values.reshape(_PIXELS, _PIXELS, -1)


def _blurred(picture: Floats, width: float) -> Floats:
    return np.asarray(ndimage.gaussian_filter(picture, (width, width, 0), truncate=2.5))


def _seated(eye: SeatedEye, graph: QuadGraph, points: Floats, rims: Mask, spot: _Spot) -> tuple[Ints, Floats]:
    """Return an eye's vertices, and their places once it has moved to a spot and taken its size."""
    centre, vertices = points[eye.ball].mean(axis=0), np.concatenate([eye.ball, eye.lids])
    radius = float(length(points[eye.ball] - centre).mean())
    socket = graph.quads[np.isin(graph.quads, eye.lids).any(axis=1)]
    facing = unit(
        cross(points[socket[:, 2]] - points[socket[:, 0]], points[socket[:, 3]] - points[socket[:, 1]]).sum(axis=0)
    )
    turn, scale = (
        nearest_rotations(np.outer(spot.normal, facing) + 0.3 * np.eye(3)),
        np.clip(spot.radius / radius, 0.7, 1.5),
    )
    opening = turn @ unit(unit(points[eye.lids[rims[eye.lids]]] - centre).sum(axis=0))
    aside = opening - spot.normal * (opening @ spot.normal)
    middle = spot.point - scale * radius * (0.5 * aside + (1 - _PROUD) * spot.normal)
    return vertices, middle + scale * (points[vertices] - centre) @ turn.T


def with_round_eyes(rest: Floats, points: Floats, parts: CageParts) -> Floats:
    """Move each eyeball and its lids as one, to where the wrap has taken them."""
    points = points.copy()
    for eye in parts.eyes:
        whole = np.concatenate([eye.ball, eye.lids])
        guides = eye.lids if len(eye.lids) else eye.ball
        move = best_similarity(rest[guides], points[guides], _SCALES)
        points[whole] = rest[whole] @ move[:, :3].T + move[:, 3]
    return points
