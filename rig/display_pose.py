"""The pose that a creature is shown in: mouth shut, feet apart, wings and tail at ease, and a legless body in coils."""

import cmath
import math
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, cross, length, smoothstep, square_to
from beastwright.rig.skeleton import Skeleton

_UPPER_LIMBS = (ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE)
_GLANCE = 0.36  # radians that the head turns toward the viewer
_STRIDE = 0.15  # how far a foot is set forward or back, against the height of its hip
_SLENDER = 32  # a leg's height against the radius of its wrist
_RAISED_FOOT = (0.0, -0.4, -0.55, 1.2, 0.5)  # radians at each joint
_ARM_BENDS = {"_L": (0.3, -0.75), "_R": (0.0, -0.35)}
_TAIL_SWING, _TAIL_SWEEP = 0.3, 1.0  # an S, away from the viewer and then back
_COIL_ANGLE = 1.6
_SPINE_SWAY = 0.45  # the spine has too few bones to coil as tightly as the tail
_COIL_LENGTH = 21  # in body radii


def resting_pose(body: Body, skeleton: Skeleton) -> Floats:
    """Parent-space quaternions (j, 4). The body only turns on the level, so its feet stay on the floor."""
    yaws = np.zeros(len(skeleton.names))
    limbs = [chain for chain in body.chains if chain.side == "_L" and chain.role in _UPPER_LIMBS]
    roomy = len(limbs) < 2 and not body.having(ChainType.TENTACLE)  # more are fitted too closely to be moved
    neck = skeleton.chains["neck"][:-1]
    glance = _GLANCE * roomy * all(leg.style != "arachnid" for leg in body.having(ChainType.LEG))
    yaws[neck], yaws[skeleton.chains["head"][0]] = 0.45 * glance / len(neck), 0.55 * glance
    if not body.having(ChainType.LEG):
        _coil(body, skeleton, yaws, _SPINE_SWAY * (not limbs))
    elif "tail" in skeleton.chains and roomy:
        tail = skeleton.chains["tail"][:-1]
        reach = min(body.having(ChainType.TAIL)[0].flesh_length / body.chains[0].flesh_length, 1.6)
        shares = np.linspace(0, 1, len(tail) + 1)
        yaws[tail] = np.diff(reach * (_TAIL_SWING * reach * np.sin(np.pi * shares) - _TAIL_SWEEP * shares**2))
    turns = skeleton.bind[:, 1, :3] * yaws[:, None]  # the world's up, in each joint's space
    for jaw in body.having(ChainType.JAW):
        turns[skeleton.chains[jaw.name][0], 0] = -jaw.gape
    if roomy:
        for joint, angle in _gestures(body, skeleton):
            turns[joint] += angle * skeleton.bind[joint, 0, :3]  # about the world's x
    return (_eased(body, skeleton) * Rotation.from_rotvec(turns)).as_quat()


def _gestures(body: Body, skeleton: Skeleton) -> Iterator[tuple[int, float]]:
    """A stride, with a forefoot raised if it is a slender one, and one arm bent more than the other."""
    legs, arms = body.having(ChainType.LEG), body.having(ChainType.ARM)
    for leg in legs if len(legs) < 5 and not body.having(ChainType.FIN) else ():
        joints, slender = skeleton.chains[leg.name], leg.joints[0, 1] / leg.flesh.radii[-5].mean() > _SLENDER
        if leg.bones[0] == "leg2_shoulder" and leg.side == "_R" and len(legs) == 4 and slender and not arms:
            yield from zip(joints, _RAISED_FOOT, strict=False)
        elif leg.style != "arachnid":
            yield from zip((joints[0], joints[1], joints[-2]), _step(leg).tolist(), strict=True)
    for arm in arms if len(legs) == 2 else ():
        if arm.joints[-1, 1] < arm.joints[1, 1]:
            joints = skeleton.chains[arm.name]
            yield from zip(joints[:2], _ARM_BENDS[arm.side], strict=True)


def _eased(body: Body, skeleton: Skeleton) -> Rotation:
    """Parent-space rotations, with the chains that are bound spread out drawn in."""
    world = skeleton.bind[:, :3, :3].copy()
    for chain in body.chains:
        if chain.at_ease is not None:
            y, hinges = np.concatenate([chain.at_ease, chain.at_ease[-1:]]).swapaxes(0, 1)
            x, joints = square_to(hinges, y), skeleton.chains[chain.name]
            world[joints.start : joints.stop] = np.stack([x, y, cross(x, y)], axis=-1)
    return Rotation.from_matrix(world[np.maximum(skeleton.parents, 0)].swapaxes(1, 2) @ world, assume_valid=True)


def _step(leg: Chain) -> Floats:
    """Turns about the world's x at the hip, knee and ankle that slide the foot along the floor."""
    hip, knee, ankle = leg.joints[[0, 1, -2]] @ np.array([0, 1, 1j])  # the side view, as complex numbers
    upper, lower = knee - hip, ankle - knee
    stride = _STRIDE * (hip - ankle).real * (-1 if leg.side == "_L" else 1)
    stride *= float(smoothstep(0.75, 0.93, abs(ankle - hip) / (abs(upper) + abs(lower))))  # a folded leg has no room
    slack = math.sqrt(max((0.998 * (abs(upper) + abs(lower))) ** 2 - (ankle - hip).real ** 2, (ankle - hip).imag ** 2))
    reach = complex((ankle - hip).real, min(max((ankle - hip).imag + stride, -slack), slack))
    cosine = (abs(upper) ** 2 + abs(reach) ** 2 - abs(lower) ** 2) / (2 * abs(upper) * abs(reach))
    opening = math.copysign(math.acos(min(max(cosine, -1), 1)), cmath.phase(upper / (ankle - hip)))
    moved = cmath.rect(abs(upper), cmath.phase(reach) + opening)
    thigh, shin = cmath.phase(moved / upper), cmath.phase((reach - moved) / lower)
    return np.array([thigh, shin - thigh, -shin])


def _coil(body: Body, skeleton: Skeleton, yaws: Floats, sway: float) -> None:
    """Lay a wave along the spine and tail, with the chest facing forward."""
    spine = body.having(ChainType.SPINE)[0]
    wavelength = _COIL_LENGTH * float(spine.flesh.radii[:, 0].mean())
    spans = length(np.diff(spine.joints, axis=0))
    whole = spans.sum() + sum(length(np.diff(tail.joints, axis=0)).sum() for tail in body.having(ChainType.TAIL))
    suppleness = 0.45 + 0.55 * smoothstep(8, 18, whole / spine.flesh.radii.max())  # a fish only flexes

    def wave(behind_chest: Floats) -> Floats:
        swing: Floats = _COIL_ANGLE * suppleness * np.sin(2 * np.pi * behind_chest / wavelength)
        return swing

    headings = sway * wave(spans.sum() - np.cumsum(spans))
    yaws[skeleton.chains["spine"][:-1]] = np.diff(headings, prepend=0)
    for tail in body.having(ChainType.TAIL):
        links = length(np.diff(tail.joints, axis=0))
        behind_hips = np.cumsum(links) - links / 2
        trailing = wave(spans[1:].sum() + behind_hips) * np.minimum(sway + 2 * behind_hips / wavelength, 1)
        yaws[skeleton.chains["tail"][:-1]] = np.clip(np.diff(trailing, prepend=headings[0]), -0.8, 0.8)
