"""Holds the detail of a realistic skin, and evaluates it at points of the skin."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from beastwright.core.hide.columns import COLUMNS
from beastwright.core.hide.layers import Point, Settings, Shading, Value, surface_at, tile_at
from beastwright.core.hide.tiles import SIDE, TEXEL_STEP, VOLUME_SIDE, noise_volume, stored_tiles
from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh
from beastwright.core.vectors import Floats

_PARTS = 2  # The columns are interpolated in so many groups, each of which fits in the processor's cache.


@dataclass(frozen=True, eq=False)
class HideDetail:
    settings: Settings
    table: Floats
    """Each vertex has the values that `columns` names."""
    flow: Floats
    """Fur lies along these vectors (v, 3)."""
    pile: Floats
    """It would be this many metres long."""

    @property
    def tiles(self) -> Floats:
        """Return the `Tile` at each vertex."""
        return np.asarray(tile_at(list(self.table.T), self.settings, 0))


class SurfaceSampler:
    def __init__(self, mesh: Mesh, markings: Markings | None, detail: HideDetail) -> None:
        self._markings, self._settings = markings, Settings(*np.array(detail.settings, np.float32))
        paint = (
            mesh.colours / mesh.finish[:, LIGHT, None],
            mesh.finish[:, GLOSS],
            *([markings.table] if markings else []),
        )
        table = np.column_stack([detail.table, *paint])
        self._tables = [part.astype(np.float32, order="C") for part in np.array_split(table, _PARTS, axis=1)]

    def at(self, points: csr_array) -> Shading:
        """Each row of `points` is a weighted mean of vertices."""
        points, markings = points.astype(np.float32, copy=False), self._markings
        values = [column for table in self._tables for column in np.ascontiguousarray((points @ table).T)]
        hide, paint = values[:COLUMNS], values[COLUMNS:]
        level = markings.levels(np.array(paint[4:]).T).astype(np.float32) if markings else -1.0
        ink = markings.ink.tolist() if markings else [0.0] * 3
        return surface_at(Point(hide, paint[:3], ink, level, paint[3]), self._settings, _texel_at, _noise_at)


def embossed(mesh: Mesh, detail: HideDetail) -> Mesh:
    """Move each vertex by the hide's height. The normals stay smooth, because the normal map has the same relief."""
    heights = SurfaceSampler(mesh, None, detail).at(eye_array(len(mesh.positions), format="csr")).height
    positions = mesh.positions + mesh.normals * (heights * np.ptp(mesh.positions, axis=0).max())[:, None]
    positions[:, 1] = np.where(mesh.positions[:, 1] > 0, np.maximum(positions[:, 1], 0), 0)
    return replace(mesh, positions=positions)


def _texel_at(across: Value, along: Value, which: Value) -> list[Value]:
    first = (which + 0.5).astype(np.int32) * SIDE**2
    return list(TEXEL_STEP * _interpolated(stored_tiles().reshape(-1, 4), SIDE, (along, across), first))


def _noise_at(x: Value, y: Value, z: Value) -> list[Value]:
    return list(_interpolated(noise_volume().reshape(-1, 4), VOLUME_SIDE, (z, y, x), 0))


def _interpolated(texels: NDArray[Any], side: int, places: tuple[Value, ...], first: Value) -> Value:
    """Sample a repeating square or cube as OpenGL does. The first of `places` is along its slowest axis."""
    corners, shares = [first], []
    for number, place in enumerate(places):
        stride, low = side ** (len(places) - 1 - number), np.floor(at := place * side - 0.5)
        before = (low - side * np.floor(low / side)).astype(np.int32)
        steps = before * stride, (before + 1) * (before < side - 1) * stride
        corners = [corner + step for corner in corners for step in steps]
        shares.append(np.repeat(at - low, texels.shape[1]).reshape(-1, texels.shape[1]))
    return np.ascontiguousarray(_blended(texels, corners, shares).T)


def _blended(texels: NDArray[Any], corners: list[Value], shares: list[Value]) -> Value:
    """Mix the second half of the corners into the first by the first of `shares`, and likewise within each half."""
    if not shares:
        return texels.take(corners[0], axis=0).astype(np.float32, copy=False)
    half = len(corners) // 2
    lower, upper = _blended(texels, corners[:half], shares[1:]), _blended(texels, corners[half:], shares[1:])
    upper -= lower
    upper *= shares[0]
    upper += lower
    return upper
