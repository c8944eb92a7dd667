"""Repositions limbs so that they do not intersect the floor, the body or each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP, polyline
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.vectors import Floats, cross, dot, length

_CLEARANCE = 0.4  # This fraction of a limb's radius must stay clear of other limbs.
_SPHERES = 42
_TRIES = 60
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13]) % 1  # Irrational steps spread the attempts evenly.
_MIN_CLEARANCE = 0.015
_PIERCING = 0.05  # Piercing a membrane costs as much as an overlap of this depth.


@dataclass(frozen=True, eq=False)
class LimbCandidate:
    """A left limb is built by a function of several adjustments. With 0 for each, it follows its genes exactly."""

    grow: Callable[..., list[Chain]]
    adjustments: Sequence[tuple[float, float]]
    """Each argument of `grow` has a minimum and a maximum."""

    @cached_property
    def natural(self) -> list[Chain]:
        return self.grow(*[0.0] * len(self.adjustments))

    def adjusted(self, attempt: int) -> list[Chain]:
        """Build the limb with adjustments that are larger on later attempts."""
        if not attempt:
            return self.natural
        low, high = np.array(self.adjustments).T
        draws = low + (high - low) * (attempt * _STRIDES[: len(low)] % 1)
        return self.grow(*(draws * min(0.12 + 1.3 * attempt / _TRIES, 1)).tolist())


@dataclass(frozen=True, eq=False)
class _Occupancy:
    solids: SdfShapes
    spheres: Floats
    """These are spheres (n, 4) on the parts of its centre lines that lie outside the body."""
    links: Floats
    """These are the line segments (m, 2, 3) between the spheres."""
    sheet: Floats
    """These are the triangles (t, 3, 3) between a wing's ribs."""


def above_floor(chains: Sequence[Chain]) -> bool:
    return _sinking(chains) <= 0


class ClearanceSolver:
    """Tracks the occupied space on one side of a body while limbs are added one by one."""

    def __init__(self, middle: Sequence[Chain]) -> None:
        solids = [SdfShapes.of(chain.profile) for chain in middle]
        self._body = SdfShapes.joined(solids)
        tails = [_spheres(chain.profile.points, chain) for chain in middle if chain.role is ChainType.TAIL]
        tails = [spheres[solids[0].measure(spheres[:, :3])[0] > -0.25 * spheres[:, 3]] for spheres in tails]
        self._occupied: list[_Occupancy] = []
        self._spheres = np.concatenate([np.zeros((0, 4)), *tails])

    def evaluate(self, chains: Sequence[Chain]) -> tuple[_Occupancy, float]:
        """Return the space that a limb would occupy, and the depth of its intersections."""
        occupancy, depth = self._occupancy(chains)
        sinking = 0 if chains[0].role is ChainType.LEG else max(_sinking(chains), 0)
        return occupancy, depth + self._intrusion(occupancy) + 3 * sinking

    def occupy(self, occupancy: _Occupancy) -> None:
        self._occupied.append(occupancy)
        self._spheres = np.concatenate([self._spheres, occupancy.spheres])

    def _occupancy(self, chains: Sequence[Chain]) -> tuple[_Occupancy, float]:
        """Return the space that a limb occupies, and how deep it enters the body or crosses the sagittal plane."""
        poses = [[chain.profile.points for chain in chains], *_rest_lines(chains)]
        lines = [_spheres(points, chain) for pose in poses for points, chain in zip(pose, chains, strict=True)]
        spheres, sizes = np.concatenate(lines), [len(line) for line in lines]
        gaps, starts = self._body.measure(spheres[:, :3])[0], np.cumsum(sizes) - sizes
        shown, depth = np.ones(len(spheres), bool), 0.0
        for start in starts[:: len(chains)]:  # A limb's root is meant to be inside the body.
            root = slice(start, start + sizes[0])
            shown[root] = np.maximum.accumulate(gaps[root] > -0.1 * spheres[root, 3])
            emergence = spheres[root, :3][shown[root].argmax()]
            gaps[root] += np.maximum(2 * spheres[root, 3] - length(spheres[root, :3] - emergence), 0)
            depth += 0 if shown[root].any() else _PIERCING
        across_midline = np.maximum(0.75 * spheres[:, 3], _MIN_CLEARANCE) - spheres[:, 0]
        needs = np.maximum(0.08 * spheres[:, 3] - gaps, across_midline)
        linked = shown.copy()
        linked[starts[1:] - 1] = False
        links = np.stack([spheres[:-1, :3], spheres[1:, :3]], axis=1)[linked[:-1]]
        sheets = [rib_sheet(np.array(pose[1:])) for pose in poses if chains[0].role is ChainType.WING]
        solids = SdfShapes.of(chains[0].profile)
        if chains[0].role is ChainType.ARM:
            solids = SdfShapes.joined([solids, *(SdfShapes.of(finger.profile) for finger in chains[1:])])
        occupancy = _Occupancy(solids, spheres[shown], links, np.concatenate([np.zeros((0, 3, 3)), *sheets]))
        return occupancy, depth + float(needs[shown].max(initial=0))

    def _intrusion(self, occupancy: _Occupancy) -> float:
        """Return how deeply a limb and the earlier limbs intersect."""
        depth = _overlap(self._spheres, occupancy.solids)
        if self._occupied:
            depth += _overlap(occupancy.spheres, SdfShapes.joined([other.solids for other in self._occupied]))
        for other in self._occupied:
            depth += _PIERCING * (pierces(occupancy.links, other.sheet) or pierces(other.links, occupancy.sheet))
        return depth


