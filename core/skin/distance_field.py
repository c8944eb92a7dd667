"""The thick parts of a body as one signed distance field.

Each chain is blended only with its parent, so that neighbouring legs do not merge.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes, cone_distance, ellipsoid_distance, smooth_union
from beastwright.core.vectors import Floats, Ints, sample

_FAR = 1e3
_Box = tuple[slice, ...]


@dataclass(frozen=True, eq=False)
class FieldComponent:
    owner: int
    parent: int | None
    """This is the `owner` of the component that it is blended with."""
    blend: float
    profile: SweptTube
    solids: SdfShapes


@dataclass(frozen=True, eq=False)
class DistanceField:
    components: Sequence[FieldComponent]
    """Parents come before their children."""
    margin: float
    """Distances are only accurate within this much of the surface."""

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Evaluate the field on the grid of three ascending axes. Each shape is only evaluated near itself."""
        whole = np.full([len(axis) for axis in axes], _FAR, dtype=np.float32)
        done: dict[int, tuple[Ints, Ints, Floats]] = {}
        for component in self.components:
            low, high, block = self._block(component, axes)
            done[component.owner] = low, high, block
            view = whole[_box(low, high)]
            np.minimum(view, block, out=view)
            if component.parent in done:
                parent_low, parent_high, parent = done[component.parent]
                start = np.maximum(low, parent_low)
                end = np.maximum(np.minimum(high, parent_high), start)
                own = block[_box(start - low, end - low)]
                parents = parent[_box(start - parent_low, end - parent_low)]
                view = whole[_box(start, end)]
                np.minimum(view, smooth_union(own, parents, component.blend), out=view)
        return np.maximum(whole, -axes[1][:, None].astype(np.float32), out=whole)  # The floor flattens soles.

    def distance(self, points: Floats) -> Floats:
        each = self._each(points)[0]
        rows = {component.owner: row for component, row in zip(self.components, each, strict=True)}
        fillets = [
            smooth_union(rows[component.owner], rows[component.parent], component.blend)
            for component in self.components
            if component.parent in rows
        ]
        nearest: Floats = np.maximum(np.vstack([each, *fillets]).min(axis=0), -points[:, 1])
        return nearest

    def traits(self, points: Floats) -> tuple[Ints, Ints, Floats, Floats]:
        """Return each surface point's chain, nearest tube point, underside and extremity.

        The last two fade at fillets.
        """
        each, places = self._each(points)
        softness = np.array([[0.3 * component.blend] for component in self.components])
        fractions = np.exp(np.maximum((each.min(axis=0) - each) / softness, -30))
        total = np.zeros((len(points), 4))
        for component, fraction, place in zip(self.components, fractions, places, strict=True):
            near = fraction > 0.01
            table = np.zeros((len(component.profile.points), 4))
            table[:, :3] = 0 if component.profile.underside is None else component.profile.underside
            table[:, 3] = component.profile.extremity
            total[near] += fraction[near, None] * sample(place[near], np.arange(len(table), dtype=float), table)
        total /= fractions.sum(axis=0)[:, None]
        nearest = each.argmin(axis=0)
        nodes = places[nearest, np.arange(len(points))].round().astype(int)
        return np.array([component.owner for component in self.components])[nearest], nodes, total[:, :3], total[:, 3]

    def _each(self, points: Floats) -> tuple[Floats, Floats]:
        """Return every component's distance (components, p), and the nearest position along its tube."""
        each = np.full((len(self.components), len(points)), _FAR, dtype=np.float32)
        places = np.zeros_like(each)
        for row, component in enumerate(self.components):
            low, high = component.solids.boxes
            reach = self.margin + self._fillet(component)
            inside = (points > low.min(axis=0) - reach) & (points < high.max(axis=0) + reach)
            near = np.flatnonzero(inside.all(axis=1))
            if len(near):
                each[row, near], places[row, near] = component.solids.measure(points[near])
        return each, places

    def _fillet(self, component: FieldComponent) -> float:
        """Return the width of the widest fillet that involves this component."""
        blends = [other.blend for other in self.components if other.parent == component.owner]
        return max([component.blend * (component.parent is not None), *blends, *component.solids.blends.tolist()])

    def _block(self, component: FieldComponent, axes: Sequence[Floats]) -> tuple[Ints, Ints, Floats]:
        solids = component.solids
        reach = self.margin + 0.6 * self._fillet(component)
        low_corners, high_corners = solids.boxes
        lows = np.column_stack([np.searchsorted(axis, low_corners[:, i] - reach) for i, axis in enumerate(axes)])
        highs = np.column_stack([np.searchsorted(axis, high_corners[:, i] + reach) for i, axis in enumerate(axes)])
        low, high = lows.min(axis=0), highs.max(axis=0)
        axes, sizes = [axis.astype(np.float32) for axis in axes], solids.shapes.tolist()
        block = np.full(high - low, _FAR, dtype=np.float32)
        for index, (start, end) in enumerate(zip(lows, highs, strict=True)):
            if start[0] == end[0]:
                continue  # The shape is on the other side of x = 0.
            x, y, z = (
                solids.frames[index, :, i, None] * (axis[start[i] : end[i]] - solids.origins[index, i])
                for i, axis in enumerate(axes)
            )
            local = x[:, :, None, None] + (y[:, :, None] + z[:, None])[:, None]
            view, shape = block[_box(start - low, end - low)], sizes[index]
            if index < solids.cones:
                np.minimum(view, cone_distance(local[0], local[1], local[2], shape)[0], out=view)
            else:
                distance = ellipsoid_distance(list(np.square(local, out=local)), shape[1:4])
                view[...] = smooth_union(view, distance, float(solids.blends[index - solids.cones]))
        return low, high, block


def _box(low: Ints, high: Ints) -> _Box:
    return tuple(map(slice, low.tolist(), high.tolist()))
