"""Lays rings along the centre line of a chain, or of several that continue each other."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.skin.cage.builder import CENTRE, COLUMNS, FITTED, OWNER, POSITION, tube_rows
from beastwright.core.skin.cage.topology import circle, differences
from beastwright.core.vectors import Floats, Ints, cross, length, perpendicular_to, unit

# A table of nodes has the columns of a table of vertices, and then these.
_RADII, _SIDE, _CUP, _SPACING = slice(COLUMNS, COLUMNS + 2), slice(COLUMNS + 2, COLUMNS + 5), COLUMNS + 5, COLUMNS + 6
_HINGED = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_SAMPLES = 5  # The centre line is measured at this many points for each step of a tube.
_BURIED = 0.85  # A continuing chain's points are left out within this fraction of its parent's radius.
_TURNING = 0.85  # Rings turn over about this many radii at a bend, so that they do not cross.
DOME_LATITUDE = 0.75
"""A cap closes a round end from this many radians."""


class Stations:
    """These are places along a centre line, with all that a ring needs."""

    def __init__(self, nodes: Floats, tangents: Floats) -> None:
        self.nodes, self.tangents = nodes, tangents

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: slice | Ints | list[int]) -> "Stations":
        return Stations(self.nodes[rows], self.tangents[rows])

    @property
    def centres(self) -> Floats:
        return self.nodes[:, POSITION]

    @property
    def radii(self) -> Floats:
        return _radii(self.nodes)

    def widen(self, solids: SdfShapes) -> None:
        """Enlarge rings to the surface of a shape that covers them, as a fish's body covers its neck."""
        rows = np.flatnonzero(solids.distance(self.centres) < 0)
        if len(rows):
            side = perpendicular_to(self.nodes[rows, _SIDE], self.tangents[rows])
            rays = np.stack([side, cross(self.tangents[rows], side)], axis=1)
            origins = np.tile(np.repeat(self.centres[rows], 2, axis=0), (2, 1))
            reaches = length(solids.surface(origins, np.array([rays, -rays]).reshape(-1, 3)) - origins)
            self.nodes[rows, _RADII] = np.maximum(self.nodes[rows, _RADII], reaches.reshape(2, -1, 2).min(axis=0))

    def dome(self, end: int, sides: int, bulge: float) -> tuple["Stations", Floats]:
        """Return the stations that round off the first (0) or last (-1) end, in order, and the dome's height."""
        count = max(round(DOME_LATITUDE * sides / (2 * np.pi)), 1)
        node, beside = self.nodes[end].tolist(), self.nodes[-2 if end else 1].tolist()
        tapering = abs(math.sqrt(math.prod(node[_RADII])) - math.sqrt(math.prod(beside[_RADII])))
        if tapering > math.dist(node[POSITION], beside[POSITION]) and bulge < 0.5:
            count = 0  # It is already closing, and a dome would stand on it like a lid.
        latitudes = np.arange(1, count + 1)[:: 1 if end else -1, None] * (DOME_LATITUDE / max(count, 1))
        height = self.tangents[end] * (min(node[_RADII]) * (bulge if end else -bulge))
        dome = Stations(self.nodes[end, None].repeat(count, axis=0), self.tangents[end, None].repeat(count, axis=0))
        dome.nodes[:, POSITION] += height * np.sin(latitudes)
        dome.nodes[:, _RADII] *= np.cos(latitudes)
        return dome, height

    def rings(self, counts: Sequence[int], seam: Floats | None) -> Floats:
        """Return the rows of every ring. The last starts toward `seam`, or with None all start on the midline."""
        starts, axes = self._frames(seam)
        turns = np.concatenate([circle(count) for count in counts]) * starts.repeat(counts)
        rows: Floats = self.nodes[:, :COLUMNS].repeat(counts, axis=0)
        across, deep = axes.repeat(counts, axis=1)
        rows[:, POSITION] += across * turns.real[:, None] + deep * turns.imag[:, None]
        if cup := self.nodes[0, _CUP]:
            ratios = (cup * self.nodes[:, _RADII.start] / self.nodes[:, _RADII.start + 1]).repeat(counts)
            rows[:, POSITION] += deep * (ratios * (turns.real**2 - 0.5))[:, None]
        return rows

    def _frames(self, seam: Floats | None) -> tuple[Floats, Floats]:
        """Return where each ring starts, as a complex number of size 1, and its two half axes (2, rings, 3).

        The seam is carried back along the line without twisting. A few dozen rings are quickest as plain numbers.
        """
        x, y, z = (0.0, 0.0, 0.0) if seam is None else seam.tolist()
        starts, axes = list[float](), list[float]()
        sections = self.nodes[::-1, _RADII.start : _SIDE.stop].tolist()
        for (u, v, w), (wide, deep, a, b, c) in zip(self.tangents[::-1].tolist(), sections, strict=True):
            along = x * u + y * v + z * w
            x, y, z = (0.0, -w, v) if seam is None else (x - along * u + 1e-9, y - along * v + 2e-9, z - along * w)
            size = math.hypot(x, y, z) + 1e-20
            x, y, z = x / size, y / size, z / size
            a, b, c = a + 1e-9, b + 2e-9, c + 3e-9
            along = a * u + b * v + c * w
            a, b, c = a - along * u, b - along * v, c - along * w
            size = math.hypot(a, b, c) + 1e-20
            a, b, c = a / size, b / size, c / size
            d, e, f = v * c - w * b, w * a - u * c, u * b - v * a
            starts.append(math.atan2(x * d + y * e + z * f, x * a + y * b + z * c))
            axes += (wide * a, wide * b, wide * c, deep * d, deep * e, deep * f)
        return np.exp(1j * np.array(starts[::-1])), np.array(axes).reshape(-1, 2, 3)[::-1].swapaxes(0, 1)


