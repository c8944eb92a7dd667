"""Builds paired fins, each with one bone and a membrane over a fan of rays."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import rotate_toward, spaced_parts
from beastwright.core.anatomy.geometry.ornament_shapes import fin_membrane
from beastwright.core.anatomy.geometry.primitives import SweptTube
from beastwright.core.anatomy.parts.limb_clearance import LimbCandidate
from beastwright.core.anatomy.parts.torso import TorsoFrame
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, cross, perpendicular_to, unit

_RAYS = np.linspace(0, 1, 6)
_ADJUSTMENTS = ((0, 1.8), (-0.6, 0.6), (0, 0.4))  # To avoid intersections, a fin moves up, moves along and shrinks.


def fins(parts: Sequence[Part], trunk: TorsoFrame) -> list[LimbCandidate]:
    """Fins are numbered from the front."""
    placed = enumerate(reversed(spaced_parts(parts, 0.3)), 1)
    builders = (partial(_fin, fin, f"fin{number}", trunk, place) for number, (fin, place) in placed)
    return [LimbCandidate(build, _ADJUSTMENTS) for build in builders]


def _fin(
    fin: Part, stem: str, trunk: TorsoFrame, place: float, rise: float, slide: float, shrinking: float
) -> list[Chain]:
    station, span = trunk.station(place + slide), 1.45 * trunk.girth * fin["length"] * (1 - shrinking)
    root_angle = rise - 0.45
    outward = rotate_toward(LEFT, station.dorsal, root_angle)
    root = station.at(0.8 * math.cos(root_angle), 0.8 * math.sin(root_angle))
    toward = rotate_toward(outward, -station.forward, 0.55 * fin["sweep"])
    trailing = perpendicular_to(unit(0.75 * station.dorsal - station.forward), toward)
    rays = rotate_toward(toward, trailing, _RAYS * min(0.8 * fin["width"], 1.3))
    roots = root + trailing * _RAYS[:, None] * 0.16 * min(span, station.width)
    sizes = span * (1.15 - 0.65 * _RAYS**0.8) + 0.2 * station.width
    trail, fractions = -0.35 * station.forward, np.array([[0], [0.35], [0.7], [1]])
    points = root + (toward * fractions + trail * fractions**2) * sizes[0]
    radii = 0.05 * span * np.array([[1.5, 2.2], [0.8, 1.1], [0.5, 0.6], [0.15, 0.15]])
    profile = SweptTube(points, radii, cross(toward, trailing), extremity=0.9 * fractions[:, 0], part=fin.key)
    chain = Chain(f"{stem}_L", ChainType.FIN, "spine", station.segment, (stem,), points[[0, -1]], profile)
    return [chain.with_ornaments(fin_membrane(roots, rays, sizes, 0.012 * span, 0.5, trail=trail))]
