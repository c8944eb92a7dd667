"""Tells the props and the debris in a mesh from the separate pieces of its animal."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.scenery.bases import FEWEST_FACES
from beastwright.core.scenery.clusters import clusters_of, twins
from beastwright.core.scenery.surface import AreaSamples, Mask, UnitSurface
from beastwright.core.vectors import Floats, Ints, dot, length

_POINTS, _VERTICES, _SOLID_POINTS = 30_000, 20_000, 4000
_GAP = 0.03  # of the square root of the animal's area
_DEBRIS = 0.004  # of the animal's area
_LIKE_TWINS, _FARTHEST_TWIN = 1.5, 8.0  # times the gap of a pair, and times the least gap
_MOST_TESTED = 200
_ENCLOSED = 0.6  # winding number
_MOST_LOOSE = 0.5  # of both the area and the triangles


class LoosePieces(NamedTuple):
    props: list[Mask]
    """The largest comes first."""
    debris: Mask


def find_loose(surface: UnitSurface, shells: Ints) -> LoosePieces:
    """A piece belongs to the animal if it is near it or inside it, or hovers by it as one of a pair."""
    live, nothing = np.flatnonzero(shells >= 0), LoosePieces([], np.zeros(len(shells), bool))
    own = shells[live]
    if own.min() == own.max():
        return nothing
    samples, firsts = surface.samples(live, _POINTS), np.zeros(own.max() + 1, int) + live[0]
    firsts[own] = live
    extra = np.concatenate([firsts, live[:: len(live) // _VERTICES + 1]])
    points = np.vstack([samples.points, surface.positions[surface.faces[extra, 0]]])
    of_points, gap = shells[np.concatenate([samples.faces, extra])], _GAP * np.sqrt(samples.area)
    labels, of_shells = np.unique(clusters_of(points, gap, of_points), return_inverse=True)[1], np.zeros_like(firsts)
    of_shells[of_points] = labels
    areas, counts = np.bincount(of_shells[own], surface.areas[live]), np.bincount(of_shells[own])
    main = int((areas * counts).argmax())
    if len(areas) == 1 or counts[main] < FEWEST_FACES:
        return nothing
    animal, loose = samples.taking(labels[: len(samples.points)] == main), np.arange(len(areas)) != main
    gaps = np.full(len(areas), np.inf)
    others = labels != main
    np.minimum.at(gaps, labels[others], KDTree(animal.points).query(points[others], eps=0.1)[0])
    pairs = twins(areas.astype(float), counts) & loose & (gaps < _FARTHEST_TWIN * gap)
    loose &= gaps > _LIKE_TWINS * gaps[pairs].max(initial=0)
    tested = np.flatnonzero(loose)[np.argsort(-areas[loose], kind="stable")[:_MOST_TESTED]]
    loose[tested] = _winding(points[np.unique(labels, return_index=True)[1][tested]], animal) < _ENCLOSED
    if min(areas[loose].sum() / areas.sum(), counts[loose].sum() / counts.sum()) > _MOST_LOOSE and (
        areas[main] < 2 * areas[loose].max()
    ):
        return nothing  # No piece stands out as the animal.
    of_faces, small = np.where(shells >= 0, of_shells[shells], main), areas < _DEBRIS * areas[main]
    props = [cluster for cluster in tested.tolist() if loose[cluster] and not small[cluster]]
    loose[props] = False
    return LoosePieces([of_faces == cluster for cluster in props], loose[of_faces])


def _winding(points: Floats, solid: AreaSamples) -> Floats:
    """Return about 1 for a point inside the solid, and 0 for one outside."""
    solid = solid.evenly(_SOLID_POINTS)
    offsets = solid.points - points[:, None]
    return np.asarray(np.abs(dot(offsets, solid.normals) / (length(offsets) ** 3 + 1e-30) @ solid.areas) / (4 * np.pi))
