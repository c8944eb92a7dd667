"""Closed meshes for thin things, which a voxel grid would lose: tubes and membranes."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from beastwright.core.anatomy.body import Body, Coat, Membrane, Tube
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.mesh import Mesh, grid_faces, vertex_normals
from beastwright.core.skin.paint import coat_colours, mix, with_materials
from beastwright.core.vectors import Floats, Ints, cross, length, square_to, unit

_BILLOW = 0.05  # how far a panel of membrane bellies out, against its width


def loft_thin_parts(
    body: Body,
    tubes: Sequence[tuple[Tube, int]],
    plain: tuple[int, int],
    prominent: tuple[int, int],
    membrane: tuple[int, int],
    smooth: int = 1,
) -> list[Mesh]:
    """The tubes, and the body's membranes. Tubes get (sides, cap rings) by kind; membranes get (columns, rows)."""
    meshes = [
        _loft_tubes(group, body.coat, *detail, smooth)
        for wanted, detail in ((False, plain), (True, prominent))
        if (group := [entry for entry in tubes if entry[0].prominent == wanted])
    ]
    return meshes + [
        _loft_membrane(chain.membrane, owner, body.coat, *membrane)
        for owner, chain in enumerate(body.chains)
        if chain.membrane
    ]


def _loft_tubes(tubes: Sequence[tuple[Tube, int]], coat: Coat, sides: int, cap_rings: int, smooth: int) -> Mesh:
    """All of the (tube, owner) pairs at once. `smooth` rings are laid for each step along a plain tube."""
    tables = [_rings(tube, owner, smooth) for tube, owner in tubes]
    counts = np.array([len(table) for table in tables])
    table, last = np.concatenate(tables), np.cumsum(counts) - 1
    first = last - counts + 1
    before, after = np.arange(len(table)) - 1, np.arange(len(table)) + 1
    before[first], after[last] = first, last
    centres = table[:, :3]
    tangents = unit(unit(centres[after] - centres) + unit(centres - centres[before]))

    # Repeat each end ring for the rounded cap, the outermost copy being shrunk to the pole.
    layout = [_cap_layout(int(count), cap_rings) for count in counts]
    rows = np.concatenate([rings + start for (rings, _), start in zip(layout, first, strict=True)])
    angles = np.concatenate([angle for _, angle in layout])[:, None]
    table, tangents = table[rows], tangents[rows]
    radii, (extremity, material, owner, caps, cup) = table[:, 3:5], table[:, 11:].T
    centres = table[:, :3] + tangents * np.sin(angles) * (caps * radii.min(axis=1))[:, None]
    radii = radii * np.cos(angles)
    across = square_to(table[:, 5:8], tangents)
    around = (np.arange(sides) + 0.5) * (2 * np.pi / sides) + np.pi / 2
    wide = radii[:, :1] * np.cos(around)
    broad = radii[:, 1:] * np.sin(around) + cup[:, None] * radii[:, :1] * (np.cos(around) ** 2 - 0.5)
    points = centres[:, None] + across[:, None] * wide[..., None] + cross(tangents, across)[:, None] * broad[..., None]

    kept = np.ones((len(rows), sides), dtype=bool)
    kept[np.abs(angles[:, 0]) == np.pi / 2, 1:] = False
    ring, positions = np.nonzero(kept)[0], points[kept]
    sizes = (counts + 2 * cap_rings) * sides + 2
    starts = np.cumsum(sizes) - sizes
    faces = np.concatenate(
        [_tube_faces(int(count) + 2 * cap_rings, sides) + start for count, start in zip(counts, starts, strict=True)]
    )
    normals = vertex_normals(positions, faces)
    colours = coat_colours(coat, normals, table[ring, 8:11], extremity[ring])
    colours = linear_rgb(with_materials(coat, colours, material[ring].astype(int)))
    return Mesh(positions, faces, normals, colours, owner[ring].astype(int))


