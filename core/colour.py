"""Colour spaces: genes are OKLCH, mixing is in OKLab, meshes hold linear RGB and pictures sRGB."""

import math

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats

# These are Björn Ottosson's OKLab matrices.
_LAB_TO_CONES = np.array([[1, 0.3963378, 0.2158038], [1, -0.1055613, -0.0638542], [1, -0.0894842, -1.2914855]])
_CONES_TO_RGB = np.array(
    [
        [4.0767417, -3.3077116, 0.2309699],
        [-1.268438, 2.6097574, -0.3413194],
        [-0.0041961, -0.7034186, 1.7076147],
    ]
)


def from_oklch(lightness: float, chroma: float, hue: float) -> Floats:
    return np.array([lightness, chroma * math.cos(hue), chroma * math.sin(hue)])


def to_oklch(oklab: Floats) -> tuple[float, float, float]:
    lightness, a, b = oklab.tolist()
    return lightness, math.hypot(a, b), math.atan2(b, a) % math.tau


def to_oklab(linear: Floats) -> Floats:
    oklab: Floats = np.cbrt(linear @ np.linalg.inv(_CONES_TO_RGB).T) @ np.linalg.inv(_LAB_TO_CONES).T
    return oklab


def linear_rgb(oklab: Floats) -> Floats:
    cones = oklab @ _LAB_TO_CONES.T
    rgb: Floats = np.clip((cones * cones * cones) @ _CONES_TO_RGB.T, 0, 1)
    return rgb


def to_srgb(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055)


def from_srgb(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_bytes(fractions: Floats) -> NDArray[np.uint8]:
    return (255 * fractions + 0.5).clip(0, 255).astype(np.uint8)
