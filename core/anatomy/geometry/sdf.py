"""The signed distance to a chain's tube and ellipsoids. It is negative inside, and accurate near the surface."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np

from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.vectors import Floats

_RAY_STEPS = np.linspace(0, 1, 40) ** 2
# These are the columns of a cone's row. The first take a point to the cone's axis, its side axis and their normal.
_TO_LOCAL, _SPAN, _PER_SPAN = slice(0, 12), 12, 13
_SLOPES, _RADII, _CHANGES, _LOW, _HIGH = slice(14, 16), slice(16, 19), slice(19, 22), slice(22, 25), slice(25, 28)


@dataclass(frozen=True, eq=False)
class SdfShapes:
    """Holds tapered elliptical cones with round ends. The tube's come first, and an ellipsoid is a cone of length 0."""

    table: Floats
    """Each cone has a row."""
    blends: tuple[float, ...] = ()
    """Each ellipsoid has the width of its fillet."""

    @staticmethod
    def of(profile: SweptTube, masses: Sequence[Ellipsoid] = ()) -> "SdfShapes":
        return _with_masses(profile, tuple(masses)) if masses else _of_tube(profile)

    @staticmethod
    def joined(each: Sequence["SdfShapes"]) -> "SdfShapes":
        """Return the union of several sets of shapes, none of which may have ellipsoids."""
        return each[0] if len(each) == 1 else SdfShapes(np.concatenate([solids.table for solids in each]))

    @property
    def cones(self) -> int:
        return len(self.table) - len(self.blends)

    @property
    def boxes(self) -> tuple[Floats, Floats]:
        """Return the low and high corners (n, 3) of each shape's bounding box."""
        return self.table[:, _LOW], self.table[:, _HIGH]

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """Return the low and high corners (3,) of the box round all of the shapes."""
        return np.minimum.reduce(self.table[:, _LOW]), np.maximum.reduce(self.table[:, _HIGH])

    @cached_property
    def _steps(self) -> Floats:
        """Return the distances at which a ray is sampled. They span the bounding box, and are denser near the start."""
        low, high = self.bounds
        return math.dist(low.tolist(), high.tolist()) * _RAY_STEPS

    @cached_property
    def _operands(self) -> tuple[Floats, ...]:
        """Return the table's columns, shaped to broadcast against an array of cones by points."""
        to_local = self.table[:, _TO_LOCAL].reshape(-1, 3, 4).swapaxes(0, 1).reshape(-1, 4)
        columns = self.table.T.copy()[..., None]
        return to_local, *(columns[each] for each in (_SPAN, _PER_SPAN, _SLOPES, _RADII, _CHANGES))

    def distance(self, points: Floats) -> Floats:
        """Return the distance of each point (p, 3)."""
        each, cones = self._distance_to_each(points), self.cones
        distance: Floats = np.minimum.reduce(each[:cones])
        for row, blend in enumerate(self.blends, cones):
            distance = smooth_union(distance, each[row], blend)
        return distance

    def _distance_to_each(self, points: Floats) -> Floats:
        """Each cone is taken as the ellipsoid at its nearest section. The result is (n, p)."""
        to_local, span, per_span, slopes, radii, changes = self._operands
        homogeneous = np.empty((4, len(points)), np.float32)
        homogeneous[:3], homogeneous[3] = points.T, 1
        local = to_local.dot(homogeneous).reshape(3, len(self.table), len(points))
        along, sideways = local[0], local[1:]
        sideways *= sideways
        # The nearest section is not the one level with the point: it lies toward the thick end, by the
        # slope of the wall. Without this, a chain of tapered cones ripples.
        shifts, reach = sideways * slopes, sideways[0] + sideways[1]
        fraction = shifts[0] + shifts[1]
        reach += 1e-18
        fraction /= np.sqrt(reach, out=reach)
        fraction += along
        fraction *= per_span
        fraction.clip(0, 1, out=fraction)
        here = fraction * changes
        here += radii
        here *= here
        fraction *= span
        along -= fraction
        along *= along
        local /= here
        level = _sum_of_axes(local)
        local /= here
        steepness = _sum_of_axes(local)
        level -= np.sqrt(level, out=reach)
        level /= np.sqrt(steepness, out=steepness)
        return level

    def surface(self, origins: Floats, directions: Floats) -> Floats:
        """Return where rays (r, 3) that start inside first leave the surface."""
        steps = self._steps
        points = origins[:, None] + directions[:, None] * steps[:, None]
        distances = self.distance(points.reshape(-1, 3)).reshape(len(origins), -1)
        after, rays = np.maximum((distances > 0).argmax(axis=1), 1), np.arange(len(origins))
        before = after - 1
        inside, outside = np.minimum(distances[rays, before], 0), np.maximum(distances[rays, after], 1e-9)
        travel = steps[before] + (steps[after] - steps[before]) * inside / (inside - outside)
        hits: Floats = origins + directions * travel[:, None]
        return hits

    def anchor(self, inside: Floats, outward: Floats) -> Floats:
        """Return where one ray leaves the surface."""
        distances = self.distance(inside + outward * self._steps[:, None])
        after = max(int((distances > 0).argmax()), 1)
        (start, end), (first, last) = (each[after - 1 : after + 1].tolist() for each in (self._steps, distances))
        depth = min(first, 0)
        point: Floats = inside + outward * (start + (end - start) * depth / (depth - max(last, 1e-9)))
        return point


