"""Bakes a surface's colour, occlusion and roughness to pictures."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt

from beastwright.core.anatomy.body import roughness_of
from beastwright.core.colour import to_srgb
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh, barycentric_matrix, triangulated
from beastwright.core.vectors import Floats
from beastwright.rig.importers.images import as_png

_SIDE = 1024  # Smooth values are baked at this size. Markings are drawn at twice that.
_INK_EDGE = 0.012  # A marking's edge is blurred over this range of levels, which is about a pixel.
_OVERLAP = 1.5  # An island's values are extrapolated for this many pixels past its edge, and then repeated.


def bake(name: str, mesh: Mesh, uvs: Floats, markings: Markings | None) -> tuple[TextureImage, TextureImage]:
    """Return a colour map, and a map of occlusion (red) and roughness (green). `uvs` is (quads, 4, 2)."""
    corners = triangulated(uvs) * _SIDE - 0.5
    which = Image.new("I", (_SIDE, _SIDE), -1)
    pen = ImageDraw.Draw(which)
    for index, triangle in enumerate(corners.round().reshape(-1, 6).tolist()):
        pen.polygon(triangle, fill=index)
    drawn = np.asarray(which)
    nearest = distance_transform_edt(drawn < 0, return_distances=False, return_indices=True).reshape(2, -1)
    faces, corners = drawn[nearest[0], nearest[1]], corners.astype(np.float32)
    pixels = nearest + np.clip(np.indices(drawn.shape, np.float32).reshape(2, -1) - nearest, -_OVERLAP, _OVERLAP)
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    doubled = ax * by - ay * bx
    inverses = np.array([by, -bx, -ay, ax]) * doubled / (doubled**2 + 1e-12)
    x, y = (pixels[::-1] - corners[:, 0].T[:, faces]).astype(np.float32)
    second, third = (
        (across[faces] * x + down[faces] * y).clip(-0.4, 1.4) for across, down in (inverses[:2], inverses[2:])
    )
    texels = barycentric_matrix(
        mesh.faces[faces], np.column_stack([1 - second - third, second, third]), len(mesh.positions)
    )

    light, gloss = mesh.finish[:, LIGHT], mesh.finish[:, GLOSS]
    values = np.column_stack([to_srgb(mesh.colours / light[:, None]), light, roughness_of(gloss), 0 * light])
    baked = (texels @ (255 * values + 0.5).astype(np.float32)).clip(0, 255).astype(np.uint8).reshape(_SIDE, _SIDE, 6)
    colour, finish = Image.fromarray(baked[..., :3]), Image.fromarray(baked[..., 3:])
    if markings:
        levels = markings.levels(texels @ markings.table.astype(np.float32)).astype(np.float32).reshape(_SIDE, _SIDE)
        finer = np.asarray(Image.fromarray(levels).resize((2 * _SIDE,) * 2, Image.Resampling.BILINEAR))
        inked = Image.fromarray((255 * (finer / _INK_EDGE + 0.5).clip(0, 1)).astype(np.uint8))
        colour = colour.resize(inked.size, Image.Resampling.BILINEAR)
        colour.paste(tuple(round(255 * each) for each in to_srgb(markings.ink).tolist()), mask=inked)
    return as_png(f"{name}_colour", colour), as_png(f"{name}_occlusion_roughness", finish)
