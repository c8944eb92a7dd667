"""Finds points on the skin of the neck, torso and tail for ornaments to attach to."""

from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.geometry.curves import rotate_toward
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.sockets import Socket
from beastwright.core.vectors import LEFT, Floats, cross, fractions_along, sample, tangents, unit


@dataclass(frozen=True, eq=False)
class Anchors:
    """The points and the two directions are (k, 3) each."""

    points: Floats
    outward: Floats
    headward: Floats
    thickness: Floats
    """This is the tube's dorsal radius (k,) under each point."""


def anchors_on(chain: Chain, at: Floats, angles: Floats | float = 0.0, solids: SdfShapes | None = None) -> Anchors:
    """Find anchors at fractions of the tube's length, and at angles around it from the back toward the left."""
    profile = chain.profile
    table = np.hstack([profile.points, tangents(profile.points), profile.radii])
    rows = sample(at, fractions_along(profile.points), table)
    headward = unit(rows[:, 3:6]) * (-1 if chain.runs_backward else 1)
    outward = rotate_toward(cross(headward, LEFT), LEFT, angles)
    points = (solids or SdfShapes.of(profile, chain.masses)).surface(rows[:, :3], outward)
    return Anchors(points, outward, headward, rows[:, 7])


def stretch_round(socket: Socket, fraction: float) -> tuple[float, float]:
    """Return where a stretch of the host's tube starts and ends, if its middle is as near the socket as it can be."""
    middle = 1 - socket.place if socket.host.chain.style == "rear" else socket.place
    start = min(max(middle - fraction / 2, 0), 1 - fraction)
    return start, start + fraction
