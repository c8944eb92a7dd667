"""Fills a hole with concentric loops, as for an eye or a nostril. They stay in their host's UV island."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.skin.cage.builder import CageBuilder, Patch, middle_of
from beastwright.core.skin.cage.holes import Hole
from beastwright.core.skin.cage.topology import CapSize, cap_filling, rolls, tube_topology
from beastwright.core.vectors import Floats


def rolled(hole: Hole, start: int) -> Hole:
    order = rolls(len(hole.loop))[start]
    return Hole(hole.loop[order], hole.uvs.take(order, axis=0), hole.island)


def inset(
    builder: CageBuilder,
    hole: Hole,
    rings: Sequence[Floats],
    cap: Floats,
    size: CapSize,
    scales: Sequence[float],
    midline: bool,
) -> Patch:
    """Each ring's UVs are the hole's, shrunk by its entry in `scales`."""
    island = builder.add_island(1.5) if hole.island is None else hole.island
    counts = [len(hole.loop)] * len(rings)
    patch, _ = builder.add_tube(
        hole.loop, np.concatenate([*rings, cap]), counts, (None, size), [island] * len(rings), midline
    )
    middle = middle_of(hole.uvs)
    uvs = (middle + (hole.uvs - middle) * np.array([1, *scales])[:, None, None]).reshape(-1, 2)
    uvs = np.concatenate([uvs, cap_filling(size)[0] @ uvs[-len(hole.loop) :]])
    topology = tube_topology((len(hole.loop), *counts), None, size)
    patch.uvs = uvs.take(topology.quads, axis=0)
    patch.grids = [
        own._replace(uvs=uvs.take(grid.vertices, axis=0)) for own, grid in zip(patch.grids, topology.grids, strict=True)
    ]
    return patch
