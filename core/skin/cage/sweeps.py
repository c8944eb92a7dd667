"""Lays rings along the centre line of a chain, or of several that continue each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.skin.cage.builder import CENTRE, COLUMNS, FITTED, OWNER, POSITION, tube_rows
from beastwright.core.skin.cage.topology import tube_topology
from beastwright.core.vectors import LEFT, Floats, Ints, cross, dot, length, perpendicular_to, unit

# A table of nodes has the columns of a table of vertices, and then these.
_RADII, _SIDE, _CUP, _SPACING = slice(COLUMNS, COLUMNS + 2), slice(COLUMNS + 2, COLUMNS + 5), COLUMNS + 5, COLUMNS + 6
_HINGED = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_SAMPLES = 5  # The centre line is measured at this many points for each step of a tube.
_BURIED = 0.85  # A continuing chain's points are left out within this fraction of its parent's radius.
_TURNING = 0.85  # Rings turn over about this many radii at a bend, so that they do not cross.
DOME_LATITUDE = 0.75
"""A cap closes a round end from this many radians."""


@dataclass(frozen=True, eq=False)
class Stations:
    """These are places along a centre line, with all that a ring needs."""

    nodes: Floats
    tangents: Floats

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: slice | Ints | list[int]) -> "Stations":
        return Stations(self.nodes[rows], self.tangents[rows])

    @property
    def centres(self) -> Floats:
        return self.nodes[:, POSITION]

    @property
    def radii(self) -> Floats:
        return np.asarray(np.sqrt(self.nodes[:, _RADII].prod(axis=1)))

    @property
    def owners(self) -> Ints:
        return self.nodes[:, OWNER].astype(int)

    def widen(self, solids: SdfShapes) -> None:
        """Enlarge rings to the surface of a shape that covers them, as a fish's body covers its neck."""
        rows = np.flatnonzero(solids.measure(self.centres)[0] < 0)
        if len(rows):
            side = perpendicular_to(self.nodes[rows, _SIDE], self.tangents[rows])
            rays = np.stack([side, cross(self.tangents[rows], side)], axis=1)
            origins = np.tile(np.repeat(self.centres[rows], 2, axis=0), (2, 1))
            reaches = length(solids.surface(origins, np.array([rays, -rays]).reshape(-1, 3)) - origins)
            self.nodes[rows, _RADII] = np.maximum(self.nodes[rows, _RADII], reaches.reshape(2, -1, 2).min(axis=0))

    def dome(self, end: int, sides: int, bulge: float) -> tuple["Stations", Floats]:
        """Return the stations that round off the first (0) or last (-1) end, in order, and the dome's height."""
        count = max(round(DOME_LATITUDE * sides / (2 * np.pi)), 1)
        tapering = self[[end, -2 if end else 1]]
        if np.ptp(tapering.radii) > length(tapering.centres[0] - tapering.centres[1]) and bulge < 0.5:
            count = 0  # It is already closing, and a dome would stand on it like a lid.
        latitudes = DOME_LATITUDE * np.arange(1, count + 1)[:: 1 if end else -1, None] / max(count, 1)
        height = self.tangents[end] * self.nodes[end, _RADII].min() * (bulge if end else -bulge)
        dome = self[np.full(count, end)]
        dome.nodes[:, POSITION] += height * np.sin(latitudes)
        dome.nodes[:, _RADII] *= np.cos(latitudes)
        return dome, height

    def rings(self, counts: Sequence[int], seam: Floats | None) -> Floats:
        """Return the rows of every ring. The last starts toward `seam`, or with None all start on the midline."""
        topology = tube_topology(tuple(counts), None, None) if len(counts) > 1 else None
        ring, turns = (topology.rings, topology.turns) if topology else (0, np.arange(counts[0]) / counts[0])
        tangents, radii = self.tangents, self.nodes[:, _RADII]
        first = unit(cross(LEFT, tangents)) if seam is None else _transported(seam, tangents)
        side = perpendicular_to(self.nodes[:, _SIDE], tangents)
        other = cross(tangents, side)
        cosine, sine = dot(first, side)[:, None], dot(first, other)[:, None]
        angles = (2 * np.pi * turns + np.arctan2(sine, cosine)[ring, 0])[:, None]
        across = np.cos(angles)
        rows: Floats = self.nodes[ring + 0 * turns.astype(int), :COLUMNS]
        rows[:, POSITION] += (side * radii[:, :1])[ring] * across + (other * radii[:, 1:])[ring] * np.sin(angles)
        if self.nodes[0, _CUP]:
            rows[:, POSITION] += (other * radii[:, :1] * self.nodes[0, _CUP])[ring] * (across**2 - 0.5)
        return rows


