"""Finds a sculpt's eye in a picture of that side of its head, as a spot that differs from all round it."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from beastwright.core.colour import linear_rgb, to_oklab
from beastwright.core.vectors import UP, Floats, cross, length, perpendicular_to, unit
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.sculpt import Sculpt

_PIXELS = 128
_RADII = (2.5, 3.5, 5, 7, 10)  # Spots of these radii in pixels are sought.
_SEARCHED = 0.9  # The picture reaches this many of the head's radii from the creature's own eye.
_WANDER = 0.7  # A spot that is this many of the head's radii from it counts for about a third as much.
_RELIEF = 0.9  # A difference of 1 between normals counts as this difference in OKLab.
_FAINTEST = 0.05
_SURROUNDS = 2.2, 3.2, 4.5, 6.5  # The skin round a painted eye is sought at these many of the spot's radii.
_ALIKE, _COMMON = 0.09, 0.2  # A colour is skin if it is this near, in OKLab, to this fraction of that skin.
_PUPIL = 4  # A pupil of this many pixels' radius is part of the eye, though it has the skin's colour.
_VIVID, _IRIS_SHARE = 0.05, 0.05  # An iris has this chroma, if this fraction of the eye has.
_ROUND_IRIS = 1.3  # An eye is at most this many times as wide as such an iris.


class SculptEye(NamedTuple):
    point: Floats
    normal: Floats
    radius: float
    """This is half of its width."""
    roundness: float | None = None
    """This is its height over its width. Only a painted eye has this and an iris."""
    iris: Floats | None = None
    """This is a linear colour."""


class _View(NamedTuple):
    """These are the pixels of a square picture of the sculpt."""

    found: Mask
    points: Floats
    normals: Floats
    colours: Floats
    """They are in OKLab."""


def find_eye(
    sculpt: Sculpt, centre: Floats, way: Floats, radius: float, skin: Floats, allowed: Mask
) -> SculptEye | None:
    """`radius` is the head's. A spot counts only if the nearest point of the `skin` is `allowed` to be an eye."""
    found, points, normals, colours = _view(sculpt, centre, way, _SEARCHED * radius, radius)
    gaps, nearest = KDTree(skin).query(points, eps=0.5)
    likely = found * allowed[nearest] * (gaps < 0.3 * radius) * (normals @ way > 0.1)
    likely = _picture(likely * np.exp(-((length(points - centre) / (_WANDER * radius)) ** 2)))[..., 0]
    tints, slopes, covered = map(_picture, (colours, normals, 1.0 * found))
    scores = np.array([likely * _spottiness(tints, slopes, covered, size) for size in _RADII])
    if scores.max() < _FAINTEST:
        return None
    scores *= np.power(_RADII, 0.25)[:, None, None]  # A whole eye is preferred to its pupil.
    size, row, column = map(int, np.unravel_index(scores.argmax(), scores.shape))
    normal = _blurred(slopes, 1.5 * _RADII[size])[row, column]
    spot = SculptEye(points[row * _PIXELS + column], unit(normal), _RADII[size] * radius * 2 * _SEARCHED / _PIXELS)
    return _painted(sculpt, spot) or spot


def _view(sculpt: Sculpt, centre: Floats, way: Floats, reach: float, depth: float) -> _View:
    steps, up = np.linspace(-reach, reach, _PIXELS), perpendicular_to(UP, way)
    starts = centre + (steps[:, None, None] * up + steps[:, None] * cross(up, way)).reshape(-1, 3)
    ways, depths = np.tile(way, (len(starts), 1)), np.full(len(starts), depth)
    found, places, heights = sculpt.project(starts, ways, depths, depths)
    normals, colours = np.zeros_like(starts), np.zeros_like(starts)
    normals[found] = sculpt.facing(places, sculpt.materials.normals(places), ways[found])
    colours[found] = to_oklab(sculpt.materials.colours(places)[:, :3])
    return _View(found, starts + heights[:, None] * way, normals, colours)


