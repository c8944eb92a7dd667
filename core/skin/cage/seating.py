"""Moves each shell that misses the subdivided skin until it is seated.

Ornaments are placed on the distance field, which the skin only approximates, and which a head's template leaves.
Distances are estimates, so a shell counts as seated only when a ray shows one of its vertices to be inside.
"""

from typing import NamedTuple

import numpy as np

from beastwright.core import soa
from beastwright.core.skin.cage.closed_surface import ClosedSurface
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.triangles import compacted
from beastwright.core.vectors import Floats, Ints, length, unit

# These are fractions of the creature's size.
_SUNK = 8e-4  # A loose shell is moved to this depth. One that has half of it is left where it is.
_NEAR = 1e-3  # One that is this near to the skin is seated there, whatever else it touches.
_TIE = 1e-7  # Distances that differ by less are equal.
_THROUGH = 0.4  # A thin shell sinks by only this fraction of its thickness, or it might pass through an ear.
_PROVEN = 0.4  # A vertex must still be inside when it is drawn back by this fraction of the depth.
_ROOT = 4  # A shell starts with at least this many vertices at its root.


class _Shell(NamedTuple):
    vertices: Ints
    depth: float
    freedom: Floats
    """A move is multiplied by this, so that a shell on the midline stays there."""
    host: ClosedSurface


def seated(positions: Floats, skin: Ints, operators: QuadOperators, shells: Ints, labels: Ints, halved: bool) -> Floats:
    """Return the positions with every shell sunk into the skin, or into a shell that is.

    `skin` lists the vertices that `operators` work on, and `shells` are the other faces. `labels` numbers each vertex's
    shell from 0, or is -1.
    """
    size, positions, members = soa.extent(positions), positions.copy(), np.flatnonzero(labels >= 0)
    surface = ClosedSurface(positions.take(skin, axis=0), operators, halved)
    roots = positions[members[np.unique(labels[members], return_index=True)[1], None] + np.arange(_ROOT)]
    depths = np.minimum(_SUNK * size, _THROUGH * length(np.diff(roots, axis=1)).min(axis=1))
    gaps, ways = surface.gaps(points := roots.reshape(-1, 3))
    deepest = gaps.reshape(-1, _ROOT).argmin(axis=1) + _ROOT * np.arange(len(roots))
    loose = gaps[deepest] > -_SUNK * size / 2
    loose |= ~surface.encloses(points[deepest] - _PROVEN * _SUNK * size * ways[deepest])
    while loose.any():
        vertices = members[loose[labels[members]]]
        (gaps, ways), hosts, reach = surface.gaps(positions[vertices]), [surface], _NEAR * size
        on_shell = np.zeros(len(vertices), bool)
        if gaps.min() > reach and not loose.all():
            used, quads = compacted(shells[~loose[labels[shells[:, 0]]]], len(positions))
            hosts.append(ClosedSurface(positions[used], QuadOperators(quads, len(used))))
            others, toward = hosts[1].gaps(positions[vertices])
            on_shell = others < gaps / 2
            gaps, ways = np.where(on_shell, others, gaps), np.where(on_shell[:, None], toward, ways)
        # The nearest go first, because the others may be growing from them.
        placed = []
        for label in np.unique(labels[vertices[~(gaps > max(2 * gaps.min(), reach))]]).tolist():
            mine, loose[label] = np.flatnonzero(labels[vertices] == label), False
            own, lowest = vertices[mine], mine[gaps[mine].argmin()]
            centred = halved and abs(positions[own, 0].mean()) < _TIE * size
            shell = _Shell(own, depths[label], np.array([not centred, 1, 1]), hosts[int(on_shell[lowest])])
            way = unit(ways[mine[gaps[mine] < gaps[lowest] + _TIE * size]].mean(axis=0) * shell.freedom)
            if gaps[lowest] > -shell.depth / 2:
                positions[own] += way * (gaps[lowest] + shell.depth)
            placed.append((shell, positions[vertices[lowest]] - _PROVEN * shell.depth * ways[lowest]))
        probes = np.array([probe for _, probe in placed])
        for (shell, _), inside in zip(placed, np.any([host.encloses(probes) for host in hosts], axis=0), strict=True):
            if not inside:
                positions[shell.vertices] += shell.host.entry(positions[shell.vertices], shell.depth) * shell.freedom
    return positions
