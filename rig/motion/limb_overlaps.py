"""Finds where limbs, wings, fins, tails and tentacles come near the rest of the body, or pass through a wing."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, cross, dot, fractions_along, length, sample, unit
from beastwright.rig.quaternions import matrices
from beastwright.rig.skeleton import Skeleton, WorldPose

_TRUNK = (ChainType.SPINE, ChainType.TORSO, ChainType.NECK, ChainType.HEAD, ChainType.JAW, ChainType.LOBE)
_MOVED = (
    ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE, ChainType.TAIL
)  # fmt: skip
_NODES = {
    ChainType.HEAD: 4, ChainType.LOBE: 4, ChainType.JAW: 2, ChainType.FINGER: 2, ChainType.TRAILING: 3,
    ChainType.NECK: 6, ChainType.SPINE: 7, ChainType.TORSO: 7, ChainType.FIN: 5,
}  # fmt: skip
_USUAL_NODES = 9
_SLENDER = 0.05  # A leg that is thinner than this, relative to its length, may cross something close to its hip.
_ROOT, _HIP = 0.2, 0.05  # This much of a limb, or of a leg, is in the flesh of what carries it.
_GAP, _OWN_GAP = 0.25, 0.5  # A limb's axis keeps off other skin by these fractions of that radius and of its own.
_LEG_GAP, _OWN_LEG_GAP = 0.05, 0.35  # They are less for a leg, which may brush a flank.
_GAP_AT_REST, _BURIED = 0.7, 0.15  # It keeps this much of a smaller gap at rest. If buried, it may sink this much more.
_LEAST_GAP = 0.04  # of the radius of other flesh. An axis that is nearer to that counts as crossing it.
_MEMBRANE_MARGIN = 0.04  # A membrane counts as this much larger, relative to each of its triangles.


class ChainNodes(NamedTuple):
    """Arrays (poses, nodes, 3) of points along every chain."""

    centres: Floats
    sides: Floats
    """These are the side axes of the sections there."""

    def at(self, poses: Ints) -> Self:
        return type(self)(self.centres[poses], self.sides[poses])


class Contacts(NamedTuple):
    """There is a row for each link of a limb that is near a link of another chain, in each pose."""

    samples: Ints
    chains: Ints
    others: Ints
    """These number the two chains, as the body does."""
    points: Floats
    normals: Floats
    """These point out of the other chain."""
    depths: Floats
    """A link is this much nearer than it should be. The depth of one that is clear is negative."""
    crossings: Floats
    """Its axis is this deep in the other's flesh, beyond where it rests. It is 0 until the limb has left the trunk."""

    def where(self, chosen: np.typing.NDArray[np.bool_]) -> "Contacts":
        rows = np.flatnonzero(chosen)
        return Contacts._make(column[rows] for column in self)


class Piercings(NamedTuple):
    """There is a row for each link of a limb that passes through a membrane, in each pose."""

    samples: Ints
    chains: Ints
    wings: Ints


