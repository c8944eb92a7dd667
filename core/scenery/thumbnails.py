"""Draws a small picture for each piece of a mesh, with that piece in colour."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.scenery.piece import Piece
from beastwright.core.scenery.plan_view import plan_axes
from beastwright.core.scenery.surface import AreaSamples, UnitSurface
from beastwright.core.vectors import UP, Floats, Ints, cross

_SIZE = np.array([96, 64])  # pixels across and down
_POINTS, _PIECE_POINTS = 40_000, 20_000
_PITCH = 0.3
_IN_FRONT = 1e3  # This is nearer than any point of the mesh.
_MOST_ZOOM_OUT = 1.8  # A floor is cropped to this many times the animal's size.
_OVERLAP, _LARGEST_DOT = 1.5, 6  # Each point is a square of pixels, large enough to leave no gaps.
_ANIMAL, _OTHERS, _CHOSEN = np.array([(215, 218, 225), (110, 114, 124), (255, 150, 40)])


def thumbnails(asset: MeshAsset, pieces: Sequence[Piece], up: Floats | None) -> list[NDArray[np.uint8]]:
    """The view is from the animal's side. A piece that was taken for the animal shows through what hides it."""
    surface, up = UnitSurface.of(asset), UP if up is None else up
    animal = np.ones(len(asset.faces), bool)
    for piece in pieces:
        animal[piece.faces] = not piece.recognised
    figure, level = surface.samples(np.flatnonzero(animal), _POINTS // 2), plan_axes(up)
    right = np.linalg.eigh(np.cov(level @ figure.points.T))[1][:, 1] @ level
    toward = cross(right, up) * np.cos(_PITCH) + up * np.sin(_PITCH)
    view = np.array([right, cross(right, toward), toward])
    own = [surface.samples(piece.faces, _PIECE_POINTS if piece.recognised else _PIECE_POINTS // 8) for piece in pieces]
    shown = [figure, *(samples for samples, piece in zip(own, pieces, strict=True) if piece.recognised)]
    framed = np.vstack([figure.points, *(each.points for each in shown)]) @ view[:2].T
    inner, pictures = figure.points @ view[:2].T, []
    for piece, samples in zip(pieces, own, strict=True):
        reach = (_MOST_ZOOM_OUT - 1) / 2 * np.ptp(inner, axis=0).max()
        near = framed.clip(inner.min(axis=0) - reach, inner.max(axis=0) + reach) if piece.recognised else inner
        frame = near if piece.kind == "floor" else np.vstack([near, samples.points @ view[:2].T])
        pictures.append(_drawn([*shown, samples], view, frame, on_top=piece.kind not in ("floor", "plinth")))
    return pictures


def _drawn(layers: Sequence[AreaSamples], view: Floats, frame: Floats, on_top: bool) -> NDArray[np.uint8]:
    """The first layer is the animal, and the last is the coloured one."""
    low, high = frame.min(axis=0), frame.max(axis=0)
    scale = ((_SIZE - 4) / (high - low + 1e-9)).min()
    picture, nearest = np.zeros((*_SIZE[::-1], 4), np.uint8), np.full(_SIZE[::-1], -np.inf)
    for layer, colour in zip(layers, [_ANIMAL, *[_OTHERS] * (len(layers) - 2), _CHOSEN], strict=True):
        points = layer.points @ view.T
        pixels: Ints = np.floor((points[:, :2] - (low + high) / 2) * scale + _SIZE / 2).astype(int)
        depths = points[:, 2] + (colour is _CHOSEN) * (_IN_FRONT if on_top else 2 / scale)
        light = 0.55 + 0.45 * np.abs(layer.normals @ view.T @ (0.3, -0.6, 0.74))
        colours, order = np.column_stack([light[:, None] * colour, np.full(len(light), 255)]), points[:, 2].argsort()
        side = min(int(np.sqrt(layer.areas.max()) * scale + _OVERLAP), _LARGEST_DOT)
        for offset in np.ndindex(side, side):
            rows = order[np.asarray(((pixels + offset >= 0) & (pixels + offset < _SIZE)).all(axis=1))[order]]
            rows = rows[depths[rows] >= nearest[tuple((pixels[rows] + offset).T[::-1])]]
            places = tuple((pixels[rows] + offset).T[::-1])
            picture[places], nearest[places] = colours[rows], depths[rows]
    return picture
