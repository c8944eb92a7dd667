"""Builds wings: a main chain, a trailing chain from each of its segments, and a membrane or feathers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from beastwright.core.anatomy.geometry.ornament_shapes import feathers, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Ellipsoid, Material, Membrane, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.sockets import (
    Candidate,
    ChainNames,
    Growth,
    Host,
    Instance,
    PartDefinition,
    Socket,
    from_front,
    from_stand_in_torso,
    segment_names,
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
    cross,
    ease,
    fractions_along,
    joint_fractions,
    length,
    perpendicular_to,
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
# Each ring is a distance along the axis, a width, a thickness and a rise, as fractions of the longest feather.
_SHIELD = np.array(
    [
        [-0.04, 0.09, 0.05, 0],
        [0.1, 0.18, 0.075, 0.04],
        [0.32, 0.21, 0.075, 0.06],
        [0.58, 0.15, 0.05, 0.05],
        [0.82, 0.02, 0.02, 0.02],
    ]
)
# Each row of a shut wing's coverts has its start and its length along the shield, its number, and its tips' colour.
_COVERT_ROWS = (
    (-0.04, 0.2, 6, Material.MAIN),
    (0.06, 0.23, 8, Material.MAIN),
    (0.18, 0.28, 8, Material.BELLY),
    (0.34, 0.42, 7, Material.MARKING),
)
_COVERT_STATIONS = np.array([0.0, 0.4, 0.82, 1.0])
_LAYERED = 0.5  # From this realism, a wing has several rows of coverts.
_SHUT_BELOW = 0.45
# To avoid intersections, a wing is raised or lowered, swung, shortened and moved along the spine.
_ADJUSTMENTS = ((-0.5, 0.9), (-0.6, 0.8), (0, 0.55), (-0.25, 0.2))
_MOST_SHUT_SHRINK = 0.25  # A folded wing that would shrink by more than this is spread instead.


@dataclass(frozen=True)
class _WingStyle:
    """Angles are in the wing's plane, in radians from straight out toward the head."""

    stretches: tuple[float, float, float]
    """The upper arm, forearm and hand take these fractions of the length."""
    spread: tuple[float, float, float]
    """These are their angles in the bind pose."""
    eased: tuple[float, float, float]
    folded: tuple[float, float, float]
    """These angles are in the folded plane, measured from straight back."""
    rib_angles: tuple[float, float, float, float]
    """These are for the first and last strut behind the arm, then the first and last rib from the wrist."""
    eased_ribs: tuple[float, float, float, float]
    folded_ribs: tuple[float, float, float, float]
    rib_lengths: tuple[float, float, float, float]
    rib_curve: float
    bone: float
    """This scales the thickness of the main chain."""


_STYLES = {
    "membrane": _WingStyle(
        (0.38, 0.5, 0.12), (-0.2, 0.8, 0.35), (-0.42, 0.7, -0.1), (0.2, 2.3, 0.25),
        (-1.55, -1.3, -1.1, 0.05), (-1.7, -1.58, -1.48, -0.72), (-0.55, -0.45, -0.42, -0.18),
        (0.48, 0.75, 0.92, 1.18), 0.5, 1.0,
    ),
    "feathered": _WingStyle(
        (0.3, 0.45, 0.25), (-0.15, 0.55, 0.05), (-0.25, 0.5, -0.3), (0.25, 1.75, 0.1),
        (-1.55, -1.3, -1.05, -0.15), (-1.65, -1.45, -1.25, -0.6), (-0.5, -0.42, -0.36, -0.16),
        (0.52, 0.58, 0.66, 0.8), 0.0, 1.15,
    ),
    "insect": _WingStyle(
        (0.55, 0.55, 0.42), (0.18, 0.0, -0.42), (-0.35, -0.53, -0.95), (0.3, 0.12, -0.3),
        (-1.3, -1.15, -1.05, -1.3), (-1.83, -1.68, -1.58, -1.83), (-1.18, -1.03, -0.93, -1.18),
        (0.42, 0.56, 0.52, 0.13), 0.3, 0.3,
    ),
}  # fmt: skip
_SHUT = replace(
    _STYLES["feathered"],
    folded=(0.35, 2.95, 0.25),
    rib_angles=(-1.2, -1.05, -0.95, -0.55),
    folded_ribs=(0.16, 0.1, 0.0, -0.06),
    rib_lengths=(0.5, 0.62, 0.78, 0.92),
)


