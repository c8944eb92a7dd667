"""Gives the head template a dark nose or a bare one, with two nostrils."""

import numpy as np

from beastwright.core.anatomy.face import Face
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.skin.cage.builder import (
    INFLATED,
    MATERIAL,
    POSITION,
    REGION,
    TINT,
    TINTING,
    CageBuilder,
    FaceRegion,
    Patch,
    filled_cap,
    middle_of,
)
from beastwright.core.skin.cage.head_shape import CAP, HIGHEST_PAD, NOSE_ROW, SIDES
from beastwright.core.skin.cage.holes import Hole, cut
from beastwright.core.skin.cage.insets import inset, rolled
from beastwright.core.skin.cage.topology import border_places, rolls
from beastwright.core.vectors import FORWARD, Floats, cross, length, smoothstep, unit

_SIZE = 4, 4  # The nose takes this many faces of the front cap.
_APART = 0.55  # Bare nostrils that are further apart than this open in the sides of the muzzle.
_SIDE_RAIL = 12
_SLANT = np.array([0.8, 0.6, 0])
_RAISED = np.array([0, 0.35, 0.94])
_ACROSS, _UP = np.meshgrid(np.linspace(-1, 1, _SIZE[0] + 1), np.linspace(-1, 1, _SIZE[1] + 1))
_RIM = np.roll(border_places(*_SIZE), -_SIZE[0] // 2, axis=1)


def add_nose(builder: CageBuilder, patch: Patch, face: Face, cap: Floats) -> None:
    """The patch ends with the template's rings and its cap, whose points in the face's frame are given."""
    assert face.nose is not None
    nose, shape, sides = face.nose, face.shape, 1 if patch.on_midline else 2
    if nose < 0 and shape.nostrils > _APART:
        grid = patch.grids[-2]
        for rail in (_SIDE_RAIL, SIDES - _SIDE_RAIL - 3)[:sides]:
            hole = cut(patch, grid, range(len(grid.faces) - 1, len(grid.faces)), range(rail, rail + 3))
            _add_nostril(builder, hole, lerp(0.95, 0.4, -nose), Material.DARK, face.frame.direction(FORWARD))
        return
    hole = rolled(
        cut(patch, patch.grids[-1], range(NOSE_ROW, NOSE_ROW + _SIZE[1]), range(1, 1 + _SIZE[0])), _SIZE[0] // 2
    )
    size = lerp(0.9, 1.1, nose) if nose > 0 else 0.95
    outline = np.sign(_ACROSS) * np.abs(_ACROSS) ** (1 - 0.45 * shape.nostrils) * (1 - 0.1 * _UP**2)
    outline *= lerp(0.5 if nose > 0 else 0.95, 1, smoothstep(-1.2, 0.4, _UP))
    height = min(shape.nose, HIGHEST_PAD) * min(float(cap[..., 0].max()) / 0.33, 1.3)

    def skin(scale: float, lift: Floats | float) -> Floats:
        rows = NOSE_ROW + 2 + 2 * scale * _UP * (1 - 0.12 * _ACROSS**2) + 1.2 * max(0.95 - size, 0)
        points = _bilinear(cap, rows, CAP[0] / 2 + 2 * scale * outline)
        return face.frame.point(points + np.multiply.outer(lift, _RAISED))

    edge, lift = (1.05 * size, 0.75) if nose > 0 else (0.82, 0.3)
    rings = builder.table[None, hole.loop].repeat(2, axis=0)
    for ring, points in zip(rings, (skin(min(0.93 * size, 0.88), 0.0), skin(edge, lift * height)), strict=True):
        ring[:, POSITION], ring[:, INFLATED] = points[*_RIM], 0
    if nose > 0:
        rings[0, :, TINT], rings[0, :, TINTING], rings[1, :, MATERIAL] = Material.DARK, 0.45, Material.DARK
    top = filled_cap(rings[1], _SIZE)
    top[:, POSITION] = skin(edge, height * (lift + 0.5 - 0.3 * np.abs(_ACROSS)))[1:-1, 1:-1].reshape(-1, 3)
    pad = inset(builder, hole, list(rings), top, _SIZE, (0.9, 0.8), patch.on_midline)
    rows, opening, inside = (
        (range(1, 3), 0.62, Material.PUPIL) if nose > 0 else (range(2), lerp(0.75, 0.5, -nose), Material.DARK)
    )
    for columns in (range(2, 4), range(2))[:sides]:
        slant = face.frame.direction(_SLANT * (1 if columns.start else -1, 1, 1))
        _add_nostril(builder, cut(pad, pad.grids[-1], rows, columns), opening, inside, unit(slant))


def _bilinear(grid: Floats, rows: Floats, columns: Floats) -> Floats:
    """Interpolate a grid of points. Beyond its border, the border is continued."""
    up, across = (
        np.maximum(1 - np.abs(np.minimum(np.maximum(places, 0), count - 1)[..., None] - np.arange(count)), 0)
        for places, count in ((rows, grid.shape[0]), (columns, grid.shape[1]))
    )
    return np.asarray((up[..., None] * across[..., None, :]).reshape(*rows.shape, -1) @ grid.reshape(-1, 3))


def _add_nostril(builder: CageBuilder, hole: Hole, opening: float, inside: Material, slant: Floats) -> None:
    """The hole has eight sides. The nostril is a slit along `slant`."""
    rim = builder.table[hole.loop]
    middle = middle_of(rim[:, POSITION])
    spokes: Floats = rim[:, POSITION] - middle
    normal = unit(cross(spokes, spokes[rolls(len(rim))[1]]).sum(axis=0))
    reach = float(middle_of(length(spokes)))
    spokes = lerp(spokes, unit(spokes) * reach, 0.3) * opening
    across = unit(cross(normal, slant))
    spokes -= 0.45 * (spokes @ across)[:, None] * across
    loops = np.array([rim, rim])
    loops[0, :, POSITION] = middle + 1.1 * spokes + 0.4 * reach * opening * normal
    loops[1, :, POSITION] = middle + 0.75 * spokes - 0.1 * reach * opening * normal
    loops[1, :, MATERIAL], loops[..., INFLATED], loops[..., REGION] = inside, 0, FaceRegion.NOSTRIL
    floor = filled_cap(loops[1], (2, 2), -0.7 * reach * opening * normal)
    inset(builder, hole, list(loops), floor, (2, 2), (0.7, 0.45), midline=False)
