"""Finds contours and creases in a picture of normals and depths, and inks them at an even width."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from beastwright.core.vectors import smoothstep

Plane = NDArray[np.float32]

_STEP = 0.002, 0.014  # A contour fades in over these steps in depth, as fractions of the creature's size.
_BEND = 0.2, 0.6  # A seam fades in over these changes of the normal.
_CURVATURE = 25.0, 110.0  # A crease fades in over these curvatures, in radians for each length of the creature.
_OUTLINE, _CONTOUR, _SEAM, _CREASE = 1.7, 1.1, 0.85, 0.9  # A stroke of less than 0.5 is not solid.
_SPREAD, _FUR_BLUR, _CREASE_BLUR = 0.4, 1.6, 0.9  # These are standard deviations, in line widths.
_PIXEL_VARIANCE = 0.15  # Averaging samples into pixels has already blurred an edge by this much.
_REACH = 3.0  # A blur ends at this many standard deviations.


def line_margin(width: float) -> int:
    """Return how many pixels away a tile's lines depend on."""
    return math.ceil(_REACH * width * (_SPREAD + max(_FUR_BLUR, _CREASE_BLUR) + 1)) + 4


def line_art(form: Plane, covered: NDArray[np.bool_], scale: int, width: float, pixel: float) -> Image.Image:
    """Return the ink's coverage, with a pixel for every `scale` samples each way.

    `form` is the smooth skin's normals and depths, and `covered` also has its fur. Lines are `width` pixels wide,
    and a pixel is `pixel` times the creature's size.
    """
    *normals, depths = (np.ascontiguousarray(form[..., channel]) for channel in range(4))
    skin = depths > 0
    outside = skin
    if (covered & ~skin).any():
        fur = _blurred(_reduced(covered.astype(np.float32), scale), _FUR_BLUR * width)
        outside = skin | (np.asarray(Image.fromarray(fur).resize(skin.shape[::-1], Image.Resampling.BILINEAR)) > 0.5)
    across = _reduced(_edges(normals, depths, outside), scale) * scale
    down = _reduced(_edges([each.T for each in normals], depths.T, outside.T).T, scale) * scale
    near_edges = _stroked(across, down, width) + 4 * _blurred(_reduced((~skin).astype(np.float32), scale), width)
    right, up = (_reduced(each, scale) for each in normals[:2])
    creases = _creases(right, up, _CREASE_BLUR * width, pixel) * _CREASE * (1 - 4 * near_edges).clip(0, 1)
    spread = _SPREAD * width
    strength = _stroked(across + creases[0], down + creases[1], spread)
    ink = ((strength - 0.5) * max(1.6 * spread, 1.3) + 0.5).clip(0, 1)
    return Image.fromarray(np.round(255 * ink).astype(np.uint8))


def _edges(normals: list[Plane], depths: Plane, outside: NDArray[np.bool_]) -> Plane:
    """Return the strength of the edges that rows cross. Each is shared between the samples on its two sides."""
    skin = (depths[:, 1:] > 0) & (depths[:, :-1] > 0)
    steps, bends = np.abs(np.diff(depths)), np.sqrt(sum(np.diff(each) ** 2 for each in normals))
    strength = np.maximum(_CONTOUR * _jumps(steps, *_STEP), _SEAM * _jumps(bends, *_BEND)) * skin
    strength[outside[:, 1:] != outside[:, :-1]] = _OUTLINE
    padded = np.pad(strength, ((0, 0), (1, 1)))
    shared: Plane = (padded[:, 1:] + padded[:, :-1]) / 2
    return shared


def _jumps(changes: Plane, low: float, high: float) -> Plane:
    """A change counts only by how much it exceeds those beside it, so that a steep slope is no edge."""
    padded = np.pad(changes, ((0, 0), (1, 1)))
    jumps: Plane = ((changes - np.maximum(padded[:, 2:], padded[:, :-2]) - low) / (high - low)).clip(0, 1)
    return jumps


def _creases(right: Plane, up: Plane, blur: float, pixel: float) -> Plane:
    """Return the strength (2, height, width) of the valleys that rows cross, and that columns cross."""
    (right_y, right_x), (down_y, down_x) = np.gradient(_blurred(right, blur)), np.gradient(-_blurred(up, blur))
    mean, skew, shear = (right_x + down_y) / 2, (right_x - down_y) / 2, (right_y + down_x) / 2
    concavity = np.hypot(skew, shear) - mean
    strength = smoothstep(*_CURVATURE, concavity / pixel)
    peaks = [(concavity > np.roll(concavity, 1, axis)) & (concavity >= np.roll(concavity, -1, axis)) for axis in (1, 0)]
    return np.stack([strength * peak for peak in peaks]).astype(np.float32)


def _stroked(across: Plane, down: Plane, spread: float) -> Plane:
    """Blur edges into strokes that peak at their strength, whichever way they run."""
    peak = math.sqrt(2 * math.pi * (spread**2 + _PIXEL_VARIANCE))
    return np.asarray(np.hypot(_blurred(across, spread), _blurred(down, spread)) * peak, np.float32)


def _blurred(values: Plane, spread: float) -> Plane:
    return gaussian_filter(values, spread, truncate=_REACH)


def _reduced(values: Plane, scale: int) -> Plane:
    return np.asarray(Image.fromarray(np.ascontiguousarray(values, np.float32)).reduce(scale))
