"""A body as ellipsoids on bones, and the points that lie on the outside of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.vectors import Floats, Ints, dot, length, unit
from beastwright.rig.fitting.ellipsoid_proxy import Pieces, pieces_of
from beastwright.rig.fitting.kinematics import Kinematics
from beastwright.rig.fitting.point_model import PointModel
from beastwright.rig.fitting.surface import farthest_first, features_of
from beastwright.rig.skeleton import Skeleton

_CANDIDATES = 9000  # This many points are put on the ellipsoids, and most are found to be hidden.
_THINNEST = 1e-4


class Changes(NamedTuple):
    """These are k ways in which the ellipsoids (e, 4, 3, k) and the joints (j, 3, k) can move."""

    ellipsoids: Floats
    joints: Floats


class EllipsoidAnchors(NamedTuple):
    """Each point follows one ellipsoid, and has these coordinates (n, 3) in its axes."""

    ellipsoids: Ints
    coordinates: Floats

    def carrying(self, ellipsoids: Floats) -> Floats:
        """Return the points (n, 3, ...) for these ellipsoids (e, 4, 3, ...), or for changes to them."""
        count = len(self.ellipsoids)
        mixes = np.column_stack([np.ones(count), self.coordinates]).astype(ellipsoids.dtype).ravel()
        columns = (4 * self.ellipsoids[:, None] + np.arange(4)).ravel()
        matrix = csr_array((mixes, columns, np.arange(0, 4 * count + 1, 4)), shape=(count, 4 * len(ellipsoids)))
        return np.asarray(matrix @ ellipsoids.reshape(4 * len(ellipsoids), -1)).reshape(count, *ellipsoids.shape[2:])


@dataclass(frozen=True, eq=False)
class ProxyBody:
    body: Body
    skeleton: Skeleton

    @cached_property
    def pieces(self) -> Pieces:
        return pieces_of(self.body)

    @cached_property
    def ellipsoids(self) -> Floats:
        return np.concatenate(list(self.pieces.values()))

    @cached_property
    def bones(self) -> Ints:
        """Return the nearest bone of its own chain for each ellipsoid. A membrane also lies on its wing's ribs."""
        skeleton, ranges = self.skeleton, self.skeleton.chains
        allowed, start = np.zeros((len(self.ellipsoids), len(skeleton.names) - 1), bool), 0
        for (name, kind, _), each in self.pieces.items():
            ribs = (
                self.body.on(self.body.chains[self.body.index[name]], ChainType.TRAILING) if kind == "membrane" else []
            )
            for joints in (ranges[name], *(ranges[rib.name] for rib in ribs)):
                allowed[start : start + len(each), joints.start : joints.stop - 1] = True
            start += len(each)
        ellipsoids, bones = np.nonzero(allowed)
        away, steps = self.ellipsoids[ellipsoids, 0] - skeleton.positions[bones], skeleton.offsets[bones + 1]
        gaps = np.full(allowed.shape, np.inf)
        gaps[allowed] = length(away - steps * np.clip(dot(away, steps) / (dot(steps, steps) + 1e-20), 0, 0.99)[:, None])
        return np.asarray(gaps.argmin(axis=1))

    @cached_property
    def _inverses(self) -> Floats:
        """Return matrices (e, 3, 3) that take an offset from the centre into an ellipsoid's axes."""
        axes = self.ellipsoids[:, 1:]
        least = (_THINNEST * np.ptp(self.skeleton.positions, axis=0).max()) ** 2
        inverses: Floats = np.linalg.solve(axes @ axes.swapaxes(1, 2) + least * np.eye(3), axes)
        return inverses

    def levels(self, points: Floats) -> Floats:
        """Return the squared radius (n, e) of each point in each ellipsoid's axes, which is 1 on its surface."""
        forms, centres = self._inverses.swapaxes(1, 2) @ self._inverses, self.ellipsoids[:, 0]
        shifts = (forms @ centres[..., None])[..., 0]
        terms = np.column_stack([forms.reshape(-1, 9), -2 * shifts, dot(shifts, centres)])
        products = (points[:, :, None] * points[:, None]).reshape(-1, 9)
        levels: Floats = np.column_stack([products, points, np.ones(len(points))]) @ terms.T
        return levels

    def anchors(self, points: Floats, ellipsoids: Ints) -> EllipsoidAnchors:
        coordinates = (self._inverses[ellipsoids] @ (points - self.ellipsoids[ellipsoids, 0])[..., None])[..., 0]
        return EllipsoidAnchors(ellipsoids, coordinates / np.maximum(length(coordinates) / 1.3, 1)[:, None])

    def surface(self, even: int) -> tuple[EllipsoidAnchors, Floats]:
        """Return points that no ellipsoid hides, and their normals. The first `even` of them are spread evenly."""
        radii = length(self.ellipsoids[:, 1:])
        areas, turns = np.cumsum(length(radii * np.roll(radii, 1, axis=1))), np.arange(_CANDIDATES) + 0.5
        owners = np.searchsorted(areas, turns / _CANDIDATES * areas[-1])
        heights, angles = 2 * (turns * 0.7548777 % 1) - 1, 2 * np.pi * (turns * 0.5698403 % 1)
        rings = np.sqrt(1 - heights**2)
        anchors = EllipsoidAnchors(owners, np.column_stack([heights, rings * np.cos(angles), rings * np.sin(angles)]))
        points = anchors.carrying(self.ellipsoids)
        shown = np.arange(_CANDIDATES)
        for rows in np.array_split(shown.copy(), 12):  # Small blocks stay in the processor's cache.
            levels = self.levels(points[rows])
            levels[np.arange(len(rows)), owners[rows]] = 1
            shown[rows[levels.min(axis=1) < 0.97]] = -1
        shown = shown[shown >= 0]
        normals = unit((anchors.coordinates[shown, None] @ self._inverses[owners[shown]])[:, 0])
        size = np.sqrt(7 * areas[-1] * len(shown) / _CANDIDATES)
        first = farthest_first(features_of(points[shown] / size, normals), even)
        order = np.r_[first, np.setdiff1d(np.arange(len(shown)), first)]
        return EllipsoidAnchors(owners[shown[order]], anchors.coordinates[shown[order]]), normals[order]

    def unchanging(self) -> Changes:
        return Changes(np.zeros((*self.ellipsoids.shape, 0), np.float32), np.zeros((len(self.skeleton.names), 3, 0)))

    def model(self, kinematics: Kinematics, changes: Changes, anchors: EllipsoidAnchors, normals: Floats) -> PointModel:
        weights = np.eye(len(self.skeleton.names))[self.bones[anchors.ellipsoids]]
        points, moves = anchors.carrying(self.ellipsoids), anchors.carrying(changes.ellipsoids)
        return PointModel(kinematics, points, normals, weights, self.skeleton.positions, moves, changes.joints)