def joined(*each: Stations) -> Stations:
    return Stations(np.concatenate([one.nodes for one in each]), np.concatenate([one.tangents for one in each]))


def _transported(last: Floats, tangents: Floats) -> Floats:
    """Carry a direction back along a line without twisting it."""
    x, y, z = last.tolist()
    found = []
    for u, v, w in tangents[::-1].tolist():
        along = x * u + y * v + z * w
        x, y, z = x - along * u + 1e-9, y - along * v + 2e-9, z - along * w
        size = (x * x + y * y + z * z) ** 0.5
        x, y, z = x / size, y / size, z / size
        found.append((x, y, z))
    return np.array(found[::-1])


def nodes_of(body: Body, owner: int, tube: SweptTube | None = None) -> Floats:
    """Return a table for a chain's own tube, or for a batch of tubes that grow from it."""
    chain = body.chains[owner]
    profile = tube or chain.profile
    nodes = np.zeros((*profile.points.shape[:-1], _SPACING + 1))
    nodes[..., :COLUMNS] = tube_rows(body, profile, owner)
    nodes[..., _RADII], nodes[..., _SIDE], nodes[..., _CUP] = profile.radii, profile.side_axis, profile.cup
    nodes[..., FITTED] = bool(chain.blend and not tube)
    steps = profile.points.shape[-2] - 1
    bending = 0 if tube or chain.role in _HINGED else 2 * len(chain.bones)
    nodes[..., _SPACING] = length(np.diff(profile.points, axis=-2)).sum(axis=-1)[..., None] / max(bending, 0.7 * steps)
    return nodes


def continued(nodes: Floats, following: Floats) -> Floats:
    """Join a second table to the end of the first. It starts where it leaves the first one's round end."""
    centre, radii = nodes[-1, POSITION], nodes[-1, _RADII]
    reach = float(radii.min())
    following = _subdivided(following, 2)
    distances = length(following[:, POSITION] - centre) / reach
    following = following[min(int((np.maximum.accumulate(distances) < _BURIED).sum()), len(following) - 1) :]
    lead = np.tile(following[0], (2, 1))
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
    return _sampled(nodes, np.arange((len(nodes) - 1) * steps + 1) / steps)


def _sampled(nodes: Floats, at: Floats) -> Floats:
    before = np.minimum(at.astype(int), len(nodes) - 2)
    rows: Floats = nodes[before] + (nodes[before + 1] - nodes[before]) * (at - before)[:, None]
    rows[:, OWNER:COLUMNS] = nodes[before + (at - before > 0.5), OWNER:COLUMNS]
    return rows


class Sweep:
    """A sweep is a finely sampled centre line."""

    def __init__(self, nodes: Floats, hinges: Floats | None = None, heading: Floats | None = None) -> None:
        """There are rings at and beside each of the `hinges`. The last ring faces along `heading`."""
        self._nodes, self._hinges, self._heading = _subdivided(nodes, _SAMPLES), hinges, heading
        self.centres, self.radii = self._nodes[:, POSITION], np.sqrt(self._nodes[:, _RADII].prod(axis=1))
        self.owners = self._nodes[:, OWNER].astype(int)

    @cached_property
    def _steps(self) -> Floats:
        return np.diff(self.centres, axis=0)

    @cached_property
    def _run(self) -> Floats:
        return np.concatenate([[0], length(self._steps).cumsum()])

    @property
    def span(self) -> float:
        return float(self._run[-1])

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
            marks[1:1] = np.unique(hinges[hinges > start]).tolist()
        slant = np.hypot(np.diff(run), np.diff(radii))
        count = np.concatenate([[0], (2 * slant / (spacing[1:] + spacing[:-1]) + 1e-9).cumsum()])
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
        at = np.interp([*wanted, ends[-1]], count, np.arange(len(run)))
        nodes, places = _sampled(self._nodes, at), np.interp(at, np.arange(len(run)), run)
        widths = _TURNING * np.maximum(nodes[:, _RADII][:, 1:], 0.7 * nodes[:, _RADII][:, :1])
        widths = np.maximum(widths, 0.3 * np.gradient(places)[:, None])
        nearness = np.exp(-0.5 * (((run[1:] + run[:-1]) / 2 - places[:, None]) / widths) ** 2)
        tangents = unit(nearness @ self._steps)
        if self._heading is not None:
            turned = np.exp(-0.5 * ((run[-1] - places[:, None]) / widths) ** 2)
            tangents = unit(tangents + turned * (self._heading - tangents[-1]))
        return Stations(nodes, tangents), at.round().astype(int)


def hinges_of(chain: Chain) -> Floats | None:
    return chain.joints[1:-1] if chain.role in _HINGED else None
