"""The pose shown in the grid and in static exports: the rest pose with a stride, a turned head and a curved tail."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.body import Body, Chain, ChainType, Locomotion
from beastwright.core.anatomy.floor import resampling
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.vectors import LEFT, Floats, ease, fractions_along, length, sample, smoothstep
from beastwright.rig.natural_stance import natural_pitches, staggered_necks
from beastwright.rig.quaternions import from_rotvec, multiply, rotate, to_rotvec
from beastwright.rig.rest_pose import rest_rotations
from beastwright.rig.skeleton import Skeleton, WorldPose
from beastwright.rig.solvers.ik import JointLimits, solve_ik

_UPPER_LIMBS = (ChainType.ARM, ChainType.WING, ChainType.FIN, ChainType.TENTACLE)
_HEAD_YAW = 0.36  # radians that the head turns toward the viewer
_STRIDE = 0.15  # how far a foot is set forward or back, against the height of its hip
_GRAZING = 0.1  # a leg takes no stride that brings it back to within this fraction of its radius from the belly
_APART, _LINE_POINTS = 1.05, 32  # nor one that brings two legs' centre lines within this much of the thicker's radius
_SLENDER = 32  # a leg's height against the radius of its wrist
_RAISED_FOOT = (0.0, -0.4, -0.55, 1.2, 0.5)  # radians at each joint
_ARM_BENDS = {"_L": (0.3, -0.75), "_R": (0.0, -0.35)}
_TAIL_SWING, _TAIL_SWEEP = 0.3, 1.0  # an S, away from the viewer and then back
_STEPPING = [0, 1, -2]  # the hip, the knee and the ankle
_STEP_LIMITS = JointLimits(cone=1.5, sharpest=math.pi)
_COIL_ANGLE = 1.6
_SPINE_SWAY = 0.45  # the spine has too few bones to coil as tightly as the tail
_COIL_LENGTH = 21  # in body radii


def build_display_pose(body: Body, skeleton: Skeleton) -> WorldPose:
    """The spine turns only about the vertical, so the feet stay on the floor."""
    legs = body.having(ChainType.LEG)
    yaws = np.zeros(len(skeleton.names))
    limbs = [chain for chain in body.chains if chain.side == "_L" and chain.role in _UPPER_LIMBS]
    has_clearance = len(limbs) < 2 and not body.having(ChainType.TENTACLE) and _is_plain(body)  # or parts would collide
    if has_clearance and "head" in skeleton.chains and all(leg.style != "arachnid" for leg in legs):
        neck = skeleton.chains["neck"][:-1]
        yaws[neck], yaws[skeleton.chains["head"][0]] = 0.45 * _HEAD_YAW / len(neck), 0.55 * _HEAD_YAW
    if body.locomotion in (Locomotion.SLITHER, Locomotion.SWIM):
        _coil(body, skeleton, yaws, 0 if limbs or body.having(ChainType.TORSO) else _SPINE_SWAY)
    elif "tail" in skeleton.chains and has_clearance:
        tail = skeleton.chains["tail"][:-1]
        reach = min(body.having(ChainType.TAIL)[0].profile_length / body.chains[0].profile_length, 1.6)
        if any(wing.rest_axes is not None for wing in body.having(ChainType.WING)):  # Folded wings flank the tail.
            reach *= 0.3
        fractions = np.linspace(0, 1, len(tail) + 1)
        yaws[tail] = np.diff(reach * (_TAIL_SWING * reach * np.sin(np.pi * fractions) - _TAIL_SWEEP * fractions**2))
    rotvecs = skeleton.bind[:, 1, :3] * yaws[:, None]  # the world's up, in each joint's space
    pitches = dict(_gestures(body, skeleton) if has_clearance else ())
    if body.hide and _is_plain(body):
        pitches |= natural_pitches(body, skeleton)
    elif body.hide:
        pitches |= staggered_necks(body, skeleton)
    for joint, angle in pitches.items():
        rotvecs[joint] += angle * skeleton.bind[joint, 0, :3]  # about the world's x
    return skeleton.forward_kinematics(multiply(rest_rotations(body, skeleton), from_rotvec(rotvecs)))


def _is_plain(body: Body) -> bool:
    """Return whether it has one head and tail at most, and all its legs are pairs on its torsos."""
    ends = max(len(body.having(role)) for role in (ChainType.HEAD, ChainType.TAIL))
    torsos = {chain.name for role in (ChainType.SPINE, ChainType.TORSO) for chain in body.having(role)}
    limbs = [chain for chain in body.chains if chain.role in (ChainType.LEG, *_UPPER_LIMBS)]
    return ends < 2 and not body.upright and all(limb.side and limb.parent in torsos for limb in limbs)


def _gestures(body: Body, skeleton: Skeleton) -> Iterator[tuple[int, float]]:
    """Return a stride, with a forefoot raised if it is a slender one, and one arm bent more than the other."""
    legs, arms, striding = body.having(ChainType.LEG), body.having(ChainType.ARM), []
    for leg in legs if len(legs) < 5 and not body.having(ChainType.FIN) else ():
        joints, slender = skeleton.chains[leg.name], leg.joints[0, 1] / leg.profile.radii[-5].mean() > _SLENDER
        prancing = slender and len(legs) == 4 and not arms and not body.hide
        if leg.bones[0] == "leg2_shoulder" and leg.side == "_R" and prancing:
            yield from zip(joints, _RAISED_FOOT, strict=False)
        elif leg.style != "arachnid" and leg.profile.side_axis[0] == 1:
            striding.append(leg)
    stepping = [skeleton.chains[leg.name][joint] for leg in striding for joint in _STEPPING]
    yield from zip(stepping, _steps(striding, body.chains[0]).ravel().tolist() if striding else (), strict=True)
    for arm in arms if len(legs) == 2 else ():
        if arm.joints[-1, 1] < arm.joints[1, 1]:
            joints = skeleton.chains[arm.name]
            yield from zip(joints[:2], _ARM_BENDS[arm.side], strict=True)


def _steps(legs: Sequence[Chain], spine: Chain) -> Floats:
    """Return the angles (legs, 3) about the world's x at the hip, knee and ankle that slide a foot along the floor."""
    joints = np.array([leg.joints[_STEPPING] for leg in legs])
    bones = (joints[:, 1:] - joints[:, :-1]) * (0, 1, 1)  # as seen from the side
    goals = np.array([_stride(own, leg.side) for own, leg in zip(bones, legs, strict=True)])
    thighs, shins = to_rotvec(solve_ik(bones, goals, _STEP_LIMITS).turns)[..., 0].T
    hips, knees, ankles = joints.swapaxes(0, 1)
    moved = hips + rotate(from_rotvec(thighs[:, None] * LEFT), knees - hips)
    stepped = moved + rotate(from_rotvec(shins[:, None] * LEFT), ankles - knees)
    shifts = np.stack([0 * hips, moved - knees, stepped - ankles], axis=1)
    return np.where(_blocked(legs, shifts, spine), 0, [thighs, shins - thighs, -shins]).T


