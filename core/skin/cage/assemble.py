"""Builds the vertices and faces of a whole creature's cage."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, opposite
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Meshing, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.skin.cage import shells
from beastwright.core.skin.cage.builder import (
    COLUMNS,
    LEEWAY,
    OTHER,
    OWNER,
    PART,
    POSITION,
    VECTOR_XS,
    CageBuilder,
    Patch,
    Surface,
)
from beastwright.core.skin.cage.fitting import fit, inflated
from beastwright.core.skin.cage.head import open_jaws, template_jaws
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.cage.tubes import SkinGrower
from beastwright.core.skin.cage.unfolding import leeways, unfolded
from beastwright.core.triangles import compacted
from beastwright.core.vectors import Floats, Ints

_REVERSED = [0, 3, 2, 1]  # This keeps a quad's diagonal, so its triangles are mirrored too.


class Quads(NamedTuple):
    table: Floats
    """It is column-major."""
    quads: Ints
    uvs: Floats
    islands: Ints
    surfaces: Ints
    densities: Floats
    skin_vertices: int
    """The vertices of shells come after this many."""
    eyes: tuple[tuple[SweptTube, int], ...] = ()
    """These are the eyeballs as they were seated, each with its chain's index. Those of a chain keep their order."""

    @property
    def skin_faces(self) -> int:
        """The faces of shells come after this many."""
        return int(np.count_nonzero(self.quads[:, 0] < self.skin_vertices))

    def vertices_of(self, surface: Surface) -> Ints:
        return np.flatnonzero(np.bincount(self.quads[self.surfaces == surface.value].ravel()))

    def mirror_images(self, quads: Ints) -> Ints:
        """Return each vertex's twin in a symmetric skin, given the quads of any level. Those of shells have -1."""
        level = (len(quads) // len(self.quads)).bit_length() // 2
        left, right = quads[: self.skin_faces * 4**level].reshape(2, -1, *(4,) * (level + 1))
        for axis in range(1, right.ndim):
            right = right.take(_REVERSED, axis=axis)
        twins = np.full(quads.max() + 1, -1)
        twins[left], twins[right] = right, left
        return twins


def build_quads(body: Body, draft: bool = False) -> Quads:
    grower = SkinGrower(body)
    builder, twins = grower.builder, np.array([body.index[opposite(chain.name)] for chain in body.chains])
    for patch in builder.patches:
        if patch.on_midline:
            patch.kept &= builder.positions[patch.quads, 0].sum(axis=1) > 0
    half = _joined(builder.patches)
    used, quads = compacted(half.quads, builder.count)
    numbers = np.full(builder.count, -1)
    numbers[used] = np.arange(len(used))
    terms = [term._replace(vertices=kept[kept >= 0]) for term in grower.terms for kept in [numbers[term.vertices]]]
    table, operators = np.asfortranarray(builder.table.take(used, axis=0)), QuadOperators(quads, len(used))
    humped = any(_humps(chain) for chain in body.chains)  # One round moves a vertex only a little way up a hump.
    points = fit(table, operators, [term for term in terms if len(term.vertices)], 1 if draft and not humped else 4)
    table[:, POSITION] = inflated(points, operators, table)
    _mark_humps(body, table, points)
    open_jaws(body, table)
    if not draft:
        leeway, table[:, LEEWAY] = leeways(body, table, operators)
        table[:, POSITION] = unfolded(table[:, POSITION], operators, leeway)

    skin = Quads(table, quads, half.uvs, half.islands, half.surfaces, np.array(builder.densities), len(table))
    pieces, placed = [skin], builder.shells
    if builder.halved:
        paired = np.zeros(len(builder.densities), bool)
        for patch in sorted(builder.patches, key=lambda patch: patch.on_midline):
            paired[patch.islands] = not patch.on_midline
        pieces.append(_mirrored(skin, operators.on_midline, twins, np.flatnonzero(paired)))
        placed += [(tube.moved(MIRRORING), int(twins[owner])) for tube, owner in placed if body.chains[owner].side]
    eyes = tuple(each for each in placed if each[0].globe is not None)
    return _together(pieces, _shells(body, placed))._replace(eyes=eyes)


def _shells(body: Body, placed: list[tuple[SweptTube, int]]) -> CageBuilder:
    """Build the tubes that were `placed` on the skin, and the chains' own ornaments."""
    builder, jaws = CageBuilder(body), {jaw.name for jaw in template_jaws(body)}
    for owner, chain in enumerate(body.chains):
        webbed = chain.role is ChainType.WING and chain.membranes
        if chain.role is ChainType.TRAILING and not body.chains[body.index[chain.parent or ""]].membranes:
            placed.append((chain.profile, owner))
        if chain.name not in jaws:
            placed += [(tube, owner) for tube in chain.tubes if tube.meshing is Meshing.SHELL and tube.globe is None]
        if chain.face:
            placed += [(mass.lofted(), owner) for mass in chain.masses if mass.part]
        for membrane in chain.membranes[1 if webbed else 0 :]:
            shells.add_membrane(builder, membrane, owner)
    shells.add_tubes(builder, placed, shells.CAGE_SIDES)
    return builder


def _together(skin: list[Quads], builder: CageBuilder) -> Quads:
    """Join the halves of the skin and then the builder's shells."""
    pieces, skin_vertices = skin, sum(len(half.table) for half in skin)
    if builder.patches:
        rest, first_island = collected(builder), sum(len(half.densities) for half in skin)
        pieces = [*skin, rest._replace(quads=rest.quads + skin_vertices, islands=rest.islands + first_island)]
    table = np.empty((sum(len(each.table) for each in pieces), COLUMNS), order="F")
    np.concatenate([each.table for each in pieces], out=table)
    quads, uvs, islands, surfaces, densities = map(np.concatenate, list(zip(*pieces, strict=True))[1:6])
    return Quads(table, quads, uvs, islands, surfaces, densities, skin_vertices)


def _humps(chain: Chain) -> list[Ellipsoid]:
    return [mass for mass in chain.masses if mass.part and mass.part != chain.part and not chain.face]


def _mark_humps(body: Body, table: Floats, points: Floats) -> None:
    """Give the skin over a mass that is a part of its own to that part, so that it can be picked and coloured."""
    for owner, chain in enumerate(body.chains):
        for mass in _humps(chain):
            if not len(mine := np.flatnonzero(table[:, OWNER] == owner)):
                continue
            to_mass, to_tube = (SdfShapes.of(tube).distance(points[mine]) for tube in (mass.lofted(), chain.profile))
            table[mine[to_mass < np.minimum(to_tube, mass.blend)], PART] = body.parts[mass.part]


def collected(builder: CageBuilder) -> Quads:
    """Return the faces of a builder that has only shells."""
    faces = _joined(builder.patches)
    table, densities = np.asfortranarray(builder.table[: builder.count]), np.array(builder.densities)
    return Quads(table, faces.quads, faces.uvs, faces.islands, faces.surfaces, densities, 0)


def _joined(patches: list[Patch]) -> Patch:
    kept = np.concatenate([patch.kept for patch in patches])
    quads, uvs, islands, surfaces = (
        np.concatenate([getattr(patch, name) for patch in patches]).compress(kept, axis=0)
        for name in ("quads", "uvs", "islands", "surfaces")
    )
    whole = Patch(quads, uvs, islands, on_midline=False)
    whole.surfaces = surfaces
    return whole


def _mirrored(half: Quads, on_midline: Ints, twins: Ints, paired: Ints) -> Quads:
    """Return the right half, numbered to follow the left.

    The `paired` islands are copied, and the others are continued across the midline.
    """
    columns = half.table.T.compress(~on_midline, axis=1)
    columns[VECTOR_XS] *= -1
    columns[OWNER : OTHER + 1] = twins[columns[OWNER : OTHER + 1].astype(int)]
    numbers, islands = np.arange(len(on_midline)), np.arange(len(half.densities))
    numbers[~on_midline] = len(numbers) + np.arange(columns.shape[1])
    islands[paired] = len(islands) + np.arange(len(paired))
    quads, uvs = numbers.take(half.quads.take(_REVERSED, axis=1)), half.uvs.take(_REVERSED, axis=1)
    uvs.reshape(-1)[::2] *= -1
    return Quads(columns.T, quads, uvs, islands[half.islands], half.surfaces, half.densities[paired], columns.shape[1])
