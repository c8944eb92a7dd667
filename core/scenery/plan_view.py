"""Measures points as they are seen from above."""

from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, cross, length, unit

_SECTORS = 24
_TURNS = np.linspace(0, 2 * np.pi, 2 * _SECTORS, endpoint=False)
_WAYS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


def plan_axes(up: Floats) -> Floats:
    """Return two level axes (2, 3), which make a right-handed frame with `up`."""
    first = unit(cross(up, np.eye(3)[np.abs(up).argmin()]))
    return np.array([first, cross(up, first)])


def signed_area(polygon: Floats) -> float:
    x, y = polygon.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


class Outline(NamedTuple):
    reaches: Floats
    """This is how far the points reach in each of a ring of directions."""
    area: float
    """This is the area of the convex hull."""
    convexity: float
    """This much of the hull is left when the bays in its edge are taken out. Holes do not count."""

    @classmethod
    def of(cls, points: Floats) -> "Outline":
        centred = points - points.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
        scales = np.sqrt(variances.clip(1e-12))
        rounded = centred @ axes / scales
        hull = signed_area(rounded[(_WAYS @ rounded.T).argmax(axis=1)])
        sectors = ((np.arctan2(rounded[:, 1], rounded[:, 0]) / (2 * np.pi) + 0.5) * _SECTORS).astype(int) % _SECTORS
        radii = np.zeros(_SECTORS)
        np.maximum.at(radii, sectors, length(rounded))
        filled = np.pi * float(np.mean(radii**2))
        return cls((_WAYS @ points.T).max(axis=1), hull * float(scales.prod()), filled / max(hull, 1e-12))

    @property
    def length(self) -> float:
        return float((self.reaches[:_SECTORS] + self.reaches[_SECTORS:]).max())

    @property
    def width(self) -> float:
        return float((self.reaches[:_SECTORS] + self.reaches[_SECTORS:]).min())

    def beyond(self, point: Floats) -> float:
        """Return how far a point is outside the hull, which is negative inside."""
        return float((_WAYS @ point - self.reaches).max())
