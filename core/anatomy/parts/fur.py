"""Builds manes and the tufts of a shaggy coat."""

import math

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import above_threshold, lerp, rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import fur_tufts, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Fibre, Material, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.parts.hide import has_long_fur
from beastwright.core.anatomy.parts.surface_anchors import anchors_on, stretch_round
from beastwright.core.anatomy.skull import Head
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import amount, attachment, ornament, slender
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, UP, Floats, cross, fractions_along, sample, unit

_MANE = PartType(
    "mane",
    "Mane",
    (
        *slender("the neck", (0.4, 1.7)),
        amount("wrap", "Wrap", "From a horse's ridge (under 0.25) to a lion's ruff.", 0.0),
        amount("shade", "Shade", "From the coat's own colour (0) to the accent colour.", 1.0),
        *attachment("single", 0.0, 0.5, None),
    ),
    count=ornament("Manes", "Whether long hair grows on the neck."),
)

SHAGGY = 0.3
_THINNEST_FURRED = 0.025
_RIDGE = 0.25
_MOST_RIDGE_TUFTS = 16


def grow_mane(mane: Part, neck: Chain, head: Head) -> list[SweptTube]:
    tubes = _ruff(mane, neck, head) if mane["wrap"] >= _RIDGE else _ridge(mane, neck, head.skull.radius)
    return _shaded(mane, tubes)


def _shaded(mane: Part, tubes: list[SweptTube]) -> list[SweptTube]:
    shade = mane["shade"]
    shaded = [tinted(tube, Material.ACCENT, shade * 0.72, shade) for tube in tubes]
    return [replace(tube, material=Material.MAIN, part=mane.key, fibre=Fibre.HAIR) for tube in shaded]


def _ridge(mane: Part, neck: Chain, radius: float, start: float = 0.15, end: float = 1.0) -> list[SweptTube]:
    """Build blades of hair along the nape. Short ones stand up and long ones sweep back."""
    span = neck.profile_length * (end - start) / 0.85
    count = min(max(round(span / (0.42 * radius)), 4), _MOST_RIDGE_TUFTS)
    anchors = anchors_on(neck, np.linspace(start, end, count))
    gap, size = 0.85 * span / count, radius * (0.25 + 0.9 * mane["length"])
    sizes = size * np.resize([1.0, 0.85, 1.1], count) * (0.65 + 0.35 * np.sin(np.linspace(0.3, 2.4, count)))
    lift = 0.62 * size / (size + gap)
    hair = fur_tufts(anchors.points, anchors.outward, -anchors.headward, sizes + gap, 0.25 * radius, lift)
    return [replace(hair, radii=hair.radii * (0.8 * mane["width"], 1.4 + 4 * gap / radius), skin_normal=None)]


def _ruff(mane: Part, neck: Chain, head: Head) -> list[SweptTube]:
    """Build a collar behind the face, covered by rings of tufts."""
    skull, profile = head.skull, neck.profile
    radius, wrap = skull.radius, above_threshold(_RIDGE, mane["wrap"])
    back = max(1 - 3.2 * radius / neck.profile_length, 0.05)
    rows = sample(np.linspace(back, 1, 3), fractions_along(profile.points), np.hstack([profile.points, profile.radii]))
    points = np.vstack([rows[:2, :3], skull.at(0, -0.12, -0.45)])
    thick = radius * 0.32 * mane["width"]
    radii = np.vstack([rows[:2, 3:], [skull.width, 1.1 * skull.depth]]) + thick * np.array([[0.2], [0.9], [0.75]])
    collar = SweptTube(points, radii * (lerp(0.8, 1, wrap), 1), LEFT, caps=0.4, detail=Detail.PROMINENT)
    if wrap < 0.7:  # The collar covers only the nape.
        collar = replace(collar, points=points + skull.up * thick * 1.2, radii=collar.radii - 0.9 * thick)
    each = 5
    at = np.repeat([0.97, 0.62, 0.25], each)
    angles = (np.tile(np.arange(each), 3) + np.repeat([0.5, 0.25, 0.6], each)) / each * lerp(1.2, np.pi, wrap)
    anchors = anchors_on(replace(neck, profile=collar), at, angles, SdfShapes.of(collar))
    size = radius * (0.55 + 0.75 * mane["length"]) * np.resize([1.0, 1.15, 0.9], len(at))
    width = 0.42 * anchors.thickness * lerp(0.6, 1, wrap)
    roots = anchors.points - anchors.outward * 0.32 * width[:, None]
    hair = fur_tufts(roots, anchors.outward, -anchors.headward - 0.35 * UP, size, width, 0.4)
    return [collar, *hair.pair()]


