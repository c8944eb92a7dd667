"""Unwraps a surface and bakes its vertex colours to a picture, for tools that ignore vertex colours."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt

from beastwright.core.colour import to_srgb
from beastwright.core.errors import BeastwrightError
from beastwright.core.skin.mesh import Mesh
from beastwright.core.vectors import Floats, Ints

_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Texture:
    """Unwrapping splits vertices along its seams."""

    sources: Ints
    """(u,) the mesh's vertex that each split vertex copies."""
    faces: Ints
    """(f, 3) the mesh's faces, in the same order, over the split vertices."""
    uvs: Floats
    """(u, 2) from the picture's top left."""
    png: bytes


def bake_texture(mesh: Mesh) -> Texture:
    try:
        import xatlas  # it has no wheels past Python 3.13, so it is not a dependency there
    except ImportError as error:
        raise BeastwrightError("Baking a texture needs the xatlas package. Run: pip install xatlas") from error
    atlas, packing = xatlas.Atlas(), xatlas.PackOptions()
    packing.resolution, packing.padding = _SIDE, 2
    enlarged = mesh.positions * (100 / np.ptp(mesh.positions, axis=0).max())  # xatlas skips very small faces
    atlas.add_mesh(enlarged.astype(np.float32), mesh.faces.astype(np.uint32))
    atlas.generate(pack_options=packing)
    sources, faces, uvs = atlas[0]
    corners = uvs[faces].astype(float) * _SIDE - 0.5

    which = Image.new("I", (_SIDE, _SIDE), -1)
    pen = ImageDraw.Draw(which)
    for index, triangle in enumerate(corners.round().reshape(-1, 6).tolist()):
        pen.polygon(triangle, fill=index)
    drawn = np.asarray(which)
    nearest = distance_transform_edt(drawn < 0, return_distances=False, return_indices=True)
    face = drawn[tuple(nearest)].ravel()  # the gaps take the nearest face, so that no seam shows

    edges = np.linalg.pinv(corners[:, 1:] - corners[:, :1])
    pixels = np.indices(drawn.shape)[::-1].reshape(2, -1).T
    along = np.einsum("pi,pij->pj", pixels - corners[face, 0], edges[face])
    shares = np.maximum(np.column_stack([1 - along.sum(axis=1), along]), 0)
    colours = np.einsum("pk,pkc->pc", shares / shares.sum(axis=1, keepdims=True), mesh.colours[sources[faces]][face])
    png = io.BytesIO()
    Image.fromarray((255 * to_srgb(colours)).round().astype(np.uint8).reshape(_SIDE, _SIDE, 3)).save(png, "PNG")
    return Texture(sources.astype(int), faces.astype(int), uvs, png.getvalue())
