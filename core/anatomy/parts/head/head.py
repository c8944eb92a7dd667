"""Builds one head on the midline, with the features that are at their usual places on it."""

from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.face import Face, skull_shape
from beastwright.core.anatomy.floor import sinking_depth
from beastwright.core.anatomy.geometry.curves import both_sides, lerp
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Meshing, Ornament, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.transform import Transform
from beastwright.core.anatomy.part_definition import usual_parts
from beastwright.core.anatomy.parts.head.eyes import EYE, grow_eyes
from beastwright.core.anatomy.parts.head.horns import ANTENNA, HORN, PLUME, grow_antenna, grow_horns, grow_plume
from beastwright.core.anatomy.parts.head.mouth import (
    JAW,
    MANDIBLE,
    MUZZLE,
    TUSK,
    beak,
    bite_of,
    grow_jaw,
    grow_mandible,
    grow_tusk,
    is_beaked,
    nose,
    nose_pad,
    upper_teeth,
)
from beastwright.core.anatomy.skull import Head, Muzzle, Skull, place_muzzle, place_skull
from beastwright.core.genes.builders import (
    MAX_COPIES,
    amount,
    angle,
    attachment,
    factor,
    optional,
    optional_count,
    sizes,
)
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT

HEAD_TYPE = PartType(
    "head",
    "Head",
    (
        factor("size", "Size", "The whole head, against the girth.", (0.4, 1.9)),
        *sizes("the head's size", (0.7, 1.5), (0.7, 1.4), (0.65, 1.45)),
        angle("pitch", "Pitch", "Nose down (below 0) or up.", -0.15, (-0.8, 0.15), (-0.9, 0.5)),
        amount("brow", "Brow", "How heavy the brows are.", 0.5),
        amount("cheeks", "Cheeks", "How full the cheeks are.", 0.5),
        optional("reach", "Neck length", "Its own neck, against the neck's length.", 1.0, (0.3, 3), "×"),
        *attachment("single", 0.0, 1.0),
    ),
    (MUZZLE, JAW),
    optional_count("Heads", "How many different heads it has. Each may have copies.", MAX_COPIES, 1),
    fleshy=True,
    bare_first=True,
)

# A head is lifted by the first of these angles that clears the floor.
_RAISINGS = (0.0, 0.15, 0.3, 0.5, 0.75, 1.0, 1.3)
_CORNER_HEIGHTS = -0.36, 0.2  # A frown and a smile put the corners of the mouth here.
_CORNER_PLACES = 0.95, 0.1  # The smallest mouth and the largest have them here.
_MUZZLE_FRACTIONS = np.array([0, 0.55, 1])


def grow_head(head: Part, neck: Chain, girth: float) -> Head:
    for raising in _RAISINGS:
        grown = _head(head, neck, place_skull(head, neck.joints[-1], girth, head["pitch"] + raising))
        if sinking_depth(grown.chains) <= 0:
            break
    return grown


def bare_head(head: Part, neck: Chain, girth: float) -> Chain:
    """Build the head without its features, which is enough for balancing."""
    skull = place_skull(head, neck.joints[-1], girth, head["pitch"])
    return _head_chain(head, neck, skull, place_muzzle(head.one("muzzle"), skull))


def _head(head: Part, neck: Chain, skull: Skull) -> Head:
    snout, muzzle = head.one("muzzle"), place_muzzle(head.one("muzzle"), skull)
    chain = _head_chain(head, neck, skull, muzzle)
    solids = SdfShapes.of(chain.profile, chain.masses)
    masses: list[Ellipsoid] = []
    ornaments: list[Ornament] = []
    for eye in usual_parts(head, EYE.type)[:1]:
        masses, ornaments[:] = grow_eyes(eye, head["brow"], skull, solids)
    toothed = not usual_parts(head, MANDIBLE.type)
    if is_beaked(head):
        ornaments.append(replace(beak(snout, skull, muzzle), meshing=Meshing.TEMPLATE))
    elif toothed:
        rims, nostrils = nose(snout, skull, muzzle, solids)
        masses += rims
        teeth = [tooth for jaw in head.many("jaw") for tooth in upper_teeth(jaw, skull, muzzle)]
        ornaments += [replace(tube, meshing=Meshing.TEMPLATE) for tube in (*nostrils, *teeth[:2])] + teeth[2:]
    for horn in usual_parts(head, HORN.type):
        ornaments += grow_horns(horn, skull, solids, chain.profile.points[-1])
    for kind, grow in ((TUSK.type, grow_tusk), (MANDIBLE.type, grow_mandible)):
        for part in usual_parts(head, kind):
            ornaments += both_sides(part, partial(grow, skull=skull, muzzle=muzzle))
    for part in usual_parts(head, ANTENNA.type):
        ornaments += both_sides(part, partial(grow_antenna, skull=skull, solids=solids))
    for part in usual_parts(head, PLUME.type):
        ornaments += grow_plume(part, skull, solids)
    chain = replace(
        chain, masses=(*chain.masses, *masses), ornaments=tuple(ornaments), face=_face(head, skull, muzzle, toothed)
    )
    name = chain.name.replace("head", "jaw")
    jaws = (grow_jaw(jaw, name, skull, muzzle, is_beaked(head), toothed) for jaw in head.many("jaw"))
    return Head((chain, *(replace(jaw, parent=chain.name) for jaw in jaws)), skull, muzzle, solids)


