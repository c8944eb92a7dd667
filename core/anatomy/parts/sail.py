"""A sail: a membrane over a row of long spines, like a dimetrodon's."""

import numpy as np

from beastwright.core.anatomy.geometry.curves import lerp, rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import fin_membrane, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.surface_anchors import anchors_on, stretch_round
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import amount, angle, attachment, factor, optional_count
from beastwright.core.genes.gene import PartType
from beastwright.core.vectors import LEFT, cross

_SAIL = PartType(
    "sail",
    "Sail",
    (
        factor("length", "Height", "Against the girth."),
        amount("reach", "Reach", "From a short stretch of its carrier (0) to all of it.", 0.8, (0.4, 1)),
        angle("sweep", "Sweep", "How far it leans back.", 0.15, (0, 0.6), (-0.4, 1.0)),
        amount("scallop", "Scallop", "How deeply the edge is cut between the spines.", 0.5),
        *attachment("single", 0.0, 0.5, None),
    ),
    count=optional_count("Sails", "Sails on the torso.", 2),
)
_RANKS = np.linspace(0, 1, 9)


def _grow(instance: Instance, socket: Socket) -> Growth:
    sail, girth, (host, back) = instance.part, socket.host.girth * socket.scale, socket.unrolled()
    start, end = stretch_round(socket, lerp(0.25, 0.95, sail["reach"]))
    anchors = anchors_on(host, start + (end - start) * _RANKS)
    forward = _RANKS[::-1] if host.runs_backward else _RANKS
    toward = rotate_toward(anchors.outward, -anchors.headward, sail["sweep"] + 0.7 * (0.5 - forward))
    buried = 0.7 * anchors.thickness
    sizes = buried + 2.6 * girth * sail["length"] * (0.12 + 0.88 * np.sin(np.pi * (0.04 + 0.92 * forward**1.2)) ** 0.8)
    roots = anchors.points - anchors.outward * buried[:, None]
    radii = np.full(2, 0.06 * girth)
    spines = spike(roots, toward, cross(toward, LEFT), 1.1 * sizes, radii, 0, Material.MAIN, part=sail.key)
    web = fin_membrane(roots, toward, sizes, 0.012 * girth, 2 * sail["scallop"], sail.key)
    return Growth(ornaments=[web, tinted(spines, Material.ACCENT, 0.1, 1)]).moved(back)


SAIL = PartDefinition(_SAIL, "", _grow)
