"""Lofts closed meshes for thin parts, which a voxel grid would miss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from beastwright.core.anatomy.body import Body, Coat
from beastwright.core.anatomy.geometry.primitives import Detail, SweptTube
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.membrane import loft_membrane
from beastwright.core.skin.mesh import Mesh, grid_faces, vertex_normals
from beastwright.core.skin.vertex_colour import coat_paint, with_materials, with_own_colours
from beastwright.core.vectors import Floats, Ints, cross, length, perpendicular_to, unit

# These are the columns of a table of rings. Those from _MATERIAL on are never interpolated.
_CENTRE, _RADII, _ACROSS, _UNDERSIDE, _SKIN_NORMAL = slice(0, 3), slice(3, 5), slice(5, 8), slice(8, 11), slice(11, 14)
_EXTREMITY, _TINTING, _MATERIAL, _PART, _TINT, _OWNER, _CAPS, _CUP, _GLOBE_RADIUS = range(14, 23)
_GLOBE = slice(23, 26)
_SKIN_NORMAL_WEIGHT = 1.6  # This weights the skin's normal in the lighting of a tuft of fur.


@dataclass(frozen=True)
class Lofting:
    sections: tuple[tuple[int, int], ...]
    """Each `Detail` has a number of sides and of cap rings."""
    membrane: tuple[int, int]
    """These are the numbers of strips between two ribs, and along them."""
    smooth: int = 1
    """A tube with few points gets this many rings for each step."""


def loft_thin_parts(body: Body, tubes: Sequence[tuple[SweptTube, int]], lofting: Lofting) -> list[Mesh]:
    """Loft these pairs of a tube and its chain's index, and all the body's membranes."""
    meshes = [
        _loft_tubes(body, group, *lofting.sections[detail], lofting.smooth)
        for detail in Detail
        if (group := [entry for entry in tubes if entry[0].detail is detail])
    ]
    return meshes + [
        loft_membrane(
            membrane,
            owner,
            body.parts[membrane.part or chain.part],
            _coat_for(body, membrane.part or chain.part),
            *lofting.membrane,
        )
        for owner, chain in enumerate(body.chains)
        for membrane in chain.membranes
    ]


def _coat_for(body: Body, part: str) -> Coat:
    own = body.own_colours.get(part)
    return replace(body.coat, main=own.colour * (0.8, 1, 1), membrane=own.colour) if own else body.coat


def _loft_tubes(body: Body, tubes: Sequence[tuple[SweptTube, int]], sides: int, cap_rings: int, smooth: int) -> Mesh:
    batches = [_rings(body, tube, owner, smooth) for tube, owner in tubes]
    counts = np.repeat([batch.shape[1] for batch in batches], [len(batch) for batch in batches])
    table, last = np.concatenate([batch.reshape(-1, batch.shape[2]) for batch in batches]), np.cumsum(counts) - 1
    first = last - counts + 1
    before, after = np.arange(len(table)) - 1, np.arange(len(table)) + 1
    before[first], after[last] = first, last
    centres = table[:, _CENTRE]
    tangents = unit(unit(centres[after] - centres) + unit(centres - centres[before]))

    # Repeat each end ring for the rounded cap, the outermost copy being shrunk to the pole.
    layout = [_cap_layout(count, cap_rings) for count in counts.tolist()]
    rows = np.concatenate([rings for rings, _ in layout]) + np.repeat(first, counts + 2 * cap_rings + 2)
    angles = np.concatenate([angle for _, angle in layout])[:, None]
    table, tangents = table[rows], tangents[rows]
    radii = table[:, _RADII]
    centres = table[:, _CENTRE] + tangents * np.sin(angles) * (table[:, _CAPS] * radii.min(axis=1))[:, None]
    radii = radii * np.cos(angles)
    across = perpendicular_to(table[:, _ACROSS], tangents)
    around = np.arange(sides) * (2 * np.pi / sides) + np.pi / 2
    wide = radii[:, :1] * np.cos(around)
    broad = radii[:, 1:] * np.sin(around) + table[:, _CUP, None] * radii[:, :1] * (np.cos(around) ** 2 - 0.5)
    points = centres[:, None] + across[:, None] * wide[..., None] + cross(tangents, across)[:, None] * broad[..., None]

    kept = np.ones((len(rows), sides), dtype=bool)
    kept[np.abs(angles[:, 0]) == np.pi / 2, 1:] = False
    sizes = (counts + 2 * cap_rings) * sides + 2
    faces = np.concatenate([_tube_faces(count + 2 * cap_rings, sides) for count in counts.tolist()])
    faces += np.repeat(np.cumsum(sizes) - sizes, 2 * (sizes - 2))[:, None]
    return _painted(body, points[kept], faces, table[np.nonzero(kept)[0]])


def _painted(body: Body, positions: Floats, faces: Ints, table: Floats) -> Mesh:
    """`table` has each vertex's ring."""
    normals = vertex_normals(positions, faces)
    eyes = np.flatnonzero(table[:, _GLOBE_RADIUS])
    normals[eyes] = unit(positions[eyes] - table[eyes, _GLOBE])
    positions[eyes] = table[eyes, _GLOBE] + normals[eyes] * table[eyes, _GLOBE_RADIUS, None]
    skin_normals = table[:, _SKIN_NORMAL]
    paint = coat_paint(body.coat, unit(normals + 20 * skin_normals), table[:, _UNDERSIDE], table[:, _EXTREMITY])
    materials, parts, tints, owners = table[:, _MATERIAL : _OWNER + 1].astype(int).T
    colours, finish = with_materials(body.coat, paint, materials, tints, table[:, _TINTING])
    colours, finish = with_own_colours(body, (colours, finish), parts, materials)
    lit_normals = unit(normals + _SKIN_NORMAL_WEIGHT * skin_normals)
    return Mesh(positions, faces, lit_normals, linear_rgb(colours), owners, parts, finish)