def _painted(sculpt: Sculpt, spot: SculptEye) -> SculptEye | None:
    """Measure the patch at a spot whose colours the skin round it lacks, if it has one."""
    reach = _SURROUNDS[-1] * spot.radius
    found, points, normals, colours = _view(sculpt, spot.point, spot.normal, reach, reach / 2)
    across = points - spot.point - np.outer((points - spot.point) @ spot.normal, spot.normal)
    radii, eye = length(across) / spot.radius, np.zeros_like(found)
    for surround in _SURROUNDS:
        ring = found & (radii > 0.92 * surround) & (radii < surround)
        if not ring.any():
            break
        skin = colours[ring][:: int(ring.sum()) // 64 + 1]
        odd = found & (radii < surround) & ((length(colours[:, None] - skin) < _ALIKE).mean(axis=1) < _COMMON)
        patches = ndimage.binary_fill_holes(ndimage.binary_closing(_picture(odd)[..., 0], iterations=_PUPIL))
        labels = ndimage.label(ndimage.binary_opening(patches, iterations=2))[0].ravel()
        patch = (labels > 0) & (labels == np.bincount(labels, (labels > 0) & (radii < 1)).argmax())
        whole, added = patch[radii < 1].mean() > 0.3 and not (patch & ring).any(), patch & ~eye
        if whole and not eye.any():
            eye = patch
        elif whole and added.sum() > eye.sum() and np.median(colours[added, 0]) > np.median(skin[:, 0]):
            eye = patch  # The smaller patch was the pupil, and this is the white round it.
    if not eye.any():
        return None
    half_height, half_width = _half_extents(across[eye])
    inner = eye & (length(across - across[eye].mean(axis=0)) < half_height)
    iris = inner & (length(colours[:, 1:]) > _VIVID)
    vivid = iris.sum() > max(_IRIS_SHARE * inner.sum(), 3)
    middle = length(across - across[eye].mean(axis=0)).argmin()
    radius = half_width
    if vivid and _ROUND_IRIS * _half_extents(across[iris])[1] < half_width:  # The patch includes a dark socket.
        middle = length(across - across[iris].mean(axis=0)).argmin()
        radius = max(_ROUND_IRIS * _half_extents(across[iris])[1], half_width / 2)
    normal = unit(normals[found & (length(across - across[middle]) < 1.5 * half_width)].sum(axis=0))
    colour = linear_rgb(np.median(colours[iris if vivid else inner], axis=0)[None]).ravel()
    return SculptEye(points[middle], normal, radius, half_height / half_width, colour)


def _half_extents(points: Floats) -> Floats:
    """Return the shorter and the longer radius of the ellipse that some points of a plane fill."""
    return np.asarray(2 * np.sqrt(np.linalg.eigvalsh(np.cov(points.T))[1:].clip(0)))


def _spottiness(colours: Floats, normals: Floats, covered: Floats, radius: float) -> Floats:
    """Return by how much each pixel stands out from the most similar of the places round it."""

    def mean(values: Floats, width: float) -> Floats:
        return _blurred(values * covered, width) / (_blurred(covered, width) + 1e-6)

    detail = _RELIEF * length(normals - mean(normals, 0.6 * radius))[..., None]
    plain = mean(colours, 1.5 * radius)
    busy = mean(np.dstack([detail, length(colours - plain)]), 0.6 * radius)
    smooth, contrasts = mean(colours, 0.45 * radius), []
    for turn in np.arange(8) * np.pi / 4:
        shift = round(2.2 * radius * np.cos(turn)), round(2.2 * radius * np.sin(turn)), 0
        other_colour, other_busy = (ndimage.shift(each, shift, order=0, mode="nearest") for each in (smooth, busy))
        contrasts.append(length(smooth - other_colour) + (busy - other_busy).sum(axis=2))
    return np.asarray(np.sort(contrasts, axis=0)[:3].mean(axis=0))


def _picture(values: Floats | Mask) -> Floats:
    return np.asarray(values.reshape(_PIXELS, _PIXELS, -1), float)


def _blurred(picture: Floats, width: float) -> Floats:
    return np.asarray(ndimage.gaussian_filter(picture, (width, width, 0), truncate=2.5))
