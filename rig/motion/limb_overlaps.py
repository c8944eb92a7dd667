"""Finds where limbs, wings, fins, tails and tentacles come near the rest of the body."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, dot, fractions_along, length, sample, unit
from beastwright.rig.quaternions import matrices
from beastwright.rig.skeleton import Skeleton, WorldPose

_TRUNK = (ChainType.SPINE, ChainType.TORSO, ChainType.NECK, ChainType.HEAD, ChainType.LOBE)
_MOVED = (
    ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE, ChainType.TAIL
)  # fmt: skip
_BEADS, _RIB_BEADS, _LEG_BEADS = 9, 4, 3  # A leg has one on each joint, and this many between them.
_ROOT, _HIP = 0.2, 0.1  # This much of a limb, or of a leg, is in the flesh of what carries it.
_GAP, _OWN_GAP = 0.25, 0.5  # A limb's axis keeps off other skin by these fractions of that radius and of its own.
_LEG_GAP, _OWN_LEG_GAP = 0.05, 0.35  # They are less for a leg, which may brush a flank.
_GAP_AT_REST, _BURIED = 0.7, 0.15  # It keeps this much of a smaller gap at rest. If buried, it may sink this much more.


class Contacts(NamedTuple):
    """There is a row for each bead that is near a capsule of another chain, at each sample."""

    samples: Ints
    chains: Ints
    """These number the beads' chains, as the body does."""
    points: Floats
    normals: Floats
    """These point out of the capsules."""
    depths: Floats
    """A bead is this much nearer than it should be. The depth of one that is clear is negative."""

    def where(self, chosen: np.typing.NDArray[np.bool_]) -> "Contacts":
        rows = np.flatnonzero(chosen)
        return Contacts(self.samples[rows], self.chains[rows], self.points[rows], self.normals[rows], self.depths[rows])


