"""Builds eyes with their sockets, lids and brows."""

import math

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import lerp, polyline, rotate_toward
from beastwright.core.anatomy.geometry.primitives import Detail, Ellipsoid, Lids, Material, Meshing, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.skull import Skull
from beastwright.core.anatomy.sockets import ChainNames, Growth, Instance, Socket
from beastwright.core.genes.builders import amount, angle, attachment, choice, factor, optional, optional_count
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    FORWARD,
    LEFT,
    UP,
    Floats,
    cross,
    ease,
    even_fractions,
    heading,
    perpendicular_to,
    smoothstep,
    unit,
)

_EYE = PartType(
    "eye",
    "Eye",
    (
        factor("size", "Size", "Against the skull.", (0.65, 2.2)),
        angle("splay", "Splay", "From facing forward to facing sideways.", 0.7, (0.4, 1.3), (0.35, 1.4)),
        amount("lid", "Lid", "From wide open (0) to a scowl.", 0.5),
        amount("bulge", "Bulge", "From deep in a socket (0) to on top of the skull, like a frog's.", 0.2),
        choice(
            "pupil", "Pupil", "Its shape. A compound eye has no pupil or lids.", ("round", "slit", "bar", "compound")
        ),
        Gene("pairs", "Eye pairs", "Further pairs are smaller.", 1, (1, 4), (1, 6), step=1, novelty=0.2),
        optional("slant", "Slant", "From a worried look (below 0) to a glare.", 0.0, (-1, 1)),
        optional("round", "Roundness", "From an almond (0) to a circle.", 0.0),
        optional("dilation", "Pupil size", "From a pinpoint (below 0) to a pupil that fills the eye.", 0.0, (-1, 1)),
        optional("height", "Height", "From low on the face (below 0) to high.", 0.0, (-1, 1)),
        *attachment("mirror", 0.7, 0.3),
        optional("stalk", "Stalk", "From set in the skin (0) to the end of a long stalk.", 0.0),
    ),
    count=optional_count("Eye sets", "How many different eyes it has. Each may have copies.", 4, 1),
    bare_first=True,
)

# Each row has a pair's size, and its offsets around and up the skull.
_PAIRS = np.array(
    [[1.0, 0.0, 0.0], [0.66, 0.62, 0.2], [0.55, -0.12, 0.85], [0.48, 0.75, 1.2], [0.42, 1.15, 0.1], [0.4, 0.3, 2.4]]
)
# A pupil's half width and half height are fractions of the eyeball's radius.
_PUPILS = {"round": (0.38, 0.38), "slit": (0.13, 0.62), "bar": (0.58, 0.2)}
_IRIS = 0.86
_WIDEST_PUPIL = 0.74
_CONTRACTED = 0.35, 0.65  # A round pupil, and any other, shrinks to this fraction of its size.
_ROUND_LIDS = 1.12, 1.05  # The lids of a circular eye are open by these many radians.
_GLARE = 0.56, 0.1  # In a glare, the upper lid comes down to a straight line, and the lower drops.
_SLANT, _HEIGHT = 0.5, 0.36  # At their genes' limits, an eye turns by these many radians.
_MATERIALS = (Material.DARK,) * 3 + (Material.IRIS,) * 4 + (Material.PUPIL,) * 3
_IRIS_SHADING = np.array([0, 0, 0, 0.55, 0.1, 0, 0.1, 0, 0, 0])
_COMPOUND_SHADING = np.array([0.8, 0.65, 0.3, 0.1])
_STALK_BONES = 4
_LID = 1.13  # The lid's radius is this multiple of the eyeball's.
_LID_RINGS = np.array([[1.57], [1.42], [1.0], [0.55]])  # These are radians from the lid's pole.


