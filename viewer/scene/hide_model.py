"""Lays out a realistic creature's hide and cards for the GPU."""

from dataclasses import replace

import numpy as np

from beastwright.core.hide.tiles import Tile
from beastwright.core.skin.mesh import triangulated
from beastwright.core.vectors import Floats
from beastwright.rig.skinned_mesh import SkinnedMesh
from beastwright.viewer.scene.face_model import face_in_model_space
from beastwright.viewer.scene.model import (
    COLOUR,
    JOINTS,
    LAYOUT,
    LIGHT,
    NORMAL,
    PART,
    UVS,
    WEIGHTS,
    RenderHide,
    VertexData,
)


def with_hide(plain: VertexData, skin: SkinnedMesh, middle: Floats, metres: float, most_cards: int) -> VertexData:
    if not skin.hide:
        return plain
    size = float(np.ptp(skin.mesh.positions, axis=0).max()) / metres
    surface = replace(plain, hide=RenderHide(skin.hide.table.astype(np.float32), skin.hide.settings, size))
    if not (cards := skin.cards(most_cards)):
        return surface
    rows, weights = np.zeros((*cards.positions.shape[:2], sum(LAYOUT)), np.float32), skin.weights.mixed(cards.roots)
    rows[..., :3], rows[..., UVS[0]] = (cards.positions - middle) / metres, cards.uvs
    for columns, values in (
        (NORMAL, cards.normals),
        (COLOUR, cards.colours * cards.light[:, None]),
        (UVS[1].start, np.where(cards.feathered, Tile.FEATHER_CARD, Tile.FUR_CARD)),
        (LIGHT, cards.light),
        (PART, skin.mesh.parts[cards.roots.indices[::3]]),
        (JOINTS, weights.joints),
        (WEIGHTS, weights.values),
    ):
        rows[..., columns] = values[:, None]
    faces = triangulated(cards.quads).astype(np.uint32, order="C")
    face = skin.face and face_in_model_space(skin.face.on_cards(cards.roots, rows.shape[1]), middle, metres)
    return replace(surface, cards=VertexData(rows.reshape(-1, sum(LAYOUT)), faces, face=face))
