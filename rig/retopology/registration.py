"""Non-rigid registration: iterated closest points, with a skin that stays locally similar to its rest shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import triangulated
from beastwright.core.skin.subdivision import subdivide
from beastwright.core.triangles import gather
from beastwright.core.vectors import MIRROR, Floats, Ints, dot, length, smoothstep, unit
from beastwright.rig.heat_diffusion import heat_solver
from beastwright.rig.retopology.quad_graph import QuadGraph, differences_of, turned
from beastwright.rig.retopology.rays import Mask, RayScene
from beastwright.rig.retopology.sculpt import Samples

_LINK, _PIN = 4.0, 30.0  # A link and a landmark are this many times as stiff as an edge.
_MOST_PULL = 3.0  # The samples that pull a vertex count for at most this many times its own area.
_STRETCHES = 2.2, 3.2  # Between these stretches of its edges, a vertex stops being pulled any further.
_SCALES, _GROWTH = (0.3, 3.0), 0.9  # The rest shape follows this power of the skin's local scale, within this range.
_BULKY = 0.04, 0.09  # From these widths on, a part of the sculpt pulls the skin however far that stretches it.
_ALIKE = 0.3, 0.6  # One that is this fraction as thick as our part, as an ear is, pulls it further than a horn does.
_SHORT = 0.008
_DAMPING = 1e-4


class RegistrationStep(NamedTuple):
    """Its lengths are fractions of the sculpt's size."""

    stiffness: float
    """The skin bends over about this length."""
    reach: float
    """A match that is further than this counts for little."""
    facing: float
    """In the search for a match, a difference of 1 between normals counts as this distance."""
    sliding: float
    """A match pulls along the surface by this fraction, as well as across it."""
    rounds: int
    every: int
    """It uses one sample in this many."""


class Matches(NamedTuple):
    offsets: Floats
    """Each vertex is this far (v, 3) from its nearest sample that faces the same way."""
    trust: Floats
    """This is near 0 if that sample belongs to another part of the skin, or faces another way."""
    owners: Ints
    """Each sample has this vertex nearest."""


