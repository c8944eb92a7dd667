"""Builds armour over the back: a dome, a beetle's wing cases, or overlapping bands."""

import numpy as np

from beastwright.core.anatomy.geometry.curves import rotate_toward, section
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.geometry.transform import Transform
from beastwright.core.anatomy.part_definition import PartDefinition
from beastwright.core.anatomy.sockets import Growth, Instance, Socket
from beastwright.core.genes.builders import attachment, choice, ornament, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import LEFT, UP, Floats, average, cross, even_fractions, heading, length, unit

_SHELL = PartType(
    "shell",
    "Shell",
    (
        choice("style", "Style", "One dome, a beetle's wing cases, or overlapping bands.", ("dome", "cases", "bands")),
        *sizes("the torso", (0.85, 1.25), (0.8, 1.2), (0.8, 1.35)),
        *attachment("single", 0.0, 0.5),
    ),
    count=ornament("Shells", "Whether armour covers the back."),
)

_RAISED = 0.22  # A shell's axis is above the torso's by this fraction of its depth.
_BANDS = 6
# Each row has an angle around the dome, a size, and an angle past the ends.
_BOSS_ROWS = ((0, 0.5, 0.75), (0.88, 0.48, 0.6), (1.6, 0.3, 0.9))
_BOSS = np.array([[-1.0, 1.1, 1.1], [-0.1, 1.08, 1.08], [0.12, 0.55, 0.55]])  # Rows are height, width, depth.
_KEELED = np.array([[-0.7, 1.25, 1.25], [-0.02, 1.1, 1.12], [0.5, 0.1, 0.3]])


def grow_shell(shell: Part, trunk: TorsoFrame) -> tuple[list[SweptTube], SweptTube]:
    """Return the shell's pieces, and a simple hull around them for a crest to attach to."""
    style = _SHELL.chosen(shell)
    end = min(0.85 * shell["length"], 1) * trunk.carried

    def cover(at: Floats, swell: Floats | float) -> SweptTube:
        rows = trunk.sections(at)
        dorsal, radii = heading(rows[..., 5] + np.pi / 2), rows[..., 3:5] * section(shell) * (1.16, 0.95) * swell
        points = rows[..., :3] + dorsal * np.maximum(_RAISED * radii[..., 1:], 1.12 * rows[..., 4:5] - radii[..., 1:])
        return SweptTube(points, radii, LEFT, Material.SHELL, -0.55 * dorsal, detail=Detail.BROAD, part=shell.key)

    fractions = even_fractions(5)
    hull = cover(end * fractions, 1 + 0.1 * np.sin(np.pi * fractions)[:, None])
    if style == "dome":
        hull = cover(end * fractions, 1.05 + np.sin(np.pi * (0.1 + 0.8 * fractions))[:, None] * (0.15, 0.3))
        return [replace(hull, material=Material.ACCENT), *_bosses(hull, trunk.realism)], hull
    if style == "cases":
        case = cover(0.62 * end * fractions, 1 + 0.1 * np.sin(np.pi * fractions)[:, None])
        case = replace(case, points=case.points + LEFT * 0.36 * case.radii[:, :1], radii=case.radii * (0.68, 1.0))
        shield = cover(end * np.array([0.95, 1.05, 1.17]), np.array([[1.05], [1.12], [1.05]]))
        cases = replace(case, caps=1.3, tint=Material.BELLY, tinting=0.15).pair()
        return [*cases, replace(shield, caps=0.8, tinting=0.4)], hull
    at = end * (np.arange(_BANDS)[:, None] + np.array([0, 0.3, 1.3])) / _BANDS
    bands = replace(cover(at, np.array([[1.14], [1.13], [0.98]])), caps=0.12, tinting=np.array([0.15, 0.2, 0.8]))
    rump = cover(np.array([0, 0.1]) * end, 1.0)
    return [bands, replace(rump, tinting=0.3)], hull


def _bosses(hull: SweptTube, realism: float) -> list[SweptTube]:
    """Build raised plates on a dome: a row along the top, one on each flank, and small ones around the rim."""
    first, last = hull.points[[0, -1]]
    ahead, radius = unit(last - first), average(hull.radii[2])
    dorsal, span = cross(ahead, LEFT), float(length(last - first))
    solids = SdfShapes.of(hull)
    plates: list[SweptTube] = []
    boss = _BOSS + realism * (_KEELED - _BOSS)
    for angle, size, ends in _BOSS_ROWS:
        run = span + 2 * ends * radius
        count = min(max(round(run / (1.75 * size * radius)), 1), 9)
        along = np.linspace(-run / 2, run / 2, count + 1)
        axis = np.clip(along, -span / 2, span / 2)
        outward = rotate_toward(rotate_toward(dorsal, LEFT, angle), ahead, (along - axis) / radius)
        centres = solids.surface((first + last) / 2 + ahead * axis[:, None], outward)
        points = centres[:, None] + outward[:, None] * radius * size * boss[:, :1]
        radii = boss[:, 1:] * (size * radius, 0.55 * run / count)
        across = cross(outward, cross(rotate_toward(dorsal, LEFT, angle + np.pi / 2), outward))[:, None]
        row = SweptTube(points, radii, across, Material.MAIN, caps=0.15, detail=Detail.PROMINENT, part=hull.part)
        row = replace(
            row, tint=Material.DARK_HORN if realism > 0.5 else Material.MEMBRANE, tinting=np.array([0, 0.15, 0.6])
        )
        plates += row.pair() if angle else [row]
    return plates


def _grow(instance: Instance, socket: Socket) -> Growth:
    radius = socket.radius
    span = min(socket.host.chain.profile_length, 3 * radius)
    stand_in = TorsoFrame.straight(CrossSection(-radius * UP, 0.85 * radius, radius, 0.0, 0), span, socket.host.girth)
    return Growth(ornaments=grow_shell(instance.part, stand_in)[0]).moved(Transform(socket.axes, socket.origin))


SHELL = PartDefinition(_SHELL, "", _grow, grown_by_host=True)
