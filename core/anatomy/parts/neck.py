"""Builds the neck, from the chest to the back of the skull."""

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    above_threshold,
    curve_above_floor,
    lengths,
    lerp,
    mean_length,
    section,
    section_factors,
)
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.genes.builders import amount, angle, chain, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import (
    LEFT,
    Floats,
    cross,
    ease,
    even_fractions,
    joint_fractions,
    sample,
    smoothstep,
    tangents,
    unit,
)

NECK = PartType(
    "neck",
    "Neck",
    (
        *sizes("the girth", (0.5, 1.6), (0.25, 4.0), (0.5, 1.6)),
        angle("pitch", "Pitch", "How steeply it rises.", 0.6, (-0.1, 1.35), (-0.5, 1.55)),
        amount("curve", "Curve", "From straight (0) to a swan's S.", 0.2),
        amount("hood", "Hood", "From none (under 0.4) to a cobra's. It needs a long neck.", 0.0),
    ),
    (chain("Neck", 3, (1, 8)),),
    fleshy=True,
)

_LENGTH = 0.3
_ROOT_THICKNESS = 0.72  # This is a fraction of the chest's radii.
_NAPE_THICKNESS = 0.88  # This is a fraction of the skull's radii.
_HOODED = 0.4


def grow_neck(neck: Part, trunk: TorsoFrame, skull: Floats, name: str = "neck") -> Chain:
    """`skull` has the two radii of the head's cross-section."""
    chest, segments = trunk.station(1.0), neck.many("segment")
    joints = joint_fractions(lengths(segments))
    fractions = even_fractions(max(9, len(segments) + 1))
    chest_radius = min(chest.width, chest.depth)
    span = _LENGTH * neck["length"] * mean_length(segments) + 0.55 * chest_radius
    chest_section = np.sqrt(np.array([chest.width, chest.depth]) * chest_radius)
    root = np.minimum(chest_section * _ROOT_THICKNESS * section(neck), chest_section * 1.05)
    nape = np.minimum(skull * _NAPE_THICKNESS * np.sqrt(section(neck)), np.maximum(root, skull * 0.7))
    root += trunk.fishness * (0.96 * np.array([chest.width, chest.depth]) - root)  # A fish has no visible neck.
    nape += trunk.fishness * np.maximum(1.02 * skull - nape, 0)
    radii = nape + (root - nape) * (1 - fractions[:, None] ** (1 + trunk.fishness)) ** lerp(1.5, 1, trunk.fishness)
    radii *= section_factors(segments, joints, fractions)
    if hood := above_threshold(_HOODED, neck["hood"]) * ease(2.5, 5, span / radii[4].mean()):
        radii *= 1 + hood * np.array([2.1, -0.3]) * np.exp(-(((fractions[:, None] - 0.66) / 0.25) ** 2))

    upright = ease(0.4, 1.3, chest.pitch)
    pitch = max(neck["pitch"], lerp(neck["pitch"], chest.pitch - 0.15, upright))
    middles = (fractions[1:] + fractions[:-1]) / 2
    swan = neck["curve"] * (1 + 0.5 * neck["curve"] ** 4) * (1.25 * np.sin(np.pi * middles**1.2) - 0.75)
    pitches = chest.pitch + (pitch + swan - chest.pitch) * smoothstep(-0.35, 0.4, middles)
    heights = radii[1:, 1] * 0.9 + skull[1] * lerp(1.2, 0.1, trunk.fishness) * middles**2
    pitches -= trunk.fishness * 0.22 * skull[1] / span  # The skull sits above the nape.
    start = chest.at(0, lerp(0.25, 0.05, upright) * bool(len(trunk.leg_places)))
    points = curve_above_floor(start, pitches, span / len(middles), heights)
    profile = SweptTube(points, radii, LEFT, underside=cross(LEFT, unit(tangents(points))), part=neck.key)
    bones = numbered(name, len(segments))
    joint_points = sample(joints, fractions, points)
    fillet = 0.4 * float(root.min())
    return Chain(name, ChainType.NECK, None, chest.segment, bones, joint_points, profile, blend=fillet)
