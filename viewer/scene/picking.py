"""Which part of a model is under the mouse."""

import numpy as np

from beastwright.core.genes.keys import is_within
from beastwright.core.vectors import Floats, Ints, length
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel

_NEAR_MISS = 8  # pixels, so that a thin horn or tail need not be hit exactly


def part_at(model: RenderModel, camera: Camera, size: tuple[int, int], pixel: Floats) -> str | None:
    """Return the key of the nearest part that covers `pixel` (2,), in a view of `size`."""
    surface = model.surface
    vertex = vertex_at(model.points, surface.faces, camera, size, pixel)
    return None if vertex is None else model.parts[int(surface.parts[vertex])]


def vertex_at(points: Floats, faces: Ints, camera: Camera, size: tuple[int, int], pixel: Floats) -> int | None:
    return vertex_seen(camera.pixels(points, size), points @ camera.axes[2], faces, pixel)


def vertex_seen(pixels: Floats, nearness: Floats, faces: Ints, pixel: Floats) -> int | None:
    """The vertices are already projected."""
    if hit := face_seen(pixels, nearness, faces, pixel):
        corners, weights = hit
        return int(corners[weights.argmax()])
    gaps = length(pixels - pixel)
    return int(gaps.argmin()) if gaps.min() <= _NEAR_MISS else None


def face_seen(pixels: Floats, nearness: Floats, faces: Ints, pixel: Floats) -> tuple[Ints, Floats] | None:
    """Return the corners of the nearest face that covers a pixel, however it is wound, and their weights there."""
    seen = pixels - pixel
    quadrants = ((seen[:, 0] > 0) + 2 * (seen[:, 1] > 0)).astype(np.uint8)
    first, second, third = quadrants[faces.T]
    faces = faces[((first ^ second) | (first ^ third)) == 3]  # those whose boxes hold the pixel
    corners, following = seen[faces], seen[np.roll(faces, -1, axis=1)]
    areas = corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]
    hits = np.flatnonzero((areas * areas.sum(axis=1, keepdims=True) >= 0).all(axis=1) & (areas.sum(axis=1) != 0))
    if not len(hits):
        return None
    weights = np.roll(areas[hits], -1, axis=1) / areas[hits].sum(axis=1, keepdims=True)
    front = (weights * nearness[faces[hits]]).sum(axis=1).argmax()
    return faces[hits[front]], weights[front]


def points_of(model: RenderModel, kind: str) -> Floats:
    """Return the vertices (n, 3) of the parts of one kind, such as `leg.foot`, and of all that they carry.

    With no such part, the whole model's outline.
    """
    kinds = (".".join(word for word in key.split(".") if not word.isdigit()) for key in model.parts)
    wanted = [index for index, other in enumerate(kinds) if is_within(other, kind) and kind]
    points = model.points[np.isin(model.surface.parts, wanted)]
    return points.astype(float) if len(points) else model.outline