def _rings(body: Body, tube: SweptTube, owner: int, smooth: int) -> Floats:
    """Return a table of shape (tubes in the batch, rings, columns)."""
    count = tube.points.shape[-2]
    table = np.zeros((tube.points.size // (3 * count), count, _GLOBE.stop))
    table[..., _CENTRE], table[..., _RADII], table[..., _ACROSS] = tube.points, tube.radii, tube.side_axis
    if tube.underside is not None:
        table[..., _UNDERSIDE] = tube.underside
    if tube.skin_normal is not None:
        table[..., _SKIN_NORMAL] = tube.skin_normal
    if tube.globe is not None:
        table[..., _GLOBE] = tube.globe
        table[..., _GLOBE_RADIUS] = np.hypot(length(tube.points[0] - tube.globe), tube.radii[0, 0])
    table[..., _EXTREMITY], table[..., _TINTING], table[..., _MATERIAL] = tube.extremity, tube.tinting, tube.material
    table[..., _PART] = body.part_numbers(tube.part, body.chains[owner])
    table[..., _TINT : _CUP + 1] = tube.tint, owner, tube.caps, tube.cup
    smooth_enough = tube.detail is Detail.PLAIN and count > 6
    if smooth == 1 or count < 3 or smooth_enough or isinstance(tube.material, tuple):
        return table
    finer = _spline(count, smooth) @ table
    finer[..., _RADII] = np.maximum(finer[..., _RADII], table[..., _RADII].min(axis=1, keepdims=True))
    finer[..., _MATERIAL:] = table[:, np.arange(finer.shape[1]) // smooth, _MATERIAL:]
    return finer


@cache
def _spline(points: int, steps: int) -> Floats:
    """Return the matrix that resamples `points` rows along a Catmull-Rom curve."""
    knots = np.eye(points)
    slopes = np.gradient(knots, axis=0)
    at = np.arange((points - 1) * steps + 1) / steps
    span = np.minimum(at.astype(int), points - 2)
    t = (at - span)[:, None]
    ease = t * t * (3 - 2 * t)
    bow = t * (1 - t) * ((1 - t) * slopes[span] - t * slopes[span + 1])
    matrix: Floats = knots[span] * (1 - ease) + knots[span + 1] * ease + bow
    return matrix


@cache
def _cap_layout(rings: int, cap_rings: int) -> tuple[Ints, Floats]:
    """Add caps and poles to a tube's rings, and return each one's source ring and latitude."""
    cap = np.linspace(0, np.pi / 2, cap_rings + 2)[1:]
    source = np.concatenate([np.zeros(len(cap), int), np.arange(rings), np.full(len(cap), rings - 1)])
    return source, np.concatenate([-cap[::-1], np.zeros(rings), cap])


@cache
def _tube_faces(rings: int, sides: int) -> Ints:
    """The vertices are ordered as one pole, the rings, and the other pole."""
    here = 1 + np.arange(sides)
    beside, end = np.roll(here, -1), (rings - 1) * sides
    start_fan = np.column_stack([beside, here, np.zeros(sides, int)])
    end_fan = np.column_stack([here + end, beside + end, np.full(sides, rings * sides + 1)])
    return np.vstack([start_fan, grid_faces(rings, sides, wrap=True) + 1, end_fan])
