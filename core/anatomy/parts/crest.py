"""Builds the spines, plates, scutes or sail along the neck, back and tail."""

import math

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lerp, rotate_toward, section
from beastwright.core.anatomy.geometry.ornament_shapes import fin_membrane, spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Material, Ornament, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.surface_anchors import anchors_on, stretch_round
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import amount, angle, attachment, choice, ornament, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, ease

_CREST = PartType(
    "crest",
    "Crest",
    (
        choice("style", "Style", "What runs down the back.", ("spines", "plates", "scutes", "sail")),
        *sizes("the girth", length=(0.5, 2.4), depth=(0.6, 2.0)),
        angle("sweep", "Sweep", "How far it leans back.", 0.5, (0, 0.9), (0, 1.1)),
        amount("reach", "Reach", "From the middle of the back alone (0) to the neck and tail as well.", 1.0),
        *attachment("single", 0.0, 0.5, None),
    ),
    count=ornament("Crests", "Whether spines, plates or a sail run down the back."),
)

_SPACING = {"spines": 0.62, "plates": 0.85, "scutes": 0.5, "sail": 0.3}  # These are fractions of the girth.
_MOST = 11  # This is the limit for one chain.
_SPINE_ROOT = 0.5  # A spine starts deeper than a plate by this fraction, as the skin dips over the hips.
# Rows are height, width, depth.
_PLATE = np.array([[0, 0.13, 0.3], [0.42, 0.1, 0.5], [0.75, 0.06, 0.3], [1, 0.025, 0.04]])


def grow_crest(crest: Part, chain: Chain, girth: float, solids: SdfShapes | None) -> list[Ornament]:
    """`solids` is the shell that covers the chain, if there is one."""
    reach = crest["reach"]
    onward = ease(0.3, 1, reach)
    inset = 0.25 * (1 - min(reach / 0.3, 1))
    covered = {
        ChainType.SPINE: (inset, 1 - inset),
        ChainType.TORSO: (0.15, 0.15 + 0.8 * onward),
        ChainType.NECK: (0.35, 0.35 + 0.65 * onward),
        ChainType.TAIL: (0.1, 0.1 + 0.75 * onward),
    }
    return _row(crest, chain, *covered.get(chain.role, (0, 0)), girth, solids)


def _row(crest: Part, chain: Chain, start: float, end: float, girth: float, solids: SdfShapes | None) -> list[Ornament]:
    style = _CREST.chosen(crest)
    most = _MOST * (2 if chain.role is ChainType.TORSO else 1)
    count = min(round(chain.profile_length * (end - start) / (_SPACING[style] * girth * crest["breadth"])), most)
    count = max(count, 4 if style == "sail" else 1) if chain.role is ChainType.SPINE else count
    if count < (3 if style == "sail" else 1):
        return []
    rank = (np.arange(count) + 0.5) / count
    at = start + (end - start) * rank
    rows = 1 if style != "scutes" else 2 if chain.role is ChainType.SPINE else 1
    angles = np.repeat([0.3, 0.8][:rows], count) if style == "scutes" else 0.0
    anchors = anchors_on(chain, np.tile(at, rows), angles, solids)
    scale = girth * np.minimum(anchors.thickness / girth, 1.1) ** 0.6
    tailward = -anchors.headward
    toward, bend = (rotate_toward(anchors.outward, tailward, crest["sweep"] + angle) for angle in (0, math.pi / 2))
    buried = np.minimum(0.17 * scale * max(crest["breadth"], 1.2), anchors.thickness)
    buried += 0.3 * anchors.thickness * (solids is not None)  # A shell dips between its plates.
    roots = anchors.points - anchors.outward * buried[:, None]

    if style == "sail":
        trail = -0.45 * crest["sweep"] * anchors.headward.mean(axis=0)
        outline = 0.15 + np.sin(np.pi * rank**1.3) ** 0.7
        sizes = scale * crest["length"] * outline * (1 if chain.role is ChainType.SPINE else 0.45)
        return [fin_membrane(roots, toward, buried + sizes, 0.025 * girth * crest["width"], 1.0, crest.key, trail)]
    if style == "plates":
        toward = rotate_toward(anchors.outward, -anchors.headward, 0.5 * crest["sweep"])
        scale *= 0.75 + 0.35 * np.sin(np.pi * rank) * (chain.role is ChainType.SPINE)
        plate_heights = buried + 0.75 * scale * crest["length"]
        points = roots[:, None] + toward[:, None] * _PLATE[:, :1] * plate_heights[:, None, None]
        radii = _PLATE[:, 1:] * section(crest) * scale[:, None, None]
        plates = SweptTube(points, radii, LEFT, Material.ACCENT, caps=0.5, detail=Detail.PLAIN, part=crest.key)
        return [tinted(plates, Material.MEMBRANE, 0.1, 1)]
    if style == "scutes":
        radii = section(crest) * scale[:, None] * (0.17, 0.3)
        sizes = buried + 0.24 * scale * crest["length"]
        studs = spike(roots, toward, bend, sizes, radii, 0.3, Material.MAIN, 2, crest.key)
        return [*replace(studs, tinting=0.65).pair()]
    radii = section(crest) * scale[:, None] * (0.1, 0.25)
    heights = buried + 0.6 * scale * crest["length"]
    sunk = _SPINE_ROOT * buried
    return [
        spike(roots - toward * sunk[:, None], toward, bend, heights + sunk, radii, 0.5, Material.ACCENT, 3, crest.key)
    ]


def _grow(instance: Instance, socket: Socket) -> Growth:
    chain, back = socket.unrolled()
    start, end = stretch_round(socket, lerp(0.3, 0.9, instance.part["reach"]))
    spine = replace(chain, role=ChainType.SPINE, style="rear" if chain.runs_backward else "")
    return Growth(ornaments=_row(instance.part, spine, start, end, socket.host.girth * socket.scale, None)).moved(back)


CREST = PartDefinition(_CREST, "", _grow, grown_by_host=True)
