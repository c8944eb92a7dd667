"""Builds the foot of an upright leg, with its toes and claws."""

import math
from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.geometry.curves import lerp, rotate_toward
from beastwright.core.anatomy.geometry.ornament_shapes import spike, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Ellipsoid, Material, Meshing, SweptTube
from beastwright.core.genes.builders import amount, count, factor, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, average, cross

CLAWS_HELP = "From none (under 0.1) to talons."

FOOT = PartType(
    "foot",
    "Foot",
    (
        *sizes("the ankle", (0.7, 1.5), (0.6, 1.8), (0.7, 1.4)),
        count("Toes", "Toes on each foot; none makes a hoof.", 4, (0, 5), (0, 6), "toes"),
        factor("reach", "Toe length", "Against the foot.", (0.6, 4.0)),
        amount("claws", "Claws", CLAWS_HELP + " Over 0.5, a hoof is cloven.", 0.35),
    ),
)

CLAWLESS = 0.1
_CLOVEN = 0.5
_TOE = np.array([[1.1, 1.2], [1.0, 1.18], [0.85, 0.85]])
_PADDED_TOE = np.array([[1.05, 1.3], [1.15, 1.5], [1.05, 1.05]])
_SOLE_SQUASH = 0.7  # The pad's centre is this fraction of its radius above the floor, which flattens the sole.


@dataclass(frozen=True, eq=False)
class Foot:
    """The origin of a foot is the point on the floor under its ankle."""

    points: Floats
    radii: Floats
    toes: tuple[SweptTube, ...]
    tip: Floats
    ankle_height: float
    middle: float
    """The middle of the sole is this far ahead of the ankle."""
    least_offset: float
    """The foot must be this far from the sagittal plane to miss the opposite foot."""
    masses: tuple[Ellipsoid, ...] = ()


def shape_foot(foot: Part, ankle: Floats, relative_length: float, longest: float, realism: float) -> Foot:
    """A realistic foot spreads under its weight, and has knuckles and hooked claws, or a fetlock and a coronet."""
    size, count = average(ankle), int(foot["toes"])
    slight = min(size, math.sqrt(size * 0.14 * longest))  # A very thick leg gets a proportionally smaller foot.
    size = lerp(slight, size, 0.55 * realism)
    width, depth = size * foot["width"] * (1.25 if count else 1.0), size * foot["breadth"] * 0.95
    span = min(size * 1.25 * relative_length * foot["length"], longest) * (1 if count else 0.45)
    pad = np.array([0, depth * _SOLE_SQUASH, span])
    points = np.vstack([[0, depth * 0.85, 0.3 * span], pad])
    radii = np.array([[lerp(size, width, 0.6), depth], [width, depth * 0.9]])
    ankle_height = 1.1 * depth + 0.45 * size
    if not count:
        hoof, tip = _hoof(foot, span, width, depth, realism), pad + FORWARD * width
        masses = _over_hoof(hoof, size, ankle_height, realism) if realism else ()
        return Foot(points, radii * 0.85, (hoof,), tip, ankle_height, span, 1.6 * width, masses)

    radius = min(1.25 * width / max(count, 2.6), 0.62 * depth)
    reach = min(0.85 * width + 0.9 * radius + 1.1 * width * (foot["reach"] - 1), 1.2 * longest)
    reach = max(reach, 0.8 * min(width, depth))
    fan = lerp(0.32, 0.55, min(foot["reach"] / 2.5, 1)) if count > 1 else 0.0
    sides = np.linspace(-1, 1, count)[:, None] * (count > 1)
    toward = rotate_toward(FORWARD, LEFT, fan * sides[:, 0])
    roots = pad + LEFT * sides * 0.55 * width - FORWARD * 0.2 * width * sides**2
    ends = roots * (1, 0, 1) + toward * reach + UP * 0.7 * radius
    ends[:, 1] += 0.15 * radius * realism
    knuckles = lerp(roots, ends, lerp(0.5, 0.62, realism)) * (1, 0, 1) + UP * lerp(1.25, 1.75, realism) * radius
    roots[:, 1] = np.maximum(roots[:, 1], lerp(1.25, 1.5, realism) * radius)
    lines, outline = np.stack([roots, knuckles, ends], axis=1), lerp(_TOE, _PADDED_TOE, realism / max(foot["reach"], 1))
    toes = [
        SweptTube(
            lines, radius * outline, cross(UP, toward)[:, None], extremity=1.0, part=foot.key, meshing=Meshing.BRANCH
        )
    ]
    if foot["claws"] >= CLAWLESS:
        claw = radius * lerp(1.3, 4.0, foot["claws"])
        droop = lerp(min(1.5 * radius / claw, 0.9), min(4.2 * radius / claw, 1.7), realism)
        starts = ends + toward * 0.25 * radius + UP * lerp(0.2, 0.45, realism) * radius
        section = radius * lerp(np.array([0.5, 0.62]), np.array([0.42, 0.7]), realism)
        claws = spike(starts, toward, -UP, claw, section, droop, points=4 if realism else 3, part=foot.key)
        toes.append(tinted(claws, Material.DARK_HORN, 0.85 * realism, 0.35 * realism))
    spread = 0.55 * width + (reach + 3 * radius * foot["claws"]) * math.sin(fan) + 1.6 * radius
    tip = np.array([0, 0.87 * radius, span + reach])
    return Foot(points, radii, tuple(toes), tip, ankle_height, 0.55 * span + 0.35 * reach, max(spread, 1.3 * width))


def _hoof(foot: Part, span: float, width: float, depth: float, realism: float) -> SweptTube:
    base = np.array([0, 1e-3 * width, span])
    walls = np.array([base + UP * 1.6 * depth - FORWARD * 0.5 * span, base])
    radii = width * lerp(np.array([[0.98, 1.02], [1.22, 1.35]]), np.array([[0.8, 0.8], [1.28, 1.55]]), realism)
    if foot["claws"] >= _CLOVEN:
        halves = LEFT * width * np.array([[0.36], [0.6]]) + FORWARD * width * np.array([[0], [0.15]])
        walls, radii = np.array([walls + halves, walls + halves * (-1, 1, 1)]), radii * [[0.66, 1], [0.5, 1]]
    return SweptTube(walls, radii, LEFT, Material.DARK_HORN, caps=0.02, detail=Detail.PROMINENT, part=foot.key)


def _over_hoof(hoof: SweptTube, size: float, ankle_height: float, realism: float) -> tuple[Ellipsoid, Ellipsoid]:
    """Return the coronet, which covers the top of the hoof, and the fetlock above and behind it."""
    top = hoof.points[..., 0, :].reshape(-1, 3)
    width, depth = top[:, 0].max() + hoof.radii[0, 0], hoof.radii[0, 1]
    radii = np.array([0.62 * depth, 1.22 * width, 1.3 * depth]) * lerp(0.5, 1, realism)
    coronet = Ellipsoid(top.mean(axis=0), UP, radii, 0.45 * size)
    joint = UP * (ankle_height + 1.5 * size) - FORWARD * 0.45 * size
    return coronet, Ellipsoid(joint, UP, size * np.array([1.1, 1.02, 1.1]) * lerp(0.5, 1, realism), 0.4 * size)
