"""Shapes the morph targets of mandibles and frills."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.facial_features import FaceFeatures
from beastwright.core.anatomy.geometry.transform import rotation
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import OWNER, PART, POSITION
from beastwright.core.skin.mesh import component_labels
from beastwright.core.vectors import Floats, Ints, cross, fractions_along, length, sample, unit

# A mandible turns along its curl, and away from the midline, by these many radians.
_MANDIBLES = {"mandibles_open": (-0.6, 0.5), "mandibles_close": (0.4, -0.22)}
# A frill moves toward the head and outward by these fractions of how far it stands out of the skin.
_FRILLS = {"frill_flare": (0.4, 0.2), "frill_fold": (-0.6, -0.72)}
_FRILL_ROOTS = 0.6  # Its ribs start this far from the middle of their carrier to its skin.


def ornament_offsets(body: Body, quads: Quads, face: FaceFeatures) -> dict[str, Floats]:
    """Return offsets (v, 3) by the name of their morph target."""
    points = quads.table[:, POSITION]
    offsets = {name: np.zeros_like(points) for name in face.morphs if name in _MANDIBLES | _FRILLS}
    blades = [(owner, tube.part, tube.points) for owner, tube in face.mandibles]
    for (_, tube), vertices in zip(face.mandibles, _shells_of(body, quads, blades), strict=True):
        root, toward = tube.points[0], unit(tube.points[-1] - tube.points[0])
        outward = face.frame.axes[0] * np.sign(face.frame.inverse().point(root)[0].round(4))
        for name, (curl, spread) in _MANDIBLES.items():
            turn = curl * unit(tube.side_axis) + spread * cross(toward, outward)
            moved = rotation(unit(turn), float(length(turn)), root).point(points[vertices])
            offsets[name][vertices] = moved - points[vertices]
    webs = [(owner, web.part, web.ribs.reshape(-1, 3)) for owner, web in face.frills]
    for (owner, web), vertices in zip(face.frills, _shells_of(body, quads, webs), strict=True):
        carrier, roots = body.chains[owner], web.ribs[:, 0]
        line = sample(np.linspace(0, 1, 64), fractions_along(carrier.profile.points), carrier.profile.points)
        nearest = min(int(length(line - roots.mean(axis=0)).argmin()), len(line) - 2)
        headward = unit(line[nearest + 1] - line[nearest]) * (-1 if carrier.runs_backward else 1)
        spokes = points[vertices] - line[nearest]
        spokes -= np.outer(spokes @ headward, headward)
        beyond = np.maximum(length(spokes) - length(roots - line[nearest]).mean() / _FRILL_ROOTS, 0)[:, None]
        for name, (forward, out) in _FRILLS.items():
            offsets[name][vertices] = beyond * (forward * headward + out * unit(spokes))
    return offsets


def _shells_of(body: Body, quads: Quads, shapes: Sequence[tuple[int, str | tuple[str, ...], Floats]]) -> list[Ints]:
    """Each shape has its chain's index, its part and its points. A shell goes whole to the nearest of its part."""
    if not shapes:
        return []
    table, gaps = quads.table, np.full((len(quads.table), len(shapes)), np.inf)
    pieces = component_labels(quads.quads, len(table))
    for index, (owner, part, points) in enumerate(shapes):
        mine = (table[:, OWNER] == owner) & (table[:, PART] == body.part_numbers(part, body.chains[owner]))
        mine[: quads.skin_vertices] = False
        sums = np.bincount(pieces[mine], length(table[mine][:, None, POSITION] - points).min(axis=1), len(table))
        gaps[mine, index] = sums[pieces[mine]]
    found = np.where(np.isfinite(gaps).any(axis=1), gaps.argmin(axis=1), -1)
    return [np.flatnonzero(found == index) for index in range(len(shapes))]
