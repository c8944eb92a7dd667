"""Which part of a model is under the mouse."""

import numpy as np

from beastwright.core.vectors import Floats, length
from beastwright.viewer.camera import Camera
from beastwright.viewer.model import Model

_NEAR_MISS = 8  # pixels, so that a thin horn or tail need not be hit exactly


def part_at(model: Model, camera: Camera, size: tuple[int, int], pixel: Floats) -> str | None:
    """The key of the nearest part that covers `pixel` (2,), in a view of `size`."""
    surface = model.surface
    points = surface.vertices[:, :3]
    seen = camera.pixels(points, size) - pixel
    corners, following = seen[surface.faces], seen[np.roll(surface.faces, -1, axis=1)]
    areas = corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]
    hits = np.flatnonzero((areas <= 0).all(axis=1) & (areas.sum(axis=1) < 0))
    if len(hits):
        weights = np.roll(areas[hits], -1, axis=1) / areas[hits].sum(axis=1, keepdims=True)
        front = (weights * (points[surface.faces[hits]] @ camera.axes[2])).sum(axis=1).argmax()
        vertex = surface.faces[hits[front], weights[front].argmax()]
    else:
        vertex = length(seen).argmin()
        if length(seen[vertex]) > _NEAR_MISS:
            return None
    return model.parts[surface.parts[vertex]]
