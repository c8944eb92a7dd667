"""Builds tentacles, which rise from the back or hang from the face."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    lengths,
    lerp,
    polyline,
    rotate_toward,
    section_factors,
    spaced_parts,
)
from beastwright.core.anatomy.geometry.primitives import Detail, SweptTube
from beastwright.core.anatomy.parts.head.head import Head
from beastwright.core.anatomy.parts.limb_clearance import LimbCandidate
from beastwright.core.anatomy.parts.torso import TorsoFrame
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, cross, joint_fractions, perpendicular_to, sample, unit

# To avoid intersections, a tentacle leans out, leans along the body, shortens and moves along the spine.
_ADJUSTMENTS = ((-0.45, 1.1), (-0.9, 0.9), (0, 0.7), (-0.4, 0.4))


def tentacles(parts: Sequence[Part], trunk: TorsoFrame, head: Head) -> list[LimbCandidate]:
    """Tentacles are numbered from the front."""
    placed = enumerate(reversed(spaced_parts(parts, 0.28)), 1)
    builders = (partial(_tentacle, part, number, trunk, head, place) for number, (part, place) in placed)
    return [LimbCandidate(build, _ADJUSTMENTS) for build in builders]


def _tentacle(part: Part, number: int, trunk: TorsoFrame, head: Head, place: float, *adjust: float) -> list[Chain]:
    out, lean, drawn, place = adjust[0], adjust[1], 1 - adjust[2], min(max(place + adjust[3], 0), 1)
    if part.chosen("tentacle.site") == "face":
        skull, parent, segment = head.skull, "head", 0
        centre, radii = head.muzzle.at(lerp(-0.2, 1, place))
        root = centre + LEFT * 0.6 * radii[0] if len(head.chains[0].profile.points) > 3 else skull.at(0.5, -0.3, place)
        span, radius = 3.2 * skull.radius, min(0.16 * skull.radius, 0.8 * radii[0] + 0.05 * skull.radius)
        toward = skull.direction(math.cos(0.5 - out), -math.sin(0.5 - out), 0.7 * place - 0.2 + lean)
        bend, sway = perpendicular_to(skull.direction(0.2, 1, -0.3), toward), 1.0
    else:
        station, parent = trunk.station(place), "spine"
        root_angle, segment = 0.55 + out, station.segment
        root = station.at(0.7 * math.sin(root_angle), 0.7 * math.cos(root_angle))
        span, radius = 0.55 + 2.2 * trunk.girth, 0.26 * trunk.girth
        toward = unit(rotate_toward(station.dorsal, LEFT, root_angle) + station.forward * (0.9 * place - 0.75 + lean))
        bend, sway = perpendicular_to(station.forward + 0.5 * LEFT, toward), 0.7
    segments = part.many("segment")
    joints, fractions = joint_fractions(lengths(segments)), np.linspace(0, 1, max(13, len(segments) + 1))
    middles = (fractions[1:] + fractions[:-1]) / 2
    angles = part["curl"] * middles**3 - sway * np.sin(np.pi * np.minimum(middles / 0.75, 1))
    step = span * part["length"] * drawn * float(lengths(segments).mean()) / len(middles)
    points = polyline(root, rotate_toward(toward, bend, angles) * step)
    thickness = radius * part["width"] * math.sqrt(drawn) * (1.05 - 0.92 * fractions[:, None] ** 0.85)
    across = cross(toward, bend)
    profile = SweptTube(
        points,
        thickness * section_factors(segments, joints, fractions),
        across,
        underside=cross(across, unit(np.gradient(points, axis=0))) * np.minimum(1.5 * fractions[:, None], 0.75),
        extremity=fractions,
        detail=Detail.PROMINENT,
        part=part.key,
    )
    stem = f"tentacle{number}"
    bones = numbered(f"{stem}_", len(segments))
    return [Chain(f"{stem}_L", ChainType.TENTACLE, parent, segment, bones, sample(joints, fractions, points), profile)]
