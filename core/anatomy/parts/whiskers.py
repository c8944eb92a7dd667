"""Whiskers: a fan of fine hairs on each side of the muzzle."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.geometry.curves import rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import spike
from beastwright.core.anatomy.geometry.primitives import Material, SweptTube
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.sockets import Candidate, Growth, Host, Instance, Socket
from beastwright.core.genes.builders import attachment, optional_count, slender
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import FORWARD, UP, Floats

_WHISKER = PartType(
    "whisker",
    "Whiskers",
    (*slender("the skull"), *attachment("mirror", 1.57, 0.9)),
    count=optional_count("Whiskers", "Whether it has whiskers.", 1),
)
_RISES, _LENGTHS = np.array([0.36, 0.12, -0.12, -0.36]), np.array([0.85, 1, 1, 0.8])
_LENGTH, _THICKNESS = 1.7, 0.016  # These are fractions of the skull's radius.
_DROOP = 0.35


def _fan(whisker: Part, root: Floats, outward: Floats, up: Floats, radius: float) -> SweptTube:
    toward, bend = (rotate_toward(outward, up, _RISES - turn) for turn in (0, np.pi / 2))
    sizes, radii = _LENGTH * radius * whisker["length"] * _LENGTHS, np.full(2, _THICKNESS * radius * whisker["width"])
    roots = root + up * 0.06 * radius * _RISES[:, None]
    return spike(roots, toward, bend, sizes, radii, _DROOP, Material.TOOTH, 4, whisker.key)


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    head = host.head
    assert head

    def grow(instance: Instance) -> Growth:
        skull, (centre, _) = head.skull, head.muzzle.at(0.75)
        fan = _fan(instance.part, centre, skull.direction(1, 0, 0.15), skull.up, skull.radius)
        return Growth(ornaments=[fan]).moved(MIRRORING.then(head.placed) if instance.around < 0 else head.placed)

    return [(instance, Candidate(partial(grow, instance))) for instance in instances]


def _grow(instance: Instance, socket: Socket) -> Growth:
    fan = _fan(instance.part, np.zeros(3), UP, FORWARD, 0.66 * socket.host.girth)
    return Growth(ornaments=[fan]).moved(socket.surface_frame(0.15 * socket.host.girth))


WHISKER = PartDefinition(_WHISKER, "head", _grow, lay_out=_lay_out)
