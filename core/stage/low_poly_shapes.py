"""Simple coloured meshes, and the faceted solids that props are assembled from."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from beastwright.core.skin.mesh import face_areas, grid_faces
from beastwright.core.triangles import safe_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints


class Shape(NamedTuple):
    name: str
    points: Floats
    normals: Floats
    colours: Floats
    """Each point has a colour in linear RGB."""
    faces: Ints


Facets = Floats
"""Facets are triangles (n, 3, 6) with a position and a colour at each corner."""


def shape_of(name: str, points: Floats, faces: Ints, colours: Floats) -> Shape:
    normals = safe_normals(vertex_normals(points, faces))
    return Shape(name, points, normals, np.broadcast_to(colours, points.shape).copy(), faces)


def merged(shapes: list[Shape]) -> Shape:
    starts = np.cumsum([0, *(len(shape.points) for shape in shapes[:-1])])
    points, normals, colours = (np.concatenate(rows) for rows in zip(*(shape[1:4] for shape in shapes), strict=True))
    faces = np.concatenate([shape.faces + start for shape, start in zip(shapes, starts, strict=True)])
    return Shape(shapes[0].name, points, normals, colours, faces)


def faceted(name: str, solids: list[Facets]) -> Shape:
    corners = np.concatenate(solids).reshape(-1, 6)
    faces = np.arange(len(corners)).reshape(-1, 3)
    corners = corners[faces[face_areas(corners[:, :3], faces) > 1e-9].ravel()]
    return shape_of(name, corners[:, :3], faces[: len(corners) // 3], corners[:, 3:].clip(0, 1))


def welded(shape: Shape) -> Shape:
    """Merge coincident points, which smooths the shading."""
    _, first, merged = np.unique(shape.points.round(5), axis=0, return_index=True, return_inverse=True)
    return shape_of(shape.name, shape.points[first], merged.ravel()[shape.faces], shape.colours[first])


def lofted(rings: Floats, colours: Floats) -> Facets:
    """`rings` (n, sides, 3) go anticlockwise as seen from above, from the lowest. `colours` may be one for each."""
    corners = np.concatenate([rings, np.broadcast_to(colours.reshape(-1, 1, 3), rings.shape)], axis=-1)
    facets: Facets = corners.reshape(-1, 6)[grid_faces(len(rings), rings.shape[1], wrap=True)]
    return facets


def rings_of(radii: Floats, heights: Floats, sides: int, twist: float = 0.0) -> Floats:
    """Return rings about the y axis. Each is rotated from the last by `twist` of a side."""
    angles = 2 * np.pi / sides * (np.arange(sides) + 0.5 + twist * np.arange(len(radii))[:, None])
    levels = heights[:, None] + 0 * angles
    return np.stack([radii[:, None] * np.sin(angles), levels, radii[:, None] * np.cos(angles)], -1)


def irregular_ball(rng: Generator, centre: Floats, radii: Floats, colour: Floats, sides: int, bands: int) -> Facets:
    """Build an irregular ball that is darker underneath."""
    rises = np.linspace(-np.pi / 2, np.pi / 2, bands + 1)
    rings = rings_of(np.cos(rises), np.sin(rises), sides, 0.5)
    rings[1:-1] *= rng.uniform(0.8, 1.1, (bands - 1, sides, 1))
    return lofted(centre + rings * radii, np.outer(0.85 + 0.35 * np.sin(rises), colour))
