"""Builds the jaw, teeth, nose or beak, tusks and mandibles."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import above_threshold, lerp
from beastwright.core.anatomy.geometry.ornament_shapes import spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Ellipsoid, Material, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import Transform, rotation
from beastwright.core.anatomy.part_definition import PartDefinition, one_bone
from beastwright.core.anatomy.skull import Muzzle, Skull, stand_in_head
from beastwright.core.anatomy.sockets import Growth, Instance, Socket, from_stand_in
from beastwright.core.genes.builders import ASYMMETRY, amount, attachment, curling_pair, optional, optional_count, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, even_fractions, length, perpendicular_to, unit

MUZZLE = PartType(
    "muzzle",
    "Muzzle",
    (
        *sizes("the skull", (0.6, 1.7), (0.25, 3.2), (0.55, 1.7)),
        amount("point", "Point", "From blunt (0) to sharp.", 0.35),
        amount("nose", "Nose", "From bare nostrils (under 0.3) to a large dark nose.", 0.5),
        amount("bridge", "Bridge", "From a steep forehead (0) to one line from brow to nose.", 0.2),
        amount("lips", "Lips", "How far the end of the muzzle swells.", 0.3),
        amount("beak", "Beak", "From flesh (under 0.5) to a straight beak, and on to a hooked one.", 0.0),
        optional("height", "Height", "From low on the face (below 0) to high.", 0.0, (-1, 1)),
    ),
)

JAW = PartType(
    "jaw",
    "Jaw",
    (
        *sizes("the muzzle", (0.8, 1.25), (0.85, 1.15), (0.6, 1.7)),
        amount("fangs", "Fangs", "From toothless (under 0.15), past teeth that a shut mouth hides, to sabres.", 0.4),
        amount("snarl", "Snarl", "From teeth behind the lips (under 0.4) to a crocodile's grin.", 0.0),
        optional("smile", "Smile", "The corners of the mouth turn down (below 0) or up.", 0.0, (-1, 1)),
        optional("slit", "Mouth size", "From a small mouth (below 0) to one from ear to ear.", 0.0, (-1, 1)),
        optional("bare", "Lip curl", "From shut lips (0) to lips drawn back from the teeth.", 0.0),
    ),
    count=optional_count("Jaws", "Whether the head has a jaw.", 1, 1),
)

_TUSK = curling_pair("tusk", "Tusk", "tusks", 1.3, (0.5, 2.0), ASYMMETRY, *attachment("mirror", 1.7, 0.7))
_MANDIBLE = curling_pair(
    "mandible", "Mandible", "mandibles", 1.4, (0.8, 2.0),
    amount("hang", "Hang", "From a beetle's level jaws (0) to a spider's fangs.", 0.0),
    ASYMMETRY, *attachment("mirror", 1.6, 0.8),
)  # fmt: skip
_MOUTH = PartType(
    "mouth",
    "Mouth",
    (*sizes("the girth"), *JAW.genes[3:5], *attachment("single", 3.1416, 0.8)),
    count=optional_count("Mouths", "Mouths that are not a head's own.", 3),
)

_GAPE = 0.38
_SWING = np.array([[1, 0, 0], [0, math.cos(_GAPE), math.sin(_GAPE)], [0, -math.sin(_GAPE), math.cos(_GAPE)]])
_TOOTHLESS, _SABRES, _SNARLING, BEAKED, _BARE_NOSTRILS = 0.15, 0.75, 0.4, 0.5, 0.3
_LEAST_NOSTRIL = 0.02  # This is a fraction of the skull's radius.
_BEAK_FRACTIONS = np.array([-0.12, 0.15, 0.45, 0.72, 0.9, 1.0])


def is_beaked(head: Part) -> bool:
    return head.one("muzzle")["beak"] >= BEAKED


def bite_of(jaw: Part) -> tuple[float, float]:
    """Return the size of the teeth and how far they show, each from 0 for not at all to 1."""
    return (jaw["fangs"], above_threshold(_SNARLING, jaw["snarl"])) if jaw["fangs"] >= _TOOTHLESS else (0.0, 0.0)


def nose_pad(snout: Part) -> float:
    """Return the size of a dark nose from 0.3 to 1, or below 0 how small the bare nostrils are, down to -1."""
    return snout["nose"] if snout["nose"] >= _BARE_NOSTRILS else snout["nose"] / _BARE_NOSTRILS - 1


def grow_jaw(jaw: Part, name: str, skull: Skull, muzzle: Muzzle, beaked: bool, toothed: bool) -> Chain:
    """The jaw is shaped while closed against the muzzle, and then rotated open."""
    depth, hinge = jaw["breadth"], _hinge(skull)
    radii = np.vstack([[0.6 * skull.width, 0.38 * skull.depth * depth], muzzle.radii * (0.84, 0.58 * depth)])
    radii[:, 0] *= jaw["width"]
    drops = np.array([0.22, 0.5]) * muzzle.radii[:, 1] + 0.5 * radii[1:, 1]
    if beaked:
        radii[0], radii[2], drops[1] = radii[1] * 0.8, radii[1] * 0.12, 0.2 * radii[1, 1]
    offsets = muzzle.points - skull.up * drops[:, None] - hinge
    offsets[1] -= skull.forward * 0.12 * muzzle.radii[1].min()
    points = hinge + np.vstack([np.zeros(3), offsets * jaw["length"]]) @ _SWING
    up, forward = skull.up @ _SWING, skull.forward @ _SWING
    extremity = np.array([0, 0.35, 0.66])
    profile = SweptTube(points, radii, LEFT, underside=0.3 * forward - up, extremity=extremity, part=jaw.key)
    chain = Chain(name, ChainType.JAW, None, 0, (name,), points[[0, -1]], profile, 0.05 * skull.radius, gape=_GAPE)
    if beaked:
        horny = replace(profile, material=Material.ACCENT, tint=Material.DARK, tinting=0.12, detail=Detail.PROMINENT)
        return replace(chain, profile=horny, blend=0.0)
    line = np.array([points[0], points[1], (points[1] + 2 * points[2]) / 3])
    tongue = SweptTube(line + up * radii[:, 1:] * 0.72, radii * (0.55, 0.42), LEFT, Material.TONGUE)
    chain = chain.with_ornaments(tongue)
    if jaw["fangs"] < _TOOTHLESS or not toothed:
        return chain
    centres, sections = Muzzle(points[1:], radii[1:]).at(_tooth_fractions(skull, muzzle, 0.28)[:-1])
    return chain.with_ornaments(*_teeth(jaw, skull, centres, sections, up, forward, 0.7))


def upper_teeth(jaw: Part, skull: Skull, muzzle: Muzzle) -> tuple[SweptTube, ...]:
    if jaw["fangs"] < _TOOTHLESS:
        return ()
    centres, sections = muzzle.at(_tooth_fractions(skull, muzzle, 0.12))
    teeth = _teeth(jaw, skull, centres, sections, -skull.up, skull.forward, 1.0)
    if sabre := above_threshold(_SABRES, jaw["fangs"]):  # Sabre teeth pass outside the jaw.
        width, depth = sections[0].tolist()
        root = centres[0] + LEFT * 0.72 * width * max(jaw["width"], 1) ** 0.5 - skull.up * 0.1 * depth
        size = 0.9 * depth + skull.radius * lerp(0.15, 0.8, sabre)
        radii = np.array([0.75, 1.1]) * min(0.17 * size, 0.3 * width)
        down = skull.direction(0.16, -1, 0.1)
        fang = spike(root, down, -skull.forward, size, radii, 0.55, Material.TOOTH, 4, jaw.key)
        return (*teeth, *fang.pair())
    return teeth


def _tooth_fractions(skull: Skull, muzzle: Muzzle, start: float) -> Floats:
    """Return the teeth's positions along the muzzle, from front to back."""
    count = min(2 + int(2.2 * muzzle.span / skull.radius), 7)
    gap = max(0.34 * skull.radius / muzzle.span, 0.9 / count)
    fractions: Floats = np.maximum(1 - start * skull.radius / muzzle.span - gap * np.arange(count), -0.4)
    return fractions