def _face(head: Part, skull: Skull, muzzle: Muzzle, toothed: bool) -> Face:
    snout, jaw = head.one("muzzle"), next(iter(head.many("jaw")), None)
    fangs, snarl = bite_of(jaw) if jaw and toothed and not is_beaked(head) else (0.0, 0.0)
    traits = {name: snout[name] for name in ("width", "length", "breadth", "point", "nose", "bridge", "lips")}
    traits |= {"height": skull.depth / skull.width, "fangs": fangs, "snarl": snarl}
    shape = skull_shape(traits | {"beak": is_beaked(head), "mandibles": not toothed})
    shape = shape._replace(
        brow=shape.brow * lerp(0.3, 1.6, head["brow"]), jowl=shape.jowl * lerp(0.5, 1.4, head["cheeks"])
    )
    smile, slit, lip_curl = (jaw[name] if jaw else 0.0 for name in ("smile", "slit", "bare"))
    shape = shape._replace(
        smile=lerp(shape.smile, _CORNER_HEIGHTS[smile > 0], abs(smile)),
        corner=lerp(shape.corner, _CORNER_PLACES[slit > 0], abs(slit)),
    )
    frame = Transform(np.array([LEFT, skull.up, skull.forward]), skull.centre, skull.radius)
    radii = np.array([skull.width, skull.depth, skull.length]) / skull.radius
    pad = nose_pad(snout) if toothed else None
    return Face(frame, radii, shape, is_beaked(head), pad, fangs, snarl, snout.key, smile, lip_curl)


def _head_chain(head: Part, neck: Chain, skull: Skull, muzzle: Muzzle) -> Chain:
    snout, radius = head.one("muzzle"), skull.radius
    points, radii = muzzle.at(_MUZZLE_FRACTIONS)
    rise = np.maximum((0.7 * skull.width, 0.68 * skull.depth) - radii[0], 0) * snout["bridge"] * [[1], [0.4], [0]]
    points, radii = points + skull.up * rise[:, 1:], radii + rise
    radii[1] *= 1 - 0.12 * snout["lips"] * min(snout["length"], 1)
    count = 3
    if is_beaked(head):  # Only the root of a beak belongs to the head's tube.
        count, points[0], radii[0] = 1, points[0] - skull.forward * 0.25 * radius, 1.02 * radii[0]
    profile = SweptTube(
        np.vstack([skull.centre, skull.at(0, 0, 0.5), points[:count]]),
        np.vstack([[skull.width, skull.depth * 0.95], [skull.width * 0.86, skull.depth * 0.82], radii[:count]]),
        LEFT,
        underside=0.25 * skull.forward - skull.up,
        extremity=np.array([0, 0.1, 0.35, 0.52, 0.7])[: 2 + count],
        part=(head.key, head.key, *[snout.key] * count),
    )
    cheek_radii = np.array([0.85 * skull.length, 0.42 * radius, 0.55 * skull.depth]) * lerp(0.65, 1.25, head["cheeks"])
    cheek = Ellipsoid(skull.at(0.56, -0.38, 0.1), skull.direction(-0.4, 0.15, 1), cheek_radii, 0.22 * radius)
    masses: tuple[Ellipsoid, ...] = cheek.pair()
    if count > 1:
        width, depth = radii[-1].tolist()
        size = np.array([1.15 * min(width, depth), 0.68 * width, 0.8 * depth]) * lerp(0.6, 1.2, snout["lips"])
        centre = points[-1] + LEFT * 0.36 * width - skull.up * 0.12 * depth - skull.forward * 0.12 * size[0]
        masses = (*masses, *Ellipsoid(centre, skull.forward, size, 0.2 * size[1]).pair())
    joints = np.array([neck.joints[-1], muzzle.points[1]])
    name = neck.name.replace("neck", "head")
    return Chain(name, ChainType.HEAD, neck.name, len(neck.bones) - 1, (name,), joints, profile, 0.35 * radius, masses)
