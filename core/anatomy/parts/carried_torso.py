"""Builds a torso that another carries: a centaur's upper body, an insect's abdomen, or a centipede's segments."""

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import curve_above_floor, lerp, section
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.parts.torso import LYING_SQUASH, chest_masses
from beastwright.core.genes.builders import amount, angle, choice, count, optional, optional_count, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, Floats, cross, even_fractions, sample, smoothstep, tangents, unit

_TORSO = (
    choice("end", "End", "It grows from this end of the torso before it.", ("front", "rear")),
    *sizes("the first torso", (0.5, 1.7), (0.45, 1.8), (0.5, 1.7)),
    angle("pitch", "Pitch", "Hanging (below 0), level or upright.", 1.4, (-0.3, 1.5), (-0.9, 1.55)),
    amount("waist", "Waist", "From as thick as its carrier at the join (0) to a wasp's waist.", 0.3),
    amount("swell", "Swell", "From tapering to a point (0) to broad shoulders at its far end.", 0.9),
    optional("figure", "Figure", "From a plain barrel (0) to a human's waist, chest and shoulders.", 0.0),
    replace(
        count("Segments", "Each has a copy of every part on this torso.", 1, (1, 1), (1, 20), "somites"), optional=True
    ),
)
CARRIED_TORSO = PartType(
    "body",
    "Extra torso",
    _TORSO,
    count=optional_count("Extra torsos", "Torsos that the first carries.", 4),
    fleshy=True,
)

_LENGTH, _SOMITE_LENGTH = 0.72, 0.27
_FIGURED = 0.5  # Above this figure, a torso has a human's muscles in place of an animal's.
PLAIN_BONES = 3  # A torso of one segment has this many bones.
_SOMITE_ROWS = 4
_GROOVE = 0.28  # The join between two segments is narrower by this fraction.
# Each row has a fraction of a human torso from the hips to the base of the neck, and its width and depth there.
_FIGURE = np.array(
    [[0, 0.8, 0.9], [0.3, 0.66, 0.8], [0.42, 0.68, 0.8], [0.62, 0.95, 1], [0.76, 1.08, 0.98], [0.88, 0.84, 0.72],
     [1, 0.42, 0.52]]
)  # fmt: skip


def is_rear(torso: Part) -> bool:
    return CARRIED_TORSO.chosen(torso, "end") == "rear"


def bone_count(torso: Part) -> int:
    return int(torso["somites"]) if torso["somites"] > 1 else PLAIN_BONES


def grow_carried_torso(torso: Part, name: str, carrier: Chain, frame: TorsoFrame) -> tuple[Chain, TorsoFrame]:
    """Continue from one end of `carrier`, whose cross-sections are `frame`."""
    rear, somites = is_rear(torso), int(torso["somites"])
    way, start = -1 if rear else 1, frame.station(0.0 if rear else 1.0)
    fractions = even_fractions(13 if somites == 1 else _SOMITE_ROWS * somites + 1)
    span = torso["length"] * (_LENGTH if somites == 1 else _SOMITE_LENGTH * somites)
    figure = torso["figure"] * (somites == 1)
    outline = _outline(torso, fractions)[:, None]
    outline = outline + figure * (sample(fractions, _FIGURE[:, 0], _FIGURE[:, 1:]) - outline)
    radii = frame.girth * section(torso) * outline
    join = np.minimum([start.width, start.depth], 1.3 * radii.max(axis=0)) * lerp(0.95, 0.2, torso["waist"])
    emerging = smoothstep(0.05, lerp(0.55, 0.4, figure), fractions * somites)[:, None]
    radii = join + (radii - join) * emerging
    inset = min(start.width, start.depth) * (torso["waist"] ** 2 + 0.12 * figure)
    middles = (fractions[1:] + fractions[:-1]) / 2
    turning = smoothstep(-0.12, 0.3, middles * somites**0.5)
    pitches = way * start.pitch + (torso["pitch"] - way * start.pitch) * turning
    standing = len(frame.leg_places) > 0
    heights = radii[1:, 1] * (1.1 if standing else LYING_SQUASH)
    origin = start.centre + way * start.forward * inset
    points = curve_above_floor(origin, pitches, span / len(middles), heights, way)

    ahead = way * unit(tangents(points))
    table = np.column_stack([points, radii, np.arctan2(ahead[:, 1], ahead[:, 2])])[::way]
    joints = even_fractions(bone_count(torso) + 1)
    places = np.sort(np.repeat([leg["place"] for leg in torso.many("leg")], somites))
    if standing and not len(places):
        places = np.array([-1.0])
    own = TorsoFrame(
        table, joints, frame.girth, frame.muscle, span, 1.0, places, 0.0, backward=rear, realism=frame.realism
    )
    profile = SweptTube(points, radii, LEFT, underside=cross(LEFT, ahead), part=torso.key)
    muscles = chest_masses(own) if torso["swell"] > 0.7 and somites == 1 and not rear else ()
    if figure > _FIGURED:
        muscles = _figure_masses(own)
    bones, fillet = numbered(f"{name}_", len(joints) - 1), 0.5 * float(join.min())
    chain = Chain(
        name, ChainType.TORSO, carrier.name, start.segment, bones, sample(joints, fractions, points), profile, fillet
    )
    return replace(chain, masses=muscles, style="rear" if rear else ""), own


def _figure_masses(trunk: TorsoFrame) -> tuple[Ellipsoid, ...]:
    """Build pairs of chest muscles, shoulder blades, and slopes from the neck to the shoulders."""
    chest, top = trunk.station(0.74), trunk.station(0.9)
    width, depth, out = chest.width, chest.depth, lerp(0.5, 0.62, trunk.muscle)
    breast = Ellipsoid(chest.at(0.42, -out), chest.forward, np.array([0.5, 0.58, 0.33]) * width, 0.12 * width)
    blade = Ellipsoid(chest.at(0.45, 0.5), chest.forward, np.array([0.7, 0.45, 0.4]) * width, 0.25 * depth)
    slope = Ellipsoid(
        top.at(0.62, 0.12), unit(LEFT - 0.4 * top.forward), np.array([0.7, 0.3, 0.3]) * width, 0.2 * width
    )
    return (*breast.pair(), *blade.pair(), *slope.pair())


def _outline(torso: Part, fractions: Floats) -> Floats:
    """Return the radius at each fraction from the root, against the width and breadth genes."""
    swell, somites = torso["swell"], torso["somites"]
    egg = 0.25 + 0.75 * np.sin(np.pi * np.minimum(0.2 + 0.76 * fractions, 1)) ** 0.8
    if somites > 1:
        grooves = 1 - _GROOVE * (1 + np.cos(2 * np.pi * somites * fractions)) / 2
        tapered: Floats = grooves * (1 - 0.55 * (1 - swell) * fractions**3)
        return tapered
    chest = 0.74 + 0.3 * smoothstep(0.3, 0.8, fractions) - 0.22 * smoothstep(0.8, 1.05, fractions)
    blended: Floats = egg + (chest - egg) * swell
    return blended
