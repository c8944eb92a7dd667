"""Builds tentacles, which rise from the back, hang from the face, or droop from any socket to the floor."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    lengths,
    lerp,
    mean_length,
    polyline,
    rotate_toward,
    section_factors,
)
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.part_definition import PartDefinition, segment_names
from beastwright.core.anatomy.sockets import (
    Candidate,
    ChainNames,
    Growth,
    Host,
    Instance,
    Socket,
    drooping_curve,
    from_front,
)
from beastwright.core.genes.builders import (
    ASYMMETRY,
    amount,
    angle,
    attachment,
    chain,
    choice,
    optional,
    ornament,
    slender,
)
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    LEFT,
    Floats,
    cross,
    even_fractions,
    fractions_along,
    joint_fractions,
    length,
    perpendicular_to,
    sample,
    tangents,
    unit,
)

_TENTACLE = PartType(
    "tentacle",
    "Tentacles",
    (
        choice("site", "Site", "Where they grow.", ("back", "face")),
        amount("place", "Place", "Along the spine or the muzzle, from its rear (0) to its front.", 0.7),
        *slender("the girth"),
        angle("curl", "Curl", "How far the end coils.", 2.5, (1.0, 4.5), (0, 6.0)),
        ASYMMETRY,
        optional("suckers", "Suckers", "From none (0) to large ones, in two rows underneath.", 0.0),
        optional(
            "droop", "Droop", "Away from its usual place: from standing out (0) to hanging, or lying on the floor.", 0.5
        ),
        optional("blunt", "Bluntness", "From ending in a point (0) to ending as thick as a wrist.", 0.0),
        *attachment("mirror", 0.55),
    ),
    (chain("Tentacle", 6, (4, 9)),),
    ornament("Tentacle pairs", "Pairs of tentacles.", 2, 6),
    fleshy=True,
)

# To avoid intersections, a tentacle leans out, leans along the body, shortens and moves along the spine.
_ADJUSTMENTS = ((-0.45, 1.1), (-0.9, 0.9), (0, 0.7), (-0.4, 0.4))
_STOUT = 0.25  # A tentacle whose root is thicker than this fraction of the girth is blended into its host.
_MOST_SUCKERS = 22
_BARE_ROOT = 3.0  # Suckers start this many radii along, past where the skin is drawn toward the host.
_SUCKER = np.array([[0.3, 0.7], [1.16, 1.0], [1.2, 0.6]])  # Each ring has a height and a radius.


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    return [
        (instance, Candidate(partial(_tentacle, instance, host, place), _ADJUSTMENTS))
        for instance, place in from_front(instances, 0.28)
    ]


def _tentacle(instance: Instance, host: Host, place: float, *adjust: float) -> Growth:
    out, lean, drawn, place = adjust[0], adjust[1], 1 - adjust[2], min(max(place + adjust[3], 0), 1)
    part, trunk, head = instance.part, host.torso, host.head
    if head and _TENTACLE.chosen(part, "site") == "face":
        parent: str | None = head.chains[0].name
        skull, segment = head.skull, 0
        centre, radii = head.muzzle.at(lerp(-0.2, 1, place))
        root = centre + LEFT * 0.6 * radii[0] if len(head.chains[0].profile.points) > 3 else skull.at(0.5, -0.3, place)
        span, radius = 3.2 * skull.radius, min(0.16 * skull.radius, 0.8 * radii[0] + 0.05 * skull.radius)
        toward = skull.direction(math.cos(0.5 - out), -math.sin(0.5 - out), 0.7 * place - 0.2 + lean)
        bend, sway = perpendicular_to(skull.direction(0.2, 1, -0.3), toward), 1.0
    else:
        station, parent = trunk.station(place), None
        root_angle, segment = 0.55 + out, station.segment
        root = station.at(0.7 * math.sin(root_angle), 0.7 * math.cos(root_angle))
        span, radius = 0.55 + 2.2 * trunk.girth, 0.26 * trunk.girth
        toward = unit(rotate_toward(station.dorsal, LEFT, root_angle) + station.forward * (0.9 * place - 0.75 + lean))
        bend, sway = perpendicular_to(station.forward + 0.5 * LEFT, toward), 0.7
    segments = part.many("segment")
    fractions = even_fractions(max(13, len(segments) + 1))
    middles = (fractions[1:] + fractions[:-1]) / 2
    angles = part["curl"] * middles**3 - sway * np.sin(np.pi * np.minimum(middles / 0.75, 1))
    step = span * part["length"] * drawn * mean_length(segments) / len(middles)
    points = polyline(root, rotate_toward(toward, bend, angles) * step)
    thickness = radius * part["width"] * math.sqrt(drawn) * (1.05 - 0.92 * _taper(part) * fractions[:, None] ** 0.85)
    chain = _chain(instance, points, thickness, cross(toward, bend))
    return Growth([replace(chain, parent=parent, parent_segment=segment)])


def _grow(instance: Instance, socket: Socket) -> Growth:
    part, girth = instance.part, socket.host.girth * socket.scale
    segments = part.many("segment")
    fractions = even_fractions(max(25, len(segments) + 1))
    span = (0.55 * socket.scale + 2.2 * girth) * part["length"] * mean_length(segments)
    thickness = 0.26 * girth * part["width"] * (1.05 - 0.95 * _taper(part) * fractions[:, None] ** 0.9)
    wave = 0.25 * part["curl"] * np.sin(2 * np.pi * fractions) * (1 - 0.4 * part["droop"])
    bends = part["curl"] * 1.35 * fractions**4 + 0.5 * wave
    points, frame = drooping_curve(socket, span, thickness[:, 0], part["droop"], bends)
    chain = _chain(instance, points, thickness, LEFT)
    stout = thickness[0, 0] > _STOUT * socket.host.girth
    return Growth([replace(chain, blend=0.7 * float(thickness[0, 0]) if stout else 0.0)]).moved(frame)


def _taper(tentacle: Part) -> float:
    return 1 - 0.6 * tentacle["blunt"]


def _chain(instance: Instance, points: Floats, thickness: Floats, across: Floats) -> Chain:
    part, segments = instance.part, instance.part.many("segment")
    joints, fractions = joint_fractions(lengths(segments)), even_fractions(len(points))
    under = cross(across, unit(tangents(points)))
    radii = thickness * section_factors(segments, joints, fractions)
    underside = under * np.minimum(1.5 * fractions[:, None], 0.75)
    profile = SweptTube(points, radii, across, underside=underside, extremity=fractions, detail=Detail.PROMINENT)
    bones = numbered(f"{instance.stem}_", len(segments))
    joint_points = sample(joints, fractions, points)
    chain = Chain(instance.stem, ChainType.TENTACLE, None, 0, bones, joint_points, replace(profile, part=part.key))
    return chain.with_ornaments(_suckers(profile, under, part["suckers"])) if part["suckers"] else chain


def _suckers(profile: SweptTube, under: Floats, size: float) -> SweptTube:
    """Build two staggered rows of cups, which are spaced by the tentacle's thickness."""
    along, thickness = fractions_along(profile.points), profile.radii.mean(axis=1)
    steps = np.r_[0, np.cumsum(length(np.diff(profile.points, axis=0)) / thickness[1:])]
    count = min(max(int((steps[-1] - _BARE_ROOT) / 0.75), 2), _MOST_SUCKERS)
    at = np.interp(np.linspace(_BARE_ROOT, 0.9 * min(steps[-1], 0.9 * count + _BARE_ROOT), count), steps, along)
    rows = sample(at, along, np.column_stack([profile.points, under, thickness]))
    outward = unit(rows[:, 3:6] + profile.side_axis * np.resize([0.75, -0.75], count)[:, None])
    radius = rows[:, 6:, None]
    points = rows[:, None, :3] + outward[:, None] * radius * _SUCKER[:, :1]
    radii = radius * lerp(0.25, 0.5, size) * _SUCKER[:, 1:] * np.ones(2)
    across = cross(outward, cross(profile.side_axis, outward))[:, None]
    return SweptTube(
        points, radii, across, Material.BELLY, caps=0.1, tint=Material.ACCENT, tinting=np.array([0, 0, 0.5])
    )


def _chains(instance: Instance, creature: Part) -> list[ChainNames]:
    return [segment_names(ChainType.TENTACLE, instance.identity, instance.part, instance.stem, f"{instance.stem}_")]


TENTACLE = PartDefinition(_TENTACLE, "", _grow, _chains, _lay_out)