def _teeth(
    jaw: Part, skull: Skull, centres: Floats, sections: Floats, bite: Floats, forward: Floats, scale: float
) -> tuple[SweptTube, ...]:
    """Build a row along each lip, short enough to miss the opposite row. A snarl moves the teeth outside."""
    snarl, widths, depths = above_threshold(_SNARLING, jaw["snarl"]), sections[:, :1], sections[:, 1:]
    roots = centres + LEFT * widths * (0.8 if snarl else 0.42) + bite * depths * (0.25 if snarl else 0.6)
    showing = skull.radius * lerp(0.1, 0.34, jaw["fangs"]) * (0.62 + 0.15 * snarl) * scale
    longest = 0.4 * _GAPE * length(roots - _hinge(skull))
    showing = np.minimum(showing * np.resize([1.0, 0.62, 0.85, 0.62], len(roots)), longest)
    sizes = 0.5 * depths[:, 0] + (showing if snarl else np.minimum(showing, 0.24 * depths[:, 0]))
    radii = np.minimum(0.26 * sizes[:, None], np.minimum(0.3 * widths, 0.45 * depths)) * (0.85, 1.1)
    toward = unit(bite + LEFT * (0.36 if snarl else -0.1))
    buried = 0.45 * sections.min(axis=1) * bool(snarl)
    roots -= unit(toward + LEFT) * buried[:, None]
    toward = unit(toward * sizes[:, None] + unit(toward + LEFT) * buried[:, None])
    rings = 3 if snarl else 2
    return spike(roots, toward, -forward, sizes + 0.8 * buried, radii, 0.3, Material.TOOTH, rings, jaw.key).pair()


