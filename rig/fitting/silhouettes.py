"""Compares a posed skin with a mesh from the side, the front and the top."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import binary_erosion
from scipy.spatial import KDTree

from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep, unit
from beastwright.rig.fitting.correspondences import Pulls, joined

Masks = NDArray[np.bool_]
PIXELS = 256
_FINE = 3  # Masks are drawn at this many times their size, because Pillow fills both edges of a triangle.
_REACH = 0.56  # A view reaches this fraction of the mesh's longest side from its middle.
VIEWS = np.array([[[0, 0, -1], [0, 1, 0]], [[1, 0, 0], [0, 1, 0]], [[0, 0, -1], [-1, 0, 0]]], float)
"""Each view (3, 2, 3) has a right and an up vector."""
_OUTLINE = 350  # This many points of each outline are compared.
_RIM_SPACING = 8  # One vertex of a rim is kept in each square of this many fine pixels.
_BOX_WEIGHT = 0.04
_KNEE, _BOX_KNEE = 2.0, 5.0  # pixels


class Silhouettes(NamedTuple):
    box: Floats
    """These are the low and high corners (2, 3) of the mesh."""
    masks: Masks
    """The rows of the masks (3, PIXELS, PIXELS) run up."""
    outlines: list[tuple[Floats, Floats]]
    """Each view has points (n, 2) along its outline, and the outward normals there."""

    @classmethod
    def of(cls, positions: Floats, faces: Ints) -> Self:
        blank = cls(np.array([positions.min(axis=0), positions.max(axis=0)]), np.zeros(0, bool), [])
        fine = blank.drawn(positions, faces)
        return cls(blank.box, reduced(fine), [blank._outline(mask) for mask in fine])

    @property
    def pixel(self) -> float:
        return 2 * _REACH * float(np.ptp(self.box, axis=0).max()) / PIXELS

    def drawn(self, positions: Floats, faces: Ints) -> Masks:
        """Return a mesh's masks in these views, at the fine size."""
        masks = []
        for view in VIEWS:
            picture = Image.new("1", (_FINE * PIXELS,) * 2)
            polygon = ImageDraw.Draw(picture).polygon
            for corners in self._pixels(positions, view)[faces].reshape(-1, 6).tolist():
                polygon(corners, 1)
            masks.append(np.asarray(picture))
        return np.array(masks)

    def projected(self, positions: Floats) -> Floats:
        """Return the pixels (3, ..., 2) of positions in each view."""
        return np.array([self._pixels(positions, view) / _FINE for view in VIEWS])

    def rims(self, positions: Floats, normals: Floats, masks: Masks) -> list[Ints]:
        """Return the vertices that lie on the outline in each view, given the mesh's fine masks."""
        found: list[Ints] = []
        for view, mask in zip(VIEWS, masks, strict=True):
            grazing = np.flatnonzero(length(normals @ view.T) > 0.6)
            beyond = self._pixels(positions[grazing], view) + 2.5 * unit(normals[grazing] @ view.T)
            columns, rows = np.floor(beyond).astype(int).clip(0, len(mask) - 1).T
            outer = np.flatnonzero(~mask[rows, columns])
            squares = rows[outer] // _RIM_SPACING * len(mask) + columns[outer] // _RIM_SPACING
            found.append(grazing[outer[np.unique(squares, return_index=True)[1]]])
        return found

    def pulls(self, points: Floats, normals: Floats, rims: Sequence[Ints]) -> Pulls:
        """Draw the rims to the outlines, and the outermost points to the sides of the box."""
        axes = np.vstack([np.eye(3), np.eye(3)])
        ends = np.r_[points.argmin(axis=0), points.argmax(axis=0)]
        corners = np.repeat(self.box, 3, axis=0)
        weights = _BOX_WEIGHT / (1 + (dot(corners - points[ends], axes) / (_BOX_KNEE * self.pixel)) ** 2)
        found = [Pulls(ends, corners, axes, weights, np.zeros(6))]
        areas = np.maximum(self.masks.sum(axis=(1, 2)), 1)
        shares = np.array([len(outline) for outline, _ in self.outlines]) / areas  # Errors matter more on a thin shape.
        for view, rim, (outline, outward), share in zip(VIEWS, rims, self.outlines, shares / shares.sum(), strict=True):
            if not len(rim):
                continue
            seen, facing = (points[rim] - self.box.mean(axis=0)) @ view.T, unit(normals[rim] @ view.T)
            ours, theirs = (np.hstack([at, 3 * self.pixel * way]) for at, way in ((seen, facing), (outline, outward)))
            some = np.arange(0, len(outline), max(len(outline) // _OUTLINE, 1))
            own = np.r_[: len(rim), KDTree(ours).query(theirs[some])[1]]
            other = np.r_[KDTree(theirs).query(ours)[1], some]
            gaps = outline[other] - seen[own]
            far = smoothstep(3, 8, length(gaps) / self.pixel)[:, None]
            ways = unit(outward[other] * (1 - far) + unit(gaps) * far * np.sign(dot(gaps, outward[other]))[:, None])
            weights = share * np.repeat([0.4 / len(rim), 0.6 / len(some)], [len(rim), len(some)])
            weights /= np.hypot(1, dot(gaps, ways) / (_KNEE * self.pixel))
            found.append(Pulls(rim[own], points[rim[own]] + gaps @ view, ways @ view, weights, np.zeros(len(own))))
        return joined(*found)

    def _pixels(self, positions: Floats, view: Floats) -> Floats:
        pixels: Floats = _FINE * ((positions - self.box.mean(axis=0)) @ view.T / self.pixel + PIXELS / 2)
        return pixels

    def _outline(self, mask: Masks) -> tuple[Floats, Floats]:
        rows, columns = np.nonzero(mask & ~binary_erosion(mask))
        order = np.argsort(np.arange(len(rows)) * 0.618034 % 1)[::2]
        rows, columns = rows[order], columns[order]
        steps = np.mgrid[-3:4, -3:4].reshape(2, -1).T
        around = mask[rows[:, None] + steps[:, 0], columns[:, None] + steps[:, 1]]
        outward = unit(np.where(around, -np.exp(-dot(steps, steps) / 8), 0.0) @ steps[:, ::-1])
        return ((np.column_stack([columns, rows]) + 0.5) / _FINE - PIXELS / 2) * self.pixel, outward


def reduced(fine: Masks) -> Masks:
    return np.array([np.asarray(Image.fromarray(mask).convert("L").reduce(_FINE)) > 140 for mask in fine])


def overlap(one: Masks, other: Masks) -> float:
    """Return the intersection over union, averaged over the views."""
    return float(((one & other).sum(axis=(1, 2)) / np.maximum((one | other).sum(axis=(1, 2)), 1)).mean())
