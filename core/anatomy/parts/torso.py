"""Builds the first torso from its hips, waist and chest, at the height and slope that the legs give it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lengths, lerp, polyline, section, spaced, spread
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.geometry.transform import Transform
from beastwright.core.anatomy.part_definition import PartDefinition, usual_parts
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import amount, angle, attachment, choice, optional, ornament, place, sizes
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    FORWARD,
    LEFT,
    UP,
    Floats,
    average,
    cross,
    ease,
    heading,
    joint_fractions,
    sample,
    smoothstep,
)

_THIRDS = tuple(
    PartType(key, label, (*sizes("the girth", (0.45, 1.7), (0.45, 1.6), (0.45, 1.7)),))
    for key, label in (("lower", "Hips"), ("middle", "Waist"), ("upper", "Chest"))
)

_HUMP = PartType(
    "hump",
    "Hump",
    (place(0.75, (0.15, 0.9)), *sizes("the torso", (0.7, 1.3), (0.7, 1.4), (0.5, 1.6)), *attachment("single", 0.0)),
    count=ornament("Humps", "Humps on the back.", 2, 4),
)

TORSO = PartType(
    "torso",
    "Torso",
    (
        angle("posture", "Posture", "From level (0) to upright.", 0.0, (0, 1.4), (0, 1.55)),
        Gene("girth", "Girth", "Radius against the torso's length.", 0.18, (0.07, 0.34), (0.04, 0.45), "×", 0.005),
        angle("arch", "Arch", "A hollow back (below 0) or a hunched one.", 0.1, (-0.3, 0.7), (-0.7, 1.0)),
        amount("muscle", "Muscle", "How far the muscle masses stand out.", 0.5),
        replace(
            choice("axis", "Axis", "An upright torso stands on its end, like a jar.", ("level", "upright")),
            optional=True,
        ),
        optional("flat", "Flatness", "From round ends (0) to a disc's, if it stands on its end.", 0.0),
    ),
    _THIRDS,
)

BONES = ("pelvis", "spine1", "spine2", "spine3", "spine4", "chest")
_SECTIONS = ("lower", "middle", "upper")
_FRACTIONS = np.linspace(0, 1, 13)
_TOPLINE = np.array([-16, -7, 0, 3, 3, 1, -2, -4, -4, -2, 1, 3, 3]) / 100  # The back rises by these girths.
_RIBS_AND_WAIST = np.array([0, 2, 0, -6, -9, -6, 0, 4, 6, 4, 1, -2, -4])[:, None] * (0.008, 0.011)
_STEEPEST_BACK = 0.6  # Legs of unequal length tilt the back by at most this many radians.
_LONGEST_CARRIED = 2.3  # More legs lengthen the torso up to this limit.
_STEEPEST_PITCH = 1.55
_BELLY_HANG = 0.6  # This fraction of a section's extra depth goes below the line of the back.
LYING_SQUASH = 0.94  # A lying body's axis is this fraction of its radius above the floor.


@dataclass(frozen=True)
class Support:
    """A support is the position and height at which one pair of legs holds the torso."""

    place: float
    height: float
    clearance: float
    """The pair needs this length of the spine to itself."""


def place_torso(torso: Part, supports: Sequence[Support], tailed: bool, fishness: float) -> TorsoFrame:
    """Shape the torso and position it on its supports, which are ordered from the rear."""
    sections = [torso.one(name) for name in _SECTIONS]
    spans, girth, pairs = lengths(sections), torso["girth"], len(supports)
    joints = joint_fractions(np.repeat(spans, 2))
    radii = girth * _eased(joints[1::2], np.array([section(part) for part in sections]))
    radii *= 1 + _RIBS_AND_WAIST * (0.5 + torso["muscle"]) * (bool(pairs) and not stands_on_end(torso))
    if stands_on_end(torso):
        return _on_end(torso, radii, joints, supports)
    rearing = 0.0 if pairs == 1 else ease(0.3, 0.9, torso["posture"])
    carried, span = 1 - 0.5 * rearing, average(spans) * (1 + 0.65 * rearing)
    places, heights = np.array([s.place * carried for s in supports]), np.array([s.height for s in supports])
    slope = torso["posture"] if pairs == 1 else 0.0
    if pairs > 1:
        clearance = float(np.mean([support.clearance for support in supports]))
        span = max(span, min(clearance * (pairs - 1), _LONGEST_CARRIED) / carried)
        places = spread(places, max(clearance / span, 0.5 * carried * (pairs == 2)), high=carried)
        rise = 0.7 * (heights[-1] - heights[0]) / ((places[-1] - places[0]) * span)
        slope = math.asin(min(max(rise, -_STEEPEST_BACK / 3), _STEEPEST_BACK)) * (1 - 0.7 * rearing)
    elif not pairs and not tailed:  # The rear of the torso tapers in place of a tail.
        span *= 1.5
        radii *= 0.2 + 0.8 * np.sin(np.minimum(_FRACTIONS / 0.7, 1) * np.pi / 2)[:, None]
    rising = smoothstep(carried - 0.3 + 0.22 * rearing, carried + 0.25, _FRACTIONS)
    if not pairs:  # A serpent rises in one long curve.
        rising = np.maximum((_FRACTIONS - 0.35) / 0.65, 0) ** 1.6
    pitches = slope + max(torso["posture"] - slope, 0) * rising
    pitches = np.minimum(pitches + torso["arch"] * (0.5 - _FRACTIONS) * bool(pairs), _STEEPEST_PITCH)
    centres = polyline(np.zeros(3), heading((pitches[1:] + pitches[:-1]) / 2) * span / (len(_FRACTIONS) - 1))
    if pairs:
        hang = np.minimum(radii[:, 1] - radii[:, 1].mean(), 0.15 * span) * _BELLY_HANG
        centres -= heading(pitches + math.pi / 2) * hang[:, None] * max(1 - float(np.ptp(radii[:, 1])) / span, 0)
        centres += UP * (_TOPLINE * girth * math.cos(min(abs(slope) + rearing, 1.5)))[:, None]
        hips = np.interp(places, _FRACTIONS, centres[:, 1])
        belly = float((centres[:, 1] - radii[:, 1]).min())
        centres += UP * max(float(np.mean(heights - hips)), 0.2 * heights.min() - belly)
    else:
        centres += UP * LYING_SQUASH * (radii[:, 1:] + fishness * np.maximum(radii[6:9, 1].max() - radii[:, 1:], 0))
        centres -= UP * (centres[:, 1] - LYING_SQUASH * radii[:, 1]).min()
    table = np.column_stack([centres, radii, pitches])
    return TorsoFrame(table, joints, girth, torso["muscle"], span, carried, places, fishness)


def stands_on_end(torso: Part) -> bool:
    return TORSO.chosen(torso, "axis") == "upright"


def _on_end(torso: Part, radii: Floats, joints: Floats, supports: Sequence[Support]) -> TorsoFrame:
    span = float(lengths([torso.one(name) for name in _SECTIONS]).mean()) * _squash(torso)
    places = spread(np.array([support.place for support in supports]), 0.25) if supports else np.zeros(0)
    base = LYING_SQUASH * _squash(torso) * float(radii[0].min())
    if supports:
        heights = np.array([support.height for support in supports])
        base = max(float(np.mean(heights - places * span)), base + 0.2 * float(heights.min()))
    table = np.column_stack([np.outer(base + span * _FRACTIONS, UP), radii, np.full(len(radii), math.pi / 2)])
    return TorsoFrame(table, joints, torso["girth"], torso["muscle"], span, 1.0, places, 0.0, upright=True)


def _squash(torso: Part) -> float:
    return 1 - 0.62 * torso["flat"] if stands_on_end(torso) else 1.0


def grow_spine(torso: Part, trunk: TorsoFrame) -> Chain:
    centres, radii, pitches = trunk.table[:, :3], trunk.table[:, 3:5], trunk.table[:, 5]
    thirds = np.searchsorted(trunk.joint_fractions[[2, 4]], _FRACTIONS).tolist()
    parts = tuple(torso.one(_SECTIONS[third]).key for third in thirds)
    underside = -0.9 * UP if trunk.upright else cross(LEFT, heading(pitches))
    profile = SweptTube(
        centres, radii, LEFT, underside=underside, caps=_squash(torso), squash=_squash(torso), part=parts
    )
    joints = sample(trunk.joint_fractions, _FRACTIONS, centres)
    chested = len(trunk.leg_places) and not trunk.upright
    masses = (*_spindle(trunk), *(chest_masses(trunk) if chested else ()), *_humps(usual_parts(torso, _HUMP), trunk))
    return Chain("spine", ChainType.SPINE, None, 0, BONES, joints, profile, blend=trunk.girth * 0.3, masses=masses)


def chest_masses(trunk: TorsoFrame) -> tuple[Ellipsoid, ...]:
    """Build the withers over the shoulders, and a pair of chest muscles under them."""
    chest = trunk.station(0.88)
    width, depth, out = chest.width, chest.depth, lerp(-0.04, 0.24, trunk.muscle)
    upright = ease(0.5, 1.1, chest.pitch)
    radii = np.array([width * 1.05, width * 0.55, depth * 0.42])
    withers = Ellipsoid(chest.at(0, 0.55 - 0.15 * upright + out), chest.forward, radii, width * 0.3)
    centre = chest.at(0.36, -0.25 - 0.25 * upright - out) + chest.forward * width * lerp(0.62, 0.15, upright)
    breast = Ellipsoid(centre, chest.forward, np.array([width * 0.55, width * 0.5, depth * 0.45]), width * 0.45)
    return (withers, *breast.pair())


def _spindle(trunk: TorsoFrame) -> list[Ellipsoid]:
    """Build one ellipsoid that smooths a fish's head, body and tail together."""
    if not trunk.fishness:
        return []
    middle = trunk.station(0.62)
    scale = lerp(0.6, 1, trunk.fishness)
    radii = np.array([0.5 * trunk.span + 1.75 * trunk.girth, middle.width, 0.97 * middle.depth]) * scale
    return [Ellipsoid(trunk.station(0.68).centre, middle.forward, radii, 0.5 * middle.width)]