def _sum_of_axes(squares: Floats) -> Floats:
    """The sum is never quite 0, so it can be divided by."""
    total: Floats = squares[0] + 1e-12
    total += squares[1]
    total += squares[2]
    return total


@lru_cache(maxsize=128)
def _of_tube(tube: SweptTube) -> SdfShapes:
    return SdfShapes(np.array(list(_cones_of(tube)), np.float32))


@lru_cache(maxsize=32)
def _with_masses(tube: SweptTube, masses: tuple[Ellipsoid, ...]) -> SdfShapes:
    rows = [
        _cone(mass.centre.tolist(), mass.axis.tolist(), mass.side_axis.tolist(), 0.0, radii, radii)
        for mass in masses
        for radii in [mass.radii.tolist()]
    ]
    table = np.concatenate([_of_tube(tube).table, np.array(rows, np.float32)])
    return SdfShapes(table, tuple(float(mass.blend) for mass in masses))


def _cones_of(tube: SweptTube) -> Iterator[tuple[float, ...]]:
    points = tube.points.tolist()
    spans = [math.dist(start, end) for start, end in pairwise(points)]
    sides = [tube.side_axis.tolist()] * len(spans) if tube.side_axis.ndim == 1 else tube.side_axis.tolist()
    runs = list(accumulate(spans, initial=0.0))
    # Away from the ends, a flat section is swept as a fuller ellipsoid, which leaves no notch on a bend.
    radii = [
        ((min(width, depth) + min(abs(width - depth), run, runs[-1] - run) / 2) * tube.squash, width, depth)
        for run, (width, depth) in zip(runs, tube.radii.tolist(), strict=True)
    ]
    for index, (start, end) in enumerate(pairwise(points)):
        step = end[0] - start[0], end[1] - start[1], end[2] - start[2]
        yield _cone(start, step, sides[index], spans[index], radii[index], radii[index + 1])


def _cone(
    origin: Sequence[float],
    axis: Sequence[float],
    side: Sequence[float],
    span: float,
    first: Sequence[float],
    last: Sequence[float],
) -> tuple[float, ...]:
    """Return a cone's row. The radii at each end are along its axis, its side axis and their normal.

    A tube has so few cones that plain numbers are quicker than arrays.
    """
    hypot, (x, y, z), (ax, ay, az), (sx, sy, sz) = math.hypot, origin, axis, side
    size = hypot(ax, ay, az) + 1e-20
    ax, ay, az = ax / size, ay / size, az / size
    sx, sy, sz = sx + 1e-9, sy + 2e-9, sz + 3e-9  # This gives an answer when the side axis lies along the axis.
    lean = sx * ax + sy * ay + sz * az
    sx, sy, sz = sx - lean * ax, sy - lean * ay, sz - lean * az
    size = hypot(sx, sy, sz) + 1e-20
    sx, sy, sz = sx / size, sy / size, sz / size
    nx, ny, nz = ay * sz - az * sy, az * sx - ax * sz, ax * sy - ay * sx
    (a, s, n), (a2, s2, n2), per_span = first, last, 1 / (span + 1e-9)
    x2, y2, z2 = x + ax * span, y + ay * span, z + az * span
    rx, ry, rz = hypot(ax * a, sx * s, nx * n), hypot(ay * a, sy * s, ny * n), hypot(az * a, sz * s, nz * n)
    rx2, ry2, rz2 = hypot(ax * a2, sx * s2, nx * n2), hypot(ay * a2, sy * s2, ny * n2), hypot(az * a2, sz * s2, nz * n2)
    return (
        ax, ay, az, -(ax * x + ay * y + az * z),
        sx, sy, sz, -(sx * x + sy * y + sz * z),
        nx, ny, nz, -(nx * x + ny * y + nz * z),
        span, per_span,
        (s2 - s) * per_span * ((a + a2) / (s + s2 + 1e-20)) ** 2,
        (n2 - n) * per_span * ((a + a2) / (n + n2 + 1e-20)) ** 2,
        a, s, n,
        a2 - a, s2 - s, n2 - n,
        min(x - rx, x2 - rx2), min(y - ry, y2 - ry2), min(z - rz, z2 - rz2),
        max(x + rx, x2 + rx2), max(y + ry, y2 + ry2), max(z + rz, z2 + rz2),
    )  # fmt: skip


def smooth_union(one: Floats, other: Floats, width: float) -> Floats:
    """Return the union of two distances, with a fillet of the given width. Below 0, `other` is subtracted."""
    if width < 0:
        return -smooth_union(-one, other, -width)
    overlap = np.maximum(width - np.abs(one - other), 0)
    melted: Floats = np.minimum(one, other) - overlap * overlap * (0.25 / width)
    return melted
