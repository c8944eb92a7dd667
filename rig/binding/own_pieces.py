"""Recognises the creature's own skin, feathers, teeth and claws in a sculpt that was made over them.

These pieces overlap, so the nearest surface is often a neighbour's, which follows other bones.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import component_labels
from beastwright.core.vectors import Floats, Ints, length

_ALIKE = 0.15  # The corners of two boxes are within this fraction of their diagonal, which allows for subdivision.
_SHELL = 0.4  # A shell's diagonal is less than this fraction of the whole skin's.


class SharedPieces(NamedTuple):
    of_skin: Ints
    """Each vertex of the skin has the number of its piece."""
    of_mesh: Ints
    """Each point of the mesh has the number of the skin's piece that has the same box as its own, or else -1."""
    on_shell: NDArray[np.bool_]
    """These points are on small pieces."""


def shared_pieces(skin: Floats, skin_faces: Ints, points: Floats, faces: Ints) -> SharedPieces:
    theirs, ours = component_labels(skin_faces, len(skin)), component_labels(faces, len(points))
    known, wanted = _boxes(skin, theirs), _boxes(points, ours)
    gaps, nearest = map(np.asarray, KDTree(known).query(wanted))
    diagonals = length(known[:, 3:] - known[:, :3])[nearest]
    small = diagonals < _SHELL * length(np.ptp(skin, axis=0))
    return SharedPieces(theirs, np.where(gaps < _ALIKE * diagonals, nearest, -1)[ours], small[ours])


def _boxes(points: Floats, pieces: Ints) -> Floats:
    order = pieces.argsort(kind="stable")
    starts = np.unique(pieces[order], return_index=True)[1]
    return np.hstack([each.reduceat(points[order], starts) for each in (np.minimum, np.maximum)])