class LimbOverlaps:
    """Each chain is a line of nodes, with a capsule on each link. Fingers and ribs count as part of their limbs."""

    def __init__(self, body: Body, skeleton: Skeleton, at_rest: WorldPose) -> None:
        """Whatever is near in any of the poses `at_rest` may stay as near, and what crosses in the first may cross."""
        limbs = {chain.name: chain.name for chain in body.chains if chain.role in (*_TRUNK, *_MOVED)}
        limbs |= {
            c.name: c.parent for c in body.chains if c.role in (ChainType.TRAILING, ChainType.FINGER) and c.parent
        }
        chains = [chain for chain in body.chains if chain.name in limbs]
        tables = [_nodes(chain, skeleton) for chain in chains]
        table, counts = np.vstack(tables), [len(each) for each in tables]
        self.index, self.trunk = body.index, np.array([chain.role in _TRUNK for chain in body.chains])
        self.owners = owners = np.repeat([body.index[limbs[chain.name]] for chain in chains], counts)
        self.joints, self.radii, along = table[:, 6].astype(int), table[:, 3:6].astype(np.float32), table[:, 7]
        """Each node has its chain's number, the joint that it follows, and its radii across, in depth and along."""
        sides = np.repeat([unit(chain.profile.side_axis) for chain in chains], counts, axis=0)
        self._vectors = np.stack([table[:, :3] - skeleton.positions[self.joints], sides], axis=-1).astype(np.float32)
        legs = np.array([chain.role is ChainType.LEG for chain in body.chains])[owners]
        moved = np.array([chain.role in _MOVED for chain in body.chains])[owners]
        branches = np.repeat([limbs[chain.name] != chain.name for chain in chains], counts)
        self._starts = starts = np.flatnonzero(along < 1)
        self._links = links = starts[(moved & (branches | (along >= np.where(legs, _HIP, _ROOT))))[starts]]
        self._first_links = (owners[links, None] == owners[links]).argmax(axis=1) if len(links) else links
        widths = self.radii.max(axis=1)
        widest = np.maximum(widths[starts], widths[starts + 1])
        own = np.where(legs, _OWN_LEG_GAP, _OWN_GAP)[links] * (widths[links] + widths[links + 1]) / 2
        self._gaps = np.outer(np.where(legs[links], _LEG_GAP, _GAP), widest) + own[:, None]
        self._least_gaps = np.tile(_LEAST_GAP * widest, (len(links), 1))
        halves = length(np.diff(table[:, :3], axis=0)) / 2
        reaches = widest + 1.5 * self._gaps + (widths * legs)[links, None] / 2
        self._ranges = (np.add.outer(halves[links], halves[starts]) ** 2 + reaches**2).astype(np.float32)
        self._ranges[owners[links, None] == owners[starts]] = -np.inf
        self._triangles = _membranes(chains, np.cumsum([0, *counts]))
        corners = table[self._triangles, :3]
        spreads = length(corners - corners.mean(axis=1, keepdims=True)).max(axis=1)
        self._sheet_ranges = (np.add.outer(halves[links], spreads) ** 2).astype(np.float32)
        self._sheet_ranges[owners[links, None] == owners[self._triangles[:, 0]]] = -np.inf
        self._allow(self.nodes(at_rest), widest, legs[links])

    def nodes(self, world_pose: WorldPose) -> ChainNodes:
        count, turns = len(world_pose.rotations), matrices(world_pose.rotations).astype(np.float32).swapaxes(0, 1)
        turned = turns.reshape(len(turns), -1, 3)[self.joints] @ self._vectors
        offsets, sides = np.ascontiguousarray(turned.reshape(-1, count, 3, 2).transpose(3, 1, 0, 2))
        return ChainNodes(world_pose.positions.astype(np.float32)[:, self.joints] + offsets, sides)

    def contacts(self, nodes: ChainNodes, chain: int | None = None) -> Contacts:
        """Find those of one limb, or of all."""
        samples, links, capsules, places, normals, gaps = self._near(nodes, self._links_of(chain))
        crossings = np.maximum(self._least_gaps[links, capsules] - gaps, 0)
        if crossings[self.trunk[self.owners[self._starts[capsules]]]].any():
            crossings *= self._emerged(nodes, *np.array([samples, links, capsules])[:, gaps < 0])[samples, links]
        chains, others = self.owners[self._links[links]], self.owners[self._starts[capsules]]
        return Contacts(samples, chains, others, places, normals, self._gaps[links, capsules] - gaps, crossings)

    def piercings(self, nodes: ChainNodes, chain: int | None = None) -> Piercings:
        """Find those in which one limb or wing has a part, or all."""
        if not len(wings := self.owners[self._triangles[:, 0]]):
            return Piercings(wings, wings, wings)
        samples, links, triangles = self._pierced(nodes, self._links_of(chain), np.arange(len(wings)))
        if chain is not None and chain in wings:
            own = self._pierced(nodes, self._links_of(None), np.flatnonzero(wings == chain))
            samples, links, triangles = np.hstack([(samples, links, triangles), own])
        return Piercings(samples, self.owners[self._links[links]], wings[triangles])

    def _links_of(self, chain: int | None) -> Ints:
        return np.arange(len(self._links)) if chain is None else np.flatnonzero(self.owners[self._links] == chain)

    def _emerged(self, nodes: ChainNodes, poses: Ints, links: Ints, capsules: Ints) -> np.typing.NDArray[np.bool_]:
        """Return which links (poses, links) start outside the trunk or follow one that does, given those in flesh."""
        inside = self.trunk[self.owners[self._starts[capsules]]]
        inside &= self._nearest(nodes, poses, links, capsules, whole=False)[2] < 0
        outside = np.tile(~self._buried, (len(nodes.centres), 1))
        outside[poses[inside], links[inside]] = False
        counts = np.cumsum(outside, axis=1)
        emerged: np.typing.NDArray[np.bool_] = counts > (counts - outside)[:, self._first_links]
        return emerged

    def _allow(self, at_rest: ChainNodes, widest: Floats, legs: np.typing.NDArray[np.bool_]) -> None:
        """A link may come about as near to any part of a chain as it rests to the nearest. A buried thigh is free."""
        poses, links, capsules, _, _, gaps = self._near(at_rest, self._links_of(None))
        owners, least = self.owners[self._starts], np.full((len(at_rest.centres), len(legs), len(self.index)), np.inf)
        kept = np.where(gaps > 0, _GAP_AT_REST * gaps, gaps - _BURIED * widest[capsules])
        np.minimum.at(least, (poses, links, owners[capsules]), kept)
        self._gaps = np.minimum(self._gaps, least.min(axis=0)[:, owners])
        self._least_gaps = np.minimum(self._least_gaps, (np.minimum(least[0], least[0] / 2))[:, owners])
        buried = legs[:, None] & (self._gaps < -2 * _BURIED * widest)
        self._ranges[buried], self._buried = -np.inf, buried[:, self.trunk[owners]].any(axis=1)
        wings = self.owners[self._triangles[:, 0]]
        poses, links, triangles = self._pierced(at_rest, self._links_of(None), np.arange(len(wings)))
        for link, triangle in zip(links[poses == 0], triangles[poses == 0], strict=True):
            self._sheet_ranges[link, wings == wings[triangle]] = -np.inf

    def _near(self, nodes: ChainNodes, links: Ints) -> tuple[Ints, Ints, Ints, Floats, Floats, Floats]:
        """For each near pair, return its pose and two links, the first's nearest point, the way out, and the gap."""
        middles = (nodes.centres[:, :-1] + nodes.centres[:, 1:]) / 2
        poses, rows, capsules = _within(middles[:, self._links[links]], middles[:, self._starts], self._ranges[links])
        return poses, links[rows], capsules, *self._nearest(nodes, poses, links[rows], capsules)

    def _nearest(
        self, nodes: ChainNodes, poses: Ints, links: Ints, capsules: Ints, whole: bool = True
    ) -> tuple[Floats, Floats, Floats]:
        """Measure from the `whole` of each link, or else from its start."""
        firsts, flat, before = self._starts[capsules], nodes.centres.reshape(-1, 3), poses * nodes.centres.shape[1]
        own, other = before + self._links[links], before + firsts
        ends = np.ascontiguousarray(flat.take([own, own + whole, other, other + 1], axis=0).swapaxes(1, 2))
        runs, other_runs, away = ends[1] - ends[0], ends[3] - ends[2], ends[0] - ends[2]
        along, fractions = _nearest_fractions(away, runs, other_runs)
        away += along * runs - fractions * other_runs
        distances = np.sqrt(_dots(away, away)) + 1e-9
        normals, radii = away / distances, self.radii.T.take(firsts, axis=1)
        across, deep, long = 1 / ((radii + fractions * (self.radii.T.take(firsts + 1, axis=1) - radii)) ** 2 + 1e-18)
        aside = np.minimum(_dots(normals, nodes.sides.reshape(-1, 3).take(other, axis=0).T) ** 2, 1)
        ahead = np.minimum(_dots(normals, other_runs) ** 2 / (_dots(other_runs, other_runs) + 1e-12), 1 - aside)
        gaps = distances - 1 / np.sqrt(aside * across + ahead * long + (1 - aside - ahead) * deep)
        return (ends[0] + along * runs).T, normals.T, gaps

    def _pierced(self, nodes: ChainNodes, links: Ints, triangles: Ints) -> tuple[Ints, Ints, Ints]:
        """Return the pose, the link and the triangle of each piercing."""
        if not len(triangles):
            return triangles, triangles, triangles
        starts, corners = nodes.centres[:, self._links[links]], nodes.centres[:, self._triangles[triangles]]
        runs = nodes.centres[:, self._links[links] + 1] - starts
        poses, rows, faces = _within(starts + runs / 2, corners.mean(axis=2), self._sheet_ranges[links][:, triangles])
        a, b, c = corners[poses, faces].swapaxes(0, 1)
        start, run, b, c = starts[poses, rows] - a, runs[poses, rows], b - a, c - a
        first, second = cross(run, c), cross(start, b)  # Möller and Trumbore's test
        u, v, along = np.array([dot(start, first), dot(run, second), dot(c, second)]) / (dot(b, first) + 1e-20)
        hit = np.min([u, v, 1 - u - v, along, 1 - along], axis=0) > -_MEMBRANE_MARGIN
        return poses[hit], links[rows[hit]], triangles[faces[hit]]