def _blocked(legs: Sequence[Chain], shifts: Floats, spine: Chain) -> NDArray[np.bool_]:
    """Return which legs would enter the belly or each other, if their hips, knees and ankles had these shifts."""
    standing, striding = np.array([_lines(leg, own) for leg, own in zip(legs, shifts, strict=True)]).swapaxes(0, 1)
    gaps = SdfShapes.of(spine.profile).distance(striding[..., :3].reshape(-1, 3)).reshape(len(legs), -1)
    furthest, margins = np.maximum.accumulate(gaps, axis=1), _GRAZING * striding[..., 3]
    blocked = ((furthest > -margins) & (gaps < np.minimum(furthest, margins))).any(axis=1)
    lines = np.where(blocked[:, None, None], standing, striding)
    for pair in combinations(range(len(legs)), 2):
        one, other = lines[list(pair)]
        if legs[pair[0]].side == legs[pair[1]].side:
            reach = _APART * np.maximum(one[:, 3:], other[:, 3])
            blocked[list(pair)] |= (length(one[:, None, :3] - other[:, :3]) < reach).any()
    return np.asarray(blocked)


def _lines(leg: Chain, shifts: Floats) -> Floats:
    """Return spheres (2, n, 4) along a leg, before and after its hip, knee and ankle are shifted."""
    along, places = fractions_along(leg.profile.points), fractions_along(leg.joints)[_STEPPING]
    balls = np.array([leg.profile.balls()] * 2)
    balls[1, :, :3] += sample(along.clip(max=places[-1]), places, shifts)
    return np.asarray(resampling(len(along), _LINE_POINTS) @ balls)


def _stride(bones: Floats, side: str) -> tuple[float, float, float]:
    """Return where the ankle of a leg with these two bones goes, measured from its hip."""
    upper, lower = bones.tolist()
    drop, ahead, leg_length = upper[1] + lower[1], upper[2] + lower[2], math.hypot(*upper) + math.hypot(*lower)
    stride = _STRIDE * drop * (1 if side == "_L" else -1)
    stride *= ease(0.75, 0.93, math.hypot(drop, ahead) / leg_length)  # a folded leg has no room to step
    furthest = math.sqrt(max((0.998 * leg_length) ** 2 - drop**2, ahead**2))
    return 0.0, drop, min(max(ahead + stride, -furthest), furthest)


def _coil(body: Body, skeleton: Skeleton, yaws: Floats, sway: float) -> None:
    """Lay a wave along the spine and tail, with the chest facing forward."""
    spine = body.having(ChainType.SPINE)[0]
    wavelength = _COIL_LENGTH * float(spine.profile.radii[:, 0].mean())
    spans = length(np.diff(spine.joints, axis=0))
    whole = spans.sum() + sum(length(np.diff(tail.joints, axis=0)).sum() for tail in body.having(ChainType.TAIL))
    suppleness = 0.45 + 0.55 * smoothstep(8, 18, whole / spine.profile.radii.max())  # a fish only flexes

    def wave(behind_chest: Floats) -> Floats:
        swing: Floats = _COIL_ANGLE * suppleness * np.sin(2 * np.pi * behind_chest / wavelength)
        return swing

    headings = sway * wave(spans.sum() - np.cumsum(spans))
    yaws[skeleton.chains["spine"][:-1]] = np.diff(headings, prepend=0)
    for tail in (tail for tail in body.having(ChainType.TAIL) if tail.name == "tail"):
        links = length(np.diff(tail.joints, axis=0))
        behind_hips = np.cumsum(links) - links / 2
        trailing = wave(spans[1:].sum() + behind_hips) * np.minimum(sway + 2 * behind_hips / wavelength, 1)
        yaws[skeleton.chains["tail"][:-1]] = np.clip(np.diff(trailing, prepend=headings[0]), -0.8, 0.8)
