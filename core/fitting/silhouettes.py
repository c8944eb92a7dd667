"""Stores a reference's silhouettes as signed distance fields, and measures a body's distance from them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, map_coordinates
from scipy.sparse import csr_array

from beastwright.core.vectors import MIRROR, Floats, Ints, dot, length, unit

Masks = NDArray[np.bool_]
PIXELS, REACH = 256, 0.68
"""These are a silhouette's side in pixels and half of its extent. The reference's longest side is 1."""
_BORDER, _INSIDE = 100, 40  # This many points are sampled on each outline and inside it.
_EXTREMES, _EXTENT = np.array([[1.0, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, -1]]), 0.03  # The box has this weight.
_BULKY = 0.025  # The rim of an ellipsoid that is thicker than this has more weight.
_SPOKES = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(6) * np.pi / 3 + np.pi / 2])


def _view(yaw: float, pitch: float) -> Floats:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, 0, -sin], [-np.sin(pitch) * sin, np.cos(pitch), -np.sin(pitch) * cos]])


VIEWS = np.array([_view(np.pi / 2, 0), _view(0, 0), _view(np.pi / 2, np.pi / 2), _view(0.8, 0.3), _view(2.35, 0.3)])
"""Each view (views, 2, 3) has a right and an up vector. They are the side, front, top and two oblique views."""
MAIN_VIEWS = 3


def mesh_masks(positions: Floats, faces: Ints, views: Floats = VIEWS[:MAIN_VIEWS]) -> Masks:
    """Return masks (views, PIXELS, PIXELS) with rows running up. They are supersampled, as Pillow fills both edges."""
    masks, fine = [], 3
    for view in views:
        picture = Image.new("L", (fine * PIXELS,) * 2)
        pen = ImageDraw.Draw(picture)
        for corners in ((_pixels(positions @ view.T) + 0.5) * fine)[faces].reshape(-1, 6).tolist():
            pen.polygon(corners, fill=255)
        masks.append(np.asarray(picture.reduce(fine)) > 140)
    return np.array(masks)


def ellipsoid_masks(ellipsoids: Floats) -> Masks:
    angles = np.arange(10) * np.pi / 5
    spokes, masks = np.column_stack([np.cos(angles), np.sin(angles)]), []
    for view in VIEWS[:MAIN_VIEWS]:
        picture = Image.new("1", (2 * PIXELS,) * 2)
        pen, seen = ImageDraw.Draw(picture), _both_sides(ellipsoids) @ view.T
        rims = seen[:, :1] + unit(spokes @ seen[:, 1:].swapaxes(1, 2)) @ seen[:, 1:]
        for corners in (2 * _pixels(rims) + 1).reshape(len(rims), -1).tolist():
            pen.polygon(corners, fill=1)
        masks.append(np.asarray(picture.convert("L").reduce(2)) > 200)
    return np.array(masks)


def overlap(one: Masks, other: Masks) -> float:
    """Return the intersection over union, averaged over the views."""
    return float(((one & other).sum(axis=(1, 2)) / np.maximum((one | other).sum(axis=(1, 2)), 1)).mean())


class Gaps(NamedTuple):
    """Each gap says how far one ellipsoid's rim should move inward along one direction."""

    sizes: Floats
    weights: Floats
    ellipsoids: Ints
    directions: Floats  # (n, 3)


class Reference:
    def __init__(self, positions: Floats, faces: Ints) -> None:
        masks = mesh_masks(positions, faces, VIEWS)
        self.masks, self._extents = masks[:MAIN_VIEWS], (positions @ _EXTREMES.T).max(axis=0)
        self._fields, self._borders, self._weights = [], [], []
        for mask in masks:
            field = np.where(mask, 0.5 - distance_transform_edt(mask), distance_transform_edt(~mask) - 0.5)
            rises = np.argwhere(mask[1:] != mask[:-1]) + np.array([0.5, 0])
            border = np.vstack([rises, np.argwhere(mask[:, 1:] != mask[:, :-1]) + np.array([0, 0.5])])
            probes = np.vstack([_some(border, _BORDER), _some(np.argwhere(mask) + 0.0, _INSIDE)])
            self._fields.append((field * (2 * REACH / PIXELS)).astype(np.float32))
            self._borders.append(((probes[:, ::-1] + 0.5) * (2 * REACH / PIXELS) - REACH).astype(np.float32))
            self._weights.append(1 / (4 + mask.sum() / (len(border) + 1)))  # Errors matter more on a thin shape.

    def gaps(self, ellipsoids: Floats, views: int = len(VIEWS)) -> Gaps:
        """Measure from the reference's outlines to the body's, and from the body's protruding rims back to them."""
        sided = np.flatnonzero(np.abs(ellipsoids[:, 0, 0]) > 1e-3)
        whole, found = np.concatenate([ellipsoids, ellipsoids[sided] * MIRROR], dtype=np.float32), []
        numbers = np.r_[: len(ellipsoids), sided]
        for view, field, border, weight in zip(VIEWS[:views], self._fields, self._borders, self._weights, strict=False):
            seen = (whole.reshape(-1, 3) @ view.T.astype(np.float32)).reshape(-1, 4, 2)
            for sizes, which, directions, fraction in (_to_body(seen, border), _sticking_out(seen, field)):
                ways = directions @ view * np.where(which[:, None] < len(ellipsoids), 1, MIRROR)
                found.append((sizes, fraction * weight / sum(self._weights), numbers[which], ways))
        reaches = ellipsoids[:, 0] @ _EXTREMES.T + length((ellipsoids[:, 1:] @ _EXTREMES.T).swapaxes(1, 2))
        found.append((reaches.max(axis=0) - self._extents, np.full(4, _EXTENT), reaches.argmax(axis=0), _EXTREMES))
        return Gaps(*map(np.concatenate, zip(*found, strict=True)))


