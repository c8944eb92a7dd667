"""Seats eyeballs in the skin, and wraps them in lids that lie on their own spheres."""

import math
from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.facial_features import eye_axes
from beastwright.core.anatomy.geometry.primitives import Material, SweptTube
from beastwright.core.records import replace
from beastwright.core.skin.cage.builder import (
    INFLATED,
    LID_TRAVEL,
    LID_UNWOUND,
    OWNER,
    PART,
    POSITION,
    REGION,
    RELAXED,
    TINT,
    TINTING,
    CageBuilder,
    FaceRegion,
    Patch,
    filled_cap,
    middle_of,
)
from beastwright.core.skin.cage.holes import FORBIDDEN, Hole, best_hole
from beastwright.core.skin.cage.insets import inset, rolled
from beastwright.core.skin.cage.topology import circle, rolls, square_cap
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep, unit

LID_RADIUS = 1.3
"""An eye with lids needs this many of its radii to itself."""
_ON_MIDLINE = 1e-3
_CLEAR_OF_SIGHT = 1.25  # Skin is drawn back within this many of an eye's radii from its line of sight.
_SIGHT = 2.6  # Skin that is more of its radii away is left where it is.
_HALF_WIDTH = 1.08  # The corners of the lids are this many radians from the line of sight.
# From the socket inward, each loop is some way from the lids' edge to the hole's, plus some radians, at this radius,
# and this dark.
_LOOPS = np.array([[0.7, 0, 1.17, 0], [0.36, 0.04, 1.2, 0], [0, 0.15, 1.22, 0], [0, 0.02, 1.16, 0.8], [0, 0, 0.93, 1]])
_HOOD = np.array([0.3, 0.5, 0.36, 0.14, 0])  # In a scowl, the loops above the eye stand out by this many more radii.
_SEAM = 0.72  # The lids meet this far down the open eye.
_OVERLAP = 0.13  # Each passes the seam by this many radians, because subdivision draws its edge back.
_CLOSING = np.array([0.2, 0.58, 0.97, 1, 1])  # The loops follow the edge by these fractions.
_WINDING = 0.8  # A spoke that turns by more radians than this winds round the eye.
_UNWOUND = np.array([[1.1], [0.6], [0.15]])  # Straightened, it has its first loops this far from the edge.
_UV_SCALES = 0.85, 0.7, 0.55, 0.45, 0.35


def centre_of(eye: SweptTube) -> Floats:
    return np.asarray(eye.globe)


def radius_of(eye: SweptTube) -> float:
    return math.hypot(*(eye.points[0] - centre_of(eye)).tolist(), eye.radii[0, 0])


def placed(eye: SweptTube, centre: Floats, scale: float = 1.0) -> SweptTube:
    return replace(eye, points=centre + scale * (eye.points - centre_of(eye)), radii=scale * eye.radii, globe=centre)


def separated(eyes: Sequence[SweptTube]) -> list[SweptTube]:
    """Shrink eyes until no two touch, lids included."""
    if len(eyes) < 2:
        return list(eyes)
    centres = np.array([centre_of(eye) for eye in eyes])
    radii = np.array([radius_of(eye) * (LID_RADIUS if eye.lids else 1.02) for eye in eyes])
    room = length(centres[:, None] - centres) / np.add.outer(radii, radii) + np.eye(len(eyes))
    scales = room.min(axis=1).clip(1e-3, 1).tolist()
    return [eye if scale == 1 else placed(eye, centre_of(eye), scale) for eye, scale in zip(eyes, scales, strict=True)]


def add_socket(builder: CageBuilder, patch: Patch, eye: SweptTube, owner: int) -> None:
    """Add an eyeball with its lids. One that finds no room is left without them."""
    builder.shells.append((eye, owner))
    centre, radius = centre_of(eye), radius_of(eye)
    gaze, side = unit(eye.points[-1] - centre), float(centre[0]) / radius if patch.on_midline else 1.0
    if not eye.lids or side < -_ON_MIDLINE:
        return

    def worth(faces: Floats) -> Floats:
        return np.asarray((1.75 - length(faces - (centre + 0.3 * radius * gaze)) / radius).clip(-0.5, 0.3) + 0.1)

    if hole := best_hole(builder, patch, centre + 0.7 * radius * gaze, radius, worth, side < _ON_MIDLINE, least=2):
        free = patch.quads.compress(patch.kept & (patch.cost < FORBIDDEN), axis=0)
        _clear_sight(builder, np.bincount(free.ravel()).nonzero()[0], centre, gaze, radius)
        add_lids(builder, hole, eye, side < _ON_MIDLINE)


