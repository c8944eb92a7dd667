"""A trunk, which hangs and curls like an elephant's."""

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP, lengths, lerp, mean_length, section_factors
from beastwright.core.anatomy.geometry.primitives import Material, SweptTube
from beastwright.core.anatomy.part_definition import PartDefinition, segment_names
from beastwright.core.anatomy.sockets import ChainNames, Growth, Instance, Socket, drooping_curve
from beastwright.core.genes.builders import amount, angle, attachment, chain, optional_count, slender
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import LEFT, cross, joint_fractions, sample, tangents, unit

_TRUNK = PartType(
    "trunk",
    "Trunk",
    (
        *slender("the girth"),
        angle("curl", "Curl", "How far the end curls up.", 1.6, (0, 3.0), (-2.0, 5.0)),
        amount("droop", "Droop", "From held out (0) to hanging.", 0.9, (0.5, 1)),
        *attachment("single", 0.0, 1.0, 1.2),
    ),
    (chain("Trunk", 6, (4, 8)),),
    optional_count("Trunks", "Whether it has a trunk.", 1),
    fleshy=True,
)
_FRACTIONS = np.linspace(0, 1, 19)


def _grow(instance: Instance, socket: Socket) -> Growth:
    trunk, girth, segments = instance.part, socket.host.girth, instance.part.many("segment")
    joints = joint_fractions(lengths(segments))
    root = min(0.36 * girth, max(1.05 * socket.radius, 0.2 * girth)) * trunk["width"]
    flare = lerp(0.12, -0.05, socket.host.realism)
    outline = (1 - 0.55 * _FRACTIONS**0.8 + flare * _FRACTIONS**14) * (1 + 0.04 * (-1) ** np.arange(len(_FRACTIONS)))
    radii = root * outline[:, None] * section_factors(segments, joints, _FRACTIONS)
    span = lerp(3.1, 2.2, socket.host.realism) * girth * trunk["length"] * mean_length(segments)
    points, frame = drooping_curve(socket, span, radii[:, 1] + FLOOR_GAP, trunk["droop"], trunk["curl"] * _FRACTIONS**4)
    along = unit(tangents(points))
    profile = SweptTube(
        points, radii, LEFT, underside=0.6 * cross(LEFT, along), extremity=0.6 * _FRACTIONS, part=trunk.key
    )
    ends = points[-1] + along[-1] * radii[-1, 0] * np.array([[0.2], [0.85]])
    nostril = SweptTube(ends, np.full((2, 2), 0.55 * radii[-1, 0]), LEFT, Material.DARK, caps=0.4)
    bones = numbered(f"{instance.stem}_", len(segments))
    grown = Chain(
        instance.stem, ChainType.APPENDAGE, None, 0, bones, sample(joints, _FRACTIONS, points), profile, 0.5 * root
    )
    return Growth([grown.with_ornaments(nostril)]).moved(frame)


def _chains(instance: Instance, creature: Part) -> list[ChainNames]:
    return [segment_names(ChainType.APPENDAGE, instance.identity, instance.part, instance.stem, f"{instance.stem}_")]


TRUNK = PartDefinition(_TRUNK, "head", _grow, _chains)
