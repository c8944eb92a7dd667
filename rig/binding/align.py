"""Finds how a mesh has to be turned, scaled and moved to stand where a creature does."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from beastwright.core.mesh_asset.import_options import (
    CONVENTIONS,
    SQUARE_AXES,
    UNITS,
    Axes,
    ImportOptions,
    Orientation,
    Triple,
)
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.orientation.orient import orient_sample
from beastwright.core.orientation.rotations import degrees_between, squared
from beastwright.core.orientation.surface import DENSE_POINTS, sample_of
from beastwright.core.skin.mesh import Mesh, sample_surface
from beastwright.core.vectors import Floats
from beastwright.rig.binding.surface_match import SurfaceMatch

_STEPS = 10
_IN_PLACE, _IN_A_UNIT, _BY_ITS_BOX = 0.7, 0.88, 0.92  # an exact answer wins over a slightly closer free one
_IN_PLACE_ANOTHER_WAY, _IN_PART, _UNCONVENTIONAL = 1.3, 3.0, 1.15  # these must be so many times closer to win
_SAME_WAY = 25  # degrees
_ON_SKIN, _NEAR_SKIN = 0.004, 0.012  # of the creature's size, beyond what sampling leaves
_DECISIVE = 0.4  # of the gap that the mesh's own orientation leaves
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
    def __init__(self, asset: MeshAsset, guide: Mesh, unit: str | None) -> None:
        self.goal = np.array([guide.positions.min(axis=0), guide.positions.max(axis=0)])
        self.size, self._said = float(np.ptp(self.goal, axis=0).max()), UNITS.get(unit or "")
        self.sample = sample_of(asset.positions, asset.faces)
        self.match = SurfaceMatch(self.sample.dense, sample_surface(guide.positions, guide.faces, DENSE_POINTS))
        self._spacing = self.match.spacing / self.size
        used = np.bincount(asset.faces.ravel(), minlength=len(asset.positions)) > 0
        self._vertices = np.ascontiguousarray(asset.positions[used].T)
        ratio = float(np.ptp(self._vertices, axis=1).max()) / self.size
        plausible = [metres for metres in UNITS.values() if _SMALLEST_PART < metres * ratio < 1 / _SMALLEST_PART]
        self._units = [self._said] if self._said else plausible
        self._gaps: dict[Placement, Floats] = {}

    def gaps(self, at: Placement) -> Floats:
        """Return from the mesh to the guide and back, against the creature's size."""
        if at not in self._gaps:
            self._gaps[at] = self.match.gaps(at.matrix) / self.size
        return self._gaps[at]

    def miss(self, at: Placement) -> float:
        return float(self.gaps(at).mean())

    def excess(self, at: Placement) -> float:
        """Return the part of the miss that sampling does not explain."""
        return max(self.miss(at) - self._spacing, _ON_SKIN / 20)

    def unmoved(self, orientations: Iterable[Orientation]) -> list[Placement]:
        return [Placement(each, metres, (0, 0, 0)) for each in orientations for metres in self._units]

    def best(self, orientation: Orientation, exact: Sequence[Placement]) -> Placement:
        """Return the closest placement that way round, unless one of the `exact` ones is about as close."""
        bounds = self._bounds(orientation)
        boxed = self._boxed(orientation, bounds, self._said)
        free = self._refined(boxed, bounds[0, 1], scaling=not self._said)
        options = [(_BY_ITS_BOX, boxed), (1.0, free)]
        for metres in self._units:
            if not self._said and abs(math.log(metres / free.scale)) < 0.12:
                options.append((_IN_A_UNIT, self._refined(self._boxed(orientation, bounds, metres), bounds[0, 1])))
        credible = []
        for at in exact:
            if degrees_between(at.orientation.matrix, orientation.matrix) < _SAME_WAY:
                credible.append((_IN_PLACE, at))
            elif self.gaps(at).min() < (_NEAR_SKIN if at.axes in CONVENTIONS else _ON_SKIN) + self._spacing:
                credible.append((_IN_PLACE_ANOTHER_WAY, at))
        best = min(options + credible, key=lambda each: each[0] * self.miss(each[1]))[1]
        # Only a head, or the whole on a plinth: one surface then lies along the other, but not the other way about.
        rivals = [best, *(at for _, at in credible)]
        return min(rivals, key=lambda at: self.gaps(at).min() * (1 if at is best else _IN_PART))

    def turned(self, at: Placement, turn: Triple) -> Placement:
        """Turn the mesh and place it afresh. One that covers only a part of the creature turns where it is."""
        orientation, middle = at.orientation.turned(turn), self._vertices.mean(axis=1)
        if self.gaps(at).max() < _IN_PART * self.gaps(at).min():
            return self.best(orientation, self.unmoved([orientation]))
        x, y, z = (at.offset + at.scale * (at.orientation.matrix - orientation.matrix) @ middle).tolist()
        return Placement(orientation, at.scale, (x, y, z))

    def _bounds(self, orientation: Orientation) -> Floats:
        turned = orientation.matrix @ self._vertices
        return np.array([turned.min(axis=1), turned.max(axis=1)])

    def _boxed(self, orientation: Orientation, bounds: Floats, scale: float | None) -> Placement:
        """Stand the mesh on the floor, with its bounding box centred on the guide's."""
        scale = scale or self.size / float(np.ptp(bounds, axis=0).max())
        x, _, z = (self.goal.mean(axis=0) - scale * bounds.mean(axis=0)).tolist()
        return Placement(orientation, scale, (x, float(self.goal[0, 1] - scale * bounds[0, 1]), z))

    def _refined(self, at: Placement, lowest: float, scaling: bool = False) -> Placement:
        """Refine the placement by iterated closest points, keeping the mesh on the floor."""
        least, most = at.scale / _MOST_SCALING, at.scale * _MOST_SCALING
        for _ in range(_STEPS):
            own, guides = self.match.pairs(at.matrix)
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
    """Return the placement and the mean gap that remains. A mesh that was sculpted over an export is not moved.

    The mesh is turned as `orient` says, unless it plainly lies on this creature's skin another way round.
    """
    pair = _Pair(asset, guide, import_options.unit)
    found = _found(pair, replace(import_options, turn=(0, 0, 0)), base_up)
    if any(import_options.turn):
        found = pair.turned(found, import_options.turn)
    return (adjusted := _adjusted(found, import_options, pair)), pair.miss(adjusted)


