"""Arms of any number of segments, with a hand and fanned fingers."""

import math
from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Chain, Mass, Role, Tube, numbered
from beastwright.core.anatomy.foot import CLAWLESS
from beastwright.core.anatomy.shaping import (
    clear_of_floor,
    lengths,
    lerp,
    section,
    section_factors,
    spike,
    spread,
    walk,
)
from beastwright.core.anatomy.torso import Trunk
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import (
    LEFT,
    Floats,
    cross,
    joint_shares,
    length,
    sample,
    smoothstep,
    square_to,
    unit,
)

_LENGTH = 0.85
_SHOULDER, _WRIST = 0.38, 0.19  # radii against the girth
_FINGER_CURL = 0.95
_HIGHEST_LEAN = 2.2  # radians from hanging


def grow_arms(arms: Sequence[Part], trunk: Trunk) -> list[Chain]:
    """The left arms and their fingers, numbered from the shoulders down."""
    if not arms:
        return []
    ordered = sorted(arms, key=lambda arm: arm["place"])
    low = 0.3 if trunk.carried == 1 else trunk.carried + 0.1
    places = np.array([lerp(trunk.carried * (trunk.carried < 1), 1, arm["place"]) for arm in ordered])
    places = spread(places, 1.1 * trunk.girth / trunk.span, low)
    chains = []
    for number, (arm, place) in enumerate(zip(ordered[::-1], places[::-1].tolist(), strict=True), 1):
        chains += _placed_arm(arm, number, len(arms), trunk, place)
    return chains


def _placed_arm(arm: Part, number: int, pairs: int, trunk: Trunk, place: float) -> list[Chain]:
    """Upper pairs, and arms that share the flank with a leg, are held further out and forward."""
    nearest_leg = float(np.abs(trunk.leg_places - place).min(initial=1.0))
    crowded = float(smoothstep(0.45, 0.2, nearest_leg))
    above = (pairs - number) / max(pairs - 1, 1)
    out = min(0.3 + 0.3 * crowded + min(0.22 * pairs, 0.7) * above, 1.1)
    swing = 0.75 * crowded + 0.3 * above

    def lifted(lift: float) -> list[Chain]:  # first by folding the arm, then by raising it
        folded = arm.with_values(bend=min(arm["bend"] + 2.5 * lift, 1))
        return _arm(folded, f"arm{number}", trunk, place, out, swing + 3.1 * max(lift - 0.2, 0))

    return clear_of_floor(lifted)


