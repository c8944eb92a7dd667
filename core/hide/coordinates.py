"""Gives each vertex of a cage a place in the rows of a covering. Rows follow the loops, and are sized by girth."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.axis import girth_of
from beastwright.core.skin.cage.builder import OWNER, POSITION
from beastwright.core.skin.mesh import component_labels, triangulated
from beastwright.core.triangles import gather
from beastwright.core.vectors import Floats, Ints, cross, length, unit

_SCALE = 0.125  # A scale on the torso is this fraction of its girth wide. On a limb it shrinks with the root of girth.
_SHORTEST = 0.3  # Toward a thin tip, rows stop getting shorter at this fraction of the torso's.
_HEADWARD = (ChainType.SPINE, ChainType.NECK, ChainType.HEAD)  # A tube with one of these runs toward the head.


class Coordinates(NamedTuple):
    across: Floats
    """It counts scales from the back of a tube to its underside, on either side."""
    along: Floats
    """It counts rows toward the tail, or toward the tip of a limb."""
    regular: Floats
    """It is 0 where one tube meets another or closes, so that rows cannot continue, and otherwise 1."""
    scale: Floats
    """This is the width of a scale, in metres."""
    flow: Floats
    """These unit vectors (v, 3) point where `along` grows."""
    turn: Floats
    """It runs from 0 on the back of a tube to 1 underneath."""
    ring: Floats
    """It counts the rings of a tube."""
    tubes: Ints
    """Each vertex has the number of its tube."""


def coordinates_of(body: Body, cage: Quads, grain: float) -> Coordinates:
    quads, count = cage.quads, len(cage.table)
    places, corners = np.abs(cage.uvs[..., 0]) + 1j * cage.uvs[..., 1], cage.table[:, POSITION].take(quads, axis=0)
    own = np.zeros(count, complex)
    own[quads[::-1]] = places[::-1]  # A vertex on the rim of a hole has its place on the host, which comes first.
    broken = (np.abs(own[quads] - places) > 1e-6).any(axis=1)
    whole = np.flatnonzero(~broken)
    tubes = component_labels(triangulated(quads[whole]), count)

    diagonals = corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]
    first, second = cage.uvs[:, 2] - cage.uvs[:, 0], cage.uvs[:, 3] - cage.uvs[:, 1]
    flat = first[:, :1] * second[:, 1:] - first[:, 1:] * second[:, :1]
    flat = flat / (flat**2 + 1e-12)
    girths = length((diagonals[0] * second[:, 1:] - diagonals[1] * first[:, 1:]) * flat) / (2 * np.pi)
    onward = (diagonals[1] * first[:, :1] - diagonals[0] * second[:, :1]) * flat
    areas, tube_of = length(cross(*diagonals)) * np.where(broken, 1e-3, 1) + 1e-30, tubes[quads[:, 2]]
    usual, torso = (
        np.bincount(tube_of, areas * girths, count) / (np.bincount(tube_of, areas, count) + 1e-30),
        girth_of(body),
    )
    usual[tubes[quads[0, 2]]] = torso
    columns = np.maximum(np.pi * np.sqrt(usual / torso) / (_SCALE * grain), 3)
    widths = np.maximum(np.pi * girths / columns[tube_of], _SHORTEST * _SCALE * grain * np.sqrt(usual[tube_of] * torso))

    roles = np.array([chain.role in _HEADWARD for chain in body.chains])[
        cage.table[: cage.skin_vertices, OWNER].astype(int)
    ]
    ways = np.where(np.bincount(tubes[: cage.skin_vertices], roles, count) > 0, -1.0, 1.0)[tube_of, None]
    rises = (
        (np.roll(cage.uvs[..., 1], -1, axis=1) - cage.uvs[..., 1]) * ways * (length(onward) / (widths + 1e-30))[:, None]
    )
    along = _integrated(quads, rises, np.where(broken, 1e-3, 1)[:, None] * np.where(np.abs(rises) < 1e-9, 6, 1), count)
    sums = gather(
        quads.ravel(), np.column_stack([unit(onward) * ways, widths, broken, 1 + 0 * widths]).repeat(4, axis=0), count
    )
    turn = np.minimum(2 * own.real, 1)
    return Coordinates(
        turn * columns[tubes],
        along,
        1.0 * (sums[:, 4] == 0),
        sums[:, 3] / sums[:, 5],
        unit(sums[:, :3]),
        turn,
        own.imag,
        tubes,
    )


def _integrated(quads: Ints, rises: Floats, weights: Floats, count: int) -> Floats:
    """Return the values at the vertices whose differences along each face's edges are nearest to `rises` (f, 4)."""
    ends = np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1).ravel()
    roots = np.sqrt(weights).ravel()
    steps = sparse.csr_array(
        (np.outer(roots, (-1, 1)).ravel(), ends, np.arange(0, len(ends) + 1, 2)), (quads.size, count)
    )
    system = sparse.csc_array(steps.T @ steps + 1e-9 * sparse.eye_array(count))
    solver = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return np.asarray(solver.solve(steps.T @ (roots * rises.ravel())))
