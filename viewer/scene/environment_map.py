"""Paints the surroundings of a lighting set-up in high dynamic range, and prefilters them for image-based light.

A picture is in Lambert's equal-area projection, with the zenith in its middle and the viewer toward +z.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import UP, Floats, cross, smoothstep, unit
from beastwright.viewer.scene.lighting import Lighting

SIDE = 48
ROUGHNESSES = (0.2, 0.35, 0.5, 0.65, 0.8)
"""There is a picture for the reflections of each of these, and then one of the irradiance."""
_SOFTBOX = 0.42, 0.55  # The fill lamp is a panel whose half width and half height have these tangents.
_CLOUDS = 0.55  # The sky's brightness varies by this fraction.
_HORIZON = 0.05
_BATCHES = 32  # A batch of directions fits in the processor's cache.


class EnvironmentMap(NamedTuple):
    levels: NDArray[np.float32]
    """These (levels, SIDE, SIDE, 4) are in linear RGB."""
    harmonics: Floats
    """This matrix (4, 4) takes a normal and 1 to the irradiance, by spherical harmonics of the first order."""


@cache
def environment_map(lighting: Lighting) -> EnvironmentMap:
    z, x = np.meshgrid(*2 * [np.linspace(-1, 1, SIDE)], indexing="ij")
    squared = np.minimum(x * x + z * z, 1).ravel()
    level = 2 * np.sqrt(1 - squared)
    directions = np.column_stack([x.ravel() * level, 1 - 2 * squared, z.ravel() * level]).astype(np.float32)
    seen = directions[squared < 1]
    picture = np.column_stack([_radiance(lighting, seen), np.ones(len(seen))]).astype(np.float32)
    sources, radiances = np.ascontiguousarray(seen[::2].T), np.ascontiguousarray(picture[::2])
    filtered = _filtered(directions, sources, radiances)
    harmonics = picture.T @ np.column_stack([2 * seen, np.ones(len(seen))]) / len(seen)
    return EnvironmentMap((filtered / filtered[..., 3:]).reshape(-1, SIDE, SIDE, 4), harmonics)


def _filtered(directions: Floats, sources: Floats, radiances: Floats) -> NDArray[np.float32]:
    """Sums the radiances (n, 4) of the sources (3, n) under each GGX lobe about each direction (m, 3).

    The lobe of a roughness of 1 is the cosine itself. The steps are few and large, because after each one the render
    thread has to wait for Python's lock.
    """
    slopes = (np.array([*ROUGHNESSES, 1], np.float32)[:, None, None] ** 4 - 1) / 2
    lobes, sums = np.empty((len(slopes), len(directions) // _BATCHES, len(radiances)), np.float32), []
    for batch in np.split(directions, _BATCHES):
        cosines = np.maximum(batch @ sources, 0)
        np.multiply(cosines, slopes, out=lobes)
        lobes += slopes + 1
        lobes *= lobes
        sums.append(np.divide(cosines, lobes, out=lobes) @ radiances)
    return np.hstack(sums)


def _radiance(lighting: Lighting, directions: Floats) -> Floats:
    """The sky is patchy, and glows along the horizon under the key lamp. The ground is darkest straight down."""
    (x, y, z), key = directions.T[..., None], lighting.key
    clouds = np.sin(5 * x + 3 * np.sin(4 * z)) * np.sin(6 * y + 2 * z)
    glow = np.exp(-6 * np.abs(y)) * np.maximum(directions @ key.direction(0), 0)[:, None] ** 2
    sky = np.array(lighting.sky) * (1 + _CLOUDS * clouds) + 0.3 * glow * key.colour
    ground = np.array(lighting.ground) * (1.3 + 0.6 * y)
    toward = lighting.fill.direction(0)
    side = unit(cross(UP, toward))
    offsets = np.abs(directions @ np.array([side, cross(toward, side)]).T) / _SOFTBOX
    panel = smoothstep(0.1, -0.1, offsets.max(axis=1) - directions @ toward)[:, None]
    fill = 0.3 * panel / panel.mean() * lighting.fill.colour
    return np.asarray(ground + (sky - ground) * smoothstep(-_HORIZON, _HORIZON, y) + fill)