@dataclass(frozen=True, eq=False)
class _Plane:
    outward: Floats
    headward: Floats

    @property
    def normal(self) -> Floats:
        return cross(self.headward, self.outward)

    def toward(self, angles: Floats | float) -> Floats:
        return rotate_toward(self.outward, self.headward, angles)

    def axes_at(self, angles: Floats) -> Floats:
        """Return the direction and hinge (segments, 2, 3) of segments at these angles."""
        return np.stack([self.toward(angles), np.tile(self.normal, (len(angles), 1))], axis=1)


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
    plane, style = _spread_plane(wing["lift"], number, station, adjust), _STYLES[kind]
    if kind == "feathered" and wing["lift"] < _SHUT_BELOW and number == 1 and adjust[2] < _MOST_SHUT_SHRINK:
        style = _SHUT
    fold_kind = "shut" if style is _SHUT else kind
    folded_plane = _folded_plane(fold_kind, trunk, station, place, abs(adjust[0]) * (style is _SHUT))

    stretch = _stretch_of_each(count)
    spans = span * lengths(segments) * np.take(style.stretches, stretch) / np.bincount(stretch)[stretch]
    seat = (0.45, 0.78) if kind == "insect" else (0.72, 0.55) if style is _SHUT else (0.5, 0.6)
    joints = polyline(station.at(*seat), plane.toward(np.take(style.spread, stretch)) * spans[:, None])
    fractions = joint_fractions(spans)
    radii = math.sqrt(trunk.girth * 0.17) * style.bone * (0.12 + 0.2 * (1 - fractions[:, None]) ** 2.5) * section(wing)
    radii *= section_factors(segments, fractions, fractions)
    folded = folded_plane.axes_at(np.take(style.folded, stretch))
    if kind != "insect":  # The elbow is held out far enough to clear the flank.
        gap = (1.06 + abs(adjust[1]) * (style is _SHUT)) * trunk.table[:, 3].max() - joints[0, 0]
        clearing = math.asin(min(max(gap / spans[stretch == 0].sum(), 0), 0.95))
        upper_arm = folded_plane.toward(style.folded[0] * (style is not _SHUT))
        folded[stretch == 0, 0] = rotate_toward(upper_arm, LEFT, clearing)
    rest_axes = folded if style is _SHUT else plane.axes_at(np.take(style.eased, stretch))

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
        held = folded_axes if style is _SHUT else plane.axes_at(eased[index] + link_bow)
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
        return [main, *_feathered(ribs, joints, angles, plane, wing["scallop"], style is _SHUT, trunk.realism)]
    attached = min(place, longest_join, 0.6 * span * wing["chord"] / trunk.span)
    behind = [trunk.station(place - attached / 2).at(0.55, 0.55), trunk.station(place - attached).at(0.55, 0.45)]
    flank = np.array([joints[0], behind[0], behind[1] - station.forward * 0.01])
    wrist, lead = average(radii[-1]), plane.toward(np.array([1.5, -0.07]))
    thumb = spike(joints[-1], lead[0], lead[1], 5 * wrist, np.full(2, 0.7 * wrist), 0.8)
    skin = _skin(sample(_RIB_POINTS, fractions_along(flank), flank), ribs, wing["scallop"], span, Material.MEMBRANE)
    return [main.with_ornaments(thumb, skin), *ribs]


def _spread_plane(lift: float, number: int, station: CrossSection, adjust: Sequence[float]) -> _Plane:
    upright = ease(0.3, 0.95, station.pitch)
    lift *= 0.55 ** (number - 1)
    dihedral = min(lerp(lift + 0.05, 0.02 + 0.35 * (number - 1), upright) + adjust[0], 1.3)
    outward = rotate_toward(LEFT, station.dorsal, dihedral)
    pitch = lerp(station.pitch, 1.3, 0.3)
    plane = _Plane(outward, perpendicular_to(np.array([0, math.sin(pitch), math.cos(pitch)]), outward))
    angle = lerp(-0.2, 0.7 * lift + 0.12, upright) - 0.3 * (number - 1) + adjust[1]
    return _Plane(*plane.toward(np.array([angle, angle + math.pi / 2])))


def _folded_plane(kind: str, trunk: TorsoFrame, station: CrossSection, place: float, out: float) -> _Plane:
    """A shut wing lies down the flank, an open one stands beside it, and an insect's wings lie over the back."""
    run = trunk.station(place - 0.6).centre - station.at(0, 0.1) - 0.05 * station.forward
    backward = unit(unit(run) + LEFT * (out - 0.08))
    if kind == "shut":
        return _Plane(backward, perpendicular_to(0.3 * LEFT - station.dorsal, backward))
    if kind == "insect":
        backward = unit(backward + 0.3 * station.dorsal + 0.35 * LEFT)
        return _Plane(backward, perpendicular_to(LEFT - 0.25 * station.dorsal, backward))
    backward = unit(backward + 0.16 * LEFT)
    return _Plane(backward, perpendicular_to(station.dorsal - 0.1 * LEFT, backward))