def _loft_membrane(membrane: Membrane, owner: int, coat: Coat, columns: int, rows: int) -> Mesh:
    """A thin closed slab, with `columns` strips between each two ribs and `rows` along them."""
    ribs = membrane.ribs
    panels = len(ribs) - 1
    across = np.arange(panels * columns + 1) / columns
    panel = np.minimum(across.astype(int), panels - 1)
    share = across - panel
    slack = 4 * share * (1 - share)
    gaps, spans = length(np.diff(ribs[:, -1], axis=0)), length(ribs[1:, -1] - ribs[1:, 0])
    reach = 0.985 - 0.36 * membrane.scallop * slack * np.minimum(gaps / spans, 1)[panel]
    along = reach[:, None] * np.linspace(0, 1, rows + 1) * (ribs.shape[1] - 1)
    node, part = along.astype(int), (along % 1)[..., None]
    inner, outer = (
        ribs[rib[:, None], node] * (1 - part) + ribs[rib[:, None], node + 1] * part for rib in (panel, panel + 1)
    )
    sheet = inner + (outer - inner) * share[:, None, None]
    top = grid_faces(len(across), rows + 1)
    if ribs[-1, -1, 0] < 0:  # the right wing is cut along the same diagonals as the left, and turned over
        top = top[:, ::-1]
    facing = vertex_normals(sheet.reshape(-1, 3), top)
    belly = (length(outer - inner) * slack[:, None] * np.linspace(0, 1, rows + 1)).reshape(-1, 1)
    middle = sheet.reshape(-1, 3) + facing * belly * _BILLOW
    facing = vertex_normals(middle, top)

    count = len(middle)
    grid = np.arange(count).reshape(len(across), rows + 1)
    rim = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    if ribs[-1, -1, 0] < 0:
        rim = rim[::-1]
    following = np.roll(rim, -1)
    walls = np.stack([following, rim, rim + count, following, rim + count, following + count], axis=1).reshape(-1, 3)
    openness = np.minimum(slack[:, None] ** 0.7 * (0.45 + 0.75 * np.linspace(0, 1, rows + 1)), 1).ravel()
    colours = linear_rgb(mix(0.85 * coat.main, coat.membrane, 0.3 + 0.7 * openness))
    return Mesh(
        np.vstack([middle + facing * membrane.thickness, middle - facing * membrane.thickness]),
        np.vstack([top, top[:, ::-1] + count, walls]),
        np.vstack([facing, -facing]),
        np.tile(colours, (2, 1)),
        np.full(2 * count, owner),
    )


def _rings(tube: Tube, owner: int, smooth: int) -> Floats:
    """A row for each ring: centre, radii, across, underside, extremity, material, owner, caps, cup."""
    table = np.zeros((len(tube.points), 16))
    table[:, :3], table[:, 3:5], table[:, 5:8] = tube.points, tube.radii, tube.across
    if tube.underside is not None:
        table[:, 8:11] = tube.underside
    table[:, 11], table[:, 12], table[:, 13:] = tube.extremity, tube.material, (owner, tube.caps, tube.cup)
    if smooth == 1 or len(table) < 3 or (len(table) > 6 and not tube.prominent) or isinstance(tube.material, tuple):
        return table
    finer = _spline(len(table), smooth) @ table
    finer[:, 3:5] = np.maximum(finer[:, 3:5], tube.radii.min(axis=0))
    finer[:, 12:] = table[0, 12:]
    return finer


@cache
def _spline(points: int, steps: int) -> Floats:
    """The matrix that resamples `points` rows along a Catmull-Rom curve."""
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
    """For a tube's rings with caps and poles added: the ring that each copies, and its latitude."""
    cap = np.linspace(0, np.pi / 2, cap_rings + 2)[1:]
    source = np.concatenate([np.zeros(len(cap), int), np.arange(rings), np.full(len(cap), rings - 1)])
    return source, np.concatenate([-cap[::-1], np.zeros(rings), cap])


@cache
def _tube_faces(rings: int, sides: int) -> Ints:
    """Vertices run: one pole, the rings, the other pole."""
    here = 1 + np.arange(sides)
    beside, end = np.roll(here, -1), (rings - 1) * sides
    start_fan = np.column_stack([beside, here, np.zeros(sides, int)])
    end_fan = np.column_stack([here + end, beside + end, np.full(sides, rings * sides + 1)])
    return np.vstack([start_fan, grid_faces(rings, sides, wrap=True) + 1, end_fan])