def place_limbs(middle: Sequence[Chain], *sides: Sequence[LimbCandidate]) -> list[list[list[Chain]]]:
    """Give each limb of each side the first adjustment that is clear, or else the one that intersects least.

    The two limbs of an asymmetric pair always get the same adjustment.
    """
    solvers, fitted = [ClearanceSolver(middle) for _ in sides], []
    for pair in zip(*sides, strict=True):
        tried = []
        for attempt in range(_TRIES):
            adjusted = [limb.adjusted(attempt) for limb in pair]
            occupancies, depths = zip(*map(ClearanceSolver.evaluate, solvers, adjusted), strict=True)
            tried.append((sum(depths), adjusted, occupancies))
            if sum(depths) <= 0:
                break
        _, adjusted, occupancies = min(tried, key=lambda entry: entry[0])
        for clearance, occupancy in zip(solvers, occupancies, strict=True):
            clearance.occupy(occupancy)
        fitted.append(adjusted)
    return [[adjusted[side] for adjusted in fitted] for side in range(len(sides))]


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


def _overlap(spheres: Floats, solids: SdfShapes) -> float:
    low, high = solids.boxes
    reach = spheres[:, 3:] + _MIN_CLEARANCE
    near = ((spheres[:, :3] + reach > low.min(axis=0)) & (spheres[:, :3] - reach < high.max(axis=0))).all(axis=1)
    spheres = spheres[near]
    if not len(spheres):
        return 0.0
    needs = np.maximum(_CLEARANCE * spheres[:, 3], _MIN_CLEARANCE) - solids.measure(spheres[:, :3])[0]
    return float(needs.max(initial=0))


def _sinking(chains: Sequence[Chain]) -> float:
    first = chains[0].profile
    allowed = min(FLOOR_GAP, first.points[0, 1] - 1.3 * first.radii.max())  # The limb's root may lie on the floor.
    lowest = [(chain.balls[:, 1] - chain.balls[:, 3]).min() for chain in chains]
    return float(
        allowed - min(*lowest, *(points[:, 1].min() for pose in _rest_lines(chains) for points in pose), np.inf)
    )


def _rest_lines(chains: Sequence[Chain]) -> list[list[Floats]]:
    """Return a limb's centre lines at rest, or nothing if it rests in its bind pose."""
    lines: list[Floats] = []
    for chain in chains:
        if chain.rest_axes is None:
            return []
        start = lines[0][chain.parent_segment + 1] if lines else chain.joints[0]
        joints = polyline(start, chain.rest_axes[:, 0] * length(np.diff(chain.joints, axis=0))[:, None])
        lines.append(_resampling(len(joints), len(chain.profile.points)) @ joints)
    return [lines]


def _spheres(points: Floats, chain: Chain) -> Floats:
    """Return closely spaced spheres (n, 4) along the chain's tube."""
    steps = 2 if chain.role is ChainType.TRAILING else max(_SPHERES // len(points), 2)
    rows = np.column_stack([points, chain.profile.radii.min(axis=1)])
    return _resampling(len(rows), (len(rows) - 1) * steps + 1) @ rows


@cache
def _resampling(rows: int, wanted: int) -> Floats:
    fractions: Floats = np.maximum(1 - np.abs(np.linspace(0, rows - 1, wanted)[:, None] - np.arange(rows)), 0)
    return fractions
