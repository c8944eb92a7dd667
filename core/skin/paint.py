"""Colours a surface: countershading, accents and baked occlusion. Mixing happens in OKLab."""

import numpy as np

from beastwright.core.anatomy.body import Body, Coat, Material
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep

_FIXED = {
    Material.HORN: (0.84, 0.004, 0.04),
    Material.TOOTH: (0.95, 0.0, 0.02),
    Material.DARK: (0.2, 0.005, 0.005),
    Material.TONGUE: (0.52, 0.12, 0.04),
}
_DEEPEST_SHADE = 0.3


def mix(one: Floats, other: Floats, share: Floats) -> Floats:
    return one + (other - one) * share[:, None]


def coat_colours(coat: Coat, normals: Floats, undersides: Floats, extremities: Floats) -> Floats:
    """Fur or hide in OKLab: a dark back over a pale belly, and the accent at the extremities."""
    strength = length(undersides)
    facing = dot(normals, undersides) / (strength + 1e-6)
    strength = np.minimum(strength, 1)
    back = 0.7 * coat.main + 0.3 * coat.accent * (
        coat.main[0] / max(coat.accent[0], coat.main[0], 0.01),
        1,
        1,
    )
    colours = mix(coat.main, back * (0.68, 0.8, 0.8), smoothstep(-0.1, -0.85, facing) * coat.saddle * strength**2)
    edge = 0.95 - 1.05 * coat.countershade
    colours = mix(colours, coat.belly, smoothstep(edge - 0.25, edge + 0.25, facing) * strength)
    edge = 1.12 - 0.72 * coat.points
    return mix(colours, coat.accent, smoothstep(edge - 0.12, edge + 0.12, extremities))


def with_materials(coat: Coat, colours: Floats, materials: Ints) -> Floats:
    """`colours`, except where the surface is horn, eye or some other bare material."""
    table = {**_FIXED, Material.COAT: coat.main, Material.IRIS: coat.eye, Material.ACCENT: coat.accent}
    bare = np.array([table[material] for material in Material])
    return np.where((materials == Material.COAT)[:, None], colours, bare[materials])


def daylight(body: Body, positions: Floats, normals: Floats) -> Floats:
    """How much of the sky each point sees (v, 1), with the thick flesh stood in for by spheres."""
    thick = [chain.flesh for chain in body.chains if chain.blend]
    size = float(np.abs(positions).max())
    centres = np.concatenate([(tube.points[1:] + tube.points[:-1])[::2] / 2 for tube in thick]) / size
    radii = np.concatenate([tube.radii[1:][::2].min(axis=1) for tube in thick]) / size
    spans = np.concatenate([length(np.diff(tube.points, axis=0))[::2] for tube in thick]) / size
    areas = (radii * np.minimum(spans, 1.6 * radii)).astype(np.float32)
    points, facing, centres = (array.astype(np.float32) for array in (positions / size, normals, centres))
    squared = dot(points, points)[:, None] - 2 * points @ centres.T + dot(centres, centres)
    np.maximum(squared, (radii**2).astype(np.float32), out=squared)
    ahead = np.maximum(facing @ centres.T - dot(facing, points)[:, None], 0)
    hidden = (ahead / (squared * np.sqrt(squared))) @ areas
    light: Floats = _DEEPEST_SHADE + (1 - _DEEPEST_SHADE) * np.exp(-1.3 * hidden)[:, None]
    return light
