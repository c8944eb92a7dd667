"""Finds a mesh's up and forward directions from its shape alone.

Mirror planes, principal axes and resting planes suggest rotations. A network scores them and corrects the best few.
Those are then set exactly on their mirror plane and their feet, and the likeliest one is the answer. A rotation here
is a matrix whose rows are the animal's left, up and forward in the mesh's coordinates.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from beastwright.core.mesh_asset.import_options import (
    CONVENTIONS,
    SQUARE_ROTATIONS,
    Axes,
    ImportOptions,
    Orientation,
    axis_vector,
)
from beastwright.core.orientation.mirror_planes import MirrorPlane, mirror_planes
from beastwright.core.orientation.network import judge, judge_both_sides
from beastwright.core.orientation.resting_planes import resting_planes
from beastwright.core.orientation.rotations import SNAP, degrees_between, degrees_of, sharing_row, squared, with_row
from beastwright.core.orientation.surface import SurfaceSample, sample_of
from beastwright.core.vectors import Floats, Ints, perpendicular_to, unit

_LEFT, _UP, _FORWARD = range(3)
_MIRRORS, _RESTS, _FINALISTS, _CORRECTIONS = 3, 4, 6, 3
_SOLES = 0.006  # With this fraction of its area flat on a plane, a mesh is made to rest on it.
_BROAD_SOLES, _BALANCED = 0.02, 0.25  # With this fraction, and no more than this overhang, it plainly stands on them.
_JITTER = Rotation.from_rotvec([(0, 0, 0), (5, 3, 0), (-5, 3, 0)], degrees=True).as_matrix()

# These angles are in degrees.
_DISTINCT, _NEIGHBOURING = 30, 45
_SNAP_UP, _SNAP_ASYMMETRIC, _UNEVEN_FEET = 1.5, 9, 8
_TO_MIRROR, _TO_FEET, _TO_BROAD_SOLES = 22, 15, 30  # A rotation is moved onto a plane from this far off.
_SPREAD_OF_MIRROR, _SPREAD_OF_FEET = 9, 6

# These priors are added to the network's log odds.
_ASYMMETRY, _MOST_ASYMMETRY, _MIRROR_NOISE = 2.0, 6.0, 0.005
_DETAIL_IN_FRONT, _MOST_DETAIL = 1.5, 0.5
_UP_ON_AXIS, _USUAL_UP, _ALL_SQUARE, _CONVENTIONAL = 1.0, 1.5, 0.5, 0.5


def orient(positions: Floats, faces: Ints, options: ImportOptions, base_up: Floats | None = None) -> Orientation:
    """Return the orientation, with the artist's `turn` applied.

    `base_up` is the upward normal of the floor or plinth that the animal stood on. An axis in `options` is taken
    exactly, and outranks it.
    """
    return orient_sample(sample_of(positions, faces), options, base_up)


def orient_sample(sample: SurfaceSample, options: ImportOptions, base_up: Floats | None = None) -> Orientation:
    """This is `orient` for a mesh that has been sampled already."""
    if options.orientation:
        return options.orientation.turned(options.turn)
    if options.up and options.facing:
        return Orientation.of(Axes(options.up, options.facing).matrix).turned(options.turn)
    return Orientation.of(_Search(sample, options, base_up).best()).turned(options.turn)


class _Search:
    def __init__(self, sample: SurfaceSample, options: ImportOptions, base_up: Floats | None) -> None:
        self._points, self._axes = np.ascontiguousarray(sample.points.T, np.float32), sample.axes
        self._detail = sample.detail
        self._mirrors, self._rests = mirror_planes(sample), resting_planes(sample)
        self._known: tuple[int, Floats] | None = None
        """This row of the answer is given."""
        if options.up:
            self._known = _UP, axis_vector(options.up)
        elif options.facing:
            self._known = _FORWARD, axis_vector(options.facing)
        elif base_up is not None:
            self._known = _UP, unit(np.asarray(base_up, float))

    def best(self) -> Floats:
        rotations = self._finalists()
        for _ in range(_CORRECTIONS):
            judged = judge_both_sides(self._points, rotations)
            corrected = Rotation.from_rotvec(judged.corrections).as_matrix() @ rotations
            rotations = np.array([self._constrained(rotation) for rotation in corrected])
        settled = [self._settled(rotation, odds > 0) for rotation, odds in zip(rotations, judged.standing, strict=True)]
        levelled = [rotation for rotation, on_feet in settled if on_feet]
        rotations = np.array([*(rotation for rotation, _ in settled), *self._as_modelled(levelled)])
        scores = np.mean([judge_both_sides(self._points, jitter @ rotations).scores for jitter in _JITTER], axis=0)
        best: Floats = rotations[np.argmax(scores + [self._prior(rotation) for rotation in rotations])]
        return best

    def _suggestions(self) -> Floats:
        if self._known:
            return sharing_row(*self._known, self._axes, 24)
        lefts = [mirror.normal for mirror in self._mirrors[:_MIRRORS]]
        lefts += [axis for axis in self._axes if degrees_of(np.abs(np.array(lefts) @ axis)).min() > _TO_MIRROR]
        pitched = [sharing_row(_LEFT, side * left, self._axes, 16) for left in lefts for side in (1, -1)]
        return np.vstack([*pitched, *(sharing_row(_UP, up, self._axes, 12) for up in self._rests.ups[:_RESTS])])

    def _finalists(self) -> Floats:
        rotations = self._suggestions()
        scores = judge(self._points, rotations).scores - [self._asymmetry(rotation) for rotation in rotations]
        kept: list[int] = []
        for index in np.argsort(-scores, kind="stable").tolist():
            if len(kept) < _FINALISTS and (degrees_between(rotations[kept], rotations[index]) > _DISTINCT).all():
                kept.append(index)
        return rotations[kept]

    def _constrained(self, rotation: Floats) -> Floats:
        return with_row(rotation, *self._known) if self._known else rotation

    def _mirror_near(self, rotation: Floats) -> MirrorPlane | None:
        for mirror in self._mirrors:
            if degrees_of(np.abs(mirror.normal @ rotation[_LEFT])) < _TO_MIRROR:
                return mirror._replace(normal=mirror.normal * np.sign(mirror.normal @ rotation[_LEFT]))
        return None

    def _floor_near(self, up: Floats, stands: bool) -> Floats | None:
        """Return the normal of the plane that its feet are on. A fish's fins do not count."""
        apart = degrees_of(self._rests.ups @ up)
        firm = (apart < _TO_FEET) & (stands | (self._rests.soles > _SOLES))
        firm |= (apart < _TO_BROAD_SOLES) & (self._rests.soles > _BROAD_SOLES) & (self._rests.overhangs < _BALANCED)
        odds = firm * self._rests.shares * np.exp(-0.5 * (apart / _SPREAD_OF_FEET) ** 2)
        return self._rests.ups[odds.argmax()] if firm.any() else None

    def _settled(self, rotation: Floats, stands: bool) -> tuple[Floats, bool]:
        """Return it set on its mirror plane and its feet, and whether it has feet to set it on."""
        if mirror := self._mirror_near(rotation):
            rotation = with_row(rotation, _LEFT, mirror.normal)
        if (floor := self._floor_near(rotation[_UP], stands)) is not None and not self._known:
            up = perpendicular_to(floor, mirror.normal) if mirror and mirror.exact else floor
            rotation = with_row(rotation, _UP, up)
        rotation = self._constrained(rotation)
        up = SQUARE_ROTATIONS[degrees_between(SQUARE_ROTATIONS, rotation).argmin(), _UP]
        if degrees_of(up @ rotation[_UP]) < _SNAP_UP and not (self._known and self._known[0] == _FORWARD):
            rotation = with_row(rotation, _UP, up)
            rotation = squared(rotation, SNAP if mirror and mirror.exact else _SNAP_ASYMMETRIC)
        return squared(rotation), floor is not None

    def _as_modelled(self, levelled: list[Floats]) -> Iterator[Floats]:
        """Yield the square rotations that the mesh shows signs of having been modelled in."""
        for rotation in SQUARE_ROTATIONS:
            if self._known and degrees_of(rotation[self._known[0]] @ self._known[1]) > SNAP:
                continue
            mirrored = degrees_of(np.abs(self._mirrors[0].normal @ rotation[_LEFT])) < SNAP
            rests = degrees_of(self._rests.ups[:_RESTS] @ rotation[_UP]).min() < _SNAP_UP
            near = [each[_UP] @ rotation[_UP] for each in levelled if degrees_between(each, rotation) < _NEIGHBOURING]
            tilted = bool(near) and degrees_of(np.max(near)) > _UNEVEN_FEET and not (rests or self._known)
            if not tilted and (mirrored or ((rests or self._known) and not self._mirrors[0].exact)):
                yield rotation

    def _asymmetry(self, rotation: Floats) -> float:
        """Return the log odds against a rotation whose left is not across the best mirror plane."""
        normals, misses = map(np.array, zip(*self._mirrors, strict=True))
        worse = _ASYMMETRY * np.log((misses + _MIRROR_NOISE) / (misses[0] + _MIRROR_NOISE))
        askew = 0.5 * (degrees_of(np.abs(normals @ rotation[_LEFT])) / _SPREAD_OF_MIRROR) ** 2
        return float(min((worse + askew).min(), worse[-1] if len(worse) > 1 else math.inf, _MOST_ASYMMETRY))

    def _prior(self, rotation: Floats) -> float:
        orientation = Orientation.of(rotation)
        axes, odds = orientation.axes, -self._asymmetry(rotation)
        odds += float(np.clip(_DETAIL_IN_FRONT * self._detail @ rotation[_FORWARD], -_MOST_DETAIL, _MOST_DETAIL))
        if np.allclose(rotation[_UP], axis_vector(axes.up)):
            odds += _UP_ON_AXIS + _USUAL_UP * any(axes.up == usual.up for usual in CONVENTIONS)
        if orientation.square:
            odds += _ALL_SQUARE + _CONVENTIONAL * (axes in CONVENTIONS)
        return odds
