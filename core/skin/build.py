"""Builds the skin. Thick parts are meshed from a distance field, thin parts are lofted, and the two are joined."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, opposite
from beastwright.core.anatomy.geometry.primitives import Detail, Ellipsoid, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.colour import linear_rgb
from beastwright.core.skin import marching_cubes
from beastwright.core.skin.distance_field import DistanceField, FieldComponent
from beastwright.core.skin.loft import Lofting, loft_thin_parts
from beastwright.core.skin.mesh import LIGHT, Mesh, join
from beastwright.core.skin.union import fuse
from beastwright.core.skin.vertex_colour import bake_shading, coat_paint, with_own_colours
from beastwright.core.vectors import LEFT, Floats, Ints, length

_FINE_TYPES = (ChainType.HEAD, ChainType.JAW)
_THINNEST_SAMPLED = 0.8  # This radius is in cells. Thinner tubes would fall between the samples.
_THINNEST_KEPT = 0.4
_LOFTED_BELOW = 0.55


@dataclass(frozen=True)
class _Quality:
    surface_cells: int
    """The surface should cross about this many cells of the grid."""
    most_cells: int
    triangles: int
    """This is the budget for the thick parts. Lofted parts add to it."""
    relax_rounds: int
    lofting: Lofting
    fused: bool

    def scaled(self, factor: float) -> "_Quality":
        cells, most, triangles = (
            round(count * factor) for count in (self.surface_cells, self.most_cells, self.triangles)
        )
        return replace(self, surface_cells=cells, most_cells=most, triangles=triangles)


_DRAFT = _Quality(3_400, 260_000, 4_000, 1, Lofting(((4, 0), (8, 1), (14, 2), (8, 1)), (4, 3)), fused=False)
_FINAL = _Quality(23_000, 2_000_000, 15_000, 2, Lofting(((6, 0), (14, 2), (28, 4), (24, 1)), (8, 10), 2), fused=True)


def build_skin(body: Body) -> Mesh:
    """Build one continuous, watertight, coloured surface."""
    return _skin(body, _FINAL)


def build_draft(body: Body) -> Mesh:
    """Build a skin for a thumbnail, in about a tenth of the time. Its pieces overlap and are not fused."""
    return _skin(body, _DRAFT)


def _skin(body: Body, quality: _Quality) -> Mesh:
    quality = quality.scaled(_complexity(body))
    cell = _cell_size([chain for chain in body.chains if chain.blend], quality)
    thick: dict[int, SweptTube] = {}
    tubes: list[tuple[SweptTube, int]] = []
    for owner, chain in enumerate(body.chains):
        sampled, lofted = _divide(chain, _local_cell(chain, cell))
        if sampled and not (chain.side == "_R" and body.symmetric):
            thick[owner] = sampled
        tubes += [(tube, owner) for tube in (lofted, *chain.tubes) if tube]
    mesh = _thick_mesh(body, thick, cell, quality)
    lofts = loft_thin_parts(body, tubes, quality.lofting)
    return bake_shading(body, fuse(mesh, lofts) if quality.fused else join([mesh, *lofts]))


def _complexity(body: Body) -> float:
    """Return how many times an ordinary animal's detail the body needs, for its further heads and torsos."""
    heads, segments = len(body.having(ChainType.HEAD)), sum(len(chain.bones) for chain in body.having(ChainType.TORSO))
    return 1 + 0.25 * max(heads - 1, 0) + 0.06 * segments


