"""Repositions limbs so that they do not intersect the floor, the body or each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP, walk
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.vectors import Floats, cross, dot, length

_ELBOW_ROOM = 0.4  # This fraction of a limb's radius must stay clear of other limbs.
_BEADS = 42
_TRIES = 60
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13]) % 1  # Irrational steps spread the attempts evenly.
_LEAST_ROOM = 0.015
_PIERCING = 0.05  # Piercing a membrane costs as much as an overlap of this depth.


@dataclass(frozen=True, eq=False)
class LimbCandidate:
    """A left limb is built by a function of several adjustments. With 0 for each, it follows its genes exactly."""

    grow: Callable[..., list[Chain]]
    give: Sequence[tuple[float, float]]
    """Each argument of `grow` has a minimum and a maximum."""

    @cached_property
    def natural(self) -> list[Chain]:
        return self.grow(*[0.0] * len(self.give))

    def held(self, attempt: int) -> list[Chain]:
        """Build the limb with adjustments that are larger on later attempts."""
        if not attempt:
            return self.natural
        low, high = np.array(self.give).T
        draws = low + (high - low) * (attempt * _STRIDES[: len(low)] % 1)
        return self.grow(*(draws * min(0.12 + 1.3 * attempt / _TRIES, 1)).tolist())


@dataclass(frozen=True, eq=False)
class _Occupancy:
    solids: SdfShapes
    beads: Floats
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
        solids = [SdfShapes.of(chain.flesh) for chain in middle]
        self._body = SdfShapes.joined(solids)
        tails = [_beads(chain.flesh.points, chain) for chain in middle if chain.role is ChainType.TAIL]
        tails = [beads[solids[0].measure(beads[:, :3])[0] > -0.25 * beads[:, 3]] for beads in tails]
        self._claims: list[_Occupancy] = []
        self._beads = np.concatenate([np.zeros((0, 4)), *tails])

    def trial(self, chains: Sequence[Chain]) -> tuple[_Occupancy, float]:
        """Return the space that a limb would occupy, and the depth of its intersections."""
        claim, depth = self._claim(chains)
        sinking = 0 if chains[0].role is ChainType.LEG else max(_sinking(chains), 0)
        return claim, depth + self._intrusion(claim) + 3 * sinking

    def take(self, claim: _Occupancy) -> None:
        self._claims.append(claim)
        self._beads = np.concatenate([self._beads, claim.beads])

    def _claim(self, chains: Sequence[Chain]) -> tuple[_Occupancy, float]:
        """Return the space that a limb occupies, and how deep it enters the body or crosses the sagittal plane."""
        poses = [[chain.flesh.points for chain in chains], *_at_ease(chains)]
        lines = [_beads(points, chain) for pose in poses for points, chain in zip(pose, chains, strict=True)]
        beads, sizes = np.concatenate(lines), [len(line) for line in lines]
        gaps, starts = self._body.measure(beads[:, :3])[0], np.cumsum(sizes) - sizes
        shown, depth = np.ones(len(beads), bool), 0.0
        for start in starts[:: len(chains)]:  # A limb's root is meant to be inside the body.
            root = slice(start, start + sizes[0])
            shown[root] = np.maximum.accumulate(gaps[root] > -0.1 * beads[root, 3])
            gaps[root] += np.maximum(
                2 * beads[root, 3] - length(beads[root, :3] - beads[root, :3][shown[root].argmax()]), 0
            )
            depth += 0 if shown[root].any() else _PIERCING
        needs = np.maximum(0.08 * beads[:, 3] - gaps, np.maximum(0.75 * beads[:, 3], _LEAST_ROOM) - beads[:, 0])
        linked = shown.copy()
        linked[starts[1:] - 1] = False
        links = np.stack([beads[:-1, :3], beads[1:, :3]], axis=1)[linked[:-1]]
        sheets = [rib_sheet(np.array(pose[1:])) for pose in poses if chains[0].role is ChainType.WING]
        solids = SdfShapes.of(chains[0].flesh)
        if chains[0].role is ChainType.ARM:
            solids = SdfShapes.joined([solids, *(SdfShapes.of(finger.flesh) for finger in chains[1:])])
        claim = _Occupancy(solids, beads[shown], links, np.concatenate([np.zeros((0, 3, 3)), *sheets]))
        return claim, depth + float(needs[shown].max(initial=0))

    def _intrusion(self, claim: _Occupancy) -> float:
        """Return how deeply a limb and the earlier limbs intersect."""
        depth = _overlap(self._beads, claim.solids)
        if self._claims:
            depth += _overlap(claim.beads, SdfShapes.joined([other.solids for other in self._claims]))
        for other in self._claims:
            depth += _PIERCING * (pierces(claim.links, other.sheet) or pierces(other.links, claim.sheet))
        return depth


def fit(middle: Sequence[Chain], *sides: Sequence[LimbCandidate]) -> list[list[list[Chain]]]:
    """Give each limb of each side the first adjustment that is clear, or else the one that intersects least.

    The two limbs of an asymmetric pair always get the same adjustment.
    """
    rooms, fitted = [ClearanceSolver(middle) for _ in sides], []
    for pair in zip(*sides, strict=True):
        tried = []
        for attempt in range(_TRIES):
            held = [limb.held(attempt) for limb in pair]
            claims, depths = zip(*map(ClearanceSolver.trial, rooms, held), strict=True)
            tried.append((sum(depths), held, claims))
            if sum(depths) <= 0:
                break
        _, held, claims = min(tried, key=lambda entry: entry[0])
        for room, claim in zip(rooms, claims, strict=True):
            room.take(claim)
        fitted.append(held)
    return [[held[side] for held in fitted] for side in range(len(sides))]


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


def _overlap(beads: Floats, solids: SdfShapes) -> float:
    low, high = solids.boxes
    reach = beads[:, 3:] + _LEAST_ROOM
    beads = beads[((beads[:, :3] + reach > low.min(axis=0)) & (beads[:, :3] - reach < high.max(axis=0))).all(axis=1)]
    if not len(beads):
        return 0.0
    needs = np.maximum(_ELBOW_ROOM * beads[:, 3], _LEAST_ROOM) - solids.measure(beads[:, :3])[0]
    return float(needs.max(initial=0))


def _sinking(chains: Sequence[Chain]) -> float:
    first = chains[0].flesh
    allowed = min(FLOOR_GAP, first.points[0, 1] - 1.3 * first.radii.max())  # The limb's root may lie on the floor.
    lowest = [(chain.balls[:, 1] - chain.balls[:, 3]).min() for chain in chains]
    return float(allowed - min(*lowest, *(points[:, 1].min() for pose in _at_ease(chains) for points in pose), np.inf))


def _at_ease(chains: Sequence[Chain]) -> list[list[Floats]]:
    """Return a limb's centre lines at rest, or nothing if it rests in its bind pose."""
    lines: list[Floats] = []
    for chain in chains:
        if chain.at_ease is None:
            return []
        start = lines[0][chain.parent_segment + 1] if lines else chain.joints[0]
        joints = walk(start, chain.at_ease[:, 0] * length(np.diff(chain.joints, axis=0))[:, None])
        lines.append(_resampling(len(joints), len(chain.flesh.points)) @ joints)
    return [lines]


def _beads(points: Floats, chain: Chain) -> Floats:
    """Return closely spaced spheres (n, 4) along the chain's tube."""
    steps = 2 if chain.role is ChainType.TRAILING else max(_BEADS // len(points), 2)
    rows = np.column_stack([points, chain.flesh.radii.min(axis=1)])
    return _resampling(len(rows), (len(rows) - 1) * steps + 1) @ rows


@cache
def _resampling(rows: int, wanted: int) -> Floats:
    shares: Floats = np.maximum(1 - np.abs(np.linspace(0, rows - 1, wanted)[:, None] - np.arange(rows)), 0)
    return shares