@dataclass(frozen=True, eq=False)
class Registration:
    graph: QuadGraph
    rest: Floats
    size: float
    visible: Mask
    """Only these vertices are matched with samples."""
    pulled: Mask
    """These follow their matches. The others are carried by their neighbours."""
    rigidity: Floats
    """This multiplies the stiffness of the edges round a vertex."""
    links: Ints
    """These pairs of vertices (l, 2) are held together as if by an edge."""
    mirrors: Ints | None = None
    """If the result is to be symmetric, this has each vertex's mirror image, or -1."""
    pinned: tuple[tuple[Ints, Floats], ...] = ()
    """Each pair has some vertices, and the places that they are drawn to."""

    def surface(self, points: Floats) -> Floats:
        """Return where subdivision puts each of the cage's vertices."""
        return np.asarray(self._smooth @ points)

    def run(
        self, points: Floats, samples: Samples, stages: Sequence[RegistrationStep], loose: Floats | None = None
    ) -> Floats:
        """Without `loose` the skin is elastic, and returns toward its rest shape as far as the samples let it.

        With it, the skin keeps each shape that it is given, and each vertex slides by that fraction to even its quads.
        """
        graph, pairs = self.graph, np.vstack([self.graph.edges, self.links])
        differences = differences_of(pairs, graph.count)
        rest_edges, weighted = differences @ self.rest, sparse.csr_array(differences.T * self._edge_weights)
        stiffness = sparse.csr_array(weighted @ differences)
        for stage in stages:
            few = samples.taking(np.arange(0, len(samples.points), stage.every))
            few, tree = few._replace(area=samples.area * stage.every), self.tree_of(few, stage)
            for _ in range(stage.rounds):
                points = points if loose is None else graph.evened(points, loose)
                heat, pulls = self._pulls(points, few, tree, stage)
                if loose is None:
                    rotations, scales = graph.similarities(self.rest, points, 1 + round(100 * stage.stiffness))
                    local = rotations * (scales**_GROWTH).clip(*_SCALES)[:, None, None]
                    forces = weighted @ turned(local[pairs].mean(axis=1), rest_edges) - stiffness @ points
                    normals, slides = graph.normals(points), forces / stiffness.diagonal()[:, None]
                    pulls += forces + heat[:, None] * (slides - normals * dot(slides, normals)[:, None])
                for vertices, places in self.pinned:
                    heat[vertices] += _PIN
                    pulls[vertices] += _PIN * (places - points[vertices])
                points = self.symmetric(points + heat_solver(stiffness, heat + _DAMPING)(pulls))
        return points

    def tree_of(self, samples: Samples, stage: RegistrationStep) -> KDTree:
        return KDTree(np.hstack([samples.points, stage.facing * self.size * samples.normals]), balanced_tree=False)

    def match(self, points: Floats, samples: Samples, tree: KDTree, stage: RegistrationStep) -> tuple[Matches, Ints]:
        """Also return each vertex's sample."""
        surface, normals, seen = self.surface(points), self.graph.normals(points), np.flatnonzero(self.visible)
        keys, nearest = np.hstack([surface, stage.facing * self.size * normals])[seen], np.zeros(len(points), int)
        nearest[seen] = tree.query(keys, eps=0.5)[1]
        owners = seen[KDTree(keys, balanced_tree=False).query(tree.data, eps=0.5)[1]]
        slack = 2 * self.graph.spacings(points) + 2 * np.sqrt(samples.area) + 0.4 * stage.reach * self.size
        trust = np.exp(-((length(surface[owners[nearest]] - surface) / slack) ** 2))
        trust *= smoothstep(-0.1, 0.5, dot(normals, samples.normals[nearest])) * self.visible
        return Matches(samples.points[nearest] - surface, trust, owners), nearest

    def symmetric(self, points: Floats) -> Floats:
        if self.mirrors is None:
            return points
        return np.where(self.mirrors[:, None] >= 0, (points + points[self.mirrors] * MIRROR) / 2, points)

    def _pulls(self, points: Floats, samples: Samples, tree: KDTree, stage: RegistrationStep) -> tuple[Floats, Floats]:
        """Return how hard the matches pull each vertex, and that times the way that they pull it."""
        graph, reach = self.graph, stage.reach * self.size
        (offsets, trust, owners), nearest = self.match(points, samples, tree, stage)
        normals, areas, spacings = graph.normals(points), graph.areas(points), graph.spacings(points)

        def wanted(gaps: Floats, across: Floats, slack: Floats, sliding: Floats) -> tuple[Floats, Floats]:
            """A gap along the surface of less than `slack` is only the spacing of the points."""
            rise = across * dot(gaps, across)[:, None]
            along = gaps - rise
            along *= np.maximum(1 - slack / (length(along) + 1e-30), 0)[:, None]
            return rise + sliding[:, None] * along, (1 + (length(rise + along) / reach) ** 2) ** -2

        ones = np.ones(graph.count)
        across = unit(samples.normals[nearest] + 0.5 * normals)
        moves, near = wanted(offsets, across, np.sqrt(samples.area) * ones, stage.sliding * ones)
        heat = areas * trust * near
        gaps = samples.points - self.surface(points)[owners]
        # A sheet has no rim to speak of, so it is drawn out to its edge by the samples on its sides.
        thin = (smoothstep(0.8, 0.3, self.widths / (spacings + 1e-30)) * (self.rigidity == 1))[owners]
        slack, sliding = (0.7 - 0.5 * thin) * spacings[owners], np.maximum(stage.sliding, thin)
        draws, near = wanted(gaps, unit(samples.normals + normals[owners]), slack, sliding)
        stretches = np.asarray(graph.edge_mean @ (length(graph.differences @ points) / self._rest_lengths) ** 4)
        alike = smoothstep(*_ALIKE, (samples.widths + _SHORT * self.size) / (self.widths[owners] + _SHORT * self.size))
        near **= 1 - 0.7 * alike
        near *= smoothstep(_STRETCHES[1], _STRETCHES[0], stretches[owners] ** 0.25 / (1 + 0.6 * alike))
        near = np.maximum(near, smoothstep(*_BULKY, samples.widths / self.size))
        near *= samples.area * smoothstep(-0.5, 0.3, dot(samples.normals, normals[owners]))
        totals = np.bincount(owners, near, graph.count)
        allowed = np.minimum(_MOST_PULL * areas / (totals + 1e-30), 1)
        pulls = heat[:, None] * moves + allowed[:, None] * gather(owners, near[:, None] * draws, graph.count)
        scale = self.pulled / (stage.stiffness * self.size) ** 2
        return (heat + allowed * totals) * scale, pulls * scale[:, None]

    @cached_property
    def _smooth(self) -> sparse.csr_array:
        return subdivide(self.graph.quads, self.graph.count).smooth[: self.graph.count]

    @cached_property
    def widths(self) -> Floats:
        """Return how thick the rest shape is behind each vertex."""
        scene = RayScene(self.rest, triangulated(self.graph.quads))
        return self.graph.smoothed(scene.widths(self.rest, self.graph.normals(self.rest)), 1)

    @cached_property
    def _rest_lengths(self) -> Floats:
        """A very short edge counts as longer, since it may stretch a long way without harm."""
        spacings = self.graph.spacings(self.rest)[self.graph.edges].mean(axis=1)
        return np.asarray(np.maximum(length(self.graph.differences @ self.rest), spacings).clip(_SHORT * self.size))

    @cached_property
    def _edge_weights(self) -> Floats:
        """A short side of a long quad is stiffer, as in the cotangent weights of triangles."""
        graph = self.graph
        areas = graph.areas(self.rest)[graph.edges].mean(axis=1)
        shapes = (areas / (length(graph.differences @ self.rest) ** 2 + 1e-30)).clip(0.25, 4)
        return np.concatenate([shapes * self.rigidity[graph.edges].min(axis=1), np.full(len(self.links), _LINK)])
