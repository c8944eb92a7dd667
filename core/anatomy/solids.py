"""A chain's flesh and masses as a signed distance: negative inside, and about true near the surface."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from beastwright.core.anatomy.forms import Mass, Tube
from beastwright.core.vectors import LEFT, Floats, cross, length, square_to, unit


@dataclass(frozen=True, eq=False)
class Solids:
    """Tapered elliptical cones with round ends. The flesh comes first; a mass is a cone of no length."""

    origins: Floats
    """(n, 3)"""
    frames: Floats
    """(n, 3, 3): rows along, across, and square to both."""
    shapes: Floats
    """(n, 7): the length, the three radii at the start, and their change by the end."""
    blends: Floats
    """(masses,)"""

    @classmethod
    def of(cls, flesh: Tube, masses: Sequence[Mass] = (), thinnest: float = 0.0) -> Self:
        """No radius is let below `thinnest`."""
        steps = np.diff(flesh.points, axis=0)
        run, least = np.append(0, length(steps).cumsum()), flesh.radii.min(axis=1)
        # Away from the ends, a flat section is swept as a fuller ellipsoid, which leaves no notch on a bend.
        lengthwise = np.minimum(flesh.radii.mean(axis=1), least + 0.5 * np.minimum(run, run[-1] - run))
        radii = np.column_stack([lengthwise, flesh.radii])
        mass_radii = [mass.radii for mass in masses]
        starts = np.maximum(np.vstack([radii[:-1], *mass_radii]), thinnest)
        ends = np.maximum(np.vstack([radii[1:], *mass_radii]), thinnest)
        along = unit(np.vstack([steps, *(mass.axis for mass in masses)]))
        across = square_to(np.vstack([np.tile(flesh.across, (len(steps), 1)), *(LEFT for _ in masses)]), along)
        lengths = np.concatenate([length(steps), np.zeros(len(masses))])
        return cls(
            np.vstack([flesh.points[:-1], *(mass.centre for mass in masses)]).astype(np.float32),
            np.stack([along, across, cross(along, across)], axis=1).astype(np.float32),
            np.column_stack([lengths, starts, ends - starts]).astype(np.float32),
            np.array([mass.blend for mass in masses]),
        )

    @classmethod
    def joined(cls, each: Sequence[Self]) -> Self:
        """The plain union of several that have no masses."""
        return cls(*(np.concatenate([getattr(solids, field.name) for solids in each]) for field in fields(cls)))

    @property
    def cones(self) -> int:
        return len(self.origins) - len(self.blends)

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """The low and high corners (n, 3) of a box around each solid."""
        tips = self.origins + self.frames[:, 0] * self.shapes[:, :1]
        first = length((self.frames * self.shapes[:, 1:4, None]).swapaxes(1, 2))
        last = length((self.frames * (self.shapes[:, 1:4] + self.shapes[:, 4:])[..., None]).swapaxes(1, 2))
        return np.minimum(self.origins - first, tips - last), np.maximum(self.origins + first, tips + last)

    @cached_property
    def _steps(self) -> Floats:
        """Distances to sample a ray at: as far as the surface can be, and finer near the start."""
        low, high = self.boxes
        return float(length(high.max(axis=0) - low.min(axis=0))) * np.linspace(0, 1, 40) ** 2

    def measure(self, points: Floats) -> tuple[Floats, Floats]:
        """For points (p, 3): the distance, and the nearest place on the flesh, counted in cones."""
        frames = self.frames.swapaxes(0, 1)
        local = (frames.reshape(-1, 3) @ points.T.astype(np.float32)).reshape(3, -1, len(points))
        local -= np.einsum("aij,ij->ai", frames, self.origins)[..., None]
        each, shares = cone_distance(local[0], local[1], local[2], list(self.shapes.T[..., None]))
        nearest = each[: self.cones].argmin(axis=0), np.arange(len(points))
        distance = each[nearest]
        for mass, blend in zip(each[self.cones :], self.blends.tolist(), strict=True):
            distance = melt(distance, mass, blend)
        return distance, nearest[0] + shares[nearest]

    def surface(self, origins: Floats, directions: Floats) -> Floats:
        """Where rays (r, 3) that start inside first leave the surface."""
        steps = self._steps
        points = origins[:, None] + directions[:, None] * steps[:, None]
        distances = self.measure(points.reshape(-1, 3))[0].reshape(len(origins), -1)
        after, rays = np.maximum((distances > 0).argmax(axis=1), 1), np.arange(len(origins))
        inside, outside = np.minimum(distances[rays, after - 1], 0), np.maximum(distances[rays, after], 1e-9)
        travel = steps[after - 1] + (steps[after] - steps[after - 1]) * inside / (inside - outside)
        hits: Floats = origins + directions * travel[:, None]
        return hits

    def anchor(self, inside: Floats, outward: Floats) -> Floats:
        """`surface` for a single ray."""
        point: Floats = self.surface(inside[None], outward[None])[0]
        return point


def cone_distance(along: Floats, across: Floats, other: Floats, shape: Sequence[Any]) -> tuple[Floats, Floats]:
    """Distance to a cone from points in its frame, and the share of its length that each lies beside.

    `shape` is a row of `Solids.shapes`, as numbers or as arrays that broadcast with the points.
    """
    span, *radii = shape[:4]
    per_length = 1 / (span + 1e-9)
    wide, broad = across * across, other * other
    # The nearest section is not the one level with the point: it lies toward the thick end, by the
    # slope of the wall. Without this, a chain of tapered cones ripples.
    middle = [radius + change / 2 for radius, change in zip(radii, shape[4:], strict=True)]
    slopes = [shape[4 + axis] * per_length * (middle[0] / middle[axis]) ** 2 for axis in (1, 2)]
    share = wide * slopes[0] + broad * slopes[1]
    share /= np.sqrt(wide + broad + 1e-18)
    share += along
    share *= per_length
    share.clip(0, 1, out=share)
    here = [share * change + radius for radius, change in zip(radii, shape[4:], strict=True)]
    return ellipsoid_distance([np.square(along - share * span), wide, broad], here), share


def ellipsoid_distance(squares: Sequence[Floats], radii: Sequence[Any]) -> Floats:
    """From the squares of three coordinates, which it overwrites."""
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


def melt(one: Floats, other: Floats, width: float) -> Floats:
    """The union of two distances, with a fillet of the given width. Below 0, `other` is carved out of `one`."""
    if width < 0:
        return -melt(-one, other, -width)
    overlap = np.maximum(width - np.abs(one - other), 0)
    melted: Floats = np.minimum(one, other) - overlap * overlap * (0.25 / width)
    return melted
