"""Folds texture transforms into UVs and colour factors into vertex colours, for the formats that are not glTF."""

from collections.abc import Mapping

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import MIRROR, UvMapping
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.triangulate import alike

_SAME_COLOUR = 1 / 255
_UV_DECIMALS = 6


def used_materials(asset: MeshAsset) -> list[int | None]:
    return list(dict.fromkeys(submesh.material for submesh in asset.submeshes))


def vertices_of(asset: MeshAsset, material: int | None) -> Ints:
    return np.unique(np.concatenate([asset.faces[a:b] for a, b, own in asset.submeshes if own == material]))


def main_mapping(asset: MeshAsset, material: int | None) -> UvMapping:
    """Returns the mapping of the material's first texture, which is the colour texture if it has one."""
    return next((texture.mapping for texture in asset.textures(material).values()), UvMapping())


def leaves_picture(asset: MeshAsset, material: int | None, mapping: UvMapping) -> bool:
    """The wrap mode matters only if the material's UVs reach past the picture's edge."""
    uvs = mapping.applied(asset.uvs[mapping.uv_set][vertices_of(asset, material)])
    return bool((np.abs(uvs - 0.5) > 0.501).any())


def mirror_tiles(asset: MeshAsset, material: int | None) -> tuple[int, int]:
    """Returns the copies of each picture, across and down, that plain repetition needs to show mirrored tiling."""
    mapping = main_mapping(asset, material)
    wraps = [texture.wrap for texture in asset.textures(material).values() if texture.mapping == mapping]
    across, down = (2 if any(wrap[axis] == MIRROR for wrap in wraps) else 1 for axis in range(2))
    return (across, down) if across * down > 1 and leaves_picture(asset, material, mapping) else (1, 1)


def baked_uvs(asset: MeshAsset, mappings: Mapping[int | None, UvMapping], tiled: bool = False) -> tuple[Floats, Ints]:
    """Returns UVs (n, 2) from the picture's bottom left, and each polygon corner's UV, given the materials' mappings.

    Each distinct UV of a vertex is there once, so that islands are connected by index across hard edges and materials.
    If `tiled`, they are for pictures that hold their `mirror_tiles`.
    """
    layouts = {index: (each, mirror_tiles(asset, index) if tiled else (1, 1)) for index, each in mappings.items()}
    distinct = list(dict.fromkeys(layouts.values()))
    count, keys = len(asset.positions), asset.as_polygons.corners.astype(np.int64)
    for start, stop, material in asset.corner_ranges():
        keys[start:stop] += count * distinct.index(layouts[material])
    pairs, corners = (np.arange(count), keys) if len(distinct) == 1 else np.unique(keys, return_inverse=True)
    blocks = [
        mapping.applied(asset.uvs[mapping.uv_set][pairs[pairs // count == number] % count]) / tiles
        for number, (mapping, tiles) in enumerate(distinct)
    ]
    uvs = np.concatenate(blocks) * (1, -1) + (0, 1)
    numbers = alike(np.column_stack([uvs.round(_UV_DECIMALS), asset.origins[pairs % count]]))
    return uvs[np.unique(numbers, return_index=True)[1]], numbers[corners]


def vertex_rgba(asset: MeshAsset, rows: Ints | slice = slice(None)) -> Floats:
    """Returns colours (n, 4), which are white for a mesh with no vertex colours."""
    colours = np.ones((len(asset.positions[rows]), 4))
    if asset.colours is not None:
        colours[:, : asset.colours.shape[1]] = asset.colours[rows]
    return colours


def varying_channels(asset: MeshAsset, material: int | None) -> tuple[bool, bool]:
    """Returns whether the colour, and whether the alpha, differs among the material's vertices."""
    if asset.colours is None:
        return False, False
    varies = np.ptp(vertex_rgba(asset, vertices_of(asset, material)), axis=0) > _SAME_COLOUR
    return bool(varies[:3].any()), bool(varies[3])


def flat_colour(asset: MeshAsset, material: int | None) -> Floats:
    """Returns linear RGBA: the material's factor times the vertex colour that is nearest to the median."""
    if asset.colours is None:
        return np.array(asset.factor(material))
    colours = vertex_rgba(asset, vertices_of(asset, material))
    distances = np.abs(colours - np.median(colours, axis=0)).sum(axis=1)
    return np.asarray(colours[distances.argmin()] * asset.factor(material))


def corner_colours(asset: MeshAsset) -> Floats:
    """Returns linear RGBA (c, 4) for the polygons' corners, times the factor of each material with no colour map."""
    corners = vertex_rgba(asset)[asset.as_polygons.corners]
    for start, stop, material in asset.corner_ranges():
        if "colour" not in asset.textures(material):
            corners[start:stop] *= asset.factor(material)
    return np.asarray(corners)