def _thick_mesh(body: Body, thick: dict[int, SweptTube], cell: float, quality: _Quality) -> Mesh:
    """Mesh the thick parts. An asymmetric body is moved clear of x = 0 and meshed whole, as if it were a left half."""
    shift = LEFT * (0 if body.symmetric else 4 * cell - 1.2 * min(body.chains[i].bounds()[0][0] for i in thick))

    shapes = {owner: SdfShapes.of(tube, _visible_masses(body.chains[owner], cell)) for owner, tube in thick.items()}

    def field(thinnest: float) -> DistanceField:
        components = []
        for owner, tube in thick.items():
            chain = body.chains[owner]
            solids = shapes[owner].fattened(thinnest * _local_cell(chain, cell), shift)
            components.append(FieldComponent(owner, body.index.get(chain.parent or ""), chain.blend, tube, solids))
        return DistanceField(components, 1.2 * cell)

    # Thin limbs are thickened until the grid resolves them, and then projected back onto their true surface.
    fattened, true = field(_THINNEST_SAMPLED), field(_THINNEST_KEPT)
    fine = [component for component in true.components if body.chains[component.owner].role in _FINE_TYPES]
    low, high = _extent(fattened.components)
    axes = marching_cubes.grid_axes(low, high, cell, *(_extent(fine) if fine else (high, high)))
    triangles = quality.triangles // (1 + body.symmetric)
    positions, faces = marching_cubes.half_surface(fattened, axes, triangles, closed=quality.fused)
    positions = marching_cubes.relaxed(true, positions, faces, cell, quality.relax_rounds)
    normals = marching_cubes.smooth_normals(true, positions, faces, 0.3 * cell if quality.fused else None)
    owners, nodes, undersides, extremities = true.traits(positions)
    parts = _parts(body, positions - shift, owners, nodes)
    colours, finish = with_own_colours(
        body, coat_paint(body.coat, normals, undersides, extremities), parts, faces=faces
    )
    finish[:, LIGHT] = marching_cubes.creases(positions, faces, normals)
    positions -= shift
    mesh = Mesh(positions, faces, normals, linear_rgb(colours), owners, parts, finish)
    twins = np.array([body.index[opposite(chain.name)] for chain in body.chains])
    return marching_cubes.mirrored(mesh, twins) if body.symmetric else mesh


def _visible_masses(chain: Chain, cell: float) -> list[Ellipsoid]:
    return [mass for mass in chain.masses if mass.radii.max() > _THINNEST_SAMPLED * _local_cell(chain, cell)]


def _parts(body: Body, positions: Floats, owners: Ints, nodes: Ints) -> Ints:
    """Return each vertex's part: that of an ellipsoid that it lies on, or else of the nearest point of its chain."""
    parts = np.zeros_like(owners)
    for owner in np.unique(owners).tolist():
        chain, mine = body.chains[owner], owners == owner
        numbers = body.part_numbers(chain.profile.part, chain)
        parts[mine] = numbers if isinstance(numbers, int) else np.take(numbers, nodes[mine])
        for mass in chain.masses:
            if mass.part:
                parts[mine & (length(positions - mass.centre) < 1.1 * mass.radii.max())] = body.parts[mass.part]
    return parts


def _extent(components: Sequence[FieldComponent]) -> tuple[Floats, Floats]:
    corners = np.concatenate([corner for component in components for corner in component.solids.boxes])
    fillet = max(component.blend for component in components) / 3
    return corners.min(axis=0) - fillet, corners.max(axis=0) + fillet


def _cell_size(chains: Sequence[Chain], quality: _Quality) -> float:
    """The size follows the surface area, so that thin and stout bodies get as many samples."""
    area = 0.0
    for chain in chains:
        radii = chain.profile.radii.mean(axis=1)
        spans = length(np.diff(chain.profile.points, axis=0))
        area += np.pi * float(spans @ (radii[1:] + radii[:-1]) + 2 * radii[-1] ** 2)
    sides = np.ptp(np.concatenate([chain.bounds() for chain in chains]), axis=0)
    return max(math.sqrt(area / quality.surface_cells), math.cbrt(sides.prod() / quality.most_cells))


def _local_cell(chain: Chain, cell: float) -> float:
    return cell / 2 if chain.role in _FINE_TYPES else cell


def _divide(chain: Chain, cell: float) -> tuple[SweptTube | None, SweptTube | None]:
    """Split a chain's tube into a piece for the field and an overlapping piece to loft, such as a tail's tip."""
    profile = chain.profile
    if not chain.blend:
        return None, profile
    stout = np.flatnonzero(profile.radii.min(axis=1) >= _LOFTED_BELOW * cell)
    last = max(int(stout[-1]) if len(stout) else 0, 1)
    tapering = chain.role in (ChainType.TAIL, ChainType.TENTACLE) or chain.style == "arachnid"
    if not tapering or last >= len(profile.points) - 1:
        return profile, None
    root, tip = _stretch(profile, slice(None, last + 1)), _stretch(profile, slice(last - 1, None))
    root.radii[-1] *= 0.8
    tip.radii[0] *= 0.8
    return root, replace(tip, detail=Detail.PROMINENT)


def _stretch(tube: SweptTube, rows: slice) -> SweptTube:
    count = len(tube.points)
    return replace(
        tube,
        points=tube.points[rows],
        radii=tube.radii[rows].copy(),
        underside=None if tube.underside is None else np.broadcast_to(tube.underside, (count, 3))[rows],
        extremity=np.broadcast_to(tube.extremity, count)[rows],
        part=tube.part if isinstance(tube.part, str) else tube.part[rows],
    )
