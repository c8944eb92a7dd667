"""Builds the ornament at the end of a tail."""

import math

import numpy as np

from beastwright.core.anatomy.geometry.curves import FLOOR_GAP, polyline, rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import feathers, fin_membrane, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Fibre, Material, Ornament, SweptTube
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import attachment, choice, ornament, slender
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, UP, Floats, average, cross, fractions_along, sample, tangents, unit

_TIP = PartType(
    "tip",
    "Tail tip",
    (
        choice(
            "style",
            "Style",
            "What the tail ends in.",
            ("tuft", "hair", "club", "sting", "spade", "fluke", "fin", "fan"),
        ),
        *slender("the tail", (0.6, 1.7)),
        *attachment("single", 0.0, 1.0, 1.57),
    ),
    count=ornament("Tail tips", "Whether the tail ends in an ornament."),
)

# The end of the tail stays above the floor by these multiples of the ornament's size.
_CLEARANCE = {"tuft": 1.3, "hair": 1.6, "club": 1.2, "sting": 1.2, "spade": 1.2, "fluke": 0.9, "fin": 1.05, "fan": 1.5}
# Each ring is a distance along the axis, a width and a depth, as fractions of the ornament's size.
_TUFT = np.array([[-0.45, 0.06, 0.06], [-0.1, 0.22, 0.24], [0.25, 0.27, 0.3], [0.7, 0.15, 0.17], [1.15, 0.02, 0.02]])
_CLUB = np.array([[-0.6, 0.12, 0.12], [-0.3, 0.45, 0.34], [0.1, 0.6, 0.44], [0.45, 0.42, 0.33]])
_STING = np.array([[-0.15, 0.14, 0.14], [0.12, 0.33, 0.36], [0.42, 0.33, 0.36], [0.7, 0.14, 0.16]])
_SPADE = np.array([[-0.35, 0.07, 0.07], [-0.2, 0.1, 0.55], [0.1, 0.11, 0.46], [0.6, 0.06, 0.2], [1.1, 0.02, 0.02]])
_FLUKE = np.array([[0, 0.1, 0.34], [0.35, 0.09, 0.4], [0.8, 0.06, 0.32], [1.2, 0.04, 0.17], [1.5, 0.02, 0.03]])


def tip_clearance(tip: Part, girth: float) -> float:
    return _CLEARANCE[_TIP.chosen(tip)] * girth * math.pow(max(tip["width"], tip["length"]), 0.8)


def grow_tip(tip: Part, tail: SweptTube, girth: float, floor: float = FLOOR_GAP) -> list[Ornament]:
    style, end = _TIP.chosen(tip), tail.points[-1]
    along = unit(end - tail.points[-2])
    dorsal = cross(LEFT, along)
    stub = average(tail.radii[-1])
    span, width = (girth + stub) * tip["length"], (girth + stub) * tip["width"]

    def solid(rings: Floats, material: Material) -> SweptTube:
        radii = np.maximum(rings[:, 1:] * width, 1.1 * stub * (rings[:, :1] <= 0))
        return SweptTube(end + along * rings[:, :1] * span, radii, LEFT, material, detail=Detail.PROMINENT)

    grown: list[Ornament]
    if style == "tuft":
        grown = [replace(solid(_TUFT, Material.ACCENT), fibre=Fibre.HAIR)]
    elif style == "hair":
        grown = [_hair(tail, 0.3 * width, 1.1 * span, floor)]
    elif style == "club":
        around = rotate_toward(dorsal, LEFT, np.array([-1.5, 0, 1.5] * 2))
        directions = unit(around + along * np.repeat([[-0.2], [0.6]], 3, axis=0))
        bases = end + directions * 0.25 * width
        studs = spike(bases, directions, cross(directions, along), 0.75 * width, np.full(2, 0.2 * width), 0)
        grown = [tinted(solid(_CLUB, Material.MAIN), Material.DARK_HORN, 0.2, 0.7), studs]
    elif style == "sting":
        base = end + along * 0.55 * span
        barb = spike(base, along, dorsal, span, np.full(2, 0.17 * width), 1.2, Material.DARK_HORN, 5)
        grown = [tinted(solid(_STING, Material.MAIN), Material.ACCENT, 0.3, 1), barb]
    elif style == "spade":
        grown = [solid(_SPADE, Material.ACCENT)]
    elif style == "fluke":
        reach = _FLUKE[:, :1]
        lobe = end - along * 0.2 * span + LEFT * reach * width + along * span * 0.45 * reach**1.6
        fluke = SweptTube(lobe, _FLUKE[:, 1:] * span, dorsal, detail=Detail.PROMINENT)
        grown = [*tinted(fluke, Material.ACCENT, 0, 1).pair()]
    elif style == "fin":
        rays = np.linspace(-1, 1, 9)
        roots = end - along * 0.25 * span + dorsal * rays[:, None] * 0.6 * tail.radii[-1, 1]
        directions = rotate_toward(along, dorsal, rays * min(0.95 * tip["width"], 1.3))
        sizes = span * (0.6 + 0.7 * np.abs(rays) ** 1.3)
        grown = [fin_membrane(roots, directions, sizes, 0.02 * girth, 0.2, trail=0.45 * along)]
    else:
        rays = np.linspace(-1, 1, 7)
        directions = unit(rotate_toward(along, LEFT, rays * 0.5 * tip["width"]) - dorsal * 0.22 * rays[:, None] ** 2)
        fan = feathers(end - along * 0.3 * span, directions, dorsal, span * (1.7 - 0.3 * rays**2), 0.24 * span)
        fan = replace(fan, side_axis=cross(dorsal, directions)[:, None] + dorsal * 0.3 * rays[:, None, None])
        grown = [tinted(fan, Material.MARKING, 0, 0.9)]
    return [replace(ornament, part=tip.key) for ornament in grown]


def _hair(tail: SweptTube, width: float, span: float, floor: float) -> SweptTube:
    """Build long strands that follow the tail and then hang down."""
    line = sample(np.array([0.25, 0.5, 0.75, 1.0]), fractions_along(tail.points), tail.points)
    along = unit(line[-1] - line[-2])
    line = np.vstack([line[:-1], polyline(line[-1], unit(along - UP * np.array([[0.35], [0.9], [1.8]])) * 0.55 * span)])
    angles = (np.arange(5) * 0.4 + 0.5)[:, None] * np.pi
    around = rotate_toward(LEFT, cross(LEFT, unit(tangents(line)))[None], angles)
    points = line + around * width * np.array([[0.1], [0.5], [0.8], [0.95], [1.0], [0.95], [0.7]])
    points[:, -1] += (line[-1] - line[-2]) * np.array([[0.3], [-0.3], [0.1], [0.1], [-0.3]])
    radii = width * np.array([[0.4], [0.7], [0.85], [0.9], [0.8], [0.55], [0.06]]) * np.ones(2)
    points[..., 1] = np.maximum(points[..., 1], floor + radii[:, 0])
    return SweptTube(points, radii, LEFT, Material.ACCENT, fibre=Fibre.HAIR)


def _grow(instance: Instance, socket: Socket) -> Growth:
    """Grow it on a short stub, which stands in for the end of a tail."""
    girth = socket.host.girth
    stub = SweptTube(np.outer(np.linspace(0, 0.6 * girth, 3), UP), np.full((3, 2), 0.2 * girth), LEFT)
    grown = grow_tip(instance.part, stub, girth, 0.0)
    return Growth(ornaments=[replace(stub, part=instance.part.key), *grown]).moved(socket.surface_frame(0.3 * girth))


TIP = PartDefinition(_TIP, "tail", _grow, grown_by_host=True)