class LimbOverlaps:
    """Each chain is a string of beads. A limb's beads are kept out of the capsules between those of the others."""

    def __init__(self, body: Body, skeleton: Skeleton, at_rest: WorldPose) -> None:
        """Whatever is near in the pose `at_rest` (1, ...) may stay as near."""
        limbs = {chain.name: chain.name for chain in body.chains if chain.role in (*_TRUNK, *_MOVED)}
        limbs |= {c.name: c.parent for c in body.chains if c.role is ChainType.TRAILING and c.parent}
        chains = [chain for chain in body.chains if chain.name in limbs]
        tables = [_beads(chain, skeleton) for chain in chains]
        table, counts = np.vstack(tables), [len(each) for each in tables]
        self.index = body.index
        self._owners = owners = np.repeat([body.index[limbs[chain.name]] for chain in chains], counts)
        self._joints, self._radii, along = table[:, 5].astype(int), table[:, 3:5], table[:, 6]
        sides = np.repeat([unit(chain.profile.side_axis.reshape(-1, 3)[0]) for chain in chains], counts, axis=0)
        self._vectors = np.stack([table[:, :3] - skeleton.positions[self._joints], sides], axis=-1)
        legs = np.array([chain.role is ChainType.LEG for chain in body.chains])[owners]
        moved = np.array([chain.role in _MOVED for chain in body.chains])[owners]
        self._points = points = np.flatnonzero(moved & (along > np.where(legs, _HIP, _ROOT)))
        self._starts = starts = np.flatnonzero(along < 1)
        widths = self._radii.max(axis=1)
        widest = np.maximum(widths[starts], widths[starts + 1])
        own = np.where(legs, _OWN_LEG_GAP, _OWN_GAP) * widths
        self._gaps = np.outer(np.where(legs[points], _LEG_GAP, _GAP), widest) + own[points, None]
        halves = length(table[starts + 1, :3] - table[starts, :3]) / 2
        self._ranges = (
            np.hypot(halves, widest + 2 * self._gaps + widths[points, None] * legs[points, None]) ** 2
        ).astype(np.float32)
        self._ranges[owners[points, None] == owners[starts]] = -np.inf
        self._keep_rest_gaps(at_rest, widest, legs[points])

    def find(self, world_pose: WorldPose) -> Contacts:
        samples, points, capsules, places, normals, gaps = self._near(world_pose)
        return Contacts(
            samples, self._owners[self._points[points]], places, normals, self._gaps[points, capsules] - gaps
        )

    def _keep_rest_gaps(self, at_rest: WorldPose, widest: Floats, legs: np.typing.NDArray[np.bool_]) -> None:
        """A bead may come about as near to any part of a chain as it rests to the nearest. A buried thigh is free."""
        _, points, capsules, _, _, gaps = self._near(at_rest)
        owners, least = self._owners[self._starts], np.full((len(self._points), len(self.index)), np.inf)
        kept = np.where(gaps > 0, _GAP_AT_REST * gaps, gaps - _BURIED * widest[capsules])
        np.minimum.at(least, (points, owners[capsules]), kept)
        self._gaps = np.minimum(self._gaps, least[:, owners])
        self._ranges[legs[:, None] & (self._gaps < -2 * _BURIED * widest)] = -np.inf

    def _near(self, world_pose: WorldPose) -> tuple[Ints, Ints, Ints, Floats, Floats, Floats]:
        """For each near pair, return its sample, point and capsule, the point's place, the way out, and the gap."""
        turned = matrices(world_pose.rotations)[:, self._joints] @ self._vectors
        beads = world_pose.positions[:, self._joints] + turned[..., 0]
        rough = (beads - beads[:, :1]).astype(np.float32)
        tips, middles = rough[:, self._points], (rough[:, self._starts] + rough[:, self._starts + 1]) / 2
        rows = np.dstack([tips, np.vecdot(tips, tips), np.ones_like(tips[..., 0])])
        columns = np.dstack([-2 * middles, np.ones_like(middles[..., 0]), np.vecdot(middles, middles)])
        near = rows @ np.ascontiguousarray(columns.swapaxes(1, 2)) < self._ranges
        samples, points, capsules = np.unravel_index(np.flatnonzero(near), near.shape)
        firsts, flat = self._starts[capsules], beads.reshape(-1, 3)
        before = samples * beads.shape[1]
        places, starts = flat.take(before + self._points[points], axis=0), flat.take(before + firsts, axis=0)
        steps, away = flat.take(before + firsts + 1, axis=0) - starts, places - starts
        fractions = np.clip(dot(away, steps) / (dot(steps, steps) + 1e-12), 0, 1)[:, None]
        away -= fractions * steps
        distances = length(away) + 1e-12
        normals = away / distances[:, None]
        across, deep = (self._radii[firsts] * (1 - fractions) + self._radii[firsts + 1] * fractions + 1e-9).T
        aside = np.minimum(dot(normals, turned[samples, firsts, :, 1]) ** 2, 1)
        return (
            samples,
            points,
            capsules,
            places,
            normals,
            distances - (aside / across**2 + (1 - aside) / deep**2) ** -0.5,
        )


def _beads(chain: Chain, skeleton: Skeleton) -> Floats:
    """Return rows of a centre, two radii, the joint that it follows, and how far along the chain it is."""
    count = _RIB_BEADS if chain.role in (ChainType.TRAILING, ChainType.HEAD, ChainType.LOBE) else _BEADS
    along, profile = np.linspace(0, 1, count), chain.profile
    if chain.role is ChainType.LEG:  # There is a bead on each joint, where a folded leg sticks out.
        joints = fractions_along(chain.joints)
        along = np.union1d(joints[:-1], (joints[:-2] + joints[1:-1])[:_LEG_BEADS] / 2)
        along = np.append(along, 1)
    balls = sample(along, fractions_along(profile.points), np.column_stack([profile.points, profile.radii]))
    bones: Ints = np.searchsorted(fractions_along(chain.joints)[1:-1], along, "right")
    if chain.role is not ChainType.LEG:
        middles = (chain.joints[1:] + chain.joints[:-1]) / 2
        bones = (length(balls[:, None, :3] - middles) / length(np.diff(chain.joints, axis=0))).argmin(axis=1)
    return np.column_stack([balls, skeleton.chains[chain.name].start + bones, along])
