"""Builds closed quad shells for what is seated in the skin: eyeballs, teeth, horns, claws, fur, feathers and fins."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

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
from beastwright.core.skin.cage.topology import border, cap_filling, grid_quads, square_cap, tube_topology
from beastwright.core.vectors import Floats, cross, length, perpendicular_to, unit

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
    nodes = np.zeros((*tube.points.shape[:-1], _GLOBE.stop))
    nodes[..., :COLUMNS] = tube_rows(builder.body, tube, owner)
    nodes[..., _RADII], nodes[..., _SIDE], nodes[..., _CAPS], nodes[..., _CUP] = (
        tube.radii,
        tube.side_axis,
        tube.caps,
        tube.cup,
    )
    if tube.globe is not None:
        nodes[..., _GLOBE] = *tube.globe, np.hypot(length(tube.points[0] - tube.globe), tube.radii[0, 0])
    return nodes.reshape(-1, *nodes.shape[-2:])


def _add_batch(builder: CageBuilder, nodes: Floats, sides: int, surface: Surface) -> None:
    """`nodes` is (tubes, points, columns). Rings are enlarged by as much as subdivision shrinks them."""
    steps = unit(np.diff(nodes[..., POSITION], axis=1))
    tangents = unit(np.concatenate([steps[:, :1], steps[:, 1:] + steps[:, :-1], steps[:, -1:]], axis=1))
    heights = (nodes[..., _RADII].min(axis=-1) * nodes[..., _CAPS])[..., None] * tangents
    ends, ways = [0, -1], np.array([[-1], [1]])
    heights = heights[:, ends] * ways
    if sides > 4 and surface is not Surface.EYES:
        order = np.r_[0, : nodes.shape[1], -1]
        nodes, tangents = nodes[:, order], tangents[:, order]
        nodes[:, ends, POSITION] += heights * np.sin(_LATITUDE)
        nodes[:, ends, _RADII] *= np.cos(_LATITUDE)
    else:
        spans = length(nodes[:, ends, POSITION] - nodes[:, [1, -2], POSITION])[..., None]
        nodes[:, ends, POSITION] += (0.6 * heights + 0.08 * spans * tangents[:, ends] * ways) * (sides == 4)
    side = perpendicular_to(nodes[..., _SIDE], tangents)
    angles = 2 * np.pi * (np.arange(sides) + 0.5 * (sides == 4)) / sides - np.pi / 2
    swell, radii = (3 / (2 + np.cos(2 * np.pi / sides))) ** 0.85, nodes[..., None, _RADII]
    wide = swell * radii[..., 0] * np.cos(angles)
    deep = swell * radii[..., 1] * np.sin(angles) + nodes[..., _CUP, None] * radii[..., 0] * (np.cos(angles) ** 2 - 0.5)
    rings = np.repeat(nodes[:, :, None, :COLUMNS], sides, axis=2)
    rings[..., POSITION] += side[:, :, None] * wide[..., None] + cross(tangents, side)[:, :, None] * deep[..., None]

    size = square_cap(sides)
    matrix, squared = cap_filling(size)
    rise = (np.sqrt(1 - squared * np.cos(_LATITUDE) ** 2) - np.sin(_LATITUDE))[:, None]
    caps = []
    for end, ring in ((-1, rings[:, -1]), (0, np.roll(rings[:, 0, ::-1], 1, axis=1))):
        caps.append(np.repeat(ring[:, :1], len(matrix), axis=1))
        caps[-1][..., POSITION] = matrix @ ring[..., POSITION] + rise * heights[:, end, None]
    rows = np.concatenate([rings.reshape(len(nodes), -1, COLUMNS), *caps], axis=1)
    if surface is Surface.EYES:
        centres, sizes = nodes[:, :1, _GLOBE][..., :3], nodes[:, :1, _GLOBE][..., 3:]
        rows[..., POSITION], rows[..., CENTRE] = centres + unit(rows[..., POSITION] - centres) * sizes * 1.02, centres
    elif nodes.shape[1] <= _SHORT + 2 * (sides > 4):
        rows[..., CENTRE] = nodes[:, :1, CENTRE]
    topology = tube_topology((sides,) * nodes.shape[1], size, size)
    vertices = builder.add_vertices(rows.reshape(-1, COLUMNS)).reshape(len(nodes), -1)
    islands = np.repeat([builder.add_island(_DENSITIES[surface]) for _ in nodes], len(topology.quads))
    patch = Patch(vertices[:, topology.quads].reshape(-1, 4), np.tile(topology.uvs, (len(nodes), 1, 1)), islands, False)
    patch.surfaces[:] = surface
    builder.patches.append(patch)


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
