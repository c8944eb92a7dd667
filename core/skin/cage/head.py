"""Puts the head template on the end of a neck, and gives it a mouth, a nose and eyes."""

import math
from functools import cache

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.facial_features import own_jaw
from beastwright.core.anatomy.geometry.primitives import Material, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import MIRRORING, rotation
from beastwright.core.records import replace
from beastwright.core.skin.cage.builder import (
    CENTRE,
    EXTREMITY,
    FITTED,
    MATERIAL,
    OTHER,
    OWNER,
    PART,
    POSITION,
    SHARE,
    CageBuilder,
    Patch,
    Rings,
    tube_rows,
)
from beastwright.core.skin.cage.eye_sockets import LID_RADIUS, centre_of, placed, radius_of, separated
from beastwright.core.skin.cage.head_shape import (
    CAP,
    LIP_ROW,
    LOWER_LIP,
    NOSE_ROW,
    RINGS,
    SIDES,
    UPPER_LIP,
    displace,
    half_normals,
    shape_head,
    whole,
)
from beastwright.core.skin.cage.holes import between
from beastwright.core.skin.cage.mouth import add_mouth
from beastwright.core.skin.cage.nose import add_nose
from beastwright.core.skin.cage.sweeps import Stations
from beastwright.core.skin.cage.topology import resampling
from beastwright.core.vectors import Floats, cross, dot, even_fractions, length, smoothstep, unit

_LONE_DEPTH = 0.6  # The centre of an eye on the midline is this many of its radii under the skin.
_LARGEST_LONE = 0.42  # Its radius is at most this fraction of the skull's.
_FITTED = np.array([0.9, 0.5, 0.15])  # The first rings lie on the distance field by these fractions, as the neck does.
_CLEAR_OF_SKULL = 1.35  # A neck's ring is outside the head from this many of the skull's radii.
_FURTHEST_GAZE = 0.62  # An eye looks at most this many radians from its skin's normal, or more if it bulges.


