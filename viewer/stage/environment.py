"""Computes a stage's camera, its daylight, and the noise texture of its ground and clouds."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import to_srgb
from beastwright.core.stage.ground_mesh import HORIZON
from beastwright.core.stage.stage import ASPECT, Light, View
from beastwright.core.vectors import UP, Floats, cross, smoothstep, unit
from beastwright.viewer.scene.camera import Camera

_LOW_SUN = (3.5, 2.0, 0.85), (0.06, 0.2, 0.46), (0.95, 0.7, 0.46)  # sunlight, zenith and horizon
_HIGH_SUN = (2.3, 2.12, 1.8), (0.09, 0.29, 0.72), (0.68, 0.78, 0.88)
_GRAIN_SIDE = 256


def camera_of(view: View, size: float, aspect: float) -> Camera:
    """In a viewport of any shape, the camera sees everything that a render will show."""
    depths = view.distance / 60, view.distance + 1.6 * HORIZON * size
    spread = view.spread / min(aspect, ASPECT)
    return Camera(view.yaw, view.pitch, view.distance, (view.x, view.y, view.z), spread=spread, depths=depths)


def toward_sun(light: Light) -> Floats:
    level = math.cos(light.height)
    return np.array([level * math.sin(light.turn), math.sin(light.height), level * math.cos(light.turn)])


def daylight(light: Light, size: float) -> dict[str, Any]:
    fraction = smoothstep(0.05, 0.75, light.height)
    sunlight, zenith, horizon = np.array(_LOW_SUN) * (1 - fraction) + np.array(_HIGH_SUN) * fraction
    haze = (0.03 + 1.3 * light.haze**2) / size
    return {"sun": toward_sun(light), "sunlight": sunlight, "zenith": zenith, "horizon": horizon, "haze": haze}


def shadow_matrix(light: Light, centre: Floats, radius: float, depth: float) -> Floats:
    toward = toward_sun(light)
    side = unit(cross(UP, toward))
    axes = np.array([side / radius, cross(toward, side) / radius, -toward / depth])
    return np.vstack([np.column_stack([axes, -axes @ centre]), (0, 0, 0, 1)])


@cache
def grain() -> NDArray[np.uint8]:
    """Returns tiling noise as sRGB and alpha. It is fine in the red channel, and cloudy in the green and blue."""
    steps = np.fft.fftfreq(_GRAIN_SIDE) * _GRAIN_SIDE
    rates = np.hypot(steps, steps[:, None])
    spectra = np.fft.fft2(np.random.default_rng(3).normal(size=(4, _GRAIN_SIDE, _GRAIN_SIDE)))
    falloff = np.maximum(rates, 4) ** np.reshape([0.7, 1.6, 1.2, 1], (4, 1, 1))
    layers = np.fft.ifft2(spectra * (rates > 0) / falloff).real
    layers = (0.5 + 0.13 * layers / layers.std(axis=(1, 2), keepdims=True)).clip(0, 1)
    return np.ascontiguousarray((255 * to_srgb(layers)).round().astype(np.uint8).transpose(1, 2, 0))
