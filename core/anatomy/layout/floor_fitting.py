"""Shrinks a sac, a horn or any other fixed part that would hang from a walker down to the floor."""

import numpy as np

from beastwright.core.anatomy.geometry.primitives import Membrane, Ornament
from beastwright.core.anatomy.geometry.transform import Transform
from beastwright.core.anatomy.sockets import Growth, Socket
from beastwright.core.vectors import cross, perpendicular_to, unit

_FURTHEST_DROP = 0.5  # A part hangs by at most this fraction of its socket's height, since a walk lowers the body.
_SMALLEST = 0.2
_UPWARD = 0.5  # A part keeps its size if the sine of its socket's slope is more than this.


def clear_of_floor(grown: Growth, socket: Socket) -> Growth:
    height = float(socket.origin[1])
    if socket.outward[1] > _UPWARD or height <= 0:
        return grown
    shapes = [*grown.ornaments, *(each for chain in grown.chains for each in (chain.profile, *chain.ornaments))]
    lows = [*map(_lowest, shapes), *(float(mass.centre[1] - mass.radii.max()) for mass in grown.masses)]
    if (drop := height - min(lows, default=height)) <= _FURTHEST_DROP * height:
        return grown
    scale = max(_FURTHEST_DROP * height / drop, _SMALLEST)
    return grown.moved(Transform(offset=(1 - scale) * socket.origin, scale=scale))


def _lowest(shape: Ornament) -> float:
    if isinstance(shape, Membrane):
        return float(shape.ribs[..., 1].min())
    along = unit(np.gradient(shape.points, axis=-2))
    across = perpendicular_to(np.broadcast_to(shape.side_axis, along.shape), along)
    rings = np.hypot(across[..., 1] * shape.radii[..., 0], cross(along, across)[..., 1] * shape.radii[..., 1])
    caps = np.abs(along[..., 1]) * shape.radii.min(axis=-1) * shape.caps
    return float((shape.points[..., 1] - np.maximum(rings, caps)).min())
