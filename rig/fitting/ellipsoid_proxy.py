"""Approximates a body with ellipsoids, which are quick to build and change smoothly with the genes."""

import numpy as np

from beastwright.core.anatomy.body import Body, Chain
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Membrane, SweptTube
from beastwright.core.vectors import MIRROR, Floats, cross, length, perpendicular_to, unit

Pieces = dict[tuple[str, str, int], Floats]
"""Each shape is named by its chain, its kind and its number. Its ellipsoids (n, 4, 3) are a centre and three axes."""

_OVERLAP = 0.72  # An ellipsoid reaches along its tube by this fraction of the step to the next.
_ORNAMENT_RINGS = 4


def pieces_of(body: Body) -> Pieces:
    """Return the shapes of both sides."""
    pieces: Pieces = {}
    for chain in body.chains:
        if chain.side == "_R" and body.symmetric:
            left = chain.name[:-1] + "L"
            pieces |= {(chain.name, *key[1:]): each * MIRROR for key, each in pieces.items() if key[0] == left}
        else:
            pieces |= _pieces(chain)
    return pieces


def _pieces(chain: Chain) -> Pieces:
    kinds = {
        "profile": [_tube(chain.profile, 2 * len(chain.profile.points) - 1)],
        "mass": [_mass(mass) for mass in chain.masses],
        "ornament": [_tube(tube, _ORNAMENT_RINGS) for tube in chain.tubes if _shows(tube)],
        "membrane": [_membrane(membrane) for membrane in chain.membranes],
    }
    return {(chain.name, kind, number): each for kind, found in kinds.items() for number, each in enumerate(found)}


def _shows(ornament: SweptTube) -> bool:
    """Eyes, teeth and fur do not change an outline."""
    part = ornament.part if isinstance(ornament.part, str) else ""
    return ornament.globe is None and ornament.skin_normal is None and not part.endswith(("eye", "jaw"))


def _tube(tube: SweptTube, rings: int) -> Floats:
    count = tube.points.shape[-2]
    mixes = np.maximum(1 - np.abs(np.linspace(0, count - 1, rings)[:, None] - np.arange(count)), 0)
    points = mixes @ tube.points.reshape(-1, count, 3)
    radii = mixes @ np.broadcast_to(tube.radii, (len(points), count, 2))
    across = mixes @ np.broadcast_to(tube.side_axis, (len(points), count, 3))
    steps = np.gradient(points, axis=1)
    along, reach = unit(steps), _OVERLAP * length(steps)
    reach[:, [0, -1]] = 0
    across = perpendicular_to(across, along)
    axes = along * np.maximum(reach, radii.min(axis=2))[..., None], across * radii[..., :1]
    return np.stack([points, *axes, cross(along, across) * radii[..., 1:]], axis=2).reshape(-1, 4, 3)


def _mass(mass: Ellipsoid) -> Floats:
    along = unit(mass.axis)
    across = perpendicular_to(mass.side_axis, along)
    axes = np.array([along, across, cross(along, across)]) * mass.radii[:, None] * (1 if mass.blend > 0 else 0.01)
    return np.vstack([mass.centre, axes])[None]


def _membrane(membrane: Membrane) -> Floats:
    """Each panel is two ellipsoids wide."""
    ribs = membrane.ribs[:, ::2] if membrane.ribs.shape[1] > 4 else membrane.ribs
    grid = np.repeat(ribs, 2, axis=0)
    grid = (grid[1:] + grid[:-1]) / 2
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    along, across = (b - a + d - c) * 0.32, (c - a + d - b) * 0.32
    thickness = unit(cross(along, across)) * membrane.thickness
    return np.stack([(a + b + c + d) / 4, along, across, thickness], axis=2).reshape(-1, 4, 3)
