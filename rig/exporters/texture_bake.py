"""Bakes a surface's colour, occlusion and roughness to pictures."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt

from beastwright.core.anatomy.body import roughness_of
from beastwright.core.colour import to_srgb
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.skin.mesh import Mesh
from beastwright.core.skin.surface_sampler import SurfaceSampler
from beastwright.rig.exporters.uv_unwrap import Atlas
from beastwright.rig.importers.images import as_png

_OVERLAP = 1.5  # pixels past its edge that an island's own colours carry on for
_PIXELS_AT_ONCE = 100_000


def bake(name: str, mesh: Mesh, atlas: Atlas, sampler: SurfaceSampler) -> tuple[TextureImage, TextureImage]:
    """Returns a colour map, and a map of occlusion (red) and roughness (green). Gaps are filled to hide seams."""
    side, corners = atlas.side, atlas.uvs[atlas.faces] * atlas.side - 0.5
    which = Image.new("I", (side, side), -1)
    pen = ImageDraw.Draw(which)
    for index, triangle in enumerate(corners.round().reshape(-1, 6).tolist()):
        pen.polygon(triangle, fill=index)
    drawn = np.asarray(which)
    gaps, nearest = distance_transform_edt(drawn < 0, return_indices=True)
    covered = np.argwhere(gaps <= _OVERLAP)
    inverses = np.linalg.pinv(corners[:, 1:] - corners[:, :1])
    texels = np.zeros((side, side, 6), np.uint8)
    for rows, columns in (batch.T for batch in np.array_split(covered, len(covered) // _PIXELS_AT_ONCE + 1)):
        face = drawn[tuple(nearest[:, rows, columns])]
        along = np.einsum("pi,pij->pj", np.column_stack([columns, rows]) - corners[face, 0], inverses[face])
        colours, light, gloss = sampler.looks(mesh, face, np.column_stack([1 - along.sum(axis=1), along]))
        values = np.column_stack([to_srgb(colours), light, roughness_of(gloss)])
        texels[rows, columns, :5] = (255 * values.clip(0, 1)).round()
    texels = texels[tuple(distance_transform_edt(gaps > _OVERLAP, return_distances=False, return_indices=True))]
    colour, finish = Image.fromarray(texels[..., :3]), Image.fromarray(texels[..., 3:])
    return as_png(f"{name}_colour", colour), as_png(f"{name}_occlusion_roughness", finish)