def grow_eyes(eye: Part, brow: float, skull: Skull, solids: SdfShapes) -> tuple[list[Ellipsoid], list[SweptTube]]:
    """Return ellipsoids for the sockets and brows, and tubes for the eyeballs and lids."""
    pupil, bulge = _EYE.chosen(eye, "pupil"), eye["bulge"]
    masses: list[Ellipsoid] = []
    tubes: list[SweptTube] = []
    for number, (size, further, higher) in enumerate(_PAIRS[: int(eye["pairs"])].tolist()):
        radius, splay = 0.225 * skull.radius * eye["size"] * size, eye["splay"] + further
        level = skull.direction(math.sin(splay), 0, math.cos(splay))
        outward = unit(level + (0.36 + 0.85 * bulge**2 + higher + _HEIGHT * eye["height"]) * skull.up)
        surface = solids.anchor(skull.at(0.08, 0, 0.5), outward)
        centre = surface - outward * radius * lerp(0.62, -0.1, bulge)
        gaze = unit(level + 0.22 * skull.forward + (0.06 + 0.6 * higher) * skull.up)
        up = perpendicular_to(skull.up, gaze)
        temple = cross(up, gaze)
        if pupil == "compound":
            tubes += _compound(centre + outward * 0.15 * radius, outward, radius, eye).pair()
            continue
        slant = (0.55 * eye["lid"] - 0.14) * (1 - eye["round"]) + _SLANT * eye["slant"]
        crown = rotate_toward(up, -temple, slant)
        tubes += _eyeball(eye, centre, gaze, temple, radius, lerp(0.62, -0.1, bulge), 0.8 * slant).pair()
        tubes += _lid(centre, rotate_toward(crown, -gaze, lerp(0.95, 0.2, eye["lid"])), temple, radius, eye.key).pair()
        if number:
            continue
        chin = rotate_toward(rotate_toward(-up, temple, 0.5 * slant), -gaze, lerp(0.85, 0.5, eye["lid"]))
        tubes += _lid(centre, chin, temple, 0.97 * radius, eye.key).pair()
        if bulge < 0.5:
            hollow = np.array([1.5, 1.0, 1.05]) * radius
            masses += Ellipsoid(centre + gaze * 1.25 * radius, temple, hollow, -0.5 * radius).pair()
        else:
            mound = centre - outward * 0.55 * radius - gaze * 0.3 * radius
            masses += Ellipsoid(mound, temple, np.full(3, radius), radius).pair()
        heavy = lerp(0.5, 1.25, brow) * skull.radius * (1 - 0.5 * ease(0.4, 0.9, bulge))
        over = centre + up * (0.62 * radius + 0.1 * heavy) - gaze * 0.05 * skull.radius
        brow_radii = np.array([0.42, 0.24, 0.17]) * heavy
        masses += Ellipsoid(over, unit(temple + up * slant), brow_radii, 0.15 * skull.radius).pair()
    return masses, tubes


def _eyeball(
    eye: Part, centre: Floats, gaze: Floats, temple: Floats, radius: float, sunk: float, slant: float
) -> SweptTube:
    """Build rings from the back to the front. Rings that nearly meet make a sharp change of colour."""
    edge, iris = _pupil(eye), np.full(2, _IRIS)
    margin = min(0.08, 0.4 * (_IRIS - float(edge.max())))
    inner = np.maximum(edge - 0.05, 0.6 * edge)
    radii = np.array(
        [[0.8, 0.8], [1, 1], iris + 0.03, iris, iris - 1.25 * margin, edge + margin, edge + 0.02, edge, inner, edge / 2]
    )
    depths = np.sqrt(1 - np.minimum(radii.prod(axis=1), 1))
    depths[0] *= -1
    points = centre + gaze * radius * depths[:, None]
    upper, lower = (
        lerp(almond, circle, eye["round"]) for almond, circle in zip((0.82, 0.72), _ROUND_LIDS, strict=True)
    )
    upper, lower = upper - _GLARE[0] * max(eye["slant"], 0), lower + _GLARE[1] * max(eye["slant"], 0)
    lids = Lids(lerp(upper, 0.16, eye["lid"]), lerp(lower, 0.5, eye["lid"]), slant, sunk)
    tube = SweptTube(points, radius * radii, temple, _MATERIALS, detail=Detail.KEEN, globe=centre, part=eye.key)
    return replace(tube, tint=Material.DARK, tinting=_IRIS_SHADING, lids=lids)


def _pupil(eye: Part) -> Floats:
    """Return the pupil's half width and half height. Every shape dilates to a circle."""
    own, dilation = np.array(_PUPILS[_EYE.chosen(eye, "pupil")]), eye["dilation"]
    extreme = _WIDEST_PUPIL if dilation > 0 else own * _CONTRACTED[int(own.min() < own.max())]
    return np.asarray(own + (extreme - own) * abs(dilation))


