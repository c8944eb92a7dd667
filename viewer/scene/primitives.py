"""Plain shapes to draw beside a creature."""

import numpy as np

from beastwright.core.vectors import LEFT, Floats, Ints, cross, length, perpendicular_to, unit
from beastwright.viewer.scene.model import COLOUR, JOINTS, LAYOUT, LIGHT, NORMAL, WEIGHTS, VertexData

_SIDES, _RINGS = 12, 10
_QUAD = np.array([[0, 1, 2], [0, 2, 3]])


def solid(points: Floats, normals: Floats, colours: Floats, faces: Ints, joints: Ints | int = 0) -> VertexData:
    """Return a matt mesh with each vertex bound to one joint."""
    vertices = np.zeros((len(points), sum(LAYOUT)), np.float32)
    vertices[:, :3], vertices[:, NORMAL], vertices[:, COLOUR] = points, normals, colours
    vertices[:, JOINTS.start], vertices[:, [LIGHT, WEIGHTS.start]] = joints, 1
    return VertexData(vertices, faces.astype(np.uint32))


def boxes(rows: Floats, colour: Floats) -> VertexData:
    """Each row (n, 6) is a centre and a size."""
    outward = np.vstack([np.eye(3), -np.eye(3)])
    across = np.roll(outward, 1, axis=1)
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ np.stack([across, cross(outward, across)], axis=1)
    points = rows[:, None, :3] + (outward[:, None] + square).reshape(-1, 3) * rows[:, None, 3:] / 2
    faces = (4 * np.arange(6 * len(rows))[:, None, None] + _QUAD).reshape(-1, 3)
    return solid(points.reshape(-1, 3), np.tile(np.repeat(outward, 4, axis=0), (len(rows), 1)), colour, faces)


def capsules(ends: Floats, radii: Floats, colours: Floats, joints: Ints) -> VertexData:
    """`ends` are (n, 2, 3)."""
    spans = ends[:, 1] - ends[:, 0]
    along = np.where(length(spans)[:, None] > 1e-9, unit(spans), LEFT)
    first = perpendicular_to(np.roll(along, 1, axis=1) * (1, -1, 2), along)
    rises = np.r_[np.linspace(-np.pi / 2, 0, _RINGS // 2), np.linspace(0, np.pi / 2, _RINGS // 2)][:, None]
    rounds = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    ball = np.stack(
        np.broadcast_arrays(np.cos(rises) * np.cos(rounds), np.cos(rises) * np.sin(rounds), np.sin(rises)), -1
    )
    normals = ball.reshape(-1, 3) @ np.stack([first, cross(along, first), along], axis=1)
    count = _RINGS * _SIDES
    points = np.repeat(ends, count // 2, axis=1) + normals * radii[:, None, None]
    grid = np.arange(count).reshape(_RINGS, _SIDES)
    beside = np.roll(grid, -1, axis=1)
    own = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1)[..., _QUAD].reshape(-1, 3)
    faces = (own + count * np.arange(len(ends))[:, None, None]).reshape(-1, 3)
    each = np.repeat(colours, count, axis=0), faces, np.repeat(joints, count)
    return solid(points.reshape(-1, 3), normals.reshape(-1, 3), *each)
