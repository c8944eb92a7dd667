"""Shapes the head template's rings, with the mouth shut, in the frame of its `Face`.

The outline comes from the head's and the jaw's tubes, so it follows their genes. The planes come from the `SkullShape`.
Rails run from back to front. Rail 0 is under the jaw, and the last is on top. Only the left half is shaped.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.face import Face
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.skin.cage.head_outline import (
    jaw_line,
    lip_line,
    muzzle_masses,
    muzzle_nodes,
    outline_of,
    planed,
    shut_jaw_nodes,
)
from beastwright.core.skin.cage.topology import cap_filling, differences
from beastwright.core.vectors import MIRROR, Floats, Ints, cross, dot, even_fractions, length, smoothstep, unit

RINGS, SIDES, CAP = 14, 36, (6, 12)
LOWER_LIP, UPPER_LIP = 6, 7
"""These are rails. The mouth is the row of faces between them."""
LIP_ROW = LOWER_LIP - CAP[0] // 2
"""This row of the front cap continues the lower lip."""
NOSE_ROW = 7
"""The nose starts at this one."""
HIGHEST_PAD = 0.08
"""A nose that stands out further than this is a ridge, from between the eyes."""
_RAILS = np.arange(SIDES // 2 + 1)
_LOWER = _RAILS <= LOWER_LIP
_JAW_ANGLES = np.linspace(np.pi / 2, 0, LOWER_LIP + 1)
_CHEEK = np.array([0, 0.3, 0.64])  # The first rails above the mouth are this far up to the widest line.
_CROWN_ANGLES = np.linspace(0, np.pi / 2, len(_RAILS) - UPPER_LIP - len(_CHEEK))
_WIDEST = 0.33  # A section is widest this far from the lips to its top.
_RAKE = np.interp(_RAILS, (0, UPPER_LIP, _RAILS[-1]), (0.3, 0.1, -0.18))  # The first ring leans back by these lengths.
_BEAK_ROOT = 1.15  # A beak starts this many of the skull's radii from the centre of its front.
_OFF_MIDLINE = 0.01
_CURL, _MOST_CURL = 0.42, 0.5  # Curled lips part by this fraction of the muzzle's depth, and by no more than this.
_LOWER_CURL, _CHIN_DROP = 0.7, 0.55  # The lower lip and the chin drop by these fractions of that gap.
_BOW = 0.2  # A smile lowers the middle of the lips by this fraction of the muzzle's half width.
_ACROSS = np.linspace(-1, 1, CAP[0] + 1)
_BOWED = np.interp(np.arange(CAP[1] + 1), (0, LIP_ROW, LIP_ROW + 1, CAP[1]), (0, 1, 1, 0))


@dataclass(frozen=True, eq=False)
class HeadShape:
    half: Floats  # (RINGS, rails, 3)
    cap: Floats  # (rows + 1, columns + 1, 3)
    jaw_shares: Floats
    """Each vertex of `half` follows the jaw by this fraction."""
    lips: Floats
    """These are the heights (2, points) of the lower and the upper lip, from the midline back to the corner."""
    corner: int
    """The mouth runs forward from this ring."""
    hinge: Floats
    beak: Ints
    """On each rail, the beak starts at this ring."""

    @property
    def rings(self) -> Floats:
        return whole(self.half, MIRROR)


def whole(half: Floats, mirror: Floats | float = 1.0) -> Floats:
    """Add the right half to values for the rails of the left half."""
    return np.concatenate([half, half[:, -2:0:-1] * mirror], axis=1)


def shape_head(head: Chain, jaw: Chain | None, face: Face, eye: SweptTube | None) -> HeadShape:
    """`eye` is the main left eye, in the face's frame."""
    shape, (width, depth, span) = face.shape, face.radii.tolist()
    muzzle = muzzle_nodes(head, face)
    upper = outline_of(muzzle, muzzle_masses(head, face))
    hinge = np.array([0, -0.54 * depth, 0.1 * span])
    lower = outline_of(shut_jaw_nodes(jaw, face), np.zeros((0, 5))) if jaw else upper
    lower = lower._replace(z=np.maximum(lower.z, 0))
    brow_z = 0.5 * span + 0.3 * min(width, depth)
    top, wide = planed(upper, brow_z, 1.0 if face.beaked else shape.stop)
    along = smoothstep(brow_z, upper.end, upper.z)
    top += shape.arch * muzzle[-1, 3] * np.sin(np.pi * along)
    wide *= 1 - shape.waist * np.sin(np.pi * along**1.2) ** 2 + 0.12 * shape.box * along**2
    top += 0.16 * shape.box * muzzle[-1, 3] * along**2

    corner_z = lerp(0.35 * span, float(upper.z[-1]), shape.corner)
    ring_z, corner = _ring_places(upper.z, top, wide, corner_z)
    corner_z = float(ring_z[corner])
    ahead = ((ring_z - corner_z) / (ring_z[-1] - corner_z)).clip(0, 1)[:, None]
    overbite = upper.end - lower.end
    overbite = min(overbite if face.beaked else 0.45 * (overbite - 0.12), 0.4 * (float(ring_z[-1]) - corner_z))
    overbite = max(overbite, -0.2)
    z = ring_z[:, None] + span * _RAKE * smoothstep(0.75 * max(corner_z, brow_z), -0.3, ring_z)[:, None] * 1.25
    z = z - overbite * ahead * _LOWER

    tops = np.interp(z, upper.z, top)
    beyond = ((z - corner_z) / (ring_z[-1] - corner_z)).clip(0, 1)
    lip = lip_line(z, muzzle, hinge, face.beaked) + shape.wave * min(ring_z[-1] - corner_z, 1) * np.sin(
        2.6 * np.pi * beyond
    ) * (1 - beyond**3)
    lip += shape.smile * np.exp(-(((z - corner_z) / max(0.45 * (ring_z[-1] - corner_z), 0.4)) ** 2))
    under = jaw_line(upper, lower, ring_z, span)[:, None] - shape.jowl * np.exp(-(((z - 0.5 * span) / 0.45) ** 2))
    lip = np.minimum(np.maximum(lip, under + 0.2 * (tops - under)) if not face.beaked else lip, tops - 0.02)
    curl = face.lip_curl * smoothstep(0, 0.45, beyond) * np.minimum(_CURL * (tops - under), _MOST_CURL)
    lip, under = lip + curl * np.where(_LOWER, -_LOWER_CURL, 1 - _LOWER_CURL), under - _CHIN_DROP * curl
    under = np.minimum(under, lip - 0.12 * (tops - lip) - 0.01)
    rim = np.minimum(lerp(0.03, 0.075, shape.lips), 0.2 * np.minimum(lip - under, tops - lip))
    rim = lerp(rim, 0.085 * (lip - under + 0.5), smoothstep(0, 2.5, corner - np.arange(RINGS) * 1.0)[:, None])

    snout = smoothstep(0.2 * span, brow_z + 0.5, z)
    power, ridge = 2.15 + 1.5 * shape.box * snout, lerp(0.1, shape.ridge, snout)
    half, jaws = np.empty((*z.shape, 3)), slice(0, UPPER_LIP)
    x, y, half[..., 2] = half[..., 0], half[..., 1], z
    cheeks, crown = slice(UPPER_LIP, UPPER_LIP + len(_CHEEK)), slice(UPPER_LIP + len(_CHEEK), None)
    widest, broad = lip + _WIDEST * (tops - lip), np.interp(ring_z[:, None] * _LOWER + z * ~_LOWER, upper.z, wide)
    tucked = lerp(0.1, 0.06, snout)
    out, up = _superellipse(_CROWN_ANGLES, power[:, crown])
    x[:, crown] = broad[:, crown] * out * (1 - ridge[:, crown] * up**1.5)
    y[:, crown] = widest[:, crown] + (tops - widest)[:, crown] * up
    x[:, cheeks] = broad[:, cheeks] * (1 - tucked[:, cheeks] * (1 - _CHEEK) ** 2)
    y[:, cheeks] = lerp((lip + rim)[:, cheeks], widest[:, cheeks], _CHEEK)
    narrowing = min(max(float(lower.width[-8] / upper.width[-8]), 0.8), 1.08) - 0.1 * face.snarl if jaw else 1.0
    out, down = _superellipse(_JAW_ANGLES, 2.3 + 0.6 * shape.box * snout[:, jaws])
    fit = (1 - tucked[:, jaws] * 1.25) * (1 + (narrowing - 0.97) * smoothstep(0, 0.5, ahead))
    x[:, jaws] = broad[:, jaws] * fit * out * (1 - 0.16 * down)
    y[:, jaws] = (lip - rim)[:, jaws] - (lip - rim - under)[:, jaws] * down
    x[:, [0, -1]] = 0

    jaw_width, lip_width = x[-1, LOWER_LIP : UPPER_LIP + 1].tolist()
    displace(half, half_normals(half) * _relief(half, face, brow_z, eye)[..., None])
    half[1:-1, :LOWER_LIP] += 0.3 * (half[2:] + half[:-2] - 2 * half[1:-1])[:, :LOWER_LIP]
    bulges = upper.end - float(ring_z[-1]), min(upper.end - float(ring_z[-1]), 0.75 * jaw_width)
    beak = _part_beak(half, face, corner) if face.beaked else np.full(len(_RAILS), RINGS)
    shares = _jaw_shares(corner) if jaw else np.zeros_like(z)
    cap = _front(half, bulges, face)
    bow = -_BOW * face.smile * lip_width * (1 - _ACROSS**2)
    cap[..., 1] += _BOWED[:, None] * bow
    lips = lip[:, LOWER_LIP : UPPER_LIP + 1]
    lips = np.concatenate([lips[-1] + bow[CAP[0] // 2 : -1, None], lips[: corner - 1 : -1]]).T
    base, bridge = float(cap[NOSE_ROW, CAP[0] // 2, 1]), float(np.interp(brow_z + 0.35, upper.z, top))
    for points in (half, cap) if shape.nose > HIGHEST_PAD else ():
        spread = lerp(0.27, 0.13, smoothstep(base, bridge, points[..., 1]))
        rise = smoothstep(base - 0.08, base + 0.07, points[..., 1]) * smoothstep(bridge, base, points[..., 1])
        ridge = rise * np.exp(-((points[..., 0] / spread) ** 2)) * smoothstep(brow_z, brow_z + 0.3, points[..., 2])
        points[..., 2] += (shape.nose - HIGHEST_PAD) * ridge
    return HeadShape(half, cap, shares, lips, corner, hinge, beak)


def _part_beak(half: Floats, face: Face, corner: int) -> Ints:
    """Return each rail's first ring beyond the skull. It and the one before are drawn together, for a sharp edge."""
    (width, depth, span), ahead = face.radii, half[..., 2] > 0.5 * face.radii[2]
    beyond = length((half - (0, 0, 0.5 * span)) / (width, depth, min(width, depth))) * ahead - _BEAK_ROOT
    firsts: Ints = np.clip(RINGS - (beyond[::-1] < 0).argmax(axis=0), 3, RINGS - 3)
    rails = _RAILS[UPPER_LIP + 1 :]
    rings, normals = firsts[rails], half_normals(half)
    before, after = beyond[rings - 1, rails], beyond[rings, rails]
    crossing = np.clip(before / np.minimum(before - after, -1e-6), 0.15, 0.85)[:, None]
    back, front = half[rings - 1, rails], half[rings, rails]
    half[rings - 1, rails] = lerp(back, front, crossing - 0.15) - 0.015 * normals[rings - 1, rails]
    half[rings, rails] = lerp(back, front, crossing + 0.15) + 0.02 * normals[rings, rails]
    firsts[: UPPER_LIP + 1] = np.minimum(firsts[UPPER_LIP + 1], max(corner + 1, firsts[UPPER_LIP + 1] - 1))
    return firsts


def _ring_places(z: Floats, top: Floats, width: Floats, corner_z: float) -> tuple[Floats, int]:
    """Space the rings along the skin, more closely round the eyes. One of them is at the corner of the mouth."""
    steps = np.sqrt((z[1:] - z[:-1]) ** 2 + 0.8 * (top[1:] - top[:-1]) ** 2 + 0.6 * (width[1:] - width[:-1]) ** 2)
    run = np.concatenate([[0], (steps * (1 + 0.9 * np.exp(-(((z[1:] - 0.95) / 0.5) ** 2)))).cumsum()])
    first, middle, last = np.interp([0, corner_z, z[-1]], z, run)
    corner = min(max(round((RINGS - 1) * (middle - first) / (last - first)), 3), RINGS - 3)
    even = first + (last - first) * corner / (RINGS - 1)
    middle = min(max(middle, even - 0.04 * last), even + 0.04 * last)
    return np.interp(np.interp(np.arange(RINGS), (0, corner, RINGS - 1), (first, middle, last)), run, z), corner


def _superellipse(angles: Floats, power: Floats) -> tuple[Floats, Floats]:
    cosines, sines = np.abs(np.cos(angles)), np.sin(angles)
    radii = (cosines**power + sines**power) ** (-1 / power)
    return radii * cosines, radii * sines


def displace(half: Floats, offsets: Floats) -> None:
    """Move the half head's vertices. A rail that crossed the midline would be welded to its mirror image."""
    least = np.minimum(half[:, 1:-1, 0], _OFF_MIDLINE)
    half += offsets
    half[:, 1:-1, 0] = np.maximum(half[:, 1:-1, 0], least)


def half_normals(half: Floats) -> Floats:
    columns = np.ascontiguousarray(half.transpose(2, 0, 1))
    normals = soa.unit(soa.cross(columns @ differences(len(_RAILS)).T, differences(RINGS) @ columns)).transpose(1, 2, 0)
    normals[:, :: len(_RAILS) - 1, 0] = 0
    return normals


def _relief(half: Floats, face: Face, brow_z: float, eye: SweptTube | None) -> Floats:
    """Return the height of the ridges and hollows, which are placed by rail and by z."""
    shape, z, span, end = face.shape, half[..., 2], float(face.radii[2]), float(half[-1, -1, 2])
    girth = min(float(half[-1, :, 0].max()) / 0.4, 1.2)
    strokes = np.array(
        [  # Each has a rail and its spread, a z and its spread, and a height.
            [18, 1.3, brow_z + 0.05, 0.4, -shape.furrow],
            [10.2, 1.1, 0.42 * span, 0.42, shape.cheekbone],
            [13, 1.4, 0.22 * span, 0.25, -0.6 * shape.cheekbone],
            [8.6, 1.2, brow_z + 0.2, 0.25, -0.55 * shape.cheekbone],
            [5, 2.2, 0.36 * span, 0.26, shape.jowl],
            [8.5, 1.5, end - 0.08, 0.25, shape.pads * girth],
            [1.5, 2.2, end - 0.05, 0.2, shape.chin * girth],
            [0, 1.1, 0.55 * end, 0.3 * end, -0.04 * girth],
        ]
    )[..., None, None].swapaxes(0, 1)
    heights = strokes[4] * np.exp(-(((_RAILS - strokes[0]) / strokes[1]) ** 2) - ((z - strokes[2]) / strokes[3]) ** 2)
    relief: Floats = heights.sum(axis=0)
    if eye and eye.lids:
        radius, gaze = float(eye.radii.max()), unit(eye.points[-1] - np.asarray(eye.globe))
        up = cross(gaze, eye.side_axis)
        across, size = unit(eye.side_axis + up * eye.lids.slant), 0.6 * radius + 0.1
        offsets = half - (np.asarray(eye.globe) + up * (0.85 * radius + 0.08) + gaze * 0.5 * radius)
        squared = (length(offsets) ** 2 - 0.72 * dot(offsets, across) ** 2 - 0.6 * dot(offsets, gaze) ** 2) / size**2
        relief += 1.6 * shape.brow * np.exp(-np.maximum(squared, 0) - (length(offsets) / (3 * size)) ** 4)
    return relief


def _front(half: Floats, bulges: tuple[float, float], face: Face) -> Floats:
    """Return the front cap. The muzzle and the chin are each rounded away from the lips."""
    (columns, rows), ring = CAP, whole(half[-1:], MIRROR)[0]
    cap = np.zeros((rows + 1, columns + 1, 3))
    cap[:, -1] = half[-1, columns // 2 : columns // 2 + rows + 1]
    cap[:, 0] = cap[:, -1] * MIRROR
    cap[0], cap[-1] = ring[np.arange(-columns // 2, columns // 2 + 1)], ring[SIDES // 2 + np.arange(3, -4, -1)]
    cap[1:-1, 1:-1] = (cap_filling(CAP)[0] @ ring).reshape(rows - 1, columns - 1, 3)
    plan = np.sqrt(1 - 0.8 * _ACROSS**2)
    plan = (plan - plan[0]) / (1 - plan[0])
    for lip, end, bulge in ((LIP_ROW + 1, rows, bulges[0]), (LIP_ROW, 0, bulges[1])):
        way = 1 if end > lip else -1
        part, away = cap[lip::way][: abs(end - lip) + 1], even_fractions(abs(end - lip) + 1)[:, None]
        part[..., 1:] = part[:, :1, 1:] + (part[-1, :, 1:] - part[-1, 0, 1:]) * away[..., None]
        profile = (1 - away**2.6) ** 0.7 * (1 - 0.2 * (1 - away) ** 3)
        part[..., 2] += bulge * plan * profile
    cap[LIP_ROW + 1 : LIP_ROW + 4, columns // 2, 2] -= 0.5 * face.shape.pads * bulges[0] / 0.2
    cap[LIP_ROW : LIP_ROW + 2, :, 2] += 0.3 * face.shape.lips**2 * min(bulges[0], 0.2) * plan
    return cap


@cache
def _jaw_shares(corner: int) -> Floats:
    """The lips part at the corner. Behind it, the change is spread over more and more of the cheek."""
    behind = corner - np.arange(RINGS)[:, None]
    spread = np.clip(2.2 + 1.1 * behind, 0.5, 5.5)
    shares = smoothstep(1, -1, (_RAILS - (LOWER_LIP + UPPER_LIP) / 2) / spread)
    faded: Floats = shares * smoothstep(-1.5, 3, np.arange(RINGS)[:, None] * 1.0)
    return faded
