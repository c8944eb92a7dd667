"""Makes a quick low level of detail by vertex clustering."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core.triangles import distinct, gather
from beastwright.core.vectors import Ints


def clustered(
    vertices: NDArray[np.float32], faces: NDArray[np.uint32], owners: Ints, averaged: int, density: float
) -> tuple[NDArray[np.float32], NDArray[np.uint32]]:
    """Merge vertices that are near, on one chain, and face the same way, which keeps thin limbs from vanishing.

    A row starts with a position and a normal. The first `averaged` columns are averaged, and one vertex gives the rest.
    """
    columns = np.ascontiguousarray(vertices[:, :averaged].T)
    cells, (x, y, z) = np.floor(columns[:3] * density).astype(int), np.abs(columns[3:6])
    axis = np.where(z > np.maximum(x, y), 2, y > x)
    facing = 2 * axis + (columns[3 + axis, np.arange(len(axis))] > 0)
    cells -= cells.min()
    side = int(cells.max()) + 1
    first, cluster = distinct(
        (((cells[2] * side + cells[1]) * side + cells[0]) * 6 + facing) * (int(owners.max()) + 1) + owners
    )
    corners = cluster.take(faces.T)
    a, b, c = corners = corners.compress((corners != corners[[1, 2, 0]]).all(axis=0), axis=1)
    count, lowest = len(first), corners.min(axis=0)
    following = np.where(a == lowest, b * count + c, np.where(b == lowest, c * count + a, a * count + b))
    merged = vertices.take(first, axis=0)
    merged[:, :averaged] = gather(cluster, columns.T, count) / np.bincount(cluster)[:, None]
    return merged, corners.T[distinct(lowest * count**2 + following)[0]].astype(np.uint32, order="C")