def _to_body(seen: Floats, border: Floats) -> tuple[Floats, Ints, Floats, Floats]:
    """`seen` has the ellipsoids (n, 4, 2) projected into a view."""
    across, up = (border[:, None, axis] - seen[:, 0, axis] for axis in (0, 1))
    xs, ys = seen[:, 1:, 0], seen[:, 1:, 1]
    xx, xy, yy = dot(xs, xs) + 1e-6, dot(xs, ys), dot(ys, ys) + 1e-6
    area = np.maximum(xx * yy - xy * xy, 1e-12)
    out_x, out_y = yy / area * across - xy / area * up, xx / area * up - xy / area * across
    level = np.maximum(across * out_x + up * out_y, 1e-9)
    distances = (level - np.sqrt(level)) / np.sqrt(out_x * out_x + out_y * out_y + 1e-9)
    nearest = np.arange(len(border)), distances.argmin(axis=1)
    directions = unit(np.column_stack([out_x[nearest], out_y[nearest]]))
    counts = (np.arange(len(border)) < _BORDER) | (distances[nearest] > 0)  # An inner point only has to be covered.
    weights = counts * np.repeat([1 / _BORDER, 2 / _INSIDE], [_BORDER, _INSIDE])
    return (-distances[nearest], nearest[1], directions, weights)


def _sticking_out(seen: Floats, field: Floats) -> tuple[Floats, Ints, Floats, Floats]:
    """Rim points in one small square share their weight, so that the number of ellipsoids there does not matter."""
    spokes = unit(_SPOKES @ seen[:, 1:].swapaxes(1, 2)) @ seen[:, 1:]
    rims = (seen[:, :1] + spokes).reshape(-1, 2)
    inside = rims.clip(-0.97 * REACH, 0.97 * REACH)
    at = _pixels(inside)[:, ::-1]
    sizes = map_coordinates(field, at.T, order=1) + length(rims - inside)
    out = np.flatnonzero(sizes > 0)
    slopes = [map_coordinates(field, (at[out] + step).T, order=1) for step in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    directions = unit(np.column_stack([slopes[0] - slopes[1], slopes[2] - slopes[3]]))
    _, square, crowd = np.unique((at[out] // 7) @ (1, PIXELS), return_inverse=True, return_counts=True)
    bulks = np.maximum(length(spokes).min(axis=1) / _BULKY, 1)[out // len(_SPOKES)]
    return sizes[out], out // len(_SPOKES), directions, 0.6 * bulks / _BORDER / crowd[square]


def gap_jacobian(gaps: Gaps, ellipsoids: Floats, changes: Floats) -> Floats:
    """Return the derivative (gaps, k) of each gap along each of the `changes` (n, 4, 3, k) to the ellipsoids."""
    leaning = unit(dot(ellipsoids[gaps.ellipsoids, 1:], gaps.directions[:, None]))
    pulls = (np.column_stack([np.ones(len(leaning)), leaning])[..., None] * gaps.directions[:, None]).reshape(-1, 12)
    columns = gaps.ellipsoids[:, None] * 12 + np.arange(12)
    entries = pulls.ravel(), columns.ravel(), np.arange(0, pulls.size + 1, 12)
    return np.asarray(csr_array(entries, shape=(len(pulls), ellipsoids.size)) @ changes.reshape(ellipsoids.size, -1))


def _some(pixels: Floats, count: int) -> Floats:
    if not len(pixels):  # A flat mesh is seen edge on.
        return np.full((count, 2), PIXELS / 2)
    return pixels.take((np.arange(count) * 0.618034 % 1 * len(pixels)).astype(int), axis=0)


def _both_sides(ellipsoids: Floats) -> Floats:
    return np.concatenate([ellipsoids, ellipsoids * MIRROR])


def _pixels(places: Floats) -> Floats:
    return (places + REACH) * (PIXELS / (2 * REACH)) - 0.5
