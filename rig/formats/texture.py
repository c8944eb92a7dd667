"""Unwraps a surface, and bakes its colour, occlusion and roughness to pictures."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt

from beastwright.core.anatomy.body import roughness_of
from beastwright.core.colour import to_srgb
from beastwright.core.sculpt.materials import Picture
from beastwright.core.sculpt.sculpt import split_at_seams
from beastwright.core.skin.mesh import Mesh
from beastwright.core.skin.sampling import Sampler
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importing.pictures import as_png

_GUTTER = 3  # pixels around each island
_OVERLAP = 1.5  # pixels past its edge that an island's own colours carry on for
_PIXELS_AT_ONCE = 100_000


class Atlas(NamedTuple):
    side: int
    copies: Ints
    """The vertices that are repeated along seams, after the mesh's own."""
    faces: Ints
    """The mesh's faces, in the same order."""
    uvs: Floats
    """From the picture's top left."""


def unwrap(mesh: Mesh, side: int) -> Atlas:
    import xatlas

    atlas, packing = xatlas.Atlas(), xatlas.PackOptions()
    packing.resolution, packing.padding = side, _GUTTER
    enlarged = mesh.positions * (1000 / np.ptp(mesh.positions, axis=0).max())  # xatlas skips very small faces
    atlas.add_mesh(enlarged.astype(np.float32), mesh.faces.astype(np.uint32))
    atlas.generate(pack_options=packing)
    _, faces, uvs = atlas[0]
    numbers, copies, corners = split_at_seams(len(mesh.positions), mesh.faces.ravel(), faces.ravel().astype(int))
    return Atlas(side, copies, numbers.reshape(-1, 3), uvs[faces.ravel()[corners]].astype(float).clip(0, 1))


def bake(name: str, mesh: Mesh, atlas: Atlas, sampler: Sampler) -> tuple[Picture, Picture]:
    """Colour; and occlusion in red with roughness in green. Gaps take the nearest colour, so that no seam shows."""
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
