"""Builds the tail, which continues from the pelvis."""

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    FLOOR_GAP,
    above_threshold,
    curve_above_floor,
    lengths,
    lerp,
    section,
    section_factors,
)
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.parts.tail_tip import grow_tip, tip_clearance
from beastwright.core.anatomy.parts.torso import LYING_SQUASH, TorsoFrame
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, cross, joint_fractions, length, sample, smoothstep, unit

_LENGTH = 0.8
_ROOT_THICKNESS = 0.48  # This is a fraction of the hips' radii.
_TIP_THICKNESS = 0.07  # This is a fraction of the root's radii.
_BEADED = 0.4
_MOST_BULBS = 8


def grow_tail(tail: Part, trunk: TorsoFrame) -> Chain:
    hips, segments = trunk.station(0.0), tail.many("segment")
    joints = joint_fractions(lengths(segments))
    beads = above_threshold(_BEADED, tail["beads"])
    bulbs = min(len(segments), _MOST_BULBS)
    fractions = np.linspace(0, 1, max(15, len(segments) + 1, 3 * bulbs + 1 if beads else 0))
    hip_section = np.array([hips.width, hips.depth])
    root = np.minimum(hip_section, 1.1 * trunk.girth) * np.minimum(_ROOT_THICKNESS * section(tail), 1.02)
    legless = not len(trunk.leg_places)
    if legless:  # The body continues into the tail without a step.
        root = np.maximum(root, hip_section)
    slender = 1 - float(np.mean(root / hip_section))
    span = _LENGTH * tail["length"] * float(lengths(segments).mean()) + float(hip_section.min()) * 0.6

    end = lerp(_TIP_THICKNESS, 0.72 * lerp(0.45, 1, slender), tail["blunt"])
    taper = end + (1 - end) * (1 - fractions ** lerp(lerp(1.5, 0.7, slender), 0.85, trunk.fishness))
    plume = 0.6 * (1 - fractions) + _TIP_THICKNESS + 0.8 * np.abs(np.sin(np.pi * fractions**1.35)) ** 1.1
    outline = taper + (plume - taper) * tail["brush"]
    outline *= 1 + beads * (0.62 * np.abs(np.sin(np.pi * bulbs * fractions)) - 0.38)
    radii = root * outline[:, None] * section_factors(segments, joints, fractions)

    flare = np.exp(-fractions * span / (0.9 * hip_section.min()))[:, None]  # The root widens into the rump.
    radii += np.maximum(0.62 * hip_section.min() - radii, 0) * flare

    middles = (fractions[1:] + fractions[:-1]) / 2
    setting_out = -0.55 * hips.pitch
    pitch = lerp(-0.5, 0.03, trunk.fishness) if legless else tail["pitch"] - 0.25 * hips.pitch
    pitches = setting_out + (pitch - setting_out) * smoothstep(-0.1, 0.3, middles)
    curls = tail["curl"] * (1 - 0.75 * trunk.fishness) * middles ** (4 if legless else lerp(1.8, 1.0, beads))
    heights = radii[1:, 1] * LYING_SQUASH if legless else radii[1:].max(axis=1) + 2 * FLOOR_GAP
    for tip in tail.many("tip"):
        heights = np.maximum(heights, tip_clearance(tip, trunk.girth) * smoothstep(0.45, 0.95, fractions[1:]))
    start = hips.at(0, 0 if legless else 0.4 * slender) - hips.forward * 0.3 * float(hip_section.min())
    for fraction in (1, 0.8, 0.6, 0.3, 0):  # The curl is reduced until the tail clears the back.
        curled = np.maximum(pitches + fraction * curls, -1.35)
        points = curve_above_floor(start, curled, span / len(middles), heights, direction=-1)
        depths = (trunk.table[:, 4] - length(points[:, None] - trunk.table[:, :3])).max(axis=1) + radii[:, 1]
        if not (depths > 0)[np.maximum.accumulate(depths < radii[:, 1]) & (np.gradient(depths) > 0)].any():
            break
    underside = -cross(LEFT, unit(np.gradient(points, axis=0))) * lerp(1, 0.4, max(tail["brush"], beads))
    extremity = fractions**1.5 * min(span / 0.6, 1)
    profile = SweptTube(points, radii, LEFT, underside=underside, extremity=extremity, part=tail.key)
    bones = numbered("tail", len(segments))
    blend = 0.6 * float(root.min()) * slender + 0.005
    chain = Chain("tail", ChainType.TAIL, "spine", 0, bones, sample(joints, fractions, points), profile, blend=blend)
    tips = (ornament for tip in tail.many("tip") for ornament in grow_tip(tip, profile, trunk.girth))
    return chain.with_ornaments(*tips)
