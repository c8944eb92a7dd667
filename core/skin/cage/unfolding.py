"""Smooths away the folds that are left where limbs crowd each other or bend sharply."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.cage.builder import CENTRE, FITTED, INFLATED, OWNER, POSITION, RELAXED
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit

_FOLDED = -0.3  # An edge is folded if the normals of its faces have a lower cosine.
_TWISTED = -0.25  # A face is twisted if the sine of the turn at a corner is lower.
_ATTEMPTS, _SEARCHES = 15, 24
_CREASED = -0.4  # Smoothing leaves a search to do where the cosine is still lower.
_LEEWAY, _FINER_LEEWAY = 1.2, 0.5  # A vertex may move this many of its tube's radii.
_ON_THE_FLOOR = 0.004  # A creature's lowest point is moved to the floor from this fraction of its size.
_DIGITED = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_NEXT, _BEFORE = [1, 2, 3, 0], [3, 0, 1, 2]


def leeways(body: Body, table: Floats, operators: QuadOperators) -> tuple[Floats, Floats]:
    """Return how far each vertex may move in the cage, and in its first subdivision.

    Lips, lids, ears and membranes have sharp edges on purpose. In the cage, so has every thin tube.
    """
    kinds = np.array([(chain.role in _DIGITED, chain.role is ChainType.EAR) for chain in body.chains])
    digited, on_ear = kinds.T[:, table[:, OWNER].astype(int)]
    radii, junction = operators.spread(length(table[:, POSITION] - table[:, CENTRE])), table[:, RELAXED]
    sharp = ((table[:, INFLATED] == 0) & ~digited) | (on_ear & (junction == 0))
    thick = (table[:, FITTED] + operators.spread(operators.spread(junction)) > 0) & (table[:, INFLATED] > 0)
    return _LEEWAY * radii * thick * ~sharp, _FINER_LEEWAY * radii * ~sharp


def floored(positions: Floats) -> Floats:
    """Flatten what is under the floor, as soles are. If nothing quite reaches it, the lowest skin is drawn down."""
    flattened, heights = positions.copy(), positions[:, 1]
    lowest = float(heights.min())
    if lowest > 0 and lowest < _ON_THE_FLOOR * soa.extent(positions):
        heights = heights - lowest * np.clip(2 - heights / lowest / 3, 0, 1)
    flattened[:, 1] = np.maximum(heights, 0)
    return flattened


def unfolded(start: Floats, operators: QuadOperators, leeway: Floats) -> Floats:
    """Smooth the skin round every folded or twisted face, more widely each time, until none is left."""
    points, movable, beside = start.copy(order="F"), leeway > 0, operators.neighbours().T
    normals, changed = np.zeros((3, len(operators.quads))), np.arange(len(operators.quads))
    for attempt in range(_ATTEMPTS):
        quads = operators.corners.take(changed, axis=1)
        corners, ends = points.T.take(quads, axis=1), movable[quads]
        np.maximum(corners[1], 0, out=corners[1])
        normals[:, changed] = own = soa.unit(soa.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]))
        twisted = _twisted(corners, own) & ends.all(axis=0)
        folded = (_cosines(normals, changed, beside) < _FOLDED) & (ends | ends[_NEXT])
        weights = np.zeros(len(points))
        weights[quads[folded | folded[_BEFORE] | twisted]] = 1
        if not weights.any():
            break
        for _ in range(1 + attempt // 3):
            weights = np.maximum(weights, np.minimum(2 * operators.spread(weights), 0.6))
        near = np.flatnonzero(weights * movable)
        mean, rates = operators.mean_at(near), 1.9 * weights[near, None]
        for _ in range(2 + attempt // 2):
            points[near] += rates * (mean(points) - points[near])
        moves = points[near] - start[near]
        points[near] = start[near] + moves * np.minimum(leeway[near] / (length(moves) + 1e-30), 1)[:, None]
        changed = np.flatnonzero((weights > 0)[operators.corners].any(axis=0))
    return points


def _twisted(corners: Floats, normals: Floats) -> NDArray[np.bool_]:
    """Return at which corners (4, f) the faces (3, 4, f) turn the wrong way."""
    sides = [corners[:, after] - corners[:, corner] for corner, after in enumerate(_NEXT)]
    lengths = np.array([soa.length(side) for side in sides])
    turns = [soa.dot(soa.cross(sides[before], side), normals) for before, side in zip(_BEFORE, sides, strict=True)]
    return np.asarray(np.array(turns) < _TWISTED * lengths * lengths[_BEFORE])


def _cosines(normals: Floats, faces: Ints, beside: Ints) -> Floats:
    """Return the cosines (4, f) between faces and their neighbours. Across the midline, that is a mirror image."""
    across = beside.take(faces, axis=1)
    others = normals.take(across, axis=1)
    others[0][across == faces] *= -1
    return soa.dot(others, normals.take(faces, axis=1)[:, None])


def untangled(start: Floats, operators: QuadOperators, leeway: Floats) -> Floats:
    """Undo the folds at which smoothing stalls, by trying a few places for each of their vertices in turn."""
    quads, points, beside = operators.quads, start.copy(), operators.neighbours()
    normals = unit(operators.face_normals(points))
    suspects = np.arange(len(quads))
    for _ in range(_SEARCHES):
        sides, faces = np.nonzero(_cosines(normals.T, suspects, beside.T) < _CREASED)
        faces = suspects[faces]
        faces = faces[(leeway[quads[faces, sides]] > 0) | (leeway[quads[faces, (sides + 1) % 4]] > 0)]
        vertices = np.unique(quads[faces])
        if not len(vertices := vertices[leeway[vertices] > 0]):
            break
        fans = operators.fans(vertices)
        places = _trial_places(points, normals, quads[fans], fans, vertices)
        moves = places - start[vertices, None]
        places -= moves * np.maximum(1 - leeway[vertices, None] / (length(moves) + 1e-30), 0)[..., None]
        places[..., 1] = np.maximum(places[..., 1], 0)
        costs = _fold_costs(points, normals, quads[fans], beside[fans], fans, vertices, places).round(6)
        best, gains = costs.argmin(axis=1), np.zeros(len(points))
        gains[vertices] = costs[:, 0] - costs.min(axis=1)
        moving = (gains[vertices] > 0) & (gains[vertices] >= gains[quads[fans]].max(axis=(1, 2)) - 1e-9)
        if not moving.any():
            break
        points[vertices[moving]] = places[moving, best[moving]]
        changed = np.unique(fans[moving])
        a, b, c, d = points[quads[changed].T]
        normals[changed], suspects = unit(cross(c - a, d - b)), np.union1d(faces, beside[changed])
    return points


def _trial_places(points: Floats, normals: Floats, quads: Ints, fans: Ints, vertices: Ints) -> Floats:
    """Return places (v, trials, 3): where it is, toward and away from each face round it, and off each face."""
    here = points[vertices, None]
    toward = points[quads].mean(axis=2) - here
    lifts = normals[fans] * length(toward)[..., None]
    steps = np.concatenate([0 * here, 0.4 * toward, toward, 1.6 * toward, -0.5 * toward, lifts / 2, -lifts / 2], axis=1)
    steps[np.abs(here[:, 0, 0]) < 1e-9 * length(toward[:, 0]), :, 0] = 0  # A vertex on the midline stays there.
    places: Floats = here + steps
    return places


def _fold_costs(
    points: Floats, normals: Floats, quads: Ints, beside: Ints, fans: Ints, vertices: Ints, places: Floats
) -> Floats:
    """Return how sharply the faces round each vertex would meet their neighbours, for each of its places."""
    own = (quads == vertices[:, None, None])[:, None, ..., None]
    corners = np.where(own, places[:, :, None, None], points[quads][:, None])
    tried = unit(cross(corners[..., 2, :] - corners[..., 0, :], corners[..., 3, :] - corners[..., 1, :]))
    in_fan = beside[..., None] == fans[:, None, None]
    others = tried[np.arange(len(fans))[:, None, None], :, in_fan.argmax(axis=-1)].transpose(0, 3, 1, 2, 4)
    others = np.where(in_fan.any(axis=-1)[:, None, ..., None], others, normals[beside][:, None])
    others[..., 0] *= np.where(beside == fans[..., None], -1, 1)[:, None]
    counted = np.ones(fans.shape)
    counted[:, 1:] = fans[:, 1:] != fans[:, :-1]
    sharpness = np.maximum(0.3 - dot(others, tried[..., None, :]), 0) ** 3
    moves = length(places - places[:, :1])
    return np.asarray(
        np.einsum("vtfe,vf->vt", sharpness, counted) + 0.05 * moves / (moves.max(axis=1)[:, None] + 1e-30)
    )