def _within(points: Floats, others: Floats, squared_ranges: Floats) -> tuple[Ints, Ints, Ints]:
    """Return the indices of the pairs of `points` (poses, n, 3) and `others` (poses, m, 3) that are in range (n, m)."""
    points, others = points - others[:, :1], others - others[:, :1]
    rows, columns = (
        np.ones((*points.shape[:2], 5), points.dtype),
        np.ones((len(others), 5, others.shape[1]), points.dtype),
    )
    rows[..., :3], rows[..., 3] = -2 * points, dot(points, points)
    columns[:, :3], columns[:, 4] = others.swapaxes(1, 2), dot(others, others)
    pairs = np.flatnonzero(rows @ columns < squared_ranges)
    lines = pairs // others.shape[1]
    poses = lines // points.shape[1]
    return poses, lines - poses * points.shape[1], pairs - lines * others.shape[1]


def _nearest_fractions(apart: Floats, runs: Floats, other_runs: Floats) -> tuple[Floats, Floats]:
    """Return how far along each of two segments (3, n) they are nearest. The first starts `apart` from the other."""
    own, other, both = _dots(runs, runs) + 1e-12, _dots(other_runs, other_runs) + 1e-12, _dots(runs, other_runs)
    ahead, other_ahead = _dots(runs, apart), _dots(other_runs, apart)
    along = _within_ends((both * other_ahead - other * ahead) / (1.0001 * own * other - both * both))
    fractions = _within_ends((both * along + other_ahead) / other)
    return _within_ends((both * fractions - ahead) / own), fractions


