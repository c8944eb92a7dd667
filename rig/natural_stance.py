"""How a realistic creature holds its head, jaw and arms in the display pose."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.floor import resampling, rest_lines
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, Floats, ease, length
from beastwright.rig.quaternions import from_rotvec, inverse, rotate
from beastwright.rig.skeleton import Skeleton

# These are radians forward of straight down, for the upper arm, the forearm and the hand.
_HANGING = {"_L": (-0.12, 0.6, 0.3), "_R": (-0.05, 0.3, 0.05)}
_TUCKED = {"_L": (-0.45, 1.2, 0.15), "_R": (-0.3, 0.95, -0.05)}
_LONG_ARM = 0.42  # On a raised torso, an arm hangs if it is longer than this fraction of its shoulder's height.
_LOWERINGS = np.linspace(1, 0, 7)[:-1]  # An arm goes down by the first of these fractions that is clear.
_STALKING = 0.42  # A hunter lowers its neck by at most this many radians.
_STAGGER = 0.3
_NECK_MARGIN = 0.1  # A staggered neck keeps this fraction of its radius from a limb's centre line.
_IN_THE_WAY = (ChainType.LEG, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE)
_MARGIN = 0.3  # A lowered arm keeps this fraction of its wrist's radius from them, as a leg may also take a stride.
_PARTED = 0.8  # It opens its jaw by this fraction of the gape that it is bound with.


def natural_pitches(body: Body, skeleton: Skeleton) -> dict[int, float]:
    """Return the angles by which joints turn about the world's x."""
    arms = [arm for arm in body.having(ChainType.ARM) if len(arm.bones) == 3 and arm.profile.side_axis[0] == 1]
    pitches = dict(_hunting(body, skeleton))
    for arm in arms if len(body.having(ChainType.ARM)) == 2 else ():
        if arm.style != "scythe":  # A scythe stays raised.
            pitches |= zip(skeleton.chains[arm.name], _relaxed(body, arm).tolist(), strict=False)
    return pitches


def staggered_necks(body: Body, skeleton: Skeleton) -> Iterator[tuple[int, float]]:
    """Lower the necks that are nearer the viewer and raise the others, so that no head hides the next."""
    heads = [head for head in body.having(ChainType.HEAD) if head.parent]
    widest = max((abs(head.joints[0, 0]) for head in heads), default=0)
    limbs = [chain for chain in body.chains if chain.role in (*_IN_THE_WAY, ChainType.ARM)]
    carriers = {limb.parent for limb in limbs if limb.role in (ChainType.TENTACLE, ChainType.ARM)}
    bare = not any(carriers & {head.name, head.parent} for head in heads)  # or the limbs would be moved into each other
    for head in heads if len(heads) in (2, 3) and widest and bare else ():
        assert head.parent
        clearance = ease(1.5, 3, float(head.bounds()[0][1]) / head.profile_length)
        lowering = _STAGGER * clearance * float(head.joints[0, 0] / widest)
        if lowering and _neck_can_turn(body, head, lowering, limbs):
            yield from ((skeleton.chains[head.parent][0], lowering), (skeleton.chains[head.name][0], -lowering))


def _neck_can_turn(body: Body, head: Chain, lowering: float, limbs: Sequence[Chain]) -> bool:
    """Return whether a neck and its head miss the centre lines of the limbs on the torsos, once the neck has turned."""
    neck, turn = body.parent_of(head), from_rotvec(lowering * LEFT)
    lines = [
        _dense(line)
        for limb in limbs
        if limb.parent not in (neck.name, head.name)
        for family in [[limb, *body.on(limb, ChainType.TRAILING)]]
        for line in rest_lines(family) or [each.profile.points for each in family]
    ]
    if not lines:
        return True
    points, pivot, nape = np.concatenate(lines), neck.joints[0], head.joints[0]
    own = SdfShapes.of(neck.profile)
    face = SdfShapes.joined([SdfShapes.of(chain.profile) for chain in (head, *body.on(head, ChainType.JAW))])
    before, after = own.distance(points), own.distance(pivot + rotate(inverse(turn), points - pivot))
    after = np.minimum(after, face.distance(points - (pivot + rotate(turn, nape - pivot) - nape)))
    return not ((before > 0) & (after < np.minimum(before, _NECK_MARGIN * neck.profile.radii.min()))).any()