def _compound(centre: Floats, outward: Floats, radius: float, eye: Part) -> SweptTube:
    """It has no pupil, and darkens all over as it dilates."""
    angles = np.array([2.4, 1.6, 1.0, 0.5])[:, None]
    points, radii = centre + outward * radius * np.cos(angles), radius * np.sin(angles) * np.ones(2)
    tube = SweptTube(points, radii, FORWARD, Material.IRIS, detail=Detail.KEEN, globe=centre, part=eye.key)
    return replace(tube, tint=Material.PUPIL, tinting=_COMPOUND_SHADING ** (1 - 0.92 * eye["dilation"]))


def _lid(centre: Floats, pole: Floats, temple: Floats, radius: float, part: str) -> SweptTube:
    """Build a hemisphere with a dark rim. It rotates back as the eye opens."""
    points, radii = centre + pole * _LID * radius * np.cos(_LID_RINGS), _LID * radius * np.sin(_LID_RINGS) * np.ones(2)
    materials = (Material.DARK, Material.COAT, Material.COAT, Material.COAT)
    return SweptTube(
        points, radii, temple, materials, caps=0.2, detail=Detail.KEEN, part=part, meshing=Meshing.TEMPLATE
    )


def _grow(instance: Instance, socket: Socket) -> Growth:
    """An eye away from its usual place sits in a mound of skin, or at the end of a stalk."""
    eye, girth = instance.part, socket.host.girth * socket.scale
    radius = 0.21 * girth * eye["size"]
    if not eye["stalk"]:
        centre = socket.origin - socket.outward * radius * lerp(0.35, -0.15, eye["bulge"])
        mound = Ellipsoid(centre - 0.6 * radius * socket.outward, socket.outward, np.full(3, 1.15 * radius), radius)
        gaze = unit(socket.outward + 0.35 * FORWARD * max(socket.outward[2] + 0.5, 0))
        return Growth(ornaments=_lone_eye(eye, centre, gaze, radius), masses=[mound])
    start = socket.buried(radius)
    frame, pitch = socket.floor_frame(start, socket.outward)
    fractions = even_fractions(9)
    pitches = pitch + (1.2 - pitch) * smoothstep(0.05, 0.9, fractions[1:]) - 0.9 * fractions[1:] ** 4
    points = polyline(start * UP, heading(pitches) * (2 * radius + 4.2 * girth * eye["stalk"]) / len(pitches))
    radii = radius * np.array([0.95, 0.7, 0.55, 0.48, 0.45, 0.45, 0.5, 0.68, 0.95])[:, None] * np.ones(2)
    profile = SweptTube(points, radii, LEFT, extremity=0.5 * fractions, detail=Detail.PROMINENT, part=eye.key)
    joints, bones = points[:: 8 // _STALK_BONES], numbered(f"{instance.stem}_", _STALK_BONES)
    stalk = Chain(instance.stem, ChainType.APPENDAGE, None, 0, bones, joints, profile).moved(frame)
    gaze = unit(frame.direction(FORWARD) + 0.8 * FORWARD * (socket.outward[2] > -0.6))
    return Growth([stalk.with_ornaments(*_lone_eye(eye, stalk.joints[-1] + 0.4 * radius * gaze, gaze, radius))])


def _lone_eye(eye: Part, centre: Floats, gaze: Floats, radius: float) -> list[SweptTube]:
    pupil = _EYE.chosen(eye, "pupil")
    if pupil == "compound":
        return [_compound(centre, gaze, radius, eye)]
    up = perpendicular_to(UP - 0.01 * math.copysign(1, gaze[1]) * FORWARD, gaze)
    up = rotate_toward(up, cross(up, gaze), eye["twist"])
    temple = cross(up, gaze)
    slant = _SLANT * eye["slant"] * float(np.clip(3 * gaze[0], -1, 1))  # An eye that faces forward stays level.
    return [
        _eyeball(eye, centre, gaze, temple, radius, lerp(0.35, -0.15, eye["bulge"]), slant),
        _lid(centre, rotate_toward(up, -gaze, lerp(0.95, 0.2, eye["lid"])), temple, radius, eye.key),
        _lid(centre, rotate_toward(-up, -gaze, lerp(0.85, 0.5, eye["lid"])), temple, 0.97 * radius, eye.key),
    ]


def _chains(instance: Instance, creature: Part) -> list[ChainNames]:
    bones = [(f"{instance.identity}/{name}", f"{instance.stem}_{name}") for name in numbered("", _STALK_BONES)]
    return [ChainNames(ChainType.APPENDAGE, instance.identity, instance.stem, bones)] if instance.part["stalk"] else []


EYE = PartDefinition(_EYE, "head", _grow, _chains, grown_by_host=True, stem="stalk")
