"""Wings: a main chain, a trailing chain from the end of each of its segments, and a membrane."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, Mass, Membrane, Role, Tube, numbered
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
    sample,
    shares_along,
    smoothstep,
    square_to,
    unit,
)

_LENGTH = 0.85
# The main chain's three stretches (upper arm, forearm, hand): share of its length, and radians toward the head.
_STRETCHES = np.array([[0.38, -0.2], [0.5, 0.8], [0.12, 0.35]])
_RIB_POINTS = np.linspace(0, 1, 9)
_RIB_CURVE = 0.5  # radians that a rib bends toward the tail


def grow_wings(wings: Sequence[Part], trunk: Trunk) -> list[Chain]:
    """The left wings and their trailing chains, numbered from the front. Later pairs are held lower."""
    if not wings:
        return []
    ordered = sorted(wings, key=lambda wing: wing["place"])
    places = spread(np.array([wing["place"] for wing in ordered]), 0.3, 0.15)
    chains = []
    for number, (wing, place) in enumerate(zip(ordered[::-1], places[::-1].tolist(), strict=True), 1):
        chains += clear_of_floor(partial(_wing, wing, number, trunk, place))
    return chains


def _wing(wing: Part, number: int, trunk: Trunk, place: float, raised: float) -> list[Chain]:
    station, segments = trunk.station(place), wing.many("segment")
    count, stem = len(segments), f"wing{number}"
    upright = float(smoothstep(0.3, 0.95, station.pitch)) * (1 - raised)
    lift = wing["lift"] * 0.55 ** (number - 1)
    dihedral = lerp(lift + 0.05 + 0.5 * raised, 0.05 + 0.35 * (number - 1), upright)
    outward = LEFT * math.cos(dihedral) + station.dorsal * math.sin(dihedral)
    pitch = lerp(lerp(station.pitch, 1.3, 0.3), 0, raised)
    headward = square_to(np.array([0, math.sin(pitch), math.cos(pitch)]), outward)
    normal = cross(headward, outward)
    turn = lerp(-0.3 * (1 - raised), 0.7 * lift - 0.15, upright) - 0.3 * (number - 1)

    def toward(angles: Floats) -> Floats:
        ways: Floats = np.outer(np.cos(angles + turn), outward) + np.outer(np.sin(angles + turn), headward)
        return ways

    span = _LENGTH * wing["length"]
    stretch = _stretch_of_each(count)
    spans = span * lengths(segments) * _STRETCHES[stretch, 0] / np.bincount(stretch)[stretch]
    joints = walk(station.at(0.5, 0.55), toward(_STRETCHES[stretch, 1]) * spans[:, None])
    shares = joint_shares(spans)
    thickness = math.sqrt(trunk.girth * 0.17)
    radii = thickness * (0.12 + 0.2 * (1 - shares[:, None]) ** 2.5) * section(wing)
    radii *= section_factors(segments, shares, shares)

    ribs = []
    for index, (angle, reach) in enumerate(_rib_plan(stretch)):
        trailing = segments[index].one("trailing")
        links = trailing.many("segment")
        rib_span = span * reach * wing["chord"] * trailing["length"] * float(lengths(links).mean())
        middles = (_RIB_POINTS[1:] + _RIB_POINTS[:-1]) / 2
        curve = walk(joints[index + 1], toward(angle - _RIB_CURVE * (middles - 0.3)) * rib_span / len(middles))
        link_shares = joint_shares(lengths(links))
        rib_radii = radii[-1] * (0.62 - 0.44 * _RIB_POINTS[:, None]) * section(trailing)
        flesh = Tube(curve, rib_radii * section_factors(links, link_shares, _RIB_POINTS), normal)
        name = f"{stem}_trailing{index + 1}"
        bones, rib_joints = numbered(f"{name}_", len(links)), sample(link_shares, _RIB_POINTS, curve)
        ribs.append(Chain(f"{name}_L", Role.TRAILING, f"{stem}_L", index, bones, rib_joints, flesh))

    attached = min(place, 0.6 * span * wing["chord"] / trunk.span)
    flank = np.vstack([joints[0], trunk.station(place - attached / 2).at(0.55, 0.55),
                       trunk.station(place - attached).at(0.55, 0.45) - station.forward * 0.01])  # fmt: skip
    edges = np.stack([sample(_RIB_POINTS, shares_along(flank), flank), *(rib.flesh.points for rib in ribs)])
    thinnest = min(float(rib.flesh.radii.min()) for rib in ribs)
    size, wrist, axis = float(radii[0].mean()), float(radii[-1].mean()), unit(joints[1] - joints[0])
    muscle = Mass(joints[0] + axis * 0.14 * span, axis, np.array([0.15 * span, size * 0.85, size * 0.85]), 0.4 * size)
    lead = toward(np.array([1.5, 0.0]))
    thumb = spike(joints[-1], lead[0], lead[1], normal, 5 * wrist, np.full(2, 0.7 * wrist), 0.8)
    main = Chain(
        f"{stem}_L",
        Role.WING,
        "spine",
        station.segment,
        numbered(f"{stem}_main", count),
        joints,
        Tube(joints, radii, normal),
        blend=0.7 * size,
        masses=(muscle,),
        ornaments=(thumb,),
        membrane=Membrane(edges, wing["scallop"], min(0.6 * thinnest, 0.004 * span)),
    )
    return [main, *ribs]


def _stretch_of_each(count: int) -> np.ndarray:
    """Which stretch of the main chain each segment belongs to."""
    upper, fore = max(count // 5, 1), max(count // 4, 1)
    return np.array([0] * upper + [1] * fore + [2] * count)[:count]


def _rib_plan(stretch: np.ndarray) -> list[tuple[float, float]]:
    """Each rib's angle and relative length: short struts behind the arm, then a fan from the wrist."""
    fan = min(int((stretch == 2).sum()) + 1, len(stretch))
    struts = len(stretch) - fan
    along_arm = [(lerp(-1.55, -1.3, i / struts), lerp(0.48, 0.75, i / struts)) for i in range(struts)]
    shares = np.linspace(0, 1, fan).tolist() if fan > 1 else [0.7]
    return along_arm + [(lerp(-1.15, 0.0, share), lerp(0.92, 1.15, share)) for share in shares]
