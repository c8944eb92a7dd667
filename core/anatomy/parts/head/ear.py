"""Builds ears in six shapes, one of which is an axolotl's gills."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lerp, polyline, rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import fin_membrane, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.anatomy.part_definition import PartDefinition, one_bone
from beastwright.core.anatomy.skull import Head, stand_in_head
from beastwright.core.anatomy.sockets import Candidate, Growth, Host, Instance, Socket, first_step, upending
from beastwright.core.genes.builders import ASYMMETRY, amount, angle, attachment, choice, count, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, Floats, cross, even_fractions, perpendicular_to, sample, tangents, unit

_EAR = PartType(
    "ear",
    "Ear",
    (
        choice("shape", "Shape", "How the ear is built.", ("cupped", "floppy", "tufted", "finned", "fan", "gills")),
        *sizes("the skull", (0.6, 1.8), (0.35, 2.0)),
        amount("point", "Point", "From round (0) to pointed.", 0.7),
        angle("splay", "Splay", "From upright (0) to hanging.", 0.45, (0.2, 1.5), (0.1, 1.9)),
        ASYMMETRY,
        *attachment("mirror", 0.8, 0.05),
    ),
    count=count("Ear pairs", "Pairs of ears.", 1, (0, 1), (0, 3)),
    bare_first=True,
)

_FRACTIONS = np.array([0, 0.22, 0.45, 0.68, 0.87, 1])
_ROUNDED, _POINTED = np.array([0.55, 0.8, 1, 0.98, 0.72, 0.3]), np.array([0.85, 1, 0.9, 0.6, 0.28, 0.06])
_THICKNESS = np.array([0.6, 0.36, 0.28, 0.22, 0.16, 0.08])
_FLOP = np.array([0.0, 0.45, 0.85, 1.0, 1.0])  # Each section of a floppy ear falls this far toward hanging.
# Each row of a fan has its half height, and how far its middle has dropped, as fractions of the ear's width.
_FAN = np.array([[0.7, 0], [1.25, 0.1], [1.6, 0.3], [1.6, 0.42], [1.15, 0.35], [0.45, 0.15]])
_GILL_TURNS, _GILL_SIZES = np.array([0, 0.62, 1.24]), np.array([1, 1.05, 0.9])
_GILL_CURL = 0.7
_FILAMENTS = np.linspace(0.3, 1, 7)  # A gill has a pair at each of these fractions of its length.


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    """To avoid intersections, an ear is raised. Further pairs sit lower on the skull."""
    head = host.head
    assert head

    def grow(instance: Instance, pricked: float) -> Growth:
        ear = instance.part.with_values(splay=instance.part["splay"] + 0.6 * (instance.rank - 1))
        placed = MIRRORING.then(head.placed) if instance.around < 0 else head.placed
        return Growth([_ear(ear, instance.stem, head, pricked)]).moved(placed)

    return [(instance, Candidate(partial(grow, instance), [(0.5, 1)])) for instance in instances]


def _grow(instance: Instance, socket: Socket) -> Growth:
    ear = _ear(instance.part, instance.stem, stand_in_head(socket.host.girth), 0.0)
    upright = upending(*first_step(ear.profile))
    return Growth([ear]).moved(upright.then(socket.surface_frame(0.15 * socket.host.girth)))


def _ear(ear: Part, name: str, head: Head, pricked: float) -> Chain:
    skull, shape = head.skull, _EAR.chosen(ear, "shape")
    splay = lerp(ear["splay"], 0.4, pricked)
    root_angle = lerp(0.55, 1.3, min(splay / 1.5, 1))
    outward = skull.direction(math.sin(root_angle), math.cos(root_angle), 0)
    width, span = 0.4 * skull.radius * ear["width"], skull.radius * (0.25 + 1.15 * ear["length"])
    root = head.solids.anchor(skull.at(0, 0, -0.15), outward) - outward * 0.22 * skull.radius
    toward = skull.direction(math.sin(splay), math.cos(splay), -0.16)
    opening = perpendicular_to(skull.forward + 0.55 * LEFT, toward)
    outline = _ROUNDED + (_POINTED - _ROUNDED) * ear["point"]
    radii = np.column_stack([outline * width, _THICKNESS * ear["breadth"] * min(width, 0.4 * skull.radius)])
    points = root + toward * _FRACTIONS[:, None] * span
    side_axis = cross(opening, toward)
    profile = SweptTube(points, radii, side_axis, underside=0.8 * opening, extremity=0.95 * _FRACTIONS, cup=0.7)
    if shape == "floppy":
        first = max(splay, 1.0)
        droops = first + (lerp(2.85, 1.2, pricked) - first) * _FLOP
        steps = rotate_toward(skull.up, LEFT, droops) * np.diff(_FRACTIONS)[:, None]
        points = polyline(root, steps * 1.35 * span)
        profile = SweptTube(points, radii, -skull.forward, extremity=0.95 * _FRACTIONS, tinting=0.45, cup=0.2)
    elif shape == "finned":
        toward = skull.direction(math.sin(splay) + 0.3, math.cos(splay), -0.7)
        points = root + toward * _FRACTIONS[:, None] * 1.25 * span
        profile = SweptTube(
            points, 0.3 * radii[:, 1:] * np.ones(2) + 0.02 * width, opening, extremity=0.95 * _FRACTIONS
        )
    elif shape == "fan":
        toward = skull.direction(math.sin(splay), math.cos(splay), -0.45)
        opening = perpendicular_to(skull.forward, toward)
        side_axis = cross(opening, toward)
        points = root + toward * _FRACTIONS[:, None] * span - skull.up * _FAN[:, 1:] * width
        radii = np.column_stack([_FAN[:, 0] * width, 0.7 * radii[:, 1]])
        profile = SweptTube(points, radii, side_axis, extremity=0.6 * _FRACTIONS, cup=0.2)
    elif shape == "gills":
        profile = SweptTube(points, 0.11 * skull.radius * (1 - 0.7 * _FRACTIONS[:, None]) * np.ones(2), opening)
    profile = replace(profile, detail=Detail.PROMINENT, part=ear.key)
    chain = Chain(name, ChainType.EAR, None, 0, (name,), points[[0, -1]], profile)
    if shape == "tufted":
        tuft = spike(points[-2], toward, opening, 0.62 * span, np.array([0.2, 0.12]) * width, -0.5, Material.ACCENT)
        chain = chain.with_ornaments(tuft)
    elif shape == "finned":
        down: Floats = perpendicular_to(skull.direction(0.5, -1, -0.4), toward)
        rays = even_fractions(4)
        fan = rotate_toward(toward, down, rays * min(1.05 * ear["width"], 1.5))
        sizes = span * (1.2 - 0.4 * ear["point"] * rays**0.6)
        roots = root + down * 0.2 * width * rays[:, None]
        chain = chain.with_ornaments(fin_membrane(roots, fan, sizes, 0.035 * width, 1.0))
    elif shape == "gills":
        chain = chain.with_ornaments(*_gills(root, toward, opening, 1.1 * span, width))
    return chain


def _gills(root: Floats, toward: Floats, opening: Floats, span: float, width: float) -> list[SweptTube]:
    """Build three fringed stalks, which fan downward from `toward` and face `opening`."""
    down = cross(toward, opening)
    tubes = []
    for turn, size in zip(_GILL_TURNS.tolist(), (span * _GILL_SIZES).tolist(), strict=True):
        out, bend = rotate_toward(toward, down, np.array([turn, turn - math.pi / 2]))
        stalk = spike(root, out, bend, size, np.full(2, 0.3 * width), _GILL_CURL * min(turn, 0.7), Material.MAIN, 6)
        fractions = even_fractions(len(stalk.points))
        roots = sample(_FILAMENTS, fractions, stalk.points)
        along = unit(sample(_FILAMENTS, fractions, tangents(stalk.points)))
        sizes = width * (0.55 + 0.4 * np.sin(np.pi * (_FILAMENTS - 0.2) / 0.9))
        tubes.append(tinted(stalk, Material.ACCENT, 0.1, 1))
        for side in (-1, 1):
            slant = rotate_toward(along, side * cross(opening, along), 1.25 - 0.75 * _FILAMENTS)
            blades = spike(roots, slant, cross(opening, slant), sizes, width * np.array([0.1, 0.17]), 0, Material.MAIN)
            tubes.append(tinted(blades, Material.ACCENT, 0.8, 1))
    return tubes


EAR = PartDefinition(_EAR, "head", _grow, partial(one_bone, ChainType.EAR), _lay_out, lettered=True)
