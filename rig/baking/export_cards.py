"""Adds fur and feather cards to an exported mesh, with one picture that holds them in all of their colours."""

from dataclasses import replace

import numpy as np
from PIL import Image

from beastwright.core.colour import from_srgb, to_bytes, to_srgb
from beastwright.core.hide.cards import Cards
from beastwright.core.hide.tiles import SIDE, Tile, stored_tile
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.skin.mesh import triangulated
from beastwright.core.vectors import Floats, Ints, perpendicular_to
from beastwright.rig.importers.images import as_png
from beastwright.rig.skinned_mesh import SkinnedMesh

_COLUMNS, _ROWS = 16, 4
_CARDS_PER_GUIDE = 2


class CardAtlas:
    """Engines ignore vertex colours by default, so each card shows the swatch that is nearest to its own colour."""

    def __init__(self, cards: Cards) -> None:
        kinds, colours = np.unique(cards.feathered), []
        for kind in kinds.tolist():
            pixels = Image.fromarray(to_bytes(to_srgb(cards.colours[None, cards.feathered == kind])))
            reduced = pixels.quantize(_COLUMNS * _ROWS // len(kinds), kmeans=3).convert("RGB")
            colours.append(np.unique(np.asarray(reduced)[0], axis=0) / 255)
        self._feathered, self._colours = kinds.repeat(list(map(len, colours))), np.concatenate(colours)

    def picture(self, name: str) -> TextureImage:
        swatches = np.zeros((_ROWS * _COLUMNS, SIDE, SIDE // 2, 4), np.uint8)
        for index, (feathered, colour) in enumerate(zip(self._feathered, from_srgb(self._colours), strict=True)):
            texels = np.hsplit(stored_tile(Tile.FEATHER_CARD if feathered else Tile.FUR_CARD), 2)[index % 2]
            swatches[index] = to_bytes(np.dstack([to_srgb((texels[..., 1:2] * colour).clip(0, 1)), texels[..., 0]]))
        grid = swatches.reshape(_ROWS, _COLUMNS, *swatches.shape[1:]).swapaxes(1, 2)
        return as_png(f"{name}_fur", Image.fromarray(grid.reshape(_ROWS * SIDE, -1, 4)))

    def uvs(self, cards: Cards) -> Floats:
        gaps = np.square(to_srgb(cards.colours)[:, None] - self._colours).sum(axis=2)
        row, column = np.divmod((gaps + 9 * (cards.feathered[:, None] != self._feathered)).argmin(axis=1), _COLUMNS)
        within = cards.uvs * (2, 1) - np.column_stack([cards.variants, 0 * row])[:, None]
        return np.asarray((within + np.column_stack([column, row])[:, None]).reshape(-1, 2) / (_COLUMNS, _ROWS))


def with_cards(
    skin: SkinnedMesh, asset: MeshAsset, host: SkinnedMesh, cards: Cards, atlas: CardAtlas
) -> tuple[SkinnedMesh, MeshAsset]:
    """The cards grow on `host`, and take the last material. Their vertices go before the copies that seams need."""
    assert asset.normals is not None and asset.tangents is not None
    own, added = asset.own_count, cards.positions.shape[0] * cards.positions.shape[1]

    def inserted(old: Floats, new: Floats) -> Floats:
        return np.concatenate([old[:own], new, old[own:]])

    def renumbered(old: Ints, new: Ints) -> Ints:
        return np.concatenate([old + added * (old >= own), own + new])

    normals, weights = cards.normals.repeat(6, axis=0), host.weights.mixed(cards.roots).taking(np.arange(added) // 6)
    across = perpendicular_to((cards.positions[:, 1] - cards.positions[:, 0]).repeat(6, axis=0), normals)
    faces, polygons = renumbered(asset.faces, triangulated(cards.quads)), asset.polygons
    asset = replace(
        asset,
        positions=inserted(asset.positions, cards.positions.reshape(-1, 3)),
        faces=faces,
        fur_guides=own + np.arange(added).reshape(-1, 3, 2)[~cards.feathered][::_CARDS_PER_GUIDE],
        submeshes=(*asset.submeshes, Submesh(len(asset.faces), len(faces), len(asset.materials.each) - 1)),
        normals=inserted(asset.normals, normals),
        tangents=inserted(asset.tangents, np.column_stack([across, np.ones(added)])),
        uvs=(inserted(asset.uvs[0], atlas.uvs(cards)),),
        polygons=polygons and Polygons(np.full(len(faces) // 2, 4), renumbered(polygons.corners, cards.quads.ravel())),
    )
    rows = np.r_[:own, np.zeros(added, int), own : len(skin.mesh.positions)]
    mesh = replace(skin.mesh.taking(rows, faces), positions=asset.positions)
    joined = skin.weights.taking(rows)
    joined.joints[own : own + added], joined.values[own : own + added] = weights.joints, weights.values
    mesh.owners[own : own + added] = host.mesh.owners[cards.roots.indices[::3]].repeat(6)
    face = skin.face and host.face and skin.face.inserted(host.face.on_cards(cards.roots, 6), own)
    return replace(skin, mesh=mesh, weights=joined, face=face), replace(asset, morphs=face.morphs if face else ())
