"""Collects the vertices and faces of a cage while it is being built."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.skin.cage.topology import KITE_LEAN, CapSize, QuadGrid, cap_filling, tube_topology
from beastwright.core.vectors import Floats, Ints

# These are the columns of a table of vertices. Those from OWNER on are whole numbers, and are never interpolated.
POSITION, CENTRE, UNDERSIDE, SKIN_NORMAL = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 12)
"""`CENTRE` is the middle of the vertex's ring, and decides which bone the whole ring follows."""
EXTREMITY, TINTING = 12, 13
SHARE = 14
"""The vertex follows the chain `OTHER` by this fraction, and `OWNER` by the rest."""
RELAXED, FITTED, INFLATED = 15, 16, 17
"""It is smoothed, projected onto the distance field, and moved out to allow for subdivision, by these fractions."""
LEEWAY = 18
"""After the first subdivision, it may move this far to undo a fold."""
LID_TRAVEL = 19
"""A vertex of an eyelid moves up by this many radians as the eye shuts."""
LID_UNWOUND = slice(20, 22)
"""If its loop winds round to a stalk, it first goes these many radians left and up from the line of sight."""
OWNER, OTHER, PART, MATERIAL, TINT, FIBRE, REGION = range(22, 29)
COLUMNS = 29
VECTOR_XS = [0, 3, 6, 9, 20]


class FaceRegion(IntEnum):
    """These mark the vertices that morph targets are shaped around."""

    NONE = 0
    LIP_EDGE = 1
    """The upper and the lower lip each have a row of these."""
    INNER_LIP = 2
    CAVITY = 3
    NOSTRIL = 4
    LID = 5


class Surface(IntEnum):
    """Each has a material of its own in an export."""

    SKIN = 0
    EYES = 1
    MOUTH = 2
    HORN = 3


class Rings(NamedTuple):
    rows: Floats
    """These are the vertices of each ring in turn, and then those inside the cap."""
    counts: list[int]
    cap: CapSize | None = None

    @property
    def first(self) -> Floats:
        return self.rows[: self.counts[0]]

    @property
    def last(self) -> Floats:
        return self.rows[: sum(self.counts)][-self.counts[-1] :]

    def then(self, other: "Rings") -> "Rings":
        return Rings(np.concatenate([self.rows, other.rows]), self.counts + other.counts, other.cap)

    def capped(self, inside: Floats, cap: CapSize) -> "Rings":
        return self.then(Rings(inside, [], cap))


@dataclass(eq=False)
class Patch:
    """A patch is the faces of one tube."""

    quads: Ints
    uvs: Floats
    """These are in the units of `TubeTopology.uvs`."""
    islands: Ints
    on_midline: bool
    grids: Sequence[QuadGrid] = ()
    """Their vertices are numbered as in the builder, and their faces as in this patch."""
    centres: Floats | None = None
    beside_midline: Ints = field(init=False)
    surfaces: Ints = field(init=False)
    kept: Ints = field(init=False)
    cost: Floats = field(init=False)
    """This is what it costs to cut each face out for a limb."""

    def __post_init__(self) -> None:
        self.kept, self.cost = np.ones(len(self.quads), bool), np.zeros(len(self.quads))
        self.surfaces = np.full(len(self.quads), Surface.SKIN.value)


