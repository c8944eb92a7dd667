"""Holds the detail of a realistic skin, and evaluates it at points of the skin."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from beastwright.core.hide.layers import Point, Settings, Shading, Value, surface_at, tile_at
from beastwright.core.hide.tiles import SIDE, VOLUME_SIDE, all_tiles, noise_volume
from beastwright.core.skin.markings import Markings
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh
from beastwright.core.vectors import Floats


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
        self._table, self._split = np.column_stack([detail.table, *paint]).astype(np.float32), detail.table.shape[1]

    def at(self, points: csr_array) -> Shading:
        """Each row of `points` is a weighted mean of vertices."""
        values = np.ascontiguousarray((points.astype(np.float32) @ self._table).T)
        hide, paint, markings = values[: self._split], values[self._split :], self._markings
        level = markings.levels(paint[4:].T).astype(np.float32) if markings else -1.0
        ink = markings.ink.tolist() if markings else [0.0] * 3
        return surface_at(
            Point(list(hide), list(paint[:3]), ink, level, paint[3]), self._settings, _texel_at, _noise_at
        )


def embossed(mesh: Mesh, detail: HideDetail) -> Mesh:
    """Move each vertex by the hide's height. The normals stay smooth, because the normal map has the same relief."""
    heights = SurfaceSampler(mesh, None, detail).at(eye_array(len(mesh.positions), format="csr")).height
    positions = mesh.positions + mesh.normals * (heights * np.ptp(mesh.positions, axis=0).max())[:, None]
    positions[:, 1] = np.where(mesh.positions[:, 1] > 0, np.maximum(positions[:, 1], 0), 0)
    return replace(mesh, positions=positions)


def _texel_at(across: Value, along: Value, which: Value) -> list[Value]:
    return _interpolated(all_tiles().reshape(-1, 4), SIDE, (along, across), (which + 0.5).astype(np.int32) * SIDE**2)


def _noise_at(x: Value, y: Value, z: Value) -> list[Value]:
    return _interpolated(noise_volume().reshape(-1, 4), VOLUME_SIDE, (z, y, x), 0)


def _interpolated(texels: NDArray[np.float32], side: int, places: tuple[Value, ...], first: Value) -> list[Value]:
    """Sample a repeating square or cube as OpenGL does. The first of `places` is along its slowest axis."""
    axes = []
    for number, place in enumerate(reversed(places)):
        low = np.floor(at := place * side - 0.5)
        index = low.astype(np.int32) % side
        axes.append([(index * side**number, 1 - (at - low)), ((index + 1) % side * side**number, at - low)])
    total = np.zeros((len(places[0]), 4), np.float32)
    for corner in product(*axes):
        indices, weights = zip(*corner, strict=True)
        total += texels.take(sum(indices, first), axis=0) * np.prod(weights, axis=0)[:, None]
    return list(np.ascontiguousarray(total.T))
