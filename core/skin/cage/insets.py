"""Fills a hole with concentric loops, as for an eye or a nostril. They stay in their host's UV island."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.skin.cage.builder import CageBuilder, Patch
from beastwright.core.skin.cage.holes import Hole
from beastwright.core.skin.cage.topology import CapSize, cap_filling, tube_topology
from beastwright.core.vectors import Floats


def rolled(hole: Hole, start: int) -> Hole:
    return hole._replace(loop=np.roll(hole.loop, -start), uvs=np.roll(hole.uvs, -start, axis=0))


def inset(
    builder: CageBuilder, hole: Hole, rings: Sequence[Floats], cap: Floats, size: CapSize, scales: Floats, midline: bool
) -> Patch:
    """Each ring's UVs are the hole's, shrunk by its entry in `scales`."""
    island = builder.add_island(1.5) if hole.island is None else hole.island
    counts = [len(hole.loop)] * len(rings)
    patch, _ = builder.add_tube(
        hole.loop, np.concatenate([*rings, cap]), counts, (None, size), [island] * len(rings), midline
    )
    middle = hole.uvs.mean(axis=0)
    uvs = (middle + (hole.uvs - middle) * np.append(1, scales)[:, None, None]).reshape(-1, 2)
    uvs = np.concatenate([uvs, cap_filling(size)[0] @ uvs[-len(hole.loop) :]])
    topology = tube_topology((len(hole.loop), *counts), None, size)
    patch.uvs = uvs[topology.quads]
    patch.grids = [own._replace(uvs=uvs[grid.vertices]) for own, grid in zip(patch.grids, topology.grids, strict=True)]
    return patch
