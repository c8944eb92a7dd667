"""Prepares an artist's own mesh for drawing: its materials, and a stand-in if it is large."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core.colour import from_srgb
from beastwright.core.sculpt.sculpt import Sculpt
from beastwright.core.skin.budget import within_budget
from beastwright.core.skin.mesh import vertex_normals
from beastwright.rig.importing.pictures import opened
from beastwright.viewer.model import COLOUR, NORMAL, UV, Swatch, Triangles

_LARGEST_PICTURE = 2048
_ROUGH_FROM, _ROUGH = 45_000, 20_000  # triangles
_WHITE = np.full((1, 1, 4), 255, np.uint8)


def with_materials(surface: Triangles, sculpt: Sculpt) -> Triangles:
    """The viewport shows each material's colour and its picture, and none of its other maps."""
    pictures: dict[int | None, NDArray[np.uint8]] = {None: _WHITE}
    swatches = []
    for start, stop, index in sculpt.patches:
        material = sculpt.materials.plain(index)
        if (number := material.colour_map) not in pictures and number is not None:
            pictures[number] = _texels(sculpt.materials.pictures[number].data)
        tint = (1.0, 1.0, 1.0) if index is None and sculpt.colours is not None else material.colour[:3]
        swatches.append(Swatch(start, stop, (*tint, 0.4 * material.see_through), pictures[number]))
    if sculpt.uvs:
        surface.vertices[:, UV] = sculpt.uvs[0]
    if sculpt.normals is None:
        surface.vertices[:, NORMAL] = vertex_normals(sculpt.positions / sculpt.size, sculpt.faces)
    return replace(surface, swatches=tuple(swatches))


def stand_in(surface: Triangles, sculpt: Sculpt) -> Triangles:
    """With its pictures' colours in its vertices."""
    if len(surface.faces) < _ROUGH_FROM:
        return surface
    colours = surface.vertices[:, COLOUR].copy()
    for start, stop, tint, texels in surface.swatches:
        rows = np.unique(surface.faces[start:stop])
        across, down = (surface.vertices[rows, UV] * texels.shape[1::-1]).astype(int).T
        shown = texels[down % texels.shape[0], across % texels.shape[1], :3]
        colours[rows] = surface.vertices[rows, COLOUR] * tint[:3] * from_srgb(shown / 255)
    firsts, _, faces = sculpt.welded()
    points, faces = within_budget(surface.vertices[firsts, :3].astype(float), faces, _ROUGH)
    sources = firsts[KDTree(surface.vertices[firsts, :3], balanced_tree=False).query(points)[1]]
    vertices = surface.vertices[sources]
    vertices[:, :3], vertices[:, NORMAL], vertices[:, COLOUR] = points, vertex_normals(points, faces), colours[sources]
    plain = Swatch(0, len(faces), (1, 1, 1, 0), _WHITE)
    return Triangles(vertices, faces.astype(np.uint32, order="C"), swatches=(plain,), sources=sources)


def _texels(data: bytes) -> NDArray[np.uint8]:
    if (image := opened(data)) is None:
        return _WHITE
    image.thumbnail((_LARGEST_PICTURE, _LARGEST_PICTURE))
    return np.asarray(image.convert("RGBA"))
