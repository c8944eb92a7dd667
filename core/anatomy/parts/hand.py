"""Builds the fingers of a hand, the jaws of a pincer, or a scythe."""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    above_threshold,
    lengths,
    lerp,
    rotate_toward,
    section,
    section_factors,
)
from beastwright.core.anatomy.geometry.ornament_shapes import spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.parts.foot import CLAWLESS
from beastwright.core.genes.builders import amount, chain, count, optional, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    LEFT,
    UP,
    Floats,
    average,
    cross,
    joint_fractions,
    length,
    perpendicular_to,
    sample,
    unit,
)

HAND = PartType(
    "hand",
    "Hand",
    (
        *sizes("the wrist", length=(0.6, 1.8)),
        amount("pincer", "Pincer", "From a hand (under 0.3) to a crab's claw.", 0.0),
        optional("scythe", "Scythe", "From none (0) to a mantis's long blade, with spines on the forearm.", 0.0),
    ),
)

FINGER = PartType(
    "finger",
    "Finger",
    (*sizes("the hand", (0.8, 1.25), (0.8, 1.25), (0.8, 1.25)),),
    (chain("Finger", 3, (2, 4)),),
    count("Fingers", "Fingers on each hand.", 4, (2, 5), (0, 12)),
)

_PINCERED = 0.3
_FINGER_CURL = 1.15
_JAW_FRACTIONS = np.linspace(0, 1, 6)
_SCYTHE_FOLD = 0.7  # A scythe leaves the hand at this many radians.
_SPINES = np.linspace(0.35, 0.95, 5)  # These are fractions of the forearm.


def has_pincer(arm: Part) -> bool:
    return arm.one("hand")["pincer"] >= _PINCERED


def palm_size(arm: Part, wrist: float) -> tuple[Floats, float]:
    """Return the palm's two radii and its length."""
    hand = arm.one("hand")
    if pincer := above_threshold(_PINCERED, hand["pincer"]):
        swell = lerp(1.0, 1.5, pincer) * wrist
        return section(hand) * (1.5 * swell, 1.15 * swell), 2.2 * swell * hand["length"]
    return section(hand) * (1.55 * wrist, 0.78 * wrist), 2.1 * wrist * hand["length"]


def with_fingers(arm: Part, chain: Chain) -> list[Chain]:
    """Return the arm's chain, followed by those of its fingers."""
    fingers, palm = arm.many("finger"), chain.profile.radii[-1]
    if arm.one("hand")["scythe"]:
        chain = replace(chain, style="scythe").with_ornaments(*_scythe(arm.one("hand"), chain))
    if not has_pincer(arm):
        return [chain, *_fingers(arm, chain)]
    ahead = unit(chain.joints[-1] - chain.joints[-2])
    sideways, count = perpendicular_to(UP + 0.3 * LEFT, ahead), max(len(fingers), 2)
    jaws = []
    for index in range(count):
        out = rotate_toward(sideways, cross(ahead, sideways), 2 * math.pi * index / count)
        sizes = fingers[index].values if index < len(fingers) else {"width": 1, "length": 1, "breadth": 1}
        shortening = 1 - 0.12 * index / count
        size = float(palm[0]) * 3.0 * sizes["length"] * math.sqrt(arm.one("hand")["length"]) * shortening
        radii = np.array([sizes["width"] * palm[1], sizes["breadth"] * palm[0] * 0.8]) * 0.72 * (2 / count) ** 0.6
        toward, bend = rotate_toward(ahead, out, lerp(0.42, 0.8, arm["fan"]) + np.array([0, -math.pi / 2]))
        root = chain.joints[-1] + out * 0.42 * palm[0]
        jaw = spike(root, toward, bend, size, radii, 1.45, Material.COAT, len(_JAW_FRACTIONS))
        jaws.append(replace(jaw, extremity=0.7 + 0.4 * _JAW_FRACTIONS, detail=Detail.PROMINENT))
    chains = [chain.with_ornaments(*(replace(jaw, part=arm.one("hand").key) for jaw in jaws[len(fingers) :]))]
    for index, (finger, jaw) in enumerate(zip(fingers, jaws, strict=False)):
        joints = sample(joint_fractions(lengths(finger.many("segment"))), _JAW_FRACTIONS, jaw.points)
        buried = np.vstack([0.5 * (jaw.points[0] + chain.joints[-1]) - 0.3 * palm[0] * ahead, jaw.points[1:]])
        profile = replace(jaw, points=buried, part=finger.key)
        chains.append(replace(_chain(chain, index, joints, profile), style="pincer"))
    return chains


