"""The small shapes that ornaments are made of. Given several roots, a function builds a batch of them."""

import math
from functools import cache

import numpy as np

from beastwright.core.anatomy.geometry.primitives import Fibre, Material, Membrane, SweptTube
from beastwright.core.records import replace
from beastwright.core.vectors import UP, Floats, cross, even_fractions, perpendicular_to, unit

_TUFT_FRACTIONS = np.array([[-0.22], [0.25], [0.66], [1.0]])
_TUFT_RISE = np.array([[0.0], [0.5], [0.78], [0.85]])
_TUFT_DEPTH = np.array([[1.15], [0.14], [0.02], [0.0]])
_TUFT_OUTLINE = np.array([[0.75, 0.45], [1.0, 0.6], [0.7, 0.42], [0.1, 0.08]])
_RAY = np.linspace(0, 1, 4)[:, None]
_FEATHER_FRACTIONS = np.array([[0.0], [0.4], [0.82], [1.0]])
_FEATHER_OUTLINE = np.array([[0.5, 0.2], [0.95, 0.2], [0.9, 0.15], [0.22, 0.07]])


def curve(root: Floats, toward: Floats, bend: Floats, size: Floats | float, curl: float, points: int) -> Floats:
    """Return a spiral that starts along `toward` and curls by `curl` radians toward `bend`, mostly near its tip."""
    ahead, aside, steps = [0.0], [0.0], points - 1
    for step in range(steps):
        angle = curl * ((step + 0.5) / steps) ** 1.3
        ahead.append(ahead[-1] + math.cos(angle) / steps)
        aside.append(aside[-1] + math.sin(angle) / steps)
    plane = np.array([ahead, aside])[..., None]
    line: Floats = root[..., None, :] + (toward[..., None, :] * plane[0] + bend[..., None, :] * plane[1]) * _each(size)
    return line


def spike(
    root: Floats,
    toward: Floats,
    bend: Floats,
    size: Floats | float,
    radii: Floats,
    curl: float,
    material: Material = Material.HORN,
    points: int = 3,
    part: str = "",
) -> SweptTube:
    """Build a horn, claw or tooth that tapers along a `curve`. Its second radius lies in the curve's plane."""
    line, across = curve(root, toward, bend, size, curl, points), cross(toward, bend)
    across = across if across.ndim == 1 else across[:, None]
    return SweptTube(line, radii[..., None, :] * _taper(points), across, material, caps=0.6, part=part)


@cache
def _taper(points: int) -> Floats:
    return 0.07 + 0.93 * (1 - np.arange(points)[:, None] / (points - 1)) ** 0.8


def fur_tufts(
    roots: Floats, normals: Floats, flow: Floats, size: Floats | float, width: Floats | float, lift: float
) -> SweptTube:
    """Build pointed tufts that lie along `flow`. Their tips are off the skin by `lift` times their length."""
    along, out = perpendicular_to(flow, normals)[:, None], normals[:, None]
    reach = along * _TUFT_FRACTIONS + out * (lift * _TUFT_RISE) - UP * (0.25 * lift * _TUFT_FRACTIONS**2)
    points = roots[:, None] + reach * _each(size) - out * _each(width) * _TUFT_DEPTH
    return SweptTube(
        points, _TUFT_OUTLINE * _each(width), cross(out, along), caps=0.8, skin_normal=out, fibre=Fibre.HAIR
    )


def feathers(roots: Floats, toward: Floats, normal: Floats, size: Floats | float, width: Floats | float) -> SweptTube:
    """Build flat blades, each rolled a little about its shaft so that they overlap."""
    points = roots[..., None, :] + toward[:, None] * _FEATHER_FRACTIONS * _each(size)
    across = unit(cross(normal, toward) + 0.16 * normal)[:, None]
    return SweptTube(points, _FEATHER_OUTLINE * _each(width), across, Material.MAIN, caps=0.5, fibre=Fibre.FEATHER)


def tinted(tube: SweptTube, tint: Material, root: float, tip: float) -> SweptTube:
    """Blend a tube's colour toward `tint`, by one fraction at its root and another at its tip."""
    fractions = even_fractions(tube.points.shape[-2]) ** 2
    return replace(tube, tint=tint, tinting=root + (tip - root) * fractions)


def fin_membrane(
    roots: Floats,
    toward: Floats,
    sizes: Floats,
    thickness: float,
    scallop: float,
    part: str = "",
    trail: Floats | float = 0.0,
) -> Membrane:
    """Build a membrane over rays, whose tips are displaced along `trail`."""
    ribs = roots[:, None] + (toward[:, None] * _RAY + trail * _RAY**2) * _each(sizes)
    return Membrane(ribs, scallop, thickness, part=part)


def _each(values: Floats | float) -> Floats | float:
    """Reshape one number per tube so that it broadcasts against the points of a batch."""
    return values[..., None, None] if isinstance(values, np.ndarray) else values
