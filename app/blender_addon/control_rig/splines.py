"""Spines, necks, tails, tentacles and wings.

FK controls pose the chain first. Its end controls ride on that pose and bend it as a Hermite spline, and its points
ride on that curve and shape it further. Each joint has a guide bone, which takes a share of each control's movement and
then aims at the next guide. Unlike a Spline IK constraint, this leaves the rest pose and any FK pose as they are.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from mathutils import Matrix

from .builder import SPLINE_FK, RigBuilder, while_used
from .description import BODY, ChainDescription
from .fk_chains import CLEARANCE, add_bend, add_fk
from .heads import add_head
from .shapes import ControlShape, moved

BEND_TOTALS = {"spine": 1, "torso": 2, "neck": 1.5, "tail": 3, "tentacle": 3, "appendage": 2, "wing": 0, "trailing": 0}
"""These types of chain are splines. Each bends by this many times the angle of its bend control, if it has one."""
_STIFF = ("wing", "trailing")  # These swing from the root toward the tip control, and the others curve.
_BONES_IN_SPAN, _MOST_SPANS = 3, 6
_SMALLEST_HANDLE, _LARGEST_TIP = 0.035, 0.1  # of the chain's length

Shares = dict[str, Sequence[float]]
"""For each control, how much of its movement each joint takes."""


def add_spline(rig: RigBuilder, chain: ChainDescription) -> None:
    is_spine, head = chain.type == "spine", next(iter(rig.description.on(chain, "head")), None)
    parent = BODY if is_spine else chain.parent
    fk = add_fk(rig, chain, parent, "" if chain.type in _STIFF else SPLINE_FK)
    fk += add_fk(rig, head, fk[-1], SPLINE_FK) if head else fk[-1:]
    joints = [*chain.bones, head.bones[0] if head else chain.joints[-1]]
    distances = list(accumulate((rig.length(pair) for pair in pairwise(joints)), initial=0.0))
    ends = _add_torso_ends(rig, chain, fk) if is_spine else _add_end(rig, chain, head, fk[-1], distances)
    shares = ends | _add_points(rig, chain, fk, ends, distances)
    if BEND_TOTALS[chain.type] and len(chain.bones) > 1:
        add_bend(rig, chain, parent, chain.bones[1:] if is_spine else chain.bones, BEND_TOTALS[chain.type])

    guides = [
        rig.mechanism(f"MCH-{joint}", control, rig.rest[joint]) for joint, control in zip(joints, fk, strict=True)
    ]
    for index, guide in enumerate(guides):
        _take_shares(rig, guide, shares, index)
    for guide, following in pairwise(guides):
        rig.constrain(guide, "DAMPED_TRACK", subtarget=following)
    tip = "At 1 the chain stretches to reach its controls, and at 0 it keeps its length"
    stretch = rig.setting(list(ends)[-1], "stretch", 1.0, tip)
    followed = [*guides[:-1], add_head(rig, head, guides[-1])] if head else guides[:-1]
    for index, (joint, source) in enumerate(zip(joints, followed, strict=False)):
        rig.copy(joint, source, while_used())
        if index:
            rig.keep_attached(joint, while_used("1 - stretch", stretch=stretch))


def _add_torso_ends(rig: RigBuilder, spine: ChainDescription, fk: Sequence[str]) -> Shares:
    """The pelvis moves rigidly with the hips, and the last bone with the chest."""
    count = len(spine.bones)
    chest = [_smoothstep((index - 1) / (count - 2) if count > 2 else index / count) for index in range(count + 1)]
    shares: Shares = {"CTRL-hips": [1 - share for share in chest], "CTRL-chest": chest}
    for name, bone in zip(shares, (0, count - 1), strict=True):
        joint, end = spine.joints[bone : bone + 2]
        frame = moved(rig.rest[joint], rig.at(joint).lerp(rig.at(end), 0.5))
        shape = ControlShape("saddle", frame, 1.15 * CLEARANCE * spine.radii[bone])
        rig.control(name, fk[bone], Matrix.Translation(rig.at(joint)), spine, shape, moves=True)
    return shares


def _add_end(
    rig: RigBuilder, chain: ChainDescription, head: ChainDescription | None, parent: str, distances: Sequence[float]
) -> Shares:
    if head:
        rest = rig.rest[head.bones[0]]
        frame = moved(rest, rest.translation.lerp(rig.at(head.joints[-1]), 0.15))
        shape = ControlShape("frame", frame, 1.2 * CLEARANCE * max(head.radii[0], chain.radii[-1]))
    else:
        rest = rig.rest[chain.joints[-1]]
        size = min(max(chain.radii[-1] / distances[-1], _SMALLEST_HANDLE), _LARGEST_TIP)
        shape = ControlShape("box", rest, size * distances[-1])
    owner, power = head or chain, 1 if chain.type in _STIFF else 2
    control = rig.control(owner.control(), parent, rest, owner, shape, moves=True)
    return {control: [(distance / distances[-1]) ** power for distance in distances]}


def _add_points(
    rig: RigBuilder, chain: ChainDescription, fk: Sequence[str], ends: Shares, distances: Sequence[float]
) -> Shares:
    """A point moves its own joint fully, and has no effect at the next point."""
    count = len(chain.bones)
    if count < _BONES_IN_SPAN or chain.type == "wing":
        return {}
    spans = min(max(math.ceil(count / _BONES_IN_SPAN), 2), _MOST_SPANS)
    stops = [round(span * count / spans) for span in range(spans + 1)]
    shares: Shares = {}
    for number, (before, stop, after) in enumerate(zip(stops, stops[1:], stops[2:], strict=False), 1):
        rest = rig.rest[chain.joints[stop]]
        seat = rig.mechanism(chain.mechanism(f"point{number}"), fk[stop], rest)
        _take_shares(rig, seat, ends, stop)
        ring = ControlShape("ring", rest, max(CLEARANCE * chain.radii[stop - 1], _SMALLEST_HANDLE * distances[-1]))
        control = rig.control(chain.control(f"point{number}"), seat, rest, chain, ring, moves=True)
        start, middle, end = distances[before], distances[stop], distances[after]
        shares[control] = [
            _smoothstep(min((distance - start) / (middle - start), (end - distance) / (end - middle)))
            for distance in distances
        ]
    return shares


def _take_shares(rig: RigBuilder, bone: str, shares: Shares, index: int) -> None:
    """In a control's own space, its local transform is the movement that the artist has given it."""
    for control, amounts in shares.items():
        if amounts[index] > 0:
            rig.constrain(
                bone,
                "COPY_TRANSFORMS",
                amounts[index],
                name=f"Move with {control}",
                subtarget=control,
                mix_mode="BEFORE_FULL",
                target_space="LOCAL",
                owner_space="CUSTOM",
                space_object=rig.armature,
                space_subtarget=control,
            )


def _smoothstep(fraction: float) -> float:
    held = min(max(fraction, 0.0), 1.0)
    return held * held * (3 - 2 * held)
