"""Finds the edges that a wireframe shows."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core.triangles import quads_of, shared_edges
from beastwright.viewer.scene.model import VertexData


def wireframe_edges(surface: VertexData) -> NDArray[np.uint32]:
    """Return the edges (e, 2) of its polygons. A subdivided cage shows only its isolines, the edges of the cage."""
    if surface.polygons:
        sizes, starts = surface.polygons
        following, stops = np.arange(1, len(starts) + 1), sizes.cumsum()
        following[stops - 1] = stops - sizes
        ends = starts[following]
    elif surface.subdivisions is None:
        starts, ends = surface.faces.ravel(), np.roll(surface.faces, -1, axis=1).ravel()
    else:
        quads, outer = quads_of(surface.faces.astype(int)), np.ones((1, 4), bool)
        for _ in range(surface.subdivisions):  # The quad at a corner has its first and last edges on its parent's.
            inner = np.zeros_like(outer)
            outer = np.stack([outer, inner, inner, np.roll(outer, 1, axis=1)], axis=-1).reshape(-1, 4)
        shown = np.tile(outer, (len(quads) // len(outer), 1))
        starts, ends = quads[shown], np.roll(quads, -1, axis=1)[shown]
    return shared_edges(starts.astype(int), ends.astype(int))[0].astype(np.uint32, order="C")
