"""Opens the head template's mouth, and gives it lips, a cavity, teeth and a tongue."""

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.face import Face
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.geometry.ornament_shapes import spike
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.geometry.transform import rotation
from beastwright.core.records import replace
from beastwright.core.skin.cage.builder import (
    INFLATED,
    MATERIAL,
    POSITION,
    REGION,
    RELAXED,
    SHARE,
    TINT,
    TINTING,
    CageBuilder,
    FaceRegion,
    Patch,
    Surface,
    filled_cap,
)
from beastwright.core.skin.cage.head_shape import CAP, LIP_ROW, LOWER_LIP, RINGS, SIDES, UPPER_LIP, HeadShape
from beastwright.core.skin.cage.holes import FORBIDDEN
from beastwright.core.vectors import (
    FORWARD,
    LEFT,
    MIRROR,
    UP,
    Floats,
    even_fractions,
    fractions_along,
    length,
    sample,
    unit,
)

_ON_JAW = 0.5  # Skin that follows the jaw by more than this carries no limb.
_MOST_TEETH = 13  # A row on one side has at most this many.


def add_mouth(builder: CageBuilder, patch: Patch, shape: HeadShape, head: Chain, jaw: Chain) -> None:
    """The patch ends with the template's rings and its cap."""
    face = head.face
    assert face
    sides, cap = patch.grids[-2:]
    rows, middle = slice(shape.corner - RINGS + 1, None), CAP[0] // 2
    slit = np.concatenate([sides.faces[rows, [LOWER_LIP, SIDES - UPPER_LIP]].ravel(), cap.faces[LIP_ROW]])
    lips = sides.faces[shape.corner - RINGS :, [LOWER_LIP, UPPER_LIP, SIDES - UPPER_LIP - 1, SIDES - UPPER_LIP]]
    patch.kept[slit] = False
    patch.cost[builder.table[: builder.count, SHARE].take(patch.quads.T).min(axis=0) > _ON_JAW] = FORBIDDEN
    patch.cost[np.concatenate([slit, lips.ravel(), cap.faces[LIP_ROW + 1]])] = FORBIDDEN

    def lip(row: int, rail: int, way: int) -> Floats:
        """Return the vertices from the midline back to one corner."""
        back = sides.vertices[-2 : shape.corner - RINGS - 1 : -1, way * rail % SIDES]
        return np.concatenate([cap.vertices[row, middle::way], back])

    lower, upper = (
        (lip(row, rail, 1), lip(row, rail, -1)) for row, rail in ((LIP_ROW, LOWER_LIP), (LIP_ROW + 1, UPPER_LIP))
    )
    loop = np.concatenate([lower[0], upper[0][::-1], upper[1][1:], lower[1][:0:-1]]).astype(int)
    builder.table[loop, RELAXED : INFLATED + 1] = 0
    line = face.frame.inverse().point(builder.positions[np.array([lower[0], upper[0]], int)])
    loops = _loops(line, shape, face)
    left = np.concatenate([loops[:, 0], loops[:, 1, ::-1]], axis=1)
    rings = builder.table[None, loop].repeat(len(loops), axis=0)
    rings[..., POSITION] = face.frame.point(np.concatenate([left, left[:, -2:0:-1] * MIRROR], axis=1))
    rings[..., TINT], rings[0, :, TINTING], rings[1, :, TINTING] = Material.DARK, 0.35 if face.beaked else 0.6, 0.9
    rings[2:, :, MATERIAL], rings[2:, :, TINTING] = Material.TONGUE, np.array([[0.25], [0.55]])
    builder.table[loop, REGION] = FaceRegion.LIP_EDGE
    rings[:2, :, REGION], rings[2:, :, REGION] = FaceRegion.INNER_LIP, FaceRegion.CAVITY
    size = 2, len(loop) // 2 - 2
    roof = filled_cap(rings[-1], size)
    roof[:, POSITION] = face.frame.point(left[-1, 1:-1][1:-1] * (0, 1, 1))
    roof[:, TINTING] = np.interp(np.abs(2 * even_fractions(len(roof)) - 1), (0, 0.7), (1, 0.5))
    roof[:, SHARE] = rings[-1, 2 : len(roof) + 2, SHARE]
    island, inside = builder.add_island(1.2), builder.add_island(0.6)
    cavity, _ = builder.add_tube(
        loop,
        np.concatenate([*rings, roof]),
        [len(loop)] * len(rings),
        (None, size),
        [island] * len(rings),
        patch.on_midline,
    )
    cavity.islands[cavity.grids[-1].faces] = inside
    cavity.surfaces[2 * len(loop) :] = Surface.MOUTH

    opening = rotation(LEFT, jaw.gape, shape.hinge).then(face.frame)
    owners = [builder.body.index[chain.name] for chain in (jaw, head)]
    builder.shells.append((replace(_tongue(loops[2, 0], shape), part=jaw.part).moved(opening), owners[0]))
    for row, frame in enumerate((opening, face.frame) if face.fangs else ()):
        for teeth in _teeth(loops, row, shape, face).pair():
            builder.shells.append((replace(teeth, part=jaw.part).moved(frame), owners[row]))


