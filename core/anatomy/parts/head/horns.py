"""Builds horns, antlers, antennae and head crests, each anchored to the surface of the skull."""

import math
from functools import partial

import numpy as np

from beastwright.core.anatomy.geometry.curves import both_sides, lerp, rotate_toward, section
from beastwright.core.anatomy.geometry.ornament_shapes import curve, feathers, fin_membrane, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Fibre, Material, Ornament, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import translation
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.skull import Skull, stand_in_head
from beastwright.core.anatomy.sockets import Growth, Instance, Socket, from_stand_in
from beastwright.core.genes.builders import (
    ASYMMETRY,
    amount,
    angle,
    attachment,
    choice,
    count,
    curling_pair,
    ornament,
    sizes,
    slender,
)
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    LEFT,
    UP,
    Floats,
    cross,
    even_fractions,
    length,
    perpendicular_to,
    sample,
    tangents,
    unit,
)

_HORN = PartType(
    "horn",
    "Horn",
    (
        amount("place", "Place", "From the back of the skull (0) to the nose (1).", 0.15),
        *sizes("the skull", length=(0.3, 2.2)),
        angle("sweep", "Sweep", "Leaning forward (below 0) or back.", 0.7, (-0.9, 1.4), (-1.4, 1.6)),
        angle("splay", "Splay", "Leaning outward. Under 0.1, the pair is one horn.", 0.35, (0, 1.35), (0, 1.5)),
        angle("curl", "Curl", "Curling forward (below 0) or back.", 0.5, (-2.0, 4.6), (-3.0, 6.0)),
        count("Tines", "Branches, which make it an antler.", 0, (0, 5), (0, 8), "tines"),
        amount("knob", "Knob", "From a point (under 0.5) to a giraffe's furred knob.", 0.0),
        amount("shade", "Shade", "From ivory (0) to dark.", 0.2),
        ASYMMETRY,
        *attachment("mirror", 0.5),
    ),
    count=count("Horn pairs", "Pairs of horns or antlers.", 0, (0, 2), (0, 4)),
)

_ANTENNA = curling_pair(
    "antenna", "Antenna", "antennae", 1.0, (0.3, 2.0),
    amount("knob", "Knob", "From a thread (0) to a club.", 0.0), ASYMMETRY, *attachment("mirror", 0.4, 0.3),
)  # fmt: skip

_PLUME = PartType(
    "plume",
    "Head crest",
    (
        choice(
            "style",
            "Style",
            "A row of feathers, a fan round the skull, a head of hair, or an owl's disc round the face.",
            ("feathers", "frill", "hair", "disc"),
        ),
        *slender("the skull"),
        *attachment("single", 0.0, 0.1),
    ),
    count=ornament("Head crests", "Whether it has a crest on its head."),
)

_SINGLE, _KNOBBED = 0.1, 0.5
_KNOB_OUTLINE = np.array([[1.0], [0.66], [0.56], [0.62], [0.82]])
_PARTINGS = np.linspace(-1.25, 1.25, 11)  # A lock of hair starts at each of these angles from the crown.
_LOCK = np.array([0.6, 1, 1.1, 1.1, 1.1, 1, 0.4])
_DISC_REACH = 1.25  # Skin that is this many times further from the middle of the face than most is the muzzle's.
_DISC_GAZE, _DISC_ANGLES, _DISC_RIM = (0.38, 0.25, 0.92), np.linspace(-0.5, 3.7, 17), np.array([0, 0, 0.1, 1])


def grow_horns(horn: Part, skull: Skull, solids: SdfShapes, nose: Floats) -> list[Ornament]:
    grow = partial(_horn, skull=skull, solids=solids, nose=nose)
    return [*grow(horn)] if horn["splay"] < _SINGLE else both_sides(horn, grow)


