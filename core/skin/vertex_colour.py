"""Computes vertex colours: countershading, accents, materials and baked occlusion. Colours are mixed in OKLab."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from beastwright.core.anatomy.body import Body, ChainType, Coat
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.mesh import EXTREMITY, GLOSS, LIGHT, PATTERN_STRENGTH, Mesh
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep

# Each row has an OKLab colour and a gloss.
_FIXED = {
    Material.HORN: (0.85, 0.004, 0.04, 0.35),
    Material.DARK_HORN: (0.3, 0.012, 0.022, 0.45),
    Material.TOOTH: (0.95, 0.0, 0.02, 0.6),
    Material.DARK: (0.2, 0.005, 0.005, 0.45),
    Material.PUPIL: (0.12, 0.0, 0.0, 1.0),
    Material.TONGUE: (0.52, 0.12, 0.04, 0.6),
}
_SHELL_GLOSS = 0.7
_DEEPEST_SHADE = 0.3
_MOUTH = np.array([0.04, 0.012, 0.011])  # This is in linear RGB.


def mix(one: Floats, other: Floats, fraction: Floats) -> Floats:
    return one + (other - one) * fraction[:, None]


def coat_paint(coat: Coat, normals: Floats, undersides: Floats, extremities: Floats) -> tuple[Floats, Floats]:
    """Return OKLab colours and `Mesh.finish` for a dark back, a pale belly and accented extremities."""
    strength = length(undersides)
    facing = dot(normals, undersides) / (strength + 1e-6)
    strength = np.minimum(strength, 1)
    back = 0.7 * coat.main + 0.3 * coat.accent * (coat.main[0] / max(coat.accent[0], coat.main[0], 0.01), 1, 1)
    colours = mix(coat.main, back * (0.68, 0.8, 0.8), smoothstep(-0.1, -0.85, facing) * coat.saddle * strength**2)
    edge = 0.95 - 1.05 * coat.countershade
    colours = mix(colours, coat.belly, smoothstep(edge - 0.25, edge + 0.25, facing) * strength)
    finish = np.ones((len(normals), 4))
    finish[:, PATTERN_STRENGTH] = 1 - smoothstep(edge - 0.55, edge + 0.45, facing) * strength
    finish[:, EXTREMITY], finish[:, GLOSS] = extremities, coat.gloss
    edge = 1.12 - 0.72 * coat.points
    return mix(colours, coat.accent, smoothstep(edge - 0.26, edge + 0.14, extremities)), finish


def with_materials(
    coat: Coat, paint: tuple[Floats, Floats], materials: Ints, tints: Ints, tinting: Floats
) -> tuple[Floats, Floats]:
    """Replace the coat's colour where the surface is horn, eye or another bare material."""
    (colours, finish), swatches = paint, material_swatches(coat)
    coated = materials <= Material.SHELL
    colours = mix(np.where(coated[:, None], colours, swatches[materials, :3]), swatches[tints, :3], tinting)
    finish[:, PATTERN_STRENGTH] = np.where(coated, finish[:, PATTERN_STRENGTH] * (1 - tinting), -1)
    finish[:, GLOSS] = swatches[materials, 3]
    return colours, finish


@lru_cache(maxsize=2)
def material_swatches(coat: Coat) -> Floats:
    """Return a row of OKLab and gloss for each material."""
    table = {
        **_FIXED,
        Material.COAT: (*coat.main, coat.gloss),
        Material.SHELL: (*coat.main, max(coat.gloss, _SHELL_GLOSS)),
        Material.MAIN: (*coat.main, coat.gloss),
        Material.ACCENT: (*coat.accent, coat.gloss),
        Material.MARKING: (*coat.marking, coat.gloss),
        Material.MEMBRANE: (*coat.membrane, coat.gloss),
        Material.BELLY: (*coat.belly, coat.gloss),
        Material.IRIS: (*coat.eye, 1.0),
        Material.GLASS: (0.92, *(0.35 * coat.membrane[1:]), 0.8),
    }
    return np.array([table[material] for material in Material])


def bake_shading(body: Body, mesh: Mesh) -> Mesh:
    """Return a copy that is clamped to the floor, with eye rings, a dark mouth and baked occlusion."""
    positions, colours, finish = mesh.positions.copy(), mesh.colours.copy(), mesh.finish.copy()
    positions[:, 1] = np.maximum(positions[:, 1], 0)
    mesh = replace(mesh, positions=positions)
    _paint_eye_rings(body, mesh, colours)
    _paint_mouth(body, mesh, colours)
    finish[:, LIGHT] *= _ambient_light(body, positions, mesh.normals)
    return replace(mesh, colours=colours * finish[:, LIGHT, None], finish=finish)


def _paint_eye_rings(body: Body, mesh: Mesh, colours: Floats) -> None:
    """Lighten the skin around the eyes, which makes a small face easier to see."""
    head = body.having(ChainType.HEAD)[0]
    eye, centre = body.eye
    coated = np.flatnonzero((mesh.owners == body.index[head.name]) & (mesh.finish[:, PATTERN_STRENGTH] >= 0))
    points, radius = mesh.positions[coated], float(eye.radii.max())
    points[:, 0] = np.abs(points[:, 0])
    ring = smoothstep(radius + 0.42 * float(head.profile.radii[0].mean()), 1.3 * radius, length(points - centre))
    lidded = isinstance(eye.material, tuple)
    colours[coated] = mix(colours[coated], linear_rgb(body.coat.belly), 0.55 * body.coat.countershade * ring * lidded)


def _paint_mouth(body: Body, mesh: Mesh, colours: Floats) -> None:
    """Darken the head and jaw where they touch when the mouth is closed. This also draws the lips."""
    head, jaw = body.having(ChainType.HEAD)[0], body.having(ChainType.JAW)[0]
    hinge, lip = jaw.joints[0], float(jaw.profile.radii[1].min())
    for own, other, way in ((head, jaw, 1), (jaw, head, -1)):
        coated = np.flatnonzero((mesh.owners == body.index[own.name]) & (mesh.finish[:, PATTERN_STRENGTH] >= 0))
        if len(coated):
            offsets = mesh.positions[coated] - hinge
            shut = hinge + offsets @ Rotation.from_rotvec((-way * jaw.gape, 0, 0)).as_matrix()
            gaps = SdfShapes.of(other.profile, other.masses).measure(shut)[0]
            ahead = smoothstep(0.3, 0.5, dot(offsets, jaw.joints[1] - hinge) / length(jaw.joints[1] - hinge) ** 2)
            inside = smoothstep(0.22 * lip, -0.1 * lip, gaps) * ahead
            colours[coated] = mix(colours[coated], _MOUTH, 0.92 * inside)


def _ambient_light(body: Body, positions: Floats, normals: Floats) -> Floats:
    """Estimate the ambient light at each point, with the thick parts approximated by spheres."""
    thick = [chain.profile for chain in body.chains if chain.blend]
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
    light: Floats = _DEEPEST_SHADE + (1 - _DEEPEST_SHADE) * np.exp(-1.9 * hidden)
    return light
