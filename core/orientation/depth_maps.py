"""Draws points from the side, the top and the front, as the small pictures that the network reads."""

import numpy as np

from beastwright.core.vectors import Floats

PIXELS, POINTS = 32, 5000
VIEWS = (slice(0, 4), slice(4, 7), slice(7, 10))
"""These are each view's channels: the silhouette, the near and far depths, and from the side the gap between limbs."""
_STRETCH = 0.65  # At 1 each axis would fill the picture, and at 0 the proportions would be true.


def depth_maps(points: Floats, rotation: Floats) -> Floats:
    """Return the pictures (PIXELS, PIXELS, 10) of points (3, n), once they are rotated."""
    turned = rotation.astype(np.float32) @ points
    low, high = turned.min(axis=1), turned.max(axis=1)
    middle = (low + high) / 2
    middle[0] = turned[0].mean()
    reach = np.maximum(high - middle, middle - low) + 1e-6
    x, y, z = turned = (turned - middle[:, None]) / (reach**_STRETCH * reach.max() ** (1 - _STRETCH))[:, None]
    across, up, ahead = ((turned + 1) * (PIXELS / 2 - 1e-3)).astype(np.intp)
    views = (
        (up * PIXELS + ahead, (x, -x, -np.abs(x))),
        (across * PIXELS + ahead, (y, -y)),
        (up * PIXELS + across, (z, -z)),
    )
    maps = np.full((VIEWS[-1].stop, PIXELS * PIXELS), -np.inf, np.float32)
    for channels, (pixels, depths) in zip(VIEWS, views, strict=True):
        view = maps[channels]
        for picture, depth in zip(view[1:], depths, strict=True):
            np.maximum.at(picture, pixels, depth)
        view[0] = view[1] > -np.inf
    return np.where(maps > -np.inf, maps, np.float32(0)).T.reshape(PIXELS, PIXELS, -1)