def _horn(horn: Part, skull: Skull, solids: SdfShapes, nose: Floats) -> list[SweptTube]:
    place, sweep, curl, tines = horn["place"], horn["sweep"], horn["curl"], int(horn["tines"])
    paired = horn["splay"] >= _SINGLE
    splay = horn["splay"] * paired
    root_angle = (0.15 + 0.45 * splay + 0.2 * (1 - place)) * paired
    outward = skull.direction(math.sin(root_angle), math.cos(root_angle), 0)
    radii = section(horn) * skull.radius * (lerp(0.27, 0.15, place) if paired else 0.3) * (0.62 if tines else 1)
    root = solids.anchor(skull.centre + (nose - skull.centre) * place, outward) - outward * 0.9 * radii.min()
    rising, bend = rotate_toward(skull.up, -skull.forward, np.array([sweep, sweep + math.pi / 2]))
    toward = rotate_toward(rising, LEFT, splay)
    size = skull.radius * horn["length"] * lerp(2.3, 1.5, place) * (1 + 0.25 * abs(curl)) * (1 + 0.04 * tines)
    if horn["knob"] >= _KNOBBED:
        stalk = curve(root, toward, bend, 0.3 * skull.radius + 0.5 * size / (1 + 0.25 * abs(curl)), 0.2 * curl, 5)
        outline = _KNOB_OUTLINE * [[1], [1], [1], [1], [0.5 + horn["knob"] * 0.7]]
        side_axis = cross(toward, bend)
        tube = SweptTube(
            stalk, radii * outline, side_axis, Material.MAIN, detail=Detail.PROMINENT, part=horn.key, weapon=True
        )
        return [replace(tube, tint=Material.DARK_HORN, tinting=np.array([0, 0, 0.1, 0.7, 1]))]

    count = 6 + int(abs(curl) * 1.6)
    fractions = even_fractions(count)
    beam = replace(spike(root, toward, bend, size, radii, curl, points=count, part=horn.key), weapon=True)
    drift = (-0.28 * splay if tines else 0.065 * abs(curl)) * paired  # Antlers curve in, and a coil misses its root.
    beam = replace(beam, points=beam.points + LEFT * fractions[:, None] ** 2 * size * drift, detail=Detail.PROMINENT)
    dark = horn["shade"]
    if not tines:
        return [tinted(beam, Material.DARK_HORN, 0.12 + 0.75 * dark, min(1.1 * dark, 1))]
    beam = replace(beam, radii=radii * (0.1 + 0.9 * (1 - fractions[:, None] ** 2.2) * (1 - 0.25 * fractions[:, None])))
    at = 0.16 + 0.68 * (np.arange(tines) + 0.4) / tines
    along = unit(sample(at, fractions, tangents(beam.points)))
    sideways = LEFT * np.resize([-0.1, 0.35], tines)[:, None] * paired
    away = perpendicular_to(skull.direction(0, 0.7, 1) + sideways, along)
    away[2::2] = perpendicular_to(skull.direction(0.3 * paired, 0.6, -1), along[2::2])
    branching = rotate_toward(along, away, 1.05)
    sizes = size * (0.36 - 0.14 * at)
    thick = 0.85 * sample(at, fractions, beam.radii)
    roots = sample(at, fractions, beam.points)
    points = spike(roots, branching, perpendicular_to(along, branching), sizes, thick, 0.9, points=4)
    shade = partial(tinted, tint=Material.DARK_HORN, tip=0.3 * dark)
    return [shade(beam, root=0.15 + 0.7 * dark), shade(replace(points, part=horn.key), root=0.1 + 0.6 * dark)]


def grow_antenna(antenna: Part, skull: Skull, solids: SdfShapes) -> list[SweptTube]:
    outward, radius = skull.direction(0.4, 1, 0.7), 0.055 * skull.radius * antenna["width"]
    root = solids.anchor(skull.at(0, 0, 0.5), outward) - outward * 3 * radius
    toward = skull.direction(0.4, 1, 0.5)
    bend = perpendicular_to(skull.direction(0.8, -0.2, 0.6), toward)
    points = curve(root, toward, bend, 2.6 * skull.radius * antenna["length"], antenna["curl"], 8)
    knob = antenna["knob"] * np.array([0] * 6 + [1.2, 1.9])
    outline = np.array([1.7, 1.1, 0.95, 0.85, 0.75, 0.65, 0.55, 0.35]) + knob
    radii = radius * outline[:, None] * np.ones(2)
    tube = SweptTube(points, radii, cross(toward, bend), Material.MAIN, part=antenna.key)
    return [tinted(tube, Material.ACCENT, 0.5, 1)]