def grow_fur(chain: Chain, root: Part, girth: float, head: Head | None = None) -> list[SweptTube]:
    """Build tufts where long fur changes the outline: on the cheeks, throat, belly, elbows and tail."""
    long = above_threshold(SHAGGY, root.one("coat")["shag"])
    if not long or has_long_fur(root):
        return []
    if chain.role is ChainType.HEAD and head:
        return _cheeks(head, long)
    if chain.role in (ChainType.LEG, ChainType.ARM):
        return _elbows(chain, long) if chain.style != "arachnid" else []
    middle_radius = chain.profile.radii[len(chain.profile.radii) // 2].min()
    if chain.role is ChainType.NECK:
        at = np.array([0.85, 0.85, 0.85, 0.65, 0.65, 0.65, 0.45])
        angles = np.array([0.4, 1.4, 2.6, 0.3, 1.9, 2.85, 2.6])
    elif chain.role is ChainType.SPINE and long > 0.5:
        at, angles = np.array([0.72, 0.6, 0.48]), np.array([2.55, 2.6, 2.55])
    elif chain.role is ChainType.TAIL and long > 0.3 and middle_radius > _THINNEST_FURRED:
        at, angles = np.array([0.3, 0.45, 0.5, 0.62, 0.72, 0.8]), np.array([2.7, 0.5, 1.9, 2.8, 0.9, 2.2])
    else:
        return []
    anchors = anchors_on(chain, at, angles)
    size = np.minimum(anchors.thickness, math.sqrt(0.1 * girth))
    hair = fur_tufts(anchors.points, anchors.outward, -anchors.headward, size * lerp(0.8, 1.4, long), 0.45 * size, 0.2)
    under = np.broadcast_to(
        chain.profile.underside if chain.profile.underside is not None else 0, chain.profile.points.shape
    )
    table = np.column_stack([under, np.broadcast_to(chain.profile.extremity, len(under))])
    rows = sample(at, fractions_along(chain.profile.points), table)[:, None]
    return [*replace(hair, underside=rows[..., :3], extremity=rows[..., 3]).pair()]


def _cheeks(head: Head, long: float) -> list[SweptTube]:
    skull = head.skull
    outward = rotate_toward(LEFT, skull.up, np.array([-0.05, -0.45, -0.85]))
    roots = head.solids.surface(np.tile(skull.at(0, -0.1, 0.05), (3, 1)), outward)
    sizes = skull.radius * lerp(0.6, 1.1, long) * np.array([0.85, 1, 0.85])
    hair = fur_tufts(roots, outward, skull.direction(0, -0.3, -1), sizes, 0.33 * skull.radius, 0.5)
    return [*replace(hair, underside=head.chains[0].profile.underside).pair()]


def _elbows(limb: Chain, long: float) -> list[SweptTube]:
    profile = limb.profile
    rows = np.array([2, 3]) if limb.role is ChainType.ARM else np.array([3 if len(limb.bones) == 5 else 2])
    rows = np.minimum(rows, len(profile.points) - 2)
    along: Floats = unit(profile.points[rows + 1] - profile.points[rows - 1])
    behind, depth = cross(LEFT, along), profile.radii[rows, 1]
    roots = profile.points[rows] + behind * 0.8 * depth[:, None]
    sizes = np.minimum(depth * lerp(1.1, 2.0, long), 0.6 * roots[:, 1])
    return [
        replace(fur_tufts(roots, behind, along, sizes, 0.7 * profile.radii[rows, 0], 0.3), underside=profile.underside)
    ]


def _grow_mane(instance: Instance, socket: Socket) -> Growth:
    chain, back = socket.unrolled()
    hair = _ridge(instance.part, chain, 0.7 * socket.host.girth * socket.scale, *stretch_round(socket, 0.7))
    return Growth(ornaments=_shaded(instance.part, hair)).moved(back)


MANE = PartDefinition(_MANE, "", _grow_mane, grown_by_host=True)
