"""Finds where arms, wings, tails and tentacles pass through the rest of the body."""

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, dot, fractions_along, length, sample, unit
from beastwright.rig.quaternions import rotate
from beastwright.rig.skeleton import Skeleton, WorldPose

_MOVED = (ChainType.ARM, ChainType.WING, ChainType.TENTACLE, ChainType.APPENDAGE, ChainType.TAIL)
_SOLID = (ChainType.SPINE, ChainType.TORSO, ChainType.NECK, ChainType.HEAD, ChainType.LEG, ChainType.LOBE, *_MOVED)
_BEADS, _RIB_BEADS = 9, 4
_ROOT = 0.2  # This much of a limb is in the flesh of what carries it.
_ROOM, _ROOM_AT_REST = 1.25, 0.85  # A limb keeps this far from an axis: against the radius there, or its rest distance.


class LimbOverlaps:
    """Each chain is a string of beads. A limb's beads are kept out of the capsules between those of the others."""

    def __init__(self, body: Body, skeleton: Skeleton, at_rest: WorldPose) -> None:
        """Whatever is near in the pose `at_rest` (1, ...) may stay as near."""
        limbs = {chain.name: chain.name for chain in body.chains if chain.role in _SOLID}
        limbs |= {c.name: c.parent for c in body.chains if c.role is ChainType.TRAILING and c.parent}
        chains = [chain for chain in body.chains if chain.name in limbs]
        tables = [_beads(chain, skeleton) for chain in chains]
        table, counts = np.vstack(tables), [len(each) for each in tables]
        owners = np.repeat([body.index[limbs[chain.name]] for chain in chains], counts)
        self._joints, radii, along = table[:, 4].astype(int), table[:, 3], table[:, 5]
        self._offsets = table[:, :3] - skeleton.positions[self._joints]
        moved = np.array([chain.role in _MOVED for chain in body.chains])[owners]
        self._points, self._starts = np.flatnonzero(moved & (along > _ROOT)), np.flatnonzero(along < 1)
        self._room = _ROOM * np.maximum(radii[self._starts], radii[self._starts + 1]) + radii[self._points, None] / 2
        self._room[owners[self._points, None] == owners[self._starts]] = 0
        self._room = np.minimum(self._room, _ROOM_AT_REST * np.sqrt(self._nearest(at_rest)[1][0]))
        self._limbs = {body.chains[each].name: owners[self._points] == each for each in np.unique(owners[moved])}

    def find(self, world_pose: WorldPose, least: float) -> dict[str, tuple[Floats, Floats]]:
        """For each limb that is deeper than `least` in other flesh, return its worst point and the way out for that.

        Both are (samples, 3).
        """
        beads, squares, fractions = self._nearest(world_pose)
        depths, samples, found = self._room - np.sqrt(squares), np.arange(len(beads)), {}
        deepest = depths.max(axis=2, initial=0)
        for name, own in self._limbs.items():
            if deepest[:, own].max() > least:
                worst = (deepest * own).argmax(axis=1)
                capsules = depths[samples, worst].argmax(axis=1)
                starts, ends = (beads[samples, self._starts[capsules] + end] for end in (0, 1))
                points = beads[samples, self._points[worst]]
                away = points - starts - fractions[samples, worst, capsules, None] * (ends - starts)
                found[name] = points, unit(away) * (deepest * own).max(axis=1)[:, None]
        return found

    def _nearest(self, world_pose: WorldPose) -> tuple[Floats, Floats, Floats]:
        """Return the beads, and (samples, points, capsules) the squared distances and how far along each is least."""
        beads = world_pose.positions[:, self._joints] + rotate(world_pose.rotations[:, self._joints], self._offsets)
        points, starts = beads[:, self._points], beads[:, self._starts]
        steps = beads[:, self._starts + 1] - starts
        ahead, sizes = points @ steps.swapaxes(1, 2) - dot(starts, steps)[:, None], dot(steps, steps)[:, None] + 1e-12
        fractions = np.clip(ahead / sizes, 0, 1)
        squares = dot(points, points)[..., None] - 2 * points @ starts.swapaxes(1, 2) + dot(starts, starts)[:, None]
        return beads, np.maximum(squares - fractions * (2 * ahead - fractions * sizes), 0), fractions


def _beads(chain: Chain, skeleton: Skeleton) -> Floats:
    """Return rows of a centre, a radius, the joint that it follows, and how far along the chain it is."""
    count = _RIB_BEADS if chain.role in (ChainType.TRAILING, ChainType.HEAD, ChainType.LOBE) else _BEADS
    along, profile = np.linspace(0, 1, count), chain.profile
    balls = sample(
        along, fractions_along(profile.points), np.column_stack([profile.points, profile.radii.mean(axis=1)])
    )
    middles = (chain.joints[1:] + chain.joints[:-1]) / 2
    bones: Ints = (length(balls[:, None, :3] - middles) / length(np.diff(chain.joints, axis=0))).argmin(axis=1)
    return np.column_stack([balls, skeleton.chains[chain.name].start + bones, along])
