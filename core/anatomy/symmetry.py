"""How many copies a part's symmetry makes, and at which angles round its host."""

import math

from beastwright.core.genes.builders import SYMMETRY
from beastwright.core.genes.part import Part

_NEAREST_TO_MIDLINE = 0.2  # A pair is at least this many radians from the back and from the belly.
_ON_MIDLINE = 1e-3
_COPIES = {"single": 1, "mirror": 2}


def symmetry_of(part: Part) -> str:
    return SYMMETRY.chosen(part) if SYMMETRY.name in part.values else "single"


def copy_count(part: Part) -> int:
    return _COPIES.get(symmetry_of(part)) or int(part["repeat"])


def on_midline(around: float) -> bool:
    return abs(math.sin(around)) < _ON_MIDLINE


def fan_angle(copies: int, asked: float) -> float:
    """Return how far the outermost copies of a fan are from its middle, which is at least enough to separate them."""
    return max(asked, min(0.42 * copies - 0.1, 1.9))


def angles_of(part: Part) -> list[float]:
    """Return the angle of each copy, from the back outward and the left before the right.

    A ring of an odd number has one copy on the back or the belly, whichever `around` is nearer to.
    """
    symmetry, around, count = symmetry_of(part), part["around"], copy_count(part)
    below = abs(around) > math.pi / 2
    if symmetry == "single":
        return [(math.pi if below else 0.0) if on_midline(around) else around]
    if symmetry == "mirror":
        around = min(max(abs(around), _NEAREST_TO_MIDLINE), math.pi - _NEAREST_TO_MIDLINE)
        return [around, -around]
    asked = math.pi - abs(around) if below else abs(around)
    outermost = math.pi * (1 - 1 / count) if symmetry == "radial" else fan_angle(count, asked)
    return [math.copysign(math.pi, angle) - angle if below else angle for angle in fan(count, outermost)]


def fan(count: int, outermost: float) -> list[float]:
    """Return evenly spaced angles from the middle outward, the left before the right."""
    steps = sorted(range(1 - count, count, 2), key=lambda step: (abs(step), -step))
    return [outermost * step / max(count - 1, 1) for step in steps]