class CageBuilder:
    def __init__(self, body: Body) -> None:
        self.body, self.halved = body, body.symmetric
        """Only the left half of a symmetric body is built."""
        self.table, self.count = np.empty((4096, COLUMNS)), 0
        self.patches: list[Patch] = []
        self.densities: list[float] = []
        """Each UV island has a texel density, against that of the torso."""
        self.shells: list[tuple[SweptTube, int]] = []
        """These are eyeballs, teeth and tongues that were placed on the skin, each with the index of its chain."""

    @property
    def positions(self) -> Floats:
        return self.table[: self.count, POSITION]

    def add_vertices(self, rows: Floats) -> Ints:
        start, self.count = self.count, self.count + len(rows)
        if self.count > len(self.table):
            self.table = np.concatenate([self.table, np.empty((self.count, COLUMNS))])
        self.table[start : self.count] = rows
        return np.arange(start, self.count)

    def centres_of(self, patch: Patch) -> Floats:
        """Return the centres of a patch's faces, as they were when first asked for."""
        if patch.centres is None:
            corners = soa.corners(self.positions, patch.quads)
            patch.centres = corners.sum(axis=0).T / 4
            patch.beside_midline = np.abs(corners[:, 0]).min(axis=0) < 1e-6 * np.abs(patch.centres[:, 0])
        return patch.centres

    def add_island(self, density: float = 1.0) -> int:
        self.densities.append(density)
        return len(self.densities) - 1

    def add_tube(
        self,
        loop: Ints | None,
        rows: Floats,
        counts: Sequence[int],
        caps: tuple[CapSize | None, CapSize | None],
        islands: Sequence[int],
        on_midline: bool,
    ) -> tuple[Patch, Ints]:
        """Add rings, which continue from a `loop` if there is one. Returns the patch and all of its vertices.

        `rows` has the new rings and then the insides of the caps. `islands` has one for each new ring.
        """
        if loop is not None:
            counts, islands = (len(loop), *counts), (islands[0], *islands)
        topology = tube_topology(tuple(counts), *caps)
        vertices = self.add_vertices(rows)
        vertices = vertices if loop is None else np.concatenate([loop, vertices])
        if topology.kite_tips.size:
            tips, ahead = vertices[topology.kite_tips]
            self.table[tips, POSITION] += KITE_LEAN * (self.table[ahead, POSITION] - self.table[tips, POSITION])
        grids = [QuadGrid(vertices.take(own), faces, uvs, wraps) for own, faces, uvs, wraps in topology.grids]
        quads = vertices.take(topology.quads)
        patch = Patch(quads, topology.uvs, np.array(islands).take(topology.later_rings), on_midline, grids)
        self.patches.append(patch)
        return patch, vertices


def filled_cap(ring: Floats, size: CapSize, bulge: Floats | None = None, latitude: float = 0.0) -> Floats:
    """Return the rows inside a cap. It is a dome of height `bulge` (3,), on which the ring is at `latitude`."""
    matrix, squared = cap_filling(size)
    rows: Floats = matrix @ ring
    rows[:, OWNER:] = ring[0, OWNER:]
    if bulge is not None:
        rows[:, POSITION] += (np.sqrt(1 - squared * math.cos(latitude) ** 2) - math.sin(latitude))[:, None] * bulge
    return rows


def tube_rows(body: Body, tube: SweptTube, owner: int, columns: int = COLUMNS) -> Floats:
    """Return a row for each point of a tube, or of a batch of them. Any further `columns` are left at 0."""
    rows = np.zeros((*tube.points.shape[:-1], columns))
    rows[..., POSITION] = rows[..., CENTRE] = tube.points
    if tube.underside is not None:
        rows[..., UNDERSIDE] = tube.underside
    if tube.skin_normal is not None:
        rows[..., SKIN_NORMAL] = tube.skin_normal
    rows[..., EXTREMITY], rows[..., TINTING] = tube.extremity, tube.tinting
    rows[..., MATERIAL] = tube.material if isinstance(tube.material, tuple) else int(tube.material)
    rows[..., PART], rows[..., FIBRE] = body.part_numbers(tube.part, body.chains[owner]), int(tube.fibre)
    rows[..., INFLATED], rows[..., OWNER : OTHER + 1], rows[..., TINT] = 1, owner, int(tube.tint)
    return rows


def middle_of(points: Floats) -> Floats:
    """This is several times quicker than `mean` on a ring."""
    middle: Floats = np.add.reduce(points) / len(points)
    return middle
