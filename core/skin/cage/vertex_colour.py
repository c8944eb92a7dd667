"""Computes vertex colours: countershading, accents, materials and baked occlusion.

Colours are mixed in OKLab. Colours, finishes and vectors have a row for each channel, as (channels, v).
"""

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.appearance import Coat
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.colour import linear_rgb
from beastwright.core.skin.cage import builder
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import MATERIAL, OWNER, PART, POSITION, SKIN_NORMAL, TINT, TINTING, UNDERSIDE
from beastwright.core.skin.cage.natural_colour import muted, shaded
from beastwright.core.skin.mesh import EXTREMITY, GLOSS, LIGHT, PATTERN_STRENGTH, triangulated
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
_BATCH = 1024  # The tables for this many vertices stay in the processor's cache.


def _mix(colours: Floats, other: Floats, fraction: Floats) -> Floats:
    """Either colour may be one (3,) for all vertices."""
    colours = colours.reshape(3, -1)
    return colours + (other.reshape(3, -1) - colours) * fraction


def _coat_paint(coat: Coat, normals: Floats, undersides: Floats, extremities: Floats) -> tuple[Floats, Floats]:
    """Return colours and `Mesh.finish` for a dark back, a pale belly and accented extremities."""
    strength = soa.length(undersides)
    facing = soa.dot(normals, undersides) / (strength + 1e-6)
    strength = np.minimum(strength, 1)
    back = 0.7 * coat.main + 0.3 * coat.accent * (coat.main[0] / max(coat.accent[0], coat.main[0], 0.01), 1, 1)
    colours = _mix(coat.main, back * (0.68, 0.8, 0.8), smoothstep(-0.1, -0.85, facing) * coat.saddle * strength**2)
    edge = 0.95 - 1.05 * coat.countershade
    colours = _mix(colours, coat.belly, smoothstep(edge - 0.25, edge + 0.25, facing) * strength)
    finish = np.empty((4, len(facing)))
    finish[PATTERN_STRENGTH], finish[EXTREMITY] = (
        1 - smoothstep(edge - 0.55, edge + 0.45, facing) * strength,
        extremities,
    )
    edge = 1.12 - 0.72 * coat.points
    return _mix(colours, coat.accent, smoothstep(edge - 0.26, edge + 0.14, extremities)), finish


def _with_materials(coat: Coat, paint: tuple[Floats, Floats], table: Floats) -> tuple[Floats, Floats]:
    """Replace the coat's colour where the surface is horn, eye or another bare material."""
    (colours, finish), swatches, tinting = paint, _swatches(coat).T, table[:, TINTING]
    materials, tints = table.T[[MATERIAL, TINT]].astype(int)
    coated, bare = table[:, MATERIAL] <= float(Material.SHELL), np.asarray(swatches.take(materials, axis=1))
    colours = _mix(np.where(coated, colours, bare[:3]), np.asarray(swatches[:3].take(tints, axis=1)), tinting)
    finish[PATTERN_STRENGTH], finish[GLOSS] = np.where(coated, finish[PATTERN_STRENGTH] * (1 - tinting), -1), bare[3]
    return colours, finish


def _with_own_colours(body: Body, paint: tuple[Floats, Floats], quads: Quads) -> tuple[Floats, Floats]:
    """Recolour the parts that have a colour of their own. It fades out over a few faces of the coat.

    It covers a part's skin, fur and feathers. A horn, a beak or an iris takes only a colour that is its very own.
    """
    (colours, finish), rows = paint, quads.table
    if not body.own_colours:
        return paint
    parts, materials = rows.T[[PART, MATERIAL]].astype(int)
    covered, owns = np.zeros((len(body.parts), len(Material)), bool), np.zeros((6, len(body.parts)))
    named = [chain.profile.part for chain in body.chains]
    skinned = {key for keys in named for key in ((keys,) if isinstance(keys, str) else keys)}
    for key, number in body.parts.items():
        if own := body.own_colours.get(key):
            covered[number, [*_SOFT_MATERIALS, *(_OWN_MATERIALS[key in skinned] if own.part == key else ())]] = True
            owns[:, number] = *own.colour, 1, 1 - own.pattern, (1 + _FADE) * own.start
    mine = np.asarray(owns.take(parts, axis=1))
    # The rows are a colour times its weight, the weight, and the pattern's loss.
    table = mine[:5] * (smoothstep(-_FADE, 0, finish[EXTREMITY] - mine[5]) * covered[parts, materials])
    _fade(table, quads.quads, materials == int(Material.COAT))
    table *= 1 - rows[:, TINTING] * (rows[:, TINT] == float(Material.DARK))
    shaded = table[:3] * (1 + _KEPT_SHADING * (colours[0] - body.coat.main[0]))
    finish[PATTERN_STRENGTH] *= np.where(finish[PATTERN_STRENGTH] > 0, 1 - table[4].clip(0, 1), 1)
    return colours * (1 - table[3]) + shaded, finish


