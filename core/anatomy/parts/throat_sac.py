"""A throat sac, which bulges like a frigate bird's. It has one bone, so that it swings."""

import math
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.part_definition import PartDefinition, one_bone
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import attachment, optional_count, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, UP

_SAC = PartType(
    "sac",
    "Throat sac",
    (*sizes("the girth"), *attachment("single", 3.1416, 0.7)),
    count=optional_count("Throat sacs", "Whether the neck has a sac under it.", 1),
)
# Each ring has a height and a radius.
_RINGS = np.array([[0.0, 0.55], [0.4, 0.88], [0.85, 1.0], [1.3, 0.84], [1.6, 0.5]])


def _grow(instance: Instance, socket: Socket) -> Growth:
    sac, size = instance.part, 0.6 * socket.host.girth / math.sqrt(socket.scale)
    points = np.outer(_RINGS[:, 0], UP) * size * sac["breadth"]
    radii = _RINGS[:, 1:] * size * np.array([sac["width"], 1.1 * sac["length"]])
    fading = np.array([1, 0.45, 0, 0, 0])
    profile = SweptTube(points, radii, LEFT, Material.MEMBRANE, tint=Material.BELLY, tinting=fading, caps=0.45)
    profile = replace(profile, detail=Detail.BROAD, part=sac.key)
    chain = Chain(instance.stem, ChainType.LOBE, None, 0, (instance.stem,), points[[0, -1]], profile)
    return Growth([chain]).moved(socket.surface_frame(0.6 * size))


SAC = PartDefinition(_SAC, "neck", _grow, partial(one_bone, ChainType.LOBE))
