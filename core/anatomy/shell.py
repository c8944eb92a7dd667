"""Armour over the back: one dome, a beetle's wing cases, or overlapping bands."""

from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.forms import Detail, Material, Tube
from beastwright.core.anatomy.shaping import section
from beastwright.core.anatomy.torso import Trunk
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, Floats, heading

_RAISED = 0.34  # how far a shell's middle is above the torso's, against its breadth
_BANDS = 6


def grow_shell(shell: Part, trunk: Trunk) -> tuple[list[Tube], Tube]:
    """Its pieces, and a plain hull round them for a crest to stand on."""
    style = shell.chosen("shell.style")
    end = min(0.85 * shell["length"], 1) * trunk.carried

    def cover(at: Floats, swell: Floats | float) -> Tube:
        rows = trunk.sections(at)
        dorsal, radii = heading(rows[..., 5] + np.pi / 2), rows[..., 3:5] * section(shell) * (1.16, 0.86) * swell
        points = rows[..., :3] + dorsal * np.maximum(_RAISED * radii[..., 1:], 1.12 * rows[..., 4:5] - radii[..., 1:])
        return Tube(points, radii, LEFT, Material.SHELL, -0.55 * dorsal, detail=Detail.BROAD, part=shell.key)

    shares = np.linspace(0, 1, 5)
    hull = cover(end * shares, 1 + 0.1 * np.sin(np.pi * shares)[:, None])
    if style == "dome":
        hull = cover(end * shares, 1.05 + np.sin(np.pi * (0.1 + 0.8 * shares))[:, None] * (0.2, 0.35))
        size = hull.radii[:, 1:]
        brim = replace(hull, points=hull.points - heading(trunk.sections(end * shares)[:, 5] + np.pi / 2) * 0.3 * size)
        brim = replace(brim, radii=hull.radii * (1.1, 0.2), material=Material.ACCENT, caps=5.2)
        return [replace(hull, tinting=0.35), brim], hull
    if style == "cases":
        case = cover(0.62 * end * shares, 1 + 0.1 * np.sin(np.pi * shares)[:, None])
        case = replace(case, points=case.points + LEFT * 0.27 * case.radii[:, :1], radii=case.radii * (0.76, 1.02))
        shield = cover(end * np.array([0.95, 1.05, 1.17]), np.array([[1.05], [1.12], [1.05]]))
        return [*replace(case, caps=1.15).pair(), replace(shield, caps=0.8, tinting=0.4)], hull
    at = end * (np.arange(_BANDS)[:, None] + np.array([0, 0.3, 1.3])) / _BANDS
    bands = replace(cover(at, np.array([[1.09], [1.1], [0.97]])), caps=0.12, tinting=np.array([0.15, 0.2, 0.8]))
    rump = cover(np.array([0, 0.1]) * end, 1.0)
    return [bands, replace(rump, tinting=0.3)], hull
