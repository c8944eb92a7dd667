"""Puts the head template on the end of a neck, and gives it a mouth, a nose and eyes."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import map_coordinates

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.geometry.primitives import Material, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.skin.cage.builder import (
    CENTRE,
    EXTREMITY,
    FITTED,
    INFLATED,
    MATERIAL,
    OTHER,
    PART,
    POSITION,
    SHARE,
    TINT,
    TINTING,
    CageBuilder,
    Patch,
    Rings,
    filled_cap,
    tube_rows,
)
from beastwright.core.skin.cage.eye_sockets import LID_RADIUS, centre_of, placed, radius_of, separated
from beastwright.core.skin.cage.head_shape import CAP, LIP_ROW, LOWER_LIP, RINGS, SIDES, shape_head, whole
from beastwright.core.skin.cage.holes import Hole, between, cut
from beastwright.core.skin.cage.insets import inset, rolled
from beastwright.core.skin.cage.mouth import add_mouth
from beastwright.core.skin.cage.sweeps import Stations
from beastwright.core.skin.cage.topology import border, resampling
from beastwright.core.vectors import Floats, cross, dot, length, smoothstep, unit

_FITTED = np.array([0.9, 0.5, 0.15])  # The first rings lie on the distance field by these fractions, as the neck does.
_NOSE_ROWS, _NOSE_COLUMNS = range(7, 11), range(1, 5)
_NOSE = 4, 4
_APART, _NOSTRIL_RAIL = (
    0.55,
    12,
)  # Nostrils that are further apart than this open in the muzzle's sides, from this rail.


class HeadTemplate:
    def __init__(self, body: Body, owner: int) -> None:
        self._body, self._owner, head = body, owner, body.chains[owner]
        assert head.face
        frame = head.face.frame
        self._face = replace(head.face, frame=frame if frame.handedness > 0 else MIRRORING.then(frame))
        self._head, self._jaw = replace(head, face=self._face), _own_jaw(body, head)
        eyes = [eye.moved(self._face.frame.inverse()) for eye in head.eyes]
        main = next((eye for eye in eyes[:2] if centre_of(eye)[0] > 0.01), None)
        self._shape = shape_head(head, self._jaw, self._face, main)
        self.eyes = [eye.moved(self._face.frame) for eye in separated([self._seated(eye) for eye in eyes])]

    @property
    def first_ring(self) -> Floats:
        return self._face.frame.point(self._shape.rings[0])

    def throat(self, tangent: Floats) -> Floats:
        """Return the direction of the throat from the middle of a neck."""
        return cross(self._face.frame.axes[0], tangent)

    def behind(self, stations: Stations) -> int:
        """Return how many of a neck's rings end behind the skull."""
        back = self._face.frame.inverse()
        centres, tangents, radii = (
            back.point(stations.centres),
            back.direction(stations.tangents),
            stations.radii * back.scale,
        )
        top, bottom = self._shape.half[0, [-1, 0]]
        ahead = unit(cross(top - bottom, np.array([-1.0, 0, 0])))
        reach = dot(centres - bottom, ahead) + radii * length(cross(tangents, ahead))
        clear = (reach < -0.12) & (length(centres) > 0.9 * self._face.radii[:2].min())
        return int(np.flatnonzero(clear).max(initial=-1)) + 1

    def rings_from(self, last: Floats, around: list[SdfShapes]) -> Rings:
        """Return the rings from a neck's last ring to the nose. `around` may swallow the skull's back."""
        shape, face, body = self._shape, self._face, self._body
        local = np.concatenate([shape.rings.reshape(-1, 3), shape.cap[1:-1, 1:-1].reshape(-1, 3)])
        rows = np.tile(tube_rows(body, self._head.profile, self._owner)[0], (len(local), 1))
        rows[:, POSITION], rows[:, CENTRE] = face.frame.point(local), face.frame.point(local * (0, 0, 1))
        muzzle = 0.5 * face.radii[2] + 0.6
        rows[:, EXTREMITY] = np.interp(local[:, 2], (0, 0.5, muzzle, max(local[:, 2].max(), 2)), (0, 0.1, 0.35, 0.72))
        rows[local[:, 2] > muzzle, PART] = body.parts[face.muzzle_part]
        chin = np.repeat(np.arange(1, CAP[1]) <= LIP_ROW, CAP[0] - 1)
        if self._jaw:
            rows[:, SHARE] = np.concatenate([whole(shape.jaw_shares).ravel(), chin])
            rows[:, OTHER] = body.index[self._jaw.name]
            rows[rows[:, SHARE] > 0.8, PART] = body.parts[self._jaw.part]
        if face.beaked:
            lower = np.minimum(np.arange(SIDES), SIDES - np.arange(SIDES)) <= LOWER_LIP
            starts = np.where(lower, min(shape.beak_from, shape.corner + 1), shape.beak_from)
            horny = np.append(np.arange(RINGS)[:, None] >= starts, np.ones(len(chin), bool))
            rows[horny, MATERIAL] = Material.ACCENT
        rear = rows[: (shape.corner - 1) * SIDES]
        rows[: RINGS * SIDES, FITTED] = 1e-6  # This lets the face be unfolded.
        rows[: len(_FITTED) * SIDES, FITTED] = np.repeat(_FITTED, SIDES)
        for solids in around:
            swallowed = smoothstep(0.1, -0.05, solids.measure(rear[:, POSITION])[0] / face.frame.scale)
            rear[:, FITTED] = np.maximum(rear[:, FITTED], swallowed)
        first = rows[:SIDES].copy()
        first[:, FITTED] = 1
        gaps = length(resampling(len(last), SIDES) @ last[:, POSITION] - first[:, POSITION]) / face.frame.scale
        nape, counts, _ = between(last, first, min(max(round(0.5 * (gaps.max() + gaps.mean()) / 0.33), 2), 6))
        back = face.frame.inverse().point(nape[:, POSITION])
        cranium = length(back / (face.radii[0], 0.95 * face.radii[1], face.radii[:2].min()))
        nape[:, POSITION] = face.frame.point(back / np.clip(cranium, 0.3, 1)[:, None])
        return Rings(np.concatenate([nape, rows]), [*counts, *[SIDES] * RINGS], CAP)

    def add_features(self, builder: CageBuilder, patch: Patch, carried: list[Chain]) -> None:
        """A limb that starts at the tip of the muzzle, as a trunk does, takes the place of the nose."""
        if self._jaw:
            add_mouth(builder, patch, self._shape, self._head, self._jaw)
        tip, reach = self._shape.cap[_NOSE_ROWS.start, CAP[0] // 2], 2.2 * float(self._shape.cap[..., 0].max())
        roots = self._face.frame.inverse().point(np.reshape([chain.joints[0] for chain in carried], (-1, 3)))
        covered = ((length(roots - tip) < reach) & (np.abs(roots[:, 0]) < 0.1 * reach)).any()
        if self._face.nose is not None and not self._face.beaked and not covered:
            self._add_nose(builder, patch, self._face.nose)

    def _seated(self, eye: SweptTube) -> SweptTube:
        """Move an eye to its depth under this skin, and away from its twin."""
        centre, radius, half = centre_of(eye), radius_of(eye), self._shape.half
        if not eye.lids:
            return eye
        side = np.array([np.sign(centre[0]) or 1, 1, 1])
        left, paired = centre * side, abs(centre[0]) > 0.01
        normals = cross(np.gradient(half, axis=1), np.gradient(half, axis=0))
        for _ in range(2):
            left[0] = max(left[0], min(LID_RADIUS * radius, 0.6 * self._face.radii[0])) if paired else 0
            nearness = ((length(half - left) ** 2 + (0.5 * radius) ** 2) ** -4)[..., None]
            normal = unit((nearness * unit(normals)).sum(axis=(0, 1)) * (paired, 1, 1))
            depth = dot((nearness * half).sum(axis=(0, 1)) / nearness.sum() - left, normal)
            left = left + normal * (depth - (eye.lids.sunk + 0.2) * radius)
        left[0] = max(left[0], 0.6 * radius) * paired
        return placed(eye, left * side)

    def _add_nose(self, builder: CageBuilder, patch: Patch, nose: float) -> None:
        """Raise a dark pad, or two bare rims, and sink a nostril in each side."""
        face, shape = self._face, self._face.shape
        if nose < 0 and shape.nostrils > _APART:
            sides = patch.grids[-2]
            for rail in (_NOSTRIL_RAIL, SIDES - _NOSTRIL_RAIL - 3)[: 1 if patch.on_midline else 2]:
                hole = cut(patch, sides, range(len(sides.faces) - 1, len(sides.faces)), range(rail, rail + 3))
                _add_nostril(builder, hole, lerp(0.95, 0.4, -nose), Material.DARK)
            return
        hole = rolled(cut(patch, patch.grids[-1], _NOSE_ROWS, _NOSE_COLUMNS), _NOSE[0] // 2)
        across, up = np.meshgrid(np.linspace(-1, 1, _NOSE[0] + 1), np.linspace(-1, 1, _NOSE[1] + 1))
        size = lerp(0.72, 1.05, nose) if nose > 0 else lerp(0.8, 0.95, shape.nostrils)
        outline = np.sign(across) * np.abs(across) ** (1 - 0.45 * shape.nostrils) * (1 - 0.1 * up**2)
        outline *= lerp(0.5 if nose > 0 else 0.9, 1, smoothstep(-1.2, 0.4, up))
        girth = float(self._shape.cap[..., 0].max())
        height = shape.nose * min(girth / 0.33, 1.3)

        def skin(scale: float, lift: Floats | float) -> Floats:
            rows = _NOSE_ROWS.start + 2 + 2 * scale * up * (1 - 0.12 * across**2) + 1.2 * (0.95 - size)
            places = [rows, CAP[0] / 2 + 2 * scale * outline]
            points = np.stack(
                [map_coordinates(self._shape.cap[..., axis], places, order=1, mode="nearest") for axis in range(3)], -1
            )
            return face.frame.point(points + np.multiply.outer(lift, np.array([0, 0.35, 0.94])))

        edge, lift = (1.08 * size, 0.75) if nose > 0 else (0.84 * size, 0.4)
        rings = np.tile(builder.table[hole.loop], (2, 1, 1))
        for ring, points in zip(rings, (skin(0.93 * size, 0.0), skin(edge, lift * height)), strict=True):
            ring[:, POSITION], ring[:, INFLATED] = np.roll(border(points), -_NOSE[0] // 2, axis=0), 0  # type: ignore[arg-type]
        if nose > 0:
            rings[0, :, TINT], rings[0, :, TINTING], rings[1, :, MATERIAL] = Material.DARK, 0.45, Material.DARK
        top = filled_cap(rings[1], _NOSE)
        top[:, POSITION] = skin(edge, height * (lift + 0.5 - 0.3 * np.abs(across)))[1:-1, 1:-1].reshape(-1, 3)
        pad = inset(builder, hole, list(rings), top, _NOSE, np.array([0.9, 0.8]), patch.on_midline)
        opening = 0.62 if nose > 0 else lerp(0.72, 0.25, -nose)
        for columns in (range(2, 4), range(2))[: 1 if patch.on_midline else 2]:
            nostril = cut(pad, pad.grids[-1], range(1, 3), columns)
            _add_nostril(builder, nostril, opening, Material.PUPIL if nose > 0 else Material.DARK)


def _add_nostril(builder: CageBuilder, hole: Hole, opening: float, inside: Material) -> None:
    """The hole has eight sides."""
    rim = builder.table[hole.loop]
    middle = rim[:, POSITION].mean(axis=0)
    spokes = rim[:, POSITION] - middle
    normal = unit(cross(spokes, np.roll(spokes, -1, axis=0)).sum(axis=0))
    reach = float(length(spokes).mean())
    spokes = lerp(spokes, unit(spokes) * reach, 0.3) * opening
    loops = np.tile(rim, (2, 1, 1))
    loops[0, :, POSITION] = middle + 1.1 * spokes + 0.4 * reach * opening * normal
    loops[1, :, POSITION] = middle + 0.75 * spokes - 0.1 * reach * opening * normal
    loops[1, :, MATERIAL], loops[..., INFLATED] = inside, 0
    floor = filled_cap(loops[1], (2, 2), -0.7 * reach * opening * normal)
    inset(builder, hole, list(loops), floor, (2, 2), np.array([0.7, 0.45]), midline=False)


def _own_jaw(body: Body, head: Chain) -> Chain | None:
    """A mouth that was added to a head is not its jaw."""
    return next((jaw for jaw in body.on(head, ChainType.JAW) if jaw.part == f"{head.part}.jaw"), None)


def template_jaws(body: Body) -> list[Chain]:
    return [jaw for head in body.having(ChainType.HEAD) if (jaw := _own_jaw(body, head))]


def open_jaws(body: Body, table: Floats) -> None:
    """Move vertices to the bind pose, from which linear skinning shuts the mouth exactly as it was shaped."""
    for jaw in template_jaws(body):
        moved = np.flatnonzero((table[:, OTHER] == body.index[jaw.name]) & (table[:, SHARE] > 0))
        axis, offsets, shares = jaw.profile.side_axis, table[moved, POSITION] - jaw.joints[0], table[moved, SHARE]
        along, opening = np.outer(offsets @ axis, axis), 1 / (1 - shares + shares * np.exp(-1j * jaw.gape))[:, None]
        turned = opening.real * (offsets - along) + opening.imag * cross(axis[None], offsets)
        table[moved, POSITION] = jaw.joints[0] + along + turned