def _clear_sight(builder: CageBuilder, vertices: Ints, centre: Floats, gaze: Floats, radius: float) -> None:
    """Draw back the skin that lies in front of an eye, as a muzzle may."""
    offsets = (builder.positions[vertices] - centre) / radius
    near = ((offsets @ gaze > 0) & (dot(offsets, offsets) < _SIGHT**2)).nonzero()[0]
    vertices, offsets = vertices[near], offsets.take(near, axis=0)
    ahead = offsets @ gaze
    aside = offsets - ahead[:, None] * gaze
    nearness = smoothstep(_SIGHT, 1.7, length(offsets)) * builder.table[vertices, INFLATED]
    pushes = np.maximum(_CLEAR_OF_SIGHT - length(aside), 0) * nearness
    builder.table[vertices, POSITION] += radius * pushes[:, None] * (0.6 * unit(aside) - 0.5 * gaze)


def add_lids(builder: CageBuilder, hole: Hole, eye: SweptTube, on_midline: bool) -> None:
    assert eye.lids
    centre, radius, count = centre_of(eye), radius_of(eye), len(hole.loop)
    axes = eye_axes(eye)
    turns = circle(count)
    spokes = (builder.positions[hole.loop] - centre) @ axes.T
    twist = np.angle((unit(spokes[:, :2]) @ (1, 1j) / turns).sum()) - eye.lids.slant
    start = round(-twist * count / (2 * np.pi)) % count
    hole, spokes = rolled(hole, start), spokes.take(rolls(count)[start], axis=0)

    # A direction has an angle from the line of sight and a bearing round it, which `edge` holds as complex numbers.
    distances = length(spokes)
    ahead = spokes[:, 2] / (distances + 1e-20)
    distances = np.minimum(np.maximum(distances, 1.32 * radius), np.where(ahead > 0.62, 1.55 * radius, np.inf))
    furthest, bearings = np.arccos(ahead).clip(0.9, 2.6), np.arctan2(spokes[:, 1], spokes[:, 0])
    heights = np.where(turns.imag > 0, eye.lids.upper, eye.lids.lower) * turns.imag * (0.7 + 0.3 * np.abs(turns.imag))
    edge = (_HALF_WIDTH * turns.real + 1j * heights) * np.exp(1j * eye.lids.slant)
    edge *= np.minimum((furthest - 0.3) / np.abs(edge), 1)
    nearest, own_bearings = np.abs(edge), np.angle(edge)
    winding, room = (bearings - own_bearings + np.pi) % (2 * np.pi) - np.pi, furthest - nearest
    toward, further, radii, darkness = _LOOPS.T[..., None]
    angles, loops = np.empty((2, 1 + len(_LOOPS), count))
    angles[0], angles[1:] = furthest, nearest + toward * room + further * np.minimum(room, 1) ** 0.5
    loops[0], loops[1:] = bearings, own_bearings + (toward + 0.6 * further) * winding
    radii = radius * radii * 3 / (2 + np.cos(2 * np.pi / count))
    radii = radii + toward**3 * np.maximum(distances - radii, 0)
    hood = min(max(0.45 + 1.8 * eye.lids.slant, 0.2), 1) * smoothstep(-0.2, 0.8, turns.imag)
    radii += radius * hood * _HOOD[:, None] * (1 + 0.8 * max(eye.lids.sunk, 0))
    sizes, sines = np.concatenate([distances[None], radii]), np.sin(angles)
    points = centre + (sizes * [sines * np.cos(loops), sines * np.sin(loops), np.cos(angles)]).transpose(1, 2, 0) @ axes

    builder.table[hole.loop, POSITION] = points[0]
    builder.table[hole.loop, RELAXED : INFLATED + 1] = 0
    rings = builder.table[None, hole.loop].repeat(len(_LOOPS), axis=0)
    rings[..., POSITION], rings[..., TINTING], rings[..., TINT] = points[1:], darkness, Material.DARK
    rings[1:, :, PART] = builder.body.part_numbers(eye.part, builder.body.chains[int(rings[0, 0, OWNER])])
    rings[..., REGION], rings[..., LID_TRAVEL] = (
        FaceRegion.LID,
        _CLOSING[:, None] * _travel(edge, eye.lids.slant, turns),
    )
    unwound = (nearest + _UNWOUND) * (edge / nearest * (np.abs(winding) > _WINDING))
    rings[: len(_UNWOUND), :, LID_UNWOUND] = unwound[..., None].view(float)
    size = square_cap(count)
    back = filled_cap(rings[-1], size)
    back[:, POSITION] = centre + 0.4 * (back[:, POSITION] - middle_of(back[:, POSITION]))
    back[:, LID_TRAVEL] = 0
    inset(builder, hole, list(rings), back, size, _UV_SCALES, on_midline)


def _travel(edge: Floats, slant: float, turns: Floats) -> Floats:
    """Return the radians by which each vertex of the lids' edge moves up to shut the eye."""
    heights, rises = np.imag(edge * np.exp(-1j * slant)), np.imag(turns).round(9)
    gaps = heights[-np.arange(len(edge))] - heights
    return np.asarray(gaps * np.where(rises > 0, _SEAM, 1 - _SEAM) - _OVERLAP * np.sign(rises) * np.abs(rises) ** 0.5)
