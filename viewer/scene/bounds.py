"""The outline and the contact shadow of a cloud of points."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats, unit
from beastwright.viewer.scene.model import FLOOR_REACH

_CONTACT_PIXELS = 56
_GRID = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T
_DIRECTIONS = unit(_GRID[np.gcd.reduce(_GRID, axis=1) == 1].astype(np.float32))[:49]  # The others are their opposites.


def outline_of(points: Floats) -> Floats:
    reaches = _DIRECTIONS @ points.T
    outermost: Floats = points[sorted({*reaches.argmax(axis=1).tolist(), *reaches.argmin(axis=1).tolist()})]
    return outermost.astype(float)


def contact_of(points: Floats, touching: bool = True) -> NDArray[np.uint8]:
    """Return a soft shadow under the body and, with `touching`, a tight dark one wherever it meets the floor."""
    rows, columns = (
        ((points.T[[2, 0]] / FLOOR_REACH + 1) * _CONTACT_PIXELS / 2).astype(int).clip(0, _CONTACT_PIXELS - 1)
    )
    cells, shade = rows * _CONTACT_PIXELS + columns, np.zeros((_CONTACT_PIXELS, _CONTACT_PIXELS))
    for below, blur, strength in ((1.0, 3.2, 0.42), (0.3, 1.8, 0.25), (0.02, 0.8, 0.6 * touching)):
        covered = np.zeros(shade.size)
        covered[cells[points[:, 1] < below]] = strength
        shade += _blurring(blur) @ covered.reshape(shade.shape) @ _blurring(blur)
    return (255 * np.minimum(shade, 1)).astype(np.uint8)


@cache
def _blurring(pixels: float) -> Floats:
    offsets = np.subtract.outer(np.arange(_CONTACT_PIXELS), np.arange(_CONTACT_PIXELS)) / pixels
    return np.asarray(np.exp(-0.5 * np.minimum(offsets**2, 100)) / (pixels * np.sqrt(2 * np.pi)))
