"""Estimates a mesh's up and forward axes from its shape alone."""

import math

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.mesh_asset.import_options import Axes, ImportOptions
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.mesh import sample_surface
from beastwright.core.vectors import MIRROR, Floats, Ints, dot, unit

_CONVENTIONS = Axes("+y", "+z"), Axes("+z", "-y")  # These are the conventions of glTF and Blender.
_ODDNESS, _UNCONVENTIONAL, _TOPPLING = 3.0, 1.2, 2.0
_MOST_LOPSIDED, _MOST_PENALTY = 1.6, 3.5  # These are multiples of the best candidate's value.
_FEATURES = 1500  # At this many triangles a face still shows, but surface detail does not.


def likely_axes(positions: Floats, faces: Ints, options: ImportOptions) -> dict[Axes, float]:
    """Return the plausible axes, each with a penalty factor.

    An animal's left mirrors its right, its weight is over its feet, and it has more features in front than behind.
    """
    points = sample_surface(positions, faces, 3000)
    middle = points.mean(axis=0)
    points -= middle
    tree, (corners, sharpness) = KDTree(points), _corners(positions - middle, faces)
    misses = [np.mean(tree.query(points * np.roll(MIRROR, i))[0]) / (points[:, i].std() + 1e-9) for i in range(3)]
    penalties, lopsided = {}, {axes: misses[int(np.abs(axes.matrix[0]).argmax())] for axes in options.candidates()}
    for axes in (axes for axes, cost in lopsided.items() if cost <= _MOST_LOPSIDED * min(lopsided.values())):
        (_, heights, ahead), (_, corner_heights, corners_ahead) = axes.matrix @ points.T, axes.matrix @ corners.T
        feet, knees = (heights.min() + fraction * np.ptp(heights) for fraction in (0.08, 0.25))
        standing, upper = ahead[heights <= feet], ahead[heights >= knees]
        features = np.average(corners_ahead, weights=sharpness * (corner_heights >= knees) + 1e-9)
        penalties[axes] = (
            (1 + _ODDNESS * axes.oddness)
            * (1 if axes in _CONVENTIONS else _UNCONVENTIONAL)
            * (_TOPPLING if max(standing.min(), -standing.max()) > 0.05 * np.ptp(ahead) else 1)
            * math.exp(-0.5 * np.clip((features - upper.mean()) / (upper.std() + 1e-9), -0.9, 0.9))
        )
    return {axes: penalty for axes, penalty in penalties.items() if penalty <= _MOST_PENALTY * min(penalties.values())}


def _corners(positions: Floats, faces: Ints) -> tuple[Floats, Floats]:
    """Return the vertices of a decimated copy, and the angle defect at each."""
    positions, faces = decimate(positions, faces, _FEATURES)
    corners = positions[faces]
    onward, back = (unit(np.roll(corners, step, axis=1) - corners) for step in (-1, 1))
    angles = np.bincount(faces.ravel(), np.arccos(dot(onward, back).clip(-1, 1)).ravel(), len(positions))
    return positions, np.abs(2 * np.pi - angles).clip(0, 2)