def joined(*each: Stations) -> Stations:
    return Stations(np.concatenate([one.nodes for one in each]), np.concatenate([one.tangents for one in each]))


def _radii(nodes: Floats) -> Floats:
    return np.sqrt(nodes[:, _RADII.start] * nodes[:, _RADII.start + 1])


def nodes_of(body: Body, owner: int, tube: SweptTube | None = None) -> Floats:
    """Return a table for a chain's own tube, or for a batch of tubes that grow from it."""
    chain = body.chains[owner]
    profile = tube or chain.profile
    nodes = tube_rows(body, profile, owner, _SPACING + 1)
    nodes[..., _RADII], nodes[..., _SIDE], nodes[..., _CUP] = profile.radii, profile.side_axis, profile.cup
    nodes[..., FITTED] = bool(chain.blend and not tube)
    steps = profile.points.shape[-2] - 1
    bending = 0 if tube or chain.role in _HINGED else 2 * len(chain.bones)
    spans = length(profile.points[..., 1:, :] - profile.points[..., :-1, :])
    nodes[..., _SPACING] = spans.sum(axis=-1, keepdims=True) / max(bending, 0.7 * steps)
    return nodes


def continued(nodes: Floats, following: Floats) -> Floats:
    """Join a second table to the end of the first. It starts where it leaves the first one's round end."""
    centre, radii = nodes[-1, POSITION], nodes[-1, _RADII]
    reach = float(radii.min())
    following = _subdivided(following, 2)
    distances = length(following[:, POSITION] - centre) / reach
    following = following[min(int((np.maximum.accumulate(distances) < _BURIED).sum()), len(following) - 1) :]
    lead = following[:1].repeat(2, axis=0)
    lead[:, POSITION] = lead[:, CENTRE] = centre + np.outer((0.4, 0.75), following[0, POSITION] - centre)
    lead[0, OWNER:COLUMNS] = nodes[-1, OWNER:COLUMNS]
    following = np.concatenate([lead, following])
    distances = length(following[:, POSITION] - centre) / reach
    covering = np.outer(np.sqrt(1 - np.minimum(np.maximum.accumulate(distances), 1) ** 2), radii)
    following[:, _RADII] = np.maximum(following[:, _RADII], covering)
    return np.concatenate([nodes, following])


def stations_at(nodes: Floats, at: Floats) -> Stations:
    """Return stations at these fractional rows of a table, on a line that is nearly straight."""
    rows = _sampled(nodes, at)
    steps = unit(rows[1:, POSITION] - rows[:-1, POSITION])
    return Stations(rows, unit(np.concatenate([steps[:1], steps[1:] + steps[:-1], steps[-1:]])))


def _subdivided(nodes: Floats, steps: int) -> Floats:
    return _mixed(nodes, *_subdivision(len(nodes), steps))


