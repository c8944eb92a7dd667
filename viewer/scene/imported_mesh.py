"""Prepares an imported mesh for drawing: its materials, and a low level of detail if it is large."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core.colour import from_srgb
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import Texture, wrapped
from beastwright.core.skin.decimate import decimate
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats
from beastwright.rig.importers.images import opened
from beastwright.viewer.scene.model import ALPHA, COLOUR, NORMAL, UVS, RenderSubmesh, VertexData
from beastwright.viewer.scene.primitives import solid

_LARGEST_PICTURE = 2048
_LARGE, _LOW_LOD = 45_000, 20_000  # These are the triangles of a large mesh, and of its low level of detail.
_WHITE = np.full((1, 1, 4), 255, np.uint8)


Pictures = dict[bytes, NDArray[np.uint8]]
"""The pieces of a mesh share the texels of each picture, which are known by its file's bytes."""


def build_still(asset: MeshAsset, middle: Floats, metres: float, pictures: Pictures) -> tuple[VertexData, VertexData]:
    """Return a piece of scenery in a model's space, and its low level of detail. Each vertex is on the first joint.

    A coarse piece with no normals is shaded flat, which keeps a plinth's edges sharp.
    """
    if asset.normals is None and len(asset.faces) < _LARGE:
        separate = asset.with_vertices(asset.faces.ravel(), np.zeros(0, int))
        asset = replace(separate, faces=np.arange(asset.faces.size).reshape(-1, 3), polygons=None)
    normals = asset.smooth_normals() if asset.normals is None else asset.normals
    colours = np.ones(3) if asset.colours is None else asset.colours[:, :3]
    plain = solid((asset.positions - middle) / metres, normals, colours, np.ascontiguousarray(asset.faces))
    surface = with_materials(plain, asset, pictures)
    return surface, build_low_lod(surface, asset)


def with_materials(surface: VertexData, asset: MeshAsset, pictures: Pictures | None = None) -> VertexData:
    """The viewport shows each material's colour and its picture, and none of its other maps."""
    pictures, submeshes = Pictures() if pictures is None else pictures, []
    for start, stop, index in asset.submeshes:
        material, texels, texture = asset.materials.plain(index), _WHITE, Texture(0)
        if given := asset.textures(index).get("colour"):
            if (data := asset.materials.pictures[given.picture].data) not in pictures:
                pictures[data] = _texels(data)
            # A vertex has room for two UV sets, because materials that share it may use different ones.
            rows, column = np.unique(asset.faces[start:stop]), given.mapping.uv_set % len(UVS)
            surface.vertices[rows, UVS[column]] = asset.uvs[given.mapping.uv_set][rows]
            texels, texture = pictures[data], given._replace(mapping=given.mapping._replace(uv_set=column))
        blended = material.see_through and material.alpha_cutoff is None
        submeshes.append(
            RenderSubmesh(start, stop, asset.factor(index), texels, texture, material.alpha_cutoff or 0.0, blended)
        )
    surface.vertices[:, ALPHA] = 1 if asset.colours is None or asset.colours.shape[1] < 4 else asset.colours[:, 3]
    if asset.normals is None:
        surface.vertices[:, NORMAL] = vertex_normals(asset.positions / asset.size, asset.faces)
    return replace(surface, submeshes=tuple(submeshes), polygons=asset.polygons)


def build_low_lod(surface: VertexData, asset: MeshAsset) -> VertexData:
    """The textures' colours are baked into the vertices."""
    if len(surface.faces) < _LARGE:
        return surface
    colours = surface.vertices[:, COLOUR].copy()
    for submesh in surface.submeshes:
        rows = np.unique(surface.faces[submesh.start : submesh.stop])
        colours[rows] = surface.vertices[rows, COLOUR] * submesh.tint[:3] * _sampled(submesh, surface.vertices[rows])
    firsts, _, faces = asset.welded()
    points, faces = decimate(surface.vertices[firsts, :3].astype(float), faces, _LOW_LOD)
    sources = firsts[KDTree(surface.vertices[firsts, :3], balanced_tree=False).query(points)[1]]
    vertices = surface.vertices[sources]
    vertices[:, :3], vertices[:, NORMAL], vertices[:, COLOUR] = points, vertex_normals(points, faces), colours[sources]
    plain = RenderSubmesh(0, len(faces), (1, 1, 1, 1), _WHITE)
    return VertexData(vertices, faces.astype(np.uint32, order="C"), submeshes=(plain,), sources=sources)


def _sampled(submesh: RenderSubmesh, vertices: NDArray[np.float32]) -> Floats:
    mapping, (height, width) = submesh.texture.mapping, submesh.texels.shape[:2]
    uvs = mapping.applied(vertices[:, UVS[mapping.uv_set]])
    across, down = (
        (wrapped(values, mode) * size).astype(int).clip(0, size - 1)
        for values, mode, size in zip(uvs.T, submesh.texture.wrap, (width, height), strict=True)
    )
    return from_srgb(submesh.texels[down, across, :3] / 255)


def _texels(data: bytes) -> NDArray[np.uint8]:
    if (image := opened(data)) is None:
        return _WHITE
    image.thumbnail((_LARGEST_PICTURE, _LARGEST_PICTURE))
    return np.asarray(image.convert("RGBA"))