def _scythe(hand: Part, chain: Chain) -> list[SweptTube]:
    """Build a blade that folds down from the end of the hand, and a row of spines that it would close against."""
    elbow, wrist, end = chain.joints[-3:]
    ahead, forearm, thickness = unit(end - wrist), unit(wrist - elbow), average(chain.profile.radii[-1])
    side = perpendicular_to(chain.profile.side_axis, ahead)
    toward, bend = rotate_toward(ahead, cross(side, ahead), _SCYTHE_FOLD + np.array([0, math.pi / 2]))
    size = float(length(wrist - elbow)) * hand["scythe"] + thickness
    blade = spike(
        end - 0.5 * thickness * ahead,
        toward,
        bend,
        size,
        thickness * np.array([0.6, 1]),
        0.9,
        Material.MAIN,
        6,
        hand.key,
    )
    under = unit(cross(side, forearm))
    roots, depth = elbow + (wrist - elbow) * _SPINES[:, None], float(chain.profile.radii[-3].max())
    slant = np.tile(unit(under + 0.35 * forearm), (len(roots), 1))
    spines = spike(roots, slant, cross(side, slant), depth + 0.22 * size, np.full(2, 0.35 * depth), 0, part=hand.key)
    return [tinted(replace(blade, detail=Detail.PROMINENT), Material.ACCENT, 0, 1), spines]


def _fingers(arm: Part, chain: Chain) -> Iterator[Chain]:
    """Each is laid out from the end of the palm, along it, across it and inward."""
    fingers, (width, depth) = arm.many("finger"), chain.profile.radii[-1].tolist()
    count, palm_end, palm_step = len(fingers), chain.joints[-1], chain.joints[-1] - chain.joints[-2]
    ahead, palm_length = unit(palm_step), float(length(palm_step))
    sideways = perpendicular_to(chain.profile.side_axis, ahead)
    axes = np.array([ahead, sideways, cross(sideways, ahead)])
    radius = min(1.25 * width / max(count, 3), 0.8 * depth)
    for index, finger in enumerate(fingers):
        segments, thumb = finger.many("segment"), index == 0 and count >= 4
        side = 2 * index / (count - 1) - 1 if count > 1 else 0.0
        splay = side * lerp(0.12, 0.7, arm["fan"]) * min(0.4 + count / 7, 1.3) - 0.4 * thumb
        cos, sin = math.cos(splay), math.sin(splay)
        span = 2.1 * width * finger["length"] * math.sqrt(arm.one("hand")["length"]) * (1 - 0.18 * side**2)
        spans = [segment["length"] * span / len(segments) for segment in segments]
        fractions = [run / sum(spans) for run in accumulate(spans, initial=0.0)]
        along, across, inward = -0.35 * palm_length * thumb, side * 0.66 * width * (0.8 if thumb else 1), 0.0
        rows = [(0.6 * along - 0.25 * palm_length, 0.6 * across, 0.0), (along, across, 0.0)]  # It starts in the palm.
        for step, (start, end) in zip(spans, pairwise(fractions), strict=True):
            curl = _FINGER_CURL * (start + end) / 2
            out, down = math.cos(curl), math.sin(curl)
            along, across, inward = along + step * out * cos, across + step * out * sin, inward + step * down
            rows.append((along, across, inward))
        placed = np.dot([*rows, (-sin, cos, 0.0), (out * cos, out * sin, down), (-down * cos, -down * sin, out)], axes)
        points, at = palm_end + placed[:-3], np.array([0.0, *fractions])
        thickness = (radius * (1.05 - 0.3 * at))[:, None]
        radii = thickness * section(finger) * section_factors(segments, at[1:], at)
        profile = SweptTube(points, radii, placed[-3], extremity=1.0, part=finger.key)
        claw = radius * lerp(1.5, 4.5, arm["claws"])
        clawed = arm["claws"] >= CLAWLESS
        claws = (spike(points[-1], placed[-2], placed[-1], claw, radii[-1] * 0.75, 0.8),) if clawed else ()
        yield _chain(chain, index, points[1:], profile).with_ornaments(*claws)


def _chain(arm: Chain, index: int, joints: Floats, profile: SweptTube) -> Chain:
    stem = f"{arm.name}_finger{index + 1}"
    bones = numbered(f"{stem}_", len(joints) - 1)
    return Chain(stem, ChainType.FINGER, arm.name, len(arm.bones) - 1, bones, joints, profile)