def _hunting(body: Body, skeleton: Skeleton) -> Iterator[tuple[int, float]]:
    """The longer its teeth, the lower it carries its head, and the more its jaws part."""
    for head in (head for head in body.having(ChainType.HEAD) if head.face and head.parent):
        assert head.face and head.parent
        neck, fierce = body.parent_of(head), ease(0.4, 0.65, head.face.fangs)
        _, rise, reach = (neck.joints[-1] - neck.joints[0]).tolist()
        if len(body.having(ChainType.LEG)) > 2 and not body.having(ChainType.TORSO):
            lowering = fierce * min(max(0.5 * math.atan2(rise, reach) - 0.1, 0), _STALKING)
            yield from (
                (skeleton.chains[neck.name][0], lowering),
                (skeleton.chains[head.name][0], -lowering - 0.08 * fierce),
            )
        for jaw in body.on(head, ChainType.JAW):
            clearance = ease(0.3, 0.8, float(jaw.bounds()[0][1]) / jaw.profile_length)
            yield skeleton.chains[jaw.name][0], _PARTED * jaw.gape * fierce * clearance


def _relaxed(body: Body, arm: Chain) -> Floats:
    """Return the angles at the shoulder, elbow and wrist that let an arm down, as far as the limbs and floor allow."""
    bones = np.diff(arm.joints, axis=0)
    _, rise, reach = body.parent_of(arm).joints[[0, -1]].T @ (-1, 1)
    long = rise > 0.6 * reach and length(bones).sum() > _LONG_ARM * arm.joints[0, 1]
    turns = np.arctan2(bones[:, 2], -bones[:, 1]) - (_HANGING if long else _TUCKED)[arm.side]
    fingers, hand = body.on(arm, ChainType.FINGER), bones[-1].copy()
    bones[-1] *= 1 + 1.3 * max((finger.profile_length for finger in fingers), default=0) / length(hand)
    solid = [chain for chain in body.chains if chain.role in (ChainType.LEG, ChainType.SPINE, ChainType.TORSO)]
    balls, thickness = np.concatenate([chain.profile.balls() for chain in solid]), float(arm.profile.radii[-2].mean())
    from_wrist = np.concatenate([hand[None], *(finger.joints - arm.joints[-2] for finger in fingers)])
    turned = from_rotvec((_LOWERINGS[:, None] * turns)[..., None] * LEFT)
    joints = arm.joints[0] + rotate(turned, np.broadcast_to(bones, (len(turned), 3, 3))).cumsum(axis=1)
    points = np.concatenate([joints[:, 1:], (joints[:, 1:] + joints[:, :-1]) / 2], axis=1)
    gaps = length(points[:, :, None] - balls[:, :3]) - 0.9 * balls[:, 3]
    for clear in np.flatnonzero(np.minimum(gaps.min(axis=(1, 2)), joints[..., 1].min(axis=1)) > thickness):
        ends = joints[clear, 1] + rotate(turned[clear, -1], from_wrist)
        if _misses_limbs(body, arm, np.array([arm.joints[0], *joints[clear, :2], ends[0]]), ends[1:]):
            return np.asarray(np.diff(_LOWERINGS[clear] * turns, prepend=0))
    return np.zeros(3)


def _misses_limbs(body: Body, arm: Chain, joints: Floats, finger_joints: Floats) -> bool:
    """Return whether an arm with these joints and the other limbs on its side have no centre line in each other."""
    limbs = [chain for chain in body.chains if chain.role in _IN_THE_WAY and chain.side == arm.side]
    if not limbs:
        return True
    posed = replace(arm.profile, points=np.vstack([resampling(3, 5) @ joints[:-1], joints[-1]]))
    own = np.vstack([_dense(joints[1:]), finger_joints])
    lines = [
        _dense(line)
        for limb in limbs
        for family in [[limb, *body.on(limb, ChainType.TRAILING)]]
        for line in rest_lines(family) or [limb.profile.points]
    ]
    margin = _MARGIN * float(arm.profile.radii[-2].mean())
    solids = SdfShapes.joined([SdfShapes.of(limb.profile) for limb in limbs])
    gaps = solids.distance(own).min(), SdfShapes.of(posed).distance(np.concatenate(lines)).min()
    return bool(min(gaps) > margin)


def _dense(line: Floats) -> Floats:
    return resampling(len(line), 6 * len(line) - 5) @ line
