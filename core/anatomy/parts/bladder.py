"""A gas bladder. A creature that has one and no legs hangs from it, and drifts."""

from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.geometry.transform import Transform
from beastwright.core.anatomy.part_definition import PartDefinition, one_bone
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import attachment, count, optional_count, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, UP, cross, perpendicular_to, smoothstep, unit

_BLADDER = PartType(
    "bladder",
    "Gas bladder",
    (
        *sizes("the girth"),
        count("Ribs", "Ridges that run over it.", 6, (0, 8), (0, 12), "ribs"),
        *attachment("single", 0.0, 0.6),
    ),
    count=optional_count("Gas bladders", "A creature with a gas bladder and no legs floats.", 3),
    fleshy=True,
)
_LATITUDES = np.linspace(-1.15, 1.2, 9)


def _grow(instance: Instance, socket: Socket) -> Growth:
    """It rises, whichever way its socket faces."""
    bladder, size = instance.part, 2.0 * socket.host.girth * instance.copies**-0.4
    height, widths = size * bladder["breadth"], size * np.array([bladder["width"], bladder["length"]])
    heights, outline = height * (np.sin(_LATITUDES) + 0.95), np.cos(_LATITUDES) * (1 + 0.12 * np.sin(_LATITUDES))
    points, radii = np.outer(heights, UP), outline[:, None] * widths
    fading = smoothstep(-0.2, -1.1, _LATITUDES)
    profile = SweptTube(points, radii, LEFT, Material.MEMBRANE, tint=Material.MAIN, tinting=fading, caps=0.25)
    profile = replace(profile, squash=profile.caps, detail=Detail.BROAD, part=bladder.key)
    chain = Chain(instance.stem, ChainType.LOBE, None, 0, (instance.stem,), points[[0, -1]], profile)
    if count := int(bladder["ribs"]):
        angles = 2 * np.pi * (np.arange(count) + 0.5) / count
        across = np.column_stack([np.sin(angles) * widths[0], 0 * angles, np.cos(angles) * widths[1]])
        lines = points + across[:, None] * outline[:, None] * 0.985
        thickness = 0.06 * size * np.linspace(1.4, 0.5, len(points))[:, None] * np.ones(2)
        ribs = SweptTube(lines, thickness, unit(cross(UP, across))[:, None], Material.MAIN, detail=Detail.PROMINENT)
        chain = chain.with_ornaments(ribs)
    rising = unit(socket.outward + 0.8 * UP * (socket.outward[1] > -0.5))
    side = perpendicular_to(socket.axes[0], rising)
    frame = Transform(
        np.array([side, rising, cross(side, rising)]), socket.buried(0.3 * height * socket.scale), socket.scale
    )
    return Growth([chain]).moved(frame)


BLADDER = PartDefinition(_BLADDER, "", _grow, partial(one_bone, ChainType.LOBE))
