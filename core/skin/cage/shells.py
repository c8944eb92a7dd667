"""Builds closed quad shells for what is seated in the skin: eyeballs, teeth, horns, claws, fur, feathers and fins."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.geometry.primitives import Detail, Material, Membrane, SweptTube
from beastwright.core.skin.cage.builder import (
    CENTRE,
    COLUMNS,
    MATERIAL,
    OTHER,
    OWNER,
    PART,
    POSITION,
    TINT,
    TINTING,
    CageBuilder,
    Patch,
    Surface,
    tube_rows,
)
from beastwright.core.skin.cage.eye_sockets import radius_of
from beastwright.core.skin.cage.topology import border, cap_filling, grid_quads, square_cap, tube_topology
from beastwright.core.vectors import Floats, cross, length, unit

CAGE_SIDES = {Detail.PLAIN: 4, Detail.PROMINENT: 8, Detail.BROAD: 12, Detail.KEEN: 12}
# A table of nodes has the columns of a table of vertices, and then these.
_RADII, _SIDE = slice(COLUMNS, COLUMNS + 2), slice(COLUMNS + 2, COLUMNS + 5)
_CAPS, _CUP, _GLOBE = COLUMNS + 5, COLUMNS + 6, slice(COLUMNS + 7, COLUMNS + 11)
_LATITUDE = 0.8
_SHORT = 4  # A tube with no more points than this moves whole, with the skin at its root.
_SURFACES = {
    Material.TONGUE: Surface.MOUTH,
    Material.TOOTH: Surface.MOUTH,
    Material.HORN: Surface.HORN,
    Material.DARK_HORN: Surface.HORN,
}
_DENSITIES = {Surface.SKIN: 0.4, Surface.EYES: 1.8, Surface.MOUTH: 0.5, Surface.HORN: 0.6}
_WAYS = np.array([[-1.0], [1.0]])
_NUDGE = np.array([1e-9, 2e-9, 3e-9])[:, None, None]  # This gives a side where the side axis lies along the tube.
_ALONG_RAYS = np.array([0, 0.3, 0.62, 0.92, 1])


def add_tubes(builder: CageBuilder, tubes: Sequence[tuple[SweptTube, int]], sides_of: dict[Detail, int]) -> None:
    """Add these pairs of a tube and its chain's index. Those with the same topology are built together."""
    groups = defaultdict[tuple[int, int, Surface], list[Floats]](list)
    for tube, owner in tubes:
        material = tube.material[0] if isinstance(tube.material, tuple) else tube.material
        surface = _SURFACES.get(material, Surface.SKIN) if tube.globe is None else Surface.EYES
        groups[sides_of[tube.detail], tube.points.shape[-2], surface].append(_nodes(builder, tube, owner))
    for (sides, _, surface), nodes in groups.items():
        _add_batch(builder, np.concatenate(nodes), sides, surface)


def _nodes(builder: CageBuilder, tube: SweptTube, owner: int) -> Floats:
    nodes = tube_rows(builder.body, tube, owner, _GLOBE.stop)
    nodes[..., _RADII], nodes[..., _SIDE], nodes[..., _CAPS], nodes[..., _CUP] = (
        tube.radii,
        tube.side_axis,
        tube.caps,
        tube.cup,
    )
    if tube.globe is not None:
        nodes[..., _GLOBE] = *tube.globe, radius_of(tube)
    return nodes.reshape(-1, *nodes.shape[-2:])


def _add_batch(builder: CageBuilder, nodes: Floats, sides: int, surface: Surface) -> None:
    """`nodes` is (tubes, points, columns)."""
    columns, ends = nodes[..., :3].T.copy(), slice(None, None, nodes.shape[1] - 1)
    steps, radii = soa.unit(columns[:, 1:] - columns[:, :-1]), nodes[..., _RADII].T.copy()
    tangents = soa.unit(np.concatenate([steps[:, :1], steps[:, 1:] + steps[:, :-1], steps[:, -1:]], axis=1))
    outward = tangents[:, ends] * _WAYS
    heights = outward * (np.minimum(*radii[:, ends]) * nodes[:, 0, _CAPS])
    hints = nodes[..., _SIDE].T + _NUDGE
    side = soa.unit(hints - tangents * soa.dot(hints, tangents))
    other, domed = soa.cross(tangents, side), sides > 4 and surface is not Surface.EYES
    if sides == 4:
        columns[:, ends] += 0.6 * heights + 0.08 * soa.length(columns[:, ends] - columns[:, [1, -2]]) * outward
    frames = np.array([columns, side * radii[0], other * radii[1], other * (radii[0] * nodes[:, 0, _CUP])]).T
    if domed:
        frames = np.concatenate([frames[:, :1], frames, frames[:, -1:]], axis=1)
        frames[:, [0, -1]] *= (1, *3 * [np.cos(_LATITUDE)])
        frames[:, :: frames.shape[1] - 1, :, 0] += heights.T * np.sin(_LATITUDE)
    section, cap, rise = _section(sides)
    rings = section @ frames.swapaxes(2, 3)
    caps = cap @ rings[:, [-1, 0]] + rise * heights.T[:, ::-1, None]
    points = np.concatenate([rings.reshape(len(nodes), -1, 3), caps.reshape(len(nodes), -1, 3)], axis=1)

    last = nodes.shape[1] - 1
    order = [0, *range(last + 1), last] if domed else list(range(last + 1))
    rows = nodes[:, [*order, last, 0], :COLUMNS]
    if surface is Surface.EYES:
        centres, sizes = nodes[:, :1, _GLOBE][..., :3], nodes[:, :1, _GLOBE][..., 3:]
        points, rows[..., CENTRE] = centres + unit(points - centres) * (sizes * 1.02), centres
    elif last < _SHORT:
        rows[..., CENTRE] = nodes[:, :1, CENTRE]
    rows = rows.repeat([*[sides] * rings.shape[1], len(rise), len(rise)], axis=1)
    rows[..., POSITION] = points
    topology = tube_topology((sides,) * rings.shape[1], square_cap(sides), square_cap(sides))
    vertices = builder.add_vertices(rows.reshape(-1, COLUMNS)).reshape(len(nodes), -1)
    islands = np.arange(len(builder.densities), len(builder.densities) + len(nodes)).repeat(len(topology.quads))
    builder.densities += [_DENSITIES[surface]] * len(nodes)
    uvs = topology.uvs[None].repeat(len(nodes), axis=0).reshape(-1, 4, 2)
    patch = Patch(vertices.take(topology.quads, axis=1).reshape(-1, 4), uvs, islands, False)
    patch.surfaces[:] = surface
    builder.patches.append(patch)


