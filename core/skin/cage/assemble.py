"""Builds the vertices and faces of a whole creature's cage."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, opposite
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Meshing, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.skin.cage import shells
from beastwright.core.skin.cage.builder import (
    LEEWAY,
    OTHER,
    OWNER,
    PART,
    POSITION,
    VECTOR_XS,
    CageBuilder,
    Patch,
)
from beastwright.core.skin.cage.fitting import fit, inflated
from beastwright.core.skin.cage.head import open_jaws, template_jaws
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.cage.tubes import SkinGrower
from beastwright.core.skin.cage.unfolding import leeways, unfolded
from beastwright.core.vectors import Floats, Ints

_REVERSED = [0, 3, 2, 1]  # This keeps a quad's diagonal, so its triangles are mirrored too.


class Quads(NamedTuple):
    table: Floats
    quads: Ints
    uvs: Floats
    islands: Ints
    surfaces: Ints
    densities: Floats
    skin_vertices: int
    """The vertices of shells come after this many."""
    eyes: tuple[tuple[SweptTube, int], ...] = ()
    """These are the eyeballs as they were seated, each with its chain's index. Those of a chain keep their order."""


def build_quads(body: Body, draft: bool = False) -> Quads:
    grower = SkinGrower(body)
    builder, twins = grower.builder, np.array([body.index[opposite(chain.name)] for chain in body.chains])
    for patch in builder.patches:
        if patch.on_midline:
            patch.kept &= builder.positions[patch.quads, 0].sum(axis=1) > 0
    half = _joined(builder.patches)
    used, quads = _compacted(half.quads, builder.count)
    numbers = np.full(builder.count, -1)
    numbers[used] = np.arange(len(used))
    terms = [term._replace(vertices=kept[kept >= 0]) for term in grower.terms for kept in [numbers[term.vertices]]]
    table, operators = builder.table[used], QuadOperators(quads, len(used))
    humped = any(_humps(chain) for chain in body.chains)  # One round moves a vertex only a little way up a hump.
    points = fit(table, operators, [term for term in terms if len(term.vertices)], 1 if draft and not humped else 4)
    table[:, POSITION] = inflated(points, operators, table)
    _mark_humps(body, table, points)
    open_jaws(body, table)
    if not draft:
        leeway, table[:, LEEWAY] = leeways(body, table, operators)
        table[:, POSITION] = unfolded(table[:, POSITION], operators, leeway)

    half.quads, whole = quads, CageBuilder(body)
    whole.add_vertices(table)
    whole.densities, whole.patches = builder.densities, [half]
    placed = builder.shells
    if builder.halved:
        own_islands = np.concatenate(
            [patch.islands for patch in builder.patches if not patch.on_midline] + [np.zeros(0, int)]
        )
        shared = np.concatenate([patch.islands for patch in builder.patches if patch.on_midline])
        whole.patches.append(_mirrored(whole, half, operators.on_midline, twins, np.setdiff1d(own_islands, shared)))
        placed += [(tube.moved(MIRRORING), int(twins[owner])) for tube, owner in placed if body.chains[owner].side]
    skin_vertices, jaws = whole.count, {jaw.name for jaw in template_jaws(body)}
    for owner, chain in enumerate(body.chains):
        webbed = chain.role is ChainType.WING and chain.membranes
        if chain.role is ChainType.TRAILING and not body.chains[body.index[chain.parent or ""]].membranes:
            placed.append((chain.profile, owner))
        if chain.name not in jaws:
            placed += [(tube, owner) for tube in chain.tubes if tube.meshing is Meshing.SHELL and tube.globe is None]
        if chain.face:
            placed += [(mass.lofted(), owner) for mass in chain.masses if mass.part]
        for membrane in chain.membranes[1 if webbed else 0 :]:
            shells.add_membrane(whole, membrane, owner)
    shells.add_tubes(whole, placed, shells.CAGE_SIDES)
    return collected(whole, skin_vertices)._replace(eyes=tuple(each for each in placed if each[0].globe is not None))


def _humps(chain: Chain) -> list[Ellipsoid]:
    return [mass for mass in chain.masses if mass.part and mass.part != chain.part and not chain.face]


def _mark_humps(body: Body, table: Floats, points: Floats) -> None:
    """Give the skin over a mass that is a part of its own to that part, so that it can be picked and coloured."""
    for owner in np.unique(table[:, OWNER]).astype(int).tolist():
        chain = body.chains[owner]
        for mass in _humps(chain):
            mine = np.flatnonzero(table[:, OWNER] == owner)
            to_mass, to_tube = (SdfShapes.of(tube).measure(points[mine])[0] for tube in (mass.lofted(), chain.profile))
            table[mine[to_mass < np.minimum(to_tube, mass.blend)], PART] = body.parts[mass.part]


def collected(builder: CageBuilder, skin_vertices: int) -> Quads:
    faces = _joined(builder.patches)
    table, densities = builder.table[: builder.count], np.array(builder.densities)
    return Quads(table, faces.quads, faces.uvs, faces.islands, faces.surfaces, densities, skin_vertices)


def _joined(patches: list[Patch]) -> Patch:
    kept = np.concatenate([patch.kept for patch in patches])
    quads, uvs, islands, surfaces = (
        np.concatenate([getattr(patch, name) for patch in patches]).compress(kept, axis=0)
        for name in ("quads", "uvs", "islands", "surfaces")
    )
    whole = Patch(quads, uvs, islands, on_midline=False)
    whole.surfaces = surfaces
    return whole


def _compacted(quads: Ints, count: int) -> tuple[Ints, Ints]:
    """Return the vertices that are used, and the faces with those renumbered."""
    used = np.zeros(count, bool)
    used[quads] = True
    return np.flatnonzero(used), (used.cumsum() - 1)[quads]


def _mirrored(builder: CageBuilder, half: Patch, on_midline: Ints, twins: Ints, paired: Ints) -> Patch:
    """Add the right half. The `paired` islands are copied, and the others are continued across the midline."""
    rows = builder.table[: builder.count][~on_midline]
    rows[:, VECTOR_XS] *= -1
    rows[:, OWNER : OTHER + 1] = twins[rows[:, OWNER : OTHER + 1].astype(int)]
    numbers, islands = np.arange(len(on_midline)), np.arange(len(builder.densities))
    numbers[~on_midline] = builder.add_vertices(rows)
    islands[paired] = [builder.add_island(builder.densities[island]) for island in paired.tolist()]
    right = Patch(numbers[half.quads[:, _REVERSED]], half.uvs[:, _REVERSED] * (-1, 1), islands[half.islands], False)
    right.surfaces = half.surfaces
    return right