def _found(pair: _Pair, options: ImportOptions, base_up: Floats | None) -> Placement:
    if options.orientation or (options.up and options.facing):
        given = orient_sample(pair.sample, options)
        return pair.best(given, pair.unmoved([given]))
    ups = [options.up] if options.up else [axes.up for axes in CONVENTIONS]
    upright = [Orientation.of(axes.matrix) for axes in SQUARE_AXES if axes.up in ups]
    unmoved = pair.unmoved(filter(options.allows, upright))
    if on_skin := [at for at in unmoved if pair.excess(at) < _ON_SKIN / 2]:
        return min(on_skin, key=lambda at: pair.miss(at) * (1 if at.axes in CONVENTIONS else _UNCONVENTIONAL))
    shared = pair.best(orient_sample(pair.sample, options, base_up), unmoved)
    closest = Orientation.of(squared(pair.match.closest_rotation(shared.orientation.matrix)))
    if closest == shared.orientation or not options.allows(closest):
        return shared
    other = pair.best(closest, [at for at in unmoved if at.orientation == closest])
    return other if pair.excess(other) < min(_ON_SKIN, _DECISIVE * pair.excess(shared)) else shared


def _adjusted(at: Placement, import_options: ImportOptions, pair: _Pair) -> Placement:
    """Scaling is about the point of the floor under the creature's middle."""
    pivot = pair.goal.mean(axis=0) * (1, 0, 1)
    x, y, z = (
        at.offset + (at.offset - pivot) * (import_options.size - 1) + np.array(import_options.shift) * pair.size
    ).tolist()
    return Placement(at.orientation, at.scale * import_options.size, (x, y, z))
