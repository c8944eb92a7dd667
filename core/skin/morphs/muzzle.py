"""Shapes the morph targets of lips, cheeks, nostrils, a beak and a tongue.

They are shaped with the mouth shut, in the frame of the head's `Face`.
"""

from functools import cached_property

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.facial_features import FaceFeatures
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import (
    CENTRE,
    FITTED,
    MATERIAL,
    OTHER,
    OWNER,
    PART,
    POSITION,
    REGION,
    SHARE,
    FaceRegion,
    Surface,
)
from beastwright.core.skin.cage.eye_sockets import centre_of, radius_of
from beastwright.core.vectors import FORWARD, UP, Floats, Ints, dot, length, smoothstep, unit

# A snarl lifts the lip by this much, or by this fraction of the muzzle's depth.
_LIP_LIFT, _MOST_OF_MUZZLE = 0.26, 0.36
_LOWER_LIP_DROP = 0.55  # The lower lip moves by this fraction of that.
_THINNEST = 0.05  # A muzzle that droops below the middle of its lips counts as this deep.
_GUMS = 0.4  # The gums and the teeth follow the lips by this fraction.
# A corner of the mouth draws the skin within this distance, plus this much of the lip's length.
_CORNER_REACH = 0.3, 0.3
_SMILE, _FROWN = np.array([0.12, 0.42, -0.26]), np.array([0.03, -0.4, -0.1])  # It moves out, up and forward.
_PUFF, _CHEEK_REACH = 0.3, 0.55
_FLARE = 0.85
_BEAK_LIFT = 0.24  # This is in radians.
_TONGUE_OUT = 0.5  # This is a fraction of the tongue's length, beyond the gap to the lips.


def tongue_vertices(body: Body, quads: Quads, jaw: str) -> Ints:
    shells = quads.table[quads.skin_vertices :]
    return quads.skin_vertices + np.flatnonzero(
        (shells[:, OWNER] == body.index[jaw]) & (shells[:, MATERIAL] == Material.TONGUE)
    )


