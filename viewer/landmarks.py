"""Finds each part of the genome on a posed figure, for the designer's handles."""

from collections.abc import Iterator

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.vectors import Floats, cross, length
from beastwright.rig.figure import Figure
from beastwright.viewer.model import Landmark

_Line = tuple[str, Floats, float]


def find_landmarks(figure: Figure, world: Floats, middle: Floats, metres: float) -> tuple[Landmark, ...]:
    """One for each part on each side, in model space. `world` holds the posed joints' matrices."""
    moves = world @ figure.skeleton.inverse_bind
    found: dict[tuple[str, str], Landmark] = {}
    for chain in figure.body.chains:
        joints = figure.skeleton.chains[chain.name]
        radius = float(chain.flesh.radii.mean())
        posed = (world[joints.start : joints.stop, :3, 3] - middle) / metres
        found.setdefault((chain.part, chain.side), Landmark(chain.part, chain.side, posed, radius / metres))
        for part, points, thickness in _lines(chain):
            tip = float(points[-1, 0]) / thickness
            side = chain.side or ("_L" if tip > 0.5 else "_R" if tip < -0.5 else "")
            if (part, side) not in found:
                move = moves[joints.start + length(chain.joints[:-1] - points[0]).argmin()]
                posed = (points @ move[:3, :3].T + move[:3, 3] - middle) / metres
                found[part, side] = Landmark(part, side, posed, thickness / metres)
    return tuple(found.values())


def _lines(chain: Chain) -> Iterator[_Line]:
    """The parts that a chain carries, each with a centre line in the bind pose and a radius."""
    flesh = chain.flesh
    if isinstance(flesh.part, tuple):
        for part in dict.fromkeys(flesh.part):
            rows = [row for row, name in enumerate(flesh.part) if name == part]
            stretch = slice(max(rows[0] - 1, 0), max(rows[-1], 1) + 1)
            if part != chain.part:
                yield part, flesh.points[stretch], float(flesh.radii[stretch].mean())
    for tube in chain.tubes:
        if isinstance(tube.part, str) and tube.part:
            bunch = tube.points.reshape(-1, *tube.points.shape[-2:])
            yield tube.part, bunch[len(bunch) // 2], float(tube.radii.mean())
    for membrane in chain.membranes:
        if membrane.part:
            rib = membrane.ribs[len(membrane.ribs) // 2]
            yield membrane.part, rib, 0.2 * float(length(rib[-1] - rib[0]))
    for mass in chain.masses:
        if mass.part:
            rise = cross(mass.axis, flesh.across) * mass.radii[2]
            yield mass.part, np.array([mass.centre, mass.centre + rise]), float(mass.radii[1])
