"""The signed distance to a chain's tube and ellipsoids. It is negative inside, and accurate near the surface."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.vectors import Floats, cross, length, perpendicular_to, unit

_RAY_STEPS = np.linspace(0, 1, 40) ** 2


@dataclass(frozen=True, eq=False)
class SdfShapes:
    """Holds tapered elliptical cones with round ends. The tube's come first, and an ellipsoid is a cone of length 0."""

    origins: Floats  # (n, 3)
    frames: Floats
    """The rows of each frame (n, 3, 3) are the cone's axis, its side axis, and the normal to both."""
    shapes: Floats
    """Each row (n, 7) has the length, the three radii at the start, and their changes by the end."""
    blends: Floats

    @classmethod
    def of(cls, profile: SweptTube, masses: Sequence[Ellipsoid] = ()) -> Self:
        steps = profile.points[1:] - profile.points[:-1]
        spans, cones = length(steps), len(steps)
        run, (widths, depths) = np.concatenate([[0], spans.cumsum()]), profile.radii.T
        # Away from the ends, a flat section is swept as a fuller ellipsoid, which leaves no notch on a bend.
        fuller = np.minimum(widths, depths) + np.minimum(np.abs(widths - depths), np.minimum(run, run[-1] - run)) / 2
        fuller *= profile.squash
        origins, shapes = np.empty((cones + len(masses), 3), np.float32), np.zeros((cones + len(masses), 7), np.float32)
        frames = np.empty((len(origins), 3, 3), np.float32)
        origins[:cones], frames[:cones, 0], frames[:cones, 1] = profile.points[:-1], steps, profile.side_axis
        shapes[:cones, 0], shapes[:cones, 1], shapes[:cones, 2:4] = spans, fuller[:-1], profile.radii[:-1]
        shapes[:cones, 4], shapes[:cones, 5:] = fuller[1:] - fuller[:-1], profile.radii[1:] - profile.radii[:-1]
        for row, mass in enumerate(masses, cones):
            origins[row], frames[row, :2], shapes[row, 1:4] = mass.centre, (mass.axis, mass.side_axis), mass.radii
        along = unit(frames[:, 0].astype(float))
        across = perpendicular_to(frames[:, 1], along)
        frames[:, 0], frames[:, 1], frames[:, 2] = along, across, cross(along, across)
        return cls(origins, frames, shapes, np.array([mass.blend for mass in masses]))

    def fattened(self, thinnest: float, offset: Floats) -> Self:
        """Return a translated copy with no radius below `thinnest`."""
        shapes = self.shapes.copy()
        shapes[:, 1:4] = np.maximum(shapes[:, 1:4], thinnest)
        shapes[:, 4:] = np.maximum(self.shapes[:, 1:4] + self.shapes[:, 4:], thinnest) - shapes[:, 1:4]
        return type(self)(self.origins + offset.astype(np.float32), self.frames, shapes, self.blends)

    @classmethod
    def joined(cls, each: Sequence[Self]) -> Self:
        """Return the union of several sets of shapes, none of which may have ellipsoids."""
        return cls(*(np.concatenate([getattr(solids, field.name) for solids in each]) for field in fields(cls)))

    @property
    def cones(self) -> int:
        return len(self.origins) - len(self.blends)

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """Return the low and high corners (n, 3) of each shape's bounding box."""
        tips = self.origins + self.frames[:, 0] * self.shapes[:, :1]
        first = length((self.frames * self.shapes[:, 1:4, None]).swapaxes(1, 2))
        last = length((self.frames * (self.shapes[:, 1:4] + self.shapes[:, 4:])[..., None]).swapaxes(1, 2))
        return np.minimum(self.origins - first, tips - last), np.maximum(self.origins + first, tips + last)

    @cached_property
    def _steps(self) -> Floats:
        """Return the distances at which a ray is sampled. They span the bounding box, and are denser near the start."""
        low, high = self.boxes
        return float(length(high.max(axis=0) - low.min(axis=0))) * _RAY_STEPS

    def measure(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the distance of each point (p, 3), and its nearest position along the tube, counted in cones."""
        frames = self.frames.swapaxes(0, 1)
        local = (frames.reshape(-1, 3) @ points.T.astype(np.float32)).reshape(3, -1, len(points))
        local -= np.einsum("aij,ij->ai", frames, self.origins)[..., None]
        each, fractions = cone_distance(local[0], local[1], local[2], list(self.shapes.T[..., None]))
        nearest = each[: self.cones].argmin(axis=0), np.arange(len(points))
        distance = each[nearest]
        for mass, blend in zip(each[self.cones :], self.blends.tolist(), strict=True):
            distance = smooth_union(distance, mass, blend)
        return distance, nearest[0] + fractions[nearest]

    def surface(self, origins: Floats, directions: Floats) -> Floats:
        """Return where rays (r, 3) that start inside first leave the surface."""
        steps = self._steps
        points = origins[:, None] + directions[:, None] * steps[:, None]
        distances = self.measure(points.reshape(-1, 3))[0].reshape(len(origins), -1)
        after, rays = np.maximum((distances > 0).argmax(axis=1), 1), np.arange(len(origins))
        inside, outside = np.minimum(distances[rays, after - 1], 0), np.maximum(distances[rays, after], 1e-9)
        travel = steps[after - 1] + (steps[after] - steps[after - 1]) * inside / (inside - outside)
        hits: Floats = origins + directions * travel[:, None]
        return hits

    def anchor(self, inside: Floats, outward: Floats) -> Floats:
        point: Floats = self.surface(inside[None], outward[None])[0]
        return point


def cone_distance(along: Floats, across: Floats, other: Floats, shape: Sequence[Any]) -> tuple[Floats, Floats]:
    """Return the distance to a cone from points in its frame, and the nearest fraction of its length.

    `shape` is a row of `SdfShapes.shapes`, as numbers or as arrays that broadcast with the points.
    """
    span, *radii = shape[:4]
    per_length = 1 / (span + 1e-9)
    wide, broad = across * across, other * other
    # The nearest section is not the one level with the point: it lies toward the thick end, by the
    # slope of the wall. Without this, a chain of tapered cones ripples.
    middle = [radius + change / 2 for radius, change in zip(radii, shape[4:], strict=True)]
    slopes = [shape[4 + axis] * per_length * (middle[0] / middle[axis]) ** 2 for axis in (1, 2)]
    fraction = wide * slopes[0] + broad * slopes[1]
    fraction /= np.sqrt(wide + broad + 1e-18)
    fraction += along
    fraction *= per_length
    fraction.clip(0, 1, out=fraction)
    here = [fraction * change + radius for radius, change in zip(radii, shape[4:], strict=True)]
    return ellipsoid_distance([np.square(along - fraction * span), wide, broad], here), fraction


def ellipsoid_distance(squares: Sequence[Floats], radii: Sequence[Any]) -> Floats:
    """Return the distance from the squares of three coordinates, which are overwritten."""
    level, steepness = np.full_like(squares[0], 1e-12), np.full_like(squares[0], 1e-12)
    for square, radius in zip(squares, radii, strict=True):
        radius = radius * radius
        square /= radius
        level += square
        square /= radius
        steepness += square
    level -= np.sqrt(level)
    level /= np.sqrt(steepness, out=steepness)
    return level


def smooth_union(one: Floats, other: Floats, width: float) -> Floats:
    """Return the union of two distances, with a fillet of the given width. Below 0, `other` is subtracted."""
    if width < 0:
        return -smooth_union(-one, other, -width)
    overlap = np.maximum(width - np.abs(one - other), 0)
    melted: Floats = np.minimum(one, other) - overlap * overlap * (0.25 / width)
    return melted
