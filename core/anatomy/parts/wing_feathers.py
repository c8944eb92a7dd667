"""Builds the flight feathers and the coverts of a feathered wing."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.geometry.curves import (
    lerp,
)
from beastwright.core.anatomy.geometry.ornament_shapes import feathers, tinted
from beastwright.core.anatomy.geometry.primitives import Detail, Material, SweptTube
from beastwright.core.anatomy.parts.wing_poses import WingPlane
from beastwright.core.records import replace
from beastwright.core.vectors import (
    Floats,
    cross,
    length,
    sample,
    unit,
)

# Each ring is a distance along the axis, a width, a thickness and a rise, as fractions of the longest feather.
_SHIELD = np.array(
    [
        [-0.04, 0.09, 0.05, 0],
        [0.1, 0.18, 0.075, 0.04],
        [0.32, 0.21, 0.075, 0.06],
        [0.58, 0.15, 0.05, 0.05],
        [0.82, 0.02, 0.02, 0.02],
    ]
)
# Each row of a shut wing's coverts has its start and its length along the shield, its number, and its tips' colour.
_COVERT_ROWS = (
    (-0.04, 0.2, 6, Material.MAIN),
    (0.06, 0.23, 8, Material.MAIN),
    (0.18, 0.28, 8, Material.BELLY),
    (0.34, 0.42, 7, Material.MARKING),
)
_COVERT_STATIONS = np.array([0.0, 0.4, 0.82, 1.0])
_LAYERED = 0.5  # From this realism, a wing has several rows of coverts.


def with_feathers(
    ribs: Sequence[Chain], joints: Floats, angles: Floats, plane: WingPlane, scallop: float, shut: bool, realism: float
) -> list[Chain]:
    """Each rib carries the flight feathers on its inner side, under coverts. Realism makes them narrower and more."""
    spans = np.array([length(rib.joints[-1] - rib.joints[0]) for rib in ribs])
    feathered = []
    for index, rib in enumerate(ribs):
        before, width = max(index - 1, 0), float(spans[index]) * lerp(0.135, 0.09, scallop) * lerp(1, 0.62, realism)
        angle, along = angles[before] - angles[index], joints[index] - joints[index + 1]
        along = along * ((0.4 if index else 0.1) if shut else 1)  # Longer offsets would stand above the back.
        count = round((float(length(along)) + abs(angle) * spans[index] * 0.8) / (1.35 * width))
        count = min(max(count, round(3 * realism) * shut, 1), round(lerp(6, 9, realism)))
        back = np.arange(count) / count
        roots, toward = joints[index + 1] + along * back[:, None], plane.toward(angles[index] + angle * back)
        sizes = 1.04 * (spans[index] + (spans[before] - spans[index]) * back)
        flight = tinted(feathers(roots, toward, plane.normal, sizes, width), Material.MARKING, 0.3, 1)
        coverts = feathers(roots, toward, plane.normal, 0.55 * sizes, 1.05 * width)
        tinting = np.array([0, 0, 0.15, 0.5])
        coverts = replace(coverts, radii=coverts.radii * (1, 2.2), tint=Material.BELLY, tinting=tinting)
        lesser = feathers(roots, toward, plane.normal, 0.3 * sizes, width)
        rows = (flight,) if shut else (flight, coverts, replace(lesser, radii=lesser.radii * (1, 3.6)))
        feathered.append(rib.with_ornaments(*rows[: 3 if realism >= _LAYERED else 2]))
    if shut:
        index = min(1, len(ribs) - 1)
        cover = _cover(joints[index + 1], plane.toward(angles[index]), plane.normal, float(spans[-1]), realism)
        feathered[index] = feathered[index].with_ornaments(*cover)
    return feathered


def _cover(wrist: Floats, toward: Floats, normal: Floats, size: float, realism: float) -> list[SweptTube]:
    """Cover the fold of a shut wing with one smooth shape. On a realistic wing, rows of coverts lie over that."""
    side_axis = cross(toward, normal)
    line = wrist + (toward * _SHIELD[:, :1] + side_axis * _SHIELD[:, 3:] + 0.025 * normal) * size
    radii = _SHIELD[:, 1:3] * size * lerp(1, 0.72, realism)
    shield = SweptTube(line, radii, side_axis, Material.MAIN, detail=Detail.PROMINENT)
    cover = [tinted(shield, Material.MARKING, 0.12, 0.5)]
    for start, reach, many, tint in _COVERT_ROWS if realism >= _LAYERED else ():
        turns = np.linspace(-1.35, 1.35, many)[:, None]
        places = start + reach * _COVERT_STATIONS
        centres, (widths, depths) = sample(places, _SHIELD[:, 0], line), sample(places, _SHIELD[:, 0], radii).T
        widths = np.maximum(widths, 0.6 * widths[0]) * (0.8, 1, 1, 1) + 0.012 * size * np.sign(_COVERT_STATIONS)
        depths = depths * (0.6, 1, 1, 1) + size * 0.03 * _COVERT_STATIONS  # The roots are buried in the shield.
        points = (
            centres + side_axis * (np.sin(turns) * widths)[..., None] + normal * (np.cos(turns) * depths)[..., None]
        )
        row = feathers(points[:, 0], np.tile(toward, (many, 1)), normal, reach * size, 1.7 * widths.max() / many)
        across = unit(side_axis * np.cos(0.7 * turns) - normal * (np.sin(0.7 * turns) + 0.2))[:, None]
        cover.append(tinted(replace(row, points=points, side_axis=across), tint, 0, 0.65))
    return cover