def _loops(line: Floats, shape: HeadShape, face: Face) -> Floats:
    """Return the lips' edge, where they meet, the gums and the cavity, as (loop, lower or upper, point, 3)."""
    rim = np.clip(np.abs(line[..., 1] - shape.lips).min(axis=0), 1e-3, lerp(0.03, 0.075, face.shape.lips))
    tip = float(line[1, 3, 0])
    targets = line * (0, 0, 1)
    targets[..., 2] = np.minimum(line[..., 2] - 0.1, line[:, :1, 2] - 1.2 * tip)
    targets[:, -1, 2] -= 0.3
    inward = (targets - line) * (1, 0, 1)
    reach = length(inward)
    fractions = [
        np.minimum(0.1 * rim / reach, 0.04),
        np.minimum(1.3 * rim / reach, 0.16),
        np.minimum(0.13 / reach, 0.3),
    ]
    loops = line + inward * np.array([*fractions, 0 * reach + 0.55])[..., None]
    ways, thickness = np.array([[-1], [1]]), _jaw_depth(shape, line[0, :, 2])
    parting = np.array([0.3 * rim, -0.12 * rim, 0.2 * rim, 0.28 * thickness])
    parting[1, -1] = 0.05 * rim[-1]
    loops[..., 1] = shape.lips + ways * parting[:, None]
    return loops


def _jaw_depth(shape: HeadShape, z: Floats) -> Floats:
    rails = shape.half
    return np.asarray(np.interp(z, rails[:, LOWER_LIP, 2], rails[:, LOWER_LIP, 1] - rails[:, 1, 1]))


def _tongue(gums: Floats, shape: HeadShape) -> SweptTube:
    z = lerp(gums[-1, 2] - 0.25, gums[0, 2] - 0.9 * gums[3, 0], even_fractions(5))
    level, width = (np.interp(-z, -gums[:, 2], gums[:, axis]) for axis in (1, 0))
    depth = _jaw_depth(shape, z)
    radii = np.column_stack([np.maximum(width, 0.3 * gums[3, 0]) * (0.4, 0.55, 0.66, 0.66, 0.5), 0.24 * depth])
    return SweptTube(
        np.column_stack([0 * z, level - 0.14 * depth, z]), radii, LEFT, Material.TONGUE, detail=Detail.PROMINENT
    )


def _teeth(loops: Floats, row: int, shape: HeadShape, face: Face) -> SweptTube:
    """Build the left row of the lower (0) or upper (1) jaw. A snarl sets the upper teeth outside the lower lip."""
    bared = face.snarl > 0
    gums = loops[2, row].copy()
    gums[:, 0] = np.minimum(gums[:, 0], loops[2, 1 - row, :, 0])
    if bared and row:
        gums = lerp(loops[1, row], loops[0, row], 0.3)
    fractions, span = fractions_along(gums), float(length(gums[1:] - gums[:-1]).sum())
    size = lerp(0.13, 0.36, face.fangs)
    count = min(max(round(span / (0.6 * size)), 3), _MOST_TEETH)
    places = 0.8 * (np.arange(count) + 0.5 + 0.5 * (1 - row)) / count
    roots = sample(places, fractions, gums)
    canine = np.abs(places - fractions[3] + 0.04 * (1 - row)).argmin()
    rank = np.arange(count) - canine
    uneven = np.where(rank == 0, 1.45, np.where(rank < 0, 0.38, 0.5 + 0.1 * (rank % 2)))
    sizes = size * lerp(0.85 + 0.17 * np.sin(2.4 * rank) - 0.3 * places, uneven, face.shape.canines) * (0.8 + 0.2 * row)
    sizes *= np.where(rank < 0, 0.6 + 0.4 * face.shape.canines, np.where(rank == 0, 1.15, 1))
    depth = _jaw_depth(shape, roots[:, 2])
    sizes = np.minimum(sizes, depth * (1.1 if bared or not row else 0.75))
    outward = unit((roots - FORWARD * np.minimum(roots[:, 2:], gums[3, 2] - gums[3, 0])) * (1, 0, 1))
    toward = unit(UP * (1 - 2 * row) + outward * (0.1 if bared and row else -0.14))
    radii = np.minimum(0.26 * sizes + 0.018, 0.6 * span / count)[:, None] * (0.8, 1.0)
    buried = np.minimum(0.05, 0.25 * depth)[:, None]
    bend = unit(toward * toward[:, 2:] - FORWARD)
    return spike(roots - toward * buried, toward, bend, sizes + buried[:, 0], radii, 0.35, Material.TOOTH)
