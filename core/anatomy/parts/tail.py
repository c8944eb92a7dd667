"""Builds the tail, which continues from the pelvis."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    FLOOR_GAP,
    above_threshold,
    curve_above_floor,
    lengths,
    lerp,
    mean_length,
    section,
    section_factors,
)
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.geometry.transform import rotation, translation
from beastwright.core.anatomy.part_definition import PartDefinition, segment_names, usual_parts
from beastwright.core.anatomy.parts.covering import covered
from beastwright.core.anatomy.parts.tail_tip import TIP, grow_tip, tip_clearance
from beastwright.core.anatomy.parts.torso import LYING_SQUASH
from beastwright.core.anatomy.sockets import Candidate, ChainNames, Growth, Host, Instance, Socket
from beastwright.core.genes.builders import MAX_COPIES, amount, angle, attachment, chain, count, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import (
    FORWARD,
    LEFT,
    UP,
    cross,
    ease,
    even_fractions,
    joint_fractions,
    length,
    sample,
    smoothstep,
    tangents,
    unit,
)

_TAIL = PartType(
    "tail",
    "Tail",
    (
        *sizes("the hips", (0.3, 2.1), (0.2, 3.2), (0.3, 2.1)),
        angle("pitch", "Pitch", "Hanging (below 0) or raised.", -0.4, (-1.1, 0.9), (-1.3, 1.2)),
        angle("curl", "Curl", "Curling down (below 0) or up.", 0.7, (-0.8, 3.0), (-1.5, 3.6)),
        amount("brush", "Brush", "From a plain taper (0) to a bushy plume.", 0.0),
        amount("blunt", "Bluntness", "From ending in a point (0) to even, like a cat's.", 0.0),
        amount("beads", "Beads", "From smooth (under 0.4) to a bulb for each segment.", 0.0),
        *attachment("single", 0.0, 0.0),
    ),
    (chain("Tail", 7, (2, 16)),),
    count("Tails", "How many different tails it has. Each may have copies.", 1, (0, 1), (0, MAX_COPIES)),
    fleshy=True,
    bare_first=True,
)

_LENGTH = 0.8
_ROOT_THICKNESS = 0.48  # This is a fraction of the hips' radii.
_TIP_THICKNESS = 0.07  # This is a fraction of the root's radii.
_BEADED = 0.4
_MOST_BULBS = 8


def grow_tail(tail: Part, trunk: TorsoFrame, name: str = "tail") -> Chain:
    hips, segments = trunk.station(0.0), tail.many("segment")
    joints = joint_fractions(lengths(segments))
    beads = above_threshold(_BEADED, tail["beads"])
    bulbs = min(len(segments), _MOST_BULBS)
    fractions = even_fractions(max(15, len(segments) + 1, 3 * bulbs + 1 if beads else 0))
    hip_section = np.array([hips.width, hips.depth])
    root = np.minimum(hip_section, 1.1 * trunk.girth) * np.minimum(_ROOT_THICKNESS * section(tail), 1.02)
    legless = not len(trunk.leg_places)
    if legless:  # The body continues into the tail without a step.
        root = np.maximum(root, hip_section)
    slender = 1 - float(np.mean(root / hip_section))
    span = _LENGTH * tail["length"] * mean_length(segments) + float(hip_section.min()) * 0.6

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
    for tip in usual_parts(tail, TIP.type):
        heights = np.maximum(heights, tip_clearance(tip, trunk.girth) * smoothstep(0.45, 0.95, fractions[1:]))
    start = hips.at(0, 0 if legless else 0.4 * slender) - hips.forward * 0.3 * float(hip_section.min())
    for fraction in (1, 0.8, 0.6, 0.3, 0):  # The curl is reduced until the tail clears the back.
        curled = np.maximum(pitches + fraction * curls, -1.35)
        points = curve_above_floor(start, curled, span / len(middles), heights, direction=-1)
        depths = (trunk.table[:, 4] - length(points[:, None] - trunk.table[:, :3])).max(axis=1) + radii[:, 1]
        if not (depths > 0)[np.maximum.accumulate(depths < radii[:, 1]) & (tangents(depths) > 0)].any():
            break
    underside = -cross(LEFT, unit(tangents(points))) * lerp(1, 0.4, max(tail["brush"], beads))
    extremity = fractions**1.5 * min(span / 0.6, 1)
    profile = SweptTube(points, radii, LEFT, underside=underside, extremity=extremity, part=tail.key)
    bones = numbered(name, len(segments))
    blend = 0.6 * float(root.min()) * slender + 0.005
    chain = Chain(
        name, ChainType.TAIL, None, hips.segment, bones, sample(joints, fractions, points), profile, blend=blend
    )
    tips = (ornament for tip in usual_parts(tail, TIP.type) for ornament in grow_tip(tip, profile, trunk.girth))
    return chain.with_ornaments(*tips)


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    """Several tails fan out from the rump. To avoid intersections, one is swung out and raised."""

    def grow(instance: Instance, swinging: float, raising: float) -> Growth:
        tail, hips, others = instance.part, host.torso.station(0.0), instance.copies - 1
        thinning, across = instance.copies**-0.3, math.sin(instance.around)
        pitch = tail["pitch"] + raising + min(0.3 * others, 0.85) * (math.cos(instance.around) - 0.3)
        tail = tail.with_values(width=tail["width"] * thinning, breadth=tail["breadth"] * thinning, pitch=pitch)
        chain = covered(grow_tail(tail, host.torso, instance.stem), host.creature, host.girth)
        if not across:
            return Growth([chain])
        # Tails that curl over the back would cross if they were swung out, so they lean out instead.
        spread, arched = min(0.5 + 0.07 * others, 0.9) + swinging, ease(1.5, 2.5, pitch + tail["curl"])
        swing = rotation(UP, -across * spread * (1 - 0.8 * arched), hips.centre)
        swing = swing.then(rotation(FORWARD, -across * 0.6 * spread * arched, hips.centre))
        return Growth([chain]).moved(swing.then(translation(LEFT * 0.3 * across * hips.width)))

    alone = instances[0].copies == 1 and instances[0].centred
    adjustments = (0, 0.8), (-0.3, 1.0)
    return [(each, Candidate(partial(grow, each), adjustments, 1 if alone else 12, 0.45)) for each in instances]


def _grow(instance: Instance, socket: Socket) -> Growth:
    """It leaves its host trailing backward, so a tail on a tail is a fork."""
    tail, scale, start = instance.part, socket.scale, socket.buried(0.9 * socket.radius)
    frame, pitch = socket.floor_frame(start, unit(socket.outward - 0.9 * socket.host.section(socket.place)[2][2]))
    radius = min(socket.host.girth * scale, 2.1 * socket.radius)
    stand_in = CrossSection(start * UP, radius, radius, -pitch / 0.55, 0)
    frame = rotation(UP, math.pi).then(frame)
    tail = tail.with_values(length=tail["length"] * scale, pitch=0.55 * pitch + 0.5 * (tail["pitch"] + 0.4))
    chain = grow_tail(tail, TorsoFrame.straight(stand_in, 1e-3, socket.host.girth * scale), instance.stem)
    chain = chain.moved(translation(start * UP - chain.joints[0]))
    return Growth([covered(chain, socket.host.creature, socket.host.girth * scale)]).moved(frame)


def _chains(instance: Instance, creature: Part) -> list[ChainNames]:
    return [segment_names(ChainType.TAIL, instance.identity, instance.part, instance.stem, instance.stem)]


def _at_rump(tail: Part) -> bool:
    return not (tail["place"] or tail["lean"] or tail["twist"])


TAIL = PartDefinition(_TAIL, "", _grow, _chains, _lay_out, is_usual=_at_rump, at_end=True, lettered=True)