def nose(
    snout: Part, skull: Skull, muzzle: Muzzle, solids: SdfShapes
) -> tuple[tuple[Ellipsoid, ...], tuple[SweptTube, ...]]:
    """Build one dark nose, or a pair of nostrils with raised rims."""
    tip, size = muzzle.points[1], float(muzzle.radii[1].min())
    if snout["nose"] < _BARE_NOSTRILS:
        flare = snout["nose"] / _BARE_NOSTRILS
        outward, radius = skull.direction(0.55, 0.62, 0.8), min(size, 0.42 * skull.radius) * lerp(0.11, 0.22, flare)
        centre = solids.anchor(tip, outward) - outward * radius * lerp(0.5, 0.1, flare)
        radius = max(radius, _LEAST_NOSTRIL * skull.radius)
        radii = radius * np.array([[0.5, 0.5], [1, 1.25]])
        line = np.array([tip, centre + outward * 0.38 * radius])
        nostril = SweptTube(line, radii, LEFT, Material.DARK, caps=0.35, part=snout.key)
        rim_centre = centre - outward * 1.1 * radius + skull.up * 0.4 * radius
        rim = Ellipsoid(rim_centre, skull.forward, np.full(3, 1.6 * radius), radius)
        return rim.pair(), nostril.pair()
    radius = max(size * lerp(0.3, 0.66, snout["nose"]), 3 * _LEAST_NOSTRIL * skull.radius)
    outward = skull.direction(0, 0.6, 1)
    centre = solids.anchor(tip, outward) - outward * 0.42 * radius
    rises = skull.up * radius * np.array([[-0.62], [-0.1], [0.3]])
    points = centre + rises + skull.forward * radius * [[0.25], [0.1], [-0.1]]
    radii = radius * np.array([[0.4, 0.45], [1.0, 0.75], [1.15, 0.8]])
    return (), (SweptTube(points, radii, LEFT, Material.DARK, caps=0.5, detail=Detail.PROMINENT, part=snout.key),)


def beak(snout: Part, skull: Skull, muzzle: Muzzle) -> SweptTube:
    hook = (snout["beak"] - BEAKED) / (1 - BEAKED)
    points, _ = muzzle.at(_BEAK_FRACTIONS)
    ahead, depth = np.maximum(_BEAK_FRACTIONS, 0)[:, None], float(muzzle.radii[0, 1])
    fullness = lerp(0.45, 0.95, snout["point"]) * (1 - 0.35 * hook)
    radii = muzzle.radii[0] * (0.05 + 0.95 * (1 - ahead) ** fullness)
    points = points + skull.forward * depth * ahead * (0.3 + 0.5 * hook)
    points += skull.up * depth * hook * (0.5 * np.sin(np.pi * ahead) - 1.7 * ahead**5)
    return SweptTube(points, radii, LEFT, Material.ACCENT, detail=Detail.PROMINENT, part=snout.key)


def grow_tusk(tusk: Part, skull: Skull, muzzle: Muzzle) -> list[SweptTube]:
    centre, (width, depth) = muzzle.at(0.45)
    radii = np.full(2, min(0.15 * skull.radius * tusk["width"], 0.8 * width + 0.03 * skull.radius))
    root = centre + LEFT * 0.45 * width - skull.up * 0.25 * depth
    toward = skull.direction(0.85, -0.12 - 0.3 * tusk["length"], 0.55)
    size = skull.radius * (0.2 + 1.35 * tusk["length"] ** 1.4) + 0.15 * width
    bend = perpendicular_to(skull.direction(-0.3, 1, 0.3), toward)
    tube = spike(root, toward, bend, size, radii, 1.25 * tusk["curl"], Material.TOOTH, 6, tusk.key)
    return [tinted(replace(tube, detail=Detail.PROMINENT), Material.HORN, 1, 0)]


