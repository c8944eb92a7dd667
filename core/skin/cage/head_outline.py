"""Measures the outline of a head from its own tube and its jaw's, with the mouth shut, in the frame of its `Face`."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.face import Face
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.geometry.primitives import Material, Meshing, SweptTube
from beastwright.core.vectors import Floats, smoothstep

_CAPPED = 0.55  # The front cap covers this fraction of the radius of the muzzle's round end.
_SECTIONS = np.linspace(0, 1, 48)
_STEPS = np.linspace(0, 1, 5)[:-1, None, None]


class HeadOutline(NamedTuple):
    """These are measured at ascending values of z."""

    z: Floats
    top: Floats
    bottom: Floats
    width: Floats
    end: float
    """The last ring is at the last z, and the cap reaches this one."""


def _local_nodes(tube: SweptTube, face: Face) -> Floats:
    """Return each point's z, y, half width and half depth."""
    points = face.frame.inverse().point(tube.points)
    return np.concatenate([points[:, :0:-1], tube.radii / face.frame.scale], axis=1)


def muzzle_nodes(head: Chain, face: Face) -> Floats:
    beaks = [tube for tube in head.tubes if tube.meshing is Meshing.TEMPLATE and tube.material is Material.ACCENT]
    nodes = np.concatenate([_local_nodes(tube, face) for tube in (head.profile, *beaks)])
    nodes[:, 0] = np.maximum.accumulate(nodes[:, 0]) + 1e-4 * np.arange(len(nodes))
    return nodes


def muzzle_masses(head: Chain, face: Face) -> Floats:
    """Return the cheek and the swelling of the lips, as for `outline_of`."""
    back, rows = face.frame.inverse(), []
    for mass in head.masses[: 2 if face.beaked else 4 : 2]:
        (x, y, z), (long, wide, deep) = back.point(mass.centre), mass.radii * back.scale
        rows.append([z, y, abs(x) + wide, deep, long])
    return np.array(rows)


def shut_jaw_nodes(jaw: Chain, face: Face) -> Floats:
    nodes = _local_nodes(jaw.profile, face)
    places = nodes[:, 0] + 1j * nodes[:, 1]
    shut = places[0] + (places - places[0]) * np.exp(1j * jaw.gape)
    nodes[:, 0], nodes[:, 1] = shut.real, shut.imag
    return nodes


def outline_of(nodes: Floats, masses: Floats) -> HeadOutline:
    """Measure a tube and further ellipsoids, each a row of z, y and three radii. A wide end is rounded from above."""
    along = np.concatenate([(nodes[:-1] + (nodes[1:] - nodes[:-1]) * _STEPS).reshape(-1, 4), nodes[-1:]])
    balls = np.concatenate([np.concatenate([along, np.minimum(along[:, 2:3], along[:, 3:])], axis=1), masses])
    end, rounding = (
        float((balls[:, 0] + balls[:, 4]).max()),
        max(float(nodes[-1, 2:].min()), 0.85 * float(nodes[-1, 2])),
    )
    z, (places, heights, widths, depths, lengths) = lerp(-0.3, end - _CAPPED * rounding, _SECTIONS), balls.T[..., None]
    sections = np.sqrt(np.maximum(1 - ((z - places) / lengths) ** 2, 0))
    sections[np.abs(z - places).argmin(axis=0), np.arange(len(z))] += 1e-3
    reaches = np.where(sections > 0, depths * sections, -np.inf)
    top, bottom, width = (
        (heights + reaches).max(axis=0),
        (heights - reaches).min(axis=0),
        (widths * sections).max(axis=0),
    )
    tip = nodes[-1, 2] * np.sqrt(1 - (1 - (end - z) / rounding).clip(0, 1) ** 2)
    return HeadOutline(
        z, top, bottom, lerp(width, np.minimum(width, 1.12 * tip), smoothstep(end - rounding, z[-1], z)), end
    )


def planed(outline: HeadOutline, brow_z: float, stop: float) -> tuple[Floats, Floats]:
    """Return the top and the width, filled in toward a straight line from the brow to the nose."""
    z, lines = outline.z, []
    for values, filling in ((outline.top, 1 - 0.85 * stop), (outline.width, 0.75 - 0.5 * stop)):
        ends = np.array([0.75 * brow_z, max(float(z[-4]), brow_z)])
        chord = np.interp(z, ends, np.interp(ends, z, values))
        filled = values + filling * (z > ends[0]) * (z < ends[1]) * np.where(chord > values, 1, 0.5) * (chord - values)
        lines.append(_smoothed(filled))
    return lines[0], lines[1]


def _smoothed(values: Floats) -> Floats:
    padded = np.concatenate([2 * values[0] - values[3:0:-1], values, 2 * values[-1] - values[-2:-5:-1]])
    return np.convolve(padded, np.array([1, 3, 5, 6, 5, 3, 1]) / 24, "valid")


def lip_line(z: Floats, muzzle: Floats, hinge: Floats, beaked: bool) -> Floats:
    nodes = muzzle[3:] if beaked else muzzle[[2, -1]]
    heights = nodes[:, 1] - (0.5 if beaked else 0.56) * nodes[:, 3]
    return np.asarray(np.interp(z, [hinge[2], *nodes[:, 0]], [0.5 * (hinge[1] + heights[0]), *heights]))


def jaw_line(upper: HeadOutline, lower: HeadOutline, z: Floats, span: float) -> Floats:
    """Return the height of the underside, which is nearly straight from the angle of the jaw to the chin."""
    own = np.interp(upper.z * lower.z[-1] / upper.z[-1], lower.z, lower.bottom)
    bottom = np.minimum(own, upper.bottom + 10 * np.maximum(upper.z - 0.6 * span, 0) ** 2)
    ends = np.array([0.3 * span, upper.z[-5]])
    chord = np.interp(upper.z, ends, np.interp(ends, upper.z, bottom))
    bottom += 0.6 * (upper.z > ends[0]) * (upper.z < ends[1]) * (chord - bottom)
    return np.asarray(np.interp(z, upper.z, _smoothed(bottom)))