def _within_ends(fractions: Floats) -> Floats:
    return np.minimum(np.maximum(fractions, 0), 1)


def _dots(first: Floats, second: Floats) -> Floats:
    """Take dot products of columns (3, n), which is quicker than of rows."""
    products = first * second
    return np.asarray(products[0] + products[1] + products[2])


def _membranes(chains: list[Chain], firsts: Ints) -> Ints:
    """Return triangles (t, 3) of nodes between the ribs of each wing. `firsts` numbers each chain's first node."""
    ribs = [(c.parent, first) for c, first in zip(chains, firsts, strict=False) if c.role is ChainType.TRAILING]
    triangles = [
        np.add(corners, step)
        for wing in dict.fromkeys(wing for wing, _ in ribs)
        for a, b in pairwise(first for parent, first in ribs if parent == wing)
        for step in range(_NODES[ChainType.TRAILING] - 1)
        for corners in ((a, b, b + 1), (a, b + 1, a + 1))
    ]
    return np.array(triangles, int).reshape(-1, 3)


def _nodes(chain: Chain, skeleton: Skeleton) -> Floats:
    """Return rows of a centre, three radii, the joint that it follows, and how far along the chain it is."""
    along, profile = np.linspace(0, 1, _NODES.get(chain.role, _USUAL_NODES)), chain.profile
    jointed = chain.role in (ChainType.LEG, ChainType.ARM, ChainType.WING)
    if jointed:  # There is a node on each joint, where a folded limb sticks out, and one on each of the long bones.
        joints = fractions_along(chain.joints)
        along = np.append(np.union1d(joints[:-1], (joints[:-2] + joints[1:-1])[:3] / 2), 1)
    if chain.role is ChainType.LEG and profile.radii[0].max() < _SLENDER * chain.profile_length:
        along = np.union1d(along, _HIP)
    balls = sample(along, fractions_along(profile.points), np.column_stack([profile.points, profile.radii]))
    bones: Ints = np.searchsorted(fractions_along(chain.joints)[1:-1], along, "right")
    if not jointed:
        middles = (chain.joints[1:] + chain.joints[:-1]) / 2
        bones = (length(balls[:, None, :3] - middles) / length(np.diff(chain.joints, axis=0))).argmin(axis=1)
    return np.column_stack(
        [balls, balls[:, 3:].min(axis=1) * profile.squash, skeleton.chains[chain.name].start + bones, along]
    )