class HeadTemplate:
    def __init__(self, body: Body, owner: int, around: list[SdfShapes]) -> None:
        """The neck and torso `around` it may be larger than the head, as a fish's are."""
        self._body, self._owner, head = body, owner, body.chains[owner]
        assert head.face
        frame = head.face.frame
        self._face = replace(head.face, frame=frame if frame.handedness > 0 else MIRRORING.then(frame))
        self._head, self._jaw = replace(head, face=self._face), own_jaw(body, head)
        self._back = self._face.frame.inverse()
        eyes = [eye.moved(self._back) for eye in head.eyes]
        main = next((eye for eye in eyes[:2] if centre_of(eye)[0] > 0.01), None)
        self._shape = shape_head(head, self._jaw, self._face, main)
        self._normals = half_normals(self._shape.half)
        for solids in around:
            self._clear_of(solids)
        self._seats: dict[tuple[float, ...], tuple[Floats, Floats]] = {}
        for _ in range(2 if len(eyes) > 2 else 1):
            eyes = separated([self._seated(eye) for eye in (separated(eyes) if len(eyes) > 2 else eyes)])
        self.eyes = [eye.moved(self._face.frame) for eye in eyes]

    @property
    def first_ring(self) -> Floats:
        return self._face.frame.point(self._shape.rings[0])

    def throat(self, tangent: Floats) -> Floats:
        """Return the direction of the throat from the middle of a neck."""
        return cross(self._face.frame.axes[0], tangent)

    def behind(self, stations: Stations) -> int:
        """Return how many of a neck's rings end behind the skull, or well below one that is bent down."""
        back = self._back
        centres, tangents, radii = (
            back.point(stations.centres),
            back.direction(stations.tangents),
            stations.radii * back.scale,
        )
        top, bottom = self._shape.half[0, [-1, 0]]
        ahead = unit(cross(top - bottom, np.array([-1.0, 0, 0])))
        reach = dot(centres - bottom, ahead) + radii * length(cross(tangents, ahead))
        clear = (reach < -0.12) & (length(centres) > 0.9 * self._face.radii[:2].min())
        clear |= length(centres) > _CLEAR_OF_SKULL * self._face.radii[:2].max() + 0.5 * radii
        return int(np.flatnonzero(clear).max(initial=-1)) + 1

    def rings_from(self, last: Floats) -> Rings:
        """Return the rings from a neck's last ring to the nose."""
        shape, face, body = self._shape, self._face, self._body
        local = np.concatenate([shape.rings.reshape(-1, 3), shape.cap[1:-1, 1:-1].reshape(-1, 3)])
        rows = tube_rows(body, self._head.profile, self._owner)[:1].repeat(len(local), axis=0)
        rows[:, POSITION], rows[:, CENTRE] = face.frame.point(local), face.frame.point(local * (0, 0, 1))
        muzzle = 0.5 * face.radii[2] + 0.6
        rows[:, EXTREMITY] = np.interp(local[:, 2], (0, 0.5, muzzle, max(local[:, 2].max(), 2)), (0, 0.1, 0.35, 0.72))
        if face.nose is None:  # An insect's mouth parts are a plate in the accent colour.
            rows[:, EXTREMITY] = np.maximum(
                rows[:, EXTREMITY], smoothstep(-0.55, -0.2, local[:, 2] - local[:, 2].max())
            )
        rows[local[:, 2] > muzzle, PART] = body.parts[face.muzzle_part]
        chin = np.repeat(np.arange(1, CAP[1]) <= LIP_ROW, CAP[0] - 1)
        if self._jaw:
            rows[:, SHARE] = np.concatenate([whole(shape.jaw_shares).ravel(), chin])
            rows[:, OTHER] = body.index[self._jaw.name]
            rows[rows[:, SHARE] > 0.8, PART] = body.parts[self._jaw.part]
        if face.beaked:
            horny = np.append(whole(1.0 * (np.arange(RINGS)[:, None] >= shape.beak)) > 0, np.ones(len(chin), bool))
            rows[horny, MATERIAL], rows[~horny, EXTREMITY] = Material.ACCENT, 0
            rows[horny & (rows[:, SHARE] <= 0.8), PART] = body.parts[face.muzzle_part]
            rows[~horny, PART] = body.parts[self._head.part]
        sides = rows[: RINGS * SIDES]
        sides[:, FITTED] = 1e-6  # This lets the face be unfolded.
        sides[: len(_FITTED) * SIDES, FITTED] += (
            np.repeat(_FITTED, SIDES) * (1 - sides[: len(_FITTED) * SIDES, SHARE]) ** 2
        )
        first = rows[:SIDES].copy()
        first[:, FITTED] = 1
        gaps = length(resampling(len(last), SIDES) @ last[:, POSITION] - first[:, POSITION]) / face.frame.scale
        nape, counts, _ = between(last, first, min(max(round(0.5 * (gaps.max() + gaps.mean()) / 0.33), 2), 6))
        nape[:, OTHER], nape[:, SHARE] = (
            last[0, OWNER],
            (even_fractions(len(counts) + 2)[-2:0:-1] ** 0.7).repeat(counts),
        )
        back = self._back.point(nape[:, POSITION])
        cranium = length(back / (face.radii[0], 0.95 * face.radii[1], face.radii[:2].min()))
        nape[:, POSITION] = face.frame.point(back / np.clip(cranium, 0.3, 1)[:, None])
        return Rings(np.concatenate([nape, rows]), [*counts, *[SIDES] * RINGS], CAP)

    def add_features(self, builder: CageBuilder, patch: Patch, carried: list[Chain]) -> None:
        """A limb that starts at the tip of the muzzle, as a trunk does, takes the place of the nose."""
        if self._jaw:
            add_mouth(builder, patch, self._shape, self._head, self._jaw)
        tip, reach = self._shape.cap[NOSE_ROW, CAP[0] // 2], 2.2 * float(self._shape.cap[..., 0].max())
        roots = self._back.point(np.reshape([chain.joints[0] for chain in carried], (-1, 3)))
        covered = ((length(roots - tip) < reach) & (np.abs(roots[:, 0]) < 0.1 * reach)).any()
        if self._face.nose is not None and not self._face.beaked and not covered:
            add_nose(builder, patch, self._face, self._shape.cap)

    def _clear_of(self, solids: SdfShapes) -> None:
        """Move the skull's skin out to the surface of a shape that covers it. The lips stay where they are."""
        half, frame, normals = self._shape.half, self._face.frame, self._normals
        for _ in range(2):
            here = solids.distance(frame.point(half.reshape(-1, 3))).reshape(RINGS, -1) / frame.scale
            if here[2:].min() > 0:
                return
            ahead = solids.distance(frame.point((half + 0.1 * normals).reshape(-1, 3))).reshape(RINGS, -1) / frame.scale
            depths = 0.06 * np.logaddexp(0, -here / 0.06) * smoothstep(0.02, 0.06, ahead - here)
            displace(half, normals * (_free_of_lips(self._shape.corner) * depths)[..., None])
            self._normals = half_normals(half)

    def _seated(self, eye: SweptTube) -> SweptTube:
        """Move an eye to its depth under this skin, and away from its twin. It turns if it would look into the skin."""
        centre, radius, half = centre_of(eye), radius_of(eye), self._shape.half
        if not (lids := eye.lids):
            return eye
        side = np.array([np.sign(centre[0]) or 1, 1, 1])
        left, paired = centre * side, abs(centre[0]) > 0.01
        if not paired and left[1] > half[-1, UPPER_LIP, 1]:  # It has to fit on the forehead, above the nose.
            scale = min(_LARGEST_LONE * self._face.radii[:2].min() / radius, 1)
            eye, radius = placed(eye, centre, scale), scale * radius
            left[1] = max(left[1], half[-1, -1, 1] + LID_RADIUS * radius)
            left[2] = min(left[2], half[-1, -1, 2] - LID_RADIUS * radius)
        sunk = (lids.sunk + 0.2) * min(radius, 0.12 + 0.5 * radius) if paired else _LONE_DEPTH * radius
        if (
            key := tuple(round(each, 9) for each in (*left.tolist(), radius, sunk))
        ) not in self._seats:  # Twins share one.
            self._seats[key] = self._seat(left, radius, sunk, paired)
        left, normal = self._seats[key]
        gaze = unit(eye.points[-1] - centre)
        if (
            excess := math.acos(min(float(dot(gaze, normal * side)), 1)) - _FURTHEST_GAZE - max(0.5 - lids.sunk, 0)
        ) > 0:
            eye = eye.moved(rotation(unit(cross(gaze, normal * side)), excess, centre))
        return placed(eye, left * side)

    def _seat(self, left: Floats, radius: float, sunk: float, paired: bool) -> tuple[Floats, Floats]:
        """Return the centre of an eye that is `sunk` under the left half of the skin, and the normal there."""
        points, normals = self._shape.half.reshape(-1, 3), self._normals.reshape(-1, 3)
        for _ in range(2):
            left[0] = max(left[0], min(LID_RADIUS * radius, 0.6 * self._face.radii[0])) if paired else 0
            offsets = points - left
            nearness = np.square(1 / (dot(offsets, offsets) + (0.5 * radius) ** 2)) ** 2
            normal = unit(nearness @ normals * (paired, 1, 1))
            left = left + normal * (nearness @ offsets @ normal / nearness.sum() - sunk)
        left[0] = max(left[0], 0.6 * radius) * paired
        return left, normal


@cache
def _free_of_lips(corner: int) -> Floats:
    """Return how freely each vertex of the half head moves, from 0 at the lips and the nose to 1 on the skull."""
    rings, rails = np.arange(RINGS, dtype=float)[:, None], np.abs(np.arange(SIDES // 2 + 1) - LOWER_LIP - 0.5)
    return smoothstep(0.5, 3.5, np.maximum(rails, corner - rings)) * smoothstep(RINGS - 1, RINGS - 4, rings)


def template_jaws(body: Body) -> list[Chain]:
    return [jaw for head in body.having(ChainType.HEAD) if (jaw := own_jaw(body, head))]


def open_jaws(body: Body, table: Floats) -> None:
    """Move vertices to the bind pose, from which linear skinning shuts the mouth exactly as it was shaped."""
    for jaw in template_jaws(body):
        moved = np.flatnonzero((table[:, OTHER] == body.index[jaw.name]) & (table[:, SHARE] > 0))
        axis, offsets, shares = jaw.profile.side_axis, table[moved, POSITION] - jaw.joints[0], table[moved, SHARE]
        along, opening = np.outer(offsets @ axis, axis), 1 / (1 - shares + shares * np.exp(-1j * jaw.gape))[:, None]
        turned = opening.real * (offsets - along) + opening.imag * cross(axis[None], offsets)
        table[moved, POSITION] = jaw.joints[0] + along + turned
