"""A frill: a ribbed collar of skin round its carrier, like a frilled lizard's."""

import numpy as np

from beastwright.core.anatomy.geometry.curves import lerp, rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import fin_membrane, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.surface_anchors import anchors_on, stretch_round
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import amount, angle, attachment, factor, optional_count
from beastwright.core.genes.gene import PartType
from beastwright.core.vectors import perpendicular_to

_FRILL = PartType(
    "frill",
    "Frill",
    (
        factor("length", "Size", "Against the girth."),
        amount("wrap", "Wrap", "From a fan over the back (0) to a collar nearly all round.", 0.8),
        angle("sweep", "Sweep", "Leaning forward (below 0) or back.", 0.35, (-0.4, 0.9), (-0.8, 1.2)),
        amount("scallop", "Scallop", "How deeply the edge is cut between the ribs.", 0.5),
        *attachment("single", 0.0, 0.8, None),
    ),
    count=optional_count("Frills", "Whether the neck has a frill.", 1),
)
_RANKS = np.linspace(-1, 1, 13)


def _grow(instance: Instance, socket: Socket) -> Growth:
    frill, girth, (host, back) = instance.part, socket.host.girth, socket.unrolled()
    middle = sum(stretch_round(socket, 0.02)) / 2
    anchors = anchors_on(host, np.full(len(_RANKS), middle), _RANKS * lerp(1.1, 2.7, frill["wrap"]))
    toward = rotate_toward(anchors.outward, -anchors.headward, frill["sweep"])
    buried = 0.4 * anchors.thickness
    sizes = buried + 1.7 * girth * frill["length"] * (0.85 + 0.3 * np.sin(np.pi * np.abs(_RANKS)) - 0.3 * _RANKS**4)
    roots = anchors.points - anchors.outward * buried[:, None]
    bend = perpendicular_to(anchors.headward, toward)
    ribs = spike(roots, toward, bend, 1.12 * sizes, np.full(2, 0.055 * girth), 0, Material.MAIN, part=frill.key)
    web = fin_membrane(roots, toward, sizes, 0.012 * girth, 1.6 * frill["scallop"], frill.key)
    return Growth(ornaments=[web, tinted(ribs, Material.ACCENT, 0.1, 1)]).moved(back)


FRILL = PartDefinition(_FRILL, "neck", _grow)
