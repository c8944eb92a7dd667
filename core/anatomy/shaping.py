"""Tools that every kind of part is shaped with. Lengths here are in torso lengths, not metres."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from beastwright.core.anatomy.body import Chain, Material, Tube
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import Floats, heading, sample

FLOOR_GAP = 0.02
"""What is left under parts that should not touch the floor."""


def lerp(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def section(part: Part) -> Floats:
    """A part's width and breadth genes."""
    return np.array([part["width"], part["breadth"]])


def lengths(segments: Sequence[Part]) -> Floats:
    return np.array([segment["length"] for segment in segments])


def section_factors(segments: Sequence[Part], joints: Floats, at: Floats) -> Floats:
    """The segments' own width and breadth genes (len(at), 2), eased from the middle of one to the next."""
    return sample(at, (joints[1:] + joints[:-1]) / 2, np.array([section(segment) for segment in segments]))


def walk(start: Floats, steps: Floats) -> Floats:
    """The points (n + 1, 3) reached by taking steps (n, 3) from `start`."""
    return np.vstack([start, start + np.cumsum(steps, axis=0)])


def hover(start: Floats, pitches: Floats, step: float, heights: Floats, way: float = 1.0) -> Floats:
    """A curve in the middle plane that holds its pitches, but levels out to stay above `heights`.

    It runs forward when `way` is 1 and backward when it is -1.
    """
    y, taken = float(start[1]), []
    for pitch, height in zip(pitches.tolist(), heights.tolist(), strict=True):
        landing = math.atan2(height - y, 1.6 * step)
        taken.append(pitch if math.sin(pitch) > math.sin(landing) else landing)
        y += step * math.sin(taken[-1])
    return walk(start, heading(np.array(taken)) * (step, step, step * way))


def clear_of_floor(grow: Callable[[float], list[Chain]]) -> list[Chain]:
    """Chains grown with the least lift, from 0 to 1, that keeps them off the floor."""
    for lift in (0.0, 0.1, 0.22, 0.34, 0.46, 0.6, 0.78, 1.0):
        chains = grow(lift)
        first = chains[0].flesh
        allowed = min(FLOOR_GAP, first.points[0, 1] - 1.3 * first.radii.max())  # its root may lie on the floor
        if min(chain.bounds()[0][1] for chain in chains) >= allowed:
            break
    return chains


def spread(places: Floats, gap: float, low: float = 0.0, high: float = 1.0) -> Floats:
    """Rising places on the spine, pushed apart to at least `gap` where there is room."""
    count = len(places)
    steps = np.arange(count) * min(gap, (high - low) / max(count - 1, 1))
    slack = places - steps
    settled = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    result: Floats = np.clip(settled, low, high - steps[-1]) + steps
    return result


def spike(
    root: Floats,
    toward: Floats,
    bend: Floats,
    across: Floats,
    size: float,
    radii: Floats,
    curl: float,
    material: Material = Material.HORN,
    points: int = 3,
) -> Tube:
    """A horn, claw or tooth: a power-law taper along a spiral that tightens toward the tip.

    It sets out `toward`, and turns by `curl` radians in the direction `bend`.
    """
    shares = np.linspace(0, 1, points)
    angles = curl * ((shares[1:] + shares[:-1]) / 2)[:, None] ** 1.3
    steps = (toward * np.cos(angles) + bend * np.sin(angles)) * (size / (points - 1))
    taper = 0.07 + 0.93 * (1 - shares[:, None]) ** 0.8
    return Tube(walk(root, steps), radii * taper, across, material, caps=0.6)