class MuzzleMorphs:
    """It holds the skin of one head, and then its teeth, each of which moves as its root does."""

    def __init__(self, body: Body, quads: Quads, face: FaceFeatures) -> None:
        assert face.head
        table, back = quads.table, face.frame.inverse()
        head, jaw = body.index[face.head.name], body.index[face.jaw.name] if face.jaw else -1
        skin = np.flatnonzero(table[: quads.skin_vertices, OWNER] == head)
        teeth = quads.vertices_of(Surface.MOUTH)
        own_part = body.parts[face.jaw.part] if face.jaw else -1
        teeth = teeth[(table[teeth, MATERIAL] == Material.TOOTH) & (table[teeth, PART] == own_part)]
        teeth = teeth[np.isin(table[teeth, OWNER], (head, jaw))]
        self._face, self._count, self._vertices = face, len(table), np.concatenate([skin, teeth])
        rows = table[self._vertices]
        self._shares = np.where(rows[:, OWNER] == jaw, 1, rows[:, SHARE] * (rows[:, OTHER] == jaw))
        self._regions = np.concatenate([rows[: len(skin), REGION], np.full(len(teeth), FaceRegion.CAVITY)])
        self._horny = rows[:, MATERIAL] == Material.ACCENT
        self._gape = face.jaw.gape if face.jaw else 0.0
        self._shutting = 1 - self._shares + self._shares * np.exp(1j * self._gape)
        """Multiplying z + iy by this shuts the mouth."""
        points = np.concatenate([table[skin, POSITION], table[teeth, CENTRE]])
        hinge = back.point(face.jaw.joints[0]) if face.jaw else np.zeros(3)
        self._points = hinge + _turned(back.point(points) - hinge, self._shutting)
        self._sides = np.sign(self._points[:, 0].round(6))
        self._free = (1 - rows[:, FITTED].clip(0, 1)) * (self._regions != FaceRegion.LID)
        self._free *= smoothstep(-0.5, 0.1, self._points[:, 2])
        for tube, owner in quads.eyes:
            if owner == head:
                self._free *= smoothstep(1.1, 2.1, length(points - centre_of(tube)) / radius_of(tube))
        self._tongue = tongue_vertices(body, quads, face.jaw.name) if face.jaw else np.zeros(0, int)
        self._tongue_points = hinge + _turned(
            back.point(table[self._tongue, POSITION]) - hinge, np.exp(1j * self._gape)
        )

    def offsets(self) -> dict[str, Floats]:
        """Return offsets (v, 3) in the bind pose, by the name of their morph target."""
        shapes = {"nostrils_flare": self._nostrils()}
        if self._horny.any():
            shapes["beak_lift"] = self._beak()
        lips = self._regions == FaceRegion.LIP_EDGE
        corner, tongue = np.array([0.8, -0.45, 0.6]), np.zeros((self._count, 3))
        if lips.any():
            line = self._points[lips & (self._sides >= 0)]
            corner, tip = line[line[:, 2].argmin()].copy(), line[line[:, 2].argmax()]
            corner[1] = line[np.argsort(line[:, 2])[:2], 1].mean()
            reach = _CORNER_REACH[0] + _CORNER_REACH[1] * min(float(length(tip - corner)), 2)
            shapes |= {"snarl": self._snarl(line), "smile": self._drawn(corner, reach, _SMILE)}
            shapes["frown"] = self._drawn(corner, reach, _FROWN)
            tongue[self._tongue] = self._in_bind_pose(self._tongue_out(tip), np.exp(-1j * self._gape))
        shapes["cheeks_puff"] = self._cheeks(corner)
        offsets, opening = {name: np.zeros((self._count, 3)) for name in shapes}, 1 / self._shutting
        for name, shape in shapes.items():
            offsets[name][self._vertices] = self._in_bind_pose(shape, opening)
        return offsets | {"tongue_out": tongue}

    def _in_bind_pose(self, offsets: Floats, opening: Floats) -> Floats:
        frame = self._face.frame
        return frame.direction(_turned(offsets, opening)) * frame.scale

    @cached_property
    def _left(self) -> Floats:
        """Return the points with the right side mirrored onto the left."""
        return np.column_stack([np.abs(self._points[:, 0]), self._points[:, 1:]])

    @cached_property
    def _across(self) -> Floats:
        return np.asarray(self._sides * smoothstep(0, 0.2, self._left[:, 0]))

    def _to_sides(self, offsets: Floats, strength: Floats) -> Floats:
        """Mirror offsets that were made for the left side. They fade to nothing across the midline."""
        mirrored: Floats = offsets * (strength * self._free)[:, None]
        mirrored[:, 0] *= self._across
        return mirrored

    def _snarl(self, line: Floats) -> Floats:
        """The lips part most over the canines, and the skin above them bunches toward the eyes."""
        left, (back, front) = self._left, (line[:, 2].min(), line[:, 2].max())
        squared = dot(left, left)[:, None] + (dot(line, line) + 1e-3) - 2 * left @ line.T
        nearness = 1 / (squared * squared * squared)
        nearest = nearness @ line / nearness.sum(axis=1, keepdims=True)
        along = (nearest[:, 2] - back) / (front - back)
        depth = max(left[left[:, 2] > back + 0.7 * (front - back), 1].max() - line[:, 1].mean(), _THINNEST)
        lift = min(_LIP_LIFT, _MOST_OF_MUZZLE * depth) * smoothstep(-0.05, 0.5, along)
        lift *= 0.7 + 0.3 * smoothstep(0, 0.6, nearest[:, 0] / line[len(line) // 2 :, 0].mean().clip(0.1))
        inside = self._regions == FaceRegion.CAVITY
        gaps = length(left - nearest) / np.where(self._shares > 0.5, 0.6 * depth, depth)
        strength = np.where(inside, _GUMS, np.exp(-1.1 * gaps**1.5))
        ways = np.outer(1 - self._shares, (0.12, 1, -0.22)) + np.outer(self._shares, (0.08, -_LOWER_LIP_DROP, -0.08))
        ways[inside, ::2] = 0
        return self._to_sides(ways, lift * strength)

    def _drawn(self, corner: Floats, reach: float, way: Floats) -> Floats:
        """Draw the corners of the mouth. The lips move together, so they stay shut."""
        away = (self._left - corner) / reach
        strength = np.exp(-(length(away * (0.8, 1.15, 1)) ** 2)) * np.where(self._horny, 0.6, 1)
        return self._to_sides(way * min(reach, 0.7), strength)

    def _cheeks(self, corner: Floats) -> Floats:
        left, middle = self._left, corner - 0.2 * FORWARD
        strength = np.exp(-(length((left - middle) * (0.6, 1, 0.9) / _CHEEK_REACH) ** 2))
        strength *= ~self._horny * (self._regions != FaceRegion.CAVITY)
        return self._to_sides(unit(left - middle * (0, 1, 1)), _PUFF * strength)

    def _nostrils(self) -> Floats:
        """Where a trunk has taken the place of the nose, the skin round its root swells."""
        left, rims = self._left, self._regions == FaceRegion.NOSTRIL
        if rims.any():
            middle = left[rims].mean(axis=0)
            radius = float(length(left[rims] - middle).max())
        else:
            middle, radius = left[left[:, 2].argmax()], 0.15
        away = left - middle
        spreading = _FLARE * away + radius * np.array([0.55, 0.25, 0])
        across = self._sides * np.minimum(left[:, 0] / max(middle[0], radius), 1)
        strength = np.exp(-((length(away) / (2 * radius)) ** 2)) * (self._regions != FaceRegion.CAVITY)
        return np.asarray(np.column_stack([spreading[:, 0] * across, spreading[:, 1:]]) * strength[:, None])

    def _beak(self) -> Floats:
        """The upper beak hinges where it meets the forehead."""
        upper = self._points[self._horny & (self._shares < 0.5)]
        hinge = upper[upper[:, 1].argmax()] * (0, 1, 1)
        hinge[2] = min(hinge[2], float(np.quantile(upper[:, 2], 0.2)))
        arms = self._points - hinge
        strength = smoothstep(-0.15, 0.25, arms[:, 2]) * (1 - self._shares) * (self._regions != FaceRegion.LID)
        return np.asarray((_turned(arms, np.exp(1j * np.array(_BEAK_LIFT))) - arms) * strength[:, None])

    def _tongue_out(self, lips: Floats) -> Floats:
        """It stretches from its root, and rises over the lower teeth."""
        z = self._tongue_points[:, 2]
        along, span = (z - z.min()) / np.ptp(z), min(float(np.ptp(z)), 1)
        reach = max(lips[2] - z.max(), 0) + _TONGUE_OUT * span
        return np.outer(along * reach, FORWARD) + np.outer(0.12 * span * np.sin(2.6 * along), UP)


def _turned(vectors: Floats, factors: Floats) -> Floats:
    """Multiply z + iy by complex factors."""
    turned = (vectors[:, 2] + 1j * vectors[:, 1]) * factors
    return np.column_stack([vectors[:, 0], np.imag(turned), np.real(turned)])
