"""Measures how deeply a limb intersects the floor, the body and the limbs that are already placed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.floor import resampling, rest_lines, sinking_depth
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import rotation
from beastwright.core.anatomy.layout.overlaps import (
    MIN_CLEARANCE,
    BoxCorners,
    ClearSpheres,
    boxes_meet,
    corners_of,
    depth_in,
    greatest,
    overlap,
)
from beastwright.core.vectors import MIRROR, Floats, cross, dot, length

_SPHERES, _STEM_POINTS = 42, 150
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE)
_NO_POINTS: Floats = np.zeros((0, 3))
_PIERCING = 0.05  # Piercing a membrane costs as much as an overlap of this depth.


@dataclass(frozen=True, eq=False)
class Occupancy:
    chains: Sequence[Chain]
    poses: Sequence[Sequence[Floats]]
    """Each pose has a centre line for each chain."""
    lines: Sequence[Floats]
    """These are spheres (n, 4) along each of those lines."""
    shown: NDArray[np.bool_]
    """This says which of them lie outside the body."""
    spheres: Floats
    """These are the ones that do."""
    stem: Floats
    """A crowded limb's root may touch others, but these points (k, 3) of its centre line may not lie inside them."""

    @cached_property
    def solids(self) -> SdfShapes:
        solid = self.chains if self.chains[0].role in (ChainType.ARM, ChainType.NECK) else self.chains[:1]
        return SdfShapes.joined([SdfShapes.of(chain.profile) for chain in solid])

    @cached_property
    def links(self) -> Floats:
        """Return the line segments (m, 2, 3) between the spheres."""
        centres, linked = np.concatenate(self.lines)[:, :3], self.shown.copy()
        linked[np.cumsum([len(line) for line in self.lines]) - 1] = False
        links: Floats = np.stack([centres[:-1], centres[1:]], axis=1)[linked[:-1]]
        return links

    @cached_property
    def sheet(self) -> Floats | None:
        """Return the triangles (t, 3, 3) between a wing's ribs."""
        if self.chains[0].role is not ChainType.WING:
            return None
        return np.concatenate([rib_sheet(np.array(pose[1:])) for pose in self.poses])

    @cached_property
    def reach(self) -> ClearSpheres:
        return ClearSpheres.of(self.spheres)

    @cached_property
    def box(self) -> BoxCorners:
        """Return the box round all that it could touch."""
        corners = [*self.reach.box, *corners_of(self.solids)] if len(self.spheres) else [*corners_of(self.solids)]
        if self.sheet is not None and len(self.sheet):
            corners += [self.sheet.min(axis=(0, 1)).tolist(), self.sheet.max(axis=(0, 1)).tolist()]
        return list(map(min, *corners)), list(map(max, *corners))

    def pierces(self, other: "Occupancy") -> bool:
        return other.sheet is not None and pierces(self.links, other.sheet)


