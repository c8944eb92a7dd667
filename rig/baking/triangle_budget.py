"""Chooses the mesh that best fits a budget of triangles, and the budgets of the levels of detail."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.errors import BeastwrightError
from beastwright.core.skin.cage.builder import Surface
from beastwright.core.skin.simplify.edge_collapse import collapse_edges
from beastwright.core.skin.simplify.loop_removal import remove_loops
from beastwright.core.skin.simplify.polygon_mesh import PolygonMesh
from beastwright.core.triangles import quads_of
from beastwright.rig.baking.vertex_coloured import fused
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skinned_mesh import SkinnedMesh

FEWEST_IN_LOD = 200
_LOOP_TOLERANCE = 0.009  # Loops are dissolved up to this error, against the square root of the skin's area.
_BEFORE_COLLAPSING = 0.001  # If that is not enough they go only up to this error, because collapses do the rest better.
_NEAR_ENOUGH = 0.8  # A whole level of subdivision that uses this much of the budget is taken as it is.
_MOST_OF_PREVIOUS = 0.55
_HEAD_IMPORTANCE, _EYE_IMPORTANCE, _TOOTH_IMPORTANCE = 1.6, 3.0, 2.5


class BudgetedMesh(NamedTuple):
    source: SkinnedMesh
    polygons: PolygonMesh
    """They index the source's vertices."""


def levels_of_detail(
    cage: SkinnedMesh, options: ExportOptions, reserved: int, pose: WorldPose | None = None
) -> Iterator[BudgetedMesh]:
    """Yield the finest level first. Each has about half of the triangles of the one before, down to a floor.

    The first leaves `reserved` triangles of the limit unused. A solid is fused with the face of `pose`.
    """
    geometry = options.generated_geometry

    @cache
    def whole(level: int) -> BudgetedMesh:
        source = cage.subdivided(level)
        if geometry == "solid":
            source = fused(source.with_face_of(pose) if pose else source)
        return BudgetedMesh(source, _polygons(source))

    def within(budget: float) -> BudgetedMesh:
        level = 0 if geometry == "proxy" else options.subdivide
        while level and len(cage.mesh.faces) * 4 ** (level - 1) >= _NEAR_ENOUGH * budget:
            level -= 1
        source, polygons = whole(level)
        if polygons.triangle_count <= budget:
            return whole(level)
        if polygons.all_quads:
            reduced = remove_loops(polygons, int(budget), _LOOP_TOLERANCE, drop_shells=not level)
            if reduced.triangle_count <= budget:
                return BudgetedMesh(source, reduced)
            if level:
                return whole(level - 1)
            polygons = remove_loops(polygons, int(budget), _BEFORE_COLLAPSING)
        polygons = collapse_edges(polygons, int(budget))
        if polygons.triangle_count > budget:
            raise BeastwrightError(
                f"The creature cannot be reduced to {int(budget):,} triangles. Allow more, or fewer levels of detail."
            )
        return BudgetedMesh(source, polygons)

    first = previous = within((options.max_triangles or np.inf) - reserved)
    yield first
    for lod in range(1, options.lods):
        halved = first.polygons.triangle_count / 2**lod
        if (budget := min(halved, _MOST_OF_PREVIOUS * previous.polygons.triangle_count)) < FEWEST_IN_LOD:
            return
        previous = within(budget)
        yield previous


def _polygons(source: SkinnedMesh) -> PolygonMesh:
    """A solid has no cage, and so no quads and no UVs."""
    mesh = source.mesh
    heads = np.array([chain.role in (ChainType.HEAD, ChainType.JAW) for chain in source.body.chains])
    importance = np.where(heads[mesh.owners], _HEAD_IMPORTANCE, 1.0)
    uvs, surfaces = np.zeros((len(mesh.faces), 3, 2)), np.full(len(mesh.faces), Surface.SKIN)
    triangles = PolygonMesh(mesh.positions, mesh.faces, uvs, surfaces, source.weights.table(), importance)
    if not source.cage:
        return triangles
    quads, surfaces = quads_of(mesh.faces), source.cage.surfaces(source.level)
    importance[quads[surfaces == Surface.MOUTH]], importance[quads[surfaces == Surface.EYES]] = 1, _EYE_IMPORTANCE
    shells = np.repeat(source.cage.quads.quads[:, 0] >= source.cage.quads.skin_vertices, 4**source.level)
    importance[quads[shells & (surfaces == Surface.MOUTH)]] = _TOOTH_IMPORTANCE
    return replace(triangles, faces=quads, uvs=source.cage.uvs(source.level), materials=surfaces)