def grow_mandible(mandible: Part, skull: Skull, muzzle: Muzzle) -> list[SweptTube]:
    """Build a curved blade. A long one has a tooth on its inner side."""
    centre, (width, _) = muzzle.at(0.6)
    hang, size = mandible["hang"], skull.radius * (0.35 + 1.25 * mandible["length"] ** 1.3)
    toward = skull.direction(lerp(0.75, 0.2, hang), lerp(0.05, -0.35, hang), 1)
    bend = perpendicular_to(skull.direction(lerp(-1, -0.1, hang), -hang, 0), toward)
    radii = skull.radius * mandible["width"] * np.array([lerp(0.17, 0.3, hang), lerp(0.25, 0.3, hang)])
    curl = mandible["curl"] * lerp(1.15, 0.95, hang)
    blade = spike(centre + LEFT * 0.55 * width, toward, bend, size, radii, curl, Material.MAIN, 6, mandible.key)
    tubes = [tinted(replace(blade, detail=Detail.PROMINENT), Material.ACCENT, 0.35, 1)]
    if size > 1.5 * skull.radius and hang < 0.5:
        inward = unit(bend + 0.1 * toward)
        teeth = spike(blade.points[2:4], inward, toward, 0.2 * size, 0.5 * radii, 0.4, Material.ACCENT, 3, mandible.key)
        tubes.append(teeth)
    return tubes


def _hinge(skull: Skull) -> Floats:
    return skull.at(0, -0.54, 0.1)


def _grow_mouth(instance: Instance, socket: Socket) -> Growth:
    """Build a short, wide muzzle that stands out of the skin, with a dark palate and a jaw."""
    mouth, radius = instance.part, 0.8 * socket.host.girth
    width = 0.6 * radius * mouth["width"]
    depth = 0.26 * radius * mouth["breadth"]
    span = 0.42 * radius * mouth["length"]
    skull = Skull(radius * (0.3 * UP - 0.9 * FORWARD), FORWARD, UP, 1.4 * width, radius, 0.8 * radius)
    points = np.outer((-0.25 * radius, span), FORWARD)
    muzzle = Muzzle(points, np.array([[1.15 * width, 1.3 * depth], [0.9 * width, depth]]))
    lip = SweptTube(points, muzzle.radii, LEFT, underside=0.3 * FORWARD - UP, detail=Detail.BROAD, part=mouth.key)
    palate = SweptTube(points - 0.45 * depth * UP, muzzle.radii * (0.8, 0.7), LEFT, Material.DARK, part=mouth.key)
    jaw = mouth.with_values(width=1.1, length=1.0, breadth=1.4)
    chain = grow_jaw(jaw, instance.stem, skull, muzzle, beaked=False, toothed=True)
    grown = Growth([chain], [lip, palate, *upper_teeth(jaw, skull, muzzle)])
    return grown.moved(_clear_of_floor(chain, socket.facing_frame(0.1 * radius)))


def _clear_of_floor(jaw: Chain, frame: Transform) -> Transform:
    """Tip a mouth up and shrink it until its open jaw is off the floor, unless its socket is on the floor itself."""
    for step in even_fractions(9).tolist():
        adjusted = rotation(LEFT, -_GAPE * step).then(Transform(scale=1 - 0.4 * step)).then(frame)
        if jaw.moved(adjusted).bounds()[0][1] > 0:
            break
    return adjusted


def _on_stand_in(grow: Callable[[Part, Skull, Muzzle], list[SweptTube]], instance: Instance, socket: Socket) -> Growth:
    head = stand_in_head(socket.host.girth)
    return from_stand_in(grow(instance.part, head.skull, head.muzzle), socket)


TUSK = PartDefinition(_TUSK, "head", partial(_on_stand_in, grow_tusk), grown_by_host=True)
MANDIBLE = PartDefinition(_MANDIBLE, "head", partial(_on_stand_in, grow_mandible), grown_by_host=True)
MOUTH = PartDefinition(_MOUTH, "", _grow_mouth, partial(one_bone, ChainType.JAW))
