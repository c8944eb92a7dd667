"""Repositions limbs so that they do not intersect the floor, the body or each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.floor import resampling, rest_lines, sinking_depth
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.sockets import Candidate, Growth
from beastwright.core.vectors import Floats, cross, dot, length

_CLEARANCE = 0.4  # This fraction of a limb's radius must stay clear of other limbs.
_SPHERES, _STEM_POINTS = 42, 150
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13]) % 1  # Irrational steps spread the attempts evenly.
_MIN_CLEARANCE = 0.015
_MAY_LIE = (ChainType.TAIL, ChainType.TENTACLE, ChainType.APPENDAGE)  # These find the floor for themselves.
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE)
_PIERCING = 0.05  # Piercing a membrane costs as much as an overlap of this depth.


def _adjusted(candidate: Candidate, attempt: int) -> Growth:
    """Grow the part with adjustments that are larger on later attempts."""
    if not attempt:
        return candidate.natural
    low, high = np.array(candidate.adjustments).T
    draws = low + (high - low) * (attempt * _STRIDES[: len(low)] % 1)
    return candidate.grow(*(draws * min(0.12 + 1.3 * attempt / candidate.attempts, 1)).tolist())


@dataclass(frozen=True, eq=False)
class _Occupancy:
    solids: SdfShapes
    spheres: Floats
    """These are spheres (n, 4) on the parts of its centre lines that lie outside the body."""
    links: Floats
    """These are the line segments (m, 2, 3) between the spheres."""
    sheet: Floats
    """These are the triangles (t, 3, 3) between a wing's ribs."""
    stem: Floats
    """A crowded limb's root may touch others, but these points (k, 3) of its centre line may not lie inside them."""

    @cached_property
    def box(self) -> Floats:
        """Return the low and high corners (2, 3) of all that it could touch."""
        reach = self.spheres[:, 3:] + _MIN_CLEARANCE
        points = np.vstack([*self.solids.boxes, self.spheres[:, :3] - reach, self.spheres[:, :3] + reach, *self.sheet])
        return np.array([points.min(axis=0), points.max(axis=0)])


class ClearanceSolver:
    """Tracks the occupied space on one side of a body while limbs are added one by one."""

    def __init__(self, middle: Sequence[Chain]) -> None:
        solids = [SdfShapes.of(chain.profile) for chain in middle]
        self._body = SdfShapes.joined(solids)
        self._solids = list(zip(middle, solids, strict=True))
        tails = {chain.name: _spheres(chain.profile.points, chain) for chain in middle if chain.role is ChainType.TAIL}
        self._tails = {
            name: rows[solids[0].measure(rows[:, :3])[0] > -0.25 * rows[:, 3]] for name, rows in tails.items()
        }
        self._occupied: list[_Occupancy] = []

    def evaluate(self, chains: Sequence[Chain], crowded: float, lying: bool) -> tuple[_Occupancy, float]:
        """Return the space that a limb would occupy, and the depth of its intersections."""
        occupancy, depth = self._occupancy(chains, crowded)
        sinking = 0 if chains[0].role is ChainType.LEG or lying else max(sinking_depth(chains), 0)
        return occupancy, depth + self._intrusion(occupancy, chains[0].parent) + 3 * sinking

    def occupy(self, occupancy: _Occupancy) -> None:
        self._occupied.append(occupancy)

    def _occupancy(self, chains: Sequence[Chain], crowded: float) -> tuple[_Occupancy, float]:
        """Return the space that a limb occupies, and how deep it enters the body or crosses the sagittal plane."""
        poses = [[chain.profile.points for chain in chains], *rest_lines(chains)]
        lines = [_spheres(points, chain) for pose in poses for points, chain in zip(pose, chains, strict=True)]
        spheres, sizes = np.concatenate(lines), [len(line) for line in lines]
        gaps, starts = self._body.measure(spheres[:, :3])[0], np.cumsum(sizes) - sizes
        shown, depth = np.ones(len(spheres), bool), 0.0
        for start in starts[:: len(chains)]:  # A limb's root is meant to be inside the body.
            root = slice(start, start + sizes[0])
            shown[root] = np.maximum.accumulate(gaps[root] > -0.1 * spheres[root, 3])
            emergence = spheres[root, :3][shown[root].argmax()]
            gaps[root] += np.maximum(2 * spheres[root, 3] - length(spheres[root, :3] - emergence), 0)
            depth += 0 if shown[root].any() or crowded else _PIERCING
            shown[start : start + round(crowded * sizes[0])] = False
        across_midline = np.maximum(0.75 * spheres[:, 3], _MIN_CLEARANCE) - spheres[:, 0]
        needs = np.maximum(0.08 * spheres[:, 3] - gaps, across_midline if chains[0].side else -np.inf)
        linked = shown.copy()
        linked[starts[1:] - 1] = False
        links = np.stack([spheres[:-1, :3], spheres[1:, :3]], axis=1)[linked[:-1]]
        sheets = [rib_sheet(np.array(pose[1:])) for pose in poses if chains[0].role is ChainType.WING]
        solids = SdfShapes.of(chains[0].profile)
        if chains[0].role in (ChainType.ARM, ChainType.NECK):
            solids = SdfShapes.joined([solids, *(SdfShapes.of(chain.profile) for chain in chains[1:])])
        stem: Floats = np.zeros((0, 3))
        buried = 0.0
        if crowded and chains[0].role is not ChainType.NECK:  # Necks share their skin for some way.
            stem, buried = self._stem(chains[0])
        occupancy = _Occupancy(solids, spheres[shown], links, np.concatenate([np.zeros((0, 3, 3)), *sheets]), stem)
        return occupancy, depth + buried + float(needs[shown].max(initial=0))

    def _stem(self, limb: Chain) -> tuple[Floats, float]:
        """Return a limb's centre line from where it leaves its carrier, and its depth in the body and its twin."""
        line = resampling(len(limb.profile.points), _STEM_POINTS) @ limb.profile.points
        carriers = [solid for chain, solid in self._solids if chain.role not in _LIMBS or chain.name == limb.parent]
        line = line[np.maximum.accumulate(SdfShapes.joined(carriers).measure(line)[0] > 0)]
        if not len(line):
            return line, 2 * _PIERCING
        twin = _depth_in(line * (-1, 1, 1), SdfShapes.of(limb.profile)) if limb.side else 0.0
        return line, _depth_in(line, self._body, 0) + twin

    def _intrusion(self, occupancy: _Occupancy, host: str | None) -> float:
        """Return how deeply a limb and the earlier limbs intersect, or a tail that is not its host."""
        low, high = occupancy.box
        near = [other for other in self._occupied if (other.box[0] < high).all() and (other.box[1] > low).all()]
        tails = [spheres for name, spheres in self._tails.items() if name != host]
        depth = _overlap(
            np.concatenate([np.zeros((0, 4)), *tails, *(other.spheres for other in near)]), occupancy.solids
        )
        if near:
            depth += _overlap(occupancy.spheres, SdfShapes.joined([other.solids for other in near]))
        for other in near:
            depth += _depth_in(other.stem, occupancy.solids) + _depth_in(occupancy.stem, other.solids)
            depth += _PIERCING * (pierces(occupancy.links, other.sheet) or pierces(other.links, occupancy.sheet))
        return depth


