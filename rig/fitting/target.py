"""A mesh as a fit needs it: upright, without its scenery, and sampled."""

from typing import NamedTuple

import numpy as np

from beastwright.core.genetics.schema import GENES
from beastwright.core.mesh_asset.import_options import UNITS, ImportOptions, Orientation
from beastwright.core.orientation.orient import orient
from beastwright.core.scenery.piece import PieceSummary
from beastwright.core.scenery.scenery import Scenery
from beastwright.core.skin.decimate import decimate
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.fitting.extremities import Extremity, extremities_of
from beastwright.rig.fitting.silhouettes import Silhouettes
from beastwright.rig.fitting.surface import OuterSurface, lopsidedness, outside_of

_DRAWN = 16_000  # The mesh is decimated to this many triangles.
_SYMMETRIC = 0.02
_USUAL_SIZES = 0.1, 30.0  # These are in metres.


class Target(NamedTuple):
    """It is in the surface's units. Its lowest point is at y = 0, and the middle of its box is over the origin."""

    surface: OuterSurface
    extremities: list[Extremity]
    silhouettes: Silhouettes
    symmetric: bool


class Subject(NamedTuple):
    """A subject is a target, with what was decided about its mesh on the way."""

    target: Target
    orientation: Orientation
    pieces: tuple[PieceSummary, ...]


def subject_of(scenery: Scenery, options: ImportOptions) -> Subject:
    """If no unit is given, the first one that gives a plausible size for an animal is used."""
    body, welded = scenery.body, scenery.body.welded()
    orientation = orient(body.positions, body.faces, options, scenery.up)
    used, faces = np.unique(welded.faces, return_inverse=True)
    positions = body.positions[welded.firsts[used]] @ orientation.matrix.T
    side = float(np.ptp(positions, axis=0).max())
    sizes = [side * metres for name, metres in UNITS.items() if options.unit in (None, name)]
    usual = (size for size in sizes if options.unit or _USUAL_SIZES[0] <= size <= _USUAL_SIZES[1])
    positions *= next(usual, GENES["size"].default) / side
    return Subject(upright_target(positions, faces.reshape(-1, 3)), orientation, tuple(scenery.summaries()))


def upright_target(positions: Floats, faces: Ints) -> Target:
    """The mesh is in metres, with +Y up and facing +Z."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    positions = positions - np.array([low[0] + high[0], 2 * low[1], low[2] + high[2]]) / 2
    positions, faces = decimate(positions, faces, _DRAWN)
    surface, solid = outside_of(positions, faces)
    silhouettes = Silhouettes.of(positions / surface.unit, faces)
    return Target(surface, extremities_of(solid), silhouettes, lopsidedness(surface) < _SYMMETRIC)
