"""The outline and the contact shadow of a cloud of points."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats, unit
from beastwright.viewer.scene.model import FLOOR_REACH

_CONTACT_PIXELS = 56
_DIRECTIONS = unit(np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T.astype(np.float32))


def outline_of(points: Floats) -> Floats:
    outermost: Floats = points[np.unique((_DIRECTIONS @ points.T).argmax(axis=1))]
    return outermost.astype(float)


def contact_of(points: Floats, touching: bool = True) -> NDArray[np.uint8]:
    """Return a soft shadow under the body and, with `touching`, a tight dark one wherever it meets the floor."""
    cells = ((points[:, [2, 0]] / FLOOR_REACH + 1) * _CONTACT_PIXELS / 2).astype(int).clip(0, _CONTACT_PIXELS - 1)
    pixels = np.arange(_CONTACT_PIXELS)
    shade = np.zeros((_CONTACT_PIXELS, _CONTACT_PIXELS))
    for below, blur, strength in ((1.0, 3.2, 0.42), (0.3, 1.8, 0.25), (0.02, 0.8, 0.6 * touching)):
        covered = np.zeros_like(shade)
        covered[tuple(cells[points[:, 1] < below].T)] = 1
        kernel = np.exp(-0.5 * ((pixels[:, None] - pixels) / blur) ** 2) / (blur * np.sqrt(2 * np.pi))
        shade += strength * (kernel @ covered @ kernel)
    return (255 * np.minimum(shade, 1)).astype(np.uint8)