def _fade(table: Floats, quads: Ints, coated: Ints) -> None:
    """Twice give each `coated` vertex the mean of its triangles' centres. Only those near a weight can change."""
    for _ in range(2):
        near = np.zeros(len(coated), bool)
        near[quads.compress((table[3] > 0).take(quads.T).any(axis=0), axis=0)] = True
        near &= coated
        faces = triangulated(quads.compress(near.take(quads.T).any(axis=0), axis=0))
        corners, centres = faces.T.ravel(), np.tile(soa.corners(table.T, faces).sum(axis=0) / 3, 3)
        uses = np.bincount(corners, minlength=len(near))[near]
        for row, values in zip(table, centres, strict=True):
            row[near] = np.bincount(corners, values, len(near))[near] / uses


def _swatches(coat: Coat) -> Floats:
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


def painted(body: Body, quads: Quads, normals: Floats) -> tuple[Floats, Floats]:
    """Return `Mesh.colours` and `Mesh.finish` for a cage with these normals (v, 3), with eye rings and occlusion."""
    table, normals = quads.table, np.ascontiguousarray(normals.T)
    positions, coat = table[:, POSITION].T, muted(body.coat, body.hide.realism) if body.hide else body.coat
    lit_by = soa.unit(normals + 20 * table[:, SKIN_NORMAL].T)
    paint = _coat_paint(coat, lit_by, table[:, UNDERSIDE].T, table[:, builder.EXTREMITY])
    _paint_eye_rings(body, positions, table[:, OWNER], paint[0])
    colours, finish = _with_own_colours(body, _with_materials(coat, paint, table), quads)
    if body.hide:
        colours = shaded(body, quads, normals, colours)
    finish[LIGHT] = _ambient_light(body, positions, normals)
    if count := quads.skin_vertices:
        finish[LIGHT, :count] *= _creases(positions, quads.quads[: quads.skin_faces], normals)
    return linear_rgb(colours.T) * finish[LIGHT, :, None], np.ascontiguousarray(finish.T)


def _paint_eye_rings(body: Body, positions: Floats, owners: Floats, colours: Floats) -> None:
    """Lighten the skin around the eyes, which makes a small face easier to see."""
    for head in body.having(ChainType.HEAD):
        eyes = head.eyes[:2]
        if eyes and eyes[0].lids:
            mine, radius = np.flatnonzero(owners == body.index[head.name]), float(eyes[0].radii.max())
            globes = np.array([eye.globe for eye in eyes]).T[..., None]
            gaps = soa.length(positions.take(mine, axis=1)[:, None] - globes).min(axis=0)
            ring = smoothstep(radius + 0.21 * float(head.profile.radii[0].sum()), 1.3 * radius, gaps)
            colours[:, mine] = _mix(colours.take(mine, axis=1), body.coat.belly, 0.75 * body.coat.countershade * ring)


def _creases(positions: Floats, quads: Ints, normals: Floats) -> Floats:
    """Return an occlusion factor for each vertex of these faces, which is lower where the surface is concave."""
    starts = quads.T.ravel()
    corners = positions.astype(np.float32).take(starts, axis=1)
    spokes = np.roll(corners, -len(quads), axis=1) - corners
    rise = np.bincount(starts, soa.dot(spokes, normals.astype(np.float32).take(starts, axis=1)))
    light: Floats = 1 - _CREASE_SHADE * smoothstep(0, 0.3, rise / (np.bincount(starts, soa.length(spokes)) + 1e-30))
    return light


def _ambient_light(body: Body, positions: Floats, normals: Floats) -> Floats:
    """Estimate the ambient light at each point, with the thick parts approximated by spheres."""
    thick, size = [chain.profile for chain in body.chains if chain.blend], float(np.abs(positions).max())
    starts = np.concatenate([tube.points[:-1:2] for tube in thick]) / size
    ends = np.concatenate([tube.points[1::2] for tube in thick]) / size
    centres, radii = (starts + ends) / 2, np.concatenate([tube.radii[1::2] for tube in thick]).min(axis=1) / size
    areas = (radii * np.minimum(length(ends - starts), 1.6 * radii)).astype(np.float32)
    # Matrix products give the squared distance from each sphere to each point, and how far ahead of it the sphere is.
    spheres, (near, facing) = np.ones((len(radii), 5), np.float32), np.ones((2, 5, positions.shape[1]), np.float32)
    spheres[:, :3], spheres[:, 4], points = centres, dot(centres, centres), positions / size
    near[:3], near[3] = -2 * points, soa.dot(points, points)
    facing[:3], facing[3], facing[4] = normals, -soa.dot(normals, points), 0
    hidden, least = np.empty(positions.shape[1]), (radii[:, None] ** 2).astype(np.float32)
    for start in range(0, len(hidden), _BATCH):
        batch = slice(start, start + _BATCH)
        squared, ahead = np.maximum(spheres @ near[:, batch], least), spheres @ facing[:, batch]
        ahead += np.abs(ahead)
        squared *= np.sqrt(squared)
        ahead /= squared
        hidden[batch] = areas @ ahead / 2
    light: Floats = _DEEPEST_SHADE + (1 - _DEEPEST_SHADE) * np.exp(-1.9 * hidden)
    return light
