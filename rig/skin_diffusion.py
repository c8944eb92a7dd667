"""Diffuses a value for each chain over a generated skin. Of a symmetric skin, only the left half is solved."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array

from beastwright.core.triangles import shared_edges, sorting_order
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.heat_diffusion import LINK_LIMITS, cotangents, factorised


class SkinDiffusion:
    """On a mirrored skin, the sum of two twins' values has no flow across the midline, and their difference is 0 there.

    Each of those is a problem on one half. All of the systems have the same pattern, and share one elimination order.
    """

    def __init__(self, points: Floats, faces: Ints, midline: Ints, twins: Ints) -> None:
        """`twins` has each chain's mirror image. On a whole skin that is the chain itself, and `midline` is empty."""
        starts, ends, halves, self.areas = cotangents(points, faces)
        edges, which = shared_edges(starts, ends)
        self.starts, self.ends = np.ascontiguousarray(edges.T)
        self.sides: Floats = np.bincount(which) / 2
        """An edge on the midline has one of its two faces here, and so half of its stiffness."""
        self.links: Floats = self.sides * np.clip(np.bincount(which, halves) / self.sides, *LINK_LIMITS)
        """These are the edges' cotangent weights."""
        on_midline = np.zeros(len(points), bool)
        on_midline[midline] = True
        self._midline, self._off_midline = midline, ~(on_midline[self.starts] | on_midline[self.ends])
        chains = np.arange(len(twins))
        self._own, self._pairs = np.flatnonzero(twins >= chains), np.flatnonzero(twins > chains)
        self._twins, self._ordered = twins, False
        self._renumber(np.arange(len(points)))

    def at_vertices(self, links: Floats) -> Floats:
        """Sum a value of each edge round each vertex."""
        count = len(self.areas)
        return np.asarray(np.bincount(self.starts, links, count) + np.bincount(self.ends, links, count), float)

    def diffused(self, links: Floats, heat: Floats, seeds: Floats) -> Floats:
        """Diffuse values (k, chains, v), given as their seeds times `heat` (v,), over edges as stiff as `links`."""
        diagonal, pairs, twins = self.at_vertices(links) + heat, self._pairs, self._twins[self._pairs]
        means, differences = seeds.take(self._own, axis=1), (seeds[:, pairs] - seeds[:, twins]) / 2
        paired = self._own.searchsorted(pairs)
        means[:, paired] -= differences
        means[:, paired[:, None], self._midline] *= 2  # Both twins have the seeds that either has there.
        differences[..., self._midline] = 0
        values = np.empty(seeds.shape)
        values[:, self._own] = self._solved(links, diagonal, means)
        apart = self._solved(links * self._off_midline, diagonal, differences)
        values[:, twins] = values[:, pairs] - apart
        values[:, pairs] += apart
        return values

    def _solved(self, links: Floats, diagonal: Floats, seeds: Floats) -> Floats:
        seeded, values = np.asarray((seeds != 0).any(axis=2)), np.zeros(seeds.shape)
        if seeded.any():
            values[seeded] = self._solver(links, diagonal)(seeds[seeded])
        return values

    def _solver(self, links: Floats, diagonal: Floats) -> Callable[[Floats], Floats]:
        entries, ranks, order = np.concatenate([-links, -links, diagonal]), self._ranks, self._order
        columns = entries.take(self._entries), self._rows.copy(), self._firsts.copy()
        system = csc_array(columns, shape=(len(ranks), len(ranks)))
        system.eliminate_zeros()
        factors = factorised(system, self._ordered)
        if not self._ordered:
            self._renumber(factors.perm_c.astype(int))
            self._ordered = True
        return lambda seeds: factors.solve(seeds.take(order, axis=1).T).T.take(ranks, axis=1)

    def _renumber(self, ranks: Ints) -> None:
        """Lay out the system's columns, with each vertex at its place in `ranks`."""
        starts, ends = ranks.take(self.starts), ranks.take(self.ends)
        rows, columns = np.concatenate([starts, ends, ranks]), np.concatenate([ends, starts, ranks])
        self._ranks, self._order = ranks, sorting_order(ranks)
        self._entries = sorting_order(columns * len(ranks) + rows)
        self._rows = rows.take(self._entries).astype(np.int32)
        self._firsts = np.append(0, np.bincount(columns).cumsum()).astype(np.int32)