def _skin(inner_edge: Floats, ribs: Sequence[Chain], scallop: float, span: float, material: Material) -> Membrane:
    thinnest = min(float(rib.profile.radii.min()) for rib in ribs)
    edges = np.array([inner_edge, *(rib.profile.points for rib in ribs)])
    return Membrane(edges, scallop, min(0.6 * thinnest, 0.004 * span), material)


def _feathered(
    ribs: Sequence[Chain], joints: Floats, angles: Floats, plane: _Plane, scallop: float, shut: bool, realism: float
) -> list[Chain]:
    """Each rib carries the flight feathers on its inner side, under coverts. Realism makes them narrower and more."""
    spans = np.array([length(rib.joints[-1] - rib.joints[0]) for rib in ribs])
    feathered = []
    for index, rib in enumerate(ribs):
        before, width = max(index - 1, 0), float(spans[index]) * lerp(0.135, 0.09, scallop) * lerp(1, 0.62, realism)
        angle, along = angles[before] - angles[index], joints[index] - joints[index + 1]
        along = along * ((0.4 if index else 0.1) if shut else 1)  # Longer offsets would stand above the back.
        count = round((float(length(along)) + abs(angle) * spans[index] * 0.8) / (1.35 * width))
        count = min(max(count, round(3 * realism) * shut, 1), round(lerp(6, 9, realism)))
        back = np.arange(count) / count
        roots, toward = joints[index + 1] + along * back[:, None], plane.toward(angles[index] + angle * back)
        sizes = 1.04 * (spans[index] + (spans[before] - spans[index]) * back)
        flight = tinted(feathers(roots, toward, plane.normal, sizes, width), Material.MARKING, 0.3, 1)
        coverts = feathers(roots, toward, plane.normal, 0.55 * sizes, 1.05 * width)
        tinting = np.array([0, 0, 0.15, 0.5])
        coverts = replace(coverts, radii=coverts.radii * (1, 2.2), tint=Material.BELLY, tinting=tinting)
        lesser = feathers(roots, toward, plane.normal, 0.3 * sizes, width)
        rows = (flight,) if shut else (flight, coverts, replace(lesser, radii=lesser.radii * (1, 3.6)))
        feathered.append(rib.with_ornaments(*rows[: 3 if realism >= _LAYERED else 2]))
    if shut:
        index = min(1, len(ribs) - 1)
        cover = _cover(joints[index + 1], plane.toward(angles[index]), plane.normal, float(spans[-1]), realism)
        feathered[index] = feathered[index].with_ornaments(*cover)
    return feathered


def _cover(wrist: Floats, toward: Floats, normal: Floats, size: float, realism: float) -> list[SweptTube]:
    """Cover the fold of a shut wing with one smooth shape. On a realistic wing, rows of coverts lie over that."""
    side_axis = cross(toward, normal)
    line = wrist + (toward * _SHIELD[:, :1] + side_axis * _SHIELD[:, 3:] + 0.025 * normal) * size
    radii = _SHIELD[:, 1:3] * size * lerp(1, 0.72, realism)
    shield = SweptTube(line, radii, side_axis, Material.MAIN, detail=Detail.PROMINENT)
    cover = [tinted(shield, Material.MARKING, 0.12, 0.5)]
    for start, reach, many, tint in _COVERT_ROWS if realism >= _LAYERED else ():
        turns = np.linspace(-1.35, 1.35, many)[:, None]
        places = start + reach * _COVERT_STATIONS
        centres, (widths, depths) = sample(places, _SHIELD[:, 0], line), sample(places, _SHIELD[:, 0], radii).T
        widths = np.maximum(widths, 0.6 * widths[0]) * (0.8, 1, 1, 1) + 0.012 * size * np.sign(_COVERT_STATIONS)
        depths = depths * (0.6, 1, 1, 1) + size * 0.03 * _COVERT_STATIONS  # The roots are buried in the shield.
        points = (
            centres + side_axis * (np.sin(turns) * widths)[..., None] + normal * (np.cos(turns) * depths)[..., None]
        )
        row = feathers(points[:, 0], np.tile(toward, (many, 1)), normal, reach * size, 1.7 * widths.max() / many)
        across = unit(side_axis * np.cos(0.7 * turns) - normal * (np.sin(0.7 * turns) + 0.2))[:, None]
        cover.append(tinted(replace(row, points=points, side_axis=across), tint, 0, 0.65))
    return cover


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