def _humps(humps: Sequence[Part], trunk: TorsoFrame) -> list[Ellipsoid]:
    stations = [(humps[index], trunk.station(place)) for index, place in spaced(humps, 0.42)]
    return [
        _hump(hump, station.at(0, 0.72), station.forward, math.sqrt(station.width * station.depth))
        for hump, station in stations
    ]


def _hump(hump: Part, centre: Floats, along: Floats, size: float) -> Ellipsoid:
    radii = size * np.array([0.78 * hump["length"], 0.62 * hump["width"], 0.45 + 0.35 * hump["breadth"]])
    return Ellipsoid(centre, along, radii, 0.4 * size, hump.key)


def _grow_hump(instance: Instance, socket: Socket) -> Growth:
    hump = _hump(instance.part, -0.28 * socket.radius * UP, FORWARD, socket.radius)
    return Growth(masses=[hump]).moved(Transform(socket.axes, socket.origin))


def _eased(centres: Floats, values: Floats) -> Floats:
    """Interpolate the three sections' sizes along the spine, with zero slope at the middle of each section."""
    first, second = (smoothstep(centres[i] - 0.05, centres[i + 1] + 0.05, _FRACTIONS)[:, None] for i in (0, 1))
    eased: Floats = values[0] + (values[1] - values[0]) * first + (values[2] - values[1]) * second
    return eased


HUMP = PartDefinition(_HUMP, "torso", _grow_hump, grown_by_host=True)
