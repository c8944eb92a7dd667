"""Builds paired fins, each with one bone: a membrane over a fan of rays, or a solid flipper."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import fin_membrane
from beastwright.core.anatomy.geometry.primitives import Detail, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.part_definition import PartDefinition, one_bone
from beastwright.core.anatomy.sockets import Candidate, Growth, Host, Instance, Socket, from_front, from_stand_in_torso
from beastwright.core.genes.builders import ASYMMETRY, angle, attachment, choice, ornament, place, slender
from beastwright.core.genes.gene import PartType
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, cross, perpendicular_to, unit

_STYLES = ("rayed", "flipper", "manta")

_FIN = PartType(
    "fin",
    "Fins",
    (
        place(0.85, (0.1, 1)),
        *slender("the girth"),
        angle("sweep", "Sweep", "How far it trails back.", 0.8, (0.4, 1.1), (0, 1.2)),
        replace(
            choice("style", "Style", "A membrane over rays, a shark's solid flipper, or a manta's wing.", _STYLES),
            optional=True,
        ),
        ASYMMETRY,
        *attachment("mirror", 2.02),
    ),
    count=ornament("Fin pairs", "Pairs of fins. A stout body with fins and no legs is a fish's.", 2, 4),
)

_RAYS = np.linspace(0, 1, 6)
# Each row has a fraction of a flipper's span, and its half thickness and half chord there.
_FLIPPER = np.array(
    [
        [0, 0.08, 0.36],
        [0.22, 0.06, 0.29],
        [0.45, 0.04, 0.2],
        [0.7, 0.025, 0.115],
        [0.88, 0.014, 0.055],
        [1, 0.006, 0.012],
    ]
)
# Each style of solid fin has factors on its span and its chord, and the fraction of its span by which its tip rises.
_BLADES = {"flipper": (1.0, 1.0, 0.0), "manta": (2.6, 0.85, 0.38)}
_DROOP = 0.2  # A flipper points this many radians below level.
_ADJUSTMENTS = ((0, 1.8), (-0.6, 0.6), (0, 0.4))  # To avoid intersections, a fin moves up, moves along and shrinks.


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    return [
        (instance, Candidate(partial(_fin, instance, host.torso, place), _ADJUSTMENTS))
        for instance, place in from_front(instances, 0.3)
    ]


def _grow(instance: Instance, socket: Socket) -> Growth:
    return from_stand_in_torso(partial(_fin, instance, place=0.5, rise=0.45, slide=0.0, shrinking=0.0), socket)


def _fin(instance: Instance, trunk: TorsoFrame, place: float, rise: float, slide: float, shrinking: float) -> Growth:
    fin, stem = instance.part, instance.stem
    station, span = trunk.station(place + slide), 1.45 * trunk.girth * fin["length"] * (1 - shrinking)
    root_angle = rise - 0.45
    outward = rotate_toward(LEFT, station.dorsal, root_angle)
    root = station.at(0.8 * math.cos(root_angle), 0.8 * math.sin(root_angle))
    if _FIN.chosen(fin) != "rayed":
        return Growth([_flipper(instance, station, rise, 1.15 * span + 0.2 * station.width)])
    toward = rotate_toward(outward, -station.forward, 0.55 * fin["sweep"])
    trailing = perpendicular_to(unit(0.75 * station.dorsal - station.forward), toward)
    rays = rotate_toward(toward, trailing, _RAYS * min(0.8 * fin["width"], 1.3))
    roots = root + trailing * _RAYS[:, None] * 0.16 * min(span, station.width)
    sizes = span * (1.15 - 0.65 * _RAYS**0.8) + 0.2 * station.width
    trail, fractions = -0.35 * station.forward, np.array([[0], [0.35], [0.7], [1]])
    points = root + (toward * fractions + trail * fractions**2) * sizes[0]
    radii = 0.05 * span * np.array([[1.5, 2.2], [0.8, 1.1], [0.5, 0.6], [0.15, 0.15]])
    profile = SweptTube(points, radii, cross(toward, trailing), extremity=0.9 * fractions[:, 0], part=fin.key)
    chain = Chain(stem, ChainType.FIN, None, station.segment, (stem,), points[[0, -1]], profile)
    return Growth([chain.with_ornaments(fin_membrane(roots, rays, sizes, 0.012 * span, 0.5, trail=trail))])


def _flipper(instance: Instance, station: CrossSection, rise: float, span: float) -> Chain:
    """It lies level with the torso, and its tip curves back."""
    fin, stem, fractions = instance.part, instance.stem, _FLIPPER[:, :1]
    outward = rotate_toward(LEFT, station.dorsal, rise - _DROOP)
    root = station.at(0.75 * math.cos(rise - _DROOP), 0.75 * math.sin(rise - _DROOP))
    stretch, widening, upturn = _BLADES[_FIN.chosen(fin)]
    span, outward_and_up = span * stretch, outward * fractions + station.dorsal * upturn * fractions**2.5
    points = root + span * (outward_and_up - station.forward * 0.55 * fin["sweep"] * fractions**1.7)
    radii = span * _FLIPPER[:, 1:] * (1 / math.sqrt(stretch), widening * fin["width"])
    normal = cross(station.forward, outward)
    profile = SweptTube(points, radii, normal, underside=-normal, extremity=0.9 * fractions[:, 0], part=fin.key)
    profile = replace(profile, detail=Detail.PROMINENT)
    return Chain(stem, ChainType.FIN, None, station.segment, (stem,), points[[0, -1]], profile)


FIN = PartDefinition(_FIN, "", _grow, partial(one_bone, ChainType.FIN), _lay_out)