def grow_plume(plume: Part, skull: Skull, solids: SdfShapes) -> list[Ornament]:
    radius, style = skull.radius, _PLUME.chosen(plume)
    if style == "hair":
        return [_hair(plume, skull, solids)]
    if style == "disc":
        return [*_facial_disc(plume, skull, solids).pair()]
    if style == "feathers":
        outward = rotate_toward(skull.up, -skull.forward, np.linspace(-0.45, 0.95, 5))
        roots = solids.surface(np.tile(skull.centre, (5, 1)), outward) - outward * 0.2 * radius
        toward = rotate_toward(skull.up, -skull.forward, np.linspace(0.55, 1.65, 5))
        sizes = 1.7 * radius * plume["length"] * np.array([0.55, 0.85, 1.05, 1.1, 0.85])
        row = feathers(roots, toward, LEFT, sizes, 0.2 * radius * plume["width"])
        row = replace(row, side_axis=cross(LEFT, toward)[:, None], radii=row.radii * (1, 2), part=plume.key)
        return [tinted(row, Material.MEMBRANE, 0.2, 1)]
    angles = np.linspace(-1, 1, 9) * min(1.25 + 0.55 * plume["width"], 2.2)
    around = rotate_toward(skull.up, LEFT, angles)
    roots = solids.surface(np.tile(skull.at(0, 0, -0.25), (9, 1)), around) - around * 0.25 * radius
    toward = unit(around - 0.6 * skull.forward)
    sizes = radius * (0.3 + 1.15 * plume["length"] * (1 - 0.07 * angles**2))
    bend = cross(cross(toward, skull.forward), toward)
    ribs = spike(roots, toward, bend, 1.18 * sizes, np.full(2, 0.085 * radius), 0)
    ribs = tinted(replace(ribs, material=Material.MAIN, part=plume.key), Material.ACCENT, 0, 1)
    return [fin_membrane(roots, toward, sizes, 0.02 * radius, 0.7, plume.key), ribs]


def _hair(plume: Part, skull: Skull, solids: SdfShapes) -> SweptTube:
    """Build locks that are combed back over the skull, from the hairline to the nape."""
    sideways = rotate_toward(skull.up, LEFT, _PARTINGS)
    backward = np.linspace(-0.62 + 0.55 * (_PARTINGS / _PARTINGS[-1]) ** 2, 0.9 + 0.7 * plume["length"], 7).T
    outward = rotate_toward(sideways[:, None], -skull.forward, backward)
    radii = skull.radius * _LOCK[:, None] * (0.24, 0.13 * plume["width"])
    skin = solids.surface(np.tile(skull.centre, (backward.size, 1)), outward.reshape(-1, 3)).reshape(outward.shape)
    across = cross(sideways, skull.forward)[:, None]
    return SweptTube(
        skin - 0.02 * skull.radius * outward, radii, across, Material.ACCENT, part=plume.key, fibre=Fibre.HAIR
    )


def _facial_disc(plume: Part, skull: Skull, solids: SdfShapes) -> SweptTube:
    """Build a ring of short, pale feathers with dark tips round the left eye. None grows on the muzzle."""
    gaze = skull.direction(*_DISC_GAZE)
    up = perpendicular_to(skull.up, gaze)
    around = rotate_toward(up, cross(up, gaze), _DISC_ANGLES)
    outward = rotate_toward(gaze, around, 0.45)
    skin = solids.surface(np.tile(start := skull.at(0.08, 0, 0.5), (len(around), 1)), outward)
    reaches = length(skin - start)
    on_skull = reaches < _DISC_REACH * np.percentile(reaches, 25)
    roots, around = (skin - outward * 0.1 * skull.radius)[on_skull], around[on_skull]
    size, width = 0.45 * skull.radius * plume["length"], 0.12 * skull.radius * plume["width"]
    ring = feathers(roots, unit(around + 0.05 * gaze), gaze, size, width)
    return replace(ring, material=Material.BELLY, tint=Material.MEMBRANE, tinting=_DISC_RIM, part=plume.key)


def _grow_horn(instance: Instance, socket: Socket) -> Growth:
    head = stand_in_head(1.2 * socket.host.girth)
    horn = instance.part.with_values(place=0.0, splay=0.0)
    return from_stand_in(_horn(horn, head.skull, head.solids, head.muzzle.points[1]), socket)


def _grow_antenna(instance: Instance, socket: Socket) -> Growth:
    head = stand_in_head(socket.host.girth)
    return from_stand_in(grow_antenna(instance.part, head.skull, head.solids), socket)


def _grow_plume(instance: Instance, socket: Socket) -> Growth:
    head = stand_in_head(min(socket.host.girth, 1.4 * socket.radius / socket.scale))
    plume = grow_plume(instance.part, head.skull, head.solids)
    return Growth(ornaments=plume).moved(translation(-head.skull.radius * UP).then(socket.surface_frame()))


HORN = PartDefinition(_HORN, "head", _grow_horn, grown_by_host=True)
ANTENNA = PartDefinition(_ANTENNA, "head", _grow_antenna, grown_by_host=True)
PLUME = PartDefinition(_PLUME, "head", _grow_plume, grown_by_host=True)
