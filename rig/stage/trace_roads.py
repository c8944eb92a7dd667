"""Reads a layout picture, whose dark lines become roads."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import approximate_polygon
from skimage.morphology import skeletonize

from beastwright.core.errors import FileError
from beastwright.core.files import explained
from beastwright.core.stage.stage import LIMITS, MOST_POINTS, MOST_ROADS, Road
from beastwright.rig.importers.images import opened

_MOST_BYTES = 256 * 2**20
_SIDE = 512  # pixels that it is traced at
_LEAST_CONTRAST = 25
_SHORTEST, _TOLERANCE = 10, 1.2  # pixels
_STRAIGHT = 0.75  # the cosine within which a road carries on through a junction
_NARROWEST = 0.012  # against the land

Run = list[complex]
"""A run is a list of pixels, each a complex number: row + i column."""


def roads_in(path: Path, size: float, like: Road) -> tuple[Road, ...]:
    """The picture's longer side spans the land, with its top toward -z. Roads are as wide as their lines."""
    dark = _dark(path)
    depths, roads = ndimage.distance_transform_edt(dark), []
    for run in _joined(_runs(skeletonize(dark))):
        pixels = np.array([(pixel.real, pixel.imag) for pixel in run])
        width = 2 * float(np.median(depths[tuple(pixels.astype(int).T)])) - 1
        if np.abs(np.diff(run)).sum() < max(_SHORTEST, 2 * width):
            continue
        corners = approximate_polygon(pixels, _TOLERANCE)
        corners = corners[np.linspace(0, len(corners) - 1, min(len(corners), MOST_POINTS)).round().astype(int)]
        points = ((corners + 0.5 - np.array(dark.shape) / 2)[:, ::-1] * size / _SIDE).round(2)
        metres = np.clip(
            max(1.25 ** round(np.log(width) / np.log(1.25)) / _SIDE, _NARROWEST) * size, *LIMITS["road.width"]
        )
        roads.append(like._replace(points=tuple(map(tuple, points.tolist())), width=round(float(metres), 1)))
    if not roads:
        raise FileError(f"{path} has no dark lines to make roads of. Draw them dark, on a light ground.")
    if len(roads) > MOST_ROADS:
        raise FileError(
            f"{path} has {len(roads):,} lines, over the limit of {MOST_ROADS} roads. Use a simpler drawing."
        )
    return tuple(roads)


def _dark(path: Path) -> NDArray[np.bool_]:
    with explained(path, "read"):
        image = opened(path.read_bytes() if path.stat().st_size <= _MOST_BYTES else None, keep_depth=True)
    if image is None:
        raise FileError(f"{path} is not a sound picture, or is over the limit of its size. Save it as a smaller PNG.")
    image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":  # more than 8 bits
        levels = np.nan_to_num(np.asarray(image, np.float32))
        image = Image.fromarray((levels * 255 / max(float(levels.max()), 1e-9)).clip(0).astype(np.uint8))
    grey = image.convert("RGBA").convert("LA") if image.has_transparency_data else image.convert("L").convert("LA")
    scale = _SIDE / max(grey.size)
    small = grey.resize([max(round(side * scale), 1) for side in grey.size], Image.Resampling.BILINEAR)
    shade, alpha = np.asarray(small, float).transpose(2, 0, 1)
    shade = 255 + (shade - 255) * alpha / 255
    if np.ptp(shade) < _LEAST_CONTRAST:
        return np.zeros(shade.shape, bool)
    return np.asarray(shade <= threshold_otsu(shade))


def _runs(thin: NDArray[np.bool_]) -> list[Run]:
    """Return the stretches between junctions and ends. Each reaches to the middle of the junctions that it touches."""
    around = np.ones((3, 3), int)
    forks = thin & (ndimage.convolve(thin.astype(int), around, mode="constant") > 3)
    labels, count = ndimage.label(ndimage.binary_dilation(forks, around, 2) & thin, around)
    centres = np.reshape(ndimage.center_of_mass(thin, labels, range(1, count + 1)), (-1, 2)).round() @ (1, 1j)
    junctions = {complex(*pixel): complex(centres[labels[tuple(pixel)] - 1]) for pixel in np.argwhere(labels)}
    left = {complex(*pixel) for pixel in np.argwhere(thin & (labels == 0))}
    steps, runs = (1, 1j, -1, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j), []
    for start in sorted(left, key=lambda pixel: (pixel.real, pixel.imag)):
        if start not in left:
            continue
        left.remove(start)
        run = [start]
        for _ in range(2):
            while following := [run[-1] + step for step in steps if run[-1] + step in left]:
                left.remove(following[0])
                run.append(following[0])
            run += [junctions[run[-1] + step] for step in steps if run[-1] + step in junctions][:1]
            run.reverse()
        runs.append([*run, run[0]] if len(run) > _SHORTEST and 0 < abs(run[0] - run[-1]) < 2 else run)
    return [run for run in runs if len(run) > 1]


def _joined(runs: list[Run]) -> list[Run]:
    """Through each junction, the runs that are most nearly in line become one."""

    def way(run: Run, at: complex) -> complex:
        outward = run if run[0] == at else run[::-1]
        return complex(np.exp(1j * np.angle(outward[min(2 * _SHORTEST, len(run) - 1)] - at)))

    meeting: dict[complex, list[Run]] = defaultdict(list)
    for run in runs:
        for end in {run[0], run[-1]} if run[0] != run[-1] else ():
            meeting[end].append(run)
    for at, here in meeting.items():
        while pairs := [((way(a, at) / way(b, at)).real, a, b) for a, b in combinations(here, 2) if a is not b]:
            bend, first, second = min(pairs, key=lambda pair: pair[0])
            if bend > -_STRAIGHT:
                break
            here[:] = [run for run in here if run is not first and run is not second]
            first[:] = (first if first[-1] == at else first[::-1]) + (second if second[0] == at else second[::-1])[1:]
            meeting[first[-1]][:] = [first if run is second else run for run in meeting[first[-1]]]
            second.clear()
    return [run for run in runs if run]