class ClearanceSolver:
    """Tracks the occupied space on one side of a body while limbs are added one by one."""

    def __init__(self, middle: Sequence[Chain]) -> None:
        solids = [SdfShapes.of(chain.profile) for chain in middle]
        self._body = SdfShapes.joined(solids)
        self._solids = list(zip(middle, solids, strict=True))
        tails = {chain.name: _spheres(chain.profile.points, chain) for chain in middle if chain.role is ChainType.TAIL}
        self._tails = {
            name: ClearSpheres.of(rows[solids[0].distance(rows[:, :3]) > -0.25 * rows[:, 3]])
            for name, rows in tails.items()
        }
        self._occupied: list[Occupancy] = []

    def evaluate(
        self, chains: Sequence[Chain], crowded: float, lying: bool, limit: float
    ) -> tuple[Occupancy | None, float]:
        """Return the space that a limb would occupy, and the depth of its intersections.

        It stops with no space once the depth is known to reach `limit`.
        """
        at_rest = rest_lines(chains)
        sinking = 0 if chains[0].role is ChainType.LEG or lying else 3 * max(sinking_depth(chains, at_rest), 0)
        if sinking >= limit:
            return None, sinking
        occupancy, depth = self._occupancy(chains, at_rest, crowded)
        intrusion, intrusions = 0.0, self._intrusions(occupancy)
        while (total := depth + intrusion + sinking) < limit:
            if (further := next(intrusions, None)) is None:
                return occupancy, total
            intrusion += further
        return None, total

    def occupy(self, occupancy: Occupancy) -> None:
        self._occupied.append(occupancy)

    def crosses(self, occupancy: Occupancy) -> bool:
        """Return whether a limb's centre line is in other flesh or a wing, or another's is in it."""
        own = np.concatenate([occupancy.spheres[:, :3], occupancy.stem])
        return depth_in(own, self._body, 0) > 0 or any(
            depth_in(own, other.solids)
            or depth_in(np.concatenate([other.spheres[:, :3], other.stem]), occupancy.solids)
            or occupancy.pierces(other)
            or other.pierces(occupancy)
            for other in self._occupied
            if boxes_meet(other.box, occupancy.box)
        )

    def _occupancy(self, chains: Sequence[Chain], at_rest: list[Floats], crowded: float) -> tuple[Occupancy, float]:
        """Return the space that a limb occupies, and how deep it enters the body or crosses the sagittal plane."""
        poses = [[chain.profile.points for chain in chains], *([at_rest] if at_rest else [])]
        lines = [_spheres(points, chain) for pose in poses for points, chain in zip(pose, chains, strict=True)]
        spheres, count = np.concatenate(lines), len(lines[0])
        centres, radii = spheres[:, :3], spheres[:, 3]
        gaps, shown, depth = self._body.distance(centres), np.ones(len(spheres), bool), 0.0
        for start in range(0, len(spheres), len(spheres) // len(poses)):  # A limb's root is meant to be in the body.
            root = slice(start, start + count)
            outside = gaps[root] > -0.1 * radii[root]
            first = int(outside.argmax())
            gaps[root] += np.maximum(2 * radii[root] - length(centres[root] - centres[start + first]), 0)
            depth += 0 if outside[first] or crowded else _PIERCING
            shown[start : start + max(first if outside[first] else count, round(crowded * count))] = False
        needs = 0.08 * radii - gaps
        if chains[0].side:
            needs = np.maximum(needs, np.maximum(0.75 * radii, MIN_CLEARANCE) - centres[:, 0])
        stem, buried = _NO_POINTS, 0.0
        if crowded and chains[0].role is not ChainType.NECK:  # Necks share their skin for some way.
            stem, buried = self._stem(chains[0])
        occupancy = Occupancy(chains, poses, lines, shown, spheres.compress(shown, 0), stem)
        return occupancy, depth + buried + greatest(needs[shown])

    def _stem(self, limb: Chain) -> tuple[Floats, float]:
        """Return a limb's centre line from where it leaves its carrier, and its depth in the body and its twin."""
        line = resampling(len(limb.profile.points), _STEM_POINTS).dot(limb.profile.points)
        carriers = [solid for chain, solid in self._solids if chain.role not in _LIMBS or chain.name == limb.parent]
        gaps = (self._body if len(carriers) == len(self._solids) else SdfShapes.joined(carriers)).distance(line)
        first = int((gaps > 0).argmax())
        if not gaps[first] > 0:
            return _NO_POINTS, 2 * _PIERCING
        buried = self._depth_at_rest(line, limb)
        line = line[first:]
        buried += greatest(-gaps[first:]) if len(carriers) == len(self._solids) else depth_in(line, self._body, 0)
        return line, buried + (depth_in(line * MIRROR, SdfShapes.of(limb.profile)) if limb.side else 0.0)

    def _depth_at_rest(self, line: Floats, limb: Chain) -> float:
        """Return how deeply a limb's centre line enters the body again once a jaw is shut. A jaw is bound open."""
        depth, box = 0.0, corners_of(SdfShapes.of(limb.profile))
        for jaw, solid in self._solids:
            if jaw.role is ChainType.JAW and (jaw.parent == limb.parent or boxes_meet(box, corners_of(solid))):
                others = [
                    solids
                    for chain, solids in self._solids
                    if chain is not jaw and (chain.role not in _LIMBS or chain.name == limb.parent)
                ]
                opening = rotation(jaw.profile.side_axis, jaw.gape, jaw.joints[0])
                gaps = np.minimum(solid.distance(opening.point(line)), SdfShapes.joined(others).distance(line))
                depth += greatest(-gaps[np.maximum.accumulate(gaps > 0)])
        return depth

    def _intrusions(self, occupancy: Occupancy) -> Iterator[float]:
        """Yield the depths by which a limb and the earlier limbs intersect, or a tail that is not its host."""
        near = [other for other in self._occupied if boxes_meet(other.box, occupancy.box)]
        tails = [reach for name, reach in self._tails.items() if name != occupancy.chains[0].parent]
        yield overlap([*tails, *(other.reach for other in near)], occupancy.solids)
        if near:
            yield overlap([occupancy.reach], SdfShapes.joined([other.solids for other in near]))
        for other in near:
            yield depth_in(other.stem, occupancy.solids) + depth_in(occupancy.stem, other.solids)
            yield _PIERCING * (occupancy.pierces(other) or other.pierces(occupancy))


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


def _spheres(points: Floats, chain: Chain) -> Floats:
    """Return closely spaced spheres (n, 4) along the chain's tube."""
    steps = 2 if chain.role is ChainType.TRAILING else max(_SPHERES // len(points), 2)
    rows, radii = np.empty((len(points), 4)), chain.profile.radii
    rows[:, :3], rows[:, 3] = points, np.minimum(radii[:, 0], radii[:, 1])
    spheres: Floats = resampling(len(rows), (len(rows) - 1) * steps + 1).dot(rows)
    return spheres