@cache
def _section(sides: int) -> tuple[Floats, Floats, Floats]:
    """Return the matrices that make a ring from its frame and the last and first caps from theirs, and a cap's rise.

    A frame has a centre, two half axes and a depth of cupping. Rings are enlarged to allow for subdivision.
    """
    angles = 2 * np.pi * (np.arange(sides) + 0.5 * (sides == 4)) / sides - np.pi / 2
    swell = (3 / (2 + np.cos(2 * np.pi / sides))) ** 0.85
    ring = np.column_stack([np.ones(sides), swell * np.cos(angles), swell * np.sin(angles), np.cos(angles) ** 2 - 0.5])
    cap, squared = cap_filling(square_cap(sides))
    rise = np.sqrt(1 - squared * np.cos(_LATITUDE) ** 2) - np.sin(_LATITUDE)
    return ring, np.array([cap, cap[:, -np.arange(sides)]]), rise[:, None]


def add_membrane(builder: CageBuilder, membrane: Membrane, owner: int, carriers: Sequence[int] | None = None) -> None:
    """Add a thin slab between ribs. Each rib may have a chain of its own among `carriers`."""
    ribs, panels = membrane.ribs, len(membrane.ribs) - 1
    across = np.arange(2 * panels + 1) / 2
    panel = np.minimum(across.astype(int), panels - 1)
    fraction = (across - panel)[:, None]
    slack = 4 * fraction * (1 - fraction)
    gaps, spans = length(np.diff(ribs[:, -1], axis=0)), length(ribs[1:, -1] - ribs[1:, 0])
    reach = 1.03 - 0.5 * membrane.scallop * slack * np.minimum(gaps / spans, 1)[panel, None]
    along = reach * _ALONG_RAYS * (ribs.shape[1] - 1)
    node = np.minimum(along.astype(int), ribs.shape[1] - 2)
    step = (along - node)[..., None]
    inner, outer = (
        ribs[rib[:, None], node] * (1 - step) + ribs[rib[:, None], node + 1] * step for rib in (panel, panel + 1)
    )
    sheet = inner + (outer - inner) * fraction[..., None]
    facing = unit(cross(np.gradient(sheet, axis=1), np.gradient(sheet, axis=0)))
    body = builder.body
    rows = np.zeros((*sheet.shape[:2], COLUMNS))
    rows[..., CENTRE], rows[..., OWNER : OTHER + 1] = sheet, owner
    if carriers:
        rows[..., OWNER : OTHER + 1] = np.take(carriers, np.ceil(across).astype(int))[:, None, None]
    rows[..., PART] = body.part_numbers(membrane.part, body.chains[owner])
    rows[..., MATERIAL], rows[..., TINT] = Material.MAIN, membrane.material
    rows[..., TINTING] = 1 - 0.7 * (1 - np.minimum((0.62 + 0.38 * slack) * (0.1 + _ALONG_RAYS) ** 0.6, 1))
    faces = np.stack([rows, rows])
    faces[..., POSITION] = sheet + facing * membrane.thickness * np.array([1, -1])[:, None, None, None]
    front, back = builder.add_vertices(faces.reshape(-1, COLUMNS)).reshape(2, *sheet.shape[:2])
    rims = np.array([border(back), border(front)])
    grids = front, back[:, ::-1], np.concatenate([rims, rims[:, :1]], axis=1)
    for grid in grids:
        places: Floats = np.stack(
            np.meshgrid(np.linspace(-0.5, 0.5, grid.shape[1]), np.arange(float(len(grid)))), axis=-1
        )
        quads = grid_quads(grid).reshape(-1, 4)
        island = builder.add_island(0.1 if len(grid) == 2 else 0.6)
        builder.patches.append(Patch(quads, grid_quads(places).reshape(-1, 4, 2), np.full(len(quads), island), False))