@lru_cache(maxsize=256)
def _subdivision(count: int, steps: int) -> tuple[Ints, Ints, Floats, Ints]:
    return _places(count, np.arange((count - 1) * steps + 1) / steps)


def _sampled(nodes: Floats, at: Floats) -> Floats:
    return _mixed(nodes, *_places(len(nodes), at))


def _places(count: int, at: Floats) -> tuple[Ints, Ints, Floats, Ints]:
    """Return the rows before and after each of these fractional rows, how far it is between them, and the nearer."""
    before = np.minimum(at.astype(int), count - 2)
    fractions = at - before
    return before, before + 1, fractions[:, None], before + (fractions > 0.5)


def _mixed(nodes: Floats, before: Ints, after: Ints, fractions: Floats, nearest: Ints) -> Floats:
    rows = nodes.take(before, axis=0)
    rows += (nodes.take(after, axis=0) - rows) * fractions
    rows[:, OWNER:COLUMNS] = nodes[:, OWNER:COLUMNS].take(nearest, axis=0)
    return rows


class Sweep:
    """A sweep is a finely sampled centre line."""

    def __init__(self, nodes: Floats, hinges: Floats | None = None, heading: Floats | None = None) -> None:
        """There are rings at and beside each of the `hinges`. The last ring faces along `heading`."""
        self._nodes, self._hinges, self._heading = _subdivided(nodes, _SAMPLES), hinges, heading
        self.centres, self.radii = self._nodes[:, POSITION].copy(), _radii(self._nodes)
        self.owners, self._steps = self._nodes[:, OWNER].astype(int), self.centres[1:] - self.centres[:-1]
        self._spans, self._run = length(self._steps), np.zeros(len(self.radii))
        self._spans.cumsum(out=self._run[1:])
        self.span = float(self._run[-1])

    def stations(self, start: int, spacing: Floats) -> tuple[Stations, Ints]:
        """Place rings from one sample to the end. `spacing` has the widest gap for each sample.

        Also returns the nearest sample to each ring.
        """
        run, radii = self._run, self.radii
        spacing = np.minimum(spacing, self._nodes[:, _SPACING])
        marks = [start, len(run) - 1]
        if self._hinges is not None and len(self._hinges):
            hinges = length(self.centres - self._hinges[:, None]).argmin(axis=1)
            beyond = np.maximum(np.abs(run - run[hinges, None]).min(axis=0) - 0.7 * radii, 0)
            spacing = np.minimum(spacing, 0.85 * radii + 1.2 * beyond)
            marks[1:1] = sorted({hinge for hinge in hinges.tolist() if hinge > start})
        slant, count = np.hypot(self._spans, radii[1:] - radii[:-1]), np.zeros(len(run))
        (2 * slant / (spacing[1:] + spacing[:-1]) + 1e-9).cumsum(out=count[1:])
        ends = count[marks].tolist()
        ends = [
            ends[0],
            *(end for before, end in pairwise(ends[:-1]) if min(end - before, ends[-1] - end) > 0.6),
            ends[-1],
        ]
        wanted = [
            low + (high - low) * i / n
            for low, high in pairwise(ends)
            for n in [max(round(high - low), 1)]
            for i in range(n)
        ]
        samples = np.arange(len(run), dtype=float)
        at = np.interp(np.array([*wanted, ends[-1]]), count, samples)
        nodes, places = _sampled(self._nodes, at), np.interp(at, samples, run)
        widths = _TURNING * np.maximum(nodes[:, _RADII.start + 1], 0.7 * nodes[:, _RADII.start])
        widths = np.maximum(widths, 0.3 * (differences(len(at)) @ places))[:, None]
        nearness = np.exp(np.maximum(-0.5 * (((run[1:] + run[:-1]) / 2 - places[:, None]) / widths) ** 2, -200))
        tangents = unit(nearness @ self._steps)
        if self._heading is not None:
            turned = np.exp(-0.5 * ((run[-1] - places[:, None]) / widths) ** 2)
            tangents = unit(tangents + turned * (self._heading - tangents[-1]))
        return Stations(nodes, tangents), at.round().astype(int)


def hinges_of(chain: Chain) -> Floats | None:
    return chain.joints[1:-1] if chain.role in _HINGED else None
