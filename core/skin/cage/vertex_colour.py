"""Computes vertex colours: countershading, accents, materials and baked occlusion. Colours are mixed in OKLab."""

from functools import lru_cache

import numpy as np

from beastwright.core.anatomy.body import Body, ChainType, Coat
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.cage import builder
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import MATERIAL, OWNER, PART, POSITION, SKIN_NORMAL, TINT, TINTING, UNDERSIDE
from beastwright.core.skin.cage.natural_colour import muted, shaded
from beastwright.core.skin.mesh import EXTREMITY, GLOSS, LIGHT, PATTERN_STRENGTH, neighbour_mean
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep, unit

# Each row has an OKLab colour and a gloss.
_FIXED = {
    Material.HORN: (0.85, 0.004, 0.04, 0.35),
    Material.DARK_HORN: (0.3, 0.012, 0.022, 0.45),
    Material.TOOTH: (0.95, 0.0, 0.02, 0.6),
    Material.DARK: (0.2, 0.005, 0.005, 0.45),
    Material.PUPIL: (0.12, 0.0, 0.0, 1.0),
    Material.TONGUE: (0.52, 0.12, 0.04, 0.6),
}
_SOFT_MATERIALS = (Material.COAT, Material.SHELL, Material.MAIN, Material.MARKING, Material.MEMBRANE)
# The second entry is for a part that has skin of its own, whose claws and teeth keep their colour.
_OWN_MATERIALS = (
    (Material.ACCENT, Material.IRIS, Material.HORN, Material.DARK_HORN, Material.TOOTH),
    (Material.ACCENT,),
)
_KEPT_SHADING = 0.3  # An own colour keeps this fraction of the coat's changes in lightness.
_FADE = 0.16  # It fades in over this fraction of a limb.
_SHELL_GLOSS = 0.7
_DEEPEST_SHADE = 0.3
_CREASE_SHADE = 0.4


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


def with_own_colours(body: Body, paint: tuple[Floats, Floats], rows: Floats, faces: Ints) -> tuple[Floats, Floats]:
    """Recolour the parts that have a colour of their own. It fades out over a few faces of the coat.

    It covers a part's skin, fur and feathers. A horn, a beak or an iris takes only a colour that is its very own.
    """
    colours, finish = paint
    if not body.own_colours:
        return paint
    parts, materials = rows[:, [PART, MATERIAL]].astype(int).T
    table = np.zeros((len(parts), 5))  # Each row has a colour times its weight, the weight, and the pattern's loss.
    skinned = {key for chain in body.chains for key in np.atleast_1d(chain.profile.part).tolist()}
    for key, number in body.parts.items():
        if own := body.own_colours.get(key):
            hard = _OWN_MATERIALS[key in skinned] if own.part == key else ()
            mine = (parts == number) & np.isin(materials, (*_SOFT_MATERIALS, *hard))
            weight = smoothstep(-_FADE, 0, finish[mine, EXTREMITY] - (1 + _FADE) * own.start)
            table[mine] = np.multiply.outer(weight, np.array([*own.colour, 1, 1 - own.pattern]))
    coated = materials == Material.COAT
    for _ in range(2):
        table[coated] = (table + 2 * neighbour_mean(table, faces))[coated] / 3
    table *= 1 - rows[:, TINTING, None] * (rows[:, TINT, None] == Material.DARK)
    shaded = table[:, :3] * (1 + _KEPT_SHADING * (colours[:, :1] - body.coat.main[0]))
    finish[:, PATTERN_STRENGTH] *= np.where(finish[:, PATTERN_STRENGTH] > 0, 1 - table[:, 4].clip(0, 1), 1)
    return colours * (1 - table[:, 3:4]) + shaded, finish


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


def painted(body: Body, quads: Quads, faces: Ints, normals: Floats) -> tuple[Floats, Floats]:
    """Return `Mesh.colours` and `Mesh.finish` for a cage, with eye rings and baked occlusion."""
    table = quads.table
    positions, (owners, materials, tints) = table[:, POSITION], table[:, [OWNER, MATERIAL, TINT]].astype(int).T
    coat = muted(body.coat, body.hide.realism) if body.hide else body.coat
    paint = coat_paint(
        coat,
        unit(normals + 20 * table[:, SKIN_NORMAL]),
        table[:, UNDERSIDE],
        table[:, builder.EXTREMITY],
    )
    _paint_eye_rings(body, positions, owners, paint[0])
    paint = with_materials(coat, paint, materials, tints, table[:, TINTING])
    colours, finish = with_own_colours(body, paint, table, faces)
    if body.hide:
        colours = shaded(body, quads, normals, colours)
    finish[:, LIGHT] = _ambient_light(body, positions, normals)
    if count := quads.skin_vertices:
        finish[:count, LIGHT] *= _creases(positions[:count], quads.quads[quads.quads[:, 0] < count], normals[:count])
    return linear_rgb(colours) * finish[:, LIGHT, None], finish


def _paint_eye_rings(body: Body, positions: Floats, owners: Ints, colours: Floats) -> None:
    """Lighten the skin around the eyes, which makes a small face easier to see."""
    for head in body.having(ChainType.HEAD):
        eyes = head.eyes[:2]
        if eyes and eyes[0].lids:
            mine, radius = np.flatnonzero(owners == body.index[head.name]), float(eyes[0].radii.max())
            gaps = np.min([length(positions[mine] - np.asarray(eye.globe)) for eye in eyes], axis=0)
            ring = smoothstep(radius + 0.42 * float(head.profile.radii[0].mean()), 1.3 * radius, gaps)
            colours[mine] = mix(colours[mine], body.coat.belly, 0.75 * body.coat.countershade * ring)


def _creases(positions: Floats, quads: Ints, normals: Floats) -> Floats:
    """Return an occlusion factor for each vertex, which is lower where the surface is concave."""
    starts, ends = quads.ravel(), quads[:, [1, 2, 3, 0]].ravel()
    spokes = positions.take(ends, axis=0) - positions.take(starts, axis=0)
    rise = np.bincount(starts, dot(spokes, normals.take(starts, axis=0))) / (
        np.bincount(starts, length(spokes)) + 1e-30
    )
    light: Floats = 1 - _CREASE_SHADE * smoothstep(0, 0.3, rise)
    return light


def _ambient_light(body: Body, positions: Floats, normals: Floats) -> Floats:
    """Estimate the ambient light at each point, with the thick parts approximated by spheres."""
    thick = [chain.profile for chain in body.chains if chain.blend]
    size = float(np.abs(positions).max())
    centres = np.concatenate([(tube.points[1:] + tube.points[:-1])[::2] / 2 for tube in thick]) / size
    radii = np.concatenate([tube.radii[1:][::2].min(axis=1) for tube in thick]) / size
    spans = np.concatenate([length(np.diff(tube.points, axis=0))[::2] for tube in thick]) / size
    areas = (radii * np.minimum(spans, 1.6 * radii)).astype(np.float32)
    points, facing, centres = (array.astype(np.float32) for array in (positions / size, normals, centres))
    squared, ahead = -2 * centres @ points.T, centres @ facing.T
    squared += dot(points, points)
    squared += dot(centres, centres)[:, None]
    np.maximum(squared, (radii[:, None] ** 2).astype(np.float32), out=squared)
    ahead -= dot(facing, points)
    np.maximum(ahead, 0, out=ahead)
    ahead /= squared
    ahead /= np.sqrt(squared, out=squared)
    hidden = areas @ ahead
    light: Floats = _DEEPEST_SHADE + (1 - _DEEPEST_SHADE) * np.exp(-1.9 * hidden)
    return light
