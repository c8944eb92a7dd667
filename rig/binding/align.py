"""Finds how a mesh has to be turned, scaled and moved to stand where a creature does."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.mesh_asset.import_options import UNITS, Axes, ImportOptions, Orientation, Triple
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.mesh import Mesh, sample_surface
from beastwright.core.vectors import Floats, length

_POINTS, _SPHERES = 12_000, 600
_FINALISTS, _STEPS = 4, 10
_ODDNESS = 1.0  # how much worse an unheard-of up axis counts
_IN_PLACE, _IN_A_UNIT, _BY_ITS_BOX = 0.7, 0.88, 0.92  # an exact answer wins over a slightly closer free one
_SMALLEST_PART = 0.15  # of the creature, for a mesh that covers only some of it
_MOST_SCALING = 1.3  # from the size of its box


class Placement(NamedTuple):
    orientation: Orientation
    scale: float
    """The scale is in metres for each of the mesh's units."""
    offset: Triple

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> "Placement":
        orientation, scale, offset = fields
        return cls(Orientation.from_fields(orientation), scale, tuple(offset))

    @property
    def axes(self) -> Axes:
        """Return the nearest axes."""
        return self.orientation.axes

    @property
    def matrix(self) -> Floats:
        return np.column_stack([self.orientation.matrix * self.scale, self.offset])

    def __str__(self) -> str:
        scale = f"in {self.unit}" if self.unit else f"scaled by {self.scale:.4g}"
        return f"{self.orientation}, {scale}"

    @property
    def unit(self) -> str | None:
        return next((name for name, metres in UNITS.items() if math.isclose(metres, self.scale)), None)


class _Pair:
    def __init__(self, asset: MeshAsset, guide: Mesh) -> None:
        self.bounds, self.goal = asset.bounds, np.array([guide.positions.min(axis=0), guide.positions.max(axis=0)])
        self.size = float(np.ptp(self.goal, axis=0).max())
        self._trees = [KDTree(sample_surface(each.positions, each.faces, _POINTS), 32) for each in (asset, guide)]
        self._gaps: dict[Placement, Floats] = {}
        self._spheres = [sample_surface(each.positions, each.faces, _SPHERES) for each in (asset, guide)]

    def matches(self, at: Placement) -> tuple[Floats, Floats]:
        """Return points of the mesh, unmoved, and those of the guide that are near them: from each side in turn."""
        turn, (own, guides) = at.orientation.matrix, self._spheres
        ahead = self._trees[1].query(own @ turn.T * at.scale + at.offset, eps=0.2)[1]
        back = self._trees[0].query((guides - at.offset) @ turn / at.scale, eps=0.2)[1]
        return np.vstack([own, self._trees[0].data[back]]), np.vstack([self._trees[1].data[ahead], guides])

    def gaps(self, at: Placement) -> Floats:
        """Return from the mesh to the guide and back, against the creature's size."""
        if at not in self._gaps:
            own, guides = self.matches(at)
            self._gaps[at] = length(own @ at.matrix[:, :3].T + at.offset - guides).reshape(2, -1).mean(axis=1)
        return self._gaps[at] / self.size

    def miss(self, at: Placement) -> float:
        return float(self.gaps(at).mean()) * (1 + _ODDNESS * at.orientation.axes.oddness)

    def boxed(self, axes: Orientation, scale: float | None) -> Placement:
        """Stand the mesh on the floor, with its bounding box centred on the guide's."""
        low, high = np.sort(self.bounds @ axes.matrix.T, axis=0)
        scale = scale or self.size / float((high - low).max())
        x, _, z = (self.goal.mean(axis=0) - scale * (low + high) / 2).tolist()
        return Placement(axes, scale, (x, float(self.goal[0, 1] - scale * low[1]), z))

    def refined(self, at: Placement, scaling: bool) -> Placement:
        """Refine the placement by iterated closest points, keeping the mesh on the floor."""
        least, most = at.scale / _MOST_SCALING, at.scale * _MOST_SCALING
        lowest = float((self.bounds @ at.orientation.matrix[1]).min())
        for _ in range(_STEPS):
            own, guides = self.matches(at)
            own, guides = own @ at.orientation.matrix.T, guides - (0, self.goal[0, 1], 0)
            middles = [points.mean(axis=0) * (1, 0, 1) for points in (own, guides)]
            own, guides = own - middles[0] - (0, lowest, 0), guides - middles[1]
            scale = min(max(math.sqrt((guides**2).sum() / (own**2).sum()), least), most) if scaling else at.scale
            x, _, z = (middles[1] - scale * middles[0]).tolist()
            at = Placement(at.orientation, scale, (x, float(self.goal[0, 1] - scale * lowest), z))
        return at


def place(
    asset: MeshAsset, guide: Mesh, import_options: ImportOptions, base_up: Floats | None = None
) -> tuple[Placement, float]:
    """Return the placement and the mean gap that remains. A mesh that was sculpted over an export is not moved."""
    pair, said = _Pair(asset, guide), UNITS.get(import_options.unit or "")
    units = [
        metres for metres in UNITS.values() if _SMALLEST_PART < metres * asset.size / pair.size < 1 / _SMALLEST_PART
    ]
    known = import_options.orientation
    ways = [known] if known else [Orientation.of(axes.matrix) for axes in import_options.candidates()]
    options: list[tuple[float, Placement]] = []
    for boxed in sorted((pair.boxed(axes, said) for axes in ways), key=pair.miss)[:_FINALISTS]:
        free = pair.refined(boxed, scaling=not said)
        options += [(_BY_ITS_BOX, boxed), (1.0, free)]
        near = [] if said else [metres for metres in units if abs(math.log(metres / free.scale)) < 0.12]
        options += [(_IN_A_UNIT, pair.refined(pair.boxed(boxed.orientation, metres), False)) for metres in near]
    upright = [axes for axes in ways if axes.axes.oddness < 1 or import_options.up]
    unmoved = [Placement(axes, metres, (0, 0, 0)) for axes in upright for metres in ([said] if said else units)]
    best = min([*options, *((_IN_PLACE, at) for at in unmoved)], key=lambda each: each[0] * pair.miss(each[1]))[1]
    # Only a head, or the whole on a plinth: one surface then lies along the other, but not the other way about.
    best = min([best, *unmoved], key=lambda at: pair.gaps(at).min() * (1 if at is best else 3))
    return (adjusted := _adjusted(best, import_options, pair)), float(pair.gaps(adjusted).mean())


def _adjusted(at: Placement, import_options: ImportOptions, pair: _Pair) -> Placement:
    """Scaling is about the point of the floor under the creature's middle."""
    pivot = pair.goal.mean(axis=0) * (1, 0, 1)
    x, y, z = (
        at.offset + (at.offset - pivot) * (import_options.size - 1) + np.array(import_options.shift) * pair.size
    ).tolist()
    return Placement(at.orientation, at.scale * import_options.size, (x, y, z))