def place_limbs(placed: Sequence[Sequence[Chain]], sides: Sequence[Sequence[Candidate]]) -> list[list[Growth]]:
    """Give each part the first adjustment that is clear, or else the one that intersects least.

    The arguments and the result have an entry for each side. The two limbs of an asymmetric pair always get the same
    adjustment.
    """
    solvers, fitted = [ClearanceSolver(chains) for chains in placed], []
    for pair in zip(*sides, strict=True):
        tried = []
        for attempt in range(pair[0].attempts):
            grown = [_adjusted(candidate, attempt) for candidate in pair]
            lying = pair[0].crowded > 0 and grown[0].chains[0].role in _MAY_LIE
            results = [
                solver.evaluate(each.chains, pair[0].crowded, lying)
                for solver, each in zip(solvers, grown, strict=True)
            ]
            tried.append((sum(depth for _, depth in results), grown, [occupancy for occupancy, _ in results]))
            if tried[-1][0] <= 0:
                break
        _, grown, occupancies = min(tried, key=lambda entry: entry[0])
        for solver, occupancy in zip(solvers, occupancies, strict=True):
            solver.occupy(occupancy)
        fitted.append(grown)
    return [[grown[side] for grown in fitted] for side in range(len(sides))]


def rib_sheet(ribs: Floats) -> Floats:
    """Return triangles (t, 3, 3) that span the ribs (r, points, 3) of a wing."""
    grid = ribs[:, :: ribs.shape[1] // 2]
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def pierces(links: Floats, sheet: Floats) -> bool:
    """Return whether any of the segments (m, 2, 3) passes through any of the triangles (t, 3, 3)."""
    if not len(sheet):
        return False
    low, high = sheet.min(axis=(0, 1)), sheet.max(axis=(0, 1))
    links = links[((links.max(axis=1) >= low) & (links.min(axis=1) <= high)).all(axis=1)]
    a, b, c = sheet.swapaxes(0, 1)
    normals = cross(b - a, c - a)
    heights = links @ normals.T - dot(a, normals)
    line, face = np.nonzero(heights[:, 0] * heights[:, 1] < 0)
    before, after = heights[line, :, face].T
    hits = links[line, 0] + (links[line, 1] - links[line, 0]) * (before / (before - after))[:, None]
    corners = sheet[face] - hits[:, None]
    return bool((dot(cross(corners, corners[:, [1, 2, 0]]), normals[face, None]) >= 0).all(axis=1).any())


def _depth_in(points: Floats, solids: SdfShapes, margin: float = 0.2 * _MIN_CLEARANCE) -> float:
    return float((margin - solids.measure(points)[0]).max(initial=0)) if len(points) else 0.0


def _overlap(spheres: Floats, solids: SdfShapes) -> float:
    low, high = solids.boxes
    reach = spheres[:, 3:] + _MIN_CLEARANCE
    near = ((spheres[:, :3] + reach > low.min(axis=0)) & (spheres[:, :3] - reach < high.max(axis=0))).all(axis=1)
    spheres = spheres[near]
    if not len(spheres):
        return 0.0
    needs = np.maximum(_CLEARANCE * spheres[:, 3], _MIN_CLEARANCE) - solids.measure(spheres[:, :3])[0]
    return float(needs.max(initial=0))


def _spheres(points: Floats, chain: Chain) -> Floats:
    """Return closely spaced spheres (n, 4) along the chain's tube."""
    steps = 2 if chain.role is ChainType.TRAILING else max(_SPHERES // len(points), 2)
    rows = np.column_stack([points, chain.profile.radii.min(axis=1)])
    return resampling(len(rows), (len(rows) - 1) * steps + 1) @ rows