def _arm(arm: Part, stem: str, trunk: Trunk, place: float, out: float, swing: float) -> list[Chain]:
    station, segments, hand = trunk.station(place), arm.many("segment"), arm.one("hand")
    count, bend = len(segments), arm["bend"]
    spans = lengths(segments) * (_LENGTH * arm["length"] / count) * min(1 + 0.1 * (count - 2), 1.4)
    turns = np.linspace(0, 1, count) if count > 1 else np.array([0.4])
    zigzag = 0.3 * (-1.0) ** np.arange(1, count + 1) * (2 < count < 7)
    leans = np.minimum(swing + (bend + 0.12) * (1.85 * turns - 0.45) + zigzag, _HIGHEST_LEAN)
    leans = np.append(leans, leans[-1] - 0.5 * bend)
    outs = out * np.append(1 - 0.6 * turns, 0.3)
    steps = np.column_stack([np.sin(outs), -np.cos(outs) * np.cos(leans), np.cos(outs) * np.sin(leans)])

    shares, nodes = joint_shares(spans), np.arange(2 * count + 1)
    at = np.interp(nodes / 2, np.arange(count + 1), shares)
    swell = 1 + lerp(0.05, 0.4, trunk.muscle) * (nodes % 2 - 0.3) * min(3 / count, 1)
    profile = (_SHOULDER + (_WRIST - _SHOULDER) * at) * swell * trunk.girth
    radii = np.minimum(profile[:, None] * section(arm) * section_factors(segments, shares, at), 0.19 * spans.sum())
    wrist = float(radii[-1].mean())
    palm = section(hand) * (1.55 * wrist, 0.78 * wrist)
    shoulder = station.at(0.8, 0.05 if len(trunk.leg_places) else 0.3) + LEFT * 0.3 * radii[0, 0]
    joints = walk(shoulder, steps * np.append(spans, 2.1 * wrist * hand["length"])[:, None])

    points = np.vstack([sample(at, shares, joints[:-1]), joints[-1]])
    flesh = Tube(points, np.vstack([radii, palm]), LEFT, underside=-0.5 * LEFT, extremity=np.append(0.85 * at, 0.95))
    size = float(radii[0].mean()) * lerp(0.9, 1.4, trunk.muscle)
    deltoid = Mass(shoulder + steps[0] * 0.35 * size, steps[0], size * np.array([1.3, 1, 1.05]), 0.3 * size)
    bones = (*(("upper", "fore") if count == 2 else numbered("segment", count)), "hand")
    chain = Chain(
        f"{stem}_L",
        Role.ARM,
        "spine",
        station.segment,
        tuple(f"{stem}_{bone}" for bone in bones),
        joints,
        flesh,
        blend=0.55 * float(radii[0].mean()),
        masses=(deltoid,),
    )
    fingers = arm.many("finger")
    return [chain, *(_finger(finger, i, len(fingers), arm, chain, palm) for i, finger in enumerate(fingers))]


def _finger(finger: Part, index: int, count: int, arm: Part, chain: Chain, palm: Floats) -> Chain:
    segments = finger.many("segment")
    palm_step = chain.joints[-1] - chain.joints[-2]
    ahead = unit(palm_step)
    sideways = square_to(LEFT, ahead)
    inward = cross(sideways, ahead)
    side = 2 * index / (count - 1) - 1 if count > 1 else 0.0
    thumb = index == 0 and count >= 4
    angle = side * lerp(0.12, 0.7, arm["fan"]) * min(0.4 + count / 7, 1.3) - 0.4 * thumb
    toward = ahead * math.cos(angle) + sideways * math.sin(angle)
    root = chain.joints[-1] + sideways * side * 0.66 * palm[0] * (0.8 if thumb else 1) - palm_step * 0.35 * thumb
    span = 2.4 * float(palm[0]) * finger["length"] * math.sqrt(arm.one("hand")["length"]) * (1 - 0.18 * side**2)
    spans = lengths(segments) * span / len(segments)
    shares = joint_shares(spans)
    curls = _FINGER_CURL * ((shares[1:] + shares[:-1]) / 2)[:, None]
    joints = walk(root, (toward * np.cos(curls) + inward * np.sin(curls)) * spans[:, None])
    radius = min(1.15 * float(palm[0]) / max(count, 3), 0.8 * float(palm[1]))
    radii = radius * (1.05 - 0.35 * shares[:, None]) * section(finger) * section_factors(segments, shares, shares)
    across = cross(toward, inward)
    claws = []
    if arm["claws"] >= CLAWLESS:
        end = joints[-1] - joints[-2]
        end = end / length(end)
        size = radius * lerp(1.5, 4.5, arm["claws"])
        claws.append(spike(joints[-1], end, cross(across, end), across, size, radii[-1] * 0.75, 0.8))
    stem = f"{chain.name[:-2]}_finger{index + 1}"
    bones = numbered(f"{stem}_", len(segments))
    buried = chain.joints[-1] + 0.6 * (root - chain.joints[-1]) - 0.25 * palm_step  # a start well inside the palm
    flesh = Tube(np.vstack([buried, joints]), np.vstack([radii[:1], radii]), across, extremity=1.0)
    return Chain(
        f"{stem}_L",
        Role.FINGER,
        chain.name,
        len(chain.bones) - 1,
        bones,
        joints,
        flesh,
        ornaments=tuple(claws),
    )
