"""Curves and gene helpers that all parts share. Lengths here are in torso lengths."""

import math
from collections.abc import Callable, Sequence
from typing import overload

import numpy as np

from beastwright.core.anatomy.geometry.primitives import Ornament
from beastwright.core.anatomy.geometry.transform import MIRRORING
from beastwright.core.genes.part import Part
from beastwright.core.vectors import Floats

FLOOR_GAP = 0.02
"""Parts that should not touch the floor stay this far above it."""


@overload
def lerp(start: float, end: float, fraction: float) -> float: ...  # type: ignore[overload-overlap]
@overload
def lerp(start: Floats | float, end: Floats | float, fraction: Floats | float) -> Floats: ...
def lerp(start: Floats | float, end: Floats | float, fraction: Floats | float) -> Floats | float:
    return start + (end - start) * fraction


def section(part: Part) -> Floats:
    return np.array([part["width"], part["breadth"]])


def lengths(segments: Sequence[Part]) -> Floats:
    return np.array([segment["length"] for segment in segments])


def mean_length(segments: Sequence[Part]) -> float:
    return sum([segment["length"] for segment in segments]) / len(segments)


def section_factors(segments: Sequence[Part], joints: Floats, at: Floats) -> Floats:
    """Interpolate the width and breadth genes (len(at), 2) between the middles of the segments."""
    sections = [complex(segment["width"], segment["breadth"]) for segment in segments]  # One call then does both.
    return np.interp(at, (joints[1:] + joints[:-1]) / 2, sections).view(float).reshape(-1, 2)


def polyline(start: Floats, steps: Floats) -> Floats:
    """Return the points (..., n + 1, 3) that are reached by taking steps (..., n, 3) from `start` (..., 3)."""
    run = np.zeros((*steps.shape[:-2], steps.shape[-2] + 1, steps.shape[-1]), steps.dtype)
    np.add.accumulate(steps, -2, out=run[..., 1:, :])
    points: Floats = start[..., None, :] + run
    return points


def rotate_toward(toward: Floats, bend: Floats, angles: Floats | float) -> Floats:
    """Rotate `toward` in the direction of `bend` by each of the angles."""
    if not isinstance(angles, np.ndarray):
        return toward * math.cos(angles) + bend * math.sin(angles)
    columns = angles[..., None]
    directions: Floats = toward * np.cos(columns) + bend * np.sin(columns)
    return directions


def curve_above_floor(start: Floats, pitches: Floats, step: float, heights: Floats, direction: float = 1.0) -> Floats:
    """Return a curve in the sagittal plane that follows `pitches`, but levels out to stay above `heights`.

    It runs forward when `direction` is 1 and backward when it is -1.
    """
    x, y, z = start.tolist()
    points = [(x, y, z)]
    for pitch, height in zip(pitches.tolist(), heights.tolist(), strict=True):
        landing = math.atan2(height - y, 1.6 * step)
        taken = pitch if math.sin(pitch) > math.sin(landing) else landing
        y, z = y + step * math.sin(taken), z + step * direction * math.cos(taken)
        points.append((x, y, z))
    return np.array(points)


def spread(places: Floats, gap: float, low: float = 0.0, high: float = 1.0) -> Floats:
    """Push ascending positions on the spine apart, to at least `gap` where the interval allows it."""
    gap = min(gap, (high - low) / max(len(places) - 1, 1))
    slack, highest = [place - i * gap for i, place in enumerate(places.tolist())], high - (len(places) - 1) * gap
    settled = [(max(slack[: i + 1]) + min(slack[i:])) / 2 for i in range(len(slack))]
    return np.array([min(max(each, low), highest) + i * gap for i, each in enumerate(settled)])


def spaced(parts: Sequence[Part], gap: float, low: float = 0.0, start: float = 0.0) -> list[tuple[int, float]]:
    """Return the parts' indices from the rear, each with its spread position. A place gene of 0 maps to `start`."""
    if not parts:
        return []
    order = sorted(range(len(parts)), key=lambda index: parts[index]["place"])
    places = spread(np.array([lerp(start, 1, parts[index]["place"]) for index in order]), gap, low)
    return list(zip(order, places.tolist(), strict=True))


def above_threshold(threshold: float, gene: float) -> float:
    """Return 0 for a gene under its threshold. Above it, the result runs from 0.15 to 1."""
    return 0.0 if gene < threshold else lerp(0.15, 1, (gene - threshold) / (1 - threshold))


def on_side(part: Part, side: int) -> Part:
    """Apply the asymmetry gene for the left (1) or the right (-1). A limb's hand or foot changes the most."""
    lean = part.values.get("asymmetry", 0) * side
    if not lean:
        return part
    factor = 1 + lean * (1.2 if lean > 0 else 0.25)
    for end, power in (("hand", 0.7), ("foot", 0.35)):
        if end in part.parts:
            return enlarged(part, factor**0.35).with_parts(**{end: (enlarged(part.one(end), factor**power),)})
    return enlarged(part, factor)


def both_sides(part: Part, grow: Callable[[Part], Sequence[Ornament]]) -> list[Ornament]:
    """Build a pair of ornaments with a function that builds the left one."""
    left = grow(on_side(part, 1))
    right = grow(on_side(part, -1)) if part["asymmetry"] else left
    return [*left, *(ornament.moved(MIRRORING) for ornament in right)]


def enlarged(part: Part, factor: float) -> Part:
    sizes = {size: part[size] * factor for size in ("width", "length", "breadth") if size in part.values}
    return part.with_values(**sizes)
