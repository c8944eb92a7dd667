"""Builds wings: a main chain, a trailing chain from each of its segments, and a membrane or feathers."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    lengths,
    lerp,
    mean_length,
    polyline,
    rotate_toward,
    section,
    section_factors,
)
from beastwright.core.anatomy.geometry.ornament_shapes import spike
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Material, Membrane, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.part_definition import PartDefinition, segment_names
from beastwright.core.anatomy.parts.wing_feathers import with_feathers
from beastwright.core.anatomy.parts.wing_poses import SHUT, STYLES, folded_plane_of, spread_plane_of
from beastwright.core.anatomy.sockets import (
    Candidate,
    ChainNames,
    Growth,
    Host,
    Instance,
    Socket,
    from_front,
    from_stand_in_torso,
)
from beastwright.core.genes.builders import (
    ASYMMETRY,
    amount,
    angle,
    attachment,
    chain,
    choice,
    count,
    factor,
    place,
    sizes,
)
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    LEFT,
    Floats,
    Ints,
    average,
    fractions_along,
    joint_fractions,
    sample,
    unit,
)

_TRAILING = PartType(
    "trailing",
    "Trailing chain",
    (*sizes("the wing's main chain", (0.8, 1.25), (0.85, 1.18), (0.8, 1.25)),),
    (chain("Trailing", 3, (2, 5)),),
    visible=False,
)

_WING = PartType(
    "wing",
    "Wings",
    (
        choice("style", "Style", "What the wing is made of.", ("membrane", "feathered", "insect")),
        place(0.82, (0.5, 0.95)),
        *sizes("the girth", length=(0.55, 1.7)),
        factor("chord", "Chord", "How far it trails, against its length.", (0.7, 1.35)),
        angle("lift", "Lift", "From low to raised. Low feathered wings rest shut.", 0.7, (0.25, 1.05), (0.05, 1.2)),
        amount("scallop", "Scallop", "How deeply the trailing edge is cut.", 0.55),
        ASYMMETRY,
        *attachment("mirror", 0.7),
    ),
    (chain("Wing", 4, (3, 6), _TRAILING),),
    count("Wing pairs", "Pairs of wings.", 0, (0, 1), (0, 3)),
)

_LENGTH = 0.85
_RIB_POINTS = np.linspace(0, 1, 9)
_SHUT_BELOW = 0.45
# To avoid intersections, a wing is raised or lowered, swung, shortened and moved along the spine.
_ADJUSTMENTS = ((-0.5, 0.9), (-0.6, 0.8), (0, 0.55), (-0.25, 0.2))
_MOST_SHUT_SHRINK = 0.25  # A folded wing that would shrink by more than this is spread instead.


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    """Pairs behind the first are held lower."""

    def grow(instance: Instance, number: int, place: float, *adjust: float) -> Growth:
        return Growth(_wing(instance, number, host.torso, place, *adjust))

    placed = enumerate(from_front(instances, 0.3, 0.15), 1)
    return [(each, Candidate(partial(grow, each, number, place), _ADJUSTMENTS)) for number, (each, place) in placed]


def _grow(instance: Instance, socket: Socket) -> Growth:
    """A wing rests shut only against a flank, so one at a socket is held open."""
    lifted = replace(instance, part=instance.part.with_values(lift=max(instance.part["lift"], _SHUT_BELOW)))
    return from_stand_in_torso(
        lambda trunk: Growth(_wing(lifted, 1, trunk, 0.8, 0, 0, 0, 0, longest_join=0.15)), socket
    )


def _chains(instance: Instance, creature: Part) -> Iterator[ChainNames]:
    identity, stem = instance.identity, instance.stem
    yield segment_names(ChainType.WING, identity, instance.part, stem, f"{stem}_main")
    for number, segment in enumerate(instance.part.many("segment"), 1):
        rib, trailing = f"{stem}_trailing{number}", segment.one("trailing")
        yield segment_names(ChainType.TRAILING, f"{identity}/{trailing.identity}", trailing, rib, f"{rib}_")


def _wing(
    instance: Instance, number: int, trunk: TorsoFrame, place: float, *adjust: float, longest_join: float = 1.0
) -> list[Chain]:
    """The membrane joins the torso along at most `longest_join` of its length."""
    wing, stem = instance.part, instance.stem
    place = min(max(place + adjust[3], 0.15), 1)
    station, segments, kind = trunk.station(place), wing.many("segment"), _WING.chosen(wing)
    count, span = len(segments), _LENGTH * wing["length"] * (1 - adjust[2])
    plane, style = spread_plane_of(wing["lift"], number, station, adjust), STYLES[kind]
    if kind == "feathered" and wing["lift"] < _SHUT_BELOW and number == 1 and adjust[2] < _MOST_SHUT_SHRINK:
        style = SHUT
    fold_kind = "shut" if style is SHUT else kind
    folded_plane = folded_plane_of(fold_kind, trunk, station, place, abs(adjust[0]) * (style is SHUT))

    stretch = _stretch_of_each(count)
    spans = span * lengths(segments) * np.take(style.stretches, stretch) / np.bincount(stretch)[stretch]
    seat = (0.45, 0.78) if kind == "insect" else (0.72, 0.55) if style is SHUT else (0.5, 0.6)
    joints = polyline(station.at(*seat), plane.toward(np.take(style.spread, stretch)) * spans[:, None])
    fractions = joint_fractions(spans)
    radii = math.sqrt(trunk.girth * 0.17) * style.bone * (0.12 + 0.2 * (1 - fractions[:, None]) ** 2.5) * section(wing)
    radii *= section_factors(segments, fractions, fractions)
    folded = folded_plane.axes_at(np.take(style.folded, stretch))
    if kind != "insect":  # The elbow is held out far enough to clear the flank.
        gap = (1.06 + abs(adjust[1]) * (style is SHUT)) * trunk.table[:, 3].max() - joints[0, 0]
        clearing = math.asin(min(max(gap / spans[stretch == 0].sum(), 0), 0.95))
        upper_arm = folded_plane.toward(style.folded[0] * (style is not SHUT))
        folded[stretch == 0, 0] = rotate_toward(upper_arm, LEFT, clearing)
    rest_axes = folded if style is SHUT else plane.axes_at(np.take(style.eased, stretch))

    ribs = []
    angles, eased, shut, reaches = (
        _for_each_rib(stretch, row)
        for row in (style.rib_angles, style.eased_ribs, style.folded_ribs, style.rib_lengths)
    )
    for index, segment in enumerate(segments):
        trailing = segment.one("trailing")
        links = trailing.many("segment")
        rib_span = span * reaches[index] * wing["chord"] * trailing["length"] * mean_length(links)
        link_fractions = joint_fractions(lengths(links))
        bow, link_bow = (style.rib_curve * (0.3 - (at[1:] + at[:-1]) / 2) for at in (_RIB_POINTS, link_fractions))
        line = polyline(joints[index + 1], plane.toward(angles[index] + bow) * rib_span / len(bow))
        thinning = 0.3 if kind == "feathered" else 1
        rib_radii = radii[-1] * (0.62 - 0.44 * _RIB_POINTS[:, None]) * section(trailing) * thinning
        sections = rib_radii * section_factors(links, link_fractions, _RIB_POINTS)
        profile = SweptTube(line, sections, plane.normal, Material.MAIN, part=wing.key)
        name = f"{stem}_trailing{index + 1}"
        bones, rib_joints = numbered(f"{name}_", len(links)), sample(link_fractions, _RIB_POINTS, line)
        rib = Chain(name, ChainType.TRAILING, stem, index, bones, rib_joints, profile)
        folded_axes = folded_plane.axes_at(shut[index] + link_bow)
        held = folded_axes if style is SHUT else plane.axes_at(eased[index] + link_bow)
        ribs.append(replace(rib, rest_axes=held, folded=folded_axes))

    size, profile = average(radii[0]), SweptTube(joints, radii, plane.normal, part=wing.key)
    main = Chain(stem, ChainType.WING, None, station.segment, numbered(f"{stem}_main", count), joints, profile)
    main = replace(main, rest_axes=rest_axes, folded=folded)
    if kind == "insect":
        root = joints[0] + plane.toward(-0.7) * _RIB_POINTS[:, None] * 0.1 * span
        main = replace(main, profile=replace(profile, material=Material.MAIN))
        return [main.with_ornaments(_skin(root, ribs, -0.4, span, Material.GLASS)), *ribs]
    axis = unit(joints[1] - joints[0])
    muscle_radii = np.array([0.17 * span, size * 1.05, size * 1.05])
    muscle = Ellipsoid(joints[0] + axis * 0.11 * span, axis, muscle_radii, 0.4 * size)
    main = replace(main, blend=1.3 * size, masses=(muscle,))
    if kind == "feathered":
        return [main, *with_feathers(ribs, joints, angles, plane, wing["scallop"], style is SHUT, trunk.realism)]
    attached = min(place, longest_join, 0.6 * span * wing["chord"] / trunk.span)
    behind = [trunk.station(place - attached / 2).at(0.55, 0.55), trunk.station(place - attached).at(0.55, 0.45)]
    flank = np.array([joints[0], behind[0], behind[1] - station.forward * 0.01])
    wrist, lead = average(radii[-1]), plane.toward(np.array([1.5, -0.07]))
    thumb = spike(joints[-1], lead[0], lead[1], 5 * wrist, np.full(2, 0.7 * wrist), 0.8)
    skin = _skin(sample(_RIB_POINTS, fractions_along(flank), flank), ribs, wing["scallop"], span, Material.MEMBRANE)
    return [main.with_ornaments(thumb, skin), *ribs]


def _skin(inner_edge: Floats, ribs: Sequence[Chain], scallop: float, span: float, material: Material) -> Membrane:
    thinnest = min(float(rib.profile.radii.min()) for rib in ribs)
    edges = np.array([inner_edge, *(rib.profile.points for rib in ribs)])
    return Membrane(edges, scallop, min(0.6 * thinnest, 0.004 * span), material)


def _stretch_of_each(count: int) -> Ints:
    """Return 0, 1 or 2 for each segment, for the upper arm, forearm or hand."""
    upper, fore = max(count // 5, 1), max(count // 4, 1)
    return np.array([0] * upper + [1] * fore + [2] * count)[:count]


def _for_each_rib(stretch: Ints, ends: tuple[float, float, float, float]) -> Floats:
    """Interpolate values for the struts behind the arm, and then for the ribs that fan from the wrist."""
    fan = min(int((stretch == 2).sum()) + 1, len(stretch))
    struts = np.linspace(ends[0], ends[1], len(stretch) - fan, endpoint=False)
    return np.append(struts, np.linspace(ends[2], ends[3], fan) if fan > 1 else lerp(ends[2], ends[3], 0.7))


WING = PartDefinition(_WING, "", _grow, _chains, _lay_out)
